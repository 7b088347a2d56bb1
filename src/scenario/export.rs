//! A scenario written out again, as JSON for the record or as TOML to be run.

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
        // A seat's ranks follow the party's unless they are set.
        let listed =
            params.iter().filter(|param| self.settings.contains_key(&param.key) || (param.used && !param.is_seat()));
        for (key, value) in
            common.map(|(key, value)| (key, &**value)).chain(listed.map(|param| (&param.key, self.value_of(param))))
        {
            *key.split('.').fold(&mut tree, |table, part| &mut table[part]) = value.to_json();
        }
        tree
    }

    /// The least that has to be written to play the same: what differs from the defaults, and how much is played. Of
    /// the scenario's own lists, it holds those named.
    pub fn shortest_toml(&self, lists: &[&str]) -> String {
        let mut lines = self.header();
        for param in self.catalog() {
            let (key, Some(value)) = (&param.key, self.setting(&param.key)) else { continue };
            let is_needed = match param.section {
                Section::Scenario => key.starts_with("run.") || key == "metric" || lists.contains(&key.as_str()),
                // A setting with no effect here may have one in a variant, and a seat's default moves with the party's.
                _ => *value != param.default || param.is_seat(),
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

    fn header(&self) -> Vec<String> {
        let game = self.bundle().map_or(self.game.name.as_str(), Bundle::root);
        [("game", game), ("mode", &self.mode.name)].map(|(key, name)| format!("{key} = {}", Value::from(name))).into()
    }

    /// The last section of a file.
    fn held_files(&self) -> Option<String> {
        let file = |(name, text): (&String, &String)| format!("\n{} = {}", name.to_toml_key(), text.to_toml_value());
        Some(format!("\n[files]{}", self.bundle()?.0.iter().map(file).collect::<String>()))
    }

    /// A file that stands alone: it extends nothing, and sets all that was set.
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
