//! A designer's tactics (`[[policy.rule]]`) for this game: the variables that their conditions can read, the choices
//! that they can set, and how they overrule the agent.

use super::choices::{Choices, MOST_GIGS, Smuggle, preferences};
use crate::dice::Chance;
use crate::games::agents::{TacticOption, Tactics};
use crate::games::dungeonauts::parameters::Rules;
use crate::games::dungeonauts::rules::company::Company;
use crate::games::dungeonauts::rules::employee::{ADVANCES, Advance, Employee, MANAGER};
use crate::games::dungeonauts::rules::roll::Band;
use crate::games::fired::Fired;
use crate::params::{Expression, variables};
use crate::params::{Kind, Sheet, Value, Word, cut};

variables! {
    pub struct TacticVariables in TACTIC_SCOPE
        "for tactics, after each week's debt and job rolls; in mode moves, before each move",
        words &[<Band as strum::VariantNames>::VARIANTS],
    {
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

impl TacticVariables {
    pub fn in_season(rules: &Rules, company: &Company) -> Self {
        let staff = &company.staff[..2 + rules.party.dungeonauts];
        Self {
            week: company.week.into(),
            weeks_left: (rules.setup.weeks - company.week).into(),
            cash: company.cash,
            payment: company.payment.into(),
            jobs: company.jobs as i64,
            injuries: staff.iter().map(|employee| i64::from(employee.injuries)).sum(),
            manager_stat: staff[MANAGER].stat.into(),
            top_level: staff.iter().map(|employee| employee.level).max().unwrap_or(0).into(),
            franchise_level: company.franchise_level.into(),
        }
    }

    /// The variables in mode `moves`, where there is one employee and no company.
    pub fn alone(rules: &Rules, employee: &Employee, number: i32) -> Self {
        let (week, weeks_left, manager_stat, top_level) =
            (number.into(), (rules.setup.moves - number).into(), employee.stat.into(), employee.level.into());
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

/// A choice that a tactic sets, with its value.
pub enum Order {
    Follow(Chance),
    Advance([Advance; ADVANCES]),
    MaxGigs(Expression),
    Smuggle(Expression),
    Reserve(Expression),
    Investments(Expression),
    CounterOffer(Expression),
    FireAt(Expression),
}

pub fn read(sheet: &mut Sheet<'_>) -> Tactics<Order> {
    let options = [
        TacticOption::new("follow", Kind::Rate, |rate| rate.number().map(Chance::new).map(Order::Follow)),
        TacticOption::new("advance", Kind::choice(Advance::names()).list(0..=ADVANCES), |list| {
            let listed: Vec<_> = list.items().iter().filter_map(Value::word).collect();
            Some(Order::Advance(preferences(&listed)))
        }),
        TacticOption::expression("max_gigs", &TACTIC_SCOPE, Order::MaxGigs),
        TacticOption::expression("smuggle", &TACTIC_SCOPE, Order::Smuggle),
        TacticOption::expression("reserve", &TACTIC_SCOPE, Order::Reserve),
        TacticOption::expression("investments", &TACTIC_SCOPE, Order::Investments),
        TacticOption::expression("counter_offer", &TACTIC_SCOPE, Order::CounterOffer),
        TacticOption::expression("fire_at", &TACTIC_SCOPE, Order::FireAt),
    ];
    Tactics::read(&TACTIC_SCOPE, &options, sheet)
}

/// Changes `choices` as the matching tactics order. Returns the tactics that decided something.
pub fn overrule(tactics: &Tactics<Order>, variables: TacticVariables, choices: &mut Choices) -> Fired {
    tactics.apply(variables, |order, variables| {
        match order {
            Order::Follow(chance) => choices.follow = *chance,
            Order::Advance(preferences) => choices.advance = *preferences,
            Order::MaxGigs(gigs) => choices.max_gigs = cut(gigs.evaluate(variables), &(0..=MOST_GIGS)),
            Order::Smuggle(switch) => choices.smuggle = Smuggle::always_if(switch.evaluate(variables) != 0),
            Order::Reserve(cash) => choices.reserve = cut(cash.evaluate(variables), &(-1000..=1000)),
            Order::Investments(most) => choices.investments = cut(most.evaluate(variables), &(0..=1000)),
            Order::CounterOffer(switch) => choices.counter_offer = switch.evaluate(variables) != 0,
            Order::FireAt(injuries) => choices.fire_at = cut(injuries.evaluate(variables), &(0..=100)),
        }
        true
    })
}
