//! From how a trial stands to its figures.

use super::program::{Counts, Mode, Program};
use super::types::Type;
use crate::error::{Error, Result};
use crate::fraction::Scale;

impl Program {
    /// Adds a value to `row` for each of the mode's figures but the ratios. `ended` has the trial's ending, if it is over.
    /// `is_whole_trial` is false where the values are only what one step of the trial gains, which no limit applies to.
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
            let complaint = mode.name.span.error("the trial came to the end of this `play` without an ending");
            let help = "where a `play` has endings, every trial needs one: add an `end` as its last line";
            return Err(complaint.help(help).into_error(&self.sources));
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
                        return Err(self.misfit(global, value));
                    }
                },
                Counts::Ratio(..) => {}
            }
        }
        Ok(())
    }

    pub fn is_a_rate(&self, global: usize) -> bool {
        self.types.get(self.globals[global].type_id) == Type::Truth
    }

    /// A ratio is worked out from its parts, and has no stored values of its own.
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

    #[cold]
    pub fn misfit(&self, global: usize, value: i64) -> Error {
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
