//! Who plays. An agent settles its choices for a day in the morning.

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
use super::parameters::SEEN;

use crate::games::agents::{Agent, Tactics};
use crate::params::Sheet;

pub struct Policy {
    pub agent: Agent,
    pub tactics: Tactics<Order>,
    /// What the policy keys say.
    keys: Choices,
}

impl Policy {
    pub fn read(is_crawl: bool, sheet: &mut Sheet<'_>) -> Self {
        let agent = Agent::read(sheet);
        let keys = agent.read_choices(sheet, |sheet| fixed::read(is_crawl, sheet));
        Self { agent, keys, tactics: Tactics::read(&SEEN, &tactics::options(), sheet) }
    }

    /// What the agent does unless it sees a reason not to.
    #[inline]
    fn usual<'a>(&'a self, habits: &'a Choices) -> &'a Choices {
        if self.agent == Agent::Fixed { &self.keys } else { habits }
    }
}
