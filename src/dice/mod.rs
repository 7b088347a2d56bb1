//! Random number sources for game rules, and tables for sampling discrete distributions.
//!
//! Rules get all their randomness through the [`Dice`] trait. A simulation implements it with a seeded [`Stream`], a
//! test with a script of faces, and [`enumerate`] with every possible outcome in turn.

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
pub use stream::{MIXING, STRIDES, Seed, Stream, Streams};
pub use table::OddsTable;

pub trait Dice {
    /// One die: 1 to `sides`.
    fn roll(&mut self, sides: u32) -> i32;

    /// True with the given probability.
    fn chance(&mut self, probability: Chance) -> bool;

    /// Goes on to the next scene's dice, however many this one has used. It changes no odds, so only a stream acts on it.
    #[inline]
    fn begin_scene(&mut self) {}

    /// True with probability `times / out_of`. Exact enumeration overrides this, so that a tiny probability is not
    /// rounded to a [`Chance`].
    #[inline]
    fn odds(&mut self, times: i64, out_of: i64) -> bool {
        self.chance(Chance::new(times as f64 / out_of as f64))
    }

    /// Rolls `count` dice, from one to three. Unused elements repeat the first die, so the minimum and maximum are
    /// unaffected.
    #[inline]
    fn up_to_three(&mut self, sides: u32, count: i32) -> [i32; 3] {
        let first = self.roll(sides);
        [first, if count > 1 { self.roll(sides) } else { first }, if count > 2 { self.roll(sides) } else { first }]
    }

    /// Two independent Bernoulli draws.
    #[inline]
    fn chances(&mut self, probabilities: [Chance; 2]) -> [bool; 2] {
        probabilities.map(|probability| self.chance(probability))
    }

    /// Samples a row index from the table's distribution.
    fn row_of(&mut self, table: &OddsTable) -> usize {
        let (last, mut left) = (table.limits.len() - 1, 1.0);
        let comes_up = |row: &usize| {
            let share = table.chances[*row] / left;
            left -= table.chances[*row];
            self.chance(Chance::new(share))
        };
        (0..last).find(comes_up).unwrap_or(last)
    }

    /// A uniformly random index below `count`.
    #[inline]
    fn pick(&mut self, count: usize) -> usize {
        self.roll(count as u32) as usize - 1
    }
}

/// Dice for code that is known never to roll. Rolling them panics.
pub struct NoDice;

impl Dice for NoDice {
    fn roll(&mut self, _: u32) -> i32 {
        unreachable!("the checker has found that nothing here rolls")
    }

    fn chance(&mut self, _: Chance) -> bool {
        unreachable!("the checker has found that nothing here rolls")
    }
}

/// A fixed-point probability in units of 2^-53, so that a draw takes one integer comparison.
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
