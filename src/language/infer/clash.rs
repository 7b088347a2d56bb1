//! What to say when a value is not of the kind that is needed.

use super::{Halt, Inference};
use crate::language::limits::NESTING;
use crate::language::source::Span;
use crate::language::table;
use crate::language::types::{Clash, Type, TypeId};
use crate::text;

impl Inference<'_> {
    pub(super) fn clash(&self, clash: Clash, value: TypeId, wanted: TypeId, span: Span, place: &str) -> Halt {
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
        let complaint = span.error(format!("this is {what}, but {needed} is needed {place}"));
        let text = self.program.sources.quote(span);
        Halt::Wrong(match (self.types.get(value), self.types.get(wanted)) {
            (Type::Number, Type::Dice) => complaint.help(format!("to keep dice unrolled, write `dice({text})`")),
            (Type::Dice, Type::Number) => complaint.help(format!(
                "to roll them now, write `roll({text})`; to keep them for later, the other must be dice too, as in `damage = dice(d4)`"
            )),
            (Type::Fraction, Type::Number | Type::Truth) => {
                let bare = text.strip_prefix('(').and_then(|it| it.strip_suffix(')')).filter(|it| !it.contains(')'));
                let bare = bare.unwrap_or(&text);
                let or_else = if place == "here" { "" } else { "; or, to hold fractions, start with one, as in `0.0`" };
                complaint.help(format!("write `round({bare})`, `floor({bare})` or `ceil({bare})`{or_else}"))
            }
            _ if kinds.contains(&Some(Type::Fraction)) && kinds.contains(&Some(Type::Number)) => {
                complaint.help("write the whole numbers with a point, as in `[1.0, 2.0]`")
            }
            (Type::Number, Type::Chance) => complaint.help("a chance is written with `%`, as in `25%` or `skill * 5%`"),
            (Type::Chance, Type::Number | Type::Truth) => {
                complaint.help("`chance(25%)` tries a chance; for a share of a number, write `gold * 0.25`")
            }
            (Type::Word, Type::Number | Type::Fraction) => {
                let general = "a word can be compared, and shown with `say`, but is no number";
                complaint.help(self.column_of_words(value).unwrap_or_else(|| general.to_owned()))
            }
            (Type::List(_), Type::Deck(_)) => complaint.help(format!("write `deck({text})`")),
            (Type::Deck(_), Type::List(_)) => {
                complaint.help(format!("for a deck's items as a list, write `[item for item in {text}]`"))
            }
            (Type::Row(_), Type::Word) => complaint.help(format!("for the row's name, write `{text}.name`")),
            (Type::Word, Type::Row(table)) => {
                complaint.help(format!("for the row, write `{}[{text}]`", self.program.tables[table].name.text))
            }
            (Type::Record(_), Type::Record(_)) => complaint
                .help("a variable or a list holds one kind of record; give one record a field that tells them apart"),
            _ => complaint,
        })
    }

    /// Advice on the column that these words come from, if any, since it may be meant to hold numbers.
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
