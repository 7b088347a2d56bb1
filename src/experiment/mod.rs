//! From a [`Request`] to [`Results`]. A request becomes a [`Plan`], which finds every mistake in it, and is then played.
//!
//! Experiments know parameters by key and metrics by description, and never a game. They write nothing, and run on the
//! rayon pool that they are called in.

mod candidate;
mod check;
mod common_metrics;
mod compare;
mod dice;
mod exact;
mod ladder;
mod large_table;
mod lineup;
mod outline;
mod plan;
mod race;
mod replay;
mod report;
mod request;
mod run;
mod sensitivity;
mod sources;
mod strategy;
mod sweep;
mod tune;
mod watcher;

pub use dice::dice;
pub use plan::{Foretaste, Plan};
pub use request::{Options, Question, Request, WhichTrial};
pub use watcher::{Look, Watcher};

use crate::error::Result;
use crate::results::Results;

/// Plans and plays. A caller with something to do in between, such as opening a folder, takes the two steps itself.
pub fn answer(request: &Request, watcher: &Watcher<'_>) -> Result<Results> {
    Plan::of(request)?.play(watcher)
}
