//! Point estimates and confidence intervals, computed from the engine's exact tallies.
//!
//! A rate gets a Wilson score interval, a mean gets Student's t interval, and a ratio uses the delta method. The last
//! two are widened when rare outliers dominate the variance; see [`outliers`].

#[cfg(test)]
mod coverage;
mod difference;
mod gap;
mod interval;
mod moments;
mod outliers;
mod replicas;
mod tiers;

pub use difference::{Difference, Verdict, holm_adjust};
use ethnum::I256;
pub use interval::Confidence;
use moments::covariance;
use outliers::{Column, Outliers};
pub use replicas::margin_between_replicas;
pub use tiers::tiers;

use crate::engine::{Measure, Sample, Tally};

/// A point estimate and its confidence interval. A field is `None` when it is undefined, such as the standard deviation
/// of a single trial, or a ratio whose denominator is 0.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Estimate {
    pub estimate: Option<f64>,
    pub ci_low: Option<f64>,
    pub ci_high: Option<f64>,
    /// The standard deviation of single trials, not the standard error.
    pub sd: Option<f64>,
}

impl Estimate {
    /// A figure with no interval.
    pub fn bare(value: Option<f64>) -> Self {
        Self { estimate: value, ..Self::default() }
    }

    pub fn interval(&self) -> Option<(f64, f64)> {
        self.ci_low.zip(self.ci_high)
    }

    pub fn half_width(&self) -> Option<f64> {
        self.interval().map(|(low, high)| (high - low) / 2.0)
    }

    /// The margin of error: the distance from the estimate to the further end of its interval.
    pub fn reach(&self) -> Option<f64> {
        self.estimate.zip(self.interval()).map(|(value, (low, high))| (value - low).max(high - value))
    }

    /// Adds a further, independent source of error with this margin to each side of the interval, in quadrature.
    pub fn widened_by(self, margin: f64) -> Self {
        let Some((value, (low, high))) = self.estimate.zip(self.interval()) else { return self };
        Self {
            ci_low: Some(value - (value - low).hypot(margin)),
            ci_high: Some(value + (high - value).hypot(margin)),
            ..self
        }
    }

    /// Estimates a metric from a case's tally. `index` counts the tally's columns, and then its ratios.
    pub fn of(measure: Measure, index: usize, tally: &Tally, confidence: Confidence) -> Self {
        match measure {
            Measure::Rate | Measure::Ending => Self::rate(tally.samples[index].sum as u64, tally.trials, confidence),
            Measure::Mean => {
                Self::average(Column::of(tally, index), confidence).divided_by(unit_of(measure, index, tally))
            }
            Measure::Share => Self::share(&tally.samples[index], confidence),
            Measure::Gap { first, seats } => gap::estimate(gap::shares(tally, first, seats), confidence),
            Measure::Given { of, is_rate } => match tally.given(of) {
                met if is_rate => Self::rate(met.sum as u64, met.count, confidence),
                met => Self::mean(&met, confidence),
            },
            Measure::Ratio { of, per, share } => {
                let columns = [of, per].map(|column| Column::of(tally, column));
                Self::of_columns(columns, tally.products[index - tally.samples.len()], share, confidence)
            }
            Measure::Grouped { of, share } => {
                let samples = [of, of + 1].map(|column| &tally.samples[column]);
                Self::of_totals(samples, tally.products[index - tally.samples.len()], share, confidence)
            }
        }
    }

    /// Estimates a figure over events within trials, from each trial's total and its denominator. `products` is the sum
    /// over trials of the two multiplied.
    pub fn of_totals(samples: [&Sample; 2], products: I256, is_a_share: bool, confidence: Confidence) -> Self {
        Self::of_columns(samples.map(Column::alone), products, is_a_share, confidence)
    }

    fn of_columns([of, per]: [Column<'_>; 2], products: I256, is_a_share: bool, confidence: Confidence) -> Self {
        let one = |column: Column<'_>| column.sample.histogram.scale.one() as f64;
        let ratio = Self::ratio(of, per, products, confidence).divided_by(one(of) / one(per));
        match is_a_share {
            true => ratio.as_share(per.sample, confidence).clamped_to(0.0, 1.0),
            false if of.range().0.min(per.range().0) >= 0.0 => ratio.clamped_to(0.0, f64::MAX),
            false => ratio,
        }
    }

    /// Estimates a binomial proportion from `count` successes in `of` trials.
    pub fn rate(count: u64, of: u64, confidence: Confidence) -> Self {
        if of == 0 {
            return Self::default();
        }
        let (rate, trials) = (count as f64 / of as f64, of as f64);
        let (low, high) = confidence.wilson_interval(count as f64, trials);
        let sd = (of > 1).then(|| (rate * (1.0 - rate) * trials / (trials - 1.0)).sqrt());
        Self { estimate: Some(rate), ci_low: Some(low), ci_high: Some(high), sd }
    }

    pub fn mean(sample: &Sample, confidence: Confidence) -> Self {
        Self::average(Column::alone(sample), confidence).divided_by(sample.histogram.scale.one() as f64)
    }

    /// The mean of fractions from 0 to 1. Its interval is Wilson's, for as many wins and losses as would vary as much.
    pub fn share(sample: &Sample, confidence: Confidence) -> Self {
        let mean = Self::mean(sample, confidence);
        let Some(share) = mean.estimate else { return mean };
        let (trials, variance) = (sample.count as f64, mean.sd.map_or(0.0, |sd| sd * sd));
        let size = if variance > 0.0 { (trials * share * (1.0 - share) / variance).max(trials) } else { trials };
        let (low, high) = confidence.wilson_interval(share * size, size);
        Self { ci_low: Some(low), ci_high: Some(high), ..mean }
    }

    /// The plain mean of independent estimates, as in stratified sampling. Their margins add in quadrature.
    pub fn mean_of(parts: &[Self]) -> Self {
        let count = parts.len() as f64;
        let sum = |term: fn(&Self) -> Option<f64>| parts.iter().map(term).sum::<Option<f64>>().filter(|_| count > 0.0);
        let estimate = sum(|it| it.estimate).map(|sum| sum / count);
        let margins =
            [sum(|it| Some((it.estimate? - it.ci_low?).powi(2))), sum(|it| Some((it.ci_high? - it.estimate?).powi(2)))];
        let [down, up] = margins.map(|squares| Some(squares?.sqrt() / count));
        Self {
            estimate,
            ci_low: estimate.zip(down).map(|it| it.0 - it.1),
            ci_high: estimate.zip(up).map(|it| it.0 + it.1),
            sd: None,
        }
    }

    /// Divides every figure by `unit`, as to convert from fixed-point integers to real values.
    pub fn divided_by(self, unit: f64) -> Self {
        let [estimate, ci_low, ci_high, sd] =
            [self.estimate, self.ci_low, self.ci_high, self.sd].map(|it| Some(it? / unit));
        Self { estimate, ci_low, ci_high, sd }
    }

    /// The mean of a column and its interval, in stored units.
    fn average(column: Column<'_>, confidence: Confidence) -> Self {
        let (sample, (least, most)) = (column.sample, column.range());
        let Some(mean) = moments::mean(sample) else { return Self::default() };
        Self::student_interval(mean, moments::variance(sample), column.outliers(), sample.count, confidence)
            .clamped_to(least, most)
    }

    /// Estimates a ratio of two sums by the delta method: the ratio's variance is that of `of - ratio × per`, divided
    /// by the squared mean of `per`. `product` is the sum over trials of `of × per`.
    fn ratio(of: Column<'_>, per: Column<'_>, product: I256, confidence: Confidence) -> Self {
        let Some(scale) = moments::mean(per.sample).filter(|mean| *mean != 0.0) else { return Self::default() };
        let ratio = of.sample.sum as f64 / per.sample.sum as f64;
        let variance = || {
            let residual = moments::variance(of.sample)? - 2.0 * ratio * covariance(of.sample, per.sample, product)?
                + ratio * ratio * moments::variance(per.sample)?;
            Some(residual / (scale * scale))
        };
        let per_outliers = if moments::variance(per.sample) > Some(0.0) { per.outliers() } else { Outliers::default() };
        let outliers = Outliers::of_residual(of.outliers(), per_outliers, ratio).divided_by(scale);
        Self::student_interval(ratio, variance(), outliers, of.sample.count, confidence)
    }

    /// For a share with few successes or few failures, replaces the interval with a binomial one at Korn and Graubard's
    /// effective sample size: the number of independent draws that would give the observed variance.
    fn as_share(self, per: &Sample, confidence: Confidence) -> Self {
        const LARGE_COUNT_VARIANCE: f64 = 400.0;
        let Some((share, sd)) = self.estimate.zip(self.sd).filter(|(share, _)| (0.0..=1.0).contains(share)) else {
            return self;
        };
        let (total, bernoulli_variance) = (per.sum as f64, share * (1.0 - share));
        let effective_size = match sd > 0.0 && bernoulli_variance > 0.0 {
            true => (bernoulli_variance * per.count as f64 / (sd * sd)).min(total),
            // With no observed variance, assume the worst: the events within a trial are perfectly correlated.
            false => total * total / per.squares.as_f64(),
        };
        if bernoulli_variance * effective_size >= LARGE_COUNT_VARIANCE
            || !(1.0..f64::INFINITY).contains(&effective_size)
        {
            return self;
        }
        let (low, high) = confidence.wilson_interval(share * effective_size, effective_size);
        Self { ci_low: Some(low), ci_high: Some(high), ..self }
    }

    /// Student's t interval around `value`, the mean of `trials` observations with this variance, widened for outliers.
    fn student_interval(
        value: f64,
        variance: Option<f64>,
        outliers: Outliers,
        trials: u64,
        confidence: Confidence,
    ) -> Self {
        let Some(sd) = variance.map(|variance| variance.max(0.0).sqrt()) else { return Self::bare(Some(value)) };
        let (critical, trials) = (confidence.t(trials - 1), trials as f64);
        let margin = |outlier_size| outliers::margin(sd * sd * trials, outlier_size, critical) / trials;
        let (low, high) = (value - margin(outliers.down), value + margin(outliers.up));
        Self { estimate: Some(value), ci_low: Some(low), ci_high: Some(high), sd: Some(sd) }
    }

    /// Clamps the interval to the range of possible values.
    pub fn clamped_to(self, least: f64, most: f64) -> Self {
        Self { ci_low: self.ci_low.map(|low| low.max(least)), ci_high: self.ci_high.map(|high| high.min(most)), ..self }
    }
}

/// The factor by which an estimate in stored integers exceeds the real value, such as 10^9 for the mean of a fraction.
fn unit_of(measure: Measure, index: usize, tally: &Tally) -> f64 {
    let one = |column: usize| tally.samples[column].histogram.scale.one() as f64;
    if matches!(measure, Measure::Gap { .. }) {
        return 1.0;
    }
    measure.parts().map_or_else(|| one(index), |(of, per)| one(of) / one(per))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn sample(values: &[i64]) -> Sample {
        let mut sample = Sample::default();
        values.iter().for_each(|&value| sample.add(value, 1));
        sample
    }

    fn ratio(of: &[i64], per: &[i64], product: i128) -> Estimate {
        Estimate::ratio(Column::alone(&sample(of)), Column::alone(&sample(per)), product.into(), Confidence::USUAL)
    }

    #[test]
    fn a_small_mean_gets_students_interval() {
        let mean = Estimate::mean(&sample(&[1, 2, 3, 4, 5]), Confidence::USUAL);
        assert!((mean.half_width().unwrap() - 2.776445 * 0.5f64.sqrt()).abs() < 1e-5);
    }

    #[test]
    fn one_trial_has_a_mean_but_no_spread() {
        assert_eq!(Estimate::mean(&sample(&[7]), Confidence::USUAL), Estimate::bare(Some(7.0)));
    }

    #[test]
    fn a_ratio_that_never_varies_has_no_width() {
        let ratio = ratio(&[2, 4, 8], &[1, 2, 4], 2 + 8 + 32);
        assert_eq!(ratio.estimate, Some(2.0));
        assert!(ratio.half_width().unwrap() < 1e-6);
    }

    #[test]
    fn a_ratio_to_nothing_is_unknown() {
        assert_eq!(ratio(&[0, 0], &[0, 0], 0), Estimate::default());
    }
}
