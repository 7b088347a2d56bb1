//! Tells early that a game will not fit, and why.

use std::collections::{BTreeMap, HashSet};

use super::catalogue::Catalogue;
use super::explore::Scout;
use super::graph::{Edge, Graph, START};
use super::{Answer, Effort, Problem, Refusal};
use crate::dice::{Dice, Seed};
use crate::text;
use crate::vm::bytecode::{Address, Code};
use crate::vm::interpreter::Stop;

/// A walk starts again after so many forks.
const LONGEST_WALK: u64 = 20_000;
/// The positions whose variables are looked at, and the most variables that are named.
const LOOKED_AT: usize = 20_000;
const MOST_NAMED: usize = 3;

pub fn too_many_results(code: &Code, at: usize) -> Refusal {
    Refusal::TooLarge(format!("`{}` can fall in too many ways to list", code.program.sources.quote(code.spans[at])))
}

/// Wanders through the game, taking all ways alike. The more of its positions it meets only once, the more there are
/// that it has not met. Chao's estimate of those is a lower bound, so a game that would fit is not refused.
pub fn check(scout: &mut Scout<'_>, graph: &Graph) -> Result<(), Refusal> {
    let (problem, effort) = (scout.problem, scout.effort);
    let (mut met, mut times, mut position) = (Catalogue::default(), Vec::<(usize, u32)>::new(), Vec::new());
    let (mut dice, mut work, mut walked) = (Seed::new(0).trial(0).scene(0), 0, 0);
    let (mut stop, enough) = (Stop::Ended(None), if effort == Effort::Quick { 300_000 } else { 3_000_000 });
    while work < enough {
        problem.control.go_on()?;
        let (Stop::At(at), ..LONGEST_WALK) = (stop, walked) else {
            (stop, walked, work) = (scout.stepper.begin()?, 0, work + 1);
            continue;
        };
        position.clear();
        scout.stepper.save(at, &mut position);
        let number = met.add(&position) as usize;
        times.resize(met.len(), (at, 0));
        times[number].1 += 1;

        scout.stepper.restore(&position);
        let answer = scout.stepper.ask(at).map(|asked| (scout.answering)(&mut scout.stepper.machine, asked));
        let ways = scout.stepper.ways(at)?.ok_or_else(|| too_many_results(problem.code, at))?;
        let way = if let Some(Answer::Option(option)) = answer { option } else { dice.pick(ways.len()) };
        stop = scout.stepper.take(at, ways.get(way).0)?;
        (walked, work) = (walked + 1, work + 1 + (scout.stepper.machine.work() + position.len() as u64) / 20);
    }
    // By fork: how many positions were met once, and how many twice.
    let mut rare = BTreeMap::<usize, [u64; 2]>::new();
    for &(at, times) in times.iter().filter(|(_, times)| *times <= 2) {
        rare.entry(at).or_default()[times as usize - 1] += 1;
    }
    let unmet = rare.values().map(|[once, twice]| once * once.saturating_sub(1) / (2 * twice + 2));
    let positions = met.len() as u64 + unmet.sum::<u64>();
    let each = met.bytes() / met.len().max(1)
        + super::graph::BYTES_TO_SOLVE
        + graph.edges_each().max(4) / 2 * size_of::<Edge>();
    match positions * each as u64 > effort.bytes() as u64 {
        true => Err(blame(problem, &met, positions.max(graph.positions.len() as u64))),
        false => Ok(()),
    }
}

/// Names the variables that take the most values among some positions of a game that has `at_least` so many.
pub fn blame(problem: Problem<'_>, positions: &Catalogue, at_least: u64) -> Refusal {
    let (code, mut stepper, mut values) = (problem.code, problem.stepper(), BTreeMap::<_, HashSet<_>>::new());
    let looked_at = (START + 1..positions.len() as u32).step_by(positions.len() / LOOKED_AT + 1);
    let mut room_left = 100 * LOOKED_AT;
    for node in looked_at.rev() {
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
