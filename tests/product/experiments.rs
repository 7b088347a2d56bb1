//! `--precision`, `compare`, `sweep`, `tune`, `sensitivity` and `check`.

use serde_json::Value;

use crate::{Workspace, assert_says};

fn case<'a>(results: &'a Value, name: &str) -> &'a Value {
    results["cases"]
        .as_array()
        .unwrap()
        .iter()
        .find(|case| case["name"] == name)
        .unwrap_or_else(|| panic!("no case {name}"))
}

fn half_width(figure: &Value) -> f64 {
    (figure["ci_high"].as_f64().unwrap() - figure["ci_low"].as_f64().unwrap()) / 2.0
}

#[test]
fn precision_stops_at_the_first_checkpoint_that_is_narrow_enough_on_any_threads() {
    let workspace = Workspace::new();
    let run = |threads| {
        workspace
            .json(&format!("run bananas/challenge --set rules.pile_extra=16 --precision 0.004 --threads {threads}"))
    };
    let results = run(1);
    assert!(results["total_trials"] == 80_000 && half_width(&results["cases"][0]["metrics"]["win"]) <= 0.004);
    assert_eq!(results, run(5));
}

#[test]
fn precision_is_not_fooled_by_identical_results_and_gives_up_at_the_limit() {
    let workspace = Workspace::new();
    assert_eq!(workspace.json("run bananas/challenge --precision 0.1 --metric stalled")["total_trials"], 1_280_000);
    let ran = workspace.run("run bananas/challenge --precision 1e-9 --max-trials 25k --no-plots");
    assert!(ran.code == 1 && ran.out.contains("25,000 challenges") && ran.err.contains("precision was not reached"));
}

#[test]
fn precision_in_a_comparison_is_of_the_differences_and_all_cases_stop_together() {
    let results = Workspace::new().json("compare bananas/challenge --set rules.pile_extra=16 --variant rules.limit_extra=1 --variant rules.pile_extra=20 --precision 0.004");
    assert!((0..2).all(|index| half_width(&results["comparisons"][index]["metrics"]["win"]) <= 0.004));
    assert!((1..3).all(|index| results["cases"][index]["trials"] == results["cases"][0]["trials"]));
}

#[test]
fn a_against_a_is_exactly_nothing() {
    let workspace = Workspace::new();
    let ran = workspace.ok("compare dymaxion/crawl dymaxion/crawl --trials 300 --no-plots --out o");
    assert_says(&ran.out, &["identical in every trial", "is the same scenario as its baseline"]);
    let csv = workspace.read("o/comparison.csv");
    assert!(csv.starts_with("case,baseline,metric,difference,ci_low,ci_high,p_value\ndymaxion/crawl,base,win,"));
    assert!(csv.contains("flow_rate") && csv.lines().skip(1).all(|line| line.ends_with(",0.0,0.0,0.0,1.0")));
}

#[test]
fn a_cases_figures_depend_on_no_other_case_and_equal_its_own_run() {
    let workspace = Workspace::new();
    let alone = workspace.json("run bananas/adventure --trials 700 --set party.players=3");
    let many: String = (1..40).map(|extra| format!(" --variant rules.pile_extra={extra}")).collect();
    let experiments = [
        "compare bananas/adventure --variant party.players=3".to_owned(),
        format!("compare bananas/adventure{many} --variant party.players=3"),
        "sweep bananas/adventure --vary party.players=5,3,2".to_owned(),
    ];
    for experiment in experiments {
        let results = workspace.json(&format!("{experiment} --trials 700"));
        assert_eq!(case(&results, "party.players=3")["metrics"], alone["cases"][0]["metrics"], "{experiment}");
    }
}

#[test]
fn compare_warns_when_the_verdicts_disagree_across_conditions() {
    let ran = Workspace::new().ok("compare bananas/adventure --variant rules.max_trouble_per_roll=3 --across policy.blue=2,5 --trials 2k --no-plots");
    assert_says(&ran.out, &["disagree: identical in every trial with policy.blue=2; higher with policy.blue=5"]);
}

#[test]
fn a_sweep_names_its_cases_adds_a_column_for_each_key_and_skips_illegal_parties() {
    let workspace = Workspace::new();
    let ran = workspace.ok("sweep dymaxion/crawl --vary party.roles.2=all --vary rules.site_rate=0.1..0.3:0.2 --trials 20 --no-plots --out o");
    assert_says(&ran.err, &["Skipped party.roles.2=leader;rules.site_rate=0.1: a party has exactly one leader"]);
    let csv = workspace.read("o/summary.csv");
    let lines: Vec<_> = csv.lines().filter(|line| line.contains(",win,")).collect();
    assert!(csv.starts_with("case,metric,estimate,ci_low,ci_high,sd,trials,party.roles.2,rules.site_rate\n"));
    assert!(
        lines.len() == 6
            && lines[1].starts_with("\"party.roles.2=paths;rules.site_rate=0.3\",")
            && lines[1].ends_with(",20,paths,0.3")
    );
}

#[test]
fn tune_finds_16_for_a_fraction_of_a_sweeps_trials_and_its_file_runs_anywhere() {
    let workspace = Workspace::new();
    let results = workspace.json("tune bananas/challenge --vary rules.pile_extra=0..40 --target win=0.6 --out o");
    assert_eq!(results["tuning"]["best"]["label"], "rules.pile_extra=16");
    assert!(
        3 * results["total_trials"].as_u64().unwrap()
            < 41 * case(&results, "rules.pile_extra=16")["trials"].as_u64().unwrap()
    );
    let elsewhere = Workspace::new();
    assert_eq!(
        elsewhere.write("t.toml", workspace.read("o/tuned.toml")).json("run t.toml --trials 1")["scenario"]["rules"]["pile_extra"],
        16
    );
}

#[test]
fn tune_assumes_no_shape_and_prefers_the_smallest_change_among_equals() {
    let best = |arguments: &str| {
        Workspace::new().json(&format!("tune bananas/challenge {arguments} --trials 20k"))["tuning"]["best"]["label"]
            .take()
    };
    // The win rate dips in the middle of this range, and only its far end is high enough.
    assert_eq!(
        best(
            "--set rules.pile_extra=16 --set rules.finish=win_first --vary policy.blue=0,4,8,12,60 --target win=0.99..1"
        ),
        "policy.blue=60"
    );
    assert_eq!(
        best("--set rules.pile_extra=16 --vary rules.max_rounds=50..150:10 --target win=0.6"),
        "rules.max_rounds=100"
    );
    assert_eq!(best("--vary rules.pile_extra=0..40 --target win=0.3..0.63"), "rules.pile_extra=16");
}

#[test]
fn an_unreachable_target_exits_1_with_the_nearest_its_edge_and_better_levers() {
    let ran = Workspace::new()
        .run("tune dymaxion/attempts --vary setup.bonus=0..2 --target successes=19 --trials 2k --no-plots");
    assert_eq!(ran.code, 1);
    assert_says(
        &ran.out,
        &["No setting meets", "The nearest is setup.bonus = 2", "Keys that move the metric most", "setup.advantage"],
    );
    assert_says(&ran.err, &["setup.bonus = 2 is at the edge"]);
}

#[test]
fn tune_across_conditions_finds_one_setting_and_one_for_each() {
    let ran = Workspace::new().run("tune bananas/challenge --across party.players=2,4 --vary rules.pile_extra=6..18 --target win=0.6 --trials 50k --json --no-plots");
    let tuning = &serde_json::from_str::<Value>(&ran.out).unwrap()["tuning"];
    assert_eq!((ran.code, &tuning["best"]["judgement"]), (1, &"fails".into()));
    assert_eq!(
        [0, 1].map(|index| &tuning["by_condition"][index]["label"]),
        ["rules.pile_extra=8", "rules.pile_extra=16"]
    );
    let sweep =
        Workspace::new().json("sweep bananas/challenge --vary party.players=2,4 rules.pile_extra=6..18 --trials 50k");
    let miss = |players, extra| {
        (case(&sweep, &format!("party.players={players};rules.pile_extra={extra}"))["metrics"]["win"]["estimate"]
            .as_f64()
            .unwrap()
            - 0.6)
            .abs()
    };
    let best = (6..=18).min_by(|&a, &b| miss(2, a).max(miss(4, a)).total_cmp(&miss(2, b).max(miss(4, b)))).unwrap();
    assert_eq!(tuning["best"]["label"], format!("rules.pile_extra={best}"));
}

#[test]
fn sensitivity_steps_each_way_flips_switches_and_keeps_to_an_origin() {
    let workspace = Workspace::new();
    let steps = |flags: &str| {
        workspace.ok(&format!("sensitivity bananas/adventure --trials 300 --no-plots --out o {flags}"));
        workspace.read("o/sensitivity.csv")
    };
    let all = steps("");
    assert_says(
        &all,
        &[
            "key,origin,value,metric,difference,ci_low,ci_high",
            "party.players,assumed,3,win,-0.",
            "party.players,assumed,5,win,0.",
            "rules.travel,printed,1d6+1,",
            "rules.trouble_list,printed,false,",
            "rules.finish,ruling,win_first,",
            "party.traits.1,printed,4,",
        ],
    );
    assert!(
        !all.contains("setup.adventures")
            && steps("--origin ruling").lines().skip(1).all(|line| line.contains(",ruling,"))
    );
}

#[test]
fn check_adds_trials_until_it_can_tell_and_exits_1_unless_all_hold() {
    let workspace = Workspace::new();
    let check = |expect: &str, flags: &str| {
        workspace.write("s.toml", format!("game = 'bananas'\nrules.pile_extra = 16\n[[expect]]\n{expect}"));
        let ran = workspace.run(&format!("check s.toml --json --no-plots {flags}"));
        let check = &serde_json::from_str::<Value>(&ran.out).unwrap()["checks"][0];
        (ran.code, check["judgement"].as_str().unwrap().to_owned(), check["trials"].as_u64().unwrap())
    };
    assert_eq!(check("metric = 'win'\nmin = 55%\nmax = 0.7", ""), (0, "holds".into(), 10_000));
    assert_eq!(check("metric = 'turns'\nmax = 2", ""), (1, "fails".into(), 10_000));
    assert!(matches!(check("metric = 'win'\nmin = 0.593", "--trials 1000"), (0, _, 1001..)));
    assert_eq!(check("metric = 'win'\nmin = 0.598406", "--max-trials 50k"), (1, "undecided".into(), 50_000));
    assert_eq!(check("metric = 'stalled'\nmax = 0", ""), (0, "holds".into(), 1_000_000));
    assert_eq!(check("metric = 'win'\nmin = 1", ""), (1, "fails".into(), 10_000));
    assert_eq!(check("metric = 'win'\nmin = 0.5", "--across party.players=4,2").0, 1);
}

#[test]
fn bad_questions_are_refused_before_anything_is_played() {
    let workspace = Workspace::new();
    workspace.write("s.toml", "game = 'bananas'\n[[expect]]\nmetric = 'win'\nmin = 55");
    workspace.write("v.toml", "game = 'bananas'\n[[variant]]\nset.rules.pile_exta = 1");
    let refusals: [(&str, &[&str]); _] = [
        ("sweep bananas/challenge --vary rules.pile_extra=5..1", &["reversed"]),
        ("sweep bananas/challenge --vary rules.pile_extra=", &["is missing"]),
        ("sweep bananas/challenge --vary rules.pile_extra=0..4:0", &["step must be above 0"]),
        ("sweep bananas/challenge --vary setup.places=1..5", &["no effect", "mode challenge does not use it"]),
        ("sweep bananas/challenge --vary party.players=11..13", &["from 1 to 12, not 13"]),
        ("sweep bananas/challenge --vary rules.pile_extra=0..999999999999999", &["limit is 100,000"]),
        ("sweep bananas/challenge --vary rules.pile_extra=0..999 rules.limit_extra=0..999", &["1,000,000 cases"]),
        ("sweep bananas/challenge --vary run.seed=1..3", &["cannot differ between cases"]),
        ("sweep bananas/challenge --vary policy.blue=1,2 --metric wins", &["did you mean `win`?"]),
        ("sweep dymaxion/crawl --vary party.roles.1=paths,talent", &["none of these cases is legal"]),
        ("compare bananas/challenge", &["nothing to compare"]),
        ("compare dymaxion/crawl --variant setup.days=9 --across party.roles.1=leader,paths", &["party.roles.1=paths"]),
        (
            "tune dymaxion/crawl --vary setup.days=9,8 --target win=0.5 --across party.roles.1=leader,paths",
            &["party.roles.1=paths"],
        ),
        ("compare bananas/challenge dymaxion/crawl", &["same game and mode"]),
        (
            "compare bananas/challenge --variant policy.blue=1 --across policy.blue=1,2",
            &["both a condition and a change"],
        ),
        ("tune bananas/challenge --vary policy.blue=1,2 --target win=60", &["\"60%\" or 0.6"]),
        ("tune bananas/challenge --vary policy.blue=1,2 --target win=0.7..0.5", &["reversed"]),
        ("check bananas/challenge", &["no expectations"]),
        ("run s.toml", &["s.toml:4:", "\"55%\" or 0.55"]),
        ("run v.toml", &["v.toml:3:", "`rules.pile_extra`"]),
        ("run bananas/challenge --precision 0", &["above 0"]),
        ("run bananas/challenge --precision 0.01 --shard 1/2", &["fixed number of trials"]),
    ];
    refusals.into_iter().for_each(|(arguments, says)| workspace.refuses(arguments, says));
}

#[test]
fn comparing_files_shows_all_that_differs_and_warns_of_another_agent() {
    let workspace = Workspace::new();
    workspace.write("mine.toml", "game = 'bananas'\nparty.players = 3\npolicy.name = 'steady'");
    let ran = workspace.ok("compare bananas/challenge mine.toml --trials 50 --no-plots");
    assert_says(&ran.out, &["mine party.players 4 3", "mine policy.name fixed steady"]);
    assert_says(&ran.err, &["not the rules' alone"]);
    assert_eq!(
        workspace.ok("compare bananas/challenge mine.toml --set policy.name=steady --trials 50 --no-plots -q").err,
        ""
    );
}

#[test]
fn a_tuned_scenario_does_not_keep_the_trials_of_the_search() {
    let workspace = Workspace::new();
    workspace
        .ok("tune bananas/challenge --vary rules.pile_extra=0,20 --target win=0.9..1 --trials 300 --no-plots --out o");
    assert!(!workspace.read("o/tuned.toml").contains("trials"));
}
