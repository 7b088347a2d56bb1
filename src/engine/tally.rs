//! Accumulates a case's trials into the sums, sums of squares and cross products that estimates and paired differences
//! need. They are all integers, so tallies merge exactly in any order.

use ethnum::I256;
use serde::{Deserialize, Serialize};

use super::{Collector, Sample};
use crate::fraction::Scale;

/// How a metric is estimated from the trials' rows.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Measure {
    /// The share of trials in which something happens.
    Rate,
    /// A rate that is one of the ways in which a trial ends. Exactly one of them holds in each trial.
    Ending,
    /// The average of a number.
    Mean,
    /// One column's total over another's. A `share` lies between 0 and 1.
    Ratio { of: usize, per: usize, share: bool },
    /// A conditional rate or mean, over the trials that meet a condition. It has two columns, after those of the
    /// counted metrics. Column `of` holds the value, or 0 if the condition is not met. Column `of + 1` is 1 if the
    /// condition is met.
    Given { of: usize, is_rate: bool },
    /// A figure over events within trials. It has two columns, after those of any conditional metrics: column `of` holds
    /// the trial's total, and column `of + 1` what that is divided by. A `share` lies between 0 and 1.
    Grouped { of: usize, share: bool },
    /// The average of a fraction from 0 to 1, such as a seat's share of the win.
    Share,
    /// The highest less the lowest of the seats' shares. They are in the [`SEATS`] columns from `first`, and column
    /// `seats` says how many of those are in use.
    Gap { first: usize, seats: usize },
}

/// The most seats that a game may have.
pub const SEATS: usize = 8;

impl Measure {
    /// The columns of the numerator and the denominator, or those that a gap names. `None` for a measure that has a single column.
    pub fn parts(self) -> Option<(usize, usize)> {
        match self {
            Self::Ratio { of, per, .. } => Some((of, per)),
            Self::Given { of, .. } | Self::Grouped { of, .. } => Some((of, of + 1)),
            Self::Gap { first, seats } => Some((first, seats)),
            Self::Rate | Self::Ending | Self::Mean | Self::Share => None,
        }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Tally {
    pub trials: u64,
    /// One for each column of the rows.
    pub samples: Vec<Sample>,
    /// For each of [`Layout::ratios`], the sum over trials of numerator × denominator, which gives their covariance.
    pub products: Vec<I256>,

    /// For each of [`Layout::paired`], the sum over trials of this case's value × the baseline's value in the same
    /// trial. `None` if the case has no baseline.
    pub pairing: Option<Vec<I256>>,
    /// For each column, the largest fall and the largest rise from the baseline in any one trial. May be empty.
    pub swings: Vec<(i64, i64)>,
    /// For each column, the minimum and maximum that the rules allow, if known. May be empty.
    pub ranges: Vec<Option<(i64, i64)>>,
}

/// The columns of a row, and the pairs of columns whose products are summed for the covariances that ratios and paired
/// differences need.
pub struct Layout {
    pub width: usize,
    /// The scale of each column.
    pub scales: Vec<Scale>,
    /// The numerator and denominator columns of each ratio or conditional metric.
    pub ratios: Vec<(usize, usize)>,
    /// Pairs of (column of the case, column of the baseline): first each column with itself, and then (numerator,
    /// denominator) and (denominator, numerator) for each ratio.
    pub paired: Vec<(usize, usize)>,
}

impl Layout {
    pub fn of(metrics: impl Iterator<Item = (Measure, Scale)> + Clone) -> Self {
        let columns = |(measure, scale)| match measure {
            Measure::Ratio { .. } | Measure::Gap { .. } => Vec::new(),
            Measure::Given { .. } | Measure::Grouped { .. } => vec![scale, Scale::Whole],
            Measure::Rate | Measure::Ending | Measure::Mean | Measure::Share => vec![scale],
        };
        let scales: Vec<_> = metrics.clone().flat_map(columns).collect();
        let (width, ratios) = (scales.len(), Vec::from_iter(metrics.filter_map(|(measure, _)| measure.parts())));
        let crossed = ratios.iter().flat_map(|&(of, per)| [(of, per), (per, of)]);
        Self { width, paired: (0..width).map(|column| (column, column)).chain(crossed).collect(), scales, ratios }
    }
}

impl Tally {
    /// The values of a [`Measure::Given`], in the trials that meet its condition.
    pub fn given(&self, of: usize) -> Sample {
        let (all, count) = (&self.samples[of], self.samples[of + 1].sum as u64);
        Sample { count, histogram: all.histogram.without_zeros(all.count - count), ..*all }
    }

    pub fn merge(&mut self, other: &Self) {
        self.trials += other.trials;
        self.samples.iter_mut().zip(&other.samples).for_each(|(sample, more)| sample.merge(more));

        let totals = self.products.iter_mut().chain(self.pairing.iter_mut().flatten());
        totals.zip(other.products.iter().chain(other.pairing.iter().flatten())).for_each(|(sum, more)| *sum += more);
        self.swings.iter_mut().zip(&other.swings).for_each(|(swing, more)| widen(swing, *more));
    }
}

/// Extends the range `swing` to include `down..=up`.
fn widen(swing: &mut (i64, i64), (down, up): (i64, i64)) {
    *swing = (swing.0.min(down), swing.1.max(up));
}

/// One thread's running tally of one case.
pub struct TallyBuilder<'a> {
    layout: &'a Layout,
    collectors: Vec<Collector>,
    products: Vec<I256>,
    pairing: Option<Vec<I256>>,
    swings: Vec<(i64, i64)>,
}

impl<'a> TallyBuilder<'a> {
    pub fn new(layout: &'a Layout, paired: bool) -> Self {
        Self {
            layout,
            collectors: layout.scales.iter().map(|&scale| Collector::of(scale)).collect(),
            products: vec![I256::ZERO; layout.ratios.len()],
            pairing: paired.then(|| vec![I256::ZERO; layout.paired.len()]),
            swings: vec![(0, 0); if paired { layout.width } else { 0 }],
        }
    }

    /// Adds a batch of rows. For a paired case, `baseline` holds the baseline's rows for the same trials.
    pub fn add(&mut self, rows: &[i64], baseline: &[i64]) {
        let Layout { width, scales, ratios, paired } = self.layout;
        for row in rows.chunks_exact(*width) {
            self.collectors.iter_mut().zip(row).for_each(|(collector, &value)| collector.add(value));
        }
        let multiply = |totals: &mut [I256], columns: &[(usize, usize)], others: &[i64]| {
            for (total, &(left, right)) in totals.iter_mut().zip(columns) {
                let pairs = rows.chunks_exact(*width).zip(others.chunks_exact(*width));
                let products = pairs.map(|(row, other)| i128::from(row[left]) * i128::from(other[right]));
                // For whole numbers a batch's sum fits in an `i128`, which is faster to add than an `I256`.
                *total += if scales[left].is_whole() && scales[right].is_whole() {
                    products.sum::<i128>().into()
                } else {
                    products.map(I256::from).sum::<I256>()
                };
            }
        };
        multiply(&mut self.products, ratios, rows);
        if let Some(pairing) = &mut self.pairing {
            multiply(pairing, paired, baseline);
            for (row, other) in rows.chunks_exact(*width).zip(baseline.chunks_exact(*width)) {
                for ((swing, ours), theirs) in self.swings.iter_mut().zip(row).zip(other) {
                    widen(swing, (ours - theirs, ours - theirs));
                }
            }
        }
    }

    pub fn finish(self) -> Tally {
        let samples: Vec<Sample> = self.collectors.iter().map(Collector::sample).collect();
        let Self { products, pairing, swings, .. } = self;
        Tally { trials: samples[0].count, samples, products, pairing, swings, ranges: Vec::new() }
    }
}
