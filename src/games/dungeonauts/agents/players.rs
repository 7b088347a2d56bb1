//! Any agent, with the designer's tactics over it, answering the rules' questions.

use super::choices::{Choices, Smuggle};
use super::tactics::Seen;
use super::{Policy, expert, novice, steady, tactics};
use crate::dice::Dice;
use crate::games::agents::Agent;
use crate::games::dungeonauts::parameters::Rules;
use crate::games::dungeonauts::rules::company::Company;
use crate::games::dungeonauts::rules::employee::{Advance, Employee};
use crate::games::dungeonauts::rules::event::{Event, Log};
use crate::games::dungeonauts::rules::player::Player;
use crate::games::fired::Fired;

pub struct Players<'a, D> {
    rules: &'a Rules,
    policy: &'a Policy,
    usual: Choices,
    /// For this week, or this move.
    pub choices: Choices,
    pub agent_dice: D,
}

impl<'a, D: Dice> Players<'a, D> {
    #[inline]
    pub fn new(rules: &'a Rules, policy: &'a Policy, habits: &Choices, agent_dice: D) -> Self {
        let usual = *policy.usual(habits);
        Self { rules, policy, usual, choices: usual, agent_dice }
    }

    /// Whether nobody needs the variables, which take a while to gather.
    #[inline]
    fn goes_by_habit(&self) -> bool {
        matches!(self.policy.agent, Agent::Fixed | Agent::Expert) && self.policy.tactics.is_empty()
    }
}

/// Changes the choices as the state and the designer's tactics suggest.
#[inline(never)]
fn think(rules: &Rules, policy: &Policy, seen: Seen, choices: &mut Choices, agent_dice: &mut impl Dice) -> Fired {
    match policy.agent {
        Agent::Fixed | Agent::Expert => {}
        Agent::Novice => *choices = novice::choices(agent_dice),
        Agent::Steady => *choices = steady::choices(rules, &seen),
    }
    if policy.tactics.is_empty() { Fired::NONE } else { tactics::overrule(&policy.tactics, seen, choices) }
}

impl<D: Dice> Player for Players<'_, D> {
    #[inline]
    fn plan_week(&mut self, company: &Company, log: &mut impl Log) {
        self.choices = self.usual;
        if self.policy.agent == Agent::Expert {
            expert::adapt(self.rules, company, &mut self.choices);
        }
        if !self.goes_by_habit() {
            let seen = Seen::in_season(self.rules, company);
            log.tell(Event::Overruled(think(self.rules, self.policy, seen, &mut self.choices, &mut self.agent_dice)));
        }
    }

    #[inline]
    fn plan_move(&mut self, employee: &Employee, number: i32, log: &mut impl Log) {
        if !self.goes_by_habit() {
            self.choices = self.usual;
            let seen = Seen::alone(self.rules, employee, number);
            log.tell(Event::Overruled(think(self.rules, self.policy, seen, &mut self.choices, &mut self.agent_dice)));
        }
    }

    #[inline]
    fn gigs_taken(&self, available: i32) -> i32 {
        available.min(self.choices.max_gigs)
    }

    #[inline]
    fn follows_suggestion(&mut self) -> bool {
        self.choices.follows(&mut self.agent_dice)
    }

    #[inline]
    fn advancement(&self, applies: impl Fn(Advance) -> bool) -> Advance {
        self.choices.advance.into_iter().find(|&advance| applies(advance)).unwrap_or(Advance::Other)
    }

    #[inline]
    fn smuggles(&self, company: &Company, haul: i64, duty: i64) -> bool {
        match self.choices.smuggle {
            Smuggle::Never => false,
            Smuggle::Always => true,
            Smuggle::ByTheOdds => expert::should_smuggle(self.rules, company, &self.choices, haul, duty),
        }
    }

    #[inline]
    fn invests(&self, investments_made: i32, cash_left: i64) -> bool {
        investments_made < self.choices.investments && cash_left >= self.choices.reserve.into()
    }

    #[inline]
    fn counters_offer(&self) -> bool {
        self.choices.counter_offer
    }

    #[inline]
    fn fires(&self, employee: &Employee) -> bool {
        self.choices.fire_at > 0 && employee.injuries >= self.choices.fire_at
    }
}
