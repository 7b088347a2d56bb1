//! Divisions of whole numbers that round down where a fraction seems to be meant.

use crate::language::program::{Instance, Program};
use crate::language::source::Diagnostics;
use crate::language::tree::{Arithmetic, Builtin, Node, Op};
use crate::language::types::Type;

/// A division of whole numbers has rounded down already, so what follows cannot keep or round its fraction.
pub fn doubt_lost_fractions(program: &Program, doubts: &mut Diagnostics) {
    for (instance, node) in program.nodes().filter(|(_, node)| node.span.file == 0) {
        let rounds = matches!(node.op, Op::Builtin(Builtin::Round | Builtin::Ceil));
        let is_a_fraction = matches!(node.op, Op::Arithmetic(_)) && program.type_of(instance, node) == Type::Fraction;
        let is_taken_as_one = |part: &&Node| rounds || is_a_fraction || instance.conversions.contains_key(&part.id);
        // `1/2 * damage` is lost even where no fraction is wanted.
        let is_always_zero = |part: &&Node| match (&part.op, &part.parts[..]) {
            (Op::Arithmetic(Arithmetic::Divide), [above, below]) => {
                above.number().zip(below.number()).is_some_and(|(above, below)| 0 < above && above < below)
            }
            _ => false,
        };
        let is_a_product = node.op == Op::Arithmetic(Arithmetic::Multiply);
        let mut waiting =
            Vec::from_iter(node.parts.iter().filter(|it| is_taken_as_one(it) || is_a_product && is_always_zero(it)));
        while let Some(part) = waiting.pop() {
            doubt_division(program, instance, part, !rounds, doubts);
            let is_whole = matches!(part.op, Op::Arithmetic(_)) && program.type_of(instance, part) == Type::Number;
            waiting.extend(part.parts.iter().filter(|_| is_whole));
        }
    }
}

/// Dice rollers disagree about whether `4d20/4` rounds.
pub fn doubt_lone_divisions(program: &Program, doubts: &mut Diagnostics) {
    for (instance, node) in program.nodes().filter(|(_, node)| node.op != Op::Builtin(Builtin::Floor)) {
        let rounds = matches!(node.op, Op::Builtin(Builtin::Round | Builtin::Ceil));
        node.parts.iter().for_each(|part| doubt_division(program, instance, part, !rounds, doubts));
    }
}

/// `may_be_meant` is false within `round` and `ceil`, where rounding down first makes no sense.
fn doubt_division(program: &Program, instance: &Instance, node: &Node, may_be_meant: bool, doubts: &mut Diagnostics) {
    if node.op == Op::Arithmetic(Arithmetic::Divide) && program.type_of(instance, node) == Type::Number {
        let [text, left, right] = [node, &node.parts[0], &node.parts[1]].map(|it| program.sources.quote(it.span));
        let exact = if node.parts[1].number().is_some() && !right.contains(')') {
            format!("{left} / {right}.0")
        } else {
            format!("{left} * 1.0 / {right}")
        };
        let help = match may_be_meant {
            true => format!("to keep the fraction, write `{exact}`; to say that it rounds down, write `floor({text})`"),
            false => format!("that leaves nothing to round, so write `{exact}` in its place"),
        };
        doubts.add(node.span.error("`/` between whole numbers rounds down").help(help));
    }
}
