//! A page in no particular format. All its strings are plain text, which each renderer escapes in its own way.

use super::chart::Chart;
use crate::model::Story;
use crate::system::FileNames;

#[derive(Default)]
pub struct Document {
    pub title: String,
    pub lead: Vec<Block>,
    pub sections: Vec<Section>,
}

pub struct Section {
    pub title: String,
    /// Whether the terminal shows it too.
    pub is_summary: bool,
    pub blocks: Vec<Block>,
}

pub enum Block {
    Paragraph(String),
    /// Small print.
    Aside(String),
    Warning(String),
    /// The designer's own words. In the other kinds of paragraph, `backticks` mark what is to be typed.
    Quote(String),
    Findings(Vec<Finding>),
    Table(Table),
    Chart(Box<Chart>),
    Story(Story),
    Code(String),
    /// Hidden under its title until asked for.
    Folded(String, Vec<Block>),
}

/// A sentence or two, and the name of the chart that bears it out.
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

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Content {
    /// A key or a metric, to be typed as it stands.
    Name,
    Number,
    Prose,
    /// Prose that explains the rest of its row, in which `backticks` mark what is to be typed.
    Meaning,
    /// What its row comes to, in a few words.
    Verdict,
    /// A figure of its row, drawn in block characters.
    Bar,
}

impl Document {
    pub fn chart(&self, name: &str) -> Option<&Chart> {
        self.charts().find(|chart| chart.name == name)
    }

    pub fn new(title: impl Into<String>) -> Self {
        Self { title: title.into(), ..Self::default() }
    }

    /// Adds a section that the terminal shows too, unless it is empty.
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

    /// Renames each chart whose files some system would refuse, or would take for another chart's.
    pub fn name_charts_apart(&mut self) {
        let blocks = self.sections.iter_mut().flat_map(|section| &mut section.blocks);
        let (mut charts, mut names) = (Vec::from_iter(blocks.flat_map(Block::charts_mut)), FileNames::default());
        charts.sort_by_key(|chart| chart.is_of_a_breakdown);
        for chart in charts {
            chart.name = names.claim(&chart.name, '_');
        }
    }
}

impl Section {
    pub fn anchor(&self) -> String {
        crate::text::slug(&self.title)
    }
}

/// The stretches of a paragraph, and whether each is between backticks.
pub fn spans(text: &str) -> impl Iterator<Item = (&str, bool)> {
    let is_balanced = text.matches('`').count().is_multiple_of(2);
    text.split(move |letter| is_balanced && letter == '`').zip([false, true].into_iter().cycle())
}

impl Block {
    pub fn charts(&self) -> Vec<&Chart> {
        match self {
            Self::Chart(chart) => vec![chart],
            Self::Folded(_, blocks) => blocks.iter().flat_map(Self::charts).collect(),
            _ => Vec::new(),
        }
    }

    fn charts_mut(&mut self) -> Vec<&mut Chart> {
        match self {
            Self::Chart(chart) => vec![chart],
            Self::Folded(_, blocks) => blocks.iter_mut().flat_map(Self::charts_mut).collect(),
            _ => Vec::new(),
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
