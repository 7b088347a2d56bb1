//! A request that has been checked, and is ready to be played.

use super::Watcher;
use super::check::Check;
use super::compare::Compare;
use super::exact::{Odds, Solve};
use super::outline::Terms;
use super::replay::Replay;
use super::report::Report;
use super::request::{Options, Question, Request};
use super::run::Run;
use super::sensitivity::Sensitivity;
use super::sweep::Sweep;
use super::tune::Tune;
use crate::error::{Error, Place, Result};
use crate::results::{Results, Shard};
use crate::scenario::Scenario;

/// One kind of question, planned.
pub(super) trait Experiment: Send {
    fn play(self: Box<Self>, watcher: &Watcher<'_>) -> Result<Results>;

    /// The share of the trials that it will play, if not all.
    fn shard(&self) -> Option<Shard> {
        None
    }
}

pub struct Plan {
    /// The first scenario, with the options laid over it.
    pub scenario: Scenario,
    /// Settings that can have no effect.
    pub cautions: Vec<Error>,
    command_line: String,
    experiment: Box<dyn Experiment>,
}

impl Plan {
    pub fn of(request: &Request) -> Result<Self> {
        let terms = &Terms::of(&request.options)?;
        let scenarios = request.scenarios.iter().map(|scenario| with_options(scenario, &request.options));
        let scenarios = scenarios.collect::<Result<Vec<_>>>()?;
        let scenario = &scenarios[0];
        let experiment: Box<dyn Experiment> = match &request.question {
            Question::Run => Box::new(Run::plan(scenario, terms)?),
            Question::Compare { variant, across } => Box::new(Compare::plan(&scenarios, variant, across, terms)?),
            Question::Sweep { vary } => Box::new(Sweep::plan(scenario, vary, terms)?),
            Question::Tune { vary, target, across } => Box::new(Tune::plan(scenario, vary, target, across, terms)?),
            Question::Sensitivity { origin } => Box::new(Sensitivity::plan(scenario, origin, terms)?),
            Question::Check { across } => Box::new(Check::plan(&scenarios, across, terms)?),
            Question::Report => Box::new(Report::plan(scenario, terms)?),
            Question::Replay(which) => Box::new(Replay::plan(scenario, which, terms)?),
            Question::Odds => Box::new(Odds::plan(scenario, terms)?),
            Question::Solve { optimal } => Box::new(Solve::plan(scenario, *optimal, terms)?),
        };
        Ok(Self {
            scenario: scenario.clone(),
            cautions: scenarios.iter().flat_map(Scenario::idle_settings).collect(),
            command_line: request.command_line(),
            experiment,
        })
    }

    pub fn shard(&self) -> Option<Shard> {
        self.experiment.shard()
    }

    /// After a stop the results are partial, and may be empty.
    pub fn play(self, watcher: &Watcher<'_>) -> Result<Results> {
        Ok(Results { reproduce: self.command_line, ..self.experiment.play(watcher)? })
    }
}

fn with_options(scenario: &Scenario, options: &Options) -> Result<Scenario> {
    let mut scenario = scenario.clone();
    options.set.iter().try_for_each(|change| scenario.set_flag("--set", change))?;
    for (flag, key, value) in [
        ("--trials", "run.trials", &options.trials),
        ("--precision", "run.precision", &options.precision),
        ("--seed", "run.seed", &options.seed),
    ] {
        if let Some(value) = value {
            scenario.set_typed(key, None, &Place::new(flag, value.trim()))?;
        }
    }
    scenario.validate()?;
    Ok(scenario)
}
