//! Parses declarations: the lines that stand outside all blocks, such as `param`, `table`, `def` and `play`.

use super::Parser;
use super::statement::{self, stray_indent};
use crate::language::FORMAT;
use crate::language::ast::{Aim, Allowed, Binary, Block, Declaration, Declared, Expr, ExprKind, Field, Name, Origin};
use crate::language::data::{CERTAIN, Datum, percent};
use crate::language::lexer::{self, Class, Line, Token};
use crate::language::operators::Arithmetic;
use crate::language::source::{Checked, Diagnostic, Diagnostics, Span};
use crate::text;

const DECLARATIONS: [&str; 17] = [
    "game", "about", "credit", "noun", "format", "extends", "param", "table", "record", "let", "ending", "metric",
    "ratio", "require", "def", "play", "seats",
];

/// Parses a whole file. A declaration with a mistake is left out.
pub fn declarations(text: &str, whole: Span, errors: &mut Diagnostics) -> Vec<Declaration> {
    let (mut own, mut declarations) = (Diagnostics::default(), Vec::new());
    let mut lines = lexer::lines(text, whole, &mut own);
    super::dice::mark_declared_names(&mut lines);
    // What a later format has added would only be a confusing list of mistakes.
    if let Err(newer) = lines.iter().try_for_each(check_format) {
        errors.add(newer);
        return declarations;
    }
    errors.extend(own);
    for Line { tokens, mut block, .. } in lines.into_iter().filter(|line| !line.has_error) {
        let mut parser = Parser::new(tokens, whole);
        let first = parser.token;
        if first.text != "format" {
            let declaration = parser.declaration(&mut block, errors);
            declarations.extend(errors.report(declaration));
        }
        // If the heading had a mistake, its block is still here, and may have mistakes of its own.
        if ["def", "play"].contains(&first.text) && block.first().is_some_and(|line| aim(line).is_none()) {
            statement::block(block, first.span, errors);
        }
    }
    declarations
}

fn check_format(line: &Line<'_>) -> Checked<()> {
    let [first, rest @ ..] = &line.tokens[..] else { return Ok(()) };
    match rest.iter().map(|token| token.text.parse::<u64>().ok()).collect::<Vec<_>>()[..] {
        _ if first.text != "format" => Ok(()),
        [Some(1..=FORMAT)] => Ok(()),
        [Some(newer @ 1..)] => Err(rest[0]
            .span
            .error(format!("this game is in format {newer}, and this tabletune reads up to {FORMAT}"))
            .help("install a newer tabletune")),
        _ => Err(first
            .span
            .error("a format is a number from 1")
            .help(format!("write `format {FORMAT}`, or leave the line out"))),
    }
}

fn aim(line: &Line<'_>) -> Option<Aim> {
    match line.tokens.first()?.text {
        "maximise" | "maximize" => Some(Aim::Maximise),
        "minimise" | "minimize" => Some(Aim::Minimise),
        _ => None,
    }
}

/// Takes the first of a mode's lines if it is `rank by`, and returns its keys.
fn ranking(lines: &mut Vec<Line<'_>>, start: Span, errors: &mut Diagnostics) -> Checked<Vec<Expr>> {
    if !lines.first().is_some_and(|line| line.tokens.iter().map(|it| it.text).take(2).eq(["rank", "by"])) {
        return Ok(Vec::new());
    }
    let first = lines.remove(0);
    let (mut parser, mut keys) = (Parser::new(first.tokens, start), Vec::new());
    parser.advance();
    let mut parse = || {
        while parser.take(if keys.is_empty() { "by" } else { "," }) {
            keys.push(parser.expression()?);
        }
        parser.finish("a comma, or the end of the line")
    };
    errors.report(parse());
    stray_indent(&first.block).map(|()| keys)
}

impl<'a> Parser<'a> {
    fn declaration(&mut self, inner: &mut Vec<Line<'a>>, errors: &mut Diagnostics) -> Checked<Declaration> {
        let Token { text: word, span: start, .. } = self.token;
        let own_name = Name { text: word.to_owned(), span: start };
        if !["let", "hidden", "assumed", "ruling", "printed", "house", "param", "table"].contains(&word) {
            self.advance();
        }
        let (name, what) = match word {
            "def" => return self.function(start, inner, errors),
            "play" => return self.mode(start, inner, errors),
            "extend" if self.is("table") || self.is("record") => {
                let more = self.declaration(inner, errors)?;
                return Ok(Declaration { what: Declared::Extension(more.what.into()), ..more });
            }
            "record" => return self.record(inner, errors),
            "game" | "about" | "credit" | "noun" | "extends" if self.token.class != Class::Quoted => {
                return Err(self.unexpected("words in quotes").help(format!("write it as `{word} \"…\"`")));
            }
            "game" | "about" | "credit" | "noun" => (own_name, Declared::Caption),
            "extends" => (Name { span: self.token.span, ..own_name }, Declared::Extends),
            "param" | "table" | "assumed" | "ruling" | "printed" => match self.origin() {
                origin if self.take("table") => return self.table(origin, inner),
                origin => self.parameter(origin)?,
            },
            "house" if self.take("house") => self.parameter(Origin::House)?,
            "let" | "hidden" => {
                let (name, is_hidden, value) = self.variable()?;
                (name, Declared::Global { value, is_hidden })
            }
            "seats" if !self.is("=") => {
                let help = "write it as `seats everyone = [Player() for n in 1..4]`";
                let name = self.name("a name for the list of seats").map_err(|it| it.help(help))?;
                self.expect("=").map_err(|it| it.help(help))?;
                (name, Declared::Seats(self.expression()?))
            }
            "ending" => (self.name("an ending's name")?, Declared::Ending),
            "metric" => {
                let name = self.name("a metric's name")?;
                self.expect("=").map_err(|it| {
                    it.help(format!("give it a value to start with, as in `metric {} = 0`", name.text))
                })?;
                (name, Declared::Metric(self.expression()?))
            }
            "ratio" => self.ratio().map_err(|it| {
                it.help("a ratio is one metric over another, as in `ratio hit_rate = landed / swings`")
            })?,
            "require" => (own_name, Declared::Require(self.expression()?)),
            _ => return Err(self.no_declaration(own_name)),
        };
        let meaning = self.meaning();
        self.finish(if meaning.is_empty() {
            "a meaning in quotes, or the end of the line"
        } else {
            "the end of the line"
        })?;
        stray_indent(inner).map(|()| Declaration { name, meaning, what })
    }

    /// The error for a line that starts with no keyword, with a guess at what was meant.
    fn no_declaration(&self, Name { text: word, span }: Name) -> Diagnostic {
        let diagnostic = span.error(format!("no declaration starts with `{}`", text::shorten(&word, 40)));
        let in_play = [
            "if", "while", "for", "say", "end", "choose", "track", "match", "return", "maximise", "minimise",
            "maximize", "minimize", "rank",
        ];
        match text::nearest(&word, &DECLARATIONS) {
            _ if in_play.contains(&word.as_str()) || self.is("(") => {
                diagnostic.help("what happens in a trial goes under `play:`, indented")
            }
            _ if self.is("=") => {
                diagnostic.help(format!("write `let {word} = …`, or `param {word} = …` for a number to tune"))
            }
            _ if ["function", "fn", "func"].contains(&word.as_str()) => diagnostic.help("a function starts with `def`"),
            _ if ["class", "struct"].contains(&word.as_str()) => diagnostic.help("write `record`"),
            _ if ["//", "/*", ";"].contains(&word.as_str()) => diagnostic.help("a comment starts with `#`"),
            _ if word.starts_with('{') && self.token.text == "\\" => {
                diagnostic.help("this looks like rich text: save it as plain text")
            }
            Some(meant) => diagnostic.help(format!("did you mean `{meant}`?")),
            None => diagnostic.help(format!("a line outside all blocks starts with {}", text::or_list(&DECLARATIONS))),
        }
    }

    fn ratio(&mut self) -> Checked<(Name, Declared)> {
        let name = self.name("a ratio's name")?;
        let of = self.expect("=").and_then(|()| self.name("a metric's name"))?;
        let per = self.expect("/").and_then(|()| self.name("a metric's name"))?;
        Ok((name, Declared::Ratio([of, per])))
    }

    fn origin(&mut self) -> Origin {
        let origins = [("assumed", Origin::Assumed), ("ruling", Origin::Ruling), ("printed", Origin::Printed)];
        origins.into_iter().find(|(word, _)| self.take(word)).map_or(Origin::Printed, |(_, origin)| origin)
    }

    fn parameter(&mut self, origin: Origin) -> Checked<(Name, Declared)> {
        self.expect("param")?;
        let mut name = self.name("a parameter's name")?;
        while self.take(".") {
            let part = self.name("a part of a parameter's name")?;
            name = Name { text: format!("{}.{}", name.text, part.text), span: name.span.to(part.span) };
        }
        self.expect("=").map_err(|it| it.help(format!("give it a default, as in `param {} = 3`", name.text)))?;
        let written = self.expression()?;
        // `3 in 1..6` parses as one expression.
        let (value, range) =
            written.operands_of(Binary::In).map_or((&written, None), |(value, range)| (value, Some(range)));
        let default = default(value)?;
        let allowed = range.map_or(Ok(Allowed::Any), |range| allowed(range, &default))?;
        Ok((name, Declared::Parameter { origin, default, allowed }))
    }

    fn function(&mut self, start: Span, inner: &mut Vec<Line<'a>>, errors: &mut Diagnostics) -> Checked<Declaration> {
        let name = self.name("a function's name")?;
        self.expect("(").map_err(|it| it.help(format!("even with no arguments, write `def {}():`", name.text)))?;
        let parameters = self.comma_separated(")", |parser| {
            let name = parser.name("an argument's name")?;
            match parser.token.text {
                ":" => Err(parser.token.span.error("an argument needs no type").help("write only its name")),
                _ => Ok((name, parser.take("=").then(|| parser.expression()).transpose()?)),
            }
        })?;
        if let Some([_, (late, _)]) = parameters.array_windows().find(|[a, b]| a.1.is_some() && b.1.is_none()) {
            let error =
                late.span.error(format!("`{}` has no default, but comes after an argument that has", late.text));
            return Err(error.help("put the arguments with defaults last"));
        }
        let meaning = self.meaning();
        Ok(Declaration {
            name,
            meaning,
            what: Declared::Function { parameters, body: self.body(start, inner, errors)? },
        })
    }

    fn mode(&mut self, start: Span, inner: &mut Vec<Line<'a>>, errors: &mut Diagnostics) -> Checked<Declaration> {
        let name = if self.token.class == Class::Run {
            self.name("a mode's name")?
        } else {
            Name { text: "play".into(), span: start }
        };
        let (meaning, mut goal, mut ranking) = (self.meaning(), None, ranking(inner, start, errors)?);
        if let Some(aim) = inner.first().and_then(aim) {
            let first = inner.remove(0);
            let mut parser = Parser::new(first.tokens, start);
            parser.advance();
            let metric = parser
                .name("the name of an ending or a metric")
                .and_then(|it| parser.finish("the end of the line").map(|()| it));
            goal = errors.report(metric).map(|metric| (aim, metric));
            stray_indent(&first.block)?;
        }
        if ranking.is_empty() {
            ranking = self::ranking(inner, start, errors)?;
        }
        let body = match inner.is_empty() && (goal.is_some() || !ranking.is_empty()) {
            true => self.colon().map(|()| Block { heading: start, statements: Vec::new() })?,
            false => self.body(start, inner, errors)?,
        };
        Ok(Declaration { name, meaning, what: Declared::Mode { goal, ranking, body } })
    }

    fn table(&mut self, origin: Origin, inner: &mut Vec<Line<'a>>) -> Checked<Declaration> {
        let name = self.name("a table's name")?;
        if self.take("from") {
            let file = self.quoted().ok_or_else(|| self.unexpected("a file's name in quotes"))?;
            let meaning = self.meaning();
            self.finish("the end of the line").and_then(|()| stray_indent(inner))?;
            return Ok(Declaration { name, meaning, what: Declared::TableFrom(origin, file) });
        }
        let meaning = self.meaning();
        self.colon().and_then(|()| self.finish("the end of the line"))?;
        let rows = inner.iter().flat_map(|line| &line.tokens).map(|row| row.span).collect();
        Ok(Declaration { name, meaning, what: Declared::Table(origin, rows) })
    }

    fn record(&mut self, inner: &mut Vec<Line<'a>>, errors: &mut Diagnostics) -> Checked<Declaration> {
        let (name, meaning) = (self.name("a record's name")?, self.meaning());
        self.colon().and_then(|()| self.finish("the end of the line"))?;
        let help = "each line under a record is a field with its default, as in `hp = 10`";
        if inner.is_empty() {
            return Err(name.span.error("this record has no fields").help(help));
        }
        let field = |line: Line<'a>| {
            let mut parser = Parser::new(line.tokens, name.span);
            let mut is_marked = |word| parser.peek().text != "=" && parser.take(word);
            let marks = ["private", "metric", "private"].map(&mut is_marked);
            let name = parser
                .name("a field's name")
                .and_then(|it| parser.expect("=").map(|()| it))
                .map_err(|it| it.help(help))?;
            let (default, meaning) = (parser.expression()?, parser.meaning());
            let field = Field { name, default, meaning, is_private: marks[0] || marks[2], is_a_metric: marks[1] };
            parser.finish("the end of the line").and_then(|()| stray_indent(&line.block)).map(|()| field)
        };
        let lines = std::mem::take(inner).into_iter().filter(|line| !line.has_error);
        let fields = lines.filter_map(|line| errors.report(field(line))).collect();
        Ok(Declaration { name, meaning, what: Declared::Record(fields) })
    }
}

/// The value of a parameter's default, which must be written out.
fn default(value: &Expr) -> Checked<Datum> {
    let Some(default) = Datum::of(value) else {
        let help = if let ExprKind::Name(word) = &value.kind {
            let is_a_truth = ["true", "false"].contains(&word.to_lowercase().as_str());
            if is_a_truth {
                "write it in lower case".to_owned()
            } else {
                format!("a word stands in quotes: \"{word}\"")
            }
        } else if value.operands_of(Binary::Arithmetic(Arithmetic::Divide)).is_some() {
            "write a fraction with a point, as in `0.5`".to_owned()
        } else {
            "write a number, true or false, a chance, dice, a word or a list; work anything else out with `let`"
                .to_owned()
        };
        return Err(value.span.error("a parameter's default must be written out").help(help));
    };
    let items = default.items();
    if items
        .iter()
        .any(|item| matches!(item, Datum::List(_)) || std::mem::discriminant(item) != std::mem::discriminant(&items[0]))
    {
        return Err(value
            .span
            .error("a parameter's list must hold plain values of one kind")
            .help("for rows and columns, write a `table`"));
    }
    match items
        .iter()
        .find_map(|item| if let Datum::Chance(chance) = *item { (chance > CERTAIN).then_some(chance) } else { None })
    {
        Some(chance) => Err(value
            .span
            .error(format!("a chance cannot be {}", percent(chance)))
            .help("for a multiplier, write a fraction, as in `1.5`")),
        None => Ok(default),
    }
}

/// The values that `range`, a range or a list, allows a parameter.
fn allowed(range: &Expr, default: &Datum) -> Checked<Allowed> {
    if let (ExprKind::Name(table), Datum::Word(_)) = (&range.kind, default) {
        return Ok(Allowed::RowOf(Name { text: table.clone(), span: range.span }));
    }
    let ends = range.operands_of(Binary::Range);
    let list = if let ExprKind::List(items) = &range.kind { &items[..] } else { &[] };
    let written = ends.into_iter().flat_map(<[_; 2]>::from).chain(list);
    let as_the_default = |value: Datum| if default.has_a_fraction() { value.as_fractions() } else { Some(value) };
    let values: Option<Vec<Datum>> = written.map(|value| as_the_default(Datum::of(value)?)).collect();
    let has_a_fraction = values.iter().flatten().any(Datum::has_a_fraction);
    let kind = |datum: &Datum| std::mem::discriminant(datum);
    let values = values.filter(|values| {
        values.iter().chain(default.items()).all(|it| values.first().is_some_and(|first| kind(first) == kind(it)))
    });
    let allowed = match (ends, values.as_deref()) {
        (Some(_), Some([least, most])) if let Some((least, most)) = least.amount().zip(most.amount()) => {
            Allowed::Between(least, most)
        }
        (None, Some(values @ [Datum::Word(_) | Datum::Number(_) | Datum::Fraction(_), ..])) => {
            Allowed::Among(values.to_vec())
        }
        _ if has_a_fraction && !default.has_a_fraction() => {
            let diagnostic = range.span.error("this range has fractions, but the default is a whole number");
            return Err(
                diagnostic.help("a parameter is a fraction if its default is written with a point, as in `1.0`")
            );
        }
        _ => {
            let help = "write `in 1..6` for a number, `in 0%..50%` for a chance, `in [\"safe\", \"fast\"]` for a word, or `in cards` for the name of a row";
            return Err(range.span.error("this range does not suit the default").help(help));
        }
    };
    match default.items().iter().all(|item| allowed.admits(item)) {
        true => Ok(allowed),
        false => Err(range.span.error("the default is outside this range")),
    }
}
