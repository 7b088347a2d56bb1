//! Lowers blocks and statements. Loops are in [`loops`](super::loops), and `choose` is in [`choices`](super::choices).

use super::Lowering;
use crate::language::tree::{Arithmetic, Block, Branch, Case, Comparison, Expr, Statement, StatementKind};
use crate::vm::bytecode::{Instruction, ListOperation, Member, Probe, Purpose, Register};

/// The target of an assignment, once the values that find it are in registers.
#[derive(Clone, Copy)]
enum Place {
    Variable(Register),
    Field { owner: Register, field: Member },
    Item { list: Register, position: Register },
}

impl Lowering<'_> {
    pub(super) fn block(&mut self, block: &Block) {
        self.span = block.heading;
        self.scoped(|this| {
            if !block.heading.range().is_empty() {
                this.probe(Probe::Block(block.heading), None);
            }
            this.statements(&block.statements);
        });
    }

    pub(super) fn statement(&mut self, statement: &Statement) {
        let start = self.here();
        (self.span, self.statement) = (statement.span, statement.id);
        // A variable outlives the statement that declares it, so it is allocated outside that statement's scope.
        if let StatementKind::Let { variable, .. } = statement.kind {
            self.declare(variable);
        } else if let Some(choice) = statement.as_choice() {
            self.declare(choice.variable);
        }
        self.scoped(|this| this.statement_in_scope(statement));
        self.scoped(|this| this.narrate_private_change(statement));
        if statement.is_logging() && start < self.here() {
            self.code.logging_ranges.push(start..self.here());
        }
    }

    fn statement_in_scope(&mut self, statement: &Statement) {
        match &statement.kind {
            StatementKind::Pass => {}
            StatementKind::Expr(expr) => match expr.as_call() {
                Some(call) => drop(self.call(expr, call)),
                None => drop(self.value(expr)),
            },
            StatementKind::Let { variable, value } => self.value_into(self.locals[*variable], value),
            StatementKind::Assign { target, operator, value } => self.assignment(target, *operator, value),
            StatementKind::If { branches, otherwise } => self.if_statement(branches, otherwise.as_ref()),
            StatementKind::While(Branch { test, body }) => self.while_loop(test, body),
            StatementKind::For { variable, source, is_together: false, body } => self.for_loop(*variable, source, body),
            StatementKind::For { variable, source, is_together: true, body } => self.together(*variable, source, body),
            StatementKind::Match { subject, cases } => self.match_statement(subject, cases),
            StatementKind::Continue => self.jump(self.innermost_loop().0),
            StatementKind::Break => self.jump(self.innermost_loop().1),
            StatementKind::Return(value) => {
                value.iter().for_each(|value| self.value_into(self.result, value));
                self.emit(Instruction::Return);
            }
            StatementKind::End { ending } => self.emit(Instruction::End(Some(*ending as u32))),
            StatementKind::Require { test, message } => self.require(test, message),
            StatementKind::Say { pieces, values } => self.say(pieces, values),
            StatementKind::Scene if self.purpose == Purpose::Solve => {}
            StatementKind::Scene => self.emit(Instruction::Scene),
            StatementKind::Track(track) => {
                let values = self.values([&track.value].into_iter().chain(&track.keys).chain(&track.against));
                let mut keys = [self.constant(0); 2];
                keys[..track.keys.len()].copy_from_slice(&values[1..=track.keys.len()]);
                track.against.iter().for_each(|_| keys[1] = values[values.len() - 1]);
                self.emit(Instruction::Track { track: track.index as u32, value: values[0], keys });
            }
            StatementKind::Choose(choice) => self.choose(statement.id, choice),
        }
    }

    fn require(&mut self, test: &Expr, message: &str) {
        let holds = self.label();
        self.jump_if(test, true, holds);
        let unmet = format!("`{}` does not hold", self.program.sources.quote(test.span));
        self.fail(if message.is_empty() { &unmet } else { message.trim_end_matches('.') }, &[test]);
        self.place(holds);
    }

    /// The values are evaluated even when nothing is printed, so that a replay meets no fault that its trial did not.
    fn say(&mut self, pieces: &[String], values: &[Expr]) {
        let values = self.values(values).into_iter().zip(values.iter().map(|value| value.type_id)).collect();
        if self.purpose == Purpose::Narrate {
            let template = self.template(pieces.to_vec(), values);
            self.emit(Instruction::Say(template));
        }
    }

    fn if_statement(&mut self, branches: &[Branch], otherwise: Option<&Block>) {
        if let ([only], None) = (branches, otherwise)
            && self.conditional_assignment(only)
        {
            return;
        }
        let done = self.label();
        for (number, Branch { test, body }) in (1..).zip(branches) {
            let next = self.label();
            self.jump_if(test, false, next);
            self.block(body);
            if number < branches.len() || otherwise.is_some() {
                self.jump(done);
            }
            self.place(next);
        }
        otherwise.into_iter().for_each(|body| self.block(body));
        self.place(done);
    }

    fn match_statement(&mut self, subject: &Expr, cases: &[Case]) {
        let (span, done) = (self.span, self.label());
        let value = if let Some(slot) = subject.as_local() { self.locals[slot] } else { self.private_value(subject) };
        for Case { patterns, body } in cases {
            let (fits, next) = (self.label(), self.label());
            for (number, pattern) in (1..).zip(patterns) {
                // The last pattern falls through into the body.
                let (when, to) = if number == patterns.len() { (false, next) } else { (true, fits) };
                self.scoped(|this| {
                    if pattern.as_range().is_some() {
                        return this.jump_if_in(value, pattern, when, to);
                    }
                    let pattern = this.value(pattern);
                    let (left, right) = this.comparable(subject.ty, value, pattern);
                    this.emit(if when { Comparison::Equal } else { Comparison::Unequal }.jump(left, right, to));
                });
            }
            self.place(fits);
            self.block(body);
            self.jump(done);
            self.place(next);
        }
        self.span = span;
        self.fail_showing("no case fits", vec![self.shown(subject, value)]);
        self.place(done);
    }

    /// The target's owner and position are evaluated first, then the value, and only then is the target read.
    fn assignment(&mut self, target: &Expr, operator: Option<Arithmetic>, value: &Expr) {
        if let (Some(variable), None) = (self.variable(target), operator) {
            return self.value_into(variable, value);
        }
        if let Some((list, position)) = self.as_item_of_a_field(target)
            && operator.is_none()
            && self.is_in_a_register(value)
        {
            let (owner, position, from) = (self.value(&list.owner), self.value(position), self.value(value));
            return self.emit(Instruction::SetFieldItem { owner, field: list.member(), position, from });
        }
        let registers = self.values(target.operands().into_iter().chain([value]));
        let place = if let Some(field) = target.as_field() {
            Place::Field { owner: registers[0], field: field.member() }
        } else if let Some((_, position)) = target.as_index() {
            Place::Item { list: registers[0], position: self.as_a_position(registers[1], position) }
        } else {
            Place::Variable(self.value(target))
        };
        let mut from = registers[registers.len() - 1];
        if let Some(operator) = operator {
            let old = self.load(place, target);
            if target.ty.item().is_some() {
                return self.emit(Instruction::OnList(ListOperation::Extend, old, old, from));
            }
            self.arithmetic(operator, old, [(old, target.ty), (from, value.ty)]);
            from = old;
        }
        match place {
            // It has been updated where it is.
            Place::Variable(_) => {}
            Place::Field { owner, field } => self.emit(Instruction::SetField { owner, field, from }),
            Place::Item { list, position } => self.emit(Instruction::SetItem { list, position, from }),
        }
    }

    fn load(&mut self, place: Place, target: &Expr) -> Register {
        let to = if let Place::Variable(register) = place { register } else { self.temporary(target.ty) };
        match place {
            Place::Variable(_) => {}
            Place::Field { owner, field } => self.emit(Instruction::Field { to, owner, field }),
            Place::Item { list, position } => self.emit(Instruction::Item(to, list, position)),
        }
        to
    }
}
