//! The Monte Carlo engine: plays trials in parallel on rayon's threads, and accumulates their results in exact integer
//! totals.
//!
//! The engine sees a game only as a [`Source`] that produces one row of integers for each trial, and calls it once for
//! each batch of trials.

mod control;
mod histogram;
mod peers;
mod runner;
mod sample;
mod tally;

pub use control::{Backend, Control, CurvePoint, Stopped};
pub use histogram::Histogram;
pub use runner::{Batch, CaseFault, Fault, Job, Source, Watch, Worker, WorkerContext};
pub use sample::{Collector, Sample};
#[cfg(test)]
pub use tally::TallyBuilder;
pub use tally::{Layout, Measure, SEATS, Tally};

/// The most trials that one case may have.
pub const MAX_TRIALS: u64 = 1_000_000_000_000;
/// The largest magnitude of a whole-number metric in one trial.
pub const MAX_VALUE: i64 = 10_000_000_000_000;
