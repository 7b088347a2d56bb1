//! The `sensitivity` command: a one-at-a-time sensitivity analysis. Each parameter is moved one step each way, and each
//! such case is compared with the unchanged scenario on the same trials (common random numbers).

use super::candidate::{Candidate, name_of};
use super::compare::Compare;
use super::outline::{BUDGET, CheckedOptions, Outline, trials_within_budget};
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

/// One step of a probability, in percentage points.
const RATE_STEP: f64 = 5.0;

/// If the rules read more of a table's cells than this, steps are taken only in its most used rows.
const MOST_CELLS: usize = 400;
/// No step is taken in a table with more rows than this. It is a map or a catalogue, in which one cell says little.
const MOST_ROWS: usize = 400;
/// How many trials are played to count the use of a large table's rows.
const ROW_USE_TRIALS: u64 = 2000;

pub struct Sensitivity {
    pub compare: Compare,
    base: Candidate,
    steps: Vec<Step>,
    /// The tables with over [`MOST_CELLS`] cells. Their steps are picked later, once the agent has learnt the game and
    /// the use of each row can be counted.
    large_tables: Vec<Param>,
}

/// One perturbation: the key, its old value as text, and its new value.
type Move = (String, String, Value);

impl Sensitivity {
    /// The start of a warning that a table, or part of one, is left out.
    pub const NOT_MOVED: &str = "No step was taken in";

    /// Plans steps in the parameters that have one of `origins`, or in all parameters if `origins` is empty.
    pub fn plan(scenario: &Scenario, origins: &[Origin], options: &CheckedOptions) -> Result<Self> {
        let wanted = |param: &Param| origins.is_empty() || origins.contains(&param.origin);
        Self::of_params(&Candidate::base(scenario), &wanted, 50_000, options)?.ok_or_else(|| match origins {
            [] => Error::new(format!("{} has nothing to move", scenario.source))
                .help(format!("steps are taken in parameters, and in tables of up to {MOST_ROWS} rows")),
            _ => Error::new(format!("{} has no parameter of that origin to move", scenario.source)),
        })
    }

    /// Plans steps in the `wanted` parameters. `None` if there is nothing to move. Unless the scenario says how many
    /// trials to play, each step gets as many as the budget allows, up to `trials_cap`.
    pub fn of_params(
        base: &Candidate,
        wanted: &dyn Fn(&Param) -> bool,
        trials_cap: u64,
        options: &CheckedOptions,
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
                Listing::Cells => taken.extend(apply_moves(base, param, cell_moves(param, value, 0..rows))),
                listing @ (Listing::Plain | Listing::HouseRule | Listing::Table | Listing::Seat(_)) => {
                    taken.extend(apply_moves(
                        base,
                        param,
                        moves(&param.key, &param.kind, value, listing == Listing::Table),
                    ));
                }
            }
        }
        if taken.is_empty() && large_tables.is_empty() {
            return Ok(None);
        }
        let (steps, moved): (Vec<_>, Vec<_>) = taken.into_iter().unzip();
        let cases = 1 + steps.len() + 2 * MOST_CELLS * large_tables.len();
        let trials = trials_within_budget(scenario, cases, 2 * BUDGET).min(trials_cap);
        let outline = Outline::new(Command::Sensitivity, scenario, trials, options)?;
        let mut compare =
            Compare::of_groups(outline, vec![[vec![base.clone()], moved].concat()])?.skipping_faulty_rivals();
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
            for (step, moved) in apply_moves(&self.base, table, cell_moves(table, rows, places)) {
                steps.push(step);
                compare.add_rival(moved);
            }
        }
        let mut results = compare.results(watcher)?;
        let played: std::collections::HashSet<_> = results.cases.iter().map(|case| &case.name).collect();
        results.steps = steps.into_iter().filter(|step| played.contains(&step.case)).collect();
        // Drop the steps' tallies: only the differences are read, and hundreds of tallies would bloat the results.
        results.cases.iter_mut().skip(1).for_each(|case| case.counts = None);
        Ok(results)
    }

    /// Counts how often each table row comes up in a sample of the unchanged scenario's trials. `None` after a stop.
    fn annotated(&self, control: &Control) -> Result<Option<Annotated>> {
        let seed = Seed::new(self.base.scenario.seed());
        Ok(self.base.simulation(control)?.and_then(|it| it.binding.annotate(&it.habits, seed, ROW_USE_TRIALS, control)))
    }
}

impl Experiment for Sensitivity {
    fn play(self: Box<Self>, watcher: &Watcher<'_>) -> Result<Results> {
        self.results(watcher)
    }
}

/// Whether a parameter should be moved. A house rule that is off is not part of the game, and changing the agent or its
/// tactics is a comparison, not a step.
fn is_in_play(scenario: &Scenario, param: &Param) -> bool {
    let is_off = (param.listing == Listing::HouseRule || param.is_seat()) && *scenario.value_of(param) == param.default;
    param.used && !is_off && !param.section.selects_agents() && param.section != Section::Tactics
}

/// Turns each move into a step and the candidate that plays it. Skips a move that is out of range or breaks a rule.
/// Where a key's meaning gives 0 a sense of its own, as in "…; 0 is off", a move between 0 and 1 is no small step, and
/// is skipped too.
fn apply_moves(base: &Candidate, param: &Param, moves: Vec<Move>) -> Vec<(Step, Candidate)> {
    let apply_move = |(key, from, to): Move| {
        let change = [Entry { key, place: None, value: to }];
        let moved = base.changed(name_of(&change), &change).ok().filter(|moved| moved.remarks().is_ok())?;
        let ([Entry { key, value, .. }], Param { origin, section, .. }) = (change, param);
        Some((Step { case: moved.name(), key, origin: *origin, section: *section, from, to: value.bare() }, moved))
    };
    let is_a_leap = |(_, from, to): &Move| param.meaning.contains("; 0 ") && (from == "0" || to.whole() == Some(0));
    moves.into_iter().filter(|it| !is_a_leap(it)).filter_map(apply_move).collect()
}

/// The columns of a table that the rules read, other than those of words.
fn columns_read(table: &Param) -> Vec<Field> {
    let Kind::List(row, _) = &table.kind else { return Vec::new() };
    let Kind::Record(fields) = &**row else { return Vec::new() };
    fields.iter().filter(|field| field.required).cloned().collect()
}

/// The moves of each cell that the rules read, in the rows whose indices are `places`.
fn cell_moves(table: &Param, rows: &Value, places: impl IntoIterator<Item = usize>) -> Vec<Move> {
    let (read, names) = (Kind::Record(columns_read(table)), rows.row_keys());
    // A column with no negative cell is assumed to hold counts, so no step takes it below 0.
    let is_negative = |cell: Option<&Value>| cell.and_then(Value::whole).is_some_and(|number| number < 0);
    let is_signed =
        |key: &str| rows.items().iter().any(|row| is_negative(row.field(key.rsplit('.').next().unwrap_or(key))));
    let in_row = |place: usize| moves(&format!("{}.{}", table.key, names[place]), &read, &rows.items()[place], true);
    places.into_iter().flat_map(in_row).filter(|(key, _, to)| !is_negative(Some(to)) || is_signed(key)).collect()
}

/// A warning that names the rows of a large table in which no step is taken.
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

/// Each way to move a value one step: a number down and up, a switch flipped, a choice to each other option. Lists of
/// numbers and records are moved one part at a time. Words in tables are not moved.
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
            // The step is 1 in the second significant digit, as from 1.5 to 1.6 and from 0.25 to 0.26.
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
