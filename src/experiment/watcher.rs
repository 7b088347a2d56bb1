//! How a caller follows an experiment, and stops it.

use std::ops::ControlFlow;

use crate::engine::{Batch, Control};
use crate::model::Metric;
use crate::results::Results;
use crate::stats::Estimate;

type WatchBatch<'a> = dyn Fn(&Batch<'_>) -> ControlFlow<()> + Sync + 'a;

#[derive(Clone, Copy)]
pub struct Watcher<'a> {
    pub control: &'a Control,
    /// Sees every trial of a `run`, on the thread that played it. A break ends the run.
    pub batch: Option<&'a WatchBatch<'a>>,
    /// Sees the estimates grow: it is called for each case whenever its trials have doubled. No figure depends on it.
    pub look: Option<&'a (dyn Fn(&Look<'_>) + Sync)>,
    /// Sees the results of a `run` or a `compare` grow in the same way, from the first few trials.
    pub so_far: Option<&'a (dyn Fn(&Results) + Sync)>,
}

/// A case's headline figure so far.
pub struct Look<'a> {
    pub case: &'a str,
    pub metric: &'a Metric,
    pub estimate: Estimate,
}

impl<'a> Watcher<'a> {
    pub fn new(control: &'a Control) -> Self {
        Self { control, batch: None, look: None, so_far: None }
    }

    /// Announces work. A game file is compiled for much of it, which must not hold up the first results so far.
    pub fn expect(&self, trials: u64) {
        if self.so_far.is_none() || self.control.played() > 0 {
            self.control.expect(trials);
        }
    }
}
