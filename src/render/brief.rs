//! A forum post: the gist of a document, its warnings, one picture, and a scenario to paste.

use indexmap::IndexSet;

use super::markdown::{self, escape, fenced, prose};
use crate::report::DiceSum;
use crate::report::document::{Block, Content, Document, Table};
use crate::results::{Command, Results};
use crate::text::{count, shorten};

/// What chat servers and many forums allow in one message, as they count it.
const LONGEST: usize = 1999;
/// The scenario may not crowd out everything else.
const LONGEST_RECIPE: usize = 1300;
/// The warnings may not crowd out the figures that they are about.
const LONGEST_WARNINGS: usize = 1000;
/// A scenario is given only if it leaves this much for the figures, beside the warnings.
const LEAST_GIST: usize = 250;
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
    let mut ending: Vec<String> = warnings(results, document).into_iter().chain(picture).collect();
    let room_beside =
        |ending: &[String]| LONGEST.saturating_sub([&title].into_iter().chain(ending).map(|it| length(it) + 2).sum());
    ending.push(recipe(results, room_beside(&ending).saturating_sub(LEAST_GIST).min(LONGEST_RECIPE)));

    let room = room_beside(&ending);
    let mut lines: Vec<String> = gist(results, document).into_iter().map(|line| line + "\n").collect();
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

/// Every warning that the terminal shows, or as many as fit and a count of the rest.
fn warnings(results: &Results, document: &Document) -> Vec<String> {
    let summary = document.sections.iter().filter(|section| section.is_summary).flat_map(|section| &section.blocks);
    fn text_of(block: &Block) -> Option<&String> {
        if let Block::Warning(text) = block { Some(text) } else { None }
    }
    let told_in_the_gist: Vec<_> = opening(document).filter_map(text_of).collect();
    let all: IndexSet<&String> = (document.lead.iter().filter_map(text_of))
        .chain(&results.warnings)
        .chain(summary.filter_map(text_of).filter(|text| !told_in_the_gist.contains(text)))
        .chain(&results.cautions)
        .collect();
    let (mut notes, mut used) = (Vec::new(), 0);
    for warning in &all {
        let note = markdown::block(&Block::Warning(shorten(warning, 400)), document, false);
        used += length(&note) + 2;
        notes.extend((used <= LONGEST_WARNINGS).then_some(note));
    }
    let rest = all.len() - notes.len();
    notes.extend((rest > 0).then(|| format!("> **Note:** The full report has {}.", count(rest, "more warning"))));
    notes
}

/// All of it or none, since a part would give other figures.
fn recipe(results: &Results, longest: usize) -> String {
    let outcome = DiceSum::outcome(results);
    if results.command == Command::Dice {
        let recipe = format!("To {outcome}, type:\n{}", fenced("sh", &results.reproduce));
        let too_long = "The expressions are too long for a post; `report.html` has them.";
        return if length(&recipe) <= longest { recipe } else { too_long.to_owned() };
    }
    let Some(DiceSum { files, command }) = DiceSum::of(results) else {
        return format!("To {outcome}, you need the scenario files that were played.");
    };
    let save = |(name, text): (&String, &&str)| format!("save this as `{name}`:\n{}\n", fenced("toml", text));
    let steps: Vec<_> = files.iter().map(save).collect();
    let recipe = format!("To {outcome}, {}and type:\n{}", steps.join("then "), fenced("sh", &command));
    if length(&recipe) <= longest {
        return recipe;
    }
    format!(
        "The scenario is too long for a post. To {outcome}, ask for `results.json` and type `tabletune {} results.json`.",
        results.command
    )
}

/// The blocks of the first summary that are told in their own places. A warning that opens the summary is its verdict,
/// and stays; a later one joins the other [`warnings`], so that a long table cannot push it out.
fn opening(document: &Document) -> impl Iterator<Item = &Block> {
    let summary = document.sections.iter().filter(|it| it.is_summary).take(1).flat_map(|section| &section.blocks);
    summary.enumerate().filter(|(place, block)| *place == 0 || !matches!(block, Block::Warning(_))).map(|(_, it)| it)
}

/// Lines in order of importance, each of which can be the last.
fn gist(results: &Results, document: &Document) -> Vec<String> {
    let lead = document.lead.iter().filter(|block| matches!(block, Block::Paragraph(_)));
    let lines = |block: &Block| match block {
        Block::Findings(findings) => findings.iter().map(|finding| format!("- {}", prose(&finding.text))).collect(),
        Block::Table(table) => rows(table, results),
        Block::Paragraph(_) | Block::Warning(_) => vec![format!("\n{}\n", markdown::block(block, document, false))],
        _ => Vec::new(),
    };
    lead.chain(opening(document)).flat_map(lines).collect()
}

/// As a list, since many forums have no tables. The metrics that were asked about come first, where they are not cut.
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

/// Two numbers side by side would read as one.
fn labelled(title: &str, cell: &str) -> String {
    format!("{title}{}{cell}", if title.ends_with(|c: char| c.is_ascii_digit()) { " → " } else { " " })
}
