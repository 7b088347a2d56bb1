//! The language of game files, from the cases in `tests/language`.
//!
//! A case starts with `==` and its claim, and its lines are the file `t.game`. Plain statements are put in a `play`
//! with a metric `x`. A line with `--` starts another file, one with `$` is the command, and one with `?` has a metric
//! and its exact value.

use crate::{Workspace, in_repository};

struct Case {
    claim: String,
    workspace: Workspace,
    command: String,
    answers: Vec<(String, f64)>,
}

fn cases(file: &str) -> Vec<Case> {
    let text = std::fs::read_to_string(in_repository(&format!("tests/language/{file}"))).unwrap().replace('\r', "");
    let case = |text: &str| {
        let (claim, text) = text.split_once('\n').unwrap();
        let (mut files, mut command, mut answers) = (vec![("t.game", Vec::new())], "run t.game", Vec::new());
        for line in text.trim_end().lines() {
            match line.split_once(' ') {
                Some(("--", name)) => files.push((name, Vec::new())),
                Some(("$", typed)) => command = typed,
                Some(("?", answer)) => answers.extend(
                    answer.split_once(' ').map(|(name, value)| (name.to_owned(), value.parse::<f64>().unwrap())),
                ),
                _ => files.last_mut().unwrap().1.push(line),
            }
        }
        let workspace = Workspace::new();
        for (name, lines) in files {
            let is_whole = name != "t.game"
                || lines.iter().any(|line| ["play", "extends", "metric"].iter().any(|word| line.starts_with(word)));
            workspace.write(
                name,
                if is_whole { lines.join("\n") } else { format!("metric x = 0\nplay:\n    {}", lines.join("\n    ")) }
                    + "\n",
            );
        }
        Case { claim: claim.to_owned(), workspace, command: command.to_owned(), answers }
    };
    format!("\n{text}").split("\n== ").skip(1).map(case).collect()
}

#[test]
fn every_construct_gives_its_exact_value() {
    gives_the_answers("constructs.txt");
}

/// These are rules of the three games that only their files play.
#[test]
fn every_switch_does_what_its_rulebook_says() {
    gives_the_answers("switches.txt");
}

fn gives_the_answers(file: &str) {
    for Case { claim, workspace, command, answers } in cases(file) {
        let trials = if command.contains("--trials") { "" } else { "--trials 20k" };
        let ran = workspace.ok(&format!("{command} {trials} --json --no-plots -q"));
        assert!(ran.err.is_empty() != claim.ends_with("with a warning") && !answers.is_empty(), "{claim}\n{}", ran.err);
        let case = serde_json::from_str::<serde_json::Value>(&ran.out).unwrap()["cases"][0].take();
        for (metric, exact) in answers {
            let [estimate, spread] = ["estimate", "sd"].map(|field| case["metrics"][&metric][field].as_f64().unwrap());
            let error = spread / case["trials"].as_f64().unwrap().sqrt();
            assert!((estimate - exact).abs() < 4.0 * error + 1e-6, "{claim}: {metric} is {estimate}, not {exact}");
        }
    }
}

#[test]
fn every_mistake_gets_its_recorded_message() {
    let said = |Case { claim, workspace, command, .. }: Case| {
        let ran = workspace.run(&format!("{command} --trials 50 --no-plots -q"));
        assert_eq!(ran.code, if claim.starts_with("warnings") { 0 } else { 2 }, "{claim}\n{}", ran.err);
        format!("== {claim}\n{}\n", ran.err.replace('\\', "/"))
    };
    let recorded = expect_test::expect_file![in_repository("tests/language/messages.txt")];
    recorded.assert_eq(&cases("mistakes.txt").into_iter().map(said).collect::<String>());
}

#[cfg(target_os = "linux")]
#[test]
fn each_limit_is_refused_by_name_under_a_cap_on_memory() {
    let game = |text: String| {
        let workspace = Workspace::new();
        workspace
            .write("t.game", text)
            .write("long.csv", format!("a\n{}", "1\n".repeat(1001)))
            .write("large.csv", "a".repeat(1 << 21));
        workspace
    };
    let doubling: String = (1..40).map(|n| format!("def f{n}():\n    f{0}()\n    f{0}()\n", n - 1)).collect();
    let written = [
        "#".repeat((1 << 20) + 1),
        (0..101).map(|n| format!("play m{n}:\n    pass\n")).collect(),
        "table t from \"long.csv\"".into(),
        "table t from \"large.csv\"".into(),
        format!("metric x = len([{}])\nplay:\n    pass", "1, ".repeat(1001)),
        format!("metric x = {}1", "1 + ".repeat(300)),
        format!("metric x = 0\ndef f0():\n    x = 1\n{doubling}play:\n    f39()"),
    ];
    let limits =
        cases("mistakes.txt").into_iter().filter(|case| case.claim.starts_with("limit: ")).map(|case| case.workspace);
    for workspace in limits.chain(written.map(game)) {
        let script = "ulimit -d 400000; exec \"$0\" run t.game --threads 1 --no-plots";
        let ran = std::process::Command::new("sh")
            .args(["-c", script, env!("CARGO_BIN_EXE_tabletune")])
            .current_dir(workspace.path(""))
            .output()
            .unwrap();
        let said = String::from_utf8_lossy(&ran.stderr);
        assert!(
            ran.status.code() == Some(2) && said.contains("the limit of"),
            "{:.200}\n{said:.400}",
            workspace.read("t.game")
        );
    }
}
