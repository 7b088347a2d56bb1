//! How much an interval must widen when a few trials make up most of the spread.
//!
//! Student's interval takes the spread that was seen for the true one. Where a metric is nearly always the same, a run
//! that met too few of the exceptions sees too small a mean and too small a spread at once. So on the side where trials
//! stand out, we ask how many more such trials luck could have kept away, as a score interval does for a count.

use super::moments::{mean, variance};
use crate::engine::{Sample, Tally};

/// Within this many standard deviations of the mean, a trial is no exception.
const ORDINARY: f64 = 3.0;

/// How far a single trial may stand out below the rest, and above.
#[derive(Clone, Copy, Debug, Default)]
pub struct Leaps {
    pub down: f64,
    pub up: f64,
}

impl Leaps {
    pub fn both_ways(leap: f64) -> Self {
        Self { down: leap, up: leap }
    }

    /// Of observations with these extremes.
    pub fn seen((least, most): (i64, i64), mean: f64, variance: f64) -> Self {
        let beyond_ordinary = |distance: f64| (distance - ORDINARY * variance.max(0.0).sqrt()).max(0.0);
        Self { down: beyond_ordinary(mean - least as f64), up: beyond_ordinary(most as f64 - mean) }
    }

    /// Of a ratio's numerator, less the ratio times its denominator.
    pub fn of_residual(of: Self, per: Self, ratio: f64) -> Self {
        Self { down: of.down.max(ratio.abs() * per.up), up: of.up.max(ratio.abs() * per.down) }
    }

    pub fn over(self, divisor: f64) -> Self {
        Self { down: self.down / divisor.abs(), up: self.up / divisor.abs() }
    }
}

/// A sample, with what is known about the values that it did not meet.
#[derive(Clone, Copy)]
pub struct Column<'a> {
    pub sample: &'a Sample,
    declared: Option<(i64, i64)>,
    /// The largest number in the trials, which is the only hint at how far a metric that never varied might jump.
    scale: f64,
}

impl<'a> Column<'a> {
    pub fn alone(sample: &'a Sample) -> Self {
        Self { sample, declared: None, scale: largest(sample).max(1.0) * sample.histogram.scale.one() as f64 }
    }

    pub fn of(tally: &'a Tally, index: usize) -> Self {
        let scale =
            tally.samples.iter().map(largest).fold(1.0, f64::max) * tally.samples[index].histogram.scale.one() as f64;
        Self { sample: &tally.samples[index], declared: tally.ranges.get(index).copied().flatten(), scale }
    }

    /// The least and the most that its mean can be. Unless told, what was never negative is taken for a count.
    pub fn range(&self) -> (f64, f64) {
        match (self.declared, self.extremes()) {
            (Some((least, most)), _) => (least as f64, most as f64),
            (None, (0.., _)) => (0.0, f64::MAX),
            (None, _) => (f64::MIN, f64::MAX),
        }
    }

    pub fn leaps(&self) -> Leaps {
        match (mean(self.sample), variance(self.sample)) {
            (Some(mean), Some(variance)) if variance > 0.0 => Leaps::seen(self.extremes(), mean, variance),
            _ => Leaps::both_ways(self.reach()),
        }
    }

    /// How far one trial might be from another.
    pub fn reach(&self) -> f64 {
        match (self.extremes(), self.declared) {
            ((least, most), _) if least < most => (most - least) as f64,
            (_, Some((least, most))) => self.scale.min(most as f64 - least as f64),
            _ => self.scale,
        }
    }

    fn extremes(&self) -> (i64, i64) {
        self.sample.histogram.extremes().unwrap_or_default()
    }
}

/// As the number that it stands for.
fn largest(Sample { histogram, .. }: &Sample) -> f64 {
    histogram.extremes().map_or(0.0, |(least, most)| histogram.scale.of(least.abs().max(most.abs()) as f64))
}

/// How far a total may be from its expectation on one side. `spread` is its variance as seen, and `critical` the
/// number of standard deviations that the confidence asks for.
pub fn margin(spread: f64, leap: f64, critical: f64) -> f64 {
    /// From this many leaps' worth of spread on, one more or less hardly shows.
    const AMPLE: f64 = 100.0;
    let leap = match spread / (leap * leap) {
        _ if leap == 0.0 || spread == 0.0 => leap,
        AMPLE.. => 0.0,
        // The largest of a few leaps is seldom the largest that there can be.
        events => leap * (1.0 + 1.0 / events.max(1.0)),
    };
    let half = critical * leap / 2.0;
    critical * (half + (spread + half * half).sqrt())
}
