//! Implements the rules' [`Player`] trait for every agent. `plan` fixes the day's [`Choices`] and applies the
//! designer's tactics, and the other methods answer from those choices.

use super::choices::{Choices, CrossingRule, Route, Steer};
use super::{Policy, lookout, novice, steady, tactics};
use crate::dice::Dice;
use crate::games::agents::Agent;
use crate::games::dymaxion::parameters::{Lands, Observation};
use crate::games::dymaxion::rules::party::Party;
use crate::games::dymaxion::rules::player::Player;
use crate::games::dymaxion::rules::terms::{Mood, Purchase};
use crate::games::dymaxion::rules::world::World;
use crate::games::fired::Fired;

pub struct Players<'a, D> {
    policy: &'a Policy,
    /// The agent's default choices, before it looks at the state.
    usual: &'a Choices,
    /// The choices in force today; in mode `attempts`, for this roll.
    choices: Choices,
    /// The agent's own random stream, so that a random choice does not disturb the game's dice.
    pub agent_dice: D,
}

impl<'a, D: Dice> Players<'a, D> {
    #[inline]
    pub fn new(policy: &'a Policy, habits: &'a Choices, agent_dice: D) -> Self {
        let usual = policy.usual(habits);
        Self { policy, usual, choices: *usual, agent_dice }
    }
}

/// Sets `choices` to the agent's choices for this observation, and then applies the designer's tactics. Returns the
/// tactics that fired.
#[inline(never)]
fn make_choices(
    policy: &Policy,
    usual: &Choices,
    observation: Observation,
    choices: &mut Choices,
    agent_dice: &mut impl Dice,
) -> Fired {
    *choices = match policy.agent {
        Agent::Novice => novice::choices(agent_dice),
        Agent::Fixed => *usual,
        Agent::Steady => steady::choices(&observation),
        Agent::Expert => steady::adapt(*usual, &observation),
    };
    if policy.tactics.is_empty() { Fired::NONE } else { tactics::overrule(&policy.tactics, observation, choices) }
}

impl<D: Dice> Player for Players<'_, D> {
    #[inline]
    fn plan(&mut self, observe: impl FnOnce() -> Observation) -> Fired {
        if self.policy.agent == Agent::Fixed && self.policy.tactics.is_empty() {
            return Fired::NONE;
        }
        make_choices(self.policy, self.usual, observe(), &mut self.choices, &mut self.agent_dice)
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
            CrossingRule::Always(Route::Frontier) => world.exits_to_frontier(),
            CrossingRule::Always(Route::Wander) => world.exits(|zone| !world.is_ocean(zone)),
            CrossingRule::Safest => lookout::safest_exits(lands, world, skill()),
        };
        exits.draw(&mut self.agent_dice).unwrap_or(0)
    }

    #[inline]
    fn steering(&self, lands: &Lands, world: &World, exit: usize, skill: impl FnOnce() -> i32) -> i32 {
        match self.choices.steer {
            CrossingRule::Always(Steer::None) => 0,
            CrossingRule::Always(Steer::Add) => skill(),
            CrossingRule::Always(Steer::Subtract) => -skill(),
            CrossingRule::Safest => lookout::safest_steering(lands, world, exit, skill()).0,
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
