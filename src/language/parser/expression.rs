//! Parses expressions, by precedence climbing.

use super::{Dialect, Parser, RESERVED};
use crate::fraction::{self, Unreadable};
use crate::language::ast::{Argument, Binary, Expr, ExprKind, Literal};
use crate::language::builtins::Builtin;
use crate::language::lexer::{Class, Token};
use crate::language::limits::FRACTION_LIMIT;
use crate::language::operators::{Arithmetic, Comparison, Logic};
use crate::language::source::{Checked, Span};
use crate::text;

/// How tightly an operator binds, from the loosest.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Precedence {
    Lowest,
    Or,
    And,
    Comparison,
    Range,
    Sum,
    Product,
}

/// Words that begin the next clause of a statement, and so end an expression.
const CLAUSES: [&str; 4] = ["by", "default", "opposed", "where"];

impl Parser<'_> {
    pub(super) fn expression(&mut self) -> Checked<Expr> {
        self.binary_above(Precedence::Lowest)
    }

    /// The binary operator at the current token, if there is one.
    fn operator(&self) -> Option<(Binary, Precedence)> {
        let compare = |comparison| (Binary::Compare(comparison), Precedence::Comparison);
        Some(match self.token.text {
            "or" => (Binary::Logic(Logic::Or), Precedence::Or),
            "and" => (Binary::Logic(Logic::And), Precedence::And),
            "==" => compare(Comparison::Equal),
            "!=" => compare(Comparison::Unequal),
            "<" => compare(Comparison::Less),
            "<=" => compare(Comparison::AtMost),
            ">" => compare(Comparison::Greater),
            ">=" => compare(Comparison::AtLeast),
            "in" => (Binary::In, Precedence::Comparison),
            "not" if self.peek().text == "in" => (Binary::In, Precedence::Comparison),
            ".." => (Binary::Range, Precedence::Range),
            "+" => (Binary::Arithmetic(Arithmetic::Add), Precedence::Sum),
            "-" => (Binary::Arithmetic(Arithmetic::Subtract), Precedence::Sum),
            "*" => (Binary::Arithmetic(Arithmetic::Multiply), Precedence::Product),
            "/" => (Binary::Arithmetic(Arithmetic::Divide), Precedence::Product),
            "%" => (Binary::Arithmetic(Arithmetic::Remainder), Precedence::Product),
            _ => return None,
        })
    }

    /// An expression whose operators all bind more tightly than `floor`.
    pub(super) fn binary_above(&mut self, floor: Precedence) -> Checked<Expr> {
        let start = self.token.span;
        let (mut left, mut previous) = (self.nested(Self::unary)?, Precedence::Lowest);
        while let Some((operator, precedence)) = self.operator().filter(|(_, precedence)| *precedence > floor) {
            if precedence == Precedence::Comparison && previous == precedence {
                let error = self.token.span.error("comparisons cannot be chained");
                return Err(error.help("write the middle value twice, and join the two comparisons with `and`"));
            }
            let is_negated = self.take("not");
            self.advance();
            let right = self.binary_above(precedence)?.into();
            (left, previous) = (self.node(ExprKind::Binary { operator, left: left.into(), right }, start)?, precedence);
            if is_negated {
                left = self.node(ExprKind::Not(left.into()), start)?;
            }
        }
        Ok(left)
    }

    fn unary(&mut self) -> Checked<Expr> {
        let start = self.token.span;
        if self.take("not") {
            let operand = self.binary_above(Precedence::And)?;
            self.node(ExprKind::Not(operand.into()), start)
        } else if self.take("-") {
            let operand = self.nested(Self::unary)?;
            if let ExprKind::Literal(Literal::Fraction(size)) = operand.kind {
                return self.node(ExprKind::Literal(Literal::Fraction(-size)), start);
            }
            self.node(ExprKind::Negate(operand.into()), start)
        } else if self.take("+") {
            self.nested(Self::unary)
        } else {
            let primary = self.primary()?;
            self.postfix(primary, start)
        }
    }

    /// Any fields, method calls and indexes that follow `owner`.
    fn postfix(&mut self, mut owner: Expr, start: Span) -> Checked<Expr> {
        loop {
            let kind = if self.take(".") {
                self.field_or_method(owner)?
            } else if self.take("[") {
                self.item_or_slice(owner)?
            } else {
                return Ok(owner);
            };
            owner = self.node(kind, start)?;
        }
    }

    fn field_or_method(&mut self, owner: Expr) -> Checked<ExprKind> {
        if self.token.class != Class::Run {
            return Err(self.unexpected("the name of a field"));
        }
        let name = self.any_word();
        if !self.is("(") {
            return Ok(ExprKind::Field { owner: owner.into(), name });
        }
        let arguments = [Argument { name: None, value: owner }].into_iter().chain(self.arguments()?).collect();
        Ok(ExprKind::Call { name, is_a_method: true, arguments })
    }

    /// What stands between the square brackets after a list, and the closing bracket.
    fn item_or_slice(&mut self, list: Expr) -> Checked<ExprKind> {
        let position = (!self.is(":") && !self.is("..")).then(|| self.expression()).transpose()?;
        let Some(position) = position.filter(|_| !self.is(":")) else {
            let help = "write `list[2..4]`, which has both ends, or `list[2..len(list)]`";
            return Err(self.token.span.error("a slice is a range of positions, from 1").help(help));
        };
        self.expect("]")?;
        Ok(match position.operands_of(Binary::Range) {
            Some((first, last)) => {
                ExprKind::Builtin { function: Builtin::Slice, arguments: vec![list, first.clone(), last.clone()] }
            }
            None => ExprKind::Index { list: list.into(), position: position.into() },
        })
    }

    fn primary(&mut self) -> Checked<Expr> {
        let Token { class, text, span, .. } = self.token;
        if self.starts_dice(false) {
            return self.roll(None, span);
        }
        let kind = match (class, text) {
            (Class::Quoted, _) => return Ok(Expr::literal(Literal::Word(self.meaning()), span)),
            (Class::Run, _) if super::starts_a_number(text) => return self.number(),
            (_, "(") => return self.bracketed(),
            (_, "[") => return self.list(),
            (_, "{") => {
                let help = "keep named values in a `record`, and several values in a list: `[1, 2]`";
                return Err(span.error("a value cannot start with `{`").help(help));
            }
            (_, "true" | "false") => ExprKind::Literal(Literal::Truth(text == "true")),
            (_, "none") if self.dialect == Dialect::Game => ExprKind::Literal(Literal::None),
            (Class::Run, _) if self.peek().text == "(" && (text == "if" || !RESERVED.contains(&text)) => {
                let (name, arguments) = (self.any_word(), self.arguments()?);
                return self.node(ExprKind::Call { name, is_a_method: false, arguments }, span);
            }
            (Class::Run, _) if !RESERVED.contains(&text) || text == "none" => ExprKind::Name(text.to_owned()),
            _ => return Err(self.unexpected("a number or a name")),
        };
        Ok(Expr::new(kind, self.advance().span))
    }

    /// Whether the `%` at the current token is the remainder operator, and not the sign of a percentage.
    fn is_remainder(&self) -> bool {
        let next = self.peek();
        let is_a_keyword = RESERVED.iter().chain(&CLAUSES).any(|word| *word == next.text);
        (next.class == Class::Run && !is_a_keyword) || next.text == "(" || self.dialect == Dialect::Formula
    }

    /// A whole number, a fraction or a percentage.
    fn number(&mut self) -> Checked<Expr> {
        let Token { text, span, .. } = self.advance();
        let (digits, shown) = (text.replace('_', ""), || text::shorten(text, 40));
        let too_fine = |what: &str, decimals: &str| {
            span.error(format!("`{}` has more than the limit of {decimals} decimals for {what}", shown()))
        };
        if self.is("%") && self.touches() && !self.is_remainder() {
            match fraction::parse_percent(&digits) {
                Ok(chance) => return Ok(Expr::literal(Literal::Chance(chance), span.to(self.advance().span))),
                Err(Unreadable::TooFine) => {
                    let help = "write a long shot as odds, as in `chance(1, 10_000_000_000)`";
                    return Err(too_fine("a percentage", "seven").help(help));
                }
                Err(Unreadable::NoNumber | Unreadable::TooLarge) => {}
            }
        }
        if text.contains('.') {
            match fraction::parse(&digits) {
                Ok(fraction) => return Ok(Expr::literal(Literal::Fraction(fraction), span)),
                Err(Unreadable::TooFine) => return Err(too_fine("a fraction", "nine")),
                Err(Unreadable::TooLarge) => return Err(span.error(format!("`{}` is past {FRACTION_LIMIT}", shown()))),
                Err(Unreadable::NoNumber) => {}
            }
        }
        match digits.parse() {
            Ok(number) => Ok(Expr::literal(Literal::Number(number), span)),
            Err(_) if text.contains(char::is_alphabetic) => Err(span
                .error(format!("`{}` is neither a number nor dice", shown()))
                .help("dice are written `3d6`, `4d6kh3`, `4d6dl1` or `2d6!`; to multiply, write `*`")),
            Err(_) => Err(span.error(format!("`{}` is not a whole number, or is too large", shown()))),
        }
    }

    /// An expression in round brackets, which may be the count of some dice, as in `(n + 1)d6`.
    fn bracketed(&mut self) -> Checked<Expr> {
        let start = self.advance().span;
        let inner = self.expression_or_comprehension()?;
        if self.is(",") {
            return Err(self.unexpected("`)`").help("a list stands in square brackets: `[1, 2]`"));
        }
        self.expect(")")?;
        let inner = Expr { span: start.to(self.taken), ..inner };
        if self.touches() && self.starts_dice(true) { self.roll(Some(inner), start) } else { Ok(inner) }
    }

    /// Where brackets surround it already, a comprehension needs none of its own.
    fn expression_or_comprehension(&mut self) -> Checked<Expr> {
        let (start, value) = (self.token.span, self.expression()?);
        if self.take("for") { self.comprehension(value, start) } else { Ok(value) }
    }

    /// What follows a `for`. With a further `for`, each item gives a list, and those lists are joined.
    fn comprehension(&mut self, value: Expr, start: Span) -> Checked<Expr> {
        let variable = self.name("a variable's name")?;
        self.expect("in")?;
        let source = self.expression()?.into();
        let test = self.take("if").then(|| self.expression()).transpose()?.map(Box::new);
        if !self.take("for") {
            return self.node(ExprKind::Comprehension { variable, source, test, value: value.into() }, start);
        }
        let value = self.nested(|parser| parser.comprehension(value, start))?.into();
        let lists = self.node(ExprKind::Comprehension { variable, source, test, value }, start)?;
        self.node(ExprKind::Builtin { function: Builtin::Flatten, arguments: vec![lists] }, start)
    }

    /// Items with commas between them, and then the `close` bracket.
    pub(super) fn comma_separated<T>(
        &mut self,
        close: &str,
        mut parse: impl FnMut(&mut Self) -> Checked<T>,
    ) -> Checked<Vec<T>> {
        let mut items = Vec::new();
        while !self.take(close) {
            items.push(parse(self)?);
            if !self.take(",") && !self.is(close) {
                return Err(self.unexpected(&format!("`,` or `{close}`")));
            }
        }
        Ok(items)
    }

    /// A list of items, or a comprehension, in square brackets.
    fn list(&mut self) -> Checked<Expr> {
        let start = self.advance().span;
        let mut items = self.comma_separated("]", |it| Ok((it.token.span, it.expression_or_comprehension()?)))?;
        let is_a_bare_comprehension = |(first, item): &mut (Span, Expr)| {
            let each = if let ExprKind::Builtin { function: Builtin::Flatten, arguments } = &item.kind {
                &arguments[0]
            } else {
                &*item
            };
            matches!(&each.kind, ExprKind::Comprehension { value, .. } if value.span.start == first.start)
        };
        match items.pop_if(is_a_bare_comprehension) {
            Some((_, each)) if items.is_empty() => Ok(Expr { span: start.to(self.taken), ..each }),
            Some((_, each)) => Err(each.span.error("a comprehension needs brackets of its own")),
            None => self.node(ExprKind::List(items.into_iter().map(|(_, item)| item).collect()), start),
        }
    }

    fn arguments(&mut self) -> Checked<Vec<Argument>> {
        self.expect("(")?;
        self.comma_separated(")", |parser| {
            if parser.token.class != Class::Run || parser.peek().text != "=" || parser.dialect != Dialect::Game {
                return Ok(Argument { name: None, value: parser.expression_or_comprehension()? });
            }
            let name = parser.any_word();
            parser.advance();
            Ok(Argument { name: Some(name), value: parser.expression()? })
        })
    }
}
