//! Renders a document as GitHub-flavoured Markdown, for a repository or a forum.

use crate::model::Level;
use crate::report::document::{Block, Column, Content, Document, Table, spans};
use crate::text::{printable, printable_lines};

/// Renders the whole document. With `plots`, each chart is a link to its PNG; without, it is a table of its data.
pub fn render(document: &Document, plots: bool) -> String {
    let block = |block| self::block(block, document, plots);
    let mut parts = vec![format!("# {}", escape(&document.title))];
    parts.extend(document.lead.iter().map(block));
    for section in &document.sections {
        parts.push(format!("## {}", escape(&section.title)));
        parts.extend(section.blocks.iter().map(block));
    }
    parts.retain(|part| !part.is_empty());
    parts.join("\n\n") + "\n"
}

pub fn block(block: &Block, document: &Document, plots: bool) -> String {
    match block {
        Block::Paragraph(text) | Block::Aside(text) => prose(text),
        Block::Warning(text) => format!("> **Note:** {}", prose(text)),
        Block::Quote(text) => text.lines().map(|line| format!("> {}", escape(line))).collect::<Vec<_>>().join("\n"),
        Block::Findings(findings) => {
            let items = (1..).zip(findings).map(|(number, finding)| {
                let chart = document.chart(&finding.chart).filter(|_| plots);
                let link = chart.map_or_else(String::new, |chart| format!(" ([chart](plots/{}.png))", chart.name));
                format!("{number}. {}{link}", prose(&finding.text))
            });
            items.collect::<Vec<_>>().join("\n")
        }
        Block::Table(content) => table(content),
        Block::Chart(chart) if plots => format!("![{}](plots/{}.png)", escape(&chart.in_words()), chart.name),
        Block::Chart(chart) => chart
            .numbers()
            .map_or_else(String::new, |numbers| format!("**{}**\n\n{}", escape(&chart.title), table(&numbers))),
        Block::Story(story) => {
            let indent = |level| ["", "  ", "      "][level as usize];
            let line = |(level, line): &(Level, String)| format!("{}{line}", indent(*level));
            fenced("text", &story.lines.iter().map(line).collect::<Vec<_>>().join("\n"))
        }
        Block::Code(code) => fenced("", code),
        Block::Folded(title, blocks) => {
            let inner: Vec<_> = blocks.iter().map(|inner| self::block(inner, document, plots)).collect();
            let summary = maud::html! { summary { (printable(title)) } }.into_string();
            format!("<details>{summary}\n\n{}\n\n</details>", inner.join("\n\n"))
        }
    }
}

/// A fenced code block. The fence is longer than any run of backticks in the code.
pub fn fenced(language: &str, code: &str) -> String {
    let longest = code.split(|letter| letter != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat(3.max(longest + 1));
    format!("{fence}{language}\n{}\n{fence}", printable_lines(code))
}

/// Makes text one line, and escapes whatever Markdown would read as markup.
pub fn escape(text: &str) -> String {
    let letters: Vec<char> = printable(text).trim().chars().collect();
    let in_word =
        |at: usize| at > 0 && [at - 1, at + 1].iter().all(|&at| letters.get(at).is_some_and(|c| c.is_alphanumeric()));
    let opens_a_list = |at: usize| match letters[at] {
        '-' | '+' => at == 0 && !letters.get(1).is_some_and(char::is_ascii_digit),
        '.' | ')' => at > 0 && letters[..at].iter().all(char::is_ascii_digit) && letters.get(at + 1) == Some(&' '),
        _ => false,
    };
    let escaped = |(at, &letter): (usize, &char)| match letter {
        '<' => "&lt;".to_owned(),
        '&' if letters.get(at + 1) != Some(&' ') => "&amp;".to_owned(),
        _ if "\\`*[]>|#~$".contains(letter) || (letter == '_' && !in_word(at)) || opens_a_list(at) => {
            format!("\\{letter}")
        }
        _ => letter.to_string(),
    };
    letters.iter().enumerate().map(escaped).collect()
}

/// Escapes text, but keeps its `backticks` as inline code.
pub fn prose(text: &str) -> String {
    let span = |(span, is_code): (&str, bool)| {
        // Escaping trims, but the spaces beside code belong to the sentence.
        let space = |is_there: bool| if is_there { " " } else { "" };
        let inner = if is_code { code(span) } else { escape(span) };
        format!("{}{inner}{}", space(span.starts_with(' ')), space(span.ends_with(' ') && !inner.is_empty()))
    };
    spans(text).map(span).collect::<String>().trim().to_owned()
}

/// Inline code, or escaped text if it is blank or has a character that would end the code span or a table cell.
fn code(text: &str) -> String {
    if text.trim().is_empty() || text.contains(['`', '|']) { escape(text) } else { format!("`{}`", printable(text)) }
}

fn table(table: &Table) -> String {
    let row = |cells: Vec<String>| format!("| {} |", cells.join(" | "));
    let titles = table.columns.iter().map(|column| escape(&column.title)).collect();
    let rules =
        table.columns.iter().map(|column| if column.content == Content::Number { "--:" } else { "---" }.to_owned());
    let cell = |(cell, column): (&String, &Column)| match column.content {
        Content::Name => code(cell),
        Content::Meaning => prose(cell),
        Content::Number | Content::Prose | Content::Verdict | Content::Bar => escape(cell),
    };
    let rows = table.rows.iter().map(|cells| row(cells.iter().zip(&table.columns).map(cell).collect()));
    [row(titles), row(rules.collect())].into_iter().chain(rows).collect::<Vec<_>>().join("\n")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn markup_is_escaped_and_ordinary_text_is_left_readable() {
        assert_eq!(escape("1. *a* [b](c) <d> _e_ &lt; |"), r"1\. \*a\* \[b\](c) &lt;d\> \_e\_ &amp;lt; \|");
        assert_eq!(prose("D & B: `pile_extra` moves win_rate by -1.5."), "D & B: `pile_extra` moves win_rate by -1.5.");
        assert_eq!(fenced("", "a ```` b"), "`````\na ```` b\n`````");
    }
}
