//! What the options of a choice are worth, by restricted play (Jaffe and others, 2012): how much of its goal one side
//! loses when it may not take an option.

use std::ops::Range;

use super::{Habits, Unsolved};
use crate::dice::Seed;
use crate::engine::Control;
use crate::error::{Place, Result};
use crate::stats::Estimate;

/// An option is not ranked if it was offered in less than this share of the games, or in fewer than so many.
const SELDOM: (f64, u64) = (0.01, 30);

/// A case whose choices can be ranked.
pub trait Rankable {
    /// The choice that is named, or else all that can be ranked. The error says what would work.
    fn choices_to_rank(&self, named: Option<&Place>) -> Result<Vec<String>>;

    /// Measures the options of one of those choices. After a stop, some are left [`Method::Unfinished`].
    fn rank(&self, habits: &Habits, bans: &Bans<'_>, control: &Control) -> Result<Ranking, Unsolved>;
}

/// Which options are to be banned in turn, and how the loss is to be measured.
pub struct Bans<'a> {
    pub choice: &'a str,
    /// The one option to measure, by its name. `None` for all.
    pub only: Option<&'a str>,
    /// Whether an agent that learns is trained further under each ban. Without that, an option may seem worth more.
    pub adapts: bool,
    pub seed: Seed,
    /// The most that any option plays.
    pub trials: Range<u64>,
}

impl Bans<'_> {
    /// Advice for a game in which a banned option is often the only legal one.
    pub const HOW_TO_HOLD: &'static str =
        "if the players may take nothing, add `none` to the options, as in `from stall + [none]`";
}

pub struct Ranking {
    pub options: Vec<OptionWorth>,
    /// The key of the table whose rows the options are, and the name of its column of costs.
    pub table: Option<String>,
    pub cost_column: Option<String>,
    /// Whether the choice is the opponent's.
    pub is_opposed: bool,
    /// Whether the side that chooses adapts to a ban.
    pub adapts: bool,
    /// The standard deviation of one game's goal.
    pub deviation: f64,
}

#[derive(Clone, Default)]
pub struct OptionWorth {
    pub name: String,
    /// Its place in its table, from 0.
    pub row: Option<usize>,
    pub cost: Option<f64>,
    /// The decisions at which it was one of several legal options, and those at which it was taken.
    pub offered: u64,
    pub taken: u64,
    pub is_seldom_offered: bool,
    /// How often it is taken under its ban, for being the only legal option, as a share of how often it is with none.
    pub still_taken: f64,
    /// The goal, in the games in which it was taken.
    pub when_taken: Estimate,
    pub worth: Estimate,
    pub method: Method,
}

/// How an option's worth was found, or why it was not.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Method {
    Solved,
    Played,
    /// Without it, the game meets a fault or does not end.
    Failed,
    /// Under its ban, the players often get it later all the same, when it is the only legal option.
    Unbannable,
    #[default]
    Unfinished,
}

impl OptionWorth {
    /// Whether an option that was offered in `games` out of `all` has too little chance to show its worth.
    pub fn is_seldom(games: u64, all: u64) -> bool {
        (games as f64) < SELDOM.0 * all as f64 || games < SELDOM.1
    }

    pub fn can_be_ranked(&self) -> bool {
        !self.is_seldom_offered && self.worth.interval().is_some()
    }
}
