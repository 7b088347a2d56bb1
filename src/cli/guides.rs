//! The commands that tell what there is, and help to start.

use std::fs::File;
use std::io::Write;
use std::path::Path;
use std::sync::Arc;

use clap::CommandFactory;

use super::args::Cli;
use super::console;
use crate::error::{Error, Result};
use crate::games::SHELF;
use crate::guide::{reference, schema, template};
use crate::model::{Game, Mode};
use crate::scenario::Scenario;

pub fn list() -> Result<()> {
    console::show(&reference::list(&SHELF)?)
}

pub fn explain(game: &str) -> Result<()> {
    let (game, mode) = game_and_mode(game)?;
    console::show(&reference::explain(game, mode))
}

pub fn init(game: &str, tables: bool, out: Option<&Path>) -> Result<()> {
    let scenario = match game_and_mode(game) {
        Ok((game, mode)) => Scenario::new(game, mode.unwrap_or(&game.modes[0])),
        Err(unknown) => Scenario::built_in(&SHELF, game).map_err(|_| unknown)?,
    };
    let starter = template::starter(&scenario, tables);
    let Some(path) = out else { return console::print(&starter) };
    if path.exists() {
        return Err(
            Error::new(format!("{} already exists", path.display())).help("choose another name; init never overwrites")
        );
    }
    create(path, &starter)?;
    let beside = path.with_file_name(schema::FILE_NAME);
    if !beside.exists() {
        create(&beside, &schema_text(None)?)?;
    }
    let run = crate::text::command_line(["tabletune", "run", &crate::text::operand(&path.to_string_lossy())]);
    console::note(&format!("Wrote {}. Edit it, then: {run}", path.display()));
    Ok(())
}

pub fn schema(game: Option<&str>) -> Result<()> {
    console::print(&schema_text(game)?)
}

pub fn completions(shell: clap_complete::Shell) -> Result<()> {
    // The generator panics on a failed write, so it gets one that cannot fail.
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Cli::command(), "tabletune", &mut script);
    console::write(|out| out.write_all(&script))
}

fn schema_text(game: Option<&str>) -> Result<String> {
    let games = match game {
        Some(name) => vec![game_and_mode(name)?.0],
        None => SHELF.games.iter().collect(),
    };
    Ok(format!("{:#}\n", schema::of(&games)))
}

fn create(path: &Path, text: &str) -> Result<()> {
    let written = File::create_new(path)
        .and_then(|mut file| file.write_all(text.as_bytes()).inspect_err(|_| drop(std::fs::remove_file(path))));
    written.map_err(|cause| Error::file("write", path, &cause))
}

fn game_and_mode(name: &str) -> Result<(&'static Arc<Game>, Option<&'static Arc<Mode>>)> {
    let (game, mode) = name.split_once('/').map_or((name, None), |(game, mode)| (game, Some(mode)));
    let game = SHELF.game(game)?;
    Ok((game, mode.map(|mode| game.mode(mode)).transpose()?))
}
