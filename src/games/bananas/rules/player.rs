//! The choices that the rules leave to the players.

use super::campaign::LevelUp;
use super::event::Log;
use super::party::Seat;
use super::position::Position;
use super::spending::{Purchase, Shop};
use super::turn::Choice;
use crate::dice::Dice;
use crate::games::bananas::parameters::Rules;

/// Every answer must be a legal one.
pub trait Player {
    /// What this seat rolls. A whim is settled with `agent_dice`, so that it never shifts the game's own.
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

    /// What the buyer pays for next. One who passes is not asked again.
    fn purchase(&self, shop: &Shop<'_>, buyer: Seat) -> Option<Purchase>;

    /// How the party uses the level that it gained in `position`.
    fn level_up(&self, rules: &Rules, position: &Position, log: &mut impl Log) -> LevelUp;
}
