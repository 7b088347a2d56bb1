//! Tables of what happened within trials: by seat, by day, by cell of a table.

use std::collections::BTreeMap;

use crate::engine::Sample;
use crate::fraction;
use crate::stats::{Confidence, Estimate};

/// The name of the breakdown that says how often each of a designer's tactics fired.
pub const TACTICS: &str = "tactics";
/// The same for how often a default, a key or a tactic asked for an option that was not legal.
pub const FALLBACKS: &str = "illegal_wishes";
/// In each of its rows, this stands between who asked and what was played instead.
pub const REPLACED_BY: &str = ", replaced by ";

#[derive(Clone, Debug, PartialEq)]
pub struct Breakdown {
    pub name: String,
    pub title: String,
    /// What the figures are, with their unit.
    pub unit: String,
    pub topic: Topic,
    pub row_title: String,
    pub rows: Vec<String>,
    pub column_title: String,
    pub columns: Vec<String>,
    /// Row by row.
    pub cells: Vec<Cell>,
}

/// What a report may conclude from a breakdown.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Topic {
    General,
    /// Rows count upwards without a natural end, so those past the last with anything in it are left out.
    Counting,
    /// Each cell is a rule, and says how often it came into play.
    Rules,

    /// The shares of all that might have come up. Only what did is shown.
    Found,
    /// A figure for each key that came up, in one column. Tallies of one case may differ in their rows.
    Keyed,
    /// Its one cell holds a distribution that the designer asked for.
    Distribution,
    /// Each row is a player, and the first column is their part in the game.
    Players,
}

/// The integers behind one figure.
#[derive(Clone, Debug, PartialEq)]
pub enum Cell {
    /// `count` out of `of` chances, at most one in each trial, so it has an interval.
    Rate(u64, u64),
    /// `count` out of `of` events. Events within a trial are not independent, so it has no interval.
    Share(u64, u64),
    /// `count` events for every `per` of something else; no interval either.
    Frequency(u64, u64),
    /// Observed at most once in each trial.
    Mean(Sample),
    /// Observed several times in a trial; no interval.
    Pooled(Sample),
}

/// Labels for rows or columns that are numbers.
pub fn numbered(numbers: impl IntoIterator<Item = impl ToString>) -> Vec<String> {
    numbers.into_iter().map(|number| number.to_string()).collect()
}

impl Breakdown {
    pub fn new(name: &str, title: &str, unit: &str) -> Self {
        Self {
            name: name.to_owned(),
            title: title.to_owned(),
            unit: unit.to_owned(),
            topic: Topic::General,
            row_title: String::new(),
            rows: Vec::new(),
            column_title: String::new(),
            columns: Vec::new(),
            cells: Vec::new(),
        }
    }

    pub fn topic(self, topic: Topic) -> Self {
        Self { topic, ..self }
    }

    pub fn rows(self, title: &str, labels: impl IntoIterator<Item = impl ToString>) -> Self {
        Self { row_title: title.to_owned(), rows: numbered(labels), ..self }
    }

    pub fn columns(self, title: &str, labels: impl IntoIterator<Item = impl ToString>) -> Self {
        Self { column_title: title.to_owned(), columns: numbered(labels), ..self }
    }

    /// Fills the table from each row and column's position.
    pub fn cells(self, cell: impl Fn(usize, usize) -> Cell) -> Self {
        let width = self.columns.len();
        Self { cells: (0..self.rows.len() * width).map(|i| cell(i / width, i % width)).collect(), ..self }
    }

    /// Fills a table of one column.
    pub fn column(self, label: &str, cell: impl Fn(usize) -> Cell) -> Self {
        self.columns("", [label]).cells(|row, _| cell(row))
    }

    /// The rows worth showing, with their cells.
    pub fn shown_rows(&self) -> impl Iterator<Item = (&str, &[Cell])> + Clone {
        let rows = self.cells.chunks(self.columns.len().max(1));
        let shown = match self.topic {
            Topic::Counting => rows.clone().rposition(|row| row.iter().any(Cell::was_seen)).map_or(0, |last| last + 1),
            _ => self.rows.len(),
        };
        self.rows.iter().map(String::as_str).zip(rows).take(shown).filter(|(_, row)| match self.topic {
            Topic::Found => row.iter().any(Cell::was_seen),
            Topic::Keyed => row.iter().any(Cell::had_a_chance),
            _ => true,
        })
    }

    pub fn is_percent(&self) -> bool {
        matches!(self.cells.first(), Some(Cell::Rate(..) | Cell::Share(..)))
    }

    pub fn merge(&mut self, other: &Self) {
        if self.rows == other.rows {
            return self.cells.iter_mut().zip(&other.cells).for_each(|(cell, more)| cell.merge(more));
        }
        // Only rows that are numbers can differ, and those have one cell each.
        let mut rows = BTreeMap::<(Option<i64>, Option<i64>, &String), Cell>::new();
        for (label, cell) in self.rows.iter().zip(&self.cells).chain(other.rows.iter().zip(&other.cells)) {
            rows.entry((fraction::parse(label).ok(), label.parse().ok(), label))
                .and_modify(|known| known.merge(cell))
                .or_insert_with(|| cell.clone());
        }
        (self.rows, self.cells) = rows.into_iter().map(|((.., label), cell)| (label.clone(), cell)).unzip();
    }
}

impl Cell {
    fn merge(&mut self, other: &Self) {
        match (self, other) {
            (Self::Rate(count, of), Self::Rate(more, more_of))
            | (Self::Share(count, of), Self::Share(more, more_of))
            | (Self::Frequency(count, of), Self::Frequency(more, more_of)) => {
                *count += more;
                *of += more_of;
            }
            (Self::Mean(sample), Self::Mean(more)) | (Self::Pooled(sample), Self::Pooled(more)) => sample.merge(more),
            _ => unreachable!("tallies of one case have one shape"),
        }
    }
    pub fn estimate(&self) -> Estimate {
        let per = |total: f64, count: u64| Estimate::bare((count > 0).then(|| total / count as f64));
        match self {
            Self::Rate(count, of) => Estimate::rate(*count, *of, Confidence::USUAL),
            Self::Share(count, of) | Self::Frequency(count, of) => per(*count as f64, *of),
            Self::Mean(sample) => Estimate::mean(sample, Confidence::USUAL),
            Self::Pooled(sample) => per(sample.histogram.scale.of(sample.sum as f64), sample.count),
        }
    }

    /// How many events or observations are behind the figure.
    pub fn count(&self) -> u64 {
        match self {
            Self::Rate(count, _) | Self::Share(count, _) | Self::Frequency(count, _) => *count,
            Self::Mean(sample) | Self::Pooled(sample) => sample.count,
        }
    }

    pub fn sample(&self) -> Option<&Sample> {
        if let Self::Mean(sample) | Self::Pooled(sample) = self { Some(sample) } else { None }
    }

    /// Whether enough trials got this far, beside those that reached `first`, for the figure to be worth drawing.
    pub fn is_well_seen(&self, first: &Self) -> bool {
        let chances = |cell: &Self| match cell {
            Self::Rate(_, of) | Self::Share(_, of) | Self::Frequency(_, of) => *of,
            Self::Mean(sample) | Self::Pooled(sample) => sample.count,
        };
        chances(self) >= (chances(first) / 100).min(100)
    }

    fn was_seen(&self) -> bool {
        self.count() > 0 || matches!(self, Self::Rate(_, 1..))
    }

    fn had_a_chance(&self) -> bool {
        self.was_seen() || matches!(self, Self::Share(_, 1..))
    }
}
