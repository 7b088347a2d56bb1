//! Two dice, and the three bands that they fall in.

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

    /// A roll that is not a move: its total, and its band.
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

/// All that is settled before a move is resolved.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
// Too large to be packed into a register, which the compiler does with branches that no processor can predict.
#[repr(align(32))]
pub struct Throw {
    pub dice: i32,
    pub followed: bool,
    pub highlighted: bool,
}

impl Throw {
    #[inline]
    pub fn roll(rules: &Rules, follows: bool, dice: &mut impl Dice) -> Self {
        let [suggested, highlighted] = dice.chances([rules.suggestion_rate, rules.highlight_rate]);
        Self { dice: two_dice(dice), followed: suggested & follows, highlighted }
    }
}
