//! Trains the expert agent for each case, by hill climbing over its habits (discrete policy parameters) on simulated
//! trials. This file gives the search space, the starting point and the objective; [`rehearse`] does the search.

use super::choices::{Choices, CrossingRule, Route, SpendFlow};
use crate::dice::Streams;
use crate::engine::{Control, Stopped};
use crate::games::agents::{HabitOptions, TrialScore, rehearse};
use crate::games::dymaxion::parameters::{Rules, Session};
use crate::games::dymaxion::rules::terms::Mood;
use crate::games::dymaxion::rules::{attempts, crawl};

/// The training budget for one case, in simulated rolls.
const ROLL_BUDGET: u64 = 80_000_000;

/// The search space for mode `crawl`: each habit, with its alternatives.
pub const CRAWL_HABITS: [HabitOptions<Choices>; 7] = [
    HabitOptions {
        choice: "drives",
        ways: &[
            ("safe", |it| it.mood = Mood::Safe),
            ("purposeful", |it| it.mood = Mood::Purposeful),
            ("careless", |it| it.mood = Mood::Careless),
        ],
    },
    HabitOptions {
        choice: "heads",
        ways: &[
            ("away from the ocean", |it| it.route = CrossingRule::Safest),
            ("for any new zone", |it| it.route = CrossingRule::Always(Route::Frontier)),
        ],
    },
    HabitOptions {
        choice: "rests",
        ways: &[
            ("at 2 steps of curbers", |it| it.rest_at = 2),
            ("at 4 steps of curbers", |it| it.rest_at = 4),
            ("at 8 steps of curbers", |it| it.rest_at = 8),
            ("only when delayed", |it| it.rest_at = 0),
        ],
    },
    HabitOptions {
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
    HabitOptions {
        choice: "heals with flow",
        ways: &[("when someone is down", |it| it.heals = false), ("whenever it can", |it| it.heals = true)],
    },
    HabitOptions {
        choice: "races",
        ways: &[("after sleeping", |it| it.push = 0), ("without sleep", |it| it.push = 1)],
    },
    HabitOptions {
        choice: "explores",
        ways: &[("at its own pace", |it| it.overdrive = false), ("in overdrive", |it| it.overdrive = true)],
    },
];

/// The search space for mode `attempts`, which has one habit.
pub const SESSION_HABITS: [HabitOptions<Choices>; 1] = [HabitOptions {
    choice: "uses flow",
    ways: &[
        ("as a bonus", |it| spend(it, SpendFlow::Hoard, 0)),
        ("for advantages when it holds 5", |it| spend(it, SpendFlow::Advantage, 5)),
        ("for advantages when it holds 3", |it| spend(it, SpendFlow::Advantage, 3)),
        ("for advantages at once", |it| spend(it, SpendFlow::Advantage, 0)),
        ("to buy successes", |it| spend(it, SpendFlow::Auto, 0)),
    ],
}];

/// Sets what flow is spent on, and how much of it an explorer must hold before spending any.
fn spend(choices: &mut Choices, on: SpendFlow, from: i32) {
    (choices.flow, choices.spend_from) = (on, from);
}

/// Learns the habits for a crawl. A trial scores 1 for a win, plus a little for the share of zones visited, less a
/// little for each time that an explorer goes down.
pub fn crawl_habits(
    rules: &Rules,
    control: &Control,
    play: impl Fn(&Choices, Streams) -> crawl::Outcome,
) -> Result<Choices, Stopped> {
    let start = Choices { route: CrossingRule::Safest, steer: CrossingRule::Safest, rest_at: 2, ..Choices::CAREFUL };
    rehearse(start, &CRAWL_HABITS, ROLL_BUDGET, control, |habits, streams| {
        let crawl::Outcome { win, zones, downs, rolls, days, .. } = play(habits, streams);
        let ground_covered = zones as f64 / f64::from(rules.setup.zones);
        TrialScore {
            score: f64::from(u8::from(win)) + 0.2 * ground_covered - 0.002 * downs as f64,
            rolls: (rolls + days) as u64,
        }
    })
}

/// Learns the habit for mode `attempts`. A trial's score is the share of attempts that succeed.
pub fn session_habits(
    session: &Session,
    control: &Control,
    play: impl Fn(&Choices, Streams) -> attempts::Outcome,
) -> Result<Choices, Stopped> {
    rehearse(Choices::CAREFUL, &SESSION_HABITS, ROLL_BUDGET, control, |habits, streams| {
        let attempts::Outcome { successes, rolls, .. } = play(habits, streams);
        TrialScore { score: successes as f64 / f64::from(session.attempts), rolls: (rolls + successes) as u64 }
    })
}
