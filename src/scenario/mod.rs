//! Scenarios: a game, a mode and the settings that differ from its defaults.

mod assign;
mod common;
mod encoding;
mod export;
mod grid;
mod load;
mod plans;
mod syntax;

use std::sync::Arc;

pub use common::{FORMAT, MAX_TRIALS};
pub use encoding::decode;
pub use grid::{Axis, Grid, check_case_count};
pub use plans::{Expectation, Variant};
pub use syntax::{is_dashed_range, parse_changes, split_flag};

use crate::engine::{Metric, Simulation};
use crate::error::{Error, Place, Result};
use crate::games::{Game, Mode};
use crate::params::{Param, Settings, Sheet, Value};
use crate::text;

#[derive(Clone)]
pub struct Scenario {
    /// The built-in's name or the file's path, as the user gave it.
    pub source: String,
    pub game: &'static Game,
    pub mode: &'static Mode,
    /// Every key that the game accepts.
    catalog: Arc<[Param]>,
    settings: Settings,
}

impl Scenario {
    /// A mode with all its defaults.
    pub fn new(game: &'static Game, mode: &'static Mode) -> Self {
        let catalog = Sheet::declarations(&Settings::new(), |sheet| {
            common::declare(sheet);
            drop((game.read)(mode.name, sheet));
        });
        Self {
            source: format!("{}/{}", game.name, mode.name),
            game,
            mode,
            catalog: catalog.into(),
            settings: Settings::new(),
        }
    }

    /// Every key that a scenario of this game may set.
    pub fn catalog(&self) -> &[Param] {
        &self.catalog
    }

    /// The game's parameters, as they stand under this scenario.
    pub fn params(&self) -> Vec<Param> {
        let mut params = Sheet::declarations(&self.settings, |sheet| drop((self.game.read)(self.mode.name, sheet)));
        let part =
            |param: &Param| ["party", "setup", "rules", "policy"].iter().position(|part| param.key.starts_with(part));
        params.sort_by_key(|param| (part(param), param.listing));
        params
    }

    pub fn value_of<'a>(&'a self, param: &'a Param) -> &'a Value {
        self.settings.get(&param.key).unwrap_or(&param.default)
    }

    pub fn metrics(&self) -> Vec<Metric> {
        (self.mode.metrics)()
    }

    /// The position of the metric that the user named at `place`.
    pub fn metric<'a>(&self, name: &str, place: impl Into<Option<&'a Place>>) -> Result<usize> {
        let (metrics, wanted) = (self.metrics(), text::fold(name));
        metrics.iter().position(|metric| metric.name == wanted).ok_or_else(|| {
            Error::unknown(&format!("{} metric", self.mode.name), name, metrics.iter().map(|m| &m.name)).at(place)
        })
    }

    /// Checks the settings against each other, and readies the game to be played.
    pub fn simulation(&self) -> Result<Box<dyn Simulation>> {
        (self.game.read)(self.mode.name, &mut Sheet::reading(&self.settings))
    }

    /// The name of the policy that plays.
    pub fn agent(&self) -> String {
        self.settings.get("policy.name").and_then(Value::text).unwrap_or("fixed").to_owned()
    }

    /// A complaint for each setting that has no bearing on this scenario.
    pub fn idle_settings(&self) -> Vec<Error> {
        // Another agent need not do what `fixed` does by default, so even asking for that is in vain.
        let is_asked = |param: &Param| {
            *self.value_of(param) != param.default
                || (self.is_for_fixed(&param.key) && self.settings.contains_key(&param.key))
        };
        let idle = self.params().into_iter().filter(|param| !param.used && is_asked(param));
        idle.map(|param| self.idle(&param.key).at(&self.value_of(&param).place)).collect()
    }

    /// Whether this is a key of the fixed agent's, and another agent plays.
    fn is_for_fixed(&self, key: &str) -> bool {
        key.starts_with("policy.") && self.agent() != "fixed"
    }

    pub fn idle(&self, key: &str) -> Error {
        let error = Error::new(format!("`{key}` has no effect in this scenario"));
        let uses =
            |mode: &&'static Mode| Self { mode, ..self.clone() }.params().iter().any(|p| p.covers(key) && p.used);
        match self.game.modes.iter().filter(uses).map(|mode| mode.name).collect::<Vec<_>>()[..] {
            [] if self.is_for_fixed(key) => error.help(format!(
                "the {} agent makes this choice itself; set `policy.name` to fixed, or write a [[policy.rule]]",
                self.agent()
            )),
            [] => error.help("this party, this agent or these rules leave it nothing to act on"),
            ref modes => error.help(format!("mode {} does not use it; {} would", self.mode.name, text::or_list(modes))),
        }
    }
}

#[cfg(test)]
impl Scenario {
    /// A built-in with changes, each as typed after `--set`.
    pub fn with(built_in: &str, changes: &[&str]) -> Self {
        let mut scenario = Self::load(built_in).unwrap();
        changes.iter().for_each(|change| scenario.set_flag("--set", change).unwrap_or_else(|error| panic!("{error}")));
        scenario
    }

    /// Reads the settings as a game would.
    pub fn read<T>(&self, read: impl FnOnce(&mut Sheet<'_>) -> T) -> T {
        read(&mut Sheet::reading(&self.settings))
    }
}
