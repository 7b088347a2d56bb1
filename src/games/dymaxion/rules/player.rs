//! The choices that the rules leave to the players.

use super::party::Party;
use super::terms::{Mood, Purchase};
use super::world::World;
use crate::games::dymaxion::parameters::{Lands, Seen};
use crate::games::fired::Fired;

pub trait Player {
    /// Takes stock each morning; in mode `attempts`, before each roll.
    fn plan(&mut self, seen: impl FnOnce() -> Seen) -> Fired;

    /// Whether anyone might spend flow on this today.
    fn considers(&self, purchase: Purchase) -> bool;

    /// Whether an explorer who holds this much flow spends it on this, should it be enough.
    fn buys(&self, purchase: Purchase, flow: i32) -> bool;

    fn rests(&self, party: &Party) -> bool;

    /// The exit to head for. `skill` gives the navigator's skill bonus.
    fn exit(&mut self, lands: &Lands, world: &World, skill: impl FnOnce() -> i32) -> usize;

    /// What is added to the landscape die beyond this exit: the navigator's skill bonus, its opposite, or nothing.
    fn steering(&self, lands: &Lands, world: &World, exit: usize, skill: impl FnOnce() -> i32) -> i32;

    fn mood(&self) -> Mood;

    /// How many are willing to help with a task.
    fn helpers(&self) -> i32;

    /// Cycles of sleep that the party goes without before a race.
    fn cycles_skipped(&self) -> i32;

    /// Whether to stake a step of fatigue on an exploration.
    fn overdrives(&self) -> bool;
}
