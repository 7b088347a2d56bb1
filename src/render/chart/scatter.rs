//! Lays out a scatter plot, with a whisker and a name for each point.

use super::canvas::{Area, Canvas};
use super::frame::{Frame, TICK};
use super::style;
use crate::report::chart::{Point, Scatter, extent};
use crate::report::number::Unit;

const RADIUS: f64 = 4.0;
/// The widest name, in pixels.
const LONGEST_NAME: f64 = 120.0;
/// The least space between two names on one line.
const SPACE: f64 = 10.0;
/// With more points than this, the dots are smaller.
const MANY: usize = 100;

/// Left, top, right and bottom, in pixels.
type Bounds = [f64; 4];

fn overlap(one: &Bounds, other: &Bounds) -> bool {
    one[0] < other[2] && other[0] < one[2] && one[1] < other[3] && other[1] < one[3]
}

impl Scatter {
    /// Draws the plot, and returns the y of its bottom edge.
    pub fn draw(&self, canvas: &mut Canvas, area: Area) -> f64 {
        let points = &self.series.points;
        let (min, max) = extent(points.iter().map(|point| point.x));
        let min_step = if points.iter().all(|point| point.x.fract() == 0.0) { 1.0 } else { 0.0 };
        let whole = if self.y.unit == Unit::Percent { 1.0 } else { 0.0 };
        let (pad, heights) = ((max - min) * 0.08, extent(points.iter().flat_map(Point::y_range).chain([0.0, whole])));
        let frame = Frame::draw(canvas, area, (&self.x, (min - pad, max + pad), min_step), (&self.y, heights), 0.0);

        let radius = if points.len() > MANY { RADIUS / 2.0 } else { RADIUS };
        let centres = Vec::from_iter(points.iter().map(|point| frame.at(point.x, point.y)));
        for point in points.iter().filter(|point| point.range.is_some()) {
            canvas.line(point.y_range().map(|y| frame.at(point.x, y)), style::MUTED, 1.0);
        }
        centres.iter().for_each(|&centre| canvas.dot(centre, style::series(0), radius));

        // Each name takes the first free place beside its dot, so the earlier points have the first pick.
        let mut taken = Vec::from_iter(centres.iter().map(|(x, y)| [x - radius, y - radius, x + radius, y + radius]));
        for (&(x, y), name) in centres.iter().zip(&self.series.labels) {
            let (name, half) = (TICK.fit(name, LONGEST_NAME), TICK.size / 2.0);
            // The line at 0 would strike through a name that lay on it.
            let zero = frame.y.at(0.0);
            let y = if (y - zero).abs() <= half { zero - half - 2.0 } else { y };
            let (width, (left, right), (bottom, _)) = (TICK.width(&name), frame.x.pixels, frame.y.pixels);
            let places =
                [x + radius + 3.0, x - radius - 3.0 - width].map(|left| [left, y - half, left + width, y + half]);
            let is_free = |it: &Bounds| {
                left <= it[0]
                    && it[2] <= right
                    && it[3] <= bottom + half
                    && !taken.iter().any(|other| overlap(it, other))
            };
            if let Some(place) = places.into_iter().find(is_free) {
                canvas.label((place[0], y), &name, super::TextStyle { colour: style::FOREGROUND, ..TICK });
                taken.push([place[0] - SPACE, place[1], place[2] + SPACE, place[3]]);
            }
        }
        frame.bottom
    }
}
