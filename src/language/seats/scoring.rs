//! Desugars `rank by`, and the `metric` fields of seats, into ordinary rules. A function like this one is called
//! wherever a trial can end:
//!
//! ```text
//! let leaders = everyone
//! (for each key of `rank by`)
//!     let keys = [KEY for seat in leaders]
//!     leaders = [leaders[n] for n in 1..len(leaders) if keys[n] == max(keys)]
//! tie = len(leaders) > 1
//! seats += len(everyone)
//! (for each N from 1 to 8) if len(everyone) >= N:
//!     win.N += if(everyone[N] in leaders, 1.0 / len(leaders), 0.0)
//!     score.N += everyone[N].score
//! for seat in everyone:
//!     track win_by_faction = if(seat in leaders, 1.0 / len(leaders), 0.0) by seat.faction
//! ```
//!
//! In a game with secrets, the record also gains fields in which an agent's latest answers are kept.

use indexmap::IndexMap;

use super::Seats;
use crate::error::Result;
use crate::language::ast::{
    self, Aim, Binary, Block, Declaration, Declared, Expr, ExprKind, Literal, Name, Statement, StatementKind, Track,
};
use crate::language::builtins::Builtin;
use crate::language::desugaring::{binary, block, call, compare, index, len, read};
use crate::language::limits::SEATS;
use crate::language::link::Rules;
use crate::language::operators::{Arithmetic, Comparison};
use crate::language::program::Program;
use crate::language::source::{Checked, Diagnostics};
use crate::language::tree;
use crate::language::types::Type;

const WIN: &str = "win";
const TIE: &str = "tie";
const COUNT: &str = "seats";
/// It is worked out from the wins, and has no global.
pub const GAP: &str = "seat_gap";
const CHOOSER: &str = "the chooser";
const AS_SEEN: &str = "the seats as seen";
const MODE: &str = "the mode";
const RANKING: &str = "the ranking";
/// The most answers that a seat's record keeps for one choice, and for all its choices.
const MOST_REMEMBERED: (usize, usize) = (4, 12);

/// The names by which the generated parts are found again once the program is resolved.
pub struct Generated {
    list: String,
    record: usize,
    by_seat: Vec<String>,
    grouped_wins: Vec<String>,
}

impl Generated {
    /// Also gives the figures their public names.
    pub fn located_in(self, program: &mut Program) -> Seats {
        for name in [TIE, COUNT] {
            let own = program.figures.iter_mut().filter(|it| it.name.text == internal(name));
            own.for_each(|figure| figure.name.text = name.to_owned());
        }
        let global = |name: &str| program.globals.iter().position(|it| it.name.text == name).unwrap_or_default();
        let figure = |name: &str| program.figures.iter().position(|it| it.name.text == name).unwrap_or_default();
        Seats {
            list: global(&self.list),
            record: self.record,
            chooser: global(CHOOSER),
            as_seen: global(AS_SEEN),
            figures: self.by_seat.iter().map(|name| figure(&format!("{name}.1"))).collect(),
            count: figure(COUNT),
            grouped_wins: self.grouped_wins,
            ..Seats::default()
        }
    }
}

/// The name of the field that has a seat's answer to a choice, this many times back.
pub fn memory(choice: &tree::Choose, back: usize) -> String {
    format!("{} {}{back} back", choice.name.text, if choice.is_private { "in private, " } else { "" })
}

/// If the game has seats: its rules without the lines that need them to be typed first.
pub fn as_written(rules: &Rules) -> Result<Option<Rules>> {
    let mut lists = rules.declarations.iter().filter(|it| matches!(it.what, Declared::Seats(_)));
    let Some(first) = lists.next() else { return Ok(None) };
    if let Some(second) = lists.next() {
        let error = second.name.span.error(format!("this game already has the seats `{}`", first.name.text));
        return Err(error.help("make any other list of players with `let`").into_error(&rules.sources));
    }
    let mut rules = rules.clone();
    for declaration in &mut rules.declarations {
        if let Declared::Mode { goal, .. } = &mut declaration.what {
            *goal = None;
        }
    }
    Ok(Some(rules))
}

/// Adds the generated parts to `rules`. `typed` is the program that [`as_written`] gives.
pub fn desugar(rules: &mut Rules, typed: &Program) -> Result<Generated> {
    let mut errors = Diagnostics::default();
    let writer = Writer::new(rules, typed).map_err(|it| it.into_error(&rules.sources))?;
    let generated = writer.rewrite(rules, &mut errors);
    errors.into_result(&rules.sources).map(|()| generated)
}

struct Writer<'a> {
    typed: &'a Program,
    /// The list of seats. What is generated has its span, unless a field or a key is to blame for it.
    list: Name,
    record: usize,
    fields: Vec<ast::Field>,
}

impl<'a> Writer<'a> {
    fn new(rules: &Rules, typed: &'a Program) -> Checked<Self> {
        let list = rules.declarations.iter().find(|it| matches!(it.what, Declared::Seats(_)));
        let list = list.expect("`as_written` has seen it").name.clone();
        let global = typed.globals.iter().find(|it| it.name == list).map(|it| typed.types.get(it.type_id));
        let item = global.filter(|it| matches!(it, Type::List(_))).and_then(Type::item).map(|it| typed.types.get(it));
        let Some(Type::Record(record)) = item else {
            let help = "write a `record Player:`, and then `[Player() for n in 1..4]`";
            return Err(list.span.error("the seats must be a list of records").help(help));
        };
        let mut own = Vec::new();
        for declaration in &rules.declarations {
            let Declared::Record(fields) = &declaration.what else { continue };
            if declaration.name == typed.records[record].name {
                own.clone_from(fields);
            } else if let Some(field) = fields.iter().find(|it| it.is_private || it.is_a_metric) {
                let (mark, seat) =
                    (if field.is_private { "private" } else { "metric" }, &typed.records[record].name.text);
                let cause = format!("`{mark}` is for a field of a seat, and the seats are `{seat}` records");
                return Err(field
                    .name
                    .span
                    .error(cause)
                    .help(format!("keep the `{}` in such a field", declaration.name.text)));
            }
        }
        Ok(Self { typed, list, record, fields: own })
    }

    fn rewrite(mut self, rules: &mut Rules, errors: &mut Diagnostics) -> Generated {
        let mut rankings = Vec::new();
        for Declaration { name, what, .. } in &mut rules.declarations {
            if let Declared::Mode { goal, ranking, body } = what {
                rankings.push(errors.report(self.keys_of(name, goal, std::mem::take(ranking))).unwrap_or_default());
                body.statements.insert(0, self.assign(MODE, None, self.number(rankings.len())));
            }
        }
        let (declarations, replaced) = (rules.declarations.iter_mut(), rules.replaced.iter_mut().map(|it| &mut it.1));
        declarations.chain(replaced).for_each(|it| self.rank_at_each_ending(&mut it.what));

        let (mut numbers, mut groups) = (Vec::new(), Vec::new());
        for (at, field) in self.fields.iter().enumerate().filter(|(_, it)| it.is_a_metric) {
            match self.typed.types.get(self.typed.records[self.record].fields[at].type_id) {
                Type::Number => numbers.push((field, Literal::Number(0))),
                Type::Fraction => numbers.push((field, Literal::Fraction(0))),
                Type::Truth => numbers.push((field, Literal::Truth(false))),
                Type::Word | Type::Row(_) => groups.push(field),
                Type::Unknown
                | Type::Nothing
                | Type::Chance
                | Type::Dice
                | Type::List(_)
                | Type::Deck(_)
                | Type::Record(_) => {
                    let cause = "a seat's metric is a number, true or false, a word or a row of a table";
                    errors.add(field.name.span.error(cause));
                }
            }
        }
        let generated = Generated {
            list: self.list.text.clone(),
            record: self.record,
            by_seat: [WIN.to_owned()].into_iter().chain(numbers.iter().map(|(it, _)| it.name.text.clone())).collect(),
            grouped_wins: groups.iter().map(|it| grouped_wins(it)).collect(),
        };
        errors.report(self.check_names());
        let ranking = self.ranking(rankings, &numbers, &groups);
        self.declare_all(rules, &numbers, ranking);
        generated
    }

    /// A mode's keys of ranking. Its goal becomes the first seat's figure, and a field that it names is reported.
    fn keys_of(&mut self, mode: &Name, goal: &mut Option<(Aim, Name)>, mut keys: Vec<Expr>) -> Checked<Vec<Expr>> {
        let (aim, wanted) = goal.get_or_insert((Aim::Maximise, self.name(WIN)));
        for key in &keys {
            let bare = if let ExprKind::Negate(inner) = &key.kind { inner } else { key };
            if let ExprKind::Name(text) = &bare.kind {
                self.number_field(&Name { text: text.clone(), span: bare.span })?;
            }
        }
        if wanted.text != WIN {
            let at = self.number_field(wanted)?;
            self.fields[at].is_a_metric = true;
            let negated = Expr::new(ExprKind::Negate(read(wanted).into()), wanted.span);
            keys.extend(keys.is_empty().then(|| if *aim == Aim::Maximise { read(wanted) } else { negated }));
        }
        wanted.text += ".1";
        let help = "make its first line `rank by score`, with a field of the seats";
        if keys.is_empty() {
            Err(mode.span.error("this `play` does not say which seat wins").help(help))
        } else {
            Ok(keys)
        }
    }

    /// The position of a field that seats are ranked by, or play for.
    fn number_field(&self, Name { text, span }: &Name) -> Checked<usize> {
        let names = Vec::from_iter(self.fields.iter().map(|it| &it.name.text));
        let at =
            names.iter().position(|it| *it == text).ok_or_else(|| span.unknown("field of a seat", text, &names))?;
        let kind = self.typed.types.get(self.typed.records[self.record].fields[at].type_id);
        let is_a_number = kind.is_whole() || kind == Type::Fraction;
        is_a_number.then_some(at).ok_or_else(|| span.error(format!("`{text}` is no number, so no seat has more of it")))
    }

    /// The figures that every game with seats has may not be declared as well.
    fn check_names(&self) -> Checked<()> {
        let figures = self.typed.figures.iter().map(|it| &it.name).filter(|it| [TIE, COUNT, GAP].contains(&&*it.text));
        let wins = self.fields.iter().filter(|it| it.is_a_metric && it.name.text == WIN).map(|it| &it.name);
        match figures.chain(wins).next() {
            Some(Name { text, span }) => {
                Err(span.error(format!("a game with seats reports `{text}` itself")).help("choose another name"))
            }
            None => Ok(()),
        }
    }

    /// Puts a call to the ranking before each way out of a trial.
    fn rank_at_each_ending(&self, declared: &mut Declared) {
        let is_a_mode = matches!(declared, Declared::Mode { .. });
        let (Declared::Mode { body, .. } | Declared::Function { body, .. }) = declared else { return };
        let rank = |span| {
            let kind = ExprKind::Call { name: self.name(RANKING), is_a_method: false, arguments: Vec::new() };
            Statement { kind: StatementKind::Expr(Expr::new(kind, span)), span }
        };
        let ends = |it: &Statement| {
            matches!(it.kind, StatementKind::End(_)) || (is_a_mode && matches!(it.kind, StatementKind::Return(_)))
        };
        body.visit_blocks(&mut |block| {
            let with_a_call = |it: Statement| ends(&it).then(|| rank(it.span)).into_iter().chain([it]);
            block.statements = std::mem::take(&mut block.statements).into_iter().flat_map(with_a_call).collect();
        });
        body.statements.extend(is_a_mode.then(|| rank(self.list.span)));
    }

    fn declare_all(&self, rules: &mut Rules, numbers: &[(&ast::Field, Literal)], ranking: Block) {
        let declare = |name: &str, meaning: String, what| Declaration { name: self.name(name), meaning, what };
        let metric = |name: &str, meaning, start| declare(name, meaning, Declared::Metric(self.literal(start)));
        let global = |name: &str, value| declare(name, String::new(), Declared::Global { value, is_hidden: false });
        let share =
            |seat| metric(&format!("{WIN}.{seat}"), format!("Seat {seat}'s share of the wins"), Literal::Fraction(0));
        let mut first = Vec::from_iter((1..=SEATS).map(share));
        for (ast::Field { name, meaning, .. }, start) in numbers {
            let meaning = if meaning.trim().is_empty() { crate::text::title(&name.text) } else { meaning.clone() };
            let of_a_seat = |seat| format!("{}, for seat {seat}", meaning.trim().trim_end_matches('.'));
            first.extend((1..=SEATS).map(|it| metric(&format!("{}.{it}", name.text), of_a_seat(it), start.clone())));
        }
        first.extend([
            metric(&internal(TIE), "The win was shared".to_owned(), Literal::Truth(false)),
            metric(&internal(COUNT), "Seats at the table".to_owned(), Literal::Number(0)),
            global(MODE, self.number(0)),
            global(CHOOSER, self.number(0)),
        ]);
        for mut declaration in std::mem::replace(&mut rules.declarations, first) {
            if let (Declared::Record(fields), true) =
                (&mut declaration.what, declaration.name == self.typed.records[self.record].name)
            {
                fields.extend(self.memories());
            }
            let is_the_list = declaration.name == self.list;
            rules.declarations.push(declaration);
            rules.declarations.extend(is_the_list.then(|| global(AS_SEEN, read(&self.list))));
        }
        let function = Declared::Function { parameters: Vec::new(), body: ranking };
        rules.declarations.push(declare(RANKING, String::new(), function));
    }

    /// Where nothing is secret, the position says all that matters, and nothing need be remembered.
    fn memories(&self) -> Vec<ast::Field> {
        let program = self.typed;
        let is_plain = |kind: Type| !kind.is_on_the_heap() || kind == Type::Record(self.record);
        let all = Vec::from_iter(program.choices(0..program.instances.len()));
        let has_secrets = self.fields.iter().any(|it| it.is_private)
            || all.iter().any(|(_, choice)| choice.is_private)
            || program.globals.iter().any(|it| it.is_hidden)
            || program.instances.iter().any(|it| it.is_hidden.contains(&true));
        let plain = all.into_iter().filter(|(within, it)| is_plain(program.types.get(within.locals[it.variable])));
        let choices = IndexMap::<_, _>::from_iter(plain.filter(|_| has_secrets).map(|(_, it)| (memory(it, 1), it)));
        let each = (MOST_REMEMBERED.1 / choices.len().max(1)).clamp(1, MOST_REMEMBERED.0);
        let field = |choice: &tree::Choose, back| ast::Field {
            name: self.name(&memory(choice, back)),
            default: self.literal(Literal::Number(-1)),
            meaning: String::new(),
            is_private: choice.is_private,
            is_a_metric: false,
        };
        choices.values().flat_map(|choice| (1..=each).map(|back| field(choice, back))).collect()
    }

    /// The body of the function at the head of this file. `rankings` has each mode's keys.
    fn ranking(&self, rankings: Vec<Vec<Expr>>, numbers: &[(&ast::Field, Literal)], groups: &[&ast::Field]) -> Block {
        let (leaders, seat) = (self.name("the leaders"), self.name("each seat"));
        let mut lines = vec![self.declare(&leaders, read(&self.list))];
        for (mode, keys) in (1..).zip(rankings) {
            let narrowing = keys.into_iter().map(|key| self.when(None, self.keep_the_best(&leaders, &seat, key)));
            let is_this_mode = compare(Comparison::Equal, read(&self.name(MODE)), self.number(mode));
            lines.push(self.when(Some(is_this_mode), narrowing.collect()));
        }
        let is_shared = compare(Comparison::Greater, len(&leaders), self.number(1));
        lines.push(self.assign(&internal(TIE), None, is_shared.clone()));
        lines.push(self.assign(&internal(COUNT), Some(Arithmetic::Add), len(&self.list)));

        let share_of = |seat: Expr| {
            let whole = self.literal(Literal::Fraction(crate::fraction::ONE));
            let share = binary(Binary::Arithmetic(Arithmetic::Divide), whole, len(&leaders));
            let arguments = vec![binary(Binary::In, seat, read(&leaders)), share, self.literal(Literal::Fraction(0))];
            call(Builtin::If, arguments, self.list.span)
        };
        for number in 1..=SEATS {
            let seat = || index(&self.list, self.number(number));
            let say = |text: &str| {
                self.line(StatementKind::Say { pieces: vec![format!("Seat {number} {text}.")], values: Vec::new() })
            };
            let branches = vec![(is_shared.clone(), block(vec![say("shares the win")]))];
            let told = self.line(StatementKind::If { branches, otherwise: Some(block(vec![say("wins")])) });
            let mut own = vec![
                self.assign(&format!("{WIN}.{number}"), Some(Arithmetic::Add), share_of(seat())),
                self.when(Some(binary(Binary::In, seat(), read(&leaders))), vec![told]),
            ];
            for (ast::Field { name, .. }, start) in numbers {
                // Adding keeps a metric out of the solver's positions, but a rate cannot be added to.
                let operator = (!matches!(start, Literal::Truth(_))).then_some(Arithmetic::Add);
                own.push(self.assign(&format!("{}.{number}", name.text), operator, field_of(seat(), name)));
            }
            lines.push(self.when(Some(compare(Comparison::AtLeast, len(&self.list), self.number(number))), own));
        }
        for field in groups {
            let (name, key) =
                (Name { text: grouped_wins(field), span: field.name.span }, field.name.text.replace('_', " "));
            let (title, keys) =
                (format!("A seat's share of the wins, by its {key}"), vec![field_of(read(&seat), &field.name)]);
            let value = share_of(read(&seat));
            let track = Track { name, title, value, adds_up: false, keys, against: None, chart: None, index: 0 };
            let (variable, body) = (seat.clone(), block(vec![self.line(StatementKind::Track(track.into()))]));
            lines.push(self.line(StatementKind::For { variable, source: read(&self.list), is_together: false, body }));
        }
        block(lines)
    }

    /// Narrows `leaders` to those for whom `key` is highest. Each one's key is worked out once, as it may roll.
    fn keep_the_best(&self, leaders: &Name, seat: &Name, mut key: Expr) -> Vec<Statement> {
        let [keys, best, place] =
            ["the keys", "the best", "the place"].map(|it| Name { span: key.span, ..self.name(it) });
        self.read_fields_from(seat, &mut key);
        let each = |variable: &Name, source: Expr, test: Option<Expr>, value: Expr| {
            let (variable, source, test, value) = (variable.clone(), source.into(), test.map(Box::new), value.into());
            Expr::new(ExprKind::Comprehension { variable, source, test, value }, keys.span)
        };
        let is_best = compare(Comparison::Equal, index(&keys, read(&place)), read(&best));
        let places = binary(Binary::Range, self.number(1), len(leaders));
        vec![
            self.declare(&keys, each(seat, read(leaders), None, key)),
            self.declare(&best, call(Builtin::Max, vec![read(&keys)], keys.span)),
            self.assign(&leaders.text, None, each(&place, places, Some(is_best), index(leaders, read(&place)))),
        ]
    }

    /// In a key of `rank by`, the name of a field means that of `seat`, and `me` means the seat itself.
    fn read_fields_from(&self, seat: &Name, key: &mut Expr) {
        let (span, seat_here) = (key.span, read(&Name { span: key.span, ..seat.clone() }));
        if let ExprKind::Name(text) = &key.kind {
            if self.fields.iter().any(|it| it.name.text == *text) {
                *key = field_of(seat_here, &Name { text: text.clone(), span });
            } else if text == "me" && self.typed.globals.iter().all(|it| it.name.text != "me") {
                *key = seat_here;
            }
            return;
        }
        key.kind.operands_mut().into_iter().for_each(|operand| self.read_fields_from(seat, operand));
    }

    fn name(&self, text: &str) -> Name {
        Name { text: text.to_owned(), span: self.list.span }
    }

    fn literal(&self, literal: Literal) -> Expr {
        Expr::literal(literal, self.list.span)
    }

    fn number(&self, number: usize) -> Expr {
        self.literal(Literal::Number(number as i64))
    }

    fn line(&self, kind: StatementKind) -> Statement {
        Statement { kind, span: self.list.span }
    }

    fn declare(&self, name: &Name, value: Expr) -> Statement {
        self.line(StatementKind::Let { name: name.clone(), is_hidden: false, value })
    }

    fn assign(&self, name: &str, operator: Option<Arithmetic>, value: Expr) -> Statement {
        self.line(StatementKind::Assign { target: read(&self.name(name)), operator, value })
    }

    /// Without a test, it is only a block of its own.
    fn when(&self, test: Option<Expr>, body: Vec<Statement>) -> Statement {
        self.line(match test {
            Some(test) => StatementKind::If { branches: vec![(test, block(body))], otherwise: None },
            None => StatementKind::If { branches: Vec::new(), otherwise: Some(block(body)) },
        })
    }
}

/// The name by which the generated rules know a figure, so that the designer's own may use the plain one.
fn internal(figure: &str) -> String {
    format!("the {figure}")
}

fn grouped_wins(field: &ast::Field) -> String {
    format!("{WIN}_by_{}", field.name.text)
}

fn field_of(owner: Expr, name: &Name) -> Expr {
    Expr::new(ExprKind::Field { owner: owner.into(), name: name.clone() }, name.span)
}
