//! Forward taint propagation: from each secret to all that is worked out from it.
//!
//! It is context-sensitive by cloning: a function gets an instance of its own for each mix of open and hidden arguments.

use std::collections::{BTreeSet, HashMap};

use super::as_store;
use crate::language::program::{Instance, Program};
use crate::language::source::Span;
use crate::language::tree::{Call, Callee, Expr, ExprKind, Node, NodeMut, Slot, Statement, StatementKind};

/// Gives the instances, with their hidden locals marked and their calls pointed at the right clones, and the places that
/// reveal a secret. The first instances are those of `as_typed`.
pub fn specialise(program: &Program, as_typed: &[Instance]) -> (Vec<Instance>, BTreeSet<Span>) {
    let mut clones = Clones {
        program,
        as_typed,
        instances: as_typed.to_vec(),
        by_entry: (0..).zip(as_typed).map(|(at, it)| ((at, it.is_hidden.clone()), at)).collect(),
        originals: (0..as_typed.len()).collect(),
        returns_a_secret: vec![None; as_typed.len()],
        reveals: BTreeSet::new(),
    };
    // Calls may nest deeper than the stack would allow, so an instance goes back on the worklist until its callees are done.
    let mut worklist: Vec<usize> = (0..as_typed.len()).collect();
    while let Some(at) = worklist.pop() {
        if clones.returns_a_secret[at].is_some() {
            continue;
        }
        let mut body = as_typed[clones.originals[at]].body.clone();
        let mut visitor = Visitor {
            clones: &mut clones,
            at,
            unfinished: Vec::new(),
            returns_a_secret: false,
            is_under_a_secret: false,
        };
        body.statements.iter_mut().for_each(|statement| visitor.statement(statement));
        let Visitor { unfinished, returns_a_secret, .. } = visitor;
        if unfinished.is_empty() {
            (clones.instances[at].body, clones.returns_a_secret[at]) = (body, Some(returns_a_secret));
        } else {
            worklist.extend([at].into_iter().chain(unfinished));
        }
    }
    (clones.instances, clones.reveals)
}

struct Clones<'a> {
    program: &'a Program,
    as_typed: &'a [Instance],
    instances: Vec<Instance>,
    /// By the instance as it was typed, and its hidden locals on entry.
    by_entry: HashMap<(usize, Vec<bool>), usize>,
    /// By instance: the one that it is a clone of.
    originals: Vec<usize>,
    /// By instance, once it is known.
    returns_a_secret: Vec<Option<bool>>,
    reveals: BTreeSet<Span>,
}

impl Clones<'_> {
    /// The clone of an instance for which of the values passed to it are hidden.
    fn clone_for(&mut self, original: usize, passed: impl Iterator<Item = bool>) -> usize {
        let (instance, next) = (&self.as_typed[original], self.instances.len());
        let (routine, mut is_hidden) = (&self.program.routines[instance.routine], instance.is_hidden.clone());
        (0..routine.arguments).chain(routine.locals.len()..).zip(passed).for_each(|(slot, it)| is_hidden[slot] = it);
        let clone = *self.by_entry.entry((original, is_hidden.clone())).or_insert(next);
        if clone == next {
            self.instances.push(Instance { is_hidden, ..instance.clone() });
            self.originals.push(original);
            self.returns_a_secret.push(None);
        }
        clone
    }
}

/// One pass over the body of one instance.
struct Visitor<'a, 'b> {
    clones: &'a mut Clones<'b>,
    at: usize,
    /// The callees that have not been analysed yet.
    unfinished: Vec<usize>,
    returns_a_secret: bool,
    /// Whether a secret decides if the current node is played at all: an implicit flow.
    is_under_a_secret: bool,
}

impl Visitor<'_, '_> {
    fn statement(&mut self, statement: &mut Statement) {
        let (was_under_a_secret, mut last_is_secret) = (self.is_under_a_secret, false);
        let branches =
            matches!(statement.kind, StatementKind::If { .. } | StatementKind::While(_) | StatementKind::Match { .. });
        let loop_variable =
            if let StatementKind::For { variable, .. } = statement.kind { Some(variable) } else { None };
        for child in NodeMut::Statement(statement).children() {
            match child {
                NodeMut::Statement(inner) => self.statement(inner),
                NodeMut::Expr(operand) => {
                    last_is_secret = self.expr(operand);
                    self.is_under_a_secret |= branches && last_is_secret;
                    loop_variable.into_iter().for_each(|variable| self.loops_over(variable, operand, last_is_secret));
                }
            }
        }
        self.is_under_a_secret = was_under_a_secret;
        self.check_store(Node::Statement(statement), last_is_secret);

        let is_hidden = &self.clones.instances[self.at].is_hidden;
        self.returns_a_secret |= statement.returned().is_some() && last_is_secret;
        if let StatementKind::Let { variable, .. } = statement.kind {
            self.clones.reveals.extend((last_is_secret && !is_hidden[variable]).then_some(statement.span));
        } else if let StatementKind::Choose(choice) = &mut statement.kind {
            // A tactic that names a secret does not apply here.
            let is_open = |callee: &Callee| callee.captured.iter().all(|&slot| !is_hidden[slot]);
            choice.tactics.retain(|tactic| tactic.when.iter().chain([&tactic.preferred]).all(is_open));
        }
    }

    /// Returns whether the value is a secret.
    fn expr(&mut self, expr: &mut Expr) -> bool {
        let (mut loop_variable, mut operands) = (expr.as_comprehension().map(|it| it.variable), Vec::new());
        for operand in NodeMut::Expr(expr).operands() {
            let is_secret = self.expr(operand);
            loop_variable.take().into_iter().for_each(|variable| self.loops_over(variable, operand, is_secret));
            operands.push(is_secret);
        }
        self.check_store(Node::Expr(expr), operands.last() == Some(&true));
        let program = self.clones.program;
        let mut is_secret = operands.contains(&true)
            || program.names_a_secret(&self.clones.instances[self.at], expr)
            || program.looks_into_a_face_down_list(Node::Expr(expr));
        if let ExprKind::Call(call) = &mut expr.kind {
            is_secret |= self.call(call, operands);
        }
        expr.shown_in.iter().for_each(|&slot| self.clones.instances[self.at].is_hidden[slot] |= is_secret);
        is_secret
    }

    /// Points a call at the clone for its hidden arguments, and returns whether that is known to return a secret.
    fn call(&mut self, Call { callee, .. }: &mut Call, mut passed: Vec<bool>) -> bool {
        passed.extend(callee.captured.iter().map(|&slot| self.clones.instances[self.at].is_hidden[slot]));
        callee.instance = self.clones.clone_for(callee.instance, passed.into_iter());
        let returns_a_secret = self.clones.returns_a_secret[callee.instance];
        self.unfinished.extend(returns_a_secret.is_none().then_some(callee.instance));
        returns_a_secret == Some(true)
    }

    fn loops_over(&mut self, variable: Slot, source: &Expr, is_secret: bool) {
        self.clones.instances[self.at].is_hidden[variable] |=
            is_secret || self.clones.program.is_face_down(source.type_id);
    }

    /// A store into an open place reveals a secret, if the value is one or if a secret decides whether it happens.
    fn check_store(&mut self, node: Node<'_>, value_is_secret: bool) {
        if let Some((place, _)) = as_store(node)
            && (value_is_secret || self.is_under_a_secret)
            && !self.clones.program.names_a_secret(&self.clones.instances[self.at], place.root())
        {
            self.clones.reveals.insert(node.span());
        }
    }
}
