//! Finds what a position must hold: the registers that can still bear on play.
//!
//! A register is live while something that matters may yet read it. `say` and `track` do not matter, and nor does
//! working out a value that is not live. Adding to a metric does not read it, so a metric that is only added to from
//! here on can be counted up outside the position.

mod operands;

use std::collections::HashMap;
use std::ops::Range;

use fixedbitset::FixedBitSet;

use super::bytecode::{Address, Code, Instruction, Register, Variable};

use operands::{Operands, successors};

/// Instructions times registers.
const LARGEST: usize = 1 << 30;

pub struct Liveness {
    /// The code's own at the same addresses, but that they pause at every fork and skip what does not matter.
    pub instructions: Vec<Instruction>,
    /// By address. Only forks and calls have anything in theirs.
    pub frames: Vec<Frame>,
}

/// The live registers at a fork, or those of the caller's own that are live across a call.
#[derive(Default)]
pub struct Frame {
    pub numbers: Vec<Register>,
    pub objects: Vec<Register>,
    /// At a fork, the metrics that are not live.
    pub settled: Vec<Register>,
}

impl Frame {
    pub fn holds(&self, register: Register) -> bool {
        self.numbers.contains(&register) || self.objects.contains(&register)
    }
}

struct Dataflow<'a> {
    code: &'a Code,
    instructions: Vec<Instruction>,
    /// The variables that a player looks at, which are live wherever it can see them.
    watched: &'a [String],
    /// The register after the globals, which takes a routine's result; and the first of the constants.
    result: usize,
    registers: usize,
    /// On the way into each instruction, and on the way out of each routine.
    before: Vec<FixedBitSet>,
    after: Vec<FixedBitSet>,
}

impl Liveness {
    /// `None` if the code is too large.
    pub fn of(code: &Code, watched: &[String]) -> Option<Self> {
        let mut dataflow = Dataflow::new(code, watched)?;
        dataflow.settle();
        let mut roots = HashMap::<Register, Vec<Range<Address>>>::new();
        code.roots.iter().for_each(|(register, within)| roots.entry(*register).or_default().push(within.clone()));
        let frame = |(at, instruction): (Address, &Instruction)| {
            let live = match instruction {
                Instruction::Call(_) => dataflow.kept_across(at),
                _ if instruction.forks() => dataflow.before[at as usize].clone(),
                _ => return Frame::default(),
            };
            let is_an_object = |it: &Register| roots.get(it).into_iter().flatten().any(|within| within.contains(&at));
            let (objects, numbers) = live.ones().map(|register| register as Register).partition(is_an_object);
            let settled = (0..dataflow.result).filter(|&it| dataflow.is_a_metric(it) && !live.contains(it));
            Frame { numbers, objects, settled: settled.map(|metric| metric as Register).collect() }
        };
        let pruned = |(at, &instruction): (Address, &Instruction)| match instruction {
            _ if instruction.forks() => Instruction::Pause,
            Instruction::Snapshot => Instruction::Jump(at + 1),
            _ if dataflow.is_idle(&Operands::of(instruction, code), &dataflow.onward(at)) => Instruction::Jump(at + 1),
            _ => instruction,
        };
        let all = || (0..).zip(&dataflow.instructions);
        Some(Self { instructions: all().map(pruned).collect(), frames: all().map(frame).collect() })
    }
}

/// Where a shortcut has no table, its dice are followed one by one. What its stretch adds up for a variable then goes
/// straight to that variable, so that no position has to hold the sum so far.
fn add_gains_directly(code: &Code, instructions: &mut [Instruction]) {
    // Inner stretches start later, and add to the sums of outer ones.
    for start in (0..instructions.len()).rev() {
        let Instruction::Tabulation(number, past) = instructions[start] else { continue };
        for instruction in &mut instructions[start..past as usize] {
            if let Instruction::Add(sum, same, _) | Instruction::Subtract(sum, same, _) = instruction
                && let Some(&(_, total)) = code.tabulations[number as usize].gains.iter().find(|(gain, _)| gain == sum)
            {
                (*sum, *same) = (total, total);
            }
        }
    }
}

impl<'a> Dataflow<'a> {
    fn new(code: &'a Code, watched: &'a [String]) -> Option<Self> {
        let mut instructions = code.instructions.clone();
        code.logging_ranges.iter().for_each(|aside| instructions[aside.start as usize] = Instruction::Jump(aside.end));
        add_gains_directly(code, &mut instructions);
        let result = code.program.globals.len();
        let set = code.instructions.iter().flat_map(|&it| Operands::of(it, code).sets);
        let set = set.chain(code.routines.iter().flat_map(|routine| routine.arguments.iter().copied()));
        let registers = 1 + set.map(usize::from).fold(result, usize::max);
        let empty = |count| vec![FixedBitSet::with_capacity(registers); count];
        (instructions.len() * registers <= LARGEST).then(|| Self {
            code,
            watched,
            result,
            registers,
            before: empty(instructions.len() + 1),
            after: empty(code.routines.len() + 1),
            instructions,
        })
    }

    /// What is live flows from callers to what they call and back, so it goes over the routines both ways.
    fn settle(&mut self) {
        let outermost = self.code.start..self.instructions.len() as Address;
        let runs = self.code.routines.iter().map(|routine| routine.instructions.clone()).chain([outermost]);
        let runs: Vec<_> = runs.enumerate().collect();
        let mut has_grown = true;
        while std::mem::take(&mut has_grown) {
            for (routine, run) in runs.iter().chain(runs.iter().rev()) {
                run.clone().rev().for_each(|at| has_grown |= self.update(*routine, at));
            }
        }
    }

    /// Returns whether anything more was found to be live.
    fn update(&mut self, routine: usize, at: Address) -> bool {
        let (instruction, mut live, mut has_grown) = (self.instructions[at as usize], self.onward(at), false);
        let operands = Operands::of(instruction, self.code);
        match instruction {
            Instruction::Return => live.union_with(&self.after[routine]),
            Instruction::Call(start) => {
                let callee = self.code.routine_at(start);
                let shared: Vec<_> = live.ones().take_while(|&register| register <= self.result).collect();
                shared.into_iter().for_each(|register| has_grown |= !self.after[callee].put(register));
                live = self.kept_across(at);
                live.union_with(&self.before[start as usize]);
                live.remove(self.result);
            }
            Instruction::Add(total, same, more) | Instruction::Subtract(total, same, more)
                if total == same && self.is_a_count(total) =>
            {
                live.extend(self.variables([more]));
            }
            _ if self.is_idle(&operands, &live) => {}
            _ => {
                // Setting a metric needs what it has gained so far to be in the position, so as to replace it.
                self.variables(operands.sets).for_each(|register| live.set(register, self.is_a_metric(register)));
                live.extend(self.variables(operands.reads));
            }
        }
        if let Instruction::Choose(_) = instruction {
            live.extend(self.watched_among(self.code.globals().chain(self.code.locals_at(at).iter().cloned())));
        }
        has_grown |= !live.is_subset(&self.before[at as usize]);
        self.before[at as usize].union_with(&live);
        has_grown
    }

    fn onward(&self, at: Address) -> FixedBitSet {
        let mut live = FixedBitSet::with_capacity(self.registers);
        successors(self.instructions[at as usize], at).for_each(|next| live.union_with(&self.before[next as usize]));
        live
    }

    fn kept_across(&self, call: Address) -> FixedBitSet {
        let mut kept = self.onward(call);
        kept.remove_range(..self.result + 1);
        kept.extend(self.watched_among(self.code.locals_at(call).iter().cloned()));
        kept
    }

    fn is_idle(&self, operands: &Operands, live: &FixedBitSet) -> bool {
        let is_needed = |register: usize| live.contains(register) || self.is_a_metric(register);
        operands.is_pure && !operands.sets.iter().any(|&register| is_needed(register.into()))
    }

    /// Those that are no constants.
    fn variables<I: IntoIterator<Item = Register>>(&self, registers: I) -> impl Iterator<Item = usize> + use<I> {
        let limit = self.registers;
        registers.into_iter().map(usize::from).filter(move |register| *register < limit)
    }

    fn watched_among(&self, variables: impl Iterator<Item = Variable>) -> impl Iterator<Item = usize> {
        variables.filter(|it| !it.is_hidden && self.watched.contains(&it.name)).map(|it| it.register.into())
    }

    fn is_a_metric(&self, register: usize) -> bool {
        self.code.program.globals.get(register).is_some_and(|global| global.is_metric)
    }

    /// A rate is not, as it must be seen whole to be known to be 0 or 1.
    fn is_a_count(&self, register: Register) -> bool {
        self.is_a_metric(register.into()) && !self.code.program.is_a_rate(register.into())
    }
}
