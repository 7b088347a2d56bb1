//! Lowers calls to the [built-in functions](crate::language::builtins). An intrinsic becomes one instruction, and any other
//! function is expanded in line. Those that reduce a list to one value are in [`aggregates`](super::aggregates).

use super::Lowering;
use super::rows::LookUp;
use crate::fraction;
use crate::language::builtins::{Builtin, Intrinsic};
use crate::language::data::CERTAIN;
use crate::language::tree::{BuiltinCall, Comparison, Expr};
use crate::language::types::Type;
use crate::vm::bytecode::{Instruction, ListOperation, Reading, Register};

impl Lowering<'_> {
    /// Returns the register that holds the value, which is `to` if that could be used.
    pub(super) fn builtin(&mut self, to: Register, expr: &Expr, call: &BuiltinCall) -> Register {
        use ListOperation::{Reverse, Sort, Truncate};
        let first = call.first();
        let instruction = match call.function {
            Builtin::Intrinsic(function) => {
                let values = self.values(&call.arguments);
                intrinsic(function, to, &values)
            }
            Builtin::If => return self.either(to, call.exactly()),
            Builtin::Round | Builtin::Floor | Builtin::Ceil if first.ty != Type::Fraction => return self.value(first),
            Builtin::Round => {
                let (value, one) = (self.value(first), self.constant(fraction::ONE));
                Instruction::MultiplyDivide(to, value, self.constant(1), one)
            }
            Builtin::Floor => Instruction::Divide(to, self.value(first), self.constant(fraction::ONE)),
            Builtin::Ceil => intrinsic(Intrinsic::DivideUp, to, &[self.value(first), self.constant(fraction::ONE)]),
            Builtin::Min if call.arguments.len() > 1 => return self.reduce(to, &call.arguments, Instruction::Min),
            Builtin::Max if call.arguments.len() > 1 => return self.reduce(to, &call.arguments, Instruction::Max),

            Builtin::Len if first.as_range().is_none() => Instruction::Len(to, self.value(first)),
            Builtin::Len | Builtin::Sum | Builtin::Count => return self.total(to, first, call.function),
            Builtin::Any => return self.any_or_all(first, true),
            Builtin::All => return self.any_or_all(first, false),
            Builtin::Min | Builtin::Max | Builtin::Least | Builtin::Most => {
                let cause = format!("`{}` has nothing to pick from, as the list is empty", call.function);
                return self.extreme(expr, call, &cause, &[first]);
            }
            Builtin::IndexOf => self.on_list(ListOperation::IndexOf, to, call),
            Builtin::Order => return self.order(expr, first),
            Builtin::Shuffled => return self.shuffled(expr, first),
            Builtin::Slice => return self.slice(expr, call),
            Builtin::Flatten => {
                let list = self.empty_list_for(expr);
                self.collect_into(list, expr);
                return list;
            }
            Builtin::Sorted => return self.new_list_from(expr, call, &[Sort]),
            Builtin::Reversed => return self.new_list_from(expr, call, &[Reverse]),
            Builtin::Highest => return self.new_list_from(expr, call, &[Sort, Reverse, Truncate]),
            Builtin::Lowest => return self.new_list_from(expr, call, &[Sort, Truncate]),
            Builtin::Deck => return self.new_list_from(expr, call, &[]),
            Builtin::Copy if !expr.ty.is_on_the_heap() => return self.value(first),
            Builtin::Copy => self.on_list(ListOperation::Copy, to, call),

            Builtin::Pool if self.uses.is_unordered(expr) => {
                return self.roll(to, expr, first, Reading::Unsorted, None);
            }
            Builtin::Pool => return self.roll(to, expr, first, Reading::Pool, None),
            Builtin::Hits => return self.roll(to, expr, first, Reading::Hits, call.arguments.get(1)),
            Builtin::Roll if first.is_dice() => return self.roll(to, expr, first, Reading::Total, None),
            Builtin::Roll => return self.value(first),
            Builtin::Dice => return self.dice_value_of_sum(first),
            Builtin::Chance => return self.chance(to, expr, call),
            Builtin::Pick => return self.pick(to, expr, call),

            Builtin::Add => self.on_list(ListOperation::Add, to, call),
            Builtin::Remove => self.remove(to, call.exactly()),
            Builtin::Clear => self.on_list(ListOperation::Clear, to, call),
            Builtin::Pop => self.on_list(ListOperation::Pop, to, call),
            Builtin::Insert => {
                let values = self.values(&call.arguments);
                Instruction::OnList(ListOperation::Insert, values[1], values[0], values[2])
            }
            Builtin::Draw if call.arguments.len() > 1 => return self.draw_several(expr, call.exactly()),
            Builtin::Draw => {
                let draw = self.on_list(ListOperation::Draw, to, call);
                self.emit(draw);
                return self.report_outcome(expr, to);
            }
            Builtin::At => {
                let [table, result] = call.exactly();
                let (rows, key) = self.pair(table, result);
                let row = self.find_row(LookUp::ByResult, (rows, table), (key, result));
                return self.report_outcome(expr, row);
            }
        };
        self.emit(instruction);
        to
    }

    /// `if(test, yes, no)`
    fn either(&mut self, to: Register, [test, yes, no]: &[Expr; 3]) -> Register {
        if self.can_speculate(yes) && self.can_speculate(no) {
            let select = Instruction::Select { to, test: self.value(test), yes: self.value(yes), no: self.value(no) };
            self.emit(select);
            return to;
        }
        let (otherwise, done) = (self.label(), self.label());
        self.jump_if(test, false, otherwise);
        self.value_into(to, yes);
        self.jump(done);
        self.place(otherwise);
        self.value_into(to, no);
        self.place(done);
        to
    }

    /// Combines two or more values, from the left.
    fn reduce(
        &mut self,
        to: Register,
        operands: &[Expr],
        combine: fn(Register, Register, Register) -> Instruction,
    ) -> Register {
        let values = self.values(operands);
        // A later operand may be in `to`.
        let so_far = if values.len() > 2 { self.temporary(Type::Number) } else { to };
        self.emit(combine(so_far, values[0], values[1]));
        values[2..].iter().for_each(|&value| self.emit(combine(so_far, so_far, value)));
        so_far
    }

    /// Evaluates a list and at most one other argument, and returns the instruction that operates on them.
    fn on_list(&mut self, operation: ListOperation, to: Register, call: &BuiltinCall) -> Instruction {
        let values = self.values(&call.arguments);
        Instruction::OnList(operation, to, values[0], values[values.len() - 1])
    }

    /// Copies the first argument's items into a new list or deck, and applies the steps to that.
    fn new_list_from(&mut self, expr: &Expr, call: &BuiltinCall, steps: &[ListOperation]) -> Register {
        let values = self.values(&call.arguments);
        let (list, last) = (self.empty_list_for(expr), values[values.len() - 1]);
        let (fill, operand) = match self.offset_of_shares(call) {
            Some(copies) if call.column.is_some() => (ListOperation::Deal, copies),
            Some(copies) => (ListOperation::DealIfWhole, copies),
            None => (ListOperation::Extend, list),
        };
        self.emit(Instruction::OnList(fill, operand, list, values[0]));
        steps.iter().for_each(|&step| self.emit(Instruction::OnList(step, list, list, last)));
        list
    }

    fn remove(&mut self, to: Register, [owner, sought]: &[Expr; 2]) -> Instruction {
        let (list, item) = self.pair(owner, sought);
        let (position, is_there) = (self.temporary(Type::Number), self.label());
        self.emit(Instruction::OnList(ListOperation::IndexOf, position, list, item));
        self.jump_if_register(position, true, is_there);
        self.fail_showing("there is no such item to remove", vec![self.shown(owner, list), self.shown(sought, item)]);
        self.place(is_there);
        Instruction::OnList(ListOperation::Remove, to, list, position)
    }

    fn chance(&mut self, to: Register, expr: &Expr, call: &BuiltinCall) -> Register {
        let odds = self.values(&call.arguments);
        let out_of = odds.get(1).copied().unwrap_or_else(|| self.constant(CERTAIN));
        // A fraction such as 12.5 was probably meant as a percentage.
        if call.first().ty == Type::Fraction {
            let (one, is_a_chance) = (self.constant(fraction::ONE), self.label());
            self.emit(Comparison::AtMost.jump(odds[0], one, is_a_chance));
            let cause = "a fraction is a chance only up to 1, so multiply a percentage by `1%`";
            self.fail_showing(cause, vec![self.shown(call.first(), odds[0])]);
            self.place(is_a_chance);
        }
        self.emit(Instruction::Chance(to, odds[0], out_of));
        self.report_outcome(expr, to)
    }

    fn pick(&mut self, to: Register, expr: &Expr, call: &BuiltinCall) -> Register {
        let picked = if let Some((first, last)) = call.first().as_range() {
            self.pick_between(call.first(), first, last)
        } else {
            let list = self.read_only_list(call.first());
            let pick = match self.offset_of_shares(call) {
                Some(weight) => Instruction::OnList(ListOperation::PickByWeight, to, list, weight),
                None => Instruction::OnList(ListOperation::Pick, to, list, list),
            };
            self.emit(pick);
            to
        };
        self.report_outcome(expr, picked)
    }

    /// Rolls a die with a side for each number in the range.
    fn pick_between(&mut self, range: &Expr, first: &Expr, last: &Expr) -> Register {
        let ((first, last), one, zero) = (self.pair(first, last), self.constant(1), self.constant(0));
        let (to, has_some) = (self.temporary(Type::Number), self.label());
        self.emit(Comparison::AtMost.jump(first, last, has_some));
        self.fail("this range is empty", &[range]);
        self.place(has_some);
        self.emit(Instruction::Subtract(to, last, first));
        self.emit(Instruction::Add(to, to, one));
        self.emit(Instruction::Roll {
            to,
            reading: Reading::Total,
            style: 0,
            count: one,
            sides: to,
            kept: zero,
            least: zero,
        });
        self.emit(Instruction::Subtract(to, to, one));
        self.emit(Instruction::Add(to, to, first));
        to
    }

    /// Tells a replay, and the coverage counts, what was drawn, picked or looked up.
    pub(super) fn report_outcome(&mut self, expr: &Expr, value: Register) -> Register {
        self.narrate(|this| format!("{}: ", this.program.sources.quote(expr.span)), value, expr.type_id);
        self.probe_row(expr.ty, value);
        value
    }
}

/// The instruction always has three operands, so the last argument is repeated to fill them.
fn intrinsic(function: Intrinsic, to: Register, values: &[Register]) -> Instruction {
    Instruction::Intrinsic { function, to, arguments: std::array::from_fn(|at| values[at.min(values.len() - 1)]) }
}
