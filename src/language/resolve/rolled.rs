//! Shows the players a roll that is made before a choice and is still needed after it, as the die is in
//! `d20 + boost()`.
//!
//! Such a roll is a live temporary, so the solver's position holds it, and perfect play would go by it. To give every
//! agent and tactic the same knowledge, each is copied to a new variable, called `rolled`, `rolled_2` and so on.

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use crate::language::builtins::Parameter;
use crate::language::call_graph;
use crate::language::program::{Local, MadeBy, Program};
use crate::language::source::{Diagnostics, Span};
use crate::language::table::{self, Holds};
use crate::language::tree::{Expr, ExprKind, Name, Node, NodeId, NodeMut, Slot, StatementKind};

/// What evaluating a node may do.
#[derive(Clone, Copy, Default)]
struct Summary {
    rolls: bool,
    chooses: bool,
    /// One more than the last id within the node.
    end: NodeId,
}

/// An expression whose value is to be shown.
struct Shown {
    id: NodeId,
    span: Span,
    scope: Range<NodeId>,
}

struct Search<'a> {
    /// By routine. Callees are searched first, so theirs are known.
    summaries: &'a [Summary],
    /// Types are not known yet, so a field is taken to roll if any column of dice has its name.
    dice_columns: &'a HashSet<String>,
    found: Vec<Shown>,
}

pub fn put_in_sight(program: &mut Program) {
    let order = call_graph::order(program, &mut Diagnostics::default());
    if !order.chooses.contains(&true) {
        return;
    }
    let columns = program.tables.iter().flat_map(|table| &table.columns);
    let dice_columns = columns.filter(|it| it.holds == Holds::Dice).map(|it| it.name.clone()).collect();
    let mut callees_first: Vec<usize> = (0..program.routines.len()).collect();
    callees_first.sort_by_key(|&routine| order.rank[routine]);
    let (mut summaries, mut names) = (vec![Summary::default(); callees_first.len()], unused_names(program));
    for number in callees_first {
        let (routine, mut whole) = (&mut program.routines[number], Summary::default());
        let mut search = Search { summaries: &summaries, dice_columns: &dice_columns, found: Vec::new() };
        routine.body.statements.iter().for_each(|statement| whole.add(search.visit(Node::Statement(statement))));
        let mut slots = HashMap::<NodeId, Vec<Slot>>::new();
        for (Shown { id, span, scope }, text) in search.found.into_iter().zip(&mut names) {
            slots.entry(id).or_default().push(routine.locals.len());
            routine.locals.push(Local {
                name: Name { text, span },
                is_hidden: false,
                made_by: MadeBy::ShownRoll,
                scope,
            });
        }
        routine.body.visit_mut(|node| {
            if let NodeMut::Expr(expr) = node {
                expr.shown_in = slots.remove(&expr.id).unwrap_or_default();
            }
        });
        summaries[number] = whole;
    }
}

/// `rolled`, `rolled_2` and so on, without any that a tactic could already mean something else by.
fn unused_names(program: &Program) -> impl Iterator<Item = String> + use<> {
    let locals = program.routines.iter().flat_map(|routine| &routine.locals).map(|it| &it.name);
    let outer = program.globals.iter().map(|it| &it.name).chain(program.parameters.iter().map(|it| &it.name));
    let taken: HashSet<String> = locals.chain(outer).map(|name| name.text.clone()).chain(program.words()).collect();
    let names = ["rolled".to_owned()].into_iter().chain((2..).map(|number| format!("rolled_{number}")));
    names.filter(move |name| !taken.contains(name))
}

impl Summary {
    fn add(&mut self, more: Self) {
        *self = Self {
            rolls: self.rolls || more.rolls,
            chooses: self.chooses || more.chooses,
            end: self.end.max(more.end),
        };
    }
}

impl Search<'_> {
    fn visit(&mut self, node: Node<'_>) -> Summary {
        let children = node.children();
        let summaries: Vec<Summary> = children.iter().map(|&child| self.visit(child)).collect();
        let mut whole = self.without_children(node);
        summaries.iter().for_each(|&summary| whole.add(summary));
        let last_choice = summaries.iter().rposition(|summary| summary.chooses).unwrap_or(0);
        for (position, (child, summary)) in children.iter().zip(&summaries).enumerate().take(last_choice) {
            if let Some(operand) = child.as_expr().filter(|_| summary.rolls && is_live_across_the_rest(node, position))
            {
                let is_a_target = node.as_statement().is_some_and(|it| it.as_assignment().is_some());
                self.show(operand, is_a_target, summary.end..whole.end);
            }
        }
        whole
    }

    fn without_children(&self, node: Node<'_>) -> Summary {
        match node {
            Node::Statement(statement) => {
                let choice = statement.as_choice();
                Summary {
                    rolls: false,
                    chooses: choice.is_some(),
                    end: choice.map_or(statement.id, |it| it.picked) + 1,
                }
            }
            Node::Expr(expr) if let Some(call) = expr.as_call().filter(|call| !call.is_a_default) => {
                Summary { end: expr.id + 1, ..self.summaries[call.routine] }
            }
            Node::Expr(expr) => {
                let is_a_cell =
                    expr.as_field().is_some_and(|it| self.dice_columns.contains(&table::key(&it.name.text)));
                Summary { rolls: expr.rolls() || is_a_cell, chooses: false, end: expr.id + 1 }
            }
        }
    }

    /// The target of an assignment and a range have no value of their own, so their operands are shown instead.
    fn show(&mut self, expr: &Expr, is_a_target: bool, scope: Range<NodeId>) {
        if !is_a_target && expr.as_range().is_none() {
            return self.found.push(Shown { id: expr.id, span: expr.span, scope });
        }
        for operand in expr.operands() {
            if operand.walk().any(|it| self.without_children(Node::Expr(it)).rolls) {
                self.show(operand, false, scope.clone());
            }
        }
    }
}

/// Whether the value of a node's child at this position is kept while the later children are evaluated.
fn is_live_across_the_rest(node: Node<'_>, position: usize) -> bool {
    match node {
        Node::Statement(statement) => {
            position == 0 && matches!(statement.kind, StatementKind::For { .. } | StatementKind::Assign { .. })
        }
        Node::Expr(expr) => match &expr.kind {
            ExprKind::Comprehension(_) => position == 0,
            ExprKind::Builtin(call) => {
                !matches!(call.signature.parameter(position), Parameter::Test | Parameter::Branch | Parameter::DicePool)
            }
            ExprKind::Call(_) | ExprKind::Construct { .. } | ExprKind::Index { .. } | ExprKind::Roll(_) => true,
            ExprKind::Arithmetic { .. } | ExprKind::Compare { .. } | ExprKind::In { .. } => true,
            ExprKind::Range { .. } | ExprKind::List(_) => true,
            ExprKind::Logic { .. } | ExprKind::Field(_) | ExprKind::Negate(_) | ExprKind::Not(_) => false,
            ExprKind::Literal(_) | ExprKind::Local(_) | ExprKind::Global(_) => false,
            ExprKind::Parameter { .. } | ExprKind::Table(_) => false,
        },
    }
}
