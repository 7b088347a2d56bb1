//! Assembles the WebAssembly module: its functions, its globals, the mapping from registers to variables, the calling
//! convention, and the exported loop over a batch of trials.

use std::collections::HashMap;

use indexmap::IndexSet;
use wasm_encoder::{
    CodeSection, ConstExpr, ExportKind, ExportSection, FunctionSection, GlobalSection, GlobalType, MemorySection,
    MemoryType, Module, TypeSection, ValType,
};

use super::Parameters;
use super::control_flow::Inlining;
use super::layout::{Layout, WORD, entry, slot};
use super::resumable::Suspension;
use super::wasm::Width::I64;
use super::wasm::{Body, Condition, Label, Operand, Value, Variable};
use crate::host::{ENTRY, MEMORY};
use crate::language::limits::PASSES;
use crate::vm::bytecode::{Code, ListOperation, Register};
use crate::vm::observation::Plan;

/// The globals that carry the random generator's two words of state, and the fuel, across a call.
const SPILLED: [Variable; 3] = [Variable::Global(0), Variable::Global(1), Variable::Global(2)];
/// The state of the agents' random generator.
pub const AGENT_DICE: [Variable; 2] = [Variable::Global(3), Variable::Global(4)];
/// The trial's ending, encoded as in [`slot::ENDING`].
pub const ENDING: Variable = Variable::Global(5);
/// The bump pointers: the next free object number, the next free address in the arena, and the end of the log.
pub const NEXT_OBJECT: Variable = Variable::Global(6);
pub const NEXT_ITEM: Variable = Variable::Global(7);
pub const NEXT_ENTRY: Variable = Variable::Global(8);
/// The number of items of nested lists that the trial has compared.
pub const COMPARED: Variable = Variable::Global(9);
/// The counter from which the next scene's dice are seeded.
pub const SCENE: Variable = Variable::Global(10);
/// The number of globals above. The game's own globals follow them.
pub const RUNTIME_GLOBALS: usize = 11;

/// A function of the module. The helper functions are emitted only if something calls them.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Callee {
    /// The exported entry point, which plays a batch of trials or, in resumable code, one step of a trial.
    Trials,
    /// Encodes the observation of a paused trial.
    Observe,
    /// A routine of the rules that is not inlined.
    Routine(usize),
    /// A list operation. It takes the list, the second operand, and a third operand or a random word.
    List(ListOperation),
    /// A quick test of whether a list may have two equal items.
    MayRepeat,
    /// Gives a list a larger capacity.
    Grow,
    /// Throws dice of any style into the buffer.
    Throw,
    /// Rolls the terms of stored dice, and returns their total.
    TotalOfTerms,
}

/// The code generator's state: first for the whole module, and then for the function that is being emitted.
pub struct Writer<'a> {
    pub code: &'a Code,
    pub plan: &'a Plan,
    pub inlining: &'a Inlining,
    pub layout: &'a Layout,
    constants: HashMap<Register, Value>,
    /// The functions by index. It is also the worklist: a call to a new helper appends that helper.
    functions: IndexSet<Callee>,
    /// The game's globals that need a WebAssembly global, because a routine that is not inlined uses them. The other
    /// globals are locals of the entry point, which is emitted after those routines.
    shared: IndexSet<Register>,

    /// The function that is being emitted.
    pub body: Body,
    callee: Callee,
    registers: HashMap<Register, Variable>,
    /// For each loop over a list, by its cursor's register: the local that holds the address of the list's end.
    ends: HashMap<Register, Variable>,
    /// For each register whose latest new list was a scratch list, that list's object number.
    pub scratch: HashMap<Register, i64>,
    /// The state of the game's random generator.
    pub dice: [Variable; 2],
    /// Loops, calls and list operations consume fuel, and the trial bails out when none is left. That happens before
    /// the trial could reach the limits on loops and calls, or block its thread for long.
    fuel: Variable,
    ended: Option<Label>,
    /// Present in a routine that can reach a choice.
    pub suspension: Option<Suspension>,
}

/// Translates the code into the bytes of a WebAssembly module.
pub fn write(code: &Code, plan: &Plan, inlining: &Inlining, layout: &Layout, parameters: Parameters) -> Vec<u8> {
    let parameter = |(index, &(register, value)): (i64, &(Register, i64))| match parameters {
        Parameters::Folded => (register, value.into()),
        Parameters::Loaded => (register, (layout.parameters + WORD * index).load(I64, 0)),
    };
    let constants = code.constants.iter().map(|&(register, value)| (register, value.into()));
    let routines = (0..code.routines.len()).filter(|&routine| !inlining.is_inlined[routine]).map(Callee::Routine);
    let mut writer = Writer {
        code,
        plan,
        inlining,
        layout,
        constants: constants.chain((0..).zip(&code.parameters).map(parameter)).collect(),
        functions: routines.chain([Callee::Trials]).collect(),
        shared: IndexSet::new(),
        body: Body::taking(0),
        callee: Callee::Trials,
        registers: HashMap::new(),
        ends: HashMap::new(),
        scratch: HashMap::new(),
        dice: [SPILLED[0], SPILLED[1]],
        fuel: SPILLED[2],
        ended: None,
        suspension: None,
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
    for _ in 0..RUNTIME_GLOBALS + writer.shared.len() {
        globals.global(GlobalType { val_type: ValType::I64, mutable: true, shared: false }, &ConstExpr::i64_const(0));
    }
    exports.export(MEMORY, ExportKind::Memory, 0).export(
        ENTRY,
        ExportKind::Func,
        writer.function_index(Callee::Trials),
    );
    let mut module = Module::new();
    module.section(&types).section(&functions).section(&memories).section(&globals).section(&exports).section(&bodies);
    module.finish()
}

impl Writer<'_> {
    /// Emits one function into `self.body`.
    fn function(&mut self, callee: Callee) {
        let arguments = match callee {
            Callee::Routine(routine) => self.code.routines[routine].arguments.len() as u32,
            Callee::Observe => 0,
            Callee::Trials | Callee::TotalOfTerms | Callee::MayRepeat => 1,
            Callee::Grow => 2,
            Callee::List(_) => 3,
            Callee::Throw => 4,
        };
        (self.body, self.callee) = (Body::taking(arguments), callee);
        (self.registers, self.ends, self.suspension) = Default::default();
        (self.dice, self.fuel) = ([self.body.local(), self.body.local()], self.body.local());
        let [first, second, third, fourth] = [0, 1, 2, 3].map(Variable::Local);
        match callee {
            Callee::Trials if self.is_resumable() => self.commands(first),
            Callee::Trials => self.trials(first),
            Callee::Observe => self.observe(),
            Callee::MayRepeat => self.may_repeat(first),
            Callee::List(operation) => self.list_function(operation, first, second, third),
            Callee::Grow => self.grow(first, second),
            Callee::Throw => self.with_dice(|this| this.throw([first, second, third, fourth])),
            Callee::TotalOfTerms => self.with_dice(|this| this.total_of_terms(first)),
            Callee::Routine(number) => self.with_dice(|this| {
                let routine = &this.code.routines[number];
                if this.inlining.suspending_routines(this.code).any(|it| it == number) {
                    this.begin_suspending(number);
                } else {
                    this.registers.extend(routine.arguments.iter().copied().zip((0..).map(Variable::Local)));
                }
                this.ended = Some(this.body.open_block());
                this.routine(routine.instructions.clone());
                this.body.close();
                this.get(this.result())
            }),
        }
    }

    /// Emits the entry point, which plays a trial for each slot up to the address `end`.
    fn trials(&mut self, end: Variable) {
        let layout = self.layout;
        let slot = self.body.bind(layout.slots);
        self.body.set(NEXT_ENTRY, layout.log.start);
        self.repeat_while(slot.below(end), |this| {
            this.start_trial(slot, PASSES as i64);
            this.top_level_code();
            if this.code.tracks().next().is_some() {
                this.log([entry::END_OF_TRIAL, 0, 0].map(Value::from));
            }

            this.body.store(I64, slot, slot::ENDING, ENDING);
            for (index, &global) in (0..).zip(&layout.metrics) {
                let value = this.get(global as Register);
                this.body.store(I64, slot, slot::METRICS + WORD * index, value);
            }
            this.body.set(slot, slot + layout.slot_size());
            this.body.store(I64, layout.progress, 0, slot);
            this.body.store(I64, layout.logged, 0, NEXT_ENTRY);
        });
    }

    /// Emits code that loads the dice from a slot, and empties the heap.
    pub(super) fn start_trial(&mut self, slot: Variable, fuel: impl Operand) {
        let agent_dice = [(AGENT_DICE, slot::AGENT_DICE)].into_iter().filter(|_| self.code.uses_agent_dice());
        for ([low, high], at) in Vec::from_iter(agent_dice.chain([(self.dice, slot::DICE)])) {
            self.body.set(low, slot.load(I64, at));
            self.body.set(high, slot.load(I64, at + WORD));
        }
        self.body.set(SCENE, self.dice[0] ^ self.dice[1]);
        self.body.set(self.fuel, fuel);
        let Layout { first_allocated, arena, .. } = *self.layout;
        for (variable, value) in [(ENDING, 0), (COMPARED, 0), (NEXT_OBJECT, first_allocated), (NEXT_ITEM, arena)] {
            self.body.set(variable, value);
        }
    }

    pub(super) fn top_level_code(&mut self) {
        self.ended = Some(self.body.open_block());
        self.routine(self.code.addresses_of(self.code.routines.len()));
        self.body.close();
        self.check_fuel();
    }

    fn is_resumable(&self) -> bool {
        self.layout.resume_points > 0
    }

    /// The word of memory in which resumable code keeps a register.
    pub(super) fn in_memory(&self, register: Register) -> Variable {
        Variable::Memory(self.layout.address_of(register))
    }

    /// Whether a register must keep its value while a trial is paused.
    fn outlasts_a_pause(&self, register: Register) -> bool {
        let is_its_own = self.suspension.is_some_and(|it| usize::from(register) >= it.first_register);
        is_its_own || (self.is_resumable() && register < self.result())
    }

    /// The label that the current function jumps to when the trial has ended.
    pub(super) fn ended(&self) -> Label {
        self.ended.expect("only rules end a trial")
    }

    /// The register that takes a routine's result. It comes directly after the globals.
    pub(super) fn result(&self) -> Register {
        self.code.program.globals.len() as Register
    }

    /// The WebAssembly local or global, or the word of memory, that holds a register. It is allocated on first use.
    fn variable(&mut self, register: Register) -> Variable {
        if self.outlasts_a_pause(register) {
            return self.in_memory(register);
        }
        if register < self.result() && (self.callee != Callee::Trials || self.shared.contains(&register)) {
            return Variable::Global((RUNTIME_GLOBALS + self.shared.insert_full(register).0) as u32);
        }
        *self.registers.entry(register).or_insert_with(|| self.body.local())
    }

    /// The local for the end of the list that this cursor goes through. `None` if a pause could lose the local.
    pub(super) fn end_of_loop(&mut self, cursor: Register) -> Option<Variable> {
        (!self.outlasts_a_pause(cursor)).then(|| *self.ends.entry(cursor).or_insert_with(|| self.body.local()))
    }

    pub(super) fn get(&mut self, register: Register) -> Value {
        self.constants.get(&register).cloned().unwrap_or_else(|| self.variable(register).into())
    }

    pub(super) fn set(&mut self, register: Register, value: impl Operand) {
        let variable = self.variable(register);
        self.body.set(variable, value);
    }

    fn function_index(&mut self, callee: Callee) -> u32 {
        self.functions.insert_full(callee).0 as u32
    }

    pub(super) fn call(&mut self, callee: Callee, arguments: &[Value]) -> Variable {
        let index = self.function_index(callee);
        self.body.call(index, arguments)
    }

    /// Emits a call to a function that may roll dice. Each function keeps the random generator's state and the fuel in
    /// locals, so the caller spills them to globals before the call and reloads them afterwards.
    pub(super) fn call_with_dice(&mut self, callee: Callee, arguments: &[Value]) -> Variable {
        self.spill();
        let result = self.call(callee, arguments);
        self.reload();
        result
    }

    /// Emits the callee's side of [`Self::call_with_dice`] around a function's body.
    fn with_dice(&mut self, write: impl FnOnce(&mut Self) -> Value) {
        self.reload();
        let result = write(self);
        self.spill();
        self.body.return_value(result);
    }

    pub(super) fn spill(&mut self) {
        SPILLED
            .into_iter()
            .zip([self.dice[0], self.dice[1], self.fuel])
            .for_each(|(spilled, own)| self.body.set(spilled, own));
    }

    pub(super) fn reload(&mut self) {
        SPILLED
            .into_iter()
            .zip([self.dice[0], self.dice[1], self.fuel])
            .for_each(|(spilled, own)| self.body.set(own, spilled));
    }

    pub(super) fn consume_fuel(&mut self, fuel: impl Operand) {
        self.body.set(self.fuel, self.fuel - fuel);
    }

    pub(super) fn check_fuel(&mut self) {
        self.bail_out_if(self.fuel.below(0));
    }

    /// Emits an `if` with no `else`.
    pub(super) fn when(&mut self, test: Condition, write: impl FnOnce(&mut Self)) {
        self.body.open_if(test);
        write(self);
        self.body.close();
    }

    pub(super) fn bail_out_if(&mut self, test: Condition) {
        self.when(test, |this| this.body.bail_out());
    }

    pub(super) fn repeat_while(&mut self, test: Condition, write: impl FnOnce(&mut Self)) {
        self.when(test.clone(), |this| {
            let again = this.body.open_loop();
            write(this);
            this.body.jump_if(test, again);
            this.body.close();
        });
    }

    /// Emits a loop over `0..count`. `write` emits the body, and is given the counter.
    pub(super) fn times(&mut self, count: impl Operand, write: impl FnOnce(&mut Self, Variable)) {
        let (count, index) = (self.body.bind(count), self.body.bind(0));
        self.repeat_while(index.below(count), |this| {
            write(this, index);
            this.body.set(index, index + 1);
        });
    }
}
