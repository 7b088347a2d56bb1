//! Mode `crawl`: an expedition, day by day. Each part of the day is in a file of its own.

mod curbers;
mod day;
mod drive;
mod night;
mod site;
mod tasks;

use super::counters::Counters;
use super::event::Event;
use super::narration::Narrator;
use super::party::{Party, Seats};
use super::policy::{Plan, Policy};
use super::rules::{RIVAL_DIFFICULTIES, Rules};
use super::world::World;
use super::{expert, odds};
use crate::dice::{Dice, Streams};
use crate::engine::{Control, Stopped};
use crate::model::{self, Breakdown, ExactTable, Play, Story, View, metrics};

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

/// A log of this game's events.
pub trait Log: for<'a> model::Log<Event<'a>> {}
impl<L: for<'a> model::Log<Event<'a>>> Log for L {}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ending {
    Won,
    Stranded,
    WipedOut,
    OutOfTime,
}

/// The rules and the players.
pub struct Table {
    pub rules: Rules,
    pub policy: Policy,
    /// As it sets out.
    party: Party,
}

/// All that the players can see.
pub struct State {
    /// From 1; 0 before setting out.
    pub day: i32,
    pub party: Party,
    pub world: World,
    pub rivals: [i32; RIVAL_DIFFICULTIES],
    /// By incident: how many the vehicle has ignored since it last suffered one.
    pub ignored: [i32; 3],
    pub is_delayed: bool,
    /// A mishap has spoiled the next navigation.
    pub is_lost: bool,
}

/// What has happened so far today.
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
pub struct Crawl<'a, D, W, L> {
    rules: &'a Rules,
    policy: &'a Policy,
    pub state: State,
    habits: Plan,
    pub plan: Plan,
    today: Today,
    pub outcome: Outcome,
    pub dice: D,
    /// The policy's own random choices.
    pub agent_dice: W,
    pub log: L,
}

impl<'a, D: Dice, W: Dice, L: Log> Crawl<'a, D, W, L> {
    pub fn new(
        Table { rules, policy, party, .. }: &'a Table,
        habits: Plan,
        start: usize,
        dice: D,
        agent_dice: W,
        mut log: L,
    ) -> Self {
        let state = State {
            day: 0,
            party: *party,
            world: World::new(start, rules.lands.start),
            rivals: rules.sites.rivals.difficulties,
            ignored: [0; 3],
            is_delayed: false,
            is_lost: false,
        };
        log.tell(Event::SetsOut(&state));
        Self {
            rules,
            policy,
            state,
            habits,
            plan: habits,
            today: Today::default(),
            outcome: Outcome::default(),
            dice,
            agent_dice,
            log,
        }
    }

    fn finish(mut self, ending: Ending) -> Outcome {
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

impl Table {
    pub fn new(rules: Rules, policy: Policy) -> Self {
        Self { party: Party::new(&rules), rules, policy }
    }

    pub fn play(&self, habits: Plan, streams: Streams, log: impl Log) -> Outcome {
        let (mut dice, starts) = (streams.scene(0), &self.rules.lands.starts);
        let mut crawl = Crawl::new(self, habits, starts[dice.pick(starts.len())], dice, streams.agent_dice(0), log);
        loop {
            let day = crawl.state.day as u32 + 1;
            (crawl.dice, crawl.agent_dice) = (streams.scene(day), streams.agent_dice(day));
            if let Some(ending) = crawl.day() {
                return crawl.finish(ending);
            }
        }
    }
}

impl Play for Table {
    type Outcome = Outcome;
    type Counters = Counters;
    type Habits = Plan;

    fn learn(&self, control: &Control) -> Result<Plan, Stopped> {
        self.policy.habits(|| expert::habits(self, control))
    }

    fn counters(&self) -> Counters {
        Counters::new(&self.rules)
    }

    fn count(&self, habits: &Self::Habits, streams: Streams, counters: &mut Counters) -> Outcome {
        self.play(*habits, streams, counters)
    }

    fn narrate(&self, habits: &Self::Habits, streams: Streams, story: &mut Story) -> Outcome {
        self.play(*habits, streams, Narrator::new(&self.rules, story))
    }

    fn breakdowns(&self, habits: &Self::Habits, counters: Counters, trials: u64) -> Vec<Breakdown> {
        counters.breakdowns(self, *habits, trials)
    }

    fn views(&self) -> Vec<View> {
        Counters::views()
    }

    fn odds(&self) -> Vec<ExactTable> {
        odds::tables(&self.rules.rolls)
    }

    fn remarks(&self) -> Vec<String> {
        self.rules.remarks().into_iter().chain(self.policy.unmet_mishaps(&self.rules.own_mishaps)).collect()
    }
}
