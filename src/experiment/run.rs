//! The `run` command: plays one scenario many times, and estimates each metric with a confidence interval.

use super::Watcher;
use super::candidate::Candidate;
use super::outline::{CheckedOptions, DEFAULT_TRIALS, Outline};
use super::paired_sampler::PairedSampler;
use super::plan::Experiment;
use crate::error::Result;
use crate::model::View;
use crate::results::{Command, Results, Shard};
use crate::scenario::Scenario;

pub struct Run {
    pub outline: Outline,
    pub base: Candidate,
    /// The charts that the game wants drawn.
    views: Vec<View>,
}

impl Run {
    pub fn plan(scenario: &Scenario, options: &CheckedOptions) -> Result<Self> {
        Self::from_outline(Outline::new(Command::Run, scenario, DEFAULT_TRIALS, options)?)
    }

    /// Plans a run of the outline's scenario.
    pub fn from_outline(outline: Outline) -> Result<Self> {
        let (binding, base) = (outline.scenario.bind()?, Candidate::base(&outline.scenario));
        Ok(Self {
            outline: Outline { warnings: outline.scenario.remarks(&*binding), ..outline },
            base,
            views: binding.views(),
        })
    }

    /// Returns this run with `base` as its case, and with no charts.
    pub fn with_base(self, base: Candidate) -> Self {
        Self { base, views: Vec::new(), ..self }
    }

    pub fn results(&self, watcher: &Watcher<'_>) -> Result<Results> {
        let mut sampler = PairedSampler::new(std::slice::from_ref(&self.base), watcher);
        let is_precise = sampler.play(&self.outline)?;
        let results =
            Results { cases: sampler.into_cases().collect(), charts: self.views.clone(), ..self.outline.results() };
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

    fn size_sample(&self) -> Option<(usize, &Outline, Candidate)> {
        Some((1, &self.outline, self.base.clone()))
    }
}
