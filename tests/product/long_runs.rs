//! Runs that are interrupted, killed or out of disk.

use std::process::{Child, Command, Stdio};

use crate::{Workspace, assert_says};

pub const ENDLESS: &str = "run bananas/adventure --trials 1e12 --raw --threads 3 --no-plots --out o";

pub fn start(workspace: &Workspace) -> Child {
    started(workspace, &mut workspace.command(ENDLESS))
}

/// Starts an endless run, and waits until it has written some trials.
pub fn started(workspace: &Workspace, command: &mut Command) -> Child {
    let child = command.stdout(Stdio::null()).stderr(Stdio::piped()).spawn();
    let has_trials =
        |entry: std::fs::DirEntry| entry.path().join("trials.csv").metadata().is_ok_and(|file| file.len() > 1000);
    while !workspace.path("o").read_dir().is_ok_and(|folder| folder.flatten().any(has_trials)) {
        std::thread::yield_now();
    }
    child.unwrap()
}

fn contents(workspace: &Workspace) -> Vec<String> {
    workspace.list("o").iter().map(|name| workspace.read(&format!("o/{name}"))).collect()
}

#[test]
fn an_interrupted_run_keeps_its_first_trials_without_gaps_and_exits_130() {
    let workspace = Workspace::new();
    let mut child = start(&workspace);
    assert!(Command::new("sh").args(["-c", &format!("kill -INT {}", child.id())]).status().unwrap().success());
    assert_eq!(child.wait().unwrap().code(), Some(130));

    let results: serde_json::Value = serde_json::from_str(&workspace.read("o/results.json")).unwrap();
    assert_eq!(results["partial"], true);
    assert_says(&workspace.read("o/report.html"), &["Partial results"]);
    workspace.ok(&format!("run bananas/adventure --trials {} --raw --no-plots --out whole", results["total_trials"]));
    for name in ["summary.csv", "breakdowns.csv", "trials.csv"] {
        assert!(workspace.read(&format!("o/{name}")) == workspace.read(&format!("whole/{name}")), "{name}");
    }
}

#[test]
fn a_kill_leaves_the_previous_results_whole_and_the_next_run_tidies_up() {
    let workspace = Workspace::new();
    workspace.ok("run bananas/challenge --trials 10 --no-plots --out o");
    let (before, entries) = (contents(&workspace), workspace.path("o").read_dir().unwrap().count());
    let mut child = start(&workspace);
    child.kill().and_then(|()| child.wait()).unwrap();
    assert_eq!(contents(&workspace), before);
    workspace.ok("run bananas/challenge --trials 10 --no-plots --out o");
    assert_eq!(workspace.path("o").read_dir().unwrap().count(), entries);
}

/// A limit on the size of files fails a write as a full disk does.
#[test]
fn a_failed_write_stops_the_run_and_leaves_the_previous_results_whole() {
    let workspace = Workspace::new();
    workspace.ok("run bananas/challenge --trials 10 --no-plots --out o");
    let before = contents(&workspace);
    for flags in ["--trials 1e12 --raw", "--trials 100"] {
        let script = format!("trap '' XFSZ; ulimit -f 8; exec \"$0\" run bananas/adventure {flags} --out o");
        let ran = Command::new("sh")
            .args(["-c", &script, env!("CARGO_BIN_EXE_tabletune")])
            .current_dir(workspace.path(""))
            .output()
            .unwrap();
        assert_eq!(ran.status.code(), Some(2));
        assert_says(
            &String::from_utf8_lossy(&ran.stderr),
            &["cannot write", "earlier results in the folder are as they were"],
        );
        assert_eq!(contents(&workspace), before);
    }
}
