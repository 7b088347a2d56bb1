//! Looking one roll ahead, for all sizes of the pile at once. The expert and the solver both build on this.

use crate::games::bananas::parameters::{Finish, Rules};
use crate::games::bananas::rules::party::Seat;
use crate::games::bananas::rules::position::Position;
use crate::games::bananas::rules::roll::Roll;
use crate::games::bananas::rules::turn::Ending;

/// What a red face and an amount of trouble do, whatever the successes.
pub struct Consequence {
    /// Its pile is the stones that the Trouble List has just added.
    pub after: Position,
    pub ends_round: bool,
    /// Whether the challenge goes on if stones are left.
    pub survives: bool,
    /// Whether it is won if none are.
    pub can_win: bool,
}

impl Consequence {
    /// Finds out by playing the turn: once with no successes, and once with plenty.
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

    /// `chances` are those of winning from the next turn on, by the stones left.
    #[inline]
    pub fn followed_by<'a>(&self, chances: &'a [f64]) -> Sequel<'a> {
        Sequel { stones_added: self.after.pile as usize, win: f64::from(u8::from(self.can_win)), otherwise: chances }
    }
}

/// What a [`Consequence`] is worth.
#[derive(Clone, Copy, Default)]
pub struct Sequel<'a> {
    stones_added: usize,
    /// If the pile is emptied.
    win: f64,
    /// By the stones left. Past its end the challenge is as good as lost.
    otherwise: &'a [f64],
}

/// Sets `values[pile]` to what rolling a pool with these odds is worth, for each pile from `least` up.
#[inline]
pub fn weigh<'a>(
    rules: &Rules,
    odds: &[(Roll, f64)],
    sequel: impl Fn(Roll) -> Sequel<'a>,
    least: usize,
    values: &mut [f64],
) {
    values[least..].fill(0.0);
    let end = values.len();
    for &(roll, chance) in odds {
        let (sequel, kept) = (sequel(roll), usize::from(roll.kept));
        let outright =
            if rules.finish == Finish::WinFirst { (usize::from(roll.successes) + 1).clamp(least, end) } else { least };
        let emptied = (kept + 1).saturating_sub(sequel.stones_added).clamp(outright, end);
        values[least..outright].iter_mut().for_each(|value| *value += chance);
        values[outright..emptied].iter_mut().for_each(|value| *value += chance * sequel.win);
        if let Some(later) =
            (emptied + sequel.stones_added).checked_sub(kept).and_then(|left| sequel.otherwise.get(left..))
        {
            values[emptied..].iter_mut().zip(later).for_each(|(value, later)| *value += chance * later);
        }
    }
}

/// The start of `odds`, which are in order of trouble, that is not lost for certain with so much room under the limit.
pub fn hopeful<'a>(rules: &Rules, odds: &'a [(Roll, f64)], room: i32) -> &'a [(Roll, f64)] {
    let is_hopeful = |(roll, _): &(Roll, f64)| rules.finish != Finish::TroubleFirst || i32::from(roll.trouble) <= room;
    &odds[..odds.partition_point(is_hopeful)]
}
