//! [`Control`], the state that a running job shares with its caller: the choice of backend, progress counters and
//! cooperative cancellation.

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Mutex, OnceLock, PoisonError};
use std::time::Duration;

use crate::host::{Cache, Clock, Host, Peers, Runtime};

/// After a stop is requested, running trials have this long to finish before they are abandoned.
const GRACE_PERIOD: Duration = Duration::from_millis(400);
/// Preparation, such as compiling a game, may take 1/3 of the time that the planned trials would take without it.
const PREPARATION_BUDGET_DIVISOR: u64 = 3;

/// How a game file is executed. Both backends give identical results.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Backend {
    Interpreted,
    Compiled,
}

/// A point of a learning curve: the decisions of training so far, and the goal's estimate and its interval.
pub type CurvePoint = (u64, [Option<f64>; 3]);

type Poll = Box<dyn Fn(&Control) + Send + Sync>;

/// Shared by all the threads of a job. The default value has no host: its clock stays at zero, and game files are
/// always interpreted. That suits small internal jobs.
#[derive(Default)]
pub struct Control {
    /// `None` chooses the backend from the amount of work planned.
    pub backend: Option<Backend>,
    pub runtime: Option<&'static dyn Runtime>,
    pub cache: Option<&'static dyn Cache>,
    pub peers: Option<Box<dyn Peers>>,
    /// Called at each cancellation point. A caller that has no second thread reads the progress and asks for a stop there.
    pub poll: Option<Poll>,
    clock: Option<&'static dyn Clock>,
    planned: AtomicU64,
    played: AtomicU64,
    /// The time spent on preparation, measured in trials.
    prepared: AtomicU64,
    /// How many positions a solver has explored.
    positions: AtomicU64,
    /// The work of learning that has been done, and that is expected in all.
    learnt: AtomicU64,
    to_learn: AtomicU64,
    /// How well the agent that is learning plays so far, such as "win 84.1%".
    strength: Mutex<Option<String>>,
    curve: Mutex<Vec<CurvePoint>>,
    /// What a long experiment is doing, such as "Match 2 of 6".
    activity: Mutex<Option<String>>,
    /// When a stop was requested.
    stopped: OnceLock<Duration>,
}

/// The error for work that the user cancelled, and that has no partial result.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Stopped;

impl Control {
    pub fn new(host: Host, backend: Option<Backend>) -> Self {
        Self { backend, runtime: host.runtime, cache: host.cache, clock: Some(host.clock), ..Self::default() }
    }

    /// The time since some fixed moment. It may pace work, but must never decide a result.
    pub fn now(&self) -> Duration {
        self.clock.map_or(Duration::ZERO, Clock::now)
    }

    /// Whether the preparation budget has room for a step that takes as long as `trials` trials. If so, the cost is
    /// charged to the budget.
    pub fn affords(&self, trials: u64) -> bool {
        let with_it =
            |spent: u64| spent.checked_add(trials).filter(|all| *all <= self.planned() / PREPARATION_BUDGET_DIVISOR);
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

    /// Subtracts trials that were counted as played, but whose results have been discarded.
    pub(super) fn uncount(&self, trials: u64) {
        self.played.fetch_sub(trials, Relaxed);
    }

    /// Reports how many positions a solver has explored.
    pub fn reach(&self, positions: u64) {
        self.positions.store(positions, Relaxed);
    }

    pub fn positions(&self) -> u64 {
        self.positions.load(Relaxed)
    }

    /// Announces that an agent is starting to learn, with about this much work ahead.
    pub fn expect_learning(&self, work: u64) {
        self.learnt.store(0, Relaxed);
        self.to_learn.store(work, Relaxed);
        self.set_strength(None);
    }

    pub fn add_learning(&self, work: u64) {
        self.learnt.fetch_add(work, Relaxed);
    }

    /// The progress of learning, from 0 to 0.99. It stays 0 for agents that do not report progress.
    pub fn learnt(&self) -> f64 {
        let (done, expected) = (self.learnt.load(Relaxed), self.to_learn.load(Relaxed));
        if expected == 0 { 0.0 } else { (done as f64 / expected as f64).min(0.99) }
    }

    pub fn set_strength(&self, strength: Option<String>) {
        *self.strength.lock().unwrap_or_else(PoisonError::into_inner) = strength;
    }

    /// How well the agent that is learning plays so far, such as "win 84.1%".
    pub fn strength(&self) -> Option<String> {
        self.strength.lock().unwrap_or_else(PoisonError::into_inner).clone()
    }

    /// Says what the experiment is doing, for one whose progress its trials do not show.
    pub fn set_activity(&self, activity: String) {
        *self.activity.lock().unwrap_or_else(PoisonError::into_inner) = Some(activity);
    }

    pub fn activity(&self) -> Option<String> {
        self.activity.lock().unwrap_or_else(PoisonError::into_inner).clone()
    }

    pub fn add_to_curve(&self, point: CurvePoint) {
        self.curve.lock().unwrap_or_else(PoisonError::into_inner).push(point);
    }

    /// The learning curve so far.
    pub fn curve(&self) -> Vec<CurvePoint> {
        self.curve.lock().unwrap_or_else(PoisonError::into_inner).clone()
    }

    pub fn stop(&self) {
        self.stopped.get_or_init(|| self.now());
    }

    pub fn is_stopped(&self) -> bool {
        self.poll.iter().for_each(|poll| poll(self));
        self.stopped.get().is_some()
    }

    /// Whether the grace period after a stop has passed, so that a running trial should be abandoned.
    pub fn is_overdue(&self) -> bool {
        self.stopped.get().is_some_and(|since| self.now() > *since + GRACE_PERIOD)
    }

    /// A cancellation point: returns `Err` if a stop was requested. Long computations call this between steps.
    pub fn check_stopped(&self) -> Result<(), Stopped> {
        if self.is_stopped() { Err(Stopped) } else { Ok(()) }
    }
}
