//! `tune --even`: moving many cells at once, until factions or cards are level.

use crate::{Workspace, assert_says};

const MARKET: &str =
    "tune library/market --set rules.rotate=true --even win_by_faction --no-plots --out o --trials 50k";
const COINS: &str = "--vary rules.factions.*.coins=0..20";

/// Each hero wins if `power` and a d20 come to 21.
const HEROES: &str = r#"
table heroes from "heroes.csv"
ending win
ending loss
play:
    maximise win
    let hero = pick(heroes)
    let won = d20 + hero.power + hero.luck >= 21
    track wins = won by hero
    if won: end win
    end loss
"#;

#[test]
fn the_markets_factions_are_levelled_on_fresh_dice() {
    let workspace = Workspace::new();
    let said = workspace.ok(&format!("{MARKET} {COINS} --vary rules.factions.*.bid_bonus=0..2")).out;
    assert_says(&said, &["all within 3 points of a fair share (25%), confirmed on fresh dice"]);
    for source in ["o/tuned.toml", "o/market.tuned.game --set rules.rotate=true"] {
        let again = workspace.json(&format!("run {source} --seed 77 --trials 100k"));
        for faction in ["banker", "farmer", "haggler", "courtier", "hoarder"] {
            let share = again["cases"][0]["metrics"][format!("win_by_faction.{faction}")]["estimate"].as_f64().unwrap();
            assert!((share - 0.25).abs() < 0.03, "{faction} wins {share}\n{said}");
        }
    }
}

#[test]
fn coins_alone_leave_the_courtier_ahead_and_it_says_so() {
    let ran = Workspace::new().run(&format!("{MARKET} {COINS}"));
    assert_eq!(ran.code, 1, "{}", ran.err);
    let stuck = "Stuck at a limit: `rules.factions.courtier.coins` at 0 (its lowest)";
    assert_says(&ran.out, &["could not bring", "win_by_faction.courtier (4", stuck]);
}

#[test]
fn the_copy_of_a_table_differs_only_in_its_changed_cells() {
    let table = |power: &str| {
        format!(
            "Heroes\r\n\r\nName;Text;Power;Luck\r\nÅsa;\"Says \"\"16; 16\"\"\r\nand 16\";{power};0\r\nBo;;10;0\r\nCy;x;9;1\r\nDi;;\"10\";0\r\n"
        )
    };
    let encodings: [fn(String) -> Vec<u8>; 3] = [
        String::into_bytes,
        |text| format!("\u{feff}{text}").into_bytes(),
        |text| format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect(),
    ];
    for encode in encodings {
        let workspace = Workspace::new();
        workspace.write("t.game", HEROES).write("heroes.csv", encode(table("16")));
        workspace.ok("tune t.game --vary rules.heroes.*.power=0..20 --even wins --no-plots --out .");
        assert_eq!(std::fs::read(workspace.path("heroes.tuned.csv")).unwrap(), encode(table("10")));
        assert_eq!(std::fs::read(workspace.path("heroes.csv")).unwrap(), encode(table("16")));
        assert_eq!(workspace.read("changes.csv"), "key,before,after\nrules.heroes.åsa.power,16,10\n");
        workspace.ok("render results.json --no-plots --out again");
        assert_eq!(std::fs::read(workspace.path("again/heroes.tuned.csv")).unwrap(), encode(table("10")));
    }
}

#[test]
fn the_copy_of_a_table_keeps_the_changes_that_the_scenario_already_had() {
    let workspace = Workspace::new();
    workspace.write("t.game", HEROES).write("heroes.csv", "name,power,luck\nA,16,0\nB,4,0\nC,10,0\nD,10,5\n");
    let tune = "--vary rules.heroes.a.power=0..20 --even wins --no-plots";
    workspace.ok(&format!("tune t.game --set rules.heroes.b.power=10 --set rules.heroes.d.luck=0 {tune} --out o"));
    assert_eq!(workspace.read("o/heroes.tuned.csv"), "name,power,luck\nA,10,0\nB,10,0\nC,10,0\nD,10,0\n");
}

#[test]
fn a_target_holds_while_the_figures_are_levelled() {
    let workspace = Workspace::new();
    workspace.write("t.game", HEROES).write("heroes.csv", "name,power,luck\nA,18,0\nB,10,0\nC,10,0\nD,10,0\n");
    workspace.ok("tune t.game --vary rules.heroes.*.power=0..20 --even wins --target win=0.6 --no-plots --out o");
    assert_eq!(workspace.read("o/heroes.tuned.csv"), "name,power,luck\nA,12,0\nB,12,0\nC,12,0\nD,12,0\n");
    let again = workspace.ok("tune o/tuned.toml --vary rules.heroes.*.power=0..20 --even wins --no-plots").out;
    assert_says(&again, &["Nothing needs to change"]);
}

#[test]
fn a_missed_target_is_named_though_the_figures_are_not_level_either() {
    let workspace = Workspace::new();
    workspace.write("t.game", HEROES).write("heroes.csv", "name,power,luck\nA,18,0\nB,10,0\nC,10,0\nD,10,0\n");
    let ran = workspace.run("tune t.game --vary rules.heroes.b.power=9..11 --even wins --target win=0.9 --no-plots");
    assert_says(&ran.out, &["could not bring", "is not met either"]);
}

#[test]
fn the_worths_of_a_choices_options_are_levelled() {
    let workspace = Workspace::new();
    let rules = r#"
table cards:
    name  | cost | points
    Relic | 1    | 9
    Sword | 2    | 5
    Cloak | 2    | 5
    Charm | 1    | 4
metric score = 0
play:
    maximise score
    let pile = deck(cards)
    choose card from pile.draw(2)
    score = card.points - card.cost + d6
"#;
    workspace.write("t.game", rules);
    let said =
        workspace.ok("tune t.game --vary rules.cards.*.cost=0..9 --even card --trials 10k --no-plots --out o").out;
    assert_says(&said, &["With 1 change", "The average worth falls from 0.6"]);
    assert_eq!(workspace.read("o/t.tuned.game"), rules.replace("Relic | 1 ", "Relic | 6 "));

    // The verdict on some rules does not depend on where the search began.
    let again =
        workspace.ok("tune o/t.tuned.game --vary rules.cards.*.cost=0..9 --even card --trials 10k --no-plots").out;
    let tolerance = |said: &str| said.split_once("within ").unwrap().1.split_whitespace().next().unwrap().to_owned();
    assert_says(&again, &["Nothing needs to change"]);
    assert_eq!(tolerance(&said), tolerance(&again));
}

#[test]
fn a_card_that_is_too_dear_ever_to_be_bought_is_made_cheaper() {
    let rules = r#"
table cards:
    name  | cost | points | stock
    Crown | 15   | 5      | 1
    Sword | 3    | 5      | 1
    Cloak | 3    | 5      | 1
    Penny | 0    | 0      | 0
metric score = 0
play:
    maximise score
    let pile = deck(cards, copies = stock)
    let coins = d6
    choose card from [pile.draw(), none] where card == none or card.cost <= coins
    score = if(card == none, 0, card.points)
"#;
    let workspace = Workspace::new();
    workspace.write("t.game", rules);
    let said =
        workspace.ok("tune t.game --vary rules.cards.*.cost=0..20 --even card --trials 20k --no-plots --out o").out;
    assert_says(&said, &["With 1 change", "needed to finish the game: Penny."]);
    assert_eq!(workspace.read("o/changes.csv"), "key,before,after\nrules.cards.crown.cost,15,3\n");
}

#[test]
fn a_strong_card_is_not_levelled_by_making_it_too_cheap_to_ban() {
    let workspace = Workspace::new();
    workspace.write("t.game", crate::tiers::MUST_BUY.replace("Guide | 0 ", "Guide | 4 "));
    let said =
        workspace.run("tune t.game --vary rules.cards.guide.cost=0,4 --even buy --trials 10k --no-plots --out o");
    assert_says(&format!("{}{}", said.out, said.err), &["Still too high: Guide", "both before and after: "]);
    assert_eq!(workspace.read("o/changes.csv"), "key,before,after\n");
}

#[test]
fn what_cannot_be_levelled_is_refused_with_what_would_work() {
    let (workspace, even) = (Workspace::new(), "tune library/market --even win_by_faction");
    workspace.refuses(&format!("{even} --vary rules.faction.*.coins=0..9"), &["has no rows", "`rules.goods.*.price`"]);
    workspace.refuses(&format!("{even} --vary rules.factions.*.coin=0..9"), &["did you mean `coins`"]);
    workspace.refuses(&format!("{even} --vary rules.rotate=all"), &["moves only numbers"]);
    workspace.refuses(&format!("{even} {COINS} --within 3"), &["any rates are within 3"]);
    workspace.refuses(even, &["--vary is required"]);
    let known = ["no figure by group or choice `wins`", "`win_by_faction`", "`buy` can be ranked"];
    workspace.refuses(&format!("tune library/market {COINS} --even wins"), &known);
    workspace.refuses(&format!("tune library/market {COINS} --even bid"), &["a choice of numbers"]);
    workspace.refuses(&format!("tune library/market {COINS} --target seat_gap=0"), &["--even"]);
}

/// The Stick is too weak. Each card is offered in one game in three.
const WEAK_STICK: &str = r#"
param bonus = 0 in 0..9
table cards:
    name  | points
    Sword | 6
    Cloak | 6
    Stick | 1
metric score = 0
play:
    maximise score
    choose card from [deck(cards).draw(), none]
    score = bonus + if(card == none, 0, card.points)
"#;

#[test]
fn a_key_that_starts_at_a_limit_is_stuck_only_if_it_should_go_past_it() {
    let workspace = Workspace::new();
    workspace.write("t.game", WEAK_STICK);
    let tune = |range: &str| {
        workspace
            .run(&format!("tune t.game --vary rules.cards.stick.points={range} --even card --trials 2000 --no-plots"))
            .out
    };
    assert_says(&tune("0..1"), &["Stuck at a limit: `rules.cards.stick.points` at 1 (its highest)"]);
    assert!(!tune("1,60").contains("Stuck at a limit"));
}

#[test]
fn it_says_that_the_copy_of_a_table_lacks_a_changed_param() {
    let workspace = Workspace::new();
    workspace.write("t.game", WEAK_STICK);
    let ran = workspace.ok(
        "tune t.game --vary rules.cards.stick.points=1..9 --vary rules.bonus=0..9 --even card --target score=10..13 --trials 2000 --no-plots --out o",
    );
    let changes = workspace.rows("o/changes.csv");
    let bonus = &changes.iter().find(|row| row["key"] == "rules.bonus").unwrap()["after"];
    assert_says(&format!("{}{}", ran.out, ran.err), &[&format!("also change `rules.bonus` to {bonus} in your rules")]);
}

#[test]
fn a_star_passes_over_cells_that_hold_dice() {
    let workspace = Workspace::new();
    workspace.write("t.game", WEAK_STICK.replace("Sword | 6", "Sword | 1d11"));
    let ran = workspace.ok("tune t.game --vary rules.cards.*.points=1..9 --even card --trials 2000 --no-plots");
    assert_says(&format!("{}{}", ran.out, ran.err), &["only numbers can be: `rules.cards.sword.points`."]);
}

/// Without the Relic the game is almost never won, so its worth is the whole win rate at any cost near its own.
const NEEDS_THE_RELIC: &str = r#"
param goal = 20 in 1..30
table cards:
    name  | cost | points
    Relic | 3    | 9
    Sword | 3    | 4
    Cloak | 3    | 4
    Charm | 3    | 4
ending win
ending loss
play:
    maximise win
    let coins = 8 + d8
    let points = 0
    for turn in 1..3:
        choose buy from deck(cards).draw(2) + [none] where buy == none or buy.cost <= coins
        if buy != none:
            coins -= buy.cost
            points += buy.points
    if points + d12 >= goal + 5: end win
    end loss
"#;
const LEVEL_THE_RELIC: &str = "tune t.game --even buy --trials 10k --no-plots --out o";

#[test]
fn a_card_that_the_game_depends_on_gets_dearer_while_the_goal_holds_the_win_rate() {
    let workspace = Workspace::new();
    workspace.write("t.game", NEEDS_THE_RELIC);
    workspace.ok(&format!(
        "{LEVEL_THE_RELIC} --vary rules.cards.*.cost=0..12 --vary rules.goal=1..30 --target win=0.4..0.6"
    ));
    assert_eq!(workspace.read("o/changes.csv"), "key,before,after\nrules.cards.relic.cost,3,10\nrules.goal,20,15\n");
}

#[test]
fn if_costs_alone_cannot_do_that_it_names_the_numbers_to_vary() {
    let workspace = Workspace::new();
    workspace.write("t.game", NEEDS_THE_RELIC);
    let said = workspace.run(&format!("{LEVEL_THE_RELIC} --vary rules.cards.*.cost=0..12 --target win=0.5..0.6")).out;
    assert_says(&said, &["Do not keep these changes", "may depend on Relic", "The rules have `rules.goal`."]);
}

#[test]
fn a_game_that_can_no_longer_be_won_is_not_level() {
    let workspace = Workspace::new();
    workspace.write("t.game", NEEDS_THE_RELIC);
    let ran = workspace.run(&format!("{LEVEL_THE_RELIC} --vary rules.cards.relic.cost=3,17"));
    assert_says(&ran.out, &["nearly always lost (`win` is 0%)", "does not count as level"]);
    assert_eq!(ran.code, 1);
}
