//! Interprets rolls by throwing each die. Plain dice have fast paths. The general path handles rerolls, explosions,
//! kept dice and narration.

use super::messages::Trap;
use super::{Context, Machine, Observer};
use crate::dice::Dice;
use crate::language::limits::{DICE, SIDES};
use crate::language::operators::Arithmetic;
use crate::language::roll_style::RollStyle;
use crate::vm::bytecode::{Reading, TERM};

/// A uniformly random number in `0..count`. `None` if `count` is not between 1 and `i32::MAX`.
pub fn uniform_below(count: i64, dice: &mut impl Dice) -> Option<i64> {
    (1..=i64::from(i32::MAX)).contains(&count).then(|| i64::from(dice.roll(count as u32)) - 1)
}

/// Returns true with probability `times / out_of`.
pub fn chance(times: i64, out_of: i64, dice: &mut impl Dice) -> Result<bool, Trap> {
    if out_of <= 0 {
        return Err(Trap::OutOf(out_of));
    }
    Ok(dice.odds(times.clamp(0, out_of), out_of))
}

/// A pool of up to this many dice is insertion-sorted as it is rolled.
const SMALL_POOL: i64 = 8;

/// Inserts a face into a list that is sorted highest first. It is branchless, as branches on random faces mispredict.
#[inline]
fn insert_in_order(faces: &mut Vec<i64>, mut face: i64) {
    for higher in faces.iter_mut() {
        (*higher, face) = (face.max(*higher), face.min(*higher));
    }
    faces.push(face);
}

fn add(total: i64, more: i64) -> Result<i64, Trap> {
    total.checked_add(more).ok_or(Trap::Arithmetic(total, Arithmetic::Add, more))
}

impl<const N: usize> Machine<'_, N> {
    /// Rolls one term, ignoring its factor, and returns the total, the number of hits or the pool's list. `threshold_or_list` is the
    /// lowest face that is a hit or, for a pool, the empty list that takes the faces.
    #[inline(always)]
    pub(super) fn roll<D: Dice, A, W: Observer>(
        &mut self,
        at: usize,
        [count, sides, kept, style, _]: [i64; TERM],
        reading: Reading,
        threshold_or_list: i64,
        context: &mut Context<'_, D, A, W>,
    ) -> Result<i64, Trap> {
        if !(0..=DICE).contains(&count) || !(1..=SIDES).contains(&sides) {
            return Err(Trap::Dice(count, sides));
        }
        let plain = (0..count).map(|_| i64::from(context.dice.roll(sides as u32)));
        match reading {
            Reading::Total if style == 0 && !W::LISTENS => Ok(plain.sum()),
            Reading::Hits if style == 0 && !W::LISTENS => {
                Ok(plain.filter(|face| *face >= threshold_or_list).count() as i64)
            }
            Reading::Pool if style == 0 && count <= SMALL_POOL && !W::LISTENS => {
                let faces = self.heap.items_mut(threshold_or_list)?;
                plain.for_each(|face| insert_in_order(faces, face));
                Ok(threshold_or_list)
            }
            Reading::Unsorted if style == 0 && !W::LISTENS => {
                self.heap.items_mut(threshold_or_list)?.extend(plain);
                Ok(threshold_or_list)
            }
            Reading::Total | Reading::Hits | Reading::Pool | Reading::Unsorted => {
                self.roll_general(at, [count, sides, kept, style], reading, threshold_or_list, context)
            }
        }
    }

    /// The general path of [`Self::roll`], for any style of dice and for narration.
    #[inline(never)]
    fn roll_general<D: Dice, A, W: Observer>(
        &mut self,
        at: usize,
        [count, sides, kept, style]: [i64; 4],
        reading: Reading,
        threshold_or_list: i64,
        context: &mut Context<'_, D, A, W>,
    ) -> Result<i64, Trap> {
        self.throw(at, count, sides, &self.code.styles[style as usize], context)?;
        let thrown = context.observer.is_listening().then(|| self.faces.clone());
        let keep = self.code.styles[style as usize].keep;
        if keep.is_some() || reading == Reading::Pool {
            self.faces.sort_unstable_by(|a, b| b.cmp(a));
        }
        if kept < 0 {
            return Err(Trap::Negative(kept));
        }
        let counted = keep.map_or(0..self.faces.len(), |keep| keep.places(self.faces.len(), kept));
        let value = match reading {
            Reading::Total => self.faces[counted.clone()].iter().try_fold(0, |total, face| add(total, *face))?,
            Reading::Hits => {
                self.faces[counted.clone()].iter().filter(|face| **face >= threshold_or_list).count() as i64
            }
            Reading::Pool | Reading::Unsorted => {
                self.heap.items_mut(threshold_or_list)?.extend_from_slice(&self.faces[counted.clone()]);
                threshold_or_list
            }
        };
        if let Some(thrown) = thrown {
            let kept = keep.map(|_| &self.faces[counted]);
            context.observer.tell(self.roll_in_words(at, [count, sides, style], &thrown, kept, reading, value));
        }
        Ok(value)
    }

    /// Throws the dice into `self.faces`, with their rerolls and explosions. Each repeated throw counts as a loop
    /// iteration.
    fn throw<D: Dice, A, W: Observer>(
        &mut self,
        at: usize,
        count: i64,
        sides: i64,
        style: &RollStyle,
        context: &mut Context<'_, D, A, W>,
    ) -> Result<(), Trap> {
        if style.is_unbounded() && count > 0 && style.never_ends(sides) {
            return Err(Trap::Endless);
        }
        self.faces.clear();
        let mut count = count;
        while (self.faces.len() as i64) < count {
            let thrown = style.throw(sides, |is_a_repeat| {
                if is_a_repeat {
                    self.count_iteration(at, context.observer)?;
                }
                Ok(context.dice.roll(sides as u32).into())
            })?;
            self.faces.push(thrown.value);
            count += i64::from(thrown.adds_a_die);
            if count > DICE {
                return Err(Trap::Dice(count, sides));
            }
        }
        Ok(())
    }

    /// Rolls a stored dice value, which is a list of terms. A total may have any number of terms, but hits and pools
    /// need exactly one.
    #[inline(never)]
    pub(super) fn roll_stored<D: Dice, A, W: Observer>(
        &mut self,
        at: usize,
        dice: i64,
        reading: Reading,
        threshold_or_list: i64,
        context: &mut Context<'_, D, A, W>,
    ) -> Result<i64, Trap> {
        let term = |machine: &Self, index: usize| machine.heap.items(dice).as_chunks::<TERM>().0.get(index).copied();
        if reading != Reading::Total {
            return match (term(self, 0), term(self, 1)) {
                (Some(only @ [_, 1..=SIDES, _, _, 1]), None) => {
                    self.roll(at, only, reading, threshold_or_list, context)
                }
                // `dice(0)` is an empty pool.
                (Some([0, 0, _, _, 0]), None) => self.roll(at, [0, 1, 0, 0, 1], reading, threshold_or_list, context),
                _ => Err(Trap::NoPool(dice)),
            };
        }
        let (mut total, mut index) = (0, 0);
        while let Some(term @ [count, sides, .., times]) = term(self, index) {
            // No dice with no sides encodes a constant, which is its factor.
            let rolled =
                if (count, sides) == (0, 0) { 1 } else { self.roll(at, term, reading, threshold_or_list, context)? };
            total =
                add(total, rolled.checked_mul(times).ok_or(Trap::Arithmetic(rolled, Arithmetic::Multiply, times))?)?;
            index += 1;
        }
        if context.observer.is_listening() && index > 1 {
            context.observer.tell(format!("{} ({}): {total}", self.source(at), self.dice_in_words(dice)));
        }
        Ok(total)
    }
}
