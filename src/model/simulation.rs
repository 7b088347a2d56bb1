//! A mode bound to one case's parameters, and the same with an agent who is ready to play it.

use std::any::Any;
use std::sync::Arc;

use super::{Annotated, Breakdown, ExactTable, Solution, Spread, Story, Strategy, Unsolved, View};
use crate::dice::Seed;
use crate::engine::{Control, Fault, Source, Tally, Worker, WorkerContext};
use crate::error::Error;
use crate::params::Value;

/// One mode of any game, under one case's parameters. The [`Habits`] that it is given are from the same mode and
/// agent, but may have been learnt under other parameters.
pub trait Binding: Send + Sync {
    /// Lets the agent learn these rules. The work is bounded, and its result depends on nothing but the parameters.
    fn learn(&self, control: &Control) -> Result<Habits, Unsolved>;
    /// What was learnt, in the table's words. Empty for an agent that learns nothing.
    fn describe(&self, habits: &Habits) -> Vec<Habit>;
    /// Warnings about rules that an agent with these habits never meets.
    fn blind_spots(&self, habits: &Habits) -> Vec<String>;
    fn worker<'a>(&'a self, habits: &'a Habits, shift: WorkerContext<'a>) -> Box<dyn Worker<Counts> + 'a>;
    /// Tells one trial up to its end or its fault, and returns its row of metrics.
    fn replay(
        &self,
        habits: &Habits,
        seed: Seed,
        trial: u64,
        story: &mut Story,
        control: &Control,
    ) -> Result<Vec<i64>, Fault>;
    fn views(&self) -> Vec<View>;
    /// The exact odds of single rolls.
    fn odds(&self) -> Vec<ExactTable>;
    /// The same for each roll in the game's text, if it has one.
    fn rolls(&self, _control: &Control) -> Result<Vec<Spread>, Unsolved> {
        Ok(Vec::new())
    }

    /// Whether there can be a [`strategy`](Self::strategy), and if not, why.
    fn has_a_strategy(&self) -> Result<(), Error> {
        let help =
            "`tabletune run SCENARIO --set policy.name=expert` says what the expert of a built-in game has learnt";
        Err(Error::new("a strategy guide is made from a game file").help(help))
    }

    /// Each worth in it is measured over at most so many trials.
    fn strategy(&self, _trials: u64, _control: &Control) -> Result<Option<Strategy>, Unsolved> {
        Ok(None)
    }

    /// Exact metrics, under the case's agent or under the best possible play.
    fn solve(&self, optimal: bool, control: &Control) -> Result<Solution, Unsolved>;
    /// What a designer should be told about these rules, such as a choice that the model does not play.
    fn remarks(&self) -> Vec<String>;

    /// The options in this case that the rulebook has and the model does not play.
    fn not_modelled(&self) -> Vec<String> {
        Vec::new()
    }

    /// The party without each thing that a seat brings, for a report to say what that is worth.
    fn parts_of_the_party(&self) -> Vec<WhatIf> {
        Vec::new()
    }

    /// The game's text, if it has one, with how often each part comes up in a sample of trials.
    fn annotate(&self, _habits: &Habits, _seed: Seed, _trials: u64, _control: &Control) -> Option<Annotated> {
        None
    }
}

/// A named set of keys with other values.
pub struct WhatIf {
    pub name: String,
    pub changes: Vec<(String, Value)>,
}

/// What an agent brings to the table, in a form that only its own game can read.
#[derive(Clone)]
pub struct Habits {
    pub learnt: Arc<dyn Any + Send + Sync>,
    /// About how much memory that takes.
    pub bytes: usize,
}

/// One thing that an agent has learnt. It reads as "drives purposeful", and a change as "drives purposeful, not safe".
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Habit {
    /// What is chosen, such as "drives". The same choice has the same words in every case.
    pub choice: String,
    /// What this agent does, such as "purposeful".
    pub way: String,
}

impl Habit {
    pub fn new(choice: impl Into<String>, way: impl Into<String>) -> Self {
        Self { choice: choice.into(), way: way.into() }
    }
}

#[derive(Clone)]
pub struct Simulation {
    pub binding: Arc<dyn Binding>,
    pub habits: Habits,
}

/// All that is kept of a case's trials.
#[derive(Clone, Debug, PartialEq)]
pub struct Counts {
    pub tally: Tally,
    pub breakdowns: Vec<Breakdown>,
}

impl Simulation {
    pub fn learn(binding: Arc<dyn Binding>, control: &Control) -> Result<Self, Unsolved> {
        Ok(Self { habits: binding.learn(control)?, binding })
    }

    pub fn replay(&self, seed: Seed, trial: u64, story: &mut Story, control: &Control) -> Result<Vec<i64>, Fault> {
        self.binding.replay(&self.habits, seed, trial, story, control)
    }
}

impl Source for Simulation {
    type Counts = Counts;

    fn worker<'a>(&'a self, shift: WorkerContext<'a>) -> Box<dyn Worker<Counts> + 'a> {
        self.binding.worker(&self.habits, shift)
    }

    fn merge(counts: &mut Counts, more: &Counts) {
        counts.merge(more);
    }
}

impl Counts {
    pub fn merge(&mut self, other: &Self) {
        self.tally.merge(&other.tally);
        self.breakdowns.iter_mut().zip(&other.breakdowns).for_each(|(breakdown, more)| breakdown.merge(more));
    }

    pub fn breakdown(&self, name: &str) -> Option<&Breakdown> {
        self.breakdowns.iter().find(|breakdown| breakdown.name == name)
    }
}
