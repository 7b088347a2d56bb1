//! Says how the work is to be done, and lets another thread watch and stop it.

use std::sync::OnceLock;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use crate::host::{Clock, Host, Runtime};

/// After a stop, the trials under way have this long to end.
const GRACE: Duration = Duration::from_millis(400);
/// Preparing for trials may take one part in this many of the time that they would take without.
const PREPARATION: u64 = 3;

/// What plays a game file. It never changes a result.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Backend {
    Interpreted,
    Compiled,
}

/// The default has no host: its time stands still, and it interprets every game file. That suits small, private work.
#[derive(Default)]
pub struct Control {
    /// Without one, it goes by the work ahead.
    pub backend: Option<Backend>,
    pub runtime: Option<&'static dyn Runtime>,
    clock: Option<&'static dyn Clock>,
    planned: AtomicU64,
    played: AtomicU64,
    /// The time spent on preparing, in trials.
    prepared: AtomicU64,
    /// What a solver has worked through.
    positions: AtomicU64,
    /// How far an agent has come in learning, in thousandths.
    learnt: AtomicU64,
    /// When it was told to stop.
    stopped: OnceLock<Duration>,
}

/// Work that has no partial result was given up, as the user asked.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Stopped;

impl Control {
    pub fn new(host: Host, backend: Option<Backend>) -> Self {
        Self { backend, runtime: host.runtime, clock: Some(host.clock), ..Self::default() }
    }

    /// The time since some fixed moment. It may pace work, but must never decide a result.
    pub fn now(&self) -> Duration {
        self.clock.map_or(Duration::ZERO, Clock::now)
    }

    /// Whether the work is large enough for one more preparation that takes as long as so many trials. If so, it is
    /// counted as made.
    pub fn affords(&self, trials: u64) -> bool {
        let with_it = |spent: u64| spent.checked_add(trials).filter(|all| *all <= self.planned() / PREPARATION);
        self.prepared.fetch_update(Relaxed, Relaxed, with_it).is_ok()
    }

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

    /// For trials that were counted, and that no result will hold.
    pub(super) fn take_back(&self, trials: u64) {
        self.played.fetch_sub(trials, Relaxed);
    }

    pub fn reach(&self, positions: u64) {
        self.positions.store(positions, Relaxed);
    }

    pub fn positions(&self) -> u64 {
        self.positions.load(Relaxed)
    }

    pub fn learn(&self, work: u64, of: u64) {
        self.learnt.store((work / (of / 1000)).min(990), Relaxed);
    }

    /// From 0 to 1. It stays 0 for agents that cannot tell.
    pub fn learnt(&self) -> f64 {
        self.learnt.load(Relaxed) as f64 / 1000.0
    }

    pub fn stop(&self) {
        self.stopped.get_or_init(|| self.now());
    }

    pub fn is_stopped(&self) -> bool {
        self.stopped.get().is_some()
    }

    /// Whether a trial that is still under way should be given up.
    pub fn is_overdue(&self) -> bool {
        self.stopped.get().is_some_and(|since| self.now() > *since + GRACE)
    }

    /// For long work to call between its steps.
    pub fn go_on(&self) -> Result<(), Stopped> {
        if self.is_stopped() { Err(Stopped) } else { Ok(()) }
    }
}
