//! Writes the findings that open a balance report: a few sentences on what matters most in the game.
//!
//! A change becomes a finding if its effect on the headline metric is both statistically significant and above a
//! minimum effect size. The tests are generic: none knows any particular game or scenario.

mod choices;
mod house_rule;
mod levers;
mod play;
mod seats;
mod shapes;
mod variants;

pub use choices::{describe_doubt, describe_exploit, describe_flaw, describe_seat_advantage};
pub use house_rule::HOUSE_RULE;
pub use seats::describe_exploitability;
pub use variants::ONE_SMALLER;

use std::collections::HashSet;

use super::glossary::Glossary;
use super::habits;
use crate::engine::Measure;
use crate::model::{Goal, Metric};
use crate::report::document::Finding;
use crate::report::number::Unit;
use crate::results::{Case, Parameter, Part, Results};
use crate::stats::{Difference, Verdict};
use crate::text;

/// The minimum effect size that is worth reporting: absolute for a rate, and relative for any other metric.
const MIN_ABSOLUTE_EFFECT: f64 = 0.03;
const MIN_RELATIVE_EFFECT: f64 = 0.05;

/// A rate this close to 0 or 1 has little room to move (a floor or ceiling effect).
const BOUNDARY_MARGIN: f64 = 0.1;

/// There is always room for so many effects.
const MIN_EFFECTS: usize = 3;
/// The usual limit on findings. It is raised if the variants would leave fewer than `MIN_OTHER_FINDINGS` places.
const MAX_FINDINGS: usize = 12;
const MIN_OTHER_FINDINGS: usize = 11;

/// A change "breaks the game" if it takes the win rate from below `CONTESTED` to `BROKEN` or more.
const CONTESTED: f64 = 0.95;
const BROKEN: f64 = 0.98;

/// Selects the findings, in this order: an exploit, the designer's house rule, the variants, the game's difficulty, its
/// own rates and the shapes of its distributions, the effects that a designer would act on, uneven groups, remarks on choices and rarely
/// used rules, and what makes little difference.
pub fn of(results: &Results, base: &Case) -> Vec<Finding> {
    let analyser = Analyser::new(results, base);
    let mut findings = Vec::from_iter(describe_exploit(results).map(|sentence| finding("ladder", sentence)));
    findings.extend(results.part(Part::HouseRule).into_iter().flat_map(|part| analyser.house_rule(part)));
    findings.extend(results.part(Part::Variants).into_iter().flat_map(|variants| analyser.variants(variants)));
    let limit = MAX_FINDINGS.max(findings.len() + MIN_OTHER_FINDINGS);
    findings.extend(analyser.seats().unwrap_or_else(|| vec![analyser.difficulty()]));
    findings.extend(analyser.rates().into_iter().chain(analyser.shapes()));

    let mut effects: Vec<Candidate> = results.parts.iter().flat_map(|part| analyser.candidates(part)).collect();
    effects.sort_by(|a, b| b.size.total_cmp(&a.size));
    // A ruling may be tried with two agents. It is told once, for the one that it matters more to.
    let mut told = HashSet::new();
    effects.retain(|it| it.key.clone().is_none_or(|key| told.insert(key)));
    let negligible = effects.split_off(effects.partition_point(|it| it.size > 0.0));
    let counts = [analyser.rare_blocks(), analyser.rare_rules(), analyser.least_active_member()]
        .into_iter()
        .flatten()
        .collect::<Vec<_>>();
    effects.sort_by_key(|it| it.is_low_priority);
    let remarks = Vec::from_iter(analyser.uneven_groups().into_iter().chain(choices::all(results)));
    effects.truncate(limit.saturating_sub(findings.len() + remarks.len() + counts.len().min(1)).max(MIN_EFFECTS));
    effects.sort_by(|a, b| b.size.total_cmp(&a.size));
    findings.extend(effects.into_iter().map(|it| it.finding).chain(remarks).chain(counts));

    // Near a floor or ceiling every effect looks small, which says nothing about the rules.
    findings.extend(
        negligible.into_iter().filter(|_| !analyser.is_near_boundary(analyser.base_value)).map(|it| it.finding),
    );
    findings.truncate(limit);
    findings
}

/// The small print under the findings: the scenario that they hold for, and the minimum effect size.
pub fn scope(results: &Results, base: &Case) -> String {
    let analyser = Analyser::new(results, base);
    let picked =
        results.parameters.iter().filter(|it| it.section.is_chosen_by_players() && it.value.parse::<i64>().is_ok());
    let describe =
        |it: &Parameter| Some(format!("{}: {}", text::uncapitalize(&analyser.glossary.short(&it.key)?), it.value));
    let picked: Vec<_> = picked.filter_map(describe).take(4).collect();
    let setup = if picked.is_empty() { String::new() } else { format!(" ({})", picked.join("; ")) };
    let agent = results.subject.agents.iter().find(|it| it.name == base.agent);
    let agent = agent.map(|it| format!(" The {} agent {}.", it.name, it.manner)).unwrap_or_default();
    format!(
        "These hold for this scenario{setup}, with one thing changed at a time. A change counts if it is clearly more than luck, and is {} or more.{agent}",
        analyser.amount(analyser.min_effect)
    )
}

/// The context in which findings are tested and worded. The submodules add a method for each kind of finding.
struct Analyser<'a> {
    results: &'a Results,
    glossary: Glossary<'a>,
    base: &'a Case,
    /// The headline metric.
    metric: &'a Metric,
    /// The headline metric's estimate in the base case.
    base_value: f64,
    /// The minimum effect size, in the headline metric's units.
    min_effect: f64,
}

/// A finding, and what it is ranked by.
struct Candidate {
    /// Its effect on the headline metric, weighted by how likely a designer is to act on it. 0 if it is negligible.
    size: f64,
    /// The key that it is about, if any.
    key: Option<String>,
    finding: Finding,
    /// Whether enough larger findings of the same kind exist that this one is among the first to be dropped.
    is_low_priority: bool,
}

fn finding(chart: &str, text: String) -> Finding {
    Finding { text, chart: chart.to_owned() }
}

fn candidate(size: f64, chart: &str, text: String) -> Candidate {
    Candidate { size, key: None, finding: finding(chart, text), is_low_priority: false }
}

impl<'a> Analyser<'a> {
    fn new(results: &'a Results, base: &'a Case) -> Self {
        let metric = results.headline();
        let figure = base.estimate(metric).estimate.unwrap_or(0.0);
        let min_effect = if metric.is_percent() { MIN_ABSOLUTE_EFFECT } else { MIN_RELATIVE_EFFECT * figure.abs() };
        Self { results, glossary: Glossary::of(results), base, metric, base_value: figure, min_effect }
    }

    /// The candidate findings from one of the report's sub-experiments.
    fn candidates(&self, part: &Results) -> Vec<Candidate> {
        match part.part.filter(|_| !part.cases.is_empty()) {
            Some(Part::Ladder) => self.skill(part).into_iter().filter(|_| part.metrics.gap().is_none()).collect(),
            Some(Part::Removals) => self.removals(part),
            Some(Part::Choices) => self.choices(part),
            Some(Part::Rules) => self.steps(part).into_iter().chain(self.uncertain_rules(part, "guesses")).collect(),
            Some(Part::Rulings) => {
                self.uncertain_rules(part, "rulings").into_iter().filter(|it| it.size > 0.0).collect()
            }
            Some(Part::Variants | Part::HouseRule | Part::Seats | Part::Builds) | None => Vec::new(),
        }
    }

    fn value_in(&self, case: &Case) -> f64 {
        case.estimate(self.metric).estimate.unwrap_or(0.0)
    }

    fn is_near_boundary(&self, figure: f64) -> bool {
        self.metric.is_rate() && figure.min(1.0 - figure) < BOUNDARY_MARGIN
    }

    /// Whether the difference is in the direction of the players' goal. `None` if the headline metric is not their
    /// goal.
    fn is_improvement(&self, difference: &Difference) -> Option<bool> {
        self.metric.goal.map(|goal| (goal == Goal::Maximise) == (difference.verdict() == Verdict::Higher))
    }

    /// Whether the difference is statistically significant and at least the minimum effect size.
    fn matters(&self, difference: &Difference) -> bool {
        difference.is_significant() && difference.size() >= self.min_effect
    }

    /// Names the headline metric for a sentence, such as "the win rate".
    fn subject(&self) -> String {
        match self.metric {
            metric if metric.is_win_rate() && metric.name == "win" => "the win rate".to_owned(),
            Metric { name, measure: Measure::Gap { .. }, .. } => format!("the gap between the seats (`{name}`)"),
            Metric { name, meaning, .. } if meaning.is_empty() => format!("`{name}`"),
            Metric { name, meaning, .. } => format!("“{}” (`{name}`)", text::uncapitalize(meaning)),
        }
    }

    /// Names the headline metric and the case's agent, such as "the win rate for the steady agent".
    fn subject_in(&self, case: &Case) -> String {
        if case.agent.is_empty() { self.subject() } else { format!("{} for the {} agent", self.subject(), case.agent) }
    }

    /// Names a key for the middle of a sentence: its meaning in quotes, and then the key.
    fn quoted(&self, key: &str) -> String {
        self.glossary
            .meaning(key)
            .map_or_else(|| format!("`{key}`"), |it| format!("“{}” (`{key}`)", text::uncapitalize(&it)))
    }

    fn show(&self, figure: f64) -> String {
        let unit = Unit::of(self.metric);
        if unit == Unit::Percent && (0.01..=0.99).contains(&figure) { unit.compact(figure) } else { unit.short(figure) }
    }

    fn amount(&self, difference: f64) -> String {
        Unit::of(self.metric).of_differences().amount(difference)
    }

    /// The end of a sentence about a change, such as "raises the win rate by 5 points, from 60% to 65%." Another
    /// sentence follows if the agent's habits changed too.
    fn effect(&self, case: &Case, from: &Case, difference: &Difference) -> String {
        let moves = if difference.verdict() == Verdict::Higher { "raises" } else { "lowers" };
        let [was, is] = [from, case].map(|case| self.show(self.value_in(case)));
        let adapted = habits::change(case, from).map(|change| format!(" Its habits change too: it {change}."));
        let (subject, size) = (self.subject_in(case), self.amount(difference.size()));
        // A sensitivity run may have fewer trials, and so a slightly different baseline.
        let sample = match from.trials == self.base.trials {
            true => String::new(),
            false => {
                format!(" in a quick test of {}", text::count(text::thousands(from.trials), &self.results.subject.noun))
            }
        };
        format!("{moves} {subject} by {size}, from {was} to {is}{sample}.{}", adapted.unwrap_or_default())
    }

    /// A sentence saying that none of these differences matters. It is definite only if every confidence interval lies
    /// within the minimum effect size (an equivalence test), and otherwise says that the trials are inconclusive.
    fn none_matters<'d>(&self, which: &str, base: &Case, all: impl IntoIterator<Item = &'d Difference>) -> String {
        let (subject, min_effect) = (self.subject_in(base), self.amount(self.min_effect));
        match all.into_iter().all(|difference| difference.at_most() < self.min_effect) {
            true => format!("No {which} moves {subject} by as much as {min_effect}."),
            false => format!(
                "These trials show no {which} that clearly moves {subject} by {min_effect}, but cannot rule one out."
            ),
        }
    }
}
