//! Migrations for scenarios: every rewrite that lets a scenario stored by an earlier release keep its meaning.
//!
//! Only a scenario inside saved results needs any. It may hold two forms that are now refused, and
//! each is rewritten to what was played:
//!
//! | saved | played as | rewritten to |
//! |---|---|---|
//! | `1-6`, where an expression is allowed | a subtraction | `1 - 6` |
//! | a constant expression outside its key's range | the nearest end of the range | that number |

use super::Scenario;
use crate::params::{Data, Entry, Kind, Value};
use crate::text;

impl Scenario {
    /// Migrates one entry of a saved scenario. `heading` is the key of the table that holds it, or empty.
    pub(super) fn migrated_entry(&self, heading: &str, entry: &Entry) -> Entry {
        let key = if heading.is_empty() { entry.key.clone() } else { format!("{heading}.{}", entry.key) };
        Entry { value: self.migrated(&key, &entry.value), ..entry.clone() }
    }

    /// Migrates a `--variant` of saved results, such as `rules.a=1-6;rules.b=2`.
    pub fn migrated_variant(&self, changes: &str) -> String {
        let migrated = |change: &str| {
            let (key, typed) = change.split_once('=')?;
            let value = Value::from(typed.trim_matches(['"', '\'', ' ']));
            Some(self.migrated(key, &value)).filter(|new| *new != value).map(|new| format!("{key}={}", new.bare()))
        };
        Vec::from_iter(changes.split(';').map(|it| migrated(it).unwrap_or_else(|| it.to_owned()))).join(";")
    }

    /// Migrates the value of `key`, recursing into tables and lists.
    fn migrated(&self, key: &str, value: &Value) -> Value {
        match &value.data {
            Data::Table(entries) => {
                // The keys in a variant's `set` are full keys, so they take no prefix.
                let heading = if matches!(self.kind_at(&text::fold_key(key)), Some(Kind::Changes)) { "" } else { key };
                Data::Table(entries.iter().map(|entry| self.migrated_entry(heading, entry)).collect()).into()
            }
            Data::List(items) => (1..).zip(items).map(|(row, it)| self.migrated(&format!("{key}.{row}"), it)).collect(),
            Data::Text(text) if let Some(kind) = self.kind_at(&text::fold_key(key)) => {
                let spaced = kind.range_or_subtraction(text).map(|(low, high)| format!("{low} - {high}").into());
                clamp_to_range(kind, spaced.unwrap_or_else(|| value.clone()))
            }
            Data::Text(_) | Data::Unset | Data::Switch(_) | Data::Whole(_) | Data::Decimal(_) => value.clone(),
        }
    }
}

/// Clamps a constant expression to its key's range. Any other value is returned as it is.
fn clamp_to_range(kind: &Kind, value: Value) -> Value {
    let Kind::Formula(range, scope) = kind else { return value };
    let constant = scope.compile_with_dice(&value).ok().and_then(|expression| expression.as_constant());
    constant.filter(|number| !range.contains(number)).map_or(value, |it| it.clamp(*range.start(), *range.end()).into())
}
