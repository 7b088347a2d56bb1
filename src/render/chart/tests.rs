//! Tests of a chart's layout, and a helper for others: every shape is within the canvas, and no two labels overlap.

use super::canvas::{Align, Shape, TextStyle};
use super::{Chart, Width};
use crate::report::chart::{Axis, BarStyle, Bars, Plot, Point, Reference, Series};
use crate::report::number::Unit;

/// Draws the chart at both widths, and panics if anything is off the page or any two labels overlap.
pub fn assert_legible(chart: &Chart) {
    assert_legible_at(chart, Width::Page);
    assert_legible_at(chart, Width::Phone);
}

fn assert_legible_at(chart: &Chart, width: Width) {
    let canvas = chart.draw(width);
    let on_page = |&(x, y): &(f64, f64)| (0.0..=canvas.width).contains(&x) && (0.0..=canvas.height).contains(&y);
    let mut labels: Vec<(&str, [f64; 4])> = Vec::new();
    for shape in &canvas.shapes {
        let positions = match shape {
            Shape::Rectangle(corner, opposite, _) => vec![*corner, *opposite],
            Shape::Polygon(positions, ..) | Shape::Line(positions, ..) => positions.clone(),
            Shape::Dot(centre, ..) => vec![*centre],
            Shape::Label((x, y), text, style) => {
                let left = match style.align {
                    Align::Left => *x,
                    Align::Centre => x - style.width(text) / 2.0,
                    Align::Right => x - style.width(text),
                };
                let bounds = [left, y - style.size / 2.0, left + style.width(text), y + style.size / 2.0];
                for (other, other_bounds) in &labels {
                    let overlaps = bounds[0] < other_bounds[2]
                        && other_bounds[0] < bounds[2]
                        && bounds[1] < other_bounds[3]
                        && other_bounds[1] < bounds[3];
                    assert!(!overlaps, "{} at {width:?}: `{text}` overlaps `{other}`", chart.name);
                }
                assert!(!text.contains("NaN"), "{}: `{text}`", chart.name);
                labels.push((text, bounds));
                vec![(bounds[0], bounds[1]), (bounds[2], bounds[3])]
            }
        };
        assert!(positions.iter().all(on_page), "{} at {width:?}: {positions:?} is off the page", chart.name);
    }
    assert!(canvas.svg().unwrap().trim_end().ends_with("</svg>"));
}

#[test]
fn a_figure_just_short_of_the_reference_line_is_printed_on_its_own_side_of_it() {
    for (sign, style) in [(1.0, BarStyle::Grouped), (-1.0, BarStyle::Grouped), (1.0, BarStyle::Dots)] {
        let points = [(0.0, 0.24), (1.0, 0.4)].map(|(x, y)| Point { x, y: sign * y, range: None });
        let plot = Plot::Bars(Bars {
            axis: Axis::new("Share", Unit::Percent),
            category_title: String::new(),
            categories: vec!["near".to_owned(), "far".to_owned()],
            series: vec![Series::new("", points)],
            style,
            reference: Some(Reference::line(sign * 0.25)),
        });
        let (name, title, subtitle, notes) = Default::default();
        let chart = Chart { name, is_from_breakdown: false, title, subtitle, notes, plot };
        assert_legible(&chart);
        let (mut line, mut label) = (None, None);
        for shape in chart.draw(Width::Page).shapes {
            if let Shape::Line(ends, _, 1.5) = &shape {
                line = Some(ends[0].0);
            } else if let Shape::Label((x, _), text, _) = shape
                && text.contains("24")
            {
                label = Some(x);
            }
        }
        assert!(sign * label.unwrap() < sign * line.unwrap());
    }
}

#[test]
fn a_number_is_not_left_alone_on_the_last_line() {
    let (style, text) = (TextStyle::NOTE, "played by the fixed agent, seed 1");
    assert_eq!(style.wrap(text, style.width(text) - 1.0, 4), ["played by the fixed agent,", "seed 1"]);
    assert_eq!(style.wrap("level 12", style.width("level 1"), 4), ["level", "12"]);
}
