//! From a checked program and one case's parameters to [`Code`].

mod branchless;
mod builtins;
mod choices;
mod constants;
mod defaults;
mod dice;
mod expressions;
mod regions;
mod rows;
mod statements;
mod uses;

use std::collections::HashMap;
use std::sync::Arc;

use indexmap::IndexSet;

use super::bytecode::{
    self, Address, Code, Inputs, Instruction, ListOperation, Probe, Purpose, REGISTERS, Register, Shape, Template,
};
use crate::error::{Error, Result};
use crate::language::program::{Instance, Program, Routine, SETUP};
use crate::language::source::Span;
use crate::language::tree::{Node, Op};
use crate::language::types::{Type, TypeId};
use regions::Seal;
use uses::Uses;

/// A game has no more shortcuts, and no more scratch lists, than this.
const MOST_OF_EACH: usize = 256;

/// An address that may not be known yet.
#[derive(Clone, Copy)]
struct Label(Address);

/// Where a routine starts, and what it uses.
#[derive(Clone, Default)]
struct Entry {
    start: Address,
    /// For its arguments, and then what it inherits.
    passed: Vec<Register>,
    /// The first register above its own and those of all that it calls.
    top: usize,
    /// If a stretch may call it.
    seal: Option<Seal>,
}

struct Lowering<'a> {
    program: &'a Program,
    inputs: &'a Inputs,
    purpose: Purpose,
    code: Code,
    labels: Vec<Address>,
    probes: IndexSet<Probe>,
    constants: HashMap<i64, Register>,
    /// By table and the way of looking: a list that has each row in the places that ask for it.
    indexes: HashMap<(usize, ListOperation), Register>,
    /// Each is its own number, except while a stretch adds up what it gains.
    globals: Vec<Register>,
    entries: HashMap<usize, Entry>,
    /// Where a routine leaves its value.
    result: Register,

    instance: &'a Instance,
    uses: Uses,
    locals: Vec<Register>,
    /// The first register of this routine's own.
    base: usize,
    /// For each register in use from there: where it began to hold an object, if it does.
    held: Vec<Option<Address>>,
    top: usize,
    /// Where `continue` and `break` go, from the outermost loop.
    loops: Vec<(Label, Label)>,
    /// What is being lowered, and the number of its statement.
    span: Span,
    node: usize,
}

/// Code that plays these instances, one after the other.
pub fn lower(program: &Arc<Program>, inputs: &Inputs, starts: &[usize], purpose: Purpose) -> Result<Code> {
    let mut lowering = Lowering {
        program,
        inputs,
        purpose,
        code: constants::empty_code(program, inputs),
        labels: Vec::new(),
        probes: IndexSet::new(),
        constants: HashMap::new(),
        indexes: HashMap::new(),
        globals: (0..program.globals.len()).map(|global| global as Register).collect(),
        uses: Uses::default(),
        entries: HashMap::new(),
        result: program.globals.len() as Register,
        instance: &program.instances[0],
        locals: Vec::new(),
        base: 0,
        held: Vec::new(),
        top: 0,
        loops: Vec::new(),
        span: Span::default(),
        node: 0,
    };
    lowering.lay_out_inputs();
    let reached: IndexSet<*const Instance> =
        program.reach(starts.iter().copied()).map(|(instance, _)| instance as _).collect();
    for &instance in program.callees_first.iter().filter(|&&at| reached.contains(&(&program.instances[at] as *const _)))
    {
        lowering.routine(instance);
    }
    lowering.finish(starts)
}

impl<'a> Lowering<'a> {
    fn routine(&mut self, at: usize) {
        self.instance = &self.program.instances[at];
        let (instance, routine) = (self.instance, self.this_routine());
        let callees = instance.calls.values().map(|call| self.entries[&call.instance].top);
        self.base = callees.max().unwrap_or(self.program.globals.len() + 1);
        (self.top, self.locals) = (self.base, vec![0; instance.locals.len()]);

        self.uses = Uses::of(self.program, instance);

        let (start, first) = (self.label(), self.here());
        self.place(start);
        let slots: Vec<_> = (0..routine.arguments).chain(routine.locals.len()..instance.locals.len()).collect();
        let passed: Vec<_> = slots.into_iter().map(|slot| self.declare(slot)).collect();
        for (slot, _) in routine.locals.iter().enumerate().filter(|(_, local)| local.shows.is_some()) {
            self.declare(slot);
        }
        self.statement(&routine.body);
        self.span = routine.name.span;
        if self.program.types.get(instance.result) == Type::Nothing {
            self.emit(Instruction::Return);
        } else {
            let cause = format!("`{}` came to its end without a `return`", routine.name.text);
            self.fail_with(
                &cause,
                routine.locals[..routine.arguments]
                    .iter()
                    .zip(0..)
                    .map(|(it, slot)| (it.name.text.clone(), self.locals[slot], instance.locals[slot]))
                    .collect(),
            );
        }
        self.release(0);
        self.code.routines.push(bytecode::Routine { instructions: first..self.here(), arguments: passed.clone() });
        self.entries.insert(at, Entry { start: start.0, passed, top: self.top, seal: self.seal() });
    }

    fn finish(mut self, starts: &[usize]) -> Result<Code> {
        self.code.start = self.here();
        for start in starts {
            self.span = self.program.routines[self.program.instances[*start].routine].name.span;
            self.emit(Instruction::Call(self.entries[start].start));
            let effects = &self.program.instances[*start].effects;
            let tells = |(_, node): (_, &Node)| matches!(node.op, Op::Say(_) | Op::Track(..));
            let is_certain = *start == SETUP && effects.rolls.or(effects.chooses).is_none();
            if is_certain && self.purpose == Purpose::Play && !self.program.reach([SETUP]).any(tells) {
                self.emit(Instruction::Snapshot);
            }
        }
        self.emit(Instruction::End(None));
        let used = self.entries.values().map(|entry| entry.top).max().unwrap_or(0) + self.constants_so_far();
        let most_fields = self.program.records.iter().map(|record| record.fields.len()).max().unwrap_or(0);
        if used.max(self.code.styles.len()).max(self.program.records.len()) >= REGISTERS
            || most_fields > crate::language::limits::ITEMS
        {
            return Err(Error::new(
                "the game is too large: it passes the limit of 65,535 variables and numbers, or 1,000 fields in a record",
            ));
        }
        let globals =
            (0..).zip(&self.program.globals).filter(|(_, global)| self.program.types.get(global.type_id).is_stored());
        self.code.roots.extend(globals.map(|(register, _)| (register, 0..Address::MAX)));
        self.code
            .instructions
            .iter_mut()
            .filter_map(Instruction::target)
            .for_each(|to| *to = self.labels[*to as usize]);
        branchless::shorten_jumps(&mut self.code.instructions);
        self.code.constants = self.constants.into_iter().map(|(value, register)| (register, value)).collect();
        Ok(Code { registers_used: used, probes: self.probes.into_iter().collect(), ..self.code })
    }

    fn this_routine(&self) -> &'a Routine {
        &self.program.routines[self.instance.routine]
    }

    fn id(&self, node: &Node) -> TypeId {
        self.instance.nodes[node.id]
    }

    fn kind(&self, node: &Node) -> Type {
        self.program.type_of(self.instance, node)
    }

    fn item_kind(&self, list: &Node) -> Type {
        self.kind(list).item().map_or(Type::Unknown, |item| self.program.types.get(item))
    }

    fn here(&self) -> Address {
        self.code.instructions.len() as Address
    }

    /// Notes the variables that are in sight of the next instruction.
    fn look_around(&mut self, node: usize) {
        if self.purpose != Purpose::Solve && !self.inputs.have_a_player() {
            return;
        }
        let locals = self.this_routine().locals.iter().enumerate();
        let in_sight =
            locals.filter(|(_, local)| local.sight.contains(&node)).map(|(slot, local)| bytecode::Variable {
                name: local.name.text.clone(),
                register: self.locals[slot],
                type_id: self.instance.locals[slot],
                is_hidden: self.instance.is_hidden[slot],
                is_a_copy: local.shows.is_some(),
            });
        self.code.scopes.insert(self.here(), in_sight.collect());
        if self.instance.routine == SETUP {
            let begun = self.this_routine().body.parts.partition_point(|assignment| assignment.id <= node);
            self.code.globals_set.insert(self.here(), begun.saturating_sub(1));
        }
    }

    fn emit(&mut self, instruction: Instruction) {
        if instruction.forks() {
            self.look_around(self.node);
        }
        self.code.instructions.push(instruction);
        self.code.spans.push(self.span);
    }

    fn label(&mut self) -> Label {
        self.labels.push(0);
        Label(self.labels.len() as Address - 1)
    }

    fn place(&mut self, label: Label) {
        self.labels[label.0 as usize] = self.here();
    }

    fn constants_so_far(&self) -> usize {
        self.code.parameters.len() + self.constants.len()
    }

    /// Constants take the registers from the last one down.
    fn constant(&mut self, value: i64) -> Register {
        let next = Register::MAX.wrapping_sub(self.constants_so_far() as Register);
        *self.constants.entry(value).or_insert(next)
    }

    /// A register that is this routine's until it is released.
    fn reserve(&mut self, kind: Type) -> Register {
        self.held.push(kind.is_stored().then_some(self.here()));
        self.top = self.top.max(self.base + self.held.len());
        (self.base + self.held.len() - 1) as Register
    }

    fn release(&mut self, kept: usize) {
        let here = self.here();
        let objects = (self.base + kept..)
            .zip(self.held.drain(kept..))
            .filter_map(|(register, since)| Some((register as Register, since?..here)));
        self.code.roots.extend(objects);
    }

    /// Releases the registers that `lower` reserves.
    fn scoped<T>(&mut self, lower: impl FnOnce(&mut Self) -> T) -> T {
        let (kept, place) = (self.held.len(), (self.span, self.node));
        let lowered = lower(self);
        self.release(kept);
        (self.span, self.node) = place;
        lowered
    }

    fn declare(&mut self, slot: usize) -> Register {
        self.locals[slot] = self.reserve(self.program.types.get(self.instance.locals[slot]));
        self.locals[slot]
    }

    fn set(&mut self, to: Register, from: Register) {
        if to != from {
            self.emit(Instruction::Move(to, from));
        }
    }

    fn set_number(&mut self, to: Register, number: i64) {
        let from = self.constant(number);
        self.set(to, from);
    }

    /// A new, empty list or deck for the value of this node.
    fn fresh(&mut self, node: &Node) -> Register {
        if self.uses.is_passing(node) { self.scratch(self.kind(node)) } else { self.new_list(self.kind(node)) }
    }

    fn new_list(&mut self, kind: Type) -> Register {
        let list = self.reserve(kind);
        self.emit(Instruction::New(list, self.shape(kind)));
        list
    }

    /// An empty list that nothing will hold by the time that play comes here again.
    fn scratch(&mut self, kind: Type) -> Register {
        if self.code.scratch.len() == MOST_OF_EACH {
            return self.new_list(kind);
        }
        let list = self.reserve(kind);
        self.emit(Instruction::ClearScratch(list, self.code.scratch.len() as u32));
        self.code.scratch.push(self.shape(kind));
        list
    }

    fn shape(&self, kind: Type) -> Shape {
        match kind {
            Type::Record(record) => Shape::Record(record as u16),
            _ if kind.item().is_some_and(|item| self.program.types.get(item).is_stored()) => Shape::Pointers,
            Type::Deck(_) => Shape::Sorted,
            _ => Shape::Plain,
        }
    }

    fn note(&mut self, pieces: Vec<String>, values: Vec<(Register, TypeId)>) -> u32 {
        self.code.templates.push(Template { pieces, values });
        self.code.templates.len() as u32 - 1
    }

    /// Stops the run, with these named values after the cause.
    fn fail_with(&mut self, cause: &str, named: Vec<(String, Register, TypeId)>) {
        let joint = |place: usize| {
            if place == 0 {
                format!("{cause}, with ")
            } else if place + 1 == named.len() {
                " and ".into()
            } else {
                ", ".into()
            }
        };
        let is_written_out = |name: &str| name.starts_with('"') || name.parse::<i64>().is_ok();
        let label = |name: &str| if is_written_out(name) { String::new() } else { format!("{name} = ") };
        let pieces = named.iter().enumerate().map(|(place, (name, ..))| joint(place) + &label(name));
        let pieces = pieces.chain([if named.is_empty() { cause.to_owned() } else { String::new() }]).collect();
        let note = self.note(pieces, named.iter().map(|(_, register, id)| (*register, *id)).collect());
        self.emit(Instruction::Fail(note));
    }

    /// Stops the run, with the variables that these nodes read.
    fn fail(&mut self, cause: &str, about: &[&Node]) {
        const MOST: usize = 6;
        let mut named = indexmap::IndexMap::new();
        for (whole, node) in about.iter().flat_map(|whole| whole.all().map(move |node| (whole, node))) {
            let register = match node.op {
                Op::Local(slot) if self.this_routine().locals[slot].sight.start < whole.id => self.locals[slot],
                Op::Global(global) => self.globals[global],
                Op::Parameter(at) if !self.program.is_dice(self.instance, node) => self.code.parameters[at].0,
                _ => continue,
            };
            named.insert(self.program.sources.quote(node.span), (register, self.id(node)));
        }
        self.fail_with(
            cause,
            named.into_iter().take(MOST).map(|(name, (register, id))| (name, register, id)).collect(),
        );
    }

    /// In a replay, says what a node came to.
    fn tell(&mut self, words: impl FnOnce(&Self) -> String, value: Register, id: TypeId) {
        if self.purpose == Purpose::Narrate {
            let note = self.note(vec![words(self), String::new()], vec![(value, id)]);
            self.emit(Instruction::SayDetail(note));
        }
    }

    fn mark(&mut self, mark: Probe, value: Option<Register>) {
        if self.purpose == Purpose::Annotate {
            let (mark, value) = (self.probes.insert_full(mark).0 as u32, value.unwrap_or_else(|| self.constant(0)));
            self.emit(Instruction::Probe(mark, value));
        }
    }

    fn mark_row(&mut self, kind: Type, row: Register) {
        if let Type::Row(table) = kind {
            self.mark(Probe::Row(table), Some(row));
        }
    }

    /// Leaves the value in the result's register, from where it must be moved at once.
    fn call(&mut self, node: &Node, routine: usize, written: &[Register]) -> Register {
        let call = &self.instance.calls[&(node.id, routine)];
        let Entry { start, passed, .. } = self.entries[&call.instance].clone();
        let values: Vec<_> = written.iter().copied().chain(call.locals.iter().map(|&slot| self.locals[slot])).collect();
        passed.into_iter().zip(values).for_each(|(to, from)| self.set(to, from));
        self.look_around(node.id);
        self.emit(Instruction::Call(start));
        self.result
    }
}
