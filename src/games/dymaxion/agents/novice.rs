//! The novice agent, which makes most of each day's choices at random.

use super::choices::{Choices, CrossingRule, Route, SpendFlow};
use crate::dice::{Chance, Dice};
use crate::games::dymaxion::rules::terms::Mood;
use crate::params::Word;

/// Draws a day's choices: a random mood and use of flow, at most one helper, and sometimes aimless travel or overdrive.
/// The novice rests only when badly hurt.
pub fn choices(agent_dice: &mut impl Dice) -> Choices {
    let [wanders, overdrive] = agent_dice.chances([Chance::new(0.2), Chance::new(0.3)]);
    Choices {
        route: CrossingRule::Always(if wanders { Route::Wander } else { Route::Frontier }),
        rest_at: 6,
        flow: SpendFlow::all()[agent_dice.pick(SpendFlow::all().len())],
        mood: Mood::all()[agent_dice.pick(Mood::all().len())],
        helpers: agent_dice.roll(2) - 1,
        overdrive,
        ..Choices::CAREFUL
    }
}
