//! The expert: keeps a lookout for the ocean, and rehearses the rest of its habits.

use super::choices::{Choices, Course, Route, SpendFlow};
use crate::dice::Streams;
use crate::engine::{Control, Stopped};
use crate::games::agents::rehearse;
use crate::games::dymaxion::parameters::{Rules, Session};
use crate::games::dymaxion::rules::terms::Mood;
use crate::games::dymaxion::rules::{attempts, crawl};

/// The ways to use flow that are worth trying, alone or in a party.
const FLOW_HABITS: [fn(&mut Choices); 5] = [
    |plan| (plan.flow, plan.spend_from) = (SpendFlow::Advantage, 5),
    |plan| (plan.flow, plan.spend_from) = (SpendFlow::Advantage, 3),
    |plan| (plan.flow, plan.spend_from) = (SpendFlow::Advantage, 0),
    |plan| (plan.flow, plan.spend_from) = (SpendFlow::Auto, 0),
    |plan| (plan.flow, plan.spend_from) = (SpendFlow::Hoard, 0),
];

pub fn crawl_habits(
    rules: &Rules,
    control: &Control,
    play: impl Fn(&Choices, Streams) -> crawl::Outcome,
) -> Result<Choices, Stopped> {
    let others: [fn(&mut Choices); _] = [
        |plan| plan.rest_at = 2,
        |plan| plan.rest_at = 8,
        |plan| plan.rest_at = 0,
        |plan| plan.heals = true,
        |plan| (plan.flow, plan.spend_from) = (SpendFlow::Assist, 0),
        |plan| plan.mood = Mood::Purposeful,
        |plan| plan.mood = Mood::Careless,
        |plan| plan.overdrive = true,
        |plan| plan.push = 1,
        |plan| plan.route = Course::Always(Route::Frontier),
    ];
    // Winning comes first. Among winners, fewer falls; among losers, more ground covered.
    let zones = f64::from(rules.setup.zones);
    let score = |played: crawl::Outcome| {
        f64::from(u8::from(played.win)) + 0.2 * played.zones as f64 / zones - 0.002 * played.downs as f64
    };
    let start = Choices { route: Course::Safest, steer: Course::Safest, ..Choices::CAREFUL };
    let length = 8 * rules.setup.days.min(3 * rules.setup.zones) as u64;
    rehearse(start, &[&FLOW_HABITS[..], &others].concat(), length, control, |habits, streams| {
        score(play(habits, streams))
    })
}

pub fn session_habits(
    session: &Session,
    control: &Control,
    play: impl Fn(&Choices, Streams) -> attempts::Outcome,
) -> Result<Choices, Stopped> {
    let length = session.attempts as u64 * (session.resistance + session.rolls.prolonged_failures) as u64;
    rehearse(Choices::CAREFUL, &FLOW_HABITS, length, control, |habits, streams| play(habits, streams).successes as f64)
}
