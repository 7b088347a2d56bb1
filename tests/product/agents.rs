//! The ladder of agents, and designers' own tactics.

use crate::known_answers::simulate;
use crate::{Workspace, assert_says};

fn win(built_in: &str, agent: &str, changes: &[&str], trials: u64) -> f64 {
    let changes = changes.iter().filter_map(|change| change.split_once('=')).chain([("policy.name", agent)]);
    simulate(built_in, trials, changes.map(|(key, value)| (key, value.to_owned()))).estimate("win").unwrap().value()
}

#[test]
fn the_bananas_expert_reaches_its_marks() {
    let challenge = win("bananas/challenge", "expert", &["rules.pile_extra=16"], 400_000);
    let adventures = ["setup.places=10", "setup.places=16", "setup.places=20"]
        .map(|places| win("bananas/adventure", "expert", &[places], 100_000));
    assert!(
        challenge >= 0.772 && adventures[0] >= 0.84 && adventures[1] >= 0.56 && adventures[2] >= 0.34,
        "{challenge} {adventures:?}"
    );
}

#[test]
fn the_expert_finds_the_flood_of_blue_dice_when_the_win_comes_first() {
    assert!(win("bananas/adventure", "expert", &["rules.finish=win_first", "setup.places=20"], 5000) > 0.97);
}

#[test]
fn a_cap_on_trouble_is_harmless_to_fixed_and_broken_by_the_expert() {
    let results = Workspace::new()
        .json("compare bananas/adventure --variant rules.max_trouble_per_roll=3 --across policy.name=all --trials 5k");
    let win = |agent: &str| {
        let comparisons = results["comparisons"].as_array().unwrap();
        comparisons.iter().find(|it| it["baseline"] == format!("policy.name={agent}")).unwrap()["metrics"]["win"]
            .clone()
    };
    assert!(win("fixed")["identical"] == true && win("expert")["ci_low"].as_f64().unwrap() > 0.1);
}

#[test]
fn each_rung_of_the_ladder_wins_more() {
    for built_in in ["bananas/adventure", "dymaxion/crawl", "dungeonauts/season"] {
        let ladder = ["novice", "fixed", "steady", "expert"].map(|agent| win(built_in, agent, &[], 10_000));
        assert!(ladder.is_sorted(), "{built_in}: {ladder:?}");
    }
}

/// Finds the best `fixed` setting in a grid, and plays it against the expert on other dice.
fn assert_expert_beats_the_sweep(built_in: &str, changes: &[&str], vary: &str) {
    let set: String = changes.iter().map(|change| format!(" --set {change}")).collect();
    let sweep = Workspace::new().json(&format!("sweep {built_in}{set} --vary {vary} --trials 400 --seed 2"));
    let rate = |case: &&serde_json::Value| (case["metrics"]["win"]["estimate"].as_f64().unwrap() * 1e6) as u64;
    let best = sweep["cases"].as_array().unwrap().iter().max_by_key(rate).unwrap()["name"].as_str().unwrap();
    let fixed = win(built_in, "fixed", &[changes, &best.split(';').collect::<Vec<_>>()].concat(), 10_000);
    let expert = win(built_in, "expert", changes, 10_000);
    assert!(expert >= fixed, "{changes:?}: the expert wins {expert}, and {best} wins {fixed}");
}

#[test]
fn the_dymaxion_expert_is_as_good_as_the_best_fixed_setting() {
    for changes in [&[][..], &["rules.travel_difficulty=17"], &["setup.days=26", "rules.resist_difficulty=15"]] {
        assert_expert_beats_the_sweep(
            "dymaxion/crawl",
            changes,
            "policy.helpers=3 policy.mood=safe policy.flow=all policy.steer=all policy.rest_at=0,2,8",
        );
    }
}

#[test]
fn the_dungeonauts_expert_is_as_good_as_the_best_fixed_setting() {
    let vary = "policy.smuggle=all policy.investments=0,1 policy.counter_offer=all policy.fire_at=0,2 policy.advance=[stat,heal],[heal,stat]";
    for changes in [&[][..], &["rules.expenses=4"], &["rules.duty_percent=45", "rules.injury_rate=0.6"]] {
        assert_expert_beats_the_sweep("dungeonauts/season", changes, vary);
    }
}

#[test]
fn tactics_overrule_any_agent_and_a_dead_one_shows() {
    let workspace = Workspace::new();
    workspace.write("s.toml", "game = 'bananas'\npolicy.name = 'expert'\n[[policy.rule]]\nblue = '4 / 2'\nbanana = 'last_place'\n[[policy.rule]]\nwhen = 'round > 0'\nblue = 9");
    assert_says(
        &workspace.ok("run s.toml --trials 1k --no-plots").out,
        &["rule 1: when true 3.4", "rule 2: when round > 0 never"],
    );
    assert_eq!(
        workspace.json("run s.toml --trials 1k")["cases"][0]["metrics"],
        workspace.json("run bananas/challenge --trials 1k")["cases"][0]["metrics"]
    );
}

#[test]
fn a_mistake_in_an_expression_is_shown_at_its_column() {
    let workspace = Workspace::new();
    workspace
        .write("s.toml", "game = 'bananas'\n[[policy.rule]]\nwhen = 'pile > 3 and truble < 2'\nblue = 1")
        .refuses("run s.toml", &["s.toml:3:22", " ^^^^^^", "did you mean `trouble`?"]);
    workspace.refuses("run bananas/adventure --set 'rules.pile_extra=place +'", &["rules.pile_extra", ":1:25"]);
    workspace.refuses("replay bananas/adventure --where 'win = 0'", &["--where:1:5", "`==`"]);
}

#[test]
fn replay_finds_the_first_trial_that_fits_or_exits_1() {
    let workspace = Workspace::new();
    let found = |threads| {
        workspace.json(&format!("replay bananas/challenge --where 'win == 0 and trouble > 17' --threads {threads}"))["replays"][0].take()
    };
    let replay = found(1);
    assert!(replay["metrics"]["win"] == 0 && replay["metrics"]["trouble"].as_i64() > Some(17) && replay == found(6));
    assert_eq!(
        workspace
            .run(&format!("replay bananas/challenge --where 'win == 0 and trouble > 17' --trials {}", replay["trial"]))
            .code,
        1
    );
}

#[test]
fn dividing_by_zero_in_a_built_in_game_is_an_error_in_every_command() {
    let workspace = Workspace::new();
    workspace.write(
        "rule.toml",
        "game = 'bananas'\nmode = 'challenge'\n[[policy.rule]]\nwhen = '6 / trouble > 1'\nblue = 1",
    );
    for command in ["run rule.toml", "solve rule.toml --set party.players=1"] {
        workspace.refuses(command, &["6 / 0 divides by zero", "rule.toml:4"]);
    }
    let formula = "bananas/adventure --set 'rules.pile_extra=6 / (place - 1)'";
    workspace.refuses(&format!("run {formula}"), &["6 / 0 divides by zero"]);
    // A replay tells the trial up to its fault.
    for scenario in ["rule.toml", formula] {
        let ran = workspace.run(&format!("replay {scenario}"));
        assert_eq!(ran.code, 2);
        assert_says(&ran.err, &["6 / 0 divides by zero"]);
    }
    workspace.refuses("run bananas/adventure --set 'rules.pile_extra=1 / 0'", &["1 / 0 divides by zero"]);
    workspace
        .ok("run bananas/adventure --set 'rules.pile_extra=if(place == 2, 0, 6 / (place - 2))' --trials 9 --no-plots");
}
