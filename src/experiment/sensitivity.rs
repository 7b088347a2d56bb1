//! `sensitivity`: which numbers matter, and do the assumptions?

use super::candidate::{Candidate, name_of};
use super::compare::Compare;
use super::outline::{BUDGET, Outline, Terms, affordable};
use super::plan::Experiment;
use super::{Watcher, large_table};
use crate::dice::Seed;
use crate::engine::Control;
use crate::error::{Error, Result};
use crate::fraction;
use crate::language::data::DiceSum;
use crate::language::table;
use crate::model::Annotated;
use crate::params::{Data, Entry, Field, Kind, Listing, Origin, Param, Section, Value};
use crate::results::{Command, Results, Step};
use crate::scenario::Scenario;
use crate::text;

/// One step of a chance, in hundredths.
const RATE_STEP: f64 = 5.0;

/// In a table with more cells that the rules read, steps are taken only in its most used rows.
const MOST_CELLS: usize = 400;
/// A longer table is a map or a catalogue, in which one step of one cell says little. No step is taken in it.
const MOST_ROWS: usize = 400;
/// The trials on which the use of a large table's rows is counted.
const SAMPLE: u64 = 2000;

pub struct Sensitivity {
    pub compare: Compare,
    base: Candidate,
    steps: Vec<Step>,
    /// Those with over [`MOST_CELLS`] cells. Their steps are picked in play, once the agent has learnt the game.
    large_tables: Vec<Param>,
}

/// The key to set, what it was, and what it becomes.
type Move = (String, String, Value);

impl Sensitivity {
    /// How a warning about the part of a table that is left out starts.
    pub const NOT_MOVED: &str = "No step was taken in";

    /// Moves the parameters of these origins, or of all if none is given.
    pub fn plan(scenario: &Scenario, origins: &[Origin], terms: &Terms) -> Result<Self> {
        let wanted = |param: &Param| origins.is_empty() || origins.contains(&param.origin);
        Self::within(&Candidate::base(scenario), &wanted, 50_000, terms)?.ok_or_else(|| match origins {
            [] => Error::new(format!("{} has nothing to move", scenario.source))
                .help(format!("steps are taken in parameters, and in tables of up to {MOST_ROWS} rows")),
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
        let (mut taken, mut large_tables) = (Vec::new(), Vec::new());
        for param in scenario.params().iter().filter(|param| is_in_play(scenario, param) && wanted(param)) {
            let value = scenario.value_of(param);
            let (rows, columns) = (value.items().len(), columns_read(param).len());
            match param.listing {
                Listing::Cells if columns > 0 && rows > MOST_ROWS => warnings.push(format!(
                    "{} `{}`, as it has more than {MOST_ROWS} rows. `sweep` reaches any of its cells.",
                    Self::NOT_MOVED,
                    param.key
                )),
                Listing::Cells if rows * columns > MOST_CELLS => large_tables.push(param.clone()),
                Listing::Cells => taken.extend(take(base, param, cell_moves(param, value, 0..rows))),
                listing => {
                    taken.extend(take(base, param, moves(&param.key, &param.kind, value, listing == Listing::Table)));
                }
            }
        }
        if taken.is_empty() && large_tables.is_empty() {
            return Ok(None);
        }
        let (steps, moved): (Vec<_>, Vec<_>) = taken.into_iter().unzip();
        let cases = 1 + steps.len() + 2 * MOST_CELLS * large_tables.len();
        let trials = affordable(scenario, cases, 2 * BUDGET).min(enough);
        let outline = Outline::new(Command::Sensitivity, scenario, trials, terms)?;
        let mut compare = Compare::of_groups(outline, vec![[vec![base.clone()], moved].concat()])?.forgiving();
        compare.outline.warnings = warnings;
        Ok(Some(Self { compare, base: base.clone(), steps, large_tables }))
    }

    pub fn results(&self, watcher: &Watcher<'_>) -> Result<Results> {
        let (mut compare, mut steps) = (self.compare.clone(), self.steps.clone());
        let annotated = if self.large_tables.is_empty() { None } else { self.annotated(watcher.control)? };
        for table in &self.large_tables {
            let rows = self.base.scenario.value_of(table);
            let mut places = large_table::most_used_first(table, rows, annotated.as_ref());
            let left_out = places.split_off((MOST_CELLS / columns_read(table).len()).max(1));
            compare.outline.warnings.extend(rows_left_out(table, rows, &left_out));
            for (step, moved) in take(&self.base, table, cell_moves(table, rows, places)) {
                steps.push(step);
                compare.add_rival(moved);
            }
        }
        let mut results = compare.results(watcher)?;
        let played: std::collections::HashSet<_> = results.cases.iter().map(|case| &case.name).collect();
        results.steps = steps.into_iter().filter(|step| played.contains(&step.case)).collect();
        // Only the differences are read, and hundreds of tallies would dwarf them.
        results.cases.iter_mut().skip(1).for_each(|case| case.counts = None);
        Ok(results)
    }

    /// How often each row comes up as the scenario stands. `None` after a stop.
    fn annotated(&self, control: &Control) -> Result<Option<Annotated>> {
        let seed = Seed::new(self.base.scenario.seed());
        Ok(self.base.simulation(control)?.and_then(|it| it.binding.annotate(&it.habits, seed, SAMPLE, control)))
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

/// Each move as a step, with its case. A step out of range, or into an illegal party, is not taken.
fn take(base: &Candidate, param: &Param, moves: Vec<Move>) -> Vec<(Step, Candidate)> {
    let take_one = |(key, from, to): Move| {
        let change = [Entry { key, place: None, value: to }];
        let moved = base.changed(name_of(&change), &change).ok().filter(|moved| moved.remarks().is_ok())?;
        let ([Entry { key, value, .. }], Param { origin, section, .. }) = (change, param);
        Some((Step { case: moved.name(), key, origin: *origin, section: *section, from, to: value.bare() }, moved))
    };
    moves.into_iter().filter_map(take_one).collect()
}

/// The columns of a table that the rules read, other than those of words.
fn columns_read(table: &Param) -> Vec<Field> {
    let Kind::List(row, _) = &table.kind else { return Vec::new() };
    let Kind::Record(fields) = &**row else { return Vec::new() };
    fields.iter().filter(|field| field.required).cloned().collect()
}

/// The moves in each cell that the rules read, in the rows at these positions.
fn cell_moves(table: &Param, rows: &Value, places: impl IntoIterator<Item = usize>) -> Vec<Move> {
    let (read, names) = (Kind::Record(columns_read(table)), rows.row_keys());
    // A column with nothing negative in it is taken to count something.
    let is_negative = |cell: Option<&Value>| cell.and_then(Value::whole).is_some_and(|number| number < 0);
    let is_signed =
        |key: &str| rows.items().iter().any(|row| is_negative(row.field(key.rsplit('.').next().unwrap_or(key))));
    let in_row = |place: usize| moves(&format!("{}.{}", table.key, names[place]), &read, &rows.items()[place], true);
    places.into_iter().flat_map(in_row).filter(|(key, _, to)| !is_negative(Some(to)) || is_signed(key)).collect()
}

fn rows_left_out(table: &Param, rows: &Value, places: &[usize]) -> Option<String> {
    let keys = rows.row_keys();
    let names: Vec<_> = places.iter().map(|&place| format!("`{}`", keys[place])).collect();
    (!names.is_empty()).then(|| {
        format!(
            "{} {} of the {} rows of `{}`: {}. The rules read more than {MOST_CELLS} of its cells, so the rows that \
             come up most often were taken first. `sweep` reaches any cell.",
            Sensitivity::NOT_MOVED,
            names.len(),
            keys.len(),
            table.key,
            text::some_of(&names, 6)
        )
    })
}

/// Each way to move a value one step. Words in tables stay put.
fn moves(key: &str, kind: &Kind, value: &Value, in_table: bool) -> Vec<Move> {
    let either_way = |step: &dyn Fn(i32) -> Value| vec![step(-1), step(1)];
    let moved = match (kind, &value.data) {
        (Kind::List(kind, _), Data::List(items)) if matches!(**kind, Kind::Whole(_) | Kind::Fraction(_)) => {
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
                DiceSum { plus: dice.plus.saturating_add(sign.into()), ..dice.clone() }.to_string().into()
            })
        }
        (Kind::Preference(options), _) => options.iter().map(|option| option.as_str().into()).collect(),
        (Kind::Choice(names), _) if !in_table => names.iter().map(|name| name.as_str().into()).collect(),
        (Kind::Fraction(_), Data::Decimal(number)) => {
            // One in the first digit after the leading one, as from 1.5 to 1.6 and from 0.25 to 0.26.
            let stored = fraction::from_float(*number).unwrap_or(0);
            let step = 10i64.pow(stored.unsigned_abs().checked_ilog10().unwrap_or(9).saturating_sub(1));
            either_way(&|sign| fraction::to_float(stored.saturating_add(i64::from(sign) * step)).into())
        }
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
