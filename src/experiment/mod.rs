//! Experiments: the commands that turn a [`Request`] into [`Results`]. A request is first validated into a [`Plan`], so
//! that its mistakes are found before any trial is played.
//!
//! Experiments work for any game: they know parameters only by key, and metrics only by description. They write no
//! files, and run on the caller's rayon pool.

mod candidate;
mod check;
mod common_metrics;
mod compare;
mod dice;
mod even;
mod exact;
mod ladder;
mod large_table;
mod luck;
mod outline;
mod paired_sampler;
mod plan;
mod playtests;
mod race;
mod replay;
mod report;
mod request;
mod run;
mod sensitivity;
mod sources;
mod strategy;
mod sweep;
mod tiers;
mod tournament;
mod tune;
mod watcher;

pub use dice::dice;
pub use plan::{PilotRun, Plan};
pub use playtests::sheet::{decode as decode_sheet, load as load_sheet};
pub use request::{Options, Question, Request, WhichTrial};
pub use tiers::rankable;
pub use watcher::{Look, Watcher};

use crate::error::Result;
use crate::results::Results;

/// Plans the request and plays it. A caller with work to do between the two steps, such as creating the output folder,
/// calls [`Plan::of`] and [`Plan::play`] itself.
pub fn answer(request: &Request, watcher: &Watcher<'_>) -> Result<Results> {
    Plan::of(request)?.play(watcher)
}
