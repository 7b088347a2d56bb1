//! The equations of one cycle of positions, from each of which play leaves it sooner or later.
//!
//! Each position in turn is expressed by those after it. No chance is ever subtracted from 1, so a rare way out costs
//! no digits. Where that would take too much room, the cycle is gone round until nothing is left in it.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::{Effort, Refusal};
use crate::engine::Control;

/// What may be left in a cycle that is gone round.
const NEGLIGIBLE: f64 = 1e-14;

/// Rows of a place and a number.
#[derive(Default)]
struct Rows {
    entries: Vec<(u32, f64)>,
    ends: Vec<usize>,
}

impl Rows {
    #[inline]
    fn get(&self, row: usize) -> &[(u32, f64)] {
        &self.entries[row.checked_sub(1).map_or(0, |before| self.ends[before])..self.ends[row]]
    }

    #[inline]
    fn times(&self, row: usize, values: &[f64]) -> f64 {
        self.get(row).iter().map(|&(place, share)| share * values[place as usize]).sum()
    }

    #[inline]
    fn spread(&self, row: usize, amount: f64, values: &mut [f64]) {
        self.get(row).iter().for_each(|&(place, share)| values[place as usize] += share * amount);
    }

    fn close(&mut self) {
        self.ends.push(self.entries.len());
    }

    fn clear(&mut self) {
        self.entries.clear();
        self.ends.clear();
    }
}

pub struct Equations<'a> {
    /// For each position: its chances of going to the others, and of leaving.
    within: Rows,
    exits: Vec<f64>,
    /// Once eliminated: its ways through earlier positions, where it goes among later ones, and its chance of getting
    /// to any of those or out before it comes back.
    earlier: Rows,
    later: Rows,
    escapes: Vec<f64>,
    control: &'a Control,
    effort: Effort,
    /// Products, for all cycles together.
    work_left: u64,
}

impl<'a> Equations<'a> {
    pub fn new(effort: Effort, control: &'a Control) -> Self {
        let (within, exits, earlier, later, escapes) = Default::default();
        Self { within, exits, earlier, later, escapes, control, effort, work_left: (100 * effort.work()).min(20 << 30) }
    }

    /// Takes each position's ways, by their chances and the places that they lead to within the cycle.
    pub fn set<W: Iterator<Item = (Option<usize>, f64)>>(
        &mut self,
        positions: impl Iterator<Item = W>,
    ) -> Result<(), Refusal> {
        self.within.clear();
        self.exits.clear();
        for ways in positions {
            let mut exit = 0.0;
            for (place, chance) in ways {
                match place {
                    Some(place) => self.within.entries.push((place as u32, chance)),
                    None => exit += chance,
                }
            }
            self.within.close();
            self.exits.push(exit);
        }
        self.eliminate()
    }

    fn spend(&mut self, work: usize) -> Result<(), Refusal> {
        let tangled = || Refusal::TooLarge("it can go round among too many positions, for too long".into());
        self.work_left = self.work_left.checked_sub(work as u64).ok_or_else(tangled)?;
        Ok(self.control.go_on()?)
    }

    /// Stops short if it runs out of room.
    fn eliminate(&mut self) -> Result<(), Refusal> {
        self.earlier.clear();
        self.later.clear();
        self.escapes.clear();
        let count = self.exits.len();
        let (mut row, mut open, mut exits) = (vec![0.0; count], BinaryHeap::new(), Vec::with_capacity(count));
        let (room, mut patience) = (self.effort.bytes() / 200, self.work_left / 8);
        for own in 0..count {
            let mut add = |open: &mut BinaryHeap<_>, row: &mut [f64], ways: &[(u32, f64)], share: f64| {
                patience = patience.saturating_sub(ways.len() as u64);
                for &(place, chance) in ways {
                    open.extend((row[place as usize] == 0.0).then_some(Reverse(place)));
                    row[place as usize] += (share * chance).max(f64::MIN_POSITIVE);
                }
            };
            add(&mut open, &mut row, self.within.get(own), 1.0);
            let (mut exit, first) = (self.exits[own], self.later.entries.len());
            while let Some(Reverse(place)) = open.pop() {
                let share = std::mem::take(&mut row[place as usize]);
                if (place as usize) < own {
                    add(&mut open, &mut row, self.later.get(place as usize), share);
                    exit += share * exits[place as usize];
                    self.earlier.entries.push((place, share));
                } else if place as usize > own {
                    self.later.entries.push((place, share));
                }
            }
            let onward = &mut self.later.entries[first..];
            let escape = exit + onward.iter().map(|(_, share)| share).sum::<f64>();
            onward.iter_mut().for_each(|(_, share)| *share /= escape);
            self.earlier.close();
            self.later.close();
            exits.push(exit / escape);
            if escape < 1e-200 {
                return Err(Refusal::TooLarge("it can go round for longer than can be counted".into()));
            } else if self.earlier.entries.len() + self.later.entries.len() > room || patience == 0 {
                break;
            }
            self.escapes.push(escape);
            self.control.go_on()?;
        }
        self.spend((self.work_left / 8 - patience) as usize + 10 * count)
    }

    fn is_eliminated(&self) -> bool {
        self.escapes.len() == self.exits.len()
    }

    /// From what each position gains in one step, to what it gains in all.
    pub fn look_ahead(&mut self, values: &mut [f64]) -> Result<(), Refusal> {
        let all = 0..values.len();
        if self.is_eliminated() {
            all.clone().for_each(|it| values[it] = (values[it] + self.earlier.times(it, values)) / self.escapes[it]);
            all.rev().for_each(|it| values[it] += self.later.times(it, values));
            return Ok(());
        }
        let (gains, mut staying) = (values.to_vec(), vec![1.0; values.len()]);
        while staying.iter().any(|chance| *chance > NEGLIGIBLE) {
            self.spend(2 * self.within.entries.len())?;
            for it in all.clone() {
                (values[it], staying[it]) =
                    (gains[it] + self.within.times(it, values), self.within.times(it, &staying));
            }
        }
        Ok(())
    }

    /// From the chance of entering at each position, to how often play is there.
    pub fn count_visits(&mut self, visits: &mut [f64]) -> Result<(), Refusal> {
        let all = 0..visits.len();
        if self.is_eliminated() {
            all.clone().for_each(|it| self.later.spread(it, visits[it], visits));
            for it in all.rev() {
                visits[it] /= self.escapes[it];
                self.earlier.spread(it, visits[it], visits);
            }
            return self.spend(self.earlier.entries.len() + self.later.entries.len());
        }
        let (mut inside, entered) = (visits.to_vec(), visits.iter().sum::<f64>());
        visits.fill(0.0);
        while inside.iter().sum::<f64>() > NEGLIGIBLE * entered {
            self.spend(self.within.entries.len())?;
            for it in all.clone().rev() {
                let here = std::mem::take(&mut inside[it]);
                visits[it] += here;
                self.within.spread(it, here, &mut inside);
            }
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::dice::{Dice, Seed};

    #[test]
    fn going_round_a_cycle_comes_to_the_same_as_eliminating_it() {
        const PLACES: usize = 40;
        let (mut dice, control) = (Seed::new(1).trial(0).scene(0), Control::default());
        let mut equations = Equations::new(Effort::Quick, &control);
        let ways = |place: usize| {
            [(Some((place + 1) % PLACES), 0.5), (Some(dice.pick(PLACES)), 0.4), ((place > 5).then_some(place), 0.1)]
        };
        assert!(equations.set((0..PLACES).map(ways).map(IntoIterator::into_iter)).is_ok() && equations.is_eliminated());
        let solved = |equations: &mut Equations<'_>| {
            let mut both = [(); 2].map(|()| (0..PLACES).map(|place| (place % 3) as f64).collect::<Vec<_>>());
            assert!(equations.look_ahead(&mut both[0]).and(equations.count_visits(&mut both[1])).is_ok());
            both.concat()
        };
        let eliminated = solved(&mut equations);
        equations.escapes.clear();
        assert!(
            eliminated.iter().zip(solved(&mut equations)).all(|(one, other)| *one > 1.0 && (one - other).abs() < 1e-9)
        );
    }
}
