//! Tests the coverage probability of the confidence intervals when events are rare. The trials are synthetic, so the
//! true values are known exactly.

use super::{Confidence, Difference, Estimate};
use crate::dice::{Dice, Seed};
use crate::engine::{Layout, Measure, Tally, TallyBuilder};

const SEEDS: u64 = 400;
const MEASURES: [Measure; 7] = [
    Measure::Rate,
    Measure::Mean,
    Measure::Mean,
    Measure::Mean,
    Measure::Ratio { of: 0, per: 2, share: true },
    Measure::Ratio { of: 1, per: 2, share: false },
    Measure::Ratio { of: 3, per: 2, share: true },
];

/// Simulates trials in which an event has probability `1 / odds` and does d8 damage. Every trial makes 9 or 11 rolls,
/// and the event is the only roll that fails. The columns are: event, damage, rolls and successful rolls.
///
/// Returns the tally of those trials, and a baseline tally of the same trials without any event.
fn play(seed: u64, odds: usize, trials: usize) -> [Tally; 2] {
    let (layout, mut dice) = (
        Layout::of(MEASURES.into_iter().map(|it| (it, crate::fraction::Scale::Whole))),
        Seed::new(seed).trial(0).scene(0),
    );
    let (mut eventful, mut quiet) = (Vec::new(), Vec::new());
    for _ in 0..trials {
        let (event, rolls) = (i64::from(dice.pick(odds) == 0), 9 + 2 * dice.pick(2) as i64);
        eventful.extend([event, event * (1 + dice.pick(8) as i64), rolls, rolls - event]);
        quiet.extend([0, 0, rolls, rolls]);
    }
    [(&eventful, true), (&quiet, false)].map(|(rows, is_paired)| {
        let mut builder = TallyBuilder::new(&layout, is_paired);
        builder.add(rows, &quiet);
        builder.finish()
    })
}

#[test]
fn every_kind_of_interval_covers_the_truth_from_one_event_in_ten_to_one_in_ten_thousand() {
    let settings = [(10, 50), (10, 2000), (100, 300), (100, 3000), (1000, 170), (1000, 2000), (1000, 8000)];
    for (odds, trials) in settings.into_iter().chain([(10_000, 2000), (10_000, 30_000)]) {
        let rate = 1.0 / odds as f64;
        let quiet = [0.0, 0.0, 10.0, 10.0, 0.0, 0.0, 1.0];
        let added = [rate, 4.5 * rate, 0.0, -rate, rate / 10.0, 0.45 * rate, -rate / 10.0];
        let runs: Vec<_> = (0..SEEDS).map(|seed| play(seed, odds, trials)).collect();
        for (index, measure) in MEASURES.into_iter().enumerate() {
            let assert_covers = |what: &str, truth: f64, figure: &dyn Fn(&[Tally; 2]) -> Estimate| {
                let covers = |run: &&_| figure(run).interval().is_some_and(|(low, high)| (low..=high).contains(&truth));
                let share = runs.iter().filter(covers).count() as f64 / SEEDS as f64;
                let least = 0.95 - 3.3 * (0.95 * 0.05 / SEEDS as f64).sqrt();
                assert!(share > least, "{what} {index}, 1 in {odds}, {trials} trials: {share} cover {truth}");
            };
            let truth = quiet[index] + added[index];
            assert_covers("metric", truth, &|[case, _]| Estimate::of(measure, index, case, Confidence::USUAL));
            assert_covers("difference", added[index], &|[case, base]| {
                Difference::of(measure, index, case, base).estimate
            });
        }
    }
}

#[test]
fn no_interval_leaves_the_possible_range() {
    for (seed, trials) in (0..200).zip([2, 3, 20, 200].into_iter().cycle()) {
        let [mut tally, _] = play(seed, 20, trials);
        tally.ranges = vec![None, None, Some((9, 11)), None];
        let ranges =
            [(0.0, 1.0), (0.0, f64::MAX), (9.0, 11.0), (0.0, f64::MAX), (0.0, 1.0), (0.0, f64::MAX), (0.0, 1.0)];
        for (index, (least, most)) in ranges.into_iter().enumerate() {
            let (low, high) = Estimate::of(MEASURES[index], index, &tally, Confidence::USUAL).interval().unwrap();
            assert!(least <= low && low <= high && high <= most, "metric {index}: {low} to {high}");
        }
    }
}

/// A condition is met with probability `1 / odds`. When it is, one case rolls a d6 and the other a d8. The metrics are
/// the mean face, and the rate of rolling 5 or more.
#[test]
fn figures_that_are_given_a_condition_cover_the_truth_however_seldom_it_is_met() {
    let measures = [Measure::Given { of: 0, is_rate: false }, Measure::Given { of: 2, is_rate: true }];
    let layout = Layout::of(measures.into_iter().map(|it| (it, crate::fraction::Scale::Whole)));
    for (odds, trials) in [(2, 200), (20, 200), (100, 3000)] {
        let (mut covered, mut intervals) = ([0; 4], [0; 4]);
        for seed in 0..SEEDS {
            let mut dice = Seed::new(seed).trial(0).scene(0);
            let rows = [6, 8].map(|sides| {
                let row = |_| {
                    let (is_met, face) = (i64::from(dice.pick(odds) == 0), i64::from(dice.roll(sides)));
                    [is_met * face, is_met, is_met * i64::from(face >= 5), is_met]
                };
                (0..trials).flat_map(row).collect::<Vec<_>>()
            });
            let [base, case] = [0, 1].map(|case| {
                let mut builder = TallyBuilder::new(&layout, case == 1);
                builder.add(&rows[case], &rows[0]);
                builder.finish()
            });
            let figures = [0, 1].map(|it| Estimate::of(measures[it], 4 + it, &base, Confidence::USUAL));
            let differences = [0, 1].map(|it| Difference::of(measures[it], 4 + it, &case, &base).estimate);
            let truths = [3.5, 1.0 / 3.0, 1.0, 1.0 / 6.0];
            for (index, (figure, truth)) in figures.iter().chain(&differences).zip(truths).enumerate() {
                let Some((low, high)) = figure.interval() else { continue };
                intervals[index] += 1;
                covered[index] += u32::from((low..=high).contains(&truth));
            }
        }
        let is_covered =
            |(covered, intervals): (&u32, u32)| intervals > 390 && f64::from(*covered) >= 0.92 * f64::from(intervals);
        assert!(covered.iter().zip(intervals).all(is_covered), "1 in {odds}: {covered:?} of {intervals:?}");
    }
}
