//! Values that are known before play begins: those of parameters, and of the cells of tables.

use std::fmt;

use super::ast::{Binary, Expr, ExprKind, Literal, Roll};
use super::operators::Arithmetic;
use super::parser::{self, Dialect};
use super::roll_style::RollStyle;
use super::source::Span;
use super::{limits, table};
use crate::error::{Error, Result};
use crate::fraction;

/// A chance of 100%. Chances are counted in billionths.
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

/// One term of a [`DiceSum`], such as `2 * 4d6kh3`: dice of one kind, and the factor that their total is multiplied by.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct DiceTerm {
    pub count: i64,
    pub sides: i64,
    pub kept: i64,
    pub style: RollStyle,
    pub times: i64,
}

impl Datum {
    /// The value of an expression that is written out in full, with no name in it.
    pub fn of(expr: &Expr) -> Option<Self> {
        if let ExprKind::Literal(literal) = &expr.kind {
            return Self::of_literal(literal);
        }
        if let ExprKind::List(items) = &expr.kind {
            let list = Self::List(items.iter().map(Self::of).collect::<Option<_>>()?);
            return Some(if list.has_a_fraction() { list.as_fractions().unwrap_or(list) } else { list });
        }
        DiceSum::of(expr).map(|sum| if sum.terms.is_empty() { Self::Number(sum.plus) } else { Self::Dice(sum) })
    }

    /// `None` for `none`, which no parameter can hold.
    pub fn of_literal(literal: &Literal) -> Option<Self> {
        match literal {
            Literal::Number(number) => Some(Self::Number(*number)),
            Literal::Truth(truth) => Some(Self::Truth(*truth)),
            Literal::Chance(chance) => Some(Self::Chance(*chance)),
            Literal::Fraction(fraction) => Some(Self::Fraction(*fraction)),
            Literal::Word(word) => Some(Self::Word(word.clone())),
            Literal::None => None,
        }
    }

    /// The items of a list. Any other value is its own one item.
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

    /// The same number, or list of numbers, as fractions. `None` for anything else.
    pub fn as_fractions(&self) -> Option<Self> {
        match self {
            Self::Number(number) => number.checked_mul(fraction::ONE).map(Self::Fraction),
            Self::Fraction(_) => Some(self.clone()),
            Self::List(items) => items.iter().map(Self::as_fractions).collect::<Option<_>>().map(Self::List),
            Self::Truth(_) | Self::Chance(_) | Self::Word(_) | Self::Dice(_) | Self::Blank => None,
        }
    }

    /// The lowest and the highest result in a cell such as `5` or `1-8`.
    pub fn results(&self) -> Option<(i64, i64)> {
        match self {
            Self::Number(result) => Some((*result, *result)),
            Self::Word(results) => table::results(results),
            Self::Truth(_) | Self::Chance(_) | Self::Fraction(_) | Self::Dice(_) | Self::List(_) | Self::Blank => None,
        }
    }
}

/// Replaces a word processor's minus and times signs by a keyboard's. Each is padded with spaces to its old length in
/// bytes, so that spans still fit the original text.
pub fn plain_signs(text: &str) -> String {
    text.replace(['−', '–'], "-  ").replace('×', "* ")
}

impl DiceSum {
    /// Reads dice as people type them in a key or a cell, where spaces may stand around the `d`.
    pub fn read(text: &str) -> Result<Self> {
        let text = plain_signs(text).split(['d', 'D']).map(str::trim).collect::<Vec<_>>().join("d");
        let tree = parser::expression(&text, Span::default(), Dialect::Game).map_err(|diagnostic| diagnostic.error)?;
        Self::of(&tree).ok_or_else(|| Error::new("only dice and numbers can be added up here"))
    }

    /// `None` unless the expression is a sum of rolls and numbers that are written out, and is within the limits.
    pub fn of(expr: &Expr) -> Option<Self> {
        if let ExprKind::Roll(roll) = &expr.kind {
            return Some(Self { terms: vec![DiceTerm::of(roll)?], plus: 0 });
        } else if let ExprKind::Negate(inner) = &expr.kind {
            return Self::of(inner)?.times(-1);
        }
        let ExprKind::Binary { operator: Binary::Arithmetic(operator), left, right } = &expr.kind else {
            return expr.number().map(|plus| Self { terms: Vec::new(), plus });
        };
        let (left, right) = (Self::of(left)?, Self::of(right)?);
        match operator {
            Arithmetic::Add => left.and(right),
            Arithmetic::Subtract => left.and(right.times(-1)?),
            Arithmetic::Multiply if right.terms.is_empty() => left.times(right.plus),
            Arithmetic::Multiply if left.terms.is_empty() => right.times(left.plus),
            Arithmetic::Multiply | Arithmetic::Divide | Arithmetic::Remainder => None,
        }
    }

    fn and(mut self, more: Self) -> Option<Self> {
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

impl DiceTerm {
    fn of(Roll { count, sides, kept, style }: &Roll<Expr>) -> Option<Self> {
        let count = count.number().filter(|count| (0..=limits::DICE).contains(count))?;
        let sides = sides.number().filter(|sides| (1..=limits::SIDES).contains(sides))?;
        let kept = kept.as_ref().map_or(Some(0), Expr::number).filter(|kept| *kept >= 0)?;
        Some(Self { count, sides, kept, style: style.clone(), times: 1 })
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
