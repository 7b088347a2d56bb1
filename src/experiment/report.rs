//! `report`: a run, and every other experiment that applies to the scenario.

use super::Watcher;
use super::candidate::{Candidate, few, name_of};
use super::check::judge;
use super::compare::Compare;
use super::outline::{BUDGET, Effort, FIRST_LOOK, Outline, Terms, affordable};
use super::plan::Experiment;
use super::replay::Teller;
use super::run::Run;
use super::sensitivity::Sensitivity;
use crate::dice::Seed;
use crate::error::Result;
use crate::model::{Agent, Simulation};
use crate::params::{Entry, Kind, Origin, Param, Section};
use crate::results::{Command, Judgement, Part, Results, Varied};
use crate::scenario::{Expectation, Grid, Scenario};

/// These pin a rate to a third of a point, and a step's effect on it to one point.
const ENOUGH: u64 = 100_000;
const ENOUGH_FOR_A_STEP: u64 = 20_000;

pub struct Report {
    run: Run,
    expectations: Vec<Expectation>,
    comparisons: Vec<(Part, Compare)>,
    sensitivities: Vec<(Part, Sensitivity)>,
}

impl Report {
    pub fn plan(scenario: &Scenario, terms: &Terms) -> Result<Self> {
        let (agents, variants) = (&scenario.game.agents, scenario.variants()?);
        let trials = affordable(scenario, 2 + agents.len() + variants.len(), BUDGET).min(ENOUGH);
        let run = Run::within(Outline::new(Command::Report, scenario, trials, terms)?)?;
        let base = &run.base.with_default_effort();

        let mut comparisons: Vec<_> = ladder(base, terms)?.map(|ladder| (Part::Ladder, ladder)).into_iter().collect();
        if !variants.is_empty() {
            comparisons.push((Part::Variants, Compare::of(base, &variants, &[], &Grid::default(), terms)?));
        }
        comparisons.extend(removals(base, terms)?.map(|removals| (Part::Removals, removals)));

        let steps = |base, wanted: fn(&Param) -> bool| Sensitivity::within(base, &wanted, ENOUGH_FOR_A_STEP, terms);
        let mut sensitivities = vec![(Part::Rules, steps(base, |param| !param.section.is_policy())?)];
        let follower = agents.iter().find(|agent| agent.follows_keys).map(|agent| base.played_by(agent)).transpose()?;
        if let Some(follower) = &follower {
            sensitivities.push((Part::Choices, steps(follower, |param| param.section == Section::Choices)?));
        }
        let best = agents.last().filter(|best| scenario.agent() != Some(best));
        let best = best.map(|agent| base.played_by(agent)).transpose()?;
        if let Some(best) = &best {
            sensitivities.push((Part::Rulings, steps(best, |param| param.origin == Origin::Ruling)?));
        }
        // A mode may have nothing to move.
        let sensitivities = sensitivities.into_iter().filter_map(|(part, planned)| Some((part, planned?))).collect();
        Ok(Self { run, expectations: scenario.expectations()?, comparisons, sensitivities })
    }
}

/// Every other agent against the scenario's own, if there is another.
fn ladder(base: &Candidate, terms: &Terms) -> Result<Option<Compare>> {
    let (scenario, agents) = (&base.scenario, &base.scenario.game.agents);
    let Some(key) = scenario.agent_key().map(|param| &param.key).filter(|_| agents.len() > 1) else { return Ok(None) };
    // Skill shows only against one and the same opponent.
    let is_a_mirror =
        |param: &Param| param.section == Section::Opponent && param.used && *scenario.value_of(param) == param.default;
    let opponent = scenario.params().into_iter().find(is_a_mirror);
    let opponent = opponent.map(|param| Entry { key: param.key, place: None, value: scenario.agent_name().into() });
    let rung = |agent: &Agent| {
        let change = [Entry { key: key.clone(), place: None, value: agent.name.as_str().into() }];
        let changes: Vec<_> = change.iter().chain(&opponent).cloned().collect();
        scenario.variant(Some(name_of(&changes)), &changes)
    };
    let others = agents.iter().filter(|agent| scenario.agent() != Some(agent)).map(rung).collect::<Result<Vec<_>>>()?;
    let mut ladder = Compare::of(base, &others, &[], &Grid::default(), terms)?;
    ladder.forgives = true;
    ladder.outline.varied =
        vec![Varied { key: key.clone(), values: agents.iter().map(|it| it.name.clone()).collect() }];
    Ok(Some(ladder))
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
    let outline = Outline::new(Command::Compare, scenario, FIRST_LOOK, terms)?;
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

        let compared = self.comparisons.iter().map(|(part, compare)| (*part, compare.results(watcher)));
        let moved = self.sensitivities.iter().map(|(part, sensitivity)| (*part, sensitivity.results(watcher)));
        for (part, played) in compared.chain(moved) {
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
