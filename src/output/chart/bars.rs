//! Horizontal bars, which leave room for long names.

use super::canvas::{Align, Area, Canvas, Text};
use super::frame::{Scale, TICK, extent};
use super::{Axis, Point, Series, stack, style};
use crate::output::number::UNKNOWN;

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

const BAR: f64 = 17.0;

/// One line of a category: stretches of colour, and the figure that it comes to.
struct Lane {
    stretches: Vec<(f64, f64, usize)>,
    point: Point,
    figure: String,
}

impl Bars {
    pub fn draw(&self, canvas: &mut Canvas, area: Area) -> f64 {
        let names: Vec<_> = self.categories.iter().map(|name| Text::LABEL.wrap(name, 0.42 * area.width(), 3)).collect();
        let lanes = self.lanes();
        let height = |row: usize| (lanes[row].len() as f64 * BAR).max(names[row].len() as f64 * 15.0).max(BAR) + 11.0;
        let top = canvas.paragraph(area, &self.category_title, Text::NOTE);
        let floor = top + (0..names.len()).map(height).sum::<f64>();

        let points = || lanes.iter().flatten().map(|lane| &lane.point);
        let (least, most) = extent(points().flat_map(Point::reach).chain([0.0]));
        let room = TICK.widest(lanes.iter().flatten().map(|lane| &lane.figure)) + 10.0;
        let left = area.left + Text::LABEL.widest(names.iter().flatten()) + 12.0;
        let pixels = (left + if least < 0.0 { room } else { 0.0 }, area.right - room);
        let scale = Scale::across((least, if most > least { most } else { 1.0 }), self.axis.unit, 0.0, pixels);
        for (tick, _) in &scale.ticks {
            canvas.line([(scale.at(*tick), top), (scale.at(*tick), floor)], style::RULE, 1.0);
        }
        canvas.line([(scale.at(0.0), top), (scale.at(0.0), floor)], style::PENCIL, 1.0);

        let mut row_top = top;
        for (row, name) in names.iter().enumerate() {
            let middle = row_top + height(row) / 2.0;
            canvas.lines((left - 12.0, middle), name, Text::LABEL.aligned(Align::Right));
            let first = middle - (lanes[row].len() as f64 - 1.0) * BAR / 2.0;
            for (place, lane) in lanes[row].iter().enumerate() {
                self.lane(canvas, &scale, first + place as f64 * BAR, lane);
            }
            if lanes[row].is_empty() {
                canvas.label((scale.at(0.0) + 7.0, middle), UNKNOWN, TICK);
            }
            row_top += height(row);
        }
        scale.label_below(canvas, area, floor, &self.axis.title)
    }

    /// By category.
    fn lanes(&self) -> Vec<Vec<Lane>> {
        let mut lanes: Vec<Vec<Lane>> = self.categories.iter().map(|_| Vec::new()).collect();
        for (colour, (series, stacked)) in self.series.iter().zip(stack(&self.series)).enumerate() {
            for (index, (&point, (x, from, to))) in series.points.iter().zip(stacked).enumerate() {
                let row = &mut lanes[x as usize];
                match (self.style, row.first_mut()) {
                    (BarStyle::Stacked, Some(lane)) => {
                        lane.stretches.push((from, to, colour));
                        lane.point = Point { x, y: to, range: None };
                        lane.figure = self.axis.unit.short(to);
                    }
                    _ => {
                        let label = series.labels.get(index).map_or_else(String::new, |label| format!(" {label}"));
                        row.push(Lane {
                            stretches: vec![(0.0, point.y, colour)],
                            point,
                            figure: self.axis.unit.short(point.y) + &label,
                        });
                    }
                }
            }
        }
        lanes
    }

    fn lane(&self, canvas: &mut Canvas, scale: &Scale, y: f64, Lane { stretches, point, figure }: &Lane) {
        for &(from, to, colour) in stretches.iter().filter(|(from, to, _)| from != to && self.style != BarStyle::Dots) {
            canvas.rectangle(
                (scale.at(from), y - BAR / 2.0 + 1.0),
                (scale.at(to), y + BAR / 2.0 - 1.0),
                style::series(colour),
            );
        }
        let [low, high] = point.reach().map(|value| scale.at(value));
        if high - low >= 3.0 {
            canvas.line([(low, y), (high, y)], style::INK, 1.3);
        }
        if self.style == BarStyle::Dots {
            canvas.dot((scale.at(point.y), y), style::series(stretches[0].2), 4.5);
        }
        let (x, align) = if point.y < 0.0 { (low - 7.0, Align::Right) } else { (high + 7.0, Align::Left) };
        canvas.label((x, y), figure, Text { colour: style::INK, align, ..TICK });
    }
}
