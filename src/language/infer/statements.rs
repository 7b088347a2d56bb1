//! The typing rule of each kind of statement. A rule checks the types of the statement's expressions, and unifies each
//! value's type with that of the variable that it goes into.

use super::{Inference, Inferred};
use crate::language::tree::{Arithmetic, Choose, Expr, Node, Statement, StatementKind};
use crate::language::types::Type;

impl<'p> Inference<'p> {
    pub(super) fn statement(&mut self, statement: &'p Statement) -> Inferred {
        if !matches!(statement.kind, StatementKind::Expr(_)) {
            self.operands_have_values(Node::Statement(statement))?;
        }
        match &statement.kind {
            StatementKind::Let { variable, value } => {
                self.unify(self.id(value), self.local(*variable), value.span, "here")
            }
            StatementKind::Assign { target, operator, value } => self.assignment(target, *operator, value),
            StatementKind::If { branches, .. } => {
                branches.iter().try_for_each(|branch| self.expect_truth(&branch.test))
            }
            StatementKind::While(branch) => self.expect_truth(&branch.test),
            StatementKind::Require { test, .. } => self.expect_truth(test),
            StatementKind::For { variable, source, .. } => {
                self.expect_items(source).and_then(|item| self.unify(item, self.local(*variable), source.span, "here"))
            }
            StatementKind::Match { subject, cases } => {
                cases.iter().flat_map(|case| &case.patterns).try_for_each(|pattern| self.pattern(subject, pattern))
            }
            StatementKind::Return(None) if self.returns[self.instances[self.instance].routine] => {
                Err(statement.span.error("this `return` needs a value, as the function's others have one").into())
            }
            StatementKind::Track(track) => self.track(track),
            StatementKind::Choose(choice) => self.choice(statement, choice),
            StatementKind::Pass | StatementKind::Expr(_) | StatementKind::Break | StatementKind::Continue => Ok(()),
            StatementKind::Return(_) | StatementKind::End { .. } | StatementKind::Say { .. } | StatementKind::Scene => {
                Ok(())
            }
        }
    }

    /// All the values that the current routine returns have one type.
    pub(super) fn results(&mut self) -> Inferred {
        let values = self.routine().body.all_statements().filter_map(Statement::returned);
        self.store_all(values, self.instances[self.instance].result, "to go with its other values")
    }

    fn pattern(&mut self, subject: &Expr, pattern: &'p Expr) -> Inferred {
        if pattern.as_range().is_some() {
            self.expect_whole(subject)
        } else if self.coerce_to_cell(pattern, subject) {
            Ok(())
        } else {
            self.compare_with(pattern, self.id(subject), "in this `match`")
        }
    }

    fn assignment(&mut self, target: &Expr, operator: Option<Arithmetic>, value: &Expr) -> Inferred {
        // A field's type comes from its record. Waiting for that makes a mismatch the value's fault, and not the field's.
        target.as_field().map(|field| self.type_of(&field.owner)).transpose()?;
        let context = format!("for `{}`", self.quote(target));
        if let Some(operator) = operator {
            let result = self.arithmetic(operator, target, value)?;
            if operator == Arithmetic::Multiply && result.item().is_some() {
                return Err(target.span.error("`*=` is for numbers").help("write `list = list * n`").into());
            }
            let result = self.types.add(result);
            self.unify(result, self.id(target), value.span, &context)?;
        } else {
            self.store(value, self.id(target), &context)?;
        }
        let is_a_metric = target.as_global().is_some_and(|global| self.program.globals[global].is_metric);
        if is_a_metric && !matches!(self.type_of(target)?, Type::Number | Type::Truth | Type::Fraction) {
            let cause =
                format!("a metric is a number, or true or false, but this is {}", self.describe(self.id(target)));
            return Err(value.span.error(cause).into());
        }
        target.container().map_or(Ok(()), |owner| self.check_it_may_change(owner))
    }

    fn choice(&mut self, statement: &Statement, choice: &'p Choose) -> Inferred {
        let (option, span) = match &choice.options {
            Some(options) => (self.expect_items(options)?, options.span),
            None => (self.types.add(Type::Truth), choice.name.span),
        };
        self.unify(option, self.local(choice.variable), span, "here")?;
        choice.legal.iter().chain(&choice.opposed).try_for_each(|test| self.expect_truth(test))?;
        choice.default.iter().try_for_each(|default| self.preference(default, self.id(default), option))?;
        if choice.is_always_opposed() { Ok(()) } else { self.attach_tactics(statement, choice) }
    }
}
