//! [`Play`], the trait for games that are written in Rust, and its adapter to [`Binding`]. There is one dynamic call
//! for each batch of trials, and the loop over the batch is monomorphised.

use std::ops::{Range, RangeInclusive};
use std::sync::Arc;

use super::{
    Binding, Breakdown, Counts, ExactTable, Habit, Habits, Outcome, Solution, Story, Unsolved, View, WhatIf, unsolvable,
};
use crate::dice::{Seed, Streams};
use crate::engine::{Control, Fault, Stopped, Tally, Worker, WorkerContext};
use crate::params::catch_fault;

/// An observer of the events in a trial. The rules are written once, generic over this trait. The hot loop's log counts
/// a few events, and the calls for the other events are optimised away. A replay's log narrates every event.
pub trait Log<Event> {
    fn tell(&mut self, event: Event);
}

/// The log that ignores every event.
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

/// One mode of a game, under one case's parameters. The methods without comments are documented on [`Binding`].
///
/// A trial can fail only in an expression that the designer wrote. The adapter collects such errors with
/// [`catch_fault`].
pub trait Play: 'static + Send + Sync {
    type Outcome: Outcome;
    /// Event counters, from which the breakdowns are built. Each thread has its own.
    type Counters;
    type Habits: Send + Sync + 'static;

    fn learn(&self, control: &Control) -> Result<Self::Habits, Stopped>;

    /// About how much memory the habits take.
    fn bytes(habits: &Self::Habits) -> usize {
        size_of_val(habits)
    }

    fn describe(&self, _habits: &Self::Habits) -> Vec<Habit> {
        Vec::new()
    }

    fn blind_spots(&self, _habits: &Self::Habits) -> Vec<String> {
        Vec::new()
    }

    /// The range that the rules allow for each averaged metric that has one, by name. Confidence intervals are clamped
    /// to these ranges.
    fn ranges(&self) -> Vec<(&str, RangeInclusive<i32>)> {
        Vec::new()
    }

    fn counters(&self) -> Self::Counters;
    /// Plays one trial, without allocating.
    fn count(&self, habits: &Self::Habits, streams: Streams, counters: &mut Self::Counters) -> Self::Outcome;
    /// Plays the same trial as [`count`](Self::count), and writes an account of it to `story`.
    fn narrate(&self, habits: &Self::Habits, streams: Streams, story: &mut Story) -> Self::Outcome;
    fn breakdowns(&self, habits: &Self::Habits, counters: Self::Counters, trials: u64) -> Vec<Breakdown>;
    fn views(&self) -> Vec<View>;
    fn odds(&self) -> Vec<ExactTable>;

    fn solve(&self, _optimal: bool, _control: &Control) -> Result<Solution, Unsolved> {
        Err(unsolvable("this mode has far too many positions"))
    }

    fn remarks(&self) -> Vec<String> {
        Vec::new()
    }

    fn not_modelled(&self) -> Vec<String> {
        Vec::new()
    }

    fn party_ablations(&self) -> Vec<WhatIf> {
        Vec::new()
    }
}

impl<P: Play> Binding for P {
    fn learn(&self, control: &Control) -> Result<Habits, Unsolved> {
        let learnt = catch_fault(|| Play::learn(self, control))??;
        Ok(Habits { bytes: P::bytes(&learnt), learnt: Arc::new(learnt), is_fine_tuned: false })
    }

    fn describe(&self, habits: &Habits) -> Vec<Habit> {
        Play::describe(self, downcast_habits::<P>(habits))
    }

    fn blind_spots(&self, habits: &Habits) -> Vec<String> {
        Play::blind_spots(self, downcast_habits::<P>(habits))
    }

    fn worker<'a>(&'a self, habits: &'a Habits, _: WorkerContext<'a>) -> Box<dyn Worker<Counts> + 'a> {
        Box::new(PlayWorker { mode: self, habits: downcast_habits::<P>(habits), counters: self.counters() })
    }

    fn replay(
        &self,
        habits: &Habits,
        seed: Seed,
        trial: u64,
        story: &mut Story,
        _: &Control,
    ) -> Result<Vec<i64>, Fault> {
        let mut row = vec![0; P::Outcome::WIDTH];
        let outcome = catch_fault(|| self.narrate(downcast_habits::<P>(habits), seed.trial(trial), story));
        outcome.map_err(|cause| Fault { trial, cause })?.write(&mut row);
        Ok(row)
    }

    fn views(&self) -> Vec<View> {
        Play::views(self)
    }

    fn odds(&self) -> Vec<ExactTable> {
        Play::odds(self)
    }

    fn solve(&self, optimal: bool, control: &Control) -> Result<Solution, Unsolved> {
        catch_fault(|| Play::solve(self, optimal, control))?
    }

    fn remarks(&self) -> Vec<String> {
        Play::remarks(self)
    }

    fn not_modelled(&self) -> Vec<String> {
        Play::not_modelled(self)
    }

    fn party_ablations(&self) -> Vec<WhatIf> {
        Play::party_ablations(self)
    }
}

fn downcast_habits<P: Play>(habits: &Habits) -> &P::Habits {
    habits.learnt.downcast_ref().expect("habits are handed only to the mode that they were learnt in")
}

/// One thread's worker for a [`Play`].
struct PlayWorker<'a, P: Play> {
    mode: &'a P,
    habits: &'a P::Habits,
    counters: P::Counters,
}

impl<P: Play> Worker<Counts> for PlayWorker<'_, P> {
    fn play(&mut self, seed: Seed, trials: Range<u64>, rows: &mut Vec<i64>) -> Result<(), Fault> {
        let (first, width) = (trials.start, P::Outcome::WIDTH);
        rows.resize((trials.end - first) as usize * width, 0);
        for (trial, row) in trials.zip(rows.chunks_exact_mut(width)) {
            if let Err(cause) =
                catch_fault(|| self.mode.count(self.habits, seed.trial(trial), &mut self.counters).write(row))
            {
                rows.truncate((trial - first) as usize * width);
                return Err(Fault { trial, cause });
            }
        }
        Ok(())
    }

    fn finish(self: Box<Self>, mut tally: Tally) -> Counts {
        let ranges = self.mode.ranges();
        let range_of =
            |name| ranges.iter().find(|(of, _)| *of == name).map(|(_, it)| ((*it.start()).into(), (*it.end()).into()));
        if !ranges.is_empty() {
            let metrics = P::Outcome::metrics();
            tally.ranges = metrics.counted().map(range_of).collect();
        }
        Counts { breakdowns: self.mode.breakdowns(self.habits, self.counters, tally.trials), tally }
    }
}
