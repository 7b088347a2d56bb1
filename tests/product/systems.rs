//! Paths, file names and commands that also hold on Windows and macOS. The unit tests of `system` try each decision
//! for all three systems; these see that the program uses them.

use serde_json::json;

use crate::page::Served;
use crate::{Workspace, assert_says};

#[cfg(unix)]
#[test]
fn the_page_opens_an_absolute_path_that_reaches_its_folder_through_a_link() {
    let (workspace, elsewhere) = (Workspace::new(), Workspace::new());
    workspace.write("drafts/tomb.toml", "game = 'bananas'");
    std::os::unix::fs::symlink(workspace.path(""), elsewhere.path("link")).unwrap();
    let served = Served::at(&workspace, &elsewhere.path("link/drafts/tomb.toml").to_string_lossy());
    assert_eq!(served.welcome()["first"]["game"], json!("drafts/tomb.toml"));

    let outside = elsewhere.write("tomb.toml", "game = 'bananas'").path("tomb.toml");
    workspace.refuses(&format!("serve --no-open {}", outside.display()), &["outside the working folder"]);
}

#[test]
fn charts_get_safe_and_distinct_files_and_keep_their_names_in_the_tables() {
    let tracks: String = ["HP", "hp", "con", "spread_of_x"].iter().map(|it| format!("    track {it} = x\n")).collect();
    let workspace = Workspace::new();
    workspace.write("t.game", format!("metric x = 0\nplay:\n    x = d6\n{tracks}"));
    workspace.ok("run t.game --metric x --trials 20 --out o");
    let stems =
        Vec::from_iter(workspace.list("o/plots").iter().filter_map(|it| it.strip_suffix(".png")).map(str::to_owned));
    assert_eq!(stems, ["HP", "at_least_of_x", "con_", "hp_2", "spread_of_x", "spread_of_x_2"]);
    assert_says(&workspace.read("o/plots/spread_of_x.svg"), &["The spread of x"]);
    assert_says(&workspace.read("o/report.md"), &["(plots/HP.png)", "(plots/hp_2.png)", "(plots/con_.png)"]);
    assert_says(&workspace.read("o/breakdowns.csv"), &["base,HP,", "base,hp,", "base,con,", "base,spread_of_x,"]);
}

#[test]
fn no_folder_or_file_to_paste_gets_the_name_of_a_windows_device() {
    let workspace = Workspace::new();
    workspace.write("t.game", "metric x = 0\nplay nul: x = d6\nplay con: x = d8\n");
    workspace.ok("compare t.game/nul t.game/con --trials 20 --no-plots --out o");
    assert_says(&workspace.read("o/report.md"), &["tabletune compare nul_.toml con_.toml"]);

    let mut saved = workspace.json("run t.game/nul --trials 20 --out o");
    saved["subject"]["short_name"] = "nul".into();
    workspace.write("r.json", saved.to_string()).ok("render r.json --no-plots");
    assert_eq!(workspace.list("reports"), ["nul-render"]);
}

#[test]
fn a_printed_command_has_no_double_quote_within_a_word_and_gives_the_same_figures() {
    let workspace = Workspace::new();
    let rules = "metric x = 0\nplay:\n    let sky = pick([\"Fog\", \"Sun\"])\n    x = d6\n    choose camp default false\n    \
                 if camp: x = 0\n";
    let first =
        workspace.write("t.game", rules).json(r#"run t.game --set 'policy.camp=sky == "Fog" and x > 2' --trials 99"#);
    let printed = first["reproduce"].as_str().unwrap();
    assert_eq!(printed, r#"tabletune run t.game --set "policy.camp=sky == 'Fog' and x > 2" --trials 99"#);
    assert_eq!(workspace.json(printed.strip_prefix("tabletune ").unwrap())["cases"], first["cases"]);
}

#[test]
fn render_expands_a_star_that_the_shell_left_alone() {
    let workspace = Workspace::new();
    for shard in ["1/2", "2/2"] {
        workspace.ok(&format!("run bananas/challenge --trials 40 --no-plots --shard {shard}"));
    }
    assert_eq!(workspace.json("render reports/*-shard-*/results.json")["total_trials"], 40);
    workspace.refuses("render nowhere-*/results.json", &["cannot read nowhere-*/results.json"]);
}

#[test]
fn the_schema_line_names_a_file_with_no_space_in_it() {
    let workspace = Workspace::new();
    workspace.write("my game #2.game", "metric x = 0\nplay: x = d6\n").ok("init 'my game #2.game' --out s.toml");
    assert!(workspace.read("s.toml").starts_with("#:schema ./my_game__2.game.schema.json\n"));
    assert!(workspace.path("my_game__2.game.schema.json").is_file());
}

#[test]
fn excels_plain_csv_is_refused_with_the_name_of_the_right_format() {
    let workspace = Workspace::new();
    workspace.write("cards.csv", b"name,cost,note\r\nFarm,2,it\x92s cheap\r\n");
    workspace.write("t.game", "table cards from \"cards.csv\"\nmetric x = 0\nplay: x = pick(cards).cost\n");
    workspace.refuses("run t.game", &["cards.csv:2", "in Excel, pick \"CSV UTF-8\""]);
}

#[test]
fn one_trial_is_never_called_trials() {
    let workspace = Workspace::new();
    workspace.write("t.game", "metric x = 0\nplay: x = d6\n");
    assert_says(&workspace.ok("check t.game --trials 1 --no-plots").out, &["1 trial in all"]);
    assert_says(&workspace.run("run t.game --precision 0.1 --max-trials 1 --no-plots").err, &["the limit of 1 trial;"]);
}

#[test]
#[cfg(target_os = "linux")]
fn with_no_browser_to_start_the_report_is_written_and_named() {
    let workspace = Workspace::new();
    let ran = workspace.command("dice 2d6 --open --no-plots --out odds").env("PATH", "").output().unwrap();
    assert!(ran.status.success() && workspace.path("odds/report.html").is_file());
    let warning = String::from_utf8(ran.stderr).unwrap();
    assert_says(&warning, &["no browser could be started", "open odds/report.html in a browser yourself"]);
}
