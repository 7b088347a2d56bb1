//! Spreads trials over the threads of the caller's rayon pool.
//!
//! Threads claim batches in order from one counter and finish what they claim. So whenever a job is stopped, the
//! trials that it has played are the first *n*, without gaps, and the fault that it reports is the earliest.

use std::ops::{ControlFlow, Range};
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};

use rayon::prelude::*;

use super::tally::Tallying;
use super::{Control, Layout, Tally};
use crate::dice::Seed;
use crate::error::Error;

/// Small enough for a batch's rows to stay in the processor's cache.
const LARGEST_BATCH: u64 = 128;
/// Batches stop growing when they take this long, so that a stop is noticed soon even when trials are slow.
const LONG_BATCH: Duration = Duration::from_millis(20);

/// Something that trials can be played of.
pub trait Source: Sync {
    /// What is kept of its trials: their tally, and whatever it counts within them.
    type Counts: Send;

    fn worker(&self) -> Box<dyn Worker<Self::Counts> + '_>;
    fn merge(counts: &mut Self::Counts, more: &Self::Counts);
}

/// One thread's share of a [`Source`].
pub trait Worker<Counts> {
    /// Plays the trials, and leaves a row for each in `rows`; after a fault, for each before it.
    fn play(&mut self, seed: Seed, trials: Range<u64>, rows: &mut Vec<i64>) -> Result<(), Fault>;
    /// `tally` is of all the rows that it has played.
    fn finish(self: Box<Self>, tally: Tally) -> Counts;
}

/// A trial that could not be played to its end.
#[derive(Clone, Debug)]
pub struct Fault {
    pub trial: u64,
    pub cause: Error,
}

/// Consecutive trials of a job's first case.
pub struct Batch<'a> {
    pub trials: Range<u64>,
    rows: &'a [i64],
    width: usize,
}

impl Batch<'_> {
    /// Each trial's number and counted metrics, up to any fault.
    pub fn rows(&self) -> impl Iterator<Item = (u64, &[i64])> {
        self.trials.clone().zip(self.rows.chunks_exact(self.width))
    }
}

/// Cases that play the same trials. Each case after the first is paired with the first.
pub struct Job<'a, S> {
    pub cases: &'a [S],
    pub layout: &'a Layout,
    pub seed: Seed,
    pub trials: Range<u64>,
    pub control: &'a Control,
}

/// Counts for each case, or the position of a case and its fault.
type Played<S> = Result<Vec<<S as Source>::Counts>, (usize, Fault)>;

impl<S: Source> Job<'_, S> {
    /// Gives no counts if no trial was played. Every batch is shown to `watch`, on the thread that played it; after a
    /// break no further batch is begun.
    pub fn run(&self, watch: &(dyn Fn(&Batch<'_>) -> ControlFlow<()> + Sync)) -> Played<S> {
        let next = AtomicU64::new(self.trials.start);
        let merge = |ours: Played<S>, theirs: Played<S>| match (ours, theirs) {
            (Ok(mut all), Ok(more)) => {
                all.iter_mut().zip(&more).for_each(|(counts, more)| S::merge(counts, more));
                Ok(all)
            }
            (Err(ours), Err(theirs)) => Err(earlier(ours, theirs)),
            (Err(fault), _) | (_, Err(fault)) => Err(fault),
        };
        let threads = (0..rayon::current_num_threads()).into_par_iter().with_max_len(1);
        let shares = threads.filter_map(|_| Some(self.work(self.claim(&next, 1)?, &next, watch)));
        shares.reduce_with(merge).unwrap_or(Ok(Vec::new()))
    }

    fn claim(&self, next: &AtomicU64, size: u64) -> Option<Range<u64>> {
        self.control.go_on().ok()?;
        let start = next.fetch_add(size, Relaxed);
        (start < self.trials.end).then(|| start..self.trials.end.min(start + size))
    }

    fn work(&self, first: Range<u64>, next: &AtomicU64, watch: &dyn Fn(&Batch<'_>) -> ControlFlow<()>) -> Played<S> {
        let mut cases: Vec<_> =
            (0..).zip(self.cases).map(|(index, case)| (case.worker(), Tallying::new(self.layout, index > 0))).collect();
        let (mut baseline, mut rows) = (Vec::new(), Vec::new());
        let (mut claimed, mut size) = (Some(first), 1);
        while let Some(trials) = claimed {
            let started = Instant::now();
            let play = |(index, (worker, tallying)): (usize, &mut (Box<dyn Worker<_> + '_>, Tallying<'_>))| {
                let played = worker.play(self.seed, trials.clone(), if index == 0 { &mut baseline } else { &mut rows });
                tallying.add(if index == 0 { &baseline } else { &rows }, &baseline);
                played.err().map(|fault| (index, fault))
            };
            let fault = cases.iter_mut().enumerate().filter_map(play).reduce(earlier);
            self.control.count((trials.end - trials.start) * cases.len() as u64);
            size = if started.elapsed() < LONG_BATCH { LARGEST_BATCH.min(2 * size) } else { size.div_ceil(2) };

            if watch(&Batch { trials, rows: &baseline, width: self.layout.width }).is_break() || fault.is_some() {
                next.fetch_max(self.trials.end, Relaxed);
            }
            fault.map_or(Ok(()), Err)?;
            claimed = self.claim(next, size);
        }
        Ok(cases.into_iter().map(|(worker, tallying)| worker.finish(tallying.finish())).collect())
    }
}

fn earlier(one: (usize, Fault), other: (usize, Fault)) -> (usize, Fault) {
    std::cmp::min_by_key(one, other, |(case, fault)| (fault.trial, *case))
}
