//! Plays a group of cases on the same trials (common random numbers), so that their differences can be paired.
//!
//! Sampling can be sequential: the trials double from one interim look to the next, until the confidence interval is
//! narrow enough or the limit is reached.

use std::ops::Range;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use rayon::prelude::*;

use super::candidate::{Candidate, learn_the_base};
use super::outline::{FIRST_LOOK, MIN_TRIALS_IF_CONSTANT, Outline, StoppingRule};
use super::{Look, Watcher};
use crate::dice::Seed;
use crate::engine::Job;
use crate::error::Result;
use crate::model::Counts;
use crate::results::{Case, Results};
use crate::stats::{Confidence, Estimate};

/// How many cases are played beside the baseline in one job. Each needs its own tallies on every thread.
const CASES_PER_JOB: usize = 32;
/// Interim results are first shown after this many trials.
const FIRST_PREVIEW: u64 = 40;
/// Nobody can read interim results that change more often than this, and each look takes time from the trials.
const PREVIEW_INTERVAL: Duration = Duration::from_millis(100);
/// The most that the trials are multiplied by from one look to the next, as a few trials tell their speed only roughly.
const MOST_GROWTH: u64 = 8;

/// Accumulates the counts of several candidates over the same trials. The first candidate is the baseline, with which
/// each of the others is paired.
pub struct PairedSampler<'a> {
    candidates: &'a [Candidate],
    /// The counts of each candidate, in order. After a stop, candidates that played fewer trials than the baseline are
    /// missing from the end.
    pub counts: Vec<Counts>,
    watcher: Watcher<'a>,
}

/// The bytes left for caching simulations between looks. An evicted simulation is learnt again, with the same result.
pub struct CacheBudget(AtomicUsize);

impl CacheBudget {
    /// A budget of 200 MiB, or of nothing if this look is the last.
    pub fn new(will_look_again: bool) -> Self {
        Self(AtomicUsize::new(if will_look_again { 200 << 20 } else { 0 }))
    }

    /// Charges the candidate's cached simulation to the budget, or evicts the simulation if it does not fit.
    pub fn keep_or_evict(&self, candidate: &Candidate) {
        let bytes = candidate.cached_bytes();
        if self.0.fetch_update(Relaxed, Relaxed, |left| left.checked_sub(bytes)).is_err() {
            candidate.evict_simulation();
        }
    }
}

impl<'a> PairedSampler<'a> {
    pub fn new(candidates: &'a [Candidate], watcher: &Watcher<'a>) -> Self {
        Self { candidates, counts: Vec::new(), watcher: *watcher }
    }

    /// The number of trials that each candidate has played so far.
    pub fn trials(&self) -> u64 {
        self.counts.first().map_or(0, |counts| counts.tally.trials)
    }

    /// Plays `trials` for each candidate, and adds them to its counts. The baseline's simulation is never evicted.
    pub fn extend(&mut self, trials: Range<u64>, cache: &CacheBudget) -> Result<()> {
        let (first, others) = (&self.candidates[0], &self.candidates[1..]);
        let (layout, seed) = (first.scenario.metrics().layout(), Seed::new(first.scenario.seed()));
        let control = self.watcher.control;
        control.expect((trials.end - trials.start) * self.candidates.len() as u64);

        if self.counts.is_empty() && !others.is_empty() {
            learn_the_base(self.candidates.iter().filter(|it| it.scenario.may_learn()).cloned(), control)?;
        }
        let mut played: Vec<Counts> = Vec::new();
        for group in others.chunks(CASES_PER_JOB).chain(others.is_empty().then_some(others)) {
            let members: Vec<_> = [first].into_iter().chain(group).collect();
            // A solver uses every thread and much memory, so with a solving agent the cases are learnt one at a time.
            let at_a_time = if members.iter().any(|it| it.scenario.agent().is_some_and(|agent| agent.solves)) {
                members.len()
            } else {
                1
            };
            let learnt = members
                .par_iter()
                .with_min_len(at_a_time)
                .with_max_len(at_a_time)
                .map(|candidate| candidate.simulation(control));
            let Some(cases) = learnt.collect::<Result<Option<Vec<_>>>>()? else { break };
            let job = Job { cases: &cases, layout: &layout, seed, trials: trials.clone(), control };
            let counts = self.watcher.batch.map_or_else(|| job.run_with_peers(), |watch| job.run(watch));
            let counts = counts.map_err(|(case, fault)| members[case].failed(fault))?;
            group.iter().for_each(|candidate| cache.keep_or_evict(candidate));

            let trials_of = |counts: &[Counts]| counts.first().map(|counts| counts.tally.trials);
            if !played.is_empty() && trials_of(&counts) != trials_of(&played) {
                break;
            }
            played.extend(counts.into_iter().skip(played.len().min(1)));
        }

        if self.counts.is_empty() {
            self.counts = played;
        } else if played.len() == self.counts.len() {
            self.counts.iter_mut().zip(&played).for_each(|(counts, more)| counts.merge(more));
        }
        Ok(())
    }

    /// Plays until the outline's stopping rule is met, the limit is reached or the caller stops it. Returns whether the
    /// stopping rule was met.
    pub fn play(&mut self, outline: &Outline) -> Result<bool> {
        let (all, is_in_looks) = match outline.stopping_rule {
            StoppingRule::Trials(_) => {
                (outline.minimum_trials(), self.watcher.look.is_some() || self.watcher.so_far.is_some())
            }
            StoppingRule::Precision(_) => (0..outline.max_trials, true),
        };
        let mut so_far = self.watcher.so_far.map(|show| (show, outline.results()));
        let mut look = match so_far {
            Some(_) => FIRST_PREVIEW,
            None if is_in_looks => FIRST_LOOK,
            None => all.end,
        };
        loop {
            let played = self.trials() * self.candidates.len() as u64;
            self.watcher.expect(outline.minimum_total_trials(self.candidates.len()).saturating_sub(played));
            let (start, end) = (all.start + self.trials(), all.end.min(all.start + look));
            let started = self.watcher.control.now();
            self.extend(start..end, &CacheBudget::new(end < all.end))?;
            let next_look = self.next_look(outline, end - start, self.watcher.control.now() - started);
            self.show(outline);
            if let Some((show, results)) = so_far.as_mut().filter(|_| self.counts.len() == self.candidates.len()) {
                show(self.fill(results));
            }
            let is_precise = match outline.stopping_rule {
                StoppingRule::Trials(_) => end == all.end,
                StoppingRule::Precision(wanted) => {
                    (look >= FIRST_LOOK || end == all.end) && self.is_within(wanted, outline)
                }
            };
            if is_precise || end == all.end || all.start + self.trials() < end {
                return Ok(is_precise);
            }
            look = next_look;
        }
    }

    /// The trials to have played by the next look, given that the `latest` ones took so much `time`. They double, or grow
    /// faster if interim results would otherwise come too often. A look that may end the sampling never depends on time.
    fn next_look(&self, outline: &Outline, latest: u64, time: Duration) -> u64 {
        let (played, may_stop_early) = (self.trials(), matches!(outline.stopping_rule, StoppingRule::Precision(_)));
        if self.watcher.so_far.is_none() || (may_stop_early && played >= FIRST_LOOK) {
            return 2 * played;
        }
        let in_an_interval = (latest as f64 * PREVIEW_INTERVAL.div_duration_f64(time)) as u64;
        let more = self.watcher.control.least_among_peers("the next look", in_an_interval).unwrap_or(0);
        let look = played + more.clamp(played, (MOST_GROWTH - 1) * played);
        if may_stop_early { look.min(FIRST_LOOK) } else { look }
    }

    pub fn into_cases(self) -> impl Iterator<Item = Case> {
        self.candidates.iter().zip(self.counts).map(|(candidate, counts)| candidate.case(counts))
    }

    /// Updates `results` with the cases' counts so far, and returns them.
    fn fill<'r>(&self, results: &'r mut Results) -> &'r Results {
        let case = |(place, (candidate, counts)): (usize, (&Candidate, &Counts))| {
            let is_the_same = || place > 0 && candidate.is_the_same_as(&self.candidates[0]);
            let is_unchanged = results.cases.get(place).map_or_else(is_the_same, |case| case.is_unchanged);
            Case { baseline: (place > 0).then_some(0), is_unchanged, ..candidate.case(counts.clone()) }
        };
        results.cases = self.candidates.iter().zip(&self.counts).enumerate().map(case).collect();
        results.conclude();
        results
    }

    /// Passes each case's headline estimate to the watcher's `look` callback.
    fn show(&self, outline: &Outline) {
        let Some(look) = self.watcher.look else { return };
        for (candidate, counts) in self.candidates.iter().zip(&self.counts) {
            let estimate = outline.metrics().estimate(outline.headline, &counts.tally, Confidence::USUAL);
            look(&Look { case: &candidate.name(), metric: &outline.metrics()[outline.headline], estimate });
        }
    }

    /// Whether the headline metric's interval has a half-width of `wanted` or less. For a lone candidate that is the
    /// interval of its estimate; for several, of each one's difference from the baseline.
    fn is_within(&self, wanted: f64, outline: &Outline) -> bool {
        let (metrics, index) = (outline.metrics(), outline.headline);
        let is_narrow = |figure: Estimate| {
            figure.reach().is_some_and(|reach| reach <= wanted)
                && (figure.sd > Some(0.0) || self.trials() >= MIN_TRIALS_IF_CONSTANT)
        };
        let has_it = |candidate: &Candidate| !candidate.scenario.lacking_metrics().contains(&metrics[index].name);
        let is_narrow_alone = |counts: &Counts| is_narrow(metrics.estimate(index, &counts.tally, Confidence::USUAL));
        match &self.counts[..] {
            [] => false,
            [only] => is_narrow_alone(only),
            // If the baseline lacks the metric, or all the others do, there is no difference, so test each estimate.
            all if !has_it(&self.candidates[0]) || !self.candidates[1..].iter().any(has_it) => {
                all.iter().zip(self.candidates).all(|(counts, candidate)| !has_it(candidate) || is_narrow_alone(counts))
            }
            [first, others @ ..] => others.iter().zip(&self.candidates[1..]).all(|(other, candidate)| {
                !has_it(candidate)
                    || candidate.is_the_same_as(&self.candidates[0])
                    || is_narrow(metrics.difference(index, &other.tally, &first.tally).estimate)
            }),
        }
    }
}
