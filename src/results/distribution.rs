//! The exact odds of one expression, as `dice` found them.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::stored;
use crate::engine::MAX_VALUE;
use crate::fraction::Scale;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Distribution {
    pub expression: String,
    /// Words have neither.
    pub mean: Option<f64>,
    pub sd: Option<f64>,
    /// Whether rare results may be left out.
    pub is_cut: bool,
    /// Numbers from the lowest, or words in their order.
    pub outcomes: Vec<Outcome>,
    /// What those numbers count.
    #[serde(default, skip_serializing_if = "stored::is_default", with = "stored::Scale")]
    pub scale: Scale,
}

/// A chance is 1 only if it is certain, and is never 0.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Outcome {
    pub value: Value,
    pub probability: f64,
    /// Only for a number.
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
    /// Words count as 0.
    pub fn number(&self) -> i64 {
        if let Value::Number(number) = self.value { number } else { 0 }
    }
}

impl Distribution {
    /// The most that the results which are left out add up to.
    pub const TAILS: f64 = 1e-12;

    /// One of its results, with all its digits.
    pub fn show(&self, value: &Value) -> String {
        if let Value::Number(number) = value { self.scale.show(*number) } else { value.to_string() }
    }

    pub fn is_of_numbers(&self) -> bool {
        self.outcomes.iter().all(|outcome| matches!(outcome.value, Value::Number(_)))
    }

    pub fn is_a_test(&self) -> bool {
        self.outcomes.iter().all(|outcome| matches!(outcome.value, Value::Truth(_)))
    }

    /// The position of the first outcome that is this number or more.
    pub fn place_of(&self, number: i64) -> usize {
        self.outcomes.partition_point(|outcome| outcome.number() < number)
    }

    /// Of the outcomes at these positions.
    pub fn chance(&self, places: Range<usize>) -> f64 {
        let is_certain = places.len() == self.outcomes.len() && !self.is_cut;
        let sum = self.outcomes[places].iter().fold(0.0, |sum, outcome| sum + outcome.probability);
        if is_certain { 1.0 } else { sum.min(1f64.next_down()) }
    }

    /// The position of the lowest result that this share of rolls is at or below.
    pub fn percentile(&self, share: f64) -> usize {
        let mut so_far = 0.0;
        let is_reached = |outcome: &Outcome| {
            so_far += outcome.probability;
            so_far >= share - Self::TAILS
        };
        self.outcomes.iter().position(is_reached).unwrap_or(self.outcomes.len() - 1)
    }

    pub(super) fn is_sound(&self) -> bool {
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
