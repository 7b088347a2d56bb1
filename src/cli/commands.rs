//! From each command's arguments to its experiment or its page.

use std::fs::File;
use std::io::Write;
use std::path::{Path, PathBuf};

use super::args::{Command, Shared, WhichTrial};
use super::session::{Session, count};
use super::{Exit, console};
use crate::error::{Error, Place, Result};
use crate::experiment::{Check, Compare, Lab, Pick, Replaying, Run, Sensitivity, Sweep, Target, Tune, exact};
use crate::games::{self, Game, Mode};
use crate::output::csv::RawTrials;
use crate::output::pages::reference;
use crate::output::template;
use crate::params::Origin;
use crate::results::{Command as Kept, Results};
use crate::scenario::{Grid, MAX_TRIALS, Scenario, parse_changes};

pub fn dispatch(command: Command) -> Result<Exit> {
    match command {
        Command::Run { scenario, raw, shared } => return run(&scenario, raw, &shared),
        Command::Compare { scenarios, variant, across, shared } => {
            return compare(&scenarios, &variant, &across.across, &shared);
        }
        Command::Sweep { scenario, vary, shared } => return sweep(&scenario, &vary.vary, &shared),
        Command::Tune { scenario, vary, target, across, shared } => {
            return tune(&scenario, &vary.vary, &target, &across.across, &shared);
        }
        Command::Sensitivity { scenario, origin, shared } => return sensitivity(&scenario, &origin, &shared),
        Command::Check { scenarios, across, shared } => return check(&scenarios, &across.across, &shared),
        Command::Replay { scenario, which, shared } => return replay(&scenario, &which, &shared),
        Command::Odds { scenario, shared } => return work_out(Kept::Odds, &scenario, &shared, exact::odds),
        Command::Solve { scenario, optimal, shared } => {
            return work_out(Kept::Solve, &scenario, &shared, |scenario, lab| exact::solve(scenario, optimal, lab));
        }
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
        let trials = RawTrials::start(folder, shared.output.csv, &scenario.metrics(), run.first_trial(&session.lab))?;
        let results = run.play_watched(&session.lab, &|batch| trials.add(batch));
        trials.finish().and(results)
    })
}

fn compare(sources: &[PathBuf], added: &[String], across: &[String], shared: &Shared) -> Result<Exit> {
    let session = Session::new(shared)?;
    let scenarios = sources.iter().map(|source| session.load(source)).collect::<Result<Vec<_>>>()?;
    let (base, others) = (&scenarios[0], &scenarios[1..]);
    let mut variants = if others.is_empty() { base.variants()? } else { Vec::new() };
    for changes in added {
        variants.push(base.variant(None, &parse_changes("--variant", changes)?)?);
    }
    let compare = Compare::plan(base, &variants, others, &Grid::parse(base, "--across", across)?, &session.lab)?;
    session.conduct(Kept::Compare, base, |_| compare.play(&session.lab))
}

fn sweep(source: &Path, vary: &[String], shared: &Shared) -> Result<Exit> {
    let session = Session::new(shared)?;
    let scenario = session.load(source)?;
    let sweep = Sweep::plan(&scenario, Grid::parse(&scenario, "--vary", vary)?, &session.lab)?;
    session.conduct(Kept::Sweep, &scenario, |_| sweep.play(&session.lab))
}

fn tune(source: &Path, vary: &[String], targets: &[String], across: &[String], shared: &Shared) -> Result<Exit> {
    let session = Session::new(shared)?;
    let scenario = session.load(source)?;
    let (grid, across) = (Grid::parse(&scenario, "--vary", vary)?, Grid::parse(&scenario, "--across", across)?);
    let targets = targets.iter().map(|target| Target::parse(&scenario, target)).collect::<Result<_>>()?;
    let tune = Tune::plan(&scenario, grid, &across, targets, &session.lab)?;
    session.conduct(Kept::Tune, &scenario, |folder| {
        folder.make_room_for(&["tuned.toml"]).and_then(|()| tune.play(&session.lab))
    })
}

fn sensitivity(source: &Path, origins: &[Origin], shared: &Shared) -> Result<Exit> {
    let session = Session::new(shared)?;
    let scenario = session.load(source)?;
    let sensitivity = Sensitivity::plan(&scenario, origins, &session.lab)?;
    session.conduct(Kept::Sensitivity, &scenario, |_| sensitivity.play(&session.lab))
}

fn check(sources: &[PathBuf], across: &[String], shared: &Shared) -> Result<Exit> {
    let session = Session::new(shared)?;
    let load = |source: &PathBuf| {
        let scenario = session.load(source)?;
        Grid::parse(&scenario, "--across", across).map(|across| (scenario, across))
    };
    let scenarios = sources.iter().map(load).collect::<Result<Vec<_>>>()?;
    let check = Check::plan(&scenarios, &session.lab)?;
    session.conduct(Kept::Check, &scenarios[0].0, |_| check.play(&session.lab))
}

fn replay(source: &Path, which: &WhichTrial, shared: &Shared) -> Result<Exit> {
    let session = Session::new(shared)?;
    let scenario = session.load(source)?;
    let pick = match which {
        WhichTrial { max: Some(metric), .. } => Pick::Max(Pick::metric(&scenario, &Place::new("--max", metric))?),
        WhichTrial { min: Some(metric), .. } => Pick::Min(Pick::metric(&scenario, &Place::new("--min", metric))?),
        WhichTrial { condition: Some(condition), .. } => Pick::matching(&scenario, &Place::new("--where", condition))?,
        WhichTrial { trial, .. } => Pick::Trial(count("--trial", trial.as_deref().unwrap_or("0"), 0, MAX_TRIALS - 1)?),
    };
    let replaying = Replaying::plan(&scenario, &session.lab)?;
    session.conduct(Kept::Replay, &scenario, |_| Ok(replaying.play(&pick, &session.lab)))
}

/// An exact answer may still be refused while it is worked out, so that comes before the folder is made.
fn work_out(
    command: Kept,
    source: &Path,
    shared: &Shared,
    work: impl Fn(&Scenario, &Lab) -> Result<Results>,
) -> Result<Exit> {
    let session = Session::new(shared)?;
    let scenario = session.load(source)?;
    let results = work(&scenario, &session.lab)?;
    session.conduct(command, &scenario, |_| Ok(results))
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
