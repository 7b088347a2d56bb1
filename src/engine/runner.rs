//! Runs a job's trials in parallel on the caller's rayon pool. All cases play the same trial numbers (common random
//! numbers).
//!
//! Threads claim batches in order from one atomic counter, and finish each batch that they claim. So a stopped job has
//! played exactly its first *n* trials, and the fault that a job reports is always the earliest.
//!
//! The exception is a trial that runs on long after a stop. It is abandoned, which would leave a gap. So a job runs in
//! rounds, which act as checkpoints: the round with the abandoned trial is discarded, and earlier rounds are kept.

use std::ops::{ControlFlow, Range};
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use rayon::prelude::*;
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::tally::TallyBuilder;
use super::{Control, Layout, Tally};
use crate::dice::Seed;
use crate::error::Error;

/// Small enough for a batch's rows to stay in the processor's cache.
const LARGEST_BATCH: u64 = 128;
/// Batches stop growing when they take this long, so that a stop is noticed soon even when trials are slow.
const LONG_BATCH: Duration = Duration::from_millis(20);

/// A round lasts this long, or a quarter of the time so far if that is more.
const MIN_ROUND_TIME: Duration = Duration::from_secs(2);

/// What a worker is told about its job when it is created.
#[derive(Clone, Copy)]
pub struct WorkerContext<'a> {
    pub control: &'a Control,
    /// How many of the case's trials remain to be played, by all workers together.
    pub trials: u64,
}

/// A simulation that can play trials, through one [`Worker`] for each thread.
pub trait Source: Sync {
    /// The accumulated results: the tally of the rows, and any counts of events within trials.
    type Counts: Send;

    fn worker<'a>(&'a self, context: WorkerContext<'a>) -> Box<dyn Worker<Self::Counts> + 'a>;
    fn merge(counts: &mut Self::Counts, more: &Self::Counts);
}

/// One thread's state for playing the trials of a [`Source`].
pub trait Worker<Counts> {
    /// Plays the trials, and replaces `rows` with one row for each. After a fault, `rows` holds the trials before the
    /// faulty one.
    fn play(&mut self, seed: Seed, trials: Range<u64>, rows: &mut Vec<i64>) -> Result<(), Fault>;
    /// Combines the worker's own counters with `tally`, which covers all the rows that the worker produced.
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
    /// Whether this is the first batch of a round. If so, all earlier trials are kept, however the job is stopped.
    pub opens_a_round: bool,
    rows: &'a [i64],
    width: usize,
}

impl Batch<'_> {
    /// Each trial's number and counted metrics, up to any fault.
    pub fn rows(&self) -> impl Iterator<Item = (u64, &[i64])> {
        self.trials.clone().zip(self.rows.chunks_exact(self.width))
    }
}

/// Sees each batch that has been played, and says whether to go on.
pub type Watch<'a> = &'a (dyn Fn(&Batch<'_>) -> ControlFlow<()> + Sync);

/// Cases that play the same trials. Each case after the first is paired with the first.
pub struct Job<'a, S> {
    pub cases: &'a [S],
    pub layout: &'a Layout,
    pub seed: Seed,
    pub trials: Range<u64>,
    pub control: &'a Control,
}

/// The index of the case that failed, and its fault.
pub type CaseFault = (usize, Fault);
/// The counts of each case.
type Played<S> = Result<Vec<<S as Source>::Counts>, CaseFault>;

/// The state that the threads share during one round.
struct Round<'a> {
    /// The round's first trial.
    first: u64,
    /// The first trial that no thread has claimed.
    next: AtomicU64,
    /// How many trials, over all cases, this round has added to the [`Control`]'s progress.
    counted: AtomicU64,
    /// The time after which threads claim no more batches.
    until: Duration,
    watch: Watch<'a>,
}

impl<S: Source> Job<'_, S> {
    /// Plays the job and returns each case's counts, or an empty list if no trial was played. `watch` is called with
    /// every batch, on the thread that played it. Once `watch` returns `Break`, no further batch is started.
    pub fn run(&self, watch: Watch<'_>) -> Played<S> {
        let (started, mut first, mut all) = (self.control.now(), self.trials.start, Vec::new());
        while first < self.trials.end && !self.control.is_stopped() {
            let now = self.control.now();
            let until = now + MIN_ROUND_TIME.max((now - started) / 4);
            let round = Round { first, next: AtomicU64::new(first), counted: AtomicU64::new(0), until, watch };
            let threads = (0..rayon::current_num_threads()).into_par_iter().with_max_len(1);
            let shares = threads.filter_map(|_| Some(self.work(self.claim(&round.next, 1)?, &round)));
            match shares.reduce_with(Self::merge) {
                Some(Err(_)) if self.control.is_overdue() => {
                    self.control.uncount(round.counted.into_inner());
                    break;
                }
                Some(played) => all = if all.is_empty() { played? } else { Self::merge(Ok(all), played)? },
                None => break,
            }
            first = round.next.into_inner();
        }
        Ok(all)
    }

    /// As [`run`](Self::run) with nothing to watch, but any peers play their shares of the trials.
    pub fn run_with_peers(&self) -> Played<S>
    where
        S::Counts: Serialize + DeserializeOwned,
    {
        let shares = self.divided(Self::run)?;
        shares.into_iter().filter(|counts| !counts.is_empty()).map(Ok).reduce(Self::merge).unwrap_or(Ok(Vec::new()))
    }

    fn merge(ours: Played<S>, theirs: Played<S>) -> Played<S> {
        match (ours, theirs) {
            (Ok(mut all), Ok(more)) => {
                all.iter_mut().zip(&more).for_each(|(counts, more)| S::merge(counts, more));
                Ok(all)
            }
            (Err(ours), Err(theirs)) => Err(earlier(ours, theirs)),
            (Err(fault), _) | (_, Err(fault)) => Err(fault),
        }
    }

    /// Claims the next batch of up to `size` trials. `None` if no trials are left or the job was stopped.
    fn claim(&self, next: &AtomicU64, size: u64) -> Option<Range<u64>> {
        self.control.check_stopped().ok()?;
        let start = next.fetch_add(size, Relaxed);
        (start < self.trials.end).then(|| start..self.trials.end.min(start + size))
    }

    /// One thread's loop for a round: plays the batch `first` in every case, and then claims more batches. The batch
    /// size doubles while batches are quick, and halves when they are slow.
    fn work(&self, first: Range<u64>, round: &Round<'_>) -> Played<S> {
        let (next, context) =
            (&round.next, WorkerContext { control: self.control, trials: self.trials.end - round.first });
        let mut cases: Vec<_> = (0..)
            .zip(self.cases)
            .map(|(index, case)| (case.worker(context), TallyBuilder::new(self.layout, index > 0)))
            .collect();
        let (mut baseline, mut rows) = (Vec::new(), Vec::new());
        let (mut claimed, mut size) = (Some(first), 1);
        while let Some(trials) = claimed {
            let started = self.control.now();
            let play = |(index, (worker, builder)): (usize, &mut (Box<dyn Worker<_> + '_>, TallyBuilder<'_>))| {
                let played = worker.play(self.seed, trials.clone(), if index == 0 { &mut baseline } else { &mut rows });
                builder.add(if index == 0 { &baseline } else { &rows }, &baseline);
                played.err().map(|fault| (index, fault))
            };
            let fault = cases.iter_mut().enumerate().filter_map(play).reduce(earlier);
            let played = (trials.end - trials.start) * cases.len() as u64;
            self.control.count(played);
            round.counted.fetch_add(played, Relaxed);
            let now = self.control.now();
            size = if now - started < LONG_BATCH { LARGEST_BATCH.min(2 * size) } else { size.div_ceil(2) };

            let opens_a_round = trials.start == round.first;
            if (round.watch)(&Batch { trials, opens_a_round, rows: &baseline, width: self.layout.width }).is_break()
                || fault.is_some()
            {
                next.fetch_max(self.trials.end, Relaxed);
            }
            fault.map_or(Ok(()), Err)?;
            claimed = if now < round.until { self.claim(next, size) } else { None };
        }
        Ok(cases.into_iter().map(|(worker, builder)| worker.finish(builder.finish())).collect())
    }
}

/// The fault with the lower trial number, or with the lower case index if those are equal.
fn earlier(one: CaseFault, other: CaseFault) -> CaseFault {
    std::cmp::min_by_key(one, other, |(case, fault)| (fault.trial, *case))
}

#[cfg(test)]
mod tests {
    use super::super::Measure;
    use super::*;

    /// Its trial 3 outlasts a round, and its trial 20 goes on until it is given up.
    struct SlowSource;

    impl Source for SlowSource {
        type Counts = Tally;

        fn worker<'a>(&'a self, context: WorkerContext<'a>) -> Box<dyn Worker<Tally> + 'a> {
            Box::new(context)
        }

        fn merge(counts: &mut Tally, more: &Tally) {
            counts.merge(more);
        }
    }

    impl Worker<Tally> for WorkerContext<'_> {
        fn play(&mut self, _: Seed, trials: Range<u64>, rows: &mut Vec<i64>) -> Result<(), Fault> {
            *rows = trials.clone().map(|trial| trial as i64).collect();
            if trials.contains(&3) {
                std::thread::sleep(MIN_ROUND_TIME);
            } else if trials.contains(&20) {
                self.control.stop();
                while !self.control.is_overdue() {
                    std::thread::yield_now();
                }
                return Err(Fault { trial: 20, cause: Error::new("given up") });
            }
            Ok(())
        }

        fn finish(self: Box<Self>, tally: Tally) -> Tally {
            tally
        }
    }

    #[test]
    fn a_trial_that_is_given_up_leaves_the_rounds_before_it_without_a_gap() {
        let (layout, control) = (
            &Layout::of([(Measure::Mean, crate::fraction::Scale::Whole)].into_iter()),
            &Control::new(crate::native::HOST, None),
        );
        let job = Job { cases: &[SlowSource], layout, seed: Seed::new(1), trials: 0..1000, control };
        let pool = rayon::ThreadPoolBuilder::new().num_threads(1).build().unwrap();
        let kept = pool.install(|| job.run(&|_| ControlFlow::Continue(()))).unwrap().remove(0);
        assert!((4..=20).contains(&kept.trials));
        assert_eq!(control.played(), kept.trials);
        assert_eq!(kept.samples[0].sum, (0..i128::from(kept.trials)).sum::<i128>());
    }
}
