//! Paired differences between two cases that played the same trials (common random numbers).
//!
//! A rate gets Tango's interval and McNemar's test. A mean gets a paired t interval and t-test, and so does a ratio, by
//! the delta method. Holm's correction adjusts the p-values for multiple comparisons.

use ethnum::I256;
use statrs::distribution::{Binomial, ContinuousCDF, DiscreteCDF, Normal, StudentsT};

use super::moments::{covariance, covariance_of_sums, mean, variance};
use super::outliers::{Column, Outliers};
use super::{Confidence, Estimate, gap};
use crate::engine::{Measure, SEATS, Tally};

/// Up to this sample size, p-values use statrs's Student and binomial distributions, which are fast and accurate there.
/// Larger samples use the normal approximation.
const MAX_EXACT_SIZE: u64 = 10_000;
const SIGNIFICANCE_LEVEL: f64 = 0.05;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Difference {
    /// The case's value minus the baseline's.
    pub estimate: Estimate,
    pub p_value: Option<f64>,
    /// Whether the metric was the same in every trial.
    pub identical: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verdict {
    Higher,
    Lower,
    /// The difference is not statistically significant.
    Unseen,
    Identical,
}

impl Difference {
    /// Estimates and tests the difference in one metric. `case` must have been tallied against `baseline`. `index`
    /// counts the tally's columns, and then its ratios.
    pub fn of(measure: Measure, index: usize, case: &Tally, baseline: &Tally) -> Self {
        let stored = Self::of_stored_values(measure, index, case, baseline);
        Self { estimate: stored.estimate.divided_by(super::unit_of(measure, index, case)), ..stored }
    }

    fn of_stored_values(measure: Measure, index: usize, case: &Tally, baseline: &Tally) -> Self {
        let Some(pairing) = &case.pairing else { return Self::default() };
        let (pair, trials) = (Pair { case, baseline, pairing }, case.trials);
        match measure {
            Measure::Rate | Measure::Ending => {
                let (net, squares) = pair.sums(index);
                let changed = squares.as_i128();
                let [up, down] = [changed + net, changed - net].map(|twice| twice as f64 / 2.0);
                let (low, high) = Confidence::USUAL.tango_interval(up, down, trials as f64);
                let estimate = Estimate { ci_low: Some(low), ci_high: Some(high), ..pair.mean(index) };
                Self { estimate, p_value: mcnemar_test(net, changed), identical: changed == 0 }
            }
            Measure::Gap { first, seats } => {
                let columns = (first..first + SEATS).chain([seats]);
                let [ours, theirs] =
                    [case, baseline].map(|it| gap::estimate(gap::shares(it, first, seats), Confidence::USUAL));
                if columns.into_iter().all(|it| pair.is_identical(it)) {
                    Self::nothing()
                } else {
                    Self::between(ours, theirs)
                }
            }
            Measure::Mean | Measure::Share => {
                let [ours, theirs] = [case, baseline].map(|tally| Column::of(tally, index).range());
                let estimate = pair.mean(index).clamped_to(ours.0 - theirs.1, ours.1 - theirs.0);
                Self::with_t_test(estimate, pair.is_identical(index), trials)
            }
            Measure::Ratio { of, per, share } => pair.tested_ratio(index, [of, per], share, trials),
            Measure::Grouped { of, share } => {
                let observations = case.samples[of + 1].sum.min(baseline.samples[of + 1].sum);
                pair.tested_ratio(index, [of, of + 1], share, trials.min(observations as u64))
            }
            Measure::Given { of, is_rate } => {
                let met = case.samples[of + 1].sum.min(baseline.samples[of + 1].sum);
                pair.tested_ratio(index, [of, of + 1], is_rate, met as u64)
            }
        }
    }

    /// The difference of two figures that are taken to be independent, from their own intervals (Zou and Donner's
    /// MOVER). For figures on the same dice, it errs on the wide side.
    fn between(ours: Estimate, theirs: Estimate) -> Self {
        let margins = |it: Estimate| Some((it.estimate?, it.estimate? - it.ci_low?, it.ci_high? - it.estimate?));
        let Some(((one, one_down, one_up), (other, other_down, other_up))) = margins(ours).zip(margins(theirs)) else {
            return Self::default();
        };
        let (mean, down, up) = (one - other, one_down.hypot(other_up), one_up.hypot(other_down));
        let sd = ours.sd.zip(theirs.sd).map(|(ours, theirs)| ours.hypot(theirs));
        let estimate = Estimate { estimate: Some(mean), ci_low: Some(mean - down), ci_high: Some(mean + up), sd };
        let (normal, towards_zero) = (Normal::standard(), if mean > 0.0 { down } else { up });
        let z = normal.inverse_cdf(1.0 - SIGNIFICANCE_LEVEL / 2.0) * mean.abs() / towards_zero.max(f64::MIN_POSITIVE);
        Self { estimate, p_value: Some(2.0 * normal.sf(z)), identical: false }
    }

    /// A difference of exactly zero, for two cases that are the same scenario.
    pub fn nothing() -> Self {
        let zero = Some(0.0);
        let estimate = Estimate { estimate: zero, ci_low: zero, ci_high: zero, sd: zero };
        Self { estimate, p_value: Some(1.0), identical: true }
    }

    /// Allows for a further, independent source of error with this 95% margin. The p-value becomes a z-test's.
    pub fn widened_by(self, margin: f64) -> Self {
        let estimate = self.estimate.widened_by(margin);
        let Some((mean, (low, high))) =
            estimate.estimate.zip(estimate.interval()).filter(|_| margin > 0.0 && !self.identical)
        else {
            return self;
        };
        let (normal, towards_zero) = (Normal::standard(), if mean > 0.0 { mean - low } else { high - mean });
        let z = normal.inverse_cdf(1.0 - SIGNIFICANCE_LEVEL / 2.0) * mean.abs() / towards_zero;
        Self { estimate, p_value: self.p_value.map(|p| p.max(2.0 * normal.sf(z))), ..self }
    }

    /// Adds the t-test's p-value to an estimate.
    fn with_t_test(estimate: Estimate, identical: bool, trials: u64) -> Self {
        Self { estimate, p_value: if identical { Some(1.0) } else { t_test(&estimate, trials) }, identical }
    }

    /// The largest absolute difference that is inside the confidence interval.
    pub fn at_most(&self) -> f64 {
        self.estimate.interval().map_or(f64::INFINITY, |(low, high)| high.max(-low))
    }

    pub fn verdict(&self) -> Verdict {
        match self.estimate.estimate.filter(|_| self.p_value.is_some_and(|p| p < SIGNIFICANCE_LEVEL)) {
            _ if self.identical => Verdict::Identical,
            Some(difference) if difference > 0.0 => Verdict::Higher,
            Some(_) => Verdict::Lower,
            None => Verdict::Unseen,
        }
    }

    /// Whether the difference is statistically significant.
    pub fn is_significant(&self) -> bool {
        matches!(self.verdict(), Verdict::Higher | Verdict::Lower)
    }

    pub fn size(&self) -> f64 {
        self.estimate.estimate.map_or(0.0, f64::abs)
    }
}

/// The tallies of a case and its baseline, with their cross products ([`Tally::pairing`]).
#[derive(Clone, Copy)]
struct Pair<'a> {
    case: &'a Tally,
    baseline: &'a Tally,
    pairing: &'a [I256],
}

impl Pair<'_> {
    /// The sum of the trials' differences, and of their squares.
    fn sums(self, column: usize) -> (i128, I256) {
        let (ours, theirs, shared) = (&self.case.samples[column], &self.baseline.samples[column], self.pairing[column]);
        (ours.sum - theirs.sum, (ours.squares - shared) + (theirs.squares - shared))
    }

    fn is_identical(self, column: usize) -> bool {
        self.sums(column).1 == 0
    }

    /// The mean and the variance of the trials' differences.
    fn moments(self, column: usize) -> (f64, Option<f64>) {
        let ((sum, squares), trials) = (self.sums(column), self.case.trials);
        (sum as f64 / trials as f64, covariance_of_sums(trials, sum, sum, squares))
    }

    fn mean(self, column: usize) -> Estimate {
        let (mean, variance) = self.moments(column);
        Estimate::student_interval(mean, variance, self.outliers(column), self.case.trials, Confidence::USUAL)
    }

    /// The outlier sizes of the per-trial differences. If the difference never varied, an unobserved trial is assumed
    /// to differ by as much as any two trials can.
    fn outliers(self, column: usize) -> Outliers {
        match (self.moments(column), self.case.swings.get(column)) {
            ((mean, Some(variance)), swing) if variance > 0.0 => {
                swing.map_or_else(Outliers::default, |&swing| Outliers::observed(swing, mean, variance))
            }
            _ => Outliers::both_ways(Column::of(self.case, column).max_gap()),
        }
    }

    fn tested_ratio(self, index: usize, columns: [usize; 2], is_a_share: bool, sample_size: u64) -> Difference {
        let whole = self.case.samples[columns[0]].histogram.scale.one() as f64;
        let (estimate, most) = (self.ratio(index, columns, sample_size), if is_a_share { whole } else { f64::MAX });
        let is_identical = columns.iter().all(|&column| self.is_identical(column));
        Difference::with_t_test(estimate.unwrap_or_default().clamped_to(-most, most), is_identical, sample_size)
    }

    /// Estimates the difference of two ratios by the delta method over four sums: each side's numerator and
    /// denominator. `sample_size` is the number of trials that inform the ratio, and sets the degrees of freedom.
    fn ratio(self, index: usize, columns: [usize; 2], sample_size: u64) -> Option<Estimate> {
        let Self { case, baseline, pairing } = self;
        let (number, width) = (index - case.samples.len(), case.samples.len());
        // Returns one side's ratio, its gradient with respect to the two means, and its variance.
        let side = |tally: &Tally| {
            let [of, per] = columns.map(|column| &tally.samples[column]);
            let scale = mean(per).filter(|mean| *mean != 0.0)?;
            let ratio = mean(of)? / scale;
            let gradient = [1.0 / scale, -ratio / scale];
            let ratio_variance = || {
                let parts_covariance = covariance(of, per, tally.products[number])?;
                Some(
                    gradient[0].powi(2) * variance(of)?
                        + 2.0 * gradient[0] * gradient[1] * parts_covariance
                        + gradient[1].powi(2) * variance(per)?,
                )
            };
            Some((ratio, gradient, ratio_variance()))
        };
        let (ours, theirs) = (side(case)?, side(baseline)?);
        let shared = |(i, j): (usize, usize)| {
            let product = pairing[if i == j { columns[i] } else { width + 2 * number + i }];
            Some(
                ours.1[i]
                    * theirs.1[j]
                    * covariance(&case.samples[columns[i]], &baseline.samples[columns[j]], product)?,
            )
        };
        let variance = || {
            Some(
                ours.2? + theirs.2?
                    - 2.0 * [(0, 0), (0, 1), (1, 0), (1, 1)].map(shared).into_iter().sum::<Option<f64>>()?,
            )
        };
        let [of, per] = columns;
        let per_outliers = if self.moments(per).1 > Some(0.0) { self.outliers(per) } else { Outliers::default() };
        let outliers =
            Outliers::of_residual(self.outliers(of), per_outliers, ours.0).divided_by(mean(&case.samples[per])?);
        let variance =
            if self.is_identical(of) && self.is_identical(per) { variance().map(|_| 0.0) } else { variance() };
        let (some, all) = (sample_size as f64, case.trials as f64);
        let to_sample_size = (some / all).powi(2) * (all - 1.0) / (some - 1.0);
        let variance = variance.filter(|_| sample_size > 1).map(|variance| variance * to_sample_size);
        Some(Estimate::student_interval(
            ours.0 - theirs.0,
            variance,
            outliers.divided_by(all / some),
            sample_size,
            Confidence::USUAL,
        ))
    }
}

/// The two-sided p-value of McNemar's exact test, which is a sign test on the trials whose result changed. `changed` is
/// the number of those trials, and `net` is the number that went up minus the number that went down.
fn mcnemar_test(net: i128, changed: i128) -> Option<f64> {
    let (fewer, changed) = (u64::try_from((changed - net.abs()) / 2).ok()?, u64::try_from(changed).ok()?);
    let tail = if changed <= MAX_EXACT_SIZE {
        Binomial::new(0.5, changed).ok()?.cdf(fewer)
    } else {
        Normal::standard().sf((net.abs() - 1) as f64 / (changed as f64).sqrt())
    };
    Some((2.0 * tail).min(1.0))
}

/// The two-sided p-value of a paired t-test, from the mean and standard deviation of the differences.
fn t_test(estimate: &Estimate, trials: u64) -> Option<f64> {
    let (size, error) = (estimate.estimate?.abs(), estimate.sd? / (trials as f64).sqrt());
    Some(match size / error {
        // Every trial differs by the same amount, so t is undefined. Use the sign test's p-value instead.
        _ if error == 0.0 => {
            if size == 0.0 {
                1.0
            } else {
                0.5f64.powf(trials as f64 - 1.0)
            }
        }
        t if !t.is_finite() => return None,
        t if trials <= MAX_EXACT_SIZE => 2.0 * StudentsT::new(0.0, 1.0, trials as f64 - 1.0).ok()?.sf(t),
        t => 2.0 * Normal::standard().sf(t),
    })
}

/// Adjusts the p-values of a family of comparisons in place, by Holm's step-down method.
pub fn holm_adjust<'a>(differences: impl IntoIterator<Item = &'a mut Difference>) {
    let mut p_values: Vec<&mut f64> =
        differences.into_iter().filter_map(|difference| difference.p_value.as_mut()).collect();
    p_values.sort_by(|a, b| a.total_cmp(b));
    let (count, mut floor) = (p_values.len(), 0.0f64);
    for (rank, p) in p_values.into_iter().enumerate() {
        floor = floor.max((*p * (count - rank) as f64).min(1.0));
        *p = floor;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn holm_scales_by_rank_and_never_falls() {
        let mut differences = [0.04, 0.01, 0.03, 0.5].map(|p| Difference { p_value: Some(p), ..Difference::default() });
        holm_adjust(&mut differences);
        assert_eq!(differences.map(|difference| (difference.p_value.unwrap() * 100.0).round()), [9.0, 4.0, 9.0, 50.0]);
    }

    #[test]
    fn five_changed_trials_prove_nothing_and_six_the_same_way_do() {
        let close = |p: Option<f64>, exact: f64| (p.unwrap() - exact).abs() < 1e-9;
        assert!(
            close(mcnemar_test(5, 5), 0.0625) && close(mcnemar_test(-6, 6), 0.03125) && close(mcnemar_test(0, 40), 1.0)
        );
        assert!((mcnemar_test(200, 10_000).unwrap() - mcnemar_test(200, 10_002).unwrap()).abs() < 1e-4);
    }
}
