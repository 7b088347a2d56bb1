//! Translates bytecode into the [intermediate representation](super::ir), one routine at a time. A register becomes a
//! mutable variable, and a global a word of memory. Wherever the interpreter would raise an error, the translation
//! bails out.
//!
//! Short `for` loops are peeled here, by translating their bodies several times.

mod choices;
mod entry;
mod instructions;
mod lists;
mod observing;
mod peeling;
mod rolls;

use std::collections::{BTreeSet, HashMap};
use std::ops::Range;

pub use entry::entry;
pub use observing::observer;
pub use rolls::thrower;

use super::ir::{Builder, Cause, Emit, Exit, Expr, Function, FunctionId, Label, Op, Operand, Slot, Value, Variable};
use super::memory::{Map, WORD};
use super::passes::fuel;
use super::{Parameters, Unit};
use crate::vm::bytecode::{Address, Code, Instruction, Register};
use crate::vm::profile::Profile;

/// What is the same for all the routines of a game.
pub struct Source<'a> {
    pub unit: Unit<'a>,
    pub map: &'a Map,
    pub profile: &'a Profile,
    constants: HashMap<Register, Expr>,
    /// The choices, and the calls that can lead to one.
    pauses: BTreeSet<Address>,
    /// For each `for` loop, by the address of its first instruction: the address of the one that repeats it.
    loop_ends: HashMap<Address, Address>,
    /// The addresses that any other loop jumps back to.
    headers: BTreeSet<Address>,
}

/// The function that throws dice of any style comes before all the routines.
pub const THROWER: FunctionId = 0;

pub fn function_of(routine: usize) -> FunctionId {
    routine as FunctionId + 1
}

impl<'a> Source<'a> {
    pub fn new(unit: Unit<'a>, map: &'a Map, profile: &'a Profile) -> Self {
        let code = unit.code;
        let constant = |&(register, value): &(Register, i64)| {
            (
                register,
                if code.constant_lists.contains(&register) { Op::Object(value) } else { Op::Constant(value) }.of([]),
            )
        };
        let mut constants = HashMap::from_iter(code.constants.iter().chain(&code.parameters).map(constant));
        for (index, (register, _)) in (0..).zip(&code.parameters) {
            if unit.parameters == Parameters::Loaded && !code.constant_lists.contains(register) {
                constants.insert(*register, Slot::Parameter(index).at(map.parameters + WORD * i64::from(index)).get());
            }
        }
        let (mut loop_ends, mut headers) = (HashMap::new(), BTreeSet::new());
        for (at, mut instruction) in (0..).zip(code.instructions.iter().copied()) {
            if let Instruction::ListNext { to, .. } | Instruction::RangeNext { to, .. } = instruction {
                loop_ends.insert(to - 1, at);
            } else if !matches!(instruction, Instruction::Call(_)) {
                headers.extend(instruction.target().copied().filter(|to| *to <= at));
            }
        }
        Self { unit, map, profile, constants, pauses: code.paths_to(|_| true), loop_ends, headers }
    }

    /// Translates the routine with this index. `inlined_size` gives the size that a call at some address will have.
    pub fn routine(&self, routine: usize, inlined_size: &dyn Fn(Address, FunctionId) -> usize) -> Function {
        let (code, own) = (self.unit.code, self.unit.code.routines.get(routine));
        let arguments = own.map_or(&[][..], |it| &it.arguments);
        let (builder, parameters) = Builder::new(own.map_or("trial", |it| &it.name), arguments.len());
        let (variables, labels, headers) = Default::default();
        let mut translator =
            Translator { source: self, code, inlined_size, routine, builder, variables, labels, headers };
        arguments.iter().zip(parameters).for_each(|(&register, value)| translator.assign(register, value));
        let addresses = code.addresses_of(routine);
        translator.builder.consume_fuel(fuel::OF_A_CALL);
        translator.range(addresses);
        translator.builder.finish()
    }
}

struct Translator<'a> {
    source: &'a Source<'a>,
    code: &'a Code,
    inlined_size: &'a dyn Fn(Address, FunctionId) -> usize,
    routine: usize,
    builder: Builder,
    variables: HashMap<Register, Variable>,
    /// The addresses ahead that have been jumped to, and those behind that may be jumped back to.
    labels: HashMap<Address, Label>,
    headers: HashMap<Address, Label>,
}

impl Emit for Translator<'_> {
    fn builder(&mut self) -> &mut Builder {
        &mut self.builder
    }
}

impl Translator<'_> {
    /// The register that takes a routine's result. It comes directly after the globals.
    fn result(&self) -> Register {
        self.code.program.globals.len() as Register
    }

    fn variable_of(&mut self, register: Register) -> Variable {
        *self.variables.entry(register).or_insert_with(|| self.builder.new_variable())
    }

    fn get(&mut self, register: Register) -> Value {
        let expr = match self.source.constants.get(&register) {
            Some(constant) => constant.clone(),
            None if register < self.result() => self.source.map.global(register).get(),
            None => self.variable_of(register).into(),
        };
        self.bind(expr)
    }

    fn assign(&mut self, register: Register, value: impl Operand) {
        if register < self.result() {
            return self.run(self.source.map.global(register).put(value));
        }
        let variable = self.variable_of(register);
        self.set(variable, value);
    }

    fn label_for(&mut self, from: Address, to: Address) -> Label {
        if to > from { *self.labels.entry(to).or_insert_with(|| self.builder.label()) } else { self.headers[&to] }
    }

    /// Translates the conditional jump at the address `at`.
    fn jump_when(&mut self, at: Address, test: impl Operand, to: Address) {
        let label = self.label_for(at, to);
        self.jump_if(test, label, self.source.profile.at(at).branch.likelihood());
    }

    fn arrive(&mut self, at: Address) {
        self.labels.remove(&at).into_iter().for_each(|label| self.place(label));
    }

    fn range(&mut self, Range { start: mut at, end }: Range<Address>) {
        while at < end {
            self.arrive(at);
            if self.code.slow_paths.contains(&at) && !self.source.profile.at(at).is_reached() {
                self.builder.end(Exit::BailOut(Cause::SlowPath(at)));
            }
            if self.source.headers.contains(&at) {
                let header = self.begin_loop();
                self.headers.insert(at, header);
            }
            if let Some(&last) = self.source.loop_ends.get(&at) {
                self.for_loop(at, last);
                at = last;
            } else if self.builder.is_reachable() {
                // What any instruction costs is charged where it stands, and added up later.
                self.builder.consume_fuel(fuel::OF_AN_INSTRUCTION);
                self.instruction(at);
            }
            at += 1;
        }
    }

    /// Translates the loop from the instruction at `first` to the one at `last`, which repeats it.
    fn for_loop(&mut self, first: Address, last: Address) {
        // The cursor of a loop over a list is the position of its item, from 1.
        let start = self.code.instructions[first as usize];
        let (counter, end, items, empty) = if let Instruction::RangeStart { counter, first, last, to } = start {
            let (first, last) = (self.get(first), self.get(last));
            self.assign(counter, first);
            (counter, last, None, to)
        } else {
            let Instruction::ListStart { item, list, place, to } = start else { unreachable!("it starts a loop") };
            let list = self.get(list);
            self.assign(place, 1);
            (place, self.bind(list.length()), Some((item, list)), to)
        };
        // A list that is known not to be empty has no way around its loop.
        if empty > last {
            let start = self.get(counter);
            self.jump_when(first, start.above(end), empty);
        }
        let (counts, peeled) = (self.source.profile.at(last), self.peeled(first, last).0);
        for iteration in 0..=peeled {
            if iteration == peeled && self.never_goes_past(last, peeled) {
                self.builder.end(Exit::BailOut(Cause::SlowPath(last)));
            }
            let header = (iteration == peeled).then(|| self.begin_loop());
            self.builder.consume_fuel(fuel::OF_AN_ITERATION);
            if let Some((item, list)) = items {
                let position = self.get(counter);
                self.assign(item, list.item(position - 1));
            }
            self.range(first + 1..last);
            self.arrive(last);
            let goes_on =
                counts.iterations.get(iteration).filter(|_| header.is_none()).unwrap_or(&counts.branch).likelihood();
            let (now, done) = (self.get(counter), self.label_for(last, last + 1));
            self.jump_if(now.at_least(end), done, goes_on.negated());
            self.assign(counter, Op::Successor.of([now.into(), end.into()]));
            header.into_iter().for_each(|header| self.jump(header));
        }
    }
}
