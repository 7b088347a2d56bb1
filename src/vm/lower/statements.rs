//! Statements and loops.

use super::{Label, Lowering};
use crate::language::tree::{Arithmetic, Comparison, Node, Op};
use crate::language::types::Type;
use crate::vm::bytecode::{Instruction, ListOperation, Probe, Purpose, Register};

/// Lowers what is done with each item of a loop, given the item and its value.
type Body<'b, 'a> = &'b mut dyn FnMut(&mut Lowering<'a>, Register, Register);

impl<'a> Lowering<'a> {
    pub(super) fn statement(&mut self, node: &Node) {
        let start = self.here();
        (self.span, self.node) = (node.span, node.id);
        // A variable outlives the statement that declares it.
        if let Op::Let(variable) | Op::Choose(variable) = &node.op {
            self.declare(variable.slot);
        }
        self.scoped(|this| match (&node.op, &node.parts[..]) {
            (Op::Block, statements) => {
                if node.span.start < node.span.end && this.program.sources.text(node.span).ends_with(':') {
                    this.mark(Probe::Block(node.span), None);
                }
                this.statements(statements);
            }
            (Op::Let(variable), [value]) => this.value_into(this.locals[variable.slot], value),
            (Op::Assign(operator), [target, value]) => this.assignment(*operator, target, value),
            (Op::If, [test, block]) if this.assignment_if(test, block) => {}
            (Op::If, parts) => this.branches(parts),
            (Op::While, [test, body]) => {
                let (again, done) = (this.label(), this.label());
                this.place(again);
                this.branch(test, false, done);
                this.emit(Instruction::CountIteration);
                this.loop_body(body, again, done);
                this.emit(Instruction::Jump(again.0));
                this.place(done);
            }
            (Op::For(variable), [source, body]) => {
                let done = this.label();
                this.each(source, Some(variable.slot), std::slice::from_ref(body), &mut |this, _, next| {
                    this.loop_body(body, next, done)
                });
                this.place(done);
            }
            (Op::Match, [subject, cases @ ..]) => this.cases(subject, cases),
            (Op::Break | Op::Continue, _) => {
                let (again, done) = *this.loops.last().expect("these are refused outside a loop");
                this.emit(Instruction::Jump(if node.op == Op::Break { done.0 } else { again.0 }));
            }
            (Op::Return, [value]) => {
                value.given().into_iter().for_each(|value| this.value_into(this.result, value));
                this.emit(Instruction::Return);
            }
            (Op::End(_, ending), _) => this.emit(Instruction::End(Some(*ending as u32))),
            (Op::Require(message), [test]) => {
                let holds = this.label();
                this.branch(test, true, holds);
                let unmet = format!("`{}` does not hold", this.program.sources.quote(test.span));
                this.fail(if message.is_empty() { &unmet } else { message.trim_end_matches('.') }, &[test]);
                this.place(holds);
            }
            // The values are worked out even when nobody listens, so that a replay meets no fault that its trial did not.
            (Op::Say(pieces), values) => {
                let values = this.values(values).into_iter().zip(values.iter().map(|value| this.id(value))).collect();
                if this.purpose == Purpose::Narrate {
                    let note = this.note(pieces.clone(), values);
                    this.emit(Instruction::Say(note));
                }
            }
            (Op::Track(name, _), parts) => {
                let track = this.program.tracks.get_index_of(&name.text).unwrap_or(0) as u32;
                let (value, subject) = this.pair(parts);
                this.emit(Instruction::Track { track, value, key: subject });
            }
            (Op::Choose(variable), _) => this.choose(node, variable),
            (Op::Routine(routine), arguments) => {
                this.call_with(node, *routine, arguments);
            }
            _ => drop(this.value(node)),
        });
        if matches!(node.op, Op::Say(_) | Op::Track(..)) && start < self.here() {
            self.code.logging_ranges.push(start..self.here());
        }
    }

    fn loop_body(&mut self, body: &Node, again: Label, done: Label) {
        self.loops.push((again, done));
        self.scoped(|this| this.statement(body));
        self.loops.pop();
    }

    fn branches(&mut self, parts: &[Node]) {
        let done = self.label();
        for (place, branch) in parts.chunks(2).enumerate() {
            let next = self.label();
            if let [test, _] = branch {
                self.branch(test, false, next);
            }
            self.statement(&branch[branch.len() - 1]);
            if 2 * place + 2 < parts.len() {
                self.emit(Instruction::Jump(done.0));
            }
            self.place(next);
        }
        self.place(done);
    }

    fn cases(&mut self, subject: &Node, cases: &[Node]) {
        let span = self.span;
        let (value, done) =
            (if let Op::Local(slot) = subject.op { self.locals[slot] } else { self.copied(subject) }, self.label());
        for (block, patterns) in cases.iter().filter_map(|case| case.parts.split_last()) {
            let (fits, next) = (self.label(), self.label());
            for (place, pattern) in (1..).zip(patterns) {
                let (when, to) = if place == patterns.len() { (false, next) } else { (true, fits) };
                self.scoped(|this| {
                    if pattern.op == Op::Range {
                        return this.branch_if_in(value, pattern, when, to);
                    }
                    let pattern = this.value(pattern);
                    let (left, right) = this.by_contents(this.kind(subject), value, pattern);
                    this.emit(if when { Comparison::Equal } else { Comparison::Unequal }.jump(left, right, to));
                });
            }
            self.place(fits);
            self.statement(block);
            self.emit(Instruction::Jump(done.0));
            self.place(next);
        }
        self.span = span;
        self.fail_with("no case fits", vec![(self.program.sources.quote(subject.span), value, self.id(subject))]);
        self.place(done);
    }

    /// The target's owner and position are worked out first, then the value, and only then is the target read.
    fn assignment(&mut self, operator: Option<Arithmetic>, target: &Node, value: &Node) {
        let kind = self.kind(target);
        let variable = matches!(target.op, Op::Local(_) | Op::Global(_)).then(|| self.value(target));
        if let (Some(variable), None) = (variable, operator) {
            return self.value_into(variable, value);
        }
        if let (Op::Item, [list @ Node { op: Op::Field(_), .. }, position], None) =
            (&target.op, &target.parts[..], operator)
            && !self.is_a_row(&list.parts[0])
            && !self.is_a_row(position)
            && self.is_at_hand(position)
            && self.is_at_hand(value)
        {
            let (owner, position, from) = (self.value(&list.parts[0]), self.value(position), self.value(value));
            return self.emit(Instruction::SetFieldItem { owner, field: self.field(list), position, from });
        }
        let mut parts = self.values(&target.parts.iter().chain([value]).cloned().collect::<Vec<_>>());
        if let [_, position] = &target.parts[..] {
            parts[1] = self.as_a_position(parts[1], position);
        }
        let (field, mut from) = (self.field(target), parts[parts.len() - 1]);
        if let Some(operator) = operator {
            let old = variable.unwrap_or_else(|| self.reserve(kind));
            match parts[..] {
                [owner, _] => self.emit(Instruction::Field { to: old, owner, field }),
                [list, position, _] => self.emit(Instruction::Item(old, list, position)),
                _ => {}
            }
            if kind.item().is_some() {
                return self.emit(Instruction::OnList(ListOperation::Extend, old, old, from));
            }
            let instruction = self.arithmetic_on(operator, old, [(old, kind), (from, self.kind(value))]);
            self.emit(instruction);
            from = old;
        }
        match parts[..] {
            [owner, _] => self.emit(Instruction::SetField { owner, field, from }),
            [list, position, _] => self.emit(Instruction::SetItem { list, position, from }),
            _ => {}
        }
    }

    /// Loops over a range, a list or a deck. `body` is made from `within`, and is given the item and where to go on.
    pub(super) fn each(
        &mut self,
        source: &Node,
        slot: Option<usize>,
        within: &[Node],
        body: &mut dyn FnMut(&mut Self, Register, Label),
    ) {
        let (top, next, done, span) = (self.label(), self.label(), self.label(), self.span);
        let item = match slot {
            Some(slot) => self.declare(slot),
            None => self.reserve(self.item_kind(source)),
        };
        let nodes = || within.iter().flat_map(Node::all);
        let go_round = if let (Op::Range, [first, last]) = (&source.op, &source.parts[..]) {
            let is_assigned = nodes().any(|node| {
                matches!(node.op, Op::Assign(_)) && slot.is_some_and(|slot| node.parts[0].op == Op::Local(slot))
            });
            let counter = if is_assigned { self.reserve(Type::Number) } else { item };
            let (first, last) = (self.copied(first), self.copied(last));
            self.emit(Instruction::RangeStart { counter, first, last, to: done.0 });
            self.place(top);
            self.set(item, counter);
            Instruction::RangeNext { counter, last, to: top.0 }
        } else {
            let assigns = |node: &Node| matches!(node.op, Op::Assign(_)) && node.parts[0].op == source.op;
            let mut list = match source.op {
                Op::List => self.looked_at(source),
                Op::Local(slot) if !nodes().any(assigns) => self.locals[slot],
                _ => self.copied(source),
            };
            if source.op != Op::List && self.known(source).is_none() && nodes().any(|node| self.may_rearrange(node)) {
                let before = std::mem::replace(&mut list, self.scratch(self.kind(source)));
                self.emit(Instruction::OnList(ListOperation::Extend, list, list, before));
            }
            let place = self.reserve(Type::Number);
            self.emit(Instruction::ListStart { item, list, place, to: done.0 });
            self.place(top);
            Instruction::ListNext { item, list, place, to: top.0 }
        };
        self.scoped(|this| body(this, item, next));
        self.span = span;
        self.place(next);
        self.emit(go_round);
        self.place(done);
    }

    fn may_rearrange(&self, node: &Node) -> bool {
        let mut calls = self.instance.calls.range((node.id, 0)..=(node.id, usize::MAX));
        self.program.rearranged(self.instance, node).is_some()
            || calls.any(|(_, call)| self.program.instances[call.instance].effects.rearranges)
    }

    /// Goes through a list or a comprehension, without making a list of the latter.
    pub(super) fn fold(&mut self, list: &Node, body: Body<'_, 'a>) {
        let (Op::Each(variable), [source, rest @ ..]) = (&list.op, &list.parts[..]) else {
            return self.scoped(|this| this.each(list, None, &[], &mut |this, item, _| body(this, item, item)));
        };
        self.scoped(|this| {
            this.each(source, Some(variable.slot), rest, &mut |this, item, next| {
                rest[0].given().into_iter().for_each(|test| this.branch(test, false, next));
                let value = this.value(&rest[1]);
                body(this, item, value);
            });
        });
    }
}
