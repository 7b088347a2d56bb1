//! Findings from the one-at-a-time sensitivity analyses: which single change to an agent's choice, a rule's number, a
//! ruling or an assumption moves the headline metric most.

use super::{Analyser, Candidate, candidate};
use crate::params::{Kind, Origin, Section};
use crate::report::pages::sensitivity::{self, Effect, MAX_KEYS, ranked};
use crate::results::Results;
use crate::stats::Difference;
use crate::text;

/// The usual limit on findings of one kind. Further findings about rules are kept only if there is room.
const MAX_PER_KIND: usize = 2;

/// A choice is called ruinous if its win rate is below this fraction of the alternative's.
const RUINOUS_RATIO: f64 = 0.25;

fn differences<'a>(keys: &[Vec<Effect<'a>>]) -> Vec<&'a Difference> {
    keys.iter().flatten().map(|effect| effect.difference).collect()
}

impl Analyser<'_> {
    /// Each key's largest effect that matters and passes `is_wanted`, in descending order of size. Only the keys that
    /// the tornado chart has room for are considered.
    fn largest<'r>(&self, keys: &[Vec<Effect<'r>>], is_wanted: impl Fn(&Effect<'_>) -> bool) -> Vec<Effect<'r>> {
        let by_size = |a: &Effect<'_>, b: &Effect<'_>| a.difference.size().total_cmp(&b.difference.size());
        let largest = |effects: &Vec<Effect<'r>>| {
            effects.iter().copied().filter(|it| self.matters(it.difference) && is_wanted(it)).max_by(by_size)
        };
        let mut largest: Vec<_> = keys.iter().take(MAX_KEYS).filter_map(largest).collect();
        largest.sort_by(|a, b| by_size(b, a));
        largest
    }

    /// Words one effect as a finding: "`lead`: the key's meaning. Going from 1 to 2 raises …".
    fn step(
        &self,
        lead: &str,
        part: &Results,
        chart: &str,
        Effect { step, case, difference }: Effect<'_>,
    ) -> Candidate {
        let [from, to] = [&step.from, &step.to].map(|value| text::shorten(value, 30));
        let change = match to.parse::<f64>() {
            _ if step.section == Section::Choices && from == Kind::NO_PREFERENCE => {
                format!("Taking `{to}` whenever it is legal")
            }
            Ok(_) => format!("Going from {from} to {to}"),
            Err(_) => format!("`{to}` in place of `{from}`"),
        };
        let (term, effect) = (self.glossary.term(&step.key), self.effect(case, &part.cases[0], difference));
        candidate(difference.size(), chart, format!("{lead}: {}. {change} {effect}", text::uncapitalize(&term)))
    }

    /// Findings about the fixed agent's choices: the other options that would do much better, or much worse.
    pub(super) fn choices(&self, part: &Results) -> Vec<Candidate> {
        let (keys, base) = (ranked(part), &part.cases[0]);
        let describe = |effect: Effect<'_>| {
            let [was, is] = [base, effect.case].map(|case| self.value_in(case));
            let is_ruin = self.metric.is_win_rate() && was.min(is) < RUINOUS_RATIO * was.max(is);
            let lead = match self.is_improvement(effect.difference) {
                Some(true) if is_ruin => "A ruinous choice, as it is made now",
                Some(true) => "A better choice",
                Some(false) if is_ruin => "A ruinous choice",
                Some(false) => "A costly choice",
                None => "A choice that matters",
            };
            self.step(lead, part, "choices", effect)
        };
        let of_kind = |improves| {
            self.largest(&keys, |it| self.is_improvement(it.difference) == improves).into_iter().take(MAX_PER_KIND)
        };
        let found: Vec<_> = [Some(true), Some(false), None].into_iter().flat_map(of_kind).map(describe).collect();
        if found.is_empty() && !self.is_near_boundary(self.value_in(base)) {
            return vec![candidate(0.0, "choices", self.none_matters("other choice", base, differences(&keys)))];
        }
        found
    }

    /// Findings about the printed rules, and about the party and set-up that each group picks.
    /// [`Self::uncertain_rules`] covers the rulings and assumptions.
    pub(super) fn steps(&self, part: &Results) -> Vec<Candidate> {
        let (keys, base) = (ranked(part), &part.cases[0]);
        // An effect "matters most" only if its confidence interval lies beyond those of all other keys.
        let is_clearly_largest = |effect: &Effect<'_>| {
            let others = keys.iter().flatten().filter(|other| other.step.key != effect.step.key);
            let least = effect.difference.size() - effect.difference.estimate.reach().unwrap_or(f64::MAX);
            others.into_iter().all(|other| other.difference.at_most() < least)
        };
        let describe = |effect: Effect<'_>| {
            let lead = match (is_clearly_largest(&effect), effect.step.section.is_chosen_by_players()) {
                (true, true) => "One step matters most in something that each group picks",
                (true, false) => "One step matters most in this rule",
                (false, true) => "Something that each group picks matters",
                (false, false) => "A rule that matters",
            };
            self.step(lead, part, "tornado", effect)
        };
        let settled =
            self.largest(&keys, |it| it.step.origin == Origin::Printed || it.step.section.is_chosen_by_players());
        let found: Vec<_> = (0..)
            .zip(settled)
            .map(|(rank, effect)| Candidate { is_low_priority: rank >= MAX_PER_KIND, ..describe(effect) })
            .collect();
        if self.largest(&keys, |_| true).is_empty() {
            return vec![candidate(
                0.0,
                "tornado",
                self.none_matters("single step in the rules", base, differences(&keys)),
            )];
        }
        found
    }

    /// Findings about the ruling and the assumption that the result is most sensitive to.
    pub(super) fn uncertain_rules(&self, part: &Results, chart: &str) -> Vec<Candidate> {
        let keys = sensitivity::ranked_uncertain_rules(part);
        let describe = |(origin, noun_phrase): (Origin, &str)| {
            let largest = *self.largest(&keys, |it| it.step.origin == origin).first()?;
            let matter = |effects: &&Vec<Effect<'_>>| {
                effects.iter().any(|it| it.step.origin == origin && self.matters(it.difference))
            };
            let lead = match keys.iter().filter(matter).count() {
                1 => format!("The result rests on {noun_phrase}"),
                count => format!("The result rests on {count} {}s, among them", noun_phrase.rsplit(' ').next()?),
            };
            Some(self.step(&lead, part, chart, largest))
        };
        let found: Vec<_> = [(Origin::Ruling, "a ruling"), (Origin::Assumed, "an assumption")]
            .into_iter()
            .filter_map(describe)
            .collect();
        if found.is_empty() && !keys.is_empty() {
            let sentence = self.none_matters("step in a ruling or an assumption", &part.cases[0], differences(&keys));
            return vec![candidate(0.0, chart, sentence)];
        }
        found
    }
}
