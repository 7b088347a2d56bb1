//! The agents that play Dungeons & Bananas: novice, fixed, steady and expert. `Policy` is the scenario's choice of
//! agent and tactics, and `Habits` is that agent with whatever it has learnt.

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

/// The scenario's `policy` keys: the agent, the fixed agent's settings, and the designer's tactics.
pub struct Policy {
    pub agent: Agent,
    pub fixed: Fixed,
    pub tactics: Tactics<Order>,
}

/// An agent that is ready to play, under the rules that it learnt or under any others.
pub enum Habits {
    Novice,
    /// Follows the `policy` keys of whichever case is being played.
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

    /// Whether the fixed agent plays with no tactics. Trials can then call it directly, with no dispatch on each turn.
    #[inline]
    pub fn is_fixed_without_tactics(&self) -> bool {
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
