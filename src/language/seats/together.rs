//! Checks `for me in everyone together:`. The seats take their turns in the block one after another, which is the same as
//! all at once if none can affect another. So the block, and all that it calls, may change only its own seat, its own
//! variables and metrics, and may read neither another seat nor a metric that it changes.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use super::Seats;
use crate::language::builtins::Returns;
use crate::language::program::Program;
use crate::language::source::{Diagnostic, Diagnostics, Span};
use crate::language::tree::{Block, Callee, Expr, Node, Slot, Statement, StatementKind};
use crate::language::types::{Type, TypeId};

/// What happens in the game's `together` blocks, which no other seat may be shown until the block ends.
#[derive(Default)]
pub struct Together {
    /// Where the choices that are made in them are named.
    pub choices: BTreeSet<Span>,
    /// The metrics that they change, as globals.
    pub metrics: BTreeSet<usize>,
    /// The parts of seats that they may change: each record with a field, and the alias classes of lists.
    pub fields: BTreeSet<(usize, usize)>,
    pub lists: BTreeSet<TypeId>,
}

/// An instance as a block comes to it.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Context {
    instance: usize,
    /// The variables that are the block's seat.
    selves: BTreeSet<Slot>,
    /// The variables that hold nothing which another seat can reach, and so may be changed through.
    own: BTreeSet<Slot>,
}

struct Checker<'a> {
    program: &'a Program,
    found: Together,
    /// By their places, as one line may be reached in many contexts.
    errors: BTreeMap<Span, Diagnostic>,
    /// The metrics that the current block changes, and those that it reads, with where.
    changed: BTreeSet<usize>,
    read: Vec<(usize, Span)>,
    worklist: Vec<Context>,
}

pub fn check(program: &Program, seats: &Seats, errors: &mut Diagnostics) -> Together {
    let (found, refused, changed, read, worklist) = Default::default();
    let mut checker = Checker { program, found, errors: refused, changed, read, worklist };
    for (at, instance) in program.instances.iter().enumerate() {
        for statement in instance.body.all_statements() {
            if let StatementKind::For { variable, is_together: true, body, .. } = &statement.kind {
                checker.block(at, *variable, body);
            }
        }
    }
    checker.errors.into_values().for_each(|error| errors.add(error));
    // A list or a record of a kind that no seat holds was made in the block, and goes with it.
    let parts = BTreeSet::from_iter(program.seat_fields().iter().flat_map(|it| program.parts_of(it.type_id)));
    let is_held =
        |record| record == seats.record || parts.iter().any(|&it| program.types.get(it) == Type::Record(record));
    checker.found.fields.retain(|&(record, _)| is_held(record));
    checker.found.lists.retain(|&class| parts.iter().any(|&it| program.types.alias_class(it) == class));
    checker.found
}

impl<'a> Checker<'a> {
    fn block(&mut self, instance: usize, seat: Slot, body: &'a Block) {
        body.statements.iter().for_each(|it| self.refuse_ways_out(it, false));
        self.code(Context { instance, selves: [seat].into(), own: [seat].into() }, body, Some(seat));
        let mut seen = HashSet::new();
        while let Some(context) = self.worklist.pop() {
            if seen.insert(context.clone()) {
                self.code(context.clone(), &self.program.instances[context.instance].body, None);
            }
        }
        let changed = std::mem::take(&mut self.changed);
        for (metric, span) in std::mem::take(&mut self.read).into_iter().filter(|(it, _)| changed.contains(it)) {
            let name = &self.program.globals[metric].name.text;
            self.refuse(
                span,
                &format!("read `{name}`, which the other seats change there"),
                "read it before the block",
            );
        }
        self.found.metrics.extend(changed);
    }

    fn refuse_ways_out(&mut self, statement: &Statement, is_in_a_loop: bool) {
        if matches!(statement.kind, StatementKind::Return(_))
            || (matches!(statement.kind, StatementKind::Break) && !is_in_a_loop)
        {
            self.refuse(statement.span, "be left before every seat has acted", "`continue` ends one seat's part");
        }
        let is_a_loop = matches!(statement.kind, StatementKind::While(_) | StatementKind::For { .. });
        for inner in Node::Statement(statement).children().into_iter().filter_map(Node::as_statement) {
            self.refuse_ways_out(inner, is_in_a_loop || is_a_loop);
        }
    }

    fn refuse(&mut self, span: Span, what: &str, help: &str) {
        self.errors.entry(span).or_insert(span.error(format!("a `together` block may not {what}")).help(help));
    }

    /// Checks the block itself, whose variable is `seat`, or else the body of a function that it calls.
    fn code(&mut self, mut context: Context, body: &'a Block, seat: Option<Slot>) {
        self.find_own_variables(&mut context, body);
        let mut written = HashSet::new();
        for node in body.nodes() {
            if let Some(statement) = node.as_statement() {
                let target = statement.as_assignment().map(|(target, ..)| target);
                written.extend(target.map(|it| it.id));
                self.statement(&context, statement);
                target.into_iter().for_each(|it| self.assignment(&context, it, statement.span, seat));
            }
            if let Some(list) = node.mutated_list() {
                self.found.lists.insert(self.program.types.alias_class(list.type_id));
                self.change_within(&context, list, node.span());
            }
            if let Some(expr) = node.as_expr().filter(|it| !written.contains(&it.id)) {
                self.reading(&context, expr);
            }
            node.callees().for_each(|callee| self.call(&context, node, callee));
        }
    }

    /// A variable is the block's own if every value that it is given is. So this goes on until no more drop out.
    fn find_own_variables(&self, context: &mut Context, body: &Block) {
        let mut values = Vec::new();
        for statement in body.all_statements() {
            let declared = if let StatementKind::Let { variable, value }
            | StatementKind::For { variable, source: value, .. } = &statement.kind
            {
                Some((*variable, Some(value)))
            } else {
                statement.as_choice().map(|choice| (choice.variable, choice.options.as_ref()))
            };
            context.own.extend(declared.map(|(variable, _)| variable));
            values.extend(declared.and_then(|(variable, value)| Some((variable, value?))));
            values.extend(
                statement
                    .as_assignment()
                    .and_then(|(it, operator, value)| Some((it.as_local().filter(|_| operator.is_none())?, value))),
            );
        }
        for each in body.all_exprs().filter_map(Expr::as_comprehension) {
            context.own.insert(each.variable);
            values.push((each.variable, &each.source));
        }
        context.selves.retain(|seat| values.iter().all(|(variable, _)| variable != seat));
        while let Some(&(variable, _)) =
            values.iter().find(|(it, value)| context.own.contains(it) && !self.is_own(context, value))
        {
            context.own.remove(&variable);
        }
    }

    /// Whether a value can hold no list or record that another seat can reach.
    fn is_own(&self, context: &Context, value: &Expr) -> bool {
        let is_new = value.as_builtin().is_some_and(|call| call.signature.returns == Returns::DeepCopy)
            || (value.as_comprehension().is_some() || value.as_list().is_some()) && !self.holds_objects(value.ty);
        if !value.ty.is_on_the_heap() || is_new {
            return true;
        }
        let may_give_a_global = |callee: &Callee| {
            let mut read = self.program.reach([callee.instance]).filter_map(|(_, node)| node.as_expr());
            read.any(|it| it.as_global().is_some() && it.ty.is_on_the_heap())
        };
        value.as_global().is_none()
            && value.as_local().is_none_or(|slot| context.own.contains(&slot))
            && !value.as_call().is_some_and(|call| may_give_a_global(&call.callee))
            && value.operands().into_iter().all(|it| self.is_own(context, it))
    }

    fn holds_objects(&self, list: Type) -> bool {
        list.item().is_some_and(|item| self.program.types.get(item).is_on_the_heap())
    }

    fn statement(&mut self, context: &Context, statement: &Statement) {
        if matches!(statement.kind, StatementKind::End { .. }) {
            self.refuse(statement.span, "end the trial", "test for the ending after the block");
        } else if let Some(choice) = statement.as_choice() {
            self.found.choices.insert(choice.name.span);
            if let Some(seat) = choice.by.as_ref().filter(|it| !is_self(context, it)) {
                self.refuse(seat.span, "ask another seat to choose", "write `by` with the block's own variable");
            }
        }
    }

    /// `seat` is the block's variable, if the assignment is directly in the block. Earlier variables are from outside it.
    fn assignment(&mut self, context: &Context, target: &Expr, span: Span, seat: Option<Slot>) {
        if let Some(global) = target.as_global().filter(|&it| self.program.globals[it].is_metric) {
            self.changed.insert(global);
        } else if let Some(field) = target.as_field() {
            let record = if let Type::Record(record) = field.owner.ty { Some(record) } else { None };
            self.found.fields.extend(record.map(|record| (record, field.index)));
            self.change_within(context, &field.owner, span);
        } else if target.as_global().is_some() || target.as_local().zip(seat).is_some_and(|(it, seat)| it <= seat) {
            self.refuse_change(target, span);
        }
    }

    /// Checks a change to a field or an item of `owner`.
    fn change_within(&mut self, context: &Context, owner: &Expr, span: Span) {
        let mut chain = std::iter::successors(Some(owner), |it| it.container());
        if chain.any(|it| self.program.is_a_seat(it.ty) && !is_self(context, it)) {
            let help = "keep what this seat does in a field of its own, and apply it to the others after the block";
            self.refuse(span, "change another seat", help);
        } else if !self.is_own(context, owner.root()) {
            self.refuse_change(owner.root(), span);
        }
    }

    fn refuse_change(&mut self, variable: &Expr, span: Span) {
        let what = format!("change `{}`, which the seats share", self.program.sources.quote(variable.span));
        self.refuse(span, &what, "keep what this seat does in a field of its own, and apply it after the block");
    }

    fn reading(&mut self, context: &Context, expr: &Expr) {
        self.read.extend(expr.as_global().map(|global| (global, expr.span)));
        let is_within_an_error =
            self.errors.keys().any(|it| it.file == expr.span.file && it.range().contains(&(expr.span.start as usize)));
        if expr.as_field().is_some_and(|it| self.program.is_a_seat(it.owner.ty) && !is_self(context, &it.owner))
            && !is_within_an_error
        {
            self.refuse(expr.span, "read another seat", "read it into a variable before the block");
        }
    }

    fn call(&mut self, context: &Context, node: Node<'_>, callee: &Callee) {
        let routine = &self.program.routines[self.program.instances[callee.instance].routine];
        // The ranking comes with an `end`, which is refused itself.
        if routine.name.is_generated() {
            return;
        }
        let written = node.as_expr().and_then(Expr::as_call).into_iter().flat_map(|call| &call.arguments);
        let written = written.map(|it| (is_self(context, it), self.is_own(context, it)));
        let captured = callee.captured.iter().map(|it| (context.selves.contains(it), context.own.contains(it)));
        let mut inner = Context { instance: callee.instance, selves: BTreeSet::new(), own: BTreeSet::new() };
        for (slot, (is_self, is_own)) in
            (0..routine.arguments).chain(routine.locals.len()..).zip(written.chain(captured))
        {
            inner.selves.extend(is_self.then_some(slot));
            inner.own.extend(is_own.then_some(slot));
        }
        self.worklist.push(inner);
    }
}

fn is_self(context: &Context, seat: &Expr) -> bool {
    seat.as_local().is_some_and(|slot| context.selves.contains(&slot))
}
