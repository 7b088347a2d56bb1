//! A description of what was simulated, so that saved results can be rendered without loading the game.

use serde::{Deserialize, Serialize};
use serde_with::As;

use super::stored;
use crate::model::Agent;
use crate::params::{Origin, Section};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Subject {
    pub title: String,
    /// A name to use for output folders.
    pub short_name: String,
    pub notes: Option<String>,
    pub game: String,
    pub game_title: String,
    pub mode: String,
    /// What one trial is called.
    pub noun: String,
    /// Empty if the game has no agents.
    pub agent: String,
    #[serde(default, with = "As::<Vec<stored::Agent>>")]
    pub agents: Vec<Agent>,
    pub credit: String,
    pub caveat: Option<String>,
}

/// A parameter that the results depend on. `value` and `default` are TOML text.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Parameter {
    pub key: String,
    pub value: String,
    pub default: String,
    #[serde(with = "stored::Origin")]
    pub origin: Origin,
    #[serde(default, with = "stored::Section")]
    pub section: Section,
    pub meaning: String,
}

impl Parameter {
    pub fn is_changed(&self) -> bool {
        self.value != self.default
    }
}
