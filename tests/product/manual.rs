//! The README, the docs and the examples in `--help` say what the program does.

use std::path::PathBuf;

use crate::{Workspace, assert_says, helps, in_repository};

fn pages() -> Vec<(PathBuf, String)> {
    let folders = ["docs", "docs/games", "docs/reference"].map(|folder| in_repository(folder).read_dir().unwrap());
    let paths = folders.into_iter().flatten().map(|entry| entry.unwrap().path()).chain([in_repository("README.md")]);
    let pages = paths.filter(|path| path.extension().is_some_and(|extension| extension == "md"));
    pages.map(|path| (path.clone(), std::fs::read_to_string(path).unwrap().replace('\r', ""))).collect()
}

/// Runs a command with few trials. It may miss its target, but must be accepted.
fn try_out(workspace: &Workspace, command: &str) {
    let command = command.replace(" --open", "");
    if let Some(arguments) = command.strip_prefix("serve") {
        return drop(crate::page::Served::at(workspace, &arguments.replace("--no-open", "").replace("8080", "0")));
    }
    let (command, file) = command.split_once(" > ").filter(|_| !command.contains('"')).unwrap_or((&command, "~"));
    let is_one_of = |words: &[&str]| command.split(' ').any(|word| words.contains(&word));
    let is_as_written =
        is_one_of(&["list", "explain", "init", "rules", "schema", "completions", "render", "dice", "help"])
            || is_one_of(&["--trials", "--precision"]);
    let ran = workspace.run(&format!("{command} {}", if is_as_written { "" } else { "--trials 50 --max-trials 200" }));
    assert!(ran.code <= 1, "{command}\n{}", ran.err);
    if !file.starts_with('~') {
        workspace.write(file, ran.out);
    }
}

/// A `toml` block is a scenario, saved under the name in its first comment. An `sh` block's commands are accepted. A
/// `console` block's commands run as written, and print the lines shown. A `game` or `csv` block is saved under the
/// name on its first line, and a game passes `check` with no warning, unless that line ends in `, with a mistake`.
#[test]
fn every_example_in_the_manual_runs_and_prints_what_is_shown() {
    for (path, page) in pages() {
        println!("{}", path.display());
        let workspace = Workspace::new();
        for block in page.split("```").skip(1).step_by(2) {
            match block.split_once('\n').unwrap() {
                ("toml", text) => {
                    let name = text.lines().next().unwrap().strip_prefix("# ").unwrap_or("example.toml");
                    assert_eq!(
                        workspace.write(name, text).ok(&format!("run {name} --trials 5 --no-plots -q --out o")).err,
                        ""
                    );
                }
                (kind @ ("game" | "csv"), text) => {
                    let title = text.lines().next().unwrap().strip_prefix("# ").expect("a file's name comes first");
                    let name = title.trim_end_matches(", with a mistake");
                    workspace.write(name, text);
                    if kind == "game" && name == title {
                        assert_eq!(workspace.ok(&format!("check {name} --no-plots -q")).err, "");
                    }
                }
                ("sh", text) => text
                    .lines()
                    .filter_map(|line| line.strip_prefix("tabletune "))
                    .filter(|line| !line.contains("-*/"))
                    .for_each(|line| try_out(&workspace, line)),
                ("console", text) => {
                    for (command, shown) in text.split("$ tabletune ").skip(1).map(|it| it.split_once('\n').unwrap()) {
                        let ran = workspace.run(command);
                        assert!(ran.code <= 1 || shown.starts_with("error"), "{command}\n{}", ran.err);
                        for line in shown.lines().filter(|line| line.trim() != "...") {
                            let line = line.split_whitespace().collect::<Vec<_>>().join(" ");
                            assert_says(&format!("{}{}", ran.out, ran.err), &[&line]);
                        }
                    }
                }
                _ => {}
            }
        }
    }
}

/// The first sign that bash, zsh, cmd.exe and PowerShell would not all pass on as it is written.
fn unportable_sign(command: &str) -> Option<char> {
    let sign_in = |(place, part): (usize, &str)| match place % 2 {
        // `render` expands a star itself, ` > ` redirects on purpose, and `!` is harmless before a space.
        0 => format!("{part} ")
            .replace("-*/", "")
            .replace(" > ", "")
            .replace("! ", "")
            .chars()
            .find(|sign| !sign.is_alphanumeric() && !" -_=.,/:+%".contains(*sign)),
        _ => part.replace("!=", "").replace("! ", "").chars().find(|sign| "$`!\\".contains(*sign)),
    };
    command.split('"').enumerate().find_map(sign_in)
}

/// The examples in `--help` are among them, by way of the command reference.
#[test]
fn every_command_in_the_manual_reads_alike_in_the_shells_of_every_system() {
    let mut unportable = Vec::new();
    for (path, page) in pages() {
        let lines = page.split("```").skip(1).step_by(2).flat_map(str::lines);
        let commands = lines.map(|line| line.trim_start_matches(['$', ' '])).filter(|line| {
            // A script of completions is for one shell, and a line of usage is not typed as it stands.
            (line.starts_with("tabletune ") || line.starts_with("cargo "))
                && !line.contains(" completions ")
                && !line.contains(" [OPTIONS] ")
        });
        let fault = |command: &str| Some(format!("{}: {} in {command}", path.display(), unportable_sign(command)?));
        unportable.extend(commands.filter_map(fault));
    }
    assert!(unportable.is_empty(), "{unportable:#?}");
}

#[test]
fn every_link_in_the_manual_leads_somewhere() {
    for (path, page) in pages() {
        let links = page.split("](").skip(1).map(|rest| rest.split([')', '#']).next().unwrap());
        for link in links.filter(|link| !link.starts_with("https:")) {
            assert!(path.with_file_name(link).exists(), "{}: {link}", path.display());
        }
    }
}

#[test]
fn every_help_has_examples_that_are_accepted() {
    let workspace = Workspace::new();
    let scenario = "extends = 'bananas/adventure'\nsetup.places = 2\n[[expect]]\nmetric = 'win'\nmin = 0.1";
    for name in ["tomb", "temple", "draft-1", "draft-2"] {
        workspace.write(&format!("{name}.toml"), scenario);
    }
    workspace.write("sessions.csv", "win,turns\nyes,20\n");
    for (name, help) in helps() {
        let examples = help.split("Examples:\n").nth(1).unwrap_or_else(|| panic!("{name} has no examples"));
        let examples = examples.replace('\n', " ");
        for example in examples.split("  tabletune ").skip(1).map(str::trim).filter(|it| !it.contains('*')) {
            assert!(example.starts_with(&name), "{example}");
            if name == "init" { try_out(&Workspace::new(), example) } else { try_out(&workspace, example) }
        }
    }
}

#[test]
fn the_command_reference_is_current() {
    let mut page =
        "<!-- `tabletune COMMAND -h`, kept current by `UPDATE_EXPECT=1 cargo test`. -->\n\n# Commands\n".to_owned();
    let mut shared = String::new();
    for (name, help) in helps() {
        let (summary, rest) = help.split_once("\n\n").unwrap();
        let is_shared = |part: &&str| part.starts_with("Simulation:") || part.starts_with("Output:");
        let (common, own): (Vec<_>, Vec<_>) = rest.trim().split("\n\n").partition(is_shared);
        let own: Vec<_> = own.into_iter().filter(|part| *part != "Options:\n  -h, --help  Print help").collect();
        page += &format!("\n## {name}\n\n{summary}.\n\n```text\n{}\n```\n", own.join("\n\n"));
        if name == "run" {
            shared = common.join("\n\n");
        }
    }
    page += &format!(
        "\n## Shared flags\n\nFor `run` to `strategy`; `dice` and `render` take those under Output.\n\n```text\n{shared}\n```\n"
    );
    expect_test::expect_file![in_repository("docs/reference/commands.md")].assert_eq(&page.replace(".exe", ""));
}
