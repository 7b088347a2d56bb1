//! Feature extraction from the rules: whatever they compare or look up is likely to matter, so it becomes a feature if an
//! agent can work it out at a choice.

use indexmap::{IndexMap, IndexSet};

use super::feature::Term;
use super::vocabulary::sort_of;
use crate::exact::Problem;
use crate::language::builtins::Builtin;
use crate::language::program::{Instance, Program};
use crate::language::tree::{Arithmetic, Expr, ExprKind, Literal};
use crate::language::types::{Type, TypeId};
use crate::vm::bytecode::{Question, Variable, row};

const MOST: usize = 24;
const MOST_TERMS: usize = 4;

/// From `banked + pot >= 100` it takes `banked + pot`, and the gap `100 - (banked + pot)`. From `fruit[tree] -= 1` it
/// takes `fruit[tree]`.
pub fn in_the_rules(
    problem: Problem<'_>,
    question: &Question,
    variables: &[Variable],
    names: &IndexSet<String>,
) -> (Vec<(Term, TypeId)>, Vec<Term>) {
    let (program, mut gaps) = (&*problem.code.program, IndexSet::new());
    let found = program.reach([problem.mode.routine]).filter_map(|(instance, node)| {
        let reading = Reading { program, instance, question, variables, names };
        let expr = node.as_expr()?;
        let ExprKind::Compare { left, right, .. } = &expr.kind else {
            return Some((expr.as_index().and_then(|_| reading.term(expr))?, expr.type_id));
        };
        if matches!(left.ty, Type::Word | Type::Row(_)) {
            return Some((reading.term(left)?.is(reading.term(right)?), expr.type_id));
        }
        let difference = reading.difference(left, right).filter(|_| left.ty == Type::Number)?;
        let threshold = if let ExprKind::Parameter { index, holds_dice: false } = right.kind {
            Some(problem.code.parameters[index].1)
        } else {
            right.number()
        };
        let threshold = threshold.filter(|it| (2..1 << 40).contains(it) && !difference.is_about_the_option());
        gaps.extend(threshold.map(|it| Term::Minus(Term::Number(it).into(), difference.clone().into())));
        Some((difference, left.type_id))
    });
    let mut found: IndexMap<_, _> = found.filter(|(term, _)| term.size() > 1).take(50 * MOST).collect();
    found.truncate(MOST);
    (found.into_iter().collect(), gaps.into_iter().take(MOST / 3).collect())
}

struct Reading<'a> {
    program: &'a Program,
    instance: &'a Instance,
    question: &'a Question,
    variables: &'a [Variable],
    names: &'a IndexSet<String>,
}

impl Reading<'_> {
    fn term(&self, expr: &Expr) -> Option<Term> {
        let (program, boxed) = (self.program, |operand: &Expr| self.term(operand).map(Box::new));
        if expr.is_dice() {
            None
        } else if let Some(Literal::Number(number)) = expr.as_literal() {
            Some(Term::Number(*number))
        } else if let Some(slot) = expr.as_local() {
            self.named(&program.routines[self.instance.routine].locals[slot].name.text, expr)
        } else if let Some(global) = expr.as_global() {
            self.named(&program.globals[global].name.text, expr)
        } else if let Some((list, position)) = expr.as_index().filter(|(_, position)| position.ty == Type::Number) {
            Some(Term::At(boxed(list)?, boxed(position)?))
        } else if let Some(field) = expr.as_field() {
            let offset = field.index + if field.is_a_cell() { row::CELLS } else { 0 };
            Some(Term::Field(boxed(&field.owner)?, offset, field.name.text.clone()))
        } else {
            Some(Term::Len(boxed(expr.call_to(&[Builtin::Len])?.first())?))
        }
    }

    /// It need not be the very variable that the expression reads. One of its name and kind is likely to mean the same.
    fn named(&self, name: &str, expr: &Expr) -> Option<Term> {
        let fits = |id: TypeId| sort_of(self.program, id) == sort_of(self.program, expr.type_id);
        if name == self.question.name.text {
            return fits(self.question.option).then_some(Term::Option);
        }
        self.variables.iter().find(|it| it.name == name && fits(it.type_id))?;
        self.names.get_index_of(name).map(Term::Variable)
    }

    /// Without what never changes, and with something added first.
    fn difference(&self, left: &Expr, right: &Expr) -> Option<Term> {
        let mut terms = Vec::new();
        self.add_terms(left, true, &mut terms)?;
        self.add_terms(right, false, &mut terms)?;
        let ((first, sign), rest) = terms.split_first().filter(|_| terms.len() <= MOST_TERMS)?;
        let join = |sum: Term, (term, its): &(Term, bool)| {
            (if its == sign { Term::Plus } else { Term::Minus })(sum.into(), term.clone().into())
        };
        Some(rest.iter().fold(first.clone(), join))
    }

    fn add_terms(&self, expr: &Expr, sign: bool, terms: &mut Vec<(Term, bool)>) -> Option<()> {
        if let ExprKind::Arithmetic { operator, left, right } = &expr.kind
            && operator.is_additive()
        {
            self.add_terms(left, sign, terms)?;
            self.add_terms(right, sign == (*operator == Arithmetic::Add), terms)?;
        } else if !matches!(expr.kind, ExprKind::Literal(Literal::Number(_)) | ExprKind::Parameter { .. }) {
            terms.push((self.term(expr)?, sign));
        }
        Some(())
    }
}
