//! A case before it is played.

use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};

use crate::engine::{Control, Fault};
use crate::error::{Error, FailedTrial, Result};
use crate::model::{Agent, Counts, Habit, Habits, Simulation, Unsolved};
use crate::params::{Entry, Param};
use crate::results::Case;
use crate::scenario::{Grid, Scenario};
use crate::text;

/// About what a binding takes, with its tables.
const BINDING_BYTES: usize = 64 << 10;

#[derive(Clone)]
pub struct Candidate {
    /// The `--across` values that it is played under, if any.
    pub condition: String,
    /// Empty for the unchanged scenario.
    pub label: String,
    /// The keys that tell it from the other cases.
    pub varied: Vec<String>,
    pub scenario: Scenario,
    /// Another case's habits, to be played in place of those that this one would teach.
    held: Option<Habits>,
    /// Clones share this, so the case is learnt once for all of them.
    learnt: Arc<Learnt>,
}

#[derive(Default)]
struct Learnt {
    /// It can be large, so it is let go when it is not needed.
    simulation: Mutex<Option<Simulation>>,
    /// The habits in words, and their blind spots.
    told: OnceLock<(Vec<Habit>, Vec<String>)>,
    not_modelled: OnceLock<Vec<String>>,
}

/// `key=value`, joined by `;`.
pub fn name_of(changes: &[Entry]) -> String {
    changes.iter().map(|change| format!("{}={}", change.key, change.value.bare())).collect::<Vec<_>>().join(";")
}

impl Candidate {
    pub fn base(scenario: &Scenario) -> Self {
        let (condition, label, varied, held, learnt) = Default::default();
        Self { condition, label, varied, scenario: scenario.clone(), held, learnt }
    }

    /// The same, but leaving it to the experiment how much to play.
    pub fn with_default_effort(&self) -> Self {
        Self { scenario: self.scenario.clone().with_default_effort(), ..self.clone() }
    }

    /// The same as a base of its own, with another agent.
    pub fn played_by(&self, agent: &Agent) -> Result<Self> {
        let key = self.scenario.agent_key().filter(|_| self.scenario.agent() != Some(agent));
        let change = key.map(|param| Entry { key: param.key.clone(), place: None, value: agent.name.as_str().into() });
        Ok(Self { varied: Vec::new(), ..self.changed(String::new(), change.as_slice())? })
    }

    /// One case of a grid. They are made as they are needed, since a grid can have very many.
    pub fn at(&self, grid: &Grid, case: usize) -> Result<Self> {
        let changes = grid.changes(case);
        self.changed(name_of(&changes), &changes)
    }

    pub fn under(&self, condition: &[Entry]) -> Result<Self> {
        Ok(Self { condition: name_of(condition), ..self.changed(self.label.clone(), condition)? })
    }

    pub fn changed(&self, label: String, changes: &[Entry]) -> Result<Self> {
        let learnt = if changes.is_empty() { Arc::clone(&self.learnt) } else { Arc::default() };
        let mut changed = Self { label, learnt, ..self.clone() };
        changed.scenario.apply(changes)?;
        changed.varied.extend(changes.iter().map(|change| change.key.clone()));
        Ok(changed)
    }

    /// The same rules, played with habits that were learnt under others.
    pub fn holding(&self, habits: &Habits) -> Self {
        let label = format!("{}{}", self.label, Case::HELD);
        Self { label, held: Some(habits.clone()), learnt: Arc::default(), ..self.clone() }
    }

    /// What its agent has learnt, once it has been played.
    pub fn habits(&self) -> &[Habit] {
        self.learnt.told.get().map_or(&[], |(habits, _)| habits)
    }

    /// Whether no trial could ever tell the two apart.
    pub fn is_the_same_as(&self, other: &Self) -> bool {
        let (ours, theirs) = (&self.scenario, &other.scenario);
        let is_alike = |(our, their): (Param, Param)| ours.value_of(&our) == theirs.value_of(&their);
        let [our_rules, their_rules] = [ours, theirs]
            .map(|it| (&it.mode.name, it.game.written().map(|written| &written.bundle).ok_or(&it.game.name)));
        our_rules == their_rules && ours.params().into_iter().zip(theirs.params()).all(is_alike)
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
        Ok(self.scenario.remarks(&*self.scenario.bind().map_err(|error| self.named_in(error))?))
    }

    /// Lets the agent learn the case, unless it has. `None` if that is stopped.
    pub fn simulation(&self, control: &Control) -> Result<Option<Simulation>> {
        if self.kept().is_none() {
            let binding = self.scenario.bind()?;
            let learnt = match self.held.clone() {
                Some(habits) => Some(Simulation { binding, habits }),
                None => Unsolved::settle(Simulation::learn(binding, control)).map_err(|error| self.named_in(error))?,
            };
            if let Some(Simulation { binding, habits }) = &learnt {
                self.learnt.told.get_or_init(|| (binding.describe(habits), binding.blind_spots(habits)));
                self.learnt.not_modelled.get_or_init(|| binding.not_modelled());
            }
            *self.kept() = learnt;
        }
        Ok(self.kept().clone())
    }

    pub fn bytes_kept(&self) -> usize {
        self.kept().as_ref().map_or(0, |simulation| BINDING_BYTES + simulation.habits.bytes)
    }

    pub fn forget(&self) {
        *self.kept() = None;
    }

    fn kept(&self) -> MutexGuard<'_, Option<Simulation>> {
        self.learnt.simulation.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn failed(&self, Fault { trial, cause }: Fault) -> Error {
        let scenario = &self.scenario;
        let agent =
            scenario.agent_key().filter(|param| *scenario.value_of(param) != param.default).map(|param| &param.key);
        let keys: indexmap::IndexSet<_> = self.varied.iter().chain(agent).collect();
        let changes = keys.into_iter().map(|key| format!("{key}={}", scenario.value_at(key).bare())).collect();
        let failed = FailedTrial { number: trial, case: self.name(), source: scenario.source.clone(), changes };
        self.named_in(cause.about(format!("in trial {trial}"))).in_trial(failed)
    }

    fn named_in(&self, error: Error) -> Error {
        if self.condition.is_empty() && self.label.is_empty() { error } else { error.about(self.name()) }
    }

    pub fn case(&self, counts: Counts) -> Case {
        let (habits, blind_spots) = self.learnt.told.get().cloned().unwrap_or_default();
        let choice = self.label.split_once('=').map(|(_, value)| value.to_owned());
        Case {
            is_not_modelled: choice.zip(self.learnt.not_modelled.get()).is_some_and(|(it, idle)| idle.contains(&it)),
            habits,
            blind_spots,
            holds_habits: self.held.is_some(),
            condition: self.condition.clone(),
            label: self.label.clone(),
            settings: self.varied.iter().map(|key| (key.clone(), self.scenario.value_at(key).bare())).collect(),
            lacks: self.scenario.lacking_metrics().to_vec(),
            ..Case::exact(self.name(), self.scenario.agent_name(), Default::default())
        }
        .estimated_from(self.scenario.metrics(), counts)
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
