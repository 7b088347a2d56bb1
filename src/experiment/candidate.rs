//! A candidate is a case that has yet to be played: a scenario with some keys changed, its name, and a cache of what
//! its agent has learnt. Also holds the checks that experiments make on their lists of candidates.

use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};

use crate::engine::{Control, Fault};
use crate::error::{Error, FailedTrial, Result};
use crate::model::{Agent, Binding, Counts, Habit, Habits, Simulation, Start, Unsolved};
use crate::params::{Entry, Param, Section};
use crate::results::Case;
use crate::scenario::{Axis, Grid, Scenario};
use crate::text;

/// Roughly the memory that a binding takes, with its tables.
const BINDING_BYTES: usize = 64 << 10;

#[derive(Clone)]
pub struct Candidate {
    /// The `--across` values that the case is played under, as `key=value`. Empty if there are none.
    pub condition: String,
    /// The case's name without its condition. Empty for the unchanged scenario.
    pub label: String,
    /// The keys in which this case differs from the other cases.
    pub varied: Vec<String>,
    pub scenario: Scenario,
    /// Another case's habits, which the agent plays by in place of learning its own.
    held: Option<Habits>,
    /// The scenario that this one is a variant of. An agent that can do so starts from what it learns there.
    base: Option<Arc<Scenario>>,
    /// Above 0 for a repeat of that learning on other random numbers.
    replica: u64,
    /// Clones share this cache, so the agent learns the case once for all of them.
    learnt: Arc<LearningCache>,
}

#[derive(Default)]
struct LearningCache {
    /// The bound game with the learnt habits. It can be large, so it is evicted when it is not needed.
    simulation: Mutex<Option<Simulation>>,
    /// The habits in words, and warnings about rules that an agent with those habits never meets. Never evicted.
    described: OnceLock<(Vec<Habit>, Vec<String>)>,
    is_fine_tuned: OnceLock<bool>,
    /// The case's options that the rulebook has and the model does not play.
    not_modelled: OnceLock<Vec<String>>,
}

/// Names a list of changes, as in `party.players=3;rules.goal=50`.
pub fn name_of(changes: &[Entry]) -> String {
    changes.iter().map(|change| format!("{}={}", change.key, change.value.bare())).collect::<Vec<_>>().join(";")
}

impl Candidate {
    /// The unchanged scenario as a candidate.
    pub fn base(scenario: &Scenario) -> Self {
        let (condition, label, varied, held, learnt) = Default::default();
        let base = scenario.game.written().map(|_| Arc::new(scenario.clone()));
        Self { condition, label, varied, scenario: scenario.clone(), held, base, replica: 0, learnt }
    }

    /// Returns a copy whose agent starts from what it learns in another's base.
    pub fn starting_from(self, other: &Self) -> Self {
        Self { base: other.base.clone(), ..self }
    }

    /// Returns a copy with another base. Only an agent that was fine-tuned depends on the base, and must learn again.
    pub fn with_base(&self, base: &Scenario) -> Self {
        match self.learnt.is_fine_tuned.get() {
            Some(true) => Self { base: Some(Arc::new(base.clone())), learnt: Arc::default(), ..self.clone() },
            _ => self.clone(),
        }
    }

    /// Returns a copy whose agent is fine-tuned on other random numbers.
    pub fn replica(&self, replica: u64) -> Self {
        Self { replica, learnt: Arc::default(), ..self.clone() }
    }

    /// Returns a copy without `run.trials` or `run.precision`, so that the experiment decides how many trials to play.
    pub fn without_stopping_rule(&self) -> Self {
        Self { scenario: self.scenario.clone().without_stopping_rule(), ..self.clone() }
    }

    /// Returns a copy that `agent` plays. It has no label and no varied keys, so it can serve as a baseline.
    pub fn played_by(&self, agent: &Agent) -> Result<Self> {
        let changes =
            if self.scenario.agent() == Some(agent) { Vec::new() } else { self.scenario.playing_as(&agent.name) };
        Ok(Self { varied: Vec::new(), ..self.changed(String::new(), &changes)? })
    }

    /// Returns a copy with the changes of one case of a grid. A grid can be huge, so its candidates are made on demand.
    pub fn at(&self, grid: &Grid, case: usize) -> Result<Self> {
        let changes = grid.changes(case);
        self.changed(name_of(&changes), &changes)
    }

    /// Those of these cases of a grid whose agents may learn. They are made on demand.
    pub fn learners_in(&self, grid: &Grid, cases: &[usize]) -> impl Iterator<Item = Self> {
        let selects_an_agent = |axis: &Axis| self.scenario.section_of(&axis.key).is_some_and(Section::selects_agents);
        let may_learn = self.base.is_some() && (self.scenario.may_learn() || grid.axes.iter().any(selects_an_agent));
        cases
            .iter()
            .filter(move |_| may_learn)
            .flat_map(|&case| self.at(grid, case))
            .filter(|it| it.scenario.may_learn())
    }

    /// Returns a copy under one `--across` condition.
    pub fn under(&self, condition: &[Entry]) -> Result<Self> {
        Ok(Self { condition: name_of(condition), ..self.changed(self.label.clone(), condition)? })
    }

    /// Returns a copy with a new label and with `changes` applied. It shares the cache only if there are no changes.
    pub fn changed(&self, label: String, changes: &[Entry]) -> Result<Self> {
        let learnt = if changes.is_empty() { Arc::clone(&self.learnt) } else { Arc::default() };
        let mut changed = Self { label, learnt, ..self.clone() };
        changed.scenario.apply(changes)?;
        changed.varied.extend(changes.iter().map(|change| change.key.clone()));
        Ok(changed)
    }

    /// Returns a copy in which the agent does not learn, but plays by `habits` from another case.
    pub fn holding(&self, habits: &Habits) -> Self {
        let label = format!("{}{}", self.label, Case::HELD);
        Self { label, held: Some(habits.clone()), learnt: Arc::default(), ..self.clone() }
    }

    /// What the agent has learnt, in words. Empty until the agent has learnt the case.
    pub fn habits(&self) -> &[Habit] {
        self.learnt.described.get().map_or(&[], |(habits, _)| habits)
    }

    /// Whether the two have the same rules, mode and parameter values, so that no trial could tell them apart.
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

    /// Checks the changed settings against each other, and returns the game's warnings about them.
    pub fn remarks(&self) -> Result<Vec<String>> {
        Ok(self.scenario.remarks(&*self.scenario.bind().map_err(|error| self.named_in(error))?))
    }

    /// Returns the cached simulation, first letting the agent learn the case if none is cached. `None` if learning is
    /// stopped.
    pub fn simulation(&self, control: &Control) -> Result<Option<Simulation>> {
        if self.cached().is_none() {
            let binding = self.scenario.bind()?;
            let learnt = match self.held.clone() {
                Some(habits) => Some(Simulation { binding, habits }),
                None => Unsolved::settle(self.learn(binding, control)).map_err(|error| self.named_in(error))?,
            };
            if let Some(Simulation { binding, habits }) = &learnt {
                self.learnt.described.get_or_init(|| (binding.describe(habits), binding.blind_spots(habits)));
                self.learnt.is_fine_tuned.get_or_init(|| habits.is_fine_tuned);
                self.learnt.not_modelled.get_or_init(|| binding.not_modelled());
            }
            *self.cached() = learnt;
        }
        Ok(self.cached().clone())
    }

    fn learn(&self, binding: Arc<dyn Binding>, control: &Control) -> Result<Simulation, Unsolved> {
        // The base of a sweep need not be a legal case itself.
        let base = self.base.as_ref().filter(|_| binding.learns_from_a_base()).and_then(|base| base.bind().ok());
        let Some(base) = base else { return Simulation::learn(binding, control) };
        Ok(Simulation { habits: binding.learn_from(Start { base: &*base, replica: self.replica }, control)?, binding })
    }

    /// Whether its agent has yet to learn, and will start from its base. If several such cases were learnt at once, each
    /// would learn the base.
    pub fn awaits_its_base(&self) -> bool {
        let may_learn = self.base.is_some() && self.held.is_none() && self.learnt.described.get().is_none();
        may_learn && self.scenario.bind().is_ok_and(|binding| binding.learns_from_a_base())
    }

    pub fn cached_bytes(&self) -> usize {
        self.cached().as_ref().map_or(0, |simulation| BINDING_BYTES + simulation.habits.bytes)
    }

    pub fn evict_simulation(&self) {
        *self.cached() = None;
    }

    fn cached(&self) -> MutexGuard<'_, Option<Simulation>> {
        self.learnt.simulation.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Turns a fault into an error that names the case and the trial, and holds the settings needed to replay it.
    pub fn failed(&self, Fault { trial, cause }: Fault) -> Error {
        let scenario = &self.scenario;
        let agent =
            scenario.agent_key().filter(|param| *scenario.value_of(param) != param.default).map(|param| &param.key);
        let keys: indexmap::IndexSet<_> = self.varied.iter().chain(agent).collect();
        let changes = keys.into_iter().map(|key| format!("{key}={}", scenario.value_at(key).bare())).collect();
        let failed = FailedTrial { number: trial, case: self.name(), source: scenario.source.clone(), changes };
        self.named_in(cause.about(format!("in trial {trial}"))).in_trial(failed)
    }

    /// Adds the case's name to an error, unless this is the unchanged scenario.
    fn named_in(&self, error: Error) -> Error {
        if self.condition.is_empty() && self.label.is_empty() { error } else { error.about(self.name()) }
    }

    /// Builds the played case for the results, with its metrics estimated from `counts`.
    pub fn case(&self, counts: Counts) -> Case {
        let (habits, blind_spots) = self.learnt.described.get().cloned().unwrap_or_default();
        let choice = self.label.split_once('=').map(|(_, value)| value.to_owned());
        Case {
            is_not_modelled: choice.zip(self.learnt.not_modelled.get()).is_some_and(|(it, idle)| idle.contains(&it)),
            habits,
            blind_spots,
            holds_habits: self.held.is_some(),
            is_fine_tuned: self.learnt.is_fine_tuned.get() == Some(&true),
            condition: self.condition.clone(),
            label: self.label.clone(),
            settings: self.varied.iter().map(|key| (key.clone(), self.scenario.value_at(key).bare())).collect(),
            lacks: self.scenario.lacking_metrics().to_vec(),
            ..Case::exact(self.name(), self.scenario.agent_name(), Default::default())
        }
        .estimated_from(self.scenario.metrics(), counts)
    }
}

/// Learns the base of these cases on all cores, if their agents start from it, so that they can then be learnt in parallel.
pub fn learn_the_base(candidates: impl IntoIterator<Item = Candidate>, control: &Control) -> Result<()> {
    candidates.into_iter().find(Candidate::awaits_its_base).map_or(Ok(()), |first| first.simulation(control).map(drop))
}

/// Takes each case's [`Candidate::remarks`]. Returns the indices of the legal cases, and warnings: first about the
/// illegal cases, then the legal cases' own. Fails if every case is illegal.
pub fn partition_legal(checked: Vec<Result<Vec<String>>>) -> Result<(Vec<usize>, Vec<String>)> {
    let legal: Vec<usize> = (0..checked.len()).filter(|&index| checked[index].is_ok()).collect();
    let refused: Vec<&Error> = checked.iter().filter_map(|result| result.as_ref().err()).collect();
    if let (true, Some(&first)) = (legal.is_empty(), refused.first()) {
        return Err(first.clone().about("none of these cases is legal"));
    }
    let mut warnings = first_few(refused.iter().map(|error| format!("Skipped {}.", error.message())), "illegal case");
    warnings.extend(first_few(checked.into_iter().flatten().flatten(), "such remark"));
    Ok((legal, warnings))
}

/// The first ten distinct messages, and then one that says how many more there are.
pub fn first_few(messages: impl IntoIterator<Item = String>, noun: &str) -> Vec<String> {
    const SHOWN: usize = 10;
    let messages: indexmap::IndexSet<String> = messages.into_iter().collect();
    let rest = messages.len().checked_sub(SHOWN).filter(|rest| *rest > 0);
    messages
        .into_iter()
        .take(SHOWN)
        .chain(rest.map(|rest| format!("And {}.", text::count(rest, &format!("more {noun}")))))
        .collect()
}

/// Refuses a changed key that has no effect in any of the scenarios.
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
    idle.first()
        .zip(last)
        .map_or(Ok(()), |(change, scenario)| Err(scenario.no_effect_error(&change.key).at(&change.place)))
}
