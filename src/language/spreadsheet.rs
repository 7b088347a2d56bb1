//! The rows of a CSV file, as spreadsheets save them.

use std::collections::HashMap;

use super::source::Span;
use super::table::{NAME, Row, key};
use super::tree::Name;

/// From the headings on, without any title above them.
pub fn rows(text: &str, whole: Span) -> Vec<Row> {
    let readings = [b',', b';', b'\t', b'|'].map(|separator| read(text, whole, separator));
    let mut rows = readings.into_iter().rev().max_by_key(|rows| evenness(rows)).unwrap_or_default();
    rows.drain(..headings(&rows));
    rows
}

fn read(text: &str, whole: Span, separator: u8) -> Vec<Row> {
    let mut reader =
        csv::ReaderBuilder::new().delimiter(separator).has_headers(false).flexible(true).from_reader(text.as_bytes());
    let (mut rows, mut number) = (Vec::new(), 0);
    for record in reader.records().flatten() {
        // The reader counts the empty lines before a record as its start.
        let from = record.position().map_or(0, |position| position.byte() as usize);
        let rest = text[from..].trim_start_matches('\n');
        let start = text.len() - rest.len();
        number += 1 + start - from;
        let span = whole.part(start..start + rest.find('\n').unwrap_or(rest.len()));
        let (line, mut at) = (&text[span.range()], 0);
        let cell = |cell: &str| {
            let start = line[at..].find(cell).map_or(at, |offset| at + offset);
            let end = if line[start..].starts_with(cell) { start + cell.len() } else { start };
            at = line[end..].find(char::from(separator)).map_or(line.len(), |offset| end + offset + 1);
            Name { text: cell.split_whitespace().collect::<Vec<_>>().join(" "), span: span.part(start..end) }
        };
        let row = Row { number, span, cells: record.iter().map(cell).collect() };
        rows.extend((0..row.cells.len()).any(|column| row.is_filled(column)).then_some(row));
    }
    rows
}

/// The right separator cuts the most rows, the headings among them, into the same number of cells.
fn evenness(rows: &[Row]) -> (usize, usize) {
    let mut widths = HashMap::<usize, usize>::new();
    rows.iter().filter(|row| row.cells.len() > 1).for_each(|row| *widths.entry(row.cells.len()).or_default() += 1);
    let even = widths.into_iter().map(|(width, rows)| (rows, width)).max().unwrap_or_default();
    if even.0 * 2 >= rows.len().min(6) { even } else { (0, 0) }
}

/// The first row that has something in every column that most rows fill.
fn headings(rows: &[Row]) -> usize {
    let mut filled = HashMap::<usize, usize>::new();
    for row in rows {
        (0..row.cells.len())
            .filter(|&column| row.is_filled(column))
            .for_each(|column| *filled.entry(column).or_default() += 1);
    }
    let main: Vec<usize> =
        filled.into_iter().filter(|(_, filled)| filled * 2 >= rows.len().min(8)).map(|(column, _)| column).collect();
    let names_the_rows = |row: &Row| row.cells.iter().any(|cell| key(&cell.text) == NAME);
    let by_shape = || rows.iter().position(|row| main.iter().all(|&column| row.is_filled(column)));
    rows.iter().take(5).position(names_the_rows).or_else(by_shape).unwrap_or(0)
}
