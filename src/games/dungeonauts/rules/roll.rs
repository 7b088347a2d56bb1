//! The basic roll: 2d6 plus a modifier. The total falls in one of three bands: by default a strong hit on 10 or more, a
//! weak hit on 7 to 9, and otherwise a miss.

use std::ops::Index;

use crate::dice::Dice;
use crate::games::branchless::either;
use crate::games::dungeonauts::parameters::Rules;
use crate::params::words;

words! {
    pub enum Band { Strong, Weak, Miss }
}

/// A figure for each band.
#[derive(Clone, Copy)]
pub struct ByBand<T = i32>(pub [T; 3]);

impl<T> Index<Band> for ByBand<T> {
    type Output = T;

    #[inline]
    fn index(&self, band: Band) -> &T {
        &self.0[band as usize]
    }
}

impl Rules {
    #[inline]
    pub fn band(&self, total: i32) -> Band {
        let hit = either(total >= self.strong_on, Band::Strong, Band::Weak);
        either(total >= self.weak_on, hit, Band::Miss)
    }

    /// Makes a roll that is not a move, such as the debt roll. Returns its total and its band.
    #[inline]
    pub fn roll(&self, modifier: i32, dice: &mut impl Dice) -> (i32, Band) {
        let total = two_dice(dice) + modifier;
        (total, self.band(total))
    }
}

#[inline]
pub fn two_dice(dice: &mut impl Dice) -> i32 {
    let [first, second, _] = dice.up_to_three(6, 2);
    first + second
}

/// The random inputs of a move.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
// The alignment stops the compiler from packing this struct into a register, which it does with unpredictable branches.
#[repr(align(32))]
pub struct Throw {
    /// The total of the two dice.
    pub dice: i32,
    /// Whether the Financier made a suggestion and the player followed it.
    pub followed: bool,
    /// Whether the move uses a highlighted stat, on which a miss earns experience.
    pub highlighted: bool,
}

impl Throw {
    /// Rolls a move's inputs. `follows` is whether the player would follow a suggestion.
    #[inline]
    pub fn roll(rules: &Rules, follows: bool, dice: &mut impl Dice) -> Self {
        let [suggested, highlighted] = dice.chances([rules.suggestion_rate, rules.highlight_rate]);
        Self { dice: two_dice(dice), followed: suggested & follows, highlighted }
    }
}
