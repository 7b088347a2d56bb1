//! One d20 roll, what it does to flow, and how rolls add up to an attempt. Both modes play these.

use std::fmt;

use crate::dice::Dice;
use crate::params::Sheet;
use crate::text;

/// The most flow that any scenario lets an explorer hold.
pub const FLOW_LIMIT: i32 = 20;

#[derive(Clone, Copy)]
pub struct RollRules {
    pub flow_on: i32,
    pub max_flow: i32,
    pub extra_progress_on: i32,
    pub prolonged_failures: i32,
    pub prices: Prices,
}

/// In flow.
#[derive(Clone, Copy)]
pub struct Prices {
    pub advantage: i32,
    pub assist: i32,
    pub heal: i32,
    pub auto: i32,
}

/// What a roll is up against, and all that helps it except flow.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Check {
    pub difficulty: i32,
    pub bonus: i32,
    /// Advantages less disadvantages.
    pub advantage: i32,
}

/// How the dice fell.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Throw {
    pub kept: i32,
    /// How many of them beat the difficulty.
    pub beating: i32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Roll {
    pub check: Check,
    /// Held at the time, after any spending.
    pub flow: i32,
    pub throw: Throw,
    pub success: bool,
    pub earns_flow: bool,
    pub progress: i32,
}

impl Check {
    /// The lowest face that beats the difficulty. A 1 never does, and a 20 always.
    #[inline]
    pub fn needs(self, flow: i32) -> i32 {
        (self.difficulty - self.bonus - flow).clamp(2, 20)
    }

    #[inline(always)]
    pub fn keep(self, face: i32, other: i32) -> i32 {
        std::hint::select_unpredictable(self.advantage > 0, face.max(other), face.min(other))
    }

    #[inline(always)]
    pub fn throw(self, flow: i32, dice: &mut impl Dice) -> Throw {
        let (needs, count) = (self.needs(flow), 1 + self.advantage.abs());
        let [first, second, third] = dice.up_to_three(20, count);
        let beats = |face, die| i32::from((face >= needs) & (die <= count));
        let mut throw = Throw {
            kept: self.keep(first, self.keep(second, third)),
            beating: beats(first, 1) + beats(second, 2) + beats(third, 3),
        };
        for die in 3..count {
            let face = dice.roll(20);
            throw = Throw { kept: self.keep(throw.kept, face), beating: throw.beating + beats(face, die) };
        }
        throw
    }
}

impl RollRules {
    pub fn read(is_crawl: bool, sheet: &mut Sheet<'_>) -> Self {
        let mut price = |used, name: &str, what: &str, default| {
            let (key, meaning) = (format!("rules.flow_prices.{name}"), format!("Flow that it costs to {what}"));
            sheet.used_if(used, |sheet| sheet.printed(&key, &meaning).whole(default, 0..=FLOW_LIMIT))
        };
        let prices = Prices {
            advantage: price(true, "advantage", "buy an advantage on one's own roll", 1),
            assist: price(is_crawl, "assist", "give another's roll a bonus", 1),
            heal: price(is_crawl, "heal", "heal every step of one curber", 3),
            auto: price(true, "auto", "succeed at a whole attempt without a roll", 5),
        };
        Self {
            flow_on: sheet.printed("rules.flow_on", "A success with this total or more gains flow").whole(20, 1..=100),
            max_flow: sheet
                .printed("rules.max_flow", "The most flow that an explorer can hold")
                .whole(5, 0..=FLOW_LIMIT),
            extra_progress_on: sheet
                .ruling(
                    "rules.extra_progress_on",
                    "A success with this total, or a natural 20, makes one more progress",
                )
                .whole(20, 1..=100),
            prolonged_failures: sheet
                .ruling("rules.prolonged_failures", "Failed rolls that fail an attempt with a resistance above 1")
                .whole(1, 1..=100),
            prices,
        }
    }

    #[inline(always)]
    pub fn resolve(&self, check: Check, flow: i32, throw: Throw) -> Roll {
        let (success, total) = (throw.kept >= check.needs(flow), throw.kept + check.bonus + flow);
        let progress = if check.advantage > 0 { throw.beating } else { 1 }
            + i32::from(throw.kept == 20 || total >= self.extra_progress_on);
        Roll {
            check,
            flow,
            throw,
            success,
            earns_flow: success && total >= self.flow_on,
            progress: progress * i32::from(success),
        }
    }

    /// The roller's flow after a roll, if earning it is worth `gain`. A failure resets it, whatever its total.
    #[inline(always)]
    pub fn flow_after(&self, roll: &Roll, gain: i32) -> i32 {
        (roll.flow + gain * i32::from(roll.earns_flow)).min(self.max_flow) * i32::from(roll.success)
    }
}

impl Roll {
    #[inline]
    pub fn resets_flow(&self) -> bool {
        !self.success && self.flow > 0
    }
}

/// What is left of an attempt.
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

    /// Counts a roll, and returns whether the attempt succeeded once it is over.
    #[inline(always)]
    pub fn count(&mut self, roll: &Roll) -> Option<bool> {
        self.resistance -= roll.progress;
        self.failures_left -= i32::from(!roll.success);
        ((self.resistance <= 0) | (self.failures_left == 0)).then_some(roll.success)
    }
}

/// As in `14 +3 +2 flow = 19 against 11, best of 2 dice: success`.
impl fmt::Display for Roll {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Check { difficulty, bonus, advantage } = self.check;
        let flow = if self.flow > 0 { format!(" +{} flow", self.flow) } else { String::new() };
        write!(
            f,
            "{} {bonus:+}{flow} = {} against {difficulty}",
            self.throw.kept,
            self.throw.kept + bonus + self.flow
        )?;
        if advantage != 0 {
            write!(
                f,
                ", {} of {}",
                if advantage > 0 { "best" } else { "worst" },
                text::count(1 + advantage.abs(), "die")
            )?;
        }
        f.write_str(match (self.success, self.earns_flow, self.resets_flow()) {
            (true, true, _) => ": success, and flow",
            (true, false, _) => ": success",
            (false, _, true) => ": failure, and the flow is lost",
            (false, _, false) => ": failure",
        })
    }
}
