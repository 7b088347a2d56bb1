//! Charts as plain data.

mod numbers;
mod overlay;

use super::number::Unit;
use crate::model::Map;
use crate::stats::Estimate;

pub struct Chart {
    /// The stem of its files, and its anchor in a report.
    pub name: String,
    /// Whether it has a breakdown's name. The designer may have chosen that, so it gives way to any other chart's.
    pub is_of_a_breakdown: bool,
    pub title: String,
    pub subtitle: String,
    pub notes: Vec<String>,
    pub plot: Plot,
}

pub enum Plot {
    Histograms(Histograms),
    Lines(Lines),
    Bars(Bars),
    HeatMap(HeatMap),
    Map(Map),
    /// Small multiples, each under its title.
    Panels(Vec<(String, Plot)>),
}

#[derive(Clone)]
pub struct Axis {
    pub title: String,
    pub unit: Unit,
}

#[derive(Clone)]
pub struct Series {
    pub name: String,
    pub points: Vec<Point>,
    /// For bars: a word to go with each point's figure, if any.
    pub labels: Vec<String>,
}

#[derive(Clone, Copy)]
pub struct Point {
    /// In a bar chart, the position of the category.
    pub x: f64,
    pub y: f64,
    pub range: Option<(f64, f64)>,
}

/// Histograms stacked on each other.
pub struct Histograms {
    pub x: Axis,
    pub y: Axis,
    pub width: f64,
    pub series: Vec<Series>,
    pub marker: Option<(f64, String)>,
}

pub struct Lines {
    pub x: Axis,
    pub y: Axis,
    pub series: Vec<Series>,
    /// Values that the vertical axis must cover, beside the data's.
    pub span: (f64, f64),
    /// Whether the series are filled layers that add up, and not lines.
    pub layered: bool,
    /// Heights to mark: a strip, or a line if both ends are the same.
    pub target: Option<(f64, f64)>,
}

pub struct Bars {
    pub axis: Axis,
    pub category_title: String,
    pub categories: Vec<String>,
    pub series: Vec<Series>,
    pub style: BarStyle,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum BarStyle {
    /// A bar for each series, one under the other.
    Grouped,
    /// The series end to end, with their total.
    Stacked,
    /// A dot for each, on its interval.
    Dots,
}

pub struct HeatMap {
    /// What the cells hold.
    pub axis: Axis,
    pub row_title: String,
    pub rows: Vec<String>,
    pub column_title: String,
    pub columns: Vec<String>,
    /// Row by row.
    pub values: Vec<Option<f64>>,
    /// The values of the palest and darkest shades, if not the grid's own least and greatest.
    pub span: Option<(f64, f64)>,
    /// If there are any, a value is the position of one of these, and each has a colour of its own.
    pub kinds: Vec<String>,
}

impl Axis {
    pub fn new(title: impl Into<String>, unit: Unit) -> Self {
        Self { title: title.into(), unit }
    }
}

impl Series {
    pub fn new(name: impl Into<String>, points: impl IntoIterator<Item = Point>) -> Self {
        Self { name: name.into(), points: points.into_iter().collect(), labels: Vec::new() }
    }

    /// For the outline of a histogram: between the values that came up, the share is zero.
    pub fn with_zeros(mut self, width: f64) -> Self {
        let gaps = self.points.windows(2).filter(|pair| pair[1].x - pair[0].x > width);
        let zeros: Vec<_> = gaps.flat_map(|pair| [pair[0].x + width, pair[1].x - width]).collect();
        self.points.extend(zeros.into_iter().map(|x| Point { x, y: 0.0, range: None }));
        self.points.sort_by(|a, b| a.x.total_cmp(&b.x));
        self.points.dedup_by(|a, b| a.x == b.x);
        self
    }

    /// One estimate for each category.
    pub fn of(name: impl Into<String>, estimates: impl IntoIterator<Item = Estimate>) -> Self {
        Self::new(
            name,
            estimates.into_iter().enumerate().filter_map(|(index, estimate)| Point::new(index as f64, &estimate)),
        )
    }
}

impl Point {
    /// `None` if there is nothing finite to draw.
    pub fn new(x: f64, estimate: &Estimate) -> Option<Self> {
        let range = estimate.interval().filter(|(low, high)| low.is_finite() && high.is_finite());
        estimate.estimate.filter(|y| x.is_finite() && y.is_finite()).map(|y| Self { x, y, range })
    }

    /// The lowest and highest values that it draws.
    pub fn reach(&self) -> [f64; 2] {
        self.range.map_or([self.y; 2], |(low, high)| [low.min(self.y), high.max(self.y)])
    }
}

impl Chart {
    pub fn note(self, note: &str) -> Self {
        self.note_if(true, note)
    }

    pub fn note_if(mut self, applies: bool, note: &str) -> Self {
        self.notes.extend(applies.then(|| note.to_owned()));
        self
    }
}

impl HeatMap {
    /// The name of a cell's kind, if it has kinds.
    pub fn kind(&self, value: f64) -> Option<&str> {
        self.kinds.get(value as usize).map(String::as_str)
    }
}

impl Lines {
    pub fn new(x: Axis, y: Axis, series: Vec<Series>) -> Self {
        Self { x, y, series, span: (0.0, 0.0), layered: false, target: None }
    }

    /// As many as there are colours to tell them apart.
    pub const MOST: usize = 8;

    /// As one plot, or shared evenly among panels of one scale if there are too many lines for that.
    pub fn into_plot(self) -> Plot {
        let count = self.series.len();
        if count <= Self::MOST {
            return Plot::Lines(self);
        }
        let heights = self.series.iter().flat_map(|series| &series.points).flat_map(Point::reach);
        let span = extent(heights.chain([self.span.0, self.span.1]));
        let each = count.div_ceil(count.div_ceil(Self::MOST));
        let panel = |(place, series): (usize, &[Series])| {
            let title = format!("Lines {} to {} of {count}", place * each + 1, place * each + series.len());
            let lines = Self { x: self.x.clone(), y: self.y.clone(), series: series.to_vec(), span, ..self };
            (title, Plot::Lines(lines))
        };
        Plot::Panels(self.series.chunks(each).enumerate().map(panel).collect())
    }
}

impl Plot {
    /// Its own lines, or those of its panels.
    pub fn lines_mut(&mut self) -> Vec<&mut Lines> {
        match self {
            Self::Lines(lines) => vec![lines],
            Self::Panels(panels) => panels.iter_mut().flat_map(|(_, plot)| plot.lines_mut()).collect(),
            _ => Vec::new(),
        }
    }
}

impl Bars {
    /// More categories than this make a picture too tall to read.
    pub const MOST: usize = 100;
}

/// The least and greatest of some values.
pub fn extent(values: impl IntoIterator<Item = f64>) -> (f64, f64) {
    values
        .into_iter()
        .filter(|value| value.is_finite())
        .map(|value| (value, value))
        .reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)))
        .unwrap_or((0.0, 0.0))
}
