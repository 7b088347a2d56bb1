//! `compare`: what do these variants change?

use super::Lab;
use super::candidate::{Candidate, check_used, few};
use super::lab::{BUDGET, Plan, UNWATCHED, affordable};
use crate::error::{Error, Result};
use crate::results::{Case, Command, Results};
use crate::scenario::{Grid, Scenario, Variant, check_case_count};

pub struct Compare {
    pub(super) plan: Plan,
    /// For each condition: the baseline, and then its rivals.
    pub(super) groups: Vec<Vec<Candidate>>,
}

impl Compare {
    /// Sets the variants of `base`, and any other scenarios, against `base`.
    pub fn plan(base: &Scenario, variants: &[Variant], others: &[Scenario], across: &Grid, lab: &Lab) -> Result<Self> {
        if variants.is_empty() && others.is_empty() {
            return Err(Error::new(format!("there is nothing to compare {} with", base.source))
                .help("add --variant KEY=VALUE, name a second scenario, or write a [[variant]] in the file"));
        }
        check_case_count(across.len() as u128 * (1 + variants.len() + others.len()) as u128)?;
        let rivals = others.iter().map(|other| rival(base, other)).collect::<Result<Vec<_>>>()?;
        variants.iter().try_for_each(|variant| across.check_apart_from(&variant.changes))?;

        let group = |condition| {
            let condition = across.changes(condition);
            let baseline = Candidate::base(base).under(&condition)?;
            let changed = variants.iter().map(|variant| baseline.changed(variant.name.clone(), &variant.changes));
            let mut group: Vec<_> = [Ok(baseline.clone())]
                .into_iter()
                .chain(changed)
                .chain(rivals.iter().map(|rival| rival.under(&condition)))
                .collect::<Result<_>>()?;
            tell_apart(&mut group);
            Ok(group)
        };
        let groups = (0..across.len()).map(group).collect::<Result<Vec<_>>>()?;
        let scenarios = |place: usize| groups.iter().map(move |group| group[place].scenario.clone());
        check_used(&across.changes(0), (0..groups[0].len()).flat_map(scenarios))?;
        (1..).zip(variants).try_for_each(|(place, variant)| check_used(&variant.changes, scenarios(place)))?;
        let trials = affordable(base, groups.iter().flatten().count(), BUDGET);
        let mut compare = Self::of_groups(Command::Compare, base, groups, trials, lab)?;
        let agent_is_set = across.axes.iter().any(|axis| axis.key == "policy.name");
        let mismatched = others.iter().filter(|other| other.agent() != base.agent() && !agent_is_set);
        compare.plan.results.warnings.extend(mismatched.map(|other| {
            format!(
                "{} is played by the {} agent and {} by the {} agent, so the difference is not the rules' alone. \
         Add `--set policy.name=expert` to give both the same.",
                base.source,
                base.agent(),
                other.source,
                other.agent()
            )
        }));
        Ok(compare)
    }

    pub(super) fn of_groups(
        command: Command,
        base: &Scenario,
        groups: Vec<Vec<Candidate>>,
        default_trials: u64,
        lab: &Lab,
    ) -> Result<Self> {
        let mut plan = lab.plan(command, base, default_trials)?;
        let remarks = groups.iter().flatten().map(Candidate::remarks).collect::<Result<Vec<_>>>()?;
        plan.results.warnings = few(remarks.concat(), "such remark");
        Ok(Self { plan, groups })
    }

    pub(super) fn certain_trials(&self) -> u64 {
        self.plan.effort.first_look() * self.groups.iter().flatten().count() as u64
    }

    pub fn play(self, lab: &Lab) -> Result<Results> {
        lab.announce(self.plan.effort, self.groups.iter().flatten().count());
        let (mut cases, mut all_precise) = (Vec::new(), true);
        for group in &self.groups {
            let (tallies, is_precise) = lab.play(&self.plan, group, UNWATCHED)?;
            all_precise &= is_precise;
            let first = cases.len();
            for (candidate, tally) in group.iter().zip(tallies) {
                let baseline = (cases.len() > first).then_some(first);
                cases.push(Case { baseline, ..candidate.case(&self.plan.results.metrics, tally) });
            }
        }
        Ok(lab.finish(Results { cases, ..self.plan.results }, all_precise))
    }
}

/// Another scenario as a case, which varies whatever it sets differently.
fn rival(base: &Scenario, other: &Scenario) -> Result<Candidate> {
    if (base.game.name, base.mode.name) != (other.game.name, other.mode.name) {
        let (ours, theirs) =
            (format!("{}/{}", base.game.name, base.mode.name), format!("{}/{}", other.game.name, other.mode.name));
        return Err(Error::new(format!("{} plays {ours} and {} plays {theirs}", base.source, other.source)).help(
            if base.game.name == other.game.name {
                format!("only one mode can be compared at a time: add --set mode={}", base.mode.name)
            } else {
                "only scenarios of the same game and mode share their metrics and their dice".to_owned()
            },
        ));
    }
    let differs =
        |(ours, theirs): (_, crate::params::Param)| (base.value_of(&ours) != other.value_of(&theirs)).then_some(theirs);
    let varied = base.params().into_iter().zip(other.params()).filter_map(differs);
    let varied = varied
        .filter(|param| !param.is_seat() || *other.value_of(param) != param.default)
        .map(|param| param.key)
        .collect();
    Ok(Candidate { label: other.short_name(), varied, ..Candidate::base(other) })
}

/// Numbers any repeated names, and gives each case a value for every key that any of them varies.
fn tell_apart(group: &mut [Candidate]) {
    let mut taken = std::collections::HashSet::from([Case::BASE.to_owned()]);
    let varied: indexmap::IndexSet<String> = group.iter().flat_map(|candidate| candidate.varied.clone()).collect();
    for candidate in group {
        let numbered = (2..).map(|number| format!("{} ({number})", candidate.label));
        candidate.label = [candidate.label.clone()]
            .into_iter()
            .chain(numbered)
            .find(|name| taken.insert(name.clone()))
            .unwrap_or_default();
        candidate.varied = varied.iter().cloned().collect();
    }
}
