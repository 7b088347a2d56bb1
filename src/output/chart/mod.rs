//! Charts in one house style. A chart is plain data; drawing lays it out on a [`Canvas`], which plotters paints.

mod bars;
mod canvas;
mod font;
mod frame;
mod grid;
mod map;
mod numbers;
mod paint;
mod style;
#[cfg(test)]
pub mod tests;
mod xy;

pub use bars::{BarStyle, Bars};
use canvas::{Area, Canvas, Text};
pub use frame::extent;
pub use grid::Grid;
pub use style::Width;
pub use xy::{Columns, Lines};

use super::number::Unit;
use crate::engine::Map;
use crate::stats::Estimate;

pub struct Chart {
    /// The stem of its files, and its anchor in a report.
    pub name: String,
    pub title: String,
    pub subtitle: String,
    pub notes: Vec<String>,
    pub plot: Plot,
}

pub enum Plot {
    Columns(Columns),
    Lines(Lines),
    Bars(Bars),
    Grid(Grid),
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

impl Axis {
    pub fn new(title: impl Into<String>, unit: Unit) -> Self {
        Self { title: title.into(), unit }
    }
}

impl Series {
    pub fn new(name: impl Into<String>, points: impl IntoIterator<Item = Point>) -> Self {
        Self { name: name.into(), points: points.into_iter().collect(), labels: Vec::new() }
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
    fn reach(&self) -> [f64; 2] {
        self.range.map_or([self.y; 2], |(low, high)| [low.min(self.y), high.max(self.y)])
    }
}

/// Each series' points on top of those before it, as `(x, bottom, top)`.
fn stack(series: &[Series]) -> Vec<Vec<(f64, f64, f64)>> {
    let mut heights = std::collections::HashMap::<u64, f64>::new();
    let mut raise = |point: &Point| {
        let height = heights.entry(point.x.to_bits()).or_default();
        *height += point.y;
        (point.x, *height - point.y, *height)
    };
    series.iter().map(|series| series.points.iter().map(&mut raise).collect()).collect()
}

impl Chart {
    pub fn note(self, note: &str) -> Self {
        self.note_if(true, note)
    }

    pub fn note_if(mut self, applies: bool, note: &str) -> Self {
        self.notes.extend(applies.then(|| note.to_owned()));
        self
    }

    pub fn draw(&self, width: Width) -> Canvas {
        let (width, margin) = width.pixels();
        let mut canvas = Canvas { width, ..Canvas::default() };
        let mut area = Area { left: margin, right: width - margin, top: margin };
        area.top = canvas.paragraph(area, &self.title, Text::TITLE) + 2.0;
        area.top = canvas.paragraph(area, &self.subtitle, Text::NOTE) + 14.0;
        area.top = frame::legend(&mut canvas, area, &self.plot.legend());
        area.top = self.plot.draw(&mut canvas, area) + 10.0;
        for note in &self.notes {
            area.top = canvas.paragraph(area, note, Text::NOTE);
        }
        canvas.height = area.top + margin - 6.0;
        canvas
    }
}

impl Plot {
    /// Draws from the top of `area` down, and returns where it ends.
    fn draw(&self, canvas: &mut Canvas, area: Area) -> f64 {
        match self {
            Self::Columns(columns) => columns.draw(canvas, area),
            Self::Lines(lines) => lines.draw(canvas, area),
            Self::Bars(bars) => bars.draw(canvas, area),
            Self::Grid(grid) => grid.draw(canvas, area),
            Self::Map(map) => map::draw(map, canvas, area),
            Self::Panels(panels) => {
                let (across, width) =
                    if area.width() < 500.0 { (1, area.width()) } else { (2, (area.width() - 28.0) / 2.0) };
                panels.chunks(across).fold(area.top, |top, row| {
                    let draw = |((title, plot), left): (&(String, Plot), f64)| {
                        let panel = Area { left, right: left + width, top };
                        let top = canvas.paragraph(panel, title, Text { bold: true, ..Text::LABEL }) + 2.0;
                        plot.draw(canvas, Area { top, ..panel })
                    };
                    row.iter().zip([area.left, area.right - width]).map(draw).fold(top, f64::max) + 14.0
                })
            }
        }
    }

    fn legend(&self) -> Vec<(&str, style::Colour)> {
        match self {
            Self::Columns(Columns { series, .. })
            | Self::Lines(Lines { series, .. })
            | Self::Bars(Bars { series, .. })
                if series.len() > 1 =>
            {
                let drawn = series.iter().enumerate().filter(|(_, series)| !series.points.is_empty());
                drawn.map(|(index, series)| (series.name.as_str(), style::series(index))).collect()
            }
            Self::Map(map) => map.legend.iter().map(|(name, colour)| (name.as_str(), style::series(*colour))).collect(),
            _ => Vec::new(),
        }
    }
}
