//! Lints for cells, rows and columns that may not be played as their writer expects.

use std::collections::{BTreeMap, HashSet};

use crate::language::ast::{Allowed, Name};
use crate::language::builtins::Builtin;
use crate::language::program::Program;
use crate::language::source::Diagnostics;
use crate::language::table::{self, Column, Holds, NAME, ROLL, Row, Share};
use crate::text;

/// `MILL` and `Mill.` are not the same word as `Mill`. This warns of a cell that differs in such a way from another in its
/// column, or from a word that the rules look for there.
pub fn warn_of_near_spellings(program: &Program, warnings: &mut Diagnostics) {
    let from_full_width = |letter: char| {
        if ('！'..='～').contains(&letter) { char::from((letter as u32 - 0xfee0) as u8) } else { letter }
    };
    let normalised =
        |word: &str| word.trim_end_matches('.').chars().map(from_full_width).collect::<String>().to_lowercase();
    for table in &program.tables {
        for (at, column) in table.columns.iter().enumerate().filter(|(_, column)| column.is_read) {
            let values =
                table.rows.iter().filter_map(|row| Some((column.holds.read(&row.cells[at].text)?, row.cells[at].span)));
            let cells: Vec<_> = values
                .flat_map(|(value, span)| value.words().map(|word| (word.to_owned(), span)).collect::<Vec<_>>())
                .collect();
            let words = program.types.layers(column.type_id).last().and_then(|id| program.types.words(id));
            // The usual spelling is the one in the rules, or else the commonest.
            let mut weights = BTreeMap::<String, BTreeMap<&str, usize>>::new();
            let sought = words.iter().flat_map(|words| &words.sought).map(|word| (word, cells.len()));
            for (word, weight) in cells.iter().map(|(word, _)| (word, 1)).chain(sought) {
                *weights.entry(normalised(word)).or_default().entry(word).or_default() += weight;
            }
            for (word, span) in &cells {
                let spellings = &weights[&normalised(word)];
                let usual = spellings.iter().max_by_key(|(_, weight)| **weight);
                if let Some((usual, _)) =
                    usual.filter(|(usual, _)| *usual != word && spellings[word.as_str()] <= cells.len())
                {
                    let warning = span.error(format!("\"{word}\" is not the same word as \"{usual}\""));
                    warnings.add(warning.help("if it is meant to be, spell the two alike"));
                }
            }
        }
    }
}

/// Rows that look like notes, fractions that are rounded, and results that look like those of several dice.
pub fn warn_of_surprising_cells(program: &Program, warnings: &mut Diagnostics) {
    for table in program.tables.iter().filter(|table| table.name.span.file == 0) {
        let is_a_number = |column: &&Column| {
            column.is_read && matches!(column.holds, Holds::Numbers | Holds::Fractions | Holds::Dice)
        };
        let has_numbers = table.columns.len() > 2 && table.columns[1..].iter().any(|it| is_a_number(&it));
        let is_bare = |row: &&Row| (1..row.cells.len()).all(|column| !row.is_filled(column));
        for row in table.rows.iter().filter(|_| has_numbers).filter(is_bare) {
            let warning = row.span.error(format!(
                "row {} of `{}` has only its first cell, so it is played with 0 for each number",
                row.number, table.name.text
            ));
            warnings.add(warning.help("if it is a note or a subheading, remove it; if not, fill in a 0"));
        }
        for (at, column) in table.columns.iter().enumerate() {
            let mut cells = table.rows.iter().map(|row| &row.cells[at]);
            if column.is_read
                && column.holds == Holds::Fractions
                && !table.is_a_weighting(at)
                && let Some(cell) = cells.find(|cell| table::is_rounded(&cell.text))
            {
                let held = crate::fraction::show(table::fraction(&cell.text).unwrap_or(0));
                let cause =
                    format!("`{}` is played as {held}, so a sum of them can just miss a whole number", cell.text);
                warnings.add(
                    cell.span
                        .error(cause)
                        .help(format!("count this column in smaller units; or, if that is near enough, write {held}")),
                );
            }
        }
        let Some(column) =
            table.rolled_on.filter(|&at| table.shares.contains(&Share::Roll(at)) && table.columns[at].name == ROLL)
        else {
            continue;
        };
        let results = table.rows.iter().filter_map(|row| table::results(&row.cells[column].text));
        let ends = results.reduce(|all, more| (all.0.min(more.0), all.1.max(more.1)));
        if let Some((count @ 2..=4, highest)) = ends.filter(|(lowest, highest)| {
            [4, 6, 8, 10, 12, 20].iter().any(|sides| lowest.checked_mul(*sides) == Some(*highest))
        }) {
            let (dice, heading) = (format!("{count}d{}", highest / count), &table.columns[column].heading);
            let warning = heading
                .span
                .error(format!("these results are those of {dice}, but `pick` takes each as equally likely"));
            warnings.add(warning.help(format!("to roll {dice} on them, head the column `{dice}`")));
        }
    }
}

/// `pick` does not go by copies, which is a surprise if nothing else does.
pub fn warn_of_picks_that_ignore_copies(program: &Program, warnings: &mut Diagnostics) {
    for expr in program.exprs().filter(|expr| expr.span.file == 0) {
        if let Some(call) = expr.call_to(&[Builtin::Pick]).filter(|it| it.column.is_none() && it.share.is_none())
            && let Some(table) = call.first().as_table().map(|at| &program.tables[at])
            && let Some(column) = table.columns_for(table::COPIES).first().map(|&at| &table.columns[at])
            && !column.is_read
        {
            let cause = format!("`pick` takes every row alike, whatever the column `{}` says", column.heading.text);
            let help = format!(
                "to pick by it, write `pick({0}, weight = {1})`; for every row alike, `pick({0}, weight = 1)`",
                table.name.text, column.name
            );
            warnings.add(expr.span.error(cause).help(help));
        }
    }
}

/// A slip in `extend table` or in a `param` makes a new column, row or word, which nothing then acts on.
pub fn warn_of_slips_in_extensions(program: &Program, warnings: &mut Diagnostics) {
    let mut known: HashSet<String> = program.words_in_rules().map(str::to_owned).collect();
    for (table, row) in program.tables.iter().flat_map(|table| table.rows.iter().map(move |row| (table, row))) {
        let is_settled = |(cell, column): &(&Name, &Column)| {
            cell.span.file != 0 || !cell.text.starts_with('[') || column.name == NAME
        };
        let values =
            row.cells.iter().zip(&table.columns).filter(is_settled).filter_map(|(cell, it)| it.holds.read(&cell.text));
        values.for_each(|value| known.extend(value.words().map(str::to_owned)));
    }
    let mut words = Vec::from_iter(&known);
    words.sort();
    for parameter in program.parameters.iter().filter(|it| it.name.span.file == 0 && it.allowed == Allowed::Any) {
        for word in parameter.default.words().filter(|word| !known.contains(*word)) {
            if let Some(meant) = text::nearest_typo(word, &words).filter(|it| text::fold(it) != text::fold(word)) {
                let warning = parameter.name.span.error(format!("nothing else in the rules names \"{word}\""));
                warnings.add(warning.help(format!("did you mean \"{meant}\"?")));
            }
        }
    }
    for table in program.tables.iter().filter(|table| table.name.span.file != 0) {
        for (at, column) in table.columns.iter().enumerate() {
            let filled = table.rows.iter().map(|row| &row.cells[at]).filter(|cell| !cell.text.is_empty());
            let (own, theirs): (Vec<_>, Vec<_>) = filled.partition(|cell| cell.span.file == 0);
            if let Some(first) = own.first().filter(|_| theirs.is_empty() && !column.is_read) {
                let others: Vec<_> = table.columns.iter().map(|it| &it.name).filter(|it| **it != column.name).collect();
                let help = text::nearest(&column.name, &others)
                    .map_or("use it, or remove it".to_owned(), |it| format!("did you mean `{it}`?"));
                warnings.add(first.span.error(format!("the new column `{}` is never read", column.name)).help(help));
            }
            for cell in own {
                let theirs = Vec::from_iter(theirs.iter().map(|it| &it.text));
                if let Some(meant) = text::misspelling_of(&cell.text, &theirs).filter(|_| column.name == NAME) {
                    let warning = cell.span.error(format!("`{}` is a new row of `{}`", cell.text, table.name.text));
                    warnings.add(warning.help(format!("did you mean to change `{meant}`?")));
                }
                let list = column.holds.read(&cell.text).filter(|_| column.is_read && cell.text.starts_with('['));
                for word in list.iter().flat_map(|list| list.words()).filter(|word| !known.contains(*word)) {
                    let help = text::nearest_typo(word, &words)
                        .map_or("add a rule for it".to_owned(), |it| format!("did you mean `{it}`?"));
                    warnings.add(cell.span.error(format!("nothing else in the rules names \"{word}\"")).help(help));
                }
            }
        }
    }
}
