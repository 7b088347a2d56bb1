//! Sources of chance, and ways to roll them.
//!
//! Rules ask a [`Dice`] for what they need. The simulator answers from a seeded [`Stream`], tests from a script, and
//! [`enumerate`] with every possible answer in turn.

mod alias;
mod enumerate;
#[cfg(test)]
mod scripted;
mod stream;
mod table;

pub use alias::AliasTable;
pub use enumerate::{enumerate, enumerate_within};
#[cfg(test)]
pub use scripted::Scripted;
pub use stream::{Seed, Stream, Streams};
pub use table::OddsTable;

pub trait Dice {
    /// One die: 1 to `sides`.
    fn roll(&mut self, sides: u32) -> i32;

    /// True with the given probability.
    fn chance(&mut self, probability: Chance) -> bool;

    /// True so many times out of so many. Dice that count every way keep a long shot's odds exact.
    #[inline]
    fn odds(&mut self, times: i64, out_of: i64) -> bool {
        self.chance(Chance::new(times as f64 / out_of as f64))
    }

    /// From one to three dice. The places of those not rolled repeat the first.
    #[inline]
    fn up_to_three(&mut self, sides: u32, count: i32) -> [i32; 3] {
        let first = self.roll(sides);
        [first, if count > 1 { self.roll(sides) } else { first }, if count > 2 { self.roll(sides) } else { first }]
    }

    /// Two independent chances.
    #[inline]
    fn chances(&mut self, probabilities: [Chance; 2]) -> [bool; 2] {
        probabilities.map(|probability| self.chance(probability))
    }

    /// A row of the table, by its odds.
    fn row_of(&mut self, table: &OddsTable) -> usize {
        let (last, mut left) = (table.limits.len() - 1, 1.0);
        let comes_up = |row: &usize| {
            let share = table.chances[*row] / left;
            left -= table.chances[*row];
            self.chance(Chance::new(share))
        };
        (0..last).find(comes_up).unwrap_or(last)
    }

    /// An index below `count`, drawn evenly.
    #[inline]
    fn pick(&mut self, count: usize) -> usize {
        self.roll(count as u32) as usize - 1
    }
}

/// The dice for code that is known to roll none.
pub struct NoDice;

impl Dice for NoDice {
    fn roll(&mut self, _: u32) -> i32 {
        unreachable!("the checker has found that nothing here rolls")
    }

    fn chance(&mut self, _: Chance) -> bool {
        unreachable!("the checker has found that nothing here rolls")
    }
}

/// A probability in 2^53ths, so that testing it takes one integer comparison.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Chance(u64);

impl Chance {
    pub const BITS: u32 = 53;

    pub const fn new(probability: f64) -> Self {
        Self((probability * (1u64 << Self::BITS) as f64) as u64)
    }

    #[inline]
    pub fn is_certain(self) -> bool {
        self.0 >> Self::BITS != 0
    }

    pub fn probability(self) -> f64 {
        self.0 as f64 / (1u64 << Self::BITS) as f64
    }
}
