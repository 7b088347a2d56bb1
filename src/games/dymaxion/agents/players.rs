//! Any agent, with the designer's tactics over it, answering the rules' questions.

use super::choices::{Choices, Course, Route, Steer};
use super::{Policy, lookout, novice, steady, tactics};
use crate::dice::Dice;
use crate::games::agents::Agent;
use crate::games::dymaxion::parameters::{Lands, Seen};
use crate::games::dymaxion::rules::party::Party;
use crate::games::dymaxion::rules::player::Player;
use crate::games::dymaxion::rules::terms::{Mood, Purchase};
use crate::games::dymaxion::rules::world::World;
use crate::games::fired::Fired;

pub struct Players<'a, D> {
    policy: &'a Policy,
    usual: &'a Choices,
    /// For this day, or this roll.
    choices: Choices,
    pub agent_dice: D,
}

impl<'a, D: Dice> Players<'a, D> {
    #[inline]
    pub fn new(policy: &'a Policy, habits: &'a Choices, agent_dice: D) -> Self {
        let usual = policy.usual(habits);
        Self { policy, usual, choices: *usual, agent_dice }
    }
}

/// Makes the choices as the state and the designer's tactics suggest.
#[inline(never)]
fn think(policy: &Policy, usual: &Choices, seen: Seen, choices: &mut Choices, agent_dice: &mut impl Dice) -> Fired {
    *choices = match policy.agent {
        Agent::Novice => novice::choices(agent_dice),
        Agent::Fixed => *usual,
        Agent::Steady => steady::choices(&seen),
        Agent::Expert => steady::adapt(*usual, &seen),
    };
    if policy.tactics.is_empty() { Fired::NONE } else { tactics::overrule(&policy.tactics, seen, choices) }
}

impl<D: Dice> Player for Players<'_, D> {
    #[inline]
    fn plan(&mut self, seen: impl FnOnce() -> Seen) -> Fired {
        if self.policy.agent == Agent::Fixed && self.policy.tactics.is_empty() {
            return Fired::NONE;
        }
        think(self.policy, self.usual, seen(), &mut self.choices, &mut self.agent_dice)
    }

    #[inline]
    fn considers(&self, purchase: Purchase) -> bool {
        self.choices.spends_on(purchase)
    }

    #[inline]
    fn buys(&self, purchase: Purchase, flow: i32) -> bool {
        self.considers(purchase) && (purchase == Purchase::Heal || flow >= self.choices.spend_from)
    }

    #[inline]
    fn rests(&self, party: &Party) -> bool {
        self.choices.rest_at > 0 && (!party.down().is_empty() || party.all_steps() >= self.choices.rest_at)
    }

    #[inline]
    fn exit(&mut self, lands: &Lands, world: &World, skill: impl FnOnce() -> i32) -> usize {
        let exits = match self.choices.route {
            Course::Always(Route::Frontier) => world.ways_to_frontier(),
            Course::Always(Route::Wander) => world.exits(|zone| !world.is_ocean(zone)),
            Course::Safest => lookout::safest_exits(lands, world, skill()),
        };
        exits.draw(&mut self.agent_dice).unwrap_or(0)
    }

    #[inline]
    fn steering(&self, lands: &Lands, world: &World, exit: usize, skill: impl FnOnce() -> i32) -> i32 {
        match self.choices.steer {
            Course::Always(Steer::None) => 0,
            Course::Always(Steer::Add) => skill(),
            Course::Always(Steer::Subtract) => -skill(),
            Course::Safest => lookout::safest_steering(lands, world, exit, skill()).0,
        }
    }

    #[inline]
    fn mood(&self) -> Mood {
        self.choices.mood
    }

    #[inline]
    fn helpers(&self) -> i32 {
        self.choices.helpers
    }

    #[inline]
    fn cycles_skipped(&self) -> i32 {
        self.choices.push
    }

    #[inline]
    fn overdrives(&self) -> bool {
        self.choices.overdrive
    }
}
