//! Places at the table.

use crate::games::sets::small_set;

pub const MAX_EXPLORERS: usize = 6;

/// From 0.
pub type Seat = usize;

small_set! {
    /// Some of the explorers.
    pub struct Seats(u8);
}

impl Seats {
    /// Whoever sits there, if anyone is meant.
    #[inline]
    pub fn of(seat: Option<Seat>) -> Self {
        seat.map_or(Self::NONE, Self::only)
    }

    /// Round the table from this seat, which is left out.
    #[inline]
    pub fn round_from(self, seat: Seat) -> impl Iterator<Item = Seat> {
        self.after(seat).iter().chain(self.and(Self::below(seat)).iter())
    }
}
