//! Renders a document's summary sections as wrapped terminal text. It always has ANSI styles, which the output stream
//! strips if the terminal does not support them.

use anstyle::{AnsiColor, Style};
use comfy_table::{CellAlignment, ColumnConstraint, ContentArrangement, Width};

use crate::model::{Level, Story};
use crate::report::document::{Block, Content, Document, Finding, Table};
use crate::text::printable;

const BOLD: Style = Style::new().bold();
const FAINT: Style = Style::new().dimmed();
const WARNING: Style = AnsiColor::Yellow.on_default();

pub fn render(document: &Document, width: usize) -> String {
    let block = |block| self::block(block, width);
    let mut head = vec![styled(BOLD, &wrap(&document.title, width, ""))];
    head.extend(document.lead.iter().filter_map(block));
    let mut parts = vec![head.join("\n")];
    let shown: Vec<_> = document.sections.iter().filter(|section| section.is_summary).collect();
    for section in &shown {
        parts.extend((shown.len() > 1).then(|| styled(BOLD, &wrap(&section.title, width, ""))));
        parts.extend(section.blocks.iter().filter_map(block));
    }
    parts.join("\n\n") + "\n"
}

/// Renders one block. `None` for charts and collapsed blocks, which only written reports show.
fn block(block: &Block, width: usize) -> Option<String> {
    Some(match block {
        Block::Paragraph(text) | Block::Quote(text) => wrap(text, width, ""),
        Block::Aside(text) => styled(FAINT, &wrap(text, width, "")),
        Block::Warning(text) => styled(WARNING, &wrap(text, width, "")),
        Block::Findings(findings) => {
            let item = |(number, finding): (usize, &Finding)| {
                wrap(&finding.text, width, "     ").replacen("     ", &format!("{number:3}. "), 1)
            };
            (1..).zip(findings).map(item).collect::<Vec<_>>().join("\n")
        }
        Block::Table(content) => table(content, width),
        Block::Story(content) => story(content, width),
        Block::Code(code) => code.lines().map(|line| format!("  {}", printable(line))).collect::<Vec<_>>().join("\n"),
        Block::Chart(_) | Block::Folded(..) => return None,
    })
}

fn table(content: &Table, width: usize) -> String {
    let mut table = comfy_table::Table::new();
    table
        .load_style(comfy_table::presets::NOTHING)
        .set_content_arrangement(ContentArrangement::Dynamic)
        .set_width(width as u16);
    table.add_row(content.columns.iter().map(|column| printable(&column.title)));
    table.add_rows(content.rows.iter().map(|row| row.iter().map(|cell| printable(cell))));
    for (column, described) in table.column_iter_mut().zip(&content.columns) {
        column.set_padding((2, 0));
        column.set_cell_alignment(if described.content == Content::Number {
            CellAlignment::Right
        } else {
            CellAlignment::Left
        });
        column.set_constraint(match described.content {
            Content::Prose | Content::Meaning | Content::Verdict => ColumnConstraint::LowerBoundary(Width::Fixed(12)),
            Content::Name | Content::Number | Content::Bar => ColumnConstraint::ContentWidth,
        });
    }
    let text = table.trim_fmt();
    let (header, rows) = text.split_once('\n').unwrap_or((&text, ""));
    format!("{}\n{rows}", styled(FAINT, header))
}

fn story(story: &Story, width: usize) -> String {
    let line = |(level, text): &(Level, String)| match level {
        Level::Scene => format!("\n{}", styled(BOLD, &wrap(text, width, ""))),
        Level::Step => wrap(text, width, "  "),
        Level::Detail => wrap(text, width, "      "),
    };
    story.lines.iter().map(line).collect::<Vec<_>>().join("\n").trim_start_matches('\n').to_owned()
}

fn wrap(text: &str, width: usize, indent: &str) -> String {
    let options = textwrap::Options::new(width).initial_indent(indent).subsequent_indent(indent);
    textwrap::fill(&printable(text), options.break_words(false).word_splitter(textwrap::WordSplitter::NoHyphenation))
}

fn styled(style: Style, text: &str) -> String {
    format!("{style}{text}{style:#}")
}
