//! An employee, and the rules for making a move (2d6 plus modifiers), earning experience and advancing a level. Both
//! modes use these rules.

use super::event::{Event, Log};
use super::player::Player;
use super::roll::{Band, Throw};
use crate::games::branchless::only_if;
use crate::games::dungeonauts::parameters::Rules;
use crate::params::words;

words! {
    /// What an employee takes on gaining a level. `Other` stands for the advancements that have no effect here.
    pub enum Advance { Heal, Stat, Raise, Retire, Other }

    pub enum Job { Manager, Hacker, Dungeonaut }

    /// What a roll is for. Only `Gig`, `Customs` and `Sale` are moves, which can earn experience. `Debt` and `Jobs` are
    /// plain rolls of 2d6, and `Headhunting` has its own dice.
    pub enum Purpose { Debt, Jobs, Gig, Customs, Sale, Headhunting }
}

pub const ADVANCES: usize = Advance::Other as usize + 1;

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
    /// The weeks of notice left to serve, or 0 if the employee has not given notice.
    pub notice: i32,
    /// Will die gloriously instead of taking the next injury.
    pub is_retiring: bool,
}

/// The result of a move.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Move {
    pub throw: Throw,
    pub total: i32,
    pub band: Band,
    pub marks_xp: bool,
    pub levels_up: bool,
}

impl Employee {
    pub fn new(rules: &Rules) -> Self {
        Self { stat: rules.party.stat, ..Self::default() }
    }

    /// Makes a move at the situation's `modifier`, and takes any advancement that it earns.
    #[inline(always)]
    pub fn make_move(
        &mut self,
        rules: &Rules,
        player: &impl Player,
        (seat, purpose): (Seat, Purpose),
        modifier: i32,
        throw: Throw,
        log: &mut impl Log,
    ) -> Move {
        let bonus = only_if(throw.followed, rules.suggestion_bonus);
        let total = throw.dice + self.stat - self.injuries + modifier + bonus;
        let band = rules.band(total);
        let marks_xp = (band == Band::Strong) & throw.followed | (band == Band::Miss) & throw.highlighted;
        self.xp += only_if(marks_xp, 1);
        let made = Move { throw, total, band, marks_xp, levels_up: self.xp == rules.xp_per_level };
        log.tell(Event::Moved { seat, purpose, made });
        if made.levels_up {
            let advance = self.advance(rules, player, job(seat));
            log.tell(Event::Advanced { seat, level: self.level, advance });
        }
        made
    }

    #[inline(never)]
    fn advance(&mut self, rules: &Rules, player: &impl Player, job: Job) -> Advance {
        let applies = |advance| match advance {
            Advance::Heal => self.injuries > 0,
            Advance::Stat => self.stat < rules.max_stat,
            Advance::Retire => job == Job::Dungeonaut && !self.is_retiring,
            Advance::Raise | Advance::Other => true,
        };
        let advance = player.advancement(applies);
        match advance {
            Advance::Heal => self.injuries -= 1,
            Advance::Stat => self.stat += 1,
            Advance::Raise => self.raises += 1,
            Advance::Retire => self.is_retiring = true,
            Advance::Other => {}
        }
        (self.xp, self.level) = (0, self.level + 1);
        advance
    }
}
