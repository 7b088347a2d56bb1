//! The `replay` command: finds one trial, by its number, by a metric's extreme or by a condition, and plays it again
//! step by step. A trial depends only on the seed and its number, so the search need not record what happens in it.

use std::collections::BTreeMap;
use std::ops::ControlFlow;
use std::sync::{Mutex, PoisonError};

use super::candidate::Candidate;
use super::outline::{CheckedOptions, DEFAULT_TRIALS, Outline, count};
use super::plan::Experiment;
use super::{Watcher, WhichTrial};
use crate::dice::Seed;
use crate::engine::{Batch, Control, Job, MAX_TRIALS};
use crate::error::{Error, Place, Result};
use crate::fraction::Scale;
use crate::model::RowFormula;
use crate::model::{Metric, Simulation, Story};
use crate::results::{self, Case, Command, Results};
use crate::scenario::Scenario;
use crate::stats::Estimate;
use crate::text;

pub struct Replay {
    outline: Outline,
    pick: Pick,
}

/// A [`WhichTrial`] that has been parsed: metrics are indices, and the condition is compiled.
enum Pick {
    Trial(u64),
    Max(usize),
    Min(usize),
    Where(String, Box<RowFormula>),
}

/// Searches the trials of one case, and replays those that it finds.
pub struct Replayer<'a> {
    candidate: &'a Candidate,
    simulation: [Simulation; 1],
    control: &'a Control,
}

/// Scores a trial from its row of metrics; the lowest score wins a search. `None` leaves the trial out.
type Scorer<'a> = Box<dyn FnMut(&[i64]) -> Result<Option<i64>> + 'a>;

/// The lowest possible score. No trial can beat it, so it ends a search early.
const FOUND: i64 = i64::MIN;

impl Replay {
    pub fn plan(scenario: &Scenario, which: &WhichTrial, options: &CheckedOptions) -> Result<Self> {
        let pick = match which {
            WhichTrial::First => Pick::Trial(0),
            WhichTrial::Trial(number) => Pick::Trial(count("--trial", number, 0, MAX_TRIALS - 1)?),
            WhichTrial::Max(metric) => Pick::Max(counted_metric(scenario, &Place::new("--max", metric))?),
            WhichTrial::Min(metric) => Pick::Min(counted_metric(scenario, &Place::new("--min", metric))?),
            WhichTrial::Where(condition) => {
                let place = Place::new("--where", condition);
                Pick::Where(condition.clone(), scenario.metrics().formula(condition, Some(&place))?.into())
            }
        };
        scenario.bind()?;
        Ok(Self { outline: Outline::new(Command::Replay, scenario, DEFAULT_TRIALS, options)?, pick })
    }

    /// Searches the first `trials` trials. Returns the number of the one to replay, and a title for it.
    fn find(&self, replayer: &Replayer<'_>, trials: u64) -> Result<Option<(u64, String)>> {
        let (scenario, control) = (&self.outline.scenario, replayer.control);
        let noun = &scenario.mode.noun;
        let extreme = |which: &str, metric: usize, sign: i64| {
            let score = |row: &[i64]| Ok(scenario.metrics().value_in(row, metric).map(|value| sign * value));
            let found = replayer.search(trials, &|| Box::new(score))?;
            let among = text::count(text::thousands(control.played()), noun);
            Ok(found.map(|trial| (trial, format!("The {which} {} in {among}", scenario.metrics()[metric].name))))
        };
        match &self.pick {
            Pick::Trial(trial) => Ok(Some((*trial, format!("One {noun}")))),
            Pick::Max(metric) => extreme("highest", *metric, -1),
            Pick::Min(metric) => extreme("lowest", *metric, 1),
            Pick::Where(condition, expression) => {
                let fits = || -> Scorer<'_> {
                    let mut reader = scenario.metrics().reader(expression);
                    Box::new(move |row| Ok(reader.of(row)?.filter(|value| *value != 0).map(|_| FOUND)))
                };
                Ok(replayer.search(trials, &fits)?.map(|trial| (trial, format!("The first {noun} where {condition}"))))
            }
        }
    }
}

impl Experiment for Replay {
    fn play(self: Box<Self>, watcher: &Watcher<'_>) -> Result<Results> {
        let (scenario, control) = (&self.outline.scenario, watcher.control);
        let (base, mut results) = (Candidate::base(scenario), self.outline.results());
        if let Some(replayer) = Replayer::new(&base, control)? {
            match self.find(&replayer, scenario.trials().unwrap_or(DEFAULT_TRIALS))? {
                Some((trial, title)) => {
                    let (replay, fault) = replayer.replay(trial, title);
                    (results.replays, results.fault) = (vec![replay], fault);
                }
                None => {
                    let among = text::count(text::thousands(control.played()), &scenario.mode.noun);
                    results.warnings.push(format!("No match in {among}; --trials searches further."));
                }
            }
        }
        results.met = !results.replays.is_empty();
        Ok(self.outline.conclude(results, true, control))
    }
}

/// The index of the named metric. Refuses a metric that a single trial has no value of, such as a ratio.
fn counted_metric(scenario: &Scenario, name: &Place) -> Result<usize> {
    let index = scenario.metric(name.text(), name)?;
    if scenario.metrics()[index].is_per_trial() {
        return Ok(index);
    }
    Err(scenario.metrics()[index].not_per_trial_error().at(name))
}

impl<'a> Replayer<'a> {
    /// Lets the agent learn the case. `None` if learning is stopped.
    pub fn new(candidate: &'a Candidate, control: &'a Control) -> Result<Option<Self>> {
        Ok(candidate.simulation(control)?.map(|simulation| Self { candidate, simulation: [simulation], control }))
    }

    /// Replays two of the first `trials`: the trial nearest to the case's means, and the trial furthest from them. The
    /// distance is the sum of the metrics' absolute z-scores.
    pub fn typical_and_extreme(&self, case: &Case, trials: u64) -> Result<Vec<results::Replay>> {
        let scenario = &self.candidate.scenario;
        let spreads: Vec<_> =
            scenario.metrics().iter().filter(|it| it.is_counted()).map(|it| (case.estimate(it), it.scale)).collect();
        let distance_from_mean = |row: &[i64]| {
            let distance = |(&value, (usual, scale)): (&i64, &(Estimate, Scale))| {
                Some((scale.of(value as f64) - usual.estimate?).abs() / usual.sd.filter(|sd| *sd > 0.0)?)
            };
            (1e6 * row.iter().zip(&spreads).filter_map(distance).sum::<f64>()) as i64
        };
        let (noun, among, mut replays) = (&scenario.mode.noun, text::thousands(trials), Vec::new());
        for (sign, which) in [(1, "ordinary"), (-1, "unusual")] {
            let found = self.search(trials, &|| Box::new(|row| Ok(Some(sign * distance_from_mean(row)))))?;
            if let Some(trial) = found.filter(|_| !self.control.is_stopped()) {
                replays.push(self.replay(trial, format!("The most {which} {noun} of the first {among}")).0);
            }
        }
        Ok(replays)
    }

    /// Replays one trial up to its end or its fault, and also returns the fault, if any.
    fn replay(&self, trial: u64, title: String) -> (results::Replay, Option<Error>) {
        let (scenario, mut story) = (&self.candidate.scenario, Story::default());
        let row = self.simulation[0].replay(Seed::new(scenario.seed()), trial, &mut story, self.control);
        let (row, fault) = match row {
            Ok(row) => (row, None),
            Err(fault) => {
                story.step(format!("It stops here: {}", fault.cause.message()));
                (Vec::new(), Some(self.candidate.failed(fault)))
            }
        };
        let value = |(index, metric): (usize, &Metric)| {
            let seats = scenario.metrics().seat_count();
            let is_listed = seats.is_none_or(|seats| index != seats && metric.seat <= Some(row[seats] as usize));
            let value = scenario.metrics().value_in(&row, index).filter(|_| is_listed)?;
            Some((metric.name.clone(), metric.scale.show(value).parse().ok()?))
        };
        let metrics = scenario
            .metrics()
            .iter()
            .enumerate()
            .filter(|(_, it)| it.is_per_trial() && !row.is_empty())
            .filter_map(value)
            .collect();
        (results::Replay { title, trial, metrics, story }, fault)
    }

    /// Plays up to `trials` trials, and returns the number of the first with the lowest score. `scorer` makes a scoring
    /// function for each batch, as batches run on different threads.
    fn search<'s>(&self, trials: u64, scorer: &(dyn Fn() -> Scorer<'s> + Sync)) -> Result<Option<u64>> {
        let (best, unscored) = (Mutex::new(None), Mutex::new(BTreeMap::new()));
        let watch = |batch: &Batch<'_>| {
            let mut score = scorer();
            let mut scored = |(trial, row): (u64, &[i64])| {
                // An error in scoring ends the search, just as a match does.
                let score = score(row).unwrap_or_else(|error| {
                    unscored.lock().unwrap_or_else(PoisonError::into_inner).insert(trial, error);
                    Some(FOUND)
                });
                Some((score?, trial))
            };
            let best_here = batch.rows().filter_map(&mut scored).min();
            let mut best = best.lock().unwrap_or_else(PoisonError::into_inner);
            *best = best_here.into_iter().chain(*best).min();
            if matches!(*best, Some((FOUND, _))) { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        };
        let (scenario, control) = (&self.candidate.scenario, self.control);
        control.expect(trials);
        let (layout, seed) = (&scenario.metrics().layout(), Seed::new(scenario.seed()));
        let played = Job { cases: &self.simulation, layout, seed, trials: 0..trials, control }.run(&watch);
        let best = best.into_inner().unwrap_or_else(PoisonError::into_inner);
        let error =
            best.and_then(|(_, trial)| unscored.into_inner().unwrap_or_else(PoisonError::into_inner).remove(&trial));
        error.map_or(Ok(()), Err)?;
        match (played, best) {
            // Ignore a fault after the match: whether another thread got that far depends on timing.
            (Err((_, fault)), Some((FOUND, trial))) if trial < fault.trial => Ok(Some(trial)),
            (Err((_, fault)), _) => Err(self.candidate.failed(fault)),
            (Ok(_), best) => Ok(best.map(|(_, trial)| trial)),
        }
    }
}
