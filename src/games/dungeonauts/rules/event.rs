//! The events that the rules send to a log during play. The counters and the narration are built from them.

use super::employee::{Advance, Move, Purpose, Seat};
use super::roll::Band;
use crate::games::fired::Fired;
use crate::model;

/// A log of this game's events.
pub trait Log: model::Log<Event> {}
impl<L: model::Log<Event>> Log for L {}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Event {
    WeekBegins { week: i32, cash: i64 },
    DebtRolled { total: i32, band: Band, payment: i32 },
    JobsRolled { total: i32, band: Band, offered: i32, pay: i32 },
    Overruled(Fired),
    GigBegins(i32),
    Moved { seat: Seat, purpose: Purpose, made: Move },
    Advanced { seat: Seat, level: i32, advance: Advance },
    Injured { seat: Seat, injuries: i32 },
    GigSunk,
    HaulSeized(i64),
    Sold { haul: i64, duty: i64, price: i64, cash: i64 },
    BooksDone { payment: i32, expenses: i32, wages: i64, cash: i64 },
    Invested { level: i32, xp: i32 },
    Prospects { seat: Seat, gap: i32, total: i32, band: Band },
    Countered(Seat),
    GaveNotice { seat: Seat, weeks: i32 },
    Replaced(Seat, Leaving),
    Recovered(Seat),
    WeekEnds { week: i32, cash: i64, is_solvent: bool },
    SeasonEnds { cash: i64, is_solvent: bool },
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Leaving {
    Headhunted,
    Fired,
    Retired,
}
