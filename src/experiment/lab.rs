//! What all experiments share: how many trials to play, and the playing of them.

use std::ops::{ControlFlow, Range};
use std::sync::Arc;

use super::candidate::Candidate;
use crate::dice::Seed;
use crate::engine::{Batch, Control, Job, Metric, Tally};
use crate::error::{Error, Place, Result};
use crate::results::{Command, Results, Shard};
use crate::scenario::Scenario;
use crate::stats::{Confidence, Difference, Estimate};
use crate::text;

pub const FIRST_LOOK: u64 = 10_000;
/// A metric that has not varied is not believed to be constant before this many trials.
pub const LONG_RUN: u64 = 1_000_000;
/// What an experiment with many cases spends unless told, in the units of a mode's `cost`: a few seconds' worth.
pub const BUDGET: u64 = 40_000_000;
/// Cases played side by side. Each needs its own tallies on every thread.
const GROUP: usize = 32;

pub type Watch<'a> = &'a (dyn Fn(&Batch<'_>) -> ControlFlow<()> + Sync);
pub const UNWATCHED: Watch<'static> = &|_| ControlFlow::Continue(());

pub struct Lab {
    pub control: Arc<Control>,
    /// For each case, where the number of trials is not fixed.
    pub max_trials: u64,
    /// The metric that the user asked about.
    pub metric: Option<Place>,
    /// Which share to play, from 1, and of how many.
    pub shard: Option<(u64, u64)>,
}

impl Default for Lab {
    fn default() -> Self {
        Self { control: Arc::default(), max_trials: 100_000_000, metric: None, shard: None }
    }
}

/// How long each case is played.
#[derive(Clone, Copy)]
pub enum Effort {
    Trials(u64),
    /// Until the interval's half-width is this or less.
    Precision(f64),
}

impl Effort {
    /// The trials that are played whatever they show.
    pub fn first_look(self) -> u64 {
        if let Self::Trials(trials) = self { trials } else { FIRST_LOOK }
    }
}

/// An experiment that has been checked: its empty results, and how long to play.
pub struct Plan {
    pub results: Results,
    pub effort: Effort,
}

/// A round number of trials for each of `cases`, which `budget` pays for.
pub fn affordable(scenario: &Scenario, cases: usize, budget: u64) -> u64 {
    let most = budget / (scenario.mode.cost * cases.max(1) as u64);
    let round = [1000, 2000, 5000, 10_000, 20_000, 50_000, 100_000, 200_000, 500_000, 1_000_000];
    round.into_iter().rfind(|trials| *trials <= most).unwrap_or(round[0])
}

impl Lab {
    pub fn plan(&self, command: Command, scenario: &Scenario, default_trials: u64) -> Result<Plan> {
        let mut results = Results::new(command, scenario);
        results.headline = self.metric.as_ref().map_or(Ok(0), |name| scenario.metric(name.text(), name))?;
        let effort = scenario
            .precision(results.headline)?
            .map_or(Effort::Trials(scenario.trials().unwrap_or(default_trials)), Effort::Precision);
        results.shard = match (self.shard, effort) {
            (None, _) => None,
            (Some(_), _) if !matches!(command, Command::Run | Command::Compare | Command::Sweep) => {
                return Err(
                    Error::new(format!("`{command}` cannot be split into shards")).help("run, compare and sweep can")
                );
            }
            (Some(_), Effort::Precision(_)) => {
                return Err(Error::new("--shard needs a fixed number of trials, not a precision").help("give --trials"));
            }
            (Some((_, of)), Effort::Trials(trials)) if of > trials => {
                return Err(Error::new(format!("{} cannot be split into {of} shards", text::count(trials, "trial"))));
            }
            (Some((number, of)), Effort::Trials(trials)) => Some(Shard { number, of, trials }),
        };
        Ok(Plan { results, effort })
    }

    /// The trials that are this run's to play, out of `total`.
    pub fn share(&self, total: u64) -> Range<u64> {
        let (number, of) = self.shard.unwrap_or((1, 1));
        let edge = |shards: u64| (u128::from(total) * u128::from(shards) / u128::from(of)) as u64;
        edge(number - 1)..edge(number)
    }

    /// Tells the progress bar about work that is certain to come.
    pub fn announce(&self, effort: Effort, cases: usize) {
        let Range { start, end } = self.share(effort.first_look());
        self.control.plan((end - start) * cases as u64);
    }

    /// Adds `trials` to each candidate's tally, pairing all with the first. After an interruption, those that did not
    /// keep up with the first are dropped from the end.
    pub fn extend(
        &self,
        candidates: &[Candidate],
        tallies: &mut Vec<Tally>,
        trials: Range<u64>,
        watch: Watch<'_>,
    ) -> Result<()> {
        let first = &candidates[0].scenario;
        let (metrics, seed) = (first.metrics(), Seed::new(first.seed()));
        let mut played: Vec<Tally> = Vec::new();
        for start in (1..candidates.len().max(2)).step_by(GROUP) {
            let others = candidates.iter().skip(start).take(GROUP).map(|candidate| &candidate.scenario);
            let cases = [first].into_iter().chain(others).map(Scenario::simulation).collect::<Result<Vec<_>>>()?;
            self.control.plan((trials.end - trials.start) * (candidates.len() - start + 1) as u64);
            let group = Job { cases: &cases, metrics: &metrics, seed, trials: trials.clone(), control: &self.control }
                .run(watch);
            if start > 1 && group.first().map(|tally| tally.trials) != played.first().map(|tally| tally.trials) {
                break;
            }
            played.extend(group.into_iter().skip(usize::from(start > 1)));
        }
        if tallies.is_empty() {
            *tallies = played;
        } else if played.len() == tallies.len() {
            tallies.iter_mut().zip(&played).for_each(|(tally, more)| tally.merge(more));
        }
        Ok(())
    }

    /// Plays for as long as the plan says. A precision is asked of a lone candidate's figure, or of each other's
    /// difference from the first. Returns the tallies, and whether they are as precise as wanted.
    pub fn play(&self, plan: &Plan, candidates: &[Candidate], watch: Watch<'_>) -> Result<(Vec<Tally>, bool)> {
        let mut tallies = Vec::new();
        let wanted = match plan.effort {
            Effort::Trials(trials) => {
                return self.extend(candidates, &mut tallies, self.share(trials), watch).map(|()| (tallies, true));
            }
            Effort::Precision(wanted) => wanted,
        };
        let (mut played, mut look) = (0, FIRST_LOOK.min(self.max_trials));
        loop {
            self.extend(candidates, &mut tallies, played..look, watch)?;
            let is_last = look == self.max_trials;
            let is_narrow = |figure: Estimate| match figure.half_width() {
                Some(half_width) => half_width <= wanted && (figure.sd > Some(0.0) || look >= LONG_RUN),
                None => false,
            };
            let is_precise = figures(&plan.results.metrics, plan.results.headline, &tallies).into_iter().all(is_narrow);
            if is_precise || is_last || tallies.first().is_none_or(|tally| tally.trials < look) {
                return Ok((tallies, is_precise));
            }
            (played, look) = (look, self.max_trials.min(2 * look));
        }
    }

    pub fn finish(&self, mut results: Results, is_precise: bool) -> Results {
        results.total_trials = self.control.played();
        results.partial = self.control.is_stopped();
        if !is_precise && !results.partial {
            results.met = false;
            let limit = text::thousands(self.max_trials);
            results.warnings.push(format!(
                "The precision was not reached within the limit of {limit} trials; --max-trials raises it."
            ));
        }
        results.conclude();
        results
    }
}

fn figures(metrics: &[Metric], index: usize, tallies: &[Tally]) -> Vec<Estimate> {
    match tallies {
        [only] => vec![Estimate::of_metric(metrics, index, only, Confidence::USUAL)],
        _ => tallies.iter().skip(1).map(|tally| Difference::of(metrics, index, tally, &tallies[0]).estimate).collect(),
    }
}
