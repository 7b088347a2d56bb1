//! What the agents of all games share.

mod ladder;
mod rehearsal;
mod tactics;

pub use ladder::Agent;
pub use rehearsal::rehearse;
pub use tactics::{Firings, TacticOption, Tactics};
