//! Reads and validates a scenario's `[[variant]]`s for `compare`, its `[[expect]]` bounds for `check`, and its
//! `run.precision`.

use super::assign::in_a_row;
use super::{Grid, Scenario, parse_changes};
use crate::error::{Error, Place, Result};
use crate::model::Metric;
use crate::params::{Entry, Kind, Section, Value, percent_advice};
use crate::text;

/// A named set of changes.
#[derive(Clone)]
pub struct Variant {
    pub name: String,
    /// The changes, flattened to dotted keys.
    pub changes: Vec<Entry>,
}

/// Bounds that a metric should lie within.
#[derive(Clone, Copy, Debug)]
pub struct Expectation {
    /// The metric's index.
    pub metric: usize,
    pub min: Option<f64>,
    pub max: Option<f64>,
}

impl Scenario {
    /// Checks the variants and expectations, so that a mistake in them is reported even by a command that ignores them.
    pub fn validate(&self) -> Result<()> {
        self.variants()?;
        self.expectations().map(drop)
    }

    pub fn variants(&self) -> Result<Vec<Variant>> {
        let read = |row: &Value| {
            self.for_each_row(row.field("name").map(Value::bare), row.field("set").map_or(&[], Value::entries))
        };
        Ok(self
            .current("variant")
            .items()
            .iter()
            .map(read)
            .collect::<Result<Vec<_>>>()?
            .into_iter()
            .flatten()
            .collect())
    }

    /// The variant with these changes or, if their keys have a `*`, one such variant for each row.
    pub fn for_each_row(&self, name: Option<String>, changes: &[Entry]) -> Result<Vec<Variant>> {
        let changes = self.flatten("", changes)?;
        let Some(rows) = changes.iter().find_map(|change| self.rows_of_a_star(change).transpose()).transpose()? else {
            return Ok(vec![self.variant(name, &changes)?]);
        };
        let variant = |row: String| {
            let changes = Vec::from_iter(changes.iter().map(|change| in_a_row(change, &row)));
            self.variant(name.as_ref().map(|name| format!("{name}: {}", row.replace('_', " "))), &changes)
        };
        rows.into_iter().map(variant).collect()
    }

    /// Expands `--variant KEY=all` into a variant for each value of the key but its current one. `None` for any other
    /// argument, or if `all` is itself a valid value of the key.
    pub fn every_choice(&self, argument: &str) -> Result<Option<Vec<Variant>>> {
        let [change] = &parse_changes("--variant", argument)?[..] else { return Ok(None) };
        let key = text::fold_key(&change.key);
        let is_a_choice = matches!(self.kind_at(&key), Some(Kind::Choice(names) | Kind::Preference(names)) if names.iter().any(|name| name == "all"));
        if text::fold(&change.value.bare()) != "all" || is_a_choice || matches!(self.kind_at(&key), Some(Kind::Text)) {
            return Ok(None);
        }
        let grid = Grid::parse(self, "--variant", &[argument.to_owned()])?;
        let others = (0..grid.len()).map(|case| grid.changes(case)).filter(|it| it[0].value != self.value_at(&key));
        others.map(|changes| self.variant(None, &changes)).collect::<Result<_>>().map(Some)
    }

    /// Checks `changes` and makes a variant of them. Without a `name`, it is named after them, as in `rules.goal=50`.
    pub fn variant(&self, name: Option<String>, changes: &[Entry]) -> Result<Variant> {
        let changes = self.flatten("", changes)?;
        changes.iter().try_for_each(|change| self.check_variable(&change.key, change.place.as_ref()))?;
        let mut changed = self.clone();
        changed.apply(&changes)?;
        let set = changes.iter().map(|change| format!("{}={}", change.key, changed.value_at(&change.key).bare()));
        let name = name.filter(|name| !name.trim().is_empty()).unwrap_or_else(|| set.collect::<Vec<_>>().join(";"));
        Ok(Variant { name: if name.is_empty() { "unchanged".into() } else { name }, changes })
    }

    /// Refuses a key that cannot differ between the cases of one experiment.
    pub fn check_variable(&self, key: &str, place: Option<&Place>) -> Result<()> {
        match self.section_of(key) {
            Some(section) if section != Section::Scenario => Ok(()),
            None if !["game", "mode"].contains(&key) => Err(self.unknown_key(key).at(place)),
            _ => Err(Error::new(format!("`{key}` cannot differ between cases"))
                .at(place)
                .help("cases share their game, mode and trials; vary keys under party, setup, rules or policy")),
        }
    }

    pub fn expectations(&self) -> Result<Vec<Expectation>> {
        let read = |row: &Value| {
            let name = row.field("metric").unwrap_or(row);
            let metric = self.metric(&name.bare(), &name.place)?;
            Expectation::new(self.metrics(), metric, row.field("min"), row.field("max"))
                .map_err(|error| error.at(&name.place))
        };
        self.current("expect").items().iter().map(read).collect()
    }

    /// `run.precision`, if set: the wanted half-width of the interval of the metric with this index.
    pub fn precision(&self, metric: usize) -> Result<Option<f64>> {
        let Some(value) = self.setting("run.precision") else { return Ok(None) };
        match value.number().unwrap_or(0.0) {
            ..=0.0 => Err(value.error("a precision must be above 0")),
            0.5.. if self.metrics()[metric].is_percent() => Err(percent_advice(
                value.error(format!("a precision of {} would say nothing about a rate", value.as_typed())),
                value,
            )),
            precision => Ok(Some(precision)),
        }
    }
}

impl Expectation {
    /// Makes an expectation from numeric bounds. There must be at least one, in order, and from 0 to 1 for a rate.
    pub fn new(metrics: &[Metric], metric: usize, min: Option<&Value>, max: Option<&Value>) -> Result<Self> {
        let (name, is_rate) = (&metrics[metric].name, metrics[metric].is_percent());
        let is_impossible = |bound: &&Value| is_rate && bound.number().is_some_and(|n| !(0.0..=1.0).contains(&n));
        match (min, max, min.into_iter().chain(max).find(is_impossible)) {
            (None, None, _) => Err(Error::new(format!("the expectation on `{name}` needs a `min`, a `max` or both"))),
            (.., Some(bound)) => Err(percent_advice(
                bound.error(format!("`{name}` is a rate from 0 to 1, so it cannot be {}", bound.as_typed())),
                bound,
            )),
            (Some(min), Some(max), _) if min.number() > max.number() => {
                Err(max.error(format!("the bounds are reversed: {} is above {}", min.as_typed(), max.as_typed())))
            }
            _ => Ok(Self { metric, min: min.and_then(Value::number), max: max.and_then(Value::number) }),
        }
    }
}
