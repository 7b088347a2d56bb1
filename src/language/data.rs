//! Values that are settled before play: parameters, and the cells of tables.

use std::fmt;

use super::parser::{self, Dialect};
use super::roll_style::RollStyle;
use super::source::Span;
use super::tree::{Arithmetic, Node, Op};
use super::{limits, table};
use crate::error::{Error, Result};
use crate::fraction;

/// A chance is counted in billionths.
pub const CERTAIN: i64 = fraction::ONE;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Datum {
    Number(i64),
    Truth(bool),
    Chance(i64),
    Fraction(i64),
    Word(String),
    Dice(DiceSum),
    List(Vec<Datum>),
    /// An empty cell.
    Blank,
}

/// Dice that are not yet rolled, such as `2d6 + 1d4 - 1`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct DiceSum {
    pub terms: Vec<DiceTerm>,
    pub plus: i64,
}

/// Dice of one kind, and what their total is multiplied by.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct DiceTerm {
    pub count: i64,
    pub sides: i64,
    pub kept: i64,
    pub style: RollStyle,
    pub times: i64,
}

impl Datum {
    /// What is written out in full, with no name in it.
    pub fn of(node: &Node) -> Option<Self> {
        Some(match &node.op {
            Op::Truth(truth) => Self::Truth(*truth),
            Op::Chance(chance) => Self::Chance(*chance),
            Op::Word(word) => Self::Word(word.clone()),
            Op::Fraction(fraction) => Self::Fraction(*fraction),
            Op::List => {
                let list = Self::List(node.parts.iter().map(Self::of).collect::<Option<_>>()?);
                if list.has_a_fraction() { list.as_fractions().unwrap_or(list) } else { list }
            }
            _ => match DiceSum::of(node)? {
                DiceSum { terms, plus } if terms.is_empty() => Self::Number(plus),
                dice => Self::Dice(dice),
            },
        })
    }

    pub fn items(&self) -> &[Self] {
        if let Self::List(items) = self { items } else { std::slice::from_ref(self) }
    }

    pub fn words(&self) -> impl Iterator<Item = &str> {
        self.items().iter().filter_map(|item| if let Self::Word(word) = item { Some(word.as_str()) } else { None })
    }

    /// A number, a fraction or a chance, as the rules store it.
    pub fn amount(&self) -> Option<i64> {
        if let Self::Number(amount) | Self::Fraction(amount) | Self::Chance(amount) = *self {
            Some(amount)
        } else {
            None
        }
    }

    pub fn has_a_fraction(&self) -> bool {
        self.items().iter().any(|item| matches!(item, Self::Fraction(_)))
    }

    /// `None` unless it is a number, or a list of them.
    pub fn as_fractions(&self) -> Option<Self> {
        match self {
            Self::Number(number) => number.checked_mul(fraction::ONE).map(Self::Fraction),
            Self::Fraction(_) => Some(self.clone()),
            Self::List(items) => items.iter().map(Self::as_fractions).collect::<Option<_>>().map(Self::List),
            Self::Truth(_) | Self::Chance(_) | Self::Word(_) | Self::Dice(_) | Self::Blank => None,
        }
    }

    /// Of a cell in a table's column of results: the lowest and the highest.
    pub fn results(&self) -> Option<(i64, i64)> {
        match self {
            Self::Number(result) => Some((*result, *result)),
            Self::Word(results) => table::results(results),
            _ => None,
        }
    }
}

/// With a keyboard's signs for a word processor's. Blanks keep everything else at the same byte.
pub fn plain_signs(text: &str) -> String {
    text.replace(['−', '–'], "-  ").replace('×', "* ")
}

impl DiceSum {
    /// As people type them in a key or a cell, where blanks may stand around the `d`.
    pub fn read(text: &str) -> Result<Self> {
        let text = plain_signs(text).split(['d', 'D']).map(str::trim).collect::<Vec<_>>().join("d");
        let tree = parser::expression(&text, Span::default(), Dialect::Game).map_err(|complaint| complaint.error)?;
        Self::of(&tree).ok_or_else(|| Error::new("only dice and numbers can be added up here"))
    }

    /// A sum of rolls and numbers, if it is within the limits.
    pub fn of(node: &Node) -> Option<Self> {
        match (&node.op, &node.parts[..]) {
            (Op::Number(plus), _) => Some(Self { terms: Vec::new(), plus: *plus }),
            (Op::Negate, [inner]) => Self::of(inner)?.times(-1),
            (Op::Roll(style), [count, sides, kept]) => {
                let count = count.number().filter(|count| (0..=limits::DICE).contains(count))?;
                let sides = sides.number().filter(|sides| (1..=limits::SIDES).contains(sides))?;
                let kept = kept.given().map_or(Some(0), Node::number).filter(|kept| *kept >= 0)?;
                Some(Self { terms: vec![DiceTerm { count, sides, kept, style: style.clone(), times: 1 }], plus: 0 })
            }
            (Op::Arithmetic(operator), [left, right]) => match (operator, Self::of(left)?, Self::of(right)?) {
                (Arithmetic::Add, left, right) => left.and(right),
                (Arithmetic::Subtract, left, right) => left.and(right.times(-1)?),
                (Arithmetic::Multiply, dice, by) | (Arithmetic::Multiply, by, dice) if by.terms.is_empty() => {
                    dice.times(by.plus)
                }
                _ => None,
            },
            _ => None,
        }
    }

    pub fn and(mut self, more: Self) -> Option<Self> {
        self.terms.extend(more.terms);
        Some(Self { plus: self.plus.checked_add(more.plus)?, ..self })
    }

    fn times(mut self, factor: i64) -> Option<Self> {
        for handful in &mut self.terms {
            handful.times = handful.times.checked_mul(factor)?;
        }
        Some(Self { plus: self.plus.checked_mul(factor)?, ..self })
    }
}

impl fmt::Display for DiceSum {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (place, DiceTerm { count, sides, kept, style, times }) in self.terms.iter().enumerate() {
            f.write_str(if *times < 0 {
                "-"
            } else if place > 0 {
                "+"
            } else {
                ""
            })?;
            match &style.faces[..] {
                [] => write!(f, "{count}d{sides}")?,
                [-1, 0, 1] => write!(f, "{count}dF")?,
                faces => write!(f, "{count}d{{{}}}", faces.iter().map(i64::to_string).collect::<Vec<_>>().join(","))?,
            }
            write!(f, "{style}")?;
            style.keep.map_or(Ok(()), |keep| write!(f, "{}{kept}", keep.letters()))?;
            if times.unsigned_abs() != 1 {
                write!(f, "*{}", times.unsigned_abs())?;
            }
        }
        match self.plus {
            plus if self.terms.is_empty() => write!(f, "{plus}"),
            0 => Ok(()),
            plus => write!(f, "{plus:+}"),
        }
    }
}

pub fn percent(chance: i64) -> String {
    format!("{}%", chance as f64 / (CERTAIN / 100) as f64)
}
