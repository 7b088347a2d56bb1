//! Posts, saved results, spreadsheets and commands work for whoever they are handed to.

use serde_json::Value as Json;

use crate::{Workspace, assert_says, in_repository};

/// A key that the scenario's agent ignores and a variant's does not, and a seat that is set to the party's own ranks.
const TOMB: &str = r#"
    extends = "bananas/challenge"
    rules.pile_extra = 12
    party.seats.2.items = [2, 1]
    policy = { name = "steady", blue = 0 }
    variant = [{ name = "Fixed", set.policy.name = "fixed" }, { set.party.items = [1] }]
    expect = [{ metric = "win", min = 0.01 }]
"#;

const COMMANDS: [&str; 15] = [
    "run tomb.toml --precision 0.5 --metric turns --seed 4",
    "compare bananas/adventure --variant party.players=5 --trials 200",
    "compare tomb.toml --across party.players=3,4 --metric turns --trials 200",
    "compare tomb.toml 'other tomb.toml' bananas/challenge --set party.players=3 --trials 200",
    r#"compare dymaxion/crawl --variant 'party.roles=["leader","paths","mender"]' --trials 20"#,
    "sweep tomb.toml --vary party.players=3,4 rules.pile_extra=8..10 --summary-only --trials 200",
    "tune tomb.toml --vary rules.pile_extra=0..20:5 --target win=0.1..0.9 --max-trials 900 --trials 200",
    "sensitivity dungeonauts/season --origin assumed --trials 50",
    "check tomb.toml --across party.players=3,4 --trials 300",
    "check tomb.toml 'other tomb.toml' --trials 300",
    "report tomb.toml --set rules.pile_extra=0 --set party.players=2 --trials 100",
    "replay tomb.toml --where 'win != 1 and turns > 3'",
    "replay dungeonauts/season --trial 7",
    "odds bananas/challenge --set rules.explode_on=6",
    "solve bananas/challenge --set party.players=2 --set rules.pile_extra=-4 --optimal",
];

/// Every figure in saved results, without the names that scenarios get from their files.
fn figures(results: &Json) -> Json {
    let each = |list: &str, field: &str| {
        Json::from_iter(results[list].as_array().into_iter().flatten().map(|it| it[field].clone()))
    };
    let parts = Json::from_iter(results["parts"].as_array().into_iter().flatten().map(figures));
    let own = [each("cases", "metrics"), each("comparisons", "metrics"), each("checks", "estimate"), parts];
    own.into_iter().chain(["command", "headline", "replays", "tables"].map(|key| results[key].clone())).collect()
}

fn saved(workspace: &Workspace, folder: &str) -> Json {
    serde_json::from_str(&workspace.read(&format!("{folder}/results.json"))).unwrap()
}

/// Saves each file of a post under the name that it gives, and types its command.
fn follow(post: &str) -> Json {
    let (workspace, pieces) = (Workspace::new(), post.split("```").collect::<Vec<_>>());
    let mut command = "";
    for pair in pieces.chunks_exact(2) {
        match pair[1].split_once('\n').unwrap() {
            ("toml", text) => drop(workspace.write(pair[0].rsplit('`').nth(1).unwrap(), text)),
            (_, text) => command = text.trim().strip_prefix("tabletune ").unwrap(),
        }
    }
    workspace.json(command)
}

#[test]
fn a_post_and_saved_results_give_the_same_figures_for_every_command() {
    for command in COMMANDS {
        let workspace = Workspace::new();
        workspace.write("tomb.toml", TOMB).write("other tomb.toml", "extends = 'tomb.toml'\nrules.pile_extra = 4");
        workspace.ok(&format!("{command} --brief --out o"));
        let (first, post) = (saved(&workspace, "o"), workspace.read("o/brief.md"));
        assert!(post.chars().count() < 2000 && figures(&follow(&post)) == figures(&first), "{command}\n{post}");

        // The results are handed on alone, and so are those made from them.
        let (mut handed, name) = (first.clone(), command.split(' ').next().unwrap());
        for _ in 0..2 {
            handed = Workspace::new().write("r.json", handed.to_string()).json(&format!("{name} r.json"));
            assert!(figures(&handed) == figures(&first) && handed["cases"] == first["cases"], "{command}");
        }
    }
}

#[test]
fn a_scenario_too_long_for_a_post_is_not_given_in_part() {
    let variants: String = (0..60).map(|n| format!("[[variant]]\nset.rules.pile_extra = {n}\n")).collect();
    let workspace = Workspace::new();
    workspace
        .write("s.toml", format!("extends = 'bananas/challenge'\n{variants}"))
        .ok("compare s.toml --trials 9 --brief --out o");
    let post = workspace.read("o/brief.md");
    assert!(post.chars().count() < 2000 && !post.contains("```"), "{post}");
    assert_says(&post, &["and more, in the full report", "`tabletune compare results.json`"]);
}

#[test]
fn results_that_hold_only_their_command_line_are_repeated_too() {
    let workspace = Workspace::new();
    let mut first =
        workspace.json("sweep bananas/challenge --vary party.players=3,4 policy.blue=1,2 --metric turns --trials 50");
    first.as_object_mut().unwrap().remove("asked").unwrap();
    first["reproduce"] =
        "tabletune sweep --trials 50 bananas/challenge --vary party.players=3,4 'policy.blue=1,2' --metric=turns"
            .into();
    assert_eq!(figures(&workspace.write("r.json", first.to_string()).json("sweep r.json")), figures(&first));
    workspace.ok("render r.json --brief --out o");
    assert_eq!(figures(&follow(&workspace.read("o/brief.md"))), figures(&first));

    let released = std::fs::read(in_repository("tests/format-1/dymaxion/results.json")).unwrap();
    workspace.write("old.json", released).ok("render old.json --brief --out o");
    assert_eq!(figures(&follow(&workspace.read("o/brief.md"))), figures(&workspace.json("compare old.json")));
}

#[test]
fn results_that_lack_a_scenario_which_they_played_say_so() {
    let workspace = Workspace::new();
    let mut first = workspace.json("compare bananas/adventure bananas/sanctuary --trials 5");
    first.as_object_mut().unwrap().remove("asked").unwrap();
    workspace
        .write("r.json", first.to_string())
        .refuses("compare r.json", &["holds only the first of the scenarios", "bananas/adventure bananas/sanctuary"]);
}

#[test]
fn a_new_question_takes_only_the_scenario_from_saved_results() {
    let workspace = Workspace::new();
    workspace.ok(
        "compare bananas/challenge --variant policy.blue=3 --across party.players=2,3 --trials 9 --no-plots --out o",
    );
    assert_eq!(workspace.json("compare o/results.json --variant policy.blue=1")["cases"].as_array().unwrap().len(), 2);
    let said = workspace.ok("run o/results.json --no-plots").err;
    assert_says(&said, &["plays only the scenario that it started from", "tabletune compare o/results.json"]);
    workspace.refuses("sweep bananas/challenge", &["--vary is required"]);
    workspace.refuses("tune bananas/challenge --vary policy.blue=1..3", &["--target is required"]);
}

#[test]
fn playing_a_tunes_results_says_that_they_are_untuned_and_names_the_tuned_file() {
    let workspace = Workspace::new();
    workspace.ok(
        "tune bananas/challenge --vary rules.pile_extra=10..20:5 --target win=0.1..0.9 --trials 200 --no-plots --out o",
    );
    assert_says(
        &workspace.ok("run o/results.json --no-plots").err,
        &["before tuning, without rules.pile_extra=", "tuned.toml instead"],
    );
    let alone = workspace.write("r.json", workspace.read("o/results.json")).ok("run r.json --no-plots");
    assert_says(&alone.err, &["`tabletune render r.json` writes tuned.toml"]);
}

#[test]
fn a_spreadsheet_that_splits_at_both_separators_sees_the_same_cells() {
    for (dialect, other) in [("plain", ';'), ("excel", ';'), ("excel-eu", ',')] {
        let workspace = Workspace::new();
        workspace.ok(&format!(
            "sweep bananas/adventure --vary party.players=3,4 setup.places=10,16 --trials 9 --csv {dialect} --no-plots --out o"
        ));
        assert!(workspace.read("o/summary.csv").contains(other));
        for name in ["summary", "distributions", "breakdowns"] {
            let text = workspace.read(&format!("o/{name}.csv"));
            assert!(text.split('"').step_by(2).all(|bare| !bare.contains(other)), "{dialect} {name}");
        }
    }
}

#[test]
fn a_backslash_that_toml_took_for_an_escape_is_named() {
    let workspace = Workspace::new();
    workspace.write("base/tomb.toml", "game = 'bananas'");
    for (path, cause) in [(r"base\tomb.toml", r"`\t` means a tab"), (r"base\new.toml", r"`\n` means a new line")] {
        workspace
            .write("s.toml", format!("extends = \"{path}\""))
            .refuses("run s.toml", &[cause, "s.toml:1", "'single quotes'"]);
    }
    workspace.write("s.toml", r"extends = 'base\tomb.toml'").ok("run s.toml --trials 1 --no-plots");
}

#[cfg(unix)]
#[test]
fn a_printed_command_works_when_it_is_pasted() {
    for name in ["my tomb.toml", r"base\tomb.toml", "Rädda's $5 tomb!.toml", r#"a "tomb" & co.toml"#, "-t.toml"] {
        let workspace = Workspace::new();
        let printed = workspace.command("init bananas/challenge").arg(format!("--out={name}")).output().unwrap().stderr;
        let pasted = |command: &str| {
            let script = format!("tabletune() {{ \"$0\" \"$@\" --no-plots --json; }}; {command}");
            let mut shell = std::process::Command::new("sh");
            let output =
                shell.args(["-c", &script, env!("CARGO_BIN_EXE_tabletune")]).current_dir(workspace.path("")).output();
            serde_json::from_slice::<Json>(&output.unwrap().stdout).unwrap_or_else(|_| panic!("{command}"))
        };
        let first = pasted(&format!(
            "{} --trials 5",
            String::from_utf8(printed).unwrap().split_once("then: ").unwrap().1.trim()
        ));
        assert_eq!(pasted(first["reproduce"].as_str().unwrap())["cases"], first["cases"]);
    }
}

#[test]
fn every_table_in_the_schema_says_whether_it_takes_other_keys() {
    fn check(schema: &Json) {
        let is_table =
            schema["type"] == "object" || schema["type"].as_array().is_some_and(|it| it.contains(&"object".into()));
        assert!(!is_table || schema["additionalProperties"].is_boolean(), "{schema}");
        let fields = schema.as_object().into_iter().flat_map(|fields| fields.values());
        fields.chain(schema.as_array().into_iter().flatten()).for_each(check);
    }
    check(&serde_json::from_str(&Workspace::new().ok("schema").out).unwrap());
}
