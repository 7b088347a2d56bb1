//! Lowers `while`, `for` and comprehensions. A comprehension is fused with whatever consumes it, so that no list is made.

use super::{Label, Lowering};
use crate::language::builtins::Builtin;
use crate::language::tree::{Block, Comprehension, Expr, Node, Slot};
use crate::language::types::Type;
use crate::vm::bytecode::{Instruction, ListOperation, Register};

/// Lowers the body of a loop, given the register of the item and the label that goes on to the next item.
type LoopBody<'b, 'a> = &'b mut dyn FnMut(&mut Lowering<'a>, Register, Label);

/// Lowers one step of a fold, given the registers of the item and of its value. They differ only in a comprehension.
type FoldStep<'b, 'a> = &'b mut dyn FnMut(&mut Lowering<'a>, Register, Register);

impl<'a> Lowering<'a> {
    pub(super) fn while_loop(&mut self, test: &Expr, body: &Block) {
        let (again, done) = (self.label(), self.label());
        self.place(again);
        self.jump_if(test, false, done);
        self.emit(Instruction::CountIteration);
        self.loop_body(body, again, done);
        self.jump(again);
        self.place(done);
    }

    pub(super) fn for_loop(&mut self, variable: Slot, source: &Expr, body: &Block) {
        let (done, within) = (self.label(), Vec::from_iter(body.nodes()));
        self.iterate(source, Some(variable), &within, &mut |this, _, next| this.loop_body(body, next, done));
        self.place(done);
    }

    fn loop_body(&mut self, body: &Block, again: Label, done: Label) {
        self.loops.push((again, done));
        self.scoped(|this| this.block(body));
        self.loops.pop();
    }

    /// The targets of `continue` and `break`.
    pub(super) fn innermost_loop(&self) -> (Label, Label) {
        *self.loops.last().expect("`break` and `continue` are refused outside a loop")
    }

    /// Loops over a range, a list or a deck, with a body that runs none of the rules.
    pub(super) fn for_each_item(&mut self, source: &Expr, body: LoopBody<'_, 'a>) {
        self.iterate(source, None, &[], body);
    }

    /// Loops over the source of a comprehension. Its test and its value are left to `body`.
    pub(super) fn for_each_of(&mut self, each: &Comprehension, body: LoopBody<'_, 'a>) {
        let within: Vec<_> = each.test.iter().chain([&each.value]).flat_map(|it| Node::Expr(it).walk()).collect();
        self.scoped(|this| this.iterate(&each.source, Some(each.variable), &within, body));
    }

    /// Goes through the values of a list or a comprehension.
    pub(super) fn fold(&mut self, list: &Expr, step: FoldStep<'_, 'a>) {
        if let Some(lists) = list.call_to(&[Builtin::Flatten]).map(|call| call.first()) {
            return self.fold_each_of(lists, step);
        }
        let Some(each) = list.as_comprehension() else {
            return self.scoped(|this| this.for_each_item(list, &mut |this, item, _| step(this, item, item)));
        };
        self.for_each_of(each, &mut |this, item, next| {
            each.test.iter().for_each(|test| this.jump_if(test, false, next));
            let value = this.value(&each.value);
            step(this, item, value);
        });
    }

    /// Goes through the values of several lists. Those of a nested comprehension are never made.
    fn fold_each_of(&mut self, lists: &Expr, step: FoldStep<'_, 'a>) {
        if let Some(each) = lists.as_comprehension() {
            return self.for_each_of(each, &mut |this, _, next| {
                each.test.iter().for_each(|test| this.jump_if(test, false, next));
                this.fold(&each.value, step);
            });
        }
        let kind = self.item_type(self.item_type(lists.ty));
        self.fold(lists, &mut |this, _, list| {
            let (item, place, top, done) =
                (this.temporary(kind), this.temporary(Type::Number), this.label(), this.label());
            this.emit(Instruction::ListStart { item, list, place, to: done.0 });
            this.place(top);
            step(this, item, item);
            this.emit(Instruction::ListNext { item, list, place, to: top.0 });
            this.place(done);
        });
    }

    /// `within` has every node that the body runs. The loop takes its items as they were when it began, so it works on a
    /// copy of anything that those nodes may change.
    fn iterate(&mut self, source: &Expr, variable: Option<Slot>, within: &[Node<'_>], body: LoopBody<'_, 'a>) {
        let (top, next, done, span) = (self.label(), self.label(), self.label(), self.span);
        let item = match variable {
            Some(slot) => self.declare(slot),
            None => self.temporary(self.item_type(source.ty)),
        };
        let is_assigned = |slot: Slot| {
            let mut assignments = within.iter().filter_map(|node| node.as_statement()?.as_assignment());
            assignments.any(|(target, ..)| target.as_local() == Some(slot))
        };
        let back_edge = if let Some((first, last)) = source.as_range() {
            let counter = if variable.is_some_and(is_assigned) { self.temporary(Type::Number) } else { item };
            let (first, last) = (self.private_value(first), self.private_value(last));
            self.emit(Instruction::RangeStart { counter, first, last, to: done.0 });
            self.place(top);
            self.set(item, counter);
            Instruction::RangeNext { counter, last, to: top.0 }
        } else {
            let mut list = match source.as_local() {
                Some(slot) if !is_assigned(slot) => self.locals[slot],
                None if source.as_list().is_some() => self.read_only_list(source),
                Some(_) | None => self.private_value(source),
            };
            let is_shared = source.as_list().is_none() && self.constant_value(source).is_none();
            if is_shared && within.iter().any(|&node| self.may_mutate_a_list(node)) {
                let original = std::mem::replace(&mut list, self.scratch_list(source.ty));
                self.emit(Instruction::OnList(ListOperation::Extend, list, list, original));
            }
            let place = self.temporary(Type::Number);
            self.emit(Instruction::ListStart { item, list, place, to: done.0 });
            self.place(top);
            Instruction::ListNext { item, list, place, to: top.0 }
        };
        self.scoped(|this| body(this, item, next));
        self.span = span;
        self.place(next);
        self.emit(back_edge);
        self.place(done);
    }

    fn may_mutate_a_list(&self, node: Node<'_>) -> bool {
        node.mutated_list().is_some()
            || node.callees().any(|it| self.program.instances[it.instance].effects.mutates_a_list)
    }
}
