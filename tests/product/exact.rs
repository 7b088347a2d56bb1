//! `solve` and `odds`.

use crate::known_answers::EXACT_CHALLENGES;
use crate::{Workspace, assert_says};

fn solved(arguments: &str) -> f64 {
    Workspace::new().json(&format!("solve bananas/challenge {arguments}"))["cases"][0]["metrics"]["win"]["estimate"]
        .as_f64()
        .unwrap()
}

fn assert_solves(players: u32, extra: u32, flag: &str, exact: f64) {
    let win = solved(&format!("--set party.players={players} --set rules.pile_extra={extra} {flag}"));
    assert_eq!(format!("{win:.6}"), format!("{exact:.6}"), "{players} players, {extra} extra {flag}");
}

#[test]
fn the_fixed_policy_is_solved_to_six_decimals() {
    EXACT_CHALLENGES.into_iter().for_each(|(players, extra, fixed, _)| assert_solves(players, extra, "", fixed));
    assert_eq!(format!("{:.9}", solved("--set rules.pile_extra=12 --set policy.banana=never")), "0.346091065");
}

#[test]
fn optimal_play_is_solved_to_six_decimals_for_small_parties() {
    EXACT_CHALLENGES[..4]
        .iter()
        .for_each(|&(players, extra, _, optimal)| assert_solves(players, extra, "--optimal", optimal));
}

#[test]
#[ignore = "takes minutes: cargo test --release -- --ignored"]
fn optimal_play_is_solved_to_six_decimals_for_large_parties() {
    EXACT_CHALLENGES[4..]
        .iter()
        .for_each(|&(players, extra, _, optimal)| assert_solves(players, extra, "--optimal", optimal));
}

/// Every exact figure must lie within 4.5 standard errors of the simulated one.
fn assert_simulation_agrees(scenario: &str) {
    let workspace = Workspace::new();
    let (exact, simulated) =
        (workspace.json(&format!("solve {scenario}")), workspace.json(&format!("run {scenario} --trials 40k")));
    assert_eq!(exact["cases"][0]["trials"], 0);
    for (metric, exact) in exact["cases"][0]["metrics"].as_object().unwrap() {
        let [value, low, high] = ["estimate", "ci_low", "ci_high"]
            .map(|part| simulated["cases"][0]["metrics"][metric][part].as_f64().unwrap());
        let exact = exact["estimate"].as_f64().unwrap();
        assert!(
            (value - exact).abs() <= 4.5 * (high - low) / 3.92 + 1e-9,
            "{scenario}: {metric} is {value}, not {exact}"
        );
    }
}

#[test]
fn simulation_agrees_with_solve_on_random_edited_rules() {
    use rand::{RngExt, SeedableRng};
    let mut rng = rand_xoshiro::Xoshiro256PlusPlus::seed_from_u64(1);
    let mut pick = |choices: &[&'static str]| choices[rng.random_range(..choices.len())];
    let effects = [
        "lose",
        "end round",
        "add 2 stones next round",
        "add trouble stones now",
        "cancel 6s",
        "hinder all this round",
        "hinder neighbour next roll",
        "erase party best item",
        "hinder self two challenges",
    ];
    for _ in 0..25 {
        let mut changes = vec![
            format!("party.players={}", pick(&["1", "2", "2", "3"])),
            format!("rules.pile_extra={}", pick(&["3", "6", "9"])),
            format!("rules.finish={}", pick(&["trouble_first", "list_then_win", "win_first"])),
            pick(&[
                "policy.blue=1",
                "policy.blue=4",
                "policy.name=steady",
                "policy.name=expert",
                "policy.rule=[{when=\"pile > 6\", blue=\"pile / 3\"}]",
            ])
            .into(),
            pick(&[
                "rules.explode_on=6",
                "rules.max_trouble_per_roll=2",
                "rules.max_rounds=1",
                "rules.trouble_on=4",
                "party.seats.1.items=[3,3]",
            ])
            .into(),
        ];
        for _ in 0..4 {
            let table = pick(&["general", "stuff", "damage", "reinforcements", "it_turns_out", "going_south"]);
            changes.push(format!(
                "rules.tables.{table}.{}=[{},{}]",
                pick(&["1", "2", "3"]),
                pick(&effects),
                pick(&effects[4..])
            ));
        }
        assert_simulation_agrees(&format!(
            "bananas/challenge{}",
            changes.iter().map(|change| format!(" --set '{change}'")).collect::<String>()
        ));
    }
}

#[test]
fn simulation_agrees_with_the_exact_means_of_attempts_and_moves() {
    assert_simulation_agrees("dymaxion/attempts --set policy.flow=auto");
    assert_simulation_agrees(
        "dymaxion/attempts --set setup.resistance=3 --set rules.prolonged_failures=2 --set setup.advantage=-1 --set policy.name=expert",
    );
    assert_simulation_agrees("dungeonauts/moves --set policy.follow=0.6 --set rules.xp_per_level=2");
}

#[test]
fn what_has_no_exact_answer_is_refused_with_the_command_to_use() {
    let workspace = Workspace::new();
    let refusals = [
        ("bananas/adventure", "only a single challenge"),
        ("dymaxion/crawl", "too many positions"),
        ("bananas/challenge --set party.players=8 --optimal", "too many positions"),
        ("bananas/challenge --set rules.round_trouble=0", "cycle"),
        ("dungeonauts/moves --set policy.name=novice", "at random"),
    ];
    refusals
        .into_iter()
        .for_each(|(arguments, cause)| workspace.refuses(&format!("solve {arguments}"), &[cause, "tabletune run"]));
}

#[test]
fn odds_follow_the_scenarios_rules() {
    let workspace = Workspace::new();
    let chance = |arguments: &str, cell: &str| {
        workspace.ok(&format!("odds {arguments} --no-plots --out o"));
        assert!(workspace.read("o/odds.csv").starts_with("table,row,column,probability\n"));
        let chance: f64 =
            workspace.read("o/odds.csv").lines().find_map(|line| line.strip_prefix(cell)).unwrap().parse().unwrap();
        format!("{chance:.6}")
    };
    assert_eq!(chance("bananas/challenge", "trouble,2 blue,3,"), "0.125000");
    assert_eq!(chance("bananas/challenge --set rules.trouble_on=2", "cells,stuff 3,2 blue,"), "0.018519");
    assert_eq!(chance("dymaxion/attempts", "success,\"difficulty 15, advantage 1\",0,"), "0.510000");
    assert_eq!(chance("dungeonauts/moves --set rules.strong_on=12", "bands,0,strong,"), "0.027778");
    assert_says(&workspace.ok("odds dungeonauts/season --no-plots").out, &["3 62.5% 28.2% 9.3%"]);
}
