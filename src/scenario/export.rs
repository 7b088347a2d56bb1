//! A scenario written out again, as JSON for the record or as TOML to be run.

use indexmap::IndexMap;

use super::{FORMAT, Scenario};
use crate::params::{Section, Value};

impl Scenario {
    /// Everything that is needed to play this scenario again, defaults included, in the shape of a scenario file.
    pub fn resolved(&self) -> serde_json::Value {
        let mut tree = serde_json::json!({ "format": FORMAT, "game": self.game.name, "mode": self.mode.name });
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
        let header = [("game", &self.game.name), ("mode", &self.mode.name)];
        let mut lines = header.map(|(key, name)| format!("{key} = {}", Value::from(name.as_str()))).to_vec();
        for param in self.catalog() {
            let (key, Some(value)) = (&param.key, self.setting(&param.key)) else { continue };
            let is_needed = match param.section {
                Section::Scenario => key.starts_with("run.") || lists.contains(&key.as_str()),
                // A setting with no effect here may have one in a variant, and a seat's default moves with the party's.
                _ => *value != param.default || param.is_seat(),
            };
            lines.extend(is_needed.then(|| match value.items() {
                rows @ [first, _, ..] if !first.entries().is_empty() => {
                    format!("{key} = [\n{}]", rows.iter().map(|row| format!("  {row},\n")).collect::<String>())
                }
                _ => format!("{key} = {value}"),
            }));
        }
        lines.join("\n")
    }

    /// A file that stands alone: it extends nothing, and sets all that was set.
    pub fn to_toml(&self) -> String {
        let mut sections: IndexMap<&str, String> = IndexMap::new();
        sections
            .insert("", format!("format = {FORMAT}\ngame = \"{}\"\nmode = \"{}\"\n", self.game.name, self.mode.name));
        let mut rows = String::new();
        for (key, value) in &self.settings {
            if value.items().first().is_some_and(|row| !row.entries().is_empty()) {
                let fields = |row: &Value| {
                    row.entries().iter().map(|field| format!("{} = {}\n", field.key, field.value)).collect::<String>()
                };
                rows.extend(value.items().iter().map(|row| format!("\n[[{key}]]\n{}", fields(row))));
            } else {
                let (heading, name) = key.split_once('.').unwrap_or(("", key));
                *sections.entry(heading).or_insert_with(|| format!("\n[{heading}]\n")) +=
                    &format!("{name} = {value}\n");
            }
        }
        sections.into_values().collect::<String>() + &rows
    }
}
