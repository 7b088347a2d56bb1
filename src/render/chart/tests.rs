//! The check that every chart in the tests goes through.

use super::canvas::{Align, Shape};
use super::{Chart, Width};

/// Draws the chart, and fails if anything is off the page or any two labels touch.
pub fn assert_legible(chart: &Chart) {
    assert_legible_at(chart, Width::Page);
    assert_legible_at(chart, Width::Phone);
}

fn assert_legible_at(chart: &Chart, width: Width) {
    let canvas = chart.draw(width);
    let on_page = |&(x, y): &(f64, f64)| (0.0..=canvas.width).contains(&x) && (0.0..=canvas.height).contains(&y);
    let mut labels: Vec<(&str, [f64; 4])> = Vec::new();
    for shape in &canvas.shapes {
        let spots = match shape {
            Shape::Rectangle(corner, opposite, _) => vec![*corner, *opposite],
            Shape::Polygon(spots, ..) | Shape::Line(spots, ..) => spots.clone(),
            Shape::Dot(centre, ..) => vec![*centre],
            Shape::Label((x, y), text, style) => {
                let left = match style.align {
                    Align::Left => *x,
                    Align::Centre => x - style.width(text) / 2.0,
                    Align::Right => x - style.width(text),
                };
                let own = [left, y - style.size / 2.0, left + style.width(text), y + style.size / 2.0];
                for (other, its) in &labels {
                    let touch = own[0] < its[2] && its[0] < own[2] && own[1] < its[3] && its[1] < own[3];
                    assert!(!touch, "{} at {width:?}: `{text}` overlaps `{other}`", chart.name);
                }
                assert!(!text.contains("NaN"), "{}: `{text}`", chart.name);
                labels.push((text, own));
                vec![(own[0], own[1]), (own[2], own[3])]
            }
        };
        assert!(spots.iter().all(on_page), "{} at {width:?}: {spots:?} is off the page", chart.name);
    }
    assert!(canvas.svg().unwrap().trim_end().ends_with("</svg>"));
}
