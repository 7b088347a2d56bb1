//! Turns the bytecode's jumps into WebAssembly's structured control flow, and decides which calls to inline.
//!
//! The bytecode's loops are contiguous and have one entry, so no general relooper is needed. A backward jump becomes a
//! branch to a `loop`, and a forward jump becomes a branch out of a `block` that ends at the target.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::ops::Range;

use super::module::{Callee, ENDING, Writer};
use super::wasm::{Label, Operand};
use crate::vm::bytecode::{Address, Code, Instruction};

/// A routine is inlined only if its extra copies add at most this many instructions.
const MOST_ADDED: usize = 200;
/// The most instructions that an inlined routine may have, with those that are inlined into it.
const LARGEST_INLINED: usize = 1000;
/// The most levels of routines that are inlined into each other.
const DEEPEST: usize = 12;
/// This many instructions cost one unit of fuel, as one iteration of a loop does.
const INSTRUCTIONS_PER_FUEL: usize = 32;

/// Which routines are inlined. A routine is inlined at all of its calls or at none.
pub struct Inlining {
    pub is_inlined: Vec<bool>,
    /// The number of instructions in the routines after inlining.
    pub size: usize,
    /// The choices, and the calls that can lead to one. A routine that has any is never inlined.
    pauses: BTreeSet<Address>,
}

impl Inlining {
    fn can_pause(&self, range: Range<Address>) -> bool {
        self.pauses.range(range).next().is_some()
    }

    /// The numbers of the routines that can reach a choice, in order. The top-level code counts as the last routine.
    pub fn suspending_routines<'a>(&'a self, code: &'a Code) -> impl Iterator<Item = usize> + 'a {
        (0..=code.routines.len()).filter(|&routine| self.can_pause(code.addresses_of(routine)))
    }

    /// Decides bottom-up, which works because each routine comes after all that it calls.
    pub fn of(code: &Code) -> Self {
        let callees = |range: Range<Address>| {
            let callee = |at| {
                if let Instruction::Call(to) = code.instructions[at as usize] {
                    Some(code.routine_at(to))
                } else {
                    None
                }
            };
            range.filter_map(callee)
        };
        let (mut callers, pauses) = (vec![0; code.routines.len()], code.paths_to(|_| true));
        callees(0..code.instructions.len() as Address).for_each(|callee| callers[callee] += 1);
        // For each routine, its size and its depth of inlining if it is inlined.
        let (mut inlined, mut all) = (Vec::<Option<(usize, usize)>>::new(), 0);
        for (routine, callers) in code.routines.iter().zip(callers) {
            let within = callees(routine.instructions.clone()).filter_map(|callee| inlined[callee]);
            let (size, depth) =
                within.fold((routine.instructions.len(), 0), |sum, it| (sum.0 + it.0, sum.1.max(it.1 + 1)));
            let fits = size * callers <= size + MOST_ADDED && size <= LARGEST_INLINED && depth < DEEPEST;
            let fits = fits && pauses.range(routine.instructions.clone()).next().is_none();
            inlined.push(fits.then_some((size, depth)));
            all += if fits { 0 } else { size };
        }
        let outermost = callees(code.start..code.instructions.len() as Address).filter_map(|callee| inlined[callee]);
        Self {
            size: all + outermost.map(|it| it.0).sum::<usize>(),
            is_inlined: inlined.iter().map(Option::is_some).collect(),
            pauses,
        }
    }
}

/// The jump targets of one routine, and their WebAssembly labels.
pub struct Flow {
    /// For each loop, by its header's address: the address just past its end, and its number of back edges.
    loops: HashMap<Address, (Address, usize)>,
    forward_targets: HashSet<Address>,
    block_labels: HashMap<Address, Label>,
    loop_labels: HashMap<Address, Label>,
    /// The label that a `Return` jumps to.
    pub exit: Label,
}

impl Flow {
    /// The label for a jump between these addresses.
    pub fn label(&self, from: Address, to: Address) -> Label {
        if to > from { self.block_labels[&to] } else { self.loop_labels[&to] }
    }
}

impl Writer<'_> {
    /// Emits the body of a routine, either as a function of its own or inline.
    pub(super) fn routine(&mut self, range: Range<Address>) {
        let exit = self.body.open_block();
        let (loops, forward_targets, block_labels, loop_labels) = Default::default();
        let mut flow = Flow { loops, forward_targets, block_labels, loop_labels, exit };
        for at in range.clone() {
            let mut instruction = self.code.instructions[at as usize];
            if matches!(instruction, Instruction::Call(_)) {
                continue;
            }
            match instruction.target().copied() {
                Some(to) if to > at => drop(flow.forward_targets.insert(to)),
                Some(to) => drop(flow.loops.insert(to, (at + 1, flow.loops.get(&to).map_or(1, |it| it.1 + 1)))),
                None => {}
            }
        }
        self.structure(range, &mut flow);
        self.body.close();
    }

    /// Emits a range of instructions, and recurses into each loop. Each target of a forward jump ends a `block`. All
    /// the blocks open at the start of the range, so they are sure to nest. A step that can pause
    /// starts at the end of a block too, so that play can resume there.
    fn structure(&mut self, range: Range<Address>, flow: &mut Flow) {
        let after = |at: &Address| Some(flow.loops.get(at).map_or(at + 1, |it| it.0)).filter(|next| *next < range.end);
        let steps: Vec<_> = std::iter::successors(Some(range.start), after).collect();
        let ends = steps[1..].iter().copied().chain([range.end]);
        let steps: Vec<_> =
            steps.iter().zip(ends).map(|(&at, end)| (at, end, self.inlining.can_pause(at..end))).collect();
        let is_a_target = |flow: &Flow, at: Address| at != range.start && flow.forward_targets.contains(&at);
        let mut pausing = Vec::new();
        for &(at, end, can_pause) in steps.iter().rev() {
            if is_a_target(flow, at) || can_pause {
                let label = self.body.open_block();
                flow.block_labels.extend(is_a_target(flow, at).then_some((at, label)));
                pausing.extend(can_pause.then_some((end, label)));
            }
        }
        if !pausing.is_empty() {
            pausing.reverse();
            self.dispatch(&pausing);
        }
        for (at, _, can_pause) in steps {
            if is_a_target(flow, at) || can_pause {
                self.body.close();
            }
            let Some((end, jumps)) = flow.loops.remove(&at) else {
                self.instruction(at, flow);
                continue;
            };
            flow.loop_labels.insert(at, self.body.open_loop());
            self.consume_fuel((jumps + (at..end).len() / INSTRUCTIONS_PER_FUEL) as i64);
            // A loop over a list, with no loop or call inside, is bounded by the list's length and needs no fuel check.
            if !matches!(self.code.instructions[end as usize - 1], Instruction::ListNext { .. })
                || (at..end).any(|it| {
                    flow.loops.contains_key(&it) || matches!(self.code.instructions[it as usize], Instruction::Call(_))
                })
            {
                self.check_fuel();
            }
            self.structure(at..end, flow);
            self.body.close();
        }
    }

    /// Emits the call at the address `at` to the routine at `start`, or inlines the routine.
    pub(super) fn call_routine(&mut self, at: Address, start: Address) {
        let number = self.code.routine_at(start);
        let routine = &self.code.routines[number];
        self.consume_fuel((1 + routine.instructions.len() / INSTRUCTIONS_PER_FUEL) as i64);
        if self.inlining.is_inlined[number] {
            return self.routine(routine.instructions.clone());
        }
        self.check_fuel();
        let arguments: Vec<_> = routine.arguments.iter().map(|&argument| self.get(argument)).collect();
        let result = self.call_with_dice(Callee::Routine(number), &arguments);
        self.set(self.result(), result);
        if self.inlining.can_pause(at..at + 1) {
            self.pause_with_callee(at);
        }
        self.body.jump_if(ENDING.differs_from(0), self.ended());
    }
}
