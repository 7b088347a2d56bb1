//! Traversals of the typed tree. Children always come in the order in which they are evaluated.

use smallvec::{SmallVec, smallvec};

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

/// Defines the methods that list a node's children, once for shared references and once for mutable ones.
macro_rules! children {
    ($operands:ident, $children:ident, $node:ident, $iter:ident $(, $mutable:tt)?) => {
        impl Expr {
            /// The expressions directly within this one.
            pub fn $operands(&$($mutable)? self) -> Few<&$($mutable)? Expr> {
                match &$($mutable)? self.kind {
                    ExprKind::Literal(_) | ExprKind::Local(_) | ExprKind::Global(_) => Few::new(),
                    ExprKind::Parameter { .. } | ExprKind::Table(_) => Few::new(),
                    ExprKind::Call(call) => call.arguments.$iter().collect(),
                    ExprKind::Builtin(call) => call.arguments.$iter().collect(),
                    ExprKind::Construct { fields, .. } => fields.$iter().map(|(_, value)| value).collect(),
                    ExprKind::Field(field) => smallvec![&$($mutable)? *field.owner],
                    ExprKind::Negate(operand) | ExprKind::Not(operand) => smallvec![&$($mutable)? **operand],
                    ExprKind::Index { list: left, position: right }
                    | ExprKind::Logic { left, right, .. }
                    | ExprKind::Arithmetic { left, right, .. }
                    | ExprKind::Compare { left, right, .. }
                    | ExprKind::In { item: left, list: right }
                    | ExprKind::Range { first: left, last: right } => smallvec![&$($mutable)? **left, &$($mutable)? **right],
                    ExprKind::List(items) => items.$iter().collect(),
                    ExprKind::Roll(roll) => {
                        [&$($mutable)? roll.count, &$($mutable)? roll.sides].into_iter().chain(roll.kept.$iter()).collect()
                    }
                    ExprKind::Comprehension(each) => {
                        let (source, value) = ([&$($mutable)? each.source], [&$($mutable)? each.value]);
                        source.into_iter().chain(each.test.$iter()).chain(value).collect()
                    }
                }
            }
        }

        impl Statement {
            /// The expressions directly within this statement, and the statements of its blocks.
            pub fn $children<'a>(&'a $($mutable)? self) -> Few<$node<'a>> {
                let block = |block: &'a $($mutable)? Block| block.statements.$iter().map($node::Statement);
                let mut all = Few::new();
                match &$($mutable)? self.kind {
                    StatementKind::Pass | StatementKind::Break | StatementKind::Continue | StatementKind::End { .. } => {}
                    StatementKind::Expr(value) | StatementKind::Let { value, .. } => all.push($node::Expr(value)),
                    StatementKind::Require { test, .. } => all.push($node::Expr(test)),
                    StatementKind::Assign { target, value, .. } => all.extend([target, value].map($node::Expr)),
                    StatementKind::If { branches, otherwise } => {
                        for super::Branch { test, body } in branches {
                            all.extend([$node::Expr(test)].into_iter().chain(block(body)));
                        }
                        all.extend(otherwise.into_iter().flat_map(block));
                    }
                    StatementKind::While(super::Branch { test: head, body }) | StatementKind::For { source: head, body, .. } => {
                        all.extend([$node::Expr(head)].into_iter().chain(block(body)));
                    }
                    StatementKind::Match { subject, cases } => {
                        all.push($node::Expr(subject));
                        for super::Case { patterns, body } in cases {
                            all.extend(patterns.$iter().map($node::Expr).chain(block(body)));
                        }
                    }
                    StatementKind::Return(value) => all.extend(value.$iter().map($node::Expr)),
                    StatementKind::Say { values, .. } => all.extend(values.$iter().map($node::Expr)),
                    StatementKind::Track(track) => {
                        all.push($node::Expr(&$($mutable)? track.value));
                        all.extend(track.key.$iter().map($node::Expr));
                    }
                    StatementKind::Choose(choice) => {
                        let super::Choose { options, legal, default, opposed, .. } = &$($mutable)? **choice;
                        all.extend([options, legal, default, opposed].into_iter().flatten().map($node::Expr));
                    }
                }
                all
            }
        }
    };
}

children!(operands, children, Node, iter);
children!(operands_mut, children_mut, NodeMut, iter_mut, mut);

/// These nodes and all within them, in pre-order.
fn pre_order<'a>(roots: impl DoubleEndedIterator<Item = Node<'a>>) -> impl Iterator<Item = Node<'a>> {
    let mut stack: Vec<_> = roots.rev().collect();
    std::iter::from_fn(move || stack.pop().inspect(|node| stack.extend(node.children().into_iter().rev())))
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

    pub fn children(self) -> Few<Self> {
        match self {
            Self::Statement(statement) => statement.children(),
            Self::Expr(expr) => expr.operands().into_iter().map(Self::Expr).collect(),
        }
    }

    /// The children that are expressions.
    pub fn operands(self) -> impl Iterator<Item = &'a Expr> {
        self.children().into_iter().filter_map(Self::as_expr)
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
            match node {
                NodeMut::Statement(statement) => stack.extend(statement.children_mut()),
                NodeMut::Expr(expr) => stack.extend(expr.operands_mut().into_iter().map(NodeMut::Expr)),
            }
        }
    }
}
