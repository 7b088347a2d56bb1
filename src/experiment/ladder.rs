//! The skill ladder of `report` and `strategy`: compares every agent with the scenario's own, against one fixed
//! opponent, to measure what skill is worth. Also fetches the strategy that the learning agents have found.

use super::Watcher;
use super::candidate::{Candidate, name_of};
use super::compare::Compare;
use super::outline::{CheckedOptions, Outline, StoppingRule};
use super::run::Run;
use crate::error::Result;
use crate::model::{Agent, Unsolved};
use crate::params::{Entry, Param, Section};
use crate::results::{Command, Part, Results, Varied};
use crate::scenario::{Grid, Scenario};

pub struct Ladder {
    base: Candidate,
    /// The comparison of each other agent with the scenario's own.
    rungs: Compare,
    /// In a game with an opponent: the best agent in self-play, which measures the advantage of a seat.
    seats: Option<Run>,
}

/// A change that sets `key` to the text `value`.
pub fn entry(key: &str, value: &str) -> Entry {
    Entry { key: key.to_owned(), place: None, value: value.into() }
}

/// The agents that can play a scenario.
pub fn agents_for(base: &Candidate) -> Vec<&Agent> {
    let can_play = |agent: &&Agent| base.played_by(agent).is_ok_and(|it| it.scenario.bind().is_ok());
    base.scenario.game.agents.iter().filter(can_play).collect()
}

/// The strongest agent that can play the scenario without solving the game. Games list their agents from the weakest.
pub fn best_agent(base: &Candidate) -> Option<&Agent> {
    agents_for(base).into_iter().rfind(|agent| !agent.solves)
}

fn opponent_key(scenario: &Scenario) -> Option<Param> {
    scenario.params().into_iter().find(|param| param.section == Section::Opponent && param.used)
}

/// A change that pins the opponent to the scenario's own agent. `None` unless the opponent is at its default, which is
/// to mirror whichever agent plays.
pub fn same_opponent(scenario: &Scenario) -> Option<Entry> {
    let mirror = opponent_key(scenario).filter(|param| *scenario.value_of(param) == param.default)?;
    Some(entry(&mirror.key, &scenario.agent_name()))
}

impl Ladder {
    /// Plans the ladder. `None` if only one agent can play.
    pub fn plan(base: &Candidate, options: &CheckedOptions) -> Result<Option<Self>> {
        let (scenario, agents) = (&base.scenario, agents_for(base));
        let Some(key) = scenario.agent_key().map(|param| &param.key).filter(|_| agents.len() > 1) else {
            return Ok(None);
        };
        // Agents can be compared only against the same opponent.
        let rung = |agent: &&Agent| {
            let changes: Vec<_> = scenario.playing_as(&agent.name).into_iter().chain(same_opponent(scenario)).collect();
            scenario.variant(Some(name_of(&changes)), &changes)
        };
        let others =
            agents.iter().filter(|agent| scenario.agent() != Some(agent)).map(rung).collect::<Result<Vec<_>>>()?;
        let mut rungs = Compare::of(base, &others, &[], &Grid::default(), options)?.skipping_faulty_rivals();
        rungs.outline.varied =
            vec![Varied { key: key.clone(), values: agents.iter().map(|it| it.name.clone()).collect() }];

        let seats = |(opponent, best): (Param, &Agent)| {
            let changes = [entry(key, &best.name), entry(&opponent.key, &best.name)];
            let base = base.changed(format!("{} on both sides", best.name), &changes)?;
            let run = Run::from_outline(Outline::new(Command::Run, &base.scenario, 0, options)?)?;
            Ok(run.with_base(base))
        };
        let can_learn = scenario.bind()?.has_a_strategy().is_ok();
        let seats = opponent_key(scenario).filter(|_| can_learn).zip(best_agent(base)).map(seats).transpose()?;
        Ok(Some(Self { base: base.clone(), rungs, seats }))
    }

    /// Plays `trials` trials of each case, and returns the results as parts of a report. Adds the strategy, if there is
    /// one, to `results`.
    pub fn play(mut self, results: &mut Results, trials: u64, watcher: &Watcher<'_>) -> Result<Vec<(Part, Results)>> {
        let binding = self.base.scenario.bind()?;
        if binding.has_a_strategy().is_ok() {
            results.strategy = Unsolved::settle(binding.strategy(trials, watcher.control))?.flatten();
        }
        if results.strategy.as_ref().is_none_or(|strategy| strategy.optimum.is_none()) {
            self.rungs.leave_out(|rung| rung.scenario.agent().is_some_and(|agent| agent.solves));
        }
        self.rungs.outline.stopping_rule = StoppingRule::Trials(trials);
        let mut parts = vec![(Part::Ladder, self.rungs.results(watcher)?)];
        let is_opposed = results.strategy.iter().flat_map(|strategy| &strategy.choices).any(|advice| advice.is_opposed);
        if let Some(mut seats) = self.seats.filter(|_| is_opposed) {
            seats.outline.stopping_rule = StoppingRule::Trials(trials);
            parts.extend(seats.results(watcher).ok().map(|played| (Part::Seats, played)));
        }
        Ok(parts)
    }
}
