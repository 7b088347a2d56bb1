//! From each command's arguments to its experiment.

use std::path::{Path, PathBuf};

use super::args::{Command, Output, Shared, WhichTrial};
use super::delivery::{deliver, open_folder};
use super::session::{Session, count};
use super::{Exit, guides};
use crate::error::{Place, Result};
use crate::experiment::{Check, Compare, Lab, Pick, Replaying, Report, Run, Sensitivity, Sweep, Target, Tune, exact};
use crate::output::csv::RawTrials;
use crate::params::Origin;
use crate::results::{self, Command as Kept, Results};
use crate::scenario::{Grid, MAX_TRIALS, Scenario, parse_changes};
use crate::text;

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
        Command::Report { scenario, shared } => return report(&scenario, &shared),
        Command::Render { results, output } => render(&results, &output)?,
        Command::Replay { scenario, which, shared } => return replay(&scenario, &which, &shared),
        Command::Odds { scenario, shared } => return work_out(Kept::Odds, &scenario, &shared, exact::odds),
        Command::Solve { scenario, optimal, shared } => {
            return work_out(Kept::Solve, &scenario, &shared, |scenario, lab| exact::solve(scenario, optimal, lab));
        }
        Command::List => guides::list()?,
        Command::Explain { game } => guides::explain(&game)?,
        Command::Init { game, tables, out } => guides::init(&game, tables, out.as_deref())?,
        Command::Schema { game } => guides::schema(game.as_deref())?,
        Command::Completions { shell } => guides::completions(shell)?,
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

fn report(source: &Path, shared: &Shared) -> Result<Exit> {
    let session = Session::new(shared)?;
    let scenario = session.load(source)?;
    let report = Report::plan(&scenario, &session.lab)?;
    session.conduct(Kept::Report, &scenario, |_| report.play(&session.lab))
}

fn render(sources: &[PathBuf], output: &Output) -> Result<()> {
    let results = results::join(sources)?;
    let mut folder = open_folder(output, &format!("{}-render", text::slug(&results.subject.short_name)))?;
    // Results cannot give back their raw trials, so redrawing them in place must not clear those away.
    let home = |source: &PathBuf| {
        source.canonicalize().ok().map(|path| if path.is_dir() { path } else { path.with_file_name("") })
    };
    if sources.iter().any(|source| home(source) == folder.path().canonicalize().ok()) {
        folder = folder.keeping("trials.csv");
    }
    deliver(&results, folder, output)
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
