//! What every simulating command does around its request: open the folder, play, write, report.

use std::path::PathBuf;
use std::sync::Arc;

use super::args::Shared;
use super::delivery::{deliver, open_folder};
use super::{Exit, console};
use crate::engine::{Batch, Control};
use crate::error::{Error, Result};
use crate::experiment::{self, Options, Plan, Question, Request, Watcher};
use crate::files::RawTrials;
use crate::games::SHELF;
use crate::results::Command;
use crate::text;

/// With `raw`, every trial is written too.
pub fn simulate(question: Question, sources: &[PathBuf], raw: bool, shared: Shared) -> Result<Exit> {
    let Shared { set, trials, precision, metric, max_trials, shard, seed, threads, output } = shared;
    let scenarios = sources.iter().map(|source| experiment::load(&SHELF, source)).collect::<Result<_>>()?;
    let options = Options { set, trials, precision, metric, max_trials, seed, shard };
    let (command, request) = (question.command(), Request { question, scenarios, options });

    let pool = rayon::ThreadPoolBuilder::new().num_threads(threads.map_or(0, usize::from)).build();
    pool.map_err(|cause| Error::new(format!("cannot start that many threads: {cause}")))?.install(|| {
        let plan = Plan::of(&request)?;
        plan.cautions.iter().for_each(console::warn);

        let control = stopped_by_signals();

        // The folder is opened first, so that no work is lost to it.
        let shard = plan.shard().map_or_else(String::new, |it| format!("-shard-{}-of-{}", it.number, it.of));
        let folder = open_folder(&output, &format!("{}-{command}{shard}", text::slug(&plan.scenario.short_name())))?;
        folder.make_room_for(if command == Command::Tune { &["tuned.toml"] } else { &[] })?;
        let first_trial = plan.shard().map_or(0, |shard| shard.share().start);
        let raw =
            raw.then(|| RawTrials::start(&folder, output.csv, plan.scenario.metrics(), first_trial)).transpose()?;

        let results = console::with_progress(&control, !output.quiet, |look| {
            let add = raw.as_ref().map(|raw| move |batch: &Batch<'_>| raw.add(batch));
            let batch = add.as_ref().map(|add| add as _);
            plan.play(&Watcher { control: &control, batch, look: look.filter(|_| command == Command::Run) })
        });
        let results = raw.map_or(Ok(()), RawTrials::finish).and(results)?;
        if results.partial && results.total_trials == 0 {
            return Ok(Exit::Interrupted);
        }
        deliver(&results, folder, &output)?;
        Ok(match (results.partial, results.met) {
            (true, _) => Exit::Interrupted,
            (false, true) => Exit::Done,
            (false, false) => Exit::NotMet,
        })
    })
}

/// The first Ctrl-C keeps what has been played. A second gives up on that too.
fn stopped_by_signals() -> Arc<Control> {
    let control = Arc::new(Control::default());
    let own = Arc::clone(&control);
    let interrupt = move || if own.is_stopped() { std::process::exit(Exit::Interrupted as i32) } else { own.stop() };
    ctrlc::set_handler(interrupt).ok();
    control
}
