//! The steady agent's rules of thumb.

use crate::games::bananas::parameters::Rules;
use crate::games::bananas::rules::party::Seat;
use crate::games::bananas::rules::position::Position;
use crate::games::bananas::rules::turn::Choice;

/// With the banana, in the last round.
pub const MOST_BLUE: i32 = 5;

/// Keeps the banana for when a loss would be the end. Takes two blue dice, or three with it; fewer when the pile is
/// nearly gone; and all that the limit can bear when this round is the last.
#[inline]
pub fn choose(rules: &Rules, position: &Position, seat: Seat) -> Choice {
    let best = Choice::best_of(&position.party.gear[seat]);
    let banana = position.scene.is_last_life(rules) && position.party.has_banana(seat);
    let (room, turns_left) = (position.room(), (rules.players - seat) as i32);
    let dice_for_two_stones = if banana { 3 } else { 4 };
    let dice_needed = (dice_for_two_stones * position.pile + 2 * turns_left - 1) / (2 * turns_left);
    let shortfall = dice_needed - 1 - best.yellow();
    let is_last_round = room < position.scene.round_trouble + turns_left;
    let most = if is_last_round { (2 * room / turns_left).clamp(1, MOST_BLUE - 1) } else { 2 };
    Choice { blue: shortfall.clamp(1, most + i32::from(banana)), banana, ..best }
}
