//! The `report` command: a run, together with every other experiment that applies to the scenario. These are sample
//! replays, the expectations, the skill ladder, the variants, ablations of the party, and sensitivity analyses.

use super::Watcher;
use super::candidate::{Candidate, first_few};
use super::check::judge;
use super::compare::Compare;
use super::ladder::{Ladder, agents_for, best_agent};
use super::outline::{BUDGET, CheckedOptions, FIRST_LOOK, Outline, StoppingRule, trials_within_budget};
use super::plan::Experiment;
use super::replay::Replayer;
use super::run::Run;
use super::sensitivity::Sensitivity;
use crate::dice::Seed;
use crate::error::Result;
use crate::model::{Simulation, WhatIf};
use crate::params::{Entry, Kind, Origin, Param, Section};
use crate::results::{Command, Judgement, Part, Results};
use crate::scenario::{Expectation, Grid, Scenario};

/// The cap on the default number of trials. It gives a rate to within a third of a percentage point.
const DEFAULT_TRIALS_CAP: u64 = 100_000;
/// The cap for each step of a sensitivity analysis. It gives a step's effect on a rate to within one percentage point.
const STEP_TRIALS_CAP: u64 = 20_000;

pub struct Report {
    run: Run,
    expectations: Vec<Expectation>,
    ladder: Option<Ladder>,
    comparisons: Vec<(Part, Compare)>,
    sensitivities: Vec<(Part, Sensitivity)>,
}

impl Report {
    pub fn plan(scenario: &Scenario, options: &CheckedOptions) -> Result<Self> {
        let (agents, variants) = (&scenario.game.agents, scenario.variants()?);
        let cases = 2 + agents_for(&Candidate::base(scenario)).len() + variants.len();
        let trials = trials_within_budget(scenario, cases, BUDGET).min(DEFAULT_TRIALS_CAP);
        let run = Run::from_outline(Outline::new(Command::Report, scenario, trials, options)?)?;
        let base = &run.base.without_stopping_rule();

        let (ladder, mut comparisons) = (Ladder::plan(base, options)?, Vec::new());
        comparisons.extend(house_rule(base, options).map(|compare| (Part::HouseRule, compare)));
        if !variants.is_empty() {
            let mut with_groups = base.clone();
            Scenario::share_groups(std::slice::from_mut(&mut with_groups.scenario))?;
            comparisons.push((Part::Variants, Compare::of(&with_groups, &variants, &[], &Grid::default(), options)?));
        }
        comparisons.extend(removals(base, options)?.map(|removals| (Part::Removals, removals)));

        comparisons.extend(builds(base, options)?.map(|builds| (Part::Builds, builds)));

        let steps = |base, wanted: fn(&Param) -> bool| Sensitivity::of_params(base, &wanted, STEP_TRIALS_CAP, options);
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
        // A mode may have no parameter to perturb.
        let sensitivities = sensitivities.into_iter().filter_map(|(part, planned)| Some((part, planned?))).collect();
        Ok(Self { run, expectations: scenario.expectations()?, ladder, comparisons, sensitivities })
    }
}

/// Compares a game file with the rules that it extends. `None` if it extends none, or they cannot play this scenario.
fn house_rule(base: &Candidate, options: &CheckedOptions) -> Option<Compare> {
    let scenarios = [base.scenario.clone(), base.scenario.without_its_house_rule()?];
    let mut compare = Compare::plan(&scenarios, &[], &[], options).ok()?.skipping_faulty_rivals();
    compare.holds_habits = false;
    Some(compare)
}

/// An ablation: compares the scenario with itself less each member that the party lists, such as a role. Removals that
/// break a rule are skipped.
fn removals(base: &Candidate, options: &CheckedOptions) -> Result<Option<Compare>> {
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
    compared(group, options)
}

/// An ablation: compares the scenario with itself less each thing that a player brings, as the game lists them.
fn builds(base: &Candidate, options: &CheckedOptions) -> Result<Option<Compare>> {
    let without = |WhatIf { name, changes }| {
        base.changed(name, &Vec::from_iter(changes.into_iter().map(|(key, value)| Entry { key, place: None, value })))
    };
    let others = base.scenario.bind()?.party_ablations().into_iter().map(without);
    compared([Ok(base.clone())].into_iter().chain(others).collect::<Result<_>>()?, options)
}

/// Plans a comparison of the group's other candidates with its first. `None` if there are no others.
fn compared(group: Vec<Candidate>, options: &CheckedOptions) -> Result<Option<Compare>> {
    let outline = Outline::new(Command::Compare, &group[0].scenario, FIRST_LOOK, options)?;
    (group.len() > 1).then(|| Compare::of_groups(outline, vec![group]).map(Compare::skipping_faulty_rivals)).transpose()
}

impl Experiment for Report {
    /// The comparisons play as many trials as the run, so that a figure is the same wherever the report shows it. The
    /// many steps of a sensitivity may play fewer.
    fn play(mut self: Box<Self>, watcher: &Watcher<'_>) -> Result<Results> {
        let (mut results, control) = (self.run.results(watcher)?, watcher.control);
        let Some(trials) = results.cases.first().map(|case| case.trials) else { return Ok(results) };
        for (_, compare) in &mut self.comparisons {
            compare.outline.stopping_rule = StoppingRule::Trials(trials);
        }
        for (_, Sensitivity { compare, .. }) in &mut self.sensitivities {
            compare.outline.stopping_rule = StoppingRule::Trials(compare.outline.minimum_trials().end.min(trials));
        }
        let compares =
            self.comparisons.iter().map(|(_, it)| it).chain(self.sensitivities.iter().map(|(_, it)| &it.compare));
        control.expect(compares.map(Compare::minimum_total_trials).sum());

        let Run { outline, base, .. } = &self.run;
        if let Some(replayer) = Replayer::new(base, control)? {
            results.replays = replayer.typical_and_extreme(&results.cases[0], trials.min(FIRST_LOOK))?;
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

        let ladder_parts = self.ladder.map_or(Ok(Vec::new()), |ladder| ladder.play(&mut results, trials, watcher))?;
        let compared = self.comparisons.iter().map(|(part, compare)| (*part, compare.results(watcher)));
        let moved = self.sensitivities.iter().map(|(part, sensitivity)| (*part, sensitivity.results(watcher)));
        for (part, played) in
            ladder_parts.into_iter().map(|(part, played)| (part, Ok(played))).chain(compared).chain(moved)
        {
            let played = played?;
            let is_news = |warning: &&String| {
                part == Part::Variants
                    || [Compare::LEFT_OUT, Sensitivity::NOT_MOVED].iter().any(|start| warning.starts_with(start))
            };
            results.warnings = first_few(
                results.warnings.into_iter().chain(played.warnings.iter().filter(is_news).cloned()),
                "such remark",
            );
            // A part that was cut short would mislead the findings.
            if !played.partial {
                // Only this part is played by the fixed agent, so only it lists that agent's parameters.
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
