//! Rolling a pool die by die, as at the table. In bulk, `pools` draws the same results from their exact odds.

use super::trouble_list::ROWS;
use crate::dice::Dice;
use crate::games::bananas::parameters::DiceRules;
use crate::games::sets::small_set;

pub const MAX_BLUE: i32 = 60;

small_set! {
    /// Some of a die's faces, 1 to 6.
    pub struct Faces(u8);
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Stance {
    Normal,
    Hindered,
    Banana,
}

pub const STANCES: [Stance; 3] = [Stance::Normal, Stance::Hindered, Stance::Banana];

/// The dice in a player's hand, beside the one red.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
// Filled up to a word, and passed to the slow path field by field, so that the hot path need not pack it.
#[repr(C, align(4))]
pub struct Pool {
    pub blue: u8,
    pub yellow: u8,
    pub stance: Stance,
}

/// What a roll came to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[repr(align(4))]
pub struct Roll {
    pub red: u8,
    pub trouble: u8,
    pub successes: u8,
    /// The successes that the roll's own cell of the Trouble List does not cancel.
    pub kept: u8,
}

impl DiceRules {
    /// Rolls the red die, the blue dice and the yellow dice in that order, each followed by the die that it adds.
    pub fn roll(&self, Pool { blue, yellow, stance }: Pool, dice: &mut impl Dice) -> Roll {
        let mut showing = [0; 7];
        let mut throw = || {
            let face = dice.roll(6);
            showing[face as usize] += 1;
            if self.explodes(face) {
                showing[dice.roll(6) as usize] += 1;
            }
            face
        };

        let red = throw();
        let mut trouble = u8::from(self.makes_trouble(red, stance));
        for _ in 0..blue {
            trouble += u8::from(self.makes_trouble(throw(), stance));
        }
        for _ in 0..yellow {
            throw();
        }

        let (red, trouble) = (red as u8, self.capped(trouble));
        let successes = |cancelled| {
            (1..=6).filter(|&face| self.succeeds(face, stance, cancelled)).map(|face| showing[face as usize]).sum()
        };
        Roll { red, trouble, successes: successes(Faces::NONE), kept: successes(self.cancelled(red, trouble)) }
    }

    /// For a red or a blue die.
    pub(super) fn makes_trouble(&self, face: i32, stance: Stance) -> bool {
        face <= self.trouble_on[stance as usize]
    }

    pub(super) fn succeeds(&self, face: i32, stance: Stance, cancelled: Faces) -> bool {
        face >= self.success_on[stance as usize] && !cancelled.contains(face as usize)
    }

    pub(super) fn explodes(&self, face: i32) -> bool {
        self.explode_on > 0 && face >= self.explode_on
    }

    pub(super) fn capped(&self, trouble: u8) -> u8 {
        if self.max_trouble > 0 { i32::from(trouble).min(self.max_trouble) as u8 } else { trouble }
    }

    pub(super) fn cancelled(&self, red: u8, trouble: u8) -> Faces {
        self.cancels[usize::from(red - 1)][usize::from(trouble).min(ROWS)]
    }
}
