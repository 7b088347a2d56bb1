//! Parameters. A game declares each one once, on a [`Sheet`], in the same expression that reads its value.
//! Validation, `explain`, `init` and everything else that lists parameters work from those declarations.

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
    /// A designer's own numbers are in no book, and are printed unless their file says otherwise.
    pub fn meaning_of_printed(is_a_designers_game: bool) -> &'static str {
        if is_a_designers_game { "as the game file gives it" } else { "the book states it" }
    }
}

/// What a parameter is about, in the order in which parameters are listed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Section {
    /// The scenario itself: its name, its trials, its variants. All cases share these.
    Scenario,
    /// Who sits at the table.
    Party,
    /// What they set out to do.
    Setup,
    #[default]
    Rules,
    /// The one key that says who plays.
    Agent,
    /// The one key that says who plays against them. By default it is the same agent.
    Opponent,
    /// What the agent who follows the keys does.
    Choices,
    /// The one key that holds the designer's own tactics.
    Tactics,
}

impl Section {
    /// Whether it is about how the game is played, and not about the game.
    pub fn is_policy(self) -> bool {
        matches!(self, Self::Agent | Self::Opponent | Self::Choices | Self::Tactics)
    }

    /// Whether a group picks it for itself.
    pub fn is_the_groups(self) -> bool {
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
    /// Whether it has any bearing on the scenario that it was declared for.
    pub used: bool,
    pub listing: Listing,
}

impl Param {
    /// The key without its last part.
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

/// Whether `key` is `declared`, or reaches into it.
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
    /// Replaces another parameter for one player. The first seat's is shown for them all.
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
