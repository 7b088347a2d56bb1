//! Rolling dice, one by one.

use super::messages::Trap;
use super::{Context, Machine, Observer};
use crate::dice::Dice;
use crate::language::limits::{DICE, SIDES};
use crate::language::roll_style::RollStyle;
use crate::language::tree::Arithmetic;
use crate::vm::bytecode::{Reading, TERM};

/// From 0 up to `count`, which is left out. `None` if that is no number of sides.
pub fn below(count: i64, dice: &mut impl Dice) -> Option<i64> {
    (1..=i64::from(i32::MAX)).contains(&count).then(|| i64::from(dice.roll(count as u32)) - 1)
}

pub fn chance(times: i64, out_of: i64, dice: &mut impl Dice) -> Result<bool, Trap> {
    if out_of <= 0 {
        return Err(Trap::OutOf(out_of));
    }
    Ok(dice.odds(times.clamp(0, out_of), out_of))
}

/// Up to so many faces are sorted as they fall.
const FEW: i64 = 8;

/// Highest first, and with no branch that the dice decide.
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
    /// `with` is the least face that is a hit, or the empty list that takes a pool.
    #[inline(always)]
    pub(super) fn roll<D: Dice, A, W: Observer>(
        &mut self,
        at: usize,
        [count, sides, kept, style, _]: [i64; TERM],
        reading: Reading,
        with: i64,
        table: &mut Context<'_, D, A, W>,
    ) -> Result<i64, Trap> {
        if !(0..=DICE).contains(&count) || !(1..=SIDES).contains(&sides) {
            return Err(Trap::Dice(count, sides));
        }
        let plain = (0..count).map(|_| i64::from(table.dice.roll(sides as u32)));
        match reading {
            Reading::Total if style == 0 && !W::LISTENS => Ok(plain.sum()),
            Reading::Hits if style == 0 && !W::LISTENS => Ok(plain.filter(|face| *face >= with).count() as i64),
            Reading::Pool if style == 0 && count <= FEW && !W::LISTENS => {
                let faces = self.heap.items_mut(with)?;
                plain.for_each(|face| insert_in_order(faces, face));
                Ok(with)
            }
            Reading::Unsorted if style == 0 && !W::LISTENS => {
                self.heap.items_mut(with)?.extend(plain);
                Ok(with)
            }
            _ => self.roll_in_full(at, [count, sides, kept, style], reading, with, table),
        }
    }

    #[inline(never)]
    fn roll_in_full<D: Dice, A, W: Observer>(
        &mut self,
        at: usize,
        [count, sides, kept, style]: [i64; 4],
        reading: Reading,
        with: i64,
        table: &mut Context<'_, D, A, W>,
    ) -> Result<i64, Trap> {
        self.throw(at, count, sides, &self.code.styles[style as usize], table)?;
        let thrown = table.observer.is_listening().then(|| self.faces.clone());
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
            Reading::Hits => self.faces[counted.clone()].iter().filter(|face| **face >= with).count() as i64,
            Reading::Pool | Reading::Unsorted => {
                self.heap.items_mut(with)?.extend_from_slice(&self.faces[counted.clone()]);
                with
            }
        };
        if let Some(thrown) = thrown {
            let kept = keep.map(|_| &self.faces[counted]);
            table.observer.tell(self.roll_in_words(at, [count, sides, style], &thrown, kept, reading, value));
        }
        Ok(value)
    }

    fn throw<D: Dice, A, W: Observer>(
        &mut self,
        at: usize,
        count: i64,
        sides: i64,
        style: &RollStyle,
        table: &mut Context<'_, D, A, W>,
    ) -> Result<(), Trap> {
        if style.is_unbounded() && count > 0 && style.never_ends(sides) {
            return Err(Trap::Endless);
        }
        self.faces.clear();
        let mut count = count;
        while (self.faces.len() as i64) < count {
            let thrown = style.throw(sides, |is_a_repeat| {
                if is_a_repeat {
                    self.count_passes(at, table.observer)?;
                }
                Ok(table.dice.roll(sides as u32).into())
            })?;
            self.faces.push(thrown.value);
            count += i64::from(thrown.adds_a_die);
            if count > DICE {
                return Err(Trap::Dice(count, sides));
            }
        }
        Ok(())
    }

    #[inline(never)]
    pub(super) fn roll_kept<D: Dice, A, W: Observer>(
        &mut self,
        at: usize,
        dice: i64,
        reading: Reading,
        with: i64,
        table: &mut Context<'_, D, A, W>,
    ) -> Result<i64, Trap> {
        let term = |machine: &Self, place: usize| machine.heap.items(dice).as_chunks::<TERM>().0.get(place).copied();
        if reading != Reading::Total {
            return match (term(self, 0), term(self, 1)) {
                (Some(only @ [_, 1..=SIDES, _, _, 1]), None) => self.roll(at, only, reading, with, table),
                (Some([0, 0, _, _, 0]), None) => self.roll(at, [0, 1, 0, 0, 1], reading, with, table),
                _ => Err(Trap::NoPool(dice)),
            };
        }
        let (mut total, mut place) = (0, 0);
        while let Some(term @ [count, sides, .., times]) = term(self, place) {
            let rolled = if (count, sides) == (0, 0) { 1 } else { self.roll(at, term, reading, with, table)? };
            total =
                add(total, rolled.checked_mul(times).ok_or(Trap::Arithmetic(rolled, Arithmetic::Multiply, times))?)?;
            place += 1;
        }
        if table.observer.is_listening() && place > 1 {
            table.observer.tell(format!("{} ({}): {total}", self.source(at), self.dice_in_words(dice)));
        }
        Ok(total)
    }
}
