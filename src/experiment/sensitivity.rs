//! `sensitivity`: which numbers matter, and do the assumptions?

use super::Watcher;
use super::candidate::{Candidate, name_of};
use super::compare::Compare;
use super::outline::{BUDGET, Outline, Terms, affordable};
use super::plan::Experiment;
use crate::error::{Error, Result};
use crate::language::data::Recipe;
use crate::language::table;
use crate::params::{Data, Entry, Kind, Listing, Origin, Param, Section, Value};
use crate::results::{Command, Results, Step};
use crate::scenario::Scenario;

/// One step of a chance, in hundredths.
const RATE_STEP: f64 = 5.0;

/// No step is taken in a table with more cells that the rules read.
const MOST_CELLS: usize = 400;

pub struct Sensitivity {
    pub compare: Compare,
    steps: Vec<Step>,
}

impl Sensitivity {
    /// How the warning about a table that is too large starts.
    pub const NOT_MOVED: &str = "No step was taken in a table";
    /// Moves the parameters of these origins, or of all if none is given.
    pub fn plan(scenario: &Scenario, origins: &[Origin], terms: &Terms) -> Result<Self> {
        let wanted = |param: &Param| origins.is_empty() || origins.contains(&param.origin);
        Self::within(&Candidate::base(scenario), &wanted, 50_000, terms)?.ok_or_else(|| match origins {
            [] => Error::new(format!("{} has nothing to move", scenario.source))
                .help(format!("steps are taken in parameters, and in tables of up to {MOST_CELLS} cells")),
            _ => Error::new(format!("{} has no parameter of that origin to move", scenario.source)),
        })
    }

    /// Unless the scenario says how many trials to play, each step gets what there is time for, up to `enough`.
    /// `None` if there is nothing to move.
    pub fn within(
        base: &Candidate,
        wanted: &dyn Fn(&Param) -> bool,
        enough: u64,
        terms: &Terms,
    ) -> Result<Option<Self>> {
        let (scenario, mut warnings) = (&base.scenario, base.remarks()?);
        let (mut group, mut steps) = (vec![base.clone()], Vec::new());
        for param in scenario.params().iter().filter(|param| is_in_play(scenario, param) && wanted(param)) {
            let moves = match param.listing {
                Listing::Cells => cell_moves(param, scenario.value_of(param))
                    .unwrap_or_else(|too_many| (warnings.push(too_many), Vec::new()).1),
                listing => moves(&param.key, &param.kind, scenario.value_of(param), listing == Listing::Table),
            };
            for (key, from, to) in moves {
                let change = [Entry { key, place: None, value: to }];
                // A step out of range, or into an illegal party, is not taken.
                let Some(moved) = base.changed(name_of(&change), &change).ok().filter(|moved| moved.remarks().is_ok())
                else {
                    continue;
                };
                let [Entry { key, value, .. }] = change;
                let Param { origin, section, .. } = *param;
                steps.push(Step { case: moved.name(), key, origin, section, from, to: value.bare() });
                group.push(moved);
            }
        }
        if steps.is_empty() {
            return Ok(None);
        }
        let trials = affordable(scenario, group.len(), 2 * BUDGET).min(enough);
        let mut compare =
            Compare::of_groups(Outline::new(Command::Sensitivity, scenario, trials, terms)?, vec![group])?.forgiving();
        compare.outline.warnings = warnings;
        Ok(Some(Self { compare, steps }))
    }

    pub fn results(&self, watcher: &Watcher<'_>) -> Result<Results> {
        let mut results = self.compare.results(watcher)?;
        let played: std::collections::HashSet<_> = results.cases.iter().map(|case| &case.name).collect();
        results.steps = self.steps.iter().filter(|step| played.contains(&step.case)).cloned().collect();
        // Only the differences are read, and hundreds of tallies would dwarf them.
        results.cases.iter_mut().skip(1).for_each(|case| case.counts = None);
        Ok(results)
    }
}

impl Experiment for Sensitivity {
    fn play(self: Box<Self>, watcher: &Watcher<'_>) -> Result<Results> {
        self.results(watcher)
    }
}

/// A house rule that is off is not part of the game, and a different agent is a comparison, not a step.
fn is_in_play(scenario: &Scenario, param: &Param) -> bool {
    let is_off = (param.listing == Listing::HouseRule || param.is_seat()) && *scenario.value_of(param) == param.default;
    param.used && !is_off && !matches!(param.section, Section::Agent | Section::Opponent | Section::Tactics)
}

/// The steps in each cell that the rules read, or a warning that there are too many.
fn cell_moves(table: &Param, rows: &Value) -> Result<Vec<(String, String, Value)>, String> {
    let Kind::List(row, _) = &table.kind else { return Ok(Vec::new()) };
    let Kind::Record(fields) = &**row else { return Ok(Vec::new()) };
    let read = Kind::Record(fields.iter().filter(|field| field.required).cloned().collect());
    if rows.items().len() * fields.iter().filter(|field| field.required).count() > MOST_CELLS {
        return Err(format!(
            "{}, as it has more than {MOST_CELLS} cells: `{}`. `sweep` reaches any of them.",
            Sensitivity::NOT_MOVED,
            table.key
        ));
    }
    // A column with nothing negative in it is taken to count something.
    let is_negative = |cell: Option<&Value>| cell.and_then(Value::whole).is_some_and(|number| number < 0);
    let is_signed =
        |key: &str| rows.items().iter().any(|row| is_negative(row.field(key.rsplit('.').next().unwrap_or(key))));
    let names = rows.row_keys();
    let steps = names
        .iter()
        .zip(rows.items())
        .flat_map(|(name, row)| moves(&format!("{}.{name}", table.key), &read, row, true));
    Ok(steps.filter(|(key, _, to)| !is_negative(Some(to)) || is_signed(key)).collect())
}

/// Each way to move a value one step: the key to set, what it was, and what it becomes. Words in tables stay put.
fn moves(key: &str, kind: &Kind, value: &Value, in_table: bool) -> Vec<(String, String, Value)> {
    let either_way = |step: &dyn Fn(i32) -> Value| vec![step(-1), step(1)];
    let moved = match (kind, &value.data) {
        (Kind::List(kind, _), Data::List(items)) if matches!(**kind, Kind::Whole(_)) => {
            return (1..)
                .zip(items)
                .flat_map(|(number, item)| moves(&format!("{key}.{number}"), kind, item, in_table))
                .collect();
        }
        (Kind::Record(fields), _) => {
            let set = fields.iter().filter_map(|field| Some((field, value.field(&field.name)?)));
            return set
                .flat_map(|(field, value)| moves(&format!("{key}.{}", field.name), &field.kind, value, in_table))
                .collect();
        }
        (Kind::Dice | Kind::Roll, Data::Text(dice)) => {
            let dice = table::dice(dice).unwrap_or_default();
            either_way(&|sign| {
                Recipe { plus: dice.plus.saturating_add(sign.into()), ..dice.clone() }.to_string().into()
            })
        }
        (Kind::Wish(options), _) => options.iter().map(|option| option.as_str().into()).collect(),
        (Kind::Choice(names), _) if !in_table => names.iter().map(|name| name.as_str().into()).collect(),
        (_, Data::Switch(on)) => vec![(!on).into()],
        (_, Data::Whole(number)) => either_way(&|sign| number.saturating_add(sign.into()).into()),
        (_, Data::Decimal(rate)) => {
            either_way(&|sign| ((rate * 100.0 + f64::from(sign) * RATE_STEP).round().clamp(0.0, 100.0) / 100.0).into())
        }
        (_, Data::Text(formula)) if matches!(kind, Kind::Formula(..)) => {
            either_way(&|sign| format!("({formula}) {}", if sign < 0 { "- 1" } else { "+ 1" }).into())
        }
        _ => Vec::new(),
    };
    moved.into_iter().filter(|to| to != value).map(|to| (key.to_owned(), value.bare(), to)).collect()
}
