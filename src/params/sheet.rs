//! [`Sheet`], on which a game declares each parameter and reads its value in one call, for example
//! `sheet.printed("rules.pile_extra", "what it means").whole(12, 0..=99)`.
//!
//! The same game code runs in two modes: to collect the declarations, or only to read one case's values.

use std::borrow::Cow;
use std::ops::RangeInclusive;
use std::sync::Arc;

use indexmap::IndexMap;

use super::Scope;
use super::{Data, Formula, Kind, Listing, Origin, Param, Section, Value, Word};
use crate::dice::Chance;
use crate::error::{Error, Result};
use crate::language::data::DiceSum;

/// The validated values that a scenario sets, by key. Cases share the values, so each case allocates only those that it
/// changes.
pub type Settings = IndexMap<String, Arc<Value>>;

pub struct Sheet<'a> {
    settings: &'a Settings,
    /// `None` when only the values are wanted.
    declared: Option<Vec<Param>>,
    /// `used`, `listing` and `section` are applied to each parameter as it is declared.
    used: bool,
    listing: Listing,
    section: Section,
    changed: Vec<String>,
    /// The first validation error, kept until [`verdict`](Self::verdict) is called.
    first_error: Option<Error>,
}

impl<'a> Sheet<'a> {
    /// A sheet that reads values and records no declarations.
    pub fn reading(settings: &'a Settings) -> Self {
        Self {
            settings,
            declared: None,
            used: true,
            listing: Listing::Plain,
            section: Section::Rules,
            changed: Vec::new(),
            first_error: None,
        }
    }

    /// Runs `read` on a recording sheet, and returns the parameters that it declares.
    pub fn declarations(settings: &'a Settings, read: impl FnOnce(&mut Self)) -> Vec<Param> {
        let mut sheet = Self { declared: Some(Vec::new()), ..Self::reading(settings) };
        read(&mut sheet);
        sheet.declared.unwrap_or_default()
    }

    /// The value of a key that every scenario has, such as `run.effort`, if it is set.
    pub fn common(&self, key: &str) -> Option<&'a Value> {
        self.settings.get(key).map(|value| &**value)
    }

    /// Whether only the declarations are wanted, so that nothing need be built.
    pub fn is_declaring(&self) -> bool {
        self.declared.is_some()
    }

    pub fn printed<'s>(&'s mut self, key: &'s str, meaning: &'s str) -> Declaration<'s, 'a> {
        self.declare(Origin::Printed, key, meaning)
    }

    pub fn ruling<'s>(&'s mut self, key: &'s str, meaning: &'s str) -> Declaration<'s, 'a> {
        self.declare(Origin::Ruling, key, meaning)
    }

    pub fn assumed<'s>(&'s mut self, key: &'s str, meaning: &'s str) -> Declaration<'s, 'a> {
        self.declare(Origin::Assumed, key, meaning)
    }

    pub fn declare<'s>(&'s mut self, origin: Origin, key: &'s str, meaning: &'s str) -> Declaration<'s, 'a> {
        Declaration { sheet: self, origin, key, meaning }
    }

    /// Runs `read`, and marks the parameters that it declares as having no effect unless `used` is true.
    pub fn used_if<T>(&mut self, used: bool, read: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.used;
        self.used &= used;
        let values = read(self);
        self.used = outer;
        values
    }

    /// Runs `read`, and puts the parameters that it declares in `section`.
    pub fn under<T>(&mut self, section: Section, read: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.section, section);
        let values = read(self);
        self.section = outer;
        values
    }

    pub fn listed_as<T>(&mut self, listing: Listing, read: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.listing, listing);
        let values = read(self);
        self.listing = outer;
        values
    }

    /// The keys read so far whose values are not their defaults.
    pub fn changed_keys(&self) -> Vec<String> {
        self.changed.clone()
    }

    /// Records an error for values that are inconsistent with each other. Reading continues, so that every parameter is
    /// still declared.
    pub fn refuse(&mut self, error: Error) {
        self.first_error.get_or_insert(error);
    }

    /// Like [`refuse`](Self::refuse), with the error pointing at the value of `key`, or at item `index` of that list.
    pub fn refuse_key(&mut self, key: &str, index: Option<usize>, error: Error) {
        let value = self.settings.get(key);
        let entry = value.zip(index).and_then(|(list, index)| list.items().get(index));
        self.refuse(
            error.at(entry.and_then(|entry| entry.place.as_ref())).at(value.and_then(|value| value.place.as_ref())),
        );
    }

    /// Returns the first recorded error, if any. A game calls this before it uses the values that it has read.
    pub fn verdict(&mut self) -> Result<()> {
        self.first_error.take().map_or(Ok(()), Err)
    }
}

/// A parameter with a key, an origin and a meaning. Giving it a type and a default yields its value.
pub struct Declaration<'s, 'a> {
    sheet: &'s mut Sheet<'a>,
    origin: Origin,
    key: &'s str,
    meaning: &'s str,
}

impl<'a> Declaration<'_, 'a> {
    pub fn value(self, default: impl Into<Value>, kind: Kind) -> Cow<'a, Value> {
        self.value_of_kind(default, || kind)
    }

    /// Declares the parameter and returns its value. `kind` is lazy because it can be costly to build, and is needed
    /// only when declarations are recorded.
    fn value_of_kind(self, default: impl Into<Value>, kind: impl FnOnce() -> Kind) -> Cow<'a, Value> {
        let Self { sheet, origin, key, meaning } = self;
        let default = default.into();
        let Sheet { used, listing, section, .. } = *sheet;
        if let Some(declared) = &mut sheet.declared {
            let (key, meaning, default) = (key.to_owned(), meaning.to_owned(), default.clone());
            declared.push(Param { key, meaning, origin, section, kind: kind(), default, used, listing });
        }
        let Some(value) = sheet.settings.get(key) else { return Cow::Owned(default) };
        if **value != default {
            sheet.changed.push(key.to_owned());
        }
        Cow::Borrowed(value)
    }

    pub fn whole(self, default: i32, range: RangeInclusive<i32>) -> i32 {
        self.value(default, Kind::whole(&range)).whole().map_or(default, |number| number as i32)
    }

    pub fn percent(self, default: i32) -> i32 {
        self.value(default, Kind::Percent(0..=100)).whole().map_or(default, |number| number as i32)
    }

    pub fn formula(self, default: i32, range: RangeInclusive<i32>, scope: &Arc<Scope>) -> Formula {
        let value =
            self.value(default, Kind::Formula((*range.start()).into()..=(*range.end()).into(), Arc::clone(scope)));
        Formula::new(scope.compile_with_dice(&value).expect("expressions are checked when they are set"), range)
    }

    pub fn wholes(self, default: &[i32], range: RangeInclusive<i32>, length: RangeInclusive<usize>) -> Vec<i32> {
        let list = self.value(default, Kind::whole(&range).list(length));
        list.items().iter().filter_map(Value::whole).map(|number| number as i32).collect()
    }

    pub fn switch(self, default: bool) -> bool {
        self.value(default, Kind::Switch).data == Data::Switch(true)
    }

    pub fn choice<W: Word>(self, default: W) -> W {
        self.value_of_kind(default.into(), || Kind::choice(W::names())).word().unwrap_or(default)
    }

    pub fn choices<W: Word>(self, default: &[W], length: RangeInclusive<usize>) -> Vec<W> {
        let default: Value = default.iter().map(|&word| word.into()).collect();
        self.value_of_kind(default, || Kind::choice(W::names()).list(length))
            .items()
            .iter()
            .filter_map(Value::word)
            .collect()
    }

    pub fn rate(self, default: f64) -> Chance {
        Chance::new(self.value(default, Kind::Rate).number().unwrap_or(default))
    }

    pub fn dice(self, default: impl Into<Value>) -> DiceSum {
        DiceSum::read(&self.value(default, Kind::Dice).bare()).expect("dice are checked when they are set")
    }
}
