//! Statements, and the blocks that they make up.

use super::expression::Binding;
use super::{Dialect, Parser};
use crate::language::lexer::{Class, Line, Token, unescape};
use crate::language::source::{Checked, Diagnostic, Diagnostics, Span};
use crate::language::tree::{Arithmetic, Node, Op, Variable};
use crate::text;

const STATEMENTS: [&str; 15] = [
    "let", "if", "elif", "else", "while", "for", "match", "choose", "end", "return", "say", "track", "require",
    "break", "continue",
];

/// Signs that show the word before them to be a variable, whatever else it could be.
const AFTER_A_NAME: [&str; 5] = ["=", "+=", "-=", "*=", "."];

pub fn block(lines: Vec<Line<'_>>, head: Span, complaints: &mut Diagnostics) -> Node {
    // Whether an `elif` may follow, which after a line with a mistake is not known.
    let (mut statements, mut is_open) = (Vec::<Node>::new(), Some(false));
    for Line { tokens, block: mut inner, is_spoilt } in lines {
        let mut parser = Parser::new(tokens, head);
        let (first, goes_on) = (parser.token, parser.is("elif") || parser.is("else"));
        let statement =
            (!is_spoilt).then(|| parser.statement(&mut inner, complaints)).and_then(|it| complaints.note(it));
        match (statement, statements.last_mut()) {
            (None, _) => {
                if first.text != "match" && first.text != "choose" && first.text != "switch" {
                    block(inner, first.span, complaints);
                }
                is_open = None;
                continue;
            }
            (Some(branch), Some(chain)) if goes_on && is_open == Some(true) => chain.parts.extend(branch.parts),
            (Some(_), _) if goes_on && is_open.is_some() => {
                let complaint = first.span.error(format!("this `{}` follows no `if`", first.text));
                complaints.add(complaint.help("line it up with its `if`, with nothing but that block between them"));
            }
            (Some(statement), _) => statements.push(statement),
        }
        is_open = Some(matches!(first.text, "if" | "elif"));
    }
    Node::new(Op::Block, statements, head)
}

pub fn stray_indent(lines: &[Line<'_>]) -> Checked<()> {
    let Some(first) = lines.first().and_then(|line| line.tokens.first()) else { return Ok(()) };
    Err(first
        .span
        .error("this line is indented, but the line above starts no block")
        .help("line it up with the line above"))
}

impl<'a> Parser<'a> {
    /// Takes the lines under it, if it has a use for them.
    fn statement(&mut self, inner: &mut Vec<Line<'a>>, complaints: &mut Diagnostics) -> Checked<Node> {
        let Token { text, span: start, .. } = self.token;
        let (op, mut parts) = match if AFTER_A_NAME.contains(&self.peek().text) { "" } else { text } {
            "else" if self.peek().text == "if" => {
                return Err(start.to(self.peek().span).error("`else if` is written `elif`"));
            }
            "else" => (Op::If, self.after_word(|_| Ok(Vec::new()))?),
            "if" | "elif" => (Op::If, vec![self.after_word(Self::expression)?]),
            "while" => (Op::While, vec![self.after_word(Self::expression)?]),
            "for" => {
                let variable = self.after_word(|parser| parser.name("a variable's name"))?;
                self.expect("in").map_err(|it| it.help("a loop reads `for seat in 1..4:` or `for hero in party:`"))?;
                (Op::For(Variable::new(variable)), vec![self.expression()?])
            }
            "match" => return self.cases(inner, complaints),
            _ => {
                if text == "choose" {
                    let more = std::mem::take(inner).into_iter().flat_map(|line| flatten(line).into_iter());
                    self.tokens = self.tokens.by_ref().chain(more).collect::<Vec<_>>().into_iter();
                }
                let statement = self.simple()?;
                return stray_indent(inner).map(|()| statement);
            }
        };
        parts.push(self.body(start, inner, complaints)?);
        Ok(Node::new(op, parts, start))
    }

    fn after_word<T>(&mut self, read: impl FnOnce(&mut Self) -> Checked<T>) -> Checked<T> {
        self.advance();
        read(self)
    }

    pub(super) fn colon(&mut self) -> Checked<()> {
        match self.is_done() {
            true => Err(self
                .token
                .span
                .error("a `:` is missing at the end of this line")
                .help("a line that starts a block ends in `:`")),
            false => self.expect(":"),
        }
    }

    /// A colon, and the block under it or a statement after it. The block's span is of its heading.
    pub(super) fn body(
        &mut self,
        start: Span,
        inner: &mut Vec<Line<'a>>,
        complaints: &mut Diagnostics,
    ) -> Checked<Node> {
        self.colon()?;
        let head = start.to(self.taken);
        if !self.is_done() {
            let statement = self.simple()?;
            return stray_indent(inner).map(|()| Node::new(Op::Block, vec![statement], head));
        }
        if inner.is_empty() {
            return Err(head
                .error("nothing is indented under this line")
                .help("indent its block, or write `pass` for an empty one"));
        }
        Ok(block(std::mem::take(inner), head, complaints))
    }

    /// A statement with no block, which is the rest of the line.
    fn simple(&mut self) -> Checked<Node> {
        let (Token { text, span: start, .. }, next) = (self.token, self.peek());
        let word = if AFTER_A_NAME.contains(&next.text)
            || (next.text == "[" && next.span.start == start.end && text != "return")
        {
            ""
        } else {
            text
        };
        let (op, parts) = match word {
            "let" | "hidden" => {
                let (variable, value) = self.variable()?;
                (Op::Let(variable), vec![value])
            }
            "pass" => self.after_word(|_| Ok((Op::Block, Vec::new())))?,
            "break" => self.after_word(|_| Ok((Op::Break, Vec::new())))?,
            "continue" => self.after_word(|_| Ok((Op::Continue, Vec::new())))?,
            "return" => {
                (Op::Return, vec![self.after_word(|it| if it.is_done() { Ok(it.absent()) } else { it.expression() })?])
            }
            "end" => {
                let help = "`end win` ends the trial; a block needs no `end`, as it ends where its indentation does";
                (Op::End(self.after_word(|it| it.name("an ending's name")).map_err(|it| it.help(help))?, 0), Vec::new())
            }
            "require" => {
                let test = self.after_word(Self::expression)?;
                (Op::Require(self.meaning()), vec![test])
            }
            "say" => self.after_word(Self::say)?,
            "track" => self.after_word(Self::track)?,
            "choose" => self.after_word(Self::choose)?,
            _ => return self.assignment(),
        };
        self.finish("the end of the line")?;
        self.node(op, parts, start)
    }

    pub(super) fn variable(&mut self) -> Checked<(Variable, Node)> {
        let is_hidden = self.take("hidden");
        self.expect("let")?;
        let name = self.name("a variable's name")?;
        self.expect("=")
            .map_err(|it| it.help(format!("give it a value to start with, as in `let {} = 0`", name.text)))?;
        Ok((Variable { is_hidden, ..Variable::new(name) }, self.expression()?))
    }

    fn assignment(&mut self) -> Checked<Node> {
        let (first, next) = (self.token, self.peek());
        let is_a_keyword = matches!(next.class, Class::Run | Class::Quoted) || next.text == ":";
        if let Some(complaint) =
            misplaced(first).filter(|_| is_a_keyword && !["and", "or", "in", "not"].contains(&next.text))
        {
            return Err(complaint);
        }
        let target = self.expression()?;
        let operator = match self.token.text {
            "=" => None,
            "+=" => Some(Arithmetic::Add),
            "-=" => Some(Arithmetic::Subtract),
            "*=" => Some(Arithmetic::Multiply),
            "," => {
                return Err(self
                    .unexpected("`=`")
                    .help("give one value a line; to swap two, keep the first in a `let`"));
            }
            _ => return self.finish("`=`, or the end of the line").map(|()| target),
        };
        let value = self.after_word(Self::expression)?;
        self.finish("the end of the line")?;
        self.node(Op::Assign(operator), vec![target, value], first.span)
    }

    fn say(&mut self) -> Checked<(Op, Vec<Node>)> {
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
        Ok((Op::Say(pieces), values))
    }

    fn track(&mut self) -> Checked<(Op, Vec<Node>)> {
        let name = self.name("a name for what is tracked")?;
        self.expect("=").map_err(|it| it.help(format!("write it as `track {0} = {0}`", name.text)))?;
        let value = self.expression()?;
        let key = if self.take("by") { self.expression()? } else { self.absent() };
        Ok((Op::Track(name, self.meaning()), vec![value, key]))
    }

    fn choose(&mut self) -> Checked<(Op, Vec<Node>)> {
        let name = self.name("a choice's name")?;
        let mut clauses = vec![self.absent(); 4];
        while !self.is_done() {
            let clause = ["from", "where", "default", "opposed"].iter().position(|clause| self.is(clause));
            let Some(clause) = clause.filter(|&clause| clauses[clause].given().is_none()) else {
                let help = "a choice reads `choose card from hand where card.cost <= gold default hand[1]`, with each clause once";
                return Err(self.unexpected("`from`, `where`, `default` or `opposed`").help(help));
            };
            let word = self.advance();
            let is_always = word.text == "opposed" && !self.take("when");
            clauses[clause] = if is_always { Node::leaf(Op::Truth(true), word.span) } else { self.expression()? };
        }
        Ok((Op::Choose(Variable::new(name)), clauses))
    }

    fn cases(&mut self, inner: &mut Vec<Line<'a>>, complaints: &mut Diagnostics) -> Checked<Node> {
        let (start, mut parts) = (self.token.span, vec![self.after_word(Self::expression)?]);
        self.colon()?;
        let head = start.to(self.taken);
        self.finish("the end of the line")?;
        if inner.is_empty() {
            return Err(head
                .error("this `match` has no cases")
                .help("indent them under it, as in `7..9:` and `else:`"));
        }
        for Line { tokens, mut block, .. } in std::mem::take(inner).into_iter().filter(|line| !line.is_spoilt) {
            let mut parser = Parser::new(tokens, head);
            if parts[1..].last().is_some_and(|case| case.parts.len() == 1) {
                complaints.add(parser.token.span.error("this case comes after the `else`, so it is never taken"));
            }
            let case = parser.case(&mut block, complaints);
            parts.extend(complaints.note(case));
        }
        Ok(Node::new(Op::Match, parts, head))
    }

    fn case(&mut self, inner: &mut Vec<Line<'a>>, complaints: &mut Diagnostics) -> Checked<Node> {
        let (start, mut parts) = (self.token.span, Vec::new());
        match self.token.text {
            "case" if self.peek().text != ":" => {
                return Err(start.error("a case needs no `case`").help("write only its value, as in `7..9:`"));
            }
            "_" | "default" if self.peek().text == ":" => {
                return Err(start.error("the case for everything else is written `else:`"));
            }
            _ => {}
        }
        let mut goes_on = !self.take("else");
        while goes_on {
            parts
                .push(self.pattern().map_err(|it| {
                    it.help("a case is a value or a range: `7:`, `7..9:`, `10..:`, `..6:` or `1, 3:`")
                })?);
            goes_on = self.take(",");
        }
        parts.push(self.body(start, inner, complaints)?);
        Ok(Node::new(Op::Case, parts, start))
    }

    fn pattern(&mut self) -> Checked<Node> {
        let start = self.token.span;
        let first =
            if self.is("..") { Node::leaf(Op::Number(i64::MIN), start) } else { self.tighter_than(Binding::Range)? };
        if let (Op::Arithmetic(Arithmetic::Subtract), [Some(low), Some(high)]) =
            (&first.op, [0, 1].map(|at| first.parts.get(at)?.number()))
        {
            return Err(first.span.error("this is a subtraction, not a range").help(format!("write `{low}..{high}`")));
        }
        if !self.take("..") {
            return Ok(first);
        }
        let is_open = self.is(":") || self.is(",");
        let last =
            if is_open { Node::leaf(Op::Number(i64::MAX), self.taken) } else { self.tighter_than(Binding::Range)? };
        self.node(Op::Range, vec![first, last], start)
    }
}

fn flatten(line: Line<'_>) -> Vec<Token<'_>> {
    line.tokens.into_iter().chain(line.block.into_iter().flat_map(flatten)).collect()
}

/// What is wrong with a word that stands where a statement's own word should.
fn misplaced(Token { class, text: word, span, .. }: Token<'_>) -> Option<Diagnostic> {
    let unknown = || span.error(format!("no statement starts with `{}`", text::shorten(word, 40)));
    Some(match word {
        _ if class != Class::Run || word.starts_with(|c: char| c.is_ascii_digit()) || word == "not" => return None,
        "maximise" | "maximize" | "minimise" | "minimize" => {
            span.error(format!("`{word}` belongs on the first line of a `play`"))
        }
        "def" | "param" | "metric" | "ending" | "ratio" | "record" | "table" | "play" => span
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
        _ => match text::nearest(word, &STATEMENTS) {
            Some(meant) => unknown().help(format!("did you mean `{meant}`?")),
            None => unknown(),
        },
    })
}
