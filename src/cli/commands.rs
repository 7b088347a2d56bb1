//! Dispatches each parsed subcommand to the code that carries it out.

use std::path::{Path, PathBuf};

use super::args::{self, Command, Output};
use super::delivery::{deliver, open_folder, show_in_a_browser};
use super::simulate::simulate;
use super::{Exit, console, help};
use crate::error::Result;
use crate::experiment::{Question, WhichTrial};
use crate::native::REGISTRY;
use crate::output::RunOutcome;
use crate::serve::Server;
use crate::{experiment, results, text};

pub fn dispatch(command: Command) -> Result<Exit> {
    let ask = |question, scenarios: &[PathBuf], shared| simulate(question, scenarios, false, shared);
    let done = |result: Result<()>| result.map(|()| Exit::Done);
    match command {
        Command::Run { scenario, raw, shared } => simulate(Question::Run, &[scenario], raw, shared),
        Command::Compare { scenarios, variant, across, shared } => {
            ask(Question::Compare { variant, across: across.across }, &scenarios, shared)
        }
        Command::Sweep { scenario, vary, shared } => ask(Question::Sweep { vary: vary.vary }, &[scenario], shared),
        Command::Tune { scenario, vary, target, even: Some(even), within, shared, .. } => {
            ask(Question::Even { even, vary: vary.vary, target, within }, &[scenario], shared)
        }
        Command::Tiers { scenario, choice, shared } => ask(Question::Tiers { choice }, &[scenario], shared),
        Command::Tournament { scenario, variant, shared } => ask(Question::Tournament { variant }, &[scenario], shared),
        Command::Playtests { scenario, sheet, shared } => {
            ask(Question::Playtests(experiment::load_sheet(&REGISTRY.disk, &sheet)?), &[scenario], shared)
        }
        Command::Tune { scenario, vary, target, across, each, shared, .. } => {
            ask(Question::Tune { vary: vary.vary, target, across: across.across, each }, &[scenario], shared)
        }
        Command::Sensitivity { scenario, origin, shared } => ask(Question::Sensitivity { origin }, &[scenario], shared),
        Command::Check { scenarios, across, shared } => {
            ask(Question::Check { across: across.across }, &scenarios, shared)
        }
        Command::Report { scenario, shared } => ask(Question::Report, &[scenario], shared),
        Command::Replay { scenario, which: args::WhichTrial { trial, max, min, condition }, shared } => {
            ask(Question::Replay(WhichTrial::of(trial, max, min, condition)), &[scenario], shared)
        }
        Command::Odds { scenario, shared } => ask(Question::Odds, &[scenario], shared),
        Command::Solve { scenario, optimal, shared } => ask(Question::Solve { optimal }, &[scenario], shared),
        Command::Strategy { scenario, shared } => ask(Question::Strategy, &[scenario], shared),
        Command::Dice { expressions, output } => done(dice(&expressions, &output)),
        Command::Render { results, output } => done(render(&results, &output)),
        Command::Serve { scenario, port, no_open } => done(serve(scenario.as_deref(), port, no_open)),
        Command::List => done(help::list()),
        Command::Explain { game } => done(help::explain(&game)),
        Command::Init { game, tables, out } => done(help::init(&game, tables, out.as_deref())),
        Command::Rules { name, out } => done(help::rules(&name, out.as_deref())),
        Command::Schema { game } => done(help::schema(game.as_deref())),
        Command::Completions { shell } => done(help::completions(shell)),
    }
}

fn serve(scenario: Option<&Path>, port: Option<u16>, no_open: bool) -> Result<()> {
    let server = Server::bind(scenario, port)?;
    console::print(&format!("{}\n", server.address()))?;
    console::note("The page is at this address until you press Ctrl-C. Unsaved work is kept for the next time.");
    if !no_open {
        show_in_a_browser(server.address().as_ref());
    }
    server.run()
}

fn dice(expressions: &[String], output: &Output) -> Result<()> {
    let (results, warnings) = experiment::dice(expressions)?;
    warnings.iter().for_each(console::warn);
    deliver(&results, open_folder(output, results.command, "dice")?, RunOutcome::Finished, output)
}

fn render(sources: &[PathBuf], output: &Output) -> Result<()> {
    let sources: Vec<_> = sources.iter().flat_map(|source| expand_glob(source)).collect();
    let results = results::join(&REGISTRY.disk, &sources)?;
    let name = format!("{}-render", text::file_name(&results.subject.short_name));
    let folder = open_folder(output, results.command, &name)?
        .with_inputs(sources.iter().map(|it| results::file_at(&REGISTRY.disk, it)));
    deliver(&results, folder, RunOutcome::Redrawn, output)
}

/// Expands `*` in a path, as cmd.exe and PowerShell leave that to the program. A path without `*`, or a pattern that
/// matches nothing, is returned unchanged.
fn expand_glob(path: &Path) -> Vec<PathBuf> {
    let pattern = path.to_str().filter(|pattern| pattern.contains('*') && !path.exists());
    let only_stars = |pattern: &str| pattern.split('*').map(glob::Pattern::escape).collect::<Vec<_>>().join("*");
    let matches: Vec<_> =
        pattern.and_then(|it| glob::glob(&only_stars(it)).ok()).into_iter().flatten().flatten().collect();
    if matches.is_empty() { vec![path.to_owned()] } else { matches }
}
