//! Draws what surrounds a plot's data: linear scales with round ("nice number") ticks, axes, grid lines and the legend.

use super::canvas::{Align, Area, Canvas, TextStyle};
use super::style::{self, Colour};
use crate::report::chart::Axis;
use crate::report::number::{Unit, first_digit_decimals};

pub const TICK: TextStyle = TextStyle::NOTE;

/// A linear map from data values to pixels, with its ticks.
pub struct Scale {
    low: f64,
    high: f64,
    /// Each tick's value and label.
    pub ticks: Vec<(f64, String)>,
    /// The pixel positions of `low` and `high`.
    pub pixels: (f64, f64),
}

impl Scale {
    /// A scale for a vertical axis. The range is extended outwards to the nearest ticks.
    pub fn rounded((low, high): (f64, f64), unit: Unit, max_ticks: f64) -> Self {
        let high = if high - low > 1e-12 * high.abs().max(1.0) { high } else { low + low.abs().max(1.0) };
        let step = round_step((high - low) / max_ticks);
        Self::new((low / step + 1e-9).floor() * step, (high / step - 1e-9).ceil() * step, step, unit)
    }

    /// A scale for a horizontal axis. It covers exactly the range, with as many ticks as have room for their labels.
    pub fn across((low, high): (f64, f64), unit: Unit, min_step: f64, pixels: (f64, f64)) -> Self {
        let (low, high) = if high - low > 1e-12 * high.abs().max(1.0) { (low, high) } else { (low - 1.0, high + 1.0) };
        let with_ticks = |count: u8| Self {
            pixels,
            ..Self::new(low, high, round_step(((high - low) / f64::from(count)).max(min_step)), unit)
        };
        let has_room = |scale: &Self, gap: f64| {
            let needed = TICK.widest(scale.ticks.iter().map(|(_, label)| label)) + gap;
            scale.ticks.windows(2).all(|pair| scale.at(pair[1].0) - scale.at(pair[0].0) >= needed)
        };
        let densest = |gap| (2..=14).rev().map(with_ticks).find(|scale| has_room(scale, gap));
        // A single tick conveys no scale, so if wide gaps between labels leave only one, try narrower gaps.
        densest(22.0).filter(|scale| scale.ticks.len() > 1).or_else(|| densest(8.0)).unwrap_or_else(|| with_ticks(1))
    }

    fn new(low: f64, high: f64, step: f64, unit: Unit) -> Self {
        let decimals = first_digit_decimals(step * unit.scale());
        let values = (0..30)
            .map(|index| ((low / step - 1e-9).ceil() + f64::from(index)) * step)
            .take_while(|tick| *tick <= high + step * 1e-9);
        Self {
            low,
            high,
            ticks: values.map(|tick| (tick, unit.with_decimals(tick, decimals))).collect(),
            pixels: (0.0, 1.0),
        }
    }

    /// The pixel position of a value, clamped to the scale.
    pub fn at(&self, value: f64) -> f64 {
        self.pixels.0 + ((value - self.low) / (self.high - self.low)).clamp(0.0, 1.0) * (self.pixels.1 - self.pixels.0)
    }

    /// Draws a horizontal axis at `y`, with its tick labels and title below, and returns the y of the bottom edge.
    pub fn label_below(&self, canvas: &mut Canvas, area: Area, y: f64, title: &str) -> f64 {
        for (tick, label) in &self.ticks {
            let half = TICK.width(label) / 2.0;
            canvas.line([(self.at(*tick), y), (self.at(*tick), y + 4.0)], style::MUTED, 1.0);
            canvas.label((self.at(*tick).min(area.right + 8.0 - half), y + 14.0), label, TICK.aligned(Align::Centre));
        }
        canvas.line([(self.pixels.0, y), (self.pixels.1, y)], style::MUTED, 1.0);
        canvas.paragraph(
            Area { left: self.pixels.0, top: y + 26.0, ..area },
            title,
            TextStyle::LABEL.aligned(Align::Centre),
        )
    }
}

/// Rounds `step` up to 1, 2 or 5 times a power of ten.
fn round_step(step: f64) -> f64 {
    let power = 10f64.powf(step.log10().floor());
    [1.0, 2.0, 5.0].into_iter().find(|factor| factor * power >= step * (1.0 - 1e-9)).unwrap_or(10.0) * power
}

/// A pair of axes with their grid.
pub struct Frame {
    pub x: Scale,
    pub y: Scale,
    /// The y of the bottom edge of the horizontal axis's title.
    pub bottom: f64,
}

impl Frame {
    /// Draws both axes and the grid. `x` is `(axis, range, minimum tick step)`, and `y` is `(axis, range)`. `headroom`
    /// is extra space between the vertical axis's title and the plot.
    pub fn draw(
        canvas: &mut Canvas,
        area: Area,
        x: (&Axis, (f64, f64), f64),
        y: (&Axis, (f64, f64)),
        headroom: f64,
    ) -> Self {
        let ((x_axis, x_extent, min_step), (y_axis, y_extent)) = (x, y);
        let top = canvas.paragraph(area, &y_axis.title, TextStyle::LABEL) + 12.0 + headroom;
        let baseline = top + (0.38 * area.width()).max(150.0);
        let y = Scale { pixels: (baseline, top), ..Scale::rounded(y_extent, y_axis.unit, 6.0) };
        let left = area.left + TICK.widest(y.ticks.iter().map(|(_, label)| label)) + 8.0;
        for (tick, label) in &y.ticks {
            canvas.line(
                [(left, y.at(*tick)), (area.right, y.at(*tick))],
                if *tick == 0.0 { style::MUTED } else { style::GRID_LINE },
                1.0,
            );
            canvas.label((left - 8.0, y.at(*tick)), label, TICK.aligned(Align::Right));
        }
        let x = Scale::across(x_extent, x_axis.unit, min_step, (left, area.right));
        let bottom = x.label_below(canvas, area, baseline, &x_axis.title);
        Self { x, y, bottom }
    }

    pub fn at(&self, x: f64, y: f64) -> (f64, f64) {
        (self.x.at(x), self.y.at(y))
    }
}

/// Draws a row of colour swatches with their names, wrapping as needed, and returns the y of its bottom edge.
pub fn legend(canvas: &mut Canvas, area: Area, entries: &[(&str, Colour)]) -> f64 {
    let (mut x, mut top) = (area.left, area.top);
    for (name, colour) in entries {
        // Names often differ only at their ends, so a long one is wrapped and not cut.
        let lines = TextStyle::LABEL.wrap(name, area.width() - 18.0, 4);
        let width = if lines.len() > 1 { area.width() } else { 18.0 + TextStyle::LABEL.widest(&lines) };
        if x + width > area.right && x > area.left {
            (x, top) = (area.left, top + 20.0);
        }
        canvas.rectangle((x, top + 2.0), (x + 12.0, top + 14.0), *colour);
        for (index, line) in lines.iter().enumerate() {
            top += if index > 0 { 16.0 } else { 0.0 };
            canvas.label((x + 18.0, top + 8.0), line, TextStyle::LABEL);
        }
        x += width + 20.0;
    }
    if entries.is_empty() { top } else { top + 28.0 }
}
