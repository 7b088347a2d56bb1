//! `compare`: what do these variants change?

use std::borrow::Cow;
use std::ops::Range;
use std::sync::Arc;

use super::Watcher;
use super::candidate::{Candidate, check_used, few, sift};
use super::common_metrics::{self, OnCommonMetrics};
use super::lineup::{Lineup, Room};
use super::outline::{BUDGET, Outline, Terms, affordable};
use super::plan::Experiment;
use crate::error::{Error, Result};
use crate::model::Simulation;
use crate::params::{Param, Section};
use crate::results::{Case, Command, Results, Shard};
use crate::scenario::{Grid, Scenario, Variant, check_case_count, parse_changes};

#[derive(Clone)]
pub struct Compare {
    pub outline: Outline,
    /// For each condition: the baseline, and then its rivals.
    groups: Vec<Vec<Candidate>>,
    /// Whether a rival that teaches other habits is also played with the baseline's.
    pub holds_habits: bool,
    /// Whether a rival that meets a fault is left out. That is for those which nobody asked for by name.
    pub forgives: bool,
    is_a_ranking: bool,
}

impl Compare {
    /// How the warning about such a rival starts.
    pub const LEFT_OUT: &str = "Left out for a fault in the rules";

    pub fn forgiving(self) -> Self {
        Self { forgives: true, ..self }
    }
    /// The first scenario's own variants take part unless there are other scenarios to set against it.
    pub fn plan(scenarios: &[Scenario], added: &[String], across: &[String], terms: &Terms) -> Result<Self> {
        scenarios[1..].iter().try_for_each(|other| check_comparable(&scenarios[0], other))?;
        let OnCommonMetrics { scenarios, own, warning: left_out } = common_metrics::of(scenarios, &terms.metrics)?;
        let (base, others) = (&scenarios[0], &scenarios[1..]);
        let mut variants = if others.is_empty() { base.variants()? } else { Vec::new() };
        let (mut is_a_ranking, mut skipped) = (false, Vec::new());
        let across = Grid::parse(base, "--across", across)?;
        for changes in added {
            match base.every_choice(changes)? {
                Some(choices) => {
                    let (legal, warnings) = legal_choices(base, choices, &across)?;
                    variants.extend(legal);
                    skipped.extend(warnings);
                    is_a_ranking = true;
                }
                None => variants.push(base.variant(None, &parse_changes("--variant", changes)?)?),
            }
        }
        let mut compare = Self::of(&Candidate::base(base), &variants, others, &across, terms)?;
        compare.is_a_ranking = is_a_ranking;
        if terms.metrics.is_empty() {
            compare.outline.named = own.iter().map(|name| base.metric(name, None)).collect::<Result<_>>()?;
        }
        // A ranking sets apart what is not modelled, and need not also warn of each.
        if is_a_ranking {
            compare.outline.warnings = Candidate::base(base).remarks()?;
        }
        compare.outline.warnings.extend(left_out.into_iter().chain(skipped));
        Ok(compare)
    }

    pub fn of(
        first: &Candidate,
        variants: &[Variant],
        others: &[Scenario],
        across: &Grid,
        terms: &Terms,
    ) -> Result<Self> {
        let base = &first.scenario;
        if variants.is_empty() && others.is_empty() {
            return Err(Error::new(format!("there is nothing to compare {} with", base.source))
                .help("add --variant KEY=VALUE, name a second scenario, or write a [[variant]] in the file"));
        }
        check_case_count(across.len() as u128 * (1 + variants.len() + others.len()) as u128)?;
        let rivals = Vec::from_iter(others.iter().map(|other| rival(base, other)));
        variants.iter().try_for_each(|variant| across.check_apart_from(&variant.changes))?;

        let group = |condition| {
            let condition = across.changes(condition);
            let baseline = first.under(&condition)?;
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
        let mut compare = Self::of_groups(Outline::new(Command::Compare, base, trials, terms)?, groups)?;
        compare.holds_habits = true;
        compare.outline.warnings.extend(compare.groups.iter().filter_map(|group| unlike_agents(group)));
        let agent_is_set = across.axes.iter().any(|axis| base.section_of(&axis.key) == Some(Section::Agent));
        let mismatched = others
            .iter()
            .filter(|other| other.source != base.source)
            .filter(|other| other.agent().zip(base.agent()).is_some_and(|(a, b)| a.name != b.name) && !agent_is_set);
        compare.outline.warnings.extend(mismatched.map(|other| {
            format!(
                "{} is played by the {} agent and {} by the {} agent, so the difference is not the rules' alone. \
         Add `--set policy.name={}` to give both the same.",
                base.source,
                base.agent_name(),
                other.source,
                other.agent_name(),
                base.game
                    .agents
                    .iter()
                    .rfind(|ours| !ours.solves && other.game.agents.iter().any(|it| it.name == ours.name))
                    .map_or("fixed", |it| &it.name)
            )
        }));
        Ok(compare)
    }

    pub fn of_groups(outline: Outline, groups: Vec<Vec<Candidate>>) -> Result<Self> {
        let remarks = groups.iter().flatten().map(Candidate::remarks).collect::<Result<Vec<_>>>()?;
        Ok(Self {
            outline: Outline { warnings: few(remarks.concat(), "such remark"), ..outline },
            groups,
            holds_habits: false,
            forgives: false,
            is_a_ranking: false,
        })
    }

    /// To a comparison without conditions.
    pub fn add_rival(&mut self, rival: Candidate) {
        self.groups[0].push(rival);
    }

    pub fn leave_out(&mut self, is_unwanted: impl Fn(&Candidate) -> bool) {
        for group in &mut self.groups {
            group.extract_if(1.., |rival| is_unwanted(rival)).for_each(drop);
        }
    }

    pub fn certain_work(&self) -> u64 {
        self.outline.certain_work(self.groups.iter().flatten().count())
    }

    pub fn results(&self, watcher: &Watcher<'_>) -> Result<Results> {
        let (mut groups, mut warnings) = (Cow::from(&self.groups), Vec::new());
        loop {
            let error = match self.play_groups(&groups, watcher) {
                Ok(results) => {
                    return Ok(Results {
                        warnings: [results.warnings.clone(), few(warnings, "such fault")].concat(),
                        ..results
                    });
                }
                Err(error) => error,
            };
            let failed = error
                .trial()
                .filter(|_| self.forgives)
                .and_then(|trial| groups[0].iter().position(|it| it.name() == trial.case));
            let Some(rival @ 1..) = failed else { return Err(error) };
            warnings.push(format!("{}: {}.", Self::LEFT_OUT, error.message()));
            groups.to_mut()[0].remove(rival);
        }
    }

    fn play_groups(&self, groups: &[Vec<Candidate>], watcher: &Watcher<'_>) -> Result<Results> {
        watcher.expect(self.certain_work());
        let (mut cases, mut held, mut is_precise) = (Vec::new(), Vec::new(), true);
        for group in groups {
            let (mut lineup, first) = (Lineup::new(group, watcher), cases.len());
            is_precise &= lineup.play(&self.outline)?;
            if self.holds_habits {
                let start = self.outline.certain_trials().start;
                let again = with_habits_held(group, start..start + lineup.trials(), watcher)?;
                held.extend(again.into_iter().map(|case| Case { baseline: Some(first), ..self.outline.kept(case) }));
            }
            let played: Vec<Case> = lineup.into_cases().map(|case| self.outline.kept(case)).collect();
            let figures = played.first().map(|base| base.metrics.clone()).unwrap_or_default();
            cases.extend(played.into_iter().zip(group).enumerate().map(|(place, (case, candidate))| Case {
                baseline: (place > 0).then_some(first),
                is_unchanged: place > 0 && case.metrics == figures && candidate.is_the_same_as(&group[0]),
                ..case
            }));
            // A lone baseline may be another experiment's too.
            group[usize::from(self.groups.len() == 1)..].iter().for_each(Candidate::forget);
        }
        cases.append(&mut held);
        let results = Results { cases, is_a_ranking: self.is_a_ranking, ..self.outline.results() };
        Ok(self.outline.conclude(results, is_precise, watcher.control))
    }
}

/// Those that break no rule of the game under any condition, and warnings about the rest.
fn legal_choices(base: &Scenario, choices: Vec<Variant>, across: &Grid) -> Result<(Vec<Variant>, Vec<String>)> {
    let check = |choice: &Variant| {
        let under = |condition| {
            let candidate = Candidate::base(base).under(&across.changes(condition))?;
            candidate.changed(choice.name.clone(), &choice.changes)?.remarks().map(drop)
        };
        (0..across.len()).try_for_each(under).map(|()| Vec::new())
    };
    check_case_count(across.len() as u128 * choices.len() as u128)?;
    let (legal, warnings) = sift(choices.iter().map(check).collect())?;
    Ok((legal.into_iter().map(|place| choices[place].clone()).collect(), warnings))
}

/// Plays each rival in which the same agent learnt other habits once more, with the baseline's.
fn with_habits_held(group: &[Candidate], trials: Range<u64>, watcher: &Watcher<'_>) -> Result<Vec<Case>> {
    let base = &group[0];
    let has_adapted = |rival: &&Candidate| {
        Arc::ptr_eq(&rival.scenario.mode, &base.scenario.mode)
            && rival.scenario.agent() == base.scenario.agent()
            && rival.habits() != base.habits()
    };
    let Some(Simulation { habits, .. }) = base.simulation(watcher.control)? else { return Ok(Vec::new()) };
    let held = group.iter().filter(has_adapted).map(|rival| rival.holding(&habits));
    let again: Vec<_> = [base.clone()].into_iter().chain(held).collect();
    let (mut lineup, wanted) = (Lineup::new(&again, watcher), trials.end - trials.start);
    if again.len() > 1 {
        lineup.extend(trials, &Room::new(false))?;
    }
    Ok(lineup.into_cases().skip(1).filter(|case| case.trials == wanted).collect())
}

impl Experiment for Compare {
    fn play(self: Box<Self>, watcher: &Watcher<'_>) -> Result<Results> {
        self.results(watcher)
    }

    fn shard(&self) -> Option<Shard> {
        self.outline.shard
    }

    fn bulk(&self) -> Option<(usize, &Outline, Candidate)> {
        Some((self.groups.iter().flatten().count(), &self.outline, self.groups[self.groups.len() / 2].last()?.clone()))
    }
}

/// A game file can be compared with any game, but a built-in game's scenarios only within one mode.
fn check_comparable(base: &Scenario, other: &Scenario) -> Result<()> {
    let (ours, theirs) = (base.mode_name(), other.mode_name());
    if ours != theirs && base.game.written().or(other.game.written()).is_none() {
        return Err(Error::new(format!("{} plays {ours} and {} plays {theirs}", base.source, other.source)).help(
            if base.game.name == other.game.name {
                format!("only one mode can be compared at a time: add --set mode={}", base.mode.name)
            } else {
                "only scenarios of the same game and mode share their metrics and their dice".to_owned()
            },
        ));
    }
    for (bare, named) in [(other, base), (base, other)] {
        if bare.source == bare.game.name
            && bare.mode.name != named.mode.name
            && bare.game.mode(&named.mode.name).is_ok()
        {
            let clash = format!(
                "{} plays the mode {}, but {} plays its first, {}",
                named.source, named.mode.name, bare.source, bare.mode.name
            );
            return Err(Error::new(clash).help(format!("name its mode too: {}/{}", bare.source, named.mode.name)));
        }
    }
    Ok(())
}

/// Another scenario as a case, which varies whatever it sets differently.
fn rival(base: &Scenario, other: &Scenario) -> Candidate {
    let ours = base.params();
    let differs =
        |theirs: &Param| ours.iter().any(|it| it.key == theirs.key && base.value_of(it) != other.value_of(theirs));
    let varied = other.params().into_iter().filter(differs);
    let varied = varied
        .filter(|param| !param.is_seat() || *other.value_of(param) != param.default)
        .map(|param| param.key)
        .collect();
    let mut rival = Candidate::base(other);
    (rival.label, rival.varied) = (other.short_name(), varied);
    rival
}

/// A warning if an agent of one name is two different players. Each built-in game has agents of its own, and all
/// game files share others.
fn unlike_agents(group: &[Candidate]) -> Option<String> {
    let base = &group[0].scenario;
    let agent = base.agent().filter(|agent| !agent.follows_keys)?;
    let is_unlike = |other: &&Scenario| {
        other.game.written().is_some() != base.game.written().is_some() && other.agent_name() == agent.name
    };
    let other = group.iter().map(|candidate| &candidate.scenario).find(is_unlike)?;
    Some(format!(
        "A built-in game's {0} agent is not a game file's {0} agent, so the difference between {1} and {2} is not the \
         rules' alone.",
        agent.name, base.source, other.source
    ))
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
