//! The novice agent: a careless player whose choices are partly random.

use crate::dice::{Chance, Dice};
use crate::games::bananas::rules::party::Seat;
use crate::games::bananas::rules::position::Position;
use crate::games::bananas::rules::turn::Choice;

pub const MOST_BLUE: i32 = 4;

/// Takes 1 to 4 blue dice at random, forgets the item 20% of the time, and tries to use the banana 15% of the time.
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
