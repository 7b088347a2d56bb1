//! The [`Player`] trait: every decision that the rules leave to the players, such as where to go and when to rest.

use super::party::Party;
use super::terms::{Mood, Purchase};
use super::world::World;
use crate::games::dymaxion::parameters::{Lands, Observation};
use crate::games::fired::Fired;

pub trait Player {
    /// Makes the day's choices each morning; in mode `attempts`, before each roll. `observe` builds the observation,
    /// and need not be called. Returns the designer's tactics that fired.
    fn plan(&mut self, observe: impl FnOnce() -> Observation) -> Fired;

    /// Whether any explorer might spend flow on this purchase today. It lets the rules skip asking each explorer.
    fn considers(&self, purchase: Purchase) -> bool;

    /// Whether an explorer who holds `flow` wants to make this purchase. The rules check that they can afford it.
    fn buys(&self, purchase: Purchase, flow: i32) -> bool;

    fn rests(&self, party: &Party) -> bool;

    /// The exit to head for. `skill` gives the navigator's skill bonus.
    fn exit(&mut self, lands: &Lands, world: &World, skill: impl FnOnce() -> i32) -> usize;

    /// What is added to the landscape die beyond this exit: the navigator's skill bonus, its opposite, or nothing.
    fn steering(&self, lands: &Lands, world: &World, exit: usize, skill: impl FnOnce() -> i32) -> i32;

    fn mood(&self) -> Mood;

    /// How many explorers are willing to help with a task.
    fn helpers(&self) -> i32;

    /// Cycles of sleep that the party goes without before a race.
    fn cycles_skipped(&self) -> i32;

    /// Whether to stake a step of fatigue on an exploration.
    fn overdrives(&self) -> bool;
}
