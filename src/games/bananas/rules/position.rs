//! What is on the table during a challenge.

use super::party::Party;
use crate::dice::{Dice, Seed};
use crate::games::bananas::parameters::{Rules, Stage};

/// Where a challenge stands in its adventure, and what it is played to.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Scene {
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
    /// For the whole party.
    pub round_trouble: i32,
}

/// All that a player at the table can see.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Position {
    pub party: Party,
    pub scene: Scene,
    pub pile: i32,
    pub trouble: i32,
    /// Stones that join the pile when the next round starts.
    pub reinforcements: i32,
    /// From 1.
    pub round: i32,
}

impl Scene {
    /// The first challenge of an adventure with this many places. A lone challenge is an adventure of one.
    ///
    /// If its targets have dice, this is one example of it, and play must set it up afresh.
    pub fn first(rules: &Rules, places: i32) -> Self {
        Self { adventure: 1, number: 1, place: 1, places_left: places - 1, ..Self::default() }.for_example(rules)
    }

    pub fn for_example(self, rules: &Rules) -> Self {
        self.set_up(rules, &mut Seed::new(0).trial(0).scene(0))
    }

    /// Works out the pile and the limit from the rest.
    #[inline(always)]
    pub fn set_up(self, rules: &Rules, dice: &mut impl Dice) -> Self {
        let (players, targets) = (rules.players as i32, &rules.targets);
        let stage = || Stage {
            players: players.into(),
            place: self.place.into(),
            places: (self.place + self.places_left).into(),
            last_place: (self.places_left == 0).into(),
            challenge: self.number.into(),
            losses: self.losses.into(),
            adventure: self.adventure.into(),
        };
        let first_pile =
            (targets.pile_per_player.at(stage, dice) * players + targets.pile_extra.at(stage, dice)).max(1);
        let pile = (first_pile + self.growth).max(1);
        Self {
            growth: pile - first_pile,
            starting_pile: if self.places_left == 0 { (pile + rules.boss_extra).max(1) } else { pile },
            limit: targets.limit_per_player.at(stage, dice) * players + targets.limit_extra.at(stage, dice),
            round_trouble: targets.round_trouble.at(stage, dice) * players,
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
    pub fn new(party: Party, scene: Scene) -> Self {
        Self { party, scene, pile: scene.starting_pile, trouble: 0, reinforcements: 0, round: 1 }
    }

    /// Clears the table for the party's next challenge.
    #[inline]
    pub fn begin(&mut self, scene: Scene) {
        self.party.hindrances.begin_challenge();
        (self.scene, self.pile, self.trouble, self.reinforcements, self.round) = (scene, scene.starting_pile, 0, 0, 1);
    }

    /// The trouble that the challenge can still take.
    #[inline]
    pub fn room(&self) -> i32 {
        self.scene.limit - self.trouble
    }
}
