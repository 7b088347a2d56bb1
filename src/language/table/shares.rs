//! Each row's share of a deck or of the picks: its copies, its weight, or the chance of its results. This finds the
//! column that gives the shares, checks its cells, and says in words how it was read.

use super::{COPIES, Holds, ROLL, Row, Table, WEIGHT, results};
use crate::language::builtins::Builtin;
use crate::language::data::Datum;
use crate::language::source::{Checked, Diagnostic, Span};
use crate::language::tree::{BuiltinCall, ColumnArgument};
use crate::text;

/// What gives each row its share of a deck or of the picks, with the column.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Share {
    Copies(usize),
    Weight(usize),
    /// The chance of its results.
    Roll(usize),
}

impl Table {
    /// For a call of `deck` or `pick` on its rows. `None` if they all count alike.
    pub(super) fn share_for(&self, call: &BuiltinCall, span: Span) -> Checked<Option<Share>> {
        let deals = call.function == Builtin::Deck;
        let share = if deals { Share::Copies } else { Share::Weight };
        Ok(match &call.column {
            Some(ColumnArgument { name: Some(name), span }) => match self.only_column(name, *span)? {
                Some(column) if !deals && self.columns_for(ROLL).contains(&column) => Some(Share::Roll(column)),
                Some(column) => Some(share(column)),
                None => return Err(self.unknown_column(name, *span)),
            },
            Some(ColumnArgument { name: None, .. }) => None,
            None if deals => self.only_column(COPIES, span)?.map(share),
            None if let Some(weights) = self.column(WEIGHT) => Some(share(weights)),
            None => self.only_column(ROLL, span)?.map(Share::Roll),
        })
    }

    /// The column of this name, if there is one. It is an error if several headings could mean it.
    pub(super) fn only_column(&self, name: &str, span: Span) -> Checked<Option<usize>> {
        let columns = self.columns_for(&super::key(name));
        if columns.len() > 1 {
            let headings: Vec<_> = columns.iter().map(|&at| format!("`{}`", self.columns[at].heading.text)).collect();
            let cause =
                format!("in `{}`, {} could each be the column `{name}`", self.name.text, text::and_list(&headings));
            return Err(span.error(cause).help(format!("head one of them `{name}`, or rename the others")));
        }
        Ok(columns.first().copied())
    }

    pub fn unknown_column(&self, name: &str, span: Span) -> Diagnostic {
        match self.seems_headless() {
            true => self.headless(),
            false => {
                span.unknown(&format!("`{}` column", self.name.text), name, self.columns.iter().map(|it| &it.name))
            }
        }
    }

    fn headless(&self) -> Diagnostic {
        let span = self.columns[0].heading.span.to(self.columns[self.columns.len() - 1].heading.span);
        let error = span.error(format!("the first row of `{}` looks like data, and not like headings", self.name.text));
        error.help("add a row above it that names each column")
    }

    /// Each row's share as a whole number, given the cells of one case. A refusal has the row that it is about.
    pub fn shares_of(&self, share: Share, rows: &[Vec<Datum>]) -> Result<Vec<i64>, (usize, String)> {
        match share {
            Share::Copies(column) | Share::Weight(column) => {
                let amounts: Vec<i64> = rows.iter().map(|cells| cells[column].amount().unwrap_or(0)).collect();
                Ok(match (share, self.columns[column].holds) {
                    (Share::Copies(_), Holds::Fractions) => {
                        amounts.iter().map(|it| it / crate::fraction::ONE).collect()
                    }
                    (_, Holds::Fractions) => in_whole_numbers(&amounts),
                    _ => amounts,
                })
            }
            Share::Roll(column) => {
                let results: Vec<_> = rows.iter().map(|cells| cells[column].results().unwrap_or((1, 0))).collect();
                results::ways(&results, results::dice_in(&self.columns[column].heading.text))
            }
        }
    }

    /// A sentence on each column that is read in a special way.
    pub fn readings(&self) -> Vec<String> {
        let heading =
            |column: usize| format!("In `{}`, the column “{}”", self.name.text, self.columns[column].heading.text);
        let share = |share: &Share| match *share {
            Share::Copies(column) => {
                let one = if self.columns[column].holds == Holds::Fractions { crate::fraction::ONE } else { 1 };
                let copies = self.rows.iter().filter_map(|row| Some(self.value(row, column).ok()?.amount()? / one));
                format!(
                    "{} is how many copies of each row a deck holds: {} in all.",
                    heading(column),
                    copies.fold(0, i64::saturating_add)
                )
            }
            Share::Weight(column) => format!("{} is each row's share of the picks.", heading(column)),
            Share::Roll(column) => match results::dice_in(&self.columns[column].heading.text) {
                Some((1, digits @ (66 | 666)))
                    if results::is_a_d66(&Vec::from_iter(self.cells(column).into_iter().filter_map(results))) =>
                {
                    format!(
                        "{} holds results, and `pick` rolls a d{digits} on them, with a d6 for each digit.",
                        heading(column)
                    )
                }
                Some((count, sides)) => {
                    format!("{} holds results, and `pick` rolls {count}d{sides} on them.", heading(column))
                }
                None => format!("{} holds results, and `pick` takes each result as equally likely.", heading(column)),
            },
        };
        let looked_up = self.rolled_on.filter(|&column| !self.shares.contains(&Share::Roll(column)));
        let looked_up = looked_up.map(|column| format!("{} holds the results that `.at` looks up.", heading(column)));
        let read_as = |(at, column): (usize, &super::Column)| {
            let has_blanks = self.cells(at).into_iter().any(super::is_nothing);
            let (kind, blank) = match column.holds {
                Holds::Truths => (Some("true and false"), "false"),
                Holds::Fractions => (Some("fractions"), "0"),
                Holds::Numbers | Holds::Dice => (has_blanks.then_some("numbers"), "0"),
                Holds::Chances => (has_blanks.then_some("chances"), "0%"),
                Holds::Words
                    if column.is_read && self.cells(at).iter().any(|it| !it.is_empty() && super::is_nothing(it)) =>
                {
                    return Some(format!(
                        "{} is read as words. A dash is a word too, and only a blank is `none`.",
                        heading(at)
                    ));
                }
                Holds::Words | Holds::Lists | Holds::ListsOfNumbers | Holds::ListsOfFractions => (None, ""),
            };
            let is_evident = self.cells(at).iter().all(|cell| ["true", "false"].contains(cell));
            let blanks = if has_blanks { format!(", with a blank or a dash as {blank}") } else { String::new() };
            kind.filter(|_| column.is_read && !is_evident)
                .map(|kind| format!("{} is read as {kind}{blanks}.", heading(at)))
        };
        self.shares
            .iter()
            .map(share)
            .chain(looked_up)
            .chain(self.columns.iter().enumerate().filter_map(read_as))
            .collect()
    }

    /// The first error in each column that is read. If there is none, any in how the results fit together.
    pub(super) fn errors(&self) -> Vec<Diagnostic> {
        let read = Vec::from_iter((0..self.columns.len()).filter(|&at| self.columns[at].is_read));
        if self.seems_headless() && read.is_empty() {
            return vec![self.headless()];
        }
        let errors = Vec::from_iter(read.into_iter().filter_map(|at| self.check_column(at).err()));
        if errors.is_empty() { Vec::from_iter(self.check_results().err()) } else { errors }
    }

    fn check_column(&self, at: usize) -> Checked<()> {
        let column = &self.columns[at];
        if let Some(repeat) = column.repeat {
            let cause =
                format!("two columns of `{}` are called `{}`, and the rules read it", self.name.text, column.name);
            return Err(repeat.error(cause).help("rename one of them"));
        }
        self.rows.iter().try_for_each(|row| self.check_share(row, at, &self.value(row, at)?))
    }

    fn check_results(&self) -> Checked<()> {
        let Some(column) = self.rolled_on else { return Ok(()) };
        let all: Vec<_> = self.cells(column).into_iter().filter_map(results).collect();
        let at = |row: usize| self.rows[row].cells[column].span;
        if let Some((row, cause)) = results::gap_or_overlap(&all) {
            return Err(at(row)
                .error(format!("in `{}`, {cause}", self.name.text))
                .help("each result needs exactly one row"));
        }
        match results::ways(&all, results::dice_in(&self.columns[column].heading.text)) {
            Err((row, cause)) if self.shares.contains(&Share::Roll(column)) => {
                let help = format!(
                    "head the column with its dice, such as `d20`; or roll them yourself, as in `{0}.at(d20)`; or, for every row alike, write `pick({0}, weight = 1)`",
                    self.name.text
                );
                Err(at(row).error(format!("`pick` cannot roll on `{}`, as {cause}", self.name.text)).help(help))
            }
            _ => Ok(()),
        }
    }

    fn check_share(&self, row: &Row, column: usize, value: &Datum) -> Checked<()> {
        let (deals, cell) = (self.shares.contains(&Share::Copies(column)), &row.cells[column].text);
        let is_wrong = match value {
            Datum::Number(_) => false,
            Datum::Fraction(fraction) => deals && fraction % crate::fraction::ONE != 0,
            Datum::Chance(_) => deals,
            Datum::Word(_) => Holds::Numbers.read(cell).is_none(),
            Datum::Truth(_) | Datum::Dice(_) | Datum::List(_) | Datum::Blank => true,
        };
        if !is_wrong || !self.is_a_weighting(column) {
            return Ok(());
        }
        let (wanted, help) = match deals {
            true => (
                "a whole number of copies",
                format!("for one of each row, write `deck({}, copies = 1)`", self.name.text),
            ),
            false => ("a weight", format!("for every row alike, write `pick({}, weight = 1)`", self.name.text)),
        };
        Err(self.cell_error(row, column, &format!("`{}` is not {wanted}", text::shorten(cell, 40))).help(help))
    }
}

/// Weights in the same proportions, to nine digits, whose total a die can have as its sides.
fn in_whole_numbers(weights: &[i64]) -> Vec<i64> {
    let gcd = |mut a: i64, mut b: i64| {
        while b != 0 {
            (a, b) = (b, a % b);
        }
        a
    };
    let total = weights.iter().fold(0i64, |total, weight| total.saturating_add(*weight));
    let divisor = weights.iter().fold(0, |all, weight| gcd(all, *weight)).max(1 + total / (1 << 30));
    weights.iter().map(|weight| crate::fraction::multiply_divide(*weight, 1, divisor).unwrap_or(0)).collect()
}
