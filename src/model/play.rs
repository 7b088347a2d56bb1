//! How a game that is written in Rust becomes a [`Binding`]: dynamic once for each batch, and monomorphic inside it.

use std::ops::{Range, RangeInclusive};
use std::sync::Arc;

use super::{
    Binding, Breakdown, Counts, ExactTable, Habit, Habits, Outcome, Solution, Story, Unsolved, View, WhatIf, unsolvable,
};
use crate::dice::{Seed, Streams};
use crate::engine::{Control, Fault, Stopped, Tally, Worker, WorkerContext};
use crate::params::catch_fault;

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

/// One mode of a game, under one case's parameters. See [`Binding`] for each method's part.
///
/// Its trials fail only in a designer's expressions, whose errors are caught here by [`catch_fault`].
pub trait Play: Send + Sync {
    type Outcome: Outcome;
    /// What the breakdowns are made from. Each thread has its own.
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

    /// The averaged metrics that the rules hold between two ends, by name. No interval is let past those.
    fn ranges(&self) -> Vec<(&str, RangeInclusive<i32>)> {
        Vec::new()
    }

    fn counters(&self) -> Self::Counters;
    /// Plays one trial, without allocating.
    fn count(&self, habits: &Self::Habits, streams: Streams, counters: &mut Self::Counters) -> Self::Outcome;
    /// Plays the same trial as [`count`](Self::count), and tells it.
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

    fn parts_of_the_party(&self) -> Vec<WhatIf> {
        Vec::new()
    }
}

impl<P: Play> Binding for P {
    fn learn(&self, control: &Control) -> Result<Habits, Unsolved> {
        let learnt = catch_fault(|| Play::learn(self, control))??;
        Ok(Habits { bytes: P::bytes(&learnt), learnt: Arc::new(learnt) })
    }

    fn describe(&self, habits: &Habits) -> Vec<Habit> {
        Play::describe(self, own::<P>(habits))
    }

    fn blind_spots(&self, habits: &Habits) -> Vec<String> {
        Play::blind_spots(self, own::<P>(habits))
    }

    fn worker<'a>(&'a self, habits: &'a Habits, _: WorkerContext<'a>) -> Box<dyn Worker<Counts> + 'a> {
        Box::new(Playing { mode: self, habits: own::<P>(habits), counters: self.counters() })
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
        let outcome = catch_fault(|| self.narrate(own::<P>(habits), seed.trial(trial), story));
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

    fn parts_of_the_party(&self) -> Vec<WhatIf> {
        Play::parts_of_the_party(self)
    }
}

fn own<P: Play>(habits: &Habits) -> &P::Habits {
    habits.learnt.downcast_ref().expect("habits are handed only to the mode that they were learnt in")
}

struct Playing<'a, P: Play> {
    mode: &'a P,
    habits: &'a P::Habits,
    counters: P::Counters,
}

impl<P: Play> Worker<Counts> for Playing<'_, P> {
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
