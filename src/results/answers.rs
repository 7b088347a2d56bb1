//! What the experiments beyond a plain run conclude.

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};
use serde_with::{As, Same};

use super::stored;
use crate::params::{Origin, Section};
use crate::stats::{Difference, Estimate};

/// A case against its baseline.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Comparison {
    pub case: String,
    pub baseline: String,
    /// With p-values adjusted over the cases.
    #[serde(with = "As::<IndexMap<Same, stored::Difference>>")]
    pub metrics: IndexMap<String, Difference>,
}

/// One axis of a grid.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Varied {
    pub key: String,
    pub values: Vec<String>,
}

impl Varied {
    pub fn is_numeric(&self) -> bool {
        self.values.iter().all(|value| value.parse().is_ok_and(f64::is_finite))
    }
}

/// A parameter moved by one step, in the case of that name.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Step {
    pub case: String,
    pub key: String,
    #[serde(with = "stored::Origin")]
    pub origin: Origin,
    #[serde(default, with = "stored::Section")]
    pub section: Section,
    pub from: String,
    pub to: String,
}

/// From best to worst.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, strum::Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Judgement {
    Holds,
    Undecided,
    Fails,
}

/// An expectation, as it stood when it was decided.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Checked {
    pub case: String,
    pub metric: String,
    pub min: Option<f64>,
    pub max: Option<f64>,
    /// With a 99.5% interval.
    #[serde(with = "stored::Estimate")]
    pub estimate: Estimate,
    pub trials: u64,
    pub judgement: Judgement,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Tuning {
    pub targets: Vec<Target>,
    /// Under all conditions at once; or the first condition's, if each was tuned by itself.
    pub best: Setting,
    /// By their cases' labels.
    pub runners_up: Vec<String>,
    /// The best for each condition on its own.
    pub by_condition: Vec<Setting>,
    /// Whether those are what was asked for.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub each: bool,
    /// The scenario with the best setting, in TOML.
    pub scenario: String,
}

/// A target: a band, which may be open at one end, or a point if both ends are the same.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Target {
    pub metric: String,
    pub low: Option<f64>,
    pub high: Option<f64>,
}

/// A winner, and whether fresh trials confirmed that it meets the targets.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Setting {
    pub label: String,
    pub condition: String,
    pub judgement: Judgement,
    /// The label of the next setting, if the step to that passes over the target.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub beyond: Option<String>,
}

impl Setting {
    pub fn verdict(&self) -> &'static str {
        match self.judgement {
            Judgement::Holds => "met",
            Judgement::Undecided => "too close to call",
            Judgement::Fails if self.beyond.is_some() => "stepped over",
            Judgement::Fails => "not met",
        }
    }
}

/// One machine's share of an experiment.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Shard {
    /// From 1.
    pub number: u64,
    pub of: u64,
    /// For each case, in all shards together.
    pub trials: u64,
}

impl Shard {
    /// The numbers of its own trials.
    pub fn share(self) -> std::ops::Range<u64> {
        let edge = |shards: u64| (u128::from(self.trials) * u128::from(shards) / u128::from(self.of)) as u64;
        edge(self.number - 1)..edge(self.number)
    }
}

/// The experiments that a report adds to its run.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Part {
    /// Every agent against the scenario's own.
    Ladder,
    Variants,
    /// A step in each key of the game.
    Rules,
    /// A step in each of the fixed agent's choices.
    Choices,
    /// The party without each of its members in turn.
    Removals,
    /// A step in each ruling for the best agent, if that is not the scenario's own.
    Rulings,
    /// The best agent on both sides of an opposed game.
    Seats,
    /// The party without each thing that a seat brings.
    Builds,
}
