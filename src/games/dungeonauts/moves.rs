//! Mode `moves`: one dungeonaut, with no situation and no injuries.

use super::Table;
use super::counters::Counters;
use super::employee::{Employee, HACKER, Purpose, Throw};
use super::event::Log;
use super::narration::Narrator;
use super::rules::Band;
use crate::dice::Streams;
use crate::engine::{Breakdown, Form, Play, Story, View, metrics};

metrics! {
    pub struct Outcome {
        strong: Mean "Strong hits",
        weak: Mean "Weak hits",
        miss: Mean "Misses",
        xp: Mean "Experience marked in all",
        levels: Mean "Levels gained",
    }
}

pub struct Moves(pub Table);

impl Moves {
    #[inline(always)]
    pub fn step(&self, employee: &mut Employee, outcome: &mut Outcome, throw: Throw, log: &mut impl Log) {
        let made = employee.make_move((&self.0.rules, &self.0.policy.fixed), (HACKER + 1, Purpose::Gig), 0, throw, log);
        outcome.strong += i64::from(made.band == Band::Strong);
        outcome.weak += i64::from(made.band == Band::Weak);
        outcome.miss += i64::from(made.band == Band::Miss);
        outcome.xp += i64::from(made.marks_xp);
        outcome.levels += i64::from(made.levels_up);
    }

    fn play(&self, streams: Streams, log: &mut impl Log) -> Outcome {
        let Table { rules, policy } = &self.0;
        let (mut dice, mut whims) = (streams.scene(0), streams.whims(0));
        let (mut employee, mut outcome) = (Employee::new(rules), Outcome::default());
        for _ in 0..rules.moves {
            self.step(&mut employee, &mut outcome, Throw::roll(rules, &policy.fixed, &mut dice, &mut whims), log);
        }
        outcome
    }
}

impl Play for Moves {
    type Outcome = Outcome;
    type Counters = Counters;

    fn counters(&self) -> Counters {
        Counters::new(0)
    }

    fn count(&self, streams: Streams, counters: &mut Counters) -> Outcome {
        self.play(streams, counters)
    }

    fn narrate(&self, streams: Streams, story: &mut Story) -> Outcome {
        self.play(streams, &mut Narrator { story, is_season: false })
    }

    fn breakdowns(&self, counters: Counters, trials: u64) -> Vec<Breakdown> {
        counters.of_moves(false, trials)
    }

    fn views(&self) -> Vec<View> {
        vec![View::new("bands_by_roll", Form::Bars), View::new("xp_by_source", Form::StackedBars)]
    }
}
