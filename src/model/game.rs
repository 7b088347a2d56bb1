//! A game as a value.

use std::sync::Arc;

use super::{Binding, Metrics, Written};
use crate::error::{Error, Result};
use crate::params::{Param, Settings, Sheet, catch_fault};
use crate::text;

pub struct Game {
    pub name: String,
    pub title: String,
    pub credit: String,
    /// A warning that goes wherever this game's figures are shown.
    pub caveat: Option<String>,
    /// At least one. The first is the default.
    pub modes: Vec<Arc<Mode>>,
    /// From the most careless to the best. A game without choices has none.
    pub agents: Vec<Agent>,
    pub glossaries: Vec<Glossary>,
    pub built_ins: Vec<BuiltIn>,
    pub rulebook: Box<dyn Rulebook>,
}

#[derive(Clone)]
pub struct Mode {
    pub name: String,
    /// What one trial is called.
    pub noun: String,
    pub summary: String,
    /// About what a default trial costs, in Bananas challenges. It sets the default number of trials for many cases.
    pub cost: u64,
    pub metrics: Metrics,
    /// Who plays the scenario that `init` writes, if not the default agent.
    pub starter_agent: Option<String>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Agent {
    pub name: String,
    /// How it plays; completes "The … agent".
    pub manner: String,
    /// Whether it does as the keys of [`Section::Choices`](crate::params::Section::Choices) say.
    pub follows_keys: bool,
    /// Whether it must solve a case to play it, which can take a gigabyte or be refused.
    pub solves: bool,
}

/// What some of a game's words come to in this model, for `explain`.
pub struct Glossary {
    pub title: String,
    /// What one of the words is called.
    pub noun: String,
    /// Each word, with its meaning.
    pub entries: Vec<(String, String)>,
}

/// A scenario that comes with a game.
pub struct BuiltIn {
    pub name: String,
    pub text: String,
}

/// A game's rules, before any parameter has a value.
pub trait Rulebook: Send + Sync {
    /// Reads the parameters from the sheet, and binds the named mode to them.
    ///
    /// It declares every parameter, whatever the mode and whether or not their values agree. It is called for every
    /// case, so heavy tables wait until a trial needs them.
    fn bind(&self, mode: &str, sheet: &mut Sheet<'_>) -> Result<Arc<dyn Binding>>;

    /// Its text, if it was read from any.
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
    /// Whether its rules come from a designer's own files.
    pub fn is_a_designers(&self) -> bool {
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
