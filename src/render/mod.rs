//! The output formats: terminal text, HTML, Markdown, a forum post, SVG charts, CSV and JSON.

pub mod brief;
pub mod chart;
pub mod csv;
pub mod html;
pub mod markdown;
#[cfg(not(target_family = "wasm"))]
pub mod terminal;

use std::io::{self, Write};

use crate::results::Results;

/// Writes the results as one line of JSON, which is the content of `results.json`.
pub fn json(results: &Results, mut sink: impl Write) -> io::Result<()> {
    serde_json::to_writer(&mut sink, results)?;
    writeln!(sink)
}
