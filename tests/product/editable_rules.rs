//! The three games' files play what the built-in games play.

use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;
use serde_json::Value;
use tabletune::{Results, Scenario};

use crate::groups::{Figure, breakdowns};
use crate::{Workspace, assert_says};

/// Each with the trials to play.
const MODES: [(&str, u64); 5] = [
    ("bananas/challenge", 40_000),
    ("bananas/adventure", 10_000),
    ("bananas/campaign", 3000),
    ("dungeonauts/season", 10_000),
    ("dymaxion/crawl", 3000),
];

fn simulate(source: &str, trials: u64, changes: &[(String, String)]) -> Result<Results, tabletune::Error> {
    let mut scenario = Scenario::load(source)?;
    scenario.set("run.trials", trials)?;
    for (key, value) in changes {
        scenario.set(key, value)?;
    }
    scenario.simulate()
}

/// False if the built-in game refuses the settings.
fn agrees(mode: &str, trials: u64, changes: &[(String, String)]) -> bool {
    let Ok(built_in) = simulate(mode, trials, changes) else { return false };
    let file = simulate(&format!("library/{mode}"), trials, changes).unwrap();
    for metric in built_in.metrics() {
        let [ours, theirs] = [&file, &built_in].map(|results| results.estimate(metric).ok());
        let error = |it: tabletune::Estimate| it.interval().map_or(0.0, |(low, high)| (high - low) / 2.0 / 1.96);
        let is_near = match (ours, theirs) {
            (Some(ours), Some(theirs)) => {
                (ours.value() - theirs.value()).abs() <= 4.5 * error(ours).hypot(error(theirs))
            }
            (ours, theirs) => ours.is_none() && theirs.is_none(),
        };
        assert!(is_near, "{mode} {changes:?}: {metric} is {ours:?} in the file, and {theirs:?} built in");
    }
    breakdowns_agree(mode, trials, changes);
    true
}

/// Each figure of the built-in game that rests on enough events has its like in the file.
fn breakdowns_agree(mode: &str, trials: u64, changes: &[(String, String)]) {
    let sets: String = changes.iter().map(|(key, value)| format!(" --set '{key}={value}'")).collect();
    let figures = |source: &str| breakdowns(&Workspace::new(), &format!("run {source} --trials {trials}{sets}"));
    let (built_in, file) = (figures(mode), figures(&format!("library/{mode}")));
    let mut compared = 0;
    for (key @ [_, name, row, column], theirs) in built_in.iter().filter(|(_, it)| it.count >= 100.0) {
        // The built-in game names a lone column for what it holds, and a mishap for its table and row too.
        let is_its_like = |(other, _): &(&[String; 4], &Figure)| {
            let is_the_row = other[2] == *row || (name == "mishaps" && row.to_lowercase().ends_with(&other[2]));
            other[1] == *name && is_the_row && (other[3] == *column || ["mean", "rate"].contains(&&*other[3]))
        };
        let Some((_, ours)) = file.iter().find(is_its_like) else {
            // A track has no row for what never came up.
            assert!(theirs.estimate.abs() * theirs.count < 20.0, "{mode}{sets}: no {key:?} in the file");
            continue;
        };
        let error = ours.interval.map_or(0.0, |(low, high)| (high - low) / 2.0 / 1.96);
        let is_near = (ours.estimate - theirs.estimate).abs() <= 5.0 * error.hypot(error) + 1e-9;
        assert!(is_near, "{mode}{sets}: {key:?} is {ours:?} in the file, and {theirs:?} built in");
        compared += 1;
    }
    assert!(compared >= 4, "{mode}{sets}: only {compared} figures");
}

fn leaves<'a>(schema: &'a Value, key: &str, found: &mut Vec<(String, &'a Value)>) {
    match schema["properties"].as_object() {
        Some(inner) => inner.iter().for_each(|(name, inner)| leaves(inner, &format!("{key}.{name}"), found)),
        None => found.push((key[1..].to_owned(), schema)),
    }
}

/// A value near the default, for a whole number, a chance, a switch or a word.
fn nearby(key: &Value, dice: &mut Xoshiro256PlusPlus) -> Option<String> {
    let words = key["enum"].as_array().or(key["examples"].as_array());
    Some(match &key["default"] {
        Value::Bool(on) => (!on).to_string(),
        Value::Number(number) if key["type"].to_string().contains("integer") => {
            let moved = number.as_i64()? + dice.random_range(-2..=2);
            moved.clamp(key["minimum"].as_i64()?, key["maximum"].as_i64()?).to_string()
        }
        Value::Number(_) => format!("{}%", 10 * dice.random_range(0..=5)),
        Value::String(_) => words.map(|words| words[dice.random_range(0..words.len())].to_string())?,
        Value::Null | Value::Array(_) | Value::Object(_) => return None,
    })
}

#[test]
fn each_file_agrees_with_its_built_in_game_at_the_defaults() {
    assert!(MODES.iter().all(|&(mode, trials)| agrees(mode, trials, &[])));
}

#[test]
fn each_file_agrees_with_its_built_in_game_at_random_settings() {
    let rounds = std::env::var("SETTINGS").map_or(4, |rounds| rounds.parse().unwrap());
    for (mode, trials) in MODES {
        let game = mode.split('/').next().unwrap();
        let [built_in, file] = [game.to_owned(), format!("library/{game}")]
            .map(|name| serde_json::from_str::<Value>(&Workspace::new().ok(&format!("schema {name}")).out).unwrap());
        let (mut shared, mut in_the_file) = (Vec::new(), Vec::new());
        leaves(&built_in, "", &mut shared);
        leaves(&file, "", &mut in_the_file);
        shared.retain(|(key, _)| {
            let is_of_the_game = ["party.", "setup.", "rules."].iter().any(|heading| key.starts_with(heading));
            is_of_the_game && in_the_file.iter().any(|(same, _)| same == key)
        });
        assert!(shared.len() > 25, "{game} shares only {} keys with its file", shared.len());

        let mut dice = Xoshiro256PlusPlus::seed_from_u64(1);
        let mut change = |(key, schema): &(String, &Value)| {
            Some((key.clone(), nearby(schema, &mut dice).filter(|_| dice.random_ratio(1, 3))?))
        };
        let settings = std::iter::repeat_with(|| shared.iter().filter_map(&mut change).collect::<Vec<_>>());
        assert_eq!(settings.take(20 * rounds).filter(|it| agrees(mode, trials, it)).take(rounds).count(), rounds);
    }
}

#[test]
fn an_unknown_rule_gets_a_suggestion_only_if_one_is_near_and_else_the_way_to_add_it() {
    let (workspace, way) = (Workspace::new(), ["the built-in game has no such rule", "extends \"bananas\""]);
    workspace.refuses("run bananas/challenge --set rules.pile_extr=1", &["did you mean `rules.pile_extra`?"]);
    workspace.refuses("run bananas/challenge --set rules.reroll_tokens=1", &way);
    workspace
        .refuses("run bananas/challenge --set 'rules.tables.general.1=[\"end rond\"]'", &["did you mean `end round`?"]);
    workspace.refuses("run bananas/challenge --set 'rules.tables.general.1=[\"remove 2 trouble\"]'", &way);
}

#[test]
fn a_slip_in_a_house_rule_is_named_at_the_designers_own_line() {
    let cases = [
        ("dymaxion", "extend table travel:\n    name | restok\n    desert | 8", "did you mean `restock`?"),
        (
            "bananas",
            "extend table troubles:\n    name | effects | stones\n    Genral 5 | [] | 0",
            "change `General 5`?",
        ),
        ("dungeonauts", "extend table ships:\n    name | tags\n    yacht | [agile, extra_lot]", "mean `extra_loot`?"),
        ("bananas", "param players = 6", "write `param party.players`"),
        ("bananas", "def throw(number):\n    pass", "`throw` gives no value"),
        ("bananas", "def throw(number):\n    return (number)d8", "does not suit the rules that call it"),
        ("bananas", "def throw(number, sides):\n    return pool((number)d(sides))", "must take the same arguments"),
        ("bananas", "def end_of_round():\n    previous()", "replace `end_round`?"),
        ("bananas", "param finish = \"win_frist\"", "did you mean \"win_first\"?"),
        ("bananas", "def end_round():\n    trouble - d6", "write `-=`"),
        ("bananas", "extends \"pig\"", "extend only one"),
        ("bananas/adventure", "", "leave out `/adventure`"),
    ];
    for (game, rule, advice) in cases {
        let said = Workspace::new()
            .write("mine.game", format!("extends \"{game}\"\n{rule}"))
            .run("check mine.game --trials 1 --no-plots")
            .err;
        assert_says(&said, &["--> mine.game:", advice]);
    }
}

#[test]
fn a_changed_row_keeps_its_spelling_and_a_new_key_is_not_called_unknown() {
    let workspace = Workspace::new();
    let rules =
        "extend table ships:\n    name | tags\n    Hauler | [agile]\nparam party.ship = \"hauler\"\nparam luck = 1";
    workspace.write("mine.game", format!("extends \"dungeonauts\"\n{rules}"));
    workspace.ok("run mine.game --trials 10 --no-plots");
    workspace.refuses("compare library/dungeonauts mine.game --set rules.luck=2", &["mine.game has `rules.luck`, but"]);
}

#[test]
fn a_comparison_shows_the_changed_row_and_never_mixes_modes_by_accident() {
    let workspace = Workspace::new();
    workspace
        .write("mine.game", "extends \"bananas\"\nextend table troubles:\n    name | stones\n    Reinforcements 3 | 9");
    workspace.refuses("compare library/bananas/adventure mine.game", &["name its mode too: mine.game/adventure"]);
    let out = workspace.ok("compare library/bananas mine.game --trials 100 --no-plots").out;
    assert!(out.contains("Reinforcements 3") && !out.contains("General 1"), "{out}");
    assert_says(&workspace.ok("odds mine.game --no-plots").out, &["as 2d6"]);
}
