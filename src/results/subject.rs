//! What was simulated, in words, so that saved results can be read without the game that made them.

use serde::{Deserialize, Serialize};

use crate::params::Origin;
use crate::scenario::Scenario;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Subject {
    pub title: String,
    /// For folders.
    pub short_name: String,
    pub notes: Option<String>,
    pub game: String,
    pub game_title: String,
    pub mode: String,
    /// What one trial is called.
    pub noun: String,
    pub agent: String,
    pub credit: String,
    pub caveat: Option<String>,
}

impl Subject {
    pub fn of(scenario: &Scenario) -> Self {
        let (game, mode) = (scenario.game, scenario.mode);
        Self {
            title: scenario.title(),
            short_name: scenario.short_name(),
            notes: scenario.notes().map(str::to_owned),
            game: game.name.to_owned(),
            game_title: game.title.to_owned(),
            mode: mode.name.to_owned(),
            noun: mode.noun.to_owned(),
            agent: scenario.agent(),
            credit: game.credit.to_owned(),
            caveat: game.caveat.map(str::to_owned),
        }
    }
}

/// A parameter that the results rest on. Values are in TOML.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Parameter {
    pub key: String,
    pub value: String,
    pub default: String,
    pub origin: Origin,
    pub meaning: String,
}

impl Parameter {
    pub fn all(scenario: &Scenario) -> Vec<Self> {
        let params = scenario.params();
        let listed = params
            .iter()
            .filter(|param| param.used && (!param.is_seat() || *scenario.value_of(param) != param.default));
        listed
            .map(|param| Self {
                key: param.key.clone(),
                value: scenario.value_of(param).to_string(),
                default: param.default.to_string(),
                origin: param.origin,
                meaning: param.meaning.clone(),
            })
            .collect()
    }

    pub fn is_changed(&self) -> bool {
        self.value != self.default
    }
}
