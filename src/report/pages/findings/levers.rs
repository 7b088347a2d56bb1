//! Findings about what one step would change: in a choice, a number, a ruling or an assumption.

use super::{Judge, Weighed, weighed};
use crate::params::{Kind, Origin, Section};
use crate::report::pages::sensitivity::{self, Effect, MOST_KEYS, ranked};
use crate::results::Results;
use crate::stats::Difference;
use crate::text;

/// How many findings of one kind there may be, unless there is room to spare.
const OF_A_KIND: usize = 2;

/// A choice that leaves less than this share of the wins is ruinous.
const RUIN: f64 = 0.25;

fn differences<'a>(keys: &[Vec<Effect<'a>>]) -> Vec<&'a Difference> {
    keys.iter().flatten().map(|effect| effect.difference).collect()
}

impl Judge<'_> {
    /// Of each key that its chart shows, the largest step that matters and is wanted; from the largest down.
    fn largest<'r>(&self, keys: &[Vec<Effect<'r>>], is_wanted: impl Fn(&Effect<'_>) -> bool) -> Vec<Effect<'r>> {
        let by_size = |a: &Effect<'_>, b: &Effect<'_>| a.difference.size().total_cmp(&b.difference.size());
        let largest = |effects: &Vec<Effect<'r>>| {
            effects.iter().copied().filter(|it| self.matters(it.difference) && is_wanted(it)).max_by(by_size)
        };
        let mut largest: Vec<_> = keys.iter().take(MOST_KEYS).filter_map(largest).collect();
        largest.sort_by(|a, b| by_size(b, a));
        largest
    }

    /// `lead` opens the sentence, and is followed by the key's meaning.
    fn step(&self, lead: &str, part: &Results, chart: &str, Effect { step, case, difference }: Effect<'_>) -> Weighed {
        let [from, to] = [&step.from, &step.to].map(|value| text::shorten(value, 30));
        let change = match to.parse::<f64>() {
            _ if step.section == Section::Choices && from == Kind::NO_PREFERENCE => {
                format!("Taking `{to}` whenever it is legal")
            }
            Ok(_) => format!("Going from {from} to {to}"),
            Err(_) => format!("`{to}` in place of `{from}`"),
        };
        let (term, effect) = (self.glossary.term(&step.key), self.effect(case, &part.cases[0], difference));
        weighed(difference.size(), chart, format!("{lead}: {}. {change} {effect}", text::uncapitalize(&term)))
    }

    /// Where the agent who follows the keys could do better, and how it could do worse.
    pub(super) fn choices(&self, part: &Results) -> Vec<Weighed> {
        let (keys, base) = (ranked(part), &part.cases[0]);
        let tell = |effect: Effect<'_>| {
            let [was, is] = [base, effect.case].map(|case| self.figure_of(case));
            let is_ruin = self.metric.is_win_rate() && was.min(is) < RUIN * was.max(is);
            let lead = match self.is_welcome(effect.difference) {
                Some(true) if is_ruin => "A ruinous choice, as it is made now",
                Some(true) => "A better choice",
                Some(false) if is_ruin => "A ruinous choice",
                Some(false) => "A costly choice",
                None => "A choice that matters",
            };
            self.step(lead, part, "choices", effect)
        };
        let of_kind =
            |welcome| self.largest(&keys, |it| self.is_welcome(it.difference) == welcome).into_iter().take(OF_A_KIND);
        let found: Vec<_> = [Some(true), Some(false), None].into_iter().flat_map(of_kind).map(tell).collect();
        if found.is_empty() && !self.is_near_an_end(self.figure_of(base)) {
            return vec![weighed(0.0, "choices", self.none_matters("other choice", base, differences(&keys)))];
        }
        found
    }

    /// The steps in the printed rules and in what the group picks. The rest are [guesses](Self::guesses).
    pub(super) fn steps(&self, part: &Results) -> Vec<Weighed> {
        let (keys, base) = (ranked(part), &part.cases[0]);
        let is_beyond_rivals = |effect: &Effect<'_>| {
            let rivals = keys.iter().flatten().filter(|rival| rival.step.key != effect.step.key);
            let least = effect.difference.size() - effect.difference.estimate.reach().unwrap_or(f64::MAX);
            rivals.into_iter().all(|rival| rival.difference.at_most() < least)
        };
        let tell = |effect: Effect<'_>| {
            let lead = match (is_beyond_rivals(&effect), effect.step.section.is_the_groups()) {
                (true, true) => "One step matters most in something that each group picks",
                (true, false) => "One step matters most in this rule",
                (false, true) => "Something that each group picks matters",
                (false, false) => "A rule that matters",
            };
            self.step(lead, part, "tornado", effect)
        };
        let settled = self.largest(&keys, |it| it.step.origin == Origin::Printed || it.step.section.is_the_groups());
        let found: Vec<_> =
            (0..).zip(settled).map(|(rank, effect)| Weighed { is_spare: rank >= OF_A_KIND, ..tell(effect) }).collect();
        if self.largest(&keys, |_| true).is_empty() {
            return vec![weighed(
                0.0,
                "tornado",
                self.none_matters("single step in the rules", base, differences(&keys)),
            )];
        }
        found
    }

    /// The ruling and the assumption that the result rests on most.
    pub(super) fn guesses(&self, part: &Results, chart: &str) -> Vec<Weighed> {
        let keys = sensitivity::guesses(part);
        let tell = |(origin, a_guess): (Origin, &str)| {
            let largest = *self.largest(&keys, |it| it.step.origin == origin).first()?;
            let matter = |effects: &&Vec<Effect<'_>>| {
                effects.iter().any(|it| it.step.origin == origin && self.matters(it.difference))
            };
            let lead = match keys.iter().filter(matter).count() {
                1 => format!("The result rests on {a_guess}"),
                count => format!("The result rests on {count} {}s, among them", a_guess.rsplit(' ').next()?),
            };
            Some(self.step(&lead, part, chart, largest))
        };
        let found: Vec<_> =
            [(Origin::Ruling, "a ruling"), (Origin::Assumed, "an assumption")].into_iter().filter_map(tell).collect();
        if found.is_empty() && !keys.is_empty() {
            let sentence = self.none_matters("step in a ruling or an assumption", &part.cases[0], differences(&keys));
            return vec![weighed(0.0, chart, sentence)];
        }
        found
    }
}
