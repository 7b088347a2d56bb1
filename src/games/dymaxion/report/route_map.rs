//! Draws the map for a replay: a crawl's route and the landscapes that it rolled, on the unfolded icosahedron.

use crate::games::dymaxion::rules::globe::{GLOBE, ZONES_PER_CONTINENT, Zone};
use crate::games::dymaxion::rules::terms::Landscape;
use crate::games::dymaxion::rules::world::World;
use crate::model::{Map, Spot};
use crate::params::Word;
use crate::text;

/// By landscape, an index into the chart palette: sky blue, green, yellow, orange, pink, grey and blue.
const COLOURS: [usize; 7] = [4, 2, 7, 1, 5, 6, 0];

/// Draws the map. `route` lists the zones entered, in order. Its line is broken wherever it crosses an edge that the
/// unfolding has cut.
pub fn draw(world: &World, route: &[usize]) -> Map {
    let mut path = vec![vec![centroid(&GLOBE[route[0]].corners)]];
    for step in route.windows(2) {
        let (leaving, entering) = (centroid(&border(step[0], step[1])), centroid(&border(step[1], step[0])));
        let is_cut = (leaving.0 - entering.0).hypot(leaving.1 - entering.1) > 0.01;
        path.last_mut().into_iter().for_each(|piece| piece.extend(is_cut.then_some(leaving)));
        path.extend(is_cut.then(|| vec![entering]));
        path.last_mut().into_iter().for_each(|piece| piece.push(centroid(&GLOBE[step[1]].corners)));
    }
    let continent_borders = |(number, zone): (usize, &'static Zone)| {
        let foreign =
            zone.neighbours.iter().filter(move |other| *other / ZONES_PER_CONTINENT != number / ZONES_PER_CONTINENT);
        foreign.map(move |&other| border(number, other))
    };
    Map {
        title: "The route".into(),
        note:
            "The globe is unfolded, north up; thin lines part its twenty continents, and pale zones were never rolled. \
               The route runs from the ring to the dot, and jumps where the globe is cut."
                .into(),
        legend: Landscape::all().iter().map(text::title).zip(COLOURS).collect(),
        tiles: GLOBE
            .iter()
            .zip(world.landscapes)
            .map(|(zone, land)| (zone.corners.map(rounded).into(), land.map(|land| land as usize)))
            .collect(),
        borders: GLOBE.iter().enumerate().flat_map(continent_borders).collect(),
        path,
    }
}

/// The two ends of the edge between `zone` and `neighbour`. An edge that the unfolding has cut appears twice on the
/// map, and this returns the copy on `zone`'s side.
fn border(zone: usize, neighbour: usize) -> [Spot; 2] {
    let exit = GLOBE[zone].neighbours.iter().position(|&other| other == neighbour).unwrap_or(0);
    [1, 2].map(|step| rounded(GLOBE[zone].corners[(exit + step) % 3]))
}

fn centroid(spots: &[Spot]) -> Spot {
    let (x, y) = spots.iter().fold((0.0, 0.0), |sum, spot| (sum.0 + spot.0, sum.1 + spot.1));
    rounded((x / spots.len() as f64, y / spots.len() as f64))
}

/// Rounds a point to three decimals. That is well under a pixel, and keeps saved results small.
fn rounded((x, y): Spot) -> Spot {
    ((x * 1000.0).round() / 1000.0, (y * 1000.0).round() / 1000.0)
}
