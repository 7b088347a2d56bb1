//! The error for a type mismatch: the two types in a designer's words, and advice on how to get from one to the other.

use super::{Inference, Stuck};
use crate::language::limits::NESTING;
use crate::language::program::Program;
use crate::language::source::Span;
use crate::language::table;
use crate::language::tree::Expr;
use crate::language::types::{Clash, Type, TypeId, Types};
use crate::text;

impl Types {
    /// A type in words, such as "a list of numbers". `program` has the names of the records and the tables.
    pub fn describe(&self, id: TypeId, program: &Program) -> String {
        let noun = |(depth, kind): (usize, Type)| {
            let (one, many) = match kind {
                Type::Unknown | Type::Nothing => ("something".into(), "things".into()),
                Type::Number => ("a number".into(), "numbers".into()),
                Type::Truth => ("true or false".into(), "true or false".into()),
                Type::Chance => ("a chance".into(), "chances".into()),
                Type::Fraction => ("a fraction".into(), "fractions".into()),
                Type::Dice => ("a set of unrolled dice".into(), "sets of unrolled dice".into()),
                Type::Word => ("a word".into(), "words".into()),
                Type::List(_) => ("a list".into(), "lists".into()),
                Type::Deck(_) => ("a deck".into(), "decks".into()),
                Type::Record(record) => {
                    let name = &program.records[record].name.text;
                    (format!("a `{name}`"), format!("`{name}` records"))
                }
                Type::Row(table) => {
                    let name = &program.tables[table].name.text;
                    (format!("a row of `{name}`"), format!("rows of `{name}`"))
                }
            };
            if depth == 0 { one } else { many }
        };
        let layers = self.layers(id).map(|layer| self.get(layer)).enumerate();
        layers.filter(|&(depth, kind)| depth == 0 || kind != Type::Unknown).map(noun).collect::<Vec<_>>().join(" of ")
    }
}

impl Inference<'_> {
    pub(super) fn describe(&self, id: TypeId) -> String {
        self.types.describe(id, self.program)
    }

    /// The error for an expression that should have had the `wanted` type.
    pub(super) fn expected(&mut self, expr: &Expr, wanted: Type) -> Stuck {
        let wanted = self.types.add(wanted);
        self.mismatch(Clash::Differ, self.id(expr), wanted, expr.span, "here")
    }

    pub(super) fn mismatch(&self, clash: Clash, value: TypeId, wanted: TypeId, span: Span, context: &str) -> Stuck {
        if let Clash::TooDeep = clash {
            return span
                .error(format!("this list would hold itself, or nest deeper than the limit of {NESTING}"))
                .into();
        }
        let kinds = [value, wanted].map(|id| self.types.layers(id).last().map(|item| self.types.get(item)));
        let [what, needed] = [value, wanted].map(|id| match kinds.contains(&Some(Type::Fraction)) {
            true => self.describe(id).replace("number", "whole number"),
            false => self.describe(id),
        });
        let error = span.error(format!("this is {what}, but {needed} is needed {context}"));
        let text = self.program.sources.quote(span);
        Stuck::Error(match (self.types.get(value), self.types.get(wanted)) {
            (Type::Number, Type::Dice) => error.help(format!("to keep dice unrolled, write `dice({text})`")),
            (Type::Dice, Type::Number) => error.help(format!(
                "to roll them now, write `roll({text})`; to keep them for later, the other must be dice too, as in `damage = dice(d4)`"
            )),
            (Type::Fraction, Type::Number | Type::Truth) => {
                let bare = text.strip_prefix('(').and_then(|it| it.strip_suffix(')')).filter(|it| !it.contains(')'));
                let bare = bare.unwrap_or(&text);
                let or_else = if context == "here" { "" } else { "; or, to hold fractions, start with one, as in `0.0`" };
                error.help(format!("write `round({bare})`, `floor({bare})` or `ceil({bare})`{or_else}"))
            }
            _ if kinds.contains(&Some(Type::Fraction)) && kinds.contains(&Some(Type::Number)) => {
                error.help("write the whole numbers with a point, as in `[1.0, 2.0]`")
            }
            (Type::Number, Type::Chance) => error.help("a chance is written with `%`, as in `25%` or `skill * 5%`"),
            (Type::Chance, Type::Number | Type::Truth) => {
                error.help("`chance(25%)` tries a chance; for a share of a number, write `gold * 0.25`")
            }
            (Type::Word, Type::Number | Type::Fraction) => {
                let general = "a word can be compared, and shown with `say`, but is no number";
                error.help(self.column_of_words(value).unwrap_or_else(|| general.to_owned()))
            }
            (Type::List(_), Type::Deck(_)) => error.help(format!("write `deck({text})`")),
            (Type::Deck(_), Type::List(_)) => {
                error.help(format!("for a deck's items as a list, write `[item for item in {text}]`"))
            }
            (Type::Row(_), Type::Word) => error.help(format!("for the row's name, write `{text}.name`")),
            (Type::Word, Type::Row(table)) => {
                error.help(format!("for the row, write `{}[{text}]`", self.program.tables[table].name.text))
            }
            (Type::Record(_), Type::Record(_)) => error
                .help("a variable or a list holds one kind of record; give one record a field that tells them apart"),
            _ => error,
        })
    }

    /// If these words come from a column with digits in it, says so, as that column may be meant to hold numbers.
    fn column_of_words(&self, words: TypeId) -> Option<String> {
        self.program.tables.iter().zip(&self.columns).find_map(|(table, columns)| {
            let at = columns.iter().position(|(it, _)| self.types.root(*it) == self.types.root(words))?;
            let has_a_digit = |cell: &&String| cell.contains(|letter: char| letter.is_ascii_digit());
            let cells = table.rows.iter().map(|row| &row.cells[at].text);
            let cell = cells.filter(has_a_digit).min_by_key(|cell| table::fraction(cell).is_some())?;
            Some(format!(
                "the column `{}` of `{}` holds words, such as `{}`; for numbers, leave out any unit or other text",
                table.columns[at].name,
                table.name.text,
                text::shorten(cell, 40)
            ))
        })
    }
}
