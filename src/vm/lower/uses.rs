//! Three small analyses of one instance, made before it is lowered:
//!
//! - **Escape analysis** finds the lists that nothing goes on holding, which need no allocation.
//! - **Order analysis** finds the lists whose order nothing looks at, so that a pool need not be sorted.
//! - **Last use** of each variable, so that a tabulated region need not output one that is dead.

use std::collections::HashSet;
use std::ops::Range;

use crate::language::builtins::{Builtin, Effect, Parameter};
use crate::language::program::{Instance, Program};
use crate::language::tree::{Expr, ExprKind, Literal, Node, NodeId, Slot, StatementKind};

/// The default knows nothing, and so is always safe.
#[derive(Default)]
pub struct Uses {
    /// By variable: the last node that names it.
    last: Vec<NodeId>,
    /// The nodes at which an agent may be asked, and so may look at every variable in scope. In order.
    choices: Vec<NodeId>,
    non_escaping: HashSet<NodeId>,
    unordered: HashSet<NodeId>,
}

impl Uses {
    pub fn of(program: &Program, instance: &Instance) -> Self {
        let locals = &program.routines[instance.routine].locals;
        let mut uses = Self { last: vec![0; locals.len()], ..Self::default() };
        // By variable: whether every use of it is of that kind.
        let (mut is_non_escaping, mut is_unordered) = (vec![true; locals.len()], vec![true; locals.len()]);
        for node in instance.body.nodes() {
            let calls_a_choice = node.callees().any(|it| program.instances[it.instance].effects.chooses.is_some());
            if calls_a_choice || node.as_statement().is_some_and(|it| it.as_choice().is_some()) {
                uses.choices.push(node.id());
            }
            for (position, operand) in node.operands().enumerate() {
                let is_dropped = is_done_with(node, position, operand);
                let ignores_order = node.as_expr().is_some_and(|expr| uses.ignores_order(expr, position));
                if let Some(slot) = operand.as_local() {
                    uses.last[slot] = uses.last[slot].max(operand.id);
                    is_non_escaping[slot] &= is_dropped;
                    is_unordered[slot] &= ignores_order;
                } else {
                    uses.non_escaping.extend(is_dropped.then_some(operand.id));
                    uses.unordered.extend(ignores_order.then_some(operand.id));
                }
            }
        }
        uses.choices.sort_unstable();
        for statement in instance.body.all_statements() {
            if let StatementKind::Let { variable, value } = &statement.kind {
                let is_seen_by_an_agent = uses.may_choose(statement.id..locals[*variable].scope.end);
                uses.non_escaping.extend(is_non_escaping[*variable].then_some(value.id));
                uses.unordered.extend((is_unordered[*variable] && !is_seen_by_an_agent).then_some(value.id));
            }
        }
        uses
    }

    pub fn escapes(&self, list: &Expr) -> bool {
        !self.non_escaping.contains(&list.id)
    }

    pub fn is_unordered(&self, list: &Expr) -> bool {
        self.unordered.contains(&list.id)
    }

    /// Whether the rules or an agent may read a variable in the rest of its scope, which is these nodes.
    pub fn is_live(&self, slot: Slot, rest: Range<NodeId>) -> bool {
        self.last[slot] >= rest.start || self.may_choose(rest)
    }

    fn may_choose(&self, nodes: Range<NodeId>) -> bool {
        self.choices.get(self.choices.partition_point(|choice| *choice < nodes.start)).is_some_and(|it| *it < nodes.end)
    }

    /// Whether the order of an expression's operand at this position makes no difference.
    fn ignores_order(&self, expr: &Expr, position: usize) -> bool {
        if let Some(each) = expr.as_comprehension() {
            let is_pure = each.test.iter().chain([&each.value]).flat_map(Expr::walk).all(is_plain_arithmetic);
            position == 0 && self.is_unordered(expr) && is_pure
        } else if let Some(call) = expr.as_builtin() {
            position == 0 && call.has(Effect::IgnoresOrder)
        } else {
            position == 1 && matches!(expr.kind, ExprKind::In { .. })
        }
    }
}

/// Whether a node has no further use for its operand once it has been played. It may keep the operand's items.
fn is_done_with(node: Node<'_>, position: usize, operand: &Expr) -> bool {
    match node {
        Node::Statement(statement) => match &statement.kind {
            StatementKind::For { .. } | StatementKind::Say { .. } => true,
            StatementKind::Assign { operator, .. } => operator.is_some(),
            StatementKind::Choose(choice) => choice.options.as_ref().is_some_and(|options| options.id == operand.id),
            StatementKind::Expr(_) | StatementKind::Let { .. } | StatementKind::Return(_) | StatementKind::Track(_) => {
                false
            }
            StatementKind::If { .. }
            | StatementKind::While(_)
            | StatementKind::Match { .. }
            | StatementKind::Require { .. } => false,
            StatementKind::Pass | StatementKind::Break | StatementKind::Continue | StatementKind::End { .. } => false,
            StatementKind::Scene => false,
        },
        Node::Expr(expr) => match &expr.kind {
            ExprKind::Builtin(call) => {
                !matches!(call.signature.parameter(position), Parameter::Branch | Parameter::NewItem)
            }
            ExprKind::Comprehension(_) => position == 0,
            ExprKind::Index { .. } | ExprKind::In { .. } | ExprKind::Compare { .. } | ExprKind::Arithmetic { .. } => {
                true
            }
            ExprKind::Call(_) | ExprKind::Construct { .. } | ExprKind::List(_) | ExprKind::Field(_) => false,
            ExprKind::Negate(_)
            | ExprKind::Not(_)
            | ExprKind::Logic { .. }
            | ExprKind::Range { .. }
            | ExprKind::Roll(_) => false,
            ExprKind::Literal(_)
            | ExprKind::Local(_)
            | ExprKind::Global(_)
            | ExprKind::Parameter { .. }
            | ExprKind::Table(_) => false,
        },
    }
}

/// Whether an expression itself only reads a variable, adds or compares.
fn is_plain_arithmetic(expr: &Expr) -> bool {
    let is_plain = matches!(
        expr.kind,
        ExprKind::Literal(Literal::Number(_) | Literal::Truth(_))
            | ExprKind::Local(_)
            | ExprKind::Global(_)
            | ExprKind::Parameter { .. }
            | ExprKind::Compare { .. }
            | ExprKind::Logic { .. }
            | ExprKind::Not(_)
            | ExprKind::Negate(_)
    );
    let adds = matches!(expr.kind, ExprKind::Arithmetic { operator, .. } if operator.is_additive());
    (is_plain || adds || expr.call_to(&[Builtin::If]).is_some()) && !expr.is_dice()
}
