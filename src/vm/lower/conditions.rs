//! Lowers tests into jumping code: `and`, `or` and `not` become control flow, and no truth value is stored.

use super::{Label, Lowering};
use crate::language::builtins::Builtin;
use crate::language::tree::{Comparison, Expr, ExprKind};
use crate::language::types::Type;
use crate::vm::bytecode::{Instruction, ListOperation, Probe, Register};

/// Whether two values of this type are equal exactly when their registers are. Lists and dice are equal by their contents.
pub fn is_compared_by_identity(kind: Type) -> bool {
    kind.item().is_none() && kind != Type::Dice
}

impl Comparison {
    /// An instruction that jumps if the comparison holds.
    pub(super) fn jump(self, left: Register, right: Register, Label(to): Label) -> Instruction {
        match self {
            Self::Equal => Instruction::JumpIfEqual(left, right, to),
            Self::Unequal => Instruction::JumpIfUnequal(left, right, to),
            Self::Less => Instruction::JumpIfLess(left, right, to),
            Self::AtMost => Instruction::JumpIfAtMost(left, right, to),
            Self::Greater => Instruction::JumpIfLess(right, left, to),
            Self::AtLeast => Instruction::JumpIfAtMost(right, left, to),
        }
    }

    /// An instruction that stores whether the comparison holds.
    pub(super) fn instruction(self, to: Register, left: Register, right: Register) -> Instruction {
        match self {
            Self::Equal => Instruction::Equal(to, left, right),
            Self::Unequal => Instruction::Unequal(to, left, right),
            Self::Less => Instruction::Less(to, left, right),
            Self::AtMost => Instruction::AtMost(to, left, right),
            Self::Greater => Instruction::Less(to, right, left),
            Self::AtLeast => Instruction::AtMost(to, right, left),
        }
    }
}

impl Lowering<'_> {
    /// Jumps if the test comes out as `when`, and otherwise falls through.
    pub(super) fn jump_if(&mut self, test: &Expr, when: bool, to: Label) {
        self.scoped(|this| {
            if let Some(value) = this.constant_value(test) {
                if (value != 0) == when {
                    this.jump(to);
                }
            } else if let ExprKind::Not(inner) = &test.kind {
                this.jump_if(inner, !when, to);
            } else if let ExprKind::Logic { operator, left, right } = &test.kind {
                let (decisive, past) = (operator.short_circuits_on(), this.label());
                this.jump_if(left, decisive, if decisive == when { to } else { past });
                this.jump_if(right, when, to);
                this.place(past);
            } else if let ExprKind::Compare { comparison, left, right } = &test.kind {
                let (left, right) = this.compared_values(test, *comparison, left, right);
                this.emit(if when { *comparison } else { comparison.negated() }.jump(left, right, to));
            } else if let ExprKind::In { item, list } = &test.kind {
                let item = this.private_value(item);
                this.jump_if_in(item, list, when, to);
            } else if let Some(call) = test.call_to(&[Builtin::Any, Builtin::All]) {
                let (decisive, past) = (call.function == Builtin::Any, this.label());
                this.jump_if_an_item_is(call.first(), decisive, if decisive == when { to } else { past });
                if decisive != when {
                    this.jump(to);
                }
                this.place(past);
            } else if let Some(field) = test.as_field().filter(|field| !field.is_a_cell()) {
                let owner = this.value(&field.owner);
                this.span = test.span;
                this.emit(Instruction::JumpIfField { owner, field: field.member(), when, to: to.0 });
            } else {
                let value = this.value(test);
                this.jump_if_register(value, when, to);
            }
        });
    }

    /// Jumps if the truth of a register's value is `when`. Any value but 0 is true.
    pub(super) fn jump_if_register(&mut self, value: Register, when: bool, to: Label) {
        let zero = self.constant(0);
        self.emit(if when { Comparison::Unequal } else { Comparison::Equal }.jump(value, zero, to));
    }

    /// Jumps if `item in list` comes out as `when`.
    pub(super) fn jump_if_in(&mut self, item: Register, list: &Expr, when: bool, to: Label) {
        if let Some((first, last)) = list.as_range() {
            let ((first, last), past) = (self.pair(first, last), self.label());
            self.emit(Comparison::Less.jump(item, first, if when { past } else { to }));
            self.emit(if when { Comparison::AtMost } else { Comparison::Greater }.jump(item, last, to));
            return self.place(past);
        }
        let (kind, list, found) = (self.item_type(list.ty), self.read_only_list(list), self.temporary(Type::Number));
        self.emit(match is_compared_by_identity(kind) {
            true => Instruction::Count { to: found, list, comparison: Comparison::Equal, value: item },
            false => Instruction::OnList(ListOperation::IndexOf, found, list, item),
        });
        self.jump_if_register(found, when, to);
    }

    /// Jumps at the first item of a list or a comprehension whose truth is `sought`.
    pub(super) fn jump_if_an_item_is(&mut self, list: &Expr, sought: bool, to: Label) {
        // In square brackets, a comprehension is a whole list before anything looks at it, so it may not stop early.
        let is_bracketed = self.program.sources.text(list.span).starts_with('[');
        match list.as_comprehension().filter(|_| !is_bracketed) {
            Some(each) => self.for_each_of(each, &mut |this, _, next| {
                each.test.iter().for_each(|test| this.jump_if(test, false, next));
                this.jump_if(&each.value, sought, to);
            }),
            None => self
                .scoped(|this| this.for_each_item(list, &mut |this, item, _| this.jump_if_register(item, sought, to))),
        }
    }

    /// Stores 1 or 0, for a test that has no instruction of its own.
    pub(super) fn truth_by_jumping(&mut self, to: Register, test: &Expr) -> Register {
        let (no, done) = (self.label(), self.label());
        self.jump_if(test, false, no);
        self.set_number(to, 1);
        self.jump(done);
        self.place(no);
        self.set_number(to, 0);
        self.place(done);
        to
    }

    /// Evaluates the operands of the comparison `test`, and makes them [`comparable`](Self::comparable).
    pub(super) fn compared_values(
        &mut self,
        test: &Expr,
        comparison: Comparison,
        left: &Expr,
        right: &Expr,
    ) -> (Register, Register) {
        let (ours, theirs) = self.pair(left, right);
        if matches!(left.ty, Type::Number | Type::Fraction) {
            self.probe_margin(Probe::Margin(test.span, comparison), ours, theirs);
        }
        self.comparable(left.ty, ours, theirs)
    }

    /// Two registers that are equal exactly if these two values are, even if the values are lists.
    pub(super) fn comparable(&mut self, kind: Type, left: Register, right: Register) -> (Register, Register) {
        if is_compared_by_identity(kind) {
            return (left, right);
        }
        let same = self.temporary(Type::Truth);
        self.emit(Instruction::OnList(ListOperation::Same, same, left, right));
        (same, self.constant(1))
    }
}
