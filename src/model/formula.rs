//! Expressions over the metrics in a trial's row.

use super::{LeavesOut, Metric, Metrics};
use crate::dice::NoDice;
use crate::engine::Measure;
use crate::error::{Error, Place, Result};
use crate::fraction::Scale;
use crate::language::formula::{Environment, Output, Text};
use crate::language::types::Type;
use crate::vm::formula::{Evaluator, Formula};

/// A designer's own metric, or the condition of one or of a replay. In it, `/` always keeps the fraction.
pub struct RowFormula {
    formula: Formula,
    /// The names of the metrics that it reads.
    pub inputs: Vec<String>,
    pub scale: Scale,
    /// Whether it is only ever true or false.
    pub is_a_test: bool,
    pub may_divide_by_zero: bool,
}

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
        let known: Vec<_> = self.iter().filter(|it| it.is_of_one_trial()).collect();
        let inputs = known.iter().map(|metric| (metric.name.as_str(), metric.type_in_a_formula())).collect();
        let environment = Environment { inputs, constants: Vec::new(), may_roll: false, divides_exactly: true };
        let formula = Formula::compile(&[Text { text, place }], &environment)
            .map_err(|error| words().find(is_a_summary).map_or(error, no_summary))?;
        let Output { kind, is_a_test, may_divide_by_zero, .. } = formula.outputs[0];
        let inputs = formula.inputs.iter().map(|&input| known[input].name.clone()).collect();
        Ok(RowFormula { formula, inputs, scale: kind.scale(), is_a_test, may_divide_by_zero })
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
        let column = |name: &String| self.iter().position(|it| it.name == *name);
        let columns = formula.inputs.iter().filter_map(column).collect();
        RowReader { metrics: self, columns, evaluator: formula.formula.evaluator() }
    }
}

/// Works out a formula for one row after another.
pub struct RowReader<'a> {
    metrics: &'a Metrics,
    /// The position among the metrics of each of the formula's inputs.
    columns: Vec<usize>,
    evaluator: Evaluator<'a>,
}

impl RowReader<'_> {
    /// `None` if it divides by zero, or names a metric that does.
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
