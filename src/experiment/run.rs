//! `run`: what happens?

use super::Lab;
use super::candidate::Candidate;
use super::lab::{Plan, UNWATCHED, Watch};
use crate::error::Result;
use crate::results::{Command, Results};
use crate::scenario::Scenario;

pub const DEFAULT_TRIALS: u64 = 1_000_000;

pub struct Run {
    plan: Plan,
    base: Candidate,
}

impl Run {
    pub fn plan(scenario: &Scenario, lab: &Lab) -> Result<Self> {
        Self::within(Command::Run, scenario, DEFAULT_TRIALS, lab)
    }

    pub(super) fn within(command: Command, scenario: &Scenario, default_trials: u64, lab: &Lab) -> Result<Self> {
        let (mut plan, simulation) = (lab.plan(command, scenario, default_trials)?, scenario.simulation()?);
        (plan.results.charts, plan.results.warnings) = (simulation.views(), simulation.remarks());
        Ok(Self { plan, base: Candidate::base(scenario) })
    }

    /// The number of the first trial that will be played.
    pub fn first_trial(&self, lab: &Lab) -> u64 {
        self.plan.results.shard.map_or(0, |shard| lab.share(shard.trials).start)
    }

    pub fn play(self, lab: &Lab) -> Result<Results> {
        self.play_watched(lab, UNWATCHED)
    }

    pub fn play_watched(self, lab: &Lab, watch: Watch<'_>) -> Result<Results> {
        let (tallies, is_precise) = lab.play(&self.plan, std::slice::from_ref(&self.base), watch)?;
        let mut results = self.plan.results;
        results.cases = tallies.into_iter().map(|tally| self.base.case(&results.metrics, tally)).collect();
        Ok(lab.finish(results, is_precise))
    }
}
