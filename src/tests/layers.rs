//! Imports point down, or along a row from left to right, and never back.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

/// Modules that are parted by `|` know nothing of each other.
const LAYERS: &str = "
    cli serve api web
    output native
    page
    help render report
    experiment
    scenario | results
    games
    agents exact
    model
    stats engine params
    jit | codegen
    vm
    language
    dice host
    encoding system fraction error text";

/// Libraries for the outside world, each with the only module that may name it.
const CONFINED: [(&str, &str); 8] = [
    ("wasm_bindgen", "web"),
    ("wasmtime", "jit"),
    ("wasm_encoder", "codegen"),
    ("clap", "cli"),
    ("axum", "serve"),
    ("tokio", "serve"),
    ("notify", "serve"),
    ("resvg", "output"),
];

fn may_import(user: &str, used: &str) -> bool {
    let place = |module| {
        let rows = LAYERS.lines().enumerate();
        let mut places = rows.filter_map(|(row, line)| Some((row, line.split(' ').position(|it| it == module)?, line)));
        places.next().unwrap_or_else(|| panic!("give `{module}` a place among the layers"))
    };
    let ((row, column, line), (its_row, its_column, _)) = (place(user), place(used));
    let is_below = its_row > row || (its_row == row && its_column > column && !line.contains('|'));
    // The rest reach these two through a `Registry` and a `Runtime`.
    is_below && (!["games", "jit"].contains(&used) || ["native", "web"].contains(&user))
}

fn source_files(path: &Path) -> Vec<PathBuf> {
    match path.read_dir() {
        _ if ["tests", "coverage", "fuzz", "lib", "main"].iter().any(|name| path.file_stem().unwrap() == *name) => {
            Vec::new()
        }
        Ok(folder) => folder.flat_map(|entry| source_files(&entry.unwrap().path())).collect(),
        Err(_) => [path.to_owned()].into_iter().filter(|path| path.extension().unwrap() == "rs").collect(),
    }
}

/// The top modules that a file so many modules deep names, outside its comments and tests.
fn named_in(source: &str, depth: usize) -> BTreeSet<String> {
    let code = source.split("#[cfg(test)]\nmod tests {").next().unwrap();
    let code: String = code.lines().filter(|line| !line.trim_start().starts_with("//")).collect();
    let code = code.replace(&"super::".repeat(depth), "crate::");
    let first_word =
        |path: &str| path.trim().split(|c: char| !c.is_alphanumeric() && c != '_').next().unwrap().to_owned();
    let named = |rest: &str| match rest.strip_prefix('{') {
        Some(list) => list.split(';').next().unwrap().split(',').map(first_word).collect(),
        None => vec![first_word(rest)],
    };
    code.split("crate::").skip(1).flat_map(named).filter(|name| !name.is_empty()).collect()
}

/// Each module, and one that it imports.
fn imports() -> BTreeSet<(String, String)> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let of_file = |path: PathBuf| {
        let inner = path.strip_prefix(&root).unwrap().with_extension("");
        let module = inner.iter().next().unwrap().to_str().unwrap().to_owned();
        let depth = inner.iter().filter(|part| *part != "mod").count();
        let named = named_in(&std::fs::read_to_string(&path).unwrap().replace('\r', ""), depth);
        named.into_iter().map(move |used| (module.clone(), used)).filter(|(user, used)| user != used)
    };
    source_files(&root).into_iter().flat_map(of_file).collect()
}

#[test]
fn no_module_imports_one_above_it() {
    let upward: Vec<_> = imports().into_iter().filter(|(user, used)| !may_import(user, used)).collect();
    assert!(upward.is_empty(), "{upward:?}");
}

#[test]
fn each_library_for_the_outside_world_is_named_by_one_module() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    for path in source_files(&root) {
        let (text, inner) =
            (std::fs::read_to_string(&path).unwrap(), path.strip_prefix(&root).unwrap().with_extension(""));
        for (library, _) in CONFINED.iter().filter(|(_, module)| !inner.starts_with(module)) {
            assert!(!text.contains(&format!("{library}::")), "{} names {library}", path.display());
        }
    }
}

#[test]
fn an_upward_import_is_noticed_however_it_is_written() {
    for source in ["use crate::cli::main;", "use crate::{text, cli};", "let x = super::super::cli::main();"] {
        assert!(named_in(source, 2).contains("cli"), "{source}");
    }
    let pairs = [("engine", "model"), ("scenario", "results"), ("results", "scenario"), ("experiment", "games")];
    assert!(pairs.iter().all(|(user, used)| !may_import(user, used)) && may_import("output", "render"));
}

#[test]
fn the_architecture_page_draws_the_real_imports() {
    let imports = imports();
    let modules = || LAYERS.split_whitespace().filter(|word| *word != "|");
    let is_shared = |module: &&str| ["fraction", "error", "text"].contains(module);
    let line = |user: &str| {
        let used = modules().filter(|used| !is_shared(used) && imports.contains(&(user.into(), (*used).into())));
        format!("{user:12}{}\n", used.collect::<Vec<_>>().join(" ")).replace(" \n", "\n").trim_end().to_owned() + "\n"
    };
    let drawn: String = modules().filter(|module| !is_shared(module)).map(line).collect();
    let page = std::fs::read_to_string(concat!(env!("CARGO_MANIFEST_DIR"), "/docs/architecture.md")).unwrap();
    assert!(page.replace('\r', "").contains(&drawn), "docs/architecture.md should hold:\n{drawn}");
}
