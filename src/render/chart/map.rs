//! Draws a game's map: polygonal tiles coloured by kind, with the route of one trial across them.

use super::canvas::{Area, Canvas};
use super::style;
use crate::model::{Map, Spot};
use crate::report::chart::extent;

/// Draws the map scaled to the area's width, and returns the y of its bottom edge.
pub fn draw(map: &Map, canvas: &mut Canvas, area: Area) -> f64 {
    let corners = || map.tiles.iter().flat_map(|(corners, _)| corners);
    let ((west, east), (north, south)) = (extent(corners().map(|spot| spot.0)), extent(corners().map(|spot| spot.1)));
    let scale = area.width() / (east - west).max(south - north).max(1e-9);
    let at = |&(x, y): &Spot| {
        (area.left + (x.clamp(west, east) - west) * scale, area.top + (y.clamp(north, south) - north) * scale)
    };

    for (corners, kind) in &map.tiles {
        let colour =
            kind.and_then(|kind| map.legend.get(kind)).map_or(style::GRID_LINE, |(_, colour)| style::series(*colour));
        // Shrinking each tile towards its centre leaves a gap that serves as an outline.
        let middle = |along: fn(&Spot) -> f64| corners.iter().map(along).sum::<f64>() / corners.len() as f64;
        let (x, y) = (middle(|spot| spot.0), middle(|spot| spot.1));
        canvas.polygon(corners.iter().map(|spot| at(&(x + (spot.0 - x) * 0.94, y + (spot.1 - y) * 0.94))), colour, 1.0);
    }
    map.borders.iter().for_each(|border| canvas.line(border.iter().map(at), style::MUTED, 0.7));
    // The route is a dark line over a wider white one, so that it shows on any tile.
    for (colour, width) in [(style::BACKGROUND, 4.0), (style::FOREGROUND, 2.0)] {
        for stroke in map.path.iter().flat_map(|piece| piece.windows(2)) {
            canvas.line(stroke.iter().map(at), colour, width);
        }
    }
    // A hollow dot marks the start, and a solid dot the end.
    let mut spots = map.path.iter().flatten().map(at);
    if let Some(start) = spots.next() {
        canvas.dot(spots.next_back().unwrap_or(start), style::FOREGROUND, 5.5);
        canvas.dot(start, style::FOREGROUND, 5.5);
        canvas.dot(start, style::BACKGROUND, 3.5);
    }
    area.top + (south - north) * scale
}
