//! Lays out bar charts (grouped or stacked) and dot plots, with whiskers for intervals. The bars are horizontal, which
//! leaves room for long category names.

use super::canvas::{Align, Area, Canvas, TextStyle};
use super::frame::{Scale, TICK};
use super::{stack, style};
use crate::report::chart::{BarStyle, Bars, Point, Reference, extent};
use crate::report::number::UNKNOWN;

/// The height of one bar's row, in pixels.
const BAR_HEIGHT: f64 = 17.0;
/// If the bars would have fewer pixels than this, the names move from beside them to above them.
const MIN_PLOT_WIDTH: f64 = 170.0;
/// The largest fraction of the width that the category names may take.
const NAME_SHARE: f64 = 0.42;
/// The style of the figure at a bar's end.
const VALUE: TextStyle = TextStyle { colour: style::FOREGROUND, ..TICK };

struct Layout {
    /// The right edge of the names. `None` puts each name above its bars, and the values in a column on the right.
    names_end: Option<f64>,
    /// The left and right ends of the value axis.
    pixels: (f64, f64),
}

/// One bar, with its value and the label that is printed beside it.
struct Bar {
    /// `(from, to, series index)` for each coloured part. Only a stacked bar has several.
    segments: Vec<(f64, f64, usize)>,
    point: Point,
    value_label: String,
}

impl Bars {
    /// Draws the chart, and returns the y of its bottom edge.
    pub fn draw(&self, canvas: &mut Canvas, area: Area) -> f64 {
        let bars = self.bars();
        let layout = self.layout(&bars, area);
        let ends = bars.iter().flatten().flat_map(|bar| bar.point.y_range());
        let (least, most) = extent(ends.chain([0.0]).chain(self.reference.into_iter().flat_map(Reference::band)));
        let scale = Scale::across((least, if most > least { most } else { 1.0 }), self.axis.unit, 0.0, layout.pixels);

        let mut top = canvas.paragraph(area, &self.category_title, TextStyle::NOTE);
        for (name, bars) in self.categories.iter().zip(&bars) {
            let beside = layout.names_end.map(|end| (end, TextStyle::LABEL.wrap(name, NAME_SHARE * area.width(), 3)));
            if beside.is_none() {
                top = canvas.paragraph(Area { top: top + 4.0, ..area }, name, TextStyle::LABEL);
            }
            let bars_height = bars.len().max(1) as f64 * BAR_HEIGHT;
            let height =
                beside.as_ref().map_or(bars_height + 4.0, |(_, name)| bars_height.max(name.len() as f64 * 15.0) + 11.0);
            if let Some([left, right]) = self.reference.map(|it| it.band().map(|end| scale.at(end)))
                && left < right
            {
                canvas.rectangle((left, top), (right, top + height), style::BAND);
            }
            for (tick, colour) in
                scale.ticks.iter().map(|(tick, _)| (*tick, style::GRID_LINE)).chain([(0.0, style::MUTED)])
            {
                canvas.line([(scale.at(tick), top), (scale.at(tick), top + height)], colour, 1.0);
            }
            let reference = self.reference.map(|it| scale.at(it.value));
            if let Some(x) = reference {
                canvas.line([(x, top), (x, top + height)], style::MUTED, 1.5);
            }
            let middle = top + height / 2.0;
            if let Some((end, name)) = &beside {
                canvas.lines((*end, middle), name, TextStyle::LABEL.aligned(Align::Right));
            }
            for (index, bar) in bars.iter().enumerate() {
                let y = middle + (BAR_HEIGHT - bars_height) / 2.0 + index as f64 * BAR_HEIGHT;
                let ends = self.draw_bar(canvas, &scale, y, bar);
                let (x, style) = match beside {
                    None => (area.right, VALUE.aligned(Align::Right)),
                    Some(_) => self.place_label(bar, ends, scale.at(0.0), reference),
                };
                canvas.label((x, y), &bar.value_label, style);
            }
            if bars.is_empty() {
                canvas.label((scale.at(0.0) + 7.0, middle), UNKNOWN, TICK);
            }
            top += height;
        }
        scale.label_below(canvas, area, top, &self.axis.title)
    }

    /// The x and style of a bar's label, which goes just past the end of its whisker. If the reference line would strike
    /// through it there, it goes inside the bar, or beyond the line if the bar has no room. All positions are in pixels.
    fn place_label(&self, bar: &Bar, (low, high): (f64, f64), zero: f64, reference: Option<f64>) -> (f64, TextStyle) {
        let (direction, inner, outer, outwards, inwards) = match bar.point.y < 0.0 {
            true => (-1.0, high, low, Align::Right, Align::Left),
            false => (1.0, low, high, Align::Left, Align::Right),
        };
        let (gap, length) = (7.0 * direction, VALUE.width(&bar.value_label) + 10.0);
        let Some(line) = reference.filter(|line| (0.0..length).contains(&((line - outer) * direction))) else {
            return (outer + gap, VALUE.aligned(outwards));
        };
        match bar.segments[..] {
            [(.., series)] if (inner - zero) * direction >= length => {
                let behind = if self.style == BarStyle::Dots { style::BACKGROUND } else { style::series(series) };
                (inner - gap, TextStyle { colour: style::text_colour_on(behind), ..VALUE.aligned(inwards) })
            }
            _ => (line + gap, VALUE.aligned(outwards)),
        }
    }

    /// Names go beside their bars and figures at the bars' ends, unless that leaves the bars too little room.
    fn layout(&self, bars: &[Vec<Bar>], area: Area) -> Layout {
        let room = |is_negative: bool| {
            let on_this_side = bars.iter().flatten().filter(|bar| (bar.point.y < 0.0) == is_negative);
            TICK.widest(on_this_side.map(|bar| &bar.value_label)) + 10.0
        };
        let names: Vec<_> =
            self.categories.iter().flat_map(|name| TextStyle::LABEL.wrap(name, NAME_SHARE * area.width(), 3)).collect();
        let names_end = area.left + TextStyle::LABEL.widest(&names);
        let pixels = (names_end + 2.0 + room(true), area.right - room(false).max(30.0));
        if pixels.1 - pixels.0 >= MIN_PLOT_WIDTH {
            return Layout { names_end: Some(names_end), pixels };
        }
        Layout {
            names_end: None,
            pixels: (area.left + 16.0, area.right - room(true).max(room(false)).min(0.6 * area.width())),
        }
    }

    /// The bars of each category: one for each series, or a single stacked bar.
    fn bars(&self) -> Vec<Vec<Bar>> {
        let mut bars: Vec<Vec<Bar>> = self.categories.iter().map(|_| Vec::new()).collect();
        for (colour, (series, stacked)) in self.series.iter().zip(stack(&self.series)).enumerate() {
            for (index, (&point, (x, from, to))) in series.points.iter().zip(stacked).enumerate() {
                let row = &mut bars[x as usize];
                match (self.style, row.first_mut()) {
                    (BarStyle::Stacked, Some(bar)) => {
                        bar.segments.push((from, to, colour));
                        bar.point = Point { x, y: to, range: None };
                        bar.value_label = self.axis.unit.short(to);
                    }
                    _ => {
                        let label = series.labels.get(index).map_or_else(String::new, |label| format!(" {label}"));
                        row.push(Bar {
                            segments: vec![(0.0, point.y, colour)],
                            point,
                            value_label: self.axis.unit.short(point.y) + &label,
                        });
                    }
                }
            }
        }
        bars
    }

    /// Draws one bar or dot with its whisker. Returns the pixel x of both ends of its interval, for placing the label.
    fn draw_bar(&self, canvas: &mut Canvas, scale: &Scale, y: f64, Bar { segments, point, .. }: &Bar) -> (f64, f64) {
        for &(from, to, colour) in segments.iter().filter(|(from, to, _)| from != to && self.style != BarStyle::Dots) {
            canvas.rectangle(
                (scale.at(from), y - BAR_HEIGHT / 2.0 + 1.0),
                (scale.at(to), y + BAR_HEIGHT / 2.0 - 1.0),
                style::series(colour),
            );
        }
        let [low, high] = point.y_range().map(|value| scale.at(value));
        if high - low >= 3.0 {
            canvas.line([(low, y), (high, y)], style::FOREGROUND, 1.3);
        }
        if self.style == BarStyle::Dots {
            canvas.dot((scale.at(point.y), y), style::series(segments[0].2), 4.5);
        }
        (low, high)
    }
}
