//! Instruction selection: emits the WebAssembly for each bytecode instruction. Wherever the interpreter would raise an
//! error, the compiled code bails out.

use super::control_flow::Flow;
use super::layout::{WORD, entry, header};
use super::lists::{item, items, length};
use super::module::{ENDING, NEXT_ENTRY, Writer};
use super::wasm::Width::I64;
use super::wasm::{Condition, Operand, Value, Variable, max, min};
use crate::language::operators::{Arithmetic, Comparison};
use crate::vm::bytecode::{Address, Instruction, Register};

impl Comparison {
    fn test(self, left: impl Operand, right: impl Operand) -> Condition {
        match self {
            Self::Equal => left.equals(right),
            Self::Unequal => left.differs_from(right),
            Self::Less => left.below(right),
            Self::AtMost => left.at_most(right),
            Self::Greater => left.above(right),
            Self::AtLeast => left.at_least(right),
        }
    }
}

fn end_of_items(list: &Value) -> Value {
    items(list) + length(list) * WORD
}

impl Writer<'_> {
    pub(super) fn instruction(&mut self, at: Address, flow: &Flow) {
        use Instruction::*;
        let jump_if = |this: &mut Self, comparison: Comparison, left: Register, right: Register, to: Address| {
            let test = comparison.test(this.get(left), this.get(right));
            this.body.jump_if(test, flow.label(at, to));
        };
        match self.code.instructions[at as usize] {
            Move(to, from) => self.assign(to, [from], |_, [value]| value),
            Add(to, a, b) => self.assign(to, [a, b], |this, [a, b]| this.checked(a, Arithmetic::Add, b)),
            Subtract(to, a, b) => self.assign(to, [a, b], |this, [a, b]| this.checked(a, Arithmetic::Subtract, b)),
            Multiply(to, a, b) => self.assign(to, [a, b], |this, [a, b]| this.checked(a, Arithmetic::Multiply, b)),
            Divide(to, a, b) => self.assign(to, [a, b], |this, [a, b]| this.checked(a, Arithmetic::Divide, b)),
            Remainder(to, a, b) => self.assign(to, [a, b], |this, [a, b]| this.checked(a, Arithmetic::Remainder, b)),
            MultiplyDivide(to, a, b, divisor) => self.assign(to, [a, b, divisor], Self::multiply_divide),
            Intrinsic { function, to, arguments } => {
                self.assign(to, arguments, |this, it| this.intrinsic(function, it))
            }
            Min(to, a, b) => self.assign(to, [a, b], |_, [a, b]| min(a, b)),
            Max(to, a, b) => self.assign(to, [a, b], |_, [a, b]| max(a, b)),
            Less(to, a, b) => self.assign(to, [a, b], |_, [a, b]| a.below(b)),
            AtMost(to, a, b) => self.assign(to, [a, b], |_, [a, b]| a.at_most(b)),
            Equal(to, a, b) => self.assign(to, [a, b], |_, [a, b]| a.equals(b)),
            Unequal(to, a, b) => self.assign(to, [a, b], |_, [a, b]| a.differs_from(b)),
            And(to, a, b) => self.assign(to, [a, b], |_, [a, b]| a.differs_from(0).and(b.differs_from(0))),
            Or(to, a, b) => self.assign(to, [a, b], |_, [a, b]| (a | b).differs_from(0)),
            Select { to, test, yes, no } => {
                self.assign(to, [test, yes, no], |_, [test, yes, no]| test.differs_from(0).select(yes, no))
            }

            Jump(to) => self.body.jump(flow.label(at, to)),
            JumpIfLess(a, b, to) => jump_if(self, Comparison::Less, a, b, to),
            JumpIfAtMost(a, b, to) => jump_if(self, Comparison::AtMost, a, b, to),
            JumpIfEqual(a, b, to) => jump_if(self, Comparison::Equal, a, b, to),
            JumpIfUnequal(a, b, to) => jump_if(self, Comparison::Unequal, a, b, to),
            JumpIfField { owner, field, when, to } => {
                let value = self.read_field(owner, field);
                self.body.jump_if(if when { value.differs_from(0) } else { value.equals(0) }, flow.label(at, to));
            }
            RangeStart { counter, first, last, to } => {
                self.assign(counter, [first], |_, [first]| first);
                jump_if(self, Comparison::Greater, counter, last, to);
            }
            RangeNext { counter, last, to } => {
                let [now, last] = [counter, last].map(|it| self.get(it));
                self.when((&now).below(last), |this| {
                    this.set(counter, now + 1);
                    this.body.jump(flow.label(at, to));
                });
            }
            // The list cannot change during the loop, so the cursor is a pointer to the current item.
            ListStart { item, list, place, to } => {
                let list = self.get(list);
                self.body.jump_if(length(&list).equals(0), flow.label(at, to));
                if let Some(end) = self.end_of_loop(place) {
                    self.body.set(end, end_of_items(&list));
                }
                self.set(place, items(list));
                self.assign(item, [place], |_, [place]| place.load(I64, 0));
            }
            ListNext { item, list, place, to } => {
                self.assign(place, [place], |_, [place]| place + WORD);
                let end = self.end_of_loop(place).map_or_else(|| end_of_items(&self.get(list)), Value::from);
                let address = self.get(place);
                self.when((&address).below(end), |this| {
                    this.set(item, address.load(I64, 0));
                    this.body.jump(flow.label(at, to));
                });
            }
            Tabulation(number, to) => self.tabulation(number as usize, flow.label(at, to)),
            Call(start) => self.call_routine(at, start),
            Return => self.body.jump(flow.exit),
            End(ending) => {
                self.body.set(ENDING, ending.map_or(0, |figure| i64::from(figure) + 1));
                self.body.jump(self.ended());
            }
            Choose(question) => self.choose(at, question),
            Fail(_) | Pause => self.body.bail_out(),

            New(to, shape) => {
                self.scratch.remove(&to);
                self.assign(to, [], |this, []| this.new_list(shape));
            }
            ClearScratch(to, scratch) => {
                let list = self.layout.scratch + i64::from(scratch);
                self.scratch.insert(to, list);
                self.set_length(list, 0);
                self.set(to, list);
            }
            Construct { to, shape, first, count } => {
                let values: Vec<_> = (0..count).map(|index| self.get(first + index)).collect();
                self.assign(to, [], |this, []| this.construct(shape, values));
            }
            Duplicate(to, original) => self.assign(to, [], |this, []| this.duplicate(original)),
            Push { list, item } => self.push_on_fresh(list, item, Value::from(1).equals(1)),
            PushIf { list, item, test } => {
                let test = self.get(test).differs_from(0);
                self.push_on_fresh(list, item, test);
            }
            Len(to, list) => self.assign(to, [list], |_, [list]| length(list)),
            Field { to, owner, field } => self.assign(to, [], |this, []| this.read_field(owner, field)),
            Cell { to, row, field } => self.assign(to, [row], |this, [row]| {
                this.check_not_none(&row);
                item(row, i64::from(field))
            }),
            SetField { owner, field, from } => {
                let ((address, offset), value) = (self.field(owner, field), self.get(from));
                self.body.store(I64, address, offset, value);
            }
            Item(to, list, position) => {
                self.assign(to, [list], |this, [list]| this.item_at(list, position).load(I64, 0))
            }
            SetItem { list, position, from } => {
                let list = self.get(list);
                self.set_item(list, position, from);
            }
            FieldItem { to, owner, field, position } => self.assign(to, [], |this, []| {
                let list = this.read_field(owner, field);
                this.item_at(list, position).load(I64, 0)
            }),
            SetFieldItem { owner, field, position, from } => {
                let list = self.read_field(owner, field);
                self.set_item(list, position, from);
            }
            Count { to, list, comparison, value } => self.assign(to, [list, value], |this, [list, value]| {
                let count = this.body.bind(0);
                this.consume_fuel(length(&list));
                this.for_each_item(list, |this, item, _| this.body.set(count, count + comparison.test(item, value)));
                count
            }),
            OnList(operation, to, list, other) => self.on_list(operation, to, list, other),

            Die(to, sides) => self.assign(to, [], |this, []| this.die(i64::from(sides))),
            Roll { to, reading, style, count, sides, kept, least } => {
                let with = if reading.is_a_pool() { to } else { least };
                self.assign(to, [count, sides, kept, with], |this, numbers| this.roll(reading, style, numbers));
            }
            RollStored { to, reading, dice, least } => {
                let with = if reading.is_a_pool() { to } else { least };
                self.assign(to, [dice, with], |this, [dice, with]| this.roll_stored(reading, dice, with));
            }
            Chance(to, times, out_of) => {
                self.assign(to, [times, out_of], |this, [times, out_of]| this.chance(times, out_of))
            }

            Scene => self.begin_scene(),
            Track { track, value, keys } => self.track(track, value, keys),
            Fired(tactic) => self.log([entry::FIRED, tactic.into(), 0].map(Value::from)),
            FellBack(preference, test) => {
                let test = self.get(test).differs_from(0);
                self.when(test, |this| this.log([entry::FELL_BACK, preference.into(), 0].map(Value::from)));
            }
            Probe(probe, value) => self.probe(probe, value),
            // A loop consumes its fuel at its header, so there is nothing to count. Only the interpreter needs
            // `Snapshot` and `EndTabulation`. Code for ordinary play has no narration.
            CountIteration | Snapshot | EndTabulation(_) | Say(_) | SayDetail(_) => {}
        }
    }

    /// Emits `to = write(from)`, where `write` builds an expression from the values of the registers in `from`.
    fn assign<const N: usize, T: Operand>(
        &mut self,
        to: Register,
        from: [Register; N],
        write: impl FnOnce(&mut Self, [Value; N]) -> T,
    ) {
        let values = from.map(|register| self.get(register));
        let value = write(self, values);
        self.set(to, value);
    }

    /// Emits checked arithmetic that agrees with [`Arithmetic::exactly`], and bails out where that returns `None`.
    pub(super) fn checked(&mut self, left: impl Operand, operator: Arithmetic, right: impl Operand) -> Variable {
        let right = right.into();
        let is_constant = right.is_constant();
        let (left, right) = (self.body.bind(left), self.body.bind(right));
        let rounds_up = |rest: Variable| rest.differs_from(0).and((rest ^ right).below(0));
        let (result, overflows) = match operator {
            Arithmetic::Add => {
                let sum = self.body.bind(left + right);
                // With a constant on the right, `right < 0` folds away, so the first overflow test is one comparison.
                (
                    sum,
                    if is_constant {
                        sum.below(left).xor(right.below(0))
                    } else {
                        ((sum ^ left) & (sum ^ right)).below(0)
                    },
                )
            }
            Arithmetic::Subtract => {
                let difference = self.body.bind(left - right);
                let overflows = ((difference ^ left) & (left ^ right)).below(0);
                (difference, if is_constant { difference.above(left).xor(right.below(0)) } else { overflows })
            }
            Arithmetic::Multiply => {
                let [low, high] = self.body.multiply(left, right, true);
                (low, high.differs_from(low.shifted_with_sign(63)))
            }
            Arithmetic::Divide => {
                let quotient = self.body.bind(left / right);
                let rest = self.body.bind(left - quotient * right);
                return self.body.bind(quotient - rounds_up(rest));
            }
            Arithmetic::Remainder => {
                let rest = self.body.bind(left % right);
                return self.body.bind(rounds_up(rest).select(rest + right, rest));
            }
        };
        self.bail_out_if(overflows);
        result
    }

    /// Emits [`multiply_divide`](crate::fraction::multiply_divide) without a 128-bit division. Floating point estimates
    /// the quotient to 50 bits. The remainder of that estimate fits 64 bits, so wrapping arithmetic gives it exactly,
    /// and dividing it corrects the estimate.
    fn multiply_divide(&mut self, numbers: [Value; 3]) -> Value {
        let numbers = numbers.map(|number| self.body.bind(number));
        let is_negative = (numbers[0] ^ numbers[1] ^ numbers[2]).below(0);
        let [left, right, divisor] = numbers.map(|it| self.body.bind(max(it, Value::from(0) - it)));
        let [_, high] = self.body.multiply(left, right, false);
        self.bail_out_if((left | right | (divisor - 1)).at_least_unsigned(1 << 61).or(high.at_least_unsigned(1 << 46)));
        let estimate = self.body.bind(left.times_share(right, divisor));
        self.bail_out_if(estimate.at_least_unsigned(1 << 62));
        let correction = self.checked(left * right - estimate * divisor + (divisor >> 1), Arithmetic::Divide, divisor);
        let size = self.body.bind(estimate + correction);
        is_negative.select(Value::from(0) - size, size)
    }

    /// Emits a null check, unless the rules never mention `none`.
    fn check_not_none(&mut self, owner: &Value) {
        if self.code.has_none {
            self.bail_out_if(owner.equals(0));
        }
    }

    /// The base address and the offset of a record's field. A record's fields are stored directly after its header.
    fn field(&mut self, record: Register, field: u16) -> (Value, i64) {
        let record = self.get(record);
        self.check_not_none(&record);
        (record * header::SIZE, header::SIZE + WORD * i64::from(field))
    }

    fn read_field(&mut self, record: Register, field: u16) -> Value {
        let (address, offset) = self.field(record, field);
        address.load(I64, offset)
    }

    /// Emits a bounds check, and returns the address of the item at this position, from 1.
    fn item_at(&mut self, list: Value, position: Register) -> Value {
        let index = self.get(position) - 1;
        self.bail_out_if((&index).at_least_unsigned(length(&list)));
        items(list) + index * WORD
    }

    fn set_item(&mut self, list: Value, position: Register, from: Register) {
        self.check_mutable(&list);
        let (address, value) = (self.item_at(list, position), self.get(from));
        self.body.store(I64, address, 0, value);
    }

    fn track(&mut self, track: u32, value: Register, keys: [Register; 2]) {
        let (types, line) = (&self.code.program.types, &self.code.program.tracks[track as usize]);
        let ([value, first, second], [of_first, of_second]) =
            ([value, keys[0], keys[1]].map(|it| self.get(it)), line.limits(types));
        for (operand, limit) in
            [(&value, Some(types.get(line.value).scale().limit())), (&first, of_first), (&second, of_second)]
        {
            limit.into_iter().for_each(|limit| self.bail_out_if((operand + limit).above_unsigned(2 * limit)));
        }
        self.log([second << 32 | i64::from(track), value, first]);
    }

    /// Emits code that appends an entry to the log, or bails out if the log is full.
    pub(super) fn log(&mut self, fields: [Value; 3]) {
        self.bail_out_if(NEXT_ENTRY.above(self.layout.log.end - entry::SIZE));
        for (offset, value) in [entry::SOURCE, entry::VALUE, entry::KEY].into_iter().zip(fields) {
            self.body.store(I64, NEXT_ENTRY, offset, value);
        }
        self.body.set(NEXT_ENTRY, NEXT_ENTRY + entry::SIZE);
    }
}
