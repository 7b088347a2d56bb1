//! Renders `brief.md`, a forum post of under 2,000 characters: a summary of the document, its warnings, one chart, and
//! the recipe for reproducing the results. Each part has a length budget, and the summary gets what is left.

use indexmap::IndexSet;

use super::markdown::{self, escape, fenced, prose};
use crate::report::Recipe;
use crate::report::document::{Block, Content, Document, Table};
use crate::results::{Command, Results};
use crate::text::{count, shorten};

/// The length that chat servers and many forums allow in one message, in UTF-16 code units.
const MAX_LENGTH: usize = 1999;
/// The budget for the recipe, so that it cannot crowd out everything else.
const MAX_RECIPE_LENGTH: usize = 1300;
/// The budget for the warnings, so that they cannot crowd out the figures.
const MAX_WARNINGS_LENGTH: usize = 1000;
/// The recipe is included only if it leaves at least this much room for the summary.
const MIN_BODY_LENGTH: usize = 250;
const TRUNCATION_NOTE: &str = "… and more, in the full report.\n";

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
    let mut ending: Vec<String> = warnings(results, document).into_iter().chain(picture).collect();
    let room_beside = |ending: &[String]| {
        MAX_LENGTH.saturating_sub([&title].into_iter().chain(ending).map(|it| length(it) + 2).sum())
    };
    ending.push(recipe(results, room_beside(&ending).saturating_sub(MIN_BODY_LENGTH).min(MAX_RECIPE_LENGTH)));

    let room = room_beside(&ending);
    let mut lines: Vec<String> = body(results, document).into_iter().map(|line| line + "\n").collect();
    if length(&lines.concat()) > room {
        let mut used = length(TRUNCATION_NOTE);
        lines.retain(|line| {
            used += length(line);
            used <= room
        });
        lines.push(TRUNCATION_NOTE.to_owned());
    }
    format!("{title}\n{}\n{}\n", lines.concat(), ending.join("\n\n"))
}

/// Every warning that the terminal shows, or as many as fit and a count of the rest.
fn warnings(results: &Results, document: &Document) -> Vec<String> {
    let summary = document.sections.iter().filter(|section| section.is_summary).flat_map(|section| &section.blocks);
    fn text_of(block: &Block) -> Option<&String> {
        if let Block::Warning(text) = block { Some(text) } else { None }
    }
    let already_in_body: Vec<_> = opening(document).filter_map(text_of).collect();
    let all: IndexSet<&String> = (document.lead.iter().filter_map(text_of))
        .chain(&results.warnings)
        .chain(summary.filter_map(text_of).filter(|text| !already_in_body.contains(text)))
        .chain(&results.cautions)
        .collect();
    let (mut notes, mut used) = (Vec::new(), 0);
    for warning in &all {
        let note = markdown::block(&Block::Warning(shorten(warning, 400)), document, false);
        used += length(&note) + 2;
        notes.extend((used <= MAX_WARNINGS_LENGTH).then_some(note));
    }
    let rest = all.len() - notes.len();
    notes.extend((rest > 0).then(|| format!("> **Note:** The full report has {}.", count(rest, "more warning"))));
    notes
}

/// The scenario files and the command that reproduce the results. A truncated recipe would give different figures, so
/// one that exceeds `max_length` is replaced by a pointer to where it can be found.
fn recipe(results: &Results, max_length: usize) -> String {
    let outcome = Recipe::outcome(results);
    if results.command == Command::Dice {
        let recipe = format!("To {outcome}, type:\n{}", fenced("sh", &results.reproduce));
        let too_long = "The expressions are too long for a post; `report.html` has them.";
        return if length(&recipe) <= max_length { recipe } else { too_long.to_owned() };
    }
    let Some(Recipe { files, command }) = Recipe::of(results) else {
        return format!("To {outcome}, you need the scenario files that were played.");
    };
    let save = |(name, text): (&String, &&str)| format!("save this as `{name}`:\n{}\n", fenced("toml", text));
    let steps: Vec<_> = files.iter().map(save).collect();
    let recipe = format!("To {outcome}, {}and type:\n{}", steps.join("then "), fenced("sh", &command));
    if length(&recipe) <= max_length {
        return recipe;
    }
    format!(
        "The scenario is too long for a post. To {outcome}, ask for `results.json` and type `tabletune {} results.json`.",
        results.command
    )
}

/// The blocks of the first summary section that make up the body of the post. A warning that opens the section is its
/// verdict, and stays. A later one joins the other [`warnings`], so that a long table cannot push it out.
fn opening(document: &Document) -> impl Iterator<Item = &Block> {
    let summary = document.sections.iter().filter(|it| it.is_summary).take(1).flat_map(|section| &section.blocks);
    summary.enumerate().filter(|(index, block)| *index == 0 || !matches!(block, Block::Warning(_))).map(|(_, it)| it)
}

/// The body of the post, as lines in order of importance. It can be truncated after any line.
fn body(results: &Results, document: &Document) -> Vec<String> {
    let lead = document.lead.iter().filter(|block| matches!(block, Block::Paragraph(_)));
    let lines = |block: &Block| match block {
        Block::Findings(findings) => findings.iter().map(|finding| format!("- {}", prose(&finding.text))).collect(),
        Block::Table(table) => rows(table, results),
        Block::Paragraph(_) | Block::Warning(_) => vec![format!("\n{}\n", markdown::block(block, document, false))],
        Block::Aside(_) | Block::Quote(_) | Block::Chart(_) | Block::Story(_) | Block::Code(_) | Block::Folded(..) => {
            Vec::new()
        }
    };
    lead.chain(opening(document)).flat_map(lines).collect()
}

/// Renders a table as a bulleted list, since many forums have no tables. For `run`, the featured metrics come first, so
/// that they survive truncation.
fn rows(table: &Table, results: &Results) -> Vec<String> {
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
    let mut in_order = Vec::from_iter(&table.rows);
    if results.command == Command::Run {
        in_order.sort_by_key(|cells| !results.featured().any(|metric| cells.first() == Some(&metric.name)));
    }
    heading.into_iter().chain(in_order.into_iter().filter_map(row)).collect()
}

/// Joins a column's title and a cell. A title that ends in a digit gets an arrow, or two numbers would read as one.
fn labelled(title: &str, cell: &str) -> String {
    format!("{title}{}{cell}", if title.ends_with(|c: char| c.is_ascii_digit()) { " → " } else { " " })
}
