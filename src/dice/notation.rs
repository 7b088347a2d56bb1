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
    fn adds_up_the_dice_and_the_number() {
        assert_eq!(Notation { dice: 2, sides: 6, plus: -1 }.roll(&mut Scripted::new(&[3, 6])), 8);
    }
}
