//! Who succeeds only on the higher number, and for how long.

use super::party::{MAX_PLAYERS, Seat, Seats};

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

    #[inline]
    pub fn add_all(&mut self, more: Self) {
        self.0 |= more.0;
    }

    /// Those who are hindered for this span.
    #[inline]
    pub fn seats(self, span: Span) -> Seats {
        Seats::from_bits(self.0 >> Self::shift(span) & Self::EVERYONE)
    }

    /// Those who are hindered until the challenge ends, or longer.
    pub fn throughout(self) -> Seats {
        self.seats(Span::Challenge).or(self.seats(Span::Grave)).or(self.seats(Span::Lasting))
    }

    #[inline]
    pub fn end(&mut self, span: Span) {
        self.0 &= !(Self::EVERYONE << Self::shift(span));
    }

    /// Lasting injuries stay, grave ones have this challenge left to run, and all else ended with the last one.
    #[inline]
    pub fn begin_challenge(&mut self) {
        self.0 = self.seats(Span::Lasting).bits() << Self::shift(Span::Lasting)
            | self.seats(Span::Grave).bits() << Self::shift(Span::Challenge);
    }
}
