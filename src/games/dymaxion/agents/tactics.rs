//! The options that a designer's tactics (`[[policy.rule]]` rows) can set in Dymaxion, and how each overrides the
//! agent's choices.

use super::choices::{Choices, CrossingRule, MAX_HELPERS, MAX_PUSH, Route, SpendFlow, Steer};
use crate::games::agents::{TacticOption, Tactics};
use crate::games::dymaxion::parameters::{OBSERVATION_SCOPE, Observation};
use crate::games::dymaxion::rules::terms::Mood;
use crate::games::fired::Fired;
use crate::params::Expression;
use crate::params::cut;

/// One option that a tactic sets, with its value.
pub enum Order {
    Route(Route),
    RestAt(Expression),
    Flow(SpendFlow),
    Mood(Mood),
    Helpers(Expression),
    Push(Expression),
    Overdrive(Expression),
    Steer(Steer),
}

pub fn options() -> [TacticOption<Order>; 8] {
    [
        TacticOption::choice("route", Order::Route),
        TacticOption::expression("rest_at", &OBSERVATION_SCOPE, Order::RestAt),
        TacticOption::choice("flow", Order::Flow),
        TacticOption::choice("mood", Order::Mood),
        TacticOption::expression("helpers", &OBSERVATION_SCOPE, Order::Helpers),
        TacticOption::expression("push", &OBSERVATION_SCOPE, Order::Push),
        TacticOption::expression("overdrive", &OBSERVATION_SCOPE, Order::Overdrive),
        TacticOption::choice("steer", Order::Steer),
    ]
}

/// Applies the matching tactics to `choices`, clamping numbers to their legal range. Returns the tactics that fired.
pub fn overrule(tactics: &Tactics<Order>, observation: Observation, choices: &mut Choices) -> Fired {
    tactics.apply(observation, |order, variables| {
        match order {
            Order::Route(route) => choices.route = CrossingRule::Always(*route),
            Order::RestAt(steps) => choices.rest_at = cut(steps.evaluate(variables), &(0..=1000)),
            Order::Flow(flow) => (choices.flow, choices.spend_from, choices.heals) = (*flow, 0, false),
            Order::Mood(mood) => choices.mood = *mood,
            Order::Helpers(helpers) => choices.helpers = cut(helpers.evaluate(variables), &(0..=MAX_HELPERS)),
            Order::Push(cycles) => choices.push = cut(cycles.evaluate(variables), &(0..=MAX_PUSH)),
            Order::Overdrive(switch) => choices.overdrive = switch.evaluate(variables) != 0,
            Order::Steer(steer) => choices.steer = CrossingRule::Always(*steer),
        }
        true
    })
}
