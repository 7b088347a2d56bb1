//! How the simulated company chooses: a plan for each week, made once the debt and the jobs are known.

use super::employee::{Employee, MANAGER};
use super::rules::{Band, Rules};
use super::season::Company;
use crate::dice::{Chance, Dice};
use crate::games::agents::{self, Agent, Fired, Tactics};
use crate::params::{Kind, Sheet, Value, Word, cut, words};
use crate::script::variables;

words! {
    pub enum Advance { Heal, Stat, Raise, Retire, Other }

    pub enum Wish { Follow, Advance, MaxGigs, Smuggle, Reserve, Investments, CounterOffer, FireAt }
}

pub const ADVANCES: usize = Advance::Other as usize + 1;
const MOST_GIGS: i32 = 100;

variables! {
    pub struct Seen in SEEN "for tactics, after each week's debt and job rolls; in mode moves, before each move", words &[<Band as strum::VariantNames>::VARIANTS], {
        week "The week, from 1; in mode moves, the move's number",
        weeks_left "Weeks left after this one; in mode moves, moves",
        cash "Cash at the start of the week",
        payment "Owed this week",
        jobs "The job roll's band, as in `jobs == miss`",
        injuries "Injuries that the staff hold in all",
        manager_stat "The manager's stat; in mode moves, the dungeonaut's",
        top_level "The highest level on the staff",
        franchise_level "The franchise's level",
    }
}

impl agents::Wish for Wish {
    fn kind(self) -> Kind {
        match self {
            Self::Follow => Kind::Rate,
            Self::Advance => Kind::choice(Advance::names()).list(0..=ADVANCES),
            _ => Kind::Expression(SEEN.clone()),
        }
    }

    /// A rate's bits, or the advancements as bytes.
    fn encode(self, value: &Value) -> i64 {
        let listed = preferences(&value.items().iter().filter_map(Value::word).collect::<Vec<_>>());
        value.number().map_or_else(
            || listed.iter().rev().fold(0, |bytes, &advance| bytes << 8 | advance as i64),
            |rate| rate.to_bits() as i64,
        )
    }
}

/// The company's choices for a week.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Plan {
    pub follow: Chance,
    /// In order of preference, filled up with `Other`.
    pub advance: [Advance; ADVANCES],
    pub max_gigs: i32,
    /// `None` smuggles each haul for which that is the better bet.
    pub smuggle: Option<bool>,
    /// What the manager's chance of experience from smuggling is worth as the season opens, in cash.
    pub boldness: f32,
    /// Turns down a week's gigs if they are likely to lose money.
    pub is_choosy: bool,
    pub reserve: i32,
    pub investments: i32,
    pub counter_offer: bool,
    pub fire_at: i32,
}

impl Plan {
    /// Takes every suggestion and every gig, pays its duty, and spends on nothing.
    pub const THRIFTY: Self = Self {
        follow: Chance::new(1.0),
        advance: [Advance::Stat, Advance::Heal, Advance::Other, Advance::Other, Advance::Other],
        max_gigs: MOST_GIGS,
        smuggle: Some(false),
        boldness: 0.0,
        is_choosy: false,
        reserve: 5,
        investments: 0,
        counter_offer: false,
        fire_at: 0,
    };

    /// Whether a suggestion would be followed on the next move.
    #[inline(always)]
    pub fn follows(&self, agent_dice: &mut impl Dice) -> bool {
        self.follow.is_certain() || agent_dice.chance(self.follow)
    }
}

pub struct Policy {
    pub agent: Agent,
    pub tactics: Tactics<Wish>,
    fixed: Plan,
}

pub fn preferences(listed: &[Advance]) -> [Advance; ADVANCES] {
    std::array::from_fn(|place| listed.get(place).copied().unwrap_or(Advance::Other))
}

impl Policy {
    pub fn read(is_season: bool, sheet: &mut Sheet<'_>) -> Self {
        let agent = Agent::read(sheet);
        let fixed = agent.read_choices(sheet, |sheet| {
            let follow = sheet.assumed("policy.follow", "The chance of following a suggestion").rate(1.0);
            let advance = sheet
                .assumed("policy.advance", "The advancements to take; the first that applies wins")
                .choices(&[Advance::Heal, Advance::Stat, Advance::Other], 0..=ADVANCES);
            sheet.used_if(is_season, |sheet| Plan {
                follow,
                advance: preferences(&advance),
                max_gigs: sheet.assumed("policy.max_gigs", "The most gigs to take in a week").whole(10, 0..=MOST_GIGS),
                smuggle: Some(sheet.assumed("policy.smuggle", "Whether to smuggle hauls past customs").switch(false)),
                reserve: sheet.assumed("policy.reserve", "Cash that investment never touches").whole(5, -1000..=1000),
                investments: sheet.assumed("policy.investments", "The most investments in a week").whole(1, 0..=1000),
                counter_offer: sheet
                    .assumed("policy.counter_offer", "Whether to keep a headhunted employee with a raise")
                    .switch(false),
                fire_at: sheet
                    .assumed("policy.fire_at", "Fire an employee with this many injuries; 0 never does")
                    .whole(0, 0..=100),
                ..Plan::THRIFTY
            })
        });
        Self { agent, tactics: Tactics::read(&SEEN, sheet), fixed }
    }

    /// What the agent does by habit. The expert's habits are learnt by rehearsal.
    pub fn habits<E>(&self, rehearsed: impl FnOnce() -> Result<Plan, E>) -> Result<Plan, E> {
        if self.agent == Agent::Expert { rehearsed() } else { Ok(self.untrained()) }
    }

    pub fn untrained(&self) -> Plan {
        if self.agent == Agent::Fixed { self.fixed } else { Plan::THRIFTY }
    }

    /// Turns the agent's habits into its plan, as this week's state and the designer's tactics change them.
    #[inline(always)]
    pub fn adapt(&self, rules: &Rules, plan: &mut Plan, seen: impl Fn() -> Seen, agent_dice: &mut impl Dice) -> Fired {
        let is_habit = matches!(self.agent, Agent::Fixed | Agent::Expert) && self.tactics.is_empty();
        if is_habit { 0 } else { self.think(rules, plan, seen(), agent_dice) }
    }

    #[inline(never)]
    fn think(&self, rules: &Rules, plan: &mut Plan, seen: Seen, agent_dice: &mut impl Dice) -> Fired {
        let habits = *plan;
        *plan = match self.agent {
            Agent::Fixed | Agent::Expert => habits,
            Agent::Novice => novice(agent_dice),
            // Smuggles once the manager is good at it, and invests only what it can spare.
            Agent::Steady => Plan {
                smuggle: Some(seen.manager_stat + i64::from(rules.tags.customs) >= 3),
                investments: 1,
                reserve: 25,
                ..habits
            },
        };
        let grant = |wish, value: i64| {
            match wish {
                Wish::Follow => plan.follow = Chance::new(f64::from_bits(value as u64)),
                Wish::Advance => {
                    plan.advance = std::array::from_fn(|place| Advance::all()[usize::from(value.to_le_bytes()[place])])
                }
                Wish::MaxGigs => plan.max_gigs = cut(value, &(0..=MOST_GIGS)),
                Wish::Smuggle => plan.smuggle = Some(value != 0),
                Wish::Reserve => plan.reserve = cut(value, &(-1000..=1000)),
                Wish::Investments => plan.investments = cut(value, &(0..=1000)),
                Wish::CounterOffer => plan.counter_offer = value != 0,
                Wish::FireAt => plan.fire_at = cut(value, &(0..=100)),
            }
            true
        };
        if self.tactics.is_empty() { 0 } else { self.tactics.apply(seen, grant) }
    }
}

/// Ignores some suggestions, takes whichever advancement catches the eye, and smuggles and invests on a whim.
fn novice(agent_dice: &mut impl Dice) -> Plan {
    let [smuggle, counter_offer] = agent_dice.chances([Chance::new(0.3), Chance::new(0.5)]);
    let advance = preferences(&[Advance::all()[agent_dice.pick(ADVANCES)], Advance::Stat]);
    Plan {
        follow: Chance::new(0.7),
        advance,
        smuggle: Some(smuggle),
        reserve: 0,
        investments: agent_dice.roll(3) - 1,
        counter_offer,
        ..Plan::THRIFTY
    }
}

impl Seen {
    pub fn in_season(rules: &Rules, company: &Company) -> Self {
        let staff = &company.staff[..2 + rules.staff.dungeonauts];
        Self {
            week: company.week.into(),
            weeks_left: (rules.weeks - company.week).into(),
            cash: company.cash,
            payment: company.payment.into(),
            jobs: company.jobs as i64,
            injuries: staff.iter().map(|employee| i64::from(employee.injuries)).sum(),
            manager_stat: staff[MANAGER].stat.into(),
            top_level: staff.iter().map(|employee| employee.level).max().unwrap_or(0).into(),
            franchise_level: company.franchise_level.into(),
        }
    }

    pub fn alone(rules: &Rules, employee: &Employee, number: i32) -> Self {
        let (week, weeks_left, manager_stat, top_level) =
            (number.into(), (rules.moves - number).into(), employee.stat.into(), employee.level.into());
        Self {
            week,
            weeks_left,
            cash: 0,
            payment: 0,
            jobs: 0,
            injuries: 0,
            manager_stat,
            top_level,
            franchise_level: 0,
        }
    }
}
