//! Parses statements, and the indented blocks that they make up, by recursive descent.

use strum::VariantNames;

use super::expression::Precedence;
use super::{Dialect, Parser};
use crate::language::ast::{
    Binary, Block, Case, Chart, Choose, Expr, ExprKind, Literal, Name, Statement, StatementKind, Track,
};
use crate::language::lexer::{Class, Line, Token, unescape};
use crate::language::operators::Arithmetic;
use crate::language::source::{Checked, Diagnostic, Diagnostics, Span};
use crate::text;

const KEYWORDS: [&str; 15] = [
    "let", "if", "elif", "else", "while", "for", "match", "choose", "end", "return", "say", "track", "require",
    "break", "continue",
];
/// A word before one of these signs is a variable, even if it is spelt like a keyword, as in `track += 1`.
const AFTER_A_NAME: [&str; 5] = ["=", "+=", "-=", "*=", "."];

/// Parses the lines under a heading. A line with a mistake is left out, and the lines under it are still checked.
pub fn block(lines: Vec<Line<'_>>, heading: Span, errors: &mut Diagnostics) -> Block {
    // Whether an `elif` or an `else` may come next. After a line with a mistake, that is not known.
    let (mut statements, mut may_continue) = (Vec::<Statement>::new(), Some(false));
    for Line { tokens, block: mut inner, has_error } in lines {
        let mut parser = Parser::new(tokens, heading);
        let (first, continues) = (parser.token, parser.is("elif") || parser.is("else"));
        let parsed = (!has_error).then(|| parser.statement(&mut inner, errors)).and_then(|it| errors.report(it));
        let Some(statement) = parsed else {
            if !["match", "choose", "switch"].contains(&first.text) {
                block(inner, first.span, errors);
            }
            may_continue = None;
            continue;
        };
        match (may_continue, statements.last_mut()) {
            (Some(true), Some(chain)) if continues => join_branches(chain, statement),
            (Some(_), _) if continues => {
                let error = first.span.error(format!("this `{}` follows no `if`", first.text));
                errors.add(error.help("line it up with its `if`, with nothing but that block between them"));
            }
            _ => statements.push(statement),
        }
        may_continue = Some(matches!(first.text, "if" | "elif"));
    }
    Block { heading, statements }
}

/// Adds an `elif` or an `else`, which was parsed as an `if` of its own, to the `if` before it.
fn join_branches(chain: &mut Statement, next: Statement) {
    if let StatementKind::If { branches, otherwise } = &mut chain.kind
        && let StatementKind::If { branches: more, otherwise: last } = next.kind
    {
        branches.extend(more);
        *otherwise = last;
    }
}

/// Refuses any lines that are indented under a line which starts no block.
pub fn stray_indent(lines: &[Line<'_>]) -> Checked<()> {
    let Some(first) = lines.first().and_then(|line| line.tokens.first()) else { return Ok(()) };
    let error = first.span.error("this line is indented, but the line above starts no block");
    Err(error.help("line it up with the line above"))
}

impl<'a> Parser<'a> {
    /// `inner` has the lines that are indented under this one. They are taken if the statement has a use for them.
    fn statement(&mut self, inner: &mut Vec<Line<'a>>, errors: &mut Diagnostics) -> Checked<Statement> {
        let Token { text, span, .. } = self.token;
        let kind = match if AFTER_A_NAME.contains(&self.peek().text) { "" } else { text } {
            "else" if self.peek().text == "if" => {
                return Err(span.to(self.peek().span).error("`else if` is written `elif`"));
            }
            "else" => {
                let otherwise = Some(self.after_keyword(|parser| parser.body(span, inner, errors))?);
                StatementKind::If { branches: Vec::new(), otherwise }
            }
            "if" | "elif" => {
                let test = self.after_keyword(Self::expression)?;
                StatementKind::If { branches: vec![(test, self.body(span, inner, errors)?)], otherwise: None }
            }
            "while" => {
                let test = self.after_keyword(Self::expression)?;
                StatementKind::While { test, body: self.body(span, inner, errors)? }
            }
            "for" => {
                let variable = self.after_keyword(|parser| parser.name("a variable's name"))?;
                self.expect("in").map_err(|it| it.help("a loop reads `for seat in 1..4:` or `for hero in party:`"))?;
                let (source, is_together) = (self.expression()?, self.take("together"));
                StatementKind::For { variable, source, is_together, body: self.body(span, inner, errors)? }
            }
            "match" => return self.cases(inner, errors),
            _ => {
                // The clauses of a choice may go on over indented lines.
                if text == "choose" || (text == "private" && self.peek().text == "choose") {
                    let more = std::mem::take(inner).into_iter().flat_map(flatten);
                    self.tokens = self.tokens.by_ref().chain(more).collect::<Vec<_>>().into_iter();
                }
                let statement = self.simple()?;
                return stray_indent(inner).map(|()| statement);
            }
        };
        Ok(Statement { kind, span })
    }

    fn after_keyword<T>(&mut self, parse: impl FnOnce(&mut Self) -> Checked<T>) -> Checked<T> {
        self.advance();
        parse(self)
    }

    pub(super) fn colon(&mut self) -> Checked<()> {
        if self.is_done() {
            let error = self.token.span.error("a `:` is missing at the end of this line");
            return Err(error.help("a line that starts a block ends in `:`"));
        }
        self.expect(":")
    }

    /// A colon, and then either the indented block or one statement on the same line. The heading begins at `start`.
    pub(super) fn body(&mut self, start: Span, inner: &mut Vec<Line<'a>>, errors: &mut Diagnostics) -> Checked<Block> {
        self.colon()?;
        let heading = start.to(self.taken);
        if !self.is_done() {
            let statements = vec![self.simple()?];
            return stray_indent(inner).map(|()| Block { heading, statements });
        }
        if inner.is_empty() {
            let error = heading.error("nothing is indented under this line");
            return Err(error.help("indent its block, or write `pass` for an empty one"));
        }
        Ok(block(std::mem::take(inner), heading, errors))
    }

    /// A statement with no block, which takes the rest of the line.
    fn simple(&mut self) -> Checked<Statement> {
        let (Token { text, span: start, .. }, next) = (self.token, self.peek());
        let is_indexed = next.text == "[" && next.span.start == start.end && text != "return";
        let kind = match if AFTER_A_NAME.contains(&next.text) || is_indexed { "" } else { text } {
            "let" | "hidden" => {
                let (name, is_hidden, value) = self.variable()?;
                StatementKind::Let { name, is_hidden, value }
            }
            "pass" => self.after_keyword(|_| Ok(StatementKind::Pass))?,
            "break" => self.after_keyword(|_| Ok(StatementKind::Break))?,
            "continue" => self.after_keyword(|_| Ok(StatementKind::Continue))?,
            "return" => {
                StatementKind::Return(self.after_keyword(|it| (!it.is_done()).then(|| it.expression()).transpose())?)
            }
            "end" => {
                let help = "`end win` ends the trial; a block needs no `end`, as it ends where its indentation does";
                StatementKind::End(self.after_keyword(|it| it.name("an ending's name")).map_err(|it| it.help(help))?)
            }
            "require" => {
                StatementKind::Require { test: self.after_keyword(Self::expression)?, message: self.meaning() }
            }
            "scene" if next.class == Class::End => self.after_keyword(|_| Ok(StatementKind::Scene))?,
            "say" => self.after_keyword(Self::say)?,
            "track" => self.after_keyword(Self::track)?,
            "choose" => self.after_keyword(|it| it.choose(false))?,
            "private" if next.text == "choose" => self.after_keyword(|it| it.after_keyword(|it| it.choose(true)))?,
            _ => return self.assignment_or_expression(),
        };
        self.finish("the end of the line")?;
        Ok(Statement { kind, span: start.to(self.taken) })
    }

    /// Parses `hidden let name = value`, with or without `hidden`. Returns the name, whether it is hidden, and the value.
    pub(super) fn variable(&mut self) -> Checked<(Name, bool, Expr)> {
        let is_hidden = self.take("hidden");
        self.expect("let")?;
        let name = self.name("a variable's name")?;
        self.expect("=")
            .map_err(|it| it.help(format!("give it a value to start with, as in `let {} = 0`", name.text)))?;
        Ok((name, is_hidden, self.expression()?))
    }

    fn assignment_or_expression(&mut self) -> Checked<Statement> {
        let (first, next) = (self.token, self.peek());
        let is_used_as_a_keyword = matches!(next.class, Class::Run | Class::Quoted) || next.text == ":";
        if is_used_as_a_keyword
            && !["and", "or", "in", "not"].contains(&next.text)
            && let Some(error) = no_such_statement(first)
        {
            return Err(error);
        }
        let target = self.expression()?;
        let operator = match self.token.text {
            "=" => None,
            "+=" => Some(Arithmetic::Add),
            "-=" => Some(Arithmetic::Subtract),
            "*=" => Some(Arithmetic::Multiply),
            "," => {
                let help = "give one value a line; to swap two, keep the first in a `let`";
                return Err(self.unexpected("`=`").help(help));
            }
            _ => {
                self.finish("`=`, or the end of the line")?;
                return Ok(Statement { span: target.span, kind: StatementKind::Expr(target) });
            }
        };
        let value = self.after_keyword(Self::expression)?;
        self.finish("the end of the line")?;
        Ok(Statement { kind: StatementKind::Assign { target, operator, value }, span: first.span.to(self.taken) })
    }

    /// An interpolated string, in which `{{` and `}}` stand for plain brackets.
    fn say(&mut self) -> Checked<StatementKind> {
        if self.token.class != Class::Quoted {
            return Err(self.unexpected("words in quotes").help("write it as `say \"The pot is {pot}.\"`"));
        }
        let Token { text, span, .. } = self.advance();
        let (mut pieces, mut values, mut at, end) = (Vec::new(), Vec::new(), 1, text.len() - 1);
        let mut piece = String::new();
        while let Some(open) = text[at..end].find('{').map(|offset| at + offset) {
            piece += &unescape(&text[at..open]).replace("}}", "}");
            if text[open..].starts_with("{{") {
                (at, piece) = (open + 2, piece + "{");
                continue;
            }
            let unclosed =
                || span.part(open..open + 1).error("this `{` is never closed").help("for a plain bracket, write `{{`");
            let close = open + text[open..end].find('}').ok_or_else(unclosed)?;
            values.push(super::expression(&text[open + 1..close], span.part(open + 1..close), Dialect::Game)?);
            pieces.push(std::mem::take(&mut piece));
            at = close + 1;
        }
        pieces.push(piece + &unescape(&text[at..end]).replace("}}", "}"));
        Ok(StatementKind::Say { pieces, values })
    }

    fn track(&mut self) -> Checked<StatementKind> {
        let name = self.name("a name for what is tracked")?;
        let adds_up = self.take("+=");
        if !adds_up {
            self.expect("=").map_err(|it| it.help(format!("write it as `track {0} = {0}`", name.text)))?;
        }
        let (value, mut keys, mut against, mut chart) = (self.expression()?, Vec::new(), None, None);
        loop {
            let span = self.token.span;
            if keys.is_empty() && self.take("by") {
                keys.push(self.expression()?);
                keys.extend(self.take(",").then(|| self.expression()).transpose()?);
            } else if keys.is_empty() && chart.is_none() && self.take("split") {
                keys.push(self.expression()?);
                chart = Some((Chart::Histogram, span));
            } else if against.is_none() && self.take("against") {
                against = Some(self.expression()?);
            } else if chart.is_none() && self.take("as") {
                let Token { text, span, .. } = self.token;
                let unknown = |_| self.unexpected("a chart").help(format!("write {}", text::or_list(Chart::VARIANTS)));
                chart = Some((text.parse().map_err(unknown)?, span));
                self.advance();
            } else if [",", "by", "split"].contains(&self.token.text) {
                let help = "write `by` with one key or two, or `split` with one";
                return Err(span.error("this `track` has too many keys").help(help));
            } else {
                break;
            }
        }
        if let Some(line) = against.as_ref().filter(|_| chart.map_or(!keys.is_empty(), |it| it.0 != Chart::Histogram)) {
            return Err(line
                .span
                .error("`against` marks a line on a histogram")
                .help("write `split` in place of `by`"));
        }
        let track = Track { name, title: self.meaning(), value, adds_up, keys, against, chart, index: 0 };
        Ok(StatementKind::Track(track.into()))
    }

    /// The clauses may come in any order, each at most once.
    fn choose(&mut self, is_private: bool) -> Checked<StatementKind> {
        let mut choice = Choose { name: self.name("a choice's name")?, is_private, ..Choose::default() };
        while !self.is_done() {
            let clause = match self.token.text {
                "by" => Some(&mut choice.by),
                "from" => Some(&mut choice.options),
                "where" => Some(&mut choice.legal),
                "default" => Some(&mut choice.default),
                "opposed" => Some(&mut choice.opposed),
                "take" => Some(&mut choice.take),
                _ => None,
            };
            let Some(clause @ None) = clause else {
                let help = "a choice reads `choose card from hand where card.cost <= gold default hand[1]`, with each clause once";
                return Err(self.unexpected("`by`, `from`, `where`, `take`, `default` or `opposed`").help(help));
            };
            let keyword = self.advance();
            let is_bare = keyword.text == "opposed" && !self.take("when");
            *clause =
                Some(if is_bare { Expr::literal(Literal::Truth(true), keyword.span) } else { self.expression()? });
        }
        Ok(StatementKind::Choose(choice.into()))
    }

    /// A `match`, with its cases.
    fn cases(&mut self, inner: &mut Vec<Line<'a>>, errors: &mut Diagnostics) -> Checked<Statement> {
        let (start, subject) = (self.token.span, self.after_keyword(Self::expression)?);
        self.colon()?;
        let (heading, mut cases) = (start.to(self.taken), Vec::<Case>::new());
        self.finish("the end of the line")?;
        if inner.is_empty() {
            let help = "indent them under it, as in `7..9:` and `else:`";
            return Err(heading.error("this `match` has no cases").help(help));
        }
        for Line { tokens, mut block, .. } in std::mem::take(inner).into_iter().filter(|line| !line.has_error) {
            let mut parser = Parser::new(tokens, heading);
            if cases.last().is_some_and(|case| case.patterns.is_empty()) {
                errors.add(parser.token.span.error("this case comes after the `else`, so it is never taken"));
            }
            let case = parser.case(&mut block, errors);
            cases.extend(errors.report(case));
        }
        Ok(Statement { kind: StatementKind::Match { subject, cases }, span: heading })
    }

    fn case(&mut self, inner: &mut Vec<Line<'a>>, errors: &mut Diagnostics) -> Checked<Case> {
        let (start, mut patterns) = (self.token.span, Vec::new());
        match self.token.text {
            "case" if self.peek().text != ":" => {
                return Err(start.error("a case needs no `case`").help("write only its value, as in `7..9:`"));
            }
            "_" | "default" if self.peek().text == ":" => {
                return Err(start.error("the case for everything else is written `else:`"));
            }
            _ => {}
        }
        let mut has_more = !self.take("else");
        while has_more {
            let help = "a case is a value or a range: `7:`, `7..9:`, `10..:`, `..6:` or `1, 3:`";
            patterns.push(self.pattern().map_err(|it| it.help(help))?);
            has_more = self.take(",");
        }
        Ok(Case { patterns, body: self.body(start, inner, errors)? })
    }

    /// A value, or a range that may be open at either end.
    fn pattern(&mut self) -> Checked<Expr> {
        let start = self.token.span;
        let first = match self.is("..") {
            true => Expr::literal(Literal::Number(i64::MIN), start),
            false => self.binary_above(Precedence::Range)?,
        };
        if let Some((low, high)) = first.operands_of(Binary::Arithmetic(Arithmetic::Subtract))
            && let Some((low, high)) = low.number().zip(high.number())
        {
            return Err(first.span.error("this is a subtraction, not a range").help(format!("write `{low}..{high}`")));
        }
        if !self.take("..") {
            return Ok(first);
        }
        let last = match self.is(":") || self.is(",") {
            true => Expr::literal(Literal::Number(i64::MAX), self.taken),
            false => self.binary_above(Precedence::Range)?,
        };
        self.node(ExprKind::Binary { operator: Binary::Range, left: first.into(), right: last.into() }, start)
    }
}

/// The tokens of a line, and of all the lines under it.
fn flatten(line: Line<'_>) -> Vec<Token<'_>> {
    line.tokens.into_iter().chain(line.block.into_iter().flat_map(flatten)).collect()
}

/// The error for a word that starts a line as a keyword would, but is none. `None` if it may start an expression.
fn no_such_statement(Token { class, text: word, span, .. }: Token<'_>) -> Option<Diagnostic> {
    let unknown = || span.error(format!("no statement starts with `{}`", text::shorten(word, 40)));
    Some(match word {
        _ if class != Class::Run || word.starts_with(|c: char| c.is_ascii_digit()) || word == "not" => return None,
        "maximise" | "maximize" | "minimise" | "minimize" => {
            span.error(format!("`{word}` belongs on the first line of a `play`"))
        }
        "rank" => span.error("`rank by` belongs at the top of a `play`, once"),
        "private" => unknown().help(
            "`private` goes before a field of a seat's record, or before `choose`; a variable is private if it is \
             worked out from something private",
        ),
        "def" | "param" | "metric" | "ending" | "ratio" | "record" | "table" | "play" | "seats" => span
            .error(format!("`{word}` belongs outside all blocks"))
            .help("move it to the start of a line, below this block"),
        "if" | "while" | "for" | "match" => span.error(format!("this `{word}` needs a line of its own")),
        "var" | "int" | "const" | "local" | "set" => {
            unknown().help("declare a variable with `let`, and change it with `=`")
        }
        "elseif" | "elsif" => unknown().help("write `elif`"),
        "switch" => unknown().help("write `match`"),
        "repeat" | "loop" | "until" | "do" => unknown().help("write `for turn in 1..3:` or `while test:`"),
        "global" => unknown().help("a function can change a global as it is, so remove this line"),
        "roll" => unknown().help("dice are rolled where they are written, as in `let face = d6`"),
        _ => match text::nearest(word, &KEYWORDS) {
            Some(meant) => unknown().help(format!("did you mean `{meant}`?")),
            None => unknown(),
        },
    })
}
