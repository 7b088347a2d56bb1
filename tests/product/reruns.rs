//! A folder that is written to again loses nothing that could not be made again.

use std::process::Stdio;

use crate::{Workspace, assert_says};

const TUNE: &str = "--vary rules.pile_extra=0..20:5 --target win=0.1..0.9 --trials 200 --no-plots --out d";
const RUN: &str = "--trials 10 --no-plots --out d";

fn tuned_and_edited() -> (Workspace, String) {
    let workspace = Workspace::new();
    workspace.ok(&format!("tune bananas/challenge {TUNE}"));
    let edited = workspace.read("d/tuned.toml") + "# My own notes.\n";
    workspace.write("d/tuned.toml", &edited);
    (workspace, edited)
}

#[test]
fn an_input_stays_where_it_is_and_is_the_users_from_then_on() {
    let (workspace, edited) = tuned_and_edited();
    assert_says(&workspace.ok(&format!("run d/tuned.toml {RUN}")).err, &["tuned.toml stays where it is"]);
    for scenario in ["d/tuned.toml", "bananas/challenge"] {
        assert_eq!(workspace.ok(&format!("run {scenario} {RUN} --quiet")).err, "");
        assert_eq!(workspace.read("d/tuned.toml"), edited);
    }
    assert_says(&workspace.ok(&format!("tune bananas/challenge {TUNE}")).err, &["so it is kept as"]);
    assert_eq!(workspace.read("d/kept/1/tuned.toml"), edited);
}

#[test]
fn a_file_that_an_input_extends_is_an_input_too() {
    let workspace = Workspace::new();
    workspace.ok(&format!("tune bananas/challenge {TUNE}"));
    workspace.write("mine.toml", "extends = 'd/tuned.toml'").ok(&format!("run mine.toml {RUN}"));
    assert!(workspace.path("d/tuned.toml").exists());
}

#[test]
fn an_input_that_has_to_make_way_is_kept() {
    let workspace = Workspace::new();
    workspace.ok(&format!("tune bananas/challenge {TUNE}"));
    let saved = workspace.read("d/results.json");
    assert_says(
        &workspace.ok(&format!("run d/results.json {RUN}")).err,
        &["this command has read", "so it is kept as"],
    );
    assert_eq!(workspace.read("d/kept/1/results.json"), saved);
}

#[test]
fn edited_files_are_kept_whether_they_are_replaced_or_cleared_away() {
    let (workspace, edited) = tuned_and_edited();
    let ran = workspace.write("d/report.md", "My draft").ok(&format!("run bananas/challenge {RUN}"));
    assert_says(&ran.err, &["you have edited report.md and tuned.toml in d, so they are kept in"]);
    assert_eq!([workspace.read("d/kept/1/report.md"), workspace.read("d/kept/1/tuned.toml")], ["My draft", &edited]);

    workspace.write("d/report.md", "My second draft").ok(&format!("run bananas/challenge {RUN}"));
    assert_eq!(
        [workspace.read("d/kept/1/report.md"), workspace.read("d/kept/2/report.md")],
        ["My draft", "My second draft"]
    );
}

#[test]
fn an_ordinary_rerun_keeps_nothing_and_says_nothing() {
    let workspace = Workspace::new();
    for source in ["bananas/challenge --seed 1", "bananas/challenge --seed 2"] {
        assert_eq!(workspace.ok(&format!("run {source} --trials 10 --quiet --out d")).err, "");
    }
    assert_eq!(workspace.ok("render d --quiet --out d").err, "");
    assert!(!workspace.path("d/kept").exists());
}

#[test]
fn a_list_of_bare_names_tells_edited_files_by_their_age() {
    let (workspace, edited) = tuned_and_edited();
    workspace.write("d/.tabletune", workspace.list("d").join("\n"));
    let later =
        workspace.path("d/.tabletune").metadata().unwrap().modified().unwrap() + std::time::Duration::from_secs(60);
    std::fs::File::options().write(true).open(workspace.path("d/tuned.toml")).unwrap().set_modified(later).unwrap();
    workspace.ok(&format!("run bananas/challenge {RUN}"));
    assert_eq!((workspace.list("d/kept/1").len(), workspace.read("d/kept/1/tuned.toml")), (1, edited));
}

/// Holds a file as a spreadsheet does, so that it can be read but not replaced. `None` where that takes a privilege
/// which the tests lack.
fn locked(workspace: &Workspace, name: &str) -> Option<impl Sized + use<>> {
    #[cfg(windows)]
    return std::os::windows::fs::OpenOptionsExt::share_mode(std::fs::File::options().read(true), 1)
        .open(workspace.path(name))
        .ok();
    #[cfg(not(windows))]
    {
        struct Immutable(std::path::PathBuf);
        impl Immutable {
            fn set(&self, flag: &str) -> bool {
                let changed = std::process::Command::new("chattr").arg(flag).arg(&self.0).output();
                changed.is_ok_and(|output| output.status.success())
            }
        }
        impl Drop for Immutable {
            fn drop(&mut self) {
                self.set("-i");
            }
        }
        Some(Immutable(workspace.path(name))).filter(|file| file.set("+i"))
    }
}

#[test]
fn a_locked_file_is_named_and_the_rest_is_written() {
    let workspace = Workspace::new();
    workspace.ok(&format!("run bananas/challenge {RUN}"));
    workspace.ok("run bananas/adventure --trials 10 --no-plots --out fresh");
    let old = workspace.read("d/distributions.csv");
    let Some(lock) = locked(&workspace, "d/distributions.csv") else { return };
    let ran = workspace.run(&format!("run bananas/adventure {RUN}"));
    assert_eq!(ran.code, 2);
    assert_says(&ran.err, &["cannot replace", "distributions.csv", "distributions.new.csv"]);
    assert_eq!(workspace.read("d/distributions.csv"), old);
    for name in workspace.list("fresh") {
        let placed = name.replace("distributions", "distributions.new");
        assert!(workspace.read(&format!("d/{placed}")) == workspace.read(&format!("fresh/{name}")), "{name}");
    }

    drop(lock);
    workspace.ok(&format!("run bananas/adventure {RUN}"));
    assert_eq!(workspace.list("d"), workspace.list("fresh"));
}

#[test]
fn a_strangers_picture_with_a_charts_name_is_named_and_the_rest_is_written() {
    let workspace = Workspace::new();
    let ran = workspace.write("d/plots/endings.png", "mine").run("run bananas/challenge --trials 10 --out d");
    assert_eq!((ran.code, workspace.read("d/plots/endings.png").as_str()), (2, "mine"));
    assert_says(&ran.err, &["cannot replace", "endings.png", "endings.new.png"]);
    assert!(workspace.path("d/plots/endings.new.png").exists() && workspace.path("d/summary.csv").exists());
}

#[test]
fn commands_that_share_a_folder_never_mix_their_files_or_block_it() {
    let workspace = Workspace::new();
    let commands = ["run", "compare --variant party.stat=2", "sensitivity", "odds"];
    let start = |command| {
        workspace
            .command(&format!("{command} dungeonauts/moves {RUN}"))
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .spawn()
    };
    for mut child in commands.map(|command| start(command).unwrap()) {
        assert!(child.wait().unwrap().success());
    }
    workspace.ok("render d --no-plots --out whole");
    assert_eq!(
        workspace.list("d").into_iter().filter(|name| name != "kept").collect::<Vec<_>>(),
        workspace.list("whole")
    );
    assert_eq!(workspace.ok(&format!("run dungeonauts/moves {RUN} --quiet")).err, "");
}

#[test]
fn scenarios_named_by_symbols_get_a_folder_each() {
    let workspace = Workspace::new();
    for name in ["🍌", "🦍", "My_Tomb"] {
        workspace
            .write(&format!("{name}.toml"), "game = 'bananas'")
            .ok(&format!("run {name}.toml --trials 5 --no-plots"));
    }
    assert_eq!(workspace.list("reports"), ["my-tomb-run", "🍌-run", "🦍-run"]);
}

#[test]
fn a_scenario_does_not_replace_the_results_of_its_namesake() {
    let workspace = Workspace::new();
    workspace.write("a/tomb.toml", "game = 'bananas'").write("b/tomb.toml", "game = 'dungeonauts'");
    let run = |source: &str| workspace.ok(&format!("run {source} --trials 5 --no-plots --quiet")).err;
    assert_eq!([run("a/tomb.toml"), run("./a/tomb.toml")], ["", ""]);
    assert_says(&run("b/tomb.toml"), &["another scenario with a like name"]);
    assert_says(&workspace.read("reports/tomb-run/kept/1/report.md"), &["a/tomb.toml"]);
}

#[test]
fn a_file_in_the_way_is_refused_before_anything_is_played() {
    let commands = [
        ("compare --variant party.stat=2", "comparison.csv"),
        ("report", "comparison.csv"),
        ("report", "sensitivity.csv"),
        ("sensitivity", "sensitivity.csv"),
        ("odds", "odds.csv"),
        ("run", "plots"),
    ];
    for (command, name) in commands {
        Workspace::new().write(&format!("d/{name}"), "mine").refuses(
            &format!("{command} dungeonauts/moves --trials 1e12 --out d"),
            &[&format!("{name} is in the way")],
        );
    }
}
