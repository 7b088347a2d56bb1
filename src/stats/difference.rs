//! Differences between two cases that played the same trials.

use statrs::distribution::{Binomial, ContinuousCDF, DiscreteCDF, Normal, StudentsT};

use super::moments::{covariance, covariance_of_sums, mean, variance};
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
        let Some(pairing) = &case.pairing else { return Self::default() };
        // The sum of the trials' differences, and of their squares.
        let sums = |column: usize| {
            let (ours, theirs) = (&case.samples[column], &baseline.samples[column]);
            (ours.sum - theirs.sum, (ours.squares - pairing[column]) + (theirs.squares - pairing[column]))
        };
        let trials = case.trials;
        let (estimate, identical) = if let Measure::Ratio { of, per, .. } = measure {
            (ratio(index, [of, per], case, baseline).unwrap_or_default(), sums(of).1 == 0 && sums(per).1 == 0)
        } else {
            let (sum, squares) = sums(index);
            (
                Estimate::around(
                    sum as f64 / trials as f64,
                    covariance_of_sums(trials, sum, sum, squares),
                    trials,
                    Confidence::USUAL,
                ),
                squares == 0,
            )
        };
        if identical {
            let zero = Some(0.0);
            return Self {
                estimate: Estimate { estimate: zero, ci_low: zero, ci_high: zero, sd: zero },
                p_value: Some(1.0),
                identical,
            };
        }
        match matches!(measure, Measure::Rate | Measure::Ending).then(|| sums(index)) {
            Some((net, changed)) => {
                Self { estimate: estimate.within(-1.0, 1.0), p_value: sign_test(net, changed), identical }
            }
            None => Self { estimate, p_value: t_test(&estimate, trials), identical },
        }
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

/// The delta method over all four sums.
fn ratio(index: usize, columns: [usize; 2], case: &Tally, baseline: &Tally) -> Option<Estimate> {
    let (number, width, pairing) = (index - case.samples.len(), case.samples.len(), case.pairing.as_ref()?);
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
        Some(ours.1[i] * theirs.1[j] * covariance(&case.samples[columns[i]], &baseline.samples[columns[j]], product)?)
    };
    let variance = || {
        Some(
            ours.2? + theirs.2?
                - 2.0 * [(0, 0), (0, 1), (1, 0), (1, 1)].map(shared).into_iter().sum::<Option<f64>>()?,
        )
    };
    Some(Estimate::around(ours.0 - theirs.0, variance(), case.trials, Confidence::USUAL))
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
