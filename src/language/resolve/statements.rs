//! Resolves statements: declares their variables, and checks where each may stand and what it may assign to.

use super::expressions::dotted_name;
use super::scopes::Resolver;
use super::take;
use crate::language::ast::{self, Name};
use crate::language::program::{Counts, MadeBy, Role};
use crate::language::source::{Checked, Span};
use crate::language::tree::{Block, Branch, Case, Choose, Expr, ExprKind, Statement, StatementKind, Track};

impl Resolver<'_> {
    /// The body of the setup routine: an assignment to each global, in the order written.
    pub fn initialisers(&mut self, initialisers: Vec<(Span, ast::Expr)>) -> Block {
        let assignment = |(global, (name, value)): (usize, (Span, ast::Expr))| {
            let (id, span) = (self.fresh_id(), name.to(value.span));
            let target = Expr::new(self.fresh_id(), name, ExprKind::Global(global));
            Statement { id, span, kind: StatementKind::Assign { target, operator: None, value: self.expr(value) } }
        };
        Block { statements: initialisers.into_iter().enumerate().map(assignment).collect(), ..Block::default() }
    }

    pub fn block(&mut self, ast::Block { heading, statements }: ast::Block) -> Block {
        let statements = Vec::from_iter(statements.into_iter().flat_map(|it| self.desugared(it)));
        let statements = self.in_a_scope(|this| statements.into_iter().map(|it| this.statement(it)).collect());
        Block { heading, statements }
    }

    fn desugared(&mut self, statement: ast::Statement) -> Vec<ast::Statement> {
        self.errors.report(take::desugared(statement)).unwrap_or_default()
    }

    fn loop_body(&mut self, body: ast::Block) -> Block {
        self.loop_depth += 1;
        let body = self.block(body);
        self.loop_depth -= 1;
        body
    }

    fn statement(&mut self, ast::Statement { kind, span }: ast::Statement) -> Statement {
        let id = self.fresh_id();
        let kind = self.statement_kind(kind, span);
        Statement { id, span, kind: self.errors.report(kind).unwrap_or(StatementKind::Pass) }
    }

    fn statement_kind(&mut self, kind: ast::StatementKind, span: Span) -> Checked<StatementKind> {
        use ast::StatementKind as Written;
        Ok(match kind {
            Written::Pass => StatementKind::Pass,
            Written::Expr(value) => StatementKind::Expr(self.expr(value)),
            Written::Let { name, is_hidden, value } => {
                let value = self.expr(value);
                StatementKind::Let { variable: self.declare(name, MadeBy::Declaration, is_hidden), value }
            }
            Written::LetDefault { name, value } => {
                let value = self.expr(value);
                StatementKind::Let { variable: self.declare(name, MadeBy::DefaultOfTake, false), value }
            }
            Written::Assign { target, operator, value } => {
                let checked = self.check_target(&target);
                let is_sound = self.errors.report(checked).is_some();
                let (target, value) = (self.expr(target), self.expr(value));
                if is_sound { StatementKind::Assign { target, operator, value } } else { StatementKind::Pass }
            }
            Written::If { branches, otherwise } => {
                let branch = |(test, body)| Branch { test: self.expr(test), body: self.block(body) };
                let branches = branches.into_iter().map(branch).collect();
                StatementKind::If { branches, otherwise: otherwise.map(|body| self.block(body)) }
            }
            Written::While { test, body } => {
                StatementKind::While(Branch { test: self.expr(test), body: self.loop_body(body) })
            }
            Written::For { variable, source, is_together, body } => {
                self.errors.report(if is_together {
                    self.symbols.needs_seats("together", body.heading)
                } else {
                    Ok(())
                });
                let source = self.expr(source);
                self.in_a_scope(|this| {
                    let variable = this.declare(variable, MadeBy::Binding, false);
                    StatementKind::For { variable, source, is_together, body: this.loop_body(body) }
                })
            }
            Written::Match { subject, cases } => {
                let subject = self.expr(subject);
                let case = |it: ast::Case| Case { patterns: self.exprs(it.patterns), body: self.block(it.body) };
                StatementKind::Match { subject, cases: cases.into_iter().map(case).collect() }
            }
            Written::Break | Written::Continue if self.loop_depth == 0 => {
                return Err(span.error("this is in no loop").help("`return` leaves a function"));
            }
            Written::Break => StatementKind::Break,
            Written::Continue => StatementKind::Continue,
            Written::Return(value) => match self.optional(value) {
                Some(_) if self.routine.role == Role::Mode => {
                    let error = span.error("a `play` has nothing to return a value to");
                    return Err(error.help("put the value in a `metric`"));
                }
                value => StatementKind::Return(value),
            },
            Written::End(name) => StatementKind::End { ending: self.ending(&name)? },
            Written::Require { test, message } => StatementKind::Require { test: self.expr(test), message },
            Written::Say { pieces, values } => StatementKind::Say { pieces, values: self.exprs(values) },
            Written::Scene => StatementKind::Scene,
            Written::Track(track) => {
                let ast::Track { name, title, value, adds_up, keys, against, chart, index } = *track;
                let (value, keys, against) = (self.expr(value), self.exprs(keys), self.optional(against));
                StatementKind::Track(Track { name, title, value, adds_up, keys, against, chart, index }.into())
            }
            Written::Choose(choice) => StatementKind::Choose(self.choice(*choice).into()),
        })
    }

    fn ending(&self, Name { text, span }: &Name) -> Checked<usize> {
        if let Some((figure, Counts::Ending)) = self.symbols.figures.get(text) {
            return Ok(*figure);
        }
        let endings = self.symbols.figures.iter().filter(|(_, it)| it.1 == Counts::Ending).map(|(name, _)| name);
        Err(span.unknown("ending", text, endings).help(format!("declare it outside all blocks: `ending {text}`")))
    }

    fn choice(&mut self, written: ast::Choose) -> Choose {
        let checked = self.check_the_chooser(&written);
        self.errors.report(checked);
        let ast::Choose { name, is_private, by, options, legal, default, opposed, .. } = written;
        let mut keys =
            ["name", "rule", "opponent", "when"].into_iter().chain(self.symbols.has_seats.then_some("seats"));
        if keys.any(|key| key == name.text.to_lowercase()) {
            let cause = format!("a choice cannot be called `{}`, as the policy keys use that word", name.text);
            self.errors.add(name.span.error(cause).help("choose another name"));
        }
        let (by, options) = (self.optional(by), self.optional(options));
        let variable = self.declare(name.clone(), MadeBy::Declaration, false);
        let legal = self.optional(legal);
        let (default, opposed) = self.without(&name.text, |this| (this.optional(default), this.optional(opposed)));
        let (picked, tactics) = (self.fresh_id(), Vec::new());
        Choose { name, is_private, by, variable, options, legal, default, opposed, picked, tactics }
    }

    /// In a game with seats every choice says whose it is, and in any other none does.
    fn check_the_chooser(&self, ast::Choose { name, is_private, by, opposed, .. }: &ast::Choose) -> Checked<()> {
        let help = "name the seat that makes it, as in `choose bid by me from 0..5`";
        match (by, opposed) {
            (Some(seat), _) if !self.symbols.has_seats => self.symbols.needs_seats("by", seat.span),
            _ if !self.symbols.has_seats && *is_private => self.symbols.needs_seats("private", name.span),
            _ if !self.symbols.has_seats => Ok(()),
            (_, Some(test)) => Err(test.span.error("a game with seats has no `opposed` choices").help(help)),
            (None, None) => Err(name.span.error("this choice does not say whose it is").help(help)),
            (Some(_), None) => Ok(()),
        }
    }

    /// Only a variable, a field or an item can be assigned to.
    fn check_target(&mut self, target: &ast::Expr) -> Checked<()> {
        let (span, name) = (target.span, dotted_name(target).filter(|name| self.local(name).is_none()));
        match name.map(|name| (self.symbols.values.get(&name), name)) {
            Some((Some(ExprKind::Parameter { .. }), name)) => {
                let short = name.rsplit('.').next().unwrap_or(&name);
                let error = span.error(format!("`{name}` is a parameter, which cannot change in play"));
                Err(error.help(format!("start a variable from it, as in `let {short}_left = {name}`")))
            }
            Some((Some(ExprKind::Table(_)), name)) => {
                Err(span.error(format!("`{name}` is a table, which cannot change in play")))
            }
            Some((None, name)) if matches!(target.kind, ast::ExprKind::Name(_)) => {
                let help = match self.near_match(&name) {
                    Some(meant) => format!("did you mean `{meant}`? For a new variable, write `let {name} = …`"),
                    None => format!("the first time, write `let {name} = …`"),
                };
                let error = span.error(format!("`{name}` has not been declared")).help(help);
                // It counts as declared from here on, so that each use of it is not a further error.
                self.declare(Name { text: name, span }, MadeBy::Binding, false);
                Err(error)
            }
            _ if matches!(
                target.kind,
                ast::ExprKind::Name(_) | ast::ExprKind::Field { .. } | ast::ExprKind::Index { .. }
            ) =>
            {
                Ok(())
            }
            _ => Err(span.error("only a variable, a field or an item of a list can be given a value")),
        }
    }
}
