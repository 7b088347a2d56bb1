//! The exact solver for game files. It builds a game's whole state graph and solves it as a Markov decision process, or
//! as a zero-sum stochastic game if some choices are opposed. That gives the optimal policy, and each metric's mean and
//! distribution. A *position* is a state of the game at a roll or a choice.
//!
//! | step | makes |
//! |---|---|
//! | [`explore`] | the [`graph`] of all reachable positions, unless a [`forecast`] says that it will not fit |
//! | [`components`] | the graph's strongly connected components, in reverse topological order |
//! | [`best`] | the optimal policy, by backward induction and policy iteration |
//! | [`figures`] | the metrics' means and distributions under that policy |
//!
//! A component that has a cycle is solved as a system of linear [`equations`].

mod best;
mod components;
mod equations;
mod explore;
pub mod expression;
mod figures;
mod forecast;
mod graph;
mod interner;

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
use best::Policy;
use components::Components;
use graph::Graph;

/// One mode of a compiled game, with what is needed to step through it.
#[derive(Clone, Copy)]
pub struct Problem<'a> {
    pub code: &'a Code,
    pub liveness: &'a Arc<Liveness>,
    pub mode: &'a Mode,
    pub tables: &'a SharedTables,
    pub control: &'a Control,
}

/// The solver's budget of memory and work. Work is counted and never timed, so every machine solves the same games.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Effort {
    /// A few hundredths of a second, for evaluating one of many policies.
    Brief,
    /// Under a second.
    Quick,
    /// Whatever fits in a gigabyte.
    Full,
}

/// How a choice is made.
pub enum Answer {
    /// Left open for the solver to optimise: for the players' goal, or against it if the choice is opposed.
    Best,
    /// The same, among all the options but the one with this index.
    BestBut(usize),
    /// Uniformly at random.
    Evenly,
    /// At random, with these probabilities.
    Weighted(Vec<f32>),
    /// Always the option with this index.
    Option(usize),
}

/// A callback that says how each choice is made. Each thread makes its own.
pub type ChoiceCallback<'a> = Box<dyn FnMut(&mut Machine<'_>, Asked) -> Answer + Send + 'a>;

/// Why there is no exact answer.
pub enum Refusal {
    /// The game is beyond the budget. The text is a clause that says why, such as "it has over 2,000,000 positions".
    TooLarge(String),
    /// The game may never end, or can reach a run-time fault.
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
    /// Adds a note to a run-time fault, to say why it rules out an exact answer.
    pub fn note_on(fault: Error) -> Error {
        fault.note("this can happen in play, so the game has no exact answer".into())
    }
}

/// A game's state graph, with the optimal policy for its open choices.
pub struct Solved<'a> {
    problem: Problem<'a>,
    effort: Effort,
    graph: Graph,
    components: Components,
    policy: Policy,
}

impl<'a> Problem<'a> {
    /// Explores the state graph, and finds the optimal policy for the choices that `answering` leaves open.
    pub fn solve(self, effort: Effort, answering: &dyn Fn() -> ChoiceCallback<'a>) -> Result<Solved<'a>, Refusal> {
        let explored = explore::explore(self, effort, answering);
        // Cancelling the interpreter looks like a fault in the game, so check for a stop before reporting an error.
        let graph = self.control.check_stopped().map(|()| explored)??;
        let components = Components::of(graph.len(), |node| graph.edges(node));
        let mut solved = Solved { problem: self, effort, graph, components, policy: Policy::default() };
        solved.check_seats_are_opposed()?;
        solved.policy = solved.find_the_best()?;
        Ok(solved)
    }

    /// The fixed-point scale of the goal, which is the mode's first figure.
    pub fn goal_scale(self) -> Scale {
        self.code.program.scale_of_figure(self.mode.figures[0])
    }

    pub fn stepper(self) -> Stepper<'a> {
        Stepper::new(self.code, self.liveness, self.tables, Box::new(|| self.control.is_stopped()))
    }
}

impl Effort {
    /// The memory budget.
    fn bytes(self) -> usize {
        if self == Self::Full { 880 << 20 } else { 100 << 20 }
    }

    /// The work budget, in transitions followed. A transition that loops for long or has a large state counts as
    /// several.
    fn work(self) -> u64 {
        match self {
            Self::Brief => 60_000,
            Self::Quick => 1_200_000,
            Self::Full => 1_000_000_000,
        }
    }
}

impl Solved<'_> {
    /// Whether the infinite tail of an exploding die's distribution was truncated.
    pub fn is_cut(&self) -> bool {
        self.graph.is_cut
    }

    /// The indices of the code's preferences whose preferred option is illegal in some position.
    pub fn fallbacks(&self) -> impl Iterator<Item = usize> {
        self.graph.fallbacks.iter().copied()
    }

    /// The second seat is solved as the first one's opponent, which is right only if it loses whatever the first gains.
    fn check_seats_are_opposed(&self) -> Result<(), Refusal> {
        let (Problem { code, mode, .. }, nodes) = (self.problem, 0..self.graph.len() as u32);
        if code.seats == 0 || nodes.clone().all(|node| self.graph.deciders[node as usize] == graph::Decider::Chance) {
            return Ok(());
        }
        let last_edges = nodes.flat_map(|node| self.graph.edges(node)).filter(|edge| edge.to == graph::END);
        let mut totals = last_edges.map(|&edge| self.graph.gains(edge)[..2].iter().sum::<i64>());
        let first = totals.next();
        if totals.all(|total| Some(total) == first) {
            return Ok(());
        }
        let error = mode.name.span.error("perfect play is worked out only where one seat's gain is the other's loss");
        let help = "the expert learns to play for each seat's own ends: --set policy.name=expert";
        Err(Refusal::Flawed(error.help(help).into_error(&code.program.sources)))
    }

    /// An error that points at the source of the roll or the choice at `node`.
    fn flaw(&self, node: u32, message: &str, help: &str) -> Refusal {
        let at = self.problem.stepper().restore(self.graph.positions.get(node));
        Refusal::Flawed(
            self.problem.code.spans[at].error(message).help(help).into_error(&self.problem.code.program.sources),
        )
    }
}
