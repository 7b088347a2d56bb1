//! What a release has promised. The files under `tests/format-1` are never edited, except that `contract.txt` grows
//! and that the pages follow the house style.

use std::collections::BTreeSet;

use serde_json::Value as Json;

use crate::{Workspace, helps, in_repository};

const GAMES: [&str; 3] = ["bananas", "dymaxion", "dungeonauts"];

pub fn fixture(game: &str, name: &str) -> String {
    std::fs::read_to_string(in_repository(&format!("tests/format-1/{game}/{name}"))).unwrap().replace('\r', "")
}

/// Checks that all that is in `old` is in `new`, which may hold more.
fn assert_kept(old: &Json, new: &Json, path: &str) {
    match (old, new) {
        (Json::Object(old), _) => {
            old.iter().for_each(|(key, old)| assert_kept(old, &new[key], &format!("{path}.{key}")))
        }
        (Json::Array(old), Json::Array(new)) if old.len() == new.len() => {
            old.iter().zip(new).for_each(|(old, new)| assert_kept(old, new, &format!("{path}[]")))
        }
        _ => assert_eq!(old, new, "{path}"),
    }
}

#[test]
fn format_1_scenarios_mean_what_they_meant_defaults_included() {
    for game in GAMES {
        let workspace = Workspace::new();
        let saved: Json = serde_json::from_str(&fixture(game, "results.json")).unwrap();
        workspace.write("s.toml", fixture(game, "scenario.toml")).write("r.json", saved.to_string());
        for source in ["s.toml", "r.json"] {
            assert_kept(&saved["scenario"], &workspace.json(&format!("run {source}"))["scenario"], game);
        }
    }
}

#[test]
fn format_1_results_open_whole_and_render_their_page() {
    for game in GAMES {
        let (workspace, saved) = (Workspace::new(), fixture(game, "results.json"));
        workspace.write("r.json", &saved).ok("render r.json --out o");
        let [old, new] = [saved, workspace.read("o/results.json")].map(|json| serde_json::from_str(&json).unwrap());
        assert_kept(&old, &new, game);
        let page = if game == "dungeonauts" { "report.html" } else { "report.md" };
        let recorded = in_repository(&format!("tests/format-1/{game}/{page}"));
        expect_test::expect_file![recorded].assert_eq(&workspace.read(&format!("o/{page}")));
    }
}

#[test]
fn a_format_1_game_file_and_its_results_open_whole_and_play_as_they_did() {
    let (workspace, saved) = (Workspace::new(), fixture("game-file", "results.json"));
    for name in ["heist.game", "guards.csv", "scenario.toml", "results.json"] {
        workspace.write(name, fixture("game-file", name));
    }
    workspace.ok("render results.json --no-plots --out o");
    let [old, new]: [Json; 2] =
        [saved, workspace.read("o/results.json")].map(|json| serde_json::from_str(&json).unwrap());
    assert_kept(&old, &new, "game-file");
    for source in ["scenario.toml", "results.json"] {
        let again = workspace.json(&format!("run {source} --trials 20k"));
        assert_kept(&old["scenario"]["rules"], &again["scenario"]["rules"], source);
        for (name, was) in old["cases"][0]["metrics"].as_object().unwrap() {
            let [figure, low, high] = ["estimate", "ci_low", "ci_high"].map(|part| was[part].as_f64().unwrap());
            let now = again["cases"][0]["metrics"][name]["estimate"].as_f64().unwrap();
            assert!((now - figure).abs() <= 1.5 * (high - low), "{name} was {figure}, and is {now}");
        }
    }
}

/// Its table has "Yes", `1/8`, blanks and dashes, which its results hold as words.
#[test]
fn format_1_results_of_each_command_on_a_spreadsheet_open_whole_and_play_again() {
    let workspace = Workspace::new();
    for command in ["compare", "solve", "dice", "strategy", "report"] {
        let saved = fixture("spreadsheet", &format!("{command}.json"));
        workspace.write(&format!("{command}.json"), &saved).ok(&format!("render {command}.json --no-plots --out o"));
        let [old, new]: [Json; 2] =
            [saved, workspace.read("o/results.json")].map(|it| serde_json::from_str(&it).unwrap());
        assert_kept(&old, &new, command);
    }
    for name in ["stall.game", "wares.csv", "scenario.toml"] {
        workspace.write(name, fixture("spreadsheet", name));
    }
    assert_eq!(["solve.json", "compare.json", "scenario.toml"].map(|it| workspace.solved(it, "gold")), [3.0, 2.0, 2.0]);
    let blessed = &workspace.json("compare compare.json")["cases"][1]["metrics"]["gold"]["estimate"];
    assert!((blessed.as_f64().unwrap() - 5.5).abs() < 0.3);
}

/// The keys in a schema, with the choices and the ends of the ranges that they accept.
fn keys(schema: &Json, key: &str, found: &mut BTreeSet<String>) {
    let words = ["enum", "examples"].iter().flat_map(|field| schema[field].as_array()).flatten();
    let is_repeat = ["rules.roles.", "rules.ships.", "rules.docks.", "rules.tables.", "rules.mishaps."]
        .iter()
        .find(|table| key.contains(**table))
        .and_then(|table| Some((key.split_once(table)?.0, table)));
    let owner = is_repeat.map_or(key.to_owned(), |(game, table)| format!("{game}{table}*"));
    found.extend(words.map(|word| format!("value {owner} {}", word.as_str().unwrap())));
    let ends = ["minimum", "maximum", "minItems", "maxItems"].into_iter().filter(|end| schema[end].is_number());
    found.extend(ends.map(|end| format!("{end} {key} {}", schema[end])));
    if schema["items"].is_object() {
        keys(&schema["items"], &format!("{key}.N"), found);
    }
    for (name, inner) in schema["properties"].as_object().into_iter().flatten() {
        let key = format!("{key}{}{name}", if key.ends_with(':') { "" } else { "." });
        found.insert(format!("key {key}"));
        keys(inner, &key, found);
    }
}

/// Every name that a script or a scenario can rely on, one to a line.
fn contract() -> BTreeSet<String> {
    let (workspace, mut found) = (Workspace::new(), BTreeSet::new());
    for (command, help) in helps() {
        let flags = help.lines().filter(|line| line.trim_start().starts_with('-'));
        let flags = flags.flat_map(|line| {
            line.split([' ', ',']).filter(|word| !word.is_empty()).take_while(|word| word.starts_with('-'))
        });
        found.extend(flags.map(|flag| format!("flag {command} {flag}")).chain([format!("command {command}")]));
    }
    for game in GAMES {
        let schema: Json = serde_json::from_str(&workspace.ok(&format!("schema {game}")).out).unwrap();
        keys(&schema, &format!("{game}:"), &mut found);
        let reference = std::fs::read_to_string(in_repository(&format!("docs/reference/{game}.md"))).unwrap();
        for (number, table) in (1..).zip(reference.split("\n## ").filter(|part| part.starts_with("Variables"))) {
            let names = table.lines().filter_map(|line| line.strip_prefix("| `")?.split('`').next());
            found.extend(names.map(|name| format!("variable {game}:{number} {name}")));
        }
        for mode in schema["properties"]["mode"]["enum"].as_array().unwrap() {
            let mode = format!("{game}/{}", mode.as_str().unwrap());
            let case = workspace.json(&format!("run {mode} --trials 1"))["cases"][0].take();
            found.extend(case["metrics"].as_object().unwrap().keys().map(|name| format!("metric {mode} {name}")));
            let breakdowns = case["tally"]["breakdowns"].as_array().unwrap();
            found.extend(breakdowns.iter().map(|it| format!("breakdown {mode} {}", it["name"].as_str().unwrap())));
        }
    }
    for game in GAMES {
        let declares = |line: &&str| {
            let kinds = ["def", "let", "record", "table", "metric", "ending", "ratio", "param", "play"];
            line.split(' ').take(2).any(|word| kinds.contains(&word)) && !line.starts_with([' ', '#'])
        };
        let rules = workspace.ok(&format!("rules {game}")).out;
        let names = rules.lines().filter(declares).filter_map(|line| line.split([':', '=', '"']).next());
        let names = names.map(|name| {
            name.trim().trim_start_matches("assumed ").trim_start_matches("ruling ").trim_start_matches("house ")
        });
        found.extend(names.map(|name| format!("rule {game} {name}")));
    }
    let played = ["run --raw", "compare --variant party.stat=2", "sensitivity", "odds"].map(|command| {
        let (command, flags) = command.split_once(' ').unwrap_or((command, ""));
        format!("{command} dungeonauts/moves {flags} --trials 2")
    });
    let each =
        "tune dungeonauts/moves --vary party.stat=0,1 --across setup.moves=5 --target miss=0.. --each --trials 200";
    for command in played.iter().map(String::as_str).chain(["dice d6", each]) {
        workspace.ok(&format!("{command} --no-plots --out o"));
        for file in workspace.list("o").into_iter().filter(|name| name.ends_with(".csv")) {
            let header = workspace.read(&format!("o/{file}")).lines().next().unwrap().to_owned();
            let fixed = match file.as_str() {
                "summary.csv" => 7,
                "trials.csv" => 2,
                _ => usize::MAX,
            };
            found.extend(
                (1..).zip(header.split(',').take(fixed)).map(|(at, name)| format!("column {file} {at} {name}")),
            );
        }
    }
    found
}

#[test]
fn the_contract_only_grows() {
    let (path, now) = (in_repository("tests/format-1/contract.txt"), contract());
    let bound =
        |line: &str| line.rsplit_once(' ').and_then(|(key, end)| Some((key.to_owned(), end.parse::<i64>().ok()?)));
    let has_widened = |line: &str| {
        let Some((key, was)) = bound(line) else { return false };
        let is_wider = |end: i64| (key.starts_with("min") && end < was) || (key.starts_with("max") && end > was);
        now.iter().filter_map(|line| bound(line)).any(|(same, end)| same == key && is_wider(end))
    };
    let promised = std::fs::read_to_string(&path).unwrap();
    let broken: Vec<_> = promised.lines().filter(|line| !now.contains(*line) && !has_widened(line)).collect();
    assert!(broken.is_empty(), "these were promised, and are gone or narrower: {broken:#?}");
    expect_test::expect_file![path].assert_eq(&now.iter().map(|line| format!("{line}\n")).collect::<String>());
}
