//! A scenario's own metrics: expressions over a trial's metrics, which the user defines with `[[metric]]` or
//! `--metric`, and the figures by group that are asked for as metrics. Also looks metrics up by name.

use std::collections::HashSet;
use std::sync::Arc;

use super::Scenario;
use crate::error::{Error, Place, Result};
use crate::model::{Group, Metrics, OwnMetric, Readout};
use crate::params::{Data, Value};
use crate::text;

const KEY: &str = "metric";

impl Scenario {
    pub fn metrics(&self) -> &Metrics {
        self.readout.as_ref().map_or(&self.mode.metrics, |readout| &readout.metrics)
    }

    /// The index of the metric that the user named at `place`.
    pub fn metric<'a>(&self, name: &str, place: impl Into<Option<&'a Place>>) -> Result<usize> {
        let metrics = self.metrics();
        // Every game with seats has the first two.
        let known = metrics.iter().filter(|metric| metric.seat <= Some(2)).map(|metric| &metric.name);
        position(metrics, name)
            .ok_or_else(|| Error::unknown(&format!("{} metric", self.mode.name), name, known).at(place))
    }

    /// The indices of the scenario's own metrics.
    pub fn own_metrics(&self) -> Vec<usize> {
        let own = self.readout.iter().flat_map(|readout| &readout.own);
        own.filter_map(|metric| position(self.metrics(), &metric.name)).collect()
    }

    /// Compiles the scenario's own metrics, and adds them to those that it reports. Call this after all layers are
    /// applied, since any layer may change the mode whose metrics they read.
    pub fn measured(mut self) -> Result<Self> {
        // A mistake in the settings is reported when they are validated.
        if let Some(Ok(binding)) = self.mode.metrics.gap().map(|_| self.game.bind(&self.mode, &self.settings)) {
            let is_new = |group: &Group| group.is_a_result && self.groups.iter().all(|it| it.name != group.name);
            self.groups.extend(Vec::from_iter(binding.groups().into_iter().filter(is_new)));
        }
        self.read_out()?;
        for name in self.current("expect").items().iter().filter_map(|row| row.field("metric")) {
            self.add_group(&name.bare(), name.place.as_ref())?;
        }
        Ok(self)
    }

    fn read_out(&mut self) -> Result<()> {
        let readout = Some(self.full_readout()?).filter(|it| !it.own.is_empty() || !it.groups.is_empty());
        self.readout = readout.map(Arc::new);
        Ok(())
    }

    /// If no metric has this name and a figure by group has, makes that a metric. Returns its name as it is spelt there.
    fn add_group(&mut self, name: &str, place: Option<&Place>) -> Result<Option<String>> {
        let is_a_name = name.split('.').next().is_some_and(|it| it.chars().all(|it| it.is_alphanumeric() || it == '_'));
        if position(self.metrics(), name).is_some() || self.game.written().is_none() || !is_a_name {
            return Ok(None);
        }
        let group = match self.game.bind(&self.mode, &self.settings)?.group(name) {
            Ok(group) => group,
            Err(known) if known.is_empty() => return Ok(None),
            Err(_) if name.contains([' ', '(']) && name.contains(['+', '-', '*', '/', '<', '>', '=']) => {
                let error = Error::new("a figure by group is over all trials, so an expression cannot use it");
                return Err(error.at(place).help("name it alone, or count what you need in a `metric`"));
            }
            Err(known) => {
                let help = format!("write {}", text::some_of(&known, 6).replace(" and ", " or "));
                return Err(Error::new(format!("there is no figure `{}`", text::shorten(name, 60)))
                    .at(place)
                    .help(help));
            }
        };
        let name = group.name.clone();
        self.groups.extend(position(self.metrics(), &name).is_none().then_some(group));
        self.read_out().map(|()| Some(name))
    }

    /// The names of the tracks whose groups are known before play, and of the figures that each seat has.
    pub fn grouped_figures(&self) -> Result<Vec<String>> {
        let groups = self.game.bind(&self.mode, &self.settings)?.groups();
        let tracks = groups.into_iter().filter(|it| !it.labels.is_empty()).map(|it| it.track);
        let by_seat =
            self.mode.metrics.iter().filter(|it| it.seat == Some(1)).filter_map(|it| it.name.strip_suffix(".1"));
        Ok(indexmap::IndexSet::<_>::from_iter(tracks.chain(by_seat.map(str::to_owned))).into_iter().collect())
    }

    /// Makes a metric of each group of one of the [`grouped_figures`](Self::grouped_figures), and returns their names.
    pub fn measure_groups_of(&mut self, figure: &str) -> Result<Vec<String>> {
        let groups = self.game.bind(&self.mode, &self.settings)?.groups();
        let new = groups.into_iter().filter(|it| it.track == figure && position(self.metrics(), &it.name).is_none());
        self.groups.extend(Vec::from_iter(new));
        self.read_out()?;
        let is_a_group = |name: &&String| name.strip_prefix(figure).is_some_and(|rest| rest.starts_with('.'));
        Ok(self.metrics().iter().map(|metric| &metric.name).filter(is_a_group).cloned().collect())
    }

    /// Makes metrics of the figures by group that all these scenarios have, so that they can be compared.
    pub fn share_groups(scenarios: &mut [Self]) -> Result<()> {
        const MOST: usize = 200;
        let listed =
            |it: &Self| it.game.written().and_then(|_| it.game.bind(&it.mode, &it.settings).ok()).map(|it| it.groups());
        let all = Vec::from_iter(scenarios.iter().map(|it| listed(it).unwrap_or_default()));
        let is_shared = |group: &&Group| {
            all.iter().all(|its| its.iter().any(|it| it.name == group.name && it.figure == group.figure))
        };
        let shared = Vec::from_iter(all[0].iter().filter(is_shared).take(MOST));
        for (scenario, own) in scenarios.iter_mut().zip(&all).filter(|_| !shared.is_empty()) {
            let mut taken: HashSet<_> = scenario.metrics().iter().map(|metric| text::fold(&metric.name)).collect();
            let own = shared.iter().filter_map(|group| own.iter().find(|it| it.name == group.name));
            scenario.groups.extend(own.filter(|group| taken.insert(text::fold(&group.name))).cloned());
            scenario.read_out()?;
        }
        Ok(())
    }

    /// Returns a copy that reports only the `common` metrics of a comparison with other games, and has no expectations.
    pub fn reporting_only(&self, common: &Metrics) -> Result<Self> {
        let mut narrowed = Self { readout: Some(Arc::new(self.full_readout()?.narrowed_to(common))), ..self.clone() };
        narrowed.settings.shift_remove("expect");
        Ok(narrowed)
    }

    /// The names of the metrics that this scenario has no figure for, and lists only because another case has them.
    pub fn lacking_metrics(&self) -> &[String] {
        self.readout.as_ref().map_or(&[], |readout| &readout.lacks)
    }

    /// Compiles the `[[metric]]` rows in order, so that each may read the earlier ones.
    fn full_readout(&self) -> Result<Readout> {
        let mut own = Vec::new();
        for row in self.current(KEY).items() {
            own.push(read(row, &self.mode.metrics.with(&own))?);
        }
        Ok(Readout::new(&self.mode.metrics, own, self.groups.clone()))
    }

    /// Returns the name of the metric that was typed at `place`, as after `--metric`. An expression, or a metric with a
    /// `given` condition, is first added to the scenario's own metrics.
    pub fn find_or_add_metric(&mut self, place: &Place, given: Option<&str>) -> Result<String> {
        let (typed, given) = (place.text().trim(), given.map(str::trim));
        if let Some(name) = self.add_group(typed, Some(place))?.filter(|_| given.is_none()) {
            return Ok(name);
        } else if position(self.metrics(), typed).is_some_and(|it| self.metrics()[it].is_grouped() && given.is_some()) {
            let error = Error::new("--given cannot narrow a figure by group").at(place);
            return Err(error.help("put its `track` line under an `if`"));
        }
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

    /// Adds the own metrics of `other`, so that the two can be compared on them. Skips any that reads a metric which
    /// this game lacks.
    pub fn take_metrics_of(&mut self, other: &Self) -> Result<()> {
        let definition =
            |row: &Value| ["value", "given"].map(|part| row.field(part).map(|it| it.bare().replace(' ', "")));
        for row in other.current(KEY).items() {
            let name = |row: &Value| row.field("name").map(|name| text::fold(&name.bare()));
            match self.current(KEY).items().iter().find(|own| name(own) == name(row)) {
                None => {
                    let is_taken = name(row).is_some_and(|name| position(self.metrics(), &name).is_some());
                    match self.add_metric(row.clone()) {
                        Err(error) if is_taken => return Err(error.about(&self.source)),
                        Ok(()) | Err(_) => {}
                    }
                }
                Some(own) if definition(own) == definition(row) => {}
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

    /// Appends a `[[metric]]` row and compiles it. After an error the scenario is unchanged.
    fn add_metric(&mut self, row: Value) -> Result<()> {
        let mut added = self.clone();
        added.set(KEY, None, &self.current(KEY).items().iter().cloned().chain([row]).collect())?;
        *self = added.measured()?;
        Ok(())
    }
}

/// The index of the metric called `name`, ignoring case and taking `-` or a space for `_`. So `a-b` finds the metric
/// `a_b` if there is one, though it could also be a subtraction.
fn position(metrics: &Metrics, name: &str) -> Option<usize> {
    metrics.iter().position(|metric| text::fold(&metric.name) == text::fold(name))
}

/// Compiles one `[[metric]]` row, whose expressions may read the `known` metrics.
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

    let what = match position(known, &typed) {
        Some(same) => known[same].meaning.clone(),
        None if value.is_a_test => format!("How often {typed}"),
        None => format!("The value of {typed}"),
    };
    let meaning = row.field("meaning").map(text).filter(|meaning| !meaning.is_empty());
    let meaning =
        meaning.unwrap_or_else(|| given.map_or(what.clone(), |given| format!("{what}, given {}", text(given))));
    let (meaning, given) = (meaning.trim_end_matches('.').to_owned(), given.map(formula).transpose()?);
    let names_a_division = |name: &String| known.named(name).is_some_and(|it| !it.is_counted());
    let may_divide_by_zero =
        given.iter().chain([&value]).any(|it| it.may_divide_by_zero || it.inputs.iter().any(names_a_division));
    Ok(OwnMetric { name: text(name), meaning, value, given, may_divide_by_zero })
}
