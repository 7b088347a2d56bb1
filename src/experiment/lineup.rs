//! Cases that play the same trials, look after look.

use std::ops::{ControlFlow, Range};
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use rayon::prelude::*;

use super::candidate::Candidate;
use super::outline::{Effort, FIRST_LOOK, LONG_RUN, Outline};
use super::{Look, Watcher};
use crate::dice::Seed;
use crate::engine::Job;
use crate::error::Result;
use crate::model::Counts;
use crate::results::{Case, Results};
use crate::stats::{Confidence, Estimate};

/// Cases played side by side. Each needs its own tallies on every thread.
const GROUP: usize = 32;
/// Results so far are shown this many halvings before the first look.
const GLIMPSES: u32 = 8;

/// Each candidate after the first is paired with the first.
pub struct Lineup<'a> {
    candidates: &'a [Candidate],
    /// After a stop, those who did not keep up with the first are missing from the end.
    pub counts: Vec<Counts>,
    watcher: Watcher<'a>,
}

/// The memory for simulations that wait for their next look. Those that do not fit are learnt again, to the same end.
pub struct Room(AtomicUsize);

impl Room {
    /// There is none if this look is the last.
    pub fn new(will_look_again: bool) -> Self {
        Self(AtomicUsize::new(if will_look_again { 200 << 20 } else { 0 }))
    }

    pub fn offer(&self, candidate: &Candidate) {
        let bytes = candidate.bytes_kept();
        if self.0.fetch_update(Relaxed, Relaxed, |left| left.checked_sub(bytes)).is_err() {
            candidate.forget();
        }
    }
}

impl<'a> Lineup<'a> {
    pub fn new(candidates: &'a [Candidate], watcher: &Watcher<'a>) -> Self {
        Self { candidates, counts: Vec::new(), watcher: *watcher }
    }

    pub fn trials(&self) -> u64 {
        self.counts.first().map_or(0, |counts| counts.tally.trials)
    }

    /// Adds `trials` to each candidate's counts. The first candidate always keeps its simulation.
    pub fn extend(&mut self, trials: Range<u64>, room: &Room) -> Result<()> {
        let (first, others) = (&self.candidates[0], &self.candidates[1..]);
        let (layout, seed) = (first.scenario.metrics().layout(), Seed::new(first.scenario.seed()));
        let (control, watch) = (self.watcher.control, self.watcher.batch.unwrap_or(&|_| ControlFlow::Continue(())));
        control.expect((trials.end - trials.start) * self.candidates.len() as u64);

        let mut played: Vec<Counts> = Vec::new();
        for group in others.chunks(GROUP).chain(others.is_empty().then_some(others)) {
            let members: Vec<_> = [first].into_iter().chain(group).collect();
            // A solver uses every thread itself, and much memory.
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
            let counts = job.run(watch).map_err(|(case, fault)| members[case].failed(fault))?;
            group.iter().for_each(|candidate| room.offer(candidate));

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

    /// Plays for as long as the outline says, and returns whether the figures are as precise as it wants.
    pub fn play(&mut self, outline: &Outline) -> Result<bool> {
        let (all, is_in_looks) = match outline.effort {
            Effort::Trials(_) => {
                (outline.certain_trials(), self.watcher.look.is_some() || self.watcher.so_far.is_some())
            }
            Effort::Precision(_) => (0..outline.max_trials, true),
        };
        let mut so_far = self.watcher.so_far.map(|show| (show, outline.results()));
        let mut look = match so_far {
            Some(_) => FIRST_LOOK.div_ceil(1 << GLIMPSES),
            None if is_in_looks => FIRST_LOOK,
            None => all.end,
        };
        loop {
            let played = self.trials() * self.candidates.len() as u64;
            self.watcher.expect(outline.certain_work(self.candidates.len()).saturating_sub(played));
            let end = all.end.min(all.start + look);
            self.extend(all.start + self.trials()..end, &Room::new(end < all.end))?;
            self.show(outline);
            if let Some((show, results)) = so_far.as_mut().filter(|_| self.counts.len() == self.candidates.len()) {
                show(self.fill(results));
            }
            let is_precise = match outline.effort {
                Effort::Trials(_) => end == all.end,
                Effort::Precision(wanted) => (look >= FIRST_LOOK || end == all.end) && self.is_within(wanted, outline),
            };
            if is_precise || end == all.end || all.start + self.trials() < end {
                return Ok(is_precise);
            }
            look = if look < FIRST_LOOK { FIRST_LOOK.min(2 * look) } else { 2 * look };
        }
    }

    pub fn into_cases(self) -> impl Iterator<Item = Case> {
        self.candidates.iter().zip(self.counts).map(|(candidate, counts)| candidate.case(counts))
    }

    /// With the cases as they stand.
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

    fn show(&self, outline: &Outline) {
        let Some(look) = self.watcher.look else { return };
        for (candidate, counts) in self.candidates.iter().zip(&self.counts) {
            let estimate = outline.metrics().estimate(outline.headline, &counts.tally, Confidence::USUAL);
            look(&Look { case: &candidate.name(), metric: &outline.metrics()[outline.headline], estimate });
        }
    }

    /// A precision is asked of a lone candidate's figure, or of each other's difference from the first.
    fn is_within(&self, wanted: f64, outline: &Outline) -> bool {
        let (metrics, index) = (outline.metrics(), outline.headline);
        let is_narrow = |figure: Estimate| {
            figure.reach().is_some_and(|reach| reach <= wanted) && (figure.sd > Some(0.0) || self.trials() >= LONG_RUN)
        };
        let has_it = |candidate: &Candidate| !candidate.scenario.lacking_metrics().contains(&metrics[index].name);
        let is_narrow_alone = |counts: &Counts| is_narrow(metrics.estimate(index, &counts.tally, Confidence::USUAL));
        match &self.counts[..] {
            [] => false,
            [only] => is_narrow_alone(only),
            // Where the first lacks the metric, or all the others do, there is no difference to be precise about.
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
