//! Draws charts in two passes. Layout turns a chart into a [`Canvas`], which is a display list of shapes and measured
//! text. Painting then turns the canvas into SVG.

mod bars;
mod canvas;
pub mod font;
mod frame;
mod heat_map;
mod map;
mod paint;
mod scatter;
mod style;
#[cfg(test)]
pub mod tests;
mod xy;

use canvas::{Area, Canvas, TextStyle};

pub use style::Width;

use crate::report::chart::{Bars, Chart, Histograms, Lines, Plot, Point, Series};

/// Stacks the series: each point becomes `(x, bottom, top)`, resting on the earlier series' points at the same x.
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
    /// Lays the chart out from top to bottom: title, subtitle, legend, plot and notes.
    pub fn draw(&self, width: Width) -> Canvas {
        let (width, margin) = width.pixels();
        let mut canvas = Canvas { width, ..Canvas::default() };
        let mut area = Area { left: margin, right: width - margin, top: margin };
        area.top = canvas.paragraph(area, &self.title, TextStyle::TITLE) + 2.0;
        area.top = canvas.paragraph(area, &self.subtitle, TextStyle::NOTE) + 14.0;
        area.top = frame::legend(&mut canvas, area, &self.plot.legend());
        area.top = self.plot.draw(&mut canvas, area) + 10.0;
        for note in &self.notes {
            area.top = canvas.paragraph(area, note, TextStyle::NOTE);
        }
        canvas.height = area.top + margin - 6.0;
        canvas
    }
}

impl Plot {
    /// Draws from the top of `area` down, and returns the y of the bottom edge.
    fn draw(&self, canvas: &mut Canvas, area: Area) -> f64 {
        match self {
            Self::Histograms(columns) => columns.draw(canvas, area),
            Self::Lines(lines) => lines.draw(canvas, area),
            Self::Scatter(scatter) => scatter.draw(canvas, area),
            Self::Bars(bars) => bars.draw(canvas, area),
            Self::HeatMap(grid) => grid.draw(canvas, area),
            Self::Map(map) => map::draw(map, canvas, area),
            Self::Panels(panels) => {
                let (across, width) =
                    if area.width() < 500.0 { (1, area.width()) } else { (2, (area.width() - 28.0) / 2.0) };
                panels.chunks(across).fold(area.top, |top, row| {
                    let draw = |((title, plot), left): (&(String, Plot), f64)| {
                        let panel = Area { left, right: left + width, top };
                        let top = canvas.paragraph(panel, title, TextStyle { bold: true, ..TextStyle::LABEL }) + 2.0;
                        let top = frame::legend(canvas, Area { top, ..panel }, &plot.legend());
                        plot.draw(canvas, Area { top, ..panel })
                    };
                    row.iter().zip([area.left, area.right - width]).map(draw).fold(top, f64::max) + 14.0
                })
            }
        }
    }

    /// The legend's names and colours. Empty for a single series, and for panels, which each have their own.
    fn legend(&self) -> Vec<(&str, style::Colour)> {
        match self {
            Self::HeatMap(grid) => grid.kinds.iter().map(String::as_str).zip((0..).map(style::series)).collect(),
            Self::Histograms(Histograms { series, .. })
            | Self::Lines(Lines { series, .. })
            | Self::Bars(Bars { series, .. })
                if series.len() > 1 =>
            {
                let drawn = series.iter().enumerate().filter(|(_, series)| !series.points.is_empty());
                drawn.map(|(index, series)| (series.name.as_str(), style::series(index))).collect()
            }
            Self::Map(map) => map.legend.iter().map(|(name, colour)| (name.as_str(), style::series(*colour))).collect(),
            Self::Histograms(_) | Self::Lines(_) | Self::Scatter(_) | Self::Bars(_) | Self::Panels(_) => Vec::new(),
        }
    }
}
