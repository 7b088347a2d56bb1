//! Runs that are asked to stop.

use std::process::{Child, Command, Stdio};
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use crate::long_runs::{ENDLESS, start, started};
use crate::{Workspace, assert_says};

/// Back to back.
fn send(child: &Child, signals: &[&str]) {
    let script: String = signals.iter().map(|signal| format!("kill -{signal} {};", child.id())).collect();
    Command::new("sh").args(["-c", &script]).status().unwrap();
}

/// The exit code, and what was said on standard error.
fn signalled(child: Child, signals: &[&str]) -> (Option<i32>, String) {
    send(&child, signals);
    let output = child.wait_with_output().unwrap();
    (output.status.code(), String::from_utf8(output.stderr).unwrap())
}

fn results(workspace: &Workspace, folder: &str) -> serde_json::Value {
    serde_json::from_str(&workspace.read(&format!("{folder}/results.json"))).unwrap()
}

#[test]
fn every_signal_keeps_what_was_played_and_has_its_own_exit_code() {
    // If the tests themselves run under `nohup`, their children would ignore a hang-up.
    signal_hook::flag::register(signal_hook::consts::SIGHUP, Arc::new(AtomicBool::new(false))).unwrap();
    let hang_up = cfg!(target_os = "linux").then_some(("HUP", 129));
    for (signal, code) in [("INT", 130), ("TERM", 143)].into_iter().chain(hang_up) {
        let workspace = Workspace::new();
        assert_eq!(signalled(start(&workspace), &[signal]).0, Some(code));
        assert_eq!(results(&workspace, "o")["partial"], true, "{signal}");
        assert_says(&workspace.read("o/report.md"), &["To play it all, without the interruption, type:"]);
    }
}

#[test]
fn a_signal_that_comes_twice_at_once_counts_as_one() {
    let workspace = Workspace::new();
    assert_eq!(signalled(start(&workspace), &["INT", "INT", "INT"]).0, Some(130));
    assert_eq!(results(&workspace, "o")["partial"], true);
}

#[test]
fn a_run_under_nohup_outlives_its_terminal() {
    let (workspace, mut nohup) = (Workspace::new(), Command::new("nohup"));
    nohup.arg(env!("CARGO_BIN_EXE_tabletune")).args(ENDLESS.split(' ')).current_dir(workspace.path(""));
    let mut child = started(&workspace, nohup.stdin(Stdio::null()));
    send(&child, &["HUP"]);
    let has_played_on =
        |entry: std::fs::DirEntry| entry.path().join("trials.csv").metadata().is_ok_and(|it| it.len() > 2 << 20);
    while child.try_wait().unwrap().is_none() && !workspace.path("o").read_dir().unwrap().flatten().any(has_played_on) {
        std::thread::yield_now();
    }
    assert_eq!(signalled(child, &["TERM"]).0, Some(143));
}

#[test]
fn an_interrupted_rerun_keeps_the_finished_results_too() {
    let workspace = Workspace::new();
    workspace.ok("run bananas/adventure --trials 100 --out o");
    let (names, finished) = (workspace.list("o"), workspace.read("o/results.json"));
    let (_, said) = signalled(start(&workspace), &["INT"]);
    assert_says(&said, &["an interrupted run does not replace earlier results; they are now in o/kept/1"]);
    assert_eq!((workspace.list("o/kept/1"), workspace.read("o/kept/1/results.json")), (names, finished));
    assert_eq!(results(&workspace, "o")["partial"], true);
}

#[test]
fn results_that_arrive_while_another_command_plays_are_kept() {
    let workspace = Workspace::new();
    let slow = start(&workspace);
    workspace.ok("compare bananas/challenge --variant policy.blue=3 --trials 10 --no-plots --out o");
    assert_says(&signalled(slow, &["INT"]).1, &["another command wrote results here", "o/kept/1"]);
    assert_eq!([&results(&workspace, "o")["command"], &results(&workspace, "o/kept/1")["command"]], ["run", "compare"]);
    assert!(!workspace.path("o/comparison.csv").exists());
}

#[test]
fn an_interrupted_search_names_the_number_of_trials_that_it_played() {
    let search = "replay bananas/adventure --max turns";
    // Nothing shows from outside that a trial has been played, so it gets longer until one has.
    let found = (0..12).find_map(|doublings| {
        let workspace = Workspace::new();
        let mut command = workspace.command(&format!("{search} --trials 1e12 --no-plots --out o"));
        let child = command.stdout(Stdio::null()).stderr(Stdio::piped()).spawn().unwrap();
        while !workspace.path("o").exists() {
            std::thread::yield_now();
        }
        std::thread::sleep(std::time::Duration::from_millis(20 << doublings));

        assert_eq!(signalled(child, &["INT"]).0, Some(130));
        workspace.path("o/results.json").exists().then(|| results(&workspace, "o"))
    });
    let cut = found.unwrap();
    assert_eq!(cut["replays"], Workspace::new().json(&format!("{search} --trials {}", cut["total_trials"]))["replays"]);
}

#[test]
fn a_first_trial_that_would_take_minutes_is_given_up_and_none_counts_as_played() {
    let workspace = Workspace::new();
    workspace.write("t.game", "metric x = 0\nplay:\n    for step in 1..9000000: x += sorted(pool(1000d1000))[1]\n");
    for backend in ["interpreted", "compiled"] {
        let mut command =
            workspace.command(&format!("run t.game --backend {backend} --raw --no-plots --out {backend}"));
        let child = command.stdout(Stdio::null()).stderr(Stdio::piped()).spawn().unwrap();
        while !workspace.path(backend).exists() {
            std::thread::yield_now();
        }
        // Nothing shows from outside that the trial has begun. If it has not, this passes for less reason.
        std::thread::sleep(std::time::Duration::from_millis(300));
        let (code, said) = signalled(child, &["INT"]);
        assert_eq!((code, workspace.path(backend).exists()), (Some(130), false), "{said}");
        assert_says(&said, &["no trial was played to its end"]);
    }
}
