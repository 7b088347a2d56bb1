//! Game parameters: their declarations, types and values.
//!
//! A game declares each parameter once, on a [`Sheet`], in the same expression that reads its value. Validation,
//! `explain`, `init` and everything else that lists parameters work from those declarations.

mod dice;
mod expression;
mod formula;
mod kind;
mod sheet;
mod table;
mod value;

pub(crate) use expression::variables;
pub use expression::{Conditions, Expression, Scope, Variables, catch_fault, has_faulted};
pub use formula::{Formula, cut};
pub use kind::{Field, Kind, Vocabulary, how_to_add_a_rule, percent_advice};
pub use sheet::{Declaration, Settings, Sheet};
pub use table::{Landing, RolledTable};
pub use value::{Data, Entry, Value};

/// Where a parameter's default comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display, strum::EnumString)]
#[strum(serialize_all = "snake_case")]
pub enum Origin {
    /// The book states it.
    Printed,
    /// The book can be read in two ways.
    Ruling,
    /// The book is silent, and the simulator needs something.
    Assumed,
}

impl Origin {
    /// Explains [`Origin::Printed`] to the user. A designer's own game has no book, so there `printed` means that the
    /// value comes from the game file.
    pub fn meaning_of_printed(is_a_designers_game: bool) -> &'static str {
        if is_a_designers_game { "as the game file gives it" } else { "the book states it" }
    }
}

/// What a parameter is about, in the order in which parameters are listed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Section {
    /// The scenario itself: its name, its trials, its variants. All cases share these.
    Scenario,
    /// The players and their characters.
    Party,
    /// What the party sets out to do.
    Setup,
    #[default]
    Rules,
    /// The single key that selects the players' agent.
    Agent,
    /// The single key that selects the opponent's agent. By default that is the players' agent.
    Opponent,
    /// The single key that gives each seat an agent of its own. By default it is an empty list.
    Seats,
    /// The keys that set the policy of the agent that follows keys (`fixed`).
    Choices,
    /// The one key that holds the designer's own tactics.
    Tactics,
}

impl Section {
    /// Whether the section sets how the agents play, as opposed to the game itself.
    pub fn is_policy(self) -> bool {
        matches!(self, Self::Agent | Self::Opponent | Self::Seats | Self::Choices | Self::Tactics)
    }

    /// Whether the section's key says who plays.
    pub fn selects_agents(self) -> bool {
        matches!(self, Self::Agent | Self::Opponent | Self::Seats)
    }

    /// Whether the section holds what a group of players chooses for itself, as opposed to the designer's rules.
    pub fn is_chosen_by_players(self) -> bool {
        matches!(self, Self::Party | Self::Setup)
    }
}

/// A declared parameter.
#[derive(Clone, Debug)]
pub struct Param {
    pub key: String,
    pub meaning: String,
    pub origin: Origin,
    pub section: Section,
    pub kind: Kind,
    pub default: Value,
    /// Whether the parameter has any effect in the scenario that it was declared for.
    pub used: bool,
    pub listing: Listing,
}

impl Param {
    /// The key without its last part: `rules` for `rules.pile_extra`.
    pub fn heading(&self) -> &str {
        self.key.rsplit_once('.').map_or("", |(heading, _)| heading)
    }

    /// Whether `key` names this parameter or a part of it.
    pub fn covers(&self, key: &str) -> bool {
        covers(&self.key, key)
    }

    pub fn is_table(&self) -> bool {
        matches!(self.listing, Listing::Table | Listing::Cells)
    }

    pub fn is_seat(&self) -> bool {
        matches!(self.listing, Listing::Seat(_))
    }
}

/// Whether `key` is `declared` or a path inside it, as `rules.table.2.roll` is inside `rules.table`.
pub fn covers(declared: &str, key: &str) -> bool {
    key.strip_prefix(declared).is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
}

/// How a parameter is shown among the others.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Listing {
    Plain,
    /// Not in the book, and off by default.
    HouseRule,
    /// Part of a table, which is shown only when asked for.
    Table,
    /// A whole table, whose every cell is a key.
    Cells,
    /// Overrides another parameter for the player in this seat, counted from 1. Lists show only seat 1's, as the
    /// pattern for all seats.
    Seat(usize),
}

/// An enum whose variants a scenario names in snake case. Declare one with [`words!`].
pub trait Word: Copy + strum::VariantArray + strum::VariantNames + Into<&'static str> {
    fn named(name: &str) -> Option<Self> {
        let index = <Self as strum::VariantNames>::VARIANTS.iter().position(|known| *known == name)?;
        Some(Self::all()[index])
    }

    fn all() -> &'static [Self] {
        <Self as strum::VariantArray>::VARIANTS
    }

    fn names() -> &'static [&'static str] {
        <Self as strum::VariantNames>::VARIANTS
    }
}

macro_rules! words {
    ($($(#[$doc:meta])* $visibility:vis enum $name:ident { $($body:tt)* })+) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
        #[derive(strum::Display, strum::IntoStaticStr, strum::VariantArray, strum::VariantNames)]
        #[strum(serialize_all = "snake_case")]
        $visibility enum $name { $($body)* }

        impl $crate::params::Word for $name {}
    )+};
}
pub(crate) use words;
