//! Expressions: into a register, or into a jump.

use super::{Label, Lowering};
use crate::fraction;
use crate::language::program::{Conversion, Local};
use crate::language::tree::{Arithmetic, Builtin, Comparison, Node, Op};
use crate::language::types::{Type, fraction_scaling};
use crate::vm::bytecode::{Instruction, ListOperation, Reading, Register, row};

pub fn arithmetic(operator: Arithmetic) -> fn(Register, Register, Register) -> Instruction {
    match operator {
        Arithmetic::Add => Instruction::Add,
        Arithmetic::Subtract => Instruction::Subtract,
        Arithmetic::Multiply => Instruction::Multiply,
        Arithmetic::Divide => Instruction::Divide,
        Arithmetic::Remainder => Instruction::Remainder,
    }
}

pub fn is_equal_only_to_itself(kind: Type) -> bool {
    kind.item().is_none() && kind != Type::Dice
}

impl Comparison {
    fn opposite(self) -> Self {
        [Self::Unequal, Self::Equal, Self::AtLeast, Self::Greater, Self::AtMost, Self::Less][self as usize]
    }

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

    fn answer(self, to: Register, left: Register, right: Register) -> Instruction {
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
    /// A register that holds the value. It may be a variable's own, and so must not be written to.
    pub(super) fn value(&mut self, node: &Node) -> Register {
        self.variable(node).filter(|_| self.conversion(node).is_none()).unwrap_or_else(|| self.copied(node))
    }

    fn variable(&self, node: &Node) -> Option<Register> {
        match node.op {
            Op::Local(slot) => Some(self.locals[slot]),
            Op::Global(global) => Some(self.globals[global]),
            _ => None,
        }
    }

    /// The same in a register of its own, which nothing else changes.
    pub(super) fn copied(&mut self, node: &Node) -> Register {
        if let Some(register) = self.settled(node) {
            return register;
        }
        let to = self.reserve(self.kind(node));
        self.value_into(to, node);
        to
    }

    /// From left to right. A global is copied if a call further on might change it.
    pub(super) fn values(&mut self, nodes: &[Node]) -> Vec<Register> {
        let last_call = nodes
            .iter()
            .rposition(|node| node.all().any(|it| matches!(it.op, Op::Routine(_) | Op::Default(_))))
            .unwrap_or(0);
        let value = |(place, node): (usize, &Node)| {
            if place < last_call && matches!(node.op, Op::Global(_)) { self.copied(node) } else { self.value(node) }
        };
        nodes.iter().enumerate().map(value).collect()
    }

    pub(super) fn pair(&mut self, nodes: &[Node]) -> (Register, Register) {
        let values = self.values(nodes);
        (values[0], values[1])
    }

    /// `to` is written last, so the node may read it.
    pub(super) fn value_into(&mut self, to: Register, node: &Node) {
        self.scoped(|this| {
            this.span = node.span;
            if let Some(known) = this.settled(node) {
                return this.set(to, known);
            }
            let from = this.work_out(to, node);
            this.show_to_the_players(node, from);
            if this.conversion(node) == Some(Conversion::ToFraction) {
                let one = this.constant(fraction::ONE);
                this.emit(Instruction::Multiply(to, from, one));
            } else {
                this.set(to, from);
            }
        });
    }

    /// Copies a roll that waits for a choice into the variable that shows it.
    fn show_to_the_players(&mut self, node: &Node, value: Register) {
        let unwritten = self.this_routine().locals.iter().enumerate().rev().take_while(|(_, it)| it.shows.is_some());
        for (slot, _) in unwritten.filter(|(_, local)| local.shows == Some(node.id)) {
            self.set(self.locals[slot], value);
        }
    }

    /// Each side comes with its kind, from before any conversion.
    pub(super) fn arithmetic_on(
        &mut self,
        operator: Arithmetic,
        to: Register,
        [(left, ours), (right, theirs)]: [(Register, Type); 2],
    ) -> Instruction {
        match (operator, fraction_scaling(operator, [ours, theirs], self.program.divides_exactly)) {
            (Arithmetic::Divide, Some(factor)) => Instruction::MultiplyDivide(to, left, self.constant(factor), right),
            (_, Some(divisor)) => Instruction::MultiplyDivide(to, left, right, self.constant(divisor)),
            (_, None) => arithmetic(operator)(to, left, right),
        }
    }

    /// Returns where the value is, which is `to` if that could be used.
    fn work_out(&mut self, to: Register, node: &Node) -> Register {
        let kind = self.kind(node);
        let instruction = match (&node.op, &node.parts[..]) {
            // It is too large to be converted, which is then a fault in play.
            _ if let Some(known) = self.known_as_written(node) => return self.constant(known),
            _ if let Some(variable) = self.variable(node) => return variable,
            (Op::Builtin(builtin), _) => return self.builtin(to, node, *builtin),
            (Op::Roll(_) | Op::Parameter(_), _) => return self.roll(to, node, node, Reading::Total, None),
            (Op::Field(_), _) if self.program.is_dice(self.instance, node) && kind.is_whole() => {
                return self.roll(to, node, node, Reading::Total, None);
            }
            (Op::Routine(routine), arguments) => {
                return self.call_with(node, *routine, arguments);
            }
            (Op::Make(record), _) => self.make(to, node, *record),
            (Op::List, _) if !self.uses.is_passing(node) && self.known_items(node).is_some() => {
                Instruction::Duplicate(to, self.looked_at(node))
            }
            (Op::Field(_), [owner]) if self.is_a_row(owner) => {
                Instruction::Cell { to, row: self.value(owner), field: self.field(node) }
            }
            (Op::Field(_), [owner]) => Instruction::Field { to, owner: self.value(owner), field: self.field(node) },
            (Op::Not, [operand]) => Instruction::Equal(to, self.value(operand), self.constant(0)),
            (Op::And | Op::Or, [left, right]) if self.is_harmless(right) => {
                let join = if node.op == Op::And { Instruction::And } else { Instruction::Or };
                join(to, self.value(left), self.value(right))
            }
            (Op::Item, [list @ Node { op: Op::Field(_), .. }, position])
                if self.is_at_hand(position) && self.kind(position).is_whole() && !self.is_a_row(&list.parts[0]) =>
            {
                Instruction::FieldItem {
                    to,
                    owner: self.value(&list.parts[0]),
                    field: self.field(list),
                    position: self.value(position),
                }
            }
            (Op::Item, [list, position]) => return self.item(to, node, list, position),
            (Op::Negate, [operand]) => Instruction::Subtract(to, self.constant(0), self.value(operand)),
            (Op::Arithmetic(_), [left, right]) if kind.item().is_some() => return self.joined(node, left, right),
            (Op::Arithmetic(operator), operands) => {
                let (left, right) = self.pair(operands);
                self.arithmetic_on(*operator, to, [(left, self.kind(&operands[0])), (right, self.kind(&operands[1]))])
            }
            (Op::Compare(comparison), operands) => {
                let (left, right) = self.compared(operands);
                comparison.answer(to, left, right)
            }
            (Op::List | Op::Range | Op::Each(_), _) => return self.list(node),
            _ => {
                let (no, done) = (self.label(), self.label());
                self.branch(node, false, no);
                self.set_number(to, 1);
                self.emit(Instruction::Jump(done.0));
                self.place(no);
                self.set_number(to, 0);
                self.place(done);
                return to;
            }
        };
        self.emit(instruction);
        to
    }

    /// Two registers that are equal if the values are.
    fn compared(&mut self, operands: &[Node]) -> (Register, Register) {
        let (left, right) = self.pair(operands);
        self.by_contents(self.kind(&operands[0]), left, right)
    }

    pub(super) fn by_contents(&mut self, kind: Type, left: Register, right: Register) -> (Register, Register) {
        if is_equal_only_to_itself(kind) {
            return (left, right);
        }
        let same = self.reserve(Type::Truth);
        self.emit(Instruction::OnList(ListOperation::Same, same, left, right));
        (same, self.constant(1))
    }

    /// Jumps if the test comes out as `when`.
    pub(super) fn branch(&mut self, test: &Node, when: bool, to: Label) {
        self.scoped(|this| match (&test.op, &test.parts[..], this.known(test)) {
            (.., Some(value)) => (0..u8::from((value != 0) == when)).for_each(|_| this.emit(Instruction::Jump(to.0))),
            (Op::Not, [inner], _) => this.branch(inner, !when, to),
            (Op::And | Op::Or, [left, right], _) => {
                let (settles, past) = (test.op == Op::Or, this.label());
                this.branch(left, settles, if settles == when { to } else { past });
                this.branch(right, when, to);
                this.place(past);
            }
            (Op::Compare(comparison), operands, _) => {
                let (left, right) = this.compared(operands);
                this.emit(if when { *comparison } else { comparison.opposite() }.jump(left, right, to));
            }
            (Op::Builtin(sought @ (Builtin::Any | Builtin::All)), [list], _) => {
                let (sought, past) = (*sought == Builtin::Any, this.label());
                this.seek(list, sought, if sought == when { to } else { past });
                if sought != when {
                    this.emit(Instruction::Jump(to.0));
                }
                this.place(past);
            }
            (Op::Field(_), [owner], _) if !this.is_a_row(owner) => {
                let owner = this.value(owner);
                this.span = test.span;
                this.emit(Instruction::JumpIfField { owner, field: this.field(test), when, to: to.0 });
            }
            (Op::In, [item, list], _) => {
                let item = this.copied(item);
                this.branch_if_in(item, list, when, to);
            }
            _ => {
                let value = this.value(test);
                this.jump_if_zero(value, !when, to);
            }
        });
    }

    pub(super) fn jump_if_zero(&mut self, value: Register, is_zero: bool, to: Label) {
        let zero = self.constant(0);
        self.emit(if is_zero { Comparison::Equal } else { Comparison::Unequal }.jump(value, zero, to));
    }

    pub(super) fn branch_if_in(&mut self, item: Register, list: &Node, when: bool, to: Label) {
        if list.op == Op::Range {
            let ((first, last), past) = (self.pair(&list.parts), self.label());
            self.emit(Comparison::Less.jump(item, first, if when { past } else { to }));
            self.emit(if when { Comparison::AtMost } else { Comparison::Greater }.jump(item, last, to));
            return self.place(past);
        }
        let (kind, list, found) = (self.item_kind(list), self.looked_at(list), self.reserve(Type::Number));
        self.emit(match is_equal_only_to_itself(kind) {
            true => Instruction::Count { to: found, list, comparison: Comparison::Equal, value: item },
            false => Instruction::OnList(ListOperation::IndexOf, found, list, item),
        });
        self.jump_if_zero(found, !when, to);
    }

    pub(super) fn is_a_row(&self, node: &Node) -> bool {
        matches!(self.kind(node), Type::Row(_))
    }

    /// Where a field is in its record or row.
    pub(super) fn field(&self, node: &Node) -> u16 {
        let Op::Field(name) = &node.op else { return 0 };
        let place = match self.kind(&node.parts[0]) {
            Type::Record(record) => {
                self.program.records[record].fields.iter().position(|field| field.name.text == name.text)
            }
            Type::Row(table) => self.program.tables[table].column(&name.text).map(|column| row::CELLS + column),
            _ => None,
        };
        place.unwrap_or(0) as u16
    }

    fn item(&mut self, to: Register, node: &Node, list: &Node, position: &Node) -> Register {
        let (rows, key) =
            if list.op == Op::List { (self.looked_at(list), self.value(position)) } else { self.pair(&node.parts) };
        let found = if self.kind(position) == Type::Word {
            self.find_named_row((rows, list), (key, position))
        } else {
            let key = self.as_a_position(key, position);
            self.emit(Instruction::Item(to, rows, key));
            to
        };
        if matches!(list.op, Op::Table(_)) {
            self.mark_row(self.kind(node), found);
        }
        found
    }

    fn make(&mut self, to: Register, node: &Node, record: usize) -> Instruction {
        let fields = &self.program.records[record].fields;
        let values: Vec<_> = fields.iter().map(|field| self.reserve(self.program.types.get(field.type_id))).collect();
        for part in &node.parts {
            let (Op::Given(field) | Op::Default(field)) = part.op else { continue };
            let (routine, default) = (fields[field].default, &self.program.routines[fields[field].default]);
            let written = &default.body.parts[0];
            if let [value] = &part.parts[..] {
                self.value_into(values[field], value);
            } else if written.all().all(|it| {
                matches!(it.op, Op::Number(_) | Op::Fraction(_) | Op::Truth(_) | Op::Word(_) | Op::None | Op::List)
            }) {
                // A default that is written out is not worth a call.
                let own = &self.program.instances[self.instance.calls[&(part.id, routine)].instance];
                let caller = (std::mem::replace(&mut self.instance, own), std::mem::take(&mut self.uses));
                self.value_into(values[field], written);
                (self.instance, self.uses) = caller;
            } else {
                let named = |local: &Local| fields.iter().position(|it| it.name.text == local.name.text);
                let earlier: Vec<_> =
                    default.locals[..default.arguments].iter().filter_map(named).map(|at| values[at]).collect();
                let result = self.call(part, routine, &earlier);
                self.set(values[field], result);
            }
        }
        Instruction::Construct {
            to,
            shape: self.shape(Type::Record(record)),
            first: values[0],
            count: values.len() as u16,
        }
    }

    /// Plain arguments are worked out right where the routine takes them, unless another call might use that place.
    pub(super) fn call_with(&mut self, node: &Node, routine: usize, arguments: &[Node]) -> Register {
        if arguments.iter().flat_map(Node::all).any(|it| matches!(it.op, Op::Routine(_) | Op::Default(_))) {
            let values = self.values(arguments);
            return self.call(node, routine, &values);
        }
        let passed = self.entries[&self.instance.calls[&(node.id, routine)].instance].passed.clone();
        let value = |(argument, &to): (&Node, &Register)| {
            if self.kind(argument).is_stored() {
                return self.value(argument);
            }
            self.value_into(to, argument);
            to
        };
        let values: Vec<_> = arguments.iter().zip(&passed).map(value).collect();
        self.call(node, routine, &values)
    }

    fn list(&mut self, node: &Node) -> Register {
        let list = self.fresh(node);
        if node.op == Op::List {
            for item in &node.parts {
                self.scoped(|this| {
                    let item = this.value(item);
                    this.emit(Instruction::Push { list, item });
                });
            }
        } else {
            self.gather_into(list, node);
        }
        list
    }

    /// `a + b` or `a * n`, of lists.
    fn joined(&mut self, node: &Node, left: &Node, right: &Node) -> Register {
        let (first, second) = self.pair(&node.parts);
        let list = self.fresh(node);
        let steps = match (self.kind(left).item(), self.kind(right).item()) {
            (Some(_), Some(_)) => [(ListOperation::Extend, first), (ListOperation::Extend, second)],
            (Some(_), None) => [(ListOperation::Extend, first), (ListOperation::Repeat, second)],
            (None, _) => [(ListOperation::Extend, second), (ListOperation::Repeat, first)],
        };
        steps.into_iter().for_each(|(operation, other)| self.emit(Instruction::OnList(operation, list, list, other)));
        list
    }
}
