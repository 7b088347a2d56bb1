//! Expressions, by precedence climbing.

use super::{Dialect, Parser, RESERVED};
use crate::fraction::{self, Unreadable};
use crate::language::lexer::{Class, Token};
use crate::language::limits::FRACTION_LIMIT;
use crate::language::source::{Checked, Span};
use crate::language::tree::{Arithmetic, Comparison, Name, Node, Op, Variable};
use crate::text;

/// How tightly operators bind.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Binding {
    Loosest,
    Or,
    And,
    Comparison,
    Range,
    Sum,
    Product,
}

/// Words that begin the next clause of a statement.
const CLAUSES: [&str; 4] = ["by", "default", "opposed", "where"];

impl Parser<'_> {
    pub(super) fn expression(&mut self) -> Checked<Node> {
        self.tighter_than(Binding::Loosest)
    }

    fn operator(&self) -> Option<(Op, Binding)> {
        let compare = |comparison| (Op::Compare(comparison), Binding::Comparison);
        Some(match self.token.text {
            "or" => (Op::Or, Binding::Or),
            "and" => (Op::And, Binding::And),
            "==" => compare(Comparison::Equal),
            "!=" => compare(Comparison::Unequal),
            "<" => compare(Comparison::Less),
            "<=" => compare(Comparison::AtMost),
            ">" => compare(Comparison::Greater),
            ">=" => compare(Comparison::AtLeast),
            "in" => (Op::In, Binding::Comparison),
            "not" if self.peek().text == "in" => (Op::In, Binding::Comparison),
            ".." => (Op::Range, Binding::Range),
            "+" => (Op::Arithmetic(Arithmetic::Add), Binding::Sum),
            "-" => (Op::Arithmetic(Arithmetic::Subtract), Binding::Sum),
            "*" => (Op::Arithmetic(Arithmetic::Multiply), Binding::Product),
            "/" => (Op::Arithmetic(Arithmetic::Divide), Binding::Product),
            "%" => (Op::Arithmetic(Arithmetic::Remainder), Binding::Product),
            _ => return None,
        })
    }

    pub(super) fn tighter_than(&mut self, floor: Binding) -> Checked<Node> {
        let start = self.token.span;
        let (mut left, mut previous) = (self.nested(Self::unary)?, Binding::Loosest);
        while let Some((op, binding)) = self.operator().filter(|(_, binding)| *binding > floor) {
            if binding == Binding::Comparison && previous == binding {
                let complaint = self.token.span.error("comparisons cannot be chained");
                return Err(complaint.help("write the middle value twice, and join the two comparisons with `and`"));
            }
            let is_negated = self.take("not");
            self.advance();
            let right = self.tighter_than(binding)?;
            (left, previous) = (self.node(op, vec![left, right], start)?, binding);
            if is_negated {
                left = self.node(Op::Not, vec![left], start)?;
            }
        }
        Ok(left)
    }

    fn unary(&mut self) -> Checked<Node> {
        let start = self.token.span;
        if self.take("not") {
            let operand = self.tighter_than(Binding::And)?;
            self.node(Op::Not, vec![operand], start)
        } else if self.take("-") {
            let operand = self.nested(Self::unary)?;
            match operand.op {
                Op::Fraction(size) => Ok(Node::leaf(Op::Fraction(-size), start.to(self.taken))),
                _ => self.node(Op::Negate, vec![operand], start),
            }
        } else if self.take("+") {
            self.nested(Self::unary)
        } else {
            let operand = self.operand()?;
            self.reach_into(operand, start)
        }
    }

    /// Fields, methods and items.
    fn reach_into(&mut self, mut owner: Node, start: Span) -> Checked<Node> {
        loop {
            owner = if self.take(".") {
                if self.token.class != Class::Run {
                    return Err(self.unexpected("the name of a field"));
                }
                let Token { text, span, .. } = self.advance();
                let name = Name { text: text.to_owned(), span };
                match self.is("(") {
                    true => self.arguments(vec![owner]).and_then(|parts| self.node(Op::CallOn(name), parts, start))?,
                    false => self.node(Op::Field(name), vec![owner], start)?,
                }
            } else if self.take("[") {
                let position = if self.is(":") { self.absent() } else { self.expression()? };
                if self.is(":") || position.op == Op::Range {
                    let complaint =
                        if self.is(":") { self.token.span } else { position.span }.error("a list cannot be sliced");
                    return Err(complaint.help("write `[list[i] for i in 2..4]`, or `highest(list, n)`"));
                }
                self.expect("]")?;
                self.node(Op::Item, vec![owner, position], start)?
            } else {
                return Ok(owner);
            };
        }
    }

    fn operand(&mut self) -> Checked<Node> {
        let Token { class, text, span, .. } = self.token;
        if let Some(roll) = self.roll(None, span)? {
            return Ok(roll);
        }
        let op = match (class, text) {
            (Class::Quoted, _) => return Ok(Node::leaf(Op::Word(self.meaning()), span)),
            (Class::Run, _) if super::starts_a_number(text) => return self.number(),
            (_, "(") => return self.bracketed(),
            (_, "[") => return self.list(),
            (_, "{") => {
                return Err(span
                    .error("a value cannot start with `{`")
                    .help("keep named values in a `record`, and several values in a list: `[1, 2]`"));
            }
            (_, "true" | "false") => Op::Truth(text == "true"),
            (_, "none") if self.dialect == Dialect::Game => Op::None,
            (Class::Run, _) if self.peek().text == "(" && (text == "if" || !RESERVED.contains(&text)) => {
                self.advance();
                let arguments = self.arguments(Vec::new())?;
                return self.node(Op::Call(text.to_owned()), arguments, span);
            }
            (Class::Run, _) if !RESERVED.contains(&text) || text == "none" => Op::Name(text.to_owned()),
            _ => return Err(self.unexpected("a number or a name")),
        };
        Ok(Node::leaf(op, self.advance().span))
    }

    /// Whether the `%` that comes next divides by something.
    pub(super) fn is_remainder(&self) -> bool {
        let next = self.peek();
        let is_an_operand = match next.class {
            Class::Run => !RESERVED.iter().chain(&CLAUSES).any(|word| *word == next.text),
            _ => next.text == "(",
        };
        is_an_operand || self.dialect != Dialect::Game
    }

    fn number(&mut self) -> Checked<Node> {
        let Token { text, span, .. } = self.advance();
        let digits = text.replace('_', "");
        let too_fine = |what: &str, decimals: &str| {
            span.error(format!(
                "`{}` has more than the limit of {decimals} decimals for {what}",
                text::shorten(text, 40)
            ))
        };
        if self.is("%") && self.touches() && !self.is_remainder() {
            match fraction::parse_percent(&digits) {
                Ok(chance) => return Ok(Node::leaf(Op::Chance(chance), span.to(self.advance().span))),
                Err(Unreadable::TooFine) => {
                    return Err(too_fine("a percentage", "seven")
                        .help("write a long shot as odds, as in `chance(1, 10_000_000_000)`"));
                }
                Err(Unreadable::NoNumber | Unreadable::TooLarge) => {}
            }
        }
        if text.contains('.') {
            match fraction::parse(&digits) {
                Ok(fraction) => return Ok(Node::leaf(Op::Fraction(fraction), span)),
                Err(Unreadable::TooFine) => return Err(too_fine("a fraction", "nine")),
                Err(Unreadable::TooLarge) => {
                    return Err(span.error(format!("`{}` is past {FRACTION_LIMIT}", text::shorten(text, 40))));
                }
                Err(Unreadable::NoNumber) => {}
            }
        }
        digits.parse().map(|number| Node::leaf(Op::Number(number), span)).map_err(|_| {
            let shown = text::shorten(text, 40);
            match text.contains(char::is_alphabetic) {
                true => span
                    .error(format!("`{shown}` is neither a number nor dice"))
                    .help("dice are written `3d6`, `4d6kh3`, `4d6dl1` or `2d6!`; to multiply, write `*`"),
                false => span.error(format!("`{shown}` is not a whole number, or is too large")),
            }
        })
    }

    fn bracketed(&mut self) -> Checked<Node> {
        let start = self.advance().span;
        let inner = self.item()?;
        if self.is(",") {
            return Err(self.unexpected("`)`").help("a list stands in square brackets: `[1, 2]`"));
        }
        self.expect(")")?;
        let inner = Node { span: start.to(self.taken), ..inner };
        if self.touches() && self.starts_dice(true) {
            return Ok(self.roll(Some(inner), start)?.unwrap_or_else(|| self.absent()));
        }
        Ok(inner)
    }

    /// An expression, or a comprehension without its brackets.
    fn item(&mut self) -> Checked<Node> {
        let (start, value) = (self.token.span, self.expression()?);
        if !self.take("for") {
            return Ok(value);
        }
        let variable = Variable::new(self.name("a variable's name")?);
        self.expect("in")?;
        let source = self.expression()?;
        let test = if self.take("if") { self.expression()? } else { self.absent() };
        self.node(Op::Each(variable), vec![source, test, value], start)
    }

    /// Up to the `close`, with commas between.
    pub(super) fn several<T>(&mut self, close: &str, mut read: impl FnMut(&mut Self) -> Checked<T>) -> Checked<Vec<T>> {
        let mut items = Vec::new();
        while !self.take(close) {
            items.push(read(self)?);
            if !self.take(",") && !self.is(close) {
                return Err(self.unexpected(&format!("`,` or `{close}`")));
            }
        }
        Ok(items)
    }

    fn list(&mut self) -> Checked<Node> {
        let start = self.advance().span;
        let mut items = self.several("]", |parser| Ok((parser.token.span, parser.item()?)))?;
        let is_bare =
            |(first, item): &(Span, Node)| matches!(item.op, Op::Each(_)) && item.parts[2].span.start == first.start;
        match items.pop_if(|item| is_bare(item)) {
            Some((_, each)) if items.is_empty() => Ok(Node { span: start.to(self.taken), ..each }),
            Some((_, each)) => Err(each.span.error("a comprehension needs brackets of its own")),
            None => self.node(Op::List, items.into_iter().map(|(_, item)| item).collect(), start),
        }
    }

    fn arguments(&mut self, mut arguments: Vec<Node>) -> Checked<Vec<Node>> {
        self.expect("(")?;
        arguments.extend(self.several(")", |parser| {
            if parser.token.class != Class::Run || parser.peek().text != "=" || parser.dialect != Dialect::Game {
                return parser.item();
            }
            let (name, _) = (parser.advance(), parser.advance());
            let value = parser.expression()?;
            parser.node(Op::Named(name.text.to_owned()), vec![value], name.span)
        })?);
        Ok(arguments)
    }
}
