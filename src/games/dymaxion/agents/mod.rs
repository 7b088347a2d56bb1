//! Dymaxion's agents: novice, fixed, steady and expert. Each morning an agent fixes its [`Choices`] for the day, and
//! the designer's tactics may then override them.

pub mod choices;
pub mod expert;
mod fixed;
mod lookout;
mod novice;
pub mod players;
mod repertoire;
pub mod solver;
mod steady;
mod tactics;

use self::choices::Choices;
use self::tactics::Order;
use super::parameters::OBSERVATION_SCOPE;

use crate::games::agents::{Agent, Tactics};
use crate::params::Sheet;

/// The scenario's `policy` settings: which agent plays, and the designer's tactics.
pub struct Policy {
    pub agent: Agent,
    pub tactics: Tactics<Order>,
    /// The fixed agent's choices, from the policy keys.
    fixed_choices: Choices,
}

impl Policy {
    pub fn read(is_crawl: bool, sheet: &mut Sheet<'_>) -> Self {
        let agent = Agent::read(sheet);
        let fixed_choices = agent.read_choices(sheet, |sheet| fixed::read(is_crawl, sheet));
        Self { agent, fixed_choices, tactics: Tactics::read(&OBSERVATION_SCOPE, &tactics::options(), sheet) }
    }

    /// The agent's default choices, before it looks at the state: the policy keys for the fixed agent, and otherwise
    /// `habits`.
    #[inline]
    fn usual<'a>(&'a self, habits: &'a Choices) -> &'a Choices {
        if self.agent == Agent::Fixed { &self.fixed_choices } else { habits }
    }
}
