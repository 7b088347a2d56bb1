//! The description of a game: its modes, its agents, and the [`Rulebook`] that binds a mode to parameter values.

use std::sync::Arc;

use super::{Binding, Metrics, Written};
use crate::encoding::TextFile;
use crate::error::{Error, Result};
use crate::language::symbols::Symbol;
use crate::params::{Param, Settings, Sheet, catch_fault};
use crate::text;

pub struct Game {
    pub name: String,
    pub title: String,
    pub credit: String,
    /// A warning that is shown with all of this game's figures.
    pub caveat: Option<String>,
    /// At least one. The first is the default.
    pub modes: Vec<Arc<Mode>>,
    /// Ordered from the weakest to the strongest. A game without choices has none.
    pub agents: Vec<Agent>,
    pub glossaries: Vec<Glossary>,
    pub built_ins: Vec<BuiltIn>,
    pub rulebook: Box<dyn Rulebook>,
}

/// One thing that can be simulated in a game, such as a single challenge or a whole adventure.
#[derive(Clone)]
pub struct Mode {
    pub name: String,
    /// What one trial is called.
    pub noun: String,
    pub summary: String,
    /// The approximate running time of one trial with the default parameters, where one `bananas/challenge` trial is 1.
    /// It scales the default number of trials when there are many cases.
    pub cost: u64,
    pub metrics: Metrics,
    /// The agent in the scenario that `init` writes, if that is not the default agent.
    pub starter_agent: Option<String>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Agent {
    pub name: String,
    /// How the agent plays, as the end of a sentence: "The novice agent" + "is careless".
    pub manner: String,
    /// Whether the agent's policy is set by the keys of [`Section::Choices`](crate::params::Section::Choices).
    pub follows_keys: bool,
    /// Whether the agent must solve a case exactly before playing it. Solving can take a gigabyte of memory, or be
    /// refused.
    pub solves: bool,
}

/// How the model interprets a group of the game's terms. `explain` prints it.
pub struct Glossary {
    pub title: String,
    /// What one of the terms is called.
    pub noun: String,
    /// Each term, with its meaning.
    pub entries: Vec<(String, String)>,
}

/// A scenario that comes with a game.
pub struct BuiltIn {
    pub name: String,
    pub text: String,
}

/// A new number for one cell of a table.
pub struct CellChange {
    /// The table's key.
    pub table: String,
    /// From 0.
    pub row: usize,
    pub column: String,
    pub value: f64,
}

/// A game's rules, before any parameter has a value.
pub trait Rulebook: Send + Sync {
    /// Reads the parameters from the sheet, and binds the named mode to them.
    ///
    /// An implementation must declare every parameter, whatever the mode, and even if the values are inconsistent. This
    /// is called for every case, so expensive tables should be built lazily, when a trial first needs them.
    fn bind(&self, mode: &str, sheet: &mut Sheet<'_>) -> Result<Arc<dyn Binding>>;

    /// Binds a mode that has [`Rivals`](super::Rivals), with a policy for each seat or side. `seating` has the index of
    /// each one's sheet. The sheets must differ only in their policies.
    fn bind_seated(&self, _mode: &str, _sheets: &mut [Sheet<'_>], _seating: &[usize]) -> Result<Arc<dyn Binding>> {
        Err(Error::new("this game has no rivals"))
    }

    /// A copy of each file that holds one of these cells, with the changes. `None` if some cell is in no file.
    fn files_with(&self, changes: &[CellChange]) -> Option<Vec<TextFile>> {
        changes.is_empty().then(Vec::new)
    }

    /// The names that the game's files declare, for an editor. A game that is written in Rust has none.
    fn symbols(&self) -> Vec<Symbol> {
        Vec::new()
    }

    /// The game that this one's file extends, if it does and that can be played by itself.
    fn extended(&self) -> Option<Game> {
        None
    }

    /// The game's source files. `None` for a game that is written in Rust.
    fn written(&self) -> Option<&Written> {
        None
    }
}

impl<F: Fn(&str, &mut Sheet<'_>) -> Result<Arc<dyn Binding>> + Send + Sync> Rulebook for F {
    fn bind(&self, mode: &str, sheet: &mut Sheet<'_>) -> Result<Arc<dyn Binding>> {
        catch_fault(|| self(mode, sheet))?
    }
}

impl Game {
    pub fn written(&self) -> Option<&Written> {
        self.rulebook.written()
    }
    /// Whether the rules come from the user's own game files, and not from the program or its library.
    pub fn is_user_defined(&self) -> bool {
        self.written().is_some_and(|written| !written.is_built_in)
    }

    pub fn mode(&self, name: &str) -> Result<&Arc<Mode>> {
        let wanted = text::fold(name);
        let unknown = || Error::unknown(&format!("{} mode", self.name), name, self.modes.iter().map(|mode| &mode.name));
        self.modes.iter().find(|mode| mode.name == wanted).ok_or_else(unknown)
    }

    /// Every parameter in the order declared, as it stands in this mode under these settings.
    pub fn params(&self, mode: &Mode, settings: &Settings) -> Vec<Param> {
        Sheet::declarations(settings, |sheet| drop(self.rulebook.bind(&mode.name, sheet)))
    }

    /// Checks the settings against each other, and binds the mode to them.
    pub fn bind(&self, mode: &Mode, settings: &Settings) -> Result<Arc<dyn Binding>> {
        self.rulebook.bind(&mode.name, &mut Sheet::reading(settings))
    }
}
