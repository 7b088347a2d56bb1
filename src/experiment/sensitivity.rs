//! `sensitivity`: which numbers matter, and do the assumptions?

use super::candidate::{Candidate, name_of};
use super::lab::{BUDGET, affordable};
use super::{Compare, Lab};
use crate::dice::Notation;
use crate::error::{Error, Result};
use crate::params::{Data, Entry, Kind, Listing, Origin, Param, Value};
use crate::results::{Command, Results, Step};
use crate::scenario::Scenario;

/// One step of a chance, in hundredths.
const RATE_STEP: f64 = 5.0;

pub struct Sensitivity {
    pub(super) compare: Compare,
    steps: Vec<Step>,
}

impl Sensitivity {
    /// Moves the parameters of these origins, or of all if none is given.
    pub fn plan(scenario: &Scenario, origins: &[Origin], lab: &Lab) -> Result<Self> {
        Self::within(scenario, &|param| origins.is_empty() || origins.contains(&param.origin), 50_000, lab)
    }

    /// Unless the scenario says how many trials to play, each step gets what there is time for, up to `enough`.
    pub(super) fn within(scenario: &Scenario, wanted: &dyn Fn(&Param) -> bool, enough: u64, lab: &Lab) -> Result<Self> {
        let base = Candidate::base(scenario);
        base.remarks()?;
        let (mut group, mut steps) = (vec![base.clone()], Vec::new());
        for param in scenario.params().iter().filter(|param| is_in_play(scenario, param) && wanted(param)) {
            for (key, from, to) in
                moves(&param.key, &param.kind, scenario.value_of(param), param.listing == Listing::Table)
            {
                let change = [Entry { key, place: None, value: to }];
                // A step out of range, or into an illegal party, is not taken.
                let Some(moved) = base.changed(name_of(&change), &change).ok().filter(|moved| moved.remarks().is_ok())
                else {
                    continue;
                };
                let [Entry { key, value, .. }] = change;
                steps.push(Step { case: moved.name(), key, origin: param.origin, from, to: value.bare() });
                group.push(moved);
            }
        }
        if steps.is_empty() {
            return Err(Error::new(format!("{} has no parameter of that origin to move", scenario.source)));
        }
        let trials = affordable(scenario, group.len(), 2 * BUDGET).min(enough);
        let mut compare = Compare::of_groups(Command::Sensitivity, scenario, vec![group], trials, lab)?;
        compare.plan.results.warnings = base.remarks()?;
        Ok(Self { compare, steps })
    }

    pub fn play(self, lab: &Lab) -> Result<Results> {
        let mut results = Results { steps: self.steps, ..self.compare.play(lab)? };
        // Only the differences are read, and hundreds of tallies would dwarf them.
        results.cases.iter_mut().skip(1).for_each(|case| case.tally = None);
        Ok(results)
    }
}

/// A house rule that is off is not part of the game, and a different agent is a comparison, not a step.
fn is_in_play(scenario: &Scenario, param: &Param) -> bool {
    let is_off = (param.listing == Listing::HouseRule || param.is_seat()) && *scenario.value_of(param) == param.default;
    param.used && !is_off && param.key != "policy.name" && param.key != "policy.rule"
}

/// Each way to move a value one step: the key to set, what it was, and what it becomes. Words in tables stay put.
fn moves(key: &str, kind: &Kind, value: &Value, in_table: bool) -> Vec<(String, String, Value)> {
    let either_way = |step: &dyn Fn(i32) -> Value| vec![step(-1), step(1)];
    let moved = match (kind, &value.data) {
        (Kind::List(kind, _), Data::List(items)) if matches!(**kind, Kind::Whole(_)) => {
            return (1..)
                .zip(items)
                .flat_map(|(number, item)| moves(&format!("{key}.{number}"), kind, item, in_table))
                .collect();
        }
        (Kind::Record(fields), _) => {
            let set = fields.iter().filter_map(|field| Some((field, value.field(field.name)?)));
            return set
                .flat_map(|(field, value)| moves(&format!("{key}.{}", field.name), &field.kind, value, in_table))
                .collect();
        }
        (Kind::Dice, Data::Text(dice)) => match Notation::parse(dice) {
            Some(dice) => either_way(&|sign| Notation { plus: dice.plus + sign, ..dice }.to_string().into()),
            None => Vec::new(),
        },
        (Kind::Choice(names), _) if !in_table => names.iter().map(|&name| name.into()).collect(),
        (_, Data::Switch(on)) => vec![(!on).into()],
        (_, Data::Whole(number)) => either_way(&|sign| (number + i64::from(sign)).into()),
        (_, Data::Decimal(rate)) => {
            either_way(&|sign| ((rate * 100.0 + f64::from(sign) * RATE_STEP).round().clamp(0.0, 100.0) / 100.0).into())
        }
        (_, Data::Text(formula)) if matches!(kind, Kind::Formula(..)) => {
            either_way(&|sign| format!("({formula}) {}", if sign < 0 { "- 1" } else { "+ 1" }).into())
        }
        _ => Vec::new(),
    };
    moved.into_iter().filter(|to| to != value).map(|to| (key.to_owned(), value.bare(), to)).collect()
}
