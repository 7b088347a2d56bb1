//! Reads a trial's row of metrics from its ending and its globals, and checks each value against its limit.

use super::program::{Counts, Mode, Program};
use super::types::Type;
use crate::error::{Error, Result};
use crate::fraction::Scale;

impl Program {
    /// Appends a value to `row` for each of the mode's figures except the ratios. `value_of` gives the value of a
    /// global.
    ///
    /// `ended` is `None` if the trial is not over, and `Some(None)` if it finished without an `end`. `is_whole_trial`
    /// is false if the values are only the gains of one step of a trial, to which no limit applies.
    #[inline]
    pub fn measure(
        &self,
        mode: &Mode,
        ended: Option<Option<usize>>,
        is_whole_trial: bool,
        value_of: impl Fn(usize) -> i64,
        row: &mut Vec<i64>,
    ) -> Result<()> {
        if ended == Some(None) && mode.figures.iter().any(|&figure| self.figures[figure].counts == Counts::Ending) {
            let diagnostic = mode.name.span.error("the trial came to the end of this `play` without an ending");
            let help = "where a `play` has endings, every trial needs one: add an `end` as its last line";
            return Err(diagnostic.help(help).into_error(&self.sources));
        }
        let start = row.len();
        for &figure in &mode.figures {
            match self.figures[figure].counts {
                Counts::Ending => row.push((ended == Some(Some(figure))).into()),
                Counts::Global(global) => match value_of(global) {
                    value @ (0 | 1) => row.push(value),
                    value
                        if !self.is_a_rate(global) && (!is_whole_trial || self.is_within_its_limit(global, value)) =>
                    {
                        row.push(value)
                    }
                    value => {
                        row.truncate(start);
                        return Err(self.limit_error(global, value));
                    }
                },
                Counts::Ratio(..) => {}
            }
        }
        Ok(())
    }

    /// Whether the metric is true or false in each trial, so that its mean is a rate.
    pub fn is_a_rate(&self, global: usize) -> bool {
        self.types.get(self.globals[global].type_id) == Type::Truth
    }

    /// The unit of a figure's stored values. A ratio has no stored values, as it is computed from its two parts.
    pub fn scale_of_figure(&self, figure: usize) -> Scale {
        match self.figures[figure].counts {
            Counts::Global(global) => self.scale_of(global),
            Counts::Ending | Counts::Ratio(..) => Scale::Whole,
        }
    }

    pub fn scale_of(&self, global: usize) -> Scale {
        self.types.get(self.globals[global].type_id).scale()
    }

    #[inline]
    pub fn is_within_its_limit(&self, global: usize, value: i64) -> bool {
        value.unsigned_abs() <= Scale::Whole.limit() as u64
            || value.unsigned_abs() <= self.scale_of(global).limit() as u64
    }

    /// The error for a metric that ended past its limit, or for a rate that ended at neither 0 nor 1.
    #[cold]
    pub fn limit_error(&self, global: usize, value: i64) -> Error {
        let (name, scale) = (&self.globals[global].name, self.scale_of(global));
        let cause = match (self.is_a_rate(global), scale) {
            (true, _) => "but it started as true or false, which makes it a rate".to_owned(),
            (_, Scale::Whole) => format!("past the limit of {} for a metric", scale.limit_in_words()),
            (_, Scale::Billionths) => {
                format!("past the limit of {} for a metric that is a fraction", scale.limit_in_words())
            }
        };
        name.span.error(format!("`{}` ended at {}, {cause}", name.text, scale.show(value))).into_error(&self.sources)
    }
}
