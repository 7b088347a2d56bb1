//! Mode `moves`: one dungeonaut, with no situation and no injuries.

use std::collections::HashMap;

use super::counters::Counters;
use super::employee::{Employee, HACKER, Purpose, Throw};
use super::event::{Event, Log};
use super::narration::Narrator;
use super::policy::{Plan, Seen};
use super::rules::Band;
use super::{Table, odds};
use crate::dice::{Dice, Seed, Streams, enumerate};
use crate::engine::{Control, Stopped};
use crate::error::Result;
use crate::model::{Breakdown, ExactTable, Form, Play, Solution, Story, Unsolved, View, expected, metrics};

metrics! {
    pub struct Outcome {
        strong: Mean "Strong hits", goal: Maximise;
        weak: Mean "Weak hits";
        miss: Mean "Misses";
        xp: Mean "Experience marked in all";
        levels: Mean "Levels gained";
    }
}

pub struct Moves(pub Table);

impl Moves {
    /// The plan for move `number`. There is nothing here for an expert to learn.
    #[inline(always)]
    fn plan(&self, employee: &Employee, number: i32, agent_dice: &mut impl Dice, log: &mut impl Log) -> Plan {
        let Table { rules, policy, .. } = &self.0;
        let mut plan = policy.untrained();
        let fired = policy.adapt(rules, &mut plan, || Seen::alone(rules, employee, number), agent_dice);
        log.tell(Event::Overruled(fired));
        plan
    }

    #[inline(always)]
    fn step(&self, employee: &mut Employee, plan: &Plan, outcome: &mut Outcome, throw: Throw, log: &mut impl Log) {
        let made = employee.make_move((&self.0.rules, plan), (HACKER + 1, Purpose::Gig), 0, throw, log);
        outcome.strong += i64::from(made.band == Band::Strong);
        outcome.weak += i64::from(made.band == Band::Weak);
        outcome.miss += i64::from(made.band == Band::Miss);
        outcome.xp += i64::from(made.marks_xp);
        outcome.levels += i64::from(made.levels_up);
    }

    fn play(&self, streams: Streams, log: &mut impl Log) -> Outcome {
        let (rules, mut dice, mut agent_dice) = (&self.0.rules, streams.scene(0), streams.agent_dice(0));
        let (mut employee, mut outcome) = (Employee::new(rules), Outcome::default());
        for number in 1..=rules.moves {
            let plan = self.plan(&employee, number, &mut agent_dice, log);
            self.step(
                &mut employee,
                &plan,
                &mut outcome,
                Throw::roll(rules, plan.follows(&mut agent_dice), &mut dice),
                log,
            );
        }
        outcome
    }
}

impl Play for Moves {
    type Outcome = Outcome;
    type Counters = Counters;
    type Habits = ();

    fn learn(&self, _: &Control) -> Result<(), Stopped> {
        Ok(())
    }

    fn counters(&self) -> Counters {
        Counters::new(0)
    }

    fn count(&self, _: &Self::Habits, streams: Streams, counters: &mut Counters) -> Outcome {
        self.play(streams, counters)
    }

    fn narrate(&self, _: &Self::Habits, streams: Streams, story: &mut Story) -> Outcome {
        self.play(streams, &mut Narrator { story, is_season: false })
    }

    fn breakdowns(&self, _: &Self::Habits, counters: Counters, trials: u64) -> Vec<Breakdown> {
        counters.of_moves(&self.0.policy, false, trials)
    }

    fn views(&self) -> Vec<View> {
        vec![View::new("bands_by_roll", Form::Bars), View::new("xp_by_source", Form::StackedBars)]
    }

    fn odds(&self) -> Vec<ExactTable> {
        odds::tables(&self.0.rules)
    }

    fn solve(&self, optimal: bool, control: &Control) -> Result<Solution, Unsolved> {
        self.0.policy.agent.check_solvable(optimal)?;
        let (rules, mut throws) = (&self.0.rules, HashMap::new());
        expected((Employee::new(rules), 1), control, |&(employee, number)| {
            let plan = self.plan(&employee, number, &mut Seed::new(0).trial(0).agent_dice(0), &mut ());
            let step = |(&throw, &chance): (&Throw, &f64)| {
                let (mut employee, mut outcome) = (employee, Outcome::default());
                self.step(&mut employee, &plan, &mut outcome, throw, &mut ());
                ((number < rules.moves).then_some((employee, number + 1)), outcome, chance)
            };
            throws
                .entry(plan.follow)
                .or_insert_with(|| enumerate(|dice| Throw::roll(rules, plan.follows(dice), dice)))
                .iter()
                .map(step)
                .collect()
        })
    }
}
