//! The choices that the rules leave to the players.

use super::company::Company;
use super::employee::{Advance, Employee};
use super::event::Log;

pub trait Player {
    /// Lets the player plan the week, once the debt roll and the job roll are known.
    fn plan_week(&mut self, company: &Company, log: &mut impl Log);

    /// Lets the player plan the move with this number, in mode `moves`.
    fn plan_move(&mut self, employee: &Employee, number: i32, log: &mut impl Log);

    /// How many of this week's `available` gigs the company takes.
    fn gigs_taken(&self, available: i32) -> i32;

    /// Whether the next move follows the Financier's suggestion, should there be one.
    fn follows_suggestion(&mut self) -> bool;

    /// Chooses an advancement for which `applies` is true.
    fn advancement(&self, applies: impl Fn(Advance) -> bool) -> Advance;

    fn smuggles(&self, company: &Company, haul: i64, duty: i64) -> bool;

    /// Whether to invest once more this week. `cash_left` is the cash that would remain afterwards.
    fn invests(&self, investments_made: i32, cash_left: i64) -> bool;

    /// Whether to keep a headhunted employee with a raise.
    fn counters_offer(&self) -> bool;

    fn fires(&self, employee: &Employee) -> bool;
}
