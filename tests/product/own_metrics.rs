//! Own metrics and percentiles, against the raw trials.

use crate::{Workspace, assert_says};

const NIGHT: &str = r#"
extends = "bananas/adventure"
run.trials = 3001

[[metric]]
name = "long"
value = "turns >= 30"
meaning = "A long evening"

[[metric]]
name = "winning_turns"
value = "turns"
given = "win"

[[metric]]
name = "long_wins"
value = "long"
given = "win"

[[metric]]
name = "wide"
value = "turns * 100 - stones_left"
"#;

/// Each row's cells, by their headings.
fn table(workspace: &Workspace, file: &str) -> Vec<std::collections::HashMap<String, String>> {
    csv::Reader::from_path(workspace.path(file)).unwrap().deserialize().map(Result::unwrap).collect()
}

fn night() -> Workspace {
    let workspace = Workspace::new();
    workspace.write("night.toml", NIGHT);
    workspace
}

#[test]
fn own_metrics_and_percentiles_are_those_of_the_raw_trials() {
    let workspace = night();
    workspace.ok("run night.toml --raw --no-plots --out o");
    let trials = table(&workspace, "o/trials.csv");
    let column = |name: &str| -> Vec<i64> { trials.iter().filter_map(|row| row[name].parse().ok()).collect() };
    let (turns, wins) = (column("turns"), column("win"));
    let in_wins = || turns.iter().zip(&wins).filter(|(_, win)| **win == 1).map(|(turns, _)| *turns);
    assert_eq!(column("long"), Vec::from_iter(turns.iter().map(|turns| i64::from(*turns >= 30))));
    assert_eq!(column("winning_turns"), Vec::from_iter(in_wins()));
    assert_eq!(column("long_wins"), Vec::from_iter(in_wins().map(|turns| i64::from(turns >= 30))));

    for row in table(&workspace, "o/summary.csv") {
        let values = column(&row["metric"]);
        let mean = values.iter().sum::<i64>() as f64 / values.len() as f64;
        assert!((row["estimate"].parse::<f64>().unwrap() - mean).abs() < 1e-9, "{row:?}");
    }
    let percentiles = table(&workspace, "o/percentiles.csv");
    assert_eq!(percentiles.len(), 8);
    for row in percentiles {
        let (mut values, width) = (column(&row["metric"]), row["width"].parse::<i64>().unwrap());
        values.sort_unstable();
        assert_eq!(width > 1, row["metric"] == "wide");
        for percent in [5, 10, 25, 50, 75, 90, 95] {
            let exact = values[(values.len() * percent).div_ceil(100) - 1];
            assert_eq!(row[&format!("p{percent}")], (exact - exact.rem_euclid(width)).to_string(), "{row:?}");
        }
    }
}

#[test]
fn they_are_the_same_on_any_threads_across_shards_and_from_saved_results() {
    let (workspace, ask) =
        (night(), "compare night.toml --variant party.players=3 --metric 'losses>0' --given long --no-plots");
    workspace.ok(&format!("{ask} --threads 1 --out one"));
    workspace.ok(&format!("{ask} --threads 3 --out three"));
    (1..=3).for_each(|shard| drop(workspace.ok(&format!("{ask} --shard {shard}/3 --out s{shard}"))));
    workspace.ok("render s1 s2 s3 --no-plots --out joined");
    workspace.ok("compare one/results.json --no-plots --out again");
    for file in ["summary.csv", "percentiles.csv", "comparison.csv", "distributions.csv"] {
        let [one, others @ ..] =
            ["one", "three", "joined", "again"].map(|folder| workspace.read(&format!("{folder}/{file}")));
        assert!(one.contains("winning_turns") && others.iter().all(|other| *other == one), "{file}");
    }
}

#[test]
fn the_short_adventure_has_its_known_spread() {
    let workspace = Workspace::new();
    let figure = |flags: &str, name: &str| {
        let results = workspace.json(&format!("run bananas/adventure --trials 200k {flags}"));
        results["cases"][0]["metrics"][name]["estimate"].as_f64().unwrap()
    };
    assert!((figure("--metric 'turns >= 30'", "turns >= 30") - 0.197).abs() < 0.004);
    assert!((figure("--metric turns --given win", "turns given win") - 22.11).abs() < 0.07);
    assert_says(
        &workspace.ok("run bananas/adventure --trials 200k --metric turns --out o").out,
        &["turns 24 15 to 33"],
    );
    assert!(
        ["spread_of_turns.png", "at_least_of_turns.png"].iter().all(|it| workspace.path("o/plots").join(it).exists())
    );
}

#[test]
fn they_serve_targets_expectations_precisions_and_sweeps() {
    let workspace = night();
    let tuned = workspace.ok("tune night.toml --vary setup.places=4..14 --target winning_turns=25.. --no-plots").out;
    assert_says(&tuned, &["meets the target of winning_turns at 25 or more"]);
    let given =
        workspace.ok("tune night.toml --vary setup.places=4..14 --target turns=25.. --given win --no-plots").out;
    assert_eq!(
        given.split(" meets").next().unwrap().lines().last(),
        tuned.split(" meets").next().unwrap().lines().last()
    );
    workspace.write("short.toml", "extends = 'night.toml'\n[[expect]]\nmetric = 'long'\nmax = 0.1");
    assert_eq!(workspace.run("check short.toml --no-plots").code, 1);
    let figure = &workspace.json("run night.toml --metric winning_turns --precision 0.1")["cases"][0]["metrics"]["winning_turns"];
    assert!(figure["ci_high"].as_f64().unwrap() - figure["estimate"].as_f64().unwrap() <= 0.1);
    let swept =
        workspace.ok("sweep night.toml --vary party.players=3..5 --metric win --metric 'turns > 20' --no-plots").out;
    assert_says(&swept, &["party.players win 95% interval turns > 20 95% interval"]);
}

#[test]
fn scenarios_that_are_compared_share_their_own_metrics() {
    let workspace = night();
    let results = workspace.json("compare library/bananas/adventure night.toml --trials 500");
    assert!(results["comparisons"][0]["metrics"]["long_wins"]["estimate"].is_number());
    workspace.write("other.toml", NIGHT.replace(">= 30", ">= 31"));
    workspace.refuses("compare night.toml other.toml", &["other.toml has another metric of this name"]);
}

#[test]
fn a_mistake_is_named_and_a_surprise_is_warned_of() {
    let (workspace, run) = (night(), "run night.toml --no-plots");
    workspace.refuses(&format!("{run} --metric 'trns > 3'"), &["did you mean `turns`?"]);
    workspace.refuses(&format!("{run} --metric 'winning_turns > 3'"), &["has a `given`"]);
    workspace.refuses(&format!("{run} --given win"), &["--given applies to each --metric"]);
    workspace.refuses(&format!("{run} --set rules.travel=1-6"), &["a range or a subtraction"]);
    workspace.refuses("tune night.toml --vary setup.places=4..9 --target 'win>=0.6'", &["write win=0.6.."]);
    workspace.refuses("run dymaxion/crawl --metric 'flow_rate * 2'", &["a ratio over all trials"]);
    workspace.refuses(&format!("{run} --set metric.1.name=turns"), &["already a metric called `turns`"]);
    assert_says(&workspace.run(&format!("{run} --metric 'turns * 10000000000000'")).err, &["in trial 0", "10^13"]);
    assert_says(&workspace.ok(&format!("{run} --metric 'turns / losses'")).out, &["in which it divides by zero"]);
    assert_says(
        &workspace.ok(&format!("{run} --metric turns --given 'turns < 0'")).out,
        &["No trial met the condition"],
    );
    workspace.refuses(&format!("{run} --metric 'median(turns)'"), &["about one trial", "percentiles.csv"]);
}

#[test]
fn a_condition_that_few_trials_meet_is_warned_of() {
    let ask = |command| Workspace::new().ok(&format!("{command} --trials 3000 --no-plots --metric turns")).out;
    assert_says(&ask("run bananas/adventure --given 'turns > 44'"), &["Only 10 trials met the condition"]);
    let compared = ask("compare bananas/adventure --variant party.players=5 --given 'turns > 55'");
    assert_says(&compared, &["No trial in base met the condition", "nothing to compare"]);
}

#[test]
fn a_neighbour_that_the_race_dropped_by_bad_luck_still_wins() {
    let ask = "tune bananas/adventure --vary rules.limit_extra=-4..6 --target win=0.58..0.62 --trials 3000 \
               --max-trials 20000 --no-plots";
    assert_says(
        &Workspace::new().run(&format!("{ask} --set party.players=2")).out,
        &["rules.limit_extra = 5 is nearest"],
    );
    assert_says(
        &Workspace::new().run(&format!("{ask} --across party.players=2,3")).out,
        &["scenario's own party.players"],
    );
}

#[test]
fn each_condition_is_tuned_by_itself_into_a_table() {
    let workspace = Workspace::new();
    let ask = "tune bananas/challenge --across party.players=2,4 --across rules.limit_extra=0,4 \
               --vary rules.pile_extra=0..30 --trials 4000 --no-plots --out o";
    let together = workspace.run(&format!("{ask} --target win=0.5..0.7"));
    assert_eq!(together.code, 1);
    assert_says(&together.out, &["add `--each`"]);

    let printed = workspace.ok(&format!("{ask} --target win=0.5..0.7 --each")).out;
    assert_says(&printed, &["party.players rules.limit_extra = 0 rules.limit_extra = 4"]);
    let (rows, played) = (table(&workspace, "o/tuned.csv"), workspace.json("compare o/tuned.toml --trials 20k"));
    assert_eq!(rows.len(), 4);
    for (row, case) in rows.iter().zip(&played["cases"].as_array().unwrap()[1..]) {
        assert_eq!(
            (row["target"].as_str(), &case["settings"]["rules.pile_extra"]),
            ("met", &row["rules.pile_extra"].as_str().into())
        );
        assert!((0.5..0.7).contains(&case["metrics"]["win"]["estimate"].as_f64().unwrap()));
    }
}

#[test]
fn a_target_that_whole_numbers_step_over_gets_both_neighbours() {
    let ask =
        "tune bananas/challenge --set party.players=2 --vary rules.pile_extra=0..30 --target win=0.56 --trials 20k";
    let ran = Workspace::new().run(&format!("{ask} --no-plots"));
    assert_eq!(ran.code, 1);
    assert_says(&ran.out, &["step over the target", "rules.pile_extra = 8 gives", "rules.pile_extra = 9 gives"]);
}

#[test]
fn every_choice_is_ranked_and_what_is_not_modelled_is_set_apart() {
    let workspace = Workspace::new();
    let out = workspace
        .ok("compare dymaxion/crawl --variant party.vehicle.1=all --metric mishaps --trials 1000 --no-plots")
        .out;
    let rows = out
        .lines()
        .filter_map(|line| line.trim().strip_prefix("party.vehicle.1=")?.split_whitespace().nth(1)?.parse().ok());
    let figures: Vec<f64> = rows.collect();
    assert!(figures.len() == 7 && figures.is_sorted_by(|a, b| a >= b), "{out}");
    assert_says(&out, &["Not modelled, and so left out: inconspicuous and energy_efficient."]);
    assert!(!out.contains("=inconspicuous"));
    let named = workspace.json("compare dymaxion/crawl --variant rules.curbers_hinder=all --trials 10");
    assert_eq!(named["cases"].as_array().unwrap().len(), 2);
}

#[test]
fn a_report_says_what_each_role_and_perk_is_worth() {
    let workspace = Workspace::new();
    workspace.ok("report dymaxion/crawl --trials 50 --no-plots --out o");
    assert_says(
        &workspace.read("o/comparison.csv"),
        &["seat 1 without the role leader", "seat 4 without the perk healing_hands"],
    );
    assert_says(
        &workspace.read("o/report.md"),
        &["without one of its members is one smaller", "without a role still rolls"],
    );
}

#[test]
fn a_formula_rolls_its_dice_in_every_trial() {
    let workspace = Workspace::new();
    let run = "run bananas/adventure --set setup.places=1 --trials 20k";
    let pile = &workspace.json(&format!("{run} --set 'rules.pile_extra=(players)d6 − 1W4'"))["cases"][0]["metrics"]["final_pile"];
    let [mean, sd] = ["estimate", "sd"].map(|part| pile[part].as_f64().unwrap());
    assert!((mean - 27.5).abs() < 0.1 && (sd - (4.0 * 35.0 / 12.0 + 1.25f64).sqrt()).abs() < 0.1, "{pile}");
    assert_says(&workspace.ok(&format!("{run} --set rules.pile_growth=d66 --no-plots")).err, &["66 sides"]);
    workspace.refuses("solve bananas/challenge --set rules.pile_extra=1d6", &["is rolled"]);
}

#[test]
fn the_odds_always_have_the_scenarios_own_roll() {
    for (scenario, marked) in [
        ("bananas/challenge --set policy.blue=11", "▶ 11 blue, 5 yellow"),
        ("dymaxion/attempts --set setup.difficulty=13 --set setup.bonus=14", "▶ difficulty 13, advantage 0"),
        ("dungeonauts/moves --set party.stat=-7", "▶ -7"),
    ] {
        assert_says(&Workspace::new().ok(&format!("odds {scenario} --no-plots")).out, &[marked]);
    }
}
