//! The registry of games. Each has a folder of its own, and one line here.

mod agents;
mod bananas;
mod bits;
mod dungeonauts;
mod dymaxion;
#[cfg(test)]
pub mod suite;

use crate::engine::{Metric, Simulation};
use crate::error::{Error, Result};
use crate::params::Sheet;
use crate::text;

pub static GAMES: &[Game] = &[bananas::GAME, dymaxion::GAME, dungeonauts::GAME];

pub struct Game {
    pub name: &'static str,
    pub title: &'static str,
    pub credit: &'static str,
    /// A warning that goes wherever this game's figures are shown.
    pub caveat: Option<&'static str>,
    /// The first is the default.
    pub modes: &'static [Mode],
    /// The name and text of each scenario under `scenarios/`.
    pub built_ins: &'static [(&'static str, &'static str)],
    /// Declares every parameter, whatever the mode and whether or not their values agree, and readies the named
    /// mode. It is called often, so heavy tables wait until a trial needs them.
    pub read: fn(&str, &mut Sheet<'_>) -> Result<Box<dyn Simulation>>,
    /// Changes under which no trial is won, and changes under which all are.
    #[cfg(test)]
    pub foregone: [&'static [&'static str]; 2],
}

pub struct Mode {
    pub name: &'static str,
    /// What one trial is called.
    pub noun: &'static str,
    pub summary: &'static str,
    /// About what a default trial costs, in Bananas challenges. It sets the default number of trials for many cases.
    pub cost: u64,
    /// The first is the headline.
    pub metrics: fn() -> Vec<Metric>,
}

pub fn find(name: &str) -> Result<&'static Game> {
    let wanted = text::fold(name);
    GAMES
        .iter()
        .find(|game| game.name == wanted)
        .ok_or_else(|| Error::unknown("game", name, GAMES.iter().map(|g| g.name)))
}

impl Game {
    pub fn mode(&self, name: &str) -> Result<&'static Mode> {
        let wanted = text::fold(name);
        let unknown = || Error::unknown(&format!("{} mode", self.name), name, self.modes.iter().map(|mode| mode.name));
        self.modes.iter().find(|mode| mode.name == wanted).ok_or_else(unknown)
    }
}

/// Embeds `scenarios/NAME.toml` for each name.
macro_rules! built_ins {
    ($($name:literal),+ $(,)?) => {
        &[$(($name, include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/scenarios/", $name, ".toml")))),+]
    };
}
use built_ins;
