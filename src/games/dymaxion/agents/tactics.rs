//! What a designer's tactics can order.

use super::choices::{Choices, Course, MOST_HELPERS, MOST_PUSH, Route, SpendFlow, Steer};
use crate::games::agents::{TacticOption, Tactics};
use crate::games::dymaxion::parameters::{SEEN, Seen};
use crate::games::dymaxion::rules::terms::Mood;
use crate::games::fired::Fired;
use crate::params::Expression;
use crate::params::cut;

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
        TacticOption::expression("rest_at", &SEEN, Order::RestAt),
        TacticOption::choice("flow", Order::Flow),
        TacticOption::choice("mood", Order::Mood),
        TacticOption::expression("helpers", &SEEN, Order::Helpers),
        TacticOption::expression("push", &SEEN, Order::Push),
        TacticOption::expression("overdrive", &SEEN, Order::Overdrive),
        TacticOption::choice("steer", Order::Steer),
    ]
}

pub fn overrule(tactics: &Tactics<Order>, seen: Seen, choices: &mut Choices) -> Fired {
    tactics.apply(seen, |order, seen| {
        match order {
            Order::Route(route) => choices.route = Course::Always(*route),
            Order::RestAt(steps) => choices.rest_at = cut(steps.evaluate(seen), &(0..=1000)),
            Order::Flow(flow) => (choices.flow, choices.spend_from, choices.heals) = (*flow, 0, false),
            Order::Mood(mood) => choices.mood = *mood,
            Order::Helpers(helpers) => choices.helpers = cut(helpers.evaluate(seen), &(0..=MOST_HELPERS)),
            Order::Push(cycles) => choices.push = cut(cycles.evaluate(seen), &(0..=MOST_PUSH)),
            Order::Overdrive(switch) => choices.overdrive = switch.evaluate(seen) != 0,
            Order::Steer(steer) => choices.steer = Course::Always(*steer),
        }
        true
    })
}
