//! `report`: a run, and every other experiment that applies to the scenario.

use super::Watcher;
use super::candidate::{Candidate, few};
use super::check::judge;
use super::compare::Compare;
use super::ladder::{Ladder, agents_for, best_agent};
use super::outline::{BUDGET, Effort, FIRST_LOOK, Outline, Terms, affordable};
use super::plan::Experiment;
use super::replay::Teller;
use super::run::Run;
use super::sensitivity::Sensitivity;
use crate::dice::Seed;
use crate::error::Result;
use crate::model::{Simulation, WhatIf};
use crate::params::{Entry, Kind, Origin, Param, Section};
use crate::results::{Command, Judgement, Part, Results};
use crate::scenario::{Expectation, Grid, Scenario};

/// These pin a rate to a third of a point, and a step's effect on it to one point.
const ENOUGH: u64 = 100_000;
const ENOUGH_FOR_A_STEP: u64 = 20_000;

pub struct Report {
    run: Run,
    expectations: Vec<Expectation>,
    ladder: Option<Ladder>,
    comparisons: Vec<(Part, Compare)>,
    sensitivities: Vec<(Part, Sensitivity)>,
}

impl Report {
    pub fn plan(scenario: &Scenario, terms: &Terms) -> Result<Self> {
        let (agents, variants) = (&scenario.game.agents, scenario.variants()?);
        let cases = 2 + agents_for(&Candidate::base(scenario)).len() + variants.len();
        let trials = affordable(scenario, cases, BUDGET).min(ENOUGH);
        let run = Run::within(Outline::new(Command::Report, scenario, trials, terms)?)?;
        let base = &run.base.with_default_effort();

        let (ladder, mut comparisons) = (Ladder::plan(base, terms)?, Vec::new());
        if !variants.is_empty() {
            comparisons.push((Part::Variants, Compare::of(base, &variants, &[], &Grid::default(), terms)?));
        }
        comparisons.extend(removals(base, terms)?.map(|removals| (Part::Removals, removals)));

        comparisons.extend(builds(base, terms)?.map(|builds| (Part::Builds, builds)));

        let steps = |base, wanted: fn(&Param) -> bool| Sensitivity::within(base, &wanted, ENOUGH_FOR_A_STEP, terms);
        let mut sensitivities = vec![(Part::Rules, steps(base, |param| !param.section.is_policy())?)];
        let follower = agents.iter().find(|agent| agent.follows_keys).map(|agent| base.played_by(agent)).transpose()?;
        if let Some(follower) = &follower {
            sensitivities.push((Part::Choices, steps(follower, |param| param.section == Section::Choices)?));
        }
        let best = best_agent(base).filter(|best| scenario.agent().is_none_or(|own| own != *best && !own.solves));
        let best = best.map(|agent| base.played_by(agent)).transpose()?;
        if let Some(best) = &best {
            sensitivities.push((Part::Rulings, steps(best, |param| param.origin == Origin::Ruling)?));
        }
        // A mode may have nothing to move.
        let sensitivities = sensitivities.into_iter().filter_map(|(part, planned)| Some((part, planned?))).collect();
        Ok(Self { run, expectations: scenario.expectations()?, ladder, comparisons, sensitivities })
    }
}

/// The scenario without each thing that the party lists, such as a role, where the rules allow that.
fn removals(base: &Candidate, terms: &Terms) -> Result<Option<Compare>> {
    let (scenario, mut group) = (&base.scenario, vec![base.clone()]);
    let is_roster = |param: &&Param| {
        let lists_words = matches!(&param.kind, Kind::List(kind, _) if matches!(**kind, Kind::Choice(_)));
        lists_words && param.used && param.section == Section::Party
    };
    for param in scenario.params().iter().filter(is_roster) {
        let members = scenario.value_of(param).items();
        for (place, member) in members.iter().enumerate().filter(|&(place, it)| !members[place + 1..].contains(it)) {
            let value = [&members[..place], &members[place + 1..]].concat().into_iter().collect();
            let change = Entry { key: param.key.clone(), place: None, value };
            let without = base.changed(format!("without {}", member.bare()), &[change]);
            group.extend(without.ok().filter(|without| without.remarks().is_ok()));
        }
    }
    compared(group, terms)
}

/// The scenario without each thing that a seat brings.
fn builds(base: &Candidate, terms: &Terms) -> Result<Option<Compare>> {
    let without = |WhatIf { name, changes }| {
        base.changed(name, &Vec::from_iter(changes.into_iter().map(|(key, value)| Entry { key, place: None, value })))
    };
    let others = base.scenario.bind()?.parts_of_the_party().into_iter().map(without);
    compared([Ok(base.clone())].into_iter().chain(others).collect::<Result<_>>()?, terms)
}

/// With the first, if there are others.
fn compared(group: Vec<Candidate>, terms: &Terms) -> Result<Option<Compare>> {
    let outline = Outline::new(Command::Compare, &group[0].scenario, FIRST_LOOK, terms)?;
    (group.len() > 1).then(|| Compare::of_groups(outline, vec![group]).map(Compare::forgiving)).transpose()
}

impl Experiment for Report {
    /// The comparisons play as many trials as the run, so that a figure is the same wherever the report shows it. The
    /// many steps of a sensitivity may play fewer.
    fn play(mut self: Box<Self>, watcher: &Watcher<'_>) -> Result<Results> {
        let (mut results, control) = (self.run.results(watcher)?, watcher.control);
        let Some(trials) = results.cases.first().map(|case| case.trials) else { return Ok(results) };
        for (_, compare) in &mut self.comparisons {
            compare.outline.effort = Effort::Trials(trials);
        }
        for (_, Sensitivity { compare, .. }) in &mut self.sensitivities {
            compare.outline.effort = Effort::Trials(compare.outline.certain_trials().end.min(trials));
        }
        let compares =
            self.comparisons.iter().map(|(_, it)| it).chain(self.sensitivities.iter().map(|(_, it)| &it.compare));
        control.expect(compares.map(Compare::certain_work).sum());

        let Run { outline, base, .. } = &self.run;
        if let Some(teller) = Teller::new(base, control)? {
            results.replays = teller.typical_and_extreme(&results.cases[0], trials.min(FIRST_LOOK))?;
        }
        if let Some(Simulation { binding, habits }) = base.simulation(control)? {
            results.annotated =
                binding.annotate(&habits, Seed::new(outline.scenario.seed()), trials.min(FIRST_LOOK), control);
        }
        if !self.expectations.is_empty() {
            let judged = judge(base, &self.expectations, 0, (trials, outline.max_trials), watcher)?;
            results.checks = judged.map_or_else(Vec::new, |(_, checks)| checks);
            results.met &= results.checks.iter().all(|check| check.judgement == Judgement::Holds);
        }

        let climbed = self.ladder.map_or(Ok(Vec::new()), |ladder| ladder.play(&mut results, trials, watcher))?;
        let compared = self.comparisons.iter().map(|(part, compare)| (*part, compare.results(watcher)));
        let moved = self.sensitivities.iter().map(|(part, sensitivity)| (*part, sensitivity.results(watcher)));
        for (part, played) in climbed.into_iter().map(|(part, played)| (part, Ok(played))).chain(compared).chain(moved)
        {
            let played = played?;
            let is_news = |warning: &&String| {
                part == Part::Variants
                    || [Compare::LEFT_OUT, Sensitivity::NOT_MOVED].iter().any(|start| warning.starts_with(start))
            };
            results.warnings =
                few(results.warnings.into_iter().chain(played.warnings.iter().filter(is_news).cloned()), "such remark");
            // A part that was cut short would mislead the findings.
            if !played.partial {
                // Only this part knows what the fixed agent's keys mean.
                let own = played.parameters.iter().filter(|p| part == Part::Choices && p.section.is_policy());
                results.parts.push(Results {
                    part: Some(part),
                    parameters: own.cloned().collect(),
                    ..played.into_part()
                });
            }
        }
        Ok(outline.conclude(results, true, control))
    }
}
