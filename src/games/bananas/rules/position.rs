//! The game state during a challenge: the fixed `ChallengeSetup`, and the `Position` that changes with each turn.

use super::party::Party;
use crate::dice::{Dice, Seed};
use crate::games::bananas::parameters::{FormulaVariables, Rules};

/// What stays fixed during a challenge: where it comes in the adventure, its starting pile and its trouble limit.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct ChallengeSetup {
    /// Which of the campaign's adventures this is in, from 1.
    pub adventure: i32,
    /// Which of the adventure's challenges this is, from 1.
    pub number: i32,
    pub place: i32,
    pub places_left: i32,
    pub losses: i32,
    /// Stones that the pile has grown by since the first challenge.
    pub growth: i32,
    pub starting_pile: i32,
    pub limit: i32,
    /// The trouble added at the end of each round, for the whole party.
    pub round_trouble: i32,
}

/// The whole state of a challenge. None of it is hidden from the players.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Position {
    pub party: Party,
    pub challenge: ChallengeSetup,
    pub pile: i32,
    pub trouble: i32,
    /// Stones that join the pile when the next round starts.
    pub reinforcements: i32,
    /// The round's number, from 1.
    pub round: i32,
}

impl ChallengeSetup {
    /// The first challenge of an adventure with this many places. A lone challenge is an adventure of one place.
    ///
    /// If the targets' formulas roll dice, this is only one sample, and each trial must call `set_up` again.
    pub fn first(rules: &Rules, places: i32) -> Self {
        Self { adventure: 1, number: 1, place: 1, places_left: places - 1, ..Self::default() }
            .with_sample_targets(rules)
    }

    /// Calls `set_up` with a fixed seed. The result is exact unless the targets' formulas roll dice.
    pub fn with_sample_targets(self, rules: &Rules) -> Self {
        self.set_up(rules, &mut Seed::new(0).trial(0).scene(0))
    }

    /// Computes the starting pile, the limit and the round's trouble from the rules' formulas and the other fields.
    #[inline(always)]
    pub fn set_up(self, rules: &Rules, dice: &mut impl Dice) -> Self {
        let (players, targets) = (rules.players as i32, &rules.targets);
        let variables = || FormulaVariables {
            players: players.into(),
            place: self.place.into(),
            places: (self.place + self.places_left).into(),
            last_place: (self.places_left == 0).into(),
            challenge: self.number.into(),
            losses: self.losses.into(),
            adventure: self.adventure.into(),
        };
        let first_pile =
            (targets.pile_per_player.at(variables, dice) * players + targets.pile_extra.at(variables, dice)).max(1);
        let pile = (first_pile + self.growth).max(1);
        Self {
            growth: pile - first_pile,
            starting_pile: if self.places_left == 0 { (pile + rules.boss_extra).max(1) } else { pile },
            limit: targets.limit_per_player.at(variables, dice) * players + targets.limit_extra.at(variables, dice),
            round_trouble: targets.round_trouble.at(variables, dice) * players,
            ..self
        }
    }

    /// Whether losing this challenge loses the adventure.
    #[inline]
    pub fn is_last_life(&self, rules: &Rules) -> bool {
        self.places_left == 0 || self.losses + 1 == rules.journey.max_losses
    }
}

impl Position {
    #[inline]
    pub fn new(party: Party, challenge: ChallengeSetup) -> Self {
        Self { party, challenge, pile: challenge.starting_pile, trouble: 0, reinforcements: 0, round: 1 }
    }

    /// Resets the position for the party's next challenge.
    #[inline]
    pub fn begin(&mut self, challenge: ChallengeSetup) {
        self.party.hindrances.begin_challenge();
        (self.challenge, self.pile, self.trouble, self.reinforcements, self.round) =
            (challenge, challenge.starting_pile, 0, 0, 1);
    }

    /// How much more trouble can be added without passing the limit.
    #[inline]
    pub fn room(&self) -> i32 {
        self.challenge.limit - self.trouble
    }
}
