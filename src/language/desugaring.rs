//! Constructors of syntax, for the passes that rewrite a construct as ordinary rules.

use super::ast::{Binary, Block, Expr, ExprKind, Name, Statement};
use super::builtins::Builtin;
use super::operators::Comparison;
use super::source::Span;

pub fn block(statements: Vec<Statement>) -> Block {
    Block { statements, ..Block::default() }
}

pub fn read(variable: &Name) -> Expr {
    Expr::new(ExprKind::Name(variable.text.clone()), variable.span)
}

pub fn call(function: Builtin, arguments: Vec<Expr>, span: Span) -> Expr {
    Expr::new(ExprKind::Builtin { function, arguments }, span)
}

pub fn len(list: &Name) -> Expr {
    call(Builtin::Len, vec![read(list)], list.span)
}

pub fn index(list: &Name, position: Expr) -> Expr {
    Expr::new(ExprKind::Index { list: read(list).into(), position: position.into() }, list.span)
}

pub fn binary(operator: Binary, left: Expr, right: Expr) -> Expr {
    let span = right.span;
    Expr::new(ExprKind::Binary { operator, left: left.into(), right: right.into() }, span)
}

pub fn compare(comparison: Comparison, left: Expr, right: Expr) -> Expr {
    binary(Binary::Compare(comparison), left, right)
}
