//! Lints for dice notation that means something else in other rollers, and for rolls that the players see before they
//! choose.

use crate::language::builtins::Parameter;
use crate::language::program::{MadeBy, Program, Routine};
use crate::language::roll_style::{Explosion, Keep, RollStyle};
use crate::language::source::Diagnostics;
use crate::language::tree::{Comparison, Expr, ExprKind, Node, Roll, StatementKind};

pub fn warn_of_ambiguous_notation(program: &Program, node: Node<'_>, warnings: &mut Diagnostics) {
    if let Node::Expr(expr @ Expr { kind: ExprKind::Roll(roll), .. }) = node {
        warn_of_ambiguous_roll(program, expr, roll, warnings);
    }
    let is_added = match node {
        Node::Statement(statement) => matches!(statement.as_assignment(), Some((_, Some(_), _))),
        Node::Expr(expr) => matches!(expr.kind, ExprKind::Arithmetic { .. }),
    };
    for operand in node.operands() {
        let ExprKind::Compare { comparison: sign, left: dice, right: target } = &operand.kind else { continue };
        let ExprKind::Roll(roll) = &dice.kind else { continue };
        let after_the_dice = &program.sources.text(dice.span.to(target.span))[dice.span.range().len()..];
        let is_unspaced =
            !after_the_dice[..after_the_dice.len() - target.span.range().len()].contains(char::is_whitespace);
        let compared = Compared { program, dice, roll, sign: *sign, target, is_unspaced };
        if let Some((cause, help)) =
            compared.as_an_explosion().or_else(|| compared.as_a_count(is_tested(operand, node), is_added))
        {
            warnings.add(operand.span.error(cause).help(help));
        }
    }
}

fn warn_of_ambiguous_roll(
    program: &Program,
    expr: &Expr,
    Roll { sides, style, .. }: &Roll,
    warnings: &mut Diagnostics,
) {
    let by_digits = [(66, "10 * d6 + d6"), (666, "100 * d6 + 10 * d6 + d6")];
    if let Some((sides, meant)) =
        by_digits.into_iter().find(|it| sides.number() == Some(it.0) && style.faces.is_empty())
    {
        let warning = expr.span.error(format!("this die has {sides} sides"));
        warnings.add(warning.help(format!("for a die for each digit, write `{meant}`")));
    }
    // `<2` is a long way to write `1`, unless its writer's roller takes it to include the 2.
    if style.reroll.as_ref().is_some_and(|it| it.faces == (i64::MIN..=1))
        && program.sources.text(expr.span).contains("<2")
    {
        let cause = "`<2` rerolls only ones here, though some rollers reroll twos as well";
        warnings.add(expr.span.error(cause).help("for ones and twos, write `<=2` in its place; for ones, write `1`"));
    }
}

/// Whether a node takes this operand of its own as true or false, and not as a number.
fn is_tested(operand: &Expr, node: Node<'_>) -> bool {
    match node {
        Node::Statement(statement) => matches!(
            statement.kind,
            StatementKind::If { .. }
                | StatementKind::While(_)
                | StatementKind::Require { .. }
                | StatementKind::Choose(_)
        ),
        Node::Expr(expr) => {
            let of_a_call = expr.as_builtin().and_then(|call| call.argument_for(Parameter::Test));
            let test = of_a_call.or(expr.as_comprehension().and_then(|each| each.test.as_ref()));
            matches!(expr.kind, ExprKind::Not(_) | ExprKind::Logic { .. }) || test.is_some_and(|it| it.id == operand.id)
        }
    }
}

/// A roll on the left of a comparison.
struct Compared<'a> {
    program: &'a Program,
    dice: &'a Expr,
    roll: &'a Roll,
    sign: Comparison,
    target: &'a Expr,
    is_unspaced: bool,
}

impl Compared<'_> {
    fn quote(&self, expr: &Expr) -> String {
        self.program.sources.quote(expr.span)
    }

    /// Whether a single die could show the target, as far as is known.
    fn fits_a_die(&self, face: Option<i64>) -> bool {
        face.zip(self.roll.sides.number()).is_none_or(|(face, sides)| face <= sides)
    }

    /// Elsewhere, `2d6!>4` and `2d6!=5` say which faces explode.
    fn as_an_explosion(&self) -> Option<(&'static str, String)> {
        let dice = self.quote(self.dice);
        let (plain, sign) = match (self.sign, &self.roll.style.explosion) {
            (Comparison::Unequal, None) if self.roll.style == RollStyle::default() => (dice.as_str(), "="),
            (Comparison::Equal, Some(Explosion::Compound)) if dice.ends_with('!') => (dice.trim_end_matches('!'), "="),
            (sign, Some(Explosion::Compound)) if dice.ends_with('!') => (dice.trim_end_matches('!'), sign.as_written()),
            _ => return None,
        };
        let face = self.target.number().filter(|face| self.is_unspaced && self.fits_a_die(Some(*face)))?;
        let help = format!("for dice that explode on those faces, write `{plain}x{sign}{face}`; {SPACES}");
        Some(("this compares the dice's total, and does not say which faces explode", help))
    }

    /// Elsewhere, `6d10>=8` counts the dice that show 8 or more.
    fn as_a_count(&self, is_a_test: bool, is_added: bool) -> Option<(&'static str, String)> {
        let (count, dice, face) = (self.roll.count.number(), self.quote(self.dice), self.quote(self.target));
        let asks_for_more = matches!(self.sign, Comparison::Greater | Comparison::AtLeast);
        let least = self.target.number().map(|target| target.saturating_add((self.sign == Comparison::Greater).into()));
        let is_one_die = count == Some(1) && !self.roll.style.adds_dice()
            || self.roll.kept.as_ref().and_then(Expr::number) == Some(1)
                && matches!(self.roll.style.keep, Some(Keep::Highest | Keep::Lowest));
        let is_plain = self.roll.style.keep.is_none() && self.roll.style.faces.is_empty() && asks_for_more;
        let reads_as_a_count = self.is_unspaced && (self.fits_a_die(least) || is_plain && !is_a_test)
            || is_plain && !is_a_test && is_added && least.is_some() && self.fits_a_die(least);
        let cause = if is_one_die {
            return None;
        } else if is_plain && least.zip(count).is_some_and(|(least, count)| least <= count) {
            "this is about the dice's total, so it is always true"
        } else {
            reads_as_a_count.then_some("this is about the dice's total, and counts no dice")?
        };
        let help = match least {
            Some(least) if asks_for_more && self.fits_a_die(Some(least)) => {
                format!("to count the dice that show {least} or more, write `hits({dice}, {least})`")
            }
            Some(_) if asks_for_more => format!("to count the dice that show 5 or more, write `hits({dice}, 5)`"),
            _ => format!("to count dice, write `count(f {} {face} for f in pool({dice}))`", self.sign.as_written()),
        };
        Some((cause, if self.is_unspaced { format!("{help}; {SPACES}") } else { help }))
    }
}

const SPACES: &str = "if the total is meant, put spaces around the sign";

/// See [`rolled`](crate::language::resolve::rolled).
pub fn warn_of_rolls_before_choices(program: &Program, routine: &Routine, warnings: &mut Diagnostics) {
    for local in routine.locals.iter().filter(|local| local.made_by == MadeBy::ShownRoll && local.name.span.file == 0) {
        let text = program.sources.quote(local.name.span);
        let cause = format!("`{text}` is rolled before a choice, so the players see it when they choose");
        let help = format!(
            "if they choose first, put the choice on an earlier line; if they roll first, write `let {0} = {text}` above, or `hidden let` for a secret roll. Tactics can read it as `{0}`",
            local.name.text
        );
        warnings.add(local.name.span.error(cause).help(help));
    }
}
