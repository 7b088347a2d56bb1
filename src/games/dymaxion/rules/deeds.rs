//! Records the deeds that earn an explorer experience, such as entering a new zone or helping with a task.

use super::roll::Roll;
use super::seats::{Seat, Seats};

/// A kind of deed. Each kind earns one point of experience, however often it was done since experience was last
/// counted.
#[derive(Clone, Copy)]
pub enum Deed {
    EnteredZone,
    FoundSite,
    Failed,
    Succeeded,
    Suffered,
    WasHealed,
    Helped,
    Raced,
    WorkedWithRivals,
    GainedFlow,
}

/// Who has done each deed.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Deeds([Seats; Deed::GainedFlow as usize + 1]);

impl Deeds {
    #[inline]
    pub fn who_did(&self, deed: Deed) -> Seats {
        self.0[deed as usize]
    }

    #[inline]
    pub fn note(&mut self, deed: Deed, seats: Seats) {
        self.0[deed as usize] = self.who_did(deed).or(seats);
    }

    /// Records a roll's deeds: succeeding or failing, and gaining flow.
    #[inline]
    pub fn note_roll(&mut self, seat: Seat, roll: &Roll) {
        self.note(Deed::Succeeded, Seats::only_if(roll.success, seat));
        self.note(Deed::Failed, Seats::only_if(!roll.success, seat));
        self.note(Deed::GainedFlow, Seats::only_if(roll.earns_flow, seat));
    }

    /// How many kinds of deed the explorer has done.
    #[inline]
    pub fn count(&self, seat: Seat) -> i32 {
        self.0.iter().map(|seats| i32::from(seats.contains(seat))).sum()
    }
}
