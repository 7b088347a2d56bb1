//! The built-in games' expressions: tactics, and rule numbers that vary in play. They are whole-number
//! [formulas](crate::language::formula), so they are checked and run as a game file's expressions are.
//!
//! The rules of those games have no error path, which keeps them fast and plain. So an expression that fails, as by
//! dividing by zero, records its error for the thread and gives 0, much as a floating-point operation sets a flag.
//! Whatever plays the rules must do so within [`catch_fault`].

mod machines;
#[cfg(test)]
mod tests;

use std::sync::Arc;

use machines::Compiled;
pub use machines::{catch_fault, has_faulted};

use super::{Data, Value};
use crate::dice::{Dice, NoDice};
use crate::error::{Error, Result};
use crate::language::formula::{Environment, Text};
use crate::language::types::Type;
use crate::vm::formula::Formula;

/// The names that an expression may use.
#[derive(Debug)]
pub struct Scope {
    /// When such an expression is worked out; completes "Variables …".
    pub title: String,
    /// Each with its meaning, in the order of [`Variables::values`].
    pub variables: Vec<(String, String)>,
    /// Words that stand for their position in their list.
    pub words: Vec<Vec<String>>,
}

/// The values of a [`Scope`]'s variables at one moment of play. Declare both with [`variables!`].
pub trait Variables {
    fn values(&self) -> impl AsRef<[i64]>;
}

/// Declares a struct of variables, and the [`Scope`] that describes them.
macro_rules! variables {
    ($visibility:vis struct $name:ident in $scope:ident $title:literal, words $words:expr, { $($field:ident $meaning:literal,)+ }) => {
        $visibility struct $name {
            $(#[doc = $meaning] pub $field: i64,)+
        }

        $visibility static $scope: std::sync::LazyLock<std::sync::Arc<$crate::params::Scope>> =
            std::sync::LazyLock::new(|| {
                $crate::params::Scope::new($title, &[$((stringify!($field), $meaning)),+], $words).into()
            });

        impl $crate::params::Variables for $name {
            #[inline(always)]
            fn values(&self) -> impl AsRef<[i64]> {
                [$(self.$field),+]
            }
        }
    };
}

pub(crate) use variables;

impl Scope {
    pub fn new(title: &str, variables: &[(&str, &str)], words: &[&[&str]]) -> Self {
        Self {
            title: title.to_owned(),
            variables: variables.iter().map(|&(name, meaning)| (name.to_owned(), meaning.to_owned())).collect(),
            words: words.iter().map(|list| list.iter().map(|&word| word.to_owned()).collect()).collect(),
        }
    }

    /// `value` is a number, a switch, or the text of an expression that rolls no dice.
    pub fn compile(&self, value: &Value) -> Result<Expression> {
        self.expression(value, false)
    }

    pub fn compile_with_dice(&self, value: &Value) -> Result<Expression> {
        self.expression(value, true)
    }

    /// Up to 64 tests, none of which rolls dice.
    pub fn compile_conditions(&self, values: &[Value]) -> Result<Conditions> {
        Ok(Conditions(Compiled::new(self.formula(values, false)?)))
    }

    fn expression(&self, value: &Value, may_roll: bool) -> Result<Expression> {
        if let Data::Whole(number) = value.data {
            return Ok(Expression::Constant(number));
        }
        let formula = self.formula(std::slice::from_ref(value), may_roll)?;
        if formula.inputs.is_empty() && !formula.rolls() {
            let mut evaluator = formula.evaluator();
            let constant = evaluator.evaluate(std::iter::empty(), &mut NoDice).map(|outputs| outputs[0]);
            return constant.map(Expression::Constant).map_err(|halt| evaluator.error(halt));
        }
        Ok(Expression::Varying(Compiled::new(formula)))
    }

    fn formula(&self, values: &[Value], may_roll: bool) -> Result<Formula> {
        let inputs = self.variables.iter().map(|(name, _)| (name.as_str(), Type::Number)).collect();
        let constants = self.words.iter().flat_map(|list| list.iter().map(String::as_str).zip(0..)).collect();
        let typed: Vec<_> = values.iter().map(Value::bare).collect();
        let texts: Vec<_> =
            typed.iter().zip(values).map(|(text, it)| Text { text, place: it.place.as_ref() }).collect();
        let formula = Formula::compile(&texts, &Environment { inputs, constants, may_roll, divides_exactly: false })?;
        match formula.outputs.iter().find(|output| !output.kind.is_whole()) {
            Some(fraction) => Err(Error::new("this is a fraction, but a whole number is needed here")
                .at(&fraction.place)
                .help("put it in `round(…)`, `floor(…)` or `ceil(…)`")),
            None => Ok(formula),
        }
    }
}

#[derive(Clone, Debug)]
pub enum Expression {
    Constant(i64),
    Varying(Arc<Compiled>),
}

impl Expression {
    pub fn as_constant(&self) -> Option<i64> {
        if let Self::Constant(value) = *self { Some(value) } else { None }
    }

    pub fn has_dice(&self) -> bool {
        matches!(self, Self::Varying(compiled) if compiled.formula.rolls())
    }

    /// For an expression that rolls no dice.
    #[inline]
    pub fn evaluate(&self, variables: &[i64]) -> i64 {
        self.roll(variables, &mut NoDice)
    }

    #[inline]
    pub fn roll(&self, variables: &[i64], dice: &mut impl Dice) -> i64 {
        match self {
            Self::Constant(value) => *value,
            Self::Varying(compiled) => compiled.run(variables, dice, |outputs| outputs[0]),
        }
    }
}

/// Several tests that are always needed together, and so share one run of the interpreter.
pub struct Conditions(Arc<Compiled>);

impl Conditions {
    /// A bit for each test that holds, with the first test in the lowest bit.
    #[inline]
    pub fn evaluate(&self, variables: &[i64]) -> u64 {
        let bits = |holds: &[i64]| holds.iter().rfold(0, |bits, holds| bits << 1 | i64::from(*holds != 0));
        self.0.run(variables, &mut NoDice, bits) as u64
    }
}
