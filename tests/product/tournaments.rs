//! `tournament`: strategies and agents against each other, in every seating.

use crate::{Workspace, assert_says};

const HANDS: &str = r#"
param party.players = 2 in 2..4
record Player:
    sign = "rock"
    metric points = 0
seats everyone = [Player() for n in 1..players]
def beats(a, b):
    return (a == "rock" and b == "scissors") or (a == "paper" and b == "rock") or (a == "scissors" and b == "paper")
play:
    rank by points
    for me in everyone together:
        choose sign by me from ["rock", "paper", "scissors"]
        me.sign = sign
    for me in everyone:
        me.points = count(beats(me.sign, other.sign) for other in everyone)
"#;

fn score(workspace: &Workspace, strategy: &str, opponent: &str) -> f64 {
    let rows = workspace.rows("o/tournament.csv");
    rows.iter().find(|row| row["strategy"] == strategy && row["opponent"] == opponent).unwrap()["score"]
        .parse()
        .unwrap()
}

#[test]
fn it_finds_the_cycle_in_rock_paper_scissors() {
    let workspace = Workspace::new();
    let scenario = r#"
game = "t.game"
variant = [
  { name = "Rock", set.policy.sign = "rock" },
  { name = "Paper", set.policy.rule = [{ sign = "paper" }] },
  { name = "Scissors", set.policy.sign = "scissors" },
  { name = "Four", set.party.players = 4 },
]
"#;
    workspace.write("t.game", HANDS).write("s.toml", scenario);
    for players in [2, 3] {
        let ran = workspace.ok(&format!("tournament s.toml --set party.players={players} --trials 600 --out o"));
        let cycle = "There is a cycle: “Rock” beats “Scissors”, which beats “Paper”, which beats “Rock”.";
        assert_says(&ran.out, &["No strategy beats all the others", cycle]);
        assert_says(&ran.err, &["“Four” is left out"]);
        assert!(
            (score(&workspace, "Paper", "Rock") - 1.0).abs() < 1e-8 && score(&workspace, "Rock", "Paper").abs() < 1e-8
        );
    }
}

#[test]
fn strategies_that_play_alike_score_evenly_whatever_the_seats_advantage() {
    let workspace = Workspace::new();
    let said = workspace.ok("tournament library/market --variant policy.name=fixed --variant policy.name=novice --variant policy.bid=default --trials 28k --no-plots --out o").out;
    assert!((score(&workspace, "policy.name=fixed", "policy.bid=default") - 0.5).abs() < 0.01, "{said}");
    assert!(score(&workspace, "policy.name=fixed", "policy.name=novice") > 0.6, "{said}");
    assert_says(&said, &["these trials cannot tell them apart", "No cycle was found.", "in all 14 ways"]);
}

#[test]
fn against_an_opponent_each_agent_plays_both_sides() {
    let workspace = Workspace::new();
    let rules = "metric lead = 0\nplay:\n    minimise lead\n    for turn in 1..2:\n        choose step from 0..4 default 1 opposed when turn == 2\n        lead += if(turn == 1, -step, step)\n    lead += d6\n";
    workspace.write("t.game", rules);
    let said = workspace.ok("tournament t.game --trials 20k --no-plots --out o").out;
    // As the players, the expert brings the lead to 0.5 against the fixed agent, which brings it to 6.5 against the expert.
    assert!((score(&workspace, "expert", "fixed") - 6.0).abs() < 0.1, "{said}");
    assert!((score(&workspace, "novice", "fixed") - 2.0).abs() < 0.15, "{said}");
    let said = workspace.ok("tournament t.game --variant policy.step=3 --trials 20k --no-plots --out o").out;
    assert!((score(&workspace, "policy.step=3", "as written") - 4.0).abs() < 0.1, "{said}");
    assert_says(&said, &["“policy.step=3” beats “as written”."]);
}

#[test]
fn a_game_without_rivals_and_a_change_of_rules_are_refused() {
    let workspace = Workspace::new();
    for game in ["library/pig/solo", "bananas/adventure"] {
        workspace
            .refuses(&format!("tournament {game}"), &["has no rivals", "`seats`", "`opposed`", "tabletune compare"]);
    }
    workspace.refuses("tournament library/market --variant rules.rotate=true", &["no part of a strategy", "--set"]);
}
