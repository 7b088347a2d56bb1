//! From jumps and calls to WebAssembly's blocks, loops and functions.

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use super::module::{Callee, ENDING, Writer};
use super::wasm::{Label, Term};
use crate::vm::bytecode::{Address, Code, Instruction};

/// A routine is written out at each call if that adds no more instructions than the first of these, its own are no
/// more than the second, and it lies no deeper within others than the third.
const MOST_ADDED: usize = 200;
const LARGEST_INLINED: usize = 1000;
const DEEPEST: usize = 12;
/// So many instructions cost as much fuel as one pass of a loop.
const INSTRUCTIONS_IN_A_PASS: usize = 32;

/// Which routines are written out where they are called.
pub struct Inlining {
    pub is_inlined: Vec<bool>,
    /// In instructions, with all that is written out.
    pub size: usize,
}

impl Inlining {
    pub fn of(code: &Code) -> Self {
        let callees = |run: Range<Address>| {
            let callee = |at| {
                if let Instruction::Call(to) = code.instructions[at as usize] {
                    Some(code.routine_at(to))
                } else {
                    None
                }
            };
            run.filter_map(callee)
        };
        let mut callers = vec![0; code.routines.len()];
        callees(0..code.instructions.len() as Address).for_each(|callee| callers[callee] += 1);
        // For each that is written out, its size and depth.
        let (mut inlined, mut all) = (Vec::<Option<(usize, usize)>>::new(), 0);
        for (routine, callers) in code.routines.iter().zip(callers) {
            let within = callees(routine.instructions.clone()).filter_map(|callee| inlined[callee]);
            let (size, depth) =
                within.fold((routine.instructions.len(), 0), |sum, it| (sum.0 + it.0, sum.1.max(it.1 + 1)));
            let fits = size * callers <= size + MOST_ADDED && size <= LARGEST_INLINED && depth < DEEPEST;
            inlined.push(fits.then_some((size, depth)));
            all += if fits { 0 } else { size };
        }
        let outermost = callees(code.start..code.instructions.len() as Address).filter_map(|callee| inlined[callee]);
        Self {
            size: all + outermost.map(|it| it.0).sum::<usize>(),
            is_inlined: inlined.iter().map(Option::is_some).collect(),
        }
    }
}

/// The jumps of one routine.
pub struct Flow {
    /// By its first instruction, each loop's end and how many jumps lead back to it.
    loops: HashMap<Address, (Address, usize)>,
    jumped_to: HashSet<Address>,
    ahead: HashMap<Address, Label>,
    back: HashMap<Address, Label>,
    pub exit: Label,
}

impl Flow {
    pub fn label(&self, from: Address, to: Address) -> Label {
        if to > from { self.ahead[&to] } else { self.back[&to] }
    }
}

impl Writer<'_> {
    pub(super) fn routine(&mut self, run: Range<Address>) {
        let exit = self.body.open_block();
        let (loops, jumped_to, ahead, back) = Default::default();
        let mut flow = Flow { loops, jumped_to, ahead, back, exit };
        for at in run.clone() {
            match self.code.instructions[at as usize] {
                Instruction::Call(_) => {}
                mut other => match other.target().copied() {
                    Some(to) if to > at => drop(flow.jumped_to.insert(to)),
                    Some(to) => drop(flow.loops.insert(to, (at + 1, flow.loops.get(&to).map_or(1, |it| it.1 + 1)))),
                    None => {}
                },
            }
        }
        self.run(run, &mut flow);
        self.body.close();
    }

    /// Every place that is jumped ahead to ends a block. They all start together, so they are sure to nest.
    fn run(&mut self, run: Range<Address>, flow: &mut Flow) {
        let after = |at: &Address| Some(flow.loops.get(at).map_or(at + 1, |it| it.0)).filter(|next| *next < run.end);
        let steps: Vec<_> = std::iter::successors(Some(run.start), after).collect();
        let ends_a_block = |flow: &Flow, at: Address| at != run.start && flow.jumped_to.contains(&at);
        for &at in steps.iter().rev() {
            if ends_a_block(flow, at) {
                flow.ahead.insert(at, self.body.open_block());
            }
        }
        for at in steps {
            if ends_a_block(flow, at) {
                self.body.close();
            }
            let Some((end, jumps)) = flow.loops.remove(&at) else {
                self.instruction(at, flow);
                continue;
            };
            flow.back.insert(at, self.body.open_loop());
            self.consume_fuel((jumps + (at..end).len() / INSTRUCTIONS_IN_A_PASS) as i64);
            // A loop over a list, with no loop or call within it, cannot go on for long.
            if !matches!(self.code.instructions[end as usize - 1], Instruction::ListNext { .. })
                || (at..end).any(|it| {
                    flow.loops.contains_key(&it) || matches!(self.code.instructions[it as usize], Instruction::Call(_))
                })
            {
                self.check_fuel();
            }
            self.run(at..end, flow);
            self.body.close();
        }
    }

    pub(super) fn call_routine(&mut self, start: Address) {
        let number = self.code.routine_at(start);
        let routine = &self.code.routines[number];
        self.consume_fuel((1 + routine.instructions.len() / INSTRUCTIONS_IN_A_PASS) as i64);
        if self.calls.is_inlined[number] {
            return self.routine(routine.instructions.clone());
        }
        self.check_fuel();
        let arguments: Vec<_> = routine.arguments.iter().map(|&argument| self.get(argument)).collect();
        let result = self.call_with_dice(Callee::Routine(number), &arguments);
        self.set(self.result(), result);
        self.body.jump_if(ENDING.differs_from(0), self.ended());
    }
}
