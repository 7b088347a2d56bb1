//! Lints for dead code: variables and declarations that nothing reads, and values that are worked out and dropped.

use std::collections::HashSet;

use crate::language::builtins::Effect;
use crate::language::program::{MadeBy, Program, Role, Routine};
use crate::language::source::Diagnostics;
use crate::language::tree::{Arithmetic, Block, Comparison, Expr, ExprKind, Name, Statement};

const USE_OR_REMOVE: &str = "use it, or remove it";

pub fn warn_of_unread_variables(routine: &Routine, warnings: &mut Diagnostics) {
    let read: HashSet<_> = reads(&routine.body).filter_map(Expr::as_local).collect();
    for (slot, local) in routine.locals.iter().enumerate() {
        let Name { text, span } = &local.name;
        if local.made_by == MadeBy::Declaration && !read.contains(&slot) && span.file == 0 && !text.starts_with('_') {
            warnings.add(span.error(format!("`{text}` is never read")).help(USE_OR_REMOVE));
        }
    }
}

pub fn warn_of_unused_declarations(program: &Program, warnings: &mut Diagnostics) {
    let reads: Vec<&Expr> = program.routines.iter().flat_map(|routine| reads(&routine.body)).collect();
    let used = |named: fn(&Expr) -> Option<usize>| reads.iter().filter_map(|expr| named(expr)).collect::<HashSet<_>>();
    let parameters = used(|expr| if let ExprKind::Parameter { index, .. } = expr.kind { Some(index) } else { None });
    let (globals, tables, called) =
        (used(Expr::as_global), used(Expr::as_table), used(|it| Some(it.as_call()?.routine)));
    let reported: HashSet<_> = program.modes.iter().flat_map(|mode| &mode.figures).collect();

    let mut warn = |is_unused: bool, name: &Name, kind: &str, verb: &str| {
        if is_unused && name.span.file == 0 && (kind == "the parameter " || !name.is_generated()) {
            warnings.add(name.span.error(format!("{kind}`{}` is never {verb}", name.text)).help(USE_OR_REMOVE));
        }
    };
    for (at, parameter) in program.parameters.iter().enumerate() {
        warn(!parameters.contains(&at), &parameter.name, "the parameter ", "read");
    }
    for (at, global) in program.globals.iter().enumerate() {
        warn(!global.is_metric && !globals.contains(&at), &global.name, "the variable ", "read");
    }
    for (at, table) in program.tables.iter().enumerate() {
        warn(!tables.contains(&at), &table.name, "the table ", "read");
    }
    for (at, routine) in program.routines.iter().enumerate() {
        warn(routine.role == Role::Function && !called.contains(&at), &routine.name, "the function ", "called");
    }
    for (at, figure) in program.figures.iter().enumerate() {
        warn(!reported.contains(&at), &figure.name, "", "reached in play");
    }
}

/// Every expression but the variables that are only given a value.
fn reads(body: &Block) -> impl Iterator<Item = &Expr> {
    let is_only_written = |(target, operator, value): &(&Expr, Option<Arithmetic>, &Expr)| {
        // Adding to a list changes it for whoever else has it, which counts as a use.
        let may_be_a_list = operator.is_some() && value.number().is_none() && !matches!(value.kind, ExprKind::Roll(_));
        target.is_a_variable() && !may_be_a_list
    };
    let assignments = body.all_statements().filter_map(Statement::as_assignment);
    let written: HashSet<_> = assignments.filter(is_only_written).map(|(target, ..)| target.id).collect();
    body.all_exprs().filter(move |expr| !written.contains(&expr.id))
}

/// Checks an expression that stands as a statement. It is an error if it has no effect, and a warning if only some part
/// of it has.
pub fn check_dropped_value(program: &Program, value: &Expr, errors: &mut Diagnostics, warnings: &mut Diagnostics) {
    let mutates = |expr: &Expr| expr.as_builtin().is_some_and(|call| call.has(Effect::Mutates));
    let acts = |expr: &Expr| expr.as_call().is_some_and(|call| !call.is_a_default) || mutates(expr);
    let rolls = |expr: &Expr| {
        matches!(expr.kind, ExprKind::Roll(_))
            || expr.as_builtin().is_some_and(|it| it.has(Effect::Rolls)) && !mutates(expr)
    };
    if acts(value) {
        return;
    }
    let (span, has_an_action) = (value.span, value.walk().any(acts));
    let keep = format!("keep the result, as in `let result = {}`", program.sources.quote(span));
    let operators = [Arithmetic::Add, Arithmetic::Subtract, Arithmetic::Multiply];
    let arithmetic = operators.into_iter().find_map(|sign| Some((sign, value.operands_of(sign)?.0)));
    let lacks_its_equals =
        |sign: Arithmetic| span.error("this changes nothing").help(format!("to change a variable, write `{sign}=`"));

    if matches!(value.kind, ExprKind::Compare { comparison: Comparison::Equal, .. }) {
        errors
            .add(span.error("this only compares, and the answer is lost").help("to give a value, write a single `=`"));
    } else if let Some((sign, left)) = arithmetic
        && sign.is_additive()
        && (left.is_a_variable() || left.as_field().is_some())
        && !has_an_action
    {
        errors.add(lacks_its_equals(sign));
    } else if value.walk().any(rolls) {
        warnings.add(span.error("this roll is never read").help(keep));
    } else if has_an_action {
        warnings.add(span.error("this value is never read").help(keep));
    } else if let Some((sign, _)) = arithmetic {
        errors.add(lacks_its_equals(sign));
    } else if value.as_word().is_some() {
        errors.add(
            span.error("these words do nothing").help("start a comment with `#`, and a line of the replay with `say`"),
        );
    } else {
        errors.add(span.error("this changes nothing").help(keep));
    }
}
