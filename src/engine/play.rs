//! The boundary between a game and the engine.

use std::ops::Range;

use super::{Breakdown, Control, Figures, Outcome, Solution, Story, View, unsolvable};
use crate::dice::{Seed, Streams};
use crate::error::Result;

/// Hears what happens in play. The rules are written once, against this trait: the hot loop's log counts a few
/// events and compiles the rest away, and a replay's log narrates them all.
pub trait Log<Event> {
    fn tell(&mut self, event: Event);
}

/// The silent log.
impl<Event> Log<Event> for () {
    #[inline(always)]
    fn tell(&mut self, _: Event) {}
}

impl<Event, L: Log<Event>> Log<Event> for &mut L {
    #[inline(always)]
    fn tell(&mut self, event: Event) {
        (**self).tell(event);
    }
}

/// One mode of a game, under one scenario's rules.
pub trait Play: Send + Sync {
    type Outcome: Outcome;
    /// What the breakdowns are made from. Each thread has its own.
    type Counters;

    fn counters(&self) -> Self::Counters;

    /// Plays one trial, without allocating.
    fn count(&self, streams: Streams, counters: &mut Self::Counters) -> Self::Outcome;

    /// Plays the same trial as [`count`](Self::count), and tells it.
    fn narrate(&self, streams: Streams, story: &mut Story) -> Self::Outcome;

    fn breakdowns(&self, counters: Self::Counters, trials: u64) -> Vec<Breakdown>;

    fn views(&self) -> Vec<View>;

    /// The exact odds of single rolls under these rules.
    fn odds(&self) -> Vec<Figures>;

    /// Exact metrics, under the scenario's policy or under the best possible.
    fn solve(&self, _optimal: bool, _control: &Control) -> Result<Solution> {
        Err(unsolvable("this mode has far too many positions"))
    }

    /// What a designer should be told about these rules, such as a choice that the model does not play.
    fn remarks(&self) -> Vec<String> {
        Vec::new()
    }
}

/// A [`Play`] of any game.
pub trait Simulation: Send + Sync {
    fn worker(&self) -> Box<dyn Worker + '_>;

    /// One trial's story and its row of metrics.
    fn replay(&self, seed: Seed, trial: u64) -> (Story, Vec<i64>);

    fn views(&self) -> Vec<View>;

    fn odds(&self) -> Vec<Figures>;

    fn solve(&self, optimal: bool, control: &Control) -> Result<Solution>;

    fn remarks(&self) -> Vec<String>;
}

/// One thread's share of a simulation.
pub trait Worker {
    /// Plays the trials, and leaves a row of metrics for each in `rows`.
    fn play(&mut self, seed: Seed, trials: Range<u64>, rows: &mut Vec<i64>);

    fn breakdowns(self: Box<Self>) -> Vec<Breakdown>;
}

impl<P: Play> Simulation for P {
    fn worker(&self) -> Box<dyn Worker + '_> {
        Box::new(Playing { mode: self, counters: self.counters(), trials: 0 })
    }

    fn replay(&self, seed: Seed, trial: u64) -> (Story, Vec<i64>) {
        let (mut story, mut row) = (Story::default(), vec![0; P::Outcome::WIDTH]);
        self.narrate(seed.trial(trial), &mut story).write(&mut row);
        (story, row)
    }

    fn views(&self) -> Vec<View> {
        Play::views(self)
    }

    fn odds(&self) -> Vec<Figures> {
        Play::odds(self)
    }

    fn solve(&self, optimal: bool, control: &Control) -> Result<Solution> {
        Play::solve(self, optimal, control)
    }

    fn remarks(&self) -> Vec<String> {
        Play::remarks(self)
    }
}

struct Playing<'a, P: Play> {
    mode: &'a P,
    counters: P::Counters,
    trials: u64,
}

impl<P: Play> Worker for Playing<'_, P> {
    fn play(&mut self, seed: Seed, trials: Range<u64>, rows: &mut Vec<i64>) {
        let count = trials.end - trials.start;
        self.trials += count;
        rows.resize(count as usize * P::Outcome::WIDTH, 0);
        for (trial, row) in trials.zip(rows.chunks_exact_mut(P::Outcome::WIDTH)) {
            self.mode.count(seed.trial(trial), &mut self.counters).write(row);
        }
    }

    fn breakdowns(self: Box<Self>) -> Vec<Breakdown> {
        self.mode.breakdowns(self.counters, self.trials)
    }
}
