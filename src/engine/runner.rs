//! Spreads trials over rayon's threads.
//!
//! Threads claim batches in order from one counter and finish what they claim. So whenever a job is stopped, the
//! trials that it has played are the first *n*, without gaps.

use std::ops::{ControlFlow, Range};
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::time::{Duration, Instant};

use rayon::prelude::*;

use super::tally::{Columns, Tallying};
use super::{Metric, Simulation, Tally};
use crate::dice::Seed;

/// Small enough for a batch's rows to stay in the processor's cache.
const LARGEST_BATCH: u64 = 128;
/// Batches stop growing when they take this long, so that a stop is noticed soon even when trials are slow.
const LONG_BATCH: Duration = Duration::from_millis(20);

/// Lets another thread watch and stop the work.
#[derive(Debug, Default)]
pub struct Control {
    planned: AtomicU64,
    played: AtomicU64,
    stopped: AtomicBool,
}

impl Control {
    /// Announces that at least this many trials are still to come.
    pub fn plan(&self, trials: u64) {
        self.planned.fetch_max(self.played() + trials, Relaxed);
    }

    pub fn planned(&self) -> u64 {
        self.planned.load(Relaxed)
    }

    pub fn played(&self) -> u64 {
        self.played.load(Relaxed)
    }

    pub fn stop(&self) {
        self.stopped.store(true, Relaxed);
    }

    pub fn is_stopped(&self) -> bool {
        self.stopped.load(Relaxed)
    }
}

/// Consecutive trials of a job's first case.
pub struct Batch<'a> {
    pub trials: Range<u64>,
    rows: &'a [i64],
    width: usize,
}

impl Batch<'_> {
    /// Each trial's number and counted metrics.
    pub fn rows(&self) -> impl Iterator<Item = (u64, &[i64])> {
        self.trials.clone().zip(self.rows.chunks_exact(self.width))
    }
}

/// Cases that play the same trials. Each case after the first is paired with the first.
pub struct Job<'a> {
    pub cases: &'a [Box<dyn Simulation>],
    pub metrics: &'a [Metric],
    pub seed: Seed,
    pub trials: Range<u64>,
    pub control: &'a Control,
}

impl Job<'_> {
    /// A tally for each case, or none if no trial was played. Every batch is shown to `watch`, on the thread that
    /// played it; after a break no further batch is begun.
    pub fn run(&self, watch: &(dyn Fn(&Batch<'_>) -> ControlFlow<()> + Sync)) -> Vec<Tally> {
        let columns = Columns::of(self.metrics);
        self.warm_up();
        let next = AtomicU64::new(self.trials.start);
        let merge = |mut tallies: Vec<Tally>, others: Vec<Tally>| {
            tallies.iter_mut().zip(&others).for_each(|(tally, other)| tally.merge(other));
            tallies
        };
        let threads = (0..rayon::current_num_threads()).into_par_iter().with_max_len(1);
        threads.filter_map(|_| self.work(&columns, &next, watch)).reduce_with(merge).unwrap_or_default()
    }

    /// An agent learns its case during the first trial. Left to the batches, all threads would wait for each in turn.
    fn warm_up(&self) {
        if self.cases.len() > 1 {
            let cases = self.cases.par_iter().with_max_len(1).filter(|_| !self.control.is_stopped());
            cases.for_each(|case| case.worker().play(self.seed, 0..1, &mut Vec::new()));
        }
    }

    fn claim(&self, next: &AtomicU64, size: u64) -> Option<Range<u64>> {
        if self.control.is_stopped() {
            return None;
        }
        let start = next.fetch_add(size, Relaxed);
        (start < self.trials.end).then(|| start..self.trials.end.min(start + size))
    }

    fn work(
        &self,
        columns: &Columns,
        next: &AtomicU64,
        watch: &dyn Fn(&Batch<'_>) -> ControlFlow<()>,
    ) -> Option<Vec<Tally>> {
        let mut size = 1;
        let mut claimed = Some(self.claim(next, size)?);
        let mut cases: Vec<_> = self
            .cases
            .iter()
            .enumerate()
            .map(|(index, case)| (case.worker(), Tallying::new(columns, index > 0)))
            .collect();
        let (mut baseline, mut rows) = (Vec::new(), Vec::new());
        while let Some(trials) = claimed {
            let started = Instant::now();
            for (index, (worker, tallying)) in cases.iter_mut().enumerate() {
                worker.play(self.seed, trials.clone(), if index == 0 { &mut baseline } else { &mut rows });
                tallying.add(if index == 0 { &baseline } else { &rows }, &baseline);
            }
            self.control.played.fetch_add((trials.end - trials.start) * cases.len() as u64, Relaxed);
            size = if started.elapsed() < LONG_BATCH { LARGEST_BATCH.min(2 * size) } else { size.div_ceil(2) };
            if watch(&Batch { trials, rows: &baseline, width: columns.width }).is_break() {
                next.fetch_max(self.trials.end, Relaxed);
            }
            claimed = self.claim(next, size);
        }
        Some(cases.into_iter().map(|(worker, tallying)| tallying.finish(worker.breakdowns())).collect())
    }
}
