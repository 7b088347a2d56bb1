//! Samples a discrete distribution, such as the result of a whole dice pool, in constant time from one random 64-bit
//! word, by Walker's alias method.

pub struct AliasTable<T> {
    slots: Box<[Slot<T>]>,
}

/// One of the table's equally likely slots, split between two outcomes: the alias, and then the slot's own.
#[derive(Clone, Copy)]
struct Slot<T> {
    /// The probability of the second outcome within this slot, in units of 2^-32.
    threshold: u32,
    outcomes: [T; 2],
}

const SLOT: f64 = (1u64 << 32) as f64;

impl<T: Copy> AliasTable<T> {
    /// Builds the table by Vose's algorithm. Each outcome gets its probability to within 2^-32. `odds` must not be
    /// empty.
    pub fn new(odds: &[(T, f64)]) -> Self {
        let size = odds.len();
        let outcome = |index: usize| odds[index].0;
        let mut mass: Vec<f64> = odds.iter().map(|(_, chance)| chance * size as f64).collect();
        let mut slots: Box<[_]> = (0..size).map(|i| Slot { threshold: 0, outcomes: [outcome(i); 2] }).collect();
        let (mut small, mut large): (Vec<usize>, Vec<usize>) = (0..size).partition(|&i| mass[i] < 1.0);
        while let (Some(short), Some(&donor)) = (small.pop(), large.last()) {
            slots[short] =
                Slot { threshold: (mass[short] * SLOT).round() as u32, outcomes: [outcome(donor), outcome(short)] };
            mass[donor] -= 1.0 - mass[short];
            if mass[donor] < 1.0 {
                small.extend(large.pop());
            }
        }
        Self { slots }
    }

    /// Maps a uniformly random word to an outcome.
    #[inline]
    pub fn draw(&self, bits: u64) -> T {
        let scaled = u128::from(bits) * self.slots.len() as u128;
        let (slot, within) = (&self.slots[(scaled >> 64) as usize], (scaled >> 32) as u32);
        std::hint::select_unpredictable(within < slot.threshold, slot.outcomes[1], slot.outcomes[0])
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
                held[slot.outcomes[0]] += (1.0 - f64::from(slot.threshold) / SLOT) / slots.len() as f64;
                held[slot.outcomes[1]] += f64::from(slot.threshold) / SLOT / slots.len() as f64;
            }
            assert!(odds.iter().all(|&(outcome, p)| (held[outcome] - p).abs() <= 1.0 / SLOT));
        }
    }
}
