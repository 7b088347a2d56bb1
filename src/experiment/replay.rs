//! `replay`: what happened in that game?

use std::ops::ControlFlow;
use std::sync::{Mutex, PoisonError};

use super::Lab;
use super::run::DEFAULT_TRIALS;
use crate::dice::Seed;
use crate::engine::{Batch, Job, Metric, Simulation};
use crate::error::{Error, Place, Result};
use crate::results::{Case, Command, Replay, Results};
use crate::scenario::Scenario;
use crate::script::{Expression, Registers};
use crate::stats::Estimate;
use crate::text;

/// Which trial to tell. Of several that fit, it is the first.
pub enum Pick {
    Trial(u64),
    Max(usize),
    Min(usize),
    Where(String, Expression),
}

impl Pick {
    /// An expression over the metrics that each trial has.
    pub fn matching(scenario: &Scenario, condition: &Place) -> Result<Self> {
        let metrics = scenario.metrics();
        let names: Vec<_> =
            metrics.iter().filter(|metric| metric.is_counted()).map(|metric| metric.name.as_str()).collect();
        Ok(Self::Where(
            condition.text().to_owned(),
            Expression::compile(condition.text(), Some(condition), &names, &[])?,
        ))
    }

    /// The position of a metric that each trial has a value of.
    pub fn metric(scenario: &Scenario, name: &Place) -> Result<usize> {
        let index = scenario.metric(name.text(), name)?;
        if scenario.metrics()[index].is_counted() {
            return Ok(index);
        }
        Err(Error::new(format!("`{}` is a ratio over all trials, so no single trial has one", name.text())).at(name))
    }
}

pub struct Replaying {
    scenario: Scenario,
    simulation: [Box<dyn Simulation>; 1],
    metrics: Vec<Metric>,
}

impl Replaying {
    pub fn plan(scenario: &Scenario, lab: &Lab) -> Result<Self> {
        lab.plan(Command::Replay, scenario, DEFAULT_TRIALS)?;
        Ok(Self { scenario: scenario.clone(), simulation: [scenario.simulation()?], metrics: scenario.metrics() })
    }

    pub fn play(&self, pick: &Pick, lab: &Lab) -> Results {
        let trials = self.scenario.trials().unwrap_or(DEFAULT_TRIALS);
        let among = text::count(text::thousands(trials), self.scenario.mode.noun);
        let extreme = |which: &str, metric: usize, sign: i64| {
            let trial = self.search(trials, lab, &|row| Some(sign * row[metric]))?;
            Some(self.tell(trial, format!("The {which} {} in {among}", self.metrics[metric].name)))
        };
        let replay = match *pick {
            Pick::Trial(trial) => Some(self.tell(trial, format!("One {}", self.scenario.mode.noun))),
            Pick::Max(metric) => extreme("highest", metric, -1),
            Pick::Min(metric) => extreme("lowest", metric, 1),
            Pick::Where(ref condition, ref expression) => self
                .search(trials, lab, &|row| {
                    (expression.evaluate(&mut Registers::holding(row)) != 0).then_some(i64::MIN)
                })
                .map(|trial| self.tell(trial, format!("The first {} where {condition}", self.scenario.mode.noun))),
        };
        let warnings =
            replay.is_none().then(|| format!("No match in {among}; --trials searches further.")).into_iter().collect();
        lab.finish(
            Results {
                met: replay.is_some(),
                warnings,
                replays: replay.into_iter().collect(),
                ..Results::new(Command::Replay, &self.scenario)
            },
            true,
        )
    }

    /// Of the first `trials`, the one whose metrics are nearest to the case's averages, and the one furthest from them.
    pub(super) fn typical_and_extreme(&self, case: &Case, trials: u64, lab: &Lab) -> Vec<Replay> {
        let spreads: Vec<_> = self.metrics.iter().map(|metric| case.estimate(metric)).collect();
        let oddness = |row: &[i64]| {
            let distance = |(&value, usual): (&i64, &Estimate)| {
                Some((value as f64 - usual.estimate?).abs() / usual.sd.filter(|sd| *sd > 0.0)?)
            };
            (1e6 * row.iter().zip(&spreads).filter_map(distance).sum::<f64>()) as i64
        };
        let (noun, among) = (self.scenario.mode.noun, text::thousands(trials));
        let pick = |(sign, which): (i64, &str)| {
            let trial = self.search(trials, lab, &|row| Some(sign * oddness(row)))?;
            Some(self.tell(trial, format!("The most {which} {noun} of the first {among}")))
        };
        [(1, "ordinary"), (-1, "unusual")].into_iter().filter_map(pick).collect()
    }

    fn tell(&self, trial: u64, title: String) -> Replay {
        let (story, row) = self.simulation[0].replay(Seed::new(self.scenario.seed()), trial);
        let metrics = self.metrics.iter().map(|metric| metric.name.clone()).zip(row).collect();
        Replay { title, trial, metrics, story }
    }

    /// The first trial with the lowest score. A trial may have none, and `i64::MIN` ends the search.
    fn search(&self, trials: u64, lab: &Lab, score: &(dyn Fn(&[i64]) -> Option<i64> + Sync)) -> Option<u64> {
        let best = Mutex::new(None);
        let watch = |batch: &Batch<'_>| {
            let best_here = batch.rows().filter_map(|(trial, row)| Some((score(row)?, trial))).min();
            let mut best = best.lock().unwrap_or_else(PoisonError::into_inner);
            *best = best_here.into_iter().chain(*best).min();
            if matches!(*best, Some((i64::MIN, _))) { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        };
        lab.control.plan(trials);
        let seed = Seed::new(self.scenario.seed());
        Job { cases: &self.simulation, metrics: &self.metrics, seed, trials: 0..trials, control: &lab.control }
            .run(&watch);
        best.into_inner().unwrap_or_else(PoisonError::into_inner).map(|(_, trial)| trial)
    }
}
