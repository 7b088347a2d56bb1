//! Reads the landscape tables, to keep clear of the ocean.

use std::cmp::Ordering;

use crate::games::dymaxion::parameters::Lands;
use crate::games::dymaxion::rules::world::{Exits, World};

/// The steering that gives the fewest ways to roll ocean beyond an exit, and how many that is.
pub fn safest_steering(lands: &Lands, world: &World, exit: usize, skill: i32) -> (i32, i32) {
    let (drift, reading) = (world.drift_across(lands, exit), if world.zone().latitude > 0.0 { -1 } else { 1 });
    let ways = |steering| (steering, lands.oceans.ways(world.landscape, reading * (drift + steering)));
    [skill, -skill].map(ways).into_iter().fold(ways(0), |best, other| if other.1 < best.1 { other } else { best })
}

/// Of the ways to the frontier, those least likely to meet ocean or a dead end.
pub fn safest_exits(lands: &Lands, world: &World, skill: i32) -> Exits {
    /// By the open zones beyond: what being hemmed in weighs, against one way in 20 to roll ocean.
    const DEAD_END: [i32; 4] = [6, 1, 0, 0];
    let risk = |exit: usize| {
        let zone = world.zone().neighbours[exit];
        let ocean = if world.landscapes[zone].is_none() { safest_steering(lands, world, exit, skill).1 } else { 0 };
        ocean + if world.is_open(zone) { DEAD_END[world.openings(zone)] } else { 0 }
    };
    let (mut least, mut exits) = (i32::MAX, Exits::NONE);
    for (exit, risk) in world.ways_to_frontier().iter().map(|exit| (exit, risk(exit))) {
        match risk.cmp(&least) {
            Ordering::Less => (least, exits) = (risk, Exits::only(exit)),
            Ordering::Equal => exits.insert(exit),
            Ordering::Greater => {}
        }
    }
    exits
}
