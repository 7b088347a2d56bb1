//! Turns documents and results into bytes: for a terminal, a browser, a forum or a spreadsheet.

pub mod brief;
pub mod chart;
pub mod csv;
pub mod html;
pub mod markdown;
pub mod terminal;

use std::io::{self, Write};

use crate::results::Results;

pub fn json(results: &Results, mut sink: impl Write) -> io::Result<()> {
    serde_json::to_writer(&mut sink, results)?;
    writeln!(sink)
}
