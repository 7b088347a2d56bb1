//! Tracks which players are hindered, and for how long. A hindered player's dice need a higher face to succeed: 5
//! instead of 4, by default.

use super::party::{MAX_PLAYERS, Seat, Seats};

/// How long a hindrance lasts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Span {
    NextRoll,
    Round,
    Challenge,
    /// A grave injury: this challenge and the next.
    Grave,
    /// A lasting injury: the rest of the adventure.
    Lasting,
}

/// A bit set with a bit for each seat and span, so that a cell of the Trouble List adds all its hindrances in one OR.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Hindrances(u64);

impl Hindrances {
    const EVERYONE: u64 = (1 << MAX_PLAYERS) - 1;
    /// The mask of seat 0's bit in each of the five spans.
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
    pub fn is_hindered(self, seat: Seat) -> bool {
        self.0 >> seat & Self::ALWAYS != 0
    }

    #[inline]
    pub fn add_all(&mut self, more: Self) {
        self.0 |= more.0;
    }

    /// The players who are hindered for this span.
    #[inline]
    pub fn seats(self, span: Span) -> Seats {
        Seats::from_bits(self.0 >> Self::shift(span) & Self::EVERYONE)
    }

    /// The players who are hindered until the challenge ends, or longer.
    pub fn throughout(self) -> Seats {
        self.seats(Span::Challenge).or(self.seats(Span::Grave)).or(self.seats(Span::Lasting))
    }

    /// Removes every player's hindrance of this span.
    #[inline]
    pub fn end(&mut self, span: Span) {
        self.0 &= !(Self::EVERYONE << Self::shift(span));
    }

    /// Moves on to a new challenge: lasting injuries stay, grave injuries now last for this challenge only, and all
    /// other hindrances end.
    #[inline]
    pub fn begin_challenge(&mut self) {
        self.0 = self.seats(Span::Lasting).bits() << Self::shift(Span::Lasting)
            | self.seats(Span::Grave).bits() << Self::shift(Span::Challenge);
    }
}
