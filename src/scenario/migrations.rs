//! Migrations for scenarios: every rewrite that lets a scenario stored by an earlier release be played as it was then.
//!
//! Scenario files need none. A scenario inside saved results may hold two forms that are now refused as ambiguous, and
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

    fn migrated(&self, key: &str, value: &Value) -> Value {
        match &value.data {
            Data::Table(entries) => {
                // A variant's changes have whole keys of their own.
                let heading = if matches!(self.kind_at(key), Some(Kind::Changes)) { "" } else { key };
                Data::Table(entries.iter().map(|entry| self.migrated_entry(heading, entry)).collect()).into()
            }
            Data::List(items) => (1..).zip(items).map(|(row, it)| self.migrated(&format!("{key}.{row}"), it)).collect(),
            Data::Text(text) if let Some(kind) = self.kind_at(&text::fold_key(key)) => {
                let spaced = kind.range_or_subtraction(text).map(|(low, high)| format!("{low} - {high}").into());
                cut_to_range(kind, spaced.unwrap_or_else(|| value.clone()))
            }
            Data::Text(_) | Data::Unset | Data::Switch(_) | Data::Whole(_) | Data::Decimal(_) => value.clone(),
        }
    }
}

fn cut_to_range(kind: &Kind, value: Value) -> Value {
    let Kind::Formula(range, scope) = kind else { return value };
    let constant = scope.compile_with_dice(&value).ok().and_then(|expression| expression.as_constant());
    constant.filter(|number| !range.contains(number)).map_or(value, |it| it.clamp(*range.start(), *range.end()).into())
}
