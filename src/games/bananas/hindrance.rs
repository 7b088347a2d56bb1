//! Who succeeds only on the higher number, and for how long.

use std::ops::BitOrAssign;

use super::party::{MAX_PLAYERS, Seat};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Span {
    NextRoll,
    Round,
    Challenge,
    /// A grave injury that will reach the next challenge.
    Grave,
    /// The rest of the adventure.
    Lasting,
}

/// A bit for each seat and span, so that a cell of the Trouble List lays all its hindrances in one step.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Hindrances(u64);

impl Hindrances {
    const EVERYONE: u64 = (1 << MAX_PLAYERS) - 1;
    /// Seat 0 in every span.
    const ALWAYS: u64 = ((1 << (5 * MAX_PLAYERS)) - 1) / Self::EVERYONE;

    #[inline]
    fn shift(span: Span) -> usize {
        span as usize * MAX_PLAYERS
    }

    pub fn add(&mut self, seat: Seat, span: Span) {
        self.0 |= 1 << (Self::shift(span) + seat);
    }

    #[inline]
    pub fn remove(&mut self, seat: Seat, span: Span) {
        self.0 &= !(1 << (Self::shift(span) + seat));
    }

    #[inline]
    pub fn hinder(self, seat: Seat) -> bool {
        self.0 >> seat & Self::ALWAYS != 0
    }

    /// A bit for each seat that is hindered for this span.
    #[inline]
    pub fn seats(self, span: Span) -> u64 {
        self.0 >> Self::shift(span) & Self::EVERYONE
    }

    #[inline]
    pub fn end(&mut self, span: Span) {
        self.0 &= !(Self::EVERYONE << Self::shift(span));
    }

    /// The same for any two sets that hinder the same rolls in the rest of a challenge, with `seat` next to act.
    pub fn in_effect(self, seat: Seat) -> u64 {
        let throughout = self.seats(Span::Challenge) | self.seats(Span::Grave) | self.seats(Span::Lasting);
        let next_roll = self.seats(Span::NextRoll) & !throughout;
        let this_round = (self.seats(Span::Round) & !throughout) >> seat;
        (throughout << MAX_PLAYERS | next_roll) << MAX_PLAYERS | this_round
    }

    /// Lasting injuries stay, grave ones have this challenge left to run, and all else ended with the last one.
    #[inline]
    pub fn begin_challenge(&mut self) {
        self.0 = self.seats(Span::Lasting) << Self::shift(Span::Lasting)
            | self.seats(Span::Grave) << Self::shift(Span::Challenge);
    }
}

impl BitOrAssign for Hindrances {
    #[inline]
    fn bitor_assign(&mut self, more: Self) {
        self.0 |= more.0;
    }
}
