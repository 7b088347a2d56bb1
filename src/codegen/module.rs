//! The WebAssembly module: its functions, its state, and the loop over a batch of trials.

use std::collections::HashMap;

use indexmap::IndexSet;
use wasm_encoder::{
    CodeSection, ConstExpr, ExportKind, ExportSection, FunctionSection, GlobalSection, GlobalType, MemorySection,
    MemoryType, Module, TypeSection, ValType,
};

use super::Parameters;
use super::control_flow::Inlining;
use super::layout::{Layout, WORD, slot};
use super::wasm::Width::Whole;
use super::wasm::{Body, Label, Term, Test, Value, Variable};
use crate::host::{ENTRY, MEMORY};
use crate::language::limits::PASSES;
use crate::vm::bytecode::{Address, Code, ListOperation, Register};

/// The state of the dice, and the fuel, while they pass between functions.
const LENT: [Variable; 3] = [Variable::Global(0), Variable::Global(1), Variable::Global(2)];
pub const AGENT_DICE: [Variable; 2] = [Variable::Global(3), Variable::Global(4)];
/// As in [`slot::ENDING`].
pub const ENDING: Variable = Variable::Global(5);
pub const NEXT_OBJECT: Variable = Variable::Global(6);
pub const NEXT_ITEM: Variable = Variable::Global(7);
pub const NEXT_ENTRY: Variable = Variable::Global(8);
/// The items of nested lists that the trial has compared.
pub const COMPARED: Variable = Variable::Global(9);
const STATE: usize = 10;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Callee {
    Trials,
    Routine(usize),
    /// It takes the list, the other value, and a third value or a random word.
    List(ListOperation),
    Grow,
    Throw,
    RollKept,
}

pub struct Writer<'a> {
    pub code: &'a Code,
    pub calls: &'a Inlining,
    pub layout: &'a Layout,
    constants: HashMap<Register, Value>,
    functions: IndexSet<Callee>,
    /// The game's globals that a routine with a function of its own uses. The others are locals of the loop over trials.
    shared: IndexSet<Register>,

    /// The function in hand.
    pub body: Body,
    callee: Callee,
    registers: HashMap<Register, Variable>,
    /// By the register of a loop's place in its list.
    ends: HashMap<Register, Variable>,
    /// The scratch list that each register was last given, if that was its last list.
    pub scratch: HashMap<Register, i64>,
    pub dice: [Variable; 2],
    /// It runs out before a trial can meet the limits on loops and calls, or keep its thread for long.
    fuel: Variable,
    ended: Option<Label>,
}

pub fn write(code: &Code, calls: &Inlining, layout: &Layout, parameters: Parameters) -> Vec<u8> {
    let parameter = |(place, &(register, value)): (i64, &(Register, i64))| match parameters {
        Parameters::Folded => (register, value.into()),
        Parameters::Loaded => (register, (layout.parameters + WORD * place).load(Whole, 0)),
    };
    let constants = code.constants.iter().map(|&(register, value)| (register, value.into()));
    let routines = (0..code.routines.len()).filter(|&routine| !calls.is_inlined[routine]).map(Callee::Routine);
    let mut writer = Writer {
        code,
        calls,
        layout,
        constants: constants.chain((0..).zip(&code.parameters).map(parameter)).collect(),
        functions: routines.chain([Callee::Trials]).collect(),
        shared: IndexSet::new(),
        body: Body::taking(0),
        callee: Callee::Trials,
        registers: HashMap::new(),
        ends: HashMap::new(),
        scratch: HashMap::new(),
        dice: [LENT[0], LENT[1]],
        fuel: LENT[2],
        ended: None,
    };
    let (mut types, mut functions, mut bodies) = (TypeSection::new(), FunctionSection::new(), CodeSection::new());
    while let Some(&callee) = writer.functions.get_index(functions.len() as usize) {
        writer.function(callee);
        functions.function(types.len());
        types.ty().function(vec![ValType::I64; writer.body.arguments as usize], [ValType::I64]);
        bodies.function(&writer.body.finish());
    }

    let (mut memories, mut globals, mut exports) = (MemorySection::new(), GlobalSection::new(), ExportSection::new());
    let pages = layout.pages;
    memories.memory(MemoryType {
        minimum: pages,
        maximum: Some(pages),
        memory64: false,
        shared: false,
        page_size_log2: None,
    });
    for _ in 0..STATE + writer.shared.len() {
        globals.global(GlobalType { val_type: ValType::I64, mutable: true, shared: false }, &ConstExpr::i64_const(0));
    }
    exports.export(MEMORY, ExportKind::Memory, 0).export(ENTRY, ExportKind::Func, writer.index(Callee::Trials));
    let mut module = Module::new();
    module.section(&types).section(&functions).section(&memories).section(&globals).section(&exports).section(&bodies);
    module.finish()
}

impl Writer<'_> {
    fn function(&mut self, callee: Callee) {
        let arguments = match callee {
            Callee::Routine(routine) => self.code.routines[routine].arguments.len() as u32,
            Callee::Trials | Callee::RollKept => 1,
            Callee::Grow => 2,
            Callee::List(_) => 3,
            Callee::Throw => 4,
        };
        (self.body, self.callee) = (Body::taking(arguments), callee);
        (self.registers, self.ends) = Default::default();
        (self.dice, self.fuel) = ([self.body.local(), self.body.local()], self.body.local());
        let [first, second, third, fourth] = [0, 1, 2, 3].map(Variable::Local);
        match callee {
            Callee::Trials => self.trials(first),
            Callee::List(operation) => self.list_function(operation, first, second, third),
            Callee::Grow => self.grow(first, second),
            Callee::Throw => self.with_dice(|this| this.throw([first, second, third, fourth])),
            Callee::RollKept => self.with_dice(|this| this.total_of_terms(first)),
            Callee::Routine(routine) => self.with_dice(|this| {
                let routine = &this.code.routines[routine];
                this.registers.extend(routine.arguments.iter().copied().zip((0..).map(Variable::Local)));
                this.ended = Some(this.body.open_block());
                this.routine(routine.instructions.clone());
                this.body.close();
                this.get(this.result())
            }),
        }
    }

    fn trials(&mut self, end: Variable) {
        let layout = self.layout;
        let slot = self.body.keep(layout.slots);
        self.body.set(NEXT_ENTRY, layout.log.start);
        self.repeat_while(slot.below(end), |this| {
            let agent_dice = [(AGENT_DICE, slot::AGENT_DICE)].into_iter().filter(|_| this.code.uses_agent_dice());
            for ([low, high], at) in agent_dice.chain([(this.dice, slot::DICE)]) {
                this.body.set(low, slot.load(Whole, at));
                this.body.set(high, slot.load(Whole, at + WORD));
            }
            for (variable, value) in [
                (this.fuel, PASSES as i64),
                (ENDING, 0),
                (COMPARED, 0),
                (NEXT_OBJECT, layout.new),
                (NEXT_ITEM, layout.arena),
            ] {
                this.body.set(variable, value);
            }

            this.ended = Some(this.body.open_block());
            this.routine(this.code.start..this.code.instructions.len() as Address);
            this.body.close();
            this.check_fuel();

            this.body.store(Whole, slot, slot::ENDING, ENDING);
            for (place, &global) in (0..).zip(&layout.metrics) {
                let value = this.get(global as Register);
                this.body.store(Whole, slot, slot::METRICS + WORD * place, value);
            }
            this.body.set(slot, slot + layout.slot_size());
            this.body.store(Whole, layout.progress, 0, slot);
            this.body.store(Whole, layout.logged, 0, NEXT_ENTRY);
        });
    }

    /// Where the function in hand goes when the trial has ended.
    pub(super) fn ended(&self) -> Label {
        self.ended.expect("only rules end a trial")
    }

    pub(super) fn result(&self) -> Register {
        self.code.program.globals.len() as Register
    }

    fn variable(&mut self, register: Register) -> Variable {
        if register < self.result() && (self.callee != Callee::Trials || self.shared.contains(&register)) {
            return Variable::Global((STATE + self.shared.insert_full(register).0) as u32);
        }
        *self.registers.entry(register).or_insert_with(|| self.body.local())
    }

    pub(super) fn end_of_loop(&mut self, place: Register) -> Variable {
        *self.ends.entry(place).or_insert_with(|| self.body.local())
    }

    pub(super) fn get(&mut self, register: Register) -> Value {
        self.constants.get(&register).cloned().unwrap_or_else(|| self.variable(register).into())
    }

    pub(super) fn set(&mut self, register: Register, value: impl Term) {
        let variable = self.variable(register);
        self.body.set(variable, value);
    }

    fn index(&mut self, callee: Callee) -> u32 {
        self.functions.insert_full(callee).0 as u32
    }

    pub(super) fn call(&mut self, callee: Callee, arguments: &[Value]) -> Variable {
        let index = self.index(callee);
        self.body.call(index, arguments)
    }

    /// Each function holds the dice and the fuel in locals, and lends them to one that rolls.
    pub(super) fn call_with_dice(&mut self, callee: Callee, arguments: &[Value]) -> Variable {
        self.lend();
        let result = self.call(callee, arguments);
        self.borrow();
        result
    }

    fn with_dice(&mut self, write: impl FnOnce(&mut Self) -> Value) {
        self.borrow();
        let result = write(self);
        self.lend();
        self.body.give(result);
    }

    fn lend(&mut self) {
        LENT.into_iter().zip([self.dice[0], self.dice[1], self.fuel]).for_each(|(lent, own)| self.body.set(lent, own));
    }

    fn borrow(&mut self) {
        LENT.into_iter().zip([self.dice[0], self.dice[1], self.fuel]).for_each(|(lent, own)| self.body.set(own, lent));
    }

    pub(super) fn consume_fuel(&mut self, fuel: impl Term) {
        self.body.set(self.fuel, self.fuel - fuel);
    }

    pub(super) fn check_fuel(&mut self) {
        self.bail_out_if(self.fuel.below(0));
    }

    pub(super) fn when(&mut self, test: Test, write: impl FnOnce(&mut Self)) {
        self.body.open_if(test);
        write(self);
        self.body.close();
    }

    pub(super) fn bail_out_if(&mut self, test: Test) {
        self.when(test, |this| this.body.bail_out());
    }

    pub(super) fn repeat_while(&mut self, test: Test, write: impl FnOnce(&mut Self)) {
        self.when(test.clone(), |this| {
            let again = this.body.open_loop();
            write(this);
            this.body.jump_if(test, again);
            this.body.close();
        });
    }

    /// Counts from 0, so many times.
    pub(super) fn times(&mut self, count: impl Term, write: impl FnOnce(&mut Self, Variable)) {
        let (count, place) = (self.body.keep(count), self.body.keep(0));
        self.repeat_while(place.below(count), |this| {
            write(this, place);
            this.body.set(place, place + 1);
        });
    }
}
