//! Rolls the dice that a built-in game's keys hold, such as `2d6+1`, and limits their size.

use std::convert::Infallible;

use smallvec::SmallVec;

use crate::dice::Dice;
use crate::error::{Error, Result};
use crate::language::data::{DiceSum, DiceTerm};
use crate::language::roll_style::Thrown;

const MAX_DICE: i64 = 60;
const LARGEST_NUMBER: i64 = 1000;
/// The cap on a roll's total, so that a game can add up a thousand rolls for each player in 32 bits.
const LARGEST_TOTAL: i64 = (MAX_DICE + 1) * LARGEST_NUMBER;

impl DiceSum {
    /// Checks that the number of dice, their faces and the largest total are within a built-in game's limits.
    pub fn check_size(&self) -> Result<()> {
        let largest_face = |it: &DiceTerm| {
            it.style.faces.iter().chain(&it.style.minimum).map(|face| face.saturating_abs()).fold(it.sides, i64::max)
        };
        let most = |it: &DiceTerm| largest_face(it).saturating_mul(it.count).saturating_mul(it.times.saturating_abs());
        let plus = self.plus.saturating_abs();
        let excess = if self.terms.iter().map(|it| it.count).sum::<i64>() > MAX_DICE {
            format!("it rolls more than the limit of {MAX_DICE} dice")
        } else if self.terms.iter().map(largest_face).fold(plus, i64::max) > LARGEST_NUMBER {
            "a die or a number in it is past the limit of 1,000".to_owned()
        } else if self.terms.iter().map(most).fold(plus, i64::saturating_add) > LARGEST_TOTAL {
            "it can come to more than the limit of 61,000".to_owned()
        } else {
            return Ok(());
        };
        Err(Error::new(excess))
    }

    /// Rolls the dice and returns the total. [`check_size`](Self::check_size) must have passed.
    #[inline]
    pub fn roll(&self, dice: &mut impl Dice) -> i32 {
        let total: i64 = self.terms.iter().map(|it| it.times * it.total(dice)).sum();
        (total + self.plus).clamp(-LARGEST_TOTAL, LARGEST_TOTAL) as i32
    }
}

impl DiceTerm {
    /// Rolls this term's dice, including any that exploding dice add, and sums those that are kept.
    #[inline]
    fn total(&self, dice: &mut impl Dice) -> i64 {
        if self.style.keep.is_none() && !self.style.adds_dice() {
            return (0..self.count).map(|_| self.one(dice).value).sum();
        }
        let (mut shown, mut count) = (SmallVec::<[i64; MAX_DICE as usize]>::new(), self.count as usize);
        while shown.len() < count {
            let thrown = self.one(dice);
            shown.push(thrown.value);
            count += usize::from(thrown.adds_a_die);
        }
        shown.sort_unstable_by(|a, b| b.cmp(a));
        shown[self.style.keep.map_or(0..count, |keep| keep.places(count, self.kept))].iter().sum()
    }

    #[inline]
    fn one(&self, dice: &mut impl Dice) -> Thrown {
        let Ok(thrown) = self.style.throw(self.sides, |_| Ok::<_, Infallible>(dice.roll(self.sides as u32).into()));
        thrown
    }
}
