//! Spreads trials over the threads of the caller's rayon pool.
//!
//! Threads claim batches in order from one counter and finish what they claim. So whenever a job is stopped, the
//! trials that it has played are the first *n*, without gaps, and the fault that it reports is the earliest.
//!
//! A trial that goes on long after a stop is given up, which would leave a gap. So a job is played in rounds, and then
//! keeps those before the last.

use std::ops::{ControlFlow, Range};
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use rayon::prelude::*;

use super::tally::Tallying;
use super::{Control, Layout, Tally};
use crate::dice::Seed;
use crate::error::Error;

/// Small enough for a batch's rows to stay in the processor's cache.
const LARGEST_BATCH: u64 = 128;
/// Batches stop growing when they take this long, so that a stop is noticed soon even when trials are slow.
const LONG_BATCH: Duration = Duration::from_millis(20);

/// A round lasts this long, or a quarter of the time so far if that is more.
const ROUND: Duration = Duration::from_secs(2);

/// What a worker is taken on for.
#[derive(Clone, Copy)]
pub struct WorkerContext<'a> {
    pub control: &'a Control,
    /// How many of its case's trials are still to be played, by all workers.
    pub trials: u64,
}

/// Something that trials can be played of.
pub trait Source: Sync {
    /// What is kept of its trials: their tally, and whatever it counts within them.
    type Counts: Send;

    fn worker<'a>(&'a self, shift: WorkerContext<'a>) -> Box<dyn Worker<Self::Counts> + 'a>;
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
    /// If so, all the trials before it are kept, however the job is stopped.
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

struct Round<'a> {
    first: u64,
    /// The first trial that nobody has claimed.
    next: AtomicU64,
    /// Over all cases: the trials that it has added to the control's count.
    counted: AtomicU64,
    until: Duration,
    watch: &'a (dyn Fn(&Batch<'_>) -> ControlFlow<()> + Sync),
}

impl<S: Source> Job<'_, S> {
    /// Gives no counts if no trial was played. Every batch is shown to `watch`, on the thread that played it; after a
    /// break no further batch is begun.
    pub fn run(&self, watch: &(dyn Fn(&Batch<'_>) -> ControlFlow<()> + Sync)) -> Played<S> {
        let (started, mut first, mut all) = (self.control.now(), self.trials.start, Vec::new());
        while first < self.trials.end && !self.control.is_stopped() {
            let now = self.control.now();
            let until = now + ROUND.max((now - started) / 4);
            let round = Round { first, next: AtomicU64::new(first), counted: AtomicU64::new(0), until, watch };
            let threads = (0..rayon::current_num_threads()).into_par_iter().with_max_len(1);
            let shares = threads.filter_map(|_| Some(self.work(self.claim(&round.next, 1)?, &round)));
            match shares.reduce_with(Self::merge) {
                Some(Err(_)) if self.control.is_overdue() => {
                    self.control.take_back(round.counted.into_inner());
                    break;
                }
                Some(played) => all = if all.is_empty() { played? } else { Self::merge(Ok(all), played)? },
                None => break,
            }
            first = round.next.into_inner();
        }
        Ok(all)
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

    fn claim(&self, next: &AtomicU64, size: u64) -> Option<Range<u64>> {
        self.control.go_on().ok()?;
        let start = next.fetch_add(size, Relaxed);
        (start < self.trials.end).then(|| start..self.trials.end.min(start + size))
    }

    fn work(&self, first: Range<u64>, round: &Round<'_>) -> Played<S> {
        let (next, shift) =
            (&round.next, WorkerContext { control: self.control, trials: self.trials.end - round.first });
        let mut cases: Vec<_> = (0..)
            .zip(self.cases)
            .map(|(index, case)| (case.worker(shift), Tallying::new(self.layout, index > 0)))
            .collect();
        let (mut baseline, mut rows) = (Vec::new(), Vec::new());
        let (mut claimed, mut size) = (Some(first), 1);
        while let Some(trials) = claimed {
            let started = self.control.now();
            let play = |(index, (worker, tallying)): (usize, &mut (Box<dyn Worker<_> + '_>, Tallying<'_>))| {
                let played = worker.play(self.seed, trials.clone(), if index == 0 { &mut baseline } else { &mut rows });
                tallying.add(if index == 0 { &baseline } else { &rows }, &baseline);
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
        Ok(cases.into_iter().map(|(worker, tallying)| worker.finish(tallying.finish())).collect())
    }
}

fn earlier(one: (usize, Fault), other: (usize, Fault)) -> (usize, Fault) {
    std::cmp::min_by_key(one, other, |(case, fault)| (fault.trial, *case))
}

#[cfg(test)]
mod tests {
    use super::super::Measure;
    use super::*;

    /// Its trial 3 outlasts a round, and its trial 20 goes on until it is given up.
    struct Dawdler;

    impl Source for Dawdler {
        type Counts = Tally;

        fn worker<'a>(&'a self, shift: WorkerContext<'a>) -> Box<dyn Worker<Tally> + 'a> {
            Box::new(shift)
        }

        fn merge(counts: &mut Tally, more: &Tally) {
            counts.merge(more);
        }
    }

    impl Worker<Tally> for WorkerContext<'_> {
        fn play(&mut self, _: Seed, trials: Range<u64>, rows: &mut Vec<i64>) -> Result<(), Fault> {
            *rows = trials.clone().map(|trial| trial as i64).collect();
            if trials.contains(&3) {
                std::thread::sleep(ROUND);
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
        let job = Job { cases: &[Dawdler], layout, seed: Seed::new(1), trials: 0..1000, control };
        let pool = rayon::ThreadPoolBuilder::new().num_threads(1).build().unwrap();
        let kept = pool.install(|| job.run(&|_| ControlFlow::Continue(()))).unwrap().remove(0);
        assert!((4..=20).contains(&kept.trials));
        assert_eq!(control.played(), kept.trials);
        assert_eq!(kept.samples[0].sum, (0..i128::from(kept.trials)).sum::<i128>());
    }
}
