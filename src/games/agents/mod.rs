//! What the built-in games' agents share: the ladder of four agents, a designer's tactics, the search for an expert's
//! habits, and warnings about rules that an agent never meets.

mod blind_spots;
mod ladder;
mod rehearsal;
mod tactics;

pub use blind_spots::UnusedAction;
pub use ladder::Agent;
pub use rehearsal::{HabitOptions, TrialScore, describe, rehearse};
pub use tactics::{Firings, TacticOption, Tactics};
