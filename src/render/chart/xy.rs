//! Lays out the plots that have two numeric axes: stacked histograms, line charts with interval bands, and stacked area
//! charts. Each `draw` returns the y of the plot's bottom edge.

use super::canvas::{Area, Canvas, TextStyle};
use super::frame::Frame;
use super::{stack, style};
use crate::report::chart::{Histograms, Lines, Point, extent};

impl Histograms {
    pub fn draw(&self, canvas: &mut Canvas, area: Area) -> f64 {
        let layers = stack(&self.series);
        let (min, max) = extent(layers.iter().flatten().map(|(x, ..)| *x).chain(self.marker.iter().map(|(x, _)| *x)));
        let heights = extent(layers.iter().flatten().map(|(.., top)| *top).chain([0.0]));
        let headroom = if self.marker.is_some() { 14.0 } else { 0.0 };
        let frame = Frame::draw(
            canvas,
            area,
            (&self.x, (min - self.width, max + self.width), 1.0),
            (&self.y, heights),
            headroom,
        );
        for (index, layer) in layers.iter().enumerate() {
            for &(x, bottom, top) in layer {
                canvas.rectangle(
                    frame.at(x - 0.45 * self.width, bottom),
                    frame.at(x + 0.45 * self.width, top),
                    style::series(index),
                );
            }
        }
        if let Some((x, label)) = &self.marker {
            let (x, (baseline, top)) = (frame.x.at(*x), frame.y.pixels);
            let label = TextStyle::LABEL.fit(label, area.width() / 3.0);
            let width = TextStyle::LABEL.width(&label);
            canvas.line([(x, baseline), (x, top - 18.0)], style::FOREGROUND, 1.5);
            canvas.label(
                (if x + 6.0 + width < area.right { x + 6.0 } else { x - 6.0 - width }, top - 11.0),
                &label,
                TextStyle::LABEL,
            );
        }
        canvas.frame.insert(frame).bottom
    }
}

impl Lines {
    pub fn draw(&self, canvas: &mut Canvas, area: Area) -> f64 {
        let points = || self.series.iter().flat_map(|series| &series.points);
        let (min, max) = extent(points().map(|point| point.x));
        let min_step = if points().all(|point| point.x.fract() == 0.0) { 1.0 } else { 0.0 };
        let heights = extent(
            points()
                .flat_map(Point::y_range)
                .chain([self.span].into_iter().chain(self.target).flat_map(<[f64; 2]>::from)),
        );
        let pad = if self.layered { 0.0 } else { (max - min) * 0.025 };
        let frame = Frame::draw(canvas, area, (&self.x, (min - pad, max + pad), min_step), (&self.y, heights), 0.0);
        if let Some((low, high)) = self.target {
            let ((left, right), (bottom, top)) = (frame.x.pixels, (frame.y.at(low) + 1.0, frame.y.at(high) - 1.0));
            canvas.polygon(
                [(left, bottom), (right, bottom), (right, top), (left, top)],
                style::MUTED,
                if low == high { 0.7 } else { 0.2 },
            );
        }
        if self.layered {
            for (index, layer) in stack(&self.series).iter().enumerate() {
                let (bottom, top) = (
                    layer.iter().map(|point| frame.at(point.0, point.1)),
                    layer.iter().map(|point| frame.at(point.0, point.2)),
                );
                if layer.iter().any(|(_, bottom, top)| top - bottom > 1e-3) {
                    canvas.polygon(bottom.chain(top.rev()), style::series(index), 0.9);
                }
            }
            return frame.bottom;
        }
        for (index, series) in self.series.iter().enumerate() {
            let (colour, points) = (style::series(index), &series.points);
            let edge = |side: usize| points.iter().map(move |point| (point.x, point.y_range()[side]));
            match points[..] {
                [only] => canvas.line(only.y_range().map(|y| frame.at(only.x, y)), colour, 1.5),
                _ if points.iter().any(|point| point.range.is_some()) => {
                    canvas.polygon(edge(0).chain(edge(1).rev()).map(|(x, y)| frame.at(x, y)), colour, 0.2);
                }
                _ => {}
            }
            canvas.line(points.iter().map(|point| frame.at(point.x, point.y)), colour, 2.0);
            if points.len() <= 45 {
                points.iter().for_each(|point| canvas.dot(frame.at(point.x, point.y), colour, 3.4));
            }
        }
        canvas.frame.insert(frame).bottom
    }
}
