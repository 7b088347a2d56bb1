//! Experiments of thousands of cases say how large they will be, and can be kept small.

use std::io::{BufRead, BufReader};
use std::process::Stdio;

use crate::{Workspace, assert_says};

/// The megabytes that a command announces. It is stopped as soon as it has.
fn announced(arguments: &str, help: &str) -> f64 {
    let workspace = Workspace::new();
    let mut child = workspace.command(arguments).stdout(Stdio::null()).stderr(Stdio::piped()).spawn().unwrap();
    let lines = BufReader::new(child.stderr.take().unwrap()).lines().map_while(Result::ok);
    let mut warning: Vec<_> = lines.skip_while(|line| !line.contains("will take about")).take(3).collect();
    child.kill().and_then(|()| child.wait()).unwrap();
    assert_says(&warning.concat(), &[help]);
    let first = warning.swap_remove(0);
    let size: Vec<_> = first.split_once("about ").unwrap().1.split(' ').collect();
    size[0].parse::<f64>().unwrap() * if size[1] == "GB" { 1e3 } else { 1.0 }
}

fn megabytes(workspace: &Workspace, names: &[&str]) -> f64 {
    names.iter().map(|name| workspace.path(&format!("o/{name}")).metadata().unwrap().len() as f64 / 1e6).sum()
}

#[test]
fn a_large_sweep_says_its_size_first() {
    let sweep = "sweep dymaxion/crawl --trials 1000 --no-plots --out o --vary setup.zones=18..21";
    let said = announced(&format!("{sweep} rules.site_rate=0.3..0.3999:0.0001"), "--summary-only");
    let workspace = Workspace::new();
    assert_eq!(workspace.ok(&format!("{sweep} rules.site_rate=0.3501 --quiet")).err, "");
    let whole = 1000.0 * megabytes(&workspace, &["results.json", "summary.csv", "distributions.csv", "breakdowns.csv"]);
    assert!((0.8..1.25).contains(&(said / whole)), "{said} MB for {whole}");
}

#[test]
fn many_raw_trials_say_their_size_first() {
    let run = "run bananas/adventure --raw --no-plots --out o --trials";
    let (said, workspace) = (announced(&format!("{run} 1e8"), "leave out --raw"), Workspace::new());
    workspace.ok(&format!("{run} 1e4"));
    // Each trial's number is then four digits longer.
    let whole = 1e4 * megabytes(&workspace, &["trials.csv"]) + 400.0;
    assert!((0.9..1.1).contains(&(said / whole)), "{said} MB for {whole}");
}

#[test]
fn summary_only_keeps_every_estimate_and_nothing_else() {
    let commands = [
        "run dymaxion/crawl",
        "sweep dymaxion/crawl --vary setup.zones=5..9",
        "compare dymaxion/crawl --variant setup.zones=5 --across policy.flow=all",
    ];
    for command in commands {
        let workspace = Workspace::new();
        workspace.ok(&format!("{command} --trials 50 --out full"));
        workspace.ok(&format!("{command} --trials 50 --summary-only --out o"));
        let tables: Vec<_> = workspace.list("o").into_iter().filter(|name| name.ends_with(".csv")).collect();
        assert!(tables == ["summary.csv"] || tables == ["comparison.csv", "summary.csv"], "{tables:?}");
        for name in tables {
            assert!(
                workspace.read(&format!("o/{name}")) == workspace.read(&format!("full/{name}")),
                "{command}: {name}"
            );
        }
        assert!(!workspace.read("o/results.json").contains("histogram"), "{command}");

        for shard in 1..=2 {
            workspace.ok(&format!("{command} --trials 50 --summary-only --no-plots --shard {shard}/2 --out {shard}"));
        }
        workspace.ok("render 1 2 --no-plots --out joined");
        assert!(workspace.read("joined/results.json") == workspace.read("o/results.json"), "{command}");
    }
    Workspace::new().refuses("report dymaxion/crawl --summary-only", &["its findings rest on the breakdowns"]);
}

#[cfg(target_os = "linux")]
#[test]
fn a_thousand_variants_take_little_memory_under_any_conditions() {
    let variant = |n| format!("[[variant]]\nset.rules = {{ pile_extra = {}, limit_extra = {} }}\n", n % 40, n / 40);
    let workspace = Workspace::new();
    workspace.write("s.toml", format!("extends = 'bananas/challenge'\n{}", (0..1000).map(variant).collect::<String>()));
    let script =
        "ulimit -d 150000; exec \"$0\" compare s.toml --across party.players=3,4 --trials 2 --threads 1 --no-plots -q";
    let mut shell = std::process::Command::new("sh");
    assert!(
        shell
            .args(["-c", script, env!("CARGO_BIN_EXE_tabletune")])
            .current_dir(workspace.path(""))
            .status()
            .unwrap()
            .success()
    );
}
