//! The novice.

use super::choices::{Choices, Course, Route, SpendFlow};
use crate::dice::{Chance, Dice};
use crate::games::dymaxion::rules::terms::Mood;
use crate::params::Word;

/// Drives as the mood takes them, often forgets to help, burns flow, and rests late.
pub fn choices(agent_dice: &mut impl Dice) -> Choices {
    let [wanders, overdrive] = agent_dice.chances([Chance::new(0.2), Chance::new(0.3)]);
    Choices {
        route: Course::Always(if wanders { Route::Wander } else { Route::Frontier }),
        rest_at: 6,
        flow: SpendFlow::all()[agent_dice.pick(SpendFlow::all().len())],
        mood: Mood::all()[agent_dice.pick(Mood::all().len())],
        helpers: agent_dice.roll(2) - 1,
        overdrive,
        ..Choices::CAREFUL
    }
}
