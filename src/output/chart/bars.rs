//! Horizontal bars, which leave room for long names.

use super::canvas::{Align, Area, Canvas, Text};
use super::frame::{Scale, TICK, extent};
use super::{Axis, Point, Series, style};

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
}

const BAR: f64 = 17.0;

impl Bars {
    pub fn draw(&self, canvas: &mut Canvas, area: Area) -> f64 {
        let names: Vec<_> = self.categories.iter().map(|name| Text::LABEL.wrap(name, 0.42 * area.width(), 3)).collect();
        let top = canvas.paragraph(area, &self.category_title, Text::NOTE);
        let in_row = |row: usize| {
            let points = self
                .series
                .iter()
                .enumerate()
                .flat_map(|(index, series)| series.points.iter().map(move |point| (index, *point)));
            points.filter(move |(_, point)| point.x == row as f64)
        };
        let height =
            |row: usize| (in_row(row).count() as f64 * BAR).max(names[row].len() as f64 * 15.0).max(BAR) + 11.0;
        let floor = top + (0..names.len()).map(height).sum::<f64>();

        let points = || self.series.iter().flat_map(|series| &series.points);
        let figures: Vec<_> = points().map(|point| self.axis.unit.short(point.y)).collect();
        let (least, most) = extent(points().flat_map(Point::reach).chain([0.0]));
        let room = TICK.widest(&figures) + 10.0;
        let left = area.left + Text::LABEL.widest(names.iter().flatten()) + 12.0;
        let pixels = (left + if least < 0.0 { room } else { 0.0 }, area.right - room);
        let scale = Scale::across((least, if most > least { most } else { 1.0 }), self.axis.unit, 0.0, pixels);
        for (tick, _) in &scale.ticks {
            canvas.line([(scale.at(*tick), top), (scale.at(*tick), floor)], style::RULE, 1.0);
        }

        let mut row_top = top;
        for (row, name) in names.iter().enumerate() {
            let middle = row_top + height(row) / 2.0;
            canvas.lines((left - 12.0, middle), name, Text::LABEL.aligned(Align::Right));
            let first = middle - (in_row(row).count() as f64 - 1.0) * BAR / 2.0;
            for (place, (index, point)) in in_row(row).enumerate() {
                self.bar(canvas, &scale, first + place as f64 * BAR, point, style::series(index));
            }
            row_top += height(row);
        }
        canvas.line([(scale.at(0.0), top), (scale.at(0.0), floor)], style::PENCIL, 1.0);
        scale.label_below(canvas, area, floor, &self.axis.title)
    }

    fn bar(&self, canvas: &mut Canvas, scale: &Scale, y: f64, point: Point, colour: style::Colour) {
        let [low, high] = point.reach().map(|value| scale.at(value));
        match self.style {
            BarStyle::Grouped => {
                canvas.rectangle((scale.at(0.0), y - BAR / 2.0 + 1.0), (scale.at(point.y), y + BAR / 2.0 - 1.0), colour)
            }
        }
        if high - low >= 3.0 {
            canvas.line([(low, y), (high, y)], style::INK, 1.3);
        }
        let (x, align) = if point.y < 0.0 { (low - 7.0, Align::Right) } else { (high + 7.0, Align::Left) };
        canvas.label((x, y), &self.axis.unit.short(point.y), Text { colour: style::INK, align, ..TICK });
    }
}
