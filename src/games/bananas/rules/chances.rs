//! Computes the exact probability distribution of a pool's roll, by convolving the distributions of its dice.
//!
//! The red face and the number of blue dice that make trouble decide which faces are cancelled, so each such pair is
//! computed separately. Faces are judged by the same functions that `roll` uses.

use super::roll::{Faces, Pool, Roll, STANCES, Stance};
use crate::games::bananas::parameters::DiceRules;

impl DiceRules {
    /// Every result of a pool with its probability, in order of trouble.
    pub fn odds(&self, pool: Pool) -> Vec<(Roll, f64)> {
        let mut odds = indexmap::IndexMap::<Roll, f64>::new();
        for (red, troubled_blue) in (1..=6).flat_map(|red| (0..=pool.blue).map(move |troubled| (red, troubled))) {
            let trouble = self.capped(troubled_blue + u8::from(self.makes_trouble(red.into(), pool.stance)));
            let die = |shows: &dyn Fn(i32) -> bool| self.die(pool.stance, self.cancelled(red, trouble), shows);
            let orders = statrs::function::factorial::binomial(pool.blue.into(), troubled_blue.into());
            let distribution = Distribution::no_dice()
                .convolve(&die(&|face| face == i32::from(red)), 1)
                .convolve(&die(&|face| self.makes_trouble(face, pool.stance)), troubled_blue)
                .convolve(&die(&|face| !self.makes_trouble(face, pool.stance)), pool.blue - troubled_blue)
                .convolve(&die(&|_| true), pool.yellow);
            for (kept, lost, chance) in distribution.outcomes() {
                *odds.entry(Roll { red, trouble, successes: (kept + lost) as u8, kept: kept as u8 }).or_default() +=
                    orders * chance;
            }
        }
        odds.sorted_by(|a, _, b, _| a.trouble.cmp(&b.trouble)).collect()
    }

    /// An upper bound on the trouble of a roll with this red face and `blue` blue dice.
    pub fn most_trouble(&self, red: u8, blue: i32) -> u8 {
        let can_make_trouble = |face| u8::from(STANCES.into_iter().any(|stance| self.makes_trouble(face, stance)));
        self.capped(can_make_trouble(red.into()) + can_make_trouble(1) * blue as u8)
    }

    /// Roughly the mean trouble of a pool: the mean without a cap, cut to the cap.
    pub fn usual_trouble(&self, pool: Pool) -> f64 {
        f64::from(self.capped(pool.blue + 1))
            .min(f64::from(pool.blue + 1) * f64::from(self.trouble_on[pool.stance as usize]) / 6.0)
    }

    /// The outcomes of one die and its extra die if it explodes, as (successes kept, successes cancelled, probability).
    /// Only faces for which `shows` is true are included, so the probabilities may sum to less than 1.
    fn die(&self, stance: Stance, cancelled: Faces, shows: &dyn Fn(i32) -> bool) -> Vec<(usize, usize, f64)> {
        let worth = |face| {
            let kept = usize::from(self.succeeds(face, stance, cancelled));
            (kept, usize::from(self.succeeds(face, stance, Faces::NONE)) - kept)
        };
        let mut chances = [[0.0; 3]; 3];
        for (face, extra) in
            (1..=6).filter(|&face| shows(face)).flat_map(|face| (1..=6).map(move |extra| (face, extra)))
        {
            let (own, added) = (worth(face), if self.explodes(face) { worth(extra) } else { (0, 0) });
            chances[own.0 + added.0][own.1 + added.1] += 1.0 / 36.0;
        }
        Distribution { width: 3, chances: chances.concat() }.outcomes().collect()
    }
}

/// A joint distribution, as a row-major matrix: successes kept (rows) by successes cancelled (columns).
struct Distribution {
    width: usize,
    chances: Vec<f64>,
}

impl Distribution {
    /// The distribution of no dice: no successes, with probability 1.
    fn no_dice() -> Self {
        Self { width: 1, chances: vec![1.0] }
    }

    /// The distribution after adding `count` independent copies of a die.
    fn convolve(self, die: &[(usize, usize, f64)], count: u8) -> Self {
        let (most_kept, most_lost) = die.iter().fold((0, 0), |most, side| (side.0.max(most.0), side.1.max(most.1)));
        (0..count).fold(self, |before, _| {
            let width = before.width + most_lost;
            let mut chances = vec![0.0; (before.chances.len() / before.width + most_kept) * width];
            for (kept, lost, chance) in before.outcomes() {
                for (more_kept, more_lost, side) in die {
                    chances[(kept + more_kept) * width + lost + more_lost] += chance * side;
                }
            }
            Self { width, chances }
        })
    }

    /// Each possible (successes kept, successes cancelled, probability).
    fn outcomes(&self) -> impl Iterator<Item = (usize, usize, f64)> {
        let possible = self.chances.iter().enumerate().filter(|(_, chance)| **chance > 0.0);
        possible.map(|(index, chance)| (index / self.width, index % self.width, *chance))
    }
}
