//! Computes the exact distribution of a function that rolls a few dice, by exhaustive enumeration: the function is run
//! again for every possible sequence of rolls, in depth-first order.

use std::hash::Hash;

use indexmap::IndexMap;

use super::{Chance, Dice, OddsTable};

/// Dice that give the next sequence of rolls on each run, counting like an odometer with the last roll changing
/// fastest.
pub struct ExhaustiveDice {
    /// For each roll in the current sequence: the index of its outcome, and its number of outcomes.
    sequence: Vec<(u32, u32)>,
    /// How many rolls this run has made.
    rolls_made: usize,
    /// The probability of this run's rolls so far.
    probability: f64,
}

/// Every result of `play` with its probability.
pub fn enumerate<T: Hash + Eq>(mut play: impl FnMut(&mut ExhaustiveDice) -> T) -> IndexMap<T, f64> {
    enumerate_within(usize::MAX, |dice| Some(play(dice))).expect("it has no limit")
}

/// Like [`enumerate`], but returns `None` if a run of `play` does, or if there are more than `ways` sequences of rolls.
pub fn enumerate_within<T: Hash + Eq>(
    ways: usize,
    mut play: impl FnMut(&mut ExhaustiveDice) -> Option<T>,
) -> Option<IndexMap<T, f64>> {
    let mut odds = IndexMap::new();
    let mut dice = ExhaustiveDice { sequence: Vec::new(), rolls_made: 0, probability: 1.0 };
    for played in 0..ways {
        let result = play(&mut dice)?;
        if dice.probability > 0.0 {
            *odds.entry(result).or_default() += dice.probability;
        }
        // Give up early: the rolls of the first run nearly always predict the number of sequences.
        if played == 0 && dice.sequence.iter().fold(1, |all: usize, roll| all.saturating_mul(roll.1 as usize)) > ways {
            break;
        }
        while dice.sequence.pop_if(|(answer, answers)| *answer + 1 == *answers).is_some() {}
        let Some((answer, _)) = dice.sequence.last_mut() else { return Some(odds) };
        *answer += 1;
        (dice.rolls_made, dice.probability) = (0, 1.0);
    }
    None
}

impl ExhaustiveDice {
    /// The outcome index for the next roll, which has `answers` outcomes. A roll beyond the current sequence starts at
    /// 0.
    fn answer(&mut self, answers: u32) -> u32 {
        if self.rolls_made == self.sequence.len() {
            self.sequence.push((0, answers));
        }
        self.rolls_made += 1;
        self.sequence[self.rolls_made - 1].0
    }
}

impl Dice for ExhaustiveDice {
    fn roll(&mut self, sides: u32) -> i32 {
        self.probability /= f64::from(sides);
        self.answer(sides) as i32 + 1
    }

    fn row_of(&mut self, table: &OddsTable) -> usize {
        let row = self.answer(table.limits.len() as u32) as usize;
        self.probability *= table.chances[row];
        row
    }

    fn odds(&mut self, times: i64, out_of: i64) -> bool {
        let happens = self.answer(2) == 1;
        self.probability *= if happens { times } else { out_of - times } as f64 / out_of as f64;
        happens
    }

    fn chance(&mut self, chance: Chance) -> bool {
        let happens = self.answer(2) == 1;
        self.probability *= if happens { chance.probability() } else { 1.0 - chance.probability() };
        happens
    }
}
