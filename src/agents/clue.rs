//! Features: small expression trees over an observation and an option, and their evaluation. Each feature is also an
//! expression that a tactic could contain, such as `len(hand)` or `banked + pot`.

use super::eyes::Scene;
use crate::fraction;
use crate::vm::interpreter::index_of;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Clue {
    Number(i64),
    /// A word or a row, and a variable, by their places in the vocabulary.
    Label(usize),
    Variable(usize),
    /// The option that is being weighed.
    Option,
    /// The item in hand, within [`Over`](Self::Over).
    Item,
    Field(Box<Clue>, usize, String),
    At(Box<Clue>, Box<Clue>),
    Len(Box<Clue>),
    /// A fraction, as the nearest whole number of hundredths.
    Hundredths(Box<Clue>),
    /// A list, and what is taken of each item.
    Over(Fold, Box<Clue>, Box<Clue>),
    Is(Box<Clue>, Box<Clue>),
    IsPositive(Box<Clue>),
    Plus(Box<Clue>, Box<Clue>),
    Minus(Box<Clue>, Box<Clue>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, strum::Display)]
#[strum(serialize_all = "snake_case")]
pub enum Fold {
    Sum,
    Count,
    Min,
    Max,
}

/// A clue that comes to a number, or to true or false.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Fact {
    pub clue: Clue,
    pub is_a_test: bool,
}

impl Clue {
    /// The fraction itself, where this is its hundredths.
    pub fn in_its_own_units(&self) -> &Self {
        if let Self::Hundredths(fraction) = self { fraction } else { self }
    }
    /// `None` if a variable is out of sight, or there is no such record or item.
    #[inline]
    pub fn value(&self, scene: &Scene<'_>, option: i64) -> Option<i64> {
        self.within(scene, option, 0)
    }

    #[inline]
    fn within(&self, scene: &Scene<'_>, option: i64, item: i64) -> Option<i64> {
        match self {
            Self::Number(number) => Some(*number),
            Self::Label(label) => scene.labels[*label],
            Self::Variable(name) => scene.registers[*name].map(|register| scene.machine.get(register)),
            Self::Option => Some(option),
            Self::Item => Some(item),
            Self::Field(..)
            | Self::At(..)
            | Self::Len(_)
            | Self::Hundredths(_)
            | Self::Over(..)
            | Self::Is(..)
            | Self::IsPositive(_)
            | Self::Plus(..)
            | Self::Minus(..) => self.compound(scene, option, item),
        }
    }

    fn compound(&self, scene: &Scene<'_>, option: i64, item: i64) -> Option<i64> {
        let value = |clue: &Self| clue.within(scene, option, item);
        let items =
            |list: &Self| value(list).filter(|it| !scene.face_down.contains(it)).map(|list| scene.machine.items(list));
        match self {
            Self::Field(owner, field, _) => items(owner)?.get(*field).copied(),
            Self::At(list, position) => items(list)?.get(index_of(value(position)?)).copied(),
            Self::Len(list) => Some(scene.machine.items(value(list)?).len() as i64),
            Self::Over(fold, list, each) => {
                let mut values = items(list)?.iter().map(|&item| each.within(scene, option, item));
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

impl Fact {
    pub fn number(clue: Clue) -> Self {
        Self { clue, is_a_test: false }
    }

    pub fn test(clue: Clue) -> Self {
        Self { clue, is_a_test: true }
    }

    #[inline]
    pub fn value(&self, scene: &Scene<'_>, option: i64) -> Option<i64> {
        self.clue.value(scene, option).map(|value| if self.is_a_test { (value != 0).into() } else { value })
    }
}
