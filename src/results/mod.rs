//! What an experiment found: the content of `results.json`, and all that output is made from.
//!
//! These types are a stored format. A field may be added with a default; none may be renamed or removed.

mod case;
mod subject;

use serde::{Deserialize, Serialize};

pub use case::Case;
pub use subject::{Parameter, Subject};

use crate::engine::{Metric, Story, View};
use crate::scenario::Scenario;

/// The newest results format.
pub const FORMAT: u32 = 1;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Results {
    pub format: u32,
    /// Of the program that made them.
    pub version: String,
    pub command: Command,
    /// The command line that makes them again.
    pub reproduce: String,
    pub seed: u64,
    /// Over all cases, including trials that were only searched or screened.
    pub total_trials: u64,
    /// Whether fewer trials were played than asked for.
    pub partial: bool,
    pub subject: Subject,
    /// The base scenario, with every default filled in.
    pub scenario: serde_json::Value,
    pub parameters: Vec<Parameter>,
    pub metrics: Vec<Metric>,
    /// The position of the metric that headlines and charts are about.
    pub headline: usize,
    pub charts: Vec<View>,
    pub cases: Vec<Case>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub replays: Vec<Replay>,
    /// What a reader should know before trusting the figures.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub warnings: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, strum::Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Command {
    Run,
    Replay,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Replay {
    /// Why this trial was picked.
    pub title: String,
    pub trial: u64,
    pub metrics: indexmap::IndexMap<String, i64>,
    pub story: Story,
}

impl Results {
    /// Results about `scenario`, with nothing in them yet.
    pub fn new(command: Command, scenario: &Scenario) -> Self {
        Self {
            format: FORMAT,
            version: env!("CARGO_PKG_VERSION").to_owned(),
            command,
            reproduce: String::new(),
            seed: scenario.seed(),
            total_trials: 0,
            partial: false,
            subject: Subject::of(scenario),
            scenario: scenario.resolved(),
            parameters: Parameter::all(scenario),
            metrics: scenario.metrics(),
            headline: 0,
            charts: Vec::new(),
            cases: Vec::new(),
            replays: Vec::new(),
            warnings: Vec::new(),
        }
    }

    pub fn headline(&self) -> &Metric {
        &self.metrics[self.headline]
    }
}
