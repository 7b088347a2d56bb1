//! The `odds` and `solve` commands, which give exact answers in place of estimates. `odds` lists the distributions of a
//! game's rolls, and `solve` the expected value of each metric. The game's binding does the calculation; this file
//! turns its answers into results.

use std::sync::Arc;

use super::Watcher;
use super::outline::{CheckedOptions, Outline};
use super::plan::Experiment;
use crate::engine::Measure;
use crate::error::{Error, Result};
use crate::model::{Binding, Metrics, Spread, Unsolved};
use crate::results::distribution::Distribution;
use crate::results::{Case, Command, Results};
use crate::scenario::Scenario;
use crate::stats::Estimate;

pub struct Odds {
    outline: Outline,
    binding: Arc<dyn Binding>,
}

pub struct Solve {
    outline: Outline,
    binding: Arc<dyn Binding>,
    optimal: bool,
}

impl Odds {
    pub fn plan(scenario: &Scenario, options: &CheckedOptions) -> Result<Self> {
        Ok(Self { outline: Outline::new(Command::Odds, scenario, 0, options)?, binding: scenario.bind()? })
    }
}

impl Experiment for Odds {
    fn play(self: Box<Self>, watcher: &Watcher<'_>) -> Result<Results> {
        let (tables, results) = (self.binding.odds(), self.outline.results());
        let Some(rolls) = Unsolved::settle(self.binding.rolls(watcher.control))? else {
            return Ok(Results { partial: true, ..results });
        };
        if tables.is_empty() && rolls.is_empty() {
            let help = "`tabletune dice 4d6kh3` gives the exact odds of any roll";
            return Err(Error::new("this game has no rolls whose odds can be listed").help(help));
        }
        Ok(Results { tables, distributions: distributions(rolls), ..results })
    }
}

/// Converts exact odds to their stored form, leaving out any with a value beyond the limit of its scale.
fn distributions(spreads: Vec<Spread>) -> Vec<Distribution> {
    let fits =
        |spread: &Spread| spread.outcomes.iter().all(|(value, _)| value.unsigned_abs() <= spread.scale.limit() as u64);
    spreads.into_iter().filter(fits).map(super::dice::to_distribution).collect()
}

impl Solve {
    pub fn plan(scenario: &Scenario, optimal: bool, options: &CheckedOptions) -> Result<Self> {
        Ok(Self { outline: Outline::new(Command::Solve, scenario, 0, options)?, binding: scenario.bind()?, optimal })
    }
}

impl Experiment for Solve {
    fn play(self: Box<Self>, watcher: &Watcher<'_>) -> Result<Results> {
        let mut results = self.outline.results();
        let Some(mut solution) = Unsolved::settle(self.binding.solve(self.optimal, watcher.control))? else {
            return Ok(Results { partial: true, ..results });
        };
        if self.optimal {
            results.subject.agent = "optimal".into();
        }
        correct_ending_rounding(&mut solution.metrics, self.outline.metrics());
        let exactly = |value| Estimate { estimate: Some(value), ci_low: Some(value), ci_high: Some(value), sd: None };
        let metrics = solution.metrics.into_iter().map(|(name, value)| (name, exactly(value))).collect();
        let case = Case::exact(Case::BASE.into(), results.subject.agent.clone(), metrics);
        results.warnings.extend(solution.warnings);
        Ok(Results {
            cases: vec![case],
            tables: solution.tables,
            digits: solution.digits,
            distributions: distributions(solution.spreads),
            ..results
        })
    }
}

/// Corrects rounding errors in the probability of an ending that is within 1e-9 of 1.
///
/// Rounding can leave a certain ending just off 1, and can take a nearly certain one to 1. Whether the other endings
/// can happen at all is known exactly, so the likeliest is set to 1 minus their sum. If some endings have no value, the
/// likeliest is kept below 1.
fn correct_ending_rounding(values: &mut [(String, f64)], metrics: &Metrics) {
    let is_ending = |name: &str| metrics.iter().any(|metric| metric.name == name && metric.measure == Measure::Ending);
    let mut endings: Vec<_> = values.iter_mut().filter(|(name, _)| is_ending(name)).map(|(_, value)| value).collect();
    let are_all_known = endings.len() == metrics.iter().filter(|it| it.measure == Measure::Ending).count();
    endings.sort_by(|a, b| b.total_cmp(a));
    if let Some((likeliest, others)) = endings.split_first_mut().filter(|(first, _)| (***first - 1.0).abs() < 1e-9) {
        let rest: f64 = others.iter().map(|chance| **chance).sum();
        let settled = if are_all_known { 1.0 - rest } else { **likeliest };
        **likeliest = if are_all_known && rest == 0.0 { 1.0 } else { settled.min(1f64.next_down()) };
    }
}
