//! How an expert learns its habits: by playing the case in private, and changing a habit only for a real gain.
//!
//! What is learnt depends on nothing but how the private trials go. Their dice come from a seed that no scenario can
//! name, so the habits are the same in every run and never fit the trials that are counted.

use crate::dice::{Seed, Streams};
use crate::engine::{Control, Stopped};
use crate::model::Habit;

/// A gain in the score that rehearsal must not miss: half a point. One of under half this is not worth a change.
const WORTHWHILE: f64 = 0.005;
/// In standard errors: how far above nothing a gain must be, to be taken for real.
const PROOF: f64 = 3.0;
/// In standard errors: how far below [`WORTHWHILE`] a gain must be, to be given up on.
const DISPROOF: f64 = 2.5;
/// Trials before the evidence is first looked at. Each later look comes after half as many again.
const FIRST_LOOK: u64 = 200;

/// A choice that is learnt. Both its name and each way's are for the reports, as in "drives safe".
pub struct Dilemma<H: 'static> {
    pub choice: &'static str,
    /// Each sets the same parts of the habits, which no other dilemma touches.
    pub ways: &'static [Way<H>],
}

type Way<H> = (&'static str, fn(&mut H));

/// How a private trial went.
pub struct Rehearsed {
    /// On a scale where a win is worth 1.
    pub score: f64,
    /// About how many rolls it took.
    pub rolls: u64,
}

pub fn describe<H: Copy + PartialEq>(habits: &H, dilemmas: &[Dilemma<H>]) -> Vec<Habit> {
    let habit = |dilemma: &Dilemma<H>| {
        let (way, _) =
            dilemma.ways.iter().find(|way| changed(*habits, way) == *habits).expect("habits are among the ways");
        Habit::new(dilemma.choice, *way)
    };
    dilemmas.iter().map(habit).collect()
}

/// Changes one habit at a time, until no change is a gain or `budget` rolls have been made.
pub fn rehearse<H: Copy + PartialEq>(
    mut habits: H,
    dilemmas: &[Dilemma<H>],
    budget: u64,
    control: &Control,
    play: impl Fn(&H, Streams) -> Rehearsed,
) -> Result<H, Stopped> {
    let mut rehearsal = Rehearsal { play, rolls_left: budget, control };
    loop {
        let rivals = dilemmas.iter().flat_map(|dilemma| dilemma.ways).map(|way| changed(habits, way));
        match rehearsal.improve_on(&habits, rivals.filter(|rival| *rival != habits))? {
            Some(better) => habits = better,
            None => return Ok(habits),
        }
    }
}

fn changed<H>(mut habits: H, (_, change): &Way<H>) -> H {
    change(&mut habits);
    habits
}

struct Rehearsal<'a, F> {
    play: F,
    rolls_left: u64,
    control: &'a Control,
}

impl<F> Rehearsal<'_, F> {
    /// Plays the rivals beside the habits, on the same dice, until one has proved better or none can be.
    fn improve_on<H: Copy>(&mut self, habits: &H, rivals: impl Iterator<Item = H>) -> Result<Option<H>, Stopped>
    where
        F: Fn(&H, Streams) -> Rehearsed,
    {
        let mut rivals: Vec<_> = rivals.map(|rival| (rival, Gains::default())).collect();
        let mut trials = 0..FIRST_LOOK;
        while !rivals.is_empty() && self.rolls_left > 0 {
            for trial in trials.clone() {
                self.control.go_on()?;
                let usual = self.score(habits, trial);
                rivals.iter_mut().for_each(|(rival, gains)| gains.add(self.score(rival, trial) - usual));
                if self.rolls_left == 0 {
                    break;
                }
            }
            let proven = rivals.iter().filter(|(_, gains)| gains.are_proven());
            if let Some((best, _)) = proven.max_by(|(_, one), (_, other)| one.mean().total_cmp(&other.mean())) {
                return Ok(Some(*best));
            }
            rivals.retain(|(_, gains)| gains.may_be_worthwhile());
            trials = trials.end..trials.end + trials.end / 2;
        }
        Ok(None)
    }

    fn score<H>(&mut self, habits: &H, trial: u64) -> f64
    where
        F: Fn(&H, Streams) -> Rehearsed,
    {
        let Rehearsed { score, rolls } = (self.play)(habits, Seed::new(u64::MAX).trial(trial));
        self.rolls_left = self.rolls_left.saturating_sub(rolls.max(1));
        score
    }
}

/// By how much a rival has outscored the habits, trial by trial.
#[derive(Default)]
struct Gains {
    trials: f64,
    sum: f64,
    squares: f64,
}

impl Gains {
    fn add(&mut self, gain: f64) {
        self.trials += 1.0;
        self.sum += gain;
        self.squares += gain * gain;
    }

    fn mean(&self) -> f64 {
        self.sum / self.trials
    }

    /// It allows for as many unseen wins as a worthwhile gain would take, so that a quiet start settles nothing.
    fn standard_error(&self) -> f64 {
        self.squares.max(WORTHWHILE * self.trials).sqrt() / self.trials
    }

    fn are_proven(&self) -> bool {
        self.mean() > (PROOF * self.standard_error()).max(WORTHWHILE / 2.0)
    }

    fn may_be_worthwhile(&self) -> bool {
        self.mean() + DISPROOF * self.standard_error() > WORTHWHILE
    }
}

#[cfg(test)]
mod tests {
    use std::cell::Cell;

    use super::*;
    use crate::dice::{Chance, Dice};

    const BET: [Dilemma<bool>; 1] =
        [Dilemma { choice: "bets", ways: &[("low", |high| *high = false), ("high", |high| *high = true)] }];

    /// In how many of 100 games a high bet is learnt, when it turns one trial in ten into a toss-up that it wins more
    /// often by `gain` over all.
    fn times_learnt(gain: f64) -> usize {
        let learns = |game: &u32| {
            let play = |&is_high: &bool, streams: Streams| {
                let is_toss_up = streams.scene(3 * game).chance(Chance::new(0.1));
                let chance = Chance::new(if is_high { 0.5 + 10.0 * gain } else { 0.5 });
                let wins = is_toss_up && streams.scene(3 * game + 1 + u32::from(is_high)).chance(chance);
                Rehearsed { score: f64::from(u8::from(wins)), rolls: 1 }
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
        let play = |&is_high: &bool, _| Rehearsed { score: if is_high { 0.001 } else { 0.0 }, rolls: 1 };
        assert_eq!(rehearse(false, &BET, u64::MAX, &Control::default(), play), Ok(false));
    }

    #[test]
    fn rehearsal_ends_with_the_trial_that_spends_its_budget() {
        let played = Cell::new(0);
        let play = |_: &bool, _| {
            played.set(played.get() + 1);
            Rehearsed { score: 0.0, rolls: 100 }
        };
        rehearse(false, &BET, 950, &Control::default(), play).unwrap();
        assert_eq!(played.get(), 10);
    }
}
