//! What every simulating command does around its request: open the folder, play, write, report.

use std::path::PathBuf;

use super::args::Shared;
use super::delivery::{deliver, open_folder};
use super::signals::Signals;
use super::{Exit, console};
use crate::engine::Batch;
use crate::error::{Error, Result};
use crate::experiment::{Foretaste, Options, Plan, Question, Request, Watcher};
use crate::native::REGISTRY;
use crate::output::{Arrival, RawTrials, size};
use crate::results::Command;
use crate::scenario::Scenario;
use crate::text;

/// In bytes. Output this large is announced before it is made.
const LARGE: f64 = 200e6;
/// Fewer than these never make that much.
const MANY_CASES: usize = 500;
const MANY_RAW_TRIALS: u64 = 1_500_000;

/// With `raw`, every trial is written too.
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

        // The folder is opened first, so that no work is lost to it.
        let shard = plan.shard().map_or_else(String::new, |it| format!("-shard-{}-of-{}", it.number, it.of));
        let name = format!("{}-{command}{shard}", text::file_name(&plan.scenario.short_name()));
        let folder = open_folder(&output, command, &name)?
            .sparing(request.scenarios.iter().flat_map(|scenario| scenario.files.to_vec()))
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
            deliver(&results, folder, Arrival::Finished, &output)?;
            return results.fault.map_or(Ok(if results.met { Exit::Done } else { Exit::NotMet }), Err);
        };
        if results.total_trials > 0 {
            deliver(&results, folder, Arrival::Interrupted, &output)?;
        } else if matches!(command, Command::Odds | Command::Solve) {
            console::note("Interrupted before there was an answer, so nothing was written.");
        } else {
            console::note("Interrupted: no trial was played to its end, so nothing was written.");
        }
        Ok(Exit::Interrupted(code))
    })
}

/// The same however its path is typed, and wherever the working directory is moved to.
fn identity(scenario: &Scenario) -> String {
    let here = std::fs::canonicalize(".").unwrap_or_default();
    match scenario.files.last() {
        Some(file) => text::printable(&file.strip_prefix(here).unwrap_or(file).to_string_lossy()),
        None => scenario.source.clone(),
    }
}

fn size_warning(plan: &Plan, is_raw: bool) -> Option<Error> {
    let Foretaste { results, cases, trials } =
        plan.foretaste(|cases, trials| cases >= MANY_CASES || (is_raw && trials >= MANY_RAW_TRIALS))?;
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
    (bytes >= LARGE).then(|| Error::new(format!("{what} will take about {} on disk", text::bytes(bytes))).help(help))
}
