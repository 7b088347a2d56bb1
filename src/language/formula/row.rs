//! An expression over a row of named numbers, of which it reads only those that it names.

use super::compile::fold_case;
use super::{Expression, Registers, Scope};
use crate::error::{Error, Place, Result};

/// The other registers are for working it out.
const MOST_NAMES: usize = 56;

pub struct RowFormula {
    expression: Expression,
    /// For each of its variables.
    columns: Vec<usize>,
}

impl RowFormula {
    pub fn compile(text: &str, place: Option<&Place>, names: &[&str]) -> Result<Self> {
        let (folded, names) = (fold_case(text), Vec::from_iter(names.iter().map(|name| fold_case(name))));
        let (columns, unread): (Vec<_>, Vec<_>) = (0..names.len()).partition(|&it| folded.contains(&names[it]));
        if columns.len() > MOST_NAMES {
            return Err(Error::new(format!("this names more than the limit of {MOST_NAMES} metrics")).at(place));
        }
        let variables: Vec<_> = columns.iter().map(|&column| (names[column].as_str(), "")).collect();
        // As words, the others take no register, and can still be suggested for a typo.
        let others: Vec<_> = unread.iter().map(|&column| names[column].as_str()).collect();
        Ok(Self { expression: Expression::compile(text, place, &Scope::new("", &variables, &[&others]))?, columns })
    }

    /// `is_a_test` says which columns are never anything but 0 or 1.
    pub fn is_a_test(&self, is_a_test: impl Fn(usize) -> bool) -> bool {
        self.expression.is_a_test(|variable| is_a_test(self.columns[variable]))
    }

    pub fn of(&self, row: &[i64], registers: &mut Registers) -> i64 {
        self.columns.iter().enumerate().for_each(|(variable, &column)| registers.set(variable, row[column]));
        self.expression.evaluate(registers)
    }
}
