//! Sets and reads a scenario's keys, checking each value against its parameter's kind. A key is a dotted path, and may
//! go on into a list or a record: `party.traits.1` is the first item of the parameter `party.traits`.

use std::collections::HashSet;

use indexmap::IndexSet;

use super::Scenario;
use super::syntax::{self, MAX_DEPTH};
use crate::error::{Error, Place, Result};
use crate::params::{Data, Entry, Kind, Listing, Param, Value, how_to_add_a_rule};
use crate::{system, text};

/// The same change, with this row in place of the `*` in its key.
pub(super) fn in_a_row(change: &Entry, row: &str) -> Entry {
    let parts = change.key.split('.').map(|part| if part == "*" { row } else { part });
    Entry { key: Vec::from_iter(parts).join("."), ..change.clone() }
}

impl Scenario {
    /// Applies `KEY=VALUE` as typed after `flag`.
    pub fn set_flag(&mut self, flag: &str, argument: &str) -> Result<()> {
        let (key, value) = syntax::split_flag(flag, argument)?;
        self.set_typed(key.text(), Some(&key), &value)
    }

    /// Sets `key` to a value as it would be typed in a flag.
    pub fn set_typed(&mut self, key: &str, key_place: Option<&Place>, value: &Place) -> Result<()> {
        self.apply([&Entry { key: key.to_owned(), place: key_place.cloned(), value: syntax::parse_value(value)? }])
    }

    /// Applies one layer of settings. Tables merge, and everything else replaces.
    pub fn apply<'a>(&mut self, entries: impl IntoIterator<Item = &'a Entry>) -> Result<()> {
        let mut seen = HashSet::new();
        for entry in self.flatten("", entries)? {
            let rows = self.rows_of_a_star(&entry)?;
            for it in
                rows.map_or_else(|| vec![entry.clone()], |rows| rows.iter().map(|row| in_a_row(&entry, row)).collect())
            {
                self.set(&it.key, it.place.as_ref(), &it.value)?;
            }
            let Entry { key, place, .. } = entry;
            if conflicting_key(&key).is_some_and(|conflicting_key| seen.contains(conflicting_key)) {
                return Err(Error::new("`run.trials` and `run.precision` are both set")
                    .at(&place)
                    .help("keep one of them"));
            }
            if !seen.insert(key.clone()) {
                return Err(Error::new(format!("`{key}` is set twice")).at(&place).help("remove one of them"));
            }
        }
        Ok(())
    }

    /// The rows that the `*` in a key such as `rules.cards.*.copies` stands for, each as a part of a key. `None` if the key
    /// has no `*`.
    pub(super) fn rows_of_a_star(&self, Entry { key, place, .. }: &Entry) -> Result<Option<Vec<String>>> {
        let parts = Vec::from_iter(key.split('.'));
        let Some(table) = parts.iter().position(|part| *part == "*").map(|star| parts[..star].join(".")) else {
            return Ok(None);
        };
        let rows = self.value_at(&table);
        let names = rows.row_keys();
        let row = |at: usize| {
            names.get(at).filter(|name| rows.row_at(name) == Some(at)).cloned().unwrap_or((at + 1).to_string())
        };
        // A built-in game's tables have a key for each row.
        let under = self.keys_under(&table).into_iter().filter_map(|key| key[table.len() + 1..].split('.').next());
        let all: IndexSet<_> = (0..rows.items().len()).map(row).chain(under.map(str::to_owned)).collect();
        match all.is_empty() {
            true => Err(Error::new(format!("`*` stands for every row, but `{table}` has no rows"))
                .at(place)
                .help(self.how_to_write_a_star())),
            false => Ok(Some(all.into_iter().collect())),
        }
    }

    /// The key of each column of numbers in the game's tables, with a `*` for the row.
    pub fn columns_of_numbers(&self) -> Vec<String> {
        let columns = |param: &Param| {
            let rows = self.value_of(param).items();
            let is_of_numbers =
                |it: &&Entry| rows.iter().all(|row| row.field(&it.key).is_some_and(|it| it.number().is_some()));
            let first = rows.first().map_or(&[][..], Value::entries);
            Vec::from_iter(first.iter().filter(is_of_numbers).map(|cell| format!("{}.*.{}", param.key, cell.key)))
        };
        self.catalog.iter().filter(|param| param.listing == Listing::Cells).flat_map(columns).collect()
    }

    fn how_to_write_a_star(&self) -> String {
        match &Vec::from_iter(self.columns_of_numbers().iter().map(|key| format!("`{key}`")))[..] {
            [] => {
                "it goes between a table and a column, and this game has no table with a column of numbers".to_owned()
            }
            keys => {
                format!("it goes between a table and a column, as in {}", text::or_list(&keys[..keys.len().min(6)]))
            }
        }
    }

    /// Flattens nested tables into dotted keys: `rules = { goal = 50 }` becomes `rules.goal = 50`. A table that is the
    /// whole value of one key stays a table.
    pub(super) fn flatten<'a>(&self, prefix: &str, entries: impl IntoIterator<Item = &'a Entry>) -> Result<Vec<Entry>> {
        let mut flat = Vec::new();
        for entry in entries {
            let key = format!("{prefix}{}", text::fold_key(&entry.key));
            if key.split('.').count() > MAX_DEPTH {
                return Err(Error::new(format!("this key nests deeper than the limit of {MAX_DEPTH}")).at(&entry.place));
            }
            let inner = entry.value.entries();
            let is_numbered =
                !inner.is_empty() && inner.iter().all(|e| e.key.starts_with(|c: char| c.is_ascii_digit() || c == '*'));
            let is_heading = matches!(entry.value.data, Data::Table(_))
                && match self.declared(&key) {
                    Some((param, path)) => {
                        let has_keys = param.listing == Listing::Cells
                            || (path.is_empty() && matches!(param.kind, Kind::Record(_)));
                        is_numbered || (has_keys && !inner.is_empty())
                    }
                    None => !inner.is_empty() || !self.keys_under(&key).is_empty(),
                };
            if is_heading {
                flat.extend(self.flatten(&format!("{key}."), inner)?);
            } else {
                flat.push(Entry { key, ..entry.clone() });
            }
        }
        Ok(flat)
    }

    /// Checks `value` and sets one key, which must already be normalised by [`text::fold_key`].
    pub fn set(&mut self, key: &str, key_place: Option<&Place>, value: &Value) -> Result<()> {
        if key == "metric" && value.text().is_some() {
            return Err(value.error("`metric` heads a metric of your own, and takes no name").help(
                "to expect something of a metric, put this line under an [[expect]] heading; to ask about one, use --metric",
            ));
        }
        if key == "mode" {
            self.mode = self.game.mode(&value.bare()).map_err(|error| error.at(&value.place))?.clone();
            return Ok(());
        }
        let (param, path) = self.declared(key).ok_or_else(|| self.unknown_key(key).at(key_place))?;
        let checked = if path.is_empty() {
            param.kind.check(key, value)?
        } else {
            let mut whole = self.current(&param.key);
            *part_mut(&mut whole, &param.kind, &param.key, &path).map_err(|error| error.at(key_place))? = value.clone();
            whole.place.clone_from(&value.place);
            param.kind.check(&param.key, &whole).map_err(|error| error.at(&value.place))?
        };
        self.settings.insert(param.key.clone(), checked.into());
        conflicting_key(key).map(|conflicting_key| self.settings.shift_remove(conflicting_key));
        Ok(())
    }

    /// Splits `key` into the parameter that it starts with and the rest of its path: `party.traits.1` gives the
    /// parameter `party.traits` and `["1"]`.
    pub(super) fn declared<'k>(&self, key: &'k str) -> Option<(&Param, Vec<&'k str>)> {
        self.catalog.iter().find_map(|param| match key.strip_prefix(&param.key)? {
            "" => Some((param, Vec::new())),
            rest => Some((param, rest.strip_prefix('.')?.split('.').collect())),
        })
    }

    /// A parameter's value: its setting, or else its default. The default of a single seat's key depends on the party's
    /// settings, so it is looked up afresh.
    pub(super) fn current(&self, key: &str) -> Value {
        let default = || match self.catalog.iter().find(|param| param.key == key)? {
            param if param.is_seat() => {
                self.params().into_iter().find(|param| param.key == key).map(|param| param.default)
            }
            param => Some(param.default.clone()),
        };
        self.setting(key).cloned().or_else(default).unwrap_or(Data::Unset.into())
    }

    /// The value of a parameter, or of the part of one that `key` names. It is `Unset` if there is no such key.
    pub fn value_at(&self, key: &str) -> Value {
        let inside =
            |value: Value, step: &&str| value.field(step).or_else(|| value.items().get(value.row_at(step)?)).cloned();
        self.declared(key)
            .and_then(|(param, path)| path.iter().try_fold(self.current(&param.key), inside))
            .unwrap_or(Data::Unset.into())
    }

    /// The kind of a parameter, or of the part of one that `key` names.
    pub fn kind_at(&self, key: &str) -> Option<&Kind> {
        let (param, path) = self.declared(key)?;
        path.iter().try_fold(&param.kind, |kind, step| {
            if let Kind::List(item, _) = kind {
                return Some(&**item);
            }
            let Kind::Record(fields) = kind else { return None };
            fields.iter().find(|field| field.name == *step).map(|field| &field.kind)
        })
    }

    fn keys_under(&self, heading: &str) -> Vec<&str> {
        let is_under = |key: &&str| key.strip_prefix(heading).is_some_and(|rest| rest.starts_with('.'));
        self.catalog.iter().map(|param| param.key.as_str()).filter(is_under).collect()
    }

    /// The error for a key that the game does not have, with the best guess at what was meant.
    pub(super) fn unknown_key(&self, key: &str) -> Error {
        let leaf = key.rsplit('.').next().unwrap_or(key);
        if let Some(example) = self.keys_under(key).first() {
            return Error::new(format!("`{key}` is a heading, and takes no value"))
                .help(format!("set a key under it, such as `{example}`"));
        }
        if ["format", "extends", "game", "mode"].contains(&leaf) {
            return Error::new(format!("`{key}` cannot be set here"))
                .help(format!("`{leaf}` belongs at the top of a scenario file, above the first [heading]"));
        }
        let has_field = |param: &&Param| {
            let Kind::List(row, _) = &param.kind else { return false };
            matches!(&**row, Kind::Record(fields) if fields.iter().any(|field| field.name == leaf))
        };
        let is_a_leaf =
            self.catalog.iter().any(|param| param.key.rsplit_once('.').is_some_and(|(_, last)| last == leaf));
        let is_alone = ["name", "notes"].contains(&leaf);
        if let Some(list) = self.catalog.iter().find(has_field).filter(|_| !is_a_leaf && !is_alone) {
            return Error::new(format!("unknown key `{key}`"))
                .help(format!("`{leaf}` belongs under a [[{}]] heading", list.key));
        }
        let numbered = key.match_indices('.').find(|(at, _)| key[at + 1..].starts_with(|c: char| c.is_ascii_digit()));
        let named = numbered.map_or_else(Vec::new, |(at, _)| self.keys_under(&key[..at]));
        if (1..=8).contains(&named.len()) {
            return Error::new(format!("unknown key `{key}`"))
                .help(format!("these go by name: {}", text::or_list(&named)));
        }
        let keys = self.catalog.iter().map(|param| param.key.as_str()).chain(["format", "extends", "game", "mode"]);
        let listing = format!(
            "`{}` lists the keys",
            system::command_line(["tabletune", "explain", &system::operand(&self.game.name)])
        );
        if self.game.written().is_some() || key.starts_with("run.") {
            return Error::unknown("key", key, keys).help(listing);
        }
        let keys: Vec<_> = keys.collect();
        Error::new(format!("unknown key `{}`", text::shorten(key, 80))).help(match text::nearest_typo(key, &keys) {
            Some(meant) => format!("did you mean `{meant}`?"),
            None => format!("the built-in game has no such rule; {listing}. {}", how_to_add_a_rule(&self.game.name)),
        })
    }
}

/// The key that is mutually exclusive with `key`. Setting either one unsets the other.
fn conflicting_key(key: &str) -> Option<&'static str> {
    match key {
        "run.trials" => Some("run.precision"),
        "run.precision" => Some("run.trials"),
        _ => None,
    }
}

/// Returns the part of `value` that `path` leads to, for writing. A missing field is created, and the number one past
/// the end of a list adds an item.
fn part_mut<'v>(value: &'v mut Value, kind: &Kind, key: &str, path: &[&str]) -> Result<&'v mut Value> {
    let Some((step, rest)) = path.split_first() else { return Ok(value) };
    if value.data == Data::Unset {
        value.data = if matches!(kind, Kind::List(..)) { Data::List(Vec::new()) } else { Data::Table(Vec::new()) };
    }
    let (inner_key, row) = (format!("{key}.{step}"), value.row_at(step));
    if row.is_none() && step.parse::<usize>().is_err() && value.items().iter().any(|row| row.field("name").is_some()) {
        return Err(Error::unknown(&format!("`{key}` row"), step, value.row_keys()));
    }
    match (kind, &mut value.data) {
        (Kind::List(kind, _), Data::List(items)) => {
            let Some(number) = row.filter(|row| *row <= items.len()).map(|row| row + 1) else {
                let help = match (&**kind, step.parse::<usize>()) {
                    (Kind::Record(_), Err(_)) => "rows go by their numbers, from 1, unless a column is headed `name`",
                    _ => "count from 1; the number after the last adds to the list",
                };
                return Err(Error::new(format!("there is no `{inner_key}`: the list has {}", items.len())).help(help));
            };
            items.resize(items.len().max(number), Data::Unset.into());
            part_mut(&mut items[number - 1], kind, &inner_key, rest)
        }
        (Kind::Record(fields), Data::Table(entries)) => {
            let field = fields.iter().find(|field| field.name == *step);
            let field = field.ok_or_else(|| Error::unknown("key", step, fields.iter().map(|field| &field.name)))?;
            let index = entries.iter().position(|entry| entry.key == *step).unwrap_or(entries.len());
            entries.resize(
                entries.len().max(index + 1),
                Entry { key: (*step).to_owned(), place: None, value: Data::Unset.into() },
            );
            part_mut(&mut entries[index].value, &field.kind, &inner_key, rest)
        }
        _ => Err(Error::new(format!("there is no `{inner_key}`: `{key}` is {kind}"))),
    }
}
