//! Findings from the one-at-a-time sensitivity analyses: which single change to an agent's choice, a rule's number, a
//! ruling or an assumption moves the headline metric most.

use super::{Analyser, BROKEN, CONTESTED, Candidate, candidate};
use crate::params::{Kind, Origin, Section};
use crate::report::pages::sensitivity::{self, Effect, MAX_KEYS, ranked};
use crate::results::{Part, Results, Step};
use crate::stats::Difference;
use crate::text;

/// The usual limit on findings of one kind. Further findings about rules are kept only if there is room.
const MAX_PER_KIND: usize = 2;

/// A choice is called ruinous if its win rate is below this fraction of the alternative's.
const RUINOUS_RATIO: f64 = 0.25;

/// What an effect counts for in the ranking, beside that of a printed rule. A designer must settle a ruling, and above all
/// one that breaks the game; but no rule needs mending because players could choose badly.
const OF_A_RULING: f64 = 1.5;
const OF_A_BREAKING_RULING: f64 = 10.0;
const OF_A_GROUPS_OWN_PICK: f64 = 0.7;
const OF_A_BAD_CHOICE: f64 = 0.1;

/// The words around an effect, and its weight.
struct Wording<'a> {
    lead: &'a str,
    advice: &'a str,
    weight: f64,
}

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

    /// Words one effect as a finding: "`lead` the key's meaning. Going from 1 to 2 raises …. `advice`".
    fn step(
        &self,
        Wording { lead, advice, weight }: Wording<'_>,
        part: &Results,
        chart: &str,
        effect: Effect<'_>,
    ) -> Candidate {
        let Effect { step, case, difference } = effect;
        let [from, to] = [&step.from, &step.to].map(|value| text::shorten(value, 30));
        let is_a_choose = step.section == Section::Choices && from == Kind::NO_PREFERENCE;
        let change = match (to.as_str(), to.parse::<f64>()) {
            _ if is_a_choose => format!("Taking `{to}` whenever it is legal"),
            ("true", _) => "Turning it on".to_owned(),
            ("false", _) => "Turning it off".to_owned(),
            (_, Ok(_)) => format!("Going from {from} to {to}"),
            (_, Err(_)) => format!("`{to}` in place of `{from}`"),
        };
        let term = if is_a_choose { format!("`{}`", step.key) } else { self.quoted(&step.key) };
        let effect = self.effect(case, &part.cases[0], difference);
        let sentence = format!("{lead} {term}. {change} {effect} {advice}").trim_end().to_owned();
        Candidate { key: Some(step.key.clone()), ..candidate(weight * difference.size(), chart, sentence) }
    }

    /// Says that a finding about tactics holds only for the party and the set-up that were played, and names those that
    /// matter most.
    fn holds_for(&self) -> String {
        let keys = self.results.part(Part::Rules).map(ranked).unwrap_or_default();
        let is_a_number = |it: &&Step| it.section.is_chosen_by_players() && it.from.parse::<f64>().is_ok();
        let picked = keys.iter().map(|effects| effects[0].step).filter(is_a_number);
        let mut picked = Vec::from_iter(picked.filter(|it| it.key.matches('.').count() == 1));
        picked.sort_by_key(|it| it.section != Section::Setup);
        let settings = Vec::from_iter(picked.iter().take(4).map(|it| format!("`{}` = {}", it.key, it.from)));
        let with = if settings.is_empty() {
            "in this scenario".to_owned()
        } else {
            format!("with {}", text::and_list(&settings))
        };
        format!("That holds {with}; with other settings it may go the other way.")
    }

    /// Findings about the fixed agent's choices: the other options that would do much better, or much worse.
    pub(super) fn choices(&self, part: &Results) -> Vec<Candidate> {
        let (keys, base) = (ranked(part), &part.cases[0]);
        let describe = |effect: Effect<'_>| {
            let [was, is] = [base, effect.case].map(|case| self.value_in(case));
            let is_ruin = self.metric.is_win_rate() && was.min(is) < RUINOUS_RATIO * was.max(is);
            let (lead, advice, weight) = match self.is_improvement(effect.difference) {
                Some(true) if is_ruin => {
                    ("The usual choice is ruinous for", " Balance for players who know better.", 1.0)
                }
                Some(true) => ("There is a better choice for", " Balance for players who find it.", 1.0),
                Some(false) if is_ruin => {
                    ("There is a ruinous choice for", " Warn players, or make it better.", OF_A_BAD_CHOICE)
                }
                Some(false) => ("There is a costly choice for", "", OF_A_BAD_CHOICE),
                None => ("A choice that matters is", "", 0.5),
            };
            self.step(Wording { lead, advice: &(self.holds_for() + advice), weight }, part, "choices", effect)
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
            const SWEEP: &str =
                "Each group picks this for itself, so test every value that they may pick, with `sweep`.";
            /// A step is coarse if it has more than so many times the minimum effect.
            const COARSE: f64 = 4.0;
            let (lead, advice, weight) = match (is_clearly_largest(&effect), effect.step.section.is_chosen_by_players())
            {
                (true, true) => ("The biggest lever is", SWEEP, 1.0),
                (true, false) => ("The biggest lever is", "Settle it first, and fine-tune with smaller levers.", 1.0),
                (false, true) => ("One lever is", SWEEP, OF_A_GROUPS_OWN_PICK),
                (false, false) if effect.difference.size() > COARSE * self.min_effect => {
                    ("One lever is", "That is too coarse for fine-tuning, so settle it early.", 1.0)
                }
                (false, false) => ("One lever is", "It suits fine-tuning.", 1.0),
            };
            self.step(Wording { lead, advice, weight }, part, "tornado", effect)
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
        let describe = |origin: Origin| {
            let largest = *self.largest(&keys, |it| it.step.origin == origin).first()?;
            let matter = |effects: &&Vec<Effect<'_>>| {
                effects.iter().any(|it| it.step.origin == origin && self.matters(it.difference))
            };
            let breaks = self.metric.is_win_rate()
                && self.value_in(&part.cases[0]) < CONTESTED
                && self.value_in(largest.case) >= BROKEN;
            let (lead, advice, weight, noun) = match origin {
                Origin::Ruling if breaks => (
                    "One reading of the rules breaks the game:",
                    "Rule that reading out.",
                    OF_A_BREAKING_RULING,
                    "ruling",
                ),
                Origin::Ruling => (
                    "The result rests on how the rules are read:",
                    "Say in the rules which is meant.",
                    OF_A_RULING,
                    "ruling",
                ),
                Origin::Assumed | Origin::Printed => (
                    "The result rests on something that the rules do not give:",
                    "Settle it in the rules, or in a playtest.",
                    1.0,
                    "assumption",
                ),
            };
            let others = match keys.iter().filter(matter).count() - 1 {
                0 => String::new(),
                1 => format!(" One other {noun} matters too."),
                more => format!(" {more} other {noun}s matter too."),
            };
            Some(self.step(Wording { lead, advice: &format!("{advice}{others}"), weight }, part, chart, largest))
        };
        let found = Vec::from_iter([Origin::Ruling, Origin::Assumed].into_iter().filter_map(describe));
        if found.is_empty() && !keys.is_empty() {
            let sentence = self.none_matters("step in a ruling or an assumption", &part.cases[0], differences(&keys));
            return vec![candidate(0.0, chart, sentence)];
        }
        found
    }
}
