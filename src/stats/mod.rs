//! From exact tallies to estimates with intervals.

#[cfg(test)]
mod coverage;
mod difference;
mod interval;
mod moments;
mod rarity;

pub use difference::{Difference, Verdict, adjust};
use ethnum::I256;
pub use interval::Confidence;
use moments::covariance;
use rarity::{Column, Leaps};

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

    /// How far the interval reaches from the figure, on its longer side.
    pub fn reach(&self) -> Option<f64> {
        self.estimate.zip(self.interval()).map(|(value, (low, high))| (value - low).max(high - value))
    }

    /// A metric over a case's trials. `index` counts the columns, and then the ratios.
    pub fn of(measure: Measure, index: usize, tally: &Tally, confidence: Confidence) -> Self {
        match measure {
            Measure::Rate | Measure::Ending => Self::rate(tally.samples[index].sum as u64, tally.trials, confidence),
            Measure::Mean => Self::average(Column::of(tally, index), confidence).over(unit_of(measure, index, tally)),
            Measure::Given { of, is_rate } => match tally.given(of) {
                met if is_rate => Self::rate(met.sum as u64, met.count, confidence),
                met => Self::mean(&met, confidence),
            },
            Measure::Ratio { of, per, share } => {
                let (of, per) = (Column::of(tally, of), Column::of(tally, per));
                let ratio = Self::ratio(of, per, tally.products[index - tally.samples.len()], confidence)
                    .over(unit_of(measure, index, tally));
                match share {
                    true => ratio.as_share(per.sample, confidence).within(0.0, 1.0),
                    false if of.range().0.min(per.range().0) >= 0.0 => ratio.within(0.0, f64::MAX),
                    false => ratio,
                }
            }
        }
    }

    pub fn rate(count: u64, of: u64, confidence: Confidence) -> Self {
        if of == 0 {
            return Self::default();
        }
        let (rate, trials) = (count as f64 / of as f64, of as f64);
        let (low, high) = confidence.of_count(count as f64, trials);
        let sd = (of > 1).then(|| (rate * (1.0 - rate) * trials / (trials - 1.0)).sqrt());
        Self { estimate: Some(rate), ci_low: Some(low), ci_high: Some(high), sd }
    }

    pub fn mean(sample: &Sample, confidence: Confidence) -> Self {
        Self::average(Column::alone(sample), confidence).over(sample.histogram.scale.one() as f64)
    }

    /// From stored integers to the numbers that they stand for.
    fn over(self, unit: f64) -> Self {
        let [estimate, ci_low, ci_high, sd] =
            [self.estimate, self.ci_low, self.ci_high, self.sd].map(|it| Some(it? / unit));
        Self { estimate, ci_low, ci_high, sd }
    }

    fn average(column: Column<'_>, confidence: Confidence) -> Self {
        let (sample, (least, most)) = (column.sample, column.range());
        let Some(mean) = moments::mean(sample) else { return Self::default() };
        Self::around(mean, moments::variance(sample), column.leaps(), sample.count, confidence).within(least, most)
    }

    /// By the delta method: the ratio varies as `of - ratio × per` does, scaled by the mean of `per`.
    fn ratio(of: Column<'_>, per: Column<'_>, product: I256, confidence: Confidence) -> Self {
        let Some(scale) = moments::mean(per.sample).filter(|mean| *mean != 0.0) else { return Self::default() };
        let ratio = of.sample.sum as f64 / per.sample.sum as f64;
        let variance = || {
            let residual = moments::variance(of.sample)? - 2.0 * ratio * covariance(of.sample, per.sample, product)?
                + ratio * ratio * moments::variance(per.sample)?;
            Some(residual / (scale * scale))
        };
        let per_leaps = if moments::variance(per.sample) > Some(0.0) { per.leaps() } else { Leaps::default() };
        let leaps = Leaps::of_residual(of.leaps(), per_leaps, ratio).over(scale);
        Self::around(ratio, variance(), leaps, of.sample.count, confidence)
    }

    /// A share with few events on either side is treated as a count among as many independent chances as would give its
    /// spread (Korn and Graubard's effective sample size).
    fn as_share(self, per: &Sample, confidence: Confidence) -> Self {
        const AMPLE: f64 = 400.0;
        let Some((share, sd)) = self.estimate.zip(self.sd).filter(|(share, _)| (0.0..=1.0).contains(share)) else {
            return self;
        };
        let (total, noise) = (per.sum as f64, share * (1.0 - share));
        let chances = match sd > 0.0 && noise > 0.0 {
            true => (noise * per.count as f64 / (sd * sd)).min(total),
            // With no spread to go by, all of a trial's chances may stand or fall together.
            false => total * total / per.squares.as_f64(),
        };
        if noise * chances >= AMPLE || !(1.0..f64::INFINITY).contains(&chances) {
            return self;
        }
        let (low, high) = confidence.of_count(share * chances, chances);
        Self { ci_low: Some(low), ci_high: Some(high), ..self }
    }

    /// Student's interval for the average of `trials` observations with this variance, widened for their leaps.
    fn around(value: f64, variance: Option<f64>, leaps: Leaps, trials: u64, confidence: Confidence) -> Self {
        let Some(sd) = variance.map(|variance| variance.max(0.0).sqrt()) else { return Self::bare(Some(value)) };
        let (critical, trials) = (confidence.t(trials - 1), trials as f64);
        let margin = |leap| rarity::margin(sd * sd * trials, leap, critical) / trials;
        let (low, high) = (value - margin(leaps.down), value + margin(leaps.up));
        Self { estimate: Some(value), ci_low: Some(low), ci_high: Some(high), sd: Some(sd) }
    }

    /// Cuts the interval to the values that are possible.
    fn within(self, least: f64, most: f64) -> Self {
        Self { ci_low: self.ci_low.map(|low| low.max(least)), ci_high: self.ci_high.map(|high| high.min(most)), ..self }
    }
}

/// What a metric's figure comes to for a value of 1, if it is worked out from the stored integers.
fn unit_of(measure: Measure, index: usize, tally: &Tally) -> f64 {
    let one = |column: usize| tally.samples[column].histogram.scale.one() as f64;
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
