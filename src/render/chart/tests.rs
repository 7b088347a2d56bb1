//! A test helper that checks a chart's layout: every shape is within the canvas, and no two labels overlap.

use super::canvas::{Align, Shape};
use super::{Chart, Width};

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
