//! An integer parameter of a built-in game that a scenario may set to an expression, which is then evaluated during
//! play.

use std::ops::RangeInclusive;

use super::{Expression, Variables};
use crate::dice::Dice;

#[derive(Clone, Debug)]
pub enum Formula {
    Fixed(i32),
    /// An expression whose result is clamped to the parameter's range.
    Varying(Expression, RangeInclusive<i32>),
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

    /// The value in the current game state. `variables` is called only if the formula is not a constant.
    #[inline(always)]
    pub fn at<V: Variables>(&self, variables: impl FnOnce() -> V, dice: &mut impl Dice) -> i32 {
        match self {
            Self::Fixed(number) => *number,
            Self::Varying(expression, range) => evaluate(expression, range, variables().values().as_ref(), dice),
        }
    }
}

/// Evaluates a varying formula. It is kept out of line so that the constant case stays small in the hot loop.
#[inline(never)]
fn evaluate(expression: &Expression, range: &RangeInclusive<i32>, variables: &[i64], dice: &mut impl Dice) -> i32 {
    cut(expression.roll(variables, dice), range)
}

/// Clamps `number` to `range`.
#[inline]
pub fn cut(number: i64, range: &RangeInclusive<i32>) -> i32 {
    number.clamp((*range.start()).into(), (*range.end()).into()) as i32
}
