//! Implements the rules' `Player` trait for every agent. When it plans, the agent sets its `Choices` and the designer's
//! tactics may overrule them. Every decision until the next plan is read from those choices.

use super::choices::{Choices, Smuggle};
use super::tactics::TacticVariables;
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
    /// The choices that each plan starts from.
    usual: Choices,
    /// The choices for this week, or for this move in mode `moves`.
    pub choices: Choices,
    pub agent_dice: D,
}

impl<'a, D: Dice> Players<'a, D> {
    #[inline]
    pub fn new(rules: &'a Rules, policy: &'a Policy, habits: &Choices, agent_dice: D) -> Self {
        let usual = *policy.usual(habits);
        Self { rules, policy, usual, choices: usual, agent_dice }
    }

    /// Whether neither the agent nor a tactic reads the `TacticVariables`, which are slow to gather.
    #[inline]
    fn ignores_variables(&self) -> bool {
        matches!(self.policy.agent, Agent::Fixed | Agent::Expert) && self.policy.tactics.is_empty()
    }
}

/// Lets the novice or the steady agent choose afresh, and then applies the designer's tactics. Returns the tactics that
/// decided something.
#[inline(never)]
fn revise_choices(
    rules: &Rules,
    policy: &Policy,
    variables: TacticVariables,
    choices: &mut Choices,
    agent_dice: &mut impl Dice,
) -> Fired {
    match policy.agent {
        Agent::Fixed | Agent::Expert => {}
        Agent::Novice => *choices = novice::choices(agent_dice),
        Agent::Steady => *choices = steady::choices(rules, &variables),
    }
    if policy.tactics.is_empty() { Fired::NONE } else { tactics::overrule(&policy.tactics, variables, choices) }
}

impl<D: Dice> Player for Players<'_, D> {
    #[inline]
    fn plan_week(&mut self, company: &Company, log: &mut impl Log) {
        self.choices = self.usual;
        if self.policy.agent == Agent::Expert {
            expert::adapt(self.rules, company, &mut self.choices);
        }
        if !self.ignores_variables() {
            let variables = TacticVariables::in_season(self.rules, company);
            log.tell(Event::Overruled(revise_choices(
                self.rules,
                self.policy,
                variables,
                &mut self.choices,
                &mut self.agent_dice,
            )));
        }
    }

    #[inline]
    fn plan_move(&mut self, employee: &Employee, number: i32, log: &mut impl Log) {
        if !self.ignores_variables() {
            self.choices = self.usual;
            let variables = TacticVariables::alone(self.rules, employee, number);
            log.tell(Event::Overruled(revise_choices(
                self.rules,
                self.policy,
                variables,
                &mut self.choices,
                &mut self.agent_dice,
            )));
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
