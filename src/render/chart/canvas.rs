//! The canvas that charts are laid out on: a display list of shapes and text, in pixels from the top left. Also
//! measures and wraps text.

use super::font;
use super::frame::Frame;
use super::style::{self, Colour};
use crate::text::printable;

/// `(x, y)` in pixels.
pub type Position = (f64, f64);

#[derive(Default)]
pub struct Canvas {
    pub width: f64,
    pub height: f64,
    pub shapes: Vec<Shape>,
    /// The axes of the last x-y plot that was drawn, for converting data values to pixels afterwards.
    pub frame: Option<Frame>,
}

pub enum Shape {
    /// Two opposite corners, and the fill.
    Rectangle(Position, Position, Colour),
    /// The vertices, the fill and its opacity.
    Polygon(Vec<Position>, Colour, f64),
    /// A polyline's vertices, colour and stroke width.
    Line(Vec<Position>, Colour, f64),
    /// The centre, the fill and the radius.
    Dot(Position, Colour, f64),
    /// The anchor, the text and its style. The text is centred vertically on the anchor.
    Label(Position, String, TextStyle),
}

/// A region to draw in. It has no bottom edge, since a chart grows downwards as far as it needs.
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
pub struct TextStyle {
    pub size: f64,
    pub bold: bool,
    pub colour: Colour,
    pub align: Align,
}

impl TextStyle {
    pub const LABEL: Self = Self { size: 13.0, bold: false, colour: style::FOREGROUND, align: Align::Left };
    pub const TITLE: Self = Self { size: 18.0, bold: true, ..Self::LABEL };
    pub const NOTE: Self = Self { size: 12.0, colour: style::MUTED, ..Self::LABEL };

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

    /// Breaks `text` into at most `max_lines` lines that fit `width`, with an ellipsis if it had to be cut.
    pub fn wrap(&self, text: &str, width: f64, max_lines: usize) -> Vec<String> {
        let text = crate::text::shorten(&printable(text), 200 * max_lines);
        let (mut lines, mut rest) = (Vec::new(), text.trim());
        while !rest.is_empty() {
            if self.width(rest) <= width {
                lines.push(rest.to_owned());
                break;
            }
            let is_last = lines.len() + 1 == max_lines;
            let room = if is_last { width - self.width("…") } else { width };
            let ends: Vec<usize> = rest.char_indices().map(|(at, letter)| at + letter.len_utf8()).collect();
            let fits = ends[ends.partition_point(|&end| self.width(&rest[..end]) <= room).saturating_sub(1)];
            if is_last {
                lines.push(format!("{}…", rest[..fits].trim_end()));
                break;
            }
            let after = |breaks: &[char]| rest[..fits].rfind(breaks).map(|at| at + 1);
            let mut end = after(&[' ', ';']).or_else(|| after(&[',', '.', '='])).unwrap_or(fits);
            // A last line of only a number, as in "seed 1", takes the word before it along.
            if rest[end..].bytes().all(|it| it.is_ascii_digit()) {
                let earlier = rest[..end].trim_end().rfind(' ').map(|at| at + 1);
                end = earlier.filter(|&at| self.width(&rest[at..]) <= width).unwrap_or(end);
            }
            let (line, more) = rest.split_at(end);
            lines.push(line.trim_end().to_owned());
            rest = more.trim_start();
        }
        lines
    }

    /// Shortens `text` to one line that fits `width`, with an ellipsis if it had to be cut.
    pub fn fit(&self, text: &str, width: f64) -> String {
        self.wrap(text, width, 1).concat()
    }
}

impl Canvas {
    /// The `[left, top, width, height]` in pixels of the vertical strip of the plot between two x values.
    pub fn strip(&self, from: f64, to: f64) -> Option<[f64; 4]> {
        let Frame { x, y, .. } = self.frame.as_ref()?;
        Some([x.at(from), y.pixels.1, x.at(to) - x.at(from), y.pixels.0 - y.pixels.1])
    }

    pub fn rectangle(&mut self, corner: Position, opposite: Position, colour: Colour) {
        self.shapes.push(Shape::Rectangle(corner, opposite, colour));
    }

    pub fn polygon(&mut self, corners: impl IntoIterator<Item = Position>, colour: Colour, opacity: f64) {
        self.shapes.push(Shape::Polygon(corners.into_iter().collect(), colour, opacity));
    }

    pub fn line(&mut self, positions: impl IntoIterator<Item = Position>, colour: Colour, width: f64) {
        self.shapes.push(Shape::Line(positions.into_iter().collect(), colour, width));
    }

    pub fn dot(&mut self, centre: Position, colour: Colour, radius: f64) {
        self.shapes.push(Shape::Dot(centre, colour, radius));
    }

    pub fn label(&mut self, position: Position, text: &str, style: TextStyle) {
        if !text.is_empty() {
            self.shapes.push(Shape::Label(position, printable(text), style));
        }
    }

    /// Draws several lines of text, as a block that is centred vertically on the given position.
    pub fn lines(&mut self, (x, middle): Position, lines: &[String], style: TextStyle) {
        for (index, line) in lines.iter().enumerate() {
            self.label((x, middle + (index as f64 - (lines.len() - 1) as f64 / 2.0) * style.size * 1.15), line, style);
        }
    }

    /// Draws text wrapped to the area's width, in at most four lines, and returns the y of its bottom edge.
    pub fn paragraph(&mut self, area: Area, text: &str, style: TextStyle) -> f64 {
        let x = if style.align == Align::Centre { area.left + area.width() / 2.0 } else { area.left };
        style.wrap(text, area.width(), 4).iter().fold(area.top, |top, line| {
            self.label((x, top + style.line_height() / 2.0), line, style);
            top + style.line_height()
        })
    }
}
