//! Validates the values of a scenario's keys, and converts them to the inputs of a game file: its parameters, tables,
//! agents and tactics.

use std::borrow::Cow;
use std::collections::HashMap;

use strum::VariantArray;

use super::keys::{Key, Keys};
use crate::error::{Place, Result};
use crate::fraction;
use crate::language::ast::Allowed;
use crate::language::check::Tactic;
use crate::language::data::{Datum, percent};
use crate::language::program::{Parameter, Program};
use crate::language::table::{self, Share};
use crate::params::{Data, Field, Kind, Section, Value};
use crate::text;
use crate::vm::bytecode::{self, Inputs};

impl Keys {
    /// Converts `values`, which has one value for each key, in the order of [`Keys::all`].
    pub fn read(&self, program: &Program, values: &[Cow<'_, Value>]) -> Result<(Inputs, Vec<Tactic>)> {
        let (keyed, mut tactics) = (|| self.all.iter().zip(values), Vec::new());
        let parameters = program
            .parameters
            .iter()
            .zip(keyed())
            .map(|(parameter, (key, value))| self.parameter(parameter, key, value));
        let tables = keyed().skip(program.parameters.len()).take(program.tables.len()).enumerate();
        let by_name: HashMap<&str, &Value> = keyed().map(|(key, value)| (key.name.as_str(), &**value)).collect();
        let policy = |name: &str| by_name.get(format!("policy.{}", name.to_lowercase()).as_str()).copied();
        let agent = |key: &str| {
            let name = policy(key)?.text()?;
            bytecode::Agent::VARIANTS.iter().copied().find(|agent| agent.to_string() == name)
        };
        let player = agent("name").unwrap_or(bytecode::Agent::Fixed);

        for (choice, options) in &self.choices {
            let preferred = policy(choice)
                .filter(|preferred| preferred.text().is_none_or(|text| text::fold(text) != Kind::NO_PREFERENCE));
            tactics.extend(preferred.map(|preferred| Tactic {
                choice: choice.clone(),
                rule: None,
                when: None,
                preferred: self.expression(preferred, options),
            }));
        }
        for (rule, row) in policy("rule").map_or(&[][..], Value::items).iter().enumerate() {
            let (when, before) = (row.field("when").map(|when| self.expression(when, &["true".into()])), tactics.len());
            for (choice, options) in &self.choices {
                let preferred = row.field(&choice.to_lowercase()).map(|preferred| self.expression(preferred, options));
                tactics.extend(preferred.map(|preferred| Tactic {
                    choice: choice.clone(),
                    rule: Some(rule),
                    when: when.clone(),
                    preferred,
                }));
            }
            if tactics.len() == before {
                return Err(row
                    .error("this rule chooses nothing")
                    .at(policy("rule").and_then(|rules| rules.place.as_ref()))
                    .help(format!("set one of {}", text::or_list(&Vec::from_iter(self.choices.keys())))));
            }
        }
        let inputs = Inputs {
            parameters: parameters.collect::<Result<_>>()?,
            tables: tables.map(|(at, (key, rows))| self.table(program, at, key, rows)).collect::<Result<_>>()?,
            player,
            opponent: agent("opponent").unwrap_or(player),
            ..Inputs::default()
        };
        Ok((inputs, tactics))
    }

    /// The value of `policy.seats`, in a game that has it.
    pub fn seats<'v>(&self, values: &'v [Cow<'_, Value>]) -> Option<&'v Value> {
        self.all.iter().position(|key| key.section == Section::Seats).map(|at| &*values[at])
    }

    /// Turns the value of a policy key into the source text of an expression. One of the `options` may be typed without
    /// quotes, so `hold` becomes `"hold"`. Where the options are true and false, `yes` and `on` become `true`.
    fn expression(&self, value: &Value, options: &[String]) -> Place {
        let (typed, name) = (value.bare().trim().to_owned(), value.place.as_ref().map_or("policy", Place::name));
        let (folded, is_a_truth) = (text::fold(&typed), options.iter().any(|option| option == "true"));
        let is_an_option = options.iter().any(|option| text::fold(option) == folded) || typed.contains([' ', '-']);
        // Prefer the option's own spelling: another word of the rules may differ from it only in its capitals.
        let word =
            self.words.get(&folded).map(|word| options.iter().find(|it| text::fold(it) == folded).unwrap_or(word));
        match (word.filter(|_| is_an_option && typed.parse::<i64>().is_err()), folded.as_str()) {
            (_, "yes" | "on" | "true") if is_a_truth => Place::new(name, "true"),
            (_, "no" | "off" | "false") if is_a_truth => Place::new(name, "false"),
            (Some(word), _) => Place::new(name, format!("\"{}\"", word.replace('\\', "\\\\").replace('"', "\\\""))),
            (None, _) => {
                let within = value
                    .place
                    .as_ref()
                    .and_then(|place| place.text().find(&typed).map(|at| place.part(at..at + typed.len())));
                within.unwrap_or_else(|| Place::new(name, typed))
            }
        }
    }

    /// Converts a scenario's value, already checked against `kind`, to a value of the game language.
    fn datum(&self, value: &Value, kind: &Kind) -> Datum {
        match (kind, &value.data) {
            (Kind::List(kind, _), _) => Datum::List(value.items().iter().map(|item| self.datum(item, kind)).collect()),
            (Kind::Roll, _) => Datum::Dice(table::dice(&value.bare()).unwrap_or_default()),
            (Kind::Rate, _) => Datum::Chance(billionths(value).unwrap_or(0)),
            (Kind::Fraction(_), _) => Datum::Fraction(billionths(value).unwrap_or(0)),
            (_, Data::Whole(number)) => Datum::Number(*number),
            (_, Data::Switch(truth)) => Datum::Truth(*truth),
            (_, Data::Text(word)) if word.is_empty() => Datum::Blank,
            (_, Data::Text(word)) => Datum::Word(
                self.words
                    .get(&text::fold(word))
                    .filter(|_| {
                        matches!(kind, Kind::Choice(_)) || (value.place.is_some() && !self.spellings.contains(word))
                    })
                    .unwrap_or(word)
                    .clone(),
            ),
            _ => Datum::Blank,
        }
    }

    /// Converts a parameter's value, and checks it against the values that the parameter's declaration allows.
    fn parameter(&self, parameter: &Parameter, key: &Key, value: &Value) -> Result<Datum> {
        check_decimals(&key.name, value)?;
        let datum = if *value == key.default { parameter.default.clone() } else { self.datum(value, &key.kind) };
        let wanted = match &parameter.allowed {
            allowed if datum.items().iter().all(|item| allowed.admits(item)) => return Ok(datum),
            Allowed::Between(least, most) => format!("a chance from {} to {}", percent(*least), percent(*most)),
            Allowed::Among(values) => {
                text::or_list(&values.iter().map(|it| Value::from(it).bare()).collect::<Vec<_>>())
            }
            Allowed::Any | Allowed::RowOf(_) => return Ok(datum),
        };
        Err(value.error(format!("`{}` must be {wanted}, not {}", key.name, value.as_typed())))
    }

    /// Converts the rows of table number `at`. If the rules roll on the table, each result must have exactly one row.
    fn table(&self, program: &Program, at: usize, key: &Key, rows: &Value) -> Result<Vec<Vec<Datum>>> {
        let Kind::List(row, _) = &key.kind else { return Ok(Vec::new()) };
        let Kind::Record(fields) = &**row else { return Ok(Vec::new()) };
        let written = &program.tables[at];
        let mut read_cells = rows
            .items()
            .iter()
            .flat_map(|row| fields.iter().filter(|it| it.required).filter_map(|it| row.field(&it.name)));
        read_cells.try_for_each(|cell| check_decimals(&key.name, cell))?;
        if let Some(column) = written.rolled_on.filter(|_| *rows != key.default) {
            let cells: Vec<&Value> =
                rows.items().iter().map(|row| row.field(&fields[column].name).unwrap_or(row)).collect();
            let results = |cell: &&Value| {
                let unreadable = || {
                    cell.error(format!("in `{}`, {} is no result of a roll", key.name, cell.as_typed()))
                        .help("write it like 5, \"1-8\" or \"17+\"")
                };
                table::results(&cell.bare()).ok_or_else(unreadable)
            };
            if let Some((row, cause)) = table::gap_or_overlap(&cells.iter().map(results).collect::<Result<Vec<_>>>()?) {
                return Err(cells[row]
                    .error(format!("in `{}`, {cause}", key.name))
                    .at(&rows.place)
                    .help("each result needs exactly one row"));
            }
        }
        let cell = |row: &Value, field: &Field| match (row.field(&field.name), &field.kind) {
            (Some(cell), kind) => self.datum(cell, kind),
            (None, Kind::List(..)) => Datum::List(Vec::new()),
            (None, _) => Datum::Blank,
        };
        let cells: Vec<Vec<Datum>> =
            rows.items().iter().map(|row| fields.iter().map(|field| cell(row, field)).collect()).collect();
        for &share in written.shares.iter().filter(|share| matches!(share, Share::Roll(_))) {
            written.shares_of(share, &cells).map_err(|(row, cause)| {
                rows.items()[row].error(format!("`pick` cannot roll on `{}`, as {cause}", key.name)).at(&rows.place)
            })?;
        }
        Ok(cells)
    }
}

fn billionths(value: &Value) -> Option<i64> {
    fraction::from_float(value.number()?).ok()
}

/// Refuses a number that does not fit in nine decimals, as rounding it would play a different chance from the one
/// given.
fn check_decimals(key: &str, value: &Value) -> Result<()> {
    value.items().iter().try_for_each(|item| check_decimals(key, item))?;
    if matches!(value.data, Data::Decimal(_)) && billionths(value).is_none() {
        return Err(value.error(format!("in `{key}`, {} has more than the limit of nine decimals", value.as_typed())));
    }
    Ok(())
}
