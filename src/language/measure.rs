//! From how a trial stands to its figures.

use super::limits::TRACKED;
use super::program::{Counts, Mode, Program};
use super::types::Type;
use crate::error::{Error, Result};

impl Program {
    /// Adds a value to `row` for each of the mode's figures but the ratios. `ended` has the trial's ending, if it is over.
    #[inline]
    pub fn measure(
        &self,
        mode: &Mode,
        ended: Option<Option<usize>>,
        value_of: impl Fn(usize) -> i64,
        row: &mut Vec<i64>,
    ) -> Result<()> {
        if ended == Some(None) && mode.figures.iter().any(|&figure| self.figures[figure].counts == Counts::Ending) {
            let complaint = mode.name.span.says("the trial came to the end of this `play` without an ending");
            let help = "where a `play` has endings, every trial needs one: add an `end` as its last line";
            return Err(complaint.help(help).placed(&self.sources));
        }
        let start = row.len();
        for &figure in &mode.figures {
            match self.figures[figure].counts {
                Counts::Ending => row.push((ended == Some(Some(figure))).into()),
                Counts::Global(global) => match value_of(global) {
                    value @ (0 | 1) => row.push(value),
                    value if value.unsigned_abs() <= TRACKED as u64 && !self.is_a_rate(global) => row.push(value),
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

    #[cold]
    fn misfit(&self, global: usize, value: i64) -> Error {
        let cause = match self.is_a_rate(global) {
            true => "but it started as true or false, which makes it a rate",
            false => "past the limit of ±10^13 for a metric",
        };
        let name = &self.globals[global].name;
        name.span.says(format!("`{}` ended at {value}, {cause}", name.text)).placed(&self.sources)
    }
}
