//! Dice as rulebooks write them: `2d6+1`, `d4`, or a plain number.

use std::fmt;

use super::Dice;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Notation {
    pub dice: u32,
    pub sides: u32,
    pub plus: i32,
}

impl Notation {
    pub const MAX_DICE: u32 = 60;
    pub const MAX_NUMBER: u32 = 1000;

    /// Reads `NdS`, `NdS+K`, `NdS-K` or `K`, if it is within the limits.
    pub fn parse(text: &str) -> Option<Self> {
        let text = text.to_lowercase();
        let notation = match text.split_once('d') {
            None => Self { dice: 0, sides: 1, plus: text.trim().parse().ok()? },
            Some((dice, rest)) => {
                let dice =
                    if dice.trim().is_empty() { 1 } else { dice.trim().parse().ok().filter(|&dice| dice > 0)? };
                let (sides, plus) = rest.split_at(rest.find(['+', '-']).unwrap_or(rest.len()));
                let plus = match plus.split_at_checked(1) {
                    Some((sign, number)) => format!("{sign}{}", number.trim()).parse().ok()?,
                    None => 0,
                };
                Self { dice, sides: sides.trim().parse().ok()?, plus }
            }
        };
        let fits = notation.dice <= Self::MAX_DICE
            && (1..=Self::MAX_NUMBER).contains(&notation.sides)
            && notation.plus.unsigned_abs() <= Self::MAX_NUMBER;
        fits.then_some(notation)
    }

    #[inline]
    pub fn roll(self, dice: &mut impl Dice) -> i32 {
        (0..self.dice).map(|_| dice.roll(self.sides)).sum::<i32>() + self.plus
    }
}

impl fmt::Display for Notation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self { dice: 0, plus, .. } => write!(f, "{plus}"),
            Self { dice, sides, plus: 0 } => write!(f, "{dice}d{sides}"),
            Self { dice, sides, plus } => write!(f, "{dice}d{sides}{plus:+}"),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::dice::Scripted;

    #[test]
    fn reads_dice_as_people_write_them() {
        for (typed, meant) in [("1D6", "1d6"), ("d6", "1d6"), (" 2d4 + 1 ", "2d4+1"), ("3d6-2", "3d6-2"), ("-3", "-3")]
        {
            assert_eq!(Notation::parse(typed).unwrap().to_string(), meant);
        }
        for typed in ["", "d", "0d6", "1d0", "61d6", "1d1001", "1d6+", "1d6+-1", "1d6+1d4", "1d6 2", "1001", "six"] {
            assert_eq!(Notation::parse(typed), None, "{typed}");
        }
    }

    #[test]
    fn adds_up_the_dice_and_the_number() {
        assert_eq!(Notation::parse("2d6-1").unwrap().roll(&mut Scripted::new(&[3, 6])), 8);
    }
}
