//! The game state during a season: the company's cash, staff and franchise, and this week's debt and jobs.

use super::employee::{Employee, HACKER, Seat};
use super::roll::Band;
use crate::games::branchless::either;
use crate::games::dungeonauts::parameters::{MAX_DUNGEONAUTS, Rules};

/// The whole state of a season. None of it is hidden from the players.
pub struct Company {
    /// The week's number, from 1. It is 0 before the season starts.
    pub week: i32,
    pub cash: i64,
    pub staff: [Employee; 2 + MAX_DUNGEONAUTS],
    pub franchise_level: i32,
    pub franchise_xp: i32,
    /// The result of this week's job roll.
    pub jobs: Band,
    /// The debt payment that is due this week.
    pub payment: i32,
    pub gig_pay: i32,
    /// Who makes the next move on a gig.
    pub next_up: Seat,
}

impl Company {
    #[inline]
    pub fn new(rules: &Rules) -> Self {
        Self {
            week: 0,
            cash: rules.setup.cash.into(),
            staff: [Employee::new(rules); _],
            franchise_level: 0,
            franchise_xp: 0,
            jobs: Band::Weak,
            payment: 0,
            gig_pay: 0,
            next_up: HACKER,
        }
    }

    /// The hacker and the dungeonauts take turns to move on gigs. Returns whose turn it is.
    #[inline]
    pub fn take_turn(&mut self, rules: &Rules) -> Seat {
        let (seat, last) = (self.next_up, HACKER + rules.party.dungeonauts);
        self.next_up = either(seat == last, HACKER, seat + 1);
        seat
    }
}
