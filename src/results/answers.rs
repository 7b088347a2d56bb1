//! The stored results that are specific to one kind of experiment: comparisons, sweeps, sensitivity steps, checks,
//! tunings, shards and the parts of a report.

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};
use serde_with::{As, Same};

use super::stored;
use crate::params::{Origin, Section};
use crate::stats::{Difference, Estimate};

/// The paired differences between a case and its baseline.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Comparison {
    pub case: String,
    pub baseline: String,
    /// The difference in each metric. The p-values have Holm's correction for the number of cases.
    #[serde(with = "As::<IndexMap<Same, stored::Difference>>")]
    pub metrics: IndexMap<String, Difference>,
}

/// One axis of a parameter grid: a key and the values that it takes.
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

/// One step of a sensitivity analysis: the case named `case` changes `key` from `from` to `to`.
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

/// Whether an estimate meets its bounds. The variants are ordered from best to worst.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, strum::Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Judgement {
    Holds,
    Undecided,
    Fails,
}

/// The result of checking one expectation, with the estimate at the time of the decision.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Checked {
    pub case: String,
    pub metric: String,
    pub min: Option<f64>,
    pub max: Option<f64>,
    /// The estimate, with a 99.5% interval.
    #[serde(with = "stored::Estimate")]
    pub estimate: Estimate,
    pub trials: u64,
    pub judgement: Judgement,
}

/// The result of `tune`: the parameter settings that come closest to the targets.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Tuning {
    pub targets: Vec<Target>,
    /// The best setting over all conditions together. If `each` is true, the best setting for the first condition.
    pub best: Setting,
    /// The case labels of the next best settings.
    pub runners_up: Vec<String>,
    /// The best for each condition on its own.
    pub by_condition: Vec<Setting>,
    /// Whether the user asked for each condition to be tuned separately (`--each`).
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

/// A winning setting, and whether fresh trials confirmed that it meets the targets.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Setting {
    pub label: String,
    pub condition: String,
    pub judgement: Judgement,
    /// The label of the neighbouring setting, if the target lies between that setting and this one.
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

/// One machine's share of an experiment: shard `number` out of `of`.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Shard {
    /// Counted from 1.
    pub number: u64,
    pub of: u64,
    /// The trials of each case, in all shards together.
    pub trials: u64,
}

impl Shard {
    /// The range of trial numbers that this shard plays.
    pub fn share(self) -> std::ops::Range<u64> {
        let edge = |shards: u64| (u128::from(self.trials) * u128::from(shards) / u128::from(self.of)) as u64;
        edge(self.number - 1)..edge(self.number)
    }
}

/// The experiments that a report adds to its run.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Part {
    /// Every agent compared with the scenario's own agent.
    Ladder,
    Variants,
    /// A game file that extends other rules, and then those rules alone.
    HouseRule,
    /// A sensitivity analysis of the game's keys.
    Rules,
    /// A sensitivity analysis of the fixed agent's choices.
    Choices,
    /// The party without each of its members in turn.
    Removals,
    /// A sensitivity analysis of the rulings under the best agent, if that is not the scenario's own agent.
    Rulings,
    /// The best agent on both sides of an opposed game.
    Seats,
    /// The party without each of its roles and perks in turn.
    Builds,
}
