//! The data model of charts: series, axes and kinds of plot. Layout and drawing are in `render::chart`.

mod numbers;
mod overlay;

use super::number::Unit;
use crate::model::Map;
use crate::stats::Estimate;

pub struct Chart {
    /// The stem of its files, and its anchor in a report.
    pub name: String,
    /// Whether the chart is named after a breakdown. The designer may have chosen that name, so in a clash this chart
    /// is the one that is renamed.
    pub is_from_breakdown: bool,
    pub title: String,
    pub subtitle: String,
    pub notes: Vec<String>,
    pub plot: Plot,
}

pub enum Plot {
    Histograms(Histograms),
    Lines(Lines),
    Scatter(Scatter),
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
    /// For bar charts and scatter plots: text to print beside each point. May be empty.
    pub labels: Vec<String>,
}

#[derive(Clone, Copy)]
pub struct Point {
    /// In a bar chart, the position of the category.
    pub x: f64,
    pub y: f64,
    /// The interval that is drawn round `y`, as a whisker or a band.
    pub range: Option<(f64, f64)>,
}

/// Histograms stacked on each other.
pub struct Histograms {
    pub x: Axis,
    pub y: Axis,
    /// The width of a bin.
    pub width: f64,
    pub series: Vec<Series>,
    /// A vertical reference line: its x and its label.
    pub marker: Option<(f64, String)>,
}

pub struct Lines {
    pub x: Axis,
    pub y: Axis,
    pub series: Vec<Series>,
    /// A range that the vertical axis must cover, in addition to the data.
    pub span: (f64, f64),
    /// Whether to draw a stacked area chart instead of lines.
    pub layered: bool,
    /// A range of y to highlight: a strip, or a line if both ends are the same.
    pub target: Option<(f64, f64)>,
}

pub struct Scatter {
    pub x: Axis,
    pub y: Axis,
    /// Its labels are the points' names.
    pub series: Series,
}

pub struct Bars {
    pub axis: Axis,
    pub category_title: String,
    pub categories: Vec<String>,
    pub series: Vec<Series>,
    pub style: BarStyle,
    pub reference: Option<Reference>,
}

/// A line across all the bars, in a shaded band that reaches `tolerance` to each side.
#[derive(Clone, Copy)]
pub struct Reference {
    pub value: f64,
    pub tolerance: f64,
}

impl Reference {
    pub fn line(value: f64) -> Self {
        Self { value, tolerance: 0.0 }
    }

    pub fn band(self) -> [f64; 2] {
        [self.value - self.tolerance, self.value + self.tolerance]
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum BarStyle {
    /// A bar for each series, one under the other.
    Grouped,
    /// The series end to end, with their total.
    Stacked,
    /// A dot on its confidence interval, as in a forest plot.
    Dots,
}

pub struct HeatMap {
    /// What the cells hold.
    pub axis: Axis,
    pub row_title: String,
    pub rows: Vec<String>,
    pub column_title: String,
    pub columns: Vec<String>,
    /// In row-major order.
    pub values: Vec<Option<f64>>,
    /// The values of the palest and darkest shades, if not the grid's own least and greatest.
    pub span: Option<(f64, f64)>,
    /// The category names of a categorical heat map, whose values are indices into this list. Empty for a numeric one.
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

    /// Adds a zero at each side of every gap wider than a bin, so that a histogram's outline drops to the axis there.
    pub fn with_zeros(mut self, width: f64) -> Self {
        let gaps = self.points.windows(2).filter(|pair| pair[1].x - pair[0].x > width);
        let zeros: Vec<_> = gaps.flat_map(|pair| [pair[0].x + width, pair[1].x - width]).collect();
        self.points.extend(zeros.into_iter().map(|x| Point { x, y: 0.0, range: None }));
        self.points.sort_by(|a, b| a.x.total_cmp(&b.x));
        self.points.dedup_by(|a, b| a.x == b.x);
        self
    }

    /// A series for a bar chart, with one estimate for each category in order.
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

    /// The lowest and highest y that the point covers, including its interval.
    pub fn y_range(&self) -> [f64; 2] {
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
    /// The category name for a cell's value. `None` in a numeric heat map.
    pub fn kind(&self, value: f64) -> Option<&str> {
        self.kinds.get(value as usize).map(String::as_str)
    }
}

impl Lines {
    pub fn new(x: Axis, y: Axis, series: Vec<Series>) -> Self {
        Self { x, y, series, span: (0.0, 0.0), layered: false, target: None }
    }

    /// The most lines in one plot, which is the number of colours in the palette.
    pub const MAX_SERIES: usize = 8;

    /// Makes one plot or, if there are too many lines, splits them evenly among panels with a common y range.
    pub fn into_plot(self) -> Plot {
        let count = self.series.len();
        if count <= Self::MAX_SERIES {
            return Plot::Lines(self);
        }
        let heights = self.series.iter().flat_map(|series| &series.points).flat_map(Point::y_range);
        let span = extent(heights.chain([self.span.0, self.span.1]));
        let per_panel = count.div_ceil(count.div_ceil(Self::MAX_SERIES));
        let panel = |(index, series): (usize, &[Series])| {
            let title = format!("Lines {} to {} of {count}", index * per_panel + 1, index * per_panel + series.len());
            let lines = Self { x: self.x.clone(), y: self.y.clone(), series: series.to_vec(), span, ..self };
            (title, Plot::Lines(lines))
        };
        Plot::Panels(self.series.chunks(per_panel).enumerate().map(panel).collect())
    }
}

impl Plot {
    /// Every line plot in this plot, including those in its panels.
    pub fn lines_mut(&mut self) -> Vec<&mut Lines> {
        match self {
            Self::Lines(lines) => vec![lines],
            Self::Panels(panels) => panels.iter_mut().flat_map(|(_, plot)| plot.lines_mut()).collect(),
            Self::Histograms(_) | Self::Scatter(_) | Self::Bars(_) | Self::HeatMap(_) | Self::Map(_) => Vec::new(),
        }
    }
}

impl Bars {
    /// More categories than this make a picture too tall to read.
    pub const MAX_CATEGORIES: usize = 100;
}

/// The minimum and maximum of the finite values, or `(0, 0)` if there are none.
pub fn extent(values: impl IntoIterator<Item = f64>) -> (f64, f64) {
    values
        .into_iter()
        .filter(|value| value.is_finite())
        .map(|value| (value, value))
        .reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)))
        .unwrap_or((0.0, 0.0))
}
