//! The players, and what they have on their character sheets.

use super::gear::Gear;
use super::hindrance::Hindrances;
use crate::games::sets::small_set;

pub const MAX_PLAYERS: usize = 12;

/// A place at the table, from 0.
pub type Seat = usize;

small_set! {
    /// A set of players, as a bit for each seat.
    pub struct Seats(u16);
}

/// The stones that each player holds.
pub type Purses = [i64; MAX_PLAYERS];

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Party {
    pub players: usize,
    pub gear: [Gear; MAX_PLAYERS],
    /// The players whose banana is unmarked, and so can still be used.
    pub bananas: Seats,
    pub hindrances: Hindrances,
}

impl Party {
    pub fn new(players: usize, gear: [Gear; MAX_PLAYERS]) -> Self {
        Self { players, gear, bananas: Seats::below(players), hindrances: Hindrances::default() }
    }

    #[inline]
    pub fn everyone(&self) -> Seats {
        Seats::below(self.players)
    }

    #[inline]
    pub fn has_banana(&self, seat: Seat) -> bool {
        self.bananas.contains(seat)
    }

    /// Everyone in seat order, starting at `first`, which may be one past the last seat.
    #[inline]
    pub fn seats_from(&self, first: Seat) -> impl Iterator<Item = Seat> + Clone + use<> {
        let players = self.players;
        (first..first + players).map(move |seat| if seat < players { seat } else { seat - players })
    }
}
