//! Compiles and evaluates a user's expression over the metrics of one trial, such as `win and turns < 10`.

use super::{LeavesOut, Metric, Metrics};
use crate::dice::NoDice;
use crate::engine::Measure;
use crate::error::{Error, Place, Result};
use crate::fraction::Scale;
use crate::language::formula::{Environment, Output, Text};
use crate::language::types::Type;
use crate::vm::formula::{Evaluator, Formula};

/// A compiled expression: a designer's own metric, the condition of such a metric, or the condition that picks a trial
/// to replay. Its `/` is fractional division, never integer division.
pub struct RowFormula {
    formula: Formula,
    /// The names of the metrics that it reads.
    pub inputs: Vec<String>,
    pub scale: Scale,
    /// Whether the expression is boolean.
    pub is_a_test: bool,
    pub may_divide_by_zero: bool,
}

impl Metrics {
    /// Compiles `text`, which may name only metrics that have a value in a single trial.
    pub fn formula(&self, text: &str, place: Option<&Place>) -> Result<RowFormula> {
        let words = || text.split(|letter: char| !letter.is_alphanumeric() && letter != '_');
        let is_named = |metric: &&Metric| words().any(|word| word.eq_ignore_ascii_case(&metric.name));
        if let Some(metric) = self.iter().filter(|metric| !metric.is_per_trial()).find(is_named) {
            return Err(metric.not_per_trial_error().at(place));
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
        let known: Vec<_> = self.iter().filter(|it| it.is_per_trial()).collect();
        let inputs = known.iter().map(|metric| (metric.name.as_str(), metric.type_in_a_formula())).collect();
        let environment = Environment { inputs, constants: Vec::new(), may_roll: false, divides_exactly: true };
        let formula = Formula::compile(&[Text { text, place }], &environment)
            .map_err(|error| words().find(is_a_summary).map_or(error, no_summary))?;
        let Output { kind, is_a_test, may_divide_by_zero, .. } = formula.outputs[0];
        let inputs = formula.inputs.iter().map(|&input| known[input].name.clone()).collect();
        Ok(RowFormula { formula, inputs, scale: kind.scale(), is_a_test, may_divide_by_zero })
    }

    /// A metric's value in one trial's row. `None` for a ratio, or if the trial is excluded from the metric.
    pub fn value_in(&self, row: &[i64], metric: usize) -> Option<i64> {
        match self[metric].measure {
            Measure::Rate | Measure::Ending | Measure::Mean | Measure::Share => Some(row[metric]),
            Measure::Given { of, .. } => (row[of + 1] != 0).then_some(row[of]),
            Measure::Ratio { .. } | Measure::Grouped { .. } | Measure::Gap { .. } => None,
        }
    }

    /// Creates an evaluator of `formula` for rows of these metrics. Every metric that the formula names must be in this
    /// list.
    pub fn reader<'a>(&'a self, formula: &'a RowFormula) -> RowReader<'a> {
        let column = |name: &String| self.iter().position(|it| it.name == *name);
        let columns = formula.inputs.iter().filter_map(column).collect();
        RowReader { metrics: self, columns, evaluator: formula.formula.evaluator() }
    }
}

/// Evaluates one formula on many rows, reusing its memory.
pub struct RowReader<'a> {
    metrics: &'a Metrics,
    /// The position among the metrics of each of the formula's inputs.
    columns: Vec<usize>,
    evaluator: Evaluator<'a>,
}

impl RowReader<'_> {
    /// Evaluates the formula on `row`. `None` if the formula divides by zero, or names a metric that did.
    pub fn of(&mut self, row: &[i64]) -> Result<Option<i64>> {
        let values = self.columns.iter().map(|&column| self.metrics.value_in(row, column));
        if values.clone().any(|value| value.is_none()) {
            return Ok(None);
        }
        match self.evaluator.evaluate(values.flatten(), &mut NoDice) {
            Ok(outputs) => Ok(Some(outputs[0])),
            Err((_, trap)) if trap.is_a_division_by_zero() => Ok(None),
            Err(halt) => Err(self.evaluator.error(halt)),
        }
    }
}

impl Metric {
    fn type_in_a_formula(&self) -> Type {
        match self.scale {
            _ if self.is_percent() => Type::Truth,
            Scale::Whole => Type::Number,
            Scale::Billionths => Type::Fraction,
        }
    }

    /// Whether the metric is defined for a single trial, so that an expression may name it.
    pub fn is_per_trial(&self) -> bool {
        self.is_counted() || self.leaves_out == LeavesOut::DivisionsByZero
    }

    /// The error for naming this metric in an expression when it is not defined for a single trial.
    pub fn not_per_trial_error(&self) -> Error {
        Error::new(match self.measure {
            Measure::Given { .. } => format!("`{}` has a `given`, so not every trial has a value of it", self.name),
            Measure::Ratio { .. }
            | Measure::Grouped { .. }
            | Measure::Gap { .. }
            | Measure::Rate
            | Measure::Ending
            | Measure::Mean
            | Measure::Share => {
                format!("`{}` is a ratio over all trials, so no single trial has one", self.name)
            }
        })
    }
}
