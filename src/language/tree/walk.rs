//! Traversals of the typed tree. Children always come in the order in which they are evaluated.

use smallvec::SmallVec;

use super::{Block, Callee, Expr, ExprKind, NodeId, Statement, StatementKind};
use crate::language::source::Span;

/// A statement or an expression, for a pass that treats the two alike.
#[derive(Clone, Copy)]
pub enum Node<'a> {
    Statement(&'a Statement),
    Expr(&'a Expr),
}

pub enum NodeMut<'a> {
    Statement(&'a mut Statement),
    Expr(&'a mut Expr),
}

type Few<T> = SmallVec<[T; 4]>;

/// Defines the methods that visit a node's children, once for shared references and once for mutable ones.
macro_rules! children {
    ($for_each_operand:ident, $for_each_child:ident, $node:ident, $iter:ident $(, $mutable:tt)?) => {
        impl Expr {
            /// Visits the expressions directly within this one.
            fn $for_each_operand<'a>(&'a $($mutable)? self, mut visit: impl FnMut(&'a $($mutable)? Expr)) {
                match &$($mutable)? self.kind {
                    ExprKind::Literal(_) | ExprKind::Local(_) | ExprKind::Global(_) => {}
                    ExprKind::Parameter { .. } | ExprKind::Table(_) => {}
                    ExprKind::Call(call) => call.arguments.$iter().for_each(visit),
                    ExprKind::Builtin(call) => call.arguments.$iter().for_each(visit),
                    ExprKind::Construct { fields, .. } => fields.$iter().for_each(|(_, value)| visit(value)),
                    ExprKind::Field(field) => visit(&$($mutable)? field.owner),
                    ExprKind::Negate(operand) | ExprKind::Not(operand) => visit(operand),
                    ExprKind::Index { list: left, position: right }
                    | ExprKind::Logic { left, right, .. }
                    | ExprKind::Arithmetic { left, right, .. }
                    | ExprKind::Compare { left, right, .. }
                    | ExprKind::In { item: left, list: right }
                    | ExprKind::Range { first: left, last: right } => {
                        visit(left);
                        visit(right);
                    }
                    ExprKind::List(items) => items.$iter().for_each(visit),
                    ExprKind::Roll(roll) => {
                        [&$($mutable)? roll.count, &$($mutable)? roll.sides].into_iter().chain(roll.kept.$iter()).for_each(visit);
                    }
                    ExprKind::Comprehension(each) => {
                        let (source, value) = ([&$($mutable)? each.source], [&$($mutable)? each.value]);
                        source.into_iter().chain(each.test.$iter()).chain(value).for_each(visit);
                    }
                }
            }
        }

        impl Statement {
            /// Visits the expressions directly within this statement, and the statements of its blocks.
            fn $for_each_child<'a>(&'a $($mutable)? self, mut visit: impl FnMut($node<'a>)) {
                let block = |block: &'a $($mutable)? Block| block.statements.$iter().map($node::Statement);
                match &$($mutable)? self.kind {
                    StatementKind::Pass | StatementKind::Break | StatementKind::Continue | StatementKind::End { .. } | StatementKind::Scene => {}
                    StatementKind::Expr(value) | StatementKind::Let { value, .. } => visit($node::Expr(value)),
                    StatementKind::Require { test, .. } => visit($node::Expr(test)),
                    StatementKind::Assign { target, value, .. } => [target, value].map($node::Expr).into_iter().for_each(visit),
                    StatementKind::If { branches, otherwise } => {
                        for super::Branch { test, body } in branches {
                            [$node::Expr(test)].into_iter().chain(block(body)).for_each(&mut visit);
                        }
                        otherwise.into_iter().flat_map(block).for_each(visit);
                    }
                    StatementKind::While(super::Branch { test: head, body }) | StatementKind::For { source: head, body, .. } => {
                        [$node::Expr(head)].into_iter().chain(block(body)).for_each(visit);
                    }
                    StatementKind::Match { subject, cases } => {
                        visit($node::Expr(subject));
                        for super::Case { patterns, body } in cases {
                            patterns.$iter().map($node::Expr).chain(block(body)).for_each(&mut visit);
                        }
                    }
                    StatementKind::Return(value) => value.$iter().map($node::Expr).for_each(visit),
                    StatementKind::Say { values, .. } => values.$iter().map($node::Expr).for_each(visit),
                    StatementKind::Track(track) => {
                        [&$($mutable)? track.value].into_iter().chain(track.keys.$iter()).chain(track.against.$iter()).map($node::Expr).for_each(visit);
                    }
                    StatementKind::Choose(choice) => {
                        let super::Choose { by, options, legal, default, opposed, .. } = &$($mutable)? **choice;
                        [by, options, legal, default, opposed].into_iter().flatten().map($node::Expr).for_each(visit);
                    }
                }
            }
        }

        impl<'a> $node<'a> {
            pub fn children(self) -> Few<Self> {
                let mut children = Few::new();
                self.for_each_child(|child| children.push(child));
                children
            }

            /// The children that are expressions.
            pub fn operands(self) -> impl Iterator<Item = &'a $($mutable)? Expr> {
                self.children().into_iter().filter_map(|child| if let Self::Expr(expr) = child { Some(expr) } else { None })
            }

            fn for_each_child(self, mut visit: impl FnMut(Self)) {
                match self {
                    Self::Statement(statement) => statement.$for_each_child(visit),
                    Self::Expr(expr) => expr.$for_each_operand(|operand| visit(Self::Expr(operand))),
                }
            }
        }
    };
}

children!(for_each_operand, for_each_child, Node, iter);
children!(for_each_operand_mut, for_each_child_mut, NodeMut, iter_mut, mut);

/// These nodes and all within them, in pre-order.
fn pre_order<'a>(roots: impl DoubleEndedIterator<Item = Node<'a>>) -> impl Iterator<Item = Node<'a>> {
    let mut stack = Vec::with_capacity(32);
    stack.extend(roots.rev());
    std::iter::from_fn(move || {
        let (node, height) = (stack.pop()?, stack.len());
        node.for_each_child(|child| stack.push(child));
        stack[height..].reverse();
        Some(node)
    })
}

impl<'a> Node<'a> {
    pub fn id(self) -> NodeId {
        match self {
            Self::Statement(statement) => statement.id,
            Self::Expr(expr) => expr.id,
        }
    }

    pub fn span(self) -> Span {
        match self {
            Self::Statement(statement) => statement.span,
            Self::Expr(expr) => expr.span,
        }
    }

    pub fn as_statement(self) -> Option<&'a Statement> {
        if let Self::Statement(statement) = self { Some(statement) } else { None }
    }

    pub fn as_expr(self) -> Option<&'a Expr> {
        if let Self::Expr(expr) = self { Some(expr) } else { None }
    }

    /// This node and all within it, in pre-order.
    pub fn walk(self) -> impl Iterator<Item = Self> {
        pre_order([self].into_iter())
    }

    /// What this node itself calls: a routine or, at a choice, the scenario's tactics.
    pub fn callees(self) -> impl Iterator<Item = &'a Callee> {
        let tactics = self.as_statement().and_then(Statement::as_choice).into_iter().flat_map(|it| &it.tactics);
        let call = self.as_expr().and_then(Expr::as_call).map(|call| &call.callee);
        tactics.flat_map(|tactic| tactic.when.iter().chain([&tactic.preferred])).chain(call)
    }
}

impl Expr {
    /// The expressions directly within this one.
    pub fn operands(&self) -> Few<&Self> {
        let mut operands = Few::new();
        self.for_each_operand(|operand| operands.push(operand));
        operands
    }

    /// This expression and all within it, in pre-order.
    pub fn walk(&self) -> impl Iterator<Item = &Self> {
        Node::Expr(self).walk().filter_map(Node::as_expr)
    }
}

impl Block {
    /// Every statement and expression in the block, however deep, in pre-order.
    pub fn nodes(&self) -> impl Iterator<Item = Node<'_>> {
        pre_order(self.statements.iter().map(Node::Statement))
    }

    pub fn all_statements(&self) -> impl Iterator<Item = &Statement> {
        self.nodes().filter_map(Node::as_statement)
    }

    pub fn all_exprs(&self) -> impl Iterator<Item = &Expr> {
        self.nodes().filter_map(Node::as_expr)
    }

    /// Visits every statement and expression in the block, each before those within it.
    pub fn visit_mut(&mut self, mut visit: impl FnMut(&mut NodeMut<'_>)) {
        let mut stack: Vec<_> = self.statements.iter_mut().map(NodeMut::Statement).collect();
        while let Some(mut node) = stack.pop() {
            visit(&mut node);
            node.for_each_child(|child| stack.push(child));
        }
    }
}
