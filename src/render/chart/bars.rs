//! Horizontal bars, which leave room for long names.

use super::canvas::{Align, Area, Canvas, Text};
use super::frame::{Scale, TICK};
use super::{stack, style};
use crate::report::chart::{BarStyle, Bars, Point, extent};
use crate::report::number::UNKNOWN;

const BAR: f64 = 17.0;
const NARROWEST: f64 = 170.0;
/// The most of the width that names may take.
const NAME_SHARE: f64 = 0.42;

struct Layout {
    /// `None` puts each name above its bars, and the figures in a column on the right.
    names_end: Option<f64>,
    pixels: (f64, f64),
}

/// One line of a category: stretches of colour, and the figure that it comes to.
struct Lane {
    stretches: Vec<(f64, f64, usize)>,
    point: Point,
    figure: String,
}

impl Bars {
    pub fn draw(&self, canvas: &mut Canvas, area: Area) -> f64 {
        let lanes = self.lanes();
        let layout = self.layout(&lanes, area);
        let (least, most) = extent(lanes.iter().flatten().flat_map(|lane| lane.point.reach()).chain([0.0]));
        let scale = Scale::across((least, if most > least { most } else { 1.0 }), self.axis.unit, 0.0, layout.pixels);

        let mut top = canvas.paragraph(area, &self.category_title, Text::NOTE);
        for (name, lanes) in self.categories.iter().zip(&lanes) {
            let beside = layout.names_end.map(|end| (end, Text::LABEL.wrap(name, NAME_SHARE * area.width(), 3)));
            if beside.is_none() {
                top = canvas.paragraph(Area { top: top + 4.0, ..area }, name, Text::LABEL);
            }
            let bars = lanes.len().max(1) as f64 * BAR;
            let height = beside.as_ref().map_or(bars + 4.0, |(_, name)| bars.max(name.len() as f64 * 15.0) + 11.0);
            for (tick, colour) in scale.ticks.iter().map(|(tick, _)| (*tick, style::RULE)).chain([(0.0, style::PENCIL)])
            {
                canvas.line([(scale.at(tick), top), (scale.at(tick), top + height)], colour, 1.0);
            }
            let middle = top + height / 2.0;
            if let Some((end, name)) = &beside {
                canvas.lines((*end, middle), name, Text::LABEL.aligned(Align::Right));
            }
            for (place, lane) in lanes.iter().enumerate() {
                let y = middle + (BAR - bars) / 2.0 + place as f64 * BAR;
                let (low, high) = self.lane(canvas, &scale, y, lane);
                let (x, align) = match beside {
                    None => (area.right, Align::Right),
                    Some(_) if lane.point.y < 0.0 => (low - 7.0, Align::Right),
                    Some(_) => (high + 7.0, Align::Left),
                };
                canvas.label((x, y), &lane.figure, Text { colour: style::INK, align, ..TICK });
            }
            if lanes.is_empty() {
                canvas.label((scale.at(0.0) + 7.0, middle), UNKNOWN, TICK);
            }
            top += height;
        }
        scale.label_below(canvas, area, top, &self.axis.title)
    }

    /// Names go beside their bars and figures at the bars' ends, unless that leaves the bars too little room.
    fn layout(&self, lanes: &[Vec<Lane>], area: Area) -> Layout {
        let room = |is_negative: bool| {
            let figures = lanes.iter().flatten().filter(|lane| (lane.point.y < 0.0) == is_negative);
            TICK.widest(figures.map(|lane| &lane.figure)) + 10.0
        };
        let names: Vec<_> =
            self.categories.iter().flat_map(|name| Text::LABEL.wrap(name, NAME_SHARE * area.width(), 3)).collect();
        let names_end = area.left + Text::LABEL.widest(&names);
        let pixels = (names_end + 2.0 + room(true), area.right - room(false).max(30.0));
        if pixels.1 - pixels.0 >= NARROWEST {
            return Layout { names_end: Some(names_end), pixels };
        }
        Layout {
            names_end: None,
            pixels: (area.left + 16.0, area.right - room(true).max(room(false)).min(0.6 * area.width())),
        }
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

    /// Returns where it starts and ends.
    fn lane(&self, canvas: &mut Canvas, scale: &Scale, y: f64, Lane { stretches, point, .. }: &Lane) -> (f64, f64) {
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
        (low, high)
    }
}
