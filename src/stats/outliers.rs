//! Widens a confidence interval when a few outlying trials account for most of the variance (a zero-inflated or
//! heavy-tailed metric).
//!
//! Student's t interval assumes near-normal data, whose sample variance is independent of its mean. If a metric is nearly
//! constant, a run that happens to see too few outliers underestimates both, and the interval misses too often.
//!
//! The method is that of the score interval for a Poisson count: on a side that has outliers, the variance is evaluated as
//! if the true mean were the interval's endpoint. What counts as an outlier, and how large one is taken to be, are
//! heuristics. The tests of coverage check them.

use super::moments::{mean, variance};
use crate::engine::{Sample, Tally};

/// A trial is an outlier if it is more than this many standard deviations from the mean.
const OUTLIER_THRESHOLD: f64 = 3.0;

/// The size of one outlier below the other trials, and of one above them. It is measured from the outlier threshold, so
/// that it falls smoothly to 0 for a side that has none.
#[derive(Clone, Copy, Debug, Default)]
pub struct Outliers {
    pub down: f64,
    pub up: f64,
}

impl Outliers {
    pub fn both_ways(outlier_size: f64) -> Self {
        Self { down: outlier_size, up: outlier_size }
    }

    /// The distances by which a sample's minimum and maximum pass the outlier threshold.
    pub fn observed((least, most): (i64, i64), mean: f64, variance: f64) -> Self {
        let beyond_threshold = |distance: f64| (distance - OUTLIER_THRESHOLD * variance.max(0.0).sqrt()).max(0.0);
        Self { down: beyond_threshold(mean - least as f64), up: beyond_threshold(most as f64 - mean) }
    }

    /// The outlier sizes of a ratio's residual, `numerator - ratio × denominator`, from those of its two parts.
    pub fn of_residual(numerator: Self, denominator: Self, ratio: f64) -> Self {
        let subtracted = denominator.mirrored_if(ratio >= 0.0);
        Self {
            down: numerator.down.max(ratio.abs() * subtracted.down),
            up: numerator.up.max(ratio.abs() * subtracted.up),
        }
    }

    pub fn divided_by(self, divisor: f64) -> Self {
        Self { down: self.down / divisor.abs(), up: self.up / divisor.abs() }.mirrored_if(divisor < 0.0)
    }

    /// Negating a variable turns its high outliers into low ones.
    fn mirrored_if(self, is_negated: bool) -> Self {
        if is_negated { Self { down: self.up, up: self.down } } else { self }
    }
}

/// One column's sample, with what is known about values that were not observed.
#[derive(Clone, Copy)]
pub struct Column<'a> {
    pub sample: &'a Sample,
    /// The range that the rules allow, if known.
    declared: Option<(i64, i64)>,
    /// The largest magnitude in any column, in this column's stored units. For a metric that never varied, it is the
    /// only hint at how large an outlier might be.
    fallback_size: f64,
}

impl<'a> Column<'a> {
    pub fn alone(sample: &'a Sample) -> Self {
        Self { sample, declared: None, fallback_size: largest(sample).max(1.0) * sample.histogram.scale.one() as f64 }
    }

    pub fn of(tally: &'a Tally, index: usize) -> Self {
        let fallback_size =
            tally.samples.iter().map(largest).fold(1.0, f64::max) * tally.samples[index].histogram.scale.one() as f64;
        Self { sample: &tally.samples[index], declared: tally.ranges.get(index).copied().flatten(), fallback_size }
    }

    /// The bounds on the column's mean. With no declared range, a column that was never negative is assumed to be a
    /// count, and so at least 0.
    pub fn range(&self) -> (f64, f64) {
        match (self.declared, self.extremes()) {
            (Some((least, most)), _) => (least as f64, most as f64),
            (None, (0.., _)) => (0.0, f64::MAX),
            (None, _) => (f64::MIN, f64::MAX),
        }
    }

    /// The observed outlier sizes, or a cautious guess if the column never varied.
    pub fn outliers(&self) -> Outliers {
        match (mean(self.sample), variance(self.sample)) {
            (Some(mean), Some(variance)) if variance > 0.0 => Outliers::observed(self.extremes(), mean, variance),
            _ => Outliers::both_ways(self.max_gap()),
        }
    }

    /// How far apart two trials might be: the observed range, or a guess if the column never varied.
    pub fn max_gap(&self) -> f64 {
        match (self.extremes(), self.declared) {
            ((least, most), _) if least < most => (most - least) as f64,
            (_, Some((least, most))) => self.fallback_size.min(most as f64 - least as f64),
            _ => self.fallback_size,
        }
    }

    fn extremes(&self) -> (i64, i64) {
        self.sample.histogram.extremes().unwrap_or_default()
    }
}

/// The largest magnitude in a sample, as a real value and not a fixed-point integer.
fn largest(Sample { histogram, .. }: &Sample) -> f64 {
    histogram.extremes().map_or(0.0, |(least, most)| histogram.scale.of(least.abs().max(most.abs()) as f64))
}

/// The margin of error of a sum, on one side. `variance` is the sum's estimated variance, and `critical` is the
/// critical value.
///
/// The margin `m` solves `m = critical × √(variance + outlier_size × m)`, since `m / outlier_size` more outliers would
/// add `outlier_size × m` to the variance. With no outliers this is the usual `critical × √variance`.
pub fn margin(variance: f64, outlier_size: f64, critical: f64) -> f64 {
    /// Once the variance equals that of this many outliers, the sum is close to normal and needs no widening.
    const MANY_OUTLIERS: f64 = 100.0;
    let outlier_size = match variance / (outlier_size * outlier_size) {
        _ if outlier_size == 0.0 || variance == 0.0 => outlier_size,
        MANY_OUTLIERS.. => 0.0,
        // Inflate the size, because the largest of a few outliers is usually below the largest that is possible.
        effective_count => outlier_size * (1.0 + 1.0 / effective_count.max(1.0)),
    };
    let half = critical * outlier_size / 2.0;
    critical * (half + (variance + half * half).sqrt())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_negative_ratio_or_divisor_moves_the_outliers_to_the_other_side() {
        let (high, sides) = (Outliers { down: 0.0, up: 6.0 }, |it: Outliers| (it.down, it.up));
        assert_eq!(sides(Outliers::of_residual(Outliers::default(), high, 2.0)), (12.0, 0.0));
        assert_eq!(sides(Outliers::of_residual(Outliers::default(), high, -2.0)), (0.0, 12.0));
        assert_eq!(sides(high.divided_by(-3.0)), (2.0, 0.0));
    }
}
