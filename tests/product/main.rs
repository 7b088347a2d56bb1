//! Tests from the outside: through the library's public interface, and through the binary.

#![allow(clippy::disallowed_macros, clippy::disallowed_methods, clippy::disallowed_types)]

mod agents;
mod bananas;
mod charts;
mod commands;
mod comparing;
mod dice;
mod dice_modifiers;
mod drafts;
mod editable_rules;
mod exact;
mod experiments;
mod findings;
mod fractions;
mod game_files;
mod groups;
mod honest_figures;
mod known_answers;
mod language;
mod learning;
mod levelling;
mod library;
#[cfg(unix)]
mod long_runs;
mod manual;
mod many_cases;
mod output_folder;
mod own_metrics;
mod page;
mod playtests;
mod promises;
mod rehearsal;
mod reports;
mod reruns;
mod scenario_files;
mod seats;
mod secrets;
mod shards;
mod sharing;
#[cfg(unix)]
mod signals;
mod solving;
mod strategy;
mod substitutions;
mod systems;
mod tables;
mod tiers;
mod tournaments;

use std::collections::HashMap;
use std::path::PathBuf;

/// An empty working directory to run the binary in.
struct Workspace(tempfile::TempDir);

struct Ran {
    code: i32,
    out: String,
    err: String,
}

impl Workspace {
    fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn write(&self, name: &str, content: impl AsRef<[u8]>) -> &Self {
        std::fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        std::fs::write(self.path(name), content).unwrap();
        self
    }

    fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.path(name)).unwrap_or_else(|error| panic!("{name}: {error}"))
    }

    /// The rows of a CSV file, each by its headings.
    fn rows(&self, name: &str) -> Vec<HashMap<String, String>> {
        csv::Reader::from_reader(self.read(name).as_bytes()).deserialize().map(Result::unwrap).collect()
    }

    /// The visible names in a folder, sorted.
    fn list(&self, folder: &str) -> Vec<String> {
        let names =
            self.path(folder).read_dir().unwrap().map(|entry| entry.unwrap().file_name().into_string().unwrap());
        let mut names: Vec<_> = names.filter(|name| !name.starts_with('.')).collect();
        names.sort();
        names
    }

    /// Takes the arguments as a shell would.
    fn command(&self, arguments: &str) -> std::process::Command {
        let mut command = std::process::Command::new(env!("CARGO_BIN_EXE_tabletune"));
        command.args(shlex::split(arguments).unwrap()).current_dir(self.0.path()).env_remove("CLICOLOR_FORCE");
        command.env("TABLETUNE_CACHE", concat!(env!("CARGO_TARGET_TMPDIR"), "/cache"));
        command
    }

    fn run(&self, arguments: &str) -> Ran {
        let output = self.command(arguments).output().unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Ran { code: output.status.code().unwrap(), out: text(output.stdout), err: text(output.stderr) }
    }

    fn ok(&self, arguments: &str) -> Ran {
        let ran = self.run(arguments);
        assert_eq!(ran.code, 0, "{arguments}\n{}{}", ran.out, ran.err);
        ran
    }

    fn json(&self, arguments: &str) -> serde_json::Value {
        serde_json::from_str(&self.ok(&format!("{arguments} --json --no-plots")).out).unwrap()
    }

    /// A metric's exact mean.
    fn solved(&self, arguments: &str, metric: &str) -> f64 {
        self.json(&format!("solve {arguments}"))["cases"][0]["metrics"][metric]["estimate"].as_f64().unwrap()
    }

    /// Checks that each back end plays the same trials, whose mean is within four standard errors of the exact one.
    #[track_caller]
    fn plays_as_solved(&self, arguments: &str, metric: &str) {
        let played = |backend: &str| {
            self.json(&format!("run {arguments} --trials 10k --backend {backend} --out played"))["cases"][0].take()
        };
        let (case, exact) = (played("interpreted"), self.solved(arguments, metric));
        let [mean, spread] = ["estimate", "sd"].map(|part| case["metrics"][metric][part].as_f64().unwrap());
        assert!((mean - exact).abs() <= 0.04 * spread + 1e-9, "{mean} is not {exact}:\n{}", self.read("t.game"));
        #[cfg(feature = "compiler")]
        assert_eq!(played("compiled"), case);
    }

    /// Checks that bad input exits 2, says all of these things, and writes nothing.
    fn refuses(&self, arguments: &str, says: &[&str]) {
        let before = self.list("");
        let ran = self.run(arguments);
        assert_eq!((ran.code, ran.out.as_str()), (2, ""), "{arguments}\n{}", ran.err);
        assert_says(&ran.err, says);
        assert_eq!(self.list(""), before, "{arguments}");
    }
}

fn in_repository(path: &str) -> PathBuf {
    PathBuf::from(env!("CARGO_MANIFEST_DIR")).join(path)
}

/// Each command's name and its help.
fn helps() -> Vec<(String, String)> {
    let workspace = Workspace::new();
    let overview = workspace.ok("--help").out;
    let listed = overview.split("Commands:\n").nth(1).unwrap().lines().take_while(|line| !line.is_empty());
    let names = listed.filter(|line| !line.starts_with("   ")).filter_map(|line| line.split_whitespace().next());
    names
        .filter(|name| *name != "help")
        .map(|name| (name.to_owned(), workspace.ok(&format!("{name} -h")).out))
        .collect()
}

/// Looks for phrases in text, however it is wrapped.
#[track_caller]
fn assert_says(text: &str, phrases: &[&str]) {
    let flat = text.split_whitespace().collect::<Vec<_>>().join(" ");
    for phrase in phrases {
        assert!(flat.contains(phrase), "`{phrase}` is not in:\n{text}");
    }
}
