//! A full record of the request: the command's flags and input scenarios. With it, saved results or a forum post can
//! repeat the experiment without the original files.

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

use super::{Command, Results};

use crate::system;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Asked {
    /// The flags that do not just set a scenario key.
    pub flags: Flags,
    /// The scenarios in the order given, with overrides such as `--set` applied.
    pub inputs: Vec<Input>,
}

/// The values of each flag, by its name without the dashes. A switch has none.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Flags(IndexMap<String, Vec<String>>);

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Input {
    /// The built-in's name or the file's path, as it was given.
    pub source: String,
    /// The shortest scenario file that gives this command the same figures.
    pub file: String,
    /// The scenario with every default filled in. It is null for the first input, whose scenario is
    /// [`Results::scenario`].
    #[serde(default, skip_serializing_if = "serde_json::Value::is_null")]
    pub scenario: serde_json::Value,
}

impl Flags {
    /// The name under which a file is kept that follows the scenario with no flag.
    pub const OPERAND: &str = "";

    pub fn with(mut self, name: &str, values: impl IntoIterator<Item = impl ToString>) -> Self {
        for value in values {
            self.0.entry(name.to_owned()).or_default().push(value.to_string());
        }
        self
    }

    pub fn with_switch(mut self, name: &str, is_on: bool) -> Self {
        self.0.extend(is_on.then(|| (name.to_owned(), Vec::new())));
        self
    }

    pub fn without(mut self, names: &[&str]) -> Self {
        self.0.retain(|name, _| !names.contains(&name.as_str()));
        self
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn has(&self, name: &str) -> bool {
        self.0.contains_key(name)
    }

    pub fn all(&self, name: &str) -> Vec<String> {
        self.0.get(name).cloned().unwrap_or_default()
    }

    pub fn last(&self, name: &str) -> Option<String> {
        self.all(name).pop()
    }

    /// The flags as command-line arguments. Double quotes in values become single quotes where the meaning is the same.
    pub fn words(&self) -> Vec<String> {
        let typed = |(name, values): (&String, &Vec<String>)| match &values[..] {
            _ if name == Self::OPERAND => values.iter().map(|file| system::operand(file)).collect(),
            [] => vec![format!("--{name}")],
            _ => values.iter().flat_map(|value| [format!("--{name}"), system::with_single_quotes(value)]).collect(),
        };
        self.0.iter().flat_map(typed).collect()
    }
}

impl Results {
    /// Whether all the cases are known to use their random numbers for the same rolls. Every case gets the same random
    /// numbers, but two games, or two editions of one game, spend them on different rolls. A game file and a house rule
    /// that extends it count as one game.
    pub fn plays_the_same_dice(&self) -> bool {
        let first = &self.scenario;
        let is_the_same_game = |other: &serde_json::Value| match [first, other].map(|it| it["files"].as_object()) {
            [Some(ours), Some(theirs)] => {
                let mut rules = ours.iter().filter(|(name, _)| name.to_lowercase().ends_with(".game"));
                first["game"] == other["game"] || rules.any(|(_, text)| theirs.values().any(|its| its == text))
            }
            [None, None] => first["game"] == other["game"],
            _ => false,
        };
        let mut others = self.asked.iter().flat_map(|asked| asked.inputs.iter().skip(1)).map(|input| &input.scenario);
        others.all(|other| other["mode"] == first["mode"] && is_the_same_game(other))
    }
}

impl Command {
    /// The lists in a scenario file, such as `[[variant]]`, that affect this command's results.
    pub fn lists_read(self) -> &'static [&'static str] {
        match self {
            Self::Compare | Self::Tournament => &["variant"],
            Self::Check => &["expect"],
            Self::Report => &["variant", "expect"],
            Self::Run
            | Self::Sweep
            | Self::Tune
            | Self::Sensitivity
            | Self::Replay
            | Self::Odds
            | Self::Solve
            | Self::Dice
            | Self::Tiers
            | Self::Playtests
            | Self::Strategy => &[],
        }
    }
}
