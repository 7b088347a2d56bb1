//! The designer's own metrics: `[[metric]]`, and expressions after `--metric`.

use std::sync::Arc;

use super::Scenario;
use crate::error::{Error, Place, Result};
use crate::model::{Metric, Metrics, OwnMetric, Readout};
use crate::params::{Data, Value};
use crate::text;

const KEY: &str = "metric";

impl Scenario {
    pub fn metrics(&self) -> &Metrics {
        self.readout.as_ref().map_or(&self.mode.metrics, |readout| &readout.metrics)
    }

    /// The position of the metric that the user named at `place`.
    pub fn metric<'a>(&self, name: &str, place: impl Into<Option<&'a Place>>) -> Result<usize> {
        let metrics = self.metrics();
        position(metrics, name).ok_or_else(|| {
            Error::unknown(&format!("{} metric", self.mode.name), name, metrics.iter().map(|m| &m.name)).at(place)
        })
    }

    /// The positions of its own metrics.
    pub fn own_metrics(&self) -> Vec<usize> {
        let own = self.readout.iter().flat_map(|readout| &readout.own);
        own.filter_map(|metric| position(self.metrics(), &metric.name)).collect()
    }

    /// With its own metrics among those that it reports. They are read last, since any layer may set the mode.
    pub fn measured(self) -> Result<Self> {
        let mode = Arc::clone(&self.mode);
        self.reporting(&mode.metrics)
    }

    /// The same, reporting only some of its mode's metrics.
    pub fn narrowed(&self, shared: &Metrics) -> Result<Self> {
        let mut narrowed = self.clone().reporting(shared)?;
        narrowed.settings.shift_remove("expect");
        Ok(narrowed)
    }

    fn reporting(self, kept: &Metrics) -> Result<Self> {
        let (mut known, mut own) = (self.mode.metrics.clone(), Vec::new());
        for row in self.current(KEY).items() {
            let metric = read(row, &known)?;
            let measure = crate::engine::Measure::Given { of: 0, is_rate: metric.is_rate };
            match metric.given {
                None => known.0.insert(known.counted().count(), metric.plain()),
                Some(_) => known.0.push(Metric { measure, ..metric.plain() }),
            }
            own.push(metric);
        }
        let is_plain = own.is_empty() && *kept == self.mode.metrics;
        Ok(Self { readout: (!is_plain).then(|| Arc::new(Readout::new(&self.mode.metrics, kept, own))), ..self })
    }

    /// Makes a metric of what was typed after `--metric` and `--given`, unless there is one of that name. Returns its name.
    pub fn ask_about(&mut self, place: &Place, given: Option<&str>) -> Result<String> {
        let (typed, given) = (place.text().trim(), given.map(str::trim));
        let known = position(self.metrics(), typed).map(|index| &self.metrics()[index]);
        let value = known.map_or(typed, |metric| &metric.name);
        let name = given.map_or_else(|| value.to_owned(), |given| format!("{value} given {given}"));
        let is_a_word = typed.chars().all(|letter| letter.is_alphanumeric() || letter == '_');
        if known.is_none() && is_a_word {
            self.metric(typed, place)?;
        } else if known.is_none() && typed.contains(',') && !typed.contains('(') {
            return Err(Error::new("this takes one metric")
                .at(place)
                .help(format!("repeat {} for each", place.name())));
        }
        if position(self.metrics(), &name).is_none() {
            let flag = |flag, text: &str| Value { data: Data::Text(text.into()), place: Some(Place::new(flag, text)) };
            let fields = [("name", name.as_str().into()), ("value", flag(place.name(), value))];
            self.add_metric(Value::table(fields.into_iter().chain(given.map(|it| ("given", flag("--given", it))))))?;
        }
        Ok(name)
    }

    /// Adds another scenario's own metrics, so that the two can be compared on them.
    pub fn take_metrics_of(&mut self, other: &Self) -> Result<()> {
        let terms = |row: &Value| ["value", "given"].map(|part| row.field(part).map(|it| it.bare().replace(' ', "")));
        for row in other.current(KEY).items() {
            let name = |row: &Value| row.field("name").map(|name| text::fold(&name.bare()));
            match self.current(KEY).items().iter().find(|own| name(own) == name(row)) {
                None => self.add_metric(row.clone()).map_err(|error| error.about(&self.source))?,
                Some(own) if terms(own) == terms(row) => {}
                Some(own) => {
                    let clash = format!("{} has another metric of this name", other.source);
                    return Err(own
                        .field("name")
                        .unwrap_or(own)
                        .error(clash)
                        .help("rename one, or make them the same"));
                }
            }
        }
        Ok(())
    }

    /// In place of its own.
    pub fn with_metrics_of(mut self, other: &Self) -> Result<Self> {
        self.settings.extend(other.settings.get_key_value(KEY).map(|(key, rows)| (key.clone(), Arc::clone(rows))));
        self.clone().measured().map_err(|error| error.about(&self.source))
    }

    fn add_metric(&mut self, row: Value) -> Result<()> {
        self.set(KEY, None, &self.current(KEY).items().iter().cloned().chain([row]).collect())?;
        *self = self.clone().measured()?;
        Ok(())
    }

    /// A warning for each that divides, which a designer may expect a fraction of.
    pub(super) fn rounded_metrics(&self) -> Vec<String> {
        let warning = |row: &Value| {
            let (name, _) = (row.field("name")?.bare(), row.field("value")?.bare().find('/')?);
            Some(format!(
                "In `{name}`, `/` rounds down in each trial, and gives 0 for a division by zero. To keep two decimals, \
                 multiply by 100 first."
            ))
        };
        self.current(KEY).items().iter().filter_map(warning).collect()
    }
}

/// A name is read in any spelling, but `a-b` may also be a subtraction.
fn position(metrics: &Metrics, name: &str) -> Option<usize> {
    metrics.iter().position(|metric| text::fold(&metric.name) == text::fold(name))
}

fn read(row: &Value, known: &Metrics) -> Result<OwnMetric> {
    let [name, value] = ["name", "value"].map(|part| row.field(part).unwrap_or(row));
    let text = |value: &Value| value.bare().trim().to_owned();
    if text(name).is_empty() {
        return Err(name.error("a metric needs a name"));
    } else if position(known, &text(name)).is_some() {
        return Err(name
            .error(format!("there is already a metric called `{}`", text(name)))
            .help("choose another name"));
    }
    let formula = |value: &Value| known.formula(&value.bare(), value.place.as_ref());
    let (given, typed) = (row.field("given"), text(value));
    let value = formula(value)?;
    let is_rate = value.is_a_test(|column| known[column].is_rate());
    let what = match position(known, &typed) {
        Some(same) => known[same].meaning.clone(),
        None if is_rate => format!("How often {typed}"),
        None => format!("The value of {typed}"),
    };
    let meaning = row.field("meaning").map(text).filter(|meaning| !meaning.is_empty());
    let meaning =
        meaning.unwrap_or_else(|| given.map_or(what.clone(), |given| format!("{what}, given {}", text(given))));
    let (meaning, given) = (meaning.trim_end_matches('.').to_owned(), given.map(formula).transpose()?);
    Ok(OwnMetric { name: text(name), meaning, is_rate, value, given })
}
