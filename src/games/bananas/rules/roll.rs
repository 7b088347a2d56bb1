//! Rolls a pool of dice one die at a time, and counts its successes and trouble. Simulation normally uses `pools`
//! instead, which samples the same distribution with one random number.

use super::trouble_list::ROWS;
use crate::dice::Dice;
use crate::games::bananas::parameters::DiceRules;
use crate::games::sets::small_set;

pub const MAX_BLUE: i32 = 60;

small_set! {
    /// A set of die faces, 1 to 6.
    pub struct Faces(u8);
}

/// The roller's condition, which decides the faces that succeed and the faces that make trouble.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Stance {
    Normal,
    Hindered,
    Banana,
}

pub const STANCES: [Stance; 3] = [Stance::Normal, Stance::Hindered, Stance::Banana];

/// The dice of one roll. Every roll also has one red die.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
// Padded to four bytes. `Pools::roll_slowly` takes the fields one by one, so that the hot path need not pack them.
#[repr(C, align(4))]
pub struct Pool {
    pub blue: u8,
    pub yellow: u8,
    pub stance: Stance,
}

/// The result of rolling a pool.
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
    /// Rolls the red die, the blue dice and the yellow dice, in that order. A die that explodes is followed at once by
    /// its extra die.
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

    /// Whether a red or blue die with this face makes trouble. Yellow dice never do.
    pub(super) fn makes_trouble(&self, face: i32, stance: Stance) -> bool {
        face <= self.trouble_on[stance as usize]
    }

    pub(super) fn succeeds(&self, face: i32, stance: Stance, cancelled: Faces) -> bool {
        face >= self.success_on[stance as usize] && !cancelled.contains(face as usize)
    }

    pub(super) fn explodes(&self, face: i32) -> bool {
        self.explode_on > 0 && face >= self.explode_on
    }

    /// The trouble, cut to `rules.max_trouble_per_roll` if that is set.
    pub(super) fn capped(&self, trouble: u8) -> u8 {
        if self.max_trouble > 0 { i32::from(trouble).min(self.max_trouble) as u8 } else { trouble }
    }

    /// The faces whose successes are cancelled by this cell of the Trouble List.
    pub(super) fn cancelled(&self, red: u8, trouble: u8) -> Faces {
        self.cancels[usize::from(red - 1)][usize::from(trouble).min(ROWS)]
    }
}
