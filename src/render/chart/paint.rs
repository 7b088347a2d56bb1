//! Paints a laid-out [`Canvas`] as SVG, with the SVG backend of the `plotters` crate.

use std::io;

use plotters::prelude::{Color, DrawingBackend, SVGBackend};
use plotters_backend::text_anchor::{HPos, Pos, VPos};
use plotters_backend::{BackendColor, BackendTextStyle, DrawingErrorKind, FontFamily, FontStyle};

use super::canvas::{Align, Canvas, Position, Shape, TextStyle};
use super::style;

/// Backend units per pixel. plotters takes integer coordinates, so scaling up gives sub-pixel precision.
const SCALE: f64 = 3.0;

type PaintResult<B> = Result<(), DrawingErrorKind<<B as DrawingBackend>::ErrorType>>;

/// Converts a position in pixels to backend units.
fn to_backend((x, y): Position) -> (i32, i32) {
    ((x * SCALE).round() as i32, (y * SCALE).round() as i32)
}

impl Canvas {
    /// The canvas's size in backend units. Both are rounded up to even, so that a PNG is a whole number of pixels.
    fn size(&self) -> (u32, u32) {
        let even = |length: f64| (length * SCALE / 2.0).ceil() as u32 * 2;
        (even(self.width), even(self.height))
    }

    pub fn svg(&self) -> io::Result<String> {
        let (mut svg, (width, height)) = (String::new(), self.size());
        let mut backend = SVGBackend::with_string(&mut svg, (width, height));
        self.paint(&mut backend).map_err(io::Error::other)?;
        drop(backend);
        // Replace the root element with one that displays at the true size, and strip attributes that every element
        // repeats.
        let body = svg.split_once('>').map_or("", |(_, body)| body);
        let body = [" opacity=\"1\"", " stroke=\"none\"", " font-family=\"sans-serif\""]
            .iter()
            .fold(body.to_owned(), |body, noise| body.replace(noise, ""));
        Ok(format!(
            r#"<svg xmlns="http://www.w3.org/2000/svg" width="{}" height="{}" viewBox="0 0 {width} {height}" font-family="DejaVu Sans, Helvetica, Arial, sans-serif" stroke-linejoin="round">{body}"#,
            self.width,
            (f64::from(height) / SCALE).round(),
        ))
    }

    fn paint<B: DrawingBackend>(&self, backend: &mut B) -> PaintResult<B> {
        let (width, height) = self.size();
        backend.draw_rect((0, 0), (width as i32, height as i32), &style::BACKGROUND, true)?;
        for shape in &self.shapes {
            match shape {
                Shape::Rectangle(a, b, colour) => {
                    backend.draw_rect(
                        to_backend((a.0.min(b.0), a.1.min(b.1))),
                        to_backend((a.0.max(b.0), a.1.max(b.1))),
                        colour,
                        true,
                    )?;
                }
                Shape::Polygon(corners, colour, opacity) => {
                    backend.fill_polygon(corners.iter().copied().map(to_backend), &colour.mix(*opacity))?
                }
                Shape::Line(positions, colour, width) => {
                    let mut path: Vec<_> = positions.iter().copied().map(to_backend).collect();
                    path.dedup();
                    if path.len() > 1 {
                        backend.draw_path(path, &colour.stroke_width((width * SCALE).round() as u32))?;
                    }
                }
                Shape::Dot(centre, colour, radius) => {
                    backend.draw_circle(to_backend(*centre), (radius * SCALE) as u32, colour, true)?
                }
                Shape::Label(position, text, style) => backend.draw_text(text, style, to_backend(*position))?,
            }
        }
        backend.present()
    }
}

impl BackendTextStyle for TextStyle {
    type FontError = std::convert::Infallible;

    fn color(&self) -> BackendColor {
        BackendColor { alpha: 1.0, rgb: self.colour.rgb() }
    }

    /// plotters divides by 1.24 to get the em.
    fn size(&self) -> f64 {
        self.size * SCALE * 1.24
    }

    fn style(&self) -> FontStyle {
        if self.bold { FontStyle::Bold } else { FontStyle::Normal }
    }

    fn anchor(&self) -> Pos {
        let across = match self.align {
            Align::Left => HPos::Left,
            Align::Centre => HPos::Center,
            Align::Right => HPos::Right,
        };
        Pos::new(across, VPos::Center)
    }

    fn family(&self) -> FontFamily<'_> {
        FontFamily::SansSerif
    }

    fn layout_box(&self, text: &str) -> Result<((i32, i32), (i32, i32)), Self::FontError> {
        Ok(((0, 0), to_backend((self.width(text), self.size))))
    }

    /// Never called: SVG holds text as text.
    fn draw<E, F: FnMut(i32, i32, BackendColor) -> Result<(), E>>(
        &self,
        _: &str,
        _: (i32, i32),
        _: F,
    ) -> Result<Result<(), E>, Self::FontError> {
        Ok(Ok(()))
    }
}
