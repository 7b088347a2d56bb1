//! The commands that describe games or write starter files, and simulate nothing: `list`, `explain`, `init`, `schema`,
//! `completions` and `rules`.

use std::fs::File;
use std::io::Write;
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

use clap::CommandFactory;

use super::args::Cli;
use super::console;
use crate::error::{Error, Result};
use crate::help::{reference, schema, template};
use crate::model::Named;
use crate::native::REGISTRY;
use crate::scenario::Scenario;
use crate::system::{self, System};
use crate::text;

pub fn list() -> Result<()> {
    console::show(&reference::list(&REGISTRY)?)
}

pub fn explain(game: &str) -> Result<()> {
    let Named { game, mode } = named(game)?;
    console::show(&reference::explain(&game, mode.as_ref()))
}

/// Prints a starter scenario, or writes it to `out` with a JSON Schema beside it.
pub fn init(game: &str, tables: bool, out: Option<&Path>) -> Result<()> {
    let scenario = match named(game).and_then(|found| with_relative_path(out, found)) {
        Ok(named) => Scenario::new(&named.game, named.mode()),
        Err(unknown) => Scenario::built_in(&REGISTRY, game).map_err(|_| unknown)?,
    };
    let starter = template::starter(&scenario, tables);
    let Some(path) = out else { return console::print(&starter) };
    if path.exists() {
        return Err(
            Error::new(format!("{} already exists", path.display())).help("choose another name; init never overwrites")
        );
    }
    create(path, &starter)?;
    let beside = path.with_file_name(template::schema_name(&scenario.game));
    if !beside.exists() {
        create(&beside, &schema_text(scenario.game.written().map(|_| game))?)?;
    }
    let run = system::command_line(["tabletune", "run", &system::operand(&path.to_string_lossy())]);
    console::note(&format!("Wrote {}. Edit it, then: {run}", path.display()));
    Ok(())
}

pub fn schema(game: Option<&str>) -> Result<()> {
    console::print(&schema_text(game)?)
}

pub fn completions(shell: clap_complete::Shell) -> Result<()> {
    // The generator panics if a write fails, so it writes to a buffer first.
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Cli::command(), "tabletune", &mut script);
    console::write(|out| out.write_all(&script))
}

fn schema_text(game: Option<&str>) -> Result<String> {
    let games = game.map_or_else(|| Ok(REGISTRY.games.clone()), |name| named(name).map(|named| vec![named.game]))?;
    Ok(format!("{:#}\n", schema::of(&Vec::from_iter(&games))))
}

/// Writes a new file. It never overwrites one, and removes a partly written file on failure.
fn create(path: &Path, text: &str) -> Result<()> {
    let written = File::create_new(path)
        .and_then(|mut file| file.write_all(text.as_bytes()).inspect_err(|_| drop(std::fs::remove_file(path))));
    written.map_err(|cause| Error::file("write", path, &cause))
}

fn named(name: &str) -> Result<Named> {
    REGISTRY.named(Path::new(""), name)
}

/// Renames a game file by its path relative to the folder of `scenario`, so that the new scenario can find it.
fn with_relative_path(scenario: Option<&Path>, mut named: Named) -> Result<Named> {
    let folder = scenario.and_then(Path::parent).and_then(|folder| folder.canonicalize().ok());
    let file = named.game.written().and_then(|written| written.paths.first().cloned());
    if let (Some(folder), Some(file), Some(game)) = (folder, file, Arc::get_mut(&mut named.game)) {
        let shared = folder.components().zip(file.components()).take_while(|(ours, theirs)| ours == theirs).count();
        let up = folder.components().skip(shared).map(|_| Component::ParentDir).filter(|_| shared > 0);
        let path: PathBuf = up.chain(file.components().skip(shared)).collect();
        game.name = System::HOST.plain_path(&path.to_string_lossy());
    }
    Ok(named)
}

/// Prints the rules of a game in the library, or copies them to `out` with their tables.
pub fn rules(name: &str, out: Option<&Path>) -> Result<()> {
    let names = || REGISTRY.library.iter().map(|bundle| bundle.root().trim_end_matches(".game"));
    let bundle =
        REGISTRY.in_library(name.trim_end_matches(".game")).ok_or_else(|| Error::unknown("game", name, names()))?;
    let (rules, tables) = (&bundle.0[0], bundle.0.iter().skip(1));
    let Some(path) = out else {
        tables.for_each(|(table, _)| {
            console::warn(&Error::new(format!("these rules need {table}")).help("--out FILE writes both"))
        });
        return console::print(rules);
    };
    if path.extension().is_none_or(|extension| !extension.eq_ignore_ascii_case("game")) {
        return Err(Error::new(format!("{} does not end in .game, as a game file's name must", path.display())));
    }
    // Skip any table that already exists with the same text.
    let tables = tables
        .map(|(name, text)| (path.with_file_name(name), text))
        .filter(|(path, text)| std::fs::read(path).ok().as_deref() != Some(text.as_bytes()));
    let files: Vec<_> = [(path.to_owned(), rules)].into_iter().chain(tables).collect();
    if let Some((taken, _)) = files.iter().find(|(path, _)| path.exists()) {
        return Err(Error::new(format!("{} already exists", taken.display()))
            .help("choose another name or folder; rules never overwrites"));
    }
    files.iter().try_for_each(|(path, text)| create(path, text))?;
    let written: Vec<_> = files.iter().map(|(path, _)| path.to_string_lossy()).collect();
    let report = system::command_line(["tabletune", "report", &system::operand(&written[0])]);
    console::note(&format!("Wrote {}. Edit the rules, then: {report}", text::and_list(&written)));
    Ok(())
}
