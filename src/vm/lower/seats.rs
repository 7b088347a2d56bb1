//! Lowers what is particular to a game with seats: whose choice it is, what that seat sees, and what it remembers.
//!
//! An agent that learns is shown the seats in the order in which they sit from the chooser on, so that one policy serves
//! them all. That *view* is a copy of each field, made just before the choice. No other seat's secret is copied.

use super::choices::Listed;
use super::{Label, Lowering};
use crate::language::seats::Seats;
use crate::language::tree::{Block, Choose, Comparison, Expr, Node, Slot, Statement};
use crate::language::types::{Type, TypeId};
use crate::vm::bytecode::{Agent, Instruction, ListOperation, Member, Purpose, Register, Variable};

/// The registers that have the choosing seat's record, and its number from 1.
#[derive(Clone, Copy)]
pub(super) struct Chooser {
    seat: Register,
    number: Register,
}

impl<'a> Lowering<'a> {
    fn seats(&self) -> &'a Seats {
        self.program.seats.as_ref().expect("the checker refuses this in a game without seats")
    }

    fn type_of_a_number(&self) -> TypeId {
        self.program.globals[self.seats().chooser].type_id
    }

    fn member(&self, field: usize) -> Member {
        Member::new(self.seats().record, field)
    }

    /// The position of a record among the seats, or 0.
    fn number_of(&mut self, seat: Register) -> Register {
        let number = self.temporary(Type::Number);
        self.emit(Instruction::OnList(ListOperation::IndexOf, number, self.globals[self.seats().list], seat));
        number
    }

    /// Evaluates the choice's `by`.
    pub(super) fn chooser(&mut self, choice: &Choose) -> Option<Chooser> {
        let by = choice.by.as_ref()?;
        let seat = self.private_value(by);
        let (number, is_a_seat) = (self.number_of(seat), self.label());
        self.jump_if_register(number, true, is_a_seat);
        let [named, list] =
            [by.span, self.program.globals[self.seats().list].name.span].map(|it| self.program.sources.quote(it));
        self.fail(&format!("`{named}` is not one of the seats in `{list}`, so it cannot choose"), &[by]);
        self.place(is_a_seat);
        Some(Chooser { seat, number })
    }

    pub(super) fn is_simultaneous(&self, choice: &Choose) -> bool {
        self.program.seats.iter().any(|seats| seats.together.choices.contains(&choice.name.span))
    }

    /// Lowers the decision once or, if only some seats have the fixed agent, once for them and once for the others.
    pub(super) fn for_each_agent(&mut self, chooser: Option<Chooser>, decide: impl Fn(&mut Self, Agent)) {
        let other = self.inputs.seats.iter().copied().filter(|agent| *agent != Agent::Fixed).max();
        let Some((Chooser { number, .. }, other)) =
            chooser.zip(other).filter(|_| self.inputs.seats.contains(&Agent::Fixed))
        else {
            return decide(self, self.inputs.player);
        };
        let (fixed, done) = (self.label(), self.label());
        for (seat, _) in (1..).zip(&self.inputs.seats).filter(|(_, agent)| **agent == Agent::Fixed) {
            let seat = self.constant(seat);
            self.emit(Comparison::Equal.jump(number, seat, fixed));
        }
        self.scoped(|this| decide(this, other));
        self.jump(done);
        self.place(fixed);
        self.scoped(|this| decide(this, Agent::Fixed));
        self.place(done);
    }

    /// Jumps if the chooser is a seat that does not follow this tactic.
    pub(super) fn jump_unless_followed(&mut self, chooser: Chooser, tactic: usize, to: Label) {
        let inputs = self.inputs;
        for seat in (0..inputs.seats.len()).filter(|&seat| !inputs.follows(seat, tactic)) {
            let seat = self.constant(seat as i64 + 1);
            self.emit(Comparison::Equal.jump(chooser.number, seat, to));
        }
    }

    /// Says who is choosing, and returns the variables of that seat's view.
    pub(super) fn view_from(&mut self, chooser: Chooser) -> Vec<Variable> {
        let (seats, mut view) = (self.seats(), Vec::new());
        self.set(self.globals[seats.chooser], chooser.number);
        if !self.inputs.have_a_learner() {
            return view;
        }
        let mut show = |name: String, register, type_id| {
            view.push(Variable { name, register, type_id, is_hidden: false, is_a_copy: true });
        };
        if seats.are_numbered {
            show("own number".to_owned(), chooser.number, self.type_of_a_number());
        }
        for distance in 0..self.inputs.seats.len() {
            let owner = if distance == 0 { chooser.seat } else { self.rival(chooser, distance) };
            for (at, field) in self.program.seat_fields().iter().enumerate() {
                let (kind, is_open) = (self.program.types.get(field.type_id), distance == 0 || !field.is_private);
                if !is_open && kind.item().is_none() {
                    continue;
                }
                let (name, value) = (format!("{} at {distance}", field.name.text), self.temporary(kind));
                self.emit(Instruction::Field { to: value, owner, field: self.member(at) });
                if is_open {
                    show(name, value, field.type_id);
                } else {
                    let size = self.temporary(Type::Number);
                    self.emit(Instruction::Len(size, value));
                    show(name, size, self.type_of_a_number());
                }
            }
        }
        view
    }

    /// The seat that is so far round the table from the chooser, as the chooser sees it.
    fn rival(&mut self, Chooser { number, .. }: Chooser, distance: usize) -> Register {
        let (position, rival) = (self.temporary(Type::Number), self.temporary(Type::Record(self.seats().record)));
        let [before, count, one] = [distance - 1, self.inputs.seats.len(), 1].map(|it| self.constant(it as i64));
        self.emit(Instruction::Add(position, number, before));
        self.emit(Instruction::Remainder(position, position, count));
        self.emit(Instruction::Add(position, position, one));
        self.emit(Instruction::Item(rival, self.globals[self.seats().as_seen], position));
        rival
    }

    /// Shifts the answer into the fields in which the chooser's latest answers are kept. A seat is kept as its number.
    pub(super) fn remember(&mut self, Listed { choice, option, chosen, chooser, .. }: Listed<'_>) {
        let Some(Chooser { seat: owner, .. }) = chooser.filter(|_| self.inputs.have_a_learner()) else { return };
        let (kind, fields) = (self.program.types.get(option), self.program.memory_of(choice));
        let answer = if self.program.is_a_seat(kind) { self.number_of(chosen) } else { chosen };
        let Some(&latest) = fields.first().filter(|_| answer != chosen || !kind.is_on_the_heap()) else { return };
        let moved = self.temporary(Type::Number);
        for &[later, earlier] in fields.array_windows().rev() {
            self.emit(Instruction::Field { to: moved, owner, field: self.member(later) });
            self.emit(Instruction::SetField { owner, field: self.member(earlier), from: moved });
        }
        self.emit(Instruction::SetField { owner, field: self.member(latest), from: answer });
    }

    /// Until the block ends, each seat sees its rivals as they were when it began.
    pub(super) fn together(&mut self, variable: Slot, source: &Expr, body: &Block) {
        let (seats, instances) = (self.seats(), &self.program.instances);
        let chooses = |node: Node<'_>| {
            node.as_statement().is_some_and(|it| it.as_choice().is_some())
                || node.callees().any(|callee| instances[callee.instance].effects.chooses.is_some())
        };
        if !self.inputs.have_a_learner() || !body.nodes().any(chooses) {
            return self.for_loop(variable, source, body);
        }
        let (list, as_seen) = (self.globals[seats.list], self.globals[seats.as_seen]);
        self.emit(Instruction::OnList(ListOperation::Copy, as_seen, list, list));
        self.for_loop(variable, source, body);
        self.set(as_seen, list);
    }

    pub(super) fn narrate_choice_by(&mut self, Chooser { number, .. }: Chooser, choice: &Choose) {
        let manner = match (choice.is_private, self.is_simultaneous(choice)) {
            (true, _) => " in private",
            (false, true) => " at the same time as the others",
            (false, false) => "",
        };
        let answer = (self.locals[choice.variable], self.instance.locals[choice.variable]);
        self.narrate_of_a_seat(["Seat ", &format!(" chooses {}{manner}: ", choice.name.text)], number, answer);
    }

    /// In a replay, tells the new value of a private field that a statement has changed.
    pub(super) fn narrate_private_change(&mut self, statement: &Statement) {
        let node = Node::Statement(statement);
        let place = statement.as_assignment().map(|(target, ..)| target);
        let place = place.or_else(|| node.operands().find_map(|it| Node::Expr(it).mutated_list()));
        let is_simple = node.children().iter().all(|it| it.as_expr().is_some()) && self.purpose == Purpose::Narrate;
        let field = place.filter(|_| is_simple).and_then(|it| self.program.private_field_in(it));
        let can_be_read_again = |field: &&Expr| {
            field.walk().all(|it| it.is_a_variable() || it.number().is_some() || it.container().is_some())
        };
        let Some((whole, field)) = field.filter(can_be_read_again).and_then(|it| Some((it, it.as_field()?))) else {
            return;
        };
        let (owner, value) = (self.value(&field.owner), self.value(whole));
        let (number, done) = (self.number_of(owner), self.label());
        self.jump_if_register(number, false, done);
        self.narrate_of_a_seat(
            ["Only seat ", &format!(" sees its {}: ", field.name.text)],
            number,
            (value, whole.type_id),
        );
        self.place(done);
    }

    fn narrate_of_a_seat(&mut self, [before, after]: [&str; 2], number: Register, value: (Register, TypeId)) {
        if self.purpose == Purpose::Narrate {
            let values = vec![(number, self.type_of_a_number()), value];
            let template = self.template(vec![before.to_owned(), after.to_owned(), String::new()], values);
            self.emit(Instruction::SayDetail(template));
        }
    }
}
