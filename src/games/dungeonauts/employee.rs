//! An employee, a move, and advancement. Both modes play these.

use std::hint::select_unpredictable;

use super::event::{Event, Log};
use super::policy::{Advance, Plan};
use super::rules::{Band, Rules};
use crate::dice::Dice;
use crate::params::words;

words! {
    pub enum Job { Manager, Hacker, Dungeonaut }

    /// The first two are rolls but not moves, and the last is neither.
    pub enum Purpose { Debt, Jobs, Gig, Customs, Sale, Headhunting }
}

/// A place on the staff: the manager, the hacker, and then the dungeonauts.
pub type Seat = usize;
pub const MANAGER: Seat = 0;
pub const HACKER: Seat = 1;

#[inline]
pub fn job(seat: Seat) -> Job {
    match seat {
        MANAGER => Job::Manager,
        HACKER => Job::Hacker,
        _ => Job::Dungeonaut,
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Employee {
    pub stat: i32,
    pub injuries: i32,
    pub xp: i32,
    pub level: i32,
    pub raises: i32,
    /// Weeks left to serve; 0 for one who has not given notice.
    pub notice: i32,
    /// Will die gloriously instead of taking the next injury.
    pub is_retiring: bool,
}

/// All that chance and whim decide about a move.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
// Too large to be packed into a register, which the compiler does with branches that no processor can predict.
#[repr(align(32))]
pub struct Throw {
    pub dice: i32,
    pub followed: bool,
    pub highlighted: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Move {
    pub throw: Throw,
    pub total: i32,
    pub band: Band,
    pub marks_xp: bool,
    pub levels_up: bool,
}

#[inline(always)]
pub fn two_dice(dice: &mut impl Dice) -> i32 {
    let [first, second, _] = dice.up_to_three(6, 2);
    first + second
}

impl Throw {
    #[inline(always)]
    pub fn roll(rules: &Rules, follows: bool, dice: &mut impl Dice) -> Self {
        let [suggested, highlighted] = dice.chances([rules.suggestion_rate, rules.highlight_rate]);
        Self { dice: two_dice(dice), followed: suggested & follows, highlighted }
    }
}

impl Employee {
    pub fn new(rules: &Rules) -> Self {
        Self { stat: rules.stat, ..Self::default() }
    }

    /// Makes a move at the situation's `modifier`, and takes any advancement that it earns.
    #[inline(always)]
    pub fn make_move(
        &mut self,
        (rules, plan): (&Rules, &Plan),
        (seat, purpose): (Seat, Purpose),
        modifier: i32,
        throw: Throw,
        log: &mut impl Log,
    ) -> Move {
        let bonus = select_unpredictable(throw.followed, rules.suggestion_bonus, 0);
        let total = throw.dice + self.stat - self.injuries + modifier + bonus;
        let band = rules.band(total);
        // A strong hit on a suggestion, or a miss on a highlighted stat: a bit for each band, read without a branch.
        let marks_xp = (u8::from(throw.followed) << Band::Strong as u8
            | u8::from(throw.highlighted) << Band::Miss as u8)
            >> band as u8
            & 1
            == 1;
        self.xp += i32::from(marks_xp);
        let made = Move { throw, total, band, marks_xp, levels_up: self.xp == rules.xp_per_level };
        log.tell(Event::Moved { seat, purpose, made });
        if made.levels_up {
            let advance = self.advance(rules, plan, job(seat));
            log.tell(Event::Advanced { seat, level: self.level, advance });
        }
        made
    }

    #[inline(never)]
    fn advance(&mut self, rules: &Rules, plan: &Plan, job: Job) -> Advance {
        let applies = |advance: &Advance| match advance {
            Advance::Heal => self.injuries > 0,
            Advance::Stat => self.stat < rules.max_stat,
            Advance::Retire => job == Job::Dungeonaut && !self.is_retiring,
            Advance::Raise | Advance::Other => true,
        };
        let advance = plan.advance.into_iter().find(applies).unwrap_or(Advance::Other);
        self.injuries -= i32::from(advance == Advance::Heal);
        self.stat += i32::from(advance == Advance::Stat);
        self.raises += i32::from(advance == Advance::Raise);
        self.is_retiring |= advance == Advance::Retire;
        (self.xp, self.level) = (0, self.level + 1);
        advance
    }
}
