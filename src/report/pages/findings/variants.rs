//! Findings from paired comparisons with the base case: the designer's own variants, and removals (ablations), in which
//! the party plays without one of its parts.

use super::{Analyser, BROKEN, CONTESTED, Candidate, candidate, finding};
use crate::report::document::Finding;
use crate::report::number::Unit;
use crate::results::{Case, Results};
use crate::stats::Difference;
use crate::text;

/// How many variants get a finding of their own. The others share one.
const MAX_IN_FULL: usize = 4;

/// A case, and its difference from the baseline in the headline metric.
type Compared<'a> = (&'a Case, &'a Difference);

/// Ends a sentence about removals, so that a reader does not confuse them with a seat that only loses its role.
pub const ONE_SMALLER: &str = "a party without one of its members is one smaller.";

impl Analyser<'_> {
    /// Splits the cases into those whose difference matters and the rest, each in descending order of effect size.
    fn partition_by_effect<'r>(&self, part: &'r Results) -> (Vec<Compared<'r>>, Vec<Compared<'r>>) {
        let adapted = part.cases.iter().filter(|case| !case.holds_habits);
        let mut all: Vec<_> = adapted.filter_map(|case| Some((case, part.difference(case, self.metric)?))).collect();
        all.sort_by(|a, b| b.1.size().total_cmp(&a.1.size()));
        all.into_iter().partition(|(_, difference)| self.matters(difference))
    }

    /// A variant's name for a sentence: the designer's name for it, or else a description of what it sets.
    fn name(&self, case: &Case) -> String {
        let (name, meaning) = (text::shorten(&case.name, 80), self.glossary.case(&case.name));
        if meaning == case.name {
            format!("“{name}”")
        } else {
            format!("“{}” (`{name}`)", text::shorten(&meaning, 100))
        }
    }

    /// Formats a difference with its sign, such as "+3.5 points".
    fn signed(&self, difference: &Difference) -> String {
        let unit = Unit::of(self.metric).of_differences();
        let figure = unit.short(difference.estimate.estimate.unwrap_or(0.0));
        if unit == Unit::Points { text::count(figure, "point") } else { figure }
    }

    /// Findings for the variants: first those that matter, then those that matter only until the agent adapts its
    /// habits, and then those with a negligible or uncertain effect.
    pub(super) fn variants(&self, part: &Results) -> Vec<Finding> {
        let ((large, negligible), base) = (self.partition_by_effect(part), &part.cases[0]);
        let held = |case: &Case| {
            let held = part.held(case)?;
            Some((self.show(self.value_in(held)), part.difference(held, self.metric)?))
        };
        let in_full = |(case, difference): &Compared<'_>| {
            let breaks = self.metric.is_win_rate() && self.base_value < CONTESTED && self.value_in(case) >= BROKEN;
            let verdict = if breaks { " breaks the game: it" } else { "" };
            let held = held(case).map(|(figure, _)| format!(" With the old habits held, the figure is {figure}."));
            let effect = self.effect(case, base, difference);
            format!("The variant {}{verdict} {effect}{}", self.name(case), held.unwrap_or_default())
        };
        let mut sentences: Vec<_> = large.iter().take(MAX_IN_FULL).map(in_full).collect();

        let in_brief = |(case, difference): &Compared<'_>| format!("{} ({})", self.name(case), self.signed(difference));
        let others: Vec<_> = large.iter().skip(MAX_IN_FULL).map(in_brief).collect();
        let (subject, min_effect) = (self.subject_in(base), self.amount(self.min_effect));
        sentences.extend(
            (!others.is_empty()).then(|| format!("Other variants move {subject} too: {}.", text::and_list(&others))),
        );

        let (offset_by_adapting, negligible): (Vec<_>, Vec<_>) =
            negligible.into_iter().partition(|(case, _)| held(case).is_some_and(|(_, it)| self.matters(it)));
        sentences.extend(offset_by_adapting.iter().filter_map(|(case, difference)| {
            Some(format!(
                "The variant {} matters until players adapt: with the old habits held it moves {subject} by {}, and with new habits by {}.",
                self.name(case),
                self.signed(held(case)?.1),
                self.signed(difference)
            ))
        }));

        let names = |is_sure: bool| {
            let those = negligible.iter().filter(|(_, difference)| (difference.at_most() < self.min_effect) == is_sure);
            Some(text::some_of(&those.map(|(case, _)| self.name(case)).collect::<Vec<_>>(), 5))
                .filter(|it| !it.is_empty())
        };
        let boundary_note =
            if self.is_near_boundary(self.base_value) { ", from a figure that has little room to move" } else { "" };
        let sure =
            names(true).map(|names| format!("With {names}, {subject} moves by less than {min_effect}{boundary_note}."));
        let unsure = names(false)
            .map(|names| format!("With {names}, these trials cannot tell whether {subject} moves by {min_effect}."));
        sentences.extend(sure.into_iter().chain(unsure).reduce(|sure, unsure| format!("{sure} {unsure}")));
        sentences.into_iter().map(|sentence| finding("variants", sentence)).collect()
    }

    /// One finding on the removal with the largest effect, which also lists the other removals that matter.
    pub(super) fn removals(&self, part: &Results) -> Vec<Candidate> {
        let ((large, negligible), base) = (self.partition_by_effect(part), &part.cases[0]);
        let Some(((case, difference), others)) = large.split_first() else {
            let sentence = self.none_matters("removal from the party", base, negligible.iter().map(|(_, it)| *it));
            return vec![candidate(0.0, "removals", sentence)];
        };
        let words = |case: &Case| case.name.replace('_', " ");
        let others: Vec<_> = others.iter().map(|(case, it)| format!("{}, {}", words(case), self.signed(it))).collect();
        let others = (!others.is_empty()).then(|| format!(" {}.", text::capitalize(&others.join("; "))));
        let (effect, others) = (self.effect(case, base, difference), others.unwrap_or_default());
        let sentence =
            format!("Playing {} {effect}{others} Nothing is put in its place, so {ONE_SMALLER}", words(case));
        vec![candidate(difference.size(), "removals", sentence)]
    }
}
