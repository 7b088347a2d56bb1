//! Exact answers for any game file: the mean and the odds of each metric, and the best play.
//!
//! | step | makes |
//! |---|---|
//! | [`explore`] | the [`graph`] of all positions, unless a [`forecast`] says that it will not fit |
//! | [`components`] | its cycles, in an order in which each leads only to those before it |
//! | [`best`] | the best option at each open choice |
//! | [`figures`] | what the metrics come to |
//!
//! A cycle is solved as a system of [`equations`].

mod best;
mod catalogue;
mod components;
mod equations;
mod explore;
pub mod expression;
mod figures;
mod forecast;
mod graph;

use std::sync::Arc;

pub use best::BestPlay;
pub use figures::{Figures, Odds};

use crate::engine::{Control, Stopped};
use crate::error::Error;
use crate::fraction::Scale;
use crate::language::program::Mode;
use crate::vm::bytecode::Code;
use crate::vm::interpreter::{Asked, Machine, Stepper};
use crate::vm::liveness::Liveness;
use crate::vm::tabulation::SharedTables;
use best::Picks;
use components::Components;
use graph::Graph;

#[derive(Clone, Copy)]
pub struct Problem<'a> {
    pub code: &'a Code,
    pub liveness: &'a Arc<Liveness>,
    pub mode: &'a Mode,
    pub tables: &'a SharedTables,
    pub control: &'a Control,
}

/// How much may be spent. It is counted and never timed, so every machine solves the same games.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Effort {
    /// About a second.
    Quick,
    /// Whatever fits in a gigabyte.
    Full,
}

/// How a choice is made.
pub enum Answer {
    /// As well as it can be. That is against the goal if it is opposed.
    Best,
    Evenly,
    Option(usize),
}

/// Answers the code's questions. Each thread makes its own.
pub type Answering<'a> = Box<dyn FnMut(&mut Machine<'_>, Asked) -> Answer + Send + 'a>;

pub enum Refusal {
    /// What makes it so, as a clause.
    TooLarge(String),
    /// The game may never end, or can come to a fault.
    Flawed(Error),
    Stopped,
}

impl From<Stopped> for Refusal {
    fn from(_: Stopped) -> Self {
        Self::Stopped
    }
}

impl From<Error> for Refusal {
    fn from(fault: Error) -> Self {
        Self::Flawed(Self::note_on(fault))
    }
}

impl Refusal {
    /// Says why a fault leaves no answer.
    pub fn note_on(fault: Error) -> Error {
        fault.note("this can happen in play, so the game has no exact answer".into())
    }
}

pub struct Solved<'a> {
    problem: Problem<'a>,
    effort: Effort,
    graph: Graph,
    components: Components,
    picks: Picks,
}

impl<'a> Problem<'a> {
    pub fn solve(self, effort: Effort, answering: &dyn Fn() -> Answering<'a>) -> Result<Solved<'a>, Refusal> {
        let explored = explore::explore(self, effort, answering);
        // A trial that is called off looks like one with a fault.
        let graph = self.control.go_on().map(|()| explored)??;
        let components = Components::of(graph.len(), |node| graph.edges(node));
        let mut solved = Solved { problem: self, effort, graph, components, picks: Picks::default() };
        solved.picks = solved.find_the_best()?;
        Ok(solved)
    }

    /// What the stored values of the mode's first figure count.
    pub fn goal_scale(self) -> Scale {
        self.code.program.scale_of_figure(self.mode.figures[0])
    }

    pub fn stepper(self) -> Stepper<'a> {
        Stepper::new(self.code, self.liveness, self.tables, Box::new(|| self.control.is_stopped()))
    }
}

impl Effort {
    fn bytes(self) -> usize {
        if self == Self::Quick { 100 << 20 } else { 880 << 20 }
    }

    /// Ways that are followed, where a few passes of a loop count as one more.
    fn work(self) -> u64 {
        if self == Self::Quick { 3_000_000 } else { 1_000_000_000 }
    }
}

impl Solved<'_> {
    /// Whether an exploding die has lost its tail.
    pub fn is_cut(&self) -> bool {
        self.graph.is_cut
    }

    /// The code's wishes that are illegal in some position.
    pub fn fallbacks(&self) -> impl Iterator<Item = usize> {
        self.graph.fallbacks.iter().copied()
    }

    /// Points at the roll or the choice of a position.
    fn flaw(&self, node: u32, message: &str, help: &str) -> Refusal {
        let at = self.problem.stepper().restore(self.graph.positions.get(node));
        Refusal::Flawed(
            self.problem.code.spans[at].error(message).help(help).into_error(&self.problem.code.program.sources),
        )
    }
}
