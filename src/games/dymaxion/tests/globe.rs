//! Tests of the globe's geometry, and of the search for unvisited zones against a plain breadth-first search.

use super::*;
use crate::dice::{Dice, Seed};
use crate::games::dymaxion::rules::globe::{ZONES, ZONES_PER_CONTINENT};
use crate::games::dymaxion::rules::world::World;

/// Each zone's distance from `from`, by breadth-first search. A path continues only from zones that satisfy `may_pass`.
fn distances(from: usize, may_pass: impl Fn(usize) -> bool) -> Vec<Option<u32>> {
    let mut distances = vec![None; ZONES];
    let mut queue = std::collections::VecDeque::from([(from, 0)]);
    while let Some((zone, distance)) = queue.pop_front() {
        if distances[zone].is_none() {
            distances[zone] = Some(distance);
            queue.extend(GLOBE[zone].neighbours.iter().filter(|_| may_pass(zone)).map(|&next| (next, distance + 1)));
        }
    }
    distances
}

#[test]
fn there_are_420_zones_and_630_borders_150_of_them_between_continents() {
    let borders = GLOBE.iter().enumerate().flat_map(|(number, zone)| zone.neighbours.map(|other| (number, other)));
    let borders: std::collections::HashSet<_> = borders.collect();
    assert!(borders.iter().all(|&(a, b)| a != b && borders.contains(&(b, a))));
    let foreign = borders.iter().filter(|(a, b)| a / ZONES_PER_CONTINENT != b / ZONES_PER_CONTINENT).count();
    assert_eq!((GLOBE.len(), borders.len() / 2, foreign / 2), (420, 630, 150));
}

#[test]
fn each_continent_is_connected() {
    for first in (0..ZONES).step_by(ZONES_PER_CONTINENT) {
        let continent = first..first + ZONES_PER_CONTINENT;
        assert!(distances(first, |zone| continent.contains(&zone))[continent.clone()].iter().all(Option::is_some));
    }
}

#[test]
fn latitudes_are_as_worked_out() {
    for sign in [1.0, -1.0] {
        let mut latitudes: Vec<f64> =
            GLOBE.iter().map(|zone| sign * zone.latitude).filter(|latitude| *latitude > 0.0).collect();
        latitudes.sort_by(f64::total_cmp);
        assert_eq!(
            format!("{} from {:.3} to {:.3}", latitudes.len(), latitudes[0], latitudes[209]),
            "210 from 1.457 to 83.413"
        );
    }
    assert_eq!(GLOBE.iter().filter(|zone| (zone.latitude - 35.0).abs() <= 10.0).count(), 60);
}

#[test]
fn half_the_bases_lead_north_and_30_are_not_the_base_of_the_zone_beyond() {
    let base = |zone: usize| {
        assert_eq!(GLOBE[zone].northward.iter().filter(|step| **step != 0).count(), 1);
        GLOBE[zone].neighbours[GLOBE[zone].northward.iter().position(|step| *step != 0).unwrap()]
    };
    assert_eq!(GLOBE.iter().filter(|zone| zone.northward.contains(&1)).count(), 210);
    assert_eq!((0..ZONES).filter(|&zone| base(base(zone)) != zone).count(), 30);
}

#[test]
fn the_diameter_is_25_and_the_distances_add_up() {
    let all: Vec<u32> = (0..ZONES).flat_map(|zone| distances(zone, |_| true)).map(Option::unwrap).collect();
    assert_eq!((all.iter().max(), all.iter().sum::<u32>() / 2), (Some(&25), 1_127_970));
}

#[test]
fn the_frontier_and_the_ways_to_it_agree_with_a_plain_search() {
    let rules = Scenario::with("dymaxion/crawl", &["rules.ocean=zone"])
        .read(|sheet| Rules::read(RollRules::read(true, sheet), sheet).unwrap());
    for trial in 0..40 {
        let mut dice = Seed::new(1).trial(trial).scene(0);
        let mut world = World::new(dice.pick(ZONES), Landscape::Steppe);
        for _ in 0..100 {
            let is_visited = |zone| !world.is_open(zone) && !world.is_ocean(zone);
            let open_from = |zone| {
                (0..ZONES)
                    .zip(distances(zone, is_visited))
                    .filter(|(zone, _)| world.is_open(*zone))
                    .filter_map(|(_, distance)| distance)
                    .collect::<Vec<_>>()
            };
            assert_eq!(world.frontier as usize, open_from(world.here).len());
            let nearest = world.zone().neighbours.map(|zone| open_from(zone).into_iter().min());
            let best: Vec<_> = (0..3)
                .filter(|&exit| nearest[exit].is_some() && nearest[exit] == nearest.into_iter().flatten().min())
                .collect();
            assert_eq!(world.exits_to_frontier().iter().collect::<Vec<_>>(), best);

            let exit = dice.pick(3);
            let landscape = world.landscapes[world.zone().neighbours[exit]]
                .unwrap_or_else(|| world.reveal(&rules.lands, exit, 0, &mut dice));
            if landscape != Landscape::Ocean {
                world.enter(exit, landscape);
            }
        }
    }
}

#[test]
fn the_game_file_has_the_same_globe() {
    let mut table = "zone,continent,latitude,exits,northward\n".to_owned();
    for (number, zone) in GLOBE.iter().enumerate() {
        let mut exits = [0, 1, 2];
        exits.sort_by_key(|&exit| zone.northward[exit] == 0);
        let (continent, latitude) = (number / ZONES_PER_CONTINENT + 1, (zone.latitude * 1000.0).round());
        let (beyond, northward) = (exits.map(|exit| zone.neighbours[exit] + 1), zone.northward[exits[0]]);
        table += &format!("{},{continent},{latitude},\"{beyond:?}\",{northward}\n", number + 1);
    }
    expect_test::expect_file![concat!(env!("CARGO_MANIFEST_DIR"), "/scenarios/dymaxion/globe.csv")].assert_eq(&table);
}
