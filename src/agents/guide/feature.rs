//! Features: small expression trees over an observation and an option, and their evaluation. Each feature is also an
//! expression that a tactic could contain, such as `len(hand)` or `banked + pot`.

use serde::{Deserialize, Serialize};

use super::state::State;
use crate::fraction;
use crate::vm::interpreter::index_of;

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Term {
    Number(i64),
    /// A word or a row, and a variable, by their places in the vocabulary.
    Label(usize),
    Variable(usize),
    /// The option that is being weighed.
    Option,
    /// The item in hand, within [`Over`](Self::Over).
    Item,
    /// The option's value in the [`Preview`](crate::vm::bytecode::Preview) with this text.
    Preview(String),
    Field(Box<Term>, usize, String),
    At(Box<Term>, Box<Term>),
    Len(Box<Term>),
    /// A fraction, as the nearest whole number of hundredths.
    Hundredths(Box<Term>),
    /// A list, and what is taken of each item.
    Over(Fold, Box<Term>, Box<Term>),
    Is(Box<Term>, Box<Term>),
    IsPositive(Box<Term>),
    Plus(Box<Term>, Box<Term>),
    Minus(Box<Term>, Box<Term>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, strum::Display)]
#[strum(serialize_all = "snake_case")]
pub enum Fold {
    Sum,
    Count,
    Min,
    Max,
}

/// A term that comes to a number, or to true or false.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Feature {
    pub term: Term,
    pub is_a_test: bool,
}

impl Term {
    /// The fraction itself, where this is its hundredths.
    pub fn in_its_own_units(&self) -> &Self {
        if let Self::Hundredths(fraction) = self { fraction } else { self }
    }
    /// `None` if a variable is out of sight, or there is no such record or item.
    #[inline]
    pub fn value(&self, state: &State<'_>, option: i64) -> Option<i64> {
        self.within(state, option, 0)
    }

    #[inline]
    fn within(&self, state: &State<'_>, option: i64, item: i64) -> Option<i64> {
        match self {
            Self::Number(number) => Some(*number),
            Self::Label(label) => state.labels[*label],
            Self::Variable(name) => state.registers[*name].map(|register| state.decision.register(register)),
            Self::Option => Some(option),
            Self::Item => Some(item),
            Self::Preview(_)
            | Self::Field(..)
            | Self::At(..)
            | Self::Len(_)
            | Self::Hundredths(_)
            | Self::Over(..)
            | Self::Is(..)
            | Self::IsPositive(_)
            | Self::Plus(..)
            | Self::Minus(..) => self.compound(state, option, item),
        }
    }

    fn compound(&self, state: &State<'_>, option: i64, item: i64) -> Option<i64> {
        let value = |term: &Self| term.within(state, option, item);
        let open = |list: &Self| value(list).filter(|it| !state.face_down.contains(it));
        match self {
            Self::Preview(text) => {
                let values = state.decision.register(state.question.preview(text)?);
                state.decision.item(values, state.decision.options().iter().position(|it| *it == option)?)
            }
            Self::Field(owner, field, _) => state.field(open(owner)?, matches!(**owner, Self::Variable(_)), *field),
            Self::At(list, position) => state.decision.item(open(list)?, index_of(value(position)?)),
            Self::Len(list) => Some(state.decision.length(value(list)?) as i64),
            Self::Over(fold, list, each) => {
                let mut values = state.decision.items(open(list)?).map(|item| each.within(state, option, item));
                match fold {
                    Fold::Sum => values.try_fold(0i64, |sum, value| sum.checked_add(value?)),
                    Fold::Count => values.try_fold(0, |count, value| Some(count + i64::from(value? != 0))),
                    Fold::Min => values.reduce(|a, b| Some(a?.min(b?)))?,
                    Fold::Max => values.reduce(|a, b| Some(a?.max(b?)))?,
                }
            }
            Self::Is(one, other) => Some((value(one)? == value(other)?).into()),
            Self::Hundredths(number) => fraction::multiply_divide(value(number)?, 100, fraction::ONE),
            Self::IsPositive(number) => Some((value(number)? > 0).into()),
            Self::Plus(left, right) => value(left)?.checked_add(value(right)?),
            Self::Minus(left, right) => value(left)?.checked_sub(value(right)?),
            Self::Number(_) | Self::Label(_) | Self::Variable(_) | Self::Option | Self::Item => value(self),
        }
    }

    pub fn parts(&self) -> Vec<&Self> {
        match self {
            Self::Preview(_) => vec![&Self::Option],
            Self::Field(only, ..) | Self::Len(only) | Self::Hundredths(only) | Self::IsPositive(only) => vec![only],
            Self::At(a, b) | Self::Over(_, a, b) | Self::Is(a, b) | Self::Plus(a, b) | Self::Minus(a, b) => vec![a, b],
            Self::Number(_) | Self::Label(_) | Self::Variable(_) | Self::Option | Self::Item => Vec::new(),
        }
    }

    /// Itself and all within it.
    pub fn all(&self) -> Vec<&Self> {
        [self].into_iter().chain(self.parts().into_iter().flat_map(Self::all)).collect()
    }

    /// How much a player has to take in.
    pub fn size(&self) -> usize {
        self.all()
            .into_iter()
            .filter(|it| !matches!(it, Self::Number(_) | Self::Label(_) | Self::Item | Self::Hundredths(_)))
            .count()
    }

    pub fn is_about_the_option(&self) -> bool {
        self.all().contains(&&Self::Option)
    }

    pub fn is(self, other: Self) -> Self {
        Self::Is(self.into(), other.into())
    }

    pub fn over(&self, fold: Fold, each: Self) -> Self {
        Self::Over(fold, self.clone().into(), each.into())
    }
}

impl Feature {
    pub fn number(term: Term) -> Self {
        Self { term, is_a_test: false }
    }

    pub fn test(term: Term) -> Self {
        Self { term, is_a_test: true }
    }

    #[inline]
    pub fn value(&self, state: &State<'_>, option: i64) -> Option<i64> {
        self.term.value(state, option).map(|value| if self.is_a_test { (value != 0).into() } else { value })
    }
}
