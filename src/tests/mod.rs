//! Tests that span modules, and the helpers that all tests share.

mod any_game;
mod intervals;
mod layers;
mod peers;
pub mod suite;

use crate::engine::Control;
use crate::error::Result;
use crate::experiment::{self, Question, Request, Watcher};
use crate::model::Simulation;
use crate::native::{HOST, REGISTRY};
use crate::results::Results;
use crate::scenario::Scenario;

impl Scenario {
    /// Loads a built-in scenario and applies the changes, each written as it would be after `--set`.
    pub fn with(built_in: &str, changes: &[&str]) -> Self {
        Self::load(&REGISTRY, built_in).unwrap().changed(changes)
    }

    pub fn changed(&self, changes: &[&str]) -> Self {
        let mut scenario = self.clone();
        changes.iter().for_each(|change| scenario.set_flag("--set", change).unwrap_or_else(|error| panic!("{error}")));
        scenario
    }

    pub fn simulation(&self) -> Simulation {
        Simulation::learn(self.bind().unwrap(), &Control::new(HOST, None)).unwrap()
    }

    pub fn ask(&self, question: Question) -> Result<Results> {
        experiment::answer(&Request::new(question, self.clone()), &Watcher::new(&Control::new(HOST, None)))
    }

    pub fn run(&self, trials: u64) -> Results {
        self.changed(&[&format!("run.trials={trials}")]).ask(Question::Run).unwrap()
    }
}

pub fn typed(values: &[&str]) -> Vec<String> {
    values.iter().map(|&value| value.to_owned()).collect()
}
