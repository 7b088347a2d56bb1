//! Lowers the built-in functions that reduce a list to one value, such as `sum`, `any` and `most`, as folds.

use super::Lowering;
use crate::language::builtins::{Builtin, Returns};
use crate::language::tree::{BuiltinCall, Comparison, Expr, ExprKind};
use crate::language::types::Type;
use crate::vm::bytecode::{Instruction, Register};

impl Lowering<'_> {
    /// `len`, `sum` or `count`.
    pub(super) fn total(&mut self, to: Register, list: &Expr, function: Builtin) -> Register {
        if let Some((list, comparison, value)) = self.as_a_comparison_with_one_value(list) {
            let count = Instruction::Count { to, list: self.value(list), comparison, value: self.value(value) };
            self.emit(count);
            return to;
        }
        let (total, one, zero) = (self.temporary(Type::Number), self.constant(1), self.constant(0));
        let is_zero_or_one = list.as_comprehension().is_some_and(|each| each.value.is_a_condition());
        self.set(total, zero);
        self.fold(list, &mut |this, _, mut value| {
            if function == Builtin::Len {
                value = one;
            } else if function == Builtin::Count && !is_zero_or_one {
                let item = std::mem::replace(&mut value, this.temporary(Type::Truth));
                this.emit(Instruction::Unequal(value, item, zero));
            }
            this.emit(Instruction::Add(total, total, value));
        });
        total
    }

    /// The list, the comparison and the value of `item >= value for item in list`, which one instruction can count.
    fn as_a_comparison_with_one_value<'e>(&self, expr: &'e Expr) -> Option<(&'e Expr, Comparison, &'e Expr)> {
        let each = expr.as_comprehension().filter(|each| each.test.is_none() && each.source.as_range().is_none())?;
        let ExprKind::Compare { comparison, left, right } = &each.value.kind else { return None };
        let is_the_item = |side: &Expr| side.as_local() == Some(each.variable);
        let are_in_registers = self.is_in_a_register(left) && self.is_in_a_register(right);
        (is_the_item(left) && !is_the_item(right) && are_in_registers && !left.ty.is_on_the_heap()).then_some((
            &each.source,
            *comparison,
            right,
        ))
    }

    /// `any` if `decisive` is true, and `all` if it is false. It stops at the first item that decides it.
    pub(super) fn any_or_all(&mut self, list: &Expr, decisive: bool) -> Register {
        let (answer, done) = (self.temporary(Type::Truth), self.label());
        self.set_number(answer, decisive.into());
        self.jump_if_an_item_is(list, decisive, done);
        self.set_number(answer, (!decisive).into());
        self.place(done);
        answer
    }

    /// `min`, `max`, `least` or `most` of a list, with no jumps in the loop. If the list is empty, the run stops with
    /// `cause` and the variables that `about` reads.
    pub(super) fn extreme(&mut self, expr: &Expr, call: &BuiltinCall, cause: &str, about: &[&Expr]) -> Register {
        let (winner, [best, is_found]) = (self.temporary(expr.ty), [(); 2].map(|()| self.temporary(Type::Number)));
        let wants_less = matches!(call.function, Builtin::Min | Builtin::Least);
        // At a roll within the list they are part of the solver's position, so they must not hold stale values.
        [winner, best, is_found].into_iter().for_each(|register| self.set_number(register, 0));
        self.fold(call.first(), &mut |this, item, value| {
            let (test, [zero, one]) = (this.temporary(Type::Truth), [0, 1].map(|it| this.constant(it)));
            let yes = if call.signature.returns == Returns::KeyedItem { item } else { value };
            this.emit(if wants_less { Comparison::Less } else { Comparison::Greater }.instruction(test, value, best));
            // The first item always wins.
            this.emit(Instruction::Equal(is_found, is_found, zero));
            this.emit(Instruction::Or(test, test, is_found));
            this.emit(Instruction::Select { to: best, test, yes: value, no: best });
            this.emit(Instruction::Select { to: winner, test, yes, no: winner });
            this.set(is_found, one);
        });
        let done = self.label();
        self.jump_if_register(is_found, true, done);
        self.fail(cause, about);
        self.place(done);
        winner
    }
}
