//! The steps that all simulating commands share: plan the experiment, open the output folder, play the trials under a
//! progress bar, and write and print the results.

use std::path::PathBuf;

use super::args::Shared;
use super::delivery::{deliver, open_folder};
use super::signals::Signals;
use super::{Exit, console};
use crate::engine::Batch;
use crate::error::{Error, Result};
use crate::experiment::{Options, PilotRun, Plan, Question, Request, Watcher};
use crate::native::REGISTRY;
use crate::output::{RawTrials, RunOutcome, size};
use crate::results::Command;
use crate::scenario::Scenario;
use crate::text;

/// Output of this many bytes or more gets a warning before the trials are played.
const LARGE_OUTPUT_BYTES: f64 = 200e6;
/// With fewer cases and fewer raw trials than these, the output is never that large, so its size is not estimated.
const MANY_CASES: usize = 500;
const MANY_RAW_TRIALS: u64 = 1_500_000;

/// Answers `question` about the scenarios in `sources`. With `raw`, it also writes every trial to `trials.csv`.
pub fn simulate(question: Question, sources: &[PathBuf], raw: bool, shared: Shared) -> Result<Exit> {
    let Shared {
        set,
        trials,
        precision,
        metric,
        given,
        max_trials,
        shard,
        seed,
        summary_only,
        threads,
        backend,
        output,
    } = shared;
    let options = Options { set, trials, precision, metric, given, max_trials, seed, shard, summary_only };
    let (command, request) = (question.command(), Request::read(&REGISTRY, question, sources, options)?);
    request.cautions.iter().for_each(console::warn);

    let pool = rayon::ThreadPoolBuilder::new().num_threads(threads.map_or(0, usize::from)).build();
    pool.map_err(|cause| Error::new(format!("cannot start that many threads: {cause}")))?.install(|| {
        let plan = Plan::of(&request)?;
        plan.cautions.iter().for_each(console::warn);
        let signals = Signals::listen(backend);

        // Open the folder before playing, so that an unwritable folder wastes no work.
        let shard = plan.shard().map_or_else(String::new, |it| format!("-shard-{}-of-{}", it.number, it.of));
        let name = format!("{}-{command}{shard}", text::file_name(&plan.scenario.short_name()));
        let sheet =
            if let Question::Playtests(sheet) = &request.question { Some(PathBuf::from(&sheet.name)) } else { None };
        let folder = open_folder(&output, command, &name)?
            .with_inputs(request.scenarios.iter().flat_map(|scenario| scenario.files.to_vec()).chain(sheet))
            .named_after(output.out.is_none().then(|| identity(&plan.scenario)));
        let first_trial = plan.shard().map_or(0, |shard| shard.share().start);
        let raw =
            raw.then(|| RawTrials::start(&folder, output.csv, plan.scenario.metrics(), first_trial)).transpose()?;
        size_warning(&plan, raw.is_some()).inspect(console::warn);

        let control = &signals.control;
        let results = console::with_progress(control, !output.quiet, |look| {
            let add = raw.as_ref().map(|raw| move |batch: &Batch<'_>| raw.add(batch));
            let batch = add.as_ref().map(|add| add as _);
            plan.play(&Watcher { control, batch, look: look.filter(|_| command == Command::Run), so_far: None })
        });
        let results =
            raw.map_or(Ok(()), |raw| raw.finish(results.as_ref().map_or(0, |it| it.total_trials))).and(results)?;
        let Some(code) = signals.exit_code().filter(|_| results.partial) else {
            deliver(&results, folder, RunOutcome::Finished, &output)?;
            return results.fault.map_or(Ok(if results.met { Exit::Done } else { Exit::NotMet }), Err);
        };
        if results.total_trials > 0 {
            deliver(&results, folder, RunOutcome::Interrupted, &output)?;
        } else if matches!(command, Command::Odds | Command::Solve | Command::Tournament | Command::Playtests)
            || matches!(request.question, Question::Even { .. })
        {
            console::note("Interrupted before there was an answer, so nothing was written.");
        } else {
            console::note("Interrupted: no trial was played to its end, so nothing was written.");
        }
        Ok(Exit::Interrupted(code))
    })
}

/// A name that identifies the scenario in the output folder's manifest. It does not depend on how the path was typed,
/// and it survives moving the working directory.
fn identity(scenario: &Scenario) -> String {
    let here = std::fs::canonicalize(".").unwrap_or_default();
    match scenario.files.last() {
        Some(file) => text::printable(&file.strip_prefix(here).unwrap_or(file).to_string_lossy()),
        None => scenario.source.clone(),
    }
}

/// A warning if the output will be large, going by a short pilot run of one case.
fn size_warning(plan: &Plan, is_raw: bool) -> Option<Error> {
    let PilotRun { results, cases, trials } =
        plan.pilot_run(|cases, trials| cases >= MANY_CASES || (is_raw && trials >= MANY_RAW_TRIALS))?;
    let (bytes, what, help) = if is_raw {
        let trials_csv = format!("the rows of {} trials", text::thousands(trials));
        (size::of_raw_trials(&results, trials), trials_csv, "leave out --raw, or play fewer trials")
    } else {
        let help = match results.summary_only {
            true => "narrow a range, or give it a step as in 0..100:10",
            false => "--summary-only keeps every estimate, and leaves out the distributions and breakdowns",
        };
        (size::of_case(&results) * cases as f64, format!("these {} cases", text::thousands(cases as u64)), help)
    };
    (bytes >= LARGE_OUTPUT_BYTES)
        .then(|| Error::new(format!("{what} will take about {} on disk", text::bytes(bytes))).help(help))
}
