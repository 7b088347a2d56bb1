//! A rule's number that may vary in play.

use std::ops::RangeInclusive;

use super::{Data, Value};
use crate::dice::Dice;
use crate::error::Result;
use crate::language::formula::{Expression, Registers, Scope};

#[derive(Clone, Debug)]
pub enum Formula {
    Fixed(i32),
    /// Its result is cut to the parameter's range.
    Varying(Expression, RangeInclusive<i32>),
}

impl Scope {
    /// A number, a switch, or the text of an expression.
    pub fn compile(&self, value: &Value) -> Result<Expression> {
        match &value.data {
            Data::Whole(number) => Ok(Expression::constant(*number)),
            _ => Expression::compile(&value.bare(), value.place.as_ref(), self),
        }
    }

    pub fn compile_with_dice(&self, value: &Value) -> Result<Expression> {
        value
            .text()
            .map_or_else(|| self.compile(value), |text| Expression::compile_with_dice(text, value.place.as_ref(), self))
    }
}

impl Formula {
    pub fn new(expression: Expression, range: RangeInclusive<i32>) -> Self {
        match expression.as_constant() {
            Some(number) => Self::Fixed(cut(number, &range)),
            None => Self::Varying(expression, range),
        }
    }

    pub fn fixed(&self) -> Option<i32> {
        if let Self::Fixed(number) = *self { Some(number) } else { None }
    }

    pub fn has_dice(&self) -> bool {
        matches!(self, Self::Varying(expression, _) if expression.has_dice())
    }

    #[inline(always)]
    pub fn at<V: Into<Registers>>(&self, variables: impl FnOnce() -> V, dice: &mut impl Dice) -> i32 {
        match self {
            Self::Fixed(number) => *number,
            Self::Varying(expression, range) => vary(expression, range, variables(), dice),
        }
    }
}

#[inline(never)]
fn vary(
    expression: &Expression,
    range: &RangeInclusive<i32>,
    variables: impl Into<Registers>,
    dice: &mut impl Dice,
) -> i32 {
    cut(expression.roll(&mut variables.into(), dice), range)
}

/// The nearest number in the range.
#[inline]
pub fn cut(number: i64, range: &RangeInclusive<i32>) -> i32 {
    number.clamp((*range.start()).into(), (*range.end()).into()) as i32
}
