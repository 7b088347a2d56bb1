//! A forum post: the gist of a document, one picture, and a scenario to paste.

use super::markdown::{self, escape, fenced, prose};
use crate::report;
use crate::report::document::{Block, Content, Document, Table};
use crate::results::Results;
use crate::text::shorten;

/// What chat servers and many forums allow in one message, as they count it.
const LONGEST: usize = 1999;
/// The scenario may not crowd out everything else.
const LONGEST_SCENARIO: usize = 1100;

fn length(text: &str) -> usize {
    text.encode_utf16().count()
}

pub fn render(results: &Results, document: &Document) -> String {
    let title = format!("**{}**", escape(&shorten(&document.title, 80)));
    let chart = document.chart("variants").or_else(|| document.charts().next());
    let picture = chart.map(|chart| {
        let caption = escape(&shorten(&chart.title, 80));
        format!("![{caption}](plots/{}.png)\n*{caption}*", chart.name)
    });
    let scenario =
        [true, false].into_iter().map(|with_variants| fenced("toml", &report::scenario_file(results, with_variants)));
    let scenario = match scenario.into_iter().find(|toml| length(toml) <= LONGEST_SCENARIO) {
        Some(toml) => format!("To try it, save this as `try.toml` and type `tabletune run try.toml`:\n{toml}"),
        None => "The changes are too long for a post; report.md lists them.".to_owned(),
    };
    let ending: Vec<String> = picture.into_iter().chain([scenario]).collect();

    let mut room = LONGEST.saturating_sub([&title].into_iter().chain(&ending).map(|part| length(part) + 2).sum());
    let mut body = String::new();
    for line in gist(document) {
        let Some(left) = room.checked_sub(length(&line) + 1) else { break };
        (room, body) = (left, body + &line + "\n");
    }
    format!("{title}\n{body}\n{}\n", ending.join("\n\n"))
}

/// Lines in order of importance, each of which can be the last.
fn gist(document: &Document) -> Vec<String> {
    let lead = document.lead.iter().filter(|block| matches!(block, Block::Paragraph(_) | Block::Warning(_)));
    let summary =
        document.sections.iter().filter(|section| section.is_summary).take(1).flat_map(|section| &section.blocks);
    let lines = |block: &Block| match block {
        Block::Findings(findings) => findings.iter().map(|finding| format!("- {}", prose(&finding.text))).collect(),
        Block::Table(table) => rows(table),
        Block::Paragraph(_) | Block::Warning(_) => vec![format!("\n{}\n", markdown::block(block, document, false))],
        _ => Vec::new(),
    };
    lead.chain(summary).flat_map(lines).collect()
}

/// As a list, since many forums have no tables.
fn rows(table: &Table) -> Vec<String> {
    let row = |cells: &Vec<String>| {
        let rest = cells
            .iter()
            .zip(&table.columns)
            .skip(1)
            .filter(|(cell, column)| !cell.is_empty() && column.content != Content::Meaning);
        let rest: Vec<_> = rest.map(|(cell, column)| format!("{} {cell}", column.title)).collect();
        Some(format!("- {}: {}", escape(cells.first()?), escape(&rest.join(", "))))
    };
    table.rows.iter().filter_map(row).collect()
}
