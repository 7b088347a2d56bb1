//! The events that the rules send to a log during play. The counters and the narration are built from them.

use super::adventure;
use super::items::Item;
use super::party::{Party, Seat};
use super::position::Position;
use super::roll::{Pool, Roll};
use super::spending::Purchase;
use super::turn::{Choice, Ending};
use crate::games::fired::Fired;
use crate::model;

/// A trait alias for a [`model::Log`] of this game's events.
pub trait Log: for<'a> model::Log<Event<'a>> {}
impl<L: for<'a> model::Log<Event<'a>>> Log for L {}

#[derive(Clone, Copy)]
pub enum Event<'a> {
    AdventureBegins {
        number: i32,
        party: &'a Party,
    },
    ChallengeBegins {
        position: &'a Position,
    },
    /// Sent for each choice, with the designer's tactics that fired, if any.
    Overruled(Fired),
    Rolled {
        seat: Seat,
        choice: Choice,
        pool: Pool,
        roll: Roll,
    },
    /// The roll's trouble applies, and is looked up in the Trouble List.
    TroubleRead {
        seat: Seat,
        roll: Roll,
    },
    /// Under `win_first`, the roll wins before its trouble is looked at.
    TroubleSkipped,
    Marked(Item),
    /// The mark on an item is erased.
    Erased(Item),
    TrophiesTaken {
        seat: Seat,
        trophies: i32,
        position: &'a Position,
    },
    RoundEnds {
        position: &'a Position,
    },
    ReinforcementsArrive {
        stones: i32,
    },
    ChallengeEnds {
        ending: Ending,
        position: &'a Position,
    },
    PaidOut {
        /// Stones for each player.
        each: i32,
    },
    Bought {
        buyer: Seat,
        purchase: Purchase,
        price: i32,
    },
    SpendingEnds {
        stones: &'a [i64],
    },
    AdventureEnds {
        number: i32,
        outcome: &'a adventure::Outcome,
    },
}
