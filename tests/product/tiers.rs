//! `tiers`: what each option of a choice is worth, by restricted play.

use std::collections::HashMap;

use crate::{Workspace, assert_says};

/// The rich win more often, and buy a trophy at the end. Relic is far the best card, and Left and Right are the same.
const DRAFT: &str = r#"
table cards:
    name   | copies | cost | points
    Relic  | 10     | 2    | 7
    Left   | 10     | 2    | 3
    Right  | 10     | 2    | 3
    Pebble | 30     | 1    | 0
    Trophy | 0      | 5    | 0
    Myth   | 0      | 9    | 9
ending win
ending loss
play:
    maximise win
    let wealth = d6
    let total = wealth
    for round in 1..4:
        let offer = if(round < 4, [pick(cards, weight = copies), pick(cards, weight = copies), cards["Pebble"]], [cards["Trophy"], cards["Pebble"]])
        choose card from offer where round < 4 or card.cost <= wealth default offer[1]
        total += card.points
    if total + SPARE >= 15: end win
    end loss
"#;

type Tiers = HashMap<String, HashMap<String, String>>;

fn tiers(workspace: &Workspace, arguments: &str) -> (Tiers, String) {
    let said = workspace.ok(&format!("tiers {arguments} --no-plots --out o")).out;
    let header = "choice,option,offered,pick_rate,win_when_taken,worth,ci_low,ci_high,tier\n";
    assert!(workspace.read("o/tiers.csv").starts_with(header));
    (workspace.rows("o/tiers.csv").into_iter().map(|row| (row["option"].clone(), row)).collect(), said)
}

fn number(tiers: &Tiers, option: &str, column: &str) -> f64 {
    tiers[option][column].parse().unwrap()
}

fn assert_ranked_as_planted(tiers: &Tiers, said: &str) {
    let tier = |option| number(tiers, option, "tier");
    assert!(tier("Relic") == 1.0 && tier("Left") > 1.0 && tier("Left") == tier("Right"), "{said}");
    assert!(tier("Trophy") > tier("Left") && number(tiers, "Trophy", "worth").abs() < 0.005, "{said}");
    assert!(number(tiers, "Trophy", "win_when_taken") > number(tiers, "Left", "win_when_taken"), "{said}");
    assert_eq!(
        [&tiers["Myth"]["offered"], &tiers["Myth"]["worth"], &tiers["Myth"]["tier"]],
        ["0", "", "too seldom offered"]
    );
    assert_says(said, &["Dominant: Relic (", "Trophy looks better than it is", "Too seldom offered to rank: Myth."]);
}

/// The exact loss, from rules that forbid the card.
fn exact_worth(workspace: &Workspace, card: &str) -> f64 {
    let rules = DRAFT.replace("SPARE", "0");
    let banned = rules.replace(
        "where round < 4 or card.cost <= wealth",
        &format!("where card.name != \"{card}\" and (round < 4 or card.cost <= wealth)"),
    );
    workspace.write("free.game", rules).write("banned.game", banned);
    workspace.solved("free.game --optimal", "win") - workspace.solved("banned.game --optimal", "win")
}

#[test]
fn in_a_game_that_can_be_solved_each_worth_is_exact() {
    let workspace = Workspace::new();
    workspace.write("t.game", DRAFT.replace("SPARE", "0"));
    let (tiers, said) = tiers(&workspace, "t.game --trials 20k");
    assert_ranked_as_planted(&tiers, &said);
    assert!(said.lines().any(|line| line.starts_with("Taken, but not needed:") && line.contains("Trophy")), "{said}");
    for card in ["Relic", "Left", "Trophy"] {
        assert!((number(&tiers, card, "worth") - exact_worth(&workspace, card)).abs() < 1e-8, "{card}\n{said}");
    }
}

#[test]
fn an_expert_that_must_learn_finds_the_same_worths_on_any_threads() {
    let workspace = Workspace::new();
    // A secret keeps the game from being solved, and this one changes nothing.
    workspace.write("t.game", format!("hidden let spare = d2\n{}", DRAFT.replace("SPARE", "0 * spare")));
    let (found, said) = tiers(&workspace, "t.game --trials 40k --set run.effort=quick");
    assert_ranked_as_planted(&found, &said);
    for card in ["Relic", "Left", "Right"] {
        assert!((number(&found, card, "worth") - exact_worth(&workspace, card)).abs() < 0.01, "{card}\n{said}");
    }
    assert_eq!(
        tiers(&workspace, "t.game --trials 40k --set run.effort=quick --threads 1 --backend interpreted").0,
        found
    );
}

#[test]
fn the_players_adapt_to_a_ban() {
    let workspace = Workspace::new();
    // Without the sword, the players do best to have trained for the bow.
    let rules = r#"
hidden let spare = d2
metric damage = 0
play:
    maximise damage
    choose training from ["blades", "archery"]
    choose weapon from ["sword", "bow"]
    if training == "blades" and weapon == "sword": damage = 10
    if training == "archery" and weapon == "bow": damage = 8
    damage += d4 + 0 * spare
"#;
    workspace.write("t.game", rules);
    let (adapted, said) = tiers(&workspace, "t.game --choice weapon --trials 4000");
    assert!((number(&adapted, "sword", "worth") - 2.0).abs() < 0.05 && adapted["bow"]["worth"] == "0.0", "{said}");
    assert_says(&said, &["Dead: bow."]);
    let (held, said) = tiers(&workspace, "t.game --set policy.name=fixed --trials 4000");
    assert_eq!([number(&held, "sword", "worth"), number(&held, "blades", "worth")], [10.0, 10.0]);
    assert_says(&said, &["The fixed agent does not adapt."]);
}

#[test]
fn with_seats_one_is_restricted_in_each_position_in_turn() {
    let workspace = Workspace::new();
    let rules = r#"
param party.players = 2 in 2..3
record Runner:
    metric distance = 0
seats runners = [Runner() for n in 1..players]
play:
    rank by distance
    for me in runners:
        choose gait by me from ["sprint", "walk"]
        me.distance = if(gait == "sprint", d2 + 1, d2)
"#;
    workspace.write("t.game", rules);
    // A lone walker among sprinters can only tie: one time in 4 with one rival, and one in 8 with two.
    let (two, _) = tiers(&workspace, "t.game");
    assert!((number(&two, "sprint", "worth") - (1.0 / 2.0 - 1.0 / 8.0)).abs() < 1e-8);
    let (three, said) = tiers(&workspace, "t.game --set party.players=3 --set run.effort=quick --trials 40k");
    assert!((number(&three, "sprint", "worth") - (1.0 / 3.0 - 1.0 / 24.0)).abs() < 0.01, "{said}");
}

#[test]
fn an_option_that_the_game_cannot_end_without_has_no_worth() {
    let workspace = Workspace::new();
    let rules = "metric steps = 0\nplay:\n    minimise steps\n    while true:\n        choose way from [\"out\", \"round\"]\n        if way == \"out\": break\n    steps = d6\n";
    workspace.write("t.game", rules);
    for agent in ["expert", "fixed"] {
        let (found, _) = tiers(&workspace, &format!("t.game --set policy.name={agent} --trials 40"));
        assert_eq!([&found["out"]["tier"], &found["out"]["worth"]], ["needed to finish", ""]);
    }
}

/// The players must go on buying while they can, so they get a free card even if it is banned.
pub const MUST_BUY: &str = r#"
table cards:
    name  | cost | points
    Guide | 0    | 9
    Axe   | 4    | 4
    Rope  | 4    | 3
    Tent  | 4    | 3
    Flute | 4    | 0
metric score = 0
play:
    maximise score
    let stall = deck(cards).draw(4)
    let coins = 4
    while any(it.cost <= coins for it in stall):
        choose buy from stall where buy.cost <= coins
        stall.remove(buy)
        coins -= buy.cost
        score += buy.points
    score += d6
"#;

#[test]
fn an_option_that_comes_back_as_the_only_legal_one_is_not_called_worthless() {
    let workspace = Workspace::new();
    workspace.write("t.game", MUST_BUY);
    for agent in ["expert", "novice"] {
        let (found, said) = tiers(&workspace, &format!("t.game --set policy.name={agent} --trials 2000"));
        assert_eq!([&found["Guide"]["tier"], &found["Guide"]["worth"]], ["cannot be banned", ""], "{said}");
        assert_says(&said, &["That happens too often to measure Guide.", "add `none` to the options"]);
        assert!(said.contains("dominates is not known") && !said.contains("Dominant"), "{said}");
    }
    let may_pass = "stall + [none] where buy == none or buy.cost <= coins\n        if buy == none: break";
    workspace.write("t.game", MUST_BUY.replace("stall where buy.cost <= coins", may_pass));
    let (found, said) = tiers(&workspace, "t.game --trials 2000");
    assert!((number(&found, "Guide", "worth") - 0.8 * 9.0).abs() < 1e-9 && !said.contains("only legal"), "{said}");
}

#[test]
fn an_interrupted_ranking_does_not_say_that_no_option_dominates() {
    let workspace = Workspace::new();
    workspace.write("t.game", DRAFT.replace("SPARE", "0"));
    tiers(&workspace, "t.game --trials 2000");
    let mut results: serde_json::Value = serde_json::from_str(&workspace.read("o/results.json")).unwrap();
    let relic = &mut results["tiers"][0]["options"][0];
    assert_eq!(relic["name"], "Relic");
    relic["standing"] = "not_measured".into();
    workspace.write("cut.json", results.to_string());
    workspace.ok("render cut.json --no-plots --out cut");
    assert_says(&workspace.read("cut/report.md"), &["Whether an option dominates is not known"]);
}

#[test]
fn in_a_large_set_a_worth_is_little_only_beside_the_highest() {
    let cards = String::from_iter((1..=61).map(|points| format!("    Card {points} | {points}\n")));
    let play = "metric score = 0\nplay:\n    maximise score\n    choose card from [pick(cards), none]\n    \
        if card != none: score += card.points\n    score += d40\n";
    let workspace = Workspace::new();
    workspace.write("t.game", format!("table cards:\n    name | points\n{cards}{play}"));
    let (found, said) = tiers(&workspace, "t.game --trials 20k");
    assert!((number(&found, "Card 61", "worth") - 1.0).abs() < 1e-8, "{said}");
    assert_says(&said, &["Taken, but not needed: Card 10,"]);
    assert!(!said.contains("looks better than it is") && !said.contains("share one tier"), "{said}");
    let (_, said) = tiers(&workspace, "t.game --set policy.name=fixed --trials 20k");
    assert_says(&said, &["not all alike, but they share one tier"]);
}

#[test]
fn what_cannot_be_ranked_is_refused_with_what_would_work() {
    let workspace = Workspace::new();
    workspace.refuses("tiers library/market --choice sell", &["there is no choice `sell`", "`buy` can be ranked"]);
    workspace.refuses("tiers library/market --choice bid", &["`bid` is a choice of numbers", "`buy` can be ranked"]);
    workspace.refuses("tiers library/craps", &["has no choices", "choose card from cards"]);
    workspace.refuses("tiers bananas/adventure", &["only a game file's options", "library/bananas/adventure"]);
    workspace
        .refuses("tiers library/market --set policy.seats=[fixed,novice,fixed,fixed]", &["one agent in every seat"]);
    workspace.refuses(
        "tiers library/market --set \"policy.rule=[{buy='none'}]\" --choice buy",
        &["decided by your tactics"],
    );
    workspace.refuses("tiers library/market --precision 0.01", &["needs a number of trials"]);
}
