//! Writes changes into the text of a scenario file, keeping its comments and its order (with `toml_edit`).

use toml_edit::{ArrayOfTables, DocumentMut, Item, Table, TableLike};

use super::{Scenario, Variant};
use crate::params::{Data, Entry, Value};
use crate::text;

impl Scenario {
    /// The changes to `keys` that turn `other`, a scenario of the same game, into this one.
    pub fn changes_from<'a>(&self, other: &Self, keys: impl IntoIterator<Item = &'a String>) -> Vec<Entry> {
        let change = |key: &String| Entry { key: key.clone(), place: None, value: self.value_at(key) };
        let keys: indexmap::IndexSet<_> = keys.into_iter().collect();
        keys.into_iter()
            .map(change)
            .filter(|it| it.value.data != Data::Unset && it.value != other.value_at(&it.key))
            .collect()
    }

    /// The key of the parameter that holds `key`: `party.traits` for `party.traits.1`, or for `party.traits` itself.
    pub fn parameter_of(&self, key: &str) -> Option<String> {
        self.declared(key).map(|(param, _)| param.key.clone())
    }

    /// Returns the file's text with `changes` set and `variants` added, each replacing any variant of the same name.
    /// `None` if the text is not valid TOML, or its layout leaves no place for them.
    pub fn edited(text: &str, changes: &[Entry], variants: &[Variant]) -> Option<String> {
        let mut file: DocumentMut = text.parse().ok()?;
        for Entry { key, value, .. } in changes {
            put(file.as_table_mut(), &Vec::from_iter(key.split('.')), value, true)?;
        }
        for Variant { name, changes } in variants {
            let rows = file.entry("variant").or_insert(ArrayOfTables::new().into()).as_array_of_tables_mut()?;
            let set: toml_edit::Value = Value::from(Data::Table(changes.clone())).to_string().parse().ok()?;
            let namesake = rows.iter().position(|row| row.get("name").and_then(Item::as_str) == Some(name));
            match namesake.and_then(|row| rows.get_mut(row)) {
                Some(row) => row["set"] = set.into(),
                None => rows.push(Table::from_iter([("name", name.into()), ("set", set)])),
            }
        }
        Some(file.to_string())
    }
}

/// Sets the value at `path`, creating tables on the way. An existing key keeps its spelling and its comments.
fn put(table: &mut dyn TableLike, path: &[&str], value: &Value, is_top: bool) -> Option<()> {
    let (step, rest) = path.split_first()?;
    let spelt = table.iter().map(|(key, _)| key).find(|key| text::fold(key) == *step).unwrap_or(step).to_owned();
    if !rest.is_empty() {
        let mut inner = Table::new();
        inner.set_dotted(!is_top);
        return put(table.entry(&spelt).or_insert(inner.into()).as_table_like_mut()?, rest, value, false);
    }
    let mut new: toml_edit::Value = value.to_string().parse().ok()?;
    match table.get_mut(&spelt).and_then(Item::as_value_mut) {
        Some(old) => {
            *new.decor_mut() = old.decor().clone();
            *old = new;
        }
        None => drop(table.insert(&spelt, new.into())),
    }
    Some(())
}
