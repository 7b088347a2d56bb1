//! What the server refuses, and what it survives.

use std::io::{BufRead, BufReader};

use serde_json::{Value, json};

use super::{Served, client, status_and_text};
use crate::{Workspace, assert_says};

fn live(source: &str, now: Value, trials: &str) -> Value {
    json!({ "question": "live", "is_narrow": false, "work": { "source": source, "now": now, "trials": trials } })
}

fn refusal(served: &Served, source: &str, now: Value) -> String {
    served.ask(&live(source, now, "10"))["error"]["text"].as_str().unwrap().to_owned()
}

#[test]
fn it_answers_only_on_loopback_with_its_token_its_own_host_and_its_own_origin() {
    let workspace = Workspace::new();
    let (served, other) = (Served::at(&workspace, ""), Served::at(&workspace, ""));
    let parts = |served: &Served| served.address.split('/').map(str::to_owned).collect::<Vec<_>>();
    let (host, token, others) = (&parts(&served)[2], &parts(&served)[3], &parts(&other)[3]);
    assert!(host.starts_with("127.0.0.1:") && token.len() == 32 && token != others);

    let status = |path: &str, header: (&str, &str)| {
        status_and_text(client().get(format!("http://{host}{path}")).header(header.0, header.1).call()).0
    };
    let (root, own) = (&format!("/{token}/"), ("origin", &*format!("http://{host}")));
    assert_eq!(status(root, own), 200);
    for path in ["/", "/main.js", "/sync", &format!("/{others}/"), &format!("/{token}x/")] {
        assert_eq!(status(path, own), 403, "{path}");
    }
    for header in [
        ("host", "elsewhere.invalid"),
        ("origin", "http://elsewhere.invalid"),
        ("origin", "null"),
        ("origin", "http://127.0.0.1:1"),
    ] {
        assert_eq!(status(root, header), 403, "{header:?}");
    }
    let page = client().get(&served.address).call().unwrap();
    assert_says(
        page.headers()["content-security-policy"].to_str().unwrap(),
        &["default-src 'none'; script-src 'self';"],
    );
}

#[test]
fn it_reads_and_writes_only_its_own_kinds_of_file_in_the_working_folder() {
    let (workspace, outside) = (Workspace::new(), Workspace::new());
    let secret = outside.write("secret.toml", "game = 'bananas'").path("secret.toml");
    let climb = format!("../{}/secret.toml", outside.path("").file_name().unwrap().to_string_lossy());
    workspace.write("child.toml", format!("extends = '{climb}'")).write("notes.txt", "game = 'bananas'");
    workspace.write("child.game", format!("extends \"{}\"", climb.replace("toml", "game"))).write(".hid/a.toml", "");
    let mut paths = vec![(secret.to_string_lossy().into_owned(), "outside"), (climb, "outside")];
    paths.extend([("notes.txt".into(), "not a .toml, .game or .csv"), (".hid/a.toml".into(), "hidden")]);
    #[cfg(unix)]
    {
        std::os::unix::fs::symlink(&secret, workspace.path("link.toml")).unwrap();
        std::os::unix::fs::symlink(outside.path(""), workspace.path("door")).unwrap();
        std::os::unix::fs::symlink("notes.txt", workspace.path("notes.toml")).unwrap();
        paths.extend([
            ("link.toml".into(), "outside"),
            ("door/new.toml".into(), "outside"),
            ("notes.toml".into(), "not a .toml"),
        ]);
    }
    let served = Served::at(&workspace, "");
    for (path, why) in &paths {
        assert_says(&refusal(&served, path, json!({})), &[why]);
        assert_says(served.sync(path, "", true)["unsaved"].as_str().unwrap(), &[why]);
    }
    ["child.toml", "child.game"].iter().for_each(|it| assert_says(&refusal(&served, it, json!({})), &["outside"]));
    assert_eq!(
        (outside.list(""), outside.read("secret.toml")),
        (vec!["secret.toml".into()], "game = 'bananas'".into())
    );
    workspace.refuses(&format!("serve --no-open {}", paths[1].0), &["outside the working folder"]);
}

#[test]
fn a_range_with_a_dash_is_refused_in_a_box_as_it_is_in_a_flag() {
    let workspace = Workspace::new();
    let said =
        refusal(&Served::at(&workspace, ""), "bananas/adventure", json!({ "changes": { "rules.pile_extra": "1-6" } }));
    assert_says(&said, &["`1d6`", "`1 - 6`"]);
}

#[test]
fn saving_never_overwrites_a_file_that_is_not_as_it_was_read() {
    let workspace = Workspace::new();
    let served = Served::at(&workspace, "");
    workspace.write("a.game", "one");
    let reply = served.sync("a.game", "two", true);
    assert_eq!((&reply["saved"], &reply["clashes"][0]["theirs"]), (&json!([]), &json!("one\n")));
    assert_eq!(workspace.read("a.game"), "one");
}

#[test]
fn unsaved_work_that_cannot_be_read_is_left_alone() {
    let workspace = Workspace::new();
    workspace.write(".tabletune-page.json", "{ half").refuses("serve --no-open", &["unsaved work; move it aside"]);
    assert_eq!(workspace.read(".tabletune-page.json"), "{ half");
}

#[test]
fn a_large_request_and_a_fifth_run_are_refused_and_hanging_up_ends_a_run() {
    let workspace = Workspace::new();
    let served = Served::at(&workspace, "");
    let (status, said) = served.post("sync", &json!({ "game": "x".repeat(16 << 20) }));
    assert_eq!((status, said.as_str()), (413, "That is more than the limit of 16 MiB for a request."));

    let endless = live("bananas/challenge", json!({}), "1e12");
    let begin = || client().post(format!("{}ask", served.address)).send_json(&endless).unwrap();
    let mut runs = [begin(), begin(), begin(), begin()].map(|run| BufReader::new(run.into_body().into_reader()));
    runs.iter_mut().for_each(|run| assert!(run.read_line(&mut String::new()).unwrap() > 0));
    assert_says(&served.post("ask", &endless).1, &["4 runs are under way"]);
    drop(runs);
    assert_eq!(served.ask(&live("bananas/challenge", json!({}), "10"))["done"], true);
}

#[test]
fn a_runaway_game_or_a_bad_value_is_an_error_and_the_server_carries_on() {
    let workspace = Workspace::new();
    let served = Served::at(&workspace, "");
    let runaway = json!({ "drafts": { "loop.game": "metric x = 0\nplay:\n    while true: x = 1" } });
    assert_says(&refusal(&served, "loop.game", runaway), &["in trial 0", "limit"]);
    assert_says(
        &refusal(&served, "bananas/challenge", json!({ "changes": { "party.players": "many" } })),
        &["whole number"],
    );
    assert_eq!(served.post("ask", &json!({ "question": "what" })).0, 422);
    assert_eq!(served.ask(&live("library/pig", json!({}), "10"))["done"], true);
}

#[test]
fn every_game_gives_the_command_lines_figures() {
    let workspace = Workspace::new();
    let served = Served::at(&workspace, "");
    let registry: Value = served.post("games", &Value::Null).1.parse().unwrap();
    for entry in registry["groups"].as_array().unwrap().iter().flat_map(|group| group["entries"].as_array().unwrap()) {
        let fixed = json!({ "changes": { "policy.name": "fixed" } });
        let source = entry["source"].as_str().unwrap();
        let news = served.ask(&live(source, if source.starts_with("library") { json!({}) } else { fixed }, "300"));
        let command = news["command"].as_str().unwrap_or_else(|| panic!("{source}: {}", news["error"]));
        workspace.ok(&format!("{} --no-plots --out o", command.trim_start_matches("tabletune ")));
        assert_eq!(news["files"]["summary.csv"], workspace.read("o/summary.csv"), "{source}");
    }
}

#[test]
fn every_chart_can_be_laid_over_another_agents() {
    let workspace = Workspace::new();
    let served = Served::at(&workspace, "");
    for source in ["bananas/campaign", "dymaxion/crawl", "dymaxion/attempts", "dungeonauts/season", "library/skirmish"]
    {
        let mut question = live(source, json!({ "changes": { "policy.name": "novice" } }), "500");
        question["work"]["pins"] = json!([{ "name": "Before" }]);
        let news = served.ask(&question);
        assert!(
            news["done"] == true && news["spread"].as_str().unwrap().contains("Before"),
            "{source}: {}",
            news["error"]
        );
    }
}

#[test]
fn saving_a_scenario_spares_its_own_variants_and_its_line_endings() {
    let (workspace, text) = (
        Workspace::new(),
        "game = 'bananas'\r\n\r\n# My idea\r\n[[variant]]\r\nname = 'Few'\r\nset.party.players = 2\r\n",
    );
    let served = Served::at(workspace.write("v.toml", text), "");
    let save = |variant: Value| {
        let pins = json!([{ "name": "Few", "variant": variant, "changes": { "party.players": "3" } }]);
        let work = json!({ "source": "v.toml", "now": {}, "pins": pins });
        served.post("save-scenario", &json!({ "name": "v.toml", "work": work })).1
    };
    assert_says(&save(Value::Null), &["has another variant called “Few”"]);
    assert_eq!(workspace.read("v.toml"), text);
    save("Few".into());
    assert!(
        workspace
            .read("v.toml")
            .contains("# My idea\r\n[[variant]]\r\nname = 'Few'\r\nset = { \"party.players\" = 3 }\r\n")
    );
}

#[test]
fn every_game_is_listed_among_many_files_and_a_list_that_is_cut_says_so() {
    let workspace = Workspace::new();
    (0..12_000).for_each(|number| _ = workspace.write(&format!("{number}.txt"), ""));
    let listed = |games: usize| {
        (0..games).for_each(|number| _ = workspace.write(&format!("{number}.game"), ""));
        let list: Value = Served::at(&workspace, "").post("games", &Value::Null).1.parse().unwrap();
        (list["files"].as_array().unwrap().len(), list["isCut"] == true)
    };
    assert_eq!((listed(21), listed(201)), ((21, false), (200, true)));
}

#[test]
fn starting_writes_nothing_and_a_killed_servers_temporary_file_goes_at_the_next_write() {
    let workspace = Workspace::new();
    let served = Served::at(workspace.write("a.game", super::COIN), "a.game");
    assert_eq!(workspace.list(""), ["a.game"]);
    workspace.write(".tabletune-saving.tmp", "half");
    served.sync("b.game", "", false);
    assert!(!workspace.path(".tabletune-saving.tmp").exists() && workspace.path(".tabletune-page.json").exists());
}

#[test]
fn the_replay_of_an_endless_loop_is_cut_short_and_the_report_has_the_pins() {
    let workspace = Workspace::new();
    let served = Served::at(workspace.write("coin.game", super::COIN), "");
    let endless = "metric x = 0\nplay:\n    while true:\n        x += 1\n        say \"Again.\"\n";
    let work = json!({ "source": "loop.game", "now": { "drafts": { "loop.game": endless } } });
    let replay = served.ask(&json!({ "question": "trial", "trial": 0, "work": work }))["answer"].to_string();
    assert!(replay.contains("lines are left out here") && replay.matches("Again.").count() < 2000);

    let pins = json!([{ "name": "Easy", "changes": { "rules.need": "2" } }]);
    let work = json!({ "source": "coin.game", "now": {}, "pins": pins, "trials": "2000" });
    let report = served.ask(&json!({ "question": "report", "work": work }));
    assert_says(
        report["files"]["report.html"].as_str().unwrap(),
        &["“Easy” differs from “Now” in having", "rules.need = 2"],
    );
}
