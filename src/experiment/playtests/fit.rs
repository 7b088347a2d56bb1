//! Compares real sessions with one agent's trials.
//!
//! Each value is placed by its mid-percentile in the model, which needs no assumption about the distribution's shape and
//! puts sessions with different settings on one scale. A metric's statistic is the sum of those, less a half each. Its
//! null distribution comes from simulated sheets, whose sessions are drawn from the model's own trials. The p-values allow
//! for the number of metrics by comparing with each simulated sheet's largest statistic (Westfall and Young's max-T).

use std::collections::HashMap;

use crate::dice::{Dice, Seed, Stream};
use crate::results::MetricFit;

const SIMULATED_SHEETS: usize = 4000;
/// A statistic that never varies in the model is taken to vary by this much.
const LEAST_SPREAD: f64 = 0.01;

/// One metric's values in the model's trials, under one setting.
pub struct Distribution {
    sorted: Vec<f64>,
    /// Each trial's mid-percentile, less a half. A trial without the metric borrows another's.
    offsets: Vec<f64>,
    mean: f64,
    variance: f64,
}

/// Where one session lies in the model.
pub struct Placing {
    pub percentiles: Vec<Option<f64>>,
    pub rarity: f64,
}

/// The sums over the sessions so far, for each metric.
pub struct Comparison {
    metrics: Vec<Sums>,
    dice: Stream,
}

#[derive(Clone)]
struct Sums {
    sessions: f64,
    mean: f64,
    variance: f64,
    observed: f64,
    simulated: Vec<f64>,
    /// The most sessions of one setting, as a share of the trials that stand for the model there.
    sessions_per_trial: f64,
}

impl Distribution {
    /// `None` if no trial has the metric.
    pub fn of(values: &[Option<f64>]) -> Option<Self> {
        let known = Vec::from_iter(values.iter().flatten().copied());
        let (mut sorted, count) = (known.clone(), Some(known.len()).filter(|count| *count > 0)?);
        sorted.sort_by(f64::total_cmp);
        let mean = sorted.iter().sum::<f64>() / count as f64;
        let variance = sorted.iter().map(|it| (it - mean) * (it - mean)).sum::<f64>() / count as f64;
        let bare = Self { sorted, offsets: Vec::new(), mean, variance };
        let offset =
            |(trial, value): (usize, &Option<f64>)| bare.percentile(value.unwrap_or(known[trial % count])) - 0.5;
        Some(Self { offsets: values.iter().enumerate().map(offset).collect(), ..bare })
    }

    /// The share of the trials that are lower, plus half of those that are equal.
    fn percentile(&self, value: f64) -> f64 {
        let (below, up_to) =
            (self.sorted.partition_point(|it| *it < value), self.sorted.partition_point(|it| *it <= value));
        (below + up_to) as f64 / (2 * self.sorted.len()) as f64
    }
}

impl Comparison {
    pub fn new(metrics: usize, seed: Seed) -> Self {
        let simulated = vec![0.0; SIMULATED_SHEETS];
        let sums = Sums { sessions: 0.0, mean: 0.0, variance: 0.0, observed: 0.0, simulated, sessions_per_trial: 0.0 };
        Self { metrics: vec![sums; metrics], dice: seed.trial(u64::MAX).scene(0) }
    }

    /// Adds the sessions of one setting. Each has a value for each metric, as `model` has a distribution.
    pub fn add(&mut self, sessions: &[Vec<Option<f64>>], model: &[Option<Distribution>]) -> Vec<Placing> {
        let trials = model.iter().flatten().next().map_or(1, |it| it.offsets.len());
        // For each set of metrics that a session has, how extreme each trial is in the most extreme of them.
        let mut extremes = HashMap::<Vec<usize>, Vec<f64>>::new();
        let mut place = |values: &Vec<Option<f64>>| {
            let percentile =
                |(value, it): (&Option<f64>, &Option<Distribution>)| Some(it.as_ref()?.percentile((*value)?));
            let percentiles = Vec::from_iter(values.iter().zip(model).map(percentile));
            let known = Vec::from_iter(
                (0..model.len()).filter_map(|at| Some((at, percentiles[at]? - 0.5, model[at].as_ref()?))),
            );
            let drawn = Vec::from_iter((0..SIMULATED_SHEETS).map(|_| self.dice.pick(trials)));
            for &(metric, offset, distribution) in &known {
                self.metrics[metric].add(offset, distribution, &drawn, sessions.len());
            }
            let extremes = extremes.entry(known.iter().map(|it| it.0).collect()).or_insert_with(|| {
                let extreme = |trial: usize| known.iter().map(|it| it.2.offsets[trial].abs()).fold(0.0, f64::max);
                let mut all = Vec::from_iter((0..trials).map(extreme));
                all.sort_by(f64::total_cmp);
                all
            });
            let own = known.iter().map(|it| it.1.abs()).fold(0.0, f64::max);
            let as_extreme = trials - extremes.partition_point(|it| *it < own);
            Placing { rarity: (as_extreme + 1) as f64 / (trials + 1) as f64, percentiles }
        };
        sessions.iter().map(&mut place).collect()
    }

    pub fn fits(&self) -> Vec<MetricFit> {
        let spreads = Vec::from_iter(self.metrics.iter().map(Sums::spread));
        let largest = |sheet: usize| {
            self.metrics.iter().zip(&spreads).map(|(it, spread)| it.simulated[sheet].abs() / spread).fold(0.0, f64::max)
        };
        let largest = Vec::from_iter((0..SIMULATED_SHEETS).map(largest));
        let fit = |(sums, spread): (&Sums, &f64)| {
            // The trials are themselves only a sample of the model, which adds to the error of the real statistic.
            let z = sums.observed / spread / (1.0 + sums.sessions_per_trial).sqrt();
            let as_large = largest.iter().filter(|it| **it >= z.abs() - 1e-9).count();
            MetricFit {
                mean: (sums.sessions > 0.0).then(|| sums.mean / sums.sessions),
                sd: (sums.variance / sums.sessions.max(1.0)).sqrt(),
                z,
                p_value: (as_large + 1) as f64 / (SIMULATED_SHEETS + 1) as f64,
            }
        };
        self.metrics.iter().zip(&spreads).map(fit).collect()
    }
}

impl Sums {
    /// Adds a real session, and the trial that was drawn in its place for each simulated sheet.
    fn add(&mut self, offset: f64, model: &Distribution, drawn: &[usize], sessions_of_the_setting: usize) {
        self.sessions += 1.0;
        self.mean += model.mean;
        self.variance += model.variance;
        self.observed += offset;
        self.simulated.iter_mut().zip(drawn).for_each(|(sum, &trial)| *sum += model.offsets[trial]);
        self.sessions_per_trial =
            self.sessions_per_trial.max(sessions_of_the_setting as f64 / model.sorted.len() as f64);
    }

    /// The statistic's standard deviation in the model.
    fn spread(&self) -> f64 {
        (self.simulated.iter().map(|it| it * it).sum::<f64>() / SIMULATED_SHEETS as f64).sqrt().max(LEAST_SPREAD)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::results::CHANCE;

    /// A score, whether it passes a mark, and an unrelated count.
    fn session(dice: &mut Stream, bonus: usize) -> Vec<Option<f64>> {
        let score = dice.pick(20) + dice.pick(20) + bonus;
        [score, usize::from(score > 12), dice.pick(100)].map(|it| Some(it as f64)).into()
    }

    /// The shares of sheets that are found to differ, and of sessions that are unusual.
    fn alarms(bonus: usize, sessions: usize) -> (f64, f64) {
        const SHEETS: u64 = 300;
        let mut dice = Seed::new(1).trial(0).scene(0);
        let trials = Vec::from_iter((0..5000).map(|_| session(&mut dice, 0)));
        let model = Vec::from_iter((0..3).map(|at| Distribution::of(&Vec::from_iter(trials.iter().map(|it| it[at])))));
        let (mut differing, mut unusual) = (0, 0);
        for sheet in 0..SHEETS {
            let mut comparison = Comparison::new(3, Seed::new(sheet));
            let placings = comparison.add(&Vec::from_iter((0..sessions).map(|_| session(&mut dice, bonus))), &model);
            unusual += placings.iter().filter(|it| it.rarity <= CHANCE).count();
            differing += usize::from(comparison.fits().iter().any(MetricFit::disagrees));
        }
        (differing as f64 / SHEETS as f64, unusual as f64 / (SHEETS as usize * sessions) as f64)
    }

    #[test]
    fn the_models_own_sessions_raise_an_alarm_one_time_in_twenty() {
        for sessions in [3, 20] {
            let (differing, unusual) = alarms(0, sessions);
            assert!((0.02..0.085).contains(&differing) && (0.03..0.07).contains(&unusual), "{differing} {unusual}");
        }
    }

    #[test]
    fn sessions_of_an_easier_game_are_noticed() {
        assert!(alarms(8, 20).0 > 0.9);
    }
}
