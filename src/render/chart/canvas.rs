//! A laid-out picture: shapes and measured text, in pixels from the top left.

use super::font;
use super::frame::Frame;
use super::style::{self, Colour};
use crate::text::printable;

pub type Spot = (f64, f64);

#[derive(Default)]
pub struct Canvas {
    pub width: f64,
    pub height: f64,
    pub shapes: Vec<Shape>,
    /// Of the last plot with numbers along both axes.
    pub frame: Option<Frame>,
}

pub enum Shape {
    Rectangle(Spot, Spot, Colour),
    /// With its opacity.
    Polygon(Vec<Spot>, Colour, f64),
    /// With its width.
    Line(Vec<Spot>, Colour, f64),
    /// With its radius.
    Dot(Spot, Colour, f64),
    /// The spot is at the middle of the text's height.
    Label(Spot, String, Text),
}

/// Room to draw in, open at the bottom.
#[derive(Clone, Copy)]
pub struct Area {
    pub left: f64,
    pub right: f64,
    pub top: f64,
}

impl Area {
    pub fn width(&self) -> f64 {
        self.right - self.left
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Align {
    Left,
    Centre,
    Right,
}

#[derive(Clone, Copy)]
pub struct Text {
    pub size: f64,
    pub bold: bool,
    pub colour: Colour,
    pub align: Align,
}

impl Text {
    pub const LABEL: Self = Self { size: 13.0, bold: false, colour: style::INK, align: Align::Left };
    pub const TITLE: Self = Self { size: 18.0, bold: true, ..Self::LABEL };
    pub const NOTE: Self = Self { size: 12.0, colour: style::PENCIL, ..Self::LABEL };

    pub const fn aligned(self, align: Align) -> Self {
        Self { align, ..self }
    }

    pub fn width(&self, text: &str) -> f64 {
        font::width(text, self.size, self.bold)
    }

    pub fn widest<'a>(&self, texts: impl IntoIterator<Item = &'a String>) -> f64 {
        texts.into_iter().map(|text| self.width(text)).fold(0.0, f64::max)
    }

    pub fn line_height(&self) -> f64 {
        self.size * 1.35
    }

    /// Breaks `text` into at most `most_lines` that fit `width`, with an ellipsis if it had to be cut.
    pub fn wrap(&self, text: &str, width: f64, most_lines: usize) -> Vec<String> {
        let text = crate::text::shorten(&printable(text), 200 * most_lines);
        let (mut lines, mut rest) = (Vec::new(), text.trim());
        while !rest.is_empty() {
            if self.width(rest) <= width {
                lines.push(rest.to_owned());
                break;
            }
            let is_last = lines.len() + 1 == most_lines;
            let room = if is_last { width - self.width("…") } else { width };
            let ends: Vec<usize> = rest.char_indices().map(|(at, letter)| at + letter.len_utf8()).collect();
            let fits = ends[ends.partition_point(|&end| self.width(&rest[..end]) <= room).saturating_sub(1)];
            if is_last {
                lines.push(format!("{}…", rest[..fits].trim_end()));
                break;
            }
            let after = |breaks: &[char]| rest[..fits].rfind(breaks).map(|at| at + 1);
            let (line, more) = rest.split_at(after(&[' ', ';']).or_else(|| after(&[',', '.', '='])).unwrap_or(fits));
            lines.push(line.trim_end().to_owned());
            rest = more.trim_start();
        }
        lines
    }

    /// One line that fits `width`.
    pub fn fit(&self, text: &str, width: f64) -> String {
        self.wrap(text, width, 1).concat()
    }
}

impl Canvas {
    /// The left, top, width and height of the strip of the plot between two values.
    pub fn strip(&self, from: f64, to: f64) -> Option<[f64; 4]> {
        let Frame { x, y, .. } = self.frame.as_ref()?;
        Some([x.at(from), y.pixels.1, x.at(to) - x.at(from), y.pixels.0 - y.pixels.1])
    }

    pub fn rectangle(&mut self, corner: Spot, opposite: Spot, colour: Colour) {
        self.shapes.push(Shape::Rectangle(corner, opposite, colour));
    }

    pub fn polygon(&mut self, corners: impl IntoIterator<Item = Spot>, colour: Colour, opacity: f64) {
        self.shapes.push(Shape::Polygon(corners.into_iter().collect(), colour, opacity));
    }

    pub fn line(&mut self, spots: impl IntoIterator<Item = Spot>, colour: Colour, width: f64) {
        self.shapes.push(Shape::Line(spots.into_iter().collect(), colour, width));
    }

    pub fn dot(&mut self, centre: Spot, colour: Colour, radius: f64) {
        self.shapes.push(Shape::Dot(centre, colour, radius));
    }

    pub fn label(&mut self, spot: Spot, text: &str, style: Text) {
        if !text.is_empty() {
            self.shapes.push(Shape::Label(spot, printable(text), style));
        }
    }

    /// Several lines, centred on `spot` from top to bottom.
    pub fn lines(&mut self, (x, middle): Spot, lines: &[String], style: Text) {
        for (index, line) in lines.iter().enumerate() {
            self.label((x, middle + (index as f64 - (lines.len() - 1) as f64 / 2.0) * style.size * 1.15), line, style);
        }
    }

    /// Wraps text across the area, and returns where it ends.
    pub fn paragraph(&mut self, area: Area, text: &str, style: Text) -> f64 {
        let x = if style.align == Align::Centre { area.left + area.width() / 2.0 } else { area.left };
        style.wrap(text, area.width(), 4).iter().fold(area.top, |top, line| {
            self.label((x, top + style.line_height() / 2.0), line, style);
            top + style.line_height()
        })
    }
}
