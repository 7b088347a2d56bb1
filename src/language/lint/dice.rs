//! Dice that mean something else in other rollers, and rolls that the players see before they choose.

use crate::language::program::{Program, Routine};
use crate::language::roll_style::{Explosion, Keep, RollStyle};
use crate::language::source::Diagnostics;
use crate::language::tree::{Builtin, Comparison, Node, Op};

pub fn doubt_dice(program: &Program, node: &Node, doubts: &mut Diagnostics) {
    if let (Op::Roll(style), [_, sides, _]) = (&node.op, &node.parts[..])
        && style.faces.is_empty()
        && let Some((sides, meant)) =
            [(66, "10 * d6 + d6"), (666, "100 * d6 + 10 * d6 + d6")].into_iter().find(|it| sides.op == Op::Number(it.0))
    {
        doubts.add(
            node.span
                .error(format!("this die has {sides} sides"))
                .help(format!("for a die for each digit, write `{meant}`")),
        );
    }
    // `<2` is a long way to write `1`, unless its writer's roller takes it to include the 2.
    if let Op::Roll(RollStyle { reroll: Some(reroll), .. }) = &node.op
        && reroll.faces == (i64::MIN..=1)
        && program.sources.text(node.span).contains("<2")
    {
        let cause = "`<2` rerolls only ones here, though some rollers reroll twos as well";
        doubts.add(node.span.error(cause).help("for ones and twos, write `<=2` in its place; for ones, write `1`"));
    }
    let is_a_test = |place: usize| match node.op {
        Op::If | Op::While | Op::Not | Op::And | Op::Or | Op::Require(_) | Op::Choose(_) => true,
        Op::Builtin(Builtin::If) => place == 0,
        Op::Each(_) => place == 1,
        _ => false,
    };
    let is_added = matches!(node.op, Op::Arithmetic(_) | Op::Assign(Some(_)));
    for (place, comparison) in node.parts.iter().enumerate() {
        let (Op::Compare(sign), [roll @ Node { op: Op::Roll(style), .. }, target]) =
            (&comparison.op, &comparison.parts[..])
        else {
            continue;
        };
        let between = &program.sources.text(roll.span.to(target.span))[roll.span.range().len()..];
        let is_unspaced = !between[..between.len() - target.span.range().len()].contains(char::is_whitespace);
        let compared = Compared { program, roll, style, sign: *sign, target, is_unspaced };
        if let Some((cause, help)) =
            compared.as_an_explosion().or_else(|| compared.as_a_count(is_a_test(place), is_added))
        {
            doubts.add(comparison.span.error(cause).help(help));
        }
    }
}

/// A roll on the left of a comparison.
struct Compared<'a> {
    program: &'a Program,
    roll: &'a Node,
    style: &'a RollStyle,
    sign: Comparison,
    target: &'a Node,
    is_unspaced: bool,
}

impl Compared<'_> {
    fn quote(&self, node: &Node) -> String {
        self.program.sources.quote(node.span)
    }

    /// Whether a single die could show the target, as far as is known.
    fn fits_a_die(&self, face: Option<i64>) -> bool {
        face.zip(self.roll.parts[1].number()).is_none_or(|(face, sides)| face <= sides)
    }

    /// Elsewhere, `2d6!>4` and `2d6!=5` say which faces explode.
    fn as_an_explosion(&self) -> Option<(&'static str, String)> {
        let dice = self.quote(self.roll);
        let (plain, sign) = match (self.sign, &self.style.explosion) {
            (Comparison::Unequal, None) if *self.style == RollStyle::default() => (dice.as_str(), "="),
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
        let (count, dice, face) = (self.roll.parts[0].number(), self.quote(self.roll), self.quote(self.target));
        let asks_for_more = matches!(self.sign, Comparison::Greater | Comparison::AtLeast);
        let least = self.target.number().map(|target| target.saturating_add((self.sign == Comparison::Greater).into()));
        let is_one_die = count == Some(1) && !self.style.adds_dice()
            || self.roll.parts[2].number() == Some(1) && matches!(self.style.keep, Some(Keep::Highest | Keep::Lowest));
        let is_plain = self.style.keep.is_none() && self.style.faces.is_empty() && asks_for_more;
        let cause = match () {
            () if is_one_die => return None,
            () if is_plain && least.zip(count).is_some_and(|(least, count)| least <= count) => {
                "this is about the dice's total, so it is always true"
            }
            () if self.is_unspaced && (self.fits_a_die(least) || is_plain && !is_a_test) => {
                "this is about the dice's total, and counts no dice"
            }
            () if is_plain && !is_a_test && is_added && least.is_some() && self.fits_a_die(least) => {
                "this is about the dice's total, and counts no dice"
            }
            () => return None,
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
pub fn doubt_rolls_in_sight(program: &Program, routine: &Routine, doubts: &mut Diagnostics) {
    for local in routine.locals.iter().filter(|local| local.shows.is_some() && local.name.span.file == 0) {
        let text = program.sources.quote(local.name.span);
        let cause = format!("`{text}` is rolled before a choice, so the players see it when they choose");
        let help = format!(
            "if they choose first, put the choice on an earlier line; if they roll first, write `let {0} = {text}` above, or `hidden let` for a secret roll. Tactics can read it as `{0}`",
            local.name.text
        );
        doubts.add(local.name.span.error(cause).help(help));
    }
}
