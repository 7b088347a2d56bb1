//! Lints for divisions of whole numbers, which round down, where a fraction seems to be meant.

use crate::language::builtins::Builtin;
use crate::language::program::Program;
use crate::language::source::Diagnostics;
use crate::language::tree::{Arithmetic, Expr, ExprKind, Node};
use crate::language::types::Type;

/// A division of whole numbers has rounded down already, so what follows cannot keep or round its fraction.
pub fn warn_of_lost_fractions(program: &Program, warnings: &mut Diagnostics) {
    let is_arithmetic_on =
        |expr: &Expr, kind: Type| matches!(expr.kind, ExprKind::Arithmetic { .. }) && expr.ty == kind;
    // `1/2 * damage` is lost even where no fraction is wanted.
    let is_always_zero = |expr: &Expr| {
        let numbers =
            expr.operands_of(Arithmetic::Divide).and_then(|(above, below)| above.number().zip(below.number()));
        numbers.is_some_and(|(above, below)| 0 < above && above < below)
    };
    for (_, node) in program.nodes().filter(|(_, node)| node.span().file == 0) {
        let rounds = calls(node, &[Builtin::Round, Builtin::Ceil]);
        let wants_fractions = rounds || node.as_expr().is_some_and(|it| is_arithmetic_on(it, Type::Fraction));
        let is_a_product = node.as_expr().is_some_and(|it| it.operands_of(Arithmetic::Multiply).is_some());
        let is_suspect = |it: &&Expr| wants_fractions || it.conversion.is_some() || is_a_product && is_always_zero(it);
        let mut suspects = Vec::from_iter(node.operands().filter(is_suspect));
        while let Some(suspect) = suspects.pop() {
            warn_if_whole_division(program, suspect, rounds, warnings);
            if is_arithmetic_on(suspect, Type::Number) {
                suspects.extend(suspect.operands());
            }
        }
    }
}

/// For a lone expression, since dice rollers disagree about whether `4d20/4` rounds.
pub fn warn_of_every_whole_division(program: &Program, warnings: &mut Diagnostics) {
    for (_, node) in program.nodes().filter(|(_, node)| !calls(*node, &[Builtin::Floor])) {
        let rounds = calls(node, &[Builtin::Round, Builtin::Ceil]);
        node.operands().for_each(|operand| warn_if_whole_division(program, operand, rounds, warnings));
    }
}

fn calls(node: Node<'_>, functions: &[Builtin]) -> bool {
    node.as_expr().and_then(|expr| expr.call_to(functions)).is_some()
}

/// `is_rounded_again` is true within `round` and `ceil`, where rounding down first makes no sense.
fn warn_if_whole_division(program: &Program, expr: &Expr, is_rounded_again: bool, warnings: &mut Diagnostics) {
    let Some((dividend, divisor)) = expr.operands_of(Arithmetic::Divide).filter(|_| expr.ty == Type::Number) else {
        return;
    };
    let [text, left, right] = [expr, dividend, divisor].map(|it| program.sources.quote(it.span));
    let exact = if divisor.number().is_some() && !right.contains(')') {
        format!("{left} / {right}.0")
    } else {
        format!("{left} * 1.0 / {right}")
    };
    let help = match is_rounded_again {
        true => format!("that leaves nothing to round, so write `{exact}` in its place"),
        false => format!("to keep the fraction, write `{exact}`; to say that it rounds down, write `floor({text})`"),
    };
    warnings.add(expr.span.error("`/` between whole numbers rounds down").help(help));
}
