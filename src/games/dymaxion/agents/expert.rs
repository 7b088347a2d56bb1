//! The expert: keeps a lookout for the ocean, and rehearses the rest of its habits.

use super::choices::{Choices, Course, Route, SpendFlow};
use crate::dice::Streams;
use crate::engine::{Control, Stopped};
use crate::games::agents::{Dilemma, Rehearsed, rehearse};
use crate::games::dymaxion::parameters::{Rules, Session};
use crate::games::dymaxion::rules::terms::Mood;
use crate::games::dymaxion::rules::{attempts, crawl};

/// The most rolls that are rehearsed for one case.
const BUDGET: u64 = 80_000_000;

pub const ON_A_CRAWL: [Dilemma<Choices>; 7] = [
    Dilemma {
        choice: "drives",
        ways: &[
            ("safe", |it| it.mood = Mood::Safe),
            ("purposeful", |it| it.mood = Mood::Purposeful),
            ("careless", |it| it.mood = Mood::Careless),
        ],
    },
    Dilemma {
        choice: "heads",
        ways: &[
            ("away from the ocean", |it| it.route = Course::Safest),
            ("for any new zone", |it| it.route = Course::Always(Route::Frontier)),
        ],
    },
    Dilemma {
        choice: "rests",
        ways: &[
            ("at 2 steps of curbers", |it| it.rest_at = 2),
            ("at 4 steps of curbers", |it| it.rest_at = 4),
            ("at 8 steps of curbers", |it| it.rest_at = 8),
            ("only when delayed", |it| it.rest_at = 0),
        ],
    },
    Dilemma {
        choice: "uses flow",
        ways: &[
            ("as a bonus", |it| spend(it, SpendFlow::Hoard, 0)),
            ("for advantages when it holds 5", |it| spend(it, SpendFlow::Advantage, 5)),
            ("for advantages when it holds 3", |it| spend(it, SpendFlow::Advantage, 3)),
            ("for advantages at once", |it| spend(it, SpendFlow::Advantage, 0)),
            ("to assist others", |it| spend(it, SpendFlow::Assist, 0)),
            ("to buy explorations", |it| spend(it, SpendFlow::Auto, 0)),
        ],
    },
    Dilemma {
        choice: "heals with flow",
        ways: &[("when someone is down", |it| it.heals = false), ("whenever it can", |it| it.heals = true)],
    },
    Dilemma { choice: "races", ways: &[("after sleeping", |it| it.push = 0), ("without sleep", |it| it.push = 1)] },
    Dilemma {
        choice: "explores",
        ways: &[("at its own pace", |it| it.overdrive = false), ("in overdrive", |it| it.overdrive = true)],
    },
];

pub const IN_A_SESSION: [Dilemma<Choices>; 1] = [Dilemma {
    choice: "uses flow",
    ways: &[
        ("as a bonus", |it| spend(it, SpendFlow::Hoard, 0)),
        ("for advantages when it holds 5", |it| spend(it, SpendFlow::Advantage, 5)),
        ("for advantages when it holds 3", |it| spend(it, SpendFlow::Advantage, 3)),
        ("for advantages at once", |it| spend(it, SpendFlow::Advantage, 0)),
        ("to buy successes", |it| spend(it, SpendFlow::Auto, 0)),
    ],
}];

fn spend(choices: &mut Choices, on: SpendFlow, from: i32) {
    (choices.flow, choices.spend_from) = (on, from);
}

/// Winning comes first. Among winners, fewer falls; among losers, more ground covered.
pub fn crawl_habits(
    rules: &Rules,
    control: &Control,
    play: impl Fn(&Choices, Streams) -> crawl::Outcome,
) -> Result<Choices, Stopped> {
    let start = Choices { route: Course::Safest, steer: Course::Safest, rest_at: 2, ..Choices::CAREFUL };
    rehearse(start, &ON_A_CRAWL, BUDGET, control, |habits, streams| {
        let crawl::Outcome { win, zones, downs, rolls, days, .. } = play(habits, streams);
        let ground_covered = zones as f64 / f64::from(rules.setup.zones);
        Rehearsed {
            score: f64::from(u8::from(win)) + 0.2 * ground_covered - 0.002 * downs as f64,
            rolls: (rolls + days) as u64,
        }
    })
}

/// Goes by the share of attempts that succeed.
pub fn session_habits(
    session: &Session,
    control: &Control,
    play: impl Fn(&Choices, Streams) -> attempts::Outcome,
) -> Result<Choices, Stopped> {
    rehearse(Choices::CAREFUL, &IN_A_SESSION, BUDGET, control, |habits, streams| {
        let attempts::Outcome { successes, rolls, .. } = play(habits, streams);
        Rehearsed { score: successes as f64 / f64::from(session.attempts), rolls: (rolls + successes) as u64 }
    })
}
