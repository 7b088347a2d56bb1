//! One step of dynamic programming (a Bellman backup): the chance of winning before a roll, from the chances after each
//! of its results. Every size of the pile is computed at once. The expert and the exact solver both use this.

use crate::games::bananas::parameters::{Finish, Rules};
use crate::games::bananas::rules::party::Seat;
use crate::games::bananas::rules::position::Position;
use crate::games::bananas::rules::roll::Roll;
use crate::games::bananas::rules::turn::Ending;

/// The effect of a roll's red face and trouble, which does not depend on its successes.
pub struct Consequence {
    /// The position after the roll, except that its `pile` holds only the stones that the Trouble List has just added.
    pub after: Position,
    pub ends_round: bool,
    /// Whether the challenge goes on if stones are left.
    pub survives: bool,
    /// Whether the challenge is won if the roll empties the pile.
    pub can_win: bool,
}

impl Consequence {
    /// Finds the consequence by playing the turn twice: with no successes, and with enough to empty the pile.
    pub fn of(rules: &Rules, position: &Position, seat: Seat, red: u8, trouble: u8) -> Self {
        let play = |kept| {
            let mut after = Position { pile: 1, ..*position };
            let turn = after.resolve(rules, seat, Roll { red, trouble, successes: 0, kept }, &mut ());
            (after, turn)
        };
        let ((after, turn), (_, emptying)) = (play(0), play(u8::MAX));
        Self {
            after: Position { pile: after.pile - 1, ..after },
            ends_round: turn.ends_round,
            survives: turn.ending.is_none(),
            can_win: emptying.ending == Some(Ending::Won),
        }
    }

    /// Pairs this consequence with `chances`: the chance of winning from the next turn on, indexed by the stones left.
    #[inline]
    pub fn followed_by<'a>(&self, chances: &'a [f64]) -> Continuation<'a> {
        Continuation {
            stones_added: self.after.pile as usize,
            win: f64::from(u8::from(self.can_win)),
            otherwise: chances,
        }
    }
}

/// The continuation value of a [`Consequence`]: the chance of winning after it, for any number of stones left.
#[derive(Clone, Copy, Default)]
pub struct Continuation<'a> {
    stones_added: usize,
    /// The value if the roll empties the pile: 1 or 0.
    win: f64,
    /// The value otherwise, indexed by the stones left. Beyond the end of the slice, the value is 0.
    otherwise: &'a [f64],
}

/// Sets `values[pile]` to the chance of winning by rolling a pool with these `odds`, for each pile from `least` up.
#[inline]
pub fn expected_values<'a>(
    rules: &Rules,
    odds: &[(Roll, f64)],
    continuation: impl Fn(Roll) -> Continuation<'a>,
    least: usize,
    values: &mut [f64],
) {
    values[least..].fill(0.0);
    let end = values.len();
    for &(roll, chance) in odds {
        let (continuation, kept) = (continuation(roll), usize::from(roll.kept));
        // Piles below `outright` are won before any trouble counts. Piles below `emptied` are emptied by the roll.
        let outright =
            if rules.finish == Finish::WinFirst { (usize::from(roll.successes) + 1).clamp(least, end) } else { least };
        let emptied = (kept + 1).saturating_sub(continuation.stones_added).clamp(outright, end);
        values[least..outright].iter_mut().for_each(|value| *value += chance);
        values[outright..emptied].iter_mut().for_each(|value| *value += chance * continuation.win);
        if let Some(later) =
            (emptied + continuation.stones_added).checked_sub(kept).and_then(|left| continuation.otherwise.get(left..))
        {
            values[emptied..].iter_mut().zip(later).for_each(|(value, later)| *value += chance * later);
        }
    }
}

/// Drops the rolls that are certain to lose because their trouble exceeds `room`. `odds` must be sorted by trouble.
pub fn without_certain_losses<'a>(rules: &Rules, odds: &'a [(Roll, f64)], room: i32) -> &'a [(Roll, f64)] {
    let is_hopeful = |(roll, _): &(Roll, f64)| rules.finish != Finish::TroubleFirst || i32::from(roll.trouble) <= room;
    &odds[..odds.partition_point(is_hopeful)]
}
