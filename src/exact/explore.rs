//! Builds the state graph, by a parallel breadth-first search of every reachable position. Threads expand slices of the
//! frontier, and their findings are merged in order, so the graph is the same for any number of threads.

use std::ops::Range;

use rayon::prelude::*;

use super::forecast;
use super::graph::{Decider, END, Graph, START};
use super::interner::Interner;
use super::{Answer, ChoiceCallback, Effort, Problem, Refusal};
use crate::vm::interpreter::{Stepper, Stop};

/// When the graph first exceeds this many bytes, [`forecast::check`] estimates whether the rest will fit.
const FORECAST_AFTER_BYTES: usize = 12 << 20;
/// A quick attempt makes that forecast after this much work, and so gives up on most large games early.
const QUICK_FORECAST_AFTER_WORK: u64 = 80_000;
/// A round of the search is sized to find about this many bytes. The budget is checked between rounds.
const BYTES_IN_A_ROUND: usize = 2 << 20;
/// How many passes of a loop in the game's code are charged as much work as one transition.
const PASSES_PER_TRANSITION: u64 = 12;
const WORD: usize = size_of::<i64>();

pub fn explore<'a>(
    problem: Problem<'a>,
    effort: Effort,
    answering: &dyn Fn() -> ChoiceCallback<'a>,
) -> Result<Graph, Refusal> {
    let (mut graph, mut workers) = (Graph::default(), vec![Worker::new(problem, effort, answering())]);
    // The two sentinels get one-byte keys, which cannot clash, as no real position is serialised as a single byte.
    for node in [END, START] {
        graph.positions.add(&[node as u8]);
    }
    graph.close(Decider::Chance);
    let (mut work, mut round, mut is_forecast) = (0, 1, false);
    while graph.len() < graph.positions.len() {
        let nodes = graph.len()..graph.positions.len().min(graph.len() + round);
        let threads = (nodes.len() / 128).clamp(1, rayon::current_num_threads());
        workers.extend((workers.len()..threads).map(|_| Worker::new(problem, effort, answering())));
        let boundary = |thread: usize| (nodes.start + nodes.len() * thread / threads) as u32;
        let expansions = workers[..threads].par_iter_mut().enumerate();
        let expansions: Vec<_> = expansions
            .map(|(thread, worker)| worker.expand_all(&graph, boundary(thread)..boundary(thread + 1)))
            .collect();
        expansions.into_iter().collect::<Result<(), _>>()?;

        let bytes_found: usize = workers[..threads].iter().map(|worker| worker.bytes_found).sum();
        let round_bytes = if effort == Effort::Full { BYTES_IN_A_ROUND } else { BYTES_IN_A_ROUND / 4 };
        round = (round_bytes * nodes.len() / bytes_found.max(1)).clamp(1, 2 * nodes.len().max(8));
        work += workers[..threads].iter_mut().map(|worker| worker.merge_into(&mut graph)).sum::<u64>();
        problem.control.reach(graph.len() as u64);
        let is_large =
            graph.bytes() > FORECAST_AFTER_BYTES || (effort == Effort::Quick && work > QUICK_FORECAST_AFTER_WORK);
        let is_due = is_large && !std::mem::replace(&mut is_forecast, true);
        if graph.bytes() > effort.bytes() || work > effort.work() {
            return Err(forecast::too_many_positions(problem, &graph.positions, graph.positions.len() as u64));
        } else if is_due {
            forecast::check(&mut workers[0], &graph, work)?;
        }
    }
    Ok(graph)
}

/// A transition that a thread has found, and that is not yet in the graph.
struct Transition {
    /// The target: its node if the graph already has it, or else the range of its bytes in the thread's `new` buffer.
    to: Result<u32, Range<usize>>,
    chance: f64,
}

/// One thread's state for expanding positions: an interpreter, and buffers for what it finds during a round.
pub struct Worker<'a> {
    pub problem: Problem<'a>,
    pub effort: Effort,
    pub stepper: Stepper<'a>,
    pub answering: ChoiceCallback<'a>,
    /// The outcome of the current transition, serialised: its gains, and then its target position.
    outcome: Vec<u8>,
    /// The distinct outcomes of the position that is being expanded. `chances` has their probabilities.
    outcomes: Interner,
    chances: Vec<f64>,
    gains: Vec<i64>,
    /// For each position expanded in this round: who decides there, and how many of `ways` are its transitions.
    expanded: Vec<(Decider, usize)>,
    ways: Vec<Transition>,
    /// The gains of each of `ways`, one after another.
    all_gains: Vec<i64>,
    /// The bytes of the target positions that are not yet in the graph.
    new: Vec<u8>,
    /// The size of this round's transitions, counting those whose targets were already known.
    bytes_found: usize,
    work: u64,
    is_cut: bool,
}

impl<'a> Worker<'a> {
    fn new(problem: Problem<'a>, effort: Effort, answering: ChoiceCallback<'a>) -> Self {
        let (outcome, outcomes, chances, gains, expanded, ways, all_gains, new) = Default::default();
        let (stepper, bytes_found, work, is_cut) = (problem.stepper(), 0, 0, false);
        Self {
            problem,
            effort,
            stepper,
            answering,
            outcome,
            outcomes,
            chances,
            gains,
            expanded,
            ways,
            all_gains,
            new,
            bytes_found,
            work,
            is_cut,
        }
    }

    fn expand_all(&mut self, graph: &Graph, nodes: Range<u32>) -> Result<(), Refusal> {
        for node in nodes {
            let before = self.ways.len();
            let decider = if node == START { self.begin() } else { self.expand(graph, node) }?;
            self.keep_outcomes(graph);
            self.expanded.push((decider, self.ways.len() - before));
        }
        Ok(())
    }

    /// Expands [`START`], by running the game up to its first roll or choice.
    fn begin(&mut self) -> Result<Decider, Refusal> {
        let stop = self.stepper.begin()?;
        self.arrive(stop, 1.0).map(|()| Decider::Chance)
    }

    /// Expands a position, by running each result of its roll, or each option of its choice, up to the next position.
    /// Returns who decides there.
    fn expand(&mut self, graph: &Graph, node: u32) -> Result<Decider, Refusal> {
        let (position, code) = (graph.positions.get(node), self.problem.code);
        let at = self.stepper.restore(position);
        let asked = self.stepper.ask(at);
        let is_the_second_seats = code.chooser().is_some_and(|it| self.stepper.machine.global(it.into()) == 2);
        let answer = asked.map_or(Answer::Evenly, |asked| (self.answering)(&mut self.stepper.machine, asked));
        let ways = self.stepper.ways(at)?.ok_or_else(|| forecast::too_many_results(code, at))?;
        self.is_cut |= ways.is_cut;
        let taken = if let Answer::Option(option) = answer { option..option + 1 } else { 0..ways.len() };
        let (is_open, banned) = match answer {
            Answer::BestBut(banned) => (true, Some(banned)),
            Answer::Best => (true, None),
            Answer::Evenly | Answer::Weighted(_) | Answer::Option(_) => (false, None),
        };
        for (index, (way, chance)) in taken.filter(|index| Some(*index) != banned).map(|index| (index, ways.get(index)))
        {
            self.problem.control.check_stopped()?;
            self.stepper.restore(position);
            let stop = self.stepper.take(at, way)?;
            let chance = match &answer {
                Answer::Evenly => chance,
                Answer::Weighted(weights) => {
                    f64::from(weights[index]) / weights.iter().map(|it| f64::from(*it)).sum::<f64>()
                }
                Answer::Best | Answer::BestBut(_) | Answer::Option(_) => 1.0,
            };
            self.arrive(stop, chance)?;
            if is_open {
                self.keep_outcomes(graph);
            }
            if self.outcomes.bytes() + self.new.len() > self.effort.bytes() / 8 || self.work > self.effort.work() {
                return Err(forecast::too_many_positions(self.problem, &graph.positions, graph.positions.len() as u64));
            }
        }
        Ok(match asked.filter(|_| is_open) {
            Some(asked) if is_the_second_seats || code.questions[asked.question].is_opposed => Decider::Opponent,
            Some(_) => Decider::Players,
            None => Decider::Chance,
        })
    }

    /// Records the outcome of a transition that has stopped at `stop`. Transitions with the same gains and the same
    /// target are merged, and their probabilities are added.
    fn arrive(&mut self, stop: Stop, chance: f64) -> Result<(), Refusal> {
        let (Problem { code, mode, .. }, stepper) = (self.problem, &mut self.stepper);
        self.gains.clear();
        let ending = if let Stop::Ended(ending) = stop { Some(ending) } else { None };
        code.program.measure(mode, ending, false, |metric| stepper.gain(stop, metric), &mut self.gains)?;
        self.outcome.clear();
        self.gains.iter().for_each(|gain| self.outcome.extend_from_slice(&gain.to_le_bytes()));
        match stop {
            Stop::At(at) => stepper.save(at, &mut self.outcome),
            Stop::Ended(_) => self.outcome.push(END as u8),
        }
        self.work += 1 + stepper.machine.work() / PASSES_PER_TRANSITION + self.outcome.len() as u64 / 100;
        let outcome = self.outcomes.add(&self.outcome) as usize;
        self.chances.resize(self.outcomes.len(), 0.0);
        self.chances[outcome] += chance;
        Ok(())
    }

    /// Moves the recorded outcomes into `ways`, looking up each target in the graph.
    fn keep_outcomes(&mut self, graph: &Graph) {
        for (outcome, chance) in (0..).zip(self.chances.drain(..)) {
            let (gains, position) = self.outcomes.get(outcome).split_at(WORD * self.gains.len());
            self.all_gains.extend(gains.as_chunks().0.iter().map(|&gain| i64::from_le_bytes(gain)));
            let to = graph.positions.find(position).ok_or_else(|| {
                self.new.extend_from_slice(position);
                self.new.len() - position.len()..self.new.len()
            });
            self.bytes_found += size_of::<Transition>() + gains.len() + position.len();
            self.ways.push(Transition { to, chance });
        }
        self.outcomes.clear();
    }

    /// Adds this round's positions and edges to the graph, and empties the buffers. Returns the work that the round
    /// took.
    fn merge_into(&mut self, graph: &mut Graph) -> u64 {
        let mut ways = self.ways.drain(..).zip(self.all_gains.chunks_exact(self.gains.len()));
        for (decider, count) in self.expanded.drain(..) {
            for (Transition { to, chance }, gains) in ways.by_ref().take(count) {
                let to = to.unwrap_or_else(|place| graph.positions.add(&self.new[place]));
                graph.add_edge(to, chance, gains);
            }
            graph.close(decider);
        }
        drop(ways);
        self.all_gains.clear();
        self.new.clear();
        graph.fallbacks.extend(self.stepper.fallbacks());
        (self.bytes_found, graph.is_cut) = (0, graph.is_cut || self.is_cut);
        std::mem::take(&mut self.work)
    }
}
