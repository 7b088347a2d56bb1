//! The `compare` command: estimates how variants, or other scenarios, differ from a baseline. All cases play the same
//! trials (common random numbers), so the differences are paired. A case that is compared with the baseline is called a
//! rival.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::Arc;

use super::candidate::{Candidate, check_used, first_few, partition_legal};
use super::common_metrics::{self, OnCommonMetrics};
use super::outline::{BUDGET, CheckedOptions, Outline, trials_within_budget};
use super::paired_sampler::{CacheBudget, PairedSampler};
use super::plan::Experiment;
use super::{Watcher, luck};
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
    /// Whether a rival in which the agent learns other habits is played a second time, with the baseline's habits.
    pub holds_habits: bool,
    /// Whether a rival that meets a fault is left out with a warning, in place of failing the comparison. This is for
    /// rivals that the program generates, which the user did not ask for by name.
    pub skips_faulty_rivals: bool,
    /// Whether a `--variant KEY=all` asks for every choice of a key to be ranked.
    is_a_ranking: bool,
}

impl Compare {
    /// The start of the warning about a rival that is left out for a fault.
    pub const LEFT_OUT: &str = "Left out for a fault in the rules";

    pub fn skipping_faulty_rivals(self) -> Self {
        Self { skips_faulty_rivals: true, ..self }
    }
    /// Plans the command. The first scenario is the baseline, and `added` holds the `--variant` flags. The baseline's
    /// own `[[variant]]`s take part only if there is no other scenario.
    pub fn plan(scenarios: &[Scenario], added: &[String], across: &[String], options: &CheckedOptions) -> Result<Self> {
        scenarios[1..].iter().try_for_each(|other| check_comparable(&scenarios[0], other))?;
        let mut scenarios = scenarios.to_vec();
        Scenario::share_groups(&mut scenarios)?;
        let OnCommonMetrics { scenarios, own, warning: left_out } = common_metrics::of(&scenarios, &options.metrics)?;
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
                None => variants.extend(base.for_each_row(None, &parse_changes("--variant", changes)?)?),
            }
        }
        let mut compare = Self::of(&Candidate::base(base), &variants, others, &across, options)?;
        compare.is_a_ranking = is_a_ranking;
        if options.metrics.is_empty() {
            compare.outline.named = own.iter().map(|name| base.metric(name, None)).collect::<Result<_>>()?;
        }
        // A ranking lists the choices that are not modelled separately, so it needs no warning about each.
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
        options: &CheckedOptions,
    ) -> Result<Self> {
        let base = &first.scenario;
        if variants.is_empty() && others.is_empty() {
            return Err(Error::new(format!("there is nothing to compare {} with", base.source))
                .help("add --variant KEY=VALUE, name a second scenario, or write a [[variant]] in the file"));
        }
        check_case_count(across.len() as u128 * (1 + variants.len() + others.len()) as u128)?;
        let rivals = Vec::from_iter(others.iter().map(|other| rival(base, other).starting_from(first)));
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
            disambiguate(&mut group);
            Ok(group)
        };
        let groups = (0..across.len()).map(group).collect::<Result<Vec<_>>>()?;
        let scenarios = |place: usize| groups.iter().map(move |group| group[place].scenario.clone());
        check_used(&across.changes(0), (0..groups[0].len()).flat_map(scenarios))?;
        (1..).zip(variants).try_for_each(|(place, variant)| check_used(&variant.changes, scenarios(place)))?;
        let trials = trials_within_budget(base, groups.iter().flatten().count(), BUDGET);
        let mut compare = Self::of_groups(Outline::new(Command::Compare, base, trials, options)?, groups)?;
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

    /// Plans a comparison of ready-made groups, each with its baseline first. Fails if any case breaks a rule.
    pub fn of_groups(outline: Outline, groups: Vec<Vec<Candidate>>) -> Result<Self> {
        let remarks = groups.iter().flatten().map(Candidate::remarks).collect::<Result<Vec<_>>>()?;
        Ok(Self {
            outline: Outline { warnings: first_few(remarks.concat(), "such remark"), ..outline },
            groups,
            holds_habits: false,
            skips_faulty_rivals: false,
            is_a_ranking: false,
        })
    }

    /// Adds a rival to a comparison that has no `--across` conditions, and so has one group.
    pub fn add_rival(&mut self, rival: Candidate) {
        self.groups[0].push(rival);
    }

    /// Removes the unwanted rivals. Baselines always stay.
    pub fn leave_out(&mut self, is_unwanted: impl Fn(&Candidate) -> bool) {
        for group in &mut self.groups {
            group.extract_if(1.., |rival| is_unwanted(rival)).for_each(drop);
        }
    }

    pub fn minimum_total_trials(&self) -> u64 {
        self.outline.minimum_total_trials(self.groups.iter().flatten().count())
    }

    /// Plays the comparison. If faulty rivals are skipped, each fault restarts it without the rival at fault.
    pub fn results(&self, watcher: &Watcher<'_>) -> Result<Results> {
        let (mut groups, mut warnings) = (Cow::from(&self.groups), Vec::new());
        loop {
            let error = match self.play_groups(&groups, watcher) {
                Ok(results) => {
                    return Ok(Results {
                        warnings: [results.warnings.clone(), first_few(warnings, "such fault")].concat(),
                        ..results
                    });
                }
                Err(error) => error,
            };
            let failed = error
                .trial()
                .filter(|_| self.skips_faulty_rivals)
                .and_then(|trial| groups[0].iter().position(|it| it.name() == trial.case));
            let Some(rival @ 1..) = failed else { return Err(error) };
            warnings.push(format!("{}: {}.", Self::LEFT_OUT, error.message()));
            groups.to_mut()[0].remove(rival);
        }
    }

    fn play_groups(&self, groups: &[Vec<Candidate>], watcher: &Watcher<'_>) -> Result<Results> {
        watcher.expect(self.minimum_total_trials());
        let (mut cases, mut held, mut is_precise) = (Vec::new(), Vec::new(), true);
        for group in groups {
            let (mut sampler, first) = (PairedSampler::new(group, watcher), cases.len());
            is_precise &= sampler.play(&self.outline)?;
            if self.holds_habits {
                let start = self.outline.minimum_trials().start;
                let again = with_habits_held(group, start..start + sampler.trials(), watcher)?;
                held.extend(again.into_iter().map(|case| Case { baseline: Some(first), ..self.outline.trimmed(case) }));
            }
            let mut played: Vec<Case> = sampler.into_cases().map(|case| self.outline.trimmed(case)).collect();
            if played.len() > 1 {
                luck::allow_for(&mut played, &group[0], &self.outline, watcher)?;
            }
            let figures = played.first().map(|base| base.metrics.clone()).unwrap_or_default();
            cases.extend(played.into_iter().zip(group).enumerate().map(|(place, (case, candidate))| Case {
                baseline: (place > 0).then_some(first),
                is_unchanged: place > 0 && case.metrics == figures && candidate.is_the_same_as(&group[0]),
                ..case
            }));
            // Free the simulations, but keep a lone baseline's: another experiment may share it.
            group[usize::from(self.groups.len() == 1)..].iter().for_each(Candidate::evict_simulation);
        }
        cases.append(&mut held);
        let results = Results { cases, is_a_ranking: self.is_a_ranking, ..self.outline.results() };
        Ok(self.outline.conclude(results, is_precise, watcher.control))
    }
}

/// Returns the choices that break no rule of the game under any condition, and warnings about the rest.
fn legal_choices(base: &Scenario, choices: Vec<Variant>, across: &Grid) -> Result<(Vec<Variant>, Vec<String>)> {
    let check = |choice: &Variant| {
        let under = |condition| {
            let candidate = Candidate::base(base).under(&across.changes(condition))?;
            candidate.changed(choice.name.clone(), &choice.changes)?.remarks().map(drop)
        };
        (0..across.len()).try_for_each(under).map(|()| Vec::new())
    };
    check_case_count(across.len() as u128 * choices.len() as u128)?;
    let (legal, warnings) = partition_legal(choices.iter().map(check).collect())?;
    Ok((legal.into_iter().map(|place| choices[place].clone()).collect(), warnings))
}

/// Plays again, with the baseline's habits, each rival in which the same agent learnt different habits. This separates
/// the effect of a rule from the effect of adapting to it.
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
    let (mut sampler, wanted) = (PairedSampler::new(&again, watcher), trials.end - trials.start);
    if again.len() > 1 {
        sampler.extend(trials, &CacheBudget::new(false))?;
    }
    Ok(sampler.into_cases().skip(1).filter(|case| case.trials == wanted).collect())
}

impl Experiment for Compare {
    fn play(self: Box<Self>, watcher: &Watcher<'_>) -> Result<Results> {
        self.results(watcher)
    }

    fn shard(&self) -> Option<Shard> {
        self.outline.shard
    }

    fn size_sample(&self) -> Option<(usize, &Outline, Candidate)> {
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

/// Turns another scenario into a rival of `base`. Its varied keys are those whose values differ from the base's.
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

/// A warning if the group compares two different agents that have the same name. Each built-in game has agents of its
/// own, whereas all game files share one generic set.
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
fn disambiguate(group: &mut [Candidate]) {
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
