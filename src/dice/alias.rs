//! Draws a whole pool's result from one random word, by Walker's alias method.

pub struct AliasTable<T> {
    slots: Box<[Slot<T>]>,
}

/// An equal share of the probability, split between two outcomes.
#[derive(Clone, Copy)]
struct Slot<T> {
    /// Out of 2^32: how much of the slot belongs to the second outcome.
    cut: u32,
    outcomes: [T; 2],
}

const SLOT: f64 = (1u64 << 32) as f64;

impl<T: Copy> AliasTable<T> {
    /// A table that gives each outcome its probability to within 2^-32. There must be at least one.
    pub fn new(odds: &[(T, f64)]) -> Self {
        let size = odds.len();
        let outcome = |index: usize| odds[index].0;
        let mut mass: Vec<f64> = odds.iter().map(|(_, chance)| chance * size as f64).collect();
        let mut slots: Box<[_]> = (0..size).map(|i| Slot { cut: 0, outcomes: [outcome(i); 2] }).collect();
        let (mut light, mut heavy): (Vec<usize>, Vec<usize>) = (0..size).partition(|&i| mass[i] < 1.0);
        while let (Some(short), Some(&donor)) = (light.pop(), heavy.last()) {
            slots[short] =
                Slot { cut: (mass[short] * SLOT).round() as u32, outcomes: [outcome(donor), outcome(short)] };
            mass[donor] -= 1.0 - mass[short];
            if mass[donor] < 1.0 {
                light.extend(heavy.pop());
            }
        }
        Self { slots }
    }

    #[inline]
    pub fn draw(&self, bits: u64) -> T {
        let scaled = u128::from(bits) * self.slots.len() as u128;
        let (slot, within) = (&self.slots[(scaled >> 64) as usize], (scaled >> 32) as u32);
        std::hint::select_unpredictable(within < slot.cut, slot.outcomes[1], slot.outcomes[0])
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_outcome_holds_its_probability_to_two_to_the_minus_32() {
        for count in [1, 2, 3, 64, 1000] {
            let weights: Vec<f64> = (0..count).map(|i| 0.97f64.powi(i) * f64::from(1 + i % 7)).collect();
            let total: f64 = weights.iter().sum();
            let odds: Vec<_> = weights.iter().map(|weight| weight / total).enumerate().collect();
            let slots = AliasTable::new(&odds).slots;
            let mut held = vec![0.0; odds.len()];
            for slot in &slots {
                held[slot.outcomes[0]] += (1.0 - f64::from(slot.cut) / SLOT) / slots.len() as f64;
                held[slot.outcomes[1]] += f64::from(slot.cut) / SLOT / slots.len() as f64;
            }
            assert!(odds.iter().all(|&(outcome, p)| (held[outcome] - p).abs() <= 1.0 / SLOT));
        }
    }
}
