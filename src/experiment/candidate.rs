//! A case before it is played.

use crate::engine::{Metric, Tally};
use crate::error::{Error, Result};
use crate::params::Entry;
use crate::results::Case;
use crate::scenario::Scenario;
use crate::text;

#[derive(Clone)]
pub struct Candidate {
    /// The `--across` values that it is played under, if any.
    pub condition: String,
    /// Empty for the unchanged scenario.
    pub label: String,
    /// The keys that tell it from the other cases.
    pub varied: Vec<String>,
    pub scenario: Scenario,
}

/// `key=value`, joined by `;`.
pub fn name_of(changes: &[Entry]) -> String {
    changes.iter().map(|change| format!("{}={}", change.key, change.value.bare())).collect::<Vec<_>>().join(";")
}

impl Candidate {
    pub fn base(scenario: &Scenario) -> Self {
        Self { condition: String::new(), label: String::new(), varied: Vec::new(), scenario: scenario.clone() }
    }

    pub fn under(&self, condition: &[Entry]) -> Result<Self> {
        Ok(Self { condition: name_of(condition), ..self.changed(self.label.clone(), condition)? })
    }

    pub fn changed(&self, label: String, changes: &[Entry]) -> Result<Self> {
        let mut changed = Self { label, ..self.clone() };
        changed.scenario.apply(changes)?;
        changed.varied.extend(changes.iter().map(|change| change.key.clone()));
        Ok(changed)
    }

    pub fn name(&self) -> String {
        match (self.condition.as_str(), self.label.as_str()) {
            ("", "") => Case::BASE.to_owned(),
            ("", only) | (only, "") => only.to_owned(),
            (condition, label) => format!("{condition};{label}"),
        }
    }

    /// Checks the changed settings against each other, and returns what the game has to say about them.
    pub fn remarks(&self) -> Result<Vec<String>> {
        let is_base = self.condition.is_empty() && self.label.is_empty();
        let simulation =
            self.scenario.simulation().map_err(|error| if is_base { error } else { error.about(self.name()) })?;
        Ok(simulation.remarks())
    }

    pub fn case(&self, metrics: &[Metric], tally: Tally) -> Case {
        Case {
            condition: self.condition.clone(),
            label: self.label.clone(),
            settings: self.varied.iter().map(|key| (key.clone(), self.scenario.value_at(key).bare())).collect(),
            ..Case::new(self.name(), self.scenario.agent(), metrics, tally)
        }
    }
}

/// Sorts a grid's cases into the legal ones, and warnings about the rest.
pub fn sift(checked: Vec<Result<Vec<String>>>) -> Result<(Vec<usize>, Vec<String>)> {
    let legal: Vec<usize> = (0..checked.len()).filter(|&index| checked[index].is_ok()).collect();
    let refused: Vec<&Error> = checked.iter().filter_map(|result| result.as_ref().err()).collect();
    if let (true, Some(&first)) = (legal.is_empty(), refused.first()) {
        return Err(first.clone().about("none of these cases is legal"));
    }
    let mut warnings = few(refused.iter().map(|error| format!("Skipped {}.", error.message())), "illegal case");
    warnings.extend(few(checked.into_iter().flatten().flatten(), "such remark"));
    Ok((legal, warnings))
}

/// The first few distinct messages, and how many more there are.
pub fn few(messages: impl IntoIterator<Item = String>, noun: &str) -> Vec<String> {
    const SHOWN: usize = 10;
    let messages: indexmap::IndexSet<String> = messages.into_iter().collect();
    let rest = messages.len().checked_sub(SHOWN).filter(|rest| *rest > 0);
    messages
        .into_iter()
        .take(SHOWN)
        .chain(rest.map(|rest| format!("And {}.", text::count(rest, &format!("more {noun}")))))
        .collect()
}

/// Refuses a changed key that none of the scenarios has any use for.
pub fn check_used(changes: &[Entry], scenarios: impl Iterator<Item = Scenario>) -> Result<()> {
    let (mut idle, mut last): (Vec<&Entry>, _) = (changes.iter().collect(), None);
    for scenario in scenarios {
        let params = scenario.params();
        idle.retain(|change| !params.iter().any(|param| param.used && param.covers(&change.key)));
        if idle.is_empty() {
            break;
        }
        last = Some(scenario);
    }
    idle.first().zip(last).map_or(Ok(()), |(change, scenario)| Err(scenario.idle(&change.key).at(&change.place)))
}
