//! [`Binding`], a game mode with one case's parameter values filled in, and [`Simulation`], a binding plus the policy
//! that its agent has learnt.

use std::any::Any;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{
    Annotated, Breakdown, ExactTable, Group, Rankable, Solution, Spread, Start, Story, Strategy, Unsolved, View,
};
use crate::dice::Seed;
use crate::engine::{Control, Fault, Source, Tally, Worker, WorkerContext};
use crate::error::Error;
use crate::params::Value;

/// One mode of any game, under one case's parameters.
///
/// The [`Habits`] passed to its methods come from the same mode and agent, but may have been learnt under other
/// parameters.
pub trait Binding: Any + Send + Sync {
    /// Trains the agent on these rules. The work is bounded, and the result depends only on the parameters.
    fn learn(&self, control: &Control) -> Result<Habits, Unsolved>;
    /// Whether the agent can start from what it has learnt in another case.
    fn learns_from_a_base(&self) -> bool {
        false
    }

    /// Trains the agent on these rules, from its policy in another case. The result depends only on the two cases'
    /// parameters, and on the replica.
    fn learn_from(&self, _start: Start<'_>, control: &Control) -> Result<Habits, Unsolved> {
        self.learn(control)
    }

    /// The game's own binding, if this one only wraps it.
    fn wrapped(&self) -> Option<&dyn Binding> {
        None
    }

    /// Describes the learnt policy in the game's own terms. Empty for an agent that learns nothing.
    fn describe(&self, habits: &Habits) -> Vec<Habit>;
    /// Warnings about rules that an agent with these habits never meets.
    fn blind_spots(&self, habits: &Habits) -> Vec<String>;
    /// Creates one thread's worker, which plays trials with these habits.
    fn worker<'a>(&'a self, habits: &'a Habits, context: WorkerContext<'a>) -> Box<dyn Worker<Counts> + 'a>;
    /// Narrates one trial into `story`, up to its end or its fault, and returns the trial's row of metrics.
    fn replay(
        &self,
        habits: &Habits,
        seed: Seed,
        trial: u64,
        story: &mut Story,
        control: &Control,
    ) -> Result<Vec<i64>, Fault>;
    /// The charts to draw of the game's breakdowns.
    fn views(&self) -> Vec<View>;
    /// The figures by group whose names are known before play.
    fn groups(&self) -> Vec<Group> {
        Vec::new()
    }

    /// The figure by group that has this name. The error has the names of the same track, if there is such a track.
    fn group(&self, _name: &str) -> Result<Group, Vec<String>> {
        Err(Vec::new())
    }

    /// Has each trial's row end in two columns for each of these groups: see [`Measure::Grouped`](crate::engine::Measure).
    fn report_groups(&mut self, _groups: &[Group]) {}

    /// Tables of the exact odds of single rolls.
    fn odds(&self) -> Vec<ExactTable>;
    /// The exact distribution of each roll in the game file. Empty for a game that is written in Rust.
    fn rolls(&self, _control: &Control) -> Result<Vec<Spread>, Unsolved> {
        Ok(Vec::new())
    }

    /// Checks that this game can have a [`strategy`](Self::strategy) guide. The error says why it cannot.
    fn has_a_strategy(&self) -> Result<(), Error> {
        let help =
            "`tabletune run SCENARIO --set policy.name=expert` says what the expert of a built-in game has learnt";
        Err(Error::new("a strategy guide is made from a game file").help(help))
    }

    /// Builds the strategy guide. The value of each choice and rule is estimated from at most `trials` trials.
    fn strategy(&self, _trials: u64, _control: &Control) -> Result<Option<Strategy>, Unsolved> {
        Ok(None)
    }

    /// `None` for a game that is written in Rust.
    fn as_rankable(&self) -> Option<&dyn Rankable> {
        None
    }

    /// Who competes. The error says why nobody does.
    fn rivals(&self) -> Result<Rivals, Error> {
        Err(Rivals::none())
    }

    /// Exact metrics, under the case's agent or under the best possible play.
    fn solve(&self, optimal: bool, control: &Control) -> Result<Solution, Unsolved>;
    /// What a designer should be told about these rules, such as a choice that the model does not play.
    fn remarks(&self) -> Vec<String>;

    /// The options in this case that the rulebook has and the model does not play.
    fn not_modelled(&self) -> Vec<String> {
        Vec::new()
    }

    /// Ablations for a report: each variant removes one role or perk from the party, to measure what that is worth.
    fn party_ablations(&self) -> Vec<WhatIf> {
        Vec::new()
    }

    /// The game file's text, with how often each part runs in `trials` trials. `None` for a game that is written in
    /// Rust.
    fn annotate(&self, _habits: &Habits, _seed: Seed, _trials: u64, _control: &Control) -> Option<Annotated> {
        None
    }
}

/// The sides of a game that play against each other. The goal is the mode's first metric, or first metrics for seats.
#[derive(Clone, Copy)]
pub struct Rivals {
    pub sides: usize,
    /// Otherwise they are the players and their opponent.
    pub are_seats: bool,
    /// Whether each seat, or the players, want the goal low.
    pub minimises: bool,
}

impl Rivals {
    pub fn none() -> Error {
        Error::new("this game has no rivals to play against each other").help(
            "a tournament needs a game file whose `seats` have choices, or one with an `opposed` choice; \
             to set agents or tactics side by side in this game, use `tabletune compare` or `tabletune report`",
        )
    }
}

/// A named variant of a scenario: the keys that it changes, with their new values.
pub struct WhatIf {
    pub name: String,
    pub changes: Vec<(String, Value)>,
}

/// An agent's learnt policy. The type is erased, and only the game that made the policy can downcast it.
#[derive(Clone)]
pub struct Habits {
    pub learnt: Arc<dyn Any + Send + Sync>,
    /// The approximate size of the policy in memory.
    pub bytes: usize,
    /// Whether the policy was fine-tuned from another case's, with some luck in the outcome.
    pub is_fine_tuned: bool,
}

/// One learnt decision, in words. It is printed as "drives purposeful", and a change as "drives purposeful, not safe".
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Habit {
    /// What is chosen, such as "drives". The same choice has the same words in every case.
    pub choice: String,
    /// What this agent does, such as "purposeful".
    pub way: String,
}

impl Habit {
    /// The `choice` of a habit that says only that the agent plays differently from the base's.
    pub const ADAPTED: &'static str = "has adapted";
    /// The `way` of a choice in which no one option is the usual one.
    pub const VARIES: &'static str = "by the situation";

    pub fn new(choice: impl Into<String>, way: impl Into<String>) -> Self {
        Self { choice: choice.into(), way: way.into() }
    }

    /// Leaves out the habit of having [adapted](Self::ADAPTED), unless there is nothing else to tell.
    pub fn worth_telling<'h>(habits: impl IntoIterator<Item = &'h Self>) -> Vec<&'h Self> {
        let (adapted, others): (Vec<_>, Vec<_>) = habits.into_iter().partition(|it| it.choice == Self::ADAPTED);
        if others.is_empty() { adapted } else { others }
    }
}

/// A binding and its agent's learnt policy: everything that the engine needs to play trials.
#[derive(Clone)]
pub struct Simulation {
    pub binding: Arc<dyn Binding>,
    pub habits: Habits,
}

/// The totals of a case's trials: the tally of the metrics, and the breakdowns of events within trials.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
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

    fn worker<'a>(&'a self, context: WorkerContext<'a>) -> Box<dyn Worker<Counts> + 'a> {
        self.binding.worker(&self.habits, context)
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
