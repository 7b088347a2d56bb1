//! What was asked, in full, so that a post or the saved results can ask it again without the files that it came from.

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

use super::{Command, Results};
use crate::params::Value;
use crate::system;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Asked {
    /// Those that are no keys of a scenario.
    pub flags: Flags,
    /// In the order given, with `--set` and the like laid over them.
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
    /// With every default filled in. The first input's is [`Results::scenario`].
    #[serde(default, skip_serializing_if = "serde_json::Value::is_null")]
    pub scenario: serde_json::Value,
}

impl Flags {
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

    /// As they are typed, with single quotes in their values where those will do.
    pub fn words(&self) -> Vec<String> {
        let typed = |(name, values): (&String, &Vec<String>)| match &values[..] {
            [] => vec![format!("--{name}")],
            _ => values.iter().flat_map(|value| [format!("--{name}"), system::with_single_quotes(value)]).collect(),
        };
        self.0.iter().flat_map(typed).collect()
    }
}

impl Asked {
    /// The first release kept only the command line. `None` if that names scenarios which the results do not hold.
    pub(super) fn recovered_from(results: &Results) -> Option<Self> {
        let (mut flags, mut sources) = (Flags::default(), Vec::new());
        let mut words = shlex::split(&results.reproduce)?.into_iter().skip(2).peekable();
        while let Some(word) = words.next() {
            match word.strip_prefix("--").map(|flag| (flag, flag.split_once('='))) {
                None => sources.push(word),
                Some(("", _)) => {}
                Some(("optimal", _)) => flags = flags.with_switch("optimal", true),
                Some((_, Some((name, value)))) => flags = flags.with(name, [value]),
                Some((name @ ("vary" | "target"), _)) => {
                    flags = flags.with(name, std::iter::from_fn(|| words.next_if(|word| !word.starts_with("--"))));
                }
                Some((name, _)) => flags = flags.with(name, words.next()),
            }
        }
        flags.0.retain(|name, _| !["set", "trials", "precision", "seed"].contains(&name.as_str()));

        let held: Vec<_> = results.with_parts().filter(|part| !part.scenario.is_null()).collect();
        let input = |(place, (source, part)): (usize, (String, &Results))| Input {
            source,
            file: recovered_file(part),
            scenario: if place == 0 { serde_json::Value::Null } else { part.scenario.clone() },
        };
        let is_whole = held.len() == sources.len() && !held.is_empty();
        is_whole.then(|| Self { flags, inputs: sources.into_iter().zip(held).enumerate().map(input).collect() })
    }
}

fn recovered_file(results: &Results) -> String {
    let common = ["game", "mode", "run.trials", "run.precision", "run.seed"];
    let written = |key: &&str| {
        let value = results.scenario.pointer(&format!("/{}", key.replace('.', "/")))?;
        Some(format!("{key} = {}", Value::from(value)))
    };
    let changed = results.parameters.iter().filter(|it| it.is_changed()).map(|it| format!("{} = {}", it.key, it.value));
    let lists = results.command.lists_read().iter().filter_map(written);
    common.iter().filter_map(written).chain(changed).chain(lists).collect::<Vec<_>>().join("\n")
}

impl Results {
    /// Whether all the cases are known to roll the same dice. Every case has the same random numbers, but two games, or
    /// two editions of one, spend them on different rolls. A game file and a house rule for it are one game.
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
    /// The lists in a scenario file that bear on this command's figures.
    pub fn lists_read(self) -> &'static [&'static str] {
        match self {
            Self::Compare => &["variant"],
            Self::Check => &["expect"],
            Self::Report => &["variant", "expect"],
            _ => &[],
        }
    }
}
