//! Resolves expressions, and numbers their nodes in pre-order.

use super::scopes::Resolver;
use crate::language::ast::{self, Binary};
use crate::language::program::MadeBy;
use crate::language::source::{Checked, Span};
use crate::language::tree::{Comprehension, Expr, ExprKind, Field, Literal, Roll};

impl Resolver<'_> {
    /// An expression with an error becomes `none`, which fits any type, so that it causes no further errors.
    pub fn expr(&mut self, written: ast::Expr) -> Expr {
        let (id, span) = (self.fresh_id(), written.span);
        let kind = self.expr_kind(written);
        Expr::new(id, span, self.errors.report(kind).unwrap_or(ExprKind::Literal(Literal::None)))
    }

    pub fn exprs(&mut self, written: Vec<ast::Expr>) -> Vec<Expr> {
        written.into_iter().map(|it| self.expr(it)).collect()
    }

    pub fn optional(&mut self, written: Option<ast::Expr>) -> Option<Expr> {
        written.map(|it| self.expr(it))
    }

    fn boxed(&mut self, written: ast::Expr) -> Box<Expr> {
        Box::new(self.expr(written))
    }

    fn expr_kind(&mut self, written: ast::Expr) -> Checked<ExprKind> {
        use ast::ExprKind as Written;
        let (span, dotted) = (written.span, dotted_name(&written));
        Ok(match written.kind {
            Written::Literal(literal) => ExprKind::Literal(literal),
            Written::Name(name) => self.look_up(&name, span).map(|it| self.row_if_it_names_one(it, span))?,
            Written::Builtin { function, arguments } => {
                let arguments = arguments.into_iter().map(|value| ast::Argument { name: None, value });
                self.builtin_call(function, arguments.collect(), span)?
            }
            Written::Call { name, is_a_method, arguments } => self.call(&name, is_a_method, arguments, span)?,
            Written::Field { owner, name } => match dotted.map_or(Ok(None), |it| self.dotted_parameter(&it, span))? {
                Some(parameter) => self.row_if_it_names_one(parameter, span),
                None => ExprKind::Field(Field { owner: self.boxed(*owner), name, index: 0, holds_dice: false }),
            },
            Written::Index { list, position } => {
                ExprKind::Index { list: self.boxed(*list), position: self.boxed(*position) }
            }
            Written::Negate(operand) => ExprKind::Negate(self.boxed(*operand)),
            Written::Not(operand) => ExprKind::Not(self.boxed(*operand)),
            Written::Binary { operator, left, right } => {
                let (left, right) = (self.boxed(*left), self.boxed(*right));
                match operator {
                    Binary::Logic(operator) => ExprKind::Logic { operator, left, right },
                    Binary::Arithmetic(operator) => ExprKind::Arithmetic { operator, left, right },
                    Binary::Compare(comparison) => ExprKind::Compare { comparison, left, right },
                    Binary::In => ExprKind::In { item: left, list: right },
                    Binary::Range => ExprKind::Range { first: left, last: right },
                }
            }
            Written::List(items) => ExprKind::List(self.exprs(items)),
            Written::Roll(roll) => self.roll(roll),
            Written::Comprehension { variable, source, test, value } => {
                self.comprehension(variable, source, test, value)
            }
        })
    }

    /// A parameter that is declared `in cards` is read as `cards[parameter]`.
    fn row_if_it_names_one(&mut self, value: ExprKind, span: Span) -> ExprKind {
        let ExprKind::Parameter { index, .. } = value else { return value };
        let Some(&table) = self.symbols.tables_of_parameters.get(&index) else { return value };
        let [list, position] = [ExprKind::Table(table), value].map(|it| Expr::new(self.fresh_id(), span, it).into());
        ExprKind::Index { list, position }
    }

    // These two are kept out of line so that the stack frame of `expr` stays small, as a formula can nest 1,000 deep.
    #[inline(never)]
    fn roll(&mut self, roll: Box<ast::Roll<ast::Expr>>) -> ExprKind {
        let (count, sides, kept) = (self.expr(roll.count), self.expr(roll.sides), self.optional(roll.kept));
        ExprKind::Roll(Roll { count, sides, kept, style: roll.style }.into())
    }

    #[inline(never)]
    #[expect(clippy::boxed_local)]
    fn comprehension(
        &mut self,
        variable: ast::Name,
        source: Box<ast::Expr>,
        test: Option<Box<ast::Expr>>,
        value: Box<ast::Expr>,
    ) -> ExprKind {
        let source = self.expr(*source);
        self.in_a_scope(|this| {
            let variable = this.declare(variable, MadeBy::Binding, false);
            let (test, value) = (test.map(|test| this.expr(*test)), this.expr(*value));
            ExprKind::Comprehension(Comprehension { variable, source, test, value }.into())
        })
    }

    /// The parameter that a name with dots in it stands for, such as `party.players`. `None` if it is a field of
    /// something, and an error if it looks like a misspelt parameter.
    fn dotted_parameter(&self, path: &str, span: Span) -> Checked<Option<ExprKind>> {
        let values = &self.symbols.values;
        if let Some(parameter) = values.get(path) {
            return Ok(Some(parameter.clone()));
        }
        let is_known =
            |name: &str| self.local(name).is_some() || values.contains_key(name) || self.symbols.locals.contains(name);
        if path.match_indices('.').any(|(dot, _)| is_known(&path[..dot])) || self.errors.is_full() {
            return Ok(None);
        }
        let heading = &path[..=path.find('.').unwrap_or(0)];
        let keys: Vec<_> = values.keys().filter(|key| key.starts_with(heading)).collect();
        if keys.is_empty() { Ok(None) } else { Err(span.unknown("parameter", path, keys)) }
    }
}

/// The text of a name, or of several with dots between them.
pub fn dotted_name(written: &ast::Expr) -> Option<String> {
    if let ast::ExprKind::Field { owner, name } = &written.kind {
        return Some(format!("{}.{}", dotted_name(owner)?, name.text));
    }
    if let ast::ExprKind::Name(name) = &written.kind { Some(name.clone()) } else { None }
}
