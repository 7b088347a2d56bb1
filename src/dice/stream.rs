//! Reproducible random number streams: xoroshiro128++ generators, each seeded by hashing the user's seed, the trial
//! number and a stream number.
//!
//! A trial's rolls therefore do not depend on threads or on other trials, and variants of a scenario get common random
//! numbers.

use std::hint::select_unpredictable;

use rand::{Rng, SeedableRng};
use rand_xoshiro::Xoroshiro128PlusPlus;

use super::{Chance, Dice, OddsTable};

/// Odd multipliers that spread counters over 64 bits: the fractional parts of the golden ratio, √2 and √3.
pub const STRIDES: [u64; 3] = [0x9e37_79b9_7f4a_7c15, 0x6a09_e667_f3bc_c909, 0xbb67_ae85_84ca_a73b];

/// The steps of [`mix`], each a shift and a multiplier.
pub const MIXING: [(u32, u64); 3] = [(30, 0xbf58_476d_1ce4_e5b9), (27, 0x94d0_49bb_1331_11eb), (31, 1)];

/// The SplitMix64 finaliser: a bijection in which every input bit affects every output bit.
#[inline]
fn mix(word: u64) -> u64 {
    MIXING.into_iter().fold(word, |word, (shift, multiplier)| (word ^ (word >> shift)).wrapping_mul(multiplier))
}

#[inline]
fn generator([low, high]: [u64; 2]) -> Xoroshiro128PlusPlus {
    Xoroshiro128PlusPlus::from_seed((u128::from(high) << 64 | u128::from(low)).to_le_bytes())
}

/// A user's seed, hashed so that neighbouring seeds share no trials.
#[derive(Clone, Copy)]
pub struct Seed([u64; 2]);

impl Seed {
    pub fn new(seed: u64) -> Self {
        let first = mix(seed.wrapping_add(STRIDES[0]));
        Self([first, mix(first.wrapping_add(STRIDES[1]))])
    }

    /// The initial generator state for one stream of one trial. Each pair of trial and stream gets a different state.
    #[inline]
    fn state(self, trial: u64, stream_number: u64) -> [u64; 2] {
        let low = mix(self.0[0]
            .wrapping_add(trial.wrapping_mul(STRIDES[0]))
            .wrapping_add(stream_number.wrapping_mul(STRIDES[2])));
        let high = mix(self.0[1].wrapping_add(trial.wrapping_mul(STRIDES[1])).wrapping_add(stream_number));
        [low, high]
    }

    #[inline]
    fn stream(self, trial: u64, stream_number: u64) -> Stream {
        let [low, high] = self.state(trial, stream_number);
        Stream { generator: generator([low, high]), scene: low ^ high }
    }

    pub fn trial(self, trial: u64) -> Streams {
        Streams { seed: self, trial }
    }
}

/// The factory for one trial's streams. Scene `n` has stream `2n` for its dice and stream `2n + 1` for its agent.
#[derive(Clone, Copy)]
pub struct Streams {
    seed: Seed,
    trial: u64,
}

impl Streams {
    /// The dice for one scene, such as a challenge, a day or a week. Starting a fresh stream in each scene
    /// resynchronises the common random numbers of two variants that have rolled different numbers of dice.
    #[inline]
    pub fn scene(self, number: u32) -> Stream {
        self.seed.stream(self.trial, 2 * u64::from(number))
    }

    /// The initial state of scene 0's dice stream, or of its agent stream, for compiled code that has its own
    /// xoroshiro128++.
    #[inline]
    pub fn state(self, of_the_agent: bool) -> [u64; 2] {
        self.seed.state(self.trial, of_the_agent.into())
    }

    /// The stream for a policy's random choices in a scene. It is separate so that those choices never shift the game's
    /// dice.
    #[inline]
    pub fn agent_dice(self, number: u32) -> AgentDice {
        AgentDice { streams: self, number, stream: None }
    }
}

/// A stream that is seeded on first use, because most policies are deterministic.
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

#[derive(Clone, PartialEq)]
pub struct Stream {
    generator: Xoroshiro128PlusPlus,
    /// A SplitMix64 counter, from which each later scene of a game file is seeded.
    scene: u64,
}

impl Stream {
    #[inline]
    pub fn bits(&mut self) -> u64 {
        self.generator.next_u64()
    }

    /// A uniformly random number from 0 up to, but not including, 1.
    #[inline]
    pub fn fraction(&mut self) -> f32 {
        (self.bits() >> 40) as f32 / (1 << 24) as f32
    }
}

impl Dice for Stream {
    fn begin_scene(&mut self) {
        self.generator = generator([(); 2].map(|()| {
            self.scene = self.scene.wrapping_add(STRIDES[0]);
            mix(self.scene)
        }));
    }

    /// Maps one 64-bit word to a face by multiply-and-shift, with a bias below 2^-64 for each face. There is no
    /// rejection step, so every die uses exactly one word and variants stay synchronised. The mapping is monotonic: a
    /// word that rolls high on a d6 also rolls high on a d4.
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

    /// Takes all three dice from one word, as its leading digits in base `sides`, and does not branch on `count`.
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

    /// Uses half of one word for each draw, so each probability is exact to 2^-32.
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
