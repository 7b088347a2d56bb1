//! The novice.

use crate::dice::{Chance, Dice};
use crate::games::bananas::rules::party::Seat;
use crate::games::bananas::rules::position::Position;
use crate::games::bananas::rules::turn::Choice;

pub const MOST_BLUE: i32 = 4;

/// Grabs a handful of dice, sometimes forgets the item, and uses the banana when the mood takes them.
#[inline]
pub fn choose(position: &Position, seat: Seat, agent_dice: &mut impl Dice) -> Choice {
    let best = Choice::best_of(&position.party.gear[seat]);
    let [forgets, banana] = agent_dice.chances([Chance::new(0.2), Chance::new(0.15)]);
    Choice {
        item_rank: if forgets { 0 } else { best.item_rank },
        blue: agent_dice.roll(MOST_BLUE as u32),
        banana,
        ..best
    }
}
