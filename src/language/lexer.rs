//! The lexer for game files. It splits text into lines of tokens, and nests the lines by indentation (the off-side
//! rule, as in Python). A line continues for as long as a bracket is open.

use super::limits::NESTING;
use super::source::{Checked, Diagnostics, Span};

/// The kind of a token.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Class {
    /// A run of letters and digits: a name, a keyword, a number, or dice. The parser tells them apart.
    Run,
    /// A string literal, including its quotes.
    Quoted,
    /// An operator, a bracket or any other symbol.
    Symbol,
    /// A whole line of an inline table.
    Row,
    /// The sentinel that the parser puts after the last token.
    End,
}

#[derive(Clone, Copy, Debug)]
pub struct Token<'a> {
    pub class: Class,
    pub text: &'a str,
    pub span: Span,
    /// Whether the token looks like dice, but its file declares it as a name. The parser sets this.
    pub is_declared: bool,
}

/// A logical line.
#[derive(Debug, Default)]
pub struct Line<'a> {
    pub tokens: Vec<Token<'a>>,
    /// The lines that are indented under this one.
    pub block: Vec<Line<'a>>,
    /// Whether an error in this line has already been reported.
    pub has_error: bool,
}

/// The operators of more than one character. Some come from other languages, and are lexed so that they can be refused
/// with a clear message.
const OPERATORS: [&str; 22] = [
    "...", "==", "!=", "<=", ">=", "+=", "-=", "*=", "/=", "%=", "..", "&&", "||", "**", "//", "++", "=>", "=<", "<>",
    ":=", "->", "/*",
];

/// Keywords that start a statement or a declaration. No expression continues with one, so a bracket that is still open
/// at such a line was never closed.
const STATEMENT_KEYWORDS: [&str; 12] =
    ["let", "def", "while", "return", "elif", "end", "play", "param", "metric", "ending", "choose", "say"];

struct Lexer<'a> {
    text: &'a str,
    whole: Span,
    at: usize,
}

/// Lexes an expression that stands alone, such as a tactic's. Line ends count as spaces. `whole` is the span of `text`.
pub fn tokens(text: &str, whole: Span) -> Checked<Vec<Token<'_>>> {
    let (mut lexer, mut tokens) = (Lexer { text, whole, at: 0 }, Vec::new());
    while lexer.skip(char::is_whitespace) {
        if lexer.rest().starts_with('#') {
            lexer.skip(|letter| letter != '\n');
        } else {
            tokens.push(lexer.token(false)?);
        }
    }
    Ok(tokens)
}

/// Lexes a whole file into its top-level lines, each with its indented block. `whole` is the span of `text`.
pub fn lines<'a>(text: &'a str, whole: Span, diagnostics: &mut Diagnostics) -> Vec<Line<'a>> {
    let mut lexer = Lexer { text, whole, at: 0 };
    // The stack of open blocks, each with its indentation.
    let mut open: Vec<(&str, Vec<Line<'a>>)> = vec![("", Vec::new())];
    let close = |open: &mut Vec<(&str, Vec<Line<'a>>)>| {
        if let (Some((_, block)), Some(head)) = (open.pop(), open.last_mut().and_then(|(_, lines)| lines.last_mut())) {
            head.block.extend(block);
        }
    };
    while let Some(indent) = lexer.next_line() {
        let is_row = !indent.is_empty() && open[0].1.last().is_some_and(heads_a_table);
        let line = if is_row { lexer.row() } else { lexer.line(diagnostics) };
        let here = line.tokens.first().map_or(whole.part(lexer.at..lexer.at), |token| token.span);
        if open[0].1.is_empty() {
            open[0].0 = indent;
        }
        let depth = open.iter().rposition(|(known, _)| indent.starts_with(known)).unwrap_or(0);
        let (outer, inner) = (open[depth].0, open.get(depth + 1).map(|(inner, _)| *inner));
        let depth = match inner {
            _ if indent == outer => depth,
            Some(_) if is_row => depth + 1,
            None if is_row && depth > 0 => depth,
            None if !indent.starts_with(outer) => depth,
            None if depth >= NESTING => {
                diagnostics.add(here.error(format!("this block nests deeper than the limit of {NESTING}")));
                return Vec::new();
            }
            None => {
                open.push((indent, Vec::new()));
                depth + 1
            }
            Some(inner) => {
                diagnostics.add(match inner.starts_with(indent) {
                    true => here
                        .error("this line's indentation matches no line above it")
                        .help("line it up with the block that it belongs to"),
                    false => here
                        .error("this line mixes tabs and spaces otherwise than the lines above it")
                        .help("indent with only spaces, or only tabs"),
                });
                depth + 1
            }
        };
        while open.len() > depth + 1 {
            close(&mut open);
        }
        open[depth].1.push(line);
    }
    while open.len() > 1 {
        close(&mut open);
    }
    open.swap_remove(0).1
}

/// The words that may stand before `table`.
const BEFORE_A_TABLE: [&str; 4] = ["assumed", "ruling", "printed", "extend"];

fn heads_a_table(line: &Line<'_>) -> bool {
    let skipped = usize::from(line.tokens.first().is_some_and(|first| BEFORE_A_TABLE.contains(&first.text)));
    matches!(&line.tokens[skipped..], [first, name, ..] if first.text == "table" && name.class == Class::Run)
}

fn is_blank(letter: char) -> bool {
    letter != '\n' && (letter.is_whitespace() || matches!(letter, '\u{200b}' | '\u{feff}'))
}

/// Whether the character can be part of a name or a number. That includes combining marks: accents, and the vowels of
/// many scripts.
fn is_in_a_run(letter: char) -> bool {
    letter.is_alphanumeric() || letter == '_' || unicode_ident::is_xid_continue(letter)
}

impl<'a> Lexer<'a> {
    fn rest(&self) -> &'a str {
        &self.text[self.at..]
    }

    /// Skips the characters that match, and returns whether any text is left.
    fn skip(&mut self, is_skipped: impl Fn(char) -> bool) -> bool {
        self.at = self.text.len() - self.rest().trim_start_matches(is_skipped).len();
        self.at < self.text.len()
    }

    /// Skips blank lines and comments up to the next token, and returns the indentation of its line.
    fn next_line(&mut self) -> Option<&'a str> {
        loop {
            let start = self.at;
            self.skip(is_blank);
            match self.rest().chars().next()? {
                '\n' => self.at += 1,
                '#' => drop(self.skip(|letter| letter != '\n')),
                _ => return Some(&self.text[start..self.at]),
            }
        }
    }

    fn take(&mut self, class: Class, length: usize) -> Token<'a> {
        let range = self.at..self.at + length;
        self.at = range.end;
        Token { class, text: &self.text[range.clone()], span: self.whole.part(range), is_declared: false }
    }

    /// Lexes a line of an inline table as one token, without any comment at its end.
    fn row(&mut self) -> Line<'a> {
        let line = self.rest().lines().next().unwrap_or_default();
        let row = self.take(Class::Row, line.find(" #").or(line.find("\t#")).unwrap_or(line.len()));
        self.skip(|letter| letter != '\n');
        Line { tokens: vec![row], ..Line::default() }
    }

    /// Lexes one logical line, which continues over line ends while a bracket is open.
    fn line(&mut self, diagnostics: &mut Diagnostics) -> Line<'a> {
        let (mut line, mut brackets) = (Line::default(), Vec::<Token<'a>>::new());
        while self.skip(is_blank) {
            if self.rest().starts_with(['\n', '#']) {
                let end = self.at;
                let goes_on = |rest: &str| {
                    !STATEMENT_KEYWORDS.contains(&rest.split(|c| !is_in_a_run(c)).next().unwrap_or_default())
                };
                if brackets.is_empty() || self.next_line().is_none() || !goes_on(self.rest()) {
                    self.at = end;
                    break;
                }
                continue;
            }
            let is_said = line.tokens.last().is_some_and(|token| token.text == "say");
            let Some(token) = diagnostics.report(self.token(is_said)) else {
                self.skip(|letter| letter != '\n');
                return Line { has_error: true, ..line };
            };
            match token.text {
                "{" if self.rest().trim_start_matches(is_blank).starts_with('\n') && brackets.is_empty() => {}
                "(" | "[" | "{" => brackets.push(token),
                ")" | "]" | "}" => drop(brackets.pop()),
                _ => {}
            }
            line.tokens.push(token);
        }
        if let Some(open) = brackets.last() {
            diagnostics.add(open.span.error(format!("this `{}` is never closed", open.text)));
            line.has_error = true;
        }
        line
    }

    /// Lexes one token. `is_said` is true just after `say`, whose string may have quotes inside its `{…}`
    /// interpolations.
    fn token(&mut self, is_said: bool) -> Checked<Token<'a>> {
        let rest = self.rest();
        let first = rest.chars().next().unwrap_or(' ');
        let here = self.whole.part(self.at..self.at + first.len_utf8());
        match first {
            '"' | '\'' => {
                let unclosed =
                    || here.error("this quote is never closed").help(format!("end it with {first} on the same line"));
                let length =
                    quoted_length(rest, is_said).or_else(|| quoted_length(rest, false)).ok_or_else(unclosed)?;
                Ok(self.take(Class::Quoted, length))
            }
            '“' | '”' | '„' | '‘' | '’' | '«' | '»' => Err(here
                .error(format!("{first} is a curly quote, as word processors make them"))
                .help("type a straight one: \"")),
            // `.5` has no whole part, but `..5` is the end of a range and `row.5` a column.
            '.' if rest[1..].starts_with(|c: char| c.is_ascii_digit())
                && !self.text[..self.at].ends_with(|c| is_in_a_run(c) || ")]".contains(c)) =>
            {
                Ok(self.take(Class::Run, 1 + rest[1..].find(|letter| !is_in_a_run(letter)).unwrap_or(rest.len() - 1)))
            }
            _ if is_in_a_run(first) => {
                let run = |text: &str| text.find(|letter| !is_in_a_run(letter)).unwrap_or(text.len());
                let (whole, after) = rest.split_at(run(rest));
                let decimals = after.strip_prefix('.').filter(|it| it.starts_with(|c: char| c.is_ascii_digit()));
                let decimals = decimals.filter(|_| whole.bytes().all(|byte| byte.is_ascii_digit()));
                Ok(self.take(Class::Run, whole.len() + decimals.map_or(0, |decimals| 1 + run(decimals))))
            }
            '−' => Ok(Token { text: "-", ..self.take(Class::Symbol, first.len_utf8()) }),
            // `d6!==3` is an exploding die, and a comparison.
            '!' if rest.starts_with("!==") => Ok(self.take(Class::Symbol, 1)),
            _ => {
                let operator = OPERATORS.iter().find(|operator| rest.starts_with(**operator));
                Ok(self.take(Class::Symbol, operator.map_or(first.len_utf8(), |operator| operator.len())))
            }
        }
    }
}

/// The length in bytes of the string literal at the start of `text`, or `None` if it is not closed on its line. With
/// `has_values`, a quote inside `{…}` does not close it.
fn quoted_length(text: &str, has_values: bool) -> Option<usize> {
    let mut letters = text.char_indices().take_while(|(_, letter)| *letter != '\n');
    let ((_, quote), mut depth) = (letters.next()?, 0);
    while let Some((at, letter)) = letters.next() {
        match letter {
            '\\' if text[at + 1..].starts_with([quote, '\\']) => drop(letters.next()),
            '{' if has_values => depth += 1,
            '}' if depth > 0 => depth -= 1,
            _ if letter == quote && depth == 0 => return Some(at + 1),
            _ => {}
        }
    }
    None
}

/// Returns the contents of a string literal, without its quotes and escapes.
pub fn unquote(quoted: &str) -> String {
    unescape(&quoted[1..quoted.len() - 1])
}

pub fn unescape(text: &str) -> String {
    text.split("\\\\").map(|piece| piece.replace("\\\"", "\"").replace("\\'", "'")).collect::<Vec<_>>().join("\\")
}
