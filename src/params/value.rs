//! The dynamically typed value of a scenario key, like a TOML value, with its source location for error messages.

use std::fmt;

use toml_writer::{ToTomlKey, ToTomlValue, TomlStringBuilder};

use super::Word;
use crate::error::{Error, Place};
use crate::fraction;
use crate::language::data::Datum;
use crate::language::table;

#[derive(Clone, Debug)]
pub struct Value {
    pub data: Data,
    /// Where the value was written. `None` for a default.
    pub place: Option<Place>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Data {
    /// The default of a key that may be left out.
    Unset,
    Switch(bool),
    Whole(i64),
    Decimal(f64),
    Text(String),
    List(Vec<Value>),
    Table(Vec<Entry>),
}

#[derive(Clone, Debug)]
pub struct Entry {
    pub key: String,
    /// Where the key was written.
    pub place: Option<Place>,
    pub value: Value,
}

/// The accessors are for values that a [`Kind`](super::Kind) has checked. On a value of another type they return `None`
/// or an empty slice.
impl Value {
    pub fn table<'a>(entries: impl IntoIterator<Item = (&'a str, Value)>) -> Self {
        let entry = |(key, value): (&str, Value)| Entry { key: key.to_owned(), place: None, value };
        Data::Table(entries.into_iter().map(entry).collect()).into()
    }

    pub fn whole(&self) -> Option<i64> {
        if let Data::Whole(number) = self.data { Some(number) } else { None }
    }

    pub fn number(&self) -> Option<f64> {
        if let Data::Decimal(number) = self.data { Some(number) } else { self.whole().map(|number| number as f64) }
    }

    pub fn text(&self) -> Option<&str> {
        if let Data::Text(text) = &self.data { Some(text) } else { None }
    }

    pub fn word<W: Word>(&self) -> Option<W> {
        W::named(self.text()?)
    }

    pub fn items(&self) -> &[Value] {
        if let Data::List(items) = &self.data { items } else { &[] }
    }

    pub fn entries(&self) -> &[Entry] {
        if let Data::Table(entries) = &self.data { entries } else { &[] }
    }

    pub fn field(&self, name: &str) -> Option<&Value> {
        self.entries().iter().find(|entry| entry.key == name).map(|entry| &entry.value)
    }

    /// How each row of a list is addressed in a dotted key: by its name if that is unique, and otherwise by its number,
    /// counted from 1.
    pub fn row_keys(&self) -> Vec<String> {
        let name = |row: &Value| {
            row.field("name")
                .map(|name| table::key(&name.bare()))
                .filter(|key| key.parse::<usize>().is_err() && !key.is_empty())
        };
        let names: Vec<_> = self.items().iter().map(name).collect();
        let is_unique = |name: &&String| names.iter().flatten().filter(|other| other == name).count() == 1;
        (1..)
            .zip(&names)
            .map(|(number, name)| name.as_ref().filter(is_unique).map_or_else(|| format!("{number}"), String::clone))
            .collect()
    }

    /// The index of the row that `step`, one part of a dotted key, names. A numeric `step` is not checked against the
    /// list's length.
    pub fn row_at(&self, step: &str) -> Option<usize> {
        step.parse::<usize>().map_or_else(
            |_| self.row_keys().iter().position(|key| *key == table::key(step)),
            |number| number.checked_sub(1),
        )
    }

    /// An error that points at this value.
    pub fn error(&self, message: impl Into<String>) -> Error {
        Error::new(message).at(&self.place)
    }

    /// The value as the user wrote it, for an error message to quote.
    pub fn as_typed(&self) -> String {
        let is_plain = !matches!(self.data, Data::List(_) | Data::Table(_));
        let typed = self.place.as_ref().map(Place::text).filter(|typed| is_plain && !typed.is_empty());
        // A value that was expanded from a range such as `2..6` has the whole range as its source text.
        typed
            .filter(|typed| self.text().is_some() || !typed.contains(".."))
            .map_or_else(|| self.to_string(), str::to_owned)
    }

    /// The value as one would type it after `--set KEY=`: like TOML, but without unnecessary quotes.
    pub fn bare(&self) -> String {
        let is_word = |text: &str| text.chars().all(|c| c.is_alphanumeric() || "_ ".contains(c));
        let item = |item: &Value| match item.text() {
            Some(text) if !is_word(text) => item.to_string(),
            _ => item.bare(),
        };
        match &self.data {
            Data::Text(text) => text.clone(),
            Data::List(items) => format!("[{}]", items.iter().map(item).collect::<Vec<_>>().join(",")),
            Data::Unset | Data::Switch(_) | Data::Whole(_) | Data::Decimal(_) | Data::Table(_) => self.to_string(),
        }
    }

    pub fn to_json(&self) -> serde_json::Value {
        match &self.data {
            Data::Unset => serde_json::Value::Null,
            Data::Switch(on) => (*on).into(),
            Data::Whole(number) => (*number).into(),
            Data::Decimal(number) => (*number).into(),
            Data::Text(text) => text.as_str().into(),
            Data::List(items) => items.iter().map(Value::to_json).collect(),
            Data::Table(entries) => entries.iter().map(|entry| (&entry.key, entry.value.to_json())).collect(),
        }
    }
}

impl From<&Datum> for Value {
    fn from(datum: &Datum) -> Self {
        match datum {
            Datum::Number(number) => (*number).into(),
            Datum::Truth(truth) => (*truth).into(),
            Datum::Chance(billionths) | Datum::Fraction(billionths) => fraction::to_float(*billionths).into(),
            Datum::Word(word) => word.as_str().into(),
            Datum::Dice(dice) => dice.to_string().into(),
            Datum::List(items) => items.iter().collect(),
            Datum::Blank => "".into(),
        }
    }
}

impl From<&serde_json::Value> for Value {
    fn from(json: &serde_json::Value) -> Self {
        use serde_json::Value as Json;
        match json {
            Json::Null => Data::Unset.into(),
            Json::Bool(on) => (*on).into(),
            Json::Number(number) => number.as_i64().map_or_else(|| number.as_f64().unwrap_or(0.0).into(), Self::from),
            Json::String(text) => text.as_str().into(),
            Json::Array(items) => items.iter().collect(),
            Json::Object(entries) => Self::table(entries.iter().map(|(key, value)| (key.as_str(), value.into()))),
        }
    }
}

/// Writes the value as TOML, on one line.
impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.data {
            Data::Unset => Ok(()),
            Data::Switch(on) => write!(f, "{on}"),
            Data::Whole(number) => write!(f, "{number}"),
            Data::Decimal(number) if number.abs() >= 1e15 => write!(f, "{number:e}"),
            Data::Decimal(number) => write!(f, "{number}"),
            Data::Text(text) => f.write_str(&TomlStringBuilder::new(text).as_basic().to_toml_value()),
            Data::List(items) => write!(f, "[{}]", items.iter().map(Value::to_string).collect::<Vec<_>>().join(", ")),
            Data::Table(entries) if entries.is_empty() => f.write_str("{}"),
            Data::Table(entries) => {
                let pair = |entry: &Entry| format!("{} = {}", entry.key.to_toml_key(), entry.value);
                write!(f, "{{ {} }}", entries.iter().map(pair).collect::<Vec<_>>().join(", "))
            }
        }
    }
}

/// Equality ignores where the values were written.
impl PartialEq for Value {
    fn eq(&self, other: &Self) -> bool {
        self.data == other.data
    }
}

impl PartialEq for Entry {
    fn eq(&self, other: &Self) -> bool {
        self.key == other.key && self.value == other.value
    }
}

impl From<Data> for Value {
    fn from(data: Data) -> Self {
        Self { data, place: None }
    }
}

macro_rules! value_from {
    ($($source:ty => $variant:ident),+) => {$(
        impl From<$source> for Value {
            fn from(value: $source) -> Self {
                Data::$variant(value.into()).into()
            }
        }
    )+};
}
value_from!(bool => Switch, i32 => Whole, i64 => Whole, f64 => Decimal, &str => Text, String => Text);

impl<T: Into<Value>> FromIterator<T> for Value {
    fn from_iter<I: IntoIterator<Item = T>>(items: I) -> Self {
        Data::List(items.into_iter().map(Into::into).collect()).into()
    }
}

impl<T: Into<Value> + Copy> From<&[T]> for Value {
    fn from(items: &[T]) -> Self {
        items.iter().copied().collect()
    }
}
