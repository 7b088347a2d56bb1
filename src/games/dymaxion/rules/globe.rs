//! Builds the map: the geodesic subdivision (4, 1) of an icosahedron. Each of the 20 faces is a continent of 21
//! triangular zones, and each zone gets its neighbours, its latitude and its place on the unfolded net.
//!
//! On a grid whose second axis is 60 degrees anticlockwise of its first, a face has its corners at (0, 0), (4, 1) and
//! (-1, 5). Zones' centres lie on thirds of that grid, so a centre has integer barycentric coordinates ("weights") on
//! the face's corners, and centres can be compared exactly.

use std::collections::HashMap;
use std::sync::LazyLock;

use crate::model::Spot;

pub const ZONES: usize = 420;
/// Zones are numbered continent by continent.
pub const ZONES_PER_CONTINENT: usize = 21;
/// The sum of a point's three barycentric weights.
const WEIGHT_SUM: i32 = 63;

pub static GLOBE: LazyLock<Vec<Zone>> = LazyLock::new(build);

pub struct Zone {
    /// By exit: the zone beyond it.
    pub neighbours: [usize; 3],
    /// By exit: 1 for a step north, -1 for a step south, or 0. Only the zone's base counts as a step, which is the exit
    /// with the greatest change in latitude.
    pub northward: [i32; 3],
    /// In degrees.
    pub latitude: f64,
    /// By exit: the position of the opposite corner on the unfolded icosahedron.
    pub corners: [Spot; 3],
}

/// A face's corners, anticlockwise from outside: each vertex's number and its place when unfolded.
type Face = [(usize, Spot); 3];
/// A point in barycentric coordinates: three pairs of a vertex's number and its weight.
type Weights = [(usize, i32); 3];

/// The icosahedron's 20 faces. Vertex 0 is the north pole, 1 to 5 and 6 to 10 are the two rings, and 11 is the south
/// pole.
fn faces() -> Vec<Face> {
    let row = |level: f64| level * 3f64.sqrt() / 2.0;
    let upper = |k: usize| (1 + k % 5, (k as f64, row(1.0)));
    let lower = |k: usize| (6 + k % 5, (k as f64 + 0.5, row(2.0)));
    let column = |k: usize| {
        let (north, south) = ((0, (k as f64 + 0.5, 0.0)), (11, (k as f64 + 1.0, row(3.0))));
        [
            [north, upper(k), upper(k + 1)],
            [upper(k), lower(k), upper(k + 1)],
            [lower(k), lower(k + 1), upper(k + 1)],
            [lower(k), south, lower(k + 1)],
        ]
    };
    (0..5).flat_map(column).collect()
}

/// A vertex's position on the unit sphere.
fn vertex(number: usize) -> [f64; 3] {
    let ring = |steps: f64, height: f64| {
        let (sine, cosine) = (steps * 72f64.to_radians()).sin_cos();
        [2.0 * cosine, 2.0 * sine, height].map(|part| part / 5f64.sqrt())
    };
    match number {
        0 => [0.0, 0.0, 1.0],
        1..=5 => ring(number as f64 - 1.0, 1.0),
        6..=10 => ring(number as f64 - 5.5, -1.0),
        _ => [0.0, 0.0, -1.0],
    }
}

/// The barycentric weights of the grid point (x / 3, y / 3).
fn weights((x, y): (i32, i32)) -> [i32; 3] {
    let (second, third) = (5 * x + y, 4 * y - x);
    [WEIGHT_SUM - second - third, second, third]
}

/// Whether the zone with this centre belongs to the face. Two centres lie exactly on each edge, and the face owns the
/// first of them going anticlockwise.
fn is_owned(weights: [i32; 3]) -> bool {
    (0..3).all(|i| weights[i] > 0 || (weights[i] == 0 && weights[(i + 1) % 3] > weights[(i + 2) % 3]))
}

/// A grid point's canonical coordinates, which are the same from whichever face it is reached. A point just outside
/// `face` is given as a point of the adjacent face.
fn canonical_point(faces: &[Face], face: &Face, point: (i32, i32)) -> Weights {
    let mut point: Weights = std::array::from_fn(|i| (face[i].0, weights(point)[i]));
    point.sort_by_key(|&(_, weight)| weight);
    if let [(far, outside @ ..0), (a, on_a), (b, on_b)] = point {
        let beside = faces.iter().filter(|other| [a, b].iter().all(|end| other.iter().any(|corner| corner.0 == *end)));
        let across = beside.flatten().map(|corner| corner.0).find(|vertex| ![far, a, b].contains(vertex));
        point = [(across.expect("every edge has two faces"), -outside), (a, on_a + outside), (b, on_b + outside)];
    }
    point = point.map(|(vertex, weight)| if weight == 0 { (0, 0) } else { (vertex, weight) });
    point.sort_unstable();
    point
}

fn latitude(point: Weights) -> f64 {
    let [x, y, z] = [0, 1, 2]
        .map(|axis| point.iter().map(|&(number, weight)| vertex(number)[axis] * f64::from(weight)).sum::<f64>());
    z.atan2(x.hypot(y)).to_degrees()
}

/// A grid point's position on the unfolded icosahedron.
fn unfold(face: &Face, point: (i32, i32)) -> Spot {
    let along = |axis: fn(Spot) -> f64| {
        (0..3).map(|i| axis(face[i].1) * f64::from(weights(point)[i])).sum::<f64>() / f64::from(WEIGHT_SUM)
    };
    (along(|spot| spot.0), along(|spot| spot.1))
}

fn build() -> Vec<Zone> {
    let faces = faces();
    let grid = (-3..15).flat_map(|x: i32| (0..18).map(move |y| (x, y)));
    let own: Vec<_> =
        grid.filter(|&(x, y)| y % 3 != 0 && x.rem_euclid(3) == y % 3 && is_owned(weights((x, y)))).collect();
    let centres: Vec<_> = faces.iter().flat_map(|face| own.iter().map(move |&centre| (face, centre))).collect();
    let numbers: HashMap<_, _> = centres
        .iter()
        .enumerate()
        .map(|(number, &(face, centre))| (canonical_point(&faces, face, centre), number))
        .collect();

    let zone = |&(face, (x, y)): &(&Face, (i32, i32))| {
        // Triangles point up and down in turn. From a centre, adding an exit's step gives the neighbour's centre, and
        // subtracting it gives the corner opposite that exit.
        let sign = if y % 3 == 1 { 1 } else { -1 };
        let steps = [(sign, sign), (-2 * sign, sign), (sign, -2 * sign)];
        let beyond = steps.map(|(dx, dy)| canonical_point(&faces, face, (x + dx, y + dy)));
        let here = latitude(canonical_point(&faces, face, (x, y)));
        let rises = beyond.map(|neighbour| latitude(neighbour) - here);
        let steepest = rises.iter().map(|rise| rise.abs()).fold(0.0, f64::max);
        Zone {
            neighbours: beyond.map(|neighbour| numbers[&neighbour]),
            northward: rises.map(|rise| if rise.abs() == steepest { rise.signum() as i32 } else { 0 }),
            latitude: here,
            corners: steps.map(|(dx, dy)| unfold(face, (x - dx, y - dy))),
        }
    };
    centres.iter().map(zone).collect()
}
