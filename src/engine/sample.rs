//! Summary statistics of one integer variable: its count, exact sum, exact sum of squares and histogram.

use ethnum::I256;
use serde::{Deserialize, Serialize};

use super::Histogram;
use crate::fraction::Scale;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Sample {
    pub count: u64,
    pub sum: i128,
    /// Fractions are stored as large integers, and the sum of their squares outgrows 128 bits.
    pub squares: I256,
    pub histogram: Histogram,
}

impl Sample {
    pub fn of(scale: Scale) -> Self {
        Self { histogram: Histogram::of(scale), ..Self::default() }
    }
    pub fn add(&mut self, value: i64, count: u64) {
        let sum = i128::from(value) * i128::from(count);
        self.count += count;
        self.sum += sum;
        self.squares += sum.checked_mul(value.into()).map_or_else(|| I256::from(sum) * I256::from(value), I256::from);
        self.histogram.add(value, count);
    }

    /// Adds zeros until there are this many values.
    pub fn pad_to(&mut self, count: u64) {
        if self.count < count {
            self.add(0, count - self.count);
        }
    }

    pub fn merge(&mut self, other: &Self) {
        self.count += other.count;
        self.sum += other.sum;
        self.squares += other.squares;
        self.histogram.merge(&other.histogram);
    }
}

/// Builds a [`Sample`] in the hot loop. Each of the `COMMON` small values (-128 to 383, unless said) costs one
/// increment in an array, and the sums are computed at the end.
#[derive(Clone)]
pub struct Collector<const COMMON: usize = 512> {
    common: [u64; COMMON],
    rare: Sample,
}

impl<const COMMON: usize> Collector<COMMON> {
    const LEAST: i64 = -(COMMON as i64) / 4;

    pub fn of(scale: Scale) -> Self {
        Self { common: [0; COMMON], rare: Sample::of(scale) }
    }

    #[inline]
    pub fn add(&mut self, value: impl Into<i64>) {
        let value = value.into();
        match usize::try_from((value - Self::LEAST) as u64).ok().and_then(|index| self.common.get_mut(index)) {
            Some(count) => *count += 1,
            None => self.add_rare(value),
        }
    }

    #[cold]
    fn add_rare(&mut self, value: i64) {
        self.rare.add(value, 1);
    }

    pub fn sample(&self) -> Sample {
        let mut sample = self.rare.clone();
        for (value, &count) in (Self::LEAST..).zip(&self.common).filter(|(_, count)| **count > 0) {
            sample.add(value, count);
        }
        sample
    }
}

impl Default for Collector {
    fn default() -> Self {
        Self::of(Scale::Whole)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_collector_agrees_with_adding_one_by_one() {
        let (mut collector, mut sample) = (Collector::default(), Sample::default());
        for value in [0, 0, -128, -129, 383, 384, -10_000_000_000_000, (1 << 32) + 3, -(1 << 32) - 3, 7i64] {
            collector.add(value);
            sample.add(value, 1);
        }
        assert_eq!(collector.sample(), sample);
        assert_eq!(sample.sum, 517 - 10_000_000_000_000);
    }
}
