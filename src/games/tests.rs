//! Architecture tests, which read the source tree. Every built-in game's folder must have the same modules, and its
//! `rules` and `parameters` must not mention its agents or its reports.

use std::path::{Path, PathBuf};

use crate::native::REGISTRY;

/// The modules that `rules` and `parameters` must not import. An import has to name its module, so a search for the
/// whole word finds it however it is written.
const ABOVE_THE_RULES: [&str; 2] = ["agents", "report"];
const AGENTS: [&str; 3] = ["novice", "steady", "expert"];

fn folders() -> impl Iterator<Item = PathBuf> {
    REGISTRY.games.iter().map(|game| Path::new(env!("CARGO_MANIFEST_DIR")).join("src/games").join(&game.name))
}

/// The path and text of every file under `path`.
fn sources(path: &Path) -> Vec<(PathBuf, String)> {
    match path.read_dir() {
        Ok(folder) => folder.flat_map(|entry| sources(&entry.unwrap().path())).collect(),
        Err(_) => vec![(path.to_owned(), std::fs::read_to_string(path).unwrap())],
    }
}

fn forbidden_word(source: &str) -> Option<String> {
    let mut words = source.split(|c: char| !c.is_alphanumeric()).map(str::to_lowercase);
    words.find(|word| ABOVE_THE_RULES.contains(&word.as_str()) || AGENTS.iter().any(|agent| word.contains(agent)))
}

#[test]
fn rules_and_parameters_import_no_agent_or_report_and_never_name_the_expert() {
    for (path, source) in
        folders().flat_map(|game| ["rules", "parameters"].map(|part| sources(&game.join(part)))).flatten()
    {
        assert_eq!(forbidden_word(&source), None, "in {}", path.display());
    }
}

#[test]
fn a_forbidden_word_is_noticed_however_it_is_written() {
    for source in ["use super::super::{rules, agents};", "report::odds()", "Option<&Expert>", "// the expert_table"] {
        assert!(forbidden_word(source).is_some(), "{source}");
    }
}

#[test]
fn no_game_has_a_part_beyond_the_usual_ones() {
    for game in folders() {
        let stem = |entry: std::io::Result<std::fs::DirEntry>| entry.unwrap().path().file_stem().unwrap().to_owned();
        let mut parts: Vec<_> = game.read_dir().unwrap().map(stem).collect();
        parts.retain(|part| !part.to_string_lossy().starts_with('.'));
        parts.sort();
        assert_eq!(parts, ["agents", "mod", "parameters", "report", "rules", "tests"], "in {}", game.display());
    }
}
