//! What can happen in play, as told to a log.

use super::adventure;
use super::items::Item;
use super::party::{Party, Seat};
use super::position::Position;
use super::roll::{Pool, Roll};
use super::spending::Purchase;
use super::turn::{Choice, Ending};
use crate::games::fired::Fired;
use crate::model;

/// A log of this game's events.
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
    Overruled(Fired),
    Rolled {
        seat: Seat,
        choice: Choice,
        pool: Pool,
        roll: Roll,
    },
    /// The roll's trouble counts, and its cell of the Trouble List is read.
    TroubleRead {
        seat: Seat,
        roll: Roll,
    },
    /// Under `win_first`, the roll wins before its trouble is looked at.
    TroubleSkipped,
    Marked(Item),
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
