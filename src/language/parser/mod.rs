//! The parser: from lines of tokens to the [syntax tree](super::ast), by recursive descent.
//!
//! Each line is parsed on its own, which is all the error recovery that it needs: one mistake hides no other. This file
//! has the cursor over a line's tokens, and the advice for signs and words from other languages.

mod declaration;
mod dice;
mod expression;
mod statement;

pub use declaration::declarations;

use super::ast::{Expr, ExprKind, Name};
use super::lexer::{self, Class, Token};
use super::limits::{CHAIN, NESTING};
use super::source::{Checked, Diagnostic, Span};
use crate::text;

/// These are never names. Every other keyword is contextual, and may be a name elsewhere.
const RESERVED: [&str; 19] = [
    "and", "break", "continue", "def", "elif", "else", "false", "for", "if", "in", "let", "none", "not", "or", "pass",
    "return", "true", "while", "choose",
];

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Dialect {
    Game,
    /// A [formula](super::formula): `%` is always a remainder, and a chain of operations may be longer.
    Formula,
}

pub struct Parser<'a> {
    tokens: std::vec::IntoIter<Token<'a>>,
    /// The current token, which has not been taken yet.
    token: Token<'a>,
    /// The span of the last token that was taken.
    taken: Span,
    /// How many brackets and unary operators are open.
    depth: usize,
    dialect: Dialect,
}

/// Parses an expression that is all of `text`. `whole` is the span of that text.
pub fn expression(text: &str, whole: Span, dialect: Dialect) -> Checked<Expr> {
    let mut parser = Parser { dialect, ..Parser::new(lexer::tokens(text, whole)?, whole) };
    let node = parser.expression()?;
    parser.finish("an operator, or the end").map(|()| node)
}

impl<'a> Parser<'a> {
    /// If there are no tokens, errors point at the start of `near`.
    fn new(tokens: Vec<Token<'a>>, near: Span) -> Self {
        let token = Token { class: Class::End, text: "", span: near.part(0..0), is_declared: false };
        let mut parser =
            Self { tokens: tokens.into_iter(), token, taken: token.span, depth: 0, dialect: Dialect::Game };
        parser.advance();
        parser
    }

    fn advance(&mut self) -> Token<'a> {
        self.taken = self.token.span;
        let next = self.peek();
        self.tokens.next();
        std::mem::replace(&mut self.token, next)
    }

    /// The token after the current one.
    fn peek(&self) -> Token<'a> {
        let span = Span { start: self.token.span.end, ..self.token.span };
        let end = Token { class: Class::End, text: "", span, is_declared: false };
        self.tokens.as_slice().first().copied().unwrap_or(end)
    }

    fn is(&self, text: &str) -> bool {
        self.token.text == text
    }

    fn is_done(&self) -> bool {
        self.token.class == Class::End
    }

    /// Whether the current token follows the last one with no space between.
    fn touches(&self) -> bool {
        self.token.span.start == self.taken.end && !self.is_done()
    }

    /// Takes the current token if it is this text, and returns whether it was.
    fn take(&mut self, text: &str) -> bool {
        self.is(text) && self.advance().text == text
    }

    fn expect(&mut self, text: &str) -> Checked<()> {
        if self.take(text) { Ok(()) } else { Err(self.unexpected(&format!("`{text}`"))) }
    }

    /// Checks that the line has ended. `wanted` says what could have come next, for the error.
    fn finish(&self, wanted: &str) -> Checked<()> {
        if self.is_done() { Ok(()) } else { Err(self.unexpected(wanted)) }
    }

    fn name(&mut self, wanted: &str) -> Checked<Name> {
        let Token { class, text, span, .. } = self.token;
        match class {
            Class::Run if RESERVED.contains(&text) => Err(span
                .error(format!("`{text}` is a word of the language, so it cannot be {wanted}"))
                .help("choose another name")),
            Class::Run if dice::is_never_a_name(text) => Err(span
                .error(format!("`{text}` reads as dice, so it cannot be {wanted}"))
                .help("choose a longer name, such as `die1`")),
            Class::Run if !starts_a_number(text) => Ok(self.any_word()),
            Class::Run | Class::Quoted | Class::Symbol | Class::Row | Class::End => Err(self.unexpected(wanted)),
        }
    }

    /// Takes the current token as a name, even if it is reserved.
    fn any_word(&mut self) -> Name {
        let Token { text, span, .. } = self.advance();
        Name { text: text.to_owned(), span }
    }

    fn quoted(&mut self) -> Option<Name> {
        (self.token.class == Class::Quoted)
            .then(|| self.advance())
            .map(|it| Name { text: lexer::unquote(it.text), span: it.span })
    }

    /// A meaning, a title or a message, which may be left out.
    fn meaning(&mut self) -> String {
        self.quoted().unwrap_or_default().text
    }

    /// An expression that began at `start`, and ends with the last token taken.
    fn node(&self, kind: ExprKind, start: Span) -> Checked<Expr> {
        let node = Expr::new(kind, start.to(self.taken));
        // The innermost value adds to the height, but is no operation.
        if node.height > CHAIN + 1 && self.dialect != Dialect::Formula {
            let diagnostic = self.taken.error(format!("this chains more than the limit of {CHAIN} operations"));
            return Err(diagnostic.help("work some of it out first, with `let`"));
        }
        Ok(node)
    }

    /// Parses one level deeper, within the limit that keeps recursion off the end of the stack.
    fn nested<T>(&mut self, read: impl FnOnce(&mut Self) -> Checked<T>) -> Checked<T> {
        if self.depth > NESTING {
            return Err(self.token.span.error(format!("this nests deeper than the limit of {NESTING}")));
        }
        self.depth += 1;
        let read = read(self);
        self.depth -= 1;
        read
    }

    fn unexpected(&self, wanted: &str) -> Diagnostic {
        let found = match self.token.text {
            "" => "nothing".to_owned(),
            text if text.chars().any(char::is_control) => "an invisible character".to_owned(),
            text => format!("`{}`", text::shorten(text, 40)),
        };
        let diagnostic = self.token.span.error(format!("expected {wanted}, but found {found}"));
        let next = self.peek().text;
        if self.is("//") && next.starts_with(char::is_alphabetic) && self.peek().span.start > self.token.span.end {
            return diagnostic.help("a comment starts with `#`; to divide, write a single `/`");
        }
        // A word that ends the line is a name, whatever it may mean between two values.
        match advice(self.token.text).filter(|_| {
            self.token.class != Class::Run || self.peek().class != Class::End || self.is("then") || self.is("do")
        }) {
            Some(advice) => diagnostic.help(advice),
            None => diagnostic,
        }
    }
}

fn starts_a_number(run: &str) -> bool {
    run.starts_with(|c: char| c.is_ascii_digit() || c == '.')
}

/// Advice for a sign or a word that comes from another language, or from a word processor.
fn advice(found: &str) -> Option<&'static str> {
    Some(match found {
        "=" => "to ask whether two things are equal, write `==`",
        "&&" | "||" | "!" | "&" | "|" => "write `and`, `or` and `not` as words",
        "AND" | "OR" | "And" | "Or" | "IN" => "write it in lower case",
        "=>" | "≥" => "write `>=`",
        "=<" | "≤" => "write `<=`",
        "<>" | "≠" => "write `!=`",
        "is" => "compare with `==` or `!=`",
        "–" | "—" => "that is a dash; type a plain minus: -",
        "×" | "x" => "multiply with `*`",
        "÷" => "divide with `/`",
        "**" | "^" => "there are no powers; multiply, as in `n * n`",
        "//" => "`/` between whole numbers already rounds down",
        "/*" => "a comment starts with `#`",
        "++" => "write `+= 1`",
        "/=" | "%=" => "write it out, as in `x = x / 2`",
        ":=" => "declare with `let x = 1`, and change with `x = 2`",
        "..." | "…" | "to" => "a range has two dots, as in `1..6`",
        "?" | "if" => "to pick between two values, write `if(test, a, b)`",
        ";" => "put each statement on a line of its own, with no `;`",
        "{" | "}" | "then" | "do" => "a block starts after a `:`, and is indented",
        "%" => "a chance has its `%` right after the number, as in `25%`",
        "for" => "a comprehension stands in brackets: `[x + 1 for x in list]`",
        _ => return None,
    })
}
