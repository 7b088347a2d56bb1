//! The agents that play Dungeonauts: novice, fixed, steady and expert. Each agent sets its `Choices` once a week, after
//! the debt roll and the job roll.

pub mod choices;
pub mod expert;
mod fixed;
mod novice;
pub mod players;
mod repertoire;
pub mod solver;
mod steady;
mod tactics;

use self::choices::Choices;
use self::tactics::Order;
use crate::games::agents::{Agent, Tactics};
use crate::params::Sheet;

/// The scenario's `policy` keys: the agent, the designer's tactics, and the fixed agent's settings.
pub struct Policy {
    pub agent: Agent,
    pub tactics: Tactics<Order>,
    /// The fixed agent's choices, as the `policy` keys set them.
    keys: Choices,
}

impl Policy {
    pub fn read(is_season: bool, sheet: &mut Sheet<'_>) -> Self {
        let agent = Agent::read(sheet);
        let keys = agent.read_choices(sheet, |sheet| fixed::read(is_season, sheet));
        Self { agent, keys, tactics: tactics::read(sheet) }
    }

    /// The choices that each week's plan starts from: the keys for the fixed agent, and `habits` for the others.
    #[inline]
    fn usual<'a>(&'a self, habits: &'a Choices) -> &'a Choices {
        if self.agent == Agent::Fixed { &self.keys } else { habits }
    }
}
