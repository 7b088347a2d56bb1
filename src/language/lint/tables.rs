//! Cells, rows and columns that may not be played as their writer expects.

use std::collections::{BTreeMap, HashSet};

use crate::language::program::Program;
use crate::language::source::Diagnostics;
use crate::language::table::{self, Column, Holds, NAME, ROLL, Row, Share};
use crate::language::tree::{Allowed, Builtin, Name, Node, Op};
use crate::text;

/// A cell that is nearly a word which the rules look for in its column, or nearly another of that column's cells, as
/// `MILL` and `Mill.` are nearly `Mill`, is another word.
pub fn doubt_spellings(program: &Program, doubts: &mut Diagnostics) {
    let narrow = |letter: char| {
        if ('！'..='～').contains(&letter) { char::from((letter as u32 - 0xfee0) as u8) } else { letter }
    };
    let gist = |word: &str| word.trim_end_matches('.').chars().map(narrow).collect::<String>().to_lowercase();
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
                *weights.entry(gist(word)).or_default().entry(word).or_default() += weight;
            }
            for (word, span) in &cells {
                let spellings = &weights[&gist(word)];
                let usual = spellings.iter().max_by_key(|(_, weight)| **weight);
                if let Some((usual, _)) =
                    usual.filter(|(usual, _)| *usual != word && spellings[word.as_str()] <= cells.len())
                {
                    let complaint = span.error(format!("\"{word}\" is not the same word as \"{usual}\""));
                    doubts.add(complaint.help("if it is meant to be, spell the two alike"));
                }
            }
        }
    }
}

/// What a table has that a designer may not expect to be played as it is.
pub fn doubt_tables(program: &Program, doubts: &mut Diagnostics) {
    for table in program.tables.iter().filter(|table| table.name.span.file == 0) {
        let is_a_number = |column: &&Column| {
            column.is_read && matches!(column.holds, Holds::Numbers | Holds::Fractions | Holds::Dice)
        };
        let has_numbers = table.columns.len() > 2 && table.columns[1..].iter().any(|it| is_a_number(&it));
        let is_bare = |row: &&Row| (1..row.cells.len()).all(|column| !row.is_filled(column));
        for row in table.rows.iter().filter(|_| has_numbers).filter(is_bare) {
            let complaint = row.span.error(format!(
                "row {} of `{}` has only its first cell, so it is played with 0 for each number",
                row.number, table.name.text
            ));
            doubts.add(complaint.help("if it is a note or a subheading, remove it; if not, fill in a 0"));
        }
        for (at, column) in table.columns.iter().enumerate() {
            let mut cells = table.rows.iter().map(|row| &row.cells[at]);
            if column.is_read
                && column.holds == Holds::Fractions
                && !table.is_a_share(at)
                && let Some(cell) = cells.find(|cell| table::is_rounded(&cell.text))
            {
                let held = crate::fraction::show(table::fraction(&cell.text).unwrap_or(0));
                let cause =
                    format!("`{}` is played as {held}, so a sum of them can just miss a whole number", cell.text);
                doubts.add(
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
            let complaint = heading
                .span
                .error(format!("these results are those of {dice}, but `pick` takes each as equally likely"));
            doubts.add(complaint.help(format!("to roll {dice} on them, head the column `{dice}`")));
        }
    }
}

/// `pick` does not go by copies, which is a surprise if nothing else does.
pub fn doubt_picks(program: &Program, doubts: &mut Diagnostics) {
    for (_, node) in program.nodes().filter(|(_, node)| node.op == Op::Builtin(Builtin::Pick) && node.span.file == 0) {
        if let [Node { op: Op::Table(at), .. }] = &node.parts[..]
            && let table = &program.tables[*at]
            && matches!(table.share_for(node), Ok(None))
            && let Some(column) = table.columns_for(table::COPIES).first().map(|&at| &table.columns[at])
            && !column.is_read
        {
            let cause = format!("`pick` takes every row alike, whatever the column `{}` says", column.heading.text);
            let help = format!(
                "to pick by it, write `pick({0}, weight = {1})`; for every row alike, `pick({0}, weight = 1)`",
                table.name.text, column.name
            );
            doubts.add(node.span.error(cause).help(help));
        }
    }
}

/// A slip in `extend table` or in a `param` makes a new column, row or word, which nothing then acts on.
pub fn doubt_extensions(program: &Program, doubts: &mut Diagnostics) {
    let written = program.routines.iter().flat_map(|routine| routine.body.all());
    let mut known: HashSet<String> =
        written.filter_map(|node| if let Op::Word(word) = &node.op { Some(word.clone()) } else { None }).collect();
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
            if let Some(meant) = text::really_near(word, &words).filter(|it| text::fold(it) != text::fold(word)) {
                let complaint = parameter.name.span.error(format!("nothing else in the rules names \"{word}\""));
                doubts.add(complaint.help(format!("did you mean \"{meant}\"?")));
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
                doubts.add(first.span.error(format!("the new column `{}` is never read", column.name)).help(help));
            }
            for cell in own {
                let theirs = Vec::from_iter(theirs.iter().map(|it| &it.text));
                if let Some(meant) = text::misspelling_of(&cell.text, &theirs).filter(|_| column.name == NAME) {
                    let complaint = cell.span.error(format!("`{}` is a new row of `{}`", cell.text, table.name.text));
                    doubts.add(complaint.help(format!("did you mean to change `{meant}`?")));
                }
                let list = column.holds.read(&cell.text).filter(|_| column.is_read && cell.text.starts_with('['));
                for word in list.iter().flat_map(|list| list.words()).filter(|word| !known.contains(*word)) {
                    let help = text::really_near(word, &words)
                        .map_or("add a rule for it".to_owned(), |it| format!("did you mean `{it}`?"));
                    doubts.add(cell.span.error(format!("nothing else in the rules names \"{word}\"")).help(help));
                }
            }
        }
    }
}
