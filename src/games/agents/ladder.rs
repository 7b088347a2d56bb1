//! The ladder: the four agents that every built-in game has, from the weakest to the strongest, and the `policy.name`
//! key that picks one.

use crate::error::{Error, Result};
use crate::model::{self, Unsolved, unsolvable};
use crate::params::{Section, Sheet, Word, words};

words! {
    pub enum Agent { Novice, Fixed, Steady, Expert }
}

impl Agent {
    /// The name and description of each agent, as a game declares them to the registry.
    pub fn ladder() -> Vec<model::Agent> {
        let manners = ["is careless", "always does the same", "follows a few rules of thumb", "has learnt these rules"];
        let declare = |(agent, manner): (&Self, &str)| model::Agent {
            name: agent.to_string(),
            manner: manner.to_owned(),
            follows_keys: *agent == Self::Fixed,
            solves: false,
        };
        Self::all().iter().zip(manners).map(declare).collect()
    }

    pub fn read(sheet: &mut Sheet<'_>) -> Self {
        sheet.under(Section::Agent, |sheet| {
            sheet.assumed("policy.name", "Who plays; the other policy keys are the fixed agent's").choice(Self::Fixed)
        })
    }

    /// Runs `read` to read the fixed agent's policy keys, which are marked as unused under any other agent.
    pub fn read_choices<'a, T>(self, sheet: &mut Sheet<'a>, read: impl FnOnce(&mut Sheet<'a>) -> T) -> T {
        sheet.under(Section::Choices, |sheet| sheet.used_if(self == Self::Fixed, read))
    }

    /// Checks that a mode can compute exact means by following this agent through every roll. That needs an agent that
    /// never chooses at random, and cannot find optimal play.
    pub fn check_solvable(self, optimal: bool) -> Result<(), Unsolved> {
        match self {
            _ if optimal => Err(Unsolved::Refused(
                Error::new("--optimal is only for a Bananas challenge or a game file")
                    .help("leave it out, and try --set policy.name=expert"),
            )),
            Self::Novice => Err(unsolvable("the novice chooses at random")),
            Self::Fixed | Self::Steady | Self::Expert => Ok(()),
        }
    }
}
