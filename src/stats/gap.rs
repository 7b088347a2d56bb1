//! The gap between the seats: the highest share of the wins less the lowest.
//!
//! Luck alone opens a gap, so an interval around it would seldom reach 0. But the gap is the greatest of the differences
//! between pairs of seats. So its bounds are the greatest of their lower bounds and of their upper bounds, which hold all
//! at once by Bonferroni's correction.

use super::{Confidence, Estimate};
use crate::engine::{SEATS, Sample, Tally};

/// The samples of the seats that are in use.
pub fn shares(tally: &Tally, first: usize, seats: usize) -> &[Sample] {
    let count = tally.samples[seats].sum / i128::from(tally.trials.max(1));
    &tally.samples[first..first + count.clamp(0, SEATS as i128) as usize]
}

pub fn estimate(seats: &[Sample], confidence: Confidence) -> Estimate {
    let Some(trials) = seats.get(1).map(|it| it.count as f64).filter(|trials| *trials > 0.0) else {
        return Estimate::default();
    };
    let moments = Vec::from_iter(seats.iter().map(|sample| {
        let one = sample.histogram.scale.one() as f64;
        (sample.sum as f64 / one / trials, sample.squares.as_f64() / (one * one) / trials)
    }));
    let z = confidence.shared_among(seats.len() * (seats.len() - 1) / 2).z();
    let (mut gap, mut low, mut high, mut sd) = (0.0, 0.0_f64, 0.0_f64, None);
    for (place, &(mean, square)) in moments.iter().enumerate() {
        for &(other_mean, other_square) in &moments[..place] {
            // Two shares are both above 0 only in a tie. With more seats, leaving that out can only widen the interval.
            let product = if seats.len() == 2 { mean - square } else { 0.0 };
            let difference = (mean - other_mean).abs();
            let variance = (square + other_square - 2.0 * product - difference * difference).max(0.0);
            // As in Agresti and Min's interval, half a trial of each kind is added, for when there are few.
            let (size, shrunk) = (trials + 2.0, difference * trials / (trials + 2.0));
            let margin =
                z * (trials * (variance + difference * difference) + 1.0 - size * shrunk * shrunk).sqrt() / size;
            (low, high) = (low.max(shrunk - margin), high.max(shrunk + margin).max(difference));
            if difference >= gap {
                (gap, sd) = (difference, Some(variance.sqrt()));
            }
        }
    }
    Estimate { estimate: Some(gap), ci_low: Some(low), ci_high: Some(high.min(1.0)), sd }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::dice::{Dice, Seed};

    /// In how many of 400 runs the interval holds the true gap, for seats with these chances out of 100.
    fn coverage(chances: &[usize], trials: u64) -> usize {
        let truth = (chances.iter().max().unwrap() - chances.iter().min().unwrap()) as f64 / 100.0;
        let winners = Vec::from_iter(chances.iter().enumerate().flat_map(|(seat, &chance)| vec![seat; chance]));
        let holds = |&run: &u64| {
            let (mut dice, mut seats) = (Seed::new(1).trial(run).scene(0), vec![Sample::default(); chances.len()]);
            for winner in (0..trials).map(|_| winners[dice.pick(100)]) {
                seats.iter_mut().enumerate().for_each(|(seat, sample)| sample.add((seat == winner).into(), 1));
            }
            let (low, high) = estimate(&seats, Confidence::USUAL).interval().unwrap();
            low <= truth && truth <= high
        };
        (0..400).filter(holds).count()
    }

    #[test]
    fn the_interval_holds_the_true_gap_even_when_that_is_0() {
        for chances in [&[50, 50][..], &[25; 4], &[20; 5], &[27, 25, 24, 24], &[60, 30, 10], &[100, 0]] {
            for trials in [20, 1000] {
                assert!(coverage(chances, trials) >= 372, "{chances:?} in {trials} trials");
            }
        }
    }
}
