//! Everything that is kept of a case's trials. It is all integers, so merging is exact in any order.

use serde::{Deserialize, Serialize};

use super::sample::Total;
use super::{Breakdown, Collector, Measure, Metric, Sample};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Tally {
    pub trials: u64,
    /// One for each counted metric.
    pub samples: Vec<Sample>,
    /// For each ratio, the sum of its numerator times its denominator.
    pub products: Vec<Total>,
    pub breakdowns: Vec<Breakdown>,
    /// How the trials line up with the same trials of a baseline, where there is one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub pairing: Option<Vec<Total>>,
}

/// Which columns are multiplied, trial by trial, so that variances of ratios and differences can be worked out.
pub struct Columns {
    pub width: usize,
    /// Within a case: each ratio's numerator and denominator.
    pub ratios: Vec<(usize, usize)>,
    /// A case's column and the baseline's: each with itself, then each ratio's two parts both ways round.
    pub paired: Vec<(usize, usize)>,
}

impl Columns {
    pub fn of(metrics: &[Metric]) -> Self {
        let parts = |metric: &Metric| match metric.measure {
            Measure::Ratio { of, per, .. } => Some((of, per)),
            _ => None,
        };
        let ratios: Vec<_> = metrics.iter().filter_map(parts).collect();
        let width = metrics.len() - ratios.len();
        let crossed = ratios.iter().flat_map(|&(of, per)| [(of, per), (per, of)]);
        Self { width, paired: (0..width).map(|column| (column, column)).chain(crossed).collect(), ratios }
    }
}

impl Tally {
    pub fn merge(&mut self, other: &Self) {
        self.trials += other.trials;
        self.samples.iter_mut().zip(&other.samples).for_each(|(sample, more)| sample.merge(more));
        self.breakdowns.iter_mut().zip(&other.breakdowns).for_each(|(breakdown, more)| breakdown.merge(more));
        let totals = self.products.iter_mut().chain(self.pairing.iter_mut().flatten());
        totals.zip(other.products.iter().chain(other.pairing.iter().flatten())).for_each(|(sum, more)| sum.0 += more.0);
    }

    pub fn breakdown(&self, name: &str) -> Option<&Breakdown> {
        self.breakdowns.iter().find(|breakdown| breakdown.name == name)
    }
}

/// One thread's running tally of one case.
pub struct Tallying<'a> {
    columns: &'a Columns,
    collectors: Vec<Collector>,
    products: Vec<Total>,
    pairing: Option<Vec<Total>>,
}

impl<'a> Tallying<'a> {
    pub fn new(columns: &'a Columns, paired: bool) -> Self {
        Self {
            columns,
            collectors: vec![Collector::default(); columns.width],
            products: vec![Total(0); columns.ratios.len()],
            pairing: paired.then(|| vec![Total(0); columns.paired.len()]),
        }
    }

    pub fn add(&mut self, rows: &[i64], baseline: &[i64]) {
        let Columns { width, ratios, paired } = self.columns;
        for row in rows.chunks_exact(*width) {
            self.collectors.iter_mut().zip(row).for_each(|(collector, &value)| collector.add(value));
        }
        let multiply = |totals: &mut [Total], columns: &[(usize, usize)], others: &[i64]| {
            for (total, &(left, right)) in totals.iter_mut().zip(columns) {
                let pairs = rows.chunks_exact(*width).zip(others.chunks_exact(*width));
                total.0 += pairs.map(|(row, other)| i128::from(row[left]) * i128::from(other[right])).sum::<i128>();
            }
        };
        multiply(&mut self.products, ratios, rows);
        if let Some(pairing) = &mut self.pairing {
            multiply(pairing, paired, baseline);
        }
    }

    pub fn finish(self, breakdowns: Vec<Breakdown>) -> Tally {
        let samples: Vec<Sample> = self.collectors.iter().map(Collector::sample).collect();
        Tally { trials: samples[0].count, samples, products: self.products, breakdowns, pairing: self.pairing }
    }
}
