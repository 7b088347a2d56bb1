//! Lowering: turns the typed tree, with one case's parameters, into [`Code`] for the register machine.
//!
//! It is one recursive walk over each instance, callees first. Expressions are lowered destination-first: the caller
//! says which register it wants the value in, or where to jump if a test holds. On the way it folds [`constants`], makes
//! short tests [`branchless`], reuses lists that do not escape (see [`uses`]), and marks the [`regions`] whose outcomes
//! can be tabulated.

mod aggregates;
mod branchless;
mod builtins;
mod calls;
mod choices;
mod conditions;
mod constants;
mod defaults;
mod dice;
mod expressions;
mod instrumentation;
mod lists;
mod loops;
mod previews;
mod regions;
mod registers;
mod rows;
mod seats;
mod statements;
mod uses;

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use indexmap::IndexSet;

use super::bytecode::{self, Address, Code, Inputs, Instruction, Probe, Purpose, REGISTERS, Register};
use super::event::EventKey;
use crate::error::{Error, Result};
use crate::language::limits::ITEMS;
use crate::language::program::{Instance, MadeBy, Program, Routine, SETUP};
use crate::language::source::Span;
use crate::language::tree::{NodeId, Statement};
use crate::language::types::Type;
use instrumentation::Shown;
use regions::Purity;
use rows::LookUp;
use uses::Uses;

/// The limit on a game's tabulations, and also on its scratch lists.
const MOST_OF_EACH: usize = 256;

/// A jump target whose address may not be known yet. It is an index into [`Lowering::labels`].
#[derive(Clone, Copy)]
struct Label(Address);

/// What its callers need to know of an instance that has been lowered.
#[derive(Clone, Default)]
struct Lowered {
    start: Address,
    /// The registers for its arguments, and then for the variables that it inherits.
    parameters: Vec<Register>,
    /// The first register above its own and those of all that it calls.
    top: usize,
    /// Present if a tabulated region may call it.
    purity: Option<Purity>,
}

struct Lowering<'a> {
    program: &'a Program,
    inputs: &'a Inputs,
    purpose: Purpose,
    code: Code,
    labels: Vec<Address>,
    probes: IndexSet<Probe>,
    /// By their value, and whether that is a list's.
    constants: BTreeMap<(i64, bool), Register>,
    /// By table: a constant list that gives the row for each key directly.
    indexes: HashMap<(usize, LookUp), Register>,
    /// Global `n` is in register `n`, except while a region adds to it in a register of its own.
    globals: Vec<Register>,
    /// By instance.
    lowered: HashMap<usize, Lowered>,
    /// Where every routine leaves its value.
    result: Register,

    // The rest are about the instance that is being lowered.
    instance: &'a Instance,
    uses: Uses,
    /// By variable.
    locals: Vec<Register>,
    /// Its first register.
    base: usize,
    /// The stack of registers in use, from `base`. For one that holds an object, the address from which it does.
    in_use: Vec<Option<Address>>,
    /// The first register that it has not used.
    top: usize,
    /// The targets of `continue` and `break`, outermost loop first.
    loops: Vec<(Label, Label)>,
    /// The text that the next instruction comes from, and the id of its statement.
    span: Span,
    statement: NodeId,
}

/// Makes code that plays these instances, one after the other.
pub fn lower(program: &Arc<Program>, inputs: &Inputs, starts: &[usize], purpose: Purpose) -> Result<Code> {
    let mut lowering = Lowering {
        program,
        inputs,
        purpose,
        code: constants::empty_code(program, inputs),
        labels: Vec::new(),
        probes: IndexSet::new(),
        constants: BTreeMap::new(),
        indexes: HashMap::new(),
        globals: (0..program.globals.len()).map(|global| global as Register).collect(),
        lowered: HashMap::new(),
        result: program.globals.len() as Register,
        instance: &program.instances[0],
        uses: Uses::default(),
        locals: Vec::new(),
        base: 0,
        in_use: Vec::new(),
        top: 0,
        loops: Vec::new(),
        span: Span::default(),
        statement: 0,
    };
    lowering.lay_out_inputs();
    let reachable = program.reachable(starts.iter().copied());
    program.callees_first.iter().filter(|it| reachable.contains(*it)).for_each(|&it| lowering.lower_instance(it));
    lowering.entry_point(starts);
    lowering.finish()
}

impl<'a> Lowering<'a> {
    fn lower_instance(&mut self, number: usize) {
        self.instance = &self.program.instances[number];
        let (instance, routine) = (self.instance, self.routine());
        // Nothing is recursive, so a routine's registers can simply lie above those of all that it calls.
        let callees = instance.callees().map(|callee| self.lowered[&callee].top);
        self.base = callees.max().unwrap_or(self.program.globals.len() + 1);
        (self.top, self.locals) = (self.base, vec![0; instance.locals.len()]);
        self.uses = Uses::of(self.program, instance);

        let (start, first) = (self.label(), self.here());
        self.place(start);
        let passed = (0..routine.arguments).chain(routine.locals.len()..instance.locals.len());
        let parameters: Vec<_> = passed.map(|slot| self.declare(slot)).collect();
        for (slot, _) in routine.locals.iter().enumerate().filter(|(_, local)| local.made_by == MadeBy::ShownRoll) {
            self.declare(slot);
        }
        self.block(&instance.body);
        self.span = routine.name.span;
        let has_a_result = self.program.types.get(instance.result) != Type::Nothing;
        if !has_a_result {
            self.emit(Instruction::Return);
        } else {
            let argument = |slot: usize| Shown {
                name: routine.locals[slot].name.text.clone(),
                register: self.locals[slot],
                type_id: instance.locals[slot],
            };
            let arguments = (0..routine.arguments).map(argument).collect();
            self.fail_showing(&format!("`{}` came to its end without a `return`", routine.name.text), arguments);
        }
        self.release(0);
        let (instructions, arguments) = (first..self.here(), parameters.clone());
        self.code.routines.push(bytecode::Routine {
            instructions,
            arguments,
            name: routine.name.text.clone(),
            has_a_result,
        });
        self.lowered.insert(number, Lowered { start: start.0, parameters, top: self.top, purity: self.purity() });
    }

    fn entry_point(&mut self, starts: &[usize]) {
        self.code.start = self.here();
        for &start in starts {
            let instance = &self.program.instances[start];
            self.span = self.program.routines[instance.routine].name.span;
            self.emit(Instruction::Call(self.lowered[&start].start));
            let is_deterministic = instance.effects.rolls.or(instance.effects.chooses).is_none();
            let logs =
                || self.program.reach([start]).any(|(_, node)| node.as_statement().is_some_and(Statement::is_logging));
            if start == SETUP && is_deterministic && self.purpose == Purpose::Play && !logs() {
                self.emit(Instruction::Snapshot);
            }
        }
        self.emit(Instruction::End(None));
    }

    /// Checks the limits, and replaces each label with its address.
    fn finish(mut self) -> Result<Code> {
        let used = self.lowered.values().map(|it| it.top).max().unwrap_or(0) + self.constants_so_far();
        let most_fields = self.program.records.iter().map(|record| record.fields.len()).max().unwrap_or(0);
        let (program, code) = (self.program, &self.code);
        let counts = [used, code.styles.len(), program.records.len(), program.tables.len(), program.tracks.len()];
        if code.words.len().max(code.rows) > EventKey::MOST {
            return Err(Error::new("the game is too large: it passes the limit of 4 million words or rows"));
        }
        if counts.into_iter().any(|count| count >= REGISTERS) || most_fields > ITEMS {
            return Err(Error::new(
                "the game is too large: it passes the limit of 65,535 variables and numbers, or 1,000 fields in a record",
            ));
        }
        let objects =
            (0..).zip(&self.program.globals).filter(|(_, it)| self.program.types.get(it.type_id).is_on_the_heap());
        self.code.roots.extend(objects.map(|(register, _)| (register, 0..Address::MAX)));
        for target in self.code.instructions.iter_mut().filter_map(Instruction::target) {
            *target = self.labels[*target as usize];
        }
        branchless::thread_jumps(&mut self.code.instructions);
        self.code.constants = self.constants.into_iter().map(|((value, _), register)| (register, value)).collect();
        Ok(Code { registers_used: used, probes: self.probes.into_iter().collect(), ..self.code })
    }

    fn routine(&self) -> &'a Routine {
        &self.program.routines[self.instance.routine]
    }

    /// The address of the next instruction.
    fn here(&self) -> Address {
        self.code.instructions.len() as Address
    }

    fn emit(&mut self, instruction: Instruction) {
        if instruction.forks() {
            self.record_scope(self.statement);
        }
        self.code.instructions.push(instruction);
        self.code.spans.push(self.span);
    }

    fn label(&mut self) -> Label {
        self.labels.push(0);
        Label(self.labels.len() as Address - 1)
    }

    /// Makes a label stand for the next instruction.
    fn place(&mut self, label: Label) {
        self.labels[label.0 as usize] = self.here();
    }

    fn jump(&mut self, to: Label) {
        self.emit(Instruction::Jump(to.0));
    }
}
