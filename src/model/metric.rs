//! Metrics: what a mode measures in each trial. A trial produces a row of integers, with a column for each *counted*
//! metric. Ratios and conditional metrics are computed from the totals of columns.

use std::borrow::Cow;

use crate::engine::{Layout, Measure, Sample, Tally};
use crate::fraction::Scale;
use crate::stats::{Confidence, Difference, Estimate};

#[derive(Clone, Debug, PartialEq)]
pub struct Metric {
    pub name: String,
    pub meaning: String,
    pub measure: Measure,
    /// Whether the metric's stored integers are whole numbers or fixed-point fractions.
    pub scale: Scale,
    pub leaves_out: LeavesOut,
    /// The direction in which the players optimise this metric. `None` unless the metric is their objective.
    pub goal: Option<Goal>,
    /// The seat that it is of, from 1. A mode has such a metric for every seat that there could be.
    pub seat: Option<usize>,
}

/// Which trials are excluded from a metric. Only a [`Measure::Given`] metric excludes any.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum LeavesOut {
    /// The trials that do not meet the metric's condition, if it has one.
    #[default]
    Unmet,
    /// The trials in which the metric's expression divides by zero.
    DivisionsByZero,
    Both,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Goal {
    Maximise,
    Minimise,
}

/// A mode's metrics. The first is the headline, and the ratios come last.
#[derive(Clone, Debug, PartialEq)]
pub struct Metrics(pub Vec<Metric>);

impl std::ops::Deref for Metrics {
    type Target = [Metric];

    fn deref(&self) -> &[Metric] {
        &self.0
    }
}

impl Metrics {
    pub fn layout(&self) -> Layout {
        Layout::of(self.iter().map(|metric| (metric.measure, metric.scale)))
    }

    pub fn named(&self, name: &str) -> Option<&Metric> {
        self.iter().find(|metric| metric.name == name)
    }

    /// The names of the metrics that have a value in every trial, in the order of their columns.
    pub fn counted(&self) -> impl Iterator<Item = &str> {
        self.iter().filter(|metric| metric.is_counted()).map(|metric| metric.name.as_str())
    }

    pub fn estimate(&self, index: usize, tally: &Tally, confidence: Confidence) -> Estimate {
        Estimate::of(self[index].measure, self.index_in(tally, index), tally, confidence)
    }

    /// The paired difference of a metric between two cases. `case` must have been tallied against `baseline`.
    pub fn difference(&self, index: usize, case: &Tally, baseline: &Tally) -> Difference {
        Difference::of(self[index].measure, self.index_in(case, index), case, baseline)
    }

    /// The per-trial values of a metric. `None` for a ratio, which has no value in a single trial.
    pub fn sample<'a>(&self, index: usize, tally: &'a Tally) -> Option<Cow<'a, Sample>> {
        match self[index].measure {
            Measure::Ratio { .. } | Measure::Grouped { .. } | Measure::Gap { .. } => None,
            Measure::Given { of, .. } => Some(Cow::Owned(tally.given(of))),
            Measure::Rate | Measure::Ending | Measure::Mean | Measure::Share => {
                Some(Cow::Borrowed(&tally.samples[index]))
            }
        }
    }

    /// The index of the gap between the seats, which only a game with seats has.
    pub fn gap(&self) -> Option<usize> {
        self.iter().position(|metric| matches!(metric.measure, Measure::Gap { .. }))
    }

    /// The index of the metric that counts the seats.
    pub fn seat_count(&self) -> Option<usize> {
        self[self.gap()?].measure.parts().map(|(_, seats)| seats)
    }

    /// The names of the metrics of the seats beyond this many.
    pub fn of_seats_beyond(&self, seats: usize) -> impl Iterator<Item = &String> {
        self.iter().filter(move |metric| metric.seat > Some(seats)).map(|metric| &metric.name)
    }

    /// What the players want more or less of: the first metric. With seats, it stands for any seat's own.
    pub fn objective(&self) -> Metric {
        let first = self[0].clone();
        let Some(name) = first.name.strip_suffix(".1").filter(|_| first.seat.is_some()) else { return first };
        let meaning = first.meaning.strip_suffix(", for seat 1").unwrap_or("Share of the wins");
        Metric { name: name.to_owned(), meaning: meaning.to_owned(), seat: None, ..first }
    }

    /// Converts a metric's index to the index that `stats` takes, which counts the tally's columns and then its ratios.
    fn index_in(&self, tally: &Tally, index: usize) -> usize {
        if self[index].is_counted() { index } else { index - self.counted().count() + tally.samples.len() }
    }
}

impl Metric {
    pub fn is_rate(&self) -> bool {
        matches!(self.measure, Measure::Rate | Measure::Ending)
    }

    /// Whether this is the share of trials that the players win.
    pub fn is_win_rate(&self) -> bool {
        self.is_rate() && self.goal == Some(Goal::Maximise)
    }

    /// Whether the metric has a value in every trial, and so has a column of its own.
    pub fn is_counted(&self) -> bool {
        self.measure.parts().is_none()
    }

    /// Whether the metric is the mean of a number, over all trials or over those that meet a condition.
    pub fn is_a_count(&self) -> bool {
        matches!(self.measure, Measure::Mean | Measure::Given { is_rate: false, .. })
    }

    pub fn is_percent(&self) -> bool {
        self.is_rate()
            || matches!(
                self.measure,
                Measure::Share
                    | Measure::Gap { .. }
                    | Measure::Ratio { share: true, .. }
                    | Measure::Given { is_rate: true, .. }
                    | Measure::Grouped { share: true, .. }
            )
    }

    /// Whether it is one figure of a `track`.
    pub fn is_grouped(&self) -> bool {
        matches!(self.measure, Measure::Grouped { .. })
    }
}

/// The metric values of one trial. Declare an implementation with [`metrics!`].
pub trait Outcome {
    /// The number of counted metrics, which is the length of a row.
    const WIDTH: usize;

    fn metrics() -> Metrics;

    /// Writes the counted metrics. Each stays within ±[`MAX_VALUE`](crate::engine::MAX_VALUE).
    fn write(&self, row: &mut [i64]);
}

/// Declares a struct with a field for each counted metric, the ratios between them, and what the players play for.
macro_rules! metrics {
    (
        $(#[$doc:meta])*
        $visibility:vis struct $name:ident {
            $($field:ident: $measure:ident $meaning:literal $(, goal: $goal:ident)?;)+
        }
        $(ratios { $($ratio:ident = $of:ident / $per:ident, share: $share:literal, $ratio_meaning:literal;)+ })?
    ) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, Default, PartialEq)]
        $visibility struct $name {
            $(#[doc = $meaning] pub $field: $crate::model::metrics!(@type $measure),)+
        }

        impl $crate::model::Outcome for $name {
            const WIDTH: usize = [$(stringify!($field)),+].len();

            fn metrics() -> $crate::model::Metrics {
                use $crate::engine::Measure;
                let metric = |name: &str, meaning: &str, measure, goal| {
                    let (scale, leaves_out) = Default::default();
                    $crate::model::Metric {
                        name: name.to_owned(), meaning: meaning.to_owned(), measure, scale, leaves_out, goal, seat: None
                    }
                };
                let metrics = vec![$(
                    metric(
                        stringify!($field), $meaning, Measure::$measure, None $(.or(Some($crate::model::Goal::$goal)))?
                    )
                ),+];
                $(
                    let column = |name| metrics.iter().position(|m| m.name == name).expect("a counted metric");
                    let ratios = vec![$(metric(stringify!($ratio), $ratio_meaning, Measure::Ratio {
                        of: column(stringify!($of)),
                        per: column(stringify!($per)),
                        share: $share,
                    }, None)),+];
                    let metrics = [metrics, ratios].concat();
                )?
                $crate::model::Metrics(metrics)
            }

            #[inline]
            fn write(&self, row: &mut [i64]) {
                row.copy_from_slice(&[$(i64::from(self.$field)),+]);
            }
        }
    };
    (@type Mean) => { i64 };
    (@type $rate:ident) => { bool };
}
pub(crate) use metrics;
