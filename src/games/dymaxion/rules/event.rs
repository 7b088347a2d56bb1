//! The events that the rules emit during a crawl. A log receives them, to count statistics or to narrate a replay.

use super::crawl::{Ending, State};
use super::roll::Roll;
use super::seats::Seat;
use super::terms::{Curber, Landscape, Mood, Obstacle, Perk, Property, Purchase, Task};
use crate::games::fired::Fired;
use crate::model;

/// A log of a crawl's events.
pub trait Log: for<'a> model::Log<Event<'a>> {}
impl<L: for<'a> model::Log<Event<'a>>> Log for L {}

/// What a roll is for.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Purpose {
    Task(Task),
    Resist(Curber),
    StayAwake,
}

#[derive(Clone, Copy)]
pub enum Event<'a> {
    SetsOut(&'a State),
    DayBegins(&'a State),
    /// The designer's tactics that fired this morning, which may be none.
    Overruled(Fired),
    Rests {
        delayed: bool,
    },
    Rolled {
        seat: Seat,
        purpose: Purpose,
        roll: Roll,
    },
    /// A task is settled, with or without a roll.
    Attempted {
        task: Task,
        success: bool,
    },
    Spent {
        seat: Seat,
        on: Purchase,
        price: i32,
    },
    /// A perk comes into play.
    PerkActs(Perk),
    /// A property of the vehicle comes into play.
    VehicleActs(Property),
    Lost,
    Revealed {
        zone: usize,
        landscape: Landscape,
    },
    /// The exit taken leads to ocean, so the party stays where it is.
    TurnedBack,
    Entered {
        state: &'a State,
        is_new: bool,
    },
    Mishap {
        mood: Mood,
        row: usize,
    },
    Delayed,
    FlowChanged {
        seat: Seat,
        flow: i32,
    },
    SiteFound,
    Exploring {
        obstacle: Obstacle,
        rivals_help: bool,
    },
    /// An explored site makes this task succeed without a roll.
    Waived(Task),
    Suffered {
        seat: Seat,
        curber: Curber,
        landscape: Landscape,
        steps: i32,
    },
    Down(Seat),
    Healed {
        seat: Seat,
        curber: Curber,
        steps_left: i32,
    },
    Stands(Seat),
    Gone(Seat),
    GainedLevel {
        seat: Seat,
        level: usize,
    },
    DayEnds(&'a State),
    Ends {
        state: &'a State,
        ending: Ending,
    },
}
