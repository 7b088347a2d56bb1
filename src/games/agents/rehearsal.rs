//! Rehearsal: how an expert learns its habits (a few discrete policy settings) for a case, by hill climbing.
//!
//! Each step races every change of one habit against the current habits, on common random numbers. A sequential test on
//! the paired differences in score accepts a candidate, drops it, or plays more trials.
//!
//! Rehearsal uses a fixed seed that no scenario can set. So the habits are the same in every run, and are never fitted
//! to the trials that are reported.

use crate::dice::{Seed, Streams};
use crate::engine::{Control, Stopped};
use crate::model::Habit;

/// The smallest gain in mean score that rehearsal must not miss: half a percentage point of win rate. A gain of under
/// half this is never accepted.
const WORTHWHILE_GAIN: f64 = 0.005;
/// A candidate is accepted when its mean gain is this many standard errors above zero.
const ACCEPT_Z: f64 = 3.0;
/// A candidate is dropped when its mean gain is this many standard errors below [`WORTHWHILE_GAIN`].
const DROP_Z: f64 = 2.5;
/// The number of trials before the first test. Each later batch adds 50% to the trials played so far.
const FIRST_BATCH: u64 = 200;

/// One habit to learn, with its alternatives. `H` is the game's struct of habits. Reports print the name of the habit
/// and of the chosen alternative together, as in "drives safe".
pub struct HabitOptions<H: 'static> {
    pub choice: &'static str,
    /// The alternatives. They must all set the same fields of `H`, and no other `HabitOptions` may set those fields.
    pub ways: &'static [Way<H>],
}

/// One alternative: its name, and a function that sets it in the habits.
type Way<H> = (&'static str, fn(&mut H));

/// The result of one rehearsal trial.
pub struct TrialScore {
    /// The value to maximise, on a scale where a win is worth 1.
    pub score: f64,
    /// Roughly how many rolls the trial took, which is charged to the budget.
    pub rolls: u64,
}

/// Names the alternative that `habits` takes from each set of options, for reports.
pub fn describe<H: Copy + PartialEq>(habits: &H, habit_options: &[HabitOptions<H>]) -> Vec<Habit> {
    let habit = |habit_options: &HabitOptions<H>| {
        let (way, _) =
            habit_options.ways.iter().find(|way| with_way(*habits, way) == *habits).expect("habits are among the ways");
        Habit::new(habit_options.choice, *way)
    };
    habit_options.iter().map(habit).collect()
}

/// Improves `habits` one change at a time, until no single change is a gain or `budget` rolls have been made. `play`
/// plays one trial with the given habits and dice.
pub fn rehearse<H: Copy + PartialEq>(
    mut habits: H,
    habit_options: &[HabitOptions<H>],
    budget: u64,
    control: &Control,
    play: impl Fn(&H, Streams) -> TrialScore,
) -> Result<H, Stopped> {
    let mut rehearsal = Rehearsal { play, rolls_left: budget, control };
    loop {
        let candidates =
            habit_options.iter().flat_map(|habit_options| habit_options.ways).map(|way| with_way(habits, way));
        match rehearsal.improve_on(&habits, candidates.filter(|candidate| *candidate != habits))? {
            Some(better) => habits = better,
            None => return Ok(habits),
        }
    }
}

fn with_way<H>(mut habits: H, (_, change): &Way<H>) -> H {
    change(&mut habits);
    habits
}

struct Rehearsal<'a, F> {
    play: F,
    rolls_left: u64,
    control: &'a Control,
}

impl<F> Rehearsal<'_, F> {
    /// Plays each candidate and `habits` on the same dice, in growing batches. Returns the best candidate with a
    /// significant gain, or `None` once every candidate is dropped or the budget is spent.
    fn improve_on<H: Copy>(&mut self, habits: &H, candidates: impl Iterator<Item = H>) -> Result<Option<H>, Stopped>
    where
        F: Fn(&H, Streams) -> TrialScore,
    {
        let mut candidates: Vec<_> = candidates.map(|candidate| (candidate, PairedDifferences::default())).collect();
        let mut trials = 0..FIRST_BATCH;
        while !candidates.is_empty() && self.rolls_left > 0 {
            for trial in trials.clone() {
                self.control.check_stopped()?;
                let baseline = self.score(habits, trial);
                candidates
                    .iter_mut()
                    .for_each(|(candidate, differences)| differences.add(self.score(candidate, trial) - baseline));
                if self.rolls_left == 0 {
                    break;
                }
            }
            let significant = candidates.iter().filter(|(_, differences)| differences.is_significant_gain());
            if let Some((best, _)) = significant.max_by(|(_, one), (_, other)| one.mean().total_cmp(&other.mean())) {
                return Ok(Some(*best));
            }
            candidates.retain(|(_, differences)| differences.may_be_worthwhile());
            trials = trials.end..trials.end + trials.end / 2;
        }
        Ok(None)
    }

    /// Plays one trial, charges its rolls to the budget, and returns its score.
    fn score<H>(&mut self, habits: &H, trial: u64) -> f64
    where
        F: Fn(&H, Streams) -> TrialScore,
    {
        let TrialScore { score, rolls } = (self.play)(habits, Seed::new(u64::MAX).trial(trial));
        self.rolls_left = self.rolls_left.saturating_sub(rolls.max(1));
        score
    }
}

/// Running sums of a candidate's score less the current habits' score on the same trial.
#[derive(Default)]
struct PairedDifferences {
    trials: f64,
    sum: f64,
    sum_of_squares: f64,
}

impl PairedDifferences {
    fn add(&mut self, gain: f64) {
        self.trials += 1.0;
        self.sum += gain;
        self.sum_of_squares += gain * gain;
    }

    fn mean(&self) -> f64 {
        self.sum / self.trials
    }

    /// A conservative standard error of the mean, from the uncentred sum of squares. That sum has a floor, as if a
    /// share [`WORTHWHILE_GAIN`] of the trials had differed by a whole win. Without the floor, a first batch of ties
    /// would give an error of zero and drop the candidate.
    fn standard_error(&self) -> f64 {
        self.sum_of_squares.max(WORTHWHILE_GAIN * self.trials).sqrt() / self.trials
    }

    fn is_significant_gain(&self) -> bool {
        self.mean() > (ACCEPT_Z * self.standard_error()).max(WORTHWHILE_GAIN / 2.0)
    }

    fn may_be_worthwhile(&self) -> bool {
        self.mean() + DROP_Z * self.standard_error() > WORTHWHILE_GAIN
    }
}

#[cfg(test)]
mod tests {
    use std::cell::Cell;

    use super::*;
    use crate::dice::{Chance, Dice};

    const BET: [HabitOptions<bool>; 1] =
        [HabitOptions { choice: "bets", ways: &[("low", |high| *high = false), ("high", |high| *high = true)] }];

    /// In how many of 100 independent rehearsals the high bet is learnt, when it adds `gain` to the win rate. Only one
    /// trial in ten can be won, so most paired differences are zero.
    fn times_learnt(gain: f64) -> usize {
        let learns = |game: &u32| {
            let play = |&is_high: &bool, streams: Streams| {
                let is_toss_up = streams.scene(3 * game).chance(Chance::new(0.1));
                let chance = Chance::new(if is_high { 0.5 + 10.0 * gain } else { 0.5 });
                let wins = is_toss_up && streams.scene(3 * game + 1 + u32::from(is_high)).chance(chance);
                TrialScore { score: f64::from(u8::from(wins)), rolls: 1 }
            };
            rehearse(false, &BET, u64::MAX, &Control::default(), play).unwrap()
        };
        (0..100).filter(learns).count()
    }

    #[test]
    fn half_a_point_is_found_and_no_gain_changes_nothing() {
        let [loss, nothing, half_a_point] = [-0.005, 0.0, 0.005].map(times_learnt);
        assert!(loss == 0 && nothing <= 2 && half_a_point >= 95, "{loss} {nothing} {half_a_point}");
    }

    #[test]
    fn a_certain_gain_that_is_too_small_to_matter_changes_nothing() {
        let play = |&is_high: &bool, _| TrialScore { score: if is_high { 0.001 } else { 0.0 }, rolls: 1 };
        assert_eq!(rehearse(false, &BET, u64::MAX, &Control::default(), play), Ok(false));
    }

    #[test]
    fn rehearsal_ends_with_the_trial_that_spends_its_budget() {
        let played = Cell::new(0);
        let play = |_: &bool, _| {
            played.set(played.get() + 1);
            TrialScore { score: 0.0, rolls: 100 }
        };
        rehearse(false, &BET, 950, &Control::default(), play).unwrap();
        assert_eq!(played.get(), 10);
    }
}
