//! Lowers the built-in functions that fill a new list in a loop: `order`, `shuffled`, `.draw(n)`, `slice` and `flatten`.

use super::Lowering;
use crate::language::tree::{BuiltinCall, Comparison, Expr};
use crate::language::types::Type;
use crate::vm::bytecode::{Instruction, ListOperation, Register};

impl Lowering<'_> {
    /// An insertion sort, which is stable: each item goes after all those whose keys are no higher.
    pub(super) fn order(&mut self, expr: &Expr, keyed: &Expr) -> Register {
        let (items, keys) = (self.empty_list_for(expr), self.scratch_list(keyed.ty));
        self.fold(keyed, &mut |this, item, key| {
            let (position, one) = (this.temporary(Type::Number), this.constant(1));
            this.emit(Instruction::Count { to: position, list: keys, comparison: Comparison::AtMost, value: key });
            this.emit(Instruction::Add(position, position, one));
            this.emit(Instruction::OnList(ListOperation::Insert, position, keys, key));
            this.emit(Instruction::OnList(ListOperation::Insert, position, items, item));
        });
        items
    }

    pub(super) fn shuffled(&mut self, expr: &Expr, items: &Expr) -> Register {
        let (original, pile, count) = (self.value(items), self.scratch_list(items.ty), self.temporary(Type::Number));
        self.emit(Instruction::OnList(ListOperation::Extend, pile, pile, original));
        self.emit(Instruction::Len(count, pile));
        self.draws(expr, pile, count)
    }

    pub(super) fn draw_several(&mut self, expr: &Expr, [owner, wanted]: &[Expr; 2]) -> Register {
        let (pile, count) = self.pair(owner, wanted);
        let (zero, length) = (self.constant(0), self.temporary(Type::Number));
        self.emit(Instruction::Len(length, pile));
        let shown = [(wanted, count), (owner, pile)];
        self.require_in_order([zero, count, length], "that many items cannot be drawn", &shown);
        self.draws(expr, pile, count)
    }

    /// A new list of so many draws from the pile.
    fn draws(&mut self, expr: &Expr, pile: Register, count: Register) -> Register {
        let (list, one, item) = (self.empty_list_for(expr), self.constant(1), self.temporary(self.item_type(expr.ty)));
        self.for_each_number(one, count, |this, _| {
            this.emit(Instruction::OnList(ListOperation::Draw, item, pile, pile));
            this.emit(Instruction::Push { list, item });
            this.probe_row(this.item_type(expr.ty), item);
        });
        self.report_outcome(expr, list)
    }

    /// An empty range gives an empty list, wherever it lies.
    pub(super) fn slice(&mut self, expr: &Expr, call: &BuiltinCall) -> Register {
        let ([whole, from, to], values) = (call.exactly(), self.values(&call.arguments));
        let (original, first, last, list) = (values[0], values[1], values[2], self.empty_list_for(expr));
        let (length, item) = (self.temporary(Type::Number), self.temporary(self.item_type(expr.ty)));
        let (one, done) = (self.constant(1), self.label());
        self.emit(Comparison::Greater.jump(first, last, done));
        self.emit(Instruction::Len(length, original));
        let shown = [(from, first), (to, last), (whole, original)];
        self.require_in_order([one, first, last, length], "this slice reaches outside its list", &shown);
        self.for_each_number(first, last, |this, position| {
            this.emit(Instruction::Item(item, original, position));
            this.emit(Instruction::Push { list, item });
        });
        self.place(done);
        list
    }

    /// Stops the run unless each of these values is at most the next.
    fn require_in_order<const N: usize>(&mut self, values: [Register; N], cause: &str, shown: &[(&Expr, Register)]) {
        let (fails, holds) = (self.label(), self.label());
        values.array_windows().for_each(|&[low, high]| self.emit(Comparison::Greater.jump(low, high, fails)));
        self.jump(holds);
        self.place(fails);
        self.fail_showing(cause, shown.iter().map(|&(expr, register)| self.shown(expr, register)).collect());
        self.place(holds);
    }

    fn for_each_number(&mut self, first: Register, last: Register, body: impl FnOnce(&mut Self, Register)) {
        let (counter, top, done) = (self.temporary(Type::Number), self.label(), self.label());
        self.emit(Instruction::RangeStart { counter, first, last, to: done.0 });
        self.place(top);
        body(self, counter);
        self.emit(Instruction::RangeNext { counter, last, to: top.0 });
        self.place(done);
    }
}
