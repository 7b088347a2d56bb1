//! Findings about the designer's own variants, and about the party without one of its parts.

use super::{Judge, Weighed, finding, weighed};
use crate::report::document::Finding;
use crate::report::number::Unit;
use crate::results::{Case, Results};
use crate::stats::Difference;
use crate::text;

/// A variant that takes a win rate from below the first of these to the second has broken the game.
const CONTESTED: f64 = 0.95;
const BROKEN: f64 = 0.98;

/// The variants that get a finding each. The others share one.
const TOLD_IN_FULL: usize = 4;

type Compared<'a> = (&'a Case, &'a Difference);

/// Tells a removal from a seat that only loses its role.
pub const ONE_SMALLER: &str = "a party without one of its members is one smaller.";

impl Judge<'_> {
    /// Those that matter, from the largest down, and the others.
    fn sorted<'r>(&self, part: &'r Results) -> (Vec<Compared<'r>>, Vec<Compared<'r>>) {
        let adapted = part.cases.iter().filter(|case| !case.holds_habits);
        let mut all: Vec<_> = adapted.filter_map(|case| Some((case, part.difference(case, self.metric)?))).collect();
        all.sort_by(|a, b| b.1.size().total_cmp(&a.1.size()));
        all.into_iter().partition(|(_, difference)| self.matters(difference))
    }

    /// The designer's name for it, or else what it sets.
    fn name(&self, case: &Case) -> String {
        let (name, meaning) = (text::shorten(&case.name, 80), self.glossary.case(&case.name));
        if meaning == case.name {
            format!("“{name}”")
        } else {
            format!("“{}” (`{name}`)", text::shorten(&meaning, 100))
        }
    }

    fn signed(&self, difference: &Difference) -> String {
        let unit = Unit::of(self.metric).of_differences();
        let figure = unit.short(difference.estimate.estimate.unwrap_or(0.0));
        if unit == Unit::Points { text::count(figure, "point") } else { figure }
    }

    pub(super) fn variants(&self, part: &Results) -> Vec<Finding> {
        let ((large, slight), base) = (self.sorted(part), &part.cases[0]);
        let held = |case: &Case| {
            let held = part.held(case)?;
            Some((self.show(self.figure_of(held)), part.difference(held, self.metric)?))
        };
        let in_full = |(case, difference): &Compared<'_>| {
            let breaks = self.metric.is_win_rate() && self.figure < CONTESTED && self.figure_of(case) >= BROKEN;
            let verdict = if breaks { " breaks the game: it" } else { "" };
            let held = held(case).map(|(figure, _)| format!(" With the old habits held, the figure is {figure}."));
            let effect = self.effect(case, base, difference);
            format!("The variant {}{verdict} {effect}{}", self.name(case), held.unwrap_or_default())
        };
        let mut sentences: Vec<_> = large.iter().take(TOLD_IN_FULL).map(in_full).collect();

        let in_brief = |(case, difference): &Compared<'_>| format!("{} ({})", self.name(case), self.signed(difference));
        let others: Vec<_> = large.iter().skip(TOLD_IN_FULL).map(in_brief).collect();
        let (subject, floor) = (self.subject_in(base), self.amount(self.floor));
        sentences.extend(
            (!others.is_empty()).then(|| format!("Other variants move {subject} too: {}.", text::and_list(&others))),
        );

        let (absorbed, slight): (Vec<_>, Vec<_>) =
            slight.into_iter().partition(|(case, _)| held(case).is_some_and(|(_, it)| self.matters(it)));
        sentences.extend(absorbed.iter().filter_map(|(case, difference)| {
            Some(format!(
                "The variant {} matters until players adapt: with the old habits held it moves {subject} by {}, and with new habits by {}.",
                self.name(case),
                self.signed(held(case)?.1),
                self.signed(difference)
            ))
        }));

        let names = |is_sure: bool| {
            let those = slight.iter().filter(|(_, difference)| (difference.at_most() < self.floor) == is_sure);
            Some(text::some_of(&those.map(|(case, _)| self.name(case)).collect::<Vec<_>>(), 5))
                .filter(|it| !it.is_empty())
        };
        let cramped =
            if self.is_near_an_end(self.figure) { ", from a figure that has little room to move" } else { "" };
        let sure = names(true).map(|names| format!("With {names}, {subject} moves by less than {floor}{cramped}."));
        let unsure = names(false)
            .map(|names| format!("With {names}, these trials cannot tell whether {subject} moves by {floor}."));
        sentences.extend(sure.into_iter().chain(unsure).reduce(|sure, unsure| format!("{sure} {unsure}")));
        sentences.into_iter().map(|sentence| finding("variants", sentence)).collect()
    }

    /// The part that is worth most, with the figures of all the others.
    pub(super) fn removals(&self, part: &Results) -> Vec<Weighed> {
        let ((large, slight), base) = (self.sorted(part), &part.cases[0]);
        let Some(((case, difference), others)) = large.split_first() else {
            let sentence = self.none_matters("removal from the party", base, slight.iter().map(|(_, it)| *it));
            return vec![weighed(0.0, "removals", sentence)];
        };
        let words = |case: &Case| case.name.replace('_', " ");
        let others: Vec<_> = others.iter().map(|(case, it)| format!("{}, {}", words(case), self.signed(it))).collect();
        let others = (!others.is_empty()).then(|| format!(" {}.", text::capitalize(&others.join("; "))));
        let (effect, others) = (self.effect(case, base, difference), others.unwrap_or_default());
        let sentence =
            format!("Playing {} {effect}{others} Nothing is put in its place, so {ONE_SMALLER}", words(case));
        vec![weighed(difference.size(), "removals", sentence)]
    }
}
