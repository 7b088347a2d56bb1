//! Figures that are rare, nearly certain, or bent by an agent's habits.

use serde_json::Value as Json;

use crate::{Workspace, assert_says};

const HARSH: &str = "extends = 'dymaxion/crawl'\npolicy.name = 'expert'\n\
    [[rules.mishaps.safe]]\nroll = '1-20'\nname = 'Disaster'\neffects = ['all suffer radiation', 'all suffer despair']";

fn interval(figure: &Json) -> std::ops::RangeInclusive<f64> {
    figure["ci_low"].as_f64().unwrap()..=figure["ci_high"].as_f64().unwrap()
}

#[test]
fn a_comparison_names_the_habits_that_changed_and_also_holds_them() {
    let workspace = Workspace::new();
    workspace.write("base.toml", "extends = 'dymaxion/crawl'\npolicy.name = 'expert'").write("harsh.toml", HARSH);
    let ran = workspace.ok("compare base.toml harsh.toml --metric curber_rate --trials 1k --no-plots --out o");
    assert_says(&ran.out, &["other habits", "drives", "not safe", "harsh (habits held)", "has learnt these habits"]);
    let results: Json = serde_json::from_str(&workspace.read("o/results.json")).unwrap();
    let cases = results["cases"].as_array().unwrap();
    assert_eq!(cases.iter().map(|case| &case["name"]).collect::<Vec<_>>(), ["base", "harsh", "harsh (habits held)"]);
    assert_eq!(cases[2]["habits"], cases[0]["habits"]);
    assert!(*interval(&results["comparisons"][1]["metrics"]["curber_rate"]).start() > 0.1);
    assert_eq!(
        cases[1]["metrics"],
        workspace.json("run harsh.toml --trials 1k")["cases"][0]["metrics"],
        "it learns alone"
    );

    for shard in 1..=2 {
        workspace.ok(&format!("compare base.toml harsh.toml --trials 1k --no-plots --shard {shard}/2 --out s{shard}"));
    }
    workspace.ok("render s1 s2 --no-plots --out joined");
    assert_eq!(workspace.read("joined/comparison.csv"), workspace.read("o/comparison.csv"));
}

#[test]
fn a_sweep_and_a_tuning_say_where_habits_differ() {
    let workspace = Workspace::new();
    workspace.write("harsh.toml", HARSH);
    let vary = "harsh.toml --vary rules.travel_difficulty=1,18 --trials 200 --max-trials 200 --no-plots";
    assert_says(&workspace.ok(&format!("sweep {vary}")).out, &["has other habits than in"]);
    assert_says(&workspace.run(&format!("tune {vary} --target win=0..1")).out, &["has other habits than in"]);
}

#[test]
fn a_false_bound_on_a_rare_mean_never_holds() {
    let workspace = Workspace::new();
    workspace.write("s.toml", "extends = 'bananas/challenge'\n[[expect]]\nmetric = 'pile_left'\nmax = 0.0004");
    for seed in 1..=40 {
        let ran = workspace.run(&format!("check s.toml --seed {seed} --max-trials 32k --no-plots"));
        assert_eq!(ran.code, 1, "seed {seed}: {}", ran.out);
    }
}

#[test]
fn identical_trials_leave_room_for_a_rare_difference() {
    let workspace = Workspace::new();
    let compare = "compare bananas/challenge --variant rules.max_rounds=99 --trials 2k";
    assert_says(
        &workspace.ok(&format!("{compare} --no-plots")).out,
        &["identical in every trial", "up to 0.2 points could still hide"],
    );
    for (name, difference) in workspace.json(compare)["comparisons"][0]["metrics"].as_object().unwrap() {
        let interval = interval(difference);
        assert!(*interval.start() < 0.0 && *interval.end() > 0.0, "{name}");
    }
    let same = workspace.json("compare bananas/challenge --variant rules.max_rounds=100 --trials 2k");
    assert_eq!(interval(&same["comparisons"][0]["metrics"]["win"]), 0.0..=0.0);
}

#[test]
fn only_certainty_reads_as_0_or_100_percent() {
    let workspace = Workspace::new();
    let nearly = "solve bananas/challenge --set party.players=2 --set rules.pile_extra=-6 --set rules.limit_extra=20";
    let out = workspace.ok(&format!("{nearly} --no-plots")).out;
    assert_says(&out, &["win >99.9999%"]);
    assert!(!workspace.ok("report bananas/challenge --trials 10k --no-plots").out.contains("100.0"));
}
