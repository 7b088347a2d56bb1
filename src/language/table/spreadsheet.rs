//! Reads a CSV file as spreadsheets save it. Detects the separator and the header row, and refuses common accidents: an
//! unclosed quote, a row that is too long, and a last row of totals.

use std::collections::HashMap;
use std::ops::Range;

use super::cell::{Holds, fraction, is_nothing};
use super::{NAME, Row, holds_results, key};
use crate::language::source::{Checked, Span};
use crate::language::tree::Name;
use crate::text;

/// Returns the header row and the rows under it, without any title above them. `whole` is the span of `text`.
pub fn rows(text: &str, whole: Span) -> Checked<Vec<Row>> {
    let rows = rows_under(text, whole, &|_| false)?;
    check_for_totals(&rows).map(|()| rows)
}

/// The same, where some headings are known, and with no check for totals. The header row is the first of the top ten that
/// has one of those headings.
pub fn rows_under(text: &str, whole: Span, is_a_heading: &dyn Fn(&str) -> bool) -> Checked<Vec<Row>> {
    let (_, mut rows) = best_reading(text, whole);
    check_quotes(&rows, text)?;
    let known = rows.iter().take(10).position(|row| row.cells.iter().take(200).any(|cell| is_a_heading(&cell.text)));
    rows.drain(..known.unwrap_or_else(|| header_row(&rows)));
    check_lengths(&rows).map(|()| rows)
}

/// The character between a file's cells.
pub fn separator(text: &str) -> u8 {
    best_reading(text, Span { file: 0, start: 0, end: text.len() as u32 }).0
}

fn best_reading(text: &str, whole: Span) -> (u8, Vec<Row>) {
    let readings = [b',', b';', b'\t', b'|'].map(|separator| (separator, read(text, whole, separator)));
    readings.into_iter().rev().max_by_key(|(_, rows)| separator_score(rows)).unwrap_or_default()
}

/// Parses the file with one candidate separator, and leaves out empty rows.
fn read(text: &str, whole: Span, separator: u8) -> Vec<Row> {
    let mut reader =
        csv::ReaderBuilder::new().delimiter(separator).has_headers(false).flexible(true).from_reader(text.as_bytes());
    let (mut rows, mut number) = (Vec::<Row>::new(), 0);
    for record in reader.records().flatten() {
        // The `csv` crate puts a record's position at the start of any empty lines before it.
        let from = record.position().map_or(0, |position| position.byte() as usize);
        let rest = text[from..].trim_start_matches('\n');
        let start = text.len() - rest.len();
        number += 1 + start - from;
        let span = whole.part(start..start + rest.find('\n').unwrap_or(rest.len()));
        let cell = |(cell, field): (&str, Range<usize>)| Name {
            text: cell.split_whitespace().collect::<Vec<_>>().join(" "),
            span: whole.part(start + field.start..start + field.end),
        };
        let cells: Vec<Name> = record.iter().zip(fields(rest, separator)).map(cell).collect();
        let filled = cells.iter().filter(|cell| !cell.text.is_empty()).count();
        let stands_apart = filled == 1 && rows.last().is_some_and(|above| above.number + 1 < number);
        let decimal_mark = if separator == b';' { ',' } else { '.' };
        rows.extend((filled > 0).then_some(Row { number, span, cells, decimal_mark, stands_apart }));
    }
    rows
}

/// Where each field of the record that begins `text` is, inside any quotes. The `csv` crate gives only their values.
fn fields(text: &str, separator: u8) -> impl Iterator<Item = Range<usize>> {
    let (bytes, mut start) = (text.as_bytes(), 0);
    std::iter::repeat_with(move || {
        let (is_quoted, mut quotes) = (bytes.get(start) == Some(&b'"'), 0);
        let mut is_closed = !is_quoted;
        let is_the_end = |&byte: &u8| {
            quotes += usize::from(byte == b'"');
            is_closed |= quotes % 2 == 0 && byte != b'"';
            is_closed && [separator, b'\n'].contains(&byte)
        };
        let end = bytes[start..].iter().position(is_the_end).map_or(bytes.len(), |length| start + length);
        let field =
            if is_quoted && end > start + 1 && bytes[end - 1] == b'"' { start + 1..end - 1 } else { start..end };
        start = bytes.len().min(end + 1);
        field
    })
}

/// Scores a candidate separator: the right one splits the most rows into the same number of cells. Returns that count
/// of rows, and then the number of cells to break ties.
fn separator_score(rows: &[Row]) -> (usize, usize) {
    let mut widths = HashMap::<usize, usize>::new();
    rows.iter().filter(|row| row.cells.len() > 1).for_each(|row| *widths.entry(row.cells.len()).or_default() += 1);
    let even = widths.into_iter().map(|(width, rows)| (rows, width)).max().unwrap_or_default();
    if even.0 * 2 >= rows.len().min(6) { even } else { (0, 0) }
}

/// Refuses a quote that is never closed, which would take all the later rows into one cell.
fn check_quotes(rows: &[Row], text: &str) -> Checked<()> {
    let starts = rows.iter().map(|row| row.span.start as usize);
    for (row, end) in rows.iter().zip(starts.skip(1).chain([text.len()])) {
        let written = &text[row.span.start as usize..end];
        let lines = written.lines().filter(|line| line.contains(char::is_alphanumeric)).count();
        if lines > 1 && written.matches('"').count() % 2 == 1 {
            let diagnostic = row.span.error(format!("row {} has a quote that is never closed", row.number));
            return Err(diagnostic.help("close it, or remove it; within a quoted cell, a quote is written twice"));
        }
    }
    Ok(())
}

/// Returns the index of the header row. That is a row among the first five with a cell `name`, or else the first row
/// that fills every commonly filled column. If that full row does not look like headings, an earlier row with some
/// blanks may be taken instead.
fn header_row(rows: &[Row]) -> usize {
    let names_the_rows = |row: &Row| row.cells.iter().any(|cell| key(&cell.text) == NAME);
    if let Some(named) = rows.iter().take(5).position(names_the_rows) {
        return named;
    }
    let widest = rows.iter().map(|row| row.cells.len()).max().unwrap_or(0);
    let is_main = |&column: &usize| 2 * rows.iter().filter(|row| row.is_filled(column)).count() >= rows.len().min(8);
    let main: Vec<usize> = (0..widest.min(1000)).filter(is_main).collect();
    let filled = |row: &Row| main.iter().filter(|&&column| row.is_filled(column)).count();
    let Some(full) = rows.iter().position(|row| filled(row) == main.len()) else { return 0 };
    // A title stands in the first column, and alone.
    let could_head = |row: &Row| 2 * filled(row) >= main.len() && (filled(row) > 1 || !row.is_filled(main[0]));
    match evidence_in_first_row(&rows[full..]) {
        Evidence::OfHeadings => full,
        Evidence::None | Evidence::OfData => rows[..full].iter().position(could_head).unwrap_or(full),
    }
}

/// Evidence of whether a first row is headings or data, from comparing it with the rows under it. A later variant
/// outweighs an earlier one.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Evidence {
    None,
    OfData,
    OfHeadings,
}

/// The strongest evidence about `rows[0]` in any column.
fn evidence_in_first_row(rows: &[Row]) -> Evidence {
    let evidence = |(at, heading): (usize, &Name)| {
        evidence_in_column(
            &heading.text,
            &Vec::from_iter(rows[1..].iter().take(200).filter_map(|row| Some(row.cells.get(at)?.text.as_str()))),
        )
    };
    rows[0].cells.iter().take(200).enumerate().map(evidence).max().unwrap_or(Evidence::None)
}

/// The evidence from one column. For example, a word above numbers is a heading, and a number above numbers is data.
fn evidence_in_column(heading: &str, cells: &[&str]) -> Evidence {
    let is_a_range = |cell: &&str| super::results(cell).is_some();
    let holds = Holds::of(cells);
    if is_nothing(heading) || cells.iter().all(|cell| is_nothing(cell)) {
        Evidence::None
    } else if key(heading) == NAME || holds_results(&key(heading), heading, cells) {
        Evidence::OfHeadings
    } else if is_a_range(&heading) && cells.iter().all(is_a_range) {
        Evidence::OfData
    } else if matches!(holds, Holds::Words | Holds::Lists) {
        if cells.contains(&heading) { Evidence::OfData } else { Evidence::None }
    } else if holds.read(heading).is_some() || fraction(heading).is_some() {
        Evidence::OfData
    } else {
        Evidence::OfHeadings
    }
}

impl super::Table {
    /// Whether the row that was taken as the headings looks like a row of data.
    pub fn seems_headless(&self) -> bool {
        let evidence =
            self.columns.iter().enumerate().map(|(at, it)| evidence_in_column(&it.heading.text, &self.cells(at)));
        evidence.max() == Some(Evidence::OfData)
    }
}

/// Refuses a row that has more cells than there are headings.
fn check_lengths(rows: &[Row]) -> Checked<()> {
    let Some((headings, rows)) = rows.split_first() else { return Ok(()) };
    let length = |row: &Row| row.cells.iter().rposition(|cell| !cell.text.is_empty()).map_or(0, |last| last + 1);
    let Some(long) = rows.iter().find(|row| length(row) > headings.cells.len()) else { return Ok(()) };
    let cause = format!(
        "row {} is too long: it has {} cells, under {}",
        long.number,
        length(long),
        text::count(headings.cells.len(), "heading")
    );
    let help = "a cell probably holds the separator, as 1,000 does in a file with commas; put that cell in quotes, or write it without";
    Err(long.span.error(cause).help(help))
}

/// Refuses a last row that looks like the total of the others, as it would be played as an ordinary row.
fn check_for_totals(rows: &[Row]) -> Checked<()> {
    const TOTALS: [&str; 10] =
        ["total", "totals", "grand_total", "sum", "summe", "gesamt", "summa", "totale", "totaal", "suma"];
    let [_, above @ .., last] = rows else { return Ok(()) };
    let value = |row: &Row, at: usize| row.cells.get(at).and_then(|cell| fraction(&cell.text)).map(i128::from);
    let adds_up = |at: usize| {
        value(last, at)
            .is_some_and(|sum| sum != 0 && sum == above.iter().filter_map(|row| value(row, at)).sum::<i128>())
    };
    let mut words =
        last.cells.iter().filter(|cell| !is_nothing(&cell.text) && fraction(&cell.text).is_none()).peekable();
    let is_named_so = words.peek().is_some_and(|word| TOTALS.contains(&key(&word.text).as_str()));
    let is_unnamed =
        words.next().is_none() && !last.is_filled(0) && above.len() > 1 && above.iter().all(|row| row.is_filled(0));
    let has_a_number = (0..last.cells.len()).any(|at| value(last, at).is_some());
    if (is_named_so && has_a_number && words.next().is_none()) || (is_unnamed && (0..last.cells.len()).any(adds_up)) {
        let diagnostic = last.span.error(format!("row {} looks like the total of the rows above it", last.number));
        return Err(diagnostic.help("remove it from the file; if it is a row like the others, give it another name"));
    }
    Ok(())
}
