//! The questions that a designer can ask. Each is planned first, which finds every mistake in it, and then played.
//!
//! Experiments know parameters by key and metrics by description, and never a game.

mod replay;
mod run;

pub use replay::{Pick, Replaying};
pub use run::Run;

use crate::engine::Control;
use crate::results::Results;

/// What all experiments share: the limits on their effort, and the means to watch and stop them.
#[derive(Default)]
pub struct Lab {
    pub control: Control,
}

impl Lab {
    fn finish(&self, mut results: Results) -> Results {
        results.total_trials = self.control.played();
        results.partial = self.control.is_stopped();
        results
    }
}
