//! A forum post: the gist of a document, one picture, and a scenario to paste.

use super::markdown::{self, escape, fenced, prose};
use crate::report::Recipe;
use crate::report::document::{Block, Content, Document, Table};
use crate::results::{Command, Results};
use crate::text::shorten;

/// What chat servers and many forums allow in one message, as they count it.
const LONGEST: usize = 1999;
/// The scenario may not crowd out everything else.
const LONGEST_RECIPE: usize = 1300;
const CUT: &str = "… and more, in the full report.\n";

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
    let ending: Vec<String> = picture.into_iter().chain([recipe(results)]).collect();

    let room = LONGEST.saturating_sub([&title].into_iter().chain(&ending).map(|part| length(part) + 2).sum());
    let mut lines: Vec<String> = gist(document).into_iter().map(|line| line + "\n").collect();
    if length(&lines.concat()) > room {
        let mut used = length(CUT);
        lines.retain(|line| {
            used += length(line);
            used <= room
        });
        lines.push(CUT.to_owned());
    }
    format!("{title}\n{}\n{}\n", lines.concat(), ending.join("\n\n"))
}

/// All of it or none, since a part would give other figures.
fn recipe(results: &Results) -> String {
    let outcome = Recipe::outcome(results);
    if results.command == Command::Dice {
        let recipe = format!("To {outcome}, type:\n{}", fenced("sh", &results.reproduce));
        let too_long = "The expressions are too long for a post; `report.html` has them.";
        return if length(&recipe) <= LONGEST_RECIPE { recipe } else { too_long.to_owned() };
    }
    let Some(Recipe { files, command }) = Recipe::of(results) else {
        return format!("To {outcome}, you need the scenario files that were played.");
    };
    let save = |(name, text): (&String, &&str)| format!("save this as `{name}`:\n{}\n", fenced("toml", text));
    let steps: Vec<_> = files.iter().map(save).collect();
    let recipe = format!("To {outcome}, {}and type:\n{}", steps.join("then "), fenced("sh", &command));
    if length(&recipe) <= LONGEST_RECIPE {
        return recipe;
    }
    format!(
        "The scenario is too long for a post. To {outcome}, ask for `results.json` and type `tabletune {} results.json`.",
        results.command
    )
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
        let rest =
            cells.iter().zip(&table.columns).skip(1).filter(|(cell, column)| {
                !cell.is_empty() && !matches!(column.content, Content::Meaning | Content::Bar)
            });
        let rest: Vec<_> = rest.map(|(cell, column)| labelled(&column.title, cell)).collect();
        Some(format!("- {}: {}", escape(cells.first()?), escape(&rest.join(", "))))
    };
    let names = table.columns.first().filter(|column| column.content == Content::Name && !column.title.is_empty());
    let heading = names.map(|column| format!("By {}:", escape(&column.title)));
    heading.into_iter().chain(table.rows.iter().filter_map(row)).collect()
}

/// Two numbers side by side would read as one.
fn labelled(title: &str, cell: &str) -> String {
    format!("{title}{}{cell}", if title.ends_with(|c: char| c.is_ascii_digit()) { " → " } else { " " })
}
