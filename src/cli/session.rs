//! What every simulating command does around its experiment: load, open the folder, play, write, report.

use std::path::Path;

use super::args::Shared;
use super::delivery::{deliver, open_folder};
use super::{Exit, console};
use crate::error::{Error, Place, Result};
use crate::experiment::Lab;
use crate::output::Folder;
use crate::params::{Data, Kind, Value};
use crate::results::{Command, Results};
use crate::scenario::{MAX_TRIALS, Scenario};
use crate::text;

const MAX_SHARDS: u64 = 100_000;

pub struct Session<'a> {
    pub shared: &'a Shared,
    pub lab: Lab,
}

impl<'a> Session<'a> {
    pub fn new(shared: &'a Shared) -> Result<Self> {
        let threads = rayon::ThreadPoolBuilder::new().num_threads(shared.threads.map_or(0, usize::from));
        threads.build_global().map_err(|cause| Error::new(format!("cannot start that many threads: {cause}")))?;
        let mut lab = Lab { metric: shared.metric.as_ref().map(|name| Place::new("--metric", name)), ..Lab::default() };
        if let Some(most) = &shared.max_trials {
            lab.max_trials = count("--max-trials", most, 1, MAX_TRIALS)?;
        }
        if let Some(shard) = &shared.shard {
            let malformed = || Error::new("--shard takes two numbers, as in 3/8").at(&Place::new("--shard", shard));
            let (number, of) = shard.split_once('/').ok_or_else(malformed)?;
            let of = count("--shard N", of, 1, MAX_SHARDS)?;
            lab.shard = Some((count("--shard K", number, 1, of)?, of));
        }
        Ok(Self { shared, lab })
    }

    /// A scenario, or the one in saved results, with the flags laid over it.
    pub fn load(&self, source: &Path) -> Result<Scenario> {
        let mut scenario = if source.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("json")) {
            Scenario::from_resolved(&source.to_string_lossy(), &Results::read(source)?.scenario)?
        } else {
            Scenario::load(source)?
        };
        self.shared.set.iter().try_for_each(|change| scenario.set_flag("--set", change))?;
        let Shared { trials, precision, seed, .. } = self.shared;
        for (flag, key, value) in [
            ("--trials", "run.trials", trials),
            ("--precision", "run.precision", precision),
            ("--seed", "run.seed", seed),
        ] {
            if let Some(value) = value {
                scenario.set_typed(key, None, &Place::new(flag, value.trim()))?;
            }
        }
        scenario.validate()?;
        scenario.idle_settings().iter().for_each(console::warn);
        Ok(scenario)
    }

    /// Plays a planned experiment and delivers its results. The folder is opened first, so that no work is lost to it.
    pub fn conduct(
        &self,
        command: Command,
        scenario: &Scenario,
        play: impl FnOnce(&Folder) -> Result<Results>,
    ) -> Result<Exit> {
        let output = &self.shared.output;
        let shard = self.lab.shard.map_or_else(String::new, |(number, of)| format!("-shard-{number}-of-{of}"));
        let folder = open_folder(output, &format!("{}-{command}{shard}", text::slug(&scenario.short_name())))?;
        // The first Ctrl-C keeps what has been played. A second gives up on that too.
        let control = std::sync::Arc::clone(&self.lab.control);
        let interrupt =
            move || if control.is_stopped() { std::process::exit(Exit::Interrupted as i32) } else { control.stop() };
        ctrlc::set_handler(interrupt).ok();
        let mut results = console::with_progress(&self.lab.control, !output.quiet, || play(&folder))?;
        results.reproduce = command_line();
        if results.partial && results.total_trials == 0 {
            return Ok(Exit::Interrupted);
        }
        deliver(&results, folder, output)?;
        Ok(match (results.partial, results.met) {
            (true, _) => Exit::Interrupted,
            (false, true) => Exit::Done,
            (false, false) => Exit::NotMet,
        })
    }
}

/// The command as typed, without the flags that cannot change a figure.
fn command_line() -> String {
    const WITH_VALUE: [&str; 4] = ["--shard", "--out", "--threads", "--csv"];
    const ALONE: [&str; 7] = ["--brief", "--json", "--quiet", "-q", "--no-plots", "--raw", "--open"];
    let mut words = vec!["tabletune".to_owned()];
    let mut arguments = std::env::args_os().skip(1).map(|argument| argument.to_string_lossy().into_owned());
    while let Some(argument) = arguments.next() {
        if WITH_VALUE.contains(&argument.as_str()) {
            arguments.next();
        } else if !ALONE.contains(&argument.as_str())
            && !WITH_VALUE.iter().any(|flag| argument.starts_with(&format!("{flag}=")))
        {
            let is_plain = argument.chars().all(|c| c.is_alphanumeric() || "-_=.,/:+%".contains(c));
            words.push(if is_plain { argument } else { format!("'{}'", argument.replace('\'', r"'\''")) });
        }
    }
    words.join(" ")
}

/// A flag's whole number, in any of the spellings that a scenario accepts.
pub fn count(flag: &str, typed: &str, least: u64, most: u64) -> Result<u64> {
    let value = Value { data: Data::Text(typed.to_owned()), place: Some(Place::new(flag, typed)) };
    Ok(Kind::Whole(least as i64..=most as i64).check(flag, &value)?.whole().map_or(least, |number| number as u64))
}
