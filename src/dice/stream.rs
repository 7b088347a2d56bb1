//! Random streams that depend on the seed and the trial's number alone.

use std::hint::select_unpredictable;

use rand::{Rng, SeedableRng};
use rand_xoshiro::Xoroshiro128PlusPlus;

use super::{Chance, Dice, OddsTable};

/// The fractional parts of the golden ratio and of √2 and √3: odd, and unrelated to each other.
const STRIDES: [u64; 3] = [0x9e37_79b9_7f4a_7c15, 0x6a09_e667_f3bc_c909, 0xbb67_ae85_84ca_a73b];

/// The SplitMix64 finaliser: a bijection in which every input bit affects every output bit.
#[inline]
fn mix(mut word: u64) -> u64 {
    word = (word ^ (word >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    word = (word ^ (word >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
    word ^ (word >> 31)
}

/// A user's seed, hashed so that neighbouring seeds share no trials.
#[derive(Clone, Copy)]
pub struct Seed([u64; 2]);

impl Seed {
    pub fn new(seed: u64) -> Self {
        let first = mix(seed.wrapping_add(STRIDES[0]));
        Self([first, mix(first.wrapping_add(STRIDES[1]))])
    }

    /// The generator's state for one use within one trial. No two (trial, use) pairs of a seed share one.
    #[inline]
    fn state(self, trial: u64, purpose: u64) -> [u64; 2] {
        let low =
            mix(self.0[0].wrapping_add(trial.wrapping_mul(STRIDES[0])).wrapping_add(purpose.wrapping_mul(STRIDES[2])));
        let high = mix(self.0[1].wrapping_add(trial.wrapping_mul(STRIDES[1])).wrapping_add(purpose));
        [low, high]
    }

    #[inline]
    fn stream(self, trial: u64, purpose: u64) -> Stream {
        let [low, high] = self.state(trial, purpose);
        Stream(Xoroshiro128PlusPlus::from_seed((u128::from(high) << 64 | u128::from(low)).to_le_bytes()))
    }

    pub fn trial(self, trial: u64) -> Streams {
        Streams { seed: self, trial }
    }
}

/// Where one trial gets its randomness.
#[derive(Clone, Copy)]
pub struct Streams {
    seed: Seed,
    trial: u64,
}

impl Streams {
    /// The dice for one scene: a challenge, a day, a week. A fresh stream for each scene brings two variants' dice
    /// back into step after they have rolled different numbers of them.
    #[inline]
    pub fn scene(self, number: u32) -> Stream {
        self.seed.stream(self.trial, 2 * u64::from(number))
    }

    /// Where the first scene's dice and its agent's start, for code that has its own xoroshiro128++.
    #[cfg(feature = "compiler")]
    #[inline]
    pub fn state(self, of_the_agent: bool) -> [u64; 2] {
        self.seed.state(self.trial, of_the_agent.into())
    }

    /// A policy's own random choices during a scene, which never shift the dice.
    #[inline]
    pub fn agent_dice(self, number: u32) -> AgentDice {
        AgentDice { streams: self, number, stream: None }
    }
}

/// A stream that is seeded only if it is used, as most policies leave nothing to chance.
pub struct AgentDice {
    streams: Streams,
    number: u32,
    stream: Option<Stream>,
}

impl AgentDice {
    #[inline]
    fn stream(&mut self) -> &mut Stream {
        let Streams { seed, trial } = self.streams;
        self.stream.get_or_insert_with(|| seed.stream(trial, 2 * u64::from(self.number) + 1))
    }
}

impl Dice for AgentDice {
    #[inline]
    fn roll(&mut self, sides: u32) -> i32 {
        self.stream().roll(sides)
    }

    #[inline]
    fn chance(&mut self, probability: Chance) -> bool {
        self.stream().chance(probability)
    }
}

#[derive(Clone)]
pub struct Stream(Xoroshiro128PlusPlus);

impl Stream {
    #[inline]
    pub fn bits(&mut self) -> u64 {
        self.0.next_u64()
    }
}

impl Dice for Stream {
    /// Scales a 64-bit word, which is even to 2^-64 per face, and takes one word for any die, so that variants stay
    /// in step and a high roll on a d6 is a high roll on a d4.
    #[inline]
    fn roll(&mut self, sides: u32) -> i32 {
        ((u128::from(self.bits()) * u128::from(sides)) >> 64) as i32 + 1
    }

    #[inline]
    fn chance(&mut self, probability: Chance) -> bool {
        self.bits() >> (64 - Chance::BITS) < probability.0
    }

    #[inline]
    fn row_of(&mut self, table: &OddsTable) -> usize {
        table.row_for(self.bits())
    }

    /// Reads the dice as the leading digits of one word, and does not branch on how many are wanted.
    #[inline(always)]
    fn up_to_three(&mut self, sides: u32, count: i32) -> [i32; 3] {
        let mut fraction = self.bits();
        let [first, second, third] = [(); 3].map(|()| {
            let scaled = u128::from(fraction) * u128::from(sides);
            fraction = scaled as u64;
            (scaled >> 64) as i32 + 1
        });
        [first, select_unpredictable(count > 1, second, first), select_unpredictable(count > 2, third, first)]
    }

    /// Gives each half a word, which is exact to 2^-32.
    #[inline(always)]
    fn chances(&mut self, [first, second]: [Chance; 2]) -> [bool; 2] {
        let bits = self.bits();
        [bits >> 32 < first.0 >> (Chance::BITS - 32), bits & 0xffff_ffff < second.0 >> (Chance::BITS - 32)]
    }
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use super::*;

    #[test]
    fn seeds_trials_and_scenes_all_start_differently() {
        let mut seen = HashSet::new();
        for streams in (40..45).flat_map(|seed| (0..500).map(move |trial| Seed::new(seed).trial(trial))) {
            for scene in 0..10 {
                assert!(
                    seen.insert(streams.scene(scene).bits()) && seen.insert(streams.agent_dice(scene).stream().bits())
                );
            }
        }
    }

    #[test]
    fn first_dice_of_neighbouring_trials_are_even_and_independent() {
        let first_die = |trial| Seed::new(1).trial(trial).scene(0).pick(6);
        let mut pairs = [0.0; 36];
        for trial in 0..360_000 {
            pairs[6 * first_die(2 * trial) + first_die(2 * trial + 1)] += 1.0;
        }
        let chi_squared: f64 = pairs.iter().map(|seen| (seen - 10_000.0) * (seen - 10_000.0) / 10_000.0).sum();
        assert!(chi_squared < 66.6, "{chi_squared} is beyond the 99.9th percentile at 35 degrees of freedom");
    }

    #[test]
    fn three_dice_and_two_chances_from_one_word_are_even_and_independent() {
        let (mut dice, mut seen) = (Seed::new(1).trial(0).scene(0), [0.0; 32]);
        for _ in 0..320_000 {
            let (faces, chances) = (dice.up_to_three(20, 3), dice.chances([Chance::new(0.5); 2]));
            seen[faces
                .map(|face| face % 2 == 0)
                .into_iter()
                .chain(chances)
                .fold(0, |cell, bit| 2 * cell + usize::from(bit))] += 1.0;
        }
        let chi_squared: f64 = seen.iter().map(|seen| (seen - 10_000.0) * (seen - 10_000.0) / 10_000.0).sum();
        assert!(chi_squared < 61.1, "{chi_squared} is beyond the 99.9th percentile at 31 degrees of freedom");
    }

    #[test]
    fn chances_of_zero_and_one_are_certain() {
        let mut dice = Seed::new(1).trial(0).scene(0);
        assert!((0..1000).all(|_| dice.chance(Chance::new(1.0)) && !dice.chance(Chance::new(0.0))));
    }
}
