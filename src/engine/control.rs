//! Lets another thread watch and stop the work.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64};

#[derive(Debug, Default)]
pub struct Control {
    planned: AtomicU64,
    played: AtomicU64,
    stopped: AtomicBool,
}

/// Work that has no partial result was given up, as the user asked.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Stopped;

impl Control {
    /// Announces that at least this many trials are still to come.
    pub fn expect(&self, trials: u64) {
        self.planned.fetch_max(self.played().saturating_add(trials), Relaxed);
    }

    pub fn planned(&self) -> u64 {
        self.planned.load(Relaxed)
    }

    pub fn played(&self) -> u64 {
        self.played.load(Relaxed)
    }

    pub(super) fn count(&self, trials: u64) {
        self.played.fetch_add(trials, Relaxed);
    }

    pub fn stop(&self) {
        self.stopped.store(true, Relaxed);
    }

    pub fn is_stopped(&self) -> bool {
        self.stopped.load(Relaxed)
    }

    /// For long work to call between its steps.
    pub fn go_on(&self) -> Result<(), Stopped> {
        if self.is_stopped() { Err(Stopped) } else { Ok(()) }
    }
}
