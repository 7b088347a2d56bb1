//! Heat maps, with the figure written in each cell that has room for it.

use super::canvas::{Align, Area, Canvas, Text};
use super::frame::TICK;
use super::style;
use crate::report::chart::{HeatMap, extent};

/// The height that a row's name takes.
const ROW_NAME: f64 = 15.0;

fn are_numbers(names: &[String]) -> bool {
    names.iter().all(|name| name.parse::<f64>().is_ok())
}

impl HeatMap {
    pub fn draw(&self, canvas: &mut Canvas, area: Area) -> f64 {
        let names: Vec<_> = self.rows.iter().map(|name| Text::LABEL.fit(name, 0.35 * area.width())).collect();
        let left = area.left + Text::LABEL.widest(&names) + 10.0;
        let width = (area.right - left) / self.columns.len().max(1) as f64;
        let height = (640.0 / self.rows.len().max(1) as f64).min(if self.rows.len() > 8 { 26.0 } else { 38.0 });
        // A reader can count between numbers, but each word needs room for its name.
        let height = if are_numbers(&self.rows) { height } else { height.max(ROW_NAME) };
        let top = canvas.paragraph(area, &self.row_title, Text::LABEL) + 4.0;
        let floor = top + height * self.rows.len() as f64;

        for (row, name) in names.iter().enumerate().step_by((ROW_NAME / height).ceil() as usize) {
            canvas.label((left - 10.0, top + (row as f64 + 0.5) * height), name, Text::LABEL.aligned(Align::Right));
        }
        let span = self.span.unwrap_or_else(|| extent(self.values.iter().flatten().copied()));
        let figures: Vec<_> = self
            .values
            .iter()
            .map(|value| {
                value.filter(|_| self.kinds.is_empty()).map_or_else(String::new, |it| self.axis.unit.compact(it))
            })
            .collect();
        let sizes = [13.0, 11.0, 9.0].map(|size| Text { size, ..Text::LABEL.aligned(Align::Centre) });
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
                _ => style::BLANK,
            };
            canvas.rectangle((x + gap, y + gap), (x + width - gap, y + height - gap), colour);
            if let Some(style) = figure_style {
                canvas.label(
                    (x + width / 2.0, y + height / 2.0),
                    figure,
                    Text { colour: style::ink_on(colour), ..style },
                );
            }
        }
        let below = self.label_columns(canvas, left, width, floor);
        let below =
            canvas.paragraph(Area { left, top: below, ..area }, &self.column_title, Text::LABEL.aligned(Align::Centre));
        if self.kinds.is_empty() { self.key(canvas, Area { top: below + 8.0, ..area }, span) } else { below }
    }

    /// Numbers are thinned out when they are crowded; words are wrapped and cut.
    fn label_columns(&self, canvas: &mut Canvas, left: f64, width: f64, floor: f64) -> f64 {
        let style = Text { colour: style::INK, ..TICK.aligned(Align::Centre) };
        let are_numbers = are_numbers(&self.columns);
        let needed = if are_numbers { style.widest(&self.columns).min(80.0) + 8.0 } else { 30.0 };
        let step = (needed / width).ceil().max(1.0) as usize;
        let style = if style.widest(&self.columns) + 4.0 > width && !are_numbers {
            Text { size: 10.0, ..style }
        } else {
            style
        };
        let mut bottom = floor;
        for (column, name) in self.columns.iter().enumerate().skip(step / 2).step_by(step) {
            let (middle, half) = (left + (column as f64 + 0.5) * width, width * step as f64 / 2.0 - 2.0);
            if middle + half <= left + width * self.columns.len() as f64 + 12.0 {
                bottom = bottom.max(canvas.paragraph(
                    Area { left: middle - half, right: middle + half, top: floor + 4.0 },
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

    fn key(&self, canvas: &mut Canvas, area: Area, (least, most): (f64, f64)) -> f64 {
        const STEPS: u8 = 10;
        let (y, highest) = (area.top + 8.0, self.axis.unit.short(most));
        let title = TICK.fit(
            &format!("{}: {}", self.axis.title, self.axis.unit.short(least)),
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
