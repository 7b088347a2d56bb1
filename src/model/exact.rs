//! Answers that are worked out, not sampled.

use std::hash::Hash;

use indexmap::IndexMap;

use super::{Metric, Outcome};
use crate::engine::{Control, Measure, Stopped};
use crate::error::Error;
use crate::fraction::Scale;

/// A table of exact figures.
#[derive(Clone, Debug, PartialEq)]
pub struct ExactTable {
    pub name: String,
    pub title: String,
    pub unit: String,
    pub is_probability: bool,
    pub row_title: String,
    pub rows: Vec<String>,
    pub column_title: String,
    pub columns: Vec<String>,
    /// Row by row.
    pub values: Vec<Option<f64>>,
    /// Where the scenario's own roll is: in a row, in a column, or where the two meet.
    pub own_row: Option<usize>,
    pub own_column: Option<usize>,
}

impl ExactTable {
    /// Probabilities, by the positions of their row and column.
    pub fn odds(
        name: &str,
        title: &str,
        rows: (&str, Vec<String>),
        columns: (&str, Vec<String>),
        odds: impl Fn(usize, usize) -> f64,
    ) -> Self {
        let width = columns.1.len();
        // Long sums of probabilities miss 1, and each other, in the last digit or two.
        let tidy = |chance: f64| if (chance - 1.0).abs() < 1e-13 { 1.0 } else { chance + 0.0 };
        Self {
            name: name.to_owned(),
            title: title.to_owned(),
            unit: "Chance".to_owned(),
            is_probability: true,
            values: (0..rows.1.len() * width).map(|index| Some(tidy(odds(index / width, index % width)))).collect(),
            row_title: rows.0.to_owned(),
            rows: rows.1,
            column_title: columns.0.to_owned(),
            columns: columns.1,
            own_row: None,
            own_column: None,
        }
    }
}

#[derive(Default)]
pub struct Solution {
    pub metrics: Vec<(String, f64)>,
    pub tables: Vec<ExactTable>,
    pub spreads: Vec<Spread>,
    pub warnings: Vec<String>,
    /// How many digits of each figure are sure, where something was left out that limits them.
    pub digits: Option<u8>,
}

/// The exact odds of a metric, a roll or an expression.
pub struct Spread {
    pub name: String,
    /// Each value with its chance, from the lowest.
    pub outcomes: Vec<(i64, f64)>,
    pub scale: Scale,
    /// What each is called, unless they are numbers.
    pub words: Vec<String>,
    /// Whether values of negligible chance may be missing below, and above.
    pub gaps: [bool; 2],
}

#[derive(Debug)]
pub enum Unsolved {
    Refused(Error),
    Stopped,
}

impl From<Stopped> for Unsolved {
    fn from(_: Stopped) -> Self {
        Self::Stopped
    }
}

impl From<Error> for Unsolved {
    fn from(error: Error) -> Self {
        Self::Refused(error)
    }
}

impl Unsolved {
    /// A stop is no error, but leaves nothing.
    pub fn settle<T>(result: Result<T, Self>) -> Result<Option<T>, Error> {
        match result {
            Ok(found) => Ok(Some(found)),
            Err(Self::Stopped) => Ok(None),
            Err(Self::Refused(error)) => Err(error),
        }
    }
}

/// Why there is no exact answer, with what to do instead.
pub fn unsolvable(reason: &str) -> Unsolved {
    let error = Error::new(format!("there is no exact answer here, as {reason}"));
    Unsolved::Refused(error.help("`tabletune run SCENARIO --precision 0.001` estimates it as closely as you like"))
}

/// The exact means of a game that goes step by step from `start`.
///
/// `step` lists where a state can lead, with what each way adds to the outcome and its probability. `None` ends a game.
pub fn expected<S: Hash + Eq, O: Outcome>(
    start: S,
    control: &Control,
    mut step: impl FnMut(&S) -> Vec<(Option<S>, O, f64)>,
) -> Result<Solution, Unsolved> {
    const MOST_WORK: usize = 20_000_000;
    let (mut states, mut means, mut row, mut work) =
        (IndexMap::from([(start, 1.0)]), vec![0.0; O::WIDTH], vec![0; O::WIDTH], 0);
    while !states.is_empty() {
        for (state, chance) in std::mem::take(&mut states) {
            for (next, outcome, step_chance) in step(&state) {
                work += 1;
                outcome.write(&mut row);
                means.iter_mut().zip(&row).for_each(|(mean, &gain)| *mean += chance * step_chance * gain as f64);
                if let Some(next) = next {
                    *states.entry(next).or_default() += chance * step_chance;
                }
            }
            control.go_on()?;
            if work > MOST_WORK {
                return Err(unsolvable("there are too many positions to work through"));
            }
        }
    }
    let mean = |(index, metric): (usize, Metric)| match metric.measure {
        Measure::Ratio { of, per, .. } => (means[per] > 0.0).then(|| (metric.name, means[of] / means[per])),
        _ => Some((metric.name, means[index])),
    };
    Ok(Solution { metrics: O::metrics().0.into_iter().enumerate().filter_map(mean).collect(), ..Solution::default() })
}
