//! Finds where secrets come from: the lists that a hidden value is drawn out of, which must then lie face down, and the
//! choices whose answers are kept secret, which get a warning.
//!
//! It is a backward taint analysis from each hidden variable. It is flow-insensitive, and iterates to a fixed point.

use std::collections::{BTreeSet, HashSet};

use super::as_store;
use crate::language::builtins::{Effect, Parameter, Returns};
use crate::language::program::Program;
use crate::language::source::Span;
use crate::language::tree::{Expr, ExprKind, Node, Slot, Statement, StatementKind};
use crate::language::types::TypeId;

#[derive(Default)]
pub struct Sources {
    /// The alias classes of the lists that a secret is taken out of.
    pub lists: BTreeSet<TypeId>,
    /// The names of the choices whose answers go into a hidden place.
    pub choices: BTreeSet<Span>,
}

/// Where the secrets are kept.
#[derive(Clone, Copy, PartialEq)]
pub enum Places {
    /// In hidden variables.
    Hidden,
    /// In the private fields of seats.
    Private,
}

/// Iterates over the whole program until it finds nothing new.
pub fn sources_of_secrets(program: &Program, places: Places) -> Sources {
    let (locals, results, sources) = Default::default();
    let mut flow = Flow { program, places, locals, results, sources };
    loop {
        let known = flow.locals.len() + flow.results.len();
        for (number, instance) in program.instances.iter().enumerate() {
            instance.body.nodes().for_each(|node| flow.transfer(number, node));
        }
        if flow.locals.len() + flow.results.len() == known {
            return flow.sources;
        }
    }
}

/// In its methods, `instance` is the number of the instance that a node or a variable belongs to.
struct Flow<'a> {
    program: &'a Program,
    places: Places,
    /// The variables whose values go on into a hidden place.
    locals: HashSet<(usize, Slot)>,
    /// The instances whose return values go on into a hidden place.
    results: HashSet<usize>,
    sources: Sources,
}

impl Flow<'_> {
    fn variable_flows_to_a_secret(&self, instance: usize, slot: Slot) -> bool {
        self.program.instances[instance].is_hidden[slot] || self.locals.contains(&(instance, slot))
    }

    /// Whether this variable, or this field or item of one, is hidden or goes on into something that is.
    fn flows_to_a_secret(&self, instance: usize, place: &Expr) -> bool {
        place.root().as_local().is_some_and(|slot| self.variable_flows_to_a_secret(instance, slot))
            || self.program.names_a_secret(&self.program.instances[instance], place.root())
            || (self.places == Places::Private && self.program.private_owner_in(place).is_some())
    }

    /// If this node puts a value into a hidden place, follows that value back.
    fn transfer(&mut self, instance: usize, node: Node<'_>) {
        if let Some((_, value)) = as_store(node).filter(|(place, _)| self.flows_to_a_secret(instance, place)) {
            self.follow(instance, value, true);
        }
        match node {
            Node::Statement(statement) => self.transfer_statement(instance, statement),
            Node::Expr(expr) => self.transfer_expr(instance, expr),
        }
    }

    fn transfer_statement(&mut self, instance: usize, statement: &Statement) {
        if let StatementKind::Let { variable, value } = &statement.kind
            && self.variable_flows_to_a_secret(instance, *variable)
        {
            self.follow(instance, value, true);
        } else if let StatementKind::For { variable, source, .. } = &statement.kind
            && self.variable_flows_to_a_secret(instance, *variable)
        {
            // Looping over an open list takes nothing out of it.
            self.follow(instance, source, false);
        } else if let Some(value) = statement.returned().filter(|_| self.results.contains(&instance)) {
            self.follow(instance, value, true);
        }
    }

    fn transfer_expr(&mut self, instance: usize, expr: &Expr) {
        if let Some(call) = expr.as_call() {
            for (slot, argument) in call.arguments.iter().enumerate() {
                if self.variable_flows_to_a_secret(call.callee.instance, slot) {
                    // A parameter that is only hidden, because its argument is, stores nothing.
                    self.follow(instance, argument, self.locals.contains(&(call.callee.instance, slot)));
                }
            }
        } else if let (ExprKind::Construct { record, fields }, Places::Private) = (&expr.kind, self.places) {
            let declared = &self.program.records[*record].fields;
            fields
                .iter()
                .filter(|(at, _)| declared[*at].is_private)
                .for_each(|(_, it)| self.follow(instance, it, true));
        } else if let Some(call) =
            expr.as_builtin().filter(|it| it.has(Effect::Mutates) && self.places == Places::Hidden)
            && call
                .argument_for(Parameter::Sought)
                .is_some_and(|item| item.walk().any(|it| self.flows_to_a_secret(instance, it)))
        {
            self.mark_face_down(instance, call.first());
        }
    }

    /// `is_stored` says that the value goes into the hidden place as it is, and is not just used to work something out.
    fn follow(&mut self, instance: usize, value: &Expr, is_stored: bool) {
        self.results.extend(value.as_call().map(|call| call.callee.instance));
        if let Some(call) =
            value.as_builtin().filter(|it| it.has(Effect::Mutates) && it.signature.returns != Returns::Nothing)
        {
            self.mark_face_down(instance, call.first());
        } else if let Some(slot) = value.as_local().filter(|_| is_stored) {
            let mut choices = self.program.instances[instance].body.all_statements().filter_map(Statement::as_choice);
            match choices.find(|choice| choice.variable == slot) {
                // A choice is a source in its own right: its options are not secret, so the search stops here.
                Some(choice) => self.sources.choices.insert(choice.name.span),
                None => self.locals.insert((instance, slot)),
            };
        }
        for (position, operand) in value.operands().into_iter().enumerate() {
            self.follow(instance, operand, is_stored && holds_its_operand(value, position));
        }
    }

    /// Records a list as a source, unless it is hidden or private itself.
    fn mark_face_down(&mut self, instance: usize, list: &Expr) {
        let program = self.program;
        if !program.names_a_secret(&program.instances[instance], list) && program.private_owner_in(list).is_none() {
            self.sources.lists.insert(self.program.types.alias_class(list.type_id));
        }
    }
}

/// Whether the value of an expression is, or contains, that of its operand at this position.
pub fn holds_its_operand(expr: &Expr, position: usize) -> bool {
    if let Some(call) = expr.as_builtin() {
        let has_its_items =
            matches!(call.signature.returns, Returns::DeepCopy | Returns::ListOfItems | Returns::DeckOfItems);
        return has_its_items && position == 0 || call.signature.parameter(position) == Parameter::Branch;
    }
    let joins_lists = matches!(expr.kind, ExprKind::Arithmetic { .. }) && expr.ty.item().is_some();
    joins_lists || matches!(expr.kind, ExprKind::List(_) | ExprKind::Construct { .. })
}
