//! Solves the linear equations of one cycle of positions, which is an absorbing Markov chain. With transition matrix
//! `Q`, the values `v` satisfy `(I - Q) v = rewards`, and the expected visits satisfy the transposed system.
//!
//! The method is sparse Gaussian elimination (LU factorisation), in the Grassmann-Taksar-Heyman form: each pivot is a
//! sum of probabilities, and never `1 - p`, so a rare exit loses no precision. If the factors would take too much
//! memory or work, Gauss-Seidel iteration is used instead.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::{Effort, Refusal};
use crate::engine::Control;

/// Iteration stops when the probability of still being in the cycle is no more than this.
const NEGLIGIBLE: f64 = 1e-14;

/// A matrix in compressed sparse row form. An entry is a column and a value.
#[derive(Default)]
struct SparseRows {
    entries: Vec<(u32, f64)>,
    ends: Vec<usize>,
}

impl SparseRows {
    #[inline]
    fn get(&self, row: usize) -> &[(u32, f64)] {
        &self.entries[row.checked_sub(1).map_or(0, |before| self.ends[before])..self.ends[row]]
    }

    /// The dot product of a row with `values`.
    #[inline]
    fn dot(&self, row: usize, values: &[f64]) -> f64 {
        self.get(row).iter().map(|&(place, share)| share * values[place as usize]).sum()
    }

    /// Adds `amount` times a row to `values`.
    #[inline]
    fn add_scaled(&self, row: usize, amount: f64, values: &mut [f64]) {
        self.get(row).iter().for_each(|&(place, share)| values[place as usize] += share * amount);
    }

    /// Ends the current row.
    fn close(&mut self) {
        self.ends.push(self.entries.len());
    }

    fn clear(&mut self) {
        self.entries.clear();
        self.ends.clear();
    }
}

pub struct Equations<'a> {
    /// The matrix `Q`: the probabilities of going from each position to each position in the cycle.
    transitions: SparseRows,
    /// Each position's probability of leaving the cycle in one step.
    exits: Vec<f64>,
    /// The lower triangular factor: each position's weights on the positions that were eliminated before it.
    lower: SparseRows,
    /// The upper triangular factor: each position's probabilities of going on to later positions, divided by its pivot.
    upper: SparseRows,
    /// Each position's probability of reaching a later position, or leaving the cycle, before it returns to itself.
    pivots: Vec<f64>,
    control: &'a Control,
    effort: Effort,
    /// The remaining budget of multiplications, which all cycles share.
    work_left: u64,
}

impl<'a> Equations<'a> {
    pub fn new(effort: Effort, control: &'a Control) -> Self {
        let (transitions, exits, lower, upper, pivots) = Default::default();
        Self {
            transitions,
            exits,
            lower,
            upper,
            pivots,
            control,
            effort,
            work_left: (100 * effort.work()).min(20 << 30),
        }
    }

    /// Loads a cycle and factorises it. Each item of `positions` lists one position's transitions, as the target's
    /// index within the cycle (`None` if it is outside) and the probability.
    pub fn set<W: Iterator<Item = (Option<usize>, f64)>>(
        &mut self,
        positions: impl Iterator<Item = W>,
    ) -> Result<(), Refusal> {
        self.transitions.clear();
        self.exits.clear();
        for ways in positions {
            let mut exit = 0.0;
            for (place, chance) in ways {
                match place {
                    Some(place) => self.transitions.entries.push((place as u32, chance)),
                    None => exit += chance,
                }
            }
            self.transitions.close();
            self.exits.push(exit);
        }
        self.eliminate()
    }

    /// Charges `work` to the budget. Fails if the budget has run out, or the command has been stopped.
    fn spend(&mut self, work: usize) -> Result<(), Refusal> {
        let too_large = || Refusal::TooLarge("it can go round among too many positions, for too long".into());
        self.work_left = self.work_left.checked_sub(work as u64).ok_or_else(too_large)?;
        Ok(self.control.check_stopped()?)
    }

    /// Factorises the matrix, row by row. If the factors outgrow their share of the memory or the work, it stops early,
    /// and [`is_eliminated`](Self::is_eliminated) is false.
    fn eliminate(&mut self) -> Result<(), Refusal> {
        self.lower.clear();
        self.upper.clear();
        self.pivots.clear();
        let count = self.exits.len();
        let (mut row, mut non_zero, mut exits) = (vec![0.0; count], BinaryHeap::new(), Vec::with_capacity(count));
        let (room, mut budget) = (self.effort.bytes() / 200, self.work_left / 8);
        for own in 0..count {
            let mut add = |non_zero: &mut BinaryHeap<_>, row: &mut [f64], ways: &[(u32, f64)], share: f64| {
                budget = budget.saturating_sub(ways.len() as u64);
                for &(place, chance) in ways {
                    non_zero.extend((row[place as usize] == 0.0).then_some(Reverse(place)));
                    row[place as usize] += (share * chance).max(f64::MIN_POSITIVE);
                }
            };
            add(&mut non_zero, &mut row, self.transitions.get(own), 1.0);
            let (mut exit, first) = (self.exits[own], self.upper.entries.len());
            while let Some(Reverse(place)) = non_zero.pop() {
                let share = std::mem::take(&mut row[place as usize]);
                if (place as usize) < own {
                    add(&mut non_zero, &mut row, self.upper.get(place as usize), share);
                    exit += share * exits[place as usize];
                    self.lower.entries.push((place, share));
                } else if place as usize > own {
                    self.upper.entries.push((place, share));
                }
            }
            let onward = &mut self.upper.entries[first..];
            let pivot = exit + onward.iter().map(|(_, share)| share).sum::<f64>();
            onward.iter_mut().for_each(|(_, share)| *share /= pivot);
            self.lower.close();
            self.upper.close();
            exits.push(exit / pivot);
            if pivot < 1e-200 {
                return Err(Refusal::TooLarge("it can go round for longer than can be counted".into()));
            } else if self.lower.entries.len() + self.upper.entries.len() > room || budget == 0 {
                break;
            }
            self.pivots.push(pivot);
            self.control.check_stopped()?;
        }
        self.spend((self.work_left / 8 - budget) as usize + 10 * count)
    }

    fn is_eliminated(&self) -> bool {
        self.pivots.len() == self.exits.len()
    }

    /// Solves for the values, in place: takes each position's expected reward in one step, and leaves its expected
    /// total.
    pub fn solve_values(&mut self, values: &mut [f64]) -> Result<(), Refusal> {
        let all = 0..values.len();
        if self.is_eliminated() {
            all.clone().for_each(|it| values[it] = (values[it] + self.lower.dot(it, values)) / self.pivots[it]);
            all.rev().for_each(|it| values[it] += self.upper.dot(it, values));
            return Ok(());
        }
        let (gains, mut staying) = (values.to_vec(), vec![1.0; values.len()]);
        while staying.iter().any(|chance| *chance > NEGLIGIBLE) {
            self.spend(2 * self.transitions.entries.len())?;
            for it in all.clone() {
                (values[it], staying[it]) =
                    (gains[it] + self.transitions.dot(it, values), self.transitions.dot(it, &staying));
            }
        }
        Ok(())
    }

    /// Solves the transposed system, in place: takes the probability of entering the cycle at each position, and leaves
    /// the expected number of visits to each.
    pub fn count_visits(&mut self, visits: &mut [f64]) -> Result<(), Refusal> {
        let all = 0..visits.len();
        if self.is_eliminated() {
            all.clone().for_each(|it| self.upper.add_scaled(it, visits[it], visits));
            for it in all.rev() {
                visits[it] /= self.pivots[it];
                self.lower.add_scaled(it, visits[it], visits);
            }
            return self.spend(self.lower.entries.len() + self.upper.entries.len());
        }
        let (mut inside, entered) = (visits.to_vec(), visits.iter().sum::<f64>());
        visits.fill(0.0);
        while inside.iter().sum::<f64>() > NEGLIGIBLE * entered {
            self.spend(self.transitions.entries.len())?;
            for it in all.clone().rev() {
                let here = std::mem::take(&mut inside[it]);
                visits[it] += here;
                self.transitions.add_scaled(it, here, &mut inside);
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
            assert!(equations.solve_values(&mut both[0]).and(equations.count_visits(&mut both[1])).is_ok());
            both.concat()
        };
        let eliminated = solved(&mut equations);
        equations.pivots.clear();
        assert!(
            eliminated.iter().zip(solved(&mut equations)).all(|(one, other)| *one > 1.0 && (one - other).abs() < 1e-9)
        );
    }
}
