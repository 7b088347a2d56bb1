//! `run`: what happens?

use super::Watcher;
use super::candidate::Candidate;
use super::lineup::Lineup;
use super::outline::{DEFAULT_TRIALS, Outline, Terms};
use super::plan::Experiment;
use crate::error::Result;
use crate::model::View;
use crate::results::{Command, Results, Shard};
use crate::scenario::Scenario;

pub struct Run {
    pub outline: Outline,
    pub base: Candidate,
    views: Vec<View>,
}

impl Run {
    pub fn plan(scenario: &Scenario, terms: &Terms) -> Result<Self> {
        Self::within(Outline::new(Command::Run, scenario, DEFAULT_TRIALS, terms)?)
    }

    pub fn within(outline: Outline) -> Result<Self> {
        let (binding, base) = (outline.scenario.bind()?, Candidate::base(&outline.scenario));
        Ok(Self {
            outline: Outline { warnings: outline.scenario.remarks(&*binding), ..outline },
            base,
            views: binding.views(),
        })
    }

    /// Under a name of its own, and with nothing to chart.
    pub fn of(self, base: Candidate) -> Self {
        Self { base, views: Vec::new(), ..self }
    }

    pub fn results(&self, watcher: &Watcher<'_>) -> Result<Results> {
        let mut lineup = Lineup::new(std::slice::from_ref(&self.base), watcher);
        let is_precise = lineup.play(&self.outline)?;
        let results =
            Results { cases: lineup.into_cases().collect(), charts: self.views.clone(), ..self.outline.results() };
        Ok(self.outline.conclude(results, is_precise, watcher.control))
    }
}

impl Experiment for Run {
    fn play(self: Box<Self>, watcher: &Watcher<'_>) -> Result<Results> {
        self.results(watcher)
    }

    fn shard(&self) -> Option<Shard> {
        self.outline.shard
    }

    fn bulk(&self) -> Option<(usize, &Outline, Candidate)> {
        Some((1, &self.outline, self.base.clone()))
    }
}
