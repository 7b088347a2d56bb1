//! Turns parameter keys, such as `party.players`, into readable labels, such as "Players at the table".

use crate::params::covers;
use crate::results::{Parameter, Results};
use crate::text;

#[derive(Clone, Copy)]
pub struct Glossary<'a>(&'a Results);

impl<'a> Glossary<'a> {
    /// Pass the top-level results: sub-experiments do not list their parameters, so they must use their parent's
    /// glossary.
    pub fn of(results: &'a Results) -> Self {
        Self(results)
    }

    fn parameter(self, key: &str) -> Option<&'a Parameter> {
        self.0.with_parts().flat_map(|part| &part.parameters).find(|parameter| covers(&parameter.key, key))
    }

    /// The parameter's description, up to its first colon or semicolon.
    fn own(parameter: &Parameter) -> String {
        text::capitalize(parameter.meaning.split([':', ';']).next().unwrap_or_default())
    }

    pub fn meaning(self, key: &str) -> Option<String> {
        let meaning = Self::own(self.parameter(key)?);
        // A cell of a table is described by its row and its column.
        if let [_, .., row, column] = key[self.parameter(key)?.key.len()..].split('.').collect::<Vec<_>>()[..]
            && row.parse::<usize>().is_err()
        {
            return Some(format!("{}'s {}", text::title(row), column.replace('_', " ")));
        }
        (!meaning.is_empty()).then_some(meaning)
    }

    /// The key's meaning, if it can replace the key: it is brief, and is of the key itself and not of a parent table.
    pub fn short(self, key: &str) -> Option<String> {
        self.meaning(key).filter(|meaning| {
            self.parameter(key).is_some_and(|it| it.key == key || *meaning != Self::own(it))
                && meaning.chars().count() <= 40
        })
    }

    /// The meaning and then the key as plain text, for the title of an axis.
    pub fn title(self, key: &str) -> String {
        self.meaning(key).map_or_else(|| key.to_owned(), |meaning| format!("{} ({key})", text::shorten(&meaning, 60)))
    }

    /// A case's name for a legend: `party.players=2` is "Players at the table: 2". A designer's own name is kept.
    pub fn case(self, name: &str) -> String {
        let part = |part: &str| {
            let (key, value) = part.split_once('=')?;
            self.parameter(key)?;
            Some(format!("{}: {value}", self.short(key).unwrap_or_else(|| self.title(key))))
        };
        name.split(';').map(|it| part(it).unwrap_or_else(|| it.to_owned())).collect::<Vec<_>>().join("; ")
    }
}
