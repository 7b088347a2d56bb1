//! The callbacks through which a caller follows an experiment's progress, and the handle that stops the experiment.

use crate::engine::{Control, Watch};
use crate::model::Metric;
use crate::results::Results;
use crate::stats::Estimate;

#[derive(Clone, Copy)]
pub struct Watcher<'a> {
    pub control: &'a Control,
    /// Called with each batch of trials of a `run`, on the thread that played the batch. Returning `Break` ends the
    /// run.
    pub batch: Option<Watch<'a>>,
    /// Called with each case's interim estimate whenever its trials have doubled. Setting this changes no figure.
    pub look: Option<&'a (dyn Fn(&Look<'_>) + Sync)>,
    /// Called with the interim results of a `run` or a `compare`: first after a few trials, and then whenever they have
    /// at least doubled. Setting this changes no final figure.
    pub so_far: Option<&'a (dyn Fn(&Results) + Sync)>,
}

/// An interim estimate of one case's headline metric.
pub struct Look<'a> {
    pub case: &'a str,
    pub metric: &'a Metric,
    pub estimate: Estimate,
}

impl<'a> Watcher<'a> {
    pub fn new(control: &'a Control) -> Self {
        Self { control, batch: None, look: None, so_far: None }
    }

    /// Announces that at least `trials` more trials will be played. A large announcement makes a game file compile to
    /// native code, so while `so_far` awaits its first results nothing is announced.
    pub fn expect(&self, trials: u64) {
        if self.so_far.is_none() || self.control.played() > 0 {
            self.control.expect(trials);
        }
    }
}
