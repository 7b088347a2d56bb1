//! Differences between two cases that played the same trials.

use ethnum::I256;
use statrs::distribution::{Binomial, ContinuousCDF, DiscreteCDF, Normal, StudentsT};

use super::moments::{covariance, covariance_of_sums, mean, variance};
use super::rarity::{Column, Leaps};
use super::{Confidence, Estimate};
use crate::engine::{Measure, Tally};

/// Up to here statrs's Student and binomial distributions are quick and sound; beyond, the normal one is as good.
const FEW: u64 = 10_000;
const SIGNIFICANT: f64 = 0.05;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Difference {
    /// The case less the baseline.
    pub estimate: Estimate,
    pub p_value: Option<f64>,
    /// Whether the metric was the same in every trial.
    pub identical: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verdict {
    Higher,
    Lower,
    Unseen,
    Identical,
}

impl Difference {
    /// `case` must have been paired with `baseline`.
    pub fn of(measure: Measure, index: usize, case: &Tally, baseline: &Tally) -> Self {
        let stored = Self::of_stored_values(measure, index, case, baseline);
        Self { estimate: stored.estimate.over(super::unit_of(measure, index, case)), ..stored }
    }

    fn of_stored_values(measure: Measure, index: usize, case: &Tally, baseline: &Tally) -> Self {
        let Some(pairing) = &case.pairing else { return Self::default() };
        let (pair, trials) = (Pair { case, baseline, pairing }, case.trials);
        match measure {
            Measure::Rate | Measure::Ending => {
                let (net, squares) = pair.sums(index);
                let changed = squares.as_i128();
                let [up, down] = [changed + net, changed - net].map(|twice| twice as f64 / 2.0);
                let (low, high) = Confidence::USUAL.of_changes(up, down, trials as f64);
                let estimate = Estimate { ci_low: Some(low), ci_high: Some(high), ..pair.mean(index) };
                Self { estimate, p_value: sign_test(net, changed), identical: changed == 0 }
            }
            Measure::Mean => {
                let [ours, theirs] = [case, baseline].map(|tally| Column::of(tally, index).range());
                let estimate = pair.mean(index).within(ours.0 - theirs.1, ours.1 - theirs.0);
                Self::tested(estimate, pair.is_identical(index), trials)
            }
            Measure::Ratio { of, per, share } => pair.tested_ratio(index, [of, per], share, trials),
            Measure::Given { of, is_rate } => {
                let met = case.samples[of + 1].sum.min(baseline.samples[of + 1].sum);
                pair.tested_ratio(index, [of, of + 1], is_rate, met as u64)
            }
        }
    }

    /// Between two cases that are one and the same scenario.
    pub fn nothing() -> Self {
        let zero = Some(0.0);
        let estimate = Estimate { estimate: zero, ci_low: zero, ci_high: zero, sd: zero };
        Self { estimate, p_value: Some(1.0), identical: true }
    }

    fn tested(estimate: Estimate, identical: bool, trials: u64) -> Self {
        Self { estimate, p_value: if identical { Some(1.0) } else { t_test(&estimate, trials) }, identical }
    }

    /// The largest size that the interval leaves open.
    pub fn at_most(&self) -> f64 {
        self.estimate.interval().map_or(f64::INFINITY, |(low, high)| high.max(-low))
    }

    pub fn verdict(&self) -> Verdict {
        match self.estimate.estimate.filter(|_| self.p_value.is_some_and(|p| p < SIGNIFICANT)) {
            _ if self.identical => Verdict::Identical,
            Some(difference) if difference > 0.0 => Verdict::Higher,
            Some(_) => Verdict::Lower,
            None => Verdict::Unseen,
        }
    }

    pub fn is_seen(&self) -> bool {
        matches!(self.verdict(), Verdict::Higher | Verdict::Lower)
    }

    pub fn size(&self) -> f64 {
        self.estimate.estimate.map_or(0.0, f64::abs)
    }
}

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
        Estimate::around(mean, variance, self.leaps(column), self.case.trials, Confidence::USUAL)
    }

    /// Where every trial moved alike, one that has not been met might differ as much as any two trials do.
    fn leaps(self, column: usize) -> Leaps {
        match (self.moments(column), self.case.swings.get(column)) {
            ((mean, Some(variance)), swing) if variance > 0.0 => {
                swing.map_or_else(Leaps::default, |&swing| Leaps::seen(swing, mean, variance))
            }
            _ => Leaps::both_ways(Column::of(self.case, column).reach()),
        }
    }

    fn tested_ratio(self, index: usize, columns: [usize; 2], is_a_share: bool, telling: u64) -> Difference {
        let (estimate, most) = (self.ratio(index, columns, telling), if is_a_share { 1.0 } else { f64::MAX });
        let is_identical = columns.iter().all(|&column| self.is_identical(column));
        Difference::tested(estimate.unwrap_or_default().within(-most, most), is_identical, telling)
    }

    /// The delta method over all four sums. It is as sure as the number of trials that are `telling` allows.
    fn ratio(self, index: usize, columns: [usize; 2], telling: u64) -> Option<Estimate> {
        let Self { case, baseline, pairing } = self;
        let (number, width) = (index - case.samples.len(), case.samples.len());
        // Each side's ratio, how it moves with its two sums, and its variance.
        let side = |tally: &Tally| {
            let [of, per] = columns.map(|column| &tally.samples[column]);
            let scale = mean(per).filter(|mean| *mean != 0.0)?;
            let ratio = mean(of)? / scale;
            let slopes = [1.0 / scale, -ratio / scale];
            let spread = || {
                let together = covariance(of, per, tally.products[number])?;
                Some(
                    slopes[0].powi(2) * variance(of)?
                        + 2.0 * slopes[0] * slopes[1] * together
                        + slopes[1].powi(2) * variance(per)?,
                )
            };
            Some((ratio, slopes, spread()))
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
        let per_leaps = if self.moments(per).1 > Some(0.0) { self.leaps(per) } else { Leaps::default() };
        let leaps = Leaps::of_residual(self.leaps(of), per_leaps, ours.0).over(mean(&case.samples[per])?);
        let variance =
            if self.is_identical(of) && self.is_identical(per) { variance().map(|_| 0.0) } else { variance() };
        let (some, all) = (telling as f64, case.trials as f64);
        let per_telling_trial = (some / all).powi(2) * (all - 1.0) / (some - 1.0);
        let variance = variance.filter(|_| telling > 1).map(|variance| variance * per_telling_trial);
        Some(Estimate::around(ours.0 - theirs.0, variance, leaps.over(all / some), telling, Confidence::USUAL))
    }
}

/// McNemar's exact test: of the trials whose result changed, did as many go up as down?
fn sign_test(net: i128, changed: i128) -> Option<f64> {
    let (fewer, changed) = (u64::try_from((changed - net.abs()) / 2).ok()?, u64::try_from(changed).ok()?);
    let tail = if changed <= FEW {
        Binomial::new(0.5, changed).ok()?.cdf(fewer)
    } else {
        Normal::standard().sf((net.abs() - 1) as f64 / (changed as f64).sqrt())
    };
    Some((2.0 * tail).min(1.0))
}

fn t_test(estimate: &Estimate, trials: u64) -> Option<f64> {
    let (size, error) = (estimate.estimate?.abs(), estimate.sd? / (trials as f64).sqrt());
    Some(match size / error {
        // Every trial moved by the same amount, which is as good as a sign test gets.
        _ if error == 0.0 => {
            if size == 0.0 {
                1.0
            } else {
                0.5f64.powf(trials as f64 - 1.0)
            }
        }
        t if !t.is_finite() => return None,
        t if trials <= FEW => 2.0 * StudentsT::new(0.0, 1.0, trials as f64 - 1.0).ok()?.sf(t),
        t => 2.0 * Normal::standard().sf(t),
    })
}

/// Holm's step-down correction, for several differences that are judged together.
pub fn adjust<'a>(differences: impl IntoIterator<Item = &'a mut Difference>) {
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
        adjust(&mut differences);
        assert_eq!(differences.map(|difference| (difference.p_value.unwrap() * 100.0).round()), [9.0, 4.0, 9.0, 50.0]);
    }

    #[test]
    fn five_changed_trials_prove_nothing_and_six_the_same_way_do() {
        let close = |p: Option<f64>, exact: f64| (p.unwrap() - exact).abs() < 1e-9;
        assert!(close(sign_test(5, 5), 0.0625) && close(sign_test(-6, 6), 0.03125) && close(sign_test(0, 40), 1.0));
        assert!((sign_test(200, 10_000).unwrap() - sign_test(200, 10_002).unwrap()).abs() < 1e-4);
    }
}
