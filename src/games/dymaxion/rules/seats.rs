//! Seats, which identify the explorers by their place at the table, and bitsets of seats.

use crate::games::sets::small_set;

pub const MAX_EXPLORERS: usize = 6;

/// An explorer's index in the party, from 0.
pub type Seat = usize;

small_set! {
    /// A set of explorers.
    pub struct Seats(u8);
}

impl Seats {
    /// The set of just this seat, or the empty set for `None`.
    #[inline]
    pub fn of(seat: Option<Seat>) -> Self {
        seat.map_or(Self::NONE, Self::only)
    }

    /// The members in order round the table, starting after `seat` and leaving it out.
    #[inline]
    pub fn round_from(self, seat: Seat) -> impl Iterator<Item = Seat> {
        self.after(seat).iter().chain(self.and(Self::below(seat)).iter())
    }
}
