//! From each command's arguments to its experiment or its page.

use std::fs::File;
use std::io::Write;
use std::path::Path;

use super::args::{Command, Shared, WhichTrial};
use super::session::Session;
use super::{Exit, console};
use crate::error::{Error, Place, Result};
use crate::experiment::{Pick, Replaying, Run};
use crate::games::{self, Game, Mode};
use crate::output::csv::RawTrials;
use crate::output::pages::reference;
use crate::output::template;
use crate::params::{Data, Kind, Value};
use crate::results::Command as Kept;
use crate::scenario::{MAX_TRIALS, Scenario};

pub fn dispatch(command: Command) -> Result<Exit> {
    match command {
        Command::Run { scenario, raw, shared } => return run(&scenario, raw, &shared),
        Command::Replay { scenario, which, shared } => return replay(&scenario, &which, &shared),
        Command::List => console::show(&reference::list()?)?,
        Command::Explain { game } => {
            let (game, mode) = game_and_mode(&game)?;
            console::show(&reference::explain(game, mode))?;
        }
        Command::Init { game, tables, out } => init(&game, tables, out.as_deref())?,
    }
    Ok(Exit::Done)
}

fn run(source: &Path, raw: bool, shared: &Shared) -> Result<Exit> {
    let session = Session::new(shared)?;
    let scenario = session.load(source)?;
    let run = Run::plan(&scenario, &session.lab)?;
    session.conduct(Kept::Run, &scenario, |folder| {
        if !raw {
            return run.play(&session.lab);
        }
        let trials = RawTrials::start(folder, shared.output.csv, &scenario.metrics(), 0)?;
        let results = run.play_watched(&session.lab, &|batch| trials.add(batch));
        trials.finish().and(results)
    })
}

fn replay(source: &Path, which: &WhichTrial, shared: &Shared) -> Result<Exit> {
    let session = Session::new(shared)?;
    let scenario = session.load(source)?;
    let pick = match which {
        WhichTrial { max: Some(metric), .. } => Pick::Max(Pick::metric(&scenario, &Place::new("--max", metric))?),
        WhichTrial { min: Some(metric), .. } => Pick::Min(Pick::metric(&scenario, &Place::new("--min", metric))?),
        WhichTrial { trial, .. } => Pick::Trial(count("--trial", trial.as_deref().unwrap_or("0"), 0, MAX_TRIALS - 1)?),
    };
    let replaying = Replaying::plan(&scenario)?;
    session.conduct(Kept::Replay, &scenario, |_| Ok(replaying.play(&pick, &session.lab)))
}

fn init(game: &str, tables: bool, out: Option<&Path>) -> Result<()> {
    let (game, mode) = game_and_mode(game)?;
    let starter = template::starter(&Scenario::new(game, mode.unwrap_or(&game.modes[0])), tables);
    let Some(path) = out else { return console::print(&starter) };
    if path.exists() {
        return Err(
            Error::new(format!("{} already exists", path.display())).help("choose another name; init never overwrites")
        );
    }
    let written = File::create_new(path).and_then(|mut file| file.write_all(starter.as_bytes()));
    written.map_err(|cause| Error::file("write", path, &cause))?;
    console::note(&format!("Wrote {0}. Edit it, then: tabletune run {0}", path.display()));
    Ok(())
}

fn game_and_mode(name: &str) -> Result<(&'static Game, Option<&'static Mode>)> {
    let (game, mode) = name.split_once('/').map_or((name, None), |(game, mode)| (game, Some(mode)));
    let game = games::find(game)?;
    Ok((game, mode.map(|mode| game.mode(mode)).transpose()?))
}

/// A flag's whole number, in any of the spellings that a scenario accepts.
pub fn count(flag: &str, typed: &str, least: u64, most: u64) -> Result<u64> {
    let value = Value { data: Data::Text(typed.to_owned()), place: Some(Place::new(flag, typed)) };
    Ok(Kind::Whole(least as i64..=most as i64).check(flag, &value)?.whole().map_or(least, |number| number as u64))
}
