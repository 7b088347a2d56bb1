//! The document model: a report as sections of blocks (paragraphs, tables, charts), independent of any output format.
//! All its strings are plain text, which each renderer escapes in its own way.

use super::chart::Chart;
use crate::model::Story;
use crate::system::FileNames;

#[derive(Default)]
pub struct Document {
    pub title: String,
    /// The blocks between the title and the first section.
    pub lead: Vec<Block>,
    pub sections: Vec<Section>,
}

pub struct Section {
    pub title: String,
    /// Whether the terminal shows this section. Written reports show every section.
    pub is_summary: bool,
    pub blocks: Vec<Block>,
}

/// A block-level element. In a paragraph, an aside or a warning, `backticks` mark inline code.
pub enum Block {
    Paragraph(String),
    /// Small print.
    Aside(String),
    Warning(String),
    /// The designer's own words, shown verbatim.
    Quote(String),
    Findings(Vec<Finding>),
    Table(Table),
    Chart(Box<Chart>),
    /// The narration of a replayed trial.
    Story(Story),
    Code(String),
    /// A title, and blocks that are collapsed under it, like HTML's `<details>`.
    Folded(String, Vec<Block>),
}

/// A conclusion in a sentence or two, and the name of the chart that supports it.
pub struct Finding {
    pub text: String,
    pub chart: String,
}

pub struct Table {
    pub columns: Vec<Column>,
    pub rows: Vec<Vec<String>>,
}

pub struct Column {
    pub title: String,
    pub content: Content,
}

/// What a column holds, which decides its font, alignment and wrapping.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Content {
    /// An identifier, such as a key or a metric. It is shown as code.
    Name,
    Number,
    Prose,
    /// Prose that explains the rest of its row, in which `backticks` mark inline code.
    Meaning,
    /// The row's conclusion in a few words, such as "higher".
    Verdict,
    /// A bar drawn in block characters, such as `███▌`.
    Bar,
}

impl Document {
    pub fn chart(&self, name: &str) -> Option<&Chart> {
        self.charts().find(|chart| chart.name == name)
    }

    pub fn new(title: impl Into<String>) -> Self {
        Self { title: title.into(), ..Self::default() }
    }

    /// Adds a section for both the terminal and the written report, unless it is empty.
    pub fn summary(&mut self, title: impl Into<String>, blocks: impl IntoIterator<Item = Block>) {
        self.add(Section { title: title.into(), is_summary: true, blocks: blocks.into_iter().collect() });
    }

    /// Adds a section for the written report only, unless it is empty.
    pub fn detail(&mut self, title: impl Into<String>, blocks: impl IntoIterator<Item = Block>) {
        self.add(Section { title: title.into(), is_summary: false, blocks: blocks.into_iter().collect() });
    }

    fn add(&mut self, section: Section) {
        if !section.blocks.is_empty() {
            self.sections.push(section);
        }
    }

    pub fn charts(&self) -> impl Iterator<Item = &Chart> {
        self.sections.iter().flat_map(|section| &section.blocks).flat_map(Block::charts)
    }

    /// Makes each chart's name a file name that is valid and unique on every operating system.
    pub fn deduplicate_chart_names(&mut self) {
        let blocks = self.sections.iter_mut().flat_map(|section| &mut section.blocks);
        let (mut charts, mut names) = (Vec::from_iter(blocks.flat_map(Block::charts_mut)), FileNames::default());
        charts.sort_by_key(|chart| chart.is_from_breakdown);
        for chart in charts {
            chart.name = names.claim(&chart.name, '_');
        }
    }
}

impl Section {
    /// The section's URL fragment.
    pub fn anchor(&self) -> String {
        crate::text::slug(&self.title)
    }
}

/// Splits text at backticks into `(span, is_code)` pairs. Text with unbalanced backticks is one plain span.
pub fn spans(text: &str) -> impl Iterator<Item = (&str, bool)> {
    let is_balanced = text.matches('`').count().is_multiple_of(2);
    text.split(move |letter| is_balanced && letter == '`').zip([false, true].into_iter().cycle())
}

impl Block {
    pub fn charts(&self) -> Vec<&Chart> {
        match self {
            Self::Chart(chart) => vec![chart],
            Self::Folded(_, blocks) => blocks.iter().flat_map(Self::charts).collect(),
            Self::Paragraph(_)
            | Self::Aside(_)
            | Self::Warning(_)
            | Self::Quote(_)
            | Self::Findings(_)
            | Self::Table(_)
            | Self::Story(_)
            | Self::Code(_) => Vec::new(),
        }
    }

    fn charts_mut(&mut self) -> Vec<&mut Chart> {
        match self {
            Self::Chart(chart) => vec![chart],
            Self::Folded(_, blocks) => blocks.iter_mut().flat_map(Self::charts_mut).collect(),
            Self::Paragraph(_)
            | Self::Aside(_)
            | Self::Warning(_)
            | Self::Quote(_)
            | Self::Findings(_)
            | Self::Table(_)
            | Self::Story(_)
            | Self::Code(_) => Vec::new(),
        }
    }
}

impl From<Chart> for Block {
    fn from(chart: Chart) -> Self {
        Self::Chart(Box::new(chart))
    }
}

impl From<Table> for Block {
    fn from(table: Table) -> Self {
        Self::Table(table)
    }
}

impl Table {
    pub fn new<S: Into<String>>(columns: impl IntoIterator<Item = (S, Content)>) -> Self {
        Self {
            columns: columns.into_iter().map(|(title, content)| Column { title: title.into(), content }).collect(),
            rows: Vec::new(),
        }
    }

    pub fn rows<R: IntoIterator<Item = String>>(mut self, rows: impl IntoIterator<Item = R>) -> Self {
        self.rows.extend(rows.into_iter().map(|row| row.into_iter().collect()));
        self
    }
}
