//! `odds` and `solve`: answers with no sampling.

use std::sync::Arc;

use super::Watcher;
use super::outline::{Outline, Terms};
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
    pub fn plan(scenario: &Scenario, terms: &Terms) -> Result<Self> {
        Ok(Self { outline: Outline::new(Command::Odds, scenario, 0, terms)?, binding: scenario.bind()? })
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

fn distributions(spreads: Vec<Spread>) -> Vec<Distribution> {
    let fits =
        |spread: &Spread| spread.outcomes.iter().all(|(value, _)| value.unsigned_abs() <= spread.scale.limit() as u64);
    spreads.into_iter().filter(fits).map(super::dice::stored).collect()
}

impl Solve {
    pub fn plan(scenario: &Scenario, optimal: bool, terms: &Terms) -> Result<Self> {
        Ok(Self { outline: Outline::new(Command::Solve, scenario, 0, terms)?, binding: scenario.bind()?, optimal })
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
        settle_endings(&mut solution.metrics, self.outline.metrics());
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

/// Rounding errors leave a certain ending a little off 1, and can take a nearly certain one to it. Whether the other
/// endings can happen at all is known exactly, so the likeliest is taken to be what they leave. Without them,
/// nothing is called certain.
fn settle_endings(values: &mut [(String, f64)], metrics: &Metrics) {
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
