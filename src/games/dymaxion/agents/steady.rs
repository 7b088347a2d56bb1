//! The steady agent's rules of thumb.

use super::choices::{Choices, SpendFlow};
use crate::games::dymaxion::parameters::Seen;

/// Plays carefully. With nobody to help them, an explorer spends flow that is near its cap on advantages.
#[inline]
pub fn choices(seen: &Seen) -> Choices {
    let alone = Choices { flow: SpendFlow::Advantage, spend_from: 4, ..Choices::CAREFUL };
    adapt(if seen.explorers == 1 { alone } else { Choices::CAREFUL }, seen)
}

/// With no day to spare there is no resting, and flow is for getting someone back on their feet.
#[inline]
pub fn adapt(usual: Choices, seen: &Seen) -> Choices {
    let is_hurried = seen.days_left < seen.zones_left;
    Choices { rest_at: if is_hurried { 0 } else { usual.rest_at }, heals: usual.heals || seen.down > 0, ..usual }
}
