//! Who plays.

pub mod blind_spots;
mod expert;
mod fixed;
mod novice;
mod outlook;
mod players;
mod shopping;
pub mod solver;
mod steady;
mod tactics;

pub use players::Players;

use self::expert::Expert;
use self::fixed::Fixed;
use self::tactics::Order;
use super::parameters::{Mode, Rules};
use crate::engine::{Control, Stopped};
use crate::games::agents::{Agent, Tactics};
use crate::model::Habit;
use crate::params::Sheet;

/// What the scenario says about who plays.
pub struct Policy {
    pub agent: Agent,
    pub fixed: Fixed,
    pub tactics: Tactics<Order>,
}

/// An agent who is ready to play, under the rules that it was taught or under any others.
pub enum Habits {
    Novice,
    /// Goes by the keys of the case that is played.
    Fixed,
    Steady,
    Expert(Expert),
}

impl Policy {
    pub fn read(mode: Mode, sheet: &mut Sheet<'_>) -> Self {
        let agent = Agent::read(sheet);
        let fixed = agent.read_choices(sheet, |sheet| Fixed::read(mode, sheet));
        Self { agent, fixed, tactics: tactics::read(sheet) }
    }

    pub fn learn(&self, rules: &Rules, control: &Control) -> Result<Habits, Stopped> {
        Ok(match self.agent {
            Agent::Novice => Habits::Novice,
            Agent::Fixed => Habits::Fixed,
            Agent::Steady => Habits::Steady,
            Agent::Expert => Habits::Expert(Expert::learn(rules, control)?),
        })
    }

    /// Whether the keys settle every choice, so that no turn need ask who is playing.
    #[inline]
    pub fn is_only_keys(&self) -> bool {
        self.agent == Agent::Fixed && self.tactics.is_empty()
    }
}

impl Habits {
    pub fn bytes(&self) -> usize {
        if let Self::Expert(expert) = self { expert.bytes() } else { 0 }
    }

    pub fn describe(&self) -> Vec<Habit> {
        if let Self::Expert(expert) = self { expert.describe() } else { Vec::new() }
    }
}
