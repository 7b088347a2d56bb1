//! The expert's navigation heuristic: a one-step look-ahead that uses the landscape tables to pick the exit and the
//! steering least likely to meet ocean.

use std::cmp::Ordering;

use crate::games::dymaxion::parameters::Lands;
use crate::games::dymaxion::rules::world::{Exits, World};

/// The steering (0, `skill` or `-skill`) with the lowest chance of rolling ocean beyond `exit`, and that chance in
/// twentieths.
pub fn safest_steering(lands: &Lands, world: &World, exit: usize, skill: i32) -> (i32, i32) {
    let (drift, direction) = (world.drift_across(lands, exit), if world.zone().latitude > 0.0 { -1 } else { 1 });
    let ocean_faces = |steering| (steering, lands.oceans.ocean_faces(world.landscape, direction * (drift + steering)));
    [skill, -skill]
        .map(ocean_faces)
        .into_iter()
        .fold(ocean_faces(0), |best, other| if other.1 < best.1 { other } else { best })
}

/// Among the exits that lead towards the nearest unvisited zones, the ones with the lowest risk of ocean or a dead end.
pub fn safest_exits(lands: &Lands, world: &World, skill: i32) -> Exits {
    /// The penalty for entering a zone with 0, 1, 2 or 3 open neighbours. A penalty of 1 equals a 1-in-20 chance of
    /// ocean.
    const DEAD_END_PENALTY: [i32; 4] = [6, 1, 0, 0];
    let risk = |exit: usize| {
        let zone = world.zone().neighbours[exit];
        let ocean = if world.landscapes[zone].is_none() { safest_steering(lands, world, exit, skill).1 } else { 0 };
        ocean + if world.is_open(zone) { DEAD_END_PENALTY[world.open_neighbours(zone)] } else { 0 }
    };
    let (mut least, mut exits) = (i32::MAX, Exits::NONE);
    for (exit, risk) in world.exits_to_frontier().iter().map(|exit| (exit, risk(exit))) {
        match risk.cmp(&least) {
            Ordering::Less => (least, exits) = (risk, Exits::only(exit)),
            Ordering::Equal => exits.insert(exit),
            Ordering::Greater => {}
        }
    }
    exits
}
