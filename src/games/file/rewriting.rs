//! Writes new values into copies of the files that hold a game's tables. All else in a copy is as the designer wrote it.

use std::cmp::Reverse;

use indexmap::IndexMap;

use super::GameFile;
use crate::encoding::{Form, TextFile};
use crate::fraction;
use crate::language::link::key_of;
use crate::language::source::Span;
use crate::model::CellChange;

impl GameFile {
    /// `None` if one of the cells is not written in any file, as at the end of a row that stops short.
    pub(super) fn with_cells(&self, changes: &[CellChange]) -> Option<Vec<TextFile>> {
        let mut edits = changes.iter().map(|change| self.edit(change)).collect::<Option<Vec<_>>>()?;
        edits.sort_by_key(|(span, _)| (span.file, Reverse(span.start)));
        let mut copies = IndexMap::new();
        for (span, value) in edits {
            let source = &self.program.sources.files()[span.file as usize];
            let copy = copies.entry(span.file).or_insert_with(|| TextFile {
                name: source.name().rsplit(['/', '\\']).next().unwrap_or_default().to_owned(),
                text: source.text().to_owned(),
                form: self
                    .forms
                    .get(source.name())
                    .copied()
                    .unwrap_or_else(|| Form::that_suits(source.name(), source.text())),
            });
            // In a table that is written in the rules, the next `|` stays where it is if there is room.
            let after = copy.text[span.end as usize..].trim_start_matches(' ');
            match copy.text.len() - after.len() {
                end if after.starts_with('|') && end > span.end as usize => {
                    let width = copy.text[span.start as usize..end].chars().count() - 1;
                    copy.text.replace_range(span.start as usize..end, &format!("{value:width$} "));
                }
                _ => copy.text.replace_range(span.range(), &value),
            }
        }
        Some(copies.into_values().collect())
    }

    /// Where a cell is written, and its new value in the same style as its old one.
    fn edit(&self, change: &CellChange) -> Option<(Span, String)> {
        let table = self.program.tables.iter().find(|table| key_of(&table.name.text) == change.table)?;
        let row = table.rows.get(change.row)?;
        let cell = Some(&row.cells[table.column(&change.column)?]).filter(|cell| cell.span != row.span)?;
        let value = fraction::from_float(change.value).ok()?;
        let value = if cell.text.ends_with('%') {
            format!("{}%", fraction::show(value.checked_mul(100)?))
        } else {
            fraction::show(value)
        };
        let mark = cell.text.chars().find(|it| ".,".contains(*it)).unwrap_or(row.decimal_mark);
        Some((cell.span, value.replace('.', &mark.to_string())))
    }
}
