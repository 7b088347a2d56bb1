//! The stored results of `playtests`: real sessions, and how well each agent's play fits them.

use serde::{Deserialize, Serialize};

use super::stored;
use crate::stats::Estimate;

/// A session is unusual, and a difference is believed, if chance alone would give one as large no more often than this.
pub const CHANCE: f64 = 0.05;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Playtests {
    /// The sheet's name, as it was given.
    pub file: String,
    /// The metrics that the sheet has. The lists of values below follow this one.
    pub metrics: Vec<String>,
    /// The mean of each over the sessions.
    pub means: Vec<SheetMean>,
    /// The keys that the sheet sets, and the headings of the columns that were not read.
    pub keys: Vec<String>,
    pub ignored: Vec<String>,
    pub sessions: Vec<Session>,
    /// The trials that each agent played under each of the sheet's settings.
    pub trials: u64,
    /// The scenario's own agent comes first.
    pub fits: Vec<Fit>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct SheetMean {
    pub sessions: u64,
    #[serde(with = "stored::Estimate")]
    pub mean: Estimate,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Session {
    /// Its row, as a spreadsheet numbers it.
    pub row: usize,
    /// `None` for an empty cell.
    pub values: Vec<Option<f64>>,
    /// The share of the scenario's own agent's trials that are lower, plus half of those that are equal.
    pub percentiles: Vec<Option<f64>>,
    /// The share of those trials that are at least as extreme, in any of the metrics that the session has.
    pub rarity: f64,
}

/// How one agent's play compares with the sessions.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Fit {
    /// Empty in a game with no choices.
    pub agent: String,
    pub metrics: Vec<MetricFit>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct MetricFit {
    /// The model's mean and standard deviation, under the sessions' settings. `None` if it never has the metric.
    pub mean: Option<f64>,
    pub sd: f64,
    /// How far the sessions' percentiles lie above the middle, in standard errors.
    pub z: f64,
    /// It allows for the number of metrics.
    pub p_value: f64,
}

impl Session {
    pub fn is_unusual(&self) -> bool {
        self.rarity <= CHANCE
    }
}

impl MetricFit {
    pub fn disagrees(&self) -> bool {
        self.p_value <= CHANCE
    }
}

impl Fit {
    pub fn is_ruled_out(&self) -> bool {
        self.metrics.iter().any(MetricFit::disagrees)
    }

    /// The lower, the more like the sessions.
    pub fn distance(&self) -> f64 {
        self.metrics.iter().map(|it| it.z * it.z).sum()
    }
}
