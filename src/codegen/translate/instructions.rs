//! Translates each bytecode instruction. Those for lists, rolls and choices have files of their own.

use super::{Translator, function_of};
use crate::codegen::ir::{Emit, Exit, Expr, ListOp, Op, Operand, Slot, Value, max, min};
use crate::codegen::memory::{EVENT, WORD, Word};
use crate::codegen::passes::fuel;
use crate::language::builtins::Intrinsic;
use crate::language::operators::{Arithmetic, Comparison};
use crate::vm::bytecode::{Address, Instruction, Member, Register, Shape, row};
use crate::vm::event::{EventKey, Notice};

impl Translator<'_> {
    pub(super) fn instruction(&mut self, at: Address) {
        use Instruction::*;
        let checked =
            |this: &mut Self, to, a, operator, b| this.compute(to, [a, b], |_, [a, b]| a.checked(operator, b));
        let jump_if = |this: &mut Self, a, comparison, b, to| {
            let test = this.get(a).compared(comparison, this.get(b));
            this.jump_when(at, test, to);
        };
        match self.code.instructions[at as usize] {
            Move(to, from) => self.compute(to, [from], |_, [value]| value),
            Add(to, a, b) => checked(self, to, a, Arithmetic::Add, b),
            Subtract(to, a, b) => checked(self, to, a, Arithmetic::Subtract, b),
            Multiply(to, a, b) => checked(self, to, a, Arithmetic::Multiply, b),
            Divide(to, a, b) => checked(self, to, a, Arithmetic::Divide, b),
            Remainder(to, a, b) => checked(self, to, a, Arithmetic::Remainder, b),
            MultiplyDivide(to, a, b, divisor) => {
                self.compute(to, [a, b, divisor], |_, values| Op::MultiplyDivide.of(values.map(Expr::from)))
            }
            Intrinsic { function, to, arguments } => self.compute(to, arguments, |_, it| intrinsic(function, it)),
            Min(to, a, b) => self.compute(to, [a, b], |_, [a, b]| min(a, b)),
            Max(to, a, b) => self.compute(to, [a, b], |_, [a, b]| max(a, b)),
            Less(to, a, b) => self.compute(to, [a, b], |_, [a, b]| a.below(b)),
            AtMost(to, a, b) => self.compute(to, [a, b], |_, [a, b]| a.at_most(b)),
            Equal(to, a, b) => self.compute(to, [a, b], |_, [a, b]| a.equals(b)),
            Unequal(to, a, b) => self.compute(to, [a, b], |_, [a, b]| a.differs_from(b)),
            And(to, a, b) => self.compute(to, [a, b], |_, [a, b]| a.truth() & b.truth()),
            Or(to, a, b) => self.compute(to, [a, b], |_, [a, b]| a.truth() | b.truth()),
            Select { to, test, yes, no } => {
                self.compute(to, [test, yes, no], |_, [test, yes, no]| test.select(yes, no))
            }

            Jump(to) => {
                let label = self.label_for(at, to);
                self.jump(label);
            }
            JumpIfLess(a, b, to) => jump_if(self, a, Comparison::Less, b, to),
            JumpIfAtMost(a, b, to) => jump_if(self, a, Comparison::AtMost, b, to),
            JumpIfEqual(a, b, to) => jump_if(self, a, Comparison::Equal, b, to),
            JumpIfUnequal(a, b, to) => jump_if(self, a, Comparison::Unequal, b, to),
            JumpIfField { owner, field, when, to } => {
                let value = self.field(owner, field);
                self.jump_when(at, if when { value.truth() } else { value.equals(0) }, to);
            }
            RangeStart { .. } | RangeNext { .. } | ListStart { .. } | ListNext { .. } => unreachable!("see `for_loop`"),
            CountIteration => self.builder.consume_fuel(fuel::OF_AN_ITERATION),
            Call(start) => self.call(at, self.code.routine_at(start)),
            Return => {
                let has_a_result = self.code.routines[self.routine].has_a_result;
                let result = if has_a_result { self.get(self.result()) } else { self.bind(0) };
                self.return_value(result);
            }
            End(None) => self.return_value(0),
            End(Some(figure)) => {
                self.run(Word::Ending.access().put(i64::from(figure) + 1));
                self.builder.end(Exit::EndTrial);
            }
            Choose(question) => self.choose(at, question),
            Fail(_) | Pause => self.require(0),

            New(to, shape) => self.assign(to, on(at, ListOp::New(shape), [])),
            ClearScratch(to, number) => self.assign(to, on(at, ListOp::New(self.code.scratch[number as usize]), [])),
            Construct { to, shape, first, count } => self.construct(to, shape, first..first + count),
            Duplicate(to, original) => self.compute(to, [original], |this, [original]| this.duplicate(at, original)),
            Push { list, item } => {
                let (list, item) = (self.get(list), self.get(item));
                self.add(at, list, item, 1);
            }
            PushIf { list, item, test } => {
                let [list, item, test] = [list, item, test].map(|it| self.get(it));
                self.add(at, list, item, test.truth());
            }
            Len(to, list) => self.compute(to, [list], |_, [list]| list.length()),
            Field { to, owner, field } => self.compute(to, [], |this, []| this.field(owner, field)),
            Cell { to, row, field } => self.compute(to, [row], |this, [row]| {
                this.require_some(row);
                // The rows of a table are consecutive objects.
                let first = this.code.objects[this.code.tables[usize::from(field.of)] as usize].items.first();
                match first.filter(|_| usize::from(field.offset) == row::NUMBER) {
                    Some(first) => row - (first - 1),
                    None => this.source.map.column(field).load(0, row * WORD),
                }
            }),
            SetField { owner, field, from } => {
                let (record, value) = (self.get(owner), self.get(from));
                self.require_some(record);
                self.run(field.access().store(record, 0, value));
            }
            Item(to, list, position) => self.compute(to, [list], |this, [list]| list.item(this.index(list, position))),
            SetItem { list, position, from } => {
                let list = self.get(list);
                self.set_item(at, list, position, from);
            }
            FieldItem { to, owner, field, position } => self.compute(to, [], |this, []| {
                let list = this.field(owner, field);
                list.item(this.index(list, position))
            }),
            SetFieldItem { owner, field, position, from } => {
                let list = self.field(owner, field);
                self.set_item(at, list, position, from);
            }
            Count { to, list, comparison, value } => self
                .compute(to, [list, value], |_, operands| on(at, ListOp::Count(comparison), operands.map(Expr::from))),
            OnList(operation, to, list, other) => self.on_list(at, operation, [to, list, other]),

            Tabulation(number, past) => self.tabulation(at, number, past),
            EndTabulation(number) => self.end_tabulation(number),
            Die(to, sides) => self.compute(to, [], |this, []| this.die(i64::from(sides))),
            Roll { to, reading, style, count, sides, kept, least } => {
                let with = if reading.is_a_pool() { to } else { least };
                self.compute(to, [count, sides, kept, with], |this, [count, sides, kept, with]| {
                    let style = this.bind(i64::from(style));
                    this.roll(at, [count, sides, kept, style], reading, with)
                });
            }
            RollStored { to, reading, dice, least } => {
                let with = if reading.is_a_pool() { to } else { least };
                self.compute(to, [dice, with], |this, [dice, with]| this.roll_stored(at, dice, reading, with));
            }
            Chance(to, times, out_of) => {
                self.compute(to, [times, out_of], |this, [times, out_of]| this.chance(times, out_of))
            }
            Scene => self.begin_scene(),

            Track { track, value, keys } => self.track(track as usize, value, keys),
            Fired(tactic) => self.log(EventKey::of_a_notice(Notice::Fired, tactic as usize).0, 0),
            FellBack(preference, test) => {
                let (test, key) = (self.get(test), EventKey::of_a_notice(Notice::FellBack, preference as usize));
                self.when(test, 0.01, |this| this.log(key.0, 0));
            }
            Probe(probe, value) => {
                let value = self.get(value);
                self.log(EventKey::of_a_notice(Notice::Probe, probe as usize).0, value);
            }
            // Only the interpreter needs a snapshot, and code for ordinary play has no narration.
            Snapshot | Say(_) | SayDetail(_) => {}
        }
    }

    /// Emits `to = formula(from)`, where `formula` is given the values of the registers in `from`.
    fn compute<const N: usize, T: Operand>(
        &mut self,
        to: Register,
        from: [Register; N],
        formula: impl FnOnce(&mut Self, [Value; N]) -> T,
    ) {
        let values = from.map(|register| self.get(register));
        let value = formula(self, values);
        self.assign(to, value);
    }

    fn call(&mut self, at: Address, routine: usize) {
        let callee = &self.code.routines[routine];
        let arguments = callee.arguments.iter().map(|&it| self.get(it).into()).collect();
        let call = Expr::Apply(Op::Call(function_of(routine), Some(at)), arguments);
        let result = if self.source.pauses.contains(&at) { self.while_published(at, call) } else { self.bind(call) };
        self.assign(self.result(), result);
    }

    fn construct(&mut self, to: Register, shape: Shape, registers: std::ops::Range<Register>) {
        let Shape::Record(of) = shape else { unreachable!("a list is made empty, and then added to") };
        let record = self.bind(Op::Allocate(WORD * registers.len() as i64, Some(of)).of([]));
        for (offset, register) in (0..).zip(registers) {
            let value = self.get(register);
            self.run(Member { of, offset }.access().store(record, 0, value));
        }
        self.assign(to, record);
    }

    /// Emits a null check, unless the rules never mention `none`.
    fn require_some(&mut self, owner: Value) {
        if self.code.has_none {
            self.require(owner);
        }
    }

    fn field(&mut self, owner: Register, field: Member) -> Value {
        let record = self.get(owner);
        self.require_some(record);
        self.bind(field.access().load(record, 0))
    }

    /// Emits a bounds check, and returns the index for a position.
    fn index(&mut self, list: Value, position: Register) -> Expr {
        let index = self.get(position) - 1;
        self.require((&index).indexes(list.length()));
        index
    }

    fn set_item(&mut self, at: Address, list: Value, position: Register, from: Register) {
        self.require_mutable(list);
        let (index, item) = (self.index(list, position), self.get(from));
        self.run(on(at, ListOp::SetItem, [list.into(), index, item.into()]));
    }

    fn track(&mut self, track: usize, value: Register, keys: [Register; 2]) {
        let (types, line) = (&self.code.program.types, &self.code.program.tracks[track]);
        let (value, keys) = (self.get(value), keys.map(|it| self.get(it)));
        let limits =
            keys.into_iter().zip(line.limits(types)).chain([(value, Some(types.get(line.value).scale().limit()))]);
        for (operand, limit) in limits {
            limit.into_iter().for_each(|limit| self.require(operand.lies_within(-limit, limit)));
        }
        if line.against.is_some() {
            self.log(EventKey::of_a_notice(Notice::Line, track).0, keys[1]);
        }
        let [zero, one] = [0, 1].map(|it| self.bind(it));
        let constant = |it| if it == 0 { zero } else { one };
        let ([row, column], amount) = line.cell_and_amount(types, (keys, value), constant, |it| self.bind(it.truth()));
        self.log((row << EventKey::KEY_BITS) + column + EventKey::of_a_cell(track, [0, 0]).0, amount);
    }

    fn log(&mut self, key: impl Operand, value: impl Operand) {
        let end = self.bind(Word::LogEnd.access().get());
        self.require(end.below(self.source.map.log.end));
        self.run(Slot::Log.at(0).store(end, 0, key));
        self.run(Slot::Log.at(WORD).store(end, 0, value));
        self.run(Word::LogEnd.access().put(end + EVENT));
    }
}

/// A list operation that comes from the instruction at this address.
pub fn on<const N: usize>(at: Address, operation: ListOp, operands: [Expr; N]) -> Expr {
    Op::List(operation, Some(at)).of(operands)
}

/// It must agree with [the interpreter's](crate::vm::interpreter::intrinsics), and bail out wherever that one traps.
fn intrinsic(function: Intrinsic, [a, b, _]: [Value; 3]) -> Expr {
    match function {
        Intrinsic::Abs => max(a, 0.checked(Arithmetic::Subtract, a)),
        Intrinsic::DivideUp => {
            let quotient = a.checked(Arithmetic::Divide, b);
            &quotient + (&quotient * b).differs_from(a)
        }
    }
}
