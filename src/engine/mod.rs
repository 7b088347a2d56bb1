//! Plays trials of anything on rayon's threads, and tallies their rows in integers.
//!
//! The engine knows a game only as a [`Source`] of rows of whole numbers, and calls it once for each batch of trials.

mod control;
mod histogram;
mod runner;
mod sample;
mod tally;

pub use control::{Backend, Control, Stopped};
pub use histogram::Histogram;
pub use runner::{Batch, Fault, Job, Source, Worker, WorkerContext};
pub use sample::{Collector, Sample};
#[cfg(test)]
pub use tally::Tallying;
pub use tally::{Layout, Measure, Tally};

/// The most trials of one case, and the largest whole number in a row.
pub const MAX_TRIALS: u64 = 1_000_000_000_000;
pub const MAX_VALUE: i64 = 10_000_000_000_000;
