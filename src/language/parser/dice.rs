//! Dice notation. A roll such as `4d6kh3` is one run of letters and digits, so it is read a few letters at a time.

use super::Parser;
use crate::language::lexer::Class;
use crate::language::limits::{DICE, SIDES};
use crate::language::source::{Checked, Span};
use crate::language::tree::{Keep, Node, Op, RollStyle};

fn without_digits(text: &str) -> &str {
    text.trim_start_matches(|c: char| c.is_ascii_digit())
}

fn keep_in(text: &str) -> Option<Keep> {
    Keep::ALL.into_iter().find(|keep| text.get(..2).is_some_and(|letters| letters.eq_ignore_ascii_case(keep.letters())))
}

fn is_a_keep(text: &str) -> bool {
    keep_in(text).is_some() && without_digits(&text[2..]).is_empty()
}

/// What follows the `d` in a run that starts with one.
fn after_the_d(run: &str, has_count: bool) -> Option<&str> {
    let rest = without_digits(run);
    let letters: &[char] =
        if has_count || rest.len() < run.len() { &['d', 'D', 'W', 'w', 'T', 't'] } else { &['d', 'D'] };
    rest.strip_prefix(letters)
}

fn has_sides(after_the_d: &str) -> bool {
    let rest = after_the_d.strip_prefix('F').unwrap_or_else(|| without_digits(after_the_d));
    rest.len() < after_the_d.len() && (rest.is_empty() || is_a_keep(rest))
}

pub fn reads_as_dice(run: &str) -> bool {
    after_the_d(run, false).is_some_and(has_sides)
}

impl Parser<'_> {
    pub(super) fn starts_dice(&self, has_count: bool) -> bool {
        let (run, next) = (self.token, self.peek());
        match after_the_d(run.text, has_count).filter(|_| run.class == Class::Run) {
            Some("") if next.span.start != run.span.end => false,
            Some("") if next.text == "%" => {
                let divisor = self.tokens.as_slice().get(1);
                run.text.len() > 1
                    || has_count
                    || divisor.is_none_or(|it| !it.text.starts_with(|c: char| c.is_ascii_digit() || c == '('))
            }
            Some("") => matches!(next.text, "(" | "{"),
            Some(rest) => has_sides(rest),
            None => false,
        }
    }

    /// Takes the first bytes of this token.
    fn bite(&mut self, length: usize) -> Span {
        if length == self.token.text.len() {
            return self.advance().span;
        }
        self.taken = self.token.span.part(0..length);
        self.token.span.start += length as u32;
        self.token.text = &self.token.text[length..];
        self.taken
    }

    /// Digits, or an expression in brackets.
    fn amount(&mut self) -> Checked<Option<Node>> {
        let text = self.token.text;
        let digits = &text[..text.len() - without_digits(text).len()];
        if !digits.is_empty() {
            return Ok(Some(Node::leaf(Op::Number(digits.parse().unwrap_or(i64::MAX)), self.bite(digits.len()))));
        }
        if !self.take("(") {
            return Ok(None);
        }
        let amount = self.expression()?;
        self.expect(")").map(|()| Some(amount))
    }

    /// `count` is what stood in brackets before it.
    pub(super) fn roll(&mut self, count: Option<Node>, start: Span) -> Checked<Option<Node>> {
        if !self.starts_dice(count.is_some()) {
            return Ok(None);
        }
        let number = |number| Node::leaf(Op::Number(number), start);
        let count = match (count, self.amount()?) {
            (Some(_), Some(second)) => {
                return Err(second.span.says("these dice have two counts").help("to multiply, write `*`"));
            }
            (one, other) => one.or(other).unwrap_or(number(1)),
        };
        self.bite(1);
        let mut style = RollStyle::default();
        let sides = if self.take("%") {
            number(100)
        } else if let Some(sides) = self.amount()? {
            sides
        } else {
            style.faces = self.faces()?;
            number(style.faces.len() as i64)
        };

        let mut kept = self.absent();
        while self.touches() {
            if !style.explodes && self.take("!") {
                style.explodes = true;
            } else if style.keep.is_none() && is_a_keep(self.token.text) {
                style.keep = keep_in(self.token.text);
                self.bite(2);
                kept = if self.touches() { self.amount()? } else { None }.unwrap_or(number(1));
            } else {
                break;
            }
        }
        let roll = self.node(Op::Roll(style), vec![count, sides, kept], start)?;
        check(&roll).map(|()| Some(roll))
    }

    fn faces(&mut self) -> Checked<Vec<i64>> {
        if !self.take("{") {
            self.bite(1);
            return Ok(vec![-1, 0, 1]);
        }
        self.several("}", |parser| {
            let face = parser.expression()?;
            let complaint =
                || face.span.says("a face must be a plain number").help("for other faces, write `pick([a, b, c])`");
            face.number().ok_or_else(complaint)
        })
    }
}

/// Refuses what is wrong whatever happens in play.
fn check(roll: &Node) -> Checked<()> {
    let (Op::Roll(style), [count, sides, _]) = (&roll.op, &roll.parts[..]) else { return Ok(()) };
    let is_flat = sides.number() == Some(1)
        || (!style.faces.is_empty() && style.faces.iter().all(|face| *face == style.faces[0]));
    Err(roll.span.says(match (count.number(), sides.number()) {
        (Some(..0), _) => "the number of dice cannot be negative".to_owned(),
        (Some(count), _) if count > DICE => {
            format!("this rolls more than the limit of {} dice", crate::text::thousands(DICE as u64))
        }
        (_, Some(..=0)) => "a die needs at least one side".to_owned(),
        (_, Some(sides)) if sides > SIDES => {
            format!("this die has more than the limit of {} sides", crate::text::thousands(SIDES as u64))
        }
        _ if style.explodes && is_flat => "this die always shows its top face, so it would explode for ever".to_owned(),
        _ => return Ok(()),
    }))
}
