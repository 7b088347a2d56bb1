//! Paints a canvas with plotters, as SVG or PNG.

use std::io::{self, Write};

use plotters::prelude::{BitMapBackend, Color, DrawingBackend, SVGBackend};
use plotters_backend::text_anchor::{HPos, Pos, VPos};
use plotters_backend::{BackendColor, BackendTextStyle, DrawingErrorKind, FontFamily, FontStyle};

use super::canvas::{Align, Canvas, Shape, Spot, Text};
use super::{font, style};

/// plotters draws on whole pixels without smoothing, so both formats are painted this much larger. A PNG is then
/// averaged down to half of that.
const SCALE: f64 = 3.0;

type Painted<B> = Result<(), DrawingErrorKind<<B as DrawingBackend>::ErrorType>>;

fn pixel((x, y): Spot) -> (i32, i32) {
    ((x * SCALE).round() as i32, (y * SCALE).round() as i32)
}

impl Canvas {
    /// Even in both directions, so that it halves.
    fn size(&self) -> (u32, u32) {
        let even = |length: f64| (length * SCALE / 2.0).ceil() as u32 * 2;
        (even(self.width), even(self.height))
    }

    pub fn svg(&self) -> io::Result<String> {
        let (mut svg, (width, height)) = (String::new(), self.size());
        let mut backend = SVGBackend::with_string(&mut svg, (width, height));
        self.paint(&mut backend, |backend, spot, text, style| backend.draw_text(text, &style, pixel(spot)))
            .map_err(io::Error::other)?;
        drop(backend);
        // Show it at its true size, and drop what every element repeats.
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

    pub fn write_png(&self, sink: impl Write) -> io::Result<()> {
        let (width, height) = self.size();
        let stride = 3 * width as usize;
        let mut large = vec![0; stride * height as usize];
        self.paint(&mut BitMapBackend::with_buffer(&mut large, (width, height)), stamp).map_err(io::Error::other)?;

        let mut small = Vec::with_capacity(large.len() / 4);
        for (upper, lower) in large.chunks_exact(2 * stride).map(|rows| rows.split_at(stride)) {
            for (upper, lower) in upper.as_chunks::<6>().0.iter().zip(lower.as_chunks::<6>().0) {
                let average = |channel: usize| {
                    [upper[channel], upper[channel + 3], lower[channel], lower[channel + 3]]
                        .map(u16::from)
                        .iter()
                        .sum::<u16>()
                        / 4
                };
                small.extend([0, 1, 2].map(|channel| average(channel) as u8));
            }
        }
        let mut encoder = png::Encoder::new(sink, width / 2, height / 2);
        encoder.set_color(png::ColorType::Rgb);
        encoder.set_filter(png::Filter::Up);
        let mut writer = encoder.write_header()?;
        writer.write_image_data(&small)?;
        Ok(writer.finish()?)
    }

    fn paint<B: DrawingBackend>(
        &self,
        backend: &mut B,
        write: impl Fn(&mut B, Spot, &str, Text) -> Painted<B>,
    ) -> Painted<B> {
        let (width, height) = self.size();
        backend.draw_rect((0, 0), (width as i32, height as i32), &style::PAPER, true)?;
        for shape in &self.shapes {
            match shape {
                Shape::Rectangle(a, b, colour) => {
                    backend.draw_rect(
                        pixel((a.0.min(b.0), a.1.min(b.1))),
                        pixel((a.0.max(b.0), a.1.max(b.1))),
                        colour,
                        true,
                    )?;
                }
                Shape::Polygon(corners, colour, opacity) => {
                    backend.fill_polygon(corners.iter().copied().map(pixel), &colour.mix(*opacity))?
                }
                Shape::Line(spots, colour, width) => {
                    let mut path: Vec<_> = spots.iter().copied().map(pixel).collect();
                    path.dedup();
                    if path.len() > 1 {
                        backend.draw_path(path, &colour.stroke_width((width * SCALE).round() as u32))?;
                    }
                }
                Shape::Dot(centre, colour, radius) => {
                    backend.draw_circle(pixel(*centre), (radius * SCALE) as u32, colour, true)?
                }
                Shape::Label(spot, text, style) => write(backend, *spot, text, *style)?,
            }
        }
        backend.present()
    }
}

/// Draws text on a bitmap. plotters' own way ignores each letter's side bearing, which spaces words unevenly.
fn stamp<B: DrawingBackend>(backend: &mut B, (x, middle): Spot, text: &str, style: Text) -> Painted<B> {
    let (left, baseline) = pixel((style.start(x, text), middle + 0.33 * style.size));
    let mut painted = Ok(());
    font::rasterize(text, style.size * SCALE, style.bold, |x, y, cover| {
        if cover > 0.0 && painted.is_ok() {
            painted = backend.draw_pixel(
                (left + x, baseline + y),
                BackendColor { alpha: cover.min(1.0).into(), rgb: style.colour.rgb() },
            );
        }
    });
    painted
}

impl BackendTextStyle for Text {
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
        Ok(((0, 0), pixel((self.width(text), self.size))))
    }

    /// Never called: SVG holds text as text, and bitmaps use [`stamp`].
    fn draw<E, F: FnMut(i32, i32, BackendColor) -> Result<(), E>>(
        &self,
        _: &str,
        _: (i32, i32),
        _: F,
    ) -> Result<Result<(), E>, Self::FontError> {
        Ok(Ok(()))
    }
}
