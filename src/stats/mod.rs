//! From exact tallies to estimates with intervals.

mod difference;
mod interval;
mod moments;

pub use difference::{Difference, Verdict, adjust};
pub use interval::Confidence;
use moments::covariance;

use crate::engine::{Measure, Sample, Tally};

/// A figure and its interval. A part that the trials cannot tell is `None`: the spread of a single trial, or a
/// ratio to something that never happened.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Estimate {
    pub estimate: Option<f64>,
    pub ci_low: Option<f64>,
    pub ci_high: Option<f64>,
    /// How much single trials differ.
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

    /// The metric at `index`, over a case's trials.
    pub fn of(measure: Measure, index: usize, tally: &Tally, confidence: Confidence) -> Self {
        match measure {
            Measure::Rate | Measure::Ending => Self::rate(tally.samples[index].sum as u64, tally.trials, confidence),
            Measure::Mean => Self::mean(&tally.samples[index], confidence),
            Measure::Ratio { of, per, share } => {
                let product = tally.products[index - tally.samples.len()];
                Self::ratio(&tally.samples[of], &tally.samples[per], product, confidence)
                    .within(0.0, if share { 1.0 } else { f64::MAX })
            }
        }
    }

    pub fn rate(count: u64, of: u64, confidence: Confidence) -> Self {
        if of == 0 {
            return Self::default();
        }
        let (rate, trials) = (count as f64 / of as f64, of as f64);
        let (low, high) = confidence.wilson(count, of);
        let sd = (of > 1).then(|| (rate * (1.0 - rate) * trials / (trials - 1.0)).sqrt());
        Self { estimate: Some(rate), ci_low: Some(low), ci_high: Some(high), sd }
    }

    pub fn mean(sample: &Sample, confidence: Confidence) -> Self {
        let Some(mean) = moments::mean(sample) else { return Self::default() };
        Self::around(mean, moments::variance(sample), sample.count, confidence)
    }

    /// By the delta method: the ratio varies as `of - ratio × per` does, scaled by the mean of `per`.
    fn ratio(of: &Sample, per: &Sample, product: i128, confidence: Confidence) -> Self {
        let Some(scale) = moments::mean(per).filter(|mean| *mean != 0.0) else { return Self::default() };
        let ratio = of.sum as f64 / per.sum as f64;
        let variance = || {
            let residual = moments::variance(of)? - 2.0 * ratio * covariance(of, per, product)?
                + ratio * ratio * moments::variance(per)?;
            Some(residual / (scale * scale))
        };
        Self::around(ratio, variance(), of.count, confidence)
    }

    /// Student's interval for the average of `trials` observations with this variance.
    fn around(value: f64, variance: Option<f64>, trials: u64, confidence: Confidence) -> Self {
        let Some(sd) = variance.map(|variance| variance.max(0.0).sqrt()) else { return Self::bare(Some(value)) };
        let margin = confidence.t(trials - 1) * sd / (trials as f64).sqrt();
        Self { estimate: Some(value), ci_low: Some(value - margin), ci_high: Some(value + margin), sd: Some(sd) }
    }

    /// Cuts the interval to the values that are possible.
    fn within(self, least: f64, most: f64) -> Self {
        Self { ci_low: self.ci_low.map(|low| low.max(least)), ci_high: self.ci_high.map(|high| high.min(most)), ..self }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn sample(values: &[i64]) -> Sample {
        let mut sample = Sample::default();
        values.iter().for_each(|&value| sample.add(value, 1));
        sample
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
        let ratio = Estimate::ratio(&sample(&[2, 4, 8]), &sample(&[1, 2, 4]), 2 + 8 + 32, Confidence::USUAL);
        assert_eq!(ratio.estimate, Some(2.0));
        assert!(ratio.half_width().unwrap() < 1e-6);
    }

    #[test]
    fn a_ratio_to_nothing_is_unknown() {
        assert_eq!(Estimate::ratio(&sample(&[0, 0]), &sample(&[0, 0]), 0, Confidence::USUAL), Estimate::default());
    }
}
