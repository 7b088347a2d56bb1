//! Renders a document as one self-contained HTML page, with inline CSS and SVG. It has no scripts, and makes no
//! requests.

use std::io;

use maud::{DOCTYPE, Markup, PreEscaped, html};

use super::chart::Width;
use crate::model::{Level, Story};
use crate::report::chart::Chart;
use crate::report::document::{Block, Content, Document, Table, spans};
use crate::text::{printable, printable_lines};

pub const STYLE: &str = include_str!("report.css");

struct Page<'a> {
    document: &'a Document,
    /// Whether charts are drawn, or only their numbers given.
    plots: bool,
}

pub fn render(document: &Document, plots: bool) -> io::Result<String> {
    let page = Page { document, plots };
    let markup = html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'; img-src data:";
                link rel="icon" href="data:,";
                title { (printable(&document.title)) }
                style { (PreEscaped(STYLE)) }
            }
            body {
                header { h1 { (printable(&document.title)) } (page.blocks(&document.lead)?) }
                nav aria-label="Contents" {
                    ol { @for section in &document.sections {
                        li { a href={ "#" (section.anchor()) } { (printable(&section.title)) } }
                    } }
                }
                main { @for section in &document.sections {
                    section id=(section.anchor()) { h2 { (printable(&section.title)) } (page.blocks(&section.blocks)?) }
                } }
            }
        }
    };
    Ok(markup.into_string() + "\n")
}

/// Renders some of a document's blocks, for embedding in another page that includes [`STYLE`].
pub fn fragment(document: &Document, blocks: &[Block]) -> io::Result<Markup> {
    Page { document, plots: true }.blocks(blocks)
}

impl Page<'_> {
    fn blocks(&self, blocks: &[Block]) -> io::Result<Markup> {
        Ok(html! { @for block in blocks { (self.block(block)?) "\n" } })
    }

    fn block(&self, block: &Block) -> io::Result<Markup> {
        Ok(match block {
            Block::Paragraph(text) => html! { p { (prose(text)) } },
            Block::Aside(text) => html! { p.aside { (prose(text)) } },
            Block::Warning(text) => html! { p.warning { (prose(text)) } },
            Block::Quote(text) => html! { blockquote { (printable_lines(text)) } },
            Block::Findings(findings) => html! {
                ol.findings { @for finding in findings {
                    li {
                        (prose(&finding.text))
                        @if let Some(chart) = self.document.chart(&finding.chart) {
                            " " a href={ "#chart-" (chart.name) } title=(printable(&chart.title)) { "See\u{a0}chart" }
                        }
                    }
                } }
            },
            Block::Table(content) => table(content),
            Block::Chart(chart) => self.figure(chart)?,
            Block::Story(content) => story(content),
            Block::Code(code) => html! { pre { code { (printable_lines(code)) } } },
            Block::Folded(title, blocks) => html! { details { summary { (printable(title)) } (self.blocks(blocks)?) } },
        })
    }

    /// Renders a chart with its data table. The chart is drawn at two widths and a CSS media query shows one, since a
    /// wide chart that is shrunk to fit a phone cannot be read.
    fn figure(&self, chart: &Chart) -> io::Result<Markup> {
        let picture = |width| chart.draw(width).svg().map(PreEscaped);
        Ok(html! {
            figure id={ "chart-" (chart.name) } {
                @if self.plots {
                    div role="img" aria-label=(printable(&chart.in_words())) {
                        div.wide { (picture(Width::Page)?) }
                        div.narrow { (picture(Width::Phone)?) }
                    }
                }
                @if let Some(numbers) = chart.numbers() {
                    details.numbers open[!self.plots] {
                        summary { @if self.plots { "The numbers in this chart" } @else { (printable(&chart.title)) } }
                        (table(&numbers))
                    }
                }
            }
        })
    }
}

/// Escapes text, and turns its `backticks` into `<code>` elements.
pub fn prose(text: &str) -> Markup {
    html! { @for (span, is_code) in spans(&printable(text)) { @if is_code { code { (span) } } @else { (span) } } }
}

pub fn table(table: &Table) -> Markup {
    let has_verdicts = table.columns.iter().any(|column| column.content == Content::Verdict);
    // The classes are those of report.css: `k` is monospaced, and `n` is right-aligned.
    let class = |content| match content {
        Content::Name | Content::Bar => Some("k"),
        Content::Number => Some("n"),
        Content::Prose | Content::Meaning | Content::Verdict => None,
    };
    let has_meanings = table.columns.last().is_some_and(|column| column.content == Content::Meaning);
    html! {
        div.table.explained[has_meanings] .verdicts[has_verdicts] { table {
            thead { tr { @for column in &table.columns { th class=[class(column.content)] { (printable(&column.title)) } } } }
            tbody { @for row in &table.rows {
                tr { @for (cell, column) in row.iter().zip(&table.columns) {
                    td class=[class(column.content)] data-title=[has_verdicts.then(|| printable(&column.title))] {
                        @if column.content == Content::Meaning { (prose(cell)) } @else { (printable(cell)) }
                    }
                } }
            } }
        } }
    }
}

fn story(story: &Story) -> Markup {
    html! {
        div.story { @for (level, line) in &story.lines {
            @match level {
                Level::Scene => h3 { (printable(line)) },
                Level::Step => p { (printable(line)) },
                Level::Detail => p.then { (printable(line)) },
            }
        } }
    }
}
