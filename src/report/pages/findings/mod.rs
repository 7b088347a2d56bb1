//! Writes the findings that open a balance report: a few sentences on what matters most in the game.
//!
//! A change becomes a finding if its effect on the headline metric is both statistically significant and above a
//! minimum effect size. The tests are generic: none knows any particular game or scenario.

mod choices;
mod levers;
mod play;
mod variants;

pub use choices::{describe_doubt, describe_exploit, describe_flaw, describe_seat_advantage};
pub use variants::ONE_SMALLER;

use super::glossary::Glossary;
use super::habits;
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

/// The usual limit on findings. It is raised if the variants would leave fewer than `MIN_OTHER_FINDINGS` places.
const MAX_FINDINGS: usize = 10;
const MIN_OTHER_FINDINGS: usize = 8;

/// Selects the findings, in this order: an exploit, the designer's variants, the game's difficulty, the effects that matter from
/// the largest down, remarks on choices and rarely used rules, and what makes little difference.
pub fn of(results: &Results, base: &Case) -> Vec<Finding> {
    let analyser = Analyser::new(results, base);
    let mut findings = Vec::from_iter(describe_exploit(results).map(|sentence| finding("ladder", sentence)));
    findings.extend(results.part(Part::Variants).into_iter().flat_map(|variants| analyser.variants(variants)));
    let limit = MAX_FINDINGS.max(findings.len() + MIN_OTHER_FINDINGS);
    findings.push(analyser.difficulty());

    let mut effects: Vec<Candidate> = results.parts.iter().flat_map(|part| analyser.candidates(part)).collect();
    effects.sort_by(|a, b| b.size.total_cmp(&a.size));
    let negligible = effects.split_off(effects.partition_point(|it| it.size > 0.0));
    let counts = [analyser.rare_blocks(), analyser.rare_rules(), analyser.least_active_member()]
        .into_iter()
        .flatten()
        .collect::<Vec<_>>();
    effects.sort_by_key(|it| it.is_low_priority);
    let choices = choices::all(results);
    effects.truncate(limit - findings.len() - choices.len() - counts.len().min(1));
    effects.sort_by(|a, b| b.size.total_cmp(&a.size));
    findings.extend(effects.into_iter().map(|it| it.finding).chain(choices).chain(counts));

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
    format!(
        "These hold for this scenario{setup}, with one thing changed at a time. A change counts if the trials can see it and it is {} or more.",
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

/// A finding with its effect on the headline metric, by which it is ranked. `size` is 0 if the effect is negligible.
struct Candidate {
    size: f64,
    finding: Finding,
    /// Whether enough larger findings of the same kind exist that this one is among the first to be dropped.
    is_low_priority: bool,
}

fn finding(chart: &str, text: String) -> Finding {
    Finding { text, chart: chart.to_owned() }
}

fn candidate(size: f64, chart: &str, text: String) -> Candidate {
    Candidate { size, finding: finding(chart, text), is_low_priority: false }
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
            Some(Part::Ladder) => self.skill(part).into_iter().collect(),
            Some(Part::Removals) => self.removals(part),
            Some(Part::Choices) => self.choices(part),
            Some(Part::Rules) => self.steps(part).into_iter().chain(self.uncertain_rules(part, "guesses")).collect(),
            Some(Part::Rulings) => {
                self.uncertain_rules(part, "rulings").into_iter().filter(|it| it.size > 0.0).collect()
            }
            Some(Part::Variants | Part::Seats | Part::Builds) | None => Vec::new(),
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
            Metric { name, meaning, .. } if meaning.is_empty() => format!("`{name}`"),
            Metric { name, meaning, .. } => format!("“{}” (`{name}`)", text::uncapitalize(meaning)),
        }
    }

    /// Names the headline metric and the case's agent, such as "the win rate for the steady agent".
    fn subject_in(&self, case: &Case) -> String {
        if case.agent.is_empty() { self.subject() } else { format!("{} for the {} agent", self.subject(), case.agent) }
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
        // A sensitivity run may have fewer trials, and so a slightly different baseline. Showing that would confuse.
        let figures =
            if from.trials == self.base.trials { format!("from {was} to {is}") } else { format!("to about {is}") };
        format!("{moves} {subject} by {size}, {figures}.{}", adapted.unwrap_or_default())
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
