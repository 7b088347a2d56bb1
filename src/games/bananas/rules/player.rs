//! The choices that the rules leave to the players.

use super::campaign::LevelUp;
use super::event::Log;
use super::party::Seat;
use super::position::Position;
use super::spending::{Purchase, Shop};
use super::turn::Choice;
use crate::dice::Dice;
use crate::games::bananas::parameters::Rules;

/// Makes the choices for the whole party. The rules do not check the answers, so each must be legal.
pub trait Player {
    /// Chooses what this seat rolls. Random choices use `agent_dice`, a separate stream, so that they never shift the
    /// game's own dice.
    fn choose(
        &self,
        rules: &Rules,
        position: &Position,
        seat: Seat,
        agent_dice: &mut impl Dice,
        log: &mut impl Log,
    ) -> Choice;

    /// Whether any stones are spent after the challenge that ended in `position`.
    fn spends(&self, rules: &Rules, position: &Position, log: &mut impl Log) -> bool;

    /// The buyer's next purchase, or `None` to pass. A buyer who passes is not asked again.
    fn purchase(&self, shop: &Shop<'_>, buyer: Seat) -> Option<Purchase>;

    /// Which trait each player raises, after the adventure that was won in `position`.
    fn level_up(&self, rules: &Rules, position: &Position, log: &mut impl Log) -> LevelUp;
}
