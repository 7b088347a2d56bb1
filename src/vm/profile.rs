//! What a few interpreted trials show about a game: how often each instruction runs and jumps, how long its loops run,
//! and what its lists hold. The compiler makes its guesses from this, so it may be wrong but never changes a result.

use super::bytecode::Address;

/// The most that some lists have been seen to hold.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Extent {
    pub longest: usize,
    /// The lowest and the highest item. They cross if there has been none.
    pub lowest: i64,
    pub highest: i64,
}

impl Extent {
    pub const NOTHING: Self = Self { longest: 0, lowest: i64::MAX, highest: i64::MIN };

    pub fn of(items: &[i64]) -> Self {
        let alone = |&item: &i64| Self { longest: items.len(), lowest: item, highest: item };
        items.iter().map(alone).fold(Self::NOTHING, Self::union)
    }

    pub fn union(self, other: Self) -> Self {
        Self {
            longest: self.longest.max(other.longest),
            lowest: self.lowest.min(other.lowest),
            highest: self.highest.max(other.highest),
        }
    }
}

/// What is expected of a branch.
#[derive(Clone, Copy)]
pub struct Likelihood {
    /// The probability that it is taken.
    pub chance: f32,
    /// The probability that a processor predicts it wrongly.
    pub misses: f32,
}

impl From<f32> for Likelihood {
    /// Of a branch that is taken at random with this probability.
    fn from(chance: f32) -> Self {
        Self { chance, misses: chance.min(1.0 - chance) }
    }
}

impl Likelihood {
    pub fn negated(self) -> Self {
        Self { chance: 1.0 - self.chance, ..self }
    }
}

/// Counts the outcomes of a branch, and how often a two-level predictor with local history gets them wrong. That tells
/// a branch which follows the dice from one which is taken as often, but in long runs or in a pattern.
#[derive(Clone, Default)]
pub struct Branch {
    pub runs: u32,
    pub taken: u32,
    misses: u32,
    /// The latest outcomes, and a saturating counter for each pattern of them.
    history: u8,
    counters: [i8; 16],
}

impl Branch {
    pub fn record(&mut self, is_taken: bool) {
        let counter = &mut self.counters[usize::from(self.history % 16)];
        self.misses += u32::from(*counter != 0 && (*counter > 0) != is_taken);
        *counter = (*counter + if is_taken { 1 } else { -1 }).clamp(-8, 8);
        self.history = self.history << 1 | u8::from(is_taken);
        (self.runs, self.taken) = (self.runs + 1, self.taken + u32::from(is_taken));
    }

    /// The estimates are never quite 0 or 1, and are a half if it never ran.
    pub fn likelihood(&self) -> Likelihood {
        let share = |times: u32| (times as f32 + 0.1) / (self.runs as f32 + 0.2);
        let at_random = Likelihood::from(share(self.taken));
        Likelihood { misses: at_random.misses.min(share(self.misses)), ..at_random }
    }
}

/// The counts for one instruction.
#[derive(Clone)]
pub struct Counts {
    /// How often it ran. It is taken if it goes anywhere but to the next instruction.
    pub branch: Branch,
    /// At the end of a `for` loop: the same for its first iteration alone, for its second, and so on.
    pub iterations: Vec<Branch>,
    /// The list that it has added to or changed, as it left that list.
    pub list: Extent,
    /// If it makes a list: the least and the greatest length that such a list has had when it was read.
    pub lengths: Option<(usize, usize)>,
    /// Whether compiled code has left out a slow path here, and a trial has then needed it.
    pub has_been_missed: bool,
}

impl Counts {
    pub fn is_reached(&self) -> bool {
        self.branch.runs > 0 || self.has_been_missed
    }
}

#[derive(Clone)]
pub struct Profile {
    pub trials: u64,
    /// The instructions that ran, in all the trials.
    pub steps: u64,
    /// By address.
    pub counts: Vec<Counts>,
}

impl Profile {
    /// The profile of no trials, in which every guess is as low as it can be.
    pub fn empty(instructions: usize) -> Self {
        let (branch, iterations) = Default::default();
        let counts = Counts { branch, iterations, list: Extent::NOTHING, lengths: None, has_been_missed: false };
        Self { trials: 0, steps: 0, counts: vec![counts; instructions] }
    }

    pub fn at(&self, at: Address) -> &Counts {
        &self.counts[at as usize]
    }

    /// How often this instruction runs, for each instruction that runs.
    pub fn frequency(&self, at: Address) -> f32 {
        self.at(at).branch.runs as f32 / self.steps.max(1) as f32
    }
}
