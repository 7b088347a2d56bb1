//! `odds` and `solve`: answers with no sampling.

use std::sync::Arc;

use super::Watcher;
use super::outline::{Outline, Terms};
use super::plan::Experiment;
use crate::error::Result;
use crate::model::{Binding, Unsolved};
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
    fn play(self: Box<Self>, _: &Watcher<'_>) -> Result<Results> {
        Ok(Results { tables: self.binding.odds(), ..self.outline.results() })
    }
}

impl Solve {
    pub fn plan(scenario: &Scenario, optimal: bool, terms: &Terms) -> Result<Self> {
        Ok(Self { outline: Outline::new(Command::Solve, scenario, 0, terms)?, binding: scenario.bind()?, optimal })
    }
}

impl Experiment for Solve {
    fn play(self: Box<Self>, watcher: &Watcher<'_>) -> Result<Results> {
        let mut results = self.outline.results();
        let solution = match self.binding.solve(self.optimal, watcher.control) {
            Ok(solution) => solution,
            Err(Unsolved::Refused(error)) => return Err(error),
            Err(Unsolved::Stopped) => return Ok(Results { partial: true, ..results }),
        };
        if self.optimal {
            results.subject.agent = "optimal".into();
        }
        let exactly = |value| Estimate { estimate: Some(value), ci_low: Some(value), ci_high: Some(value), sd: None };
        let metrics = solution.metrics.into_iter().map(|(name, value)| (name, exactly(value))).collect();
        let case = Case::exact(Case::BASE.into(), results.subject.agent.clone(), metrics);
        Ok(Results { cases: vec![case], tables: solution.tables, ..results })
    }
}
