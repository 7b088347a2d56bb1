//! The expert: reads the landscape tables to keep clear of the ocean, and rehearses the rest of its habits.

use super::crawl::{Outcome, Table};
use super::policy::{Plan, Route, SpendFlow, Steer};
use super::rules::Lands;
use super::terms::{LANDS, Landscape, Mood};
use super::world::{Exits, World};
use crate::engine::{Control, Stopped};
use crate::games::bits::each;
use crate::games::earlier::rehearse;
use crate::params::Landing;

/// The ways to use flow that are worth trying, alone or in a party.
pub const FLOW_HABITS: [fn(&mut Plan); 5] = [
    |plan| (plan.flow, plan.spend_from) = (SpendFlow::Advantage, 5),
    |plan| (plan.flow, plan.spend_from) = (SpendFlow::Advantage, 3),
    |plan| (plan.flow, plan.spend_from) = (SpendFlow::Advantage, 0),
    |plan| (plan.flow, plan.spend_from) = (SpendFlow::Auto, 0),
    |plan| (plan.flow, plan.spend_from) = (SpendFlow::Hoard, 0),
];

pub fn habits(table: &Table, control: &Control) -> Result<Plan, Stopped> {
    let others: [fn(&mut Plan); _] = [
        |plan| plan.rest_at = 2,
        |plan| plan.rest_at = 8,
        |plan| plan.rest_at = 0,
        |plan| plan.heals = true,
        |plan| (plan.flow, plan.spend_from) = (SpendFlow::Assist, 0),
        |plan| plan.mood = Mood::Purposeful,
        |plan| plan.mood = Mood::Careless,
        |plan| plan.overdrive = true,
        |plan| plan.push = 1,
        |plan| plan.route = Some(Route::Frontier),
    ];
    // Winning comes first. Among winners, fewer falls; among losers, more ground covered.
    let zones = f64::from(table.rules.travel.zones);
    let score = |played: Outcome| {
        f64::from(u8::from(played.win)) + 0.2 * played.zones as f64 / zones - 0.002 * played.downs as f64
    };
    let start = Plan { route: None, steer: None, ..Plan::CAREFUL };
    let length = 8 * table.rules.travel.days.min(3 * table.rules.travel.zones) as u64;
    rehearse(start, &[&FLOW_HABITS[..], &others].concat(), length, control, |habits, streams| {
        score(table.play(*habits, streams, ()))
    })
}

/// For each landscape being left: how many of the faces up to each read as ocean.
pub struct Oceans([[u8; 21]; LANDS]);

impl Oceans {
    pub fn new(tables: &[crate::params::RolledTable<Landscape>]) -> Self {
        let is_ocean = |land: usize, face| *tables[land].row(Landing::on(face)).1 == Landscape::Ocean;
        Self(std::array::from_fn(|land| {
            std::array::from_fn(|last| (1..=last as i32).filter(|&face| is_ocean(land, face)).count() as u8)
        }))
    }

    /// In how many ways out of 20 the die gives ocean, when its faces are read `shift` further up the table.
    fn ways(&self, leaving: Landscape, shift: i32) -> i32 {
        let (up_to, shift) = (|face: i32| i32::from(self.0[leaving as usize][face as usize]), shift.clamp(-19, 19));
        let (past_top, past_bottom) = (shift.max(0), (-shift).max(0));
        up_to(20 - past_bottom) - up_to(past_top) + past_top * (up_to(20) - up_to(19)) + past_bottom * up_to(1)
    }
}

/// The steering that gives the fewest ways to roll ocean beyond an exit, and how many that is.
pub fn safest_steering(lands: &Lands, world: &World, exit: usize, skill: i32) -> (Steer, i32) {
    let (drift, reading) = (world.drift_across(lands, exit), if world.zone().latitude > 0.0 { -1 } else { 1 });
    let options = [(Steer::None, 0), (Steer::Add, skill), (Steer::Subtract, -skill)];
    let ways =
        options.map(|(steer, steering)| (steer, lands.oceans.ways(world.landscape, reading * (drift + steering))));
    ways.into_iter().min_by_key(|(_, ways)| *ways).unwrap_or((Steer::None, 0))
}

/// Of the ways to the frontier, those least likely to meet ocean or a dead end.
pub fn safest_exits(lands: &Lands, world: &World, skill: i32) -> Exits {
    let risk = |exit: usize| {
        let zone = world.zone().neighbours[exit];
        let ocean = if world.landscapes[zone].is_none() { safest_steering(lands, world, exit, skill).1 } else { 0 };
        ocean + if world.is_open(zone) { [6, 1, 0, 0][world.openings(zone)] } else { 0 }
    };
    let (mut least, mut exits) = (i32::MAX, 0);
    for (exit, risk) in each(world.ways_to_frontier()).map(|exit| (exit, risk(exit))) {
        exits = if risk < least { 1 << exit } else { exits | Exits::from(risk == least) << exit };
        least = least.min(risk);
    }
    exits
}
