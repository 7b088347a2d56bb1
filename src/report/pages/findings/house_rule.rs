//! Findings about a game file that extends other rules: what it does to them, and what would make up for it.

use super::{Analyser, BROKEN, CONTESTED, finding};
use crate::report::document::Finding;
use crate::report::number::Unit;
use crate::report::pages::changes::{self, Change};
use crate::report::pages::sensitivity::{Effect, ranked};
use crate::results::{Case, Part, Results};
use crate::stats::Difference;
use crate::text;

/// The name of the chart that shows it.
pub const HOUSE_RULE: &str = "house_rule";
const MAX_OTHER_CHANGES: usize = 4;
const NO_COUNTERWEIGHT: &str = " No single step in a key clearly makes up for that. To keep the difficulty, soften the rule itself, or let `tune` try several keys.";

impl Analyser<'_> {
    /// The part's first case has the house rule, and its second does not.
    pub(super) fn house_rule(&self, part: &Results) -> Vec<Finding> {
        let [with, without, ..] = &part.cases[..] else { return Vec::new() };
        let Some(difference) = part.difference(without, self.metric).filter(|it| it.estimate.estimate.is_some()) else {
            return Vec::new();
        };
        let describe = |Change { metric, .. }: &Change<'_>| {
            let [was, is] =
                [without, with].map(|case| Unit::of(metric).short(case.estimate(metric).estimate.unwrap_or(0.0)));
            format!("“{}” goes from {was} to {is}", text::uncapitalize(&metric.meaning))
        };
        let others = Vec::from_iter(changes::largest(part, without, MAX_OTHER_CHANGES).iter().map(describe));
        let is_idle =
            part.listed_metrics().all(|metric| part.difference(without, metric).is_some_and(|it| it.identical));
        let verdict = match is_idle {
            true => format!(
                "This file's house rule changed nothing in any trial of the {} agent's. Either the rules never call it, or that agent never uses it.",
                with.agent
            ),
            false => self.verdict_on_the_house_rule([without, with], difference),
        };
        let others = (!others.is_empty())
            .then(|| format!("What else the house rule changes most, on average: {}.", others.join("; ")));
        [verdict].into_iter().chain(others).map(|text| finding(HOUSE_RULE, text)).collect()
    }

    fn verdict_on_the_house_rule(&self, cases: [&Case; 2], difference: &Difference) -> String {
        let (subject, [was, is]) = (self.subject_in(cases[1]), cases.map(|case| self.value_in(case)));
        let figures = format!("{} without it to {} with it", self.show(was), self.show(is));
        if !difference.is_significant() {
            let most = self.amount(difference.at_most());
            return format!(
                "This file's house rule moves {subject} by {most} at most, so it needs nothing to make up for it."
            );
        }
        let (moves, size) = (if is > was { "raises" } else { "lowers" }, self.amount(difference.size()));
        let breaks =
            if self.metric.is_win_rate() && was < CONTESTED && is >= BROKEN { " breaks the game: it" } else { "" };
        let advice = match self.matters(difference) {
            true => self.counterweight(was - is, was).unwrap_or_else(|| NO_COUNTERWEIGHT.to_owned()),
            false => " For these players, that is too little to need making up for.".to_owned(),
        };
        format!("This file's house rule{breaks} {moves} {subject} by {size}, from {figures}.{advice}")
    }

    /// Suggests the one step in the rules whose effect comes nearest to `wanted`.
    fn counterweight(&self, wanted: f64, old_figure: f64) -> Option<String> {
        let part = self.results.part(Part::Rules)?;
        let effect = |it: &Effect<'_>| it.difference.estimate.estimate.unwrap_or(0.0);
        let helps = |it: &Effect<'_>| {
            it.difference.is_significant()
                && (effect(it) - wanted).abs() < wanted.abs() / 2.0
                && it.difference.estimate.reach().is_some_and(|margin| margin < wanted.abs() / 2.0)
                && !it.step.section.is_chosen_by_players()
        };
        // A number that the designer can move is better advice than another reading of the rules.
        let miss = |it: &Effect<'_>| {
            (effect(it) - wanted).abs() + if it.step.to.parse::<f64>().is_ok() { 0.0 } else { wanted.abs() / 4.0 }
        };
        let Effect { step, difference, .. } =
            ranked(part).into_iter().flatten().filter(helps).min_by(|a, b| miss(a).total_cmp(&miss(b)))?;
        Some(format!(
            " To keep the rule and get back towards {}, change {} from {} to {}: that step is worth about {}.",
            self.show(old_figure),
            self.quoted(&step.key),
            step.from,
            step.to,
            self.amount(difference.size())
        ))
    }
}
