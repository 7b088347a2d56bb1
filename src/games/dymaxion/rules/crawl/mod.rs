//! Mode `crawl`: a party crosses the globe day by day. This file has the state, the metrics and the main loop, and each
//! part of the day is in a file of its own.

mod curbers;
mod day;
mod drive;
mod night;
mod site;
mod tasks;

use super::event::{Event, Log};
use super::party::Party;
use super::player::Player;
use super::seats::Seats;
use super::world::World;
use crate::dice::Dice;
use crate::games::dymaxion::parameters::{Observation, RIVAL_DIFFICULTIES, Rules};
use crate::model::metrics;

metrics! {
    pub struct Outcome {
        win: Ending "Won: enough zones were visited", goal: Maximise;
        stranded: Ending "Stranded: ocean all round";
        wiped_out: Ending "Wiped out: nobody left standing";
        out_of_time: Ending "Ran out of days";
        days: Mean "Days played";
        rest_days: Mean "Days of rest or delay";
        zones: Mean "Zones visited, the start included";
        times_lost: Mean "Times that the party got lost";
        mishaps: Mean "Failed drives, ignored or not";
        sites: Mean "Sites found";
        sites_explored: Mean "Sites explored successfully";
        races_won: Mean "Races won against the rivals";
        rolls: Mean "Rolls made, resisting included";
        flow_gains: Mean "Rolls that earned flow, at the cap too";
        flow_resets: Mean "Failures that lost flow";
        flow_spent: Mean "Flow spent";
        peak_flow: Mean "The most flow that any one explorer held";
        curbers: Mean "Steps of curbers suffered";
        curbers_climate: Mean "Steps of climate suffered";
        curbers_despair: Mean "Steps of despair suffered";
        curbers_fatigue: Mean "Steps of fatigue suffered";
        curbers_radiation: Mean "Steps of radiation suffered";
        curbers_starvation: Mean "Steps of starvation suffered";
        curbers_trauma: Mean "Steps of trauma suffered";
        downs: Mean "Times that an explorer went down";
        gone: Mean "Explorers lost for good";
        xp: Mean "Experience gained by all explorers";
        task_rolls: Mean "Rolls made for tasks";
        task_flow_gains: Mean "Task rolls that earned flow";
        flow_earned: Mean "Points of flow earned, at the cap too";
        explorer_days: Mean "Days, counted for each explorer not gone";
    }
    ratios {
        flow_rate = flow_gains / rolls, share: true, "Share of all rolls that earn flow";
        task_flow_rate = task_flow_gains / task_rolls, share: true, "Share of task rolls that earn flow";
        flow_per_explorer_day = flow_earned / explorer_days, share: false, "Flow that an explorer earns in a day";
        curber_rate = curbers / days, share: false, "Steps that the party suffers in a day";
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ending {
    Won,
    Stranded,
    WipedOut,
    OutOfTime,
}

/// The state that lasts from day to day, all of which the players can see.
pub struct State {
    /// From 1; 0 before setting out.
    pub day: i32,
    pub party: Party,
    pub world: World,
    /// The rivals' current difficulties, one of which may be drawn for a race.
    pub rivals: [i32; RIVAL_DIFFICULTIES],
    /// By incident: how many the vehicle has ignored since it last suffered one.
    pub ignored: [i32; 3],
    pub is_delayed: bool,
    /// A mishap has spoiled the next navigation.
    pub is_lost: bool,
}

impl State {
    /// The variables that tactics and difficulty formulas can read.
    pub fn observation(&self, rules: &Rules) -> Observation {
        let Self { day, party, world, .. } = self;
        let explorers = || party.present.iter().map(|seat| &party.explorers[seat]);
        Observation {
            day: (*day).into(),
            days_left: (rules.setup.days - day).into(),
            zones: world.zones_visited().into(),
            zones_left: (rules.setup.zones - world.zones_visited()).into(),
            landscape: world.landscape as i64,
            latitude: world.zone().latitude as i64,
            drift: world.drift.into(),
            explorers: party.present.count().into(),
            down: party.down().count().into(),
            steps: party.all_steps().into(),
            flow: explorers().map(|explorer| i64::from(explorer.flow)).sum(),
            most_flow: explorers().map(|explorer| explorer.flow).max().unwrap_or(0).into(),
            level: explorers().map(|explorer| explorer.level as i64).min().unwrap_or(0),
        }
    }
}

/// Today's difficulties, and what has happened so far today. It is reset each morning.
#[derive(Clone, Copy, Default)]
struct Today {
    travel_difficulty: i32,
    site_difficulty: i32,
    resist_difficulty: i32,
    has_rolled: Seats,
    moved: bool,
    found_site: bool,
    explored: bool,
    skipped_sleep: bool,
}

/// An expedition being played.
pub struct Crawl<'a, D, P, L> {
    rules: &'a Rules,
    pub state: State,
    today: Today,
    pub outcome: Outcome,
    pub dice: D,
    pub player: P,
    pub log: L,
}

impl<'a, D: Dice, P: Player, L: Log> Crawl<'a, D, P, L> {
    pub fn new(rules: &'a Rules, party: &Party, start: usize, dice: D, player: P, mut log: L) -> Self {
        let state = State {
            day: 0,
            party: *party,
            world: World::new(start, rules.setup.landscape),
            rivals: rules.sites.rivals.difficulties,
            ignored: [0; 3],
            is_delayed: false,
            is_lost: false,
        };
        log.tell(Event::SetsOut(&state));
        Self { rules, state, today: Today::default(), outcome: Outcome::default(), dice, player, log }
    }

    /// Plays until the crawl ends. `new_dice` is called before each day, with the day's number, to switch to that day's
    /// random streams.
    #[inline]
    pub fn play(&mut self, new_dice: impl Fn(&mut Self, u32)) -> Outcome {
        let ending = loop {
            new_dice(self, self.state.day as u32 + 1);
            if let Some(ending) = self.day() {
                break ending;
            }
        };
        self.log.tell(Event::Ends { state: &self.state, ending });
        Outcome {
            win: ending == Ending::Won,
            stranded: ending == Ending::Stranded,
            wiped_out: ending == Ending::WipedOut,
            out_of_time: ending == Ending::OutOfTime,
            days: self.state.day.into(),
            zones: self.state.world.zones_visited().into(),
            ..self.outcome
        }
    }
}
