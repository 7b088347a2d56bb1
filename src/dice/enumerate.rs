//! Exact odds of anything that rolls a few dice, by playing it once for every way they can fall.

use std::hash::Hash;

use indexmap::IndexMap;

use super::{Chance, Dice, OddsTable};

/// Dice that turn over like an odometer from one playing to the next.
pub struct Odometer {
    /// For each question asked so far: the answer given, and how many there are.
    wheels: Vec<(u32, u32)>,
    asked: usize,
    probability: f64,
}

/// Every result of `play` with its probability.
pub fn enumerate<T: Hash + Eq>(mut play: impl FnMut(&mut Odometer) -> T) -> IndexMap<T, f64> {
    enumerate_within(usize::MAX, |dice| Some(play(dice))).expect("it has no limit")
}

/// The same, unless a playing has no result, or the dice can fall in more than so many ways.
pub fn enumerate_within<T: Hash + Eq>(
    ways: usize,
    mut play: impl FnMut(&mut Odometer) -> Option<T>,
) -> Option<IndexMap<T, f64>> {
    let mut odds = IndexMap::new();
    let mut dice = Odometer { wheels: Vec::new(), asked: 0, probability: 1.0 };
    for played in 0..ways {
        let result = play(&mut dice)?;
        if dice.probability > 0.0 {
            *odds.entry(result).or_default() += dice.probability;
        }
        // The first playing nearly always shows how many there will be.
        if played == 0 && dice.wheels.iter().fold(1, |all: usize, wheel| all.saturating_mul(wheel.1 as usize)) > ways {
            break;
        }
        while dice.wheels.pop_if(|(answer, answers)| *answer + 1 == *answers).is_some() {}
        let Some((answer, _)) = dice.wheels.last_mut() else { return Some(odds) };
        *answer += 1;
        (dice.asked, dice.probability) = (0, 1.0);
    }
    None
}

impl Odometer {
    fn answer(&mut self, answers: u32) -> u32 {
        if self.asked == self.wheels.len() {
            self.wheels.push((0, answers));
        }
        self.asked += 1;
        self.wheels[self.asked - 1].0
    }
}

impl Dice for Odometer {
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
