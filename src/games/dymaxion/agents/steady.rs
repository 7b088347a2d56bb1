//! The steady agent, which follows a few rules of thumb. The expert applies [`adapt`] to its habits too.

use super::choices::{Choices, SpendFlow};
use crate::games::dymaxion::parameters::Observation;

/// The steady agent's choices: [`Choices::CAREFUL`], except that a lone explorer who holds 4 or more flow spends it on
/// advantages.
#[inline]
pub fn choices(observation: &Observation) -> Choices {
    let alone = Choices { flow: SpendFlow::Advantage, spend_from: 4, ..Choices::CAREFUL };
    adapt(if observation.explorers == 1 { alone } else { Choices::CAREFUL }, observation)
}

/// Adjusts the `usual` choices to the state: stops resting when fewer days than zones are left, and heals with flow when
/// anyone is down.
#[inline]
pub fn adapt(usual: Choices, observation: &Observation) -> Choices {
    let is_hurried = observation.days_left < observation.zones_left;
    Choices { rest_at: if is_hurried { 0 } else { usual.rest_at }, heals: usual.heals || observation.down > 0, ..usual }
}
