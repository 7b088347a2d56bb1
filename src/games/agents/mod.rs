//! What the agents of all games share.

mod blind_spots;
mod ladder;
mod rehearsal;
mod tactics;

pub use blind_spots::Unmet;
pub use ladder::Agent;
pub use rehearsal::{Dilemma, Rehearsed, describe, rehearse};
pub use tactics::{Firings, TacticOption, Tactics};
