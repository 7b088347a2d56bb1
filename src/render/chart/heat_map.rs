//! Lays out heat maps, numeric or categorical. A numeric map prints the value in each cell if the cells have room.

use super::canvas::{Align, Area, Canvas, TextStyle};
use super::frame::TICK;
use super::style;
use crate::report::chart::{HeatMap, extent};

/// The height of a row's label, in pixels.
const ROW_LABEL_HEIGHT: f64 = 15.0;

fn are_numbers(names: &[String]) -> bool {
    names.iter().all(|name| name.parse::<f64>().is_ok())
}

impl HeatMap {
    /// Draws the heat map, and returns the y of its bottom edge.
    pub fn draw(&self, canvas: &mut Canvas, area: Area) -> f64 {
        let names: Vec<_> = self.rows.iter().map(|name| TextStyle::LABEL.fit(name, 0.35 * area.width())).collect();
        let left = area.left + TextStyle::LABEL.widest(&names) + 10.0;
        let width = (area.right - left) / self.columns.len().max(1) as f64;
        let height = (640.0 / self.rows.len().max(1) as f64).min(if self.rows.len() > 8 { 26.0 } else { 38.0 });
        // Numeric rows can skip labels, as a reader can count between them. Named rows each need room for a label.
        let height = if are_numbers(&self.rows) { height } else { height.max(ROW_LABEL_HEIGHT) };
        let top = canvas.paragraph(area, &self.row_title, TextStyle::LABEL) + 4.0;
        let grid_bottom = top + height * self.rows.len() as f64;

        for (row, name) in names.iter().enumerate().step_by((ROW_LABEL_HEIGHT / height).ceil() as usize) {
            canvas.label(
                (left - 10.0, top + (row as f64 + 0.5) * height),
                name,
                TextStyle::LABEL.aligned(Align::Right),
            );
        }
        let span = self.span.unwrap_or_else(|| extent(self.values.iter().flatten().copied()));
        let figures: Vec<_> = self
            .values
            .iter()
            .map(|value| {
                value.filter(|_| self.kinds.is_empty()).map_or_else(String::new, |it| self.axis.unit.compact(it))
            })
            .collect();
        let sizes = [13.0, 11.0, 9.0].map(|size| TextStyle { size, ..TextStyle::LABEL.aligned(Align::Centre) });
        let figure_style =
            sizes.into_iter().find(|style| style.widest(&figures) + 4.0 <= width && style.size + 3.0 <= height);
        let gap = if width.min(height) > 12.0 { 1.0 } else { 0.0 };
        for (index, (value, figure)) in self.values.iter().zip(&figures).enumerate() {
            let (x, y) = (
                left + (index % self.columns.len()) as f64 * width,
                top + (index / self.columns.len()) as f64 * height,
            );
            let colour = match *value {
                Some(kind) if !self.kinds.is_empty() => style::series(kind as usize),
                Some(value) if value != 0.0 || span.0 < 0.0 => {
                    style::shade((value - span.0) / (span.1 - span.0).max(1e-12))
                }
                _ => style::EMPTY_CELL,
            };
            canvas.rectangle((x + gap, y + gap), (x + width - gap, y + height - gap), colour);
            if let Some(style) = figure_style {
                canvas.label(
                    (x + width / 2.0, y + height / 2.0),
                    figure,
                    TextStyle { colour: style::text_colour_on(colour), ..style },
                );
            }
        }
        let below = self.label_columns(canvas, left, width, grid_bottom);
        let below = canvas.paragraph(
            Area { left, top: below, ..area },
            &self.column_title,
            TextStyle::LABEL.aligned(Align::Centre),
        );
        if self.kinds.is_empty() { self.colour_bar(canvas, Area { top: below + 8.0, ..area }, span) } else { below }
    }

    /// Draws the column labels, and returns the y of their bottom edge. Crowded labels are skipped at regular
    /// intervals, and long ones are wrapped.
    fn label_columns(&self, canvas: &mut Canvas, left: f64, width: f64, grid_bottom: f64) -> f64 {
        let style = TextStyle { colour: style::FOREGROUND, ..TICK.aligned(Align::Centre) };
        let are_numbers = are_numbers(&self.columns);
        let needed = if are_numbers { style.widest(&self.columns).min(80.0) + 8.0 } else { 30.0 };
        let step = (needed / width).ceil().max(1.0) as usize;
        let style = if style.widest(&self.columns) + 4.0 > width && !are_numbers {
            TextStyle { size: 10.0, ..style }
        } else {
            style
        };
        let mut bottom = grid_bottom;
        for (column, name) in self.columns.iter().enumerate().skip(step / 2).step_by(step) {
            let (middle, half) = (left + (column as f64 + 0.5) * width, width * step as f64 / 2.0 - 2.0);
            if middle + half <= left + width * self.columns.len() as f64 + 12.0 {
                bottom = bottom.max(canvas.paragraph(
                    Area { left: middle - half, right: middle + half, top: grid_bottom + 4.0 },
                    name,
                    style,
                ));
            }
        }
        if step > 1 && !are_numbers {
            let area = Area { left, right: left + width * self.columns.len() as f64, top: bottom + 2.0 };
            bottom = canvas.paragraph(area, &format!("One column in {step} is named."), TICK.aligned(Align::Centre));
        }
        bottom + 2.0
    }

    /// Draws the colour bar, from the lowest value to the highest, and returns the y of its bottom edge.
    fn colour_bar(&self, canvas: &mut Canvas, area: Area, (min, max): (f64, f64)) -> f64 {
        const STEPS: u8 = 10;
        let (y, highest) = (area.top + 8.0, self.axis.unit.short(max));
        let title = TICK.fit(
            &format!("{}: {}", self.axis.title, self.axis.unit.short(min)),
            area.width() - 100.0 - TICK.width(&highest),
        );
        let start = area.left + TICK.width(&title) + 6.0;
        canvas.label((area.left, y), &title, TICK);
        for step in (0..STEPS).map(f64::from) {
            canvas.rectangle(
                (start + 8.0 * step, y - 5.0),
                (start + 8.0 * (step + 1.0), y + 5.0),
                style::shade(step / f64::from(STEPS - 1)),
            );
        }
        canvas.label((start + 8.0 * f64::from(STEPS) + 6.0, y), &highest, TICK);
        area.top + 16.0
    }
}
