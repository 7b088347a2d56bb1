//! Types for exact answers, which are computed and not sampled, and a small solver that finds expected values by
//! propagating a Markov chain's state distribution forwards.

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
    /// In row-major order.
    pub values: Vec<Option<f64>>,
    /// The row and the column, if any, that correspond to the scenario's own roll.
    pub own_row: Option<usize>,
    pub own_column: Option<usize>,
}

impl ExactTable {
    /// Builds a table of probabilities from `odds(row, column)`. `rows` and `columns` are each a title and labels.
    pub fn odds(
        name: &str,
        title: &str,
        rows: (&str, Vec<String>),
        columns: (&str, Vec<String>),
        odds: impl Fn(usize, usize) -> f64,
    ) -> Self {
        let width = columns.1.len();
        // Rounding error can leave a sum of probabilities just off 1. Adding 0.0 turns -0.0 into 0.0.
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

/// The exact results for one case.
#[derive(Default)]
pub struct Solution {
    pub metrics: Vec<(String, f64)>,
    pub tables: Vec<ExactTable>,
    pub spreads: Vec<Spread>,
    pub warnings: Vec<String>,
    /// How many digits of each figure are reliable, if the solver dropped unlikely states and so lost accuracy.
    pub digits: Option<u8>,
}

/// The exact probability distribution of a metric, a roll or an expression.
pub struct Spread {
    pub name: String,
    /// Each value with its probability, in ascending order of value.
    pub outcomes: Vec<(i64, f64)>,
    pub scale: Scale,
    /// The names of the values. Empty if the values are numbers.
    pub words: Vec<String>,
    /// Whether the lower tail and the upper tail may have been truncated, dropping values of negligible probability.
    pub gaps: [bool; 2],
}

/// Why solving or learning gave no result: it failed with an error, or the user stopped it.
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
    /// Turns a stop into `Ok(None)`, so that only a real error remains an `Err`.
    pub fn settle<T>(result: Result<T, Self>) -> Result<Option<T>, Error> {
        match result {
            Ok(found) => Ok(Some(found)),
            Err(Self::Stopped) => Ok(None),
            Err(Self::Refused(error)) => Err(error),
        }
    }
}

/// The error that says why there is no exact answer, and suggests simulating instead.
pub fn unsolvable(reason: &str) -> Unsolved {
    let error = Error::new(format!("there is no exact answer here, as {reason}"));
    Unsolved::Refused(error.help("`tabletune run SCENARIO --precision 0.001` estimates it as closely as you like"))
}

/// Computes the exact mean of each metric for a Markov chain that begins at `start`. The state distribution is advanced
/// one step at a time, merging equal states, until every path has ended.
///
/// `step` lists a state's transitions as (next state, amount added to each metric, probability). A next state of `None`
/// ends the game.
pub fn expected<S: Hash + Eq, O: Outcome>(
    start: S,
    control: &Control,
    mut step: impl FnMut(&S) -> Vec<(Option<S>, O, f64)>,
) -> Result<Solution, Unsolved> {
    const MAX_TRANSITIONS: usize = 20_000_000;
    let (mut states, mut means, mut row, mut transitions) =
        (IndexMap::from([(start, 1.0)]), vec![0.0; O::WIDTH], vec![0; O::WIDTH], 0);
    while !states.is_empty() {
        for (state, chance) in std::mem::take(&mut states) {
            for (next, outcome, step_chance) in step(&state) {
                transitions += 1;
                outcome.write(&mut row);
                means.iter_mut().zip(&row).for_each(|(mean, &gain)| *mean += chance * step_chance * gain as f64);
                if let Some(next) = next {
                    *states.entry(next).or_default() += chance * step_chance;
                }
            }
            control.check_stopped()?;
            if transitions > MAX_TRANSITIONS {
                return Err(unsolvable("there are too many positions to work through"));
            }
        }
    }
    let mean = |(index, metric): (usize, Metric)| match metric.measure {
        Measure::Ratio { of, per, .. } => (means[per] > 0.0).then(|| (metric.name, means[of] / means[per])),
        Measure::Grouped { .. } | Measure::Gap { .. } => None,
        Measure::Share | Measure::Rate | Measure::Ending | Measure::Mean | Measure::Given { .. } => {
            Some((metric.name, means[index]))
        }
    };
    Ok(Solution { metrics: O::metrics().0.into_iter().enumerate().filter_map(mean).collect(), ..Solution::default() })
}
