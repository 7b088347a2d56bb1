//! The main loop of a challenge. Players roll in seat order, round after round, until the pile of stones is empty (a
//! win) or the challenge is lost, usually because trouble has passed its limit.

use super::event::{Event, Log};
use super::party::Purses;
use super::player::Player;
use super::pools::PoolDice;
use super::position::Position;
use super::turn::Ending;
use crate::dice::Dice;
use crate::games::bananas::parameters::Rules;
use crate::model::metrics;

metrics! {
    pub struct Outcome {
        win: Ending "Won: the pile was emptied", goal: Maximise;
        lost_to_table: Ending "Lost outright to a cell of the Trouble List";
        lost_to_roll: Ending "Lost when a roll took trouble past the limit";
        lost_to_clock: Ending "Lost when a round's end took trouble past the limit";
        stalled: Ending "Lost by being still open after the last round";
        turns: Mean "Turns taken";
        rounds: Mean "Rounds begun";
        trouble: Mean "Trouble at the end, overshoot included";
        pile_left: Mean "Stones left in the challenge pile";
        bananas_used: Mean "Bananas used";
        items_erased: Mean "Items erased by the Trouble List";
        idle_players: Mean "Players who never got to roll";
        close_call: Rate "Won with too much trouble to have ended the round";
    }
}

/// A finished challenge.
pub struct Played {
    pub outcome: Outcome,
    /// The trouble that dice made, not counting the trouble added at the end of each round.
    pub trouble_rolled: i32,
}

/// Plays from `position` to the end of the challenge, adding each player's trophies to their `stones`.
#[inline]
pub fn play(
    rules: &Rules,
    position: &mut Position,
    stones: &mut Purses,
    player: &impl Player,
    dice: &mut impl PoolDice,
    agent_dice: &mut impl Dice,
    log: &mut impl Log,
) -> Played {
    let bananas = position.party.bananas;
    let (mut turns, mut items_erased, mut trouble_rolled, mut seats_reached, mut seat) = (0, 0, 0, 0, 0);
    log.tell(Event::ChallengeBegins { position });
    let ending = loop {
        let choice = player.choose(rules, position, seat, agent_dice, log);
        let pool = position.take_dice(seat, choice);
        let roll = dice.roll_pool(&rules.pools, pool);
        log.tell(Event::Rolled { seat, choice, pool, roll });
        let turn = position.resolve(rules, seat, roll, log);
        items_erased += turn.items_erased;
        trouble_rolled += turn.trouble;
        stones[seat] += i64::from(turn.trophies);
        seat += 1;
        if let Some(ending) = turn.ending {
            break ending;
        }
        if turn.ends_round || seat == rules.players {
            (turns, seats_reached, seat) = (turns + seat, seats_reached.max(seat), 0);
            if let Some(ending) = position.end_round(rules, log) {
                break ending;
            }
        }
    };
    log.tell(Event::ChallengeEnds { ending, position });
    let outcome = Outcome {
        win: ending == Ending::Won,
        lost_to_table: ending == Ending::LostToTable,
        lost_to_roll: ending == Ending::LostToRoll,
        lost_to_clock: ending == Ending::LostToClock,
        stalled: ending == Ending::Stalled,
        turns: (turns + seat) as i64,
        rounds: position.round.into(),
        trouble: position.trouble.into(),
        pile_left: position.pile.into(),
        bananas_used: bananas.except(position.party.bananas).count().into(),
        items_erased: items_erased.into(),
        idle_players: (rules.players - seats_reached.max(seat)) as i64,
        close_call: (ending == Ending::Won) & (position.room() < position.challenge.round_trouble),
    };
    Played { outcome, trouble_rolled }
}
