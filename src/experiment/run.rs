//! `run`: what happens?

use std::ops::ControlFlow;

use super::Lab;
use crate::dice::Seed;
use crate::engine::{Batch, Job, Simulation};
use crate::error::Result;
use crate::results::{Case, Command, Results};
use crate::scenario::Scenario;

pub const DEFAULT_TRIALS: u64 = 1_000_000;

pub struct Run {
    scenario: Scenario,
    simulation: Box<dyn Simulation>,
}

impl Run {
    pub fn plan(scenario: &Scenario, _lab: &Lab) -> Result<Self> {
        Ok(Self { scenario: scenario.clone(), simulation: scenario.simulation()? })
    }

    pub fn play(self, lab: &Lab) -> Result<Results> {
        self.play_watched(lab, &|_| ControlFlow::Continue(()))
    }

    pub fn play_watched(self, lab: &Lab, watch: &(dyn Fn(&Batch<'_>) -> ControlFlow<()> + Sync)) -> Result<Results> {
        let mut results = Results::new(Command::Run, &self.scenario);
        results.charts = self.simulation.views();
        results.warnings = self.simulation.remarks();
        let trials = self.scenario.trials().unwrap_or(DEFAULT_TRIALS);
        lab.control.plan(trials);
        let (seed, metrics) = (Seed::new(results.seed), &results.metrics);
        let job = Job { cases: &[self.simulation], metrics, seed, trials: 0..trials, control: &lab.control };
        let case = |tally| Case::new(Case::BASE.into(), self.scenario.agent(), metrics, tally);
        results.cases = job.run_watched(watch).into_iter().map(case).collect();
        Ok(lab.finish(results))
    }
}
