//! The steady agent: chooses each roll by a few fixed heuristics, and learns nothing.

use crate::games::bananas::parameters::Rules;
use crate::games::bananas::rules::party::Seat;
use crate::games::bananas::rules::position::Position;
use crate::games::bananas::rules::turn::Choice;

/// The most blue dice that this agent rolls, which takes both the banana and the last round.
pub const MOST_BLUE: i32 = 5;

/// Keeps the banana until losing the challenge would lose the adventure. Takes enough blue dice for this player's share
/// of the pile: at least one, and at most two, or three with the banana. In what is likely to be the last round, the
/// maximum depends instead on the room left under the trouble limit.
#[inline]
pub fn choose(rules: &Rules, position: &Position, seat: Seat) -> Choice {
    let best = Choice::best_of(&position.party.gear[seat]);
    let banana = position.challenge.is_last_life(rules) && position.party.has_banana(seat);
    let (room, turns_left) = (position.room(), (rules.players - seat) as i32);
    let dice_for_two_stones = if banana { 3 } else { 4 };
    let dice_needed = (dice_for_two_stones * position.pile + 2 * turns_left - 1) / (2 * turns_left);
    let shortfall = dice_needed - 1 - best.yellow();
    let is_last_round = room < position.challenge.round_trouble + turns_left;
    let most = if is_last_round { (2 * room / turns_left).clamp(1, MOST_BLUE - 1) } else { 2 };
    Choice { blue: shortfall.clamp(1, most + i32::from(banana)), banana, ..best }
}
