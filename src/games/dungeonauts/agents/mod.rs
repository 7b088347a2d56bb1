//! Who plays. An agent settles its choices for a week once the debt and the jobs are known.

pub mod choices;
pub mod expert;
mod fixed;
mod novice;
pub mod players;
pub mod solver;
mod steady;
mod tactics;

use self::choices::Choices;
use self::tactics::Order;
use crate::games::agents::{Agent, Tactics};
use crate::params::Sheet;

pub struct Policy {
    pub agent: Agent,
    pub tactics: Tactics<Order>,
    /// What the agent does unless it learns or sees a reason not to.
    pub habits: Choices,
}

impl Policy {
    pub fn read(is_season: bool, sheet: &mut Sheet<'_>) -> Self {
        let agent = Agent::read(sheet);
        let keys = agent.read_choices(sheet, |sheet| fixed::read(is_season, sheet));
        Self {
            agent,
            tactics: tactics::read(sheet),
            habits: if agent == Agent::Fixed { keys } else { Choices::THRIFTY },
        }
    }
}
