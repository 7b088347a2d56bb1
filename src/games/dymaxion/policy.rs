//! How the simulated explorers choose.

use super::terms::Mood;
use crate::params::{Sheet, words};

words! {
    enum Agent { Fixed }

    pub enum Route { Frontier, Wander }

    pub enum SpendFlow { Hoard, Advantage, Heal, Assist, Auto }

    pub enum Steer { None, Add, Subtract }
}

/// The party's choices for a day.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Plan {
    pub route: Route,
    pub rest_at: i32,
    pub flow: SpendFlow,
    pub mood: Mood,
    pub helpers: i32,
    pub push: i32,
    pub overdrive: bool,
    pub steer: Steer,
}

pub struct Policy {
    pub fixed: Plan,
}

impl Policy {
    pub fn read(is_crawl: bool, sheet: &mut Sheet<'_>) -> Self {
        sheet.assumed("policy.name", "Who plays").choice(Agent::Fixed);
        let flow = sheet
            .assumed("policy.flow", "What flow is spent on; a lone explorer can buy only advantage or auto")
            .choice(SpendFlow::Hoard);
        let fixed = sheet.used_if(is_crawl, |sheet| Plan {
            flow,
            route: sheet
                .assumed("policy.route", "Whether to head for unvisited zones, or any land")
                .choice(Route::Frontier),
            rest_at: sheet
                .assumed(
                    "policy.rest_at",
                    "Rest when anyone is down or the party holds this many steps; 0 never rests by choice",
                )
                .whole(4, 0..=1000),
            mood: sheet.assumed("policy.mood", "How the party drives").choice(Mood::Purposeful),
            helpers: sheet
                .assumed("policy.helpers", "Explorers who help to restock, shelter, repair and explore")
                .whole(1, 0..=5),
            push: sheet
                .assumed("policy.push", "Cycles of sleep skipped for an advantage in each race")
                .whole(0, 0..=24),
            overdrive: sheet
                .assumed("policy.overdrive", "Whether to stake a step of fatigue on each exploration")
                .switch(false),
            steer: sheet
                .assumed("policy.steer", "How the navigator's skill is applied to the landscape die")
                .choice(Steer::None),
        });
        Self { fixed }
    }

    /// The moods that these explorers may drive in.
    pub fn moods(&self) -> Vec<Mood> {
        vec![self.fixed.mood]
    }
}
