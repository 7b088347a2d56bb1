//! The stored form of an exact probability distribution: of a dice expression, a roll in a game file, or a solved
//! metric.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::stored;
use crate::engine::MAX_VALUE;
use crate::fraction::Scale;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Distribution {
    pub expression: String,
    /// `mean` and `sd` are `None` if the outcomes are words.
    pub mean: Option<f64>,
    pub sd: Option<f64>,
    /// Whether the tails may have been truncated, leaving out very unlikely outcomes.
    pub is_cut: bool,
    /// Numbers in ascending order, or words in their own order.
    pub outcomes: Vec<Outcome>,
    /// Whether the numbers are whole or fixed-point fractions.
    #[serde(default, skip_serializing_if = "stored::is_default", with = "stored::Scale")]
    pub scale: Scale,
}

/// One outcome of a distribution. Its probabilities are never rounded to 0, and are 1 only for a certainty.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Outcome {
    pub value: Value,
    pub probability: f64,
    /// The probability of this value or a higher one. `None` unless the value is a number.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub at_least: Option<f64>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, strum::Display)]
#[serde(untagged)]
pub enum Value {
    #[strum(to_string = "{0}")]
    Number(i64),
    #[strum(to_string = "{0}")]
    Truth(bool),
    #[strum(to_string = "{0}")]
    Word(String),
}

impl Outcome {
    /// The value as a stored integer, or 0 if it is not a number.
    pub fn number(&self) -> i64 {
        if let Value::Number(number) = self.value { number } else { 0 }
    }
}

impl Distribution {
    /// An upper bound on the total probability of the outcomes that are left out.
    pub const MOST_TRUNCATED_MASS: f64 = 1e-12;

    /// Formats an outcome's value, with all its digits.
    pub fn show(&self, value: &Value) -> String {
        if let Value::Number(number) = value { self.scale.show(*number) } else { value.to_string() }
    }

    pub fn is_of_numbers(&self) -> bool {
        self.outcomes.iter().all(|outcome| matches!(outcome.value, Value::Number(_)))
    }

    /// Whether every outcome is true or false.
    pub fn is_a_test(&self) -> bool {
        self.outcomes.iter().all(|outcome| matches!(outcome.value, Value::Truth(_)))
    }

    /// The position of the first outcome that is this number or more.
    pub fn place_of(&self, number: i64) -> usize {
        self.outcomes.partition_point(|outcome| outcome.number() < number)
    }

    /// The total probability of the outcomes in this range of indices. It is 1 only for a certainty.
    pub fn chance(&self, indices: Range<usize>) -> f64 {
        let is_certain = indices.len() == self.outcomes.len() && !self.is_cut;
        let sum = self.outcomes[indices].iter().fold(0.0, |sum, outcome| sum + outcome.probability);
        if is_certain { 1.0 } else { sum.min(1f64.next_down()) }
    }

    /// The index of the first outcome at which the cumulative probability reaches `share`.
    pub fn percentile(&self, share: f64) -> usize {
        let mut so_far = 0.0;
        let is_reached = |outcome: &Outcome| {
            so_far += outcome.probability;
            so_far >= share - Self::MOST_TRUNCATED_MASS
        };
        self.outcomes.iter().position(is_reached).unwrap_or(self.outcomes.len() - 1)
    }

    /// Validates a distribution that was read from a file.
    pub(super) fn is_valid(&self) -> bool {
        let is_a_chance = |chance: f64| 0.0 < chance && chance <= 1.0;
        let fits = |it: &Outcome| {
            is_a_chance(it.probability)
                && it.at_least.is_none_or(is_a_chance)
                && it.number().unsigned_abs() <= self.scale.limit() as u64
        };
        let total: f64 = self.outcomes.iter().map(|outcome| outcome.probability).sum();
        (total - 1.0).abs() < 1e-6
            && self.outcomes.iter().all(fits)
            && self.mean.iter().chain(&self.sd).all(|figure| figure.abs() <= 2.0 * MAX_VALUE as f64)
            && (!self.is_of_numbers() || self.outcomes.is_sorted_by(|a, b| a.number() < b.number()))
    }
}
