//! Expressions over the metrics in a trial's row.

use super::{LeavesOut, Metric, Metrics};
use crate::engine::Measure;
use crate::error::{Error, Place, Result};
use crate::language::formula::{Evaluator, Named, RowFormula};

impl Metrics {
    pub fn formula(&self, text: &str, place: Option<&Place>) -> Result<RowFormula> {
        let words = || text.split(|letter: char| !letter.is_alphanumeric() && letter != '_');
        let is_named = |metric: &&Metric| words().any(|word| word.eq_ignore_ascii_case(&metric.name));
        if let Some(metric) = self.iter().filter(|metric| !metric.is_of_one_trial()).find(is_named) {
            return Err(metric.is_of_no_trial().at(place));
        }
        let is_a_summary = |word: &&str| {
            let is_a_percentile = word.strip_prefix('p').is_some_and(|rank| rank.parse::<u8>().is_ok());
            (is_a_percentile || ["median", "percentile", "mean", "average"].contains(word))
                && self.named(word).is_none()
        };
        let no_summary = |word| {
            let help = "name the count alone: its average and median are shown, and percentiles.csv has more";
            Error::new(format!("an expression is about one trial, so it has no `{word}`")).at(place).help(help)
        };
        let known = self.iter().filter(|it| it.is_of_one_trial()).map(|it| Named {
            name: &it.name,
            is_a_rate: it.is_percent(),
            scale: it.scale,
        });
        RowFormula::compile(text, place, &Vec::from_iter(known))
            .map_err(|error| words().find(is_a_summary).map_or(error, no_summary))
    }

    /// A metric's value in a trial's row, unless that trial is left out of it.
    pub fn value_in(&self, row: &[i64], metric: usize) -> Option<i64> {
        match self[metric].measure {
            Measure::Rate | Measure::Ending | Measure::Mean => Some(row[metric]),
            Measure::Given { of, .. } => (row[of + 1] != 0).then_some(row[of]),
            Measure::Ratio { .. } => None,
        }
    }

    /// The formula must name only metrics that are among these.
    pub fn reader<'a>(&'a self, formula: &'a RowFormula) -> RowReader<'a> {
        let inputs = formula.inputs.iter().filter_map(|name| self.iter().position(|it| it.name == *name)).collect();
        RowReader { metrics: self, inputs, evaluator: formula.evaluator() }
    }
}

/// Works out a formula for one row after another.
pub struct RowReader<'a> {
    metrics: &'a Metrics,
    inputs: Vec<usize>,
    evaluator: Evaluator<'a>,
}

impl RowReader<'_> {
    /// `None` if it divides by zero, or names a metric that does.
    pub fn of(&mut self, row: &[i64]) -> Result<Option<i64>> {
        let values = self.inputs.iter().map(|&input| self.metrics.value_in(row, input));
        if values.clone().any(|value| value.is_none()) { Ok(None) } else { self.evaluator.of(values.flatten()) }
    }
}

impl Metric {
    /// Whether an expression may name it.
    pub fn is_of_one_trial(&self) -> bool {
        self.is_counted() || self.leaves_out == LeavesOut::DivisionsByZero
    }

    pub fn is_of_no_trial(&self) -> Error {
        Error::new(match self.measure {
            Measure::Given { .. } => format!("`{}` has a `given`, so not every trial has a value of it", self.name),
            _ => format!("`{}` is a ratio over all trials, so no single trial has one", self.name),
        })
    }
}
