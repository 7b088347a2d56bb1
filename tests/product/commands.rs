//! `run`, `replay`, `list`, `explain` and `init`.

use std::process::Stdio;

use crate::{Workspace, assert_says};

#[test]
fn run_prints_a_table_and_writes_the_promised_files() {
    let workspace = Workspace::new();
    let ran = workspace.ok("run bananas/adventure --trials 2k");
    assert_says(
        &ran.out,
        &["2,000 adventures, played by the fixed agent, seed 1", "95% interval", "lost_at_last_place"],
    );
    assert!(!ran.out.contains('\u{1b}'), "no colour without a terminal");

    let header = |name: &str| {
        workspace.read(&format!("reports/bananas-adventure-run/{name}")).lines().next().unwrap().to_owned()
    };
    assert_eq!(header("summary.csv"), "case,metric,estimate,ci_low,ci_high,sd,trials");
    assert_eq!(header("distributions.csv"), "case,metric,value,count,width");
    assert_eq!(header("breakdowns.csv"), "case,breakdown,row,column,estimate,ci_low,ci_high,count");
    for chart in ["endings", "final_trouble", "trouble_list", "win_by_challenge"] {
        assert!(header(&format!("plots/{chart}.svg")).starts_with("<svg"));
        assert!(
            std::fs::read(workspace.path(&format!("reports/bananas-adventure-run/plots/{chart}.png")))
                .unwrap()
                .starts_with(b"\x89PNG")
        );
    }
}

#[test]
fn json_on_standard_output_is_the_results_file() {
    let workspace = Workspace::new();
    let results = workspace.json("run bananas/challenge --trials 500 --out o");
    assert_eq!(results, serde_json::from_str::<serde_json::Value>(&workspace.read("o/results.json")).unwrap());
    assert_eq!(
        (&results["format"], &results["total_trials"], &results["partial"]),
        (&1.into(), &500.into(), &false.into())
    );
    assert_eq!((&results["cases"][0]["name"], &results["scenario"]["party"]["players"]), (&"base".into(), &4.into()));
    assert!(
        results["cases"][0]["metrics"]["win"]["ci_low"].is_f64()
            && results["cases"][0]["tally"]["samples"][0]["sum"].is_string()
    );
}

#[test]
fn raw_trials_are_in_order_add_up_to_the_summary_and_match_their_replays() {
    let workspace = Workspace::new();
    let results = workspace.json("run bananas/adventure --trials 5000 --raw --threads 5 --out o");
    let raw = workspace.read("o/trials.csv");
    let rows: Vec<Vec<&str>> = raw.lines().map(|line| line.split(',').collect()).collect();
    assert_eq!(rows[0][..3], ["case", "trial", "win"]);
    assert!(rows[1..].iter().map(|row| row[1].parse::<u64>().unwrap()).eq(0..5000));
    assert_eq!(
        results["cases"][0]["metrics"]["win"]["estimate"],
        rows.iter().filter(|row| row[2] == "1").count() as f64 / 5000.0
    );

    let turns = rows[0].iter().position(|name| *name == "turns").unwrap();
    let turns_in = |trial: &usize| rows[trial + 1][turns].parse::<u64>().unwrap();
    let picks = [
        ("--trial 77", 77),
        ("--min turns", (0..5000).min_by_key(turns_in).unwrap()),
        ("--max turns", (0..5000).rev().max_by_key(turns_in).unwrap()),
    ];
    for (flags, trial) in picks {
        let replay = &workspace.json(&format!("replay bananas/adventure --trials 5000 {flags}"))["replays"][0];
        assert_eq!((&replay["trial"], &replay["metrics"]["turns"]), (&trial.into(), &turns_in(&trial).into()));
    }
}

#[test]
fn list_and_explain_show_what_there_is() {
    let workspace = Workspace::new();
    assert_says(&workspace.ok("list").out, &["bananas/adventure", "The Tomb of the Sleeping King"]);
    assert_says(
        &workspace.ok("explain bananas").out,
        &["Ruling: the book", "rules.finish trouble_first", "party.seats.N.traits", "close_call"],
    );
    assert!(!workspace.ok("explain bananas/challenge").out.contains("setup.places"));
    workspace.refuses("explain banana", &["did you mean `bananas`?"]);
}

#[test]
fn init_writes_a_scenario_that_runs_and_never_overwrites() {
    let workspace = Workspace::new();
    workspace.ok("init bananas/adventure --tables --out tomb.toml");
    assert_says(&workspace.read("tomb.toml"), &["[rules.tables]", "[\"erase own best item\"]"]);
    assert_eq!(workspace.ok("run tomb.toml --trials 10 --no-plots --quiet").err, "");
    assert_eq!(workspace.list("reports"), ["tomb-run"]);
    workspace.refuses("init bananas --out tomb.toml", &["already exists"]);
}

#[test]
fn init_points_to_a_schema_that_describes_its_keys() {
    let workspace = Workspace::new();
    workspace.write("drafts/notes.txt", "").ok("init dymaxion --out drafts/trip.toml");
    assert!(workspace.read("drafts/trip.toml").starts_with("#:schema ./tabletune.schema.json\n"));
    assert_eq!(workspace.read("drafts/tabletune.schema.json"), workspace.ok("schema").out);
    let schema: serde_json::Value = serde_json::from_str(&workspace.ok("schema bananas").out).unwrap();
    let rules = &schema["properties"]["rules"];
    assert_eq!(
        (&rules["additionalProperties"], &rules["properties"]["max_blue"]["maximum"]),
        (&false.into(), &60.into())
    );
    assert_eq!(rules["properties"]["finish"]["enum"][2], "win_first");
}

#[test]
fn the_schema_lets_one_games_key_be_anothers_heading() {
    let schema: serde_json::Value = serde_json::from_str(&Workspace::new().ok("schema").out).unwrap();
    let travel = &schema["properties"]["rules"]["properties"]["travel"]["anyOf"];
    assert!(travel[0]["default"] == "1d6" && travel[1]["properties"]["polar"].is_object(), "{travel}");
}

#[test]
fn completions_know_the_commands_and_flags() {
    for shell in ["bash", "zsh", "fish", "PowerShell"] {
        assert_says(&Workspace::new().ok(&format!("completions {shell}")).out, &["sensitivity", "max-trials"]);
    }
}

#[test]
fn bad_flags_name_their_cause() {
    let workspace = Workspace::new();
    workspace.refuses("run bananas/adventur", &["did you mean `bananas/adventure`?"]);
    workspace.refuses("run bananas/adventure --set players=5", &["unknown key `players`", "`party.players`"]);
    workspace.refuses("run bananas/adventure --set party.players", &["`=` and a value"]);
    workspace.refuses("run bananas/adventure --set party.traits.5=1", &["the list has 3"]);
    workspace.refuses("run bananas/adventure --trials 0", &["from 1 to 1000000000000"]);
    workspace.refuses("replay bananas/adventure --max turn", &["did you mean `turns`?"]);
    workspace.refuses("replay bananas/adventure --trial -1", &["from 0 to"]);
}

#[test]
fn a_key_without_effect_is_pointed_out() {
    let ran = Workspace::new().ok("run bananas/challenge --set setup.places=3 --trials 1 --no-plots");
    assert_says(&ran.err, &["warning: `setup.places` has no effect", "adventure or campaign would"]);
}

#[test]
fn a_choice_or_a_table_that_the_agent_passes_by_is_pointed_out() {
    let warnings =
        |flags: &str| Workspace::new().ok(&format!("run dymaxion/crawl --trials 1 --no-plots -q {flags}")).err;
    let table = "--set 'rules.mishaps.purposeful=[{weight=1, effects=[\"malfunction\"]}]'";
    assert_eq!(warnings(table), "");
    assert_says(
        &warnings(&format!("{table} --set policy.name=steady")),
        &["drives in the safe mood", "--set policy.mood=purposeful"],
    );
    assert_says(
        &warnings("--set policy.name=steady --set policy.mood=purposeful"),
        &["steady agent makes this choice itself"],
    );
}

#[test]
fn init_starts_from_any_built_in() {
    let workspace = Workspace::new();
    for built_in in ["bananas/sleeping-king", "dungeonauts/smugglers", "dymaxion/no-caregiver"] {
        workspace.write("s.toml", workspace.ok(&format!("init {built_in}")).out);
        assert_eq!(
            workspace.json("run s.toml --trials 20")["cases"],
            workspace.json(&format!("run {built_in} --trials 20"))["cases"]
        );
    }
}

#[test]
fn a_range_with_a_dash_is_not_taken_for_a_subtraction() {
    let workspace = Workspace::new();
    workspace.refuses("sweep bananas/adventure --vary rules.limit_extra=0-8", &["write a range as 0..8"]);
    workspace.refuses("tune bananas/adventure --vary rules.limit_extra=0..8 --target win=60-70%", &["60%..70%"]);
}

#[test]
fn a_closed_pipe_is_no_error() {
    let workspace = Workspace::new();
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    assert!(
        workspace.command("replay bananas/campaign").stdout(writer).stderr(Stdio::null()).status().unwrap().success()
    );
}

#[test]
fn a_perk_that_is_not_modelled_is_told_apart_from_one_that_never_came_up() {
    let workspace = Workspace::new();
    let ran = workspace.ok("run dymaxion/crawl --set rules.roles.leader.perk=fugu --set rules.roles.paths.perk=energy --trials 50 --no-plots --out o");
    assert_says(&ran.err, &["Not modelled", "the perk fugu"]);
    assert_says(
        &workspace.read("o/breakdowns.csv"),
        &["base,perks,fugu (not modelled),times,,,,0", "base,perks,energy,times,0.0,,,0"],
    );
}

#[test]
fn the_assumed_economy_is_named_wherever_its_figures_are_shown() {
    let workspace = Workspace::new();
    let mut shown = ["run dungeonauts/season --trials 50 --out o", "replay dungeonauts/season", "explain dungeonauts"]
        .map(|command| workspace.ok(command).out)
        .to_vec();
    shown.extend([workspace.read("o/plots/cash_by_week.svg"), workspace.read("o/results.json")]);
    shown.iter().for_each(|text| assert_says(text, &["economy is assumed", "explain dungeonauts"]));
}
