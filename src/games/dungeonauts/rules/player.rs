//! The choices that the rules leave to the players.

use super::company::Company;
use super::employee::{Advance, Employee};
use super::event::Log;

pub trait Player {
    /// Looks over the week, once its debt and its jobs are known.
    fn plan_week(&mut self, company: &Company, log: &mut impl Log);

    /// The same in mode `moves`, before the move with this number.
    fn plan_move(&mut self, employee: &Employee, number: i32, log: &mut impl Log);

    /// How many of the gigs that can be worked this week are taken.
    fn gigs_taken(&self, available: i32) -> i32;

    /// Whether the next move follows the Financier's suggestion, should there be one.
    fn follows_suggestion(&mut self) -> bool;

    /// One that `applies`.
    fn advancement(&self, applies: impl Fn(Advance) -> bool) -> Advance;

    fn smuggles(&self, company: &Company, haul: i64, duty: i64) -> bool;

    /// Whether to invest once more this week, which would leave this much cash.
    fn invests(&self, investments_made: i32, cash_left: i64) -> bool;

    /// Whether to keep a headhunted employee with a raise.
    fn counters_offer(&self) -> bool;

    fn fires(&self, employee: &Employee) -> bool;
}
