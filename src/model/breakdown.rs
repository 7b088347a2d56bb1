//! Breakdowns: tables of counts of what happened within trials, for example by seat, by day or by table row. The cells
//! hold integers, so tables from different threads merge exactly.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use super::{Clustered, Figure, Group, Grouping};

use crate::engine::Sample;
use crate::fraction;
use crate::stats::{Confidence, Estimate};

/// The name of the breakdown that says how often each of a designer's tactics fired.
pub const TACTICS: &str = "tactics";
/// The name of the breakdown that says how often a default, a key or a tactic asked for an illegal option.
pub const FALLBACKS: &str = "illegal_wishes";
/// In a row label of [`FALLBACKS`], separates who asked for the option from what was played instead.
pub const REPLACED_BY: &str = ", replaced by ";

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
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
    /// In row-major order.
    pub cells: Vec<Cell>,
    /// Present if it comes from a `track`.
    pub grouping: Option<Box<Grouping>>,
}

/// The kind of a breakdown, which decides the rows that are shown and the conclusions that a report may draw.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Topic {
    General,
    /// The rows are numbered upwards with no natural end. Empty rows at the end are hidden.
    Counting,
    /// Each cell is a rule, and says how often it came into play.
    Rules,

    /// There is a row for everything that could occur. Only the rows that did occur are shown.
    Found,
    /// A row for each key that occurred. Two threads or shards of one case may have different rows.
    Keyed,
    /// A single cell, which holds a distribution that the designer asked for.
    Distribution,
    /// Each row is a player, and the first column measures how much that player takes part.
    Players,
}

/// The integer counts from which one figure is estimated.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Cell {
    /// `(count, of)`: successes out of opportunities, with at most one opportunity in each trial. Opportunities are
    /// therefore independent, and the figure has a confidence interval.
    Rate(u64, u64),
    /// `(count, of)`: a part of all events. Events within a trial are not independent, so there is no interval.
    Share(u64, u64),
    /// `(count, per)`: events per unit of something else, such as rolls per trial. There is no interval.
    Frequency(u64, u64),
    /// The mean of a value that is observed at most once in each trial. It has an interval.
    Mean(Sample),
    /// The mean of a value that may be observed several times in a trial. There is no interval.
    Pooled(Sample),
    /// Any figure of a `track`. Its interval allows for several observations in a trial.
    Clustered(Box<Clustered>),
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
            grouping: None,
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

    /// Fills the table by calling `cell(row, column)` for every cell.
    pub fn cells(self, cell: impl Fn(usize, usize) -> Cell) -> Self {
        let width = self.columns.len();
        Self { cells: (0..self.rows.len() * width).map(|i| cell(i / width, i % width)).collect(), ..self }
    }

    /// Fills a table of one column.
    pub fn column(self, label: &str, cell: impl Fn(usize) -> Cell) -> Self {
        self.columns("", [label]).cells(|row, _| cell(row))
    }

    /// The label and cells of each row, except the empty rows that the [`Topic`] hides.
    pub fn shown_rows(&self) -> impl Iterator<Item = (&str, &[Cell])> + Clone {
        let rows = self.cells.chunks(self.columns.len().max(1));
        let shown = match self.topic {
            Topic::Counting => rows.clone().rposition(|row| row.iter().any(Cell::was_seen)).map_or(0, |last| last + 1),
            Topic::General | Topic::Rules | Topic::Found | Topic::Keyed | Topic::Distribution | Topic::Players => {
                self.rows.len()
            }
        };
        self.rows.iter().map(String::as_str).zip(rows).take(shown).filter(|(_, row)| match self.topic {
            Topic::Found => row.iter().any(Cell::was_seen),
            Topic::Keyed => row.iter().any(Cell::had_a_chance),
            Topic::General | Topic::Counting | Topic::Rules | Topic::Distribution | Topic::Players => true,
        })
    }

    pub fn is_percent(&self) -> bool {
        matches!(self.cells.first(), Some(Cell::Rate(..) | Cell::Share(..)))
            || self.grouping.as_ref().is_some_and(|it| it.blank.figure.is_percent())
    }

    /// A track's figures that have any observations, each with its name as a metric.
    pub fn groups(&self) -> impl Iterator<Item = (String, &Cell)> {
        let (cells, width) = (self.cells.iter().enumerate().filter(|(_, cell)| cell.was_seen()), self.columns.len());
        cells.filter_map(move |(at, cell)| {
            let Grouping { track, axes, .. } = self.grouping.as_deref()?;
            Some((Group::name_of(track, &[&self.rows[at / width], &self.columns[at % width]][..*axes]), cell))
        })
    }

    pub fn merge(&mut self, other: &Self) {
        let lines = [0, 1]
            .map(|axis| self.lines(axis).into_keys().chain(other.lines(axis).into_keys()).collect::<BTreeSet<_>>());
        let is_alike = self.rows == other.rows && self.columns == other.columns && self.ranks() == other.ranks();
        if is_alike {
            self.cells.iter_mut().zip(&other.cells).for_each(|(cell, more)| cell.merge(more));
        } else {
            let both = |cells: (Option<Cell>, Option<Cell>)| match cells {
                (Some(mut ours), Some(theirs)) => Some((ours.merge(&theirs), ours).1),
                (ours, theirs) => ours.or(theirs),
            };
            self.cells = self.cells_at(&lines).zip(other.cells_at(&lines)).filter_map(both).collect();
            let [(row_ranks, rows), (column_ranks, columns)] = lines.map(|it| it.into_iter().unzip());
            (self.rows, self.columns) = (rows, columns);
            if let Some(grouping) = &mut self.grouping {
                grouping.ranks = [row_ranks, column_ranks];
            }
        }
        if let Some((ours, theirs)) = self.grouping.as_mut().zip(other.grouping.as_ref()) {
            ours.blank.merge(&theirs.blank);
            let lines = || ours.line.iter().chain(&theirs.line);
            let lowest = lines().map(|(marker, _)| marker).min_by_key(|marker| marker.value).cloned();
            ours.line = lowest.zip(lines().map(|(_, highest)| *highest).max());
        }
    }

    fn ranks(&self) -> Option<&[Vec<i64>; 2]> {
        self.grouping.as_ref().map(|it| &it.ranks)
    }

    /// The index of each row, or of each column, by its rank and its label. Without ranks, numbers go by their values.
    fn lines(&self, axis: usize) -> BTreeMap<(i64, String), usize> {
        let rank = |at: usize, label: &str| {
            self.ranks().map_or_else(|| fraction::parse(label).unwrap_or(0), |it| it[axis][at])
        };
        [&self.rows, &self.columns][axis]
            .iter()
            .enumerate()
            .map(|(at, label)| ((rank(at, label), label.clone()), at))
            .collect()
    }

    /// The cells of a larger table, with an empty one wherever a track has had no observation.
    fn cells_at(&self, [rows, columns]: &[BTreeSet<(i64, String)>; 2]) -> impl Iterator<Item = Option<Cell>> + use<> {
        let ([own_rows, own_columns], width) = ([0, 1].map(|axis| self.lines(axis)), self.columns.len());
        let cell = |row, column| match (own_rows.get(row), own_columns.get(column), self.grouping.as_deref()) {
            (Some(row), Some(column), _) => Some(self.cells[row * width + column].clone()),
            (Some(row), None, Some(Grouping { is_by_row: true, .. }))
                if let Some(Cell::Clustered(first)) = self.cells.get(row * width) =>
            {
                Some(Cell::Clustered(first.emptied().into()))
            }
            (.., grouping) => grouping.map(|it| Cell::Clustered(it.blank.clone().into())),
        };
        Vec::from_iter(rows.iter().flat_map(|row| columns.iter().map(move |column| cell(row, column)))).into_iter()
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
            (Self::Clustered(cell), Self::Clustered(more)) => cell.merge(more),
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
            Self::Clustered(cell) => cell.estimate(),
        }
    }

    /// How many events or observations are behind the figure.
    pub fn count(&self) -> u64 {
        match self {
            Self::Rate(count, _) | Self::Share(count, _) | Self::Frequency(count, _) => *count,
            Self::Mean(sample) | Self::Pooled(sample) => sample.count,
            Self::Clustered(cell) => cell.observations,
        }
    }

    /// The values whose mean the figure is.
    pub fn sample(&self) -> Option<&Sample> {
        match self {
            Self::Rate(..) | Self::Share(..) | Self::Frequency(..) => None,
            Self::Mean(sample) | Self::Pooled(sample) => Some(sample),
            Self::Clustered(cell) => cell.values.as_ref().or((cell.figure == Figure::PerTrial).then_some(&cell.totals)),
        }
    }

    /// What the figure is out of.
    pub fn chances(&self) -> u64 {
        match self {
            Self::Rate(_, of) | Self::Share(_, of) | Self::Frequency(_, of) => *of,
            Self::Mean(sample) | Self::Pooled(sample) => sample.count,
            Self::Clustered(cell) => cell.denominators.as_ref().map_or(cell.totals.count, |it| it.sum as u64),
        }
    }

    /// Whether this cell has enough observations to be drawn: at least 100, or 1% as many as the cell `first` has.
    pub fn has_enough_samples(&self, first: &Self) -> bool {
        self.chances() >= (first.chances() / 100).min(100)
    }

    fn was_seen(&self) -> bool {
        self.count() > 0 || matches!(self, Self::Rate(_, 1..))
    }

    fn had_a_chance(&self) -> bool {
        self.was_seen() || matches!(self, Self::Share(_, 1..))
    }
}
