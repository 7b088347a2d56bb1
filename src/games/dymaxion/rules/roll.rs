//! One d20 roll with advantages or disadvantages, its effect on the roller's flow, and how several rolls add up to an
//! attempt. Both modes use these rules.

use indexmap::IndexMap;

use crate::dice::Dice;
use crate::games::branchless::{either, only_if};
use crate::games::dymaxion::parameters::{FlowLasts, RollRules};

/// A roll's difficulty, and all its modifiers except flow.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Check {
    pub difficulty: i32,
    pub bonus: i32,
    /// Advantages less disadvantages.
    pub advantage: i32,
}

/// The dice of one roll, reduced to what the rules need.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Throw {
    /// The face that counts: the highest with advantage, and the lowest with disadvantage.
    pub kept: i32,
    /// How many of the dice beat the difficulty.
    pub beating: i32,
}

/// The roller's flow, after any spending.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Flow {
    pub held: i32,
    /// The flow that is added to the roll: all that is held, or none (see `rules.flow_lasts`).
    pub added: i32,
}

/// A finished roll: its inputs, its dice and its result.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Roll {
    pub check: Check,
    pub flow: Flow,
    pub throw: Throw,
    pub success: bool,
    pub earns_flow: bool,
    /// How much the roll takes off the attempt's resistance.
    pub progress: i32,
}

impl Check {
    /// The lowest face that beats the difficulty. A 1 never does, and a 20 always.
    #[inline]
    pub fn needs(self, flow: i32) -> i32 {
        (self.difficulty - self.bonus - flow).clamp(2, 20)
    }

    /// The better of two dice with an advantage, and the worse with a disadvantage.
    #[inline]
    fn keep(self, face: i32, other: i32) -> i32 {
        either(self.advantage > 0, face.max(other), face.min(other))
    }

    /// Rolls one d20, and one more for each net advantage or disadvantage.
    #[inline(always)]
    pub fn throw(self, flow: i32, dice: &mut impl Dice) -> Throw {
        let (needs, count) = (self.needs(flow), 1 + self.advantage.abs());
        // A die that was not rolled repeats the first, so it cannot change which face is kept.
        let [first, second, third] = dice.up_to_three(20, count);
        let beats = |face| i32::from(face >= needs);
        let throw = Throw {
            kept: self.keep(first, self.keep(second, third)),
            beating: beats(first) + only_if(count > 1, beats(second)) + only_if(count > 2, beats(third)),
        };
        (3..count).fold(throw, |throw, _| self.add_die(throw, dice.roll(20), flow))
    }

    #[inline]
    fn add_die(self, throw: Throw, face: i32, flow: i32) -> Throw {
        Throw { kept: self.keep(throw.kept, face), beating: throw.beating + i32::from(face >= self.needs(flow)) }
    }

    /// The exact probability distribution of [`Self::throw`], built up one die at a time.
    pub fn throws(self, flow: i32) -> IndexMap<Throw, f64> {
        let first_die = |face| Throw { kept: face, beating: i32::from(face >= self.needs(flow)) };
        let mut throws: IndexMap<_, _> = (1..=20).map(|face| (first_die(face), 0.05)).collect();
        for _ in 0..self.advantage.abs() {
            for (throw, chance) in std::mem::take(&mut throws) {
                (1..=20).for_each(|face| *throws.entry(self.add_die(throw, face, flow)).or_default() += chance / 20.0);
            }
        }
        throws
    }
}

impl RollRules {
    /// How much of the flow `held` is added to the next roll.
    #[inline]
    pub fn flow(&self, held: i32, has_just_gained: bool) -> Flow {
        Flow { held, added: only_if((self.flow_lasts == FlowLasts::UntilFailure) | has_just_gained, held) }
    }

    /// Works out a throw's success, whether it earns flow, and its progress.
    #[inline]
    pub fn resolve(&self, check: Check, flow: Flow, throw: Throw) -> Roll {
        let total = throw.kept + check.bonus + flow.added;
        let success = throw.kept >= check.needs(flow.added);
        let earns_flow = success & (total >= self.flow_on);
        let dice_that_count = if check.advantage > 0 { throw.beating } else { 1 };
        let is_outstanding = (throw.kept == 20) | (total >= self.extra_progress_on);
        let progress = only_if(success, dice_that_count + i32::from(is_outstanding));
        Roll { check, flow, throw, success, earns_flow, progress }
    }

    /// The roller's flow after a roll. A roll that earns flow adds `gain`, up to the cap. A failure resets flow to 0,
    /// whatever its total.
    #[inline]
    pub fn flow_after(&self, roll: &Roll, gain: i32) -> i32 {
        let flow = roll.flow.held + only_if(roll.earns_flow, gain);
        only_if(roll.success, flow.min(self.max_flow))
    }
}

impl Roll {
    #[inline]
    pub fn resets_flow(&self) -> bool {
        !self.success && self.flow.held > 0
    }
}

/// An attempt in progress: the resistance still to overcome, and how many more failed rolls will end it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Attempt {
    pub resistance: i32,
    pub failures_left: i32,
}

impl Attempt {
    #[inline]
    pub fn new(rules: &RollRules, resistance: i32) -> Self {
        Self { resistance, failures_left: if resistance > 1 { rules.prolonged_failures } else { 1 } }
    }

    /// Applies a roll to the attempt. Returns whether the attempt succeeded, or `None` if it needs another roll.
    #[inline]
    pub fn count(&mut self, roll: &Roll) -> Option<bool> {
        self.resistance -= roll.progress;
        self.failures_left -= i32::from(!roll.success);
        ((self.resistance <= 0) | (self.failures_left == 0)).then_some(roll.success)
    }
}
