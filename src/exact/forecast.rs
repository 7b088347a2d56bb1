//! Predicts that a game's state graph will not fit in memory, before the budget is spent on it, and names the variables
//! that make the graph large. The number of positions is estimated from random walks, with the Chao1 estimator.

use std::collections::{BTreeMap, HashSet};

use super::explore::Worker;
use super::graph::{Edge, Graph, START};
use super::interner::Interner;
use super::{Answer, Effort, Problem, Refusal};
use crate::dice::{Dice, Seed};
use crate::text;
use crate::vm::bytecode::{Address, Code};
use crate::vm::interpreter::Stop;

/// A random walk restarts after this many rolls and choices.
const LONGEST_WALK: u64 = 20_000;
/// About how many positions are sampled to find the variables with the most values.
const SAMPLE_SIZE: usize = 20_000;
/// The most variables that the message names.
const MOST_NAMED: usize = 3;

pub fn too_many_results(code: &Code, at: usize) -> Refusal {
    Refusal::TooLarge(format!("`{}` can fall in too many ways to list", code.program.sources.quote(code.spans[at])))
}

/// Fails if the estimated size of the whole graph is over the budget. `spent` is the work of the graph so far.
///
/// It takes random walks through the game, with every branch equally likely. The more positions are seen only once, the
/// more remain unseen: Chao1 puts them at `f1 (f1 - 1) / (2 (f2 + 1))`, where `f1` were seen once and `f2` twice. That
/// estimates a lower bound, so it errs towards letting a game through.
pub fn check(worker: &mut Worker<'_>, graph: &Graph, spent: u64) -> Result<(), Refusal> {
    let (problem, effort) = (worker.problem, worker.effort);
    let (mut seen, mut times, mut position) = (Interner::default(), Vec::<(usize, u32)>::new(), Vec::new());
    let (mut dice, mut work, mut walked) = (Seed::new(0).trial(0).scene(0), 0, 0);
    let (mut stop, enough) = (Stop::Ended(None), if effort == Effort::Full { 3_000_000 } else { 80_000 });
    while work < enough {
        problem.control.check_stopped()?;
        let (Stop::At(at), ..LONGEST_WALK) = (stop, walked) else {
            (stop, walked, work) = (worker.stepper.begin()?, 0, work + 1);
            continue;
        };
        position.clear();
        worker.stepper.save(at, &mut position);
        let number = seen.add(&position) as usize;
        times.resize(seen.len(), (at, 0));
        times[number].1 += 1;

        worker.stepper.restore(&position);
        let answer = worker.stepper.ask(at).map(|asked| (worker.answering)(&mut worker.stepper.machine, asked));
        let ways = worker.stepper.ways(at)?.ok_or_else(|| too_many_results(problem.code, at))?;
        let way = if let Some(Answer::Option(option)) = answer { option } else { dice.pick(ways.len()) };
        stop = worker.stepper.take(at, ways.get(way).0)?;
        (walked, work) = (walked + 1, work + 1 + (worker.stepper.machine.work() + position.len() as u64) / 20);
    }
    // For each roll or choice in the code: how many of its positions were seen once, and how many twice.
    let mut rare = BTreeMap::<usize, [u64; 2]>::new();
    for &(at, times) in times.iter().filter(|(_, times)| *times <= 2) {
        rare.entry(at).or_default()[times as usize - 1] += 1;
    }
    let unseen = rare.values().map(|[once, twice]| once * once.saturating_sub(1) / (2 * twice + 2));
    let positions = seen.len() as u64 + unseen.sum::<u64>();
    let each = seen.bytes() / seen.len().max(1)
        + super::graph::BYTES_TO_SOLVE
        + graph.edges_each().max(4) / 2 * size_of::<Edge>();
    let takes_too_long = effort != Effort::Full && positions.saturating_mul(spent / graph.len() as u64) > effort.work();
    match takes_too_long || positions * each as u64 > effort.bytes() as u64 {
        true => Err(too_many_positions(problem, &seen, positions.max(graph.positions.len() as u64))),
        false => Ok(()),
    }
}

/// The refusal for a game that has `at_least` this many positions. It names the live variables that take the most
/// distinct values in a sample of `positions`.
pub fn too_many_positions(problem: Problem<'_>, positions: &Interner, at_least: u64) -> Refusal {
    let (code, mut stepper, mut values) = (problem.code, problem.stepper(), BTreeMap::<_, HashSet<_>>::new());
    let sample = (START + 1..positions.len() as u32).step_by(positions.len() / SAMPLE_SIZE + 1);
    let mut room_left = 100 * SAMPLE_SIZE;
    for node in sample.rev() {
        let (at, machine) = (stepper.restore(positions.get(node)) as Address, &stepper.machine);
        let locals =
            machine.calls().chain([at]).flat_map(|at| code.locals_at(at).iter().map(move |it| (at, it.clone())));
        for (at, variable) in locals.chain(code.globals().map(|global| (at, global))) {
            if problem.liveness.frames[at as usize].holds(variable.register) {
                let value = machine.show(machine.get(variable.register), variable.type_id, &mut room_left);
                values.entry(variable.name).or_default().insert(value);
            }
        }
    }
    let mut counts: Vec<_> = values.into_iter().map(|(name, values)| (values.len(), name)).collect();
    counts.sort_by_key(|(count, _)| std::cmp::Reverse(*count));
    let named = counts.iter().take(MOST_NAMED).filter(|(count, _)| *count > 2);
    let named: Vec<_> =
        named.map(|(count, name)| format!("`{name}` ({} values or more)", text::thousands(*count as u64))).collect();
    let leading = 10u64.pow(at_least.max(1).ilog10());
    let size = format!("it has over {} positions", text::thousands(at_least / leading * leading));
    Refusal::TooLarge(if named.is_empty() { size } else { format!("{size}, mostly from {}", text::and_list(&named)) })
}
