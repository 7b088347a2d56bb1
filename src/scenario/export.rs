//! Serialises a scenario: as JSON to be stored in results, or as TOML that can be run as a scenario file.

use indexmap::IndexMap;

use toml_writer::{ToTomlKey, ToTomlValue};

use super::{FORMAT, Scenario};
use crate::model::Bundle;
use crate::params::{Section, Value};

/// A dotted key, with quotes around the parts that TOML would not read bare.
pub fn toml_key(key: &str) -> String {
    key.split('.').map(|part| part.to_toml_key()).collect::<Vec<_>>().join(".")
}

impl Scenario {
    /// Everything that is needed to play this scenario again, defaults included, in the shape of a scenario file.
    pub fn resolved(&self) -> serde_json::Value {
        let mut tree = serde_json::json!({ "format": FORMAT, "game": self.game.name, "mode": self.mode.name });
        if let Some(written) = self.game.written() {
            (tree["game"], tree["files"]) = (written.bundle.root().into(), serde_json::json!(written.bundle.0));
        }
        let params = self.params();
        let common = self.settings.iter().filter(|(key, _)| params.iter().all(|param| param.key != **key));
        // A single seat's keys default to the party's, so they are written only if they are set.
        let listed =
            params.iter().filter(|param| self.settings.contains_key(&param.key) || (param.used && !param.is_seat()));
        for (key, value) in
            common.map(|(key, value)| (key, &**value)).chain(listed.map(|param| (&param.key, self.value_of(param))))
        {
            *key.split('.').fold(&mut tree, |table, part| &mut table[part]) = value.to_json();
        }
        tree
    }

    /// The shortest scenario file that plays the same: the settings that differ from the defaults, the `run` keys and
    /// the `[[metric]]`s. Of the lists `variant` and `expect`, it holds those named in `lists`.
    pub fn shortest_toml(&self, lists: &[&str]) -> String {
        let mut lines = self.header();
        for param in self.catalog() {
            let (key, Some(value)) = (&param.key, self.setting(&param.key)) else { continue };
            let is_needed = match param.section {
                Section::Scenario => key.starts_with("run.") || key == "metric" || lists.contains(&key.as_str()),
                // Keep even a setting with no effect here, as it may have one in a variant. Always keep a seat's key,
                // as its default depends on the party's.
                Section::Party
                | Section::Setup
                | Section::Rules
                | Section::Agent
                | Section::Opponent
                | Section::Seats
                | Section::Choices
                | Section::Tactics => *value != param.default || param.is_seat(),
            };
            lines.extend(is_needed.then(|| match value.items() {
                rows @ [first, _, ..] if !first.entries().is_empty() => {
                    format!(
                        "{} = [\n{}]",
                        toml_key(key),
                        rows.iter().map(|row| format!("  {row},\n")).collect::<String>()
                    )
                }
                _ => format!("{} = {value}", toml_key(key)),
            }));
        }
        lines.into_iter().chain(self.held_files()).collect::<Vec<_>>().join("\n")
    }

    /// The files of a game that is not built in, which a scenario must hold to stand alone.
    fn bundle(&self) -> Option<&Bundle> {
        self.game.written().filter(|written| !written.is_built_in).map(|written| &written.bundle)
    }

    /// The `game` and `mode` lines.
    fn header(&self) -> Vec<String> {
        let game = self.bundle().map_or(self.game.name.as_str(), Bundle::root);
        [("game", game), ("mode", &self.mode.name)].map(|(key, name)| format!("{key} = {}", Value::from(name))).into()
    }

    /// The `[files]` section, which embeds the game's files and ends a scenario file. `None` for a built-in game.
    fn held_files(&self) -> Option<String> {
        let file = |(name, text): (&String, &String)| format!("\n{} = {}", name.to_toml_key(), text.to_toml_value());
        Some(format!("\n[files]{}", self.bundle()?.0.iter().map(file).collect::<String>()))
    }

    /// A scenario file that stands alone: it extends nothing, and holds every key that has been set.
    pub fn to_toml(&self) -> String {
        let mut sections: IndexMap<&str, String> = IndexMap::new();
        sections.insert("", format!("format = {FORMAT}\n{}\n", self.header().join("\n")));
        let mut rows = String::new();
        for (key, value) in &self.settings {
            if value.items().first().is_some_and(|row| !row.entries().is_empty()) {
                let fields = |row: &Value| {
                    row.entries()
                        .iter()
                        .map(|field| format!("{} = {}\n", field.key.to_toml_key(), field.value))
                        .collect::<String>()
                };
                rows.extend(value.items().iter().map(|row| format!("\n[[{}]]\n{}", toml_key(key), fields(row))));
            } else {
                let (heading, name) = key.split_once('.').unwrap_or(("", key));
                *sections.entry(heading).or_insert_with(|| format!("\n[{heading}]\n")) +=
                    &format!("{} = {value}\n", toml_key(name));
            }
        }
        sections.into_values().chain([rows]).chain(self.held_files().map(|files| files + "\n")).collect()
    }
}
