//! Liveness analysis: an interprocedural backward dataflow analysis that finds the registers which can still affect
//! play. The solver keeps only live registers in a position, so states that differ only in dead values are merged.
//!
//! This is strong liveness: a read does not count if it only computes a dead value, or is part of a `say` or `track`
//! line. Adding to a metric does not count as reading it either, so a metric that is only added to from here on can be
//! accumulated outside the position.

mod operands;

use std::collections::HashMap;
use std::ops::Range;

use fixedbitset::FixedBitSet;

use super::bytecode::{Address, Code, Instruction, Register, Variable};

use operands::{Operands, successors};

/// The limit on instructions times registers, which is the number of bits that the analysis stores.
const MOST_BITS: usize = 1 << 30;

pub struct Liveness {
    /// A copy of the instructions for the solver, at the same addresses. Every fork is replaced by a `Pause`, and dead
    /// code and logging are jumped over.
    pub instructions: Vec<Instruction>,
    /// The frame at each address. It is empty except at forks and calls.
    pub frames: Vec<Frame>,
}

/// The registers that a position holds for one stack frame: at a fork, all the live registers, and at a call, the
/// caller's locals that are live across it.
#[derive(Default)]
pub struct Frame {
    /// The live registers that hold scalars.
    pub numbers: Vec<Register>,
    /// The live registers that refer to heap objects.
    pub objects: Vec<Register>,
    /// At a fork, the metrics that are not live.
    pub settled: Vec<Register>,
}

impl Frame {
    pub fn holds(&self, register: Register) -> bool {
        self.numbers.contains(&register) || self.objects.contains(&register)
    }
}

/// The state of the analysis while it iterates to a fixed point.
struct Dataflow<'a> {
    code: &'a Code,
    instructions: Vec<Instruction>,
    /// The names of the variables that a player observes. They are live at every choice where the player can see them.
    watched: &'a [String],
    /// The register that takes a routine's result. It comes directly after the globals.
    result: usize,
    /// The number of registers that are variables. Any higher register is a constant.
    registers: usize,
    /// For each instruction, the registers that are live on entry to it.
    live_in: Vec<FixedBitSet>,
    /// For each routine, the globals and the result register that are live after any call to it.
    live_at_return: Vec<FixedBitSet>,
}

impl Liveness {
    /// Analyses the code, or returns `None` if it is too large. `watched` names the variables that a player observes.
    pub fn of(code: &Code, watched: &[String]) -> Option<Self> {
        let mut dataflow = Dataflow::new(code, watched)?;
        dataflow.solve();
        let mut roots = HashMap::<Register, Vec<Range<Address>>>::new();
        code.roots.iter().for_each(|(register, within)| roots.entry(*register).or_default().push(within.clone()));
        let frame = |(at, instruction): (Address, &Instruction)| {
            let live = if let Instruction::Call(_) = instruction {
                dataflow.live_across(at)
            } else if instruction.forks() {
                dataflow.live_in[at as usize].clone()
            } else {
                return Frame::default();
            };
            let is_an_object = |it: &Register| roots.get(it).into_iter().flatten().any(|within| within.contains(&at));
            let (objects, numbers) = live.ones().map(|register| register as Register).partition(is_an_object);
            let settled = (0..dataflow.result).filter(|&it| dataflow.is_a_metric(it) && !live.contains(it));
            Frame { numbers, objects, settled: settled.map(|metric| metric as Register).collect() }
        };
        let pruned = |(at, &instruction): (Address, &Instruction)| {
            let is_dead = || dataflow.is_dead(&Operands::of(instruction, code), &dataflow.live_out(at));
            if instruction.forks() {
                Instruction::Pause
            } else if matches!(instruction, Instruction::Snapshot) || is_dead() {
                Instruction::Jump(at + 1)
            } else {
                instruction
            }
        };
        let all = || (0..).zip(&dataflow.instructions);
        Some(Self { instructions: all().map(pruned).collect(), frames: all().map(frame).collect() })
    }
}

/// Rewrites each tabulated region to add straight to its variables, and not to the temporaries in
/// [`Tabulation::gains`](super::tabulation::Tabulation::gains). Where a tabulation has no table, the solver steps
/// through its dice one by one, and its positions would otherwise have to hold those partial sums.
fn add_gains_directly(code: &Code, instructions: &mut [Instruction]) {
    // Inner regions go first: they start later, and add to the temporaries of outer regions.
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
        code.logging_ranges
            .iter()
            .for_each(|logging| instructions[logging.start as usize] = Instruction::Jump(logging.end));
        add_gains_directly(code, &mut instructions);
        let result = code.program.globals.len();
        let written = code.instructions.iter().flat_map(|&it| Operands::of(it, code).writes);
        let written = written.chain(code.routines.iter().flat_map(|routine| routine.arguments.iter().copied()));
        let registers = 1 + written.map(usize::from).fold(result, usize::max);
        let empty = |count| vec![FixedBitSet::with_capacity(registers); count];
        (instructions.len() * registers <= MOST_BITS).then(|| Self {
            code,
            watched,
            result,
            registers,
            live_in: empty(instructions.len() + 1),
            live_at_return: empty(code.routines.len() + 1),
            instructions,
        })
    }

    /// Iterates to a fixed point. Liveness flows from callers to callees and back, so each round visits the routines in
    /// both orders.
    fn solve(&mut self) {
        let outermost = self.code.start..self.instructions.len() as Address;
        let ranges = self.code.routines.iter().map(|routine| routine.instructions.clone()).chain([outermost]);
        let ranges: Vec<_> = ranges.enumerate().collect();
        let mut changed = true;
        while std::mem::take(&mut changed) {
            for (routine, range) in ranges.iter().chain(ranges.iter().rev()) {
                range.clone().rev().for_each(|at| changed |= self.update(*routine, at));
            }
        }
    }

    /// Applies the transfer function of one instruction. Returns whether any live set has grown.
    fn update(&mut self, routine: usize, at: Address) -> bool {
        let (instruction, mut live, mut changed) = (self.instructions[at as usize], self.live_out(at), false);
        let operands = Operands::of(instruction, self.code);
        if let Instruction::Return = instruction {
            live.union_with(&self.live_at_return[routine]);
        } else if let Instruction::Call(start) = instruction {
            let callee = self.code.routine_at(start);
            let shared: Vec<_> = live.ones().take_while(|&register| register <= self.result).collect();
            shared.into_iter().for_each(|register| changed |= !self.live_at_return[callee].put(register));
            live = self.live_across(at);
            live.union_with(&self.live_in[start as usize]);
            live.remove(self.result);
        } else if let Instruction::Add(total, same, more) | Instruction::Subtract(total, same, more) = instruction
            && total == same
            && self.is_a_count(total)
        {
            live.extend(self.variables([more]));
        } else if !self.is_dead(&operands, &live) {
            // A write kills a register, but makes a metric live: the position must hold what the metric has gained
            // so far, for the write to replace it.
            self.variables(operands.writes).for_each(|register| live.set(register, self.is_a_metric(register)));
            live.extend(self.variables(operands.reads));
        }
        if let Instruction::Choose(_) = instruction {
            live.extend(self.watched_among(self.code.globals().chain(self.code.locals_at(at).iter().cloned())));
            live.extend(self.code.chooser().map(usize::from));
        }
        changed |= !live.is_subset(&self.live_in[at as usize]);
        self.live_in[at as usize].union_with(&live);
        changed
    }

    /// The registers that are live after an instruction: the union over its successors.
    fn live_out(&self, at: Address) -> FixedBitSet {
        let mut live = FixedBitSet::with_capacity(self.registers);
        successors(self.instructions[at as usize], at).for_each(|next| live.union_with(&self.live_in[next as usize]));
        live
    }

    /// The caller's locals that are live after this call, or that a player observes.
    fn live_across(&self, call: Address) -> FixedBitSet {
        let mut kept = self.live_out(call);
        kept.remove_range(..self.result + 1);
        kept.extend(self.watched_among(self.code.locals_at(call).iter().cloned()));
        kept
    }

    /// Whether an instruction is dead code: it is pure, and writes no live register and no metric.
    fn is_dead(&self, operands: &Operands, live: &FixedBitSet) -> bool {
        let is_needed = |register: usize| live.contains(register) || self.is_a_metric(register);
        operands.is_pure && !operands.writes.iter().any(|&register| is_needed(register.into()))
    }

    /// Filters out the constant registers.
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

    /// Whether a register is a metric that may be accumulated outside the position. A rate may not, because its whole
    /// value is needed to check that it is 0 or 1.
    fn is_a_count(&self, register: Register) -> bool {
        self.is_a_metric(register.into()) && !self.code.program.is_a_rate(register.into())
    }
}
