//! `report`: a run, and every other experiment that applies to the scenario.

use super::candidate::{Candidate, few};
use super::check::judge;
use super::lab::{BUDGET, Effort, FIRST_LOOK, affordable};
use super::{Compare, Lab, Replaying, Run, Sensitivity};
use crate::error::Result;
use crate::params::Param;
use crate::results::{Command, Judgement, Part, Results, Varied};
use crate::scenario::{Expectation, Grid, Scenario};

const AGENT: &str = "policy.name";
/// These pin a rate to a third of a point, and a step's effect on it to one point.
const ENOUGH: u64 = 100_000;
const ENOUGH_FOR_A_STEP: u64 = 20_000;

pub struct Report {
    run: Run,
    base: Candidate,
    expectations: Vec<Expectation>,
    comparisons: Vec<(Part, Compare)>,
    sensitivities: Vec<(Part, Sensitivity)>,
    replaying: Replaying,
}

impl Report {
    pub fn plan(scenario: &Scenario, lab: &Lab) -> Result<Self> {
        let (agents, variants) = (Grid::parse(scenario, "report", &[format!("{AGENT}=all")])?, scenario.variants()?);
        let trials = affordable(scenario, 2 + agents.len() + variants.len(), BUDGET).min(ENOUGH);
        let run = Run::within(Command::Report, scenario, trials, lab)?;

        let scenario = &scenario.clone().with_default_effort();
        let compare = |variants: &[_]| Compare::plan(scenario, variants, &[], &Grid::default(), lab);
        let others = (0..agents.len()).map(|agent| agents.changes(agent));
        let others = others.filter(|change| change[0].value.bare() != scenario.agent());
        let mut ladder = compare(&others.map(|change| scenario.variant(None, &change)).collect::<Result<Vec<_>>>()?)?;
        ladder.plan.results.varied = Varied::all(&agents);
        let mut comparisons = vec![(Part::Ladder, ladder)];
        if !variants.is_empty() {
            comparisons.push((Part::Variants, compare(&variants)?));
        }

        let mut fixed = scenario.clone();
        fixed.set(AGENT, None, &"fixed".into())?;
        let is_choice = |param: &Param| param.key.starts_with("policy.");
        let sensitivities = [
            (Part::Rules, Sensitivity::within(scenario, &|param| !is_choice(param), ENOUGH_FOR_A_STEP, lab)),
            (Part::Choices, Sensitivity::within(&fixed, &is_choice, ENOUGH_FOR_A_STEP, lab)),
        ];
        Ok(Self {
            run,
            base: Candidate::base(scenario),
            expectations: scenario.expectations()?,
            comparisons,
            // A mode may have no choices to move.
            sensitivities: sensitivities
                .into_iter()
                .filter_map(|(part, planned)| Some((part, planned.ok()?)))
                .collect(),
            replaying: Replaying::plan(scenario, lab)?,
        })
    }

    /// The comparisons play as many trials as the run, so that a figure is the same wherever the report shows it. The
    /// many steps of a sensitivity may play fewer.
    pub fn play(mut self, lab: &Lab) -> Result<Results> {
        let mut results = self.run.play(lab)?;
        let Some(trials) = results.cases.first().map(|case| case.trials) else { return Ok(results) };
        for (_, compare) in &mut self.comparisons {
            compare.plan.effort = Effort::Trials(trials);
        }
        for (_, Sensitivity { compare, .. }) in &mut self.sensitivities {
            compare.plan.effort = Effort::Trials(compare.plan.effort.first_look().min(trials));
        }
        let compares =
            self.comparisons.iter().map(|(_, it)| it).chain(self.sensitivities.iter().map(|(_, it)| &it.compare));
        lab.control.plan(compares.map(Compare::certain_trials).sum());

        results.replays = self.replaying.typical_and_extreme(&results.cases[0], trials.min(FIRST_LOOK), lab);
        if !self.expectations.is_empty() {
            results.checks =
                judge(&self.base, &self.expectations, 0, trials, lab)?.map_or_else(Vec::new, |(_, checks)| checks);
            results.met &= results.checks.iter().all(|check| check.judgement == Judgement::Holds);
        }
        let compared = self.comparisons.into_iter().map(|(part, compare)| (part, compare.play(lab)));
        let moved = self.sensitivities.into_iter().map(|(part, sensitivity)| (part, sensitivity.play(lab)));
        for (part, played) in compared.chain(moved) {
            let played = played?;
            if part == Part::Variants {
                results.warnings = few(results.warnings.into_iter().chain(played.warnings.clone()), "such remark");
            }
            // A part that was cut short would mislead the findings.
            if !played.partial {
                // Only this part knows what the fixed agent's keys mean.
                let own = played.parameters.iter().filter(|p| part == Part::Choices && p.key.starts_with("policy."));
                results.parts.push(Results {
                    part: Some(part),
                    parameters: own.cloned().collect(),
                    ..played.into_part()
                });
            }
        }
        Ok(lab.finish(results, true))
    }
}
