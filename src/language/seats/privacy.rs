//! Which seat can see each value: an information-flow analysis whose labels are [`Sight`]s.
//!
//! A private field, and the answer to a private choice, are in the sight of their seat alone. So is a variable that is
//! worked out from one, also by way of a test, and a roll or a draw that goes on to be stored in one. Open fields and
//! globals have no label, so storing a value there reveals it.
//!
//! A seat is known by the variable or the expression that names it. Within an instance the analysis is flow-insensitive.
//! It first summarises each instance in terms of its arguments, callees first. It then goes over them again, callers
//! first, with the labels of what is passed to them.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use crate::language::builtins::{Builtin, Effect, Parameter};
use crate::language::program::{Instance, MadeBy, Program};
use crate::language::secrets::{as_store, holds_its_operand};
use crate::language::source::{Diagnostic, Diagnostics, Span};
use crate::language::tree::{Callee, Choose, Expr, Node, NodeId, Slot, Statement, StatementKind};
use crate::language::types::TypeId;

/// Who can see a value. Joining two different seats gives `Nobody`.
#[derive(Clone, Debug, Default, PartialEq)]
enum Sight {
    #[default]
    Everyone,
    Only(Seat),
    Nobody,
}

/// A way of naming a seat. Two that are equal name the same seat, and two that differ may or may not.
#[derive(Clone, Debug, PartialEq)]
enum Seat {
    Variable(Slot),
    /// As in `everyone[2]`.
    Numbered(i64),
    /// Any other expression without effects, by its text. It may name another seat once something has changed.
    Written {
        text: String,
        reads_locals: bool,
    },
}

impl Sight {
    fn join(self, other: Self) -> Self {
        match (self, other) {
            (Self::Everyone, sight) | (sight, Self::Everyone) => sight,
            (one, other) if one == other => one,
            _ => Self::Nobody,
        }
    }

    fn includes(&self, chooser: &Self) -> bool {
        *self == Self::Everyone || (self == chooser && *self != Self::Nobody)
    }
}

/// The result for one instance.
#[derive(Clone, Default)]
pub struct Privacy {
    /// By variable.
    locals: Vec<Sight>,
    /// For each choice, and each call that can lead to one: the seat that chooses, or `Nobody` if that is not known.
    choosers: BTreeMap<NodeId, Sight>,
    /// Who can see all that each node itself reads, unless everyone can.
    reads: BTreeMap<NodeId, Sight>,
    /// For each choice, the same of each of its tactics.
    tactics: Vec<(NodeId, usize, Sight)>,
}

impl Privacy {
    /// Whether whoever chooses at this choice, or within this call, can see a variable.
    pub fn shows(&self, node: NodeId, variable: Slot) -> bool {
        self.choosers.get(&node).is_none_or(|chooser| {
            self.locals[variable].includes(chooser) || *chooser == Sight::Only(Seat::Variable(variable))
        })
    }

    /// Whether the seat that makes a choice can see all that an expression itself reads, leaving aside its operands.
    pub fn is_known_at(&self, choice: NodeId, expr: &Expr) -> bool {
        match (expr.as_local(), self.reads.get(&expr.id).zip(self.choosers.get(&choice))) {
            (Some(variable), _) => self.shows(choice, variable),
            (None, known) => known.is_none_or(|(sight, chooser)| sight.includes(chooser)),
        }
    }
}

/// What its callers need to know of an instance. Its seats are named by its arguments.
#[derive(Clone, Default)]
struct Summary {
    result: Sight,
    reads: Sight,
    chooser: Option<Sight>,
    rolls: bool,
    /// By variable: the private place that it is stored in, and what is put into it.
    stored_in: Vec<Sight>,
    filled_with: Vec<Sight>,
}

/// Returns each instance's privacy, and the alias classes of the open lists that a private item is removed from.
pub fn analyse(program: &Program) -> (Vec<Privacy>, BTreeSet<TypeId>) {
    let mut summaries = vec![Summary::default(); program.instances.len()];
    let mut entries = Vec::from_iter(program.instances.iter().map(|it| vec![Sight::Everyone; it.locals.len()]));
    for &at in &program.callees_first {
        summaries[at] = Flow::solved(program, at, &summaries, entries[at].clone()).summary();
    }
    let (mut privacies, mut picked_from) = (vec![Privacy::default(); summaries.len()], BTreeSet::new());
    for &at in program.callees_first.iter().rev() {
        let flow = Flow::solved(program, at, &summaries, std::mem::take(&mut entries[at]));
        for node in flow.instance.body.nodes() {
            node.callees().for_each(|callee| flow.pass_on(node, callee, &mut entries[callee.instance]));
            picked_from.extend(flow.picks_privately_from(node).map(|list| program.types.alias_class(list.type_id)));
        }
        privacies[at] = flow.privacy();
    }
    (privacies, picked_from)
}

/// Refuses each default and tactic that reads what its seat cannot see, and warns of options that give it away.
pub fn check(program: &Program, errors: &mut Diagnostics, warnings: &mut Diagnostics) {
    let (mut refused, mut given_away) = (BTreeMap::new(), BTreeSet::new());
    for Instance { routine, body, privacy, .. } in &program.instances {
        let mut default_of_take = None;
        for statement in body.all_statements() {
            if let StatementKind::Let { variable, value } = &statement.kind
                && program.routines[*routine].locals[*variable].made_by == MadeBy::DefaultOfTake
            {
                default_of_take = Some(value);
            }
            let Some(Choose { by: Some(seat), options, legal, default, tactics, .. }) = statement.as_choice() else {
                continue;
            };
            let error = |what, span| (span, secret_error(program, what, span, seat));
            let mut listing = options.iter().chain(legal).flat_map(Expr::walk);
            given_away.extend(listing.find(|it| !privacy.is_known_at(statement.id, it)).map(|it| it.span));
            let default = default_of_take.take().or(default.as_ref());
            let unknown = default.into_iter().flat_map(Expr::walk).find(|it| !privacy.is_known_at(statement.id, it));
            refused.extend(unknown.map(|it| error("`default`", it.span)));
            for (_, tactic, sight) in privacy.tactics.iter().filter(|it| it.0 == statement.id) {
                let span = program.tactics[tactics[*tactic].tactic].span;
                refused.extend((!sight.includes(&privacy.choosers[&statement.id])).then(|| error("this tactic", span)));
            }
        }
    }
    refused.into_values().for_each(|error| errors.add(error));
    for span in given_away.into_iter().filter(|span| span.file == 0) {
        let help = "a seat knows its legal options; for a blind pick, have it choose a number, or use `.draw()`";
        warnings.add(span.error("these options show the chooser something that is not its own to see").help(help));
    }
}

fn secret_error(program: &Program, what: &str, span: Span, seat: &Expr) -> Diagnostic {
    let seat = program.sources.quote(seat.span);
    span.error(format!("{what} goes by something private that `{seat}` may not be able to see")).help(format!(
        "a seat sees its own private fields, and what is worked out from those alone. Read them by the name that follows \
         `by`, as in `{seat}.hand`; or, to show a value to all, store it in an open field or a global"
    ))
}

/// The analysis of one instance.
struct Flow<'a> {
    program: &'a Program,
    instance: &'a Instance,
    summaries: &'a [Summary],
    /// By variable: who can see what flows into it, and the private place that it flows to.
    inflow: Vec<Sight>,
    stored_in: Vec<Sight>,
    /// By variable: whether it comes from the dice. Anything else could be worked out by all, so it is never concealed.
    is_random: Vec<bool>,
    result: Sight,
    /// The ids of the lists of which only the length is taken.
    measured: BTreeSet<NodeId>,
    /// The ids of the choices, and of the calls that can lead to one.
    choosing: BTreeSet<NodeId>,
    /// For each assignment to a variable: that variable, the statement's id, and that of the innermost loop around it.
    assignments: Vec<(Slot, NodeId, Option<NodeId>)>,
}

impl<'a> Flow<'a> {
    fn solved(program: &'a Program, at: usize, summaries: &'a [Summary], inflow: Vec<Sight>) -> Self {
        let instance = &program.instances[at];
        let chooses = |node: &Node<'_>| {
            node.as_statement().is_some_and(|it| it.as_choice().is_some())
                || node.callees().any(|callee| summaries[callee.instance].chooser.is_some())
        };
        let mut flow = Self {
            program,
            instance,
            summaries,
            stored_in: vec![Sight::Everyone; inflow.len()],
            is_random: vec![false; inflow.len()],
            inflow,
            result: Sight::Everyone,
            measured: instance
                .body
                .all_exprs()
                .filter_map(|it| Some(it.call_to(&[Builtin::Len])?.first().id))
                .collect(),
            choosing: instance.body.nodes().filter(chooses).map(Node::id).collect(),
            assignments: Vec::new(),
        };
        instance.body.statements.iter().for_each(|it| flow.find_assignments(it, None));
        flow.inflow = (0..).zip(&flow.inflow).map(|(slot, sight)| flow.kept_in(slot, sight.clone())).collect();
        loop {
            let before = (flow.inflow.clone(), flow.stored_in.clone(), flow.is_random.clone());
            instance.body.statements.iter().for_each(|it| flow.statement(it, &Sight::Everyone));
            if (&flow.inflow, &flow.stored_in, &flow.is_random) == (&before.0, &before.1, &before.2) {
                return flow;
            }
        }
    }

    fn find_assignments(&mut self, statement: &Statement, around: Option<NodeId>) {
        let variable = statement.as_assignment().and_then(|(target, ..)| target.as_local());
        self.assignments.extend(variable.map(|it| (it, statement.id, around)));
        let around = if is_a_loop(statement) { Some(statement.id) } else { around };
        for inner in Node::Statement(statement).children().into_iter().filter_map(Node::as_statement) {
            self.find_assignments(inner, around);
        }
    }

    /// `control` is who can see the tests that decide whether the statement is played.
    fn statement(&mut self, statement: &Statement, control: &Sight) {
        let node = Node::Statement(statement);
        node.operands().flat_map(Expr::walk).for_each(|expr| self.expr(expr, control));
        self.store(node, control);
        if let StatementKind::Let { variable, value } | StatementKind::For { variable, source: value, .. } =
            &statement.kind
        {
            self.bind(*variable, value);
        } else if let Some(Choose { is_private: true, by: Some(seat), variable, .. }) = statement.as_choice() {
            self.flow_into(*variable, self.seat(seat));
        } else if let Some(value) = statement.returned() {
            self.result = self.result.clone().join(self.value(value)).join(control.clone());
        }
        // Everyone sees how often a loop goes round if choices are made in it. In any other loop, a test within it may
        // decide that, by way of `break`.
        let tests = match is_a_loop(statement) {
            true if node.walk().any(|it| self.choosing.contains(&it.id())) => Vec::new(),
            true => node.walk().filter_map(Node::as_statement).flat_map(tests_of).collect(),
            false => tests_of(statement),
        };
        let control = tests.into_iter().fold(control.clone(), |all, test| all.join(self.value(test)));
        node.children().into_iter().filter_map(Node::as_statement).for_each(|it| self.statement(it, &control));
    }

    fn expr(&mut self, expr: &Expr, control: &Sight) {
        self.store(Node::Expr(expr), control);
        expr.shown_in.iter().for_each(|&slot| self.bind(slot, expr));
        expr.as_comprehension().into_iter().for_each(|each| self.bind(each.variable, &each.source));
        let Some(call) = expr.as_call() else { return };
        let (summary, seats) = (&self.summaries[call.callee.instance], self.passed(Node::Expr(expr), &call.callee));
        for (slot, argument) in call.arguments.iter().enumerate() {
            self.conceal(argument, &for_the_caller(&summary.stored_in[slot], &seats));
            if let Some(list) = argument.as_local().filter(|_| argument.ty.item().is_some()) {
                self.flow_into(list, for_the_caller(&summary.filled_with[slot], &seats));
            }
        }
    }

    fn bind(&mut self, variable: Slot, value: &Expr) {
        self.flow_into(variable, self.value(value));
        self.is_random[variable] |= self.is_random(value);
        self.conceal(value, &self.stored_in[variable].clone());
    }

    /// Follows an assignment, or a change to a list.
    fn store(&mut self, node: Node<'_>, control: &Sight) {
        let stored = as_store(node);
        let Some(place) = stored.map(|(place, _)| place).or(node.mutated_list()) else { return };
        // Adding a prize to a private total leaves the prize in the open.
        let is_a_sum = node.as_statement().and_then(Statement::as_assignment).is_some_and(|it| it.1.is_some());
        let as_it_is = stored.map(|(_, value)| value).filter(|_| !is_a_sum || place.ty.item().is_some());
        let is_in_a_field = std::iter::successors(Some(place), |it| it.container()).any(|it| it.as_field().is_some());
        if let Some(seat) = self.program.private_owner_in(place) {
            as_it_is.into_iter().for_each(|value| self.conceal(value, &self.seat(seat)));
        } else if let Some(variable) = place.root().as_local().filter(|_| !is_in_a_field) {
            self.flow_into(variable, node.operands().fold(control.clone(), |all, it| all.join(self.value(it))));
            self.is_random[variable] |= node.operands().any(|it| self.is_random(it));
            as_it_is.into_iter().for_each(|value| self.conceal(value, &self.stored_in[variable].clone()));
        }
    }

    fn flow_into(&mut self, variable: Slot, sight: Sight) {
        self.inflow[variable] = self.inflow[variable].clone().join(self.kept_in(variable, sight));
    }

    /// Records that a value goes into a place that only `sight` can see, and so do the variables that it holds.
    fn conceal(&mut self, value: &Expr, sight: &Sight) {
        if let Some(variable) = value.as_local() {
            self.stored_in[variable] = self.stored_in[variable].clone().join(self.kept_in(variable, sight.clone()));
        }
        let is_an_item = value.as_index().is_some();
        for (position, operand) in value.operands().into_iter().enumerate().filter(|_| *sight != Sight::Everyone) {
            if holds_its_operand(value, position) || (is_an_item && position == 0) {
                self.conceal(operand, sight);
            }
        }
    }

    /// The label that a variable can keep. Its seat's name must mean the same seat for as long as that matters.
    fn kept_in(&self, variable: Slot, sight: Sight) -> Sight {
        let scope = self.scope(variable);
        let is_stale = |seat: Slot| {
            let is_changed_too_soon = |&(changed, at, around): &(Slot, NodeId, Option<NodeId>)| {
                let goes_round = around.is_some_and(|it| scope.contains(&it));
                changed == seat
                    && scope.contains(&at)
                    && (goes_round || self.choosing.range(at..scope.end).next().is_some())
            };
            let of_the_seat = self.scope(seat);
            of_the_seat.start > scope.start
                || of_the_seat.end < scope.end
                || self.assignments.iter().any(is_changed_too_soon)
        };
        match sight {
            Sight::Only(Seat::Variable(seat)) if is_stale(seat) => Sight::Nobody,
            Sight::Only(Seat::Written { .. }) => Sight::Nobody,
            lasting @ (Sight::Everyone | Sight::Only(_) | Sight::Nobody) => lasting,
        }
    }

    /// An argument, and a variable that is inherited for a tactic, are in scope throughout.
    fn scope(&self, variable: Slot) -> Range<NodeId> {
        let routine = &self.program.routines[self.instance.routine];
        routine
            .locals
            .get(variable)
            .filter(|_| variable >= routine.arguments)
            .map_or(0..NodeId::MAX, |it| it.scope.clone())
    }

    fn is_random(&self, value: &Expr) -> bool {
        value.walk().any(|it| {
            it.rolls()
                || it.as_local().is_some_and(|slot| self.is_random[slot])
                || it.as_call().is_some_and(|call| self.summaries[call.callee.instance].rolls)
        })
    }

    fn variable(&self, slot: Slot) -> Sight {
        self.inflow[slot].clone().join(if self.is_random[slot] {
            self.stored_in[slot].clone()
        } else {
            Sight::Everyone
        })
    }

    /// The sight of the seat that this expression names.
    fn seat(&self, seat: &Expr) -> Sight {
        let is_the_list = |list: &Expr| list.as_global() == self.program.seats.as_ref().map(|it| it.list);
        let number = seat.as_index().filter(|(list, _)| is_the_list(list)).and_then(|(_, it)| it.number());
        if let Some(variable) = seat.as_local() {
            Sight::Only(Seat::Variable(variable))
        } else if let Some(number) = number {
            Sight::Only(Seat::Numbered(number))
        } else if seat.walk().all(Expr::is_repeatable) && !self.is_rolled(seat) {
            let text = self.program.sources.text(seat.span).split_whitespace().collect();
            Sight::Only(Seat::Written { text, reads_locals: seat.walk().any(|it| it.as_local().is_some()) })
        } else {
            Sight::Nobody
        }
    }

    fn is_rolled(&self, value: &Expr) -> bool {
        value.walk().filter_map(Expr::as_call).any(|call| self.summaries[call.callee.instance].rolls)
    }

    fn value(&self, value: &Expr) -> Sight {
        value.walk().map(|it| self.own(it, |summary| &summary.result)).fold(Sight::Everyone, Sight::join)
    }

    /// What an expression adds to the labels of its operands. `of_a_call` picks that from a callee's summary.
    fn own(&self, expr: &Expr, of_a_call: fn(&Summary) -> &Sight) -> Sight {
        if let Some(variable) = expr.as_local() {
            self.variable(variable)
        } else if let Some(call) = expr.as_call() {
            for_the_caller(
                of_a_call(&self.summaries[call.callee.instance]),
                &self.passed(Node::Expr(expr), &call.callee),
            )
        } else {
            let owner = self.program.private_owner(expr).filter(|_| !self.measured.contains(&expr.id));
            owner.map_or(Sight::Everyone, |seat| self.seat(seat))
        }
    }

    fn passed(&self, node: Node<'_>, callee: &Callee) -> Vec<Passed> {
        let routine = &self.program.routines[self.program.instances[callee.instance].routine];
        let written = node.as_expr().and_then(Expr::as_call).into_iter().flat_map(|call| &call.arguments);
        let written = written.map(|it| if self.program.is_a_seat(it.ty) { self.seat(it) } else { Sight::Nobody });
        let captured = callee.captured.iter().map(|&slot| Sight::Only(Seat::Variable(slot)));
        let slots = (0..routine.arguments).chain(routine.locals.len()..);
        slots.zip(written.chain(captured)).map(|(slot, seat)| Passed { slot, seat }).collect()
    }

    /// Joins the labels of what a node passes to a callee into that callee's `entry`.
    fn pass_on(&self, node: Node<'_>, callee: &Callee, entry: &mut [Sight]) {
        let passed = self.passed(node, callee);
        for (Passed { slot, .. }, sight) in passed.iter().zip(self.sights_passed(node, callee)) {
            let sight = match passed.iter().find(|it| it.seat == sight && matches!(sight, Sight::Only(_))) {
                Some(seat) => Sight::Only(Seat::Variable(seat.slot)),
                None if matches!(sight, Sight::Everyone | Sight::Only(Seat::Numbered(_))) => sight,
                None => Sight::Nobody,
            };
            entry[*slot] = entry[*slot].clone().join(sight);
        }
    }

    fn sights_passed(&self, node: Node<'_>, callee: &Callee) -> Vec<Sight> {
        let written = node.as_expr().and_then(Expr::as_call).into_iter().flat_map(|call| &call.arguments);
        written.map(|it| self.value(it)).chain(callee.captured.iter().map(|&slot| self.variable(slot))).collect()
    }

    /// The list, if this node removes from an open one an item that not everyone can see.
    fn picks_privately_from<'e>(&self, node: Node<'e>) -> Option<&'e Expr> {
        let call = node.as_expr()?.as_builtin().filter(|call| call.has(Effect::Mutates))?;
        let (list, item) = (call.first(), call.argument_for(Parameter::Sought)?);
        (self.value(item) != Sight::Everyone && self.value(list) == Sight::Everyone).then_some(list)
    }

    fn chooser_at(&self, node: Node<'_>) -> Option<Sight> {
        if let Some(choice) = node.as_statement().and_then(Statement::as_choice) {
            return choice.by.as_ref().map(|seat| self.seat(seat));
        }
        let callee = &node.as_expr()?.as_call()?.callee;
        Some(for_the_caller(self.summaries[callee.instance].chooser.as_ref()?, &self.passed(node, callee)))
    }

    fn summary(self) -> Summary {
        let body = &self.instance.body;
        let changes_nothing = self.choosing.is_empty()
            && body.all_statements().filter_map(Statement::as_assignment).all(|(it, ..)| it.as_local().is_some());
        let for_callers = |sight: Sight| match sight {
            Sight::Only(Seat::Variable(seat))
                if self.scope(seat).end < NodeId::MAX || self.assignments.iter().any(|it| it.0 == seat) =>
            {
                Sight::Nobody
            }
            Sight::Only(Seat::Written { reads_locals, .. }) if reads_locals || !changes_nothing => Sight::Nobody,
            lasting @ (Sight::Everyone | Sight::Only(_) | Sight::Nobody) => lasting,
        };
        let reads = body.all_exprs().filter(|it| it.as_local().is_none()).map(|it| self.own(it, |it| &it.reads));
        Summary {
            result: for_callers(self.result.clone()),
            reads: for_callers(reads.fold(Sight::Everyone, Sight::join)),
            chooser: body.nodes().filter_map(|it| self.chooser_at(it)).reduce(Sight::join).map(for_callers),
            rolls: body
                .all_exprs()
                .any(|it| it.rolls() || it.as_call().is_some_and(|it| self.summaries[it.callee.instance].rolls)),
            stored_in: self.stored_in.iter().cloned().map(for_callers).collect(),
            filled_with: self.inflow.iter().cloned().map(for_callers).collect(),
        }
    }

    fn privacy(self) -> Privacy {
        let (body, mut tactics) = (&self.instance.body, Vec::new());
        for (node, choice) in body.nodes().filter_map(|it| Some((it, it.as_statement()?.as_choice()?))) {
            let chooser = self.chooser_at(node);
            for (number, tactic) in choice.tactics.iter().enumerate() {
                for callee in tactic.when.iter().chain([&tactic.preferred]) {
                    let reads = for_the_caller(&self.summaries[callee.instance].reads, &self.passed(node, callee));
                    let named = callee.captured.iter().filter(|&&it| chooser != Some(Sight::Only(Seat::Variable(it))));
                    tactics.push((node.id(), number, named.map(|&it| self.variable(it)).fold(reads, Sight::join)));
                }
            }
        }
        let reads = body.all_exprs().map(|it| (it.id, self.own(it, |summary| &summary.reads)));
        Privacy {
            locals: (0..self.inflow.len()).map(|slot| self.variable(slot)).collect(),
            choosers: body.nodes().filter_map(|node| Some((node.id(), self.chooser_at(node)?))).collect(),
            reads: reads.filter(|(_, sight)| *sight != Sight::Everyone).collect(),
            tactics,
        }
    }
}

/// A value that a call passes: the callee's variable for it, and the seat that it names in the caller, if it names one.
struct Passed {
    slot: Slot,
    seat: Sight,
}

/// Translates a label of a callee's summary into the caller's terms.
fn for_the_caller(sight: &Sight, passed: &[Passed]) -> Sight {
    let Sight::Only(Seat::Variable(seat)) = sight else { return sight.clone() };
    passed.iter().find(|it| it.slot == *seat).map_or(Sight::Nobody, |it| it.seat.clone())
}

fn is_a_loop(statement: &Statement) -> bool {
    matches!(statement.kind, StatementKind::While(_) | StatementKind::For { .. })
}

/// The expressions that decide which of a statement's blocks are played, and how often.
fn tests_of(statement: &Statement) -> Vec<&Expr> {
    let branches =
        is_a_loop(statement) || matches!(statement.kind, StatementKind::If { .. } | StatementKind::Match { .. });
    Node::Statement(statement).operands().filter(|_| branches).collect()
}
