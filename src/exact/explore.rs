//! Finds every position that play can come to. Threads follow the ways out of many at once, and what they find is
//! numbered in one order, so the graph is the same on any number of them.

use std::ops::Range;

use rayon::prelude::*;

use super::catalogue::Catalogue;
use super::forecast;
use super::graph::{Decider, END, Graph, START};
use super::{Answer, Answering, Effort, Problem, Refusal};
use crate::vm::interpreter::{Stepper, Stop};

/// Past this many bytes, it is worth a forecast whether the rest will fit.
const SMALL: usize = 12 << 20;
/// About what is found between two looks at the limits.
const BYTES_IN_A_ROUND: usize = 2 << 20;
const PASSES_IN_A_WAY: u64 = 12;
const WORD: usize = size_of::<i64>();

pub fn explore<'a>(
    problem: Problem<'a>,
    effort: Effort,
    answering: &dyn Fn() -> Answering<'a>,
) -> Result<Graph, Refusal> {
    let (mut graph, mut scouts) = (Graph::default(), vec![Scout::new(problem, effort, answering())]);
    // No position is written as a single byte.
    for node in [END, START] {
        graph.positions.add(&[node as u8]);
    }
    graph.close(Decider::Chance);
    let (mut work, mut round, mut is_forecast) = (0, 1, false);
    while graph.len() < graph.positions.len() {
        let nodes = graph.len()..graph.positions.len().min(graph.len() + round);
        let hands = (nodes.len() / 128).clamp(1, rayon::current_num_threads());
        scouts.extend((scouts.len()..hands).map(|_| Scout::new(problem, effort, answering())));
        let edge = |hand: usize| (nodes.start + nodes.len() * hand / hands) as u32;
        let surveyed = scouts[..hands].par_iter_mut().enumerate();
        let surveyed: Vec<_> =
            surveyed.map(|(hand, scout)| scout.follow_all(&graph, edge(hand)..edge(hand + 1))).collect();
        surveyed.into_iter().collect::<Result<(), _>>()?;

        let found: usize = scouts[..hands].iter().map(|scout| scout.found).sum();
        round = (BYTES_IN_A_ROUND * nodes.len() / found.max(1)).clamp(1, 2 * nodes.len().max(8));
        work += scouts[..hands].iter_mut().map(|scout| scout.report(&mut graph)).sum::<u64>();
        problem.control.reach(graph.len() as u64);
        let is_due = graph.bytes() > SMALL && !std::mem::replace(&mut is_forecast, true);
        if graph.bytes() > effort.bytes() || work > effort.work() {
            return Err(forecast::blame(problem, &graph.positions, graph.positions.len() as u64));
        } else if is_due {
            forecast::check(&mut scouts[0], &graph)?;
        }
    }
    Ok(graph)
}

/// A way out of a position.
struct Found {
    /// The position that it leads to, by its number if it has one already and else by its place among the scout's.
    to: Result<u32, Range<usize>>,
    chance: f64,
}

pub struct Scout<'a> {
    pub problem: Problem<'a>,
    pub effort: Effort,
    pub stepper: Stepper<'a>,
    pub answering: Answering<'a>,
    /// The gains and the position that one way comes to; and all that the position in hand has come to, with chances.
    outcome: Vec<u8>,
    outcomes: Catalogue,
    chances: Vec<f64>,
    gains: Vec<i64>,
    /// What there is to report: each position's decider and number of ways, the ways, their gains, and new positions.
    closed: Vec<(Decider, usize)>,
    ways: Vec<Found>,
    all_gains: Vec<i64>,
    new: Vec<u8>,
    /// In bytes, with what was known already.
    found: usize,
    work: u64,
    is_cut: bool,
}

impl<'a> Scout<'a> {
    fn new(problem: Problem<'a>, effort: Effort, answering: Answering<'a>) -> Self {
        let (outcome, outcomes, chances, gains, closed, ways, all_gains, new) = Default::default();
        let (stepper, found, work, is_cut) = (problem.stepper(), 0, 0, false);
        Self {
            problem,
            effort,
            stepper,
            answering,
            outcome,
            outcomes,
            chances,
            gains,
            closed,
            ways,
            all_gains,
            new,
            found,
            work,
            is_cut,
        }
    }

    fn follow_all(&mut self, graph: &Graph, nodes: Range<u32>) -> Result<(), Refusal> {
        for node in nodes {
            let before = self.ways.len();
            let decider = if node == START { self.begin() } else { self.follow(graph, node) }?;
            self.keep_outcomes(graph);
            self.closed.push((decider, self.ways.len() - before));
        }
        Ok(())
    }

    fn begin(&mut self) -> Result<Decider, Refusal> {
        let stop = self.stepper.begin()?;
        self.arrive(stop, 1.0).map(|()| Decider::Chance)
    }

    fn follow(&mut self, graph: &Graph, node: u32) -> Result<Decider, Refusal> {
        let (position, code) = (graph.positions.get(node), self.problem.code);
        let at = self.stepper.restore(position);
        let asked = self.stepper.ask(at);
        let answer = asked.map_or(Answer::Evenly, |asked| (self.answering)(&mut self.stepper.machine, asked));
        let ways = self.stepper.ways(at)?.ok_or_else(|| forecast::too_many_results(code, at))?;
        self.is_cut |= ways.is_cut;
        let taken = if let Answer::Option(option) = answer { option..option + 1 } else { 0..ways.len() };
        for (way, chance) in taken.map(|way| ways.get(way)) {
            self.problem.control.go_on()?;
            self.stepper.restore(position);
            let stop = self.stepper.take(at, way)?;
            self.arrive(stop, if matches!(answer, Answer::Evenly) { chance } else { 1.0 })?;
            if matches!(answer, Answer::Best) {
                self.keep_outcomes(graph);
            }
            if self.outcomes.bytes() + self.new.len() > self.effort.bytes() / 8 || self.work > self.effort.work() {
                return Err(forecast::blame(self.problem, &graph.positions, graph.positions.len() as u64));
            }
        }
        Ok(match asked.filter(|_| matches!(answer, Answer::Best)) {
            Some(asked) if code.questions[asked.question].is_opposed => Decider::Opponent,
            Some(_) => Decider::Players,
            None => Decider::Chance,
        })
    }

    /// Ways that come to the same are one.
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
        self.work += 1 + stepper.machine.work() / PASSES_IN_A_WAY + self.outcome.len() as u64 / 100;
        let outcome = self.outcomes.add(&self.outcome) as usize;
        self.chances.resize(self.outcomes.len(), 0.0);
        self.chances[outcome] += chance;
        Ok(())
    }

    fn keep_outcomes(&mut self, graph: &Graph) {
        for (outcome, chance) in (0..).zip(self.chances.drain(..)) {
            let (gains, position) = self.outcomes.get(outcome).split_at(WORD * self.gains.len());
            self.all_gains.extend(gains.as_chunks().0.iter().map(|&gain| i64::from_le_bytes(gain)));
            let to = graph.positions.find(position).ok_or_else(|| {
                self.new.extend_from_slice(position);
                self.new.len() - position.len()..self.new.len()
            });
            self.found += size_of::<Found>() + gains.len() + position.len();
            self.ways.push(Found { to, chance });
        }
        self.outcomes.clear();
    }

    /// Returns the work that it took.
    fn report(&mut self, graph: &mut Graph) -> u64 {
        let mut ways = self.ways.drain(..).zip(self.all_gains.chunks_exact(self.gains.len()));
        for (decider, count) in self.closed.drain(..) {
            for (Found { to, chance }, gains) in ways.by_ref().take(count) {
                let to = to.unwrap_or_else(|place| graph.positions.add(&self.new[place]));
                graph.add_edge(to, chance, gains);
            }
            graph.close(decider);
        }
        drop(ways);
        self.all_gains.clear();
        self.new.clear();
        graph.fallbacks.extend(self.stepper.fallbacks());
        (self.found, graph.is_cut) = (0, graph.is_cut || self.is_cut);
        std::mem::take(&mut self.work)
    }
}
