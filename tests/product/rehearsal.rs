//! What the Dymaxion and Dungeonauts experts learn, and what any agent is said never to meet.

use serde_json::Value as Json;

use crate::{Workspace, assert_says};

const PONTOON: &str = "dungeonauts/year --set party.dock=pontoon --set policy.name=expert";
const EXPERT_CRAWL: &str = "dymaxion/crawl --set policy.name=expert";
const RUINOUS: &str = "[{weight=20,effects=['all suffer radiation','all suffer despair']}]";

fn cases(results: &Json) -> &[Json] {
    results["cases"].as_array().unwrap()
}

fn warnings(arguments: &str) -> String {
    Workspace::new().json(&format!("run {arguments} --trials 10"))["warnings"].to_string()
}

#[test]
fn more_gigs_than_the_crew_can_work_change_no_habit_and_no_trial() {
    let results = Workspace::new().json(&format!("compare {PONTOON} --variant rules.gigs.strong=100 --trials 500"));
    let [base, variant] = cases(&results) else { panic!("a case with held habits was added") };
    assert!(base["habits"].is_array() && base["habits"] == variant["habits"]);
    assert_eq!(results["comparisons"][0]["metrics"]["win"]["identical"], true);
}

#[test]
fn each_coin_of_starting_cash_is_worth_about_the_same() {
    let results = Workspace::new().json(&format!("sweep {PONTOON} --vary setup.cash=7..9 --trials 10k"));
    for pair in cases(&results).windows(2) {
        let [poorer, richer] = [0, 1].map(|case| pair[case]["metrics"]["win"]["estimate"].as_f64().unwrap());
        assert!((0.013..0.025).contains(&(richer - poorer)), "from {poorer} to {richer}");
        assert_eq!(pair[0]["habits"], pair[1]["habits"]);
    }
}

#[test]
fn slightly_harder_sites_do_not_change_how_flow_is_spent() {
    let results =
        Workspace::new().json(&format!("compare {EXPERT_CRAWL} --variant rules.site_difficulty=16 --trials 2k"));
    let [base, variant] = cases(&results) else { panic!("a case with held habits was added") };
    let [before, after] = [base, variant].map(|case| case["metrics"]["flow_rate"]["estimate"].as_f64().unwrap());
    assert!(base["habits"] == variant["habits"] && (after - before).abs() < 0.005, "from {before} to {after}");
}

#[test]
fn only_an_expert_with_something_to_learn_has_habits() {
    for (mode, learnt) in
        [("dymaxion/crawl", 7), ("dymaxion/attempts", 1), ("dungeonauts/season", 7), ("dungeonauts/moves", 0)]
    {
        let results = Workspace::new().json(&format!("sweep {mode} --vary policy.name=all --trials 10"));
        let habits: Vec<_> = cases(&results).iter().map(|case| case["habits"].as_array().map_or(0, Vec::len)).collect();
        assert_eq!(habits, [0, 0, 0, learnt], "{mode}");
    }
}

#[test]
fn the_expert_is_said_to_miss_a_table_only_if_it_has_learnt_to_keep_off_it() {
    let harsh = warnings(&format!("{EXPERT_CRAWL} --set \"rules.mishaps.safe={RUINOUS}\""));
    assert_says(&harsh, &["never meets your `rules.mishaps.safe`", "--set policy.mood=safe"]);
    let harmless = "--set rules.mishaps.purposeful=[{weight=20}] --set rules.mishaps.careless=[{weight=20}]";
    let both = warnings(&format!("{EXPERT_CRAWL} --set \"rules.mishaps.safe={RUINOUS}\" {harmless}"));
    assert_eq!(both.matches("never meets").count(), 2, "{both}");
}

#[test]
fn a_changed_rule_that_nobody_plays_is_named_unless_a_tactic_plays_it() {
    for (changed, says, tactic) in [
        ("dymaxion/crawl --set rules.flow_prices.assist=2", "never assists with flow", "flow='assist'"),
        ("dymaxion/crawl --set rules.sleep_difficulty=5", "never skips sleep", "push=1"),
        ("dymaxion/attempts --set rules.flow_prices.auto=2", "never buys a success", "flow='auto'"),
        ("dungeonauts/season --set policy.name=steady --set rules.raise=3", "never gives a raise", "advance=['raise']"),
        ("dungeonauts/season --set policy.name=expert --set rules.investment=9", "never invests", "investments=1"),
    ] {
        assert_says(&warnings(changed), &[says]);
        assert!(!warnings(&format!("{changed} --set \"policy.rule=[{{{tactic}}}]\"")).contains("never"), "{changed}");
    }
}

#[test]
fn a_rule_that_is_set_to_its_default_is_not_warned_of() {
    for game in ["dymaxion", "dungeonauts"] {
        let workspace = Workspace::new();
        workspace.write("s.toml", workspace.ok(&format!("init {game} --tables")).out);
        assert!(!workspace.json("run s.toml --trials 10")["warnings"].to_string().contains("never"), "{game}");
    }
}
