//! Parses dice notation. The lexer gives a roll such as `4d6kh3` as one token, so this takes it a few letters at a time.

use std::collections::HashSet;
use std::ops::RangeInclusive;

use super::Parser;
use crate::language::ast::{Expr, ExprKind, Literal, Roll};
use crate::language::lexer::{Class, Line};
use crate::language::limits::{DICE, EXPLODING_FACE, SIDES};
use crate::language::roll_style::{Explosion, Keep, Reroll, RollStyle};
use crate::language::source::{Checked, Diagnostic, Span};
use crate::text;

/// What may follow the sides of a die.
#[derive(Clone, Copy, PartialEq)]
enum Modifier {
    RerollOnce,
    RerollAlways,
    /// Rollers disagree about which of those two it means.
    BareReroll,
    Compound,
    ExtraDie,
    Minimum,
    Keep(Keep),
}

/// The first match wins, so each spelling comes before any shorter one that it starts with.
const SPELLINGS: [(&str, Modifier); 12] = [
    ("ro", Modifier::RerollOnce),
    ("rr", Modifier::RerollAlways),
    ("r", Modifier::BareReroll),
    ("!", Modifier::Compound),
    ("x", Modifier::ExtraDie),
    ("min", Modifier::Minimum),
    ("mi", Modifier::Minimum),
    ("kh", Modifier::Keep(Keep::Highest)),
    ("kl", Modifier::Keep(Keep::Lowest)),
    ("k", Modifier::Keep(Keep::Highest)),
    ("dh", Modifier::Keep(Keep::AllButHighest)),
    ("dl", Modifier::Keep(Keep::AllButLowest)),
];

impl Modifier {
    /// The modifier that the text starts with, and its length in bytes.
    fn starting(text: &str) -> Option<(Self, usize)> {
        let starts_with = |letters: &str| text.get(..letters.len()).is_some_and(|it| it.eq_ignore_ascii_case(letters));
        SPELLINGS.iter().find(|(letters, _)| starts_with(letters)).map(|(letters, it)| (*it, letters.len()))
    }

    /// Its place in the order in which modifiers apply, which is also the order in which they must be written.
    fn step(self) -> u8 {
        match self {
            Self::RerollOnce | Self::RerollAlways | Self::BareReroll => 1,
            Self::Compound | Self::ExtraDie => 2,
            Self::Minimum => 3,
            Self::Keep(_) => 4,
        }
    }
}

fn without_digits(text: &str) -> &str {
    text.trim_start_matches(|c: char| c.is_ascii_digit())
}

fn are_modifiers(mut text: &str) -> bool {
    while let Some((_, length)) = Modifier::starting(text) {
        text = without_digits(&text[length..]);
    }
    text.is_empty()
}

/// What follows the `d` of a token such as `3d6`. After a count, the German `W` and the Swedish `T` do as well.
fn after_the_d(run: &str, has_count: bool) -> Option<&str> {
    let rest = without_digits(run);
    let letters: &[char] =
        if has_count || rest.len() < run.len() { &['d', 'D', 'W', 'w', 'T', 't'] } else { &['d', 'D'] };
    rest.strip_prefix(letters)
}

/// Given what follows a token's `d`, returns the modifiers after the sides. `None` if the token is not dice.
fn after_the_sides(after_the_d: &str) -> Option<&str> {
    let rest = after_the_d.strip_prefix('F').unwrap_or_else(|| without_digits(after_the_d));
    (rest.len() < after_the_d.len() && are_modifiers(rest)).then_some(rest)
}

/// `d6` and `d20kh1` are never names. With any other modifier, as in `d20r` or `d6x`, a run may be declared as one.
pub fn is_never_a_name(run: &str) -> bool {
    let only_keeps = |modifiers: &str| {
        matches!(Modifier::starting(modifiers), Some((Modifier::Keep(_), 2)))
            && without_digits(&modifiers[2..]).is_empty()
    };
    after_the_d(run, false).and_then(after_the_sides).is_some_and(|rest| rest.is_empty() || only_keeps(rest))
}

/// Marks the runs that look like dice, but that this file declares as names.
pub fn mark_declared_names(lines: &mut [Line<'_>]) {
    const DECLARING: [&str; 8] = ["let", "for", "param", "metric", "choose", "table", "record", "def"];
    fn visit<'a>(lines: &mut [Line<'a>], act: &mut impl FnMut(&mut Line<'a>)) {
        for line in lines {
            act(line);
            visit(&mut line.block, act);
        }
    }
    let mut declared = HashSet::new();
    visit(lines, &mut |line| {
        let arguments = line.tokens.iter().take_while(|it| line.tokens[0].text == "def" && it.text != ")");
        let field = line.tokens.first().filter(|_| line.tokens.get(1).is_some_and(|it| it.text == "="));
        let named = line.tokens.windows(2).filter(|pair| DECLARING.contains(&pair[0].text) || pair[0].text == ".");
        let names = named.map(|pair| &pair[1]).chain(arguments).chain(field).map(|token| token.text);
        declared.extend(names.filter(|name| name.starts_with(['d', 'D']) && !is_never_a_name(name)));
    });
    declared.retain(|name| after_the_d(name, false).and_then(after_the_sides).is_some());
    visit(lines, &mut |line| line.tokens.iter_mut().for_each(|it| it.is_declared = declared.contains(it.text)));
}

impl Parser<'_> {
    /// Whether the current token starts a roll. `has_count` says that a count in brackets came just before it.
    pub(super) fn starts_dice(&self, has_count: bool) -> bool {
        let (run, next) = (self.token, self.peek());
        match after_the_d(run.text, has_count).filter(|_| run.class == Class::Run && (has_count || !run.is_declared)) {
            Some("") if next.span.start != run.span.end => false,
            Some("") if next.text == "%" => {
                let divisor = self.tokens.as_slice().get(1);
                run.text.len() > 1
                    || has_count
                    || divisor.is_none_or(|it| !it.text.starts_with(|c: char| c.is_ascii_digit() || c == '('))
            }
            Some("") => matches!(next.text, "(" | "{"),
            Some(rest) => after_the_sides(rest).is_some(),
            None => false,
        }
    }

    /// Takes the first bytes of the current token, and leaves the rest as the current token.
    fn take_prefix(&mut self, length: usize) -> Span {
        if length == self.token.text.len() {
            return self.advance().span;
        }
        self.taken = self.token.span.part(0..length);
        self.token.span.start += length as u32;
        self.token.text = &self.token.text[length..];
        self.taken
    }

    fn digits(&mut self) -> Option<Expr> {
        let text = self.token.text;
        let digits = &text[..text.len() - without_digits(text).len()];
        (!digits.is_empty())
            .then(|| Expr::literal(Literal::Number(digits.parse().unwrap_or(i64::MAX)), self.take_prefix(digits.len())))
    }

    /// Digits, or an expression in brackets.
    fn amount(&mut self) -> Checked<Option<Expr>> {
        if let Some(digits) = self.digits() {
            return Ok(Some(digits));
        }
        if !self.take("(") {
            return Ok(None);
        }
        let amount = self.expression()?;
        self.expect(")").map(|()| Some(amount))
    }

    /// Parses the roll that [`starts_dice`](Self::starts_dice) has found. `count` is what stood in brackets before it.
    pub(super) fn roll(&mut self, count: Option<Expr>, start: Span) -> Checked<Expr> {
        let number = |number| Expr::literal(Literal::Number(number), start);
        let count = match (count, self.amount()?) {
            (Some(_), Some(second)) => {
                return Err(second.span.error("these dice have two counts").help("to multiply, write `*`"));
            }
            (one, other) => one.or(other).unwrap_or(number(1)),
        };
        self.take_prefix(1);
        let mut style = RollStyle::default();
        let is_percentile = self.token.text.strip_prefix("00").is_some_and(|rest| without_digits(rest) == rest);
        let sides = if self.take("%") || (is_percentile && self.digits().is_some()) {
            number(100)
        } else if let Some(sides) = self.amount()? {
            sides
        } else {
            style.faces = self.faces()?;
            number(style.faces.len() as i64)
        };
        let kept = self.modifiers(&mut style)?;
        let roll = Roll { count, sides, kept, style };
        check(&roll, start.to(self.taken))?;
        self.check_what_follows_dice()?;
        self.node(ExprKind::Roll(roll.into()), start)
    }

    /// Adds the modifiers to `style`, and returns how many dice are kept or dropped.
    fn modifiers(&mut self, style: &mut RollStyle) -> Checked<Option<Expr>> {
        let (mut kept, mut last_step) = (None, 0);
        while self.touches() && (self.is("!") || are_modifiers(self.token.text)) {
            let Some((modifier, length)) = Modifier::starting(self.token.text) else { break };
            let span = self.take_prefix(length);
            if modifier.step() <= std::mem::replace(&mut last_step, modifier.step()) {
                let help =
                    "each comes once, in this order: a reroll, `!` or `x`, `min`, and what is kept, as in `6d4!kh3`";
                return Err(span.error("this is out of order, so it could apply before or after the rest").help(help));
            }
            match modifier {
                Modifier::BareReroll => {
                    let help = "write `ro` to reroll once, as in `2d6ro1`, or `rr` to reroll until those faces are gone, as in `2d6rr1`";
                    return Err(span.error("dice rollers disagree about what a bare `r` means").help(help));
                }
                Modifier::RerollOnce | Modifier::RerollAlways => {
                    let missing = || {
                        span.error("this does not say which faces are rerolled")
                            .help("write it like `2d6ro1` or `2d6ro<3`")
                    };
                    let faces = self.face_test()?.ok_or_else(missing)?;
                    style.reroll = Some(Reroll { faces, is_once: modifier == Modifier::RerollOnce });
                }
                Modifier::Compound => {
                    // `!!` is the same as `!`.
                    let _ = self.touches() && self.take("!");
                    style.explosion = Some(Explosion::Compound);
                }
                Modifier::ExtraDie => match self.touching_digits() {
                    Some(number) => {
                        let help = format!(
                            "to multiply, write `* {number}`; for a further die on each {number}, write `x={number}`"
                        );
                        return Err(span
                            .to(self.taken)
                            .error("this could multiply the dice, or add to them")
                            .help(help));
                    }
                    None => style.explosion = Some(Explosion::ExtraDie(self.face_test()?)),
                },
                Modifier::Minimum => {
                    let missing = || span.error("this minimum has no number").help("write it like `8d6min2`");
                    style.minimum = Some(self.touching_digits().ok_or_else(missing)?);
                }
                Modifier::Keep(keep) => {
                    style.keep = Some(keep);
                    let written = if self.touches() { self.amount()? } else { None };
                    kept = written.or(Some(Expr::literal(Literal::Number(1), span)));
                }
            }
        }
        Ok(kept)
    }

    fn touching_digits(&mut self) -> Option<i64> {
        if self.touches() { self.digits()?.number() } else { None }
    }

    /// A face such as `1`, or a sign and a face such as `<3`, with no spaces.
    fn face_test(&mut self) -> Checked<Option<RangeInclusive<i64>>> {
        if !self.touches() || !["=", "==", "<", "<=", ">", ">="].contains(&self.token.text) {
            return Ok(self.touching_digits().map(|face| face..=face));
        }
        let sign = self.advance();
        let is_negative = self.touches() && self.take("-");
        let Some(face) = self.touching_digits().map(|face| if is_negative { -face } else { face }) else {
            let help = "write a face right after it, as in `5d10x>=8`; to compare the total, put a space before it";
            return Err(sign.span.error("this sign is a part of the dice, so it needs a plain number").help(help));
        };
        Ok(Some(match sign.text {
            "<" => i64::MIN..=face - 1,
            "<=" => i64::MIN..=face,
            ">" => face.saturating_add(1)..=i64::MAX,
            ">=" => face..=i64::MAX,
            _ => face..=face,
        }))
    }

    /// Refuses what other dice rollers allow after a roll, such as `=5` or `[fire]`, with advice.
    fn check_what_follows_dice(&self) -> Checked<()> {
        let refuse = |cause: &str, help: String| -> Diagnostic { self.token.span.error(cause).help(help) };
        match (self.token.text, self.peek().text) {
            ("=", face) if self.touches() && face.parse::<i64>().is_ok() => Err(refuse(
                "this could ask about the total, or count dice",
                format!(
                    "for the total, write `== {face}`; to count the dice that show {face}, write it like `count(f == {face} for f in pool(2d6))`"
                ),
            )),
            ("[", _) => Err(refuse(
                "dice give their total, which has no items and takes no label",
                "start a comment with `#`; for one of the dice, write it like `pool(3d6)[1]`".into(),
            )),
            _ => Ok(()),
        }
    }

    /// The faces of `dF` or of `d{1, 1, 2}`.
    fn faces(&mut self) -> Checked<Vec<i64>> {
        if !self.take("{") {
            self.take_prefix(1);
            return Ok(vec![-1, 0, 1]);
        }
        self.comma_separated("}", |parser| {
            let face = parser.expression()?;
            let diagnostic =
                || face.span.error("a face must be a plain number").help("for other faces, write `pick([a, b, c])`");
            face.number().ok_or_else(diagnostic)
        })
    }
}

/// Refuses a roll that could never be played. A count or sides that are not written out are checked in play.
fn check(Roll { count, sides, style, .. }: &Roll<Expr>, span: Span) -> Checked<()> {
    let misses = |faces: &RangeInclusive<i64>, sides| !style.all_faces(sides).any(|face| faces.contains(&face));
    Err(span.error(match (count.number(), sides.number()) {
        (Some(..0), _) => "the number of dice cannot be negative".to_owned(),
        (Some(count), _) if count > DICE => {
            format!("this rolls more than the limit of {} dice", text::thousands(DICE as u64))
        }
        (_, Some(..=0)) => "a die needs at least one side".to_owned(),
        (_, Some(sides)) if sides > SIDES => {
            format!("this die has more than the limit of {} sides", text::thousands(SIDES as u64))
        }
        _ if style.explosion.is_some() && style.faces.iter().any(|face| face.unsigned_abs() > EXPLODING_FACE) => {
            format!("a face of this exploding die is past the limit of {}", text::thousands(EXPLODING_FACE))
        }
        (_, Some(sides)) if style.never_ends(sides) => match (&style.reroll, &style.explosion) {
            (None, Some(Explosion::Compound)) => "this die always shows its top face, so it would explode for ever",
            _ => "every face of this die calls for another throw, so it would be thrown for ever",
        }
        .to_owned(),
        (_, Some(sides)) if style.reroll.as_ref().is_some_and(|reroll| misses(&reroll.faces, sides)) => {
            "this die has none of the faces that are to be rerolled".to_owned()
        }
        (_, Some(sides)) if style.exploding_faces(sides).is_some_and(|faces| misses(&faces, sides)) => {
            "this die has none of the faces that are to add a die".to_owned()
        }
        _ => return Ok(()),
    }))
}
