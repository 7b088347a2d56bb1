//! How the simulated explorers choose: a plan for each day, made in the morning.

use super::crawl::State;
use super::terms::{Landscape, Mood};
use crate::dice::{Chance, Dice};
use crate::games::bits::each;
use crate::games::earlier::{self as agents, Agent, Fired, Tactics};
use crate::params::{Kind, Sheet, Word, cut, words};
use crate::script::variables;

const MOST_HELPERS: i32 = 5;
const MOST_PUSH: i32 = 24;

words! {
    pub enum Route { Frontier, Wander }

    pub enum SpendFlow { Hoard, Advantage, Heal, Assist, Auto }

    pub enum Steer { None, Add, Subtract }

    pub enum Wish { Route, RestAt, Flow, Mood, Helpers, Push, Overdrive, Steer }
}

variables! {
    pub struct Seen in SEEN "for tactics and difficulties, each morning; in mode attempts, before each roll", words &[<Landscape as strum::VariantNames>::VARIANTS], {
        day "The day, from 1; in mode attempts, the attempt's number",
        days_left "Days left after this one; in mode attempts, attempts",
        zones "Zones visited",
        zones_left "Zones still to visit",
        landscape "The landscape that the party is in, as in `landscape == desert`",
        latitude "In whole degrees; south is negative",
        drift "Steps north less steps south in this landscape",
        explorers "Explorers who are not gone",
        down "Those of them who are down",
        steps "Steps of curbers that they hold in all",
        flow "Flow that they hold in all",
        most_flow "The most that any one of them holds",
        level "The lowest level among them",
    }
}

impl agents::Wish for Wish {
    fn kind(self) -> Kind {
        match self {
            Self::Route => Kind::choice(Route::names()),
            Self::Flow => Kind::choice(SpendFlow::names()),
            Self::Mood => Kind::choice(Mood::names()),
            Self::Steer => Kind::choice(Steer::names()),
            Self::RestAt | Self::Helpers | Self::Push | Self::Overdrive => Kind::Expression(SEEN.clone()),
        }
    }
}

/// The party's choices for a day.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Plan {
    /// `None` picks among the ways to the frontier by where the ocean is least likely.
    pub route: Option<Route>,
    pub rest_at: i32,
    pub flow: SpendFlow,
    /// Flow is spent on rolls only by those who hold at least this much.
    pub spend_from: i32,
    /// Heals with flow in the morning, whatever else it is spent on.
    pub heals: bool,
    pub mood: Mood,
    pub helpers: i32,
    pub push: i32,
    pub overdrive: bool,
    /// `None` steers away from the ocean at each crossing.
    pub steer: Option<Steer>,
}

impl Plan {
    /// Everyone helps, nobody takes risks, and flow is kept for its bonus.
    pub const CAREFUL: Self = Self {
        route: Some(Route::Frontier),
        rest_at: 4,
        flow: SpendFlow::Hoard,
        spend_from: 0,
        heals: false,
        mood: Mood::Safe,
        helpers: MOST_HELPERS,
        push: 0,
        overdrive: false,
        steer: Some(Steer::None),
    };
}

pub struct Policy {
    pub agent: Agent,
    pub tactics: Tactics<Wish>,
    fixed: Plan,
}

impl Policy {
    pub fn read(is_crawl: bool, sheet: &mut Sheet<'_>) -> Self {
        let agent = Agent::read(sheet);
        let fixed = agent.read_choices(sheet, |sheet| {
            let flow = sheet
                .assumed("policy.flow", "What flow is spent on; a lone explorer can buy only advantage or auto")
                .choice(SpendFlow::Hoard);
            sheet.used_if(is_crawl, |sheet| Plan {
                flow,
                route: Some(
                    sheet
                        .assumed("policy.route", "Whether to head for unvisited zones, or any land")
                        .choice(Route::Frontier),
                ),
                rest_at: sheet
                    .assumed(
                        "policy.rest_at",
                        "Rest when anyone is down or the party holds this many steps; 0 never rests by choice",
                    )
                    .whole(4, 0..=1000),
                mood: sheet.assumed("policy.mood", "How the party drives").choice(Mood::Purposeful),
                helpers: sheet
                    .assumed("policy.helpers", "Explorers who help to restock, shelter, repair and explore")
                    .whole(1, 0..=MOST_HELPERS),
                push: sheet
                    .assumed("policy.push", "Cycles of sleep skipped for an advantage in each race")
                    .whole(0, 0..=MOST_PUSH),
                overdrive: sheet
                    .assumed("policy.overdrive", "Whether to stake a step of fatigue on each exploration")
                    .switch(false),
                steer: Some(
                    sheet
                        .assumed("policy.steer", "How the navigator's skill is applied to the landscape die")
                        .choice(Steer::None),
                ),
                ..Plan::CAREFUL
            })
        });
        Self { agent, tactics: Tactics::read(&SEEN, sheet), fixed }
    }

    /// What the agent does by habit. The expert's habits are learnt by rehearsal.
    pub fn habits<E>(&self, rehearsed: impl FnOnce() -> Result<Plan, E>) -> Result<Plan, E> {
        if self.agent == Agent::Expert { rehearsed() } else { Ok(self.untrained()) }
    }

    pub fn untrained(&self) -> Plan {
        if self.agent == Agent::Fixed { self.fixed } else { Plan::CAREFUL }
    }

    /// Turns the agent's habits into its plan, as today's state and the designer's tactics change them.
    #[inline(always)]
    pub fn adapt(&self, plan: &mut Plan, seen: impl Fn() -> Seen, agent_dice: &mut impl Dice) -> Fired {
        if self.agent == Agent::Fixed && self.tactics.is_empty() { 0 } else { self.think(plan, seen(), agent_dice) }
    }

    #[inline(never)]
    fn think(&self, plan: &mut Plan, seen: Seen, agent_dice: &mut impl Dice) -> Fired {
        let habits = *plan;
        *plan = match self.agent {
            Agent::Fixed => habits,
            Agent::Novice => novice(agent_dice),
            Agent::Steady | Agent::Expert => {
                // With no day to spare there is no resting, and flow is for getting someone back on their feet.
                let is_hurried = seen.days_left < seen.zones_left;
                let is_spent_at_the_cap = self.agent == Agent::Steady && seen.explorers == 1;
                let (flow, spend_from) =
                    if is_spent_at_the_cap { (SpendFlow::Advantage, 4) } else { (habits.flow, habits.spend_from) };
                Plan {
                    rest_at: if is_hurried { 0 } else { habits.rest_at },
                    heals: habits.heals || seen.down > 0,
                    flow,
                    spend_from,
                    ..habits
                }
            }
        };
        let grant = |wish, value: i64| {
            match wish {
                Wish::Route => plan.route = Some(Route::all()[value as usize]),
                Wish::RestAt => plan.rest_at = cut(value, &(0..=1000)),
                Wish::Flow => (plan.flow, plan.spend_from, plan.heals) = (SpendFlow::all()[value as usize], 0, false),
                Wish::Mood => plan.mood = Mood::all()[value as usize],
                Wish::Helpers => plan.helpers = cut(value, &(0..=MOST_HELPERS)),
                Wish::Push => plan.push = cut(value, &(0..=MOST_PUSH)),
                Wish::Overdrive => plan.overdrive = value != 0,
                Wish::Steer => plan.steer = Some(Steer::all()[value as usize]),
            }
            true
        };
        if self.tactics.is_empty() { 0 } else { self.tactics.apply(seen, grant) }
    }

    /// The moods that these explorers may drive in.
    pub fn moods(&self, habits: Plan) -> Vec<Mood> {
        if self.agent == Agent::Novice || self.tactics.may_set(Wish::Mood) {
            Mood::all().to_vec()
        } else {
            vec![habits.mood]
        }
    }

    /// A warning if these explorers are unlikely to drive in any of the moods whose mishaps the designer has written.
    pub fn unmet_mishaps(&self, written: &[Mood]) -> Option<String> {
        let (moods, wanted) = (self.moods(self.untrained()), written.first()?);
        let usually = if self.agent == Agent::Expert { "usually " } else { "" };
        (!written.iter().any(|mood| moods.contains(mood))).then(|| {
            format!(
                "The {} agent {usually}drives in the {} mood, and then never meets your `rules.mishaps.{wanted}`. \
                 To play that table, add `--set policy.name=fixed --set policy.mood={wanted}`.",
                self.agent, moods[0]
            )
        })
    }
}

/// Drives as the mood takes them, often forgets to help, burns flow, and rests late.
fn novice(agent_dice: &mut impl Dice) -> Plan {
    let [wanders, overdrive] = agent_dice.chances([Chance::new(0.2), Chance::new(0.3)]);
    Plan {
        route: Some(if wanders { Route::Wander } else { Route::Frontier }),
        rest_at: 6,
        flow: SpendFlow::all()[agent_dice.pick(SpendFlow::all().len())],
        mood: Mood::all()[agent_dice.pick(Mood::all().len())],
        helpers: agent_dice.roll(2) - 1,
        overdrive,
        ..Plan::CAREFUL
    }
}

impl Seen {
    pub fn on_crawl(State { day, party, world, .. }: &State, days: i32, zones: i32) -> Self {
        let explorers = || each(party.present).map(|seat| &party.explorers[seat]);
        Self {
            day: (*day).into(),
            days_left: (days - day).into(),
            zones: world.zones_visited().into(),
            zones_left: (zones - world.zones_visited()).into(),
            landscape: world.landscape as i64,
            latitude: world.zone().latitude as i64,
            drift: world.drift.into(),
            explorers: party.present.count_ones().into(),
            down: (party.present & !party.standing).count_ones().into(),
            steps: party.all_steps().into(),
            flow: explorers().map(|explorer| i64::from(explorer.flow)).sum(),
            most_flow: explorers().map(|explorer| explorer.flow).max().unwrap_or(0).into(),
            level: explorers().map(|explorer| explorer.level as i64).min().unwrap_or(0),
        }
    }

    pub fn alone(attempt: i32, attempts: i32, flow: i32) -> Self {
        let (day, days_left, flow) = (attempt.into(), (attempts - attempt).into(), flow.into());
        Self {
            day,
            days_left,
            zones: 0,
            zones_left: 0,
            landscape: 0,
            latitude: 0,
            drift: 0,
            explorers: 1,
            down: 0,
            steps: 0,
            flow,
            most_flow: flow,
            level: 0,
        }
    }
}
