//! The keys that `tune --even` may move: each `--vary`, with its `*` expanded to every row.

use indexmap::IndexMap;

use super::search::{Point, Scale};
use crate::error::{Error, Result};
use crate::params::{Entry, Value};
use crate::scenario::{Axis, Scenario};

const MOST_KEYS: usize = 2000;
const MOST_VALUES: usize = 201;

pub struct Key {
    /// Its values are numbers, from the lowest. Its present value is among them, even if the range leaves it out.
    pub axis: Axis,
    pub scale: Scale,
    /// If it is a cell of a table.
    pub cell: Option<Cell>,
}

pub struct Cell {
    /// The table's key, and the row's part of a key with its index.
    pub table: String,
    pub row: (String, usize),
}

/// A later flag for one cell takes the place of an earlier `*`. Also returns the cells that a `*` passes over, as they
/// hold something other than a number.
pub fn parse(scenario: &Scenario, vary: &[String]) -> Result<(Vec<Key>, Vec<String>)> {
    let (mut axes, mut passed_over) = (IndexMap::new(), Vec::new());
    for argument in vary {
        let mut own = Axis::for_each_row(scenario, "--vary", argument)?;
        let is_a_number = |axis: &Axis| scenario.value_at(&axis.key).number().is_some();
        if own.iter().any(is_a_number) {
            passed_over.extend(own.extract_if(.., |axis| !is_a_number(axis)).map(|axis| axis.key));
        }
        axes.extend(own.into_iter().map(|axis| (axis.key.clone(), axis)));
    }
    if axes.len() > MOST_KEYS {
        return Err(Error::new(format!("that is {} keys to move, and the limit is {MOST_KEYS}", axes.len()))
            .help("vary fewer columns"));
    }
    Ok((axes.into_values().map(|axis| Key::of(scenario, axis)).collect::<Result<_>>()?, passed_over))
}

impl Key {
    fn of(scenario: &Scenario, mut axis: Axis) -> Result<Self> {
        let now = scenario.value_at(&axis.key);
        if now.number().is_none() {
            let cause = format!("--even moves only numbers, and `{}` is {}", axis.key, now.bare());
            return Err(Error::new(cause).help("vary a column of numbers, such as the costs"));
        } else if let Some(other) = axis.values.iter().find(|value| value.number().is_none()) {
            let cause = format!("--even moves only numbers, and `{}` may be {}", axis.key, other.as_typed());
            return Err(Error::new(cause).at(&axis.place).help("vary a column of numbers, over a range such as 0..10"));
        } else if axis.values.len() > MOST_VALUES {
            let cause =
                format!("`{}` has {} values, and the limit for --even is {MOST_VALUES}", axis.key, axis.values.len());
            return Err(Error::new(cause).at(&axis.place).help("give the range a step, as in 0..1000:10"));
        }
        let number = |value: &Value| value.number().unwrap_or(0.0);
        axis.values.push(now.clone());
        axis.values.sort_by(|a, b| number(a).total_cmp(&number(b)));
        axis.values.dedup_by_key(|value| number(value));
        let scale =
            Scale { count: axis.values.len(), home: axis.values.partition_point(|it| number(it) < number(&now)) };
        let cell = scenario.parameter_of(&axis.key).and_then(|table| {
            let (row, _) = axis.key.strip_prefix(&table)?.strip_prefix('.')?.split_once('.')?;
            let row = (row.to_owned(), scenario.value_at(&table).row_at(row)?);
            Some(Cell { table, row })
        });
        Ok(Self { axis, scale, cell })
    }
}

/// The keys that differ from their present values at this point, with their values there.
pub fn changed<'k>(keys: &'k [Key], point: &'k Point) -> impl Iterator<Item = (&'k Key, &'k Value)> {
    keys.iter().zip(point).filter(|(key, at)| **at != key.scale.home).map(|(key, &at)| (key, &key.axis.values[at]))
}

pub fn changes(keys: &[Key], point: &Point) -> Vec<Entry> {
    let entry = |(key, value): (&Key, &Value)| Entry { key: key.axis.key.clone(), place: None, value: value.clone() };
    changed(keys, point).map(entry).collect()
}
