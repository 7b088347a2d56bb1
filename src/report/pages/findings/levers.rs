//! Findings about what would change the game: choices, variants, numbers and guesses.

use super::{Judge, finding};
use crate::params::{Origin, Section, covers};
use crate::report::document::Finding;
use crate::report::pages::sensitivity::{Effect, ranked};
use crate::results::{Case, Part, Results, Step};
use crate::text;

/// A variant that takes a win rate from below the first of these to the second has broken the game.
const CONTESTED: f64 = 0.95;
const BROKEN: f64 = 0.98;

/// A key whose values are words, with each word's figure against the present one's, from the best down.
struct Choice<'a> {
    key: &'a str,
    agent: &'a str,
    chart: &'static str,
    /// The word, its lead and the half-width of that.
    options: Vec<(&'a str, f64, f64)>,
}

fn is_number(step: &Step) -> bool {
    step.to.starts_with(|letter: char| letter.is_ascii_digit() || "-(".contains(letter))
}

/// Keys that a group picks for itself, as against the rules that it plays by.
fn is_the_groups(step: &Step) -> bool {
    step.section.is_the_groups()
}

impl Choice<'_> {
    /// How far one option is ahead of another, if that is beyond doubt.
    fn lead(&self, better: usize, worse: usize) -> Option<f64> {
        let (better, worse) = (self.options[better], self.options[worse]);
        Some(better.1 - worse.1).filter(|lead| *lead > better.2 + worse.2)
    }
}

impl Judge<'_> {
    /// A choice that dominates, and another that is not worth making.
    pub(super) fn choices(&self) -> [Option<Finding>; 2] {
        let parts = [(Part::Choices, "choices"), (Part::Rules, "tornado")];
        let parts = parts.into_iter().filter_map(|(part, chart)| Some((self.results.part(part)?, chart)));
        let choices: Vec<Choice<'_>> = parts.flat_map(|(part, chart)| Self::choices_in(part, chart)).collect();
        // An either-or is seldom news, so a choice among three or more comes first.
        let widest = |skip: Option<&str>, lead: &dyn Fn(&Choice<'_>) -> Option<f64>| {
            let leads = choices
                .iter()
                .filter(|choice| Some(choice.key) != skip)
                .filter_map(|choice| Some((choice, lead(choice)?)));
            let weight = |(choice, lead): &(&Choice<'_>, f64)| (choice.options.len() > 2, *lead);
            leads
                .filter(|(_, lead)| *lead >= self.notable)
                .max_by(|a, b| weight(a).0.cmp(&weight(b).0).then(weight(a).1.total_cmp(&weight(b).1)))
        };
        let dominant = widest(None, &|choice| choice.lead(0, 1));
        let poor = widest(dominant.map(|(choice, _)| choice.key), &|choice| choice.lead(0, choice.options.len() - 1));
        let subject = self.subject();
        if self.direction() != Some(1.0) || choices.is_empty() {
            return [None, None];
        }
        let dominant = dominant.map_or_else(
            || finding(choices[0].chart, format!(
                "No choice dominates: in none of {} does one option clearly lead the rest by {}.",
                text::count(choices.len(), "choice"),
                self.amount(self.notable)
            )),
            |(Choice { key, agent, chart, options }, lead)| finding(chart, format!(
                "One choice dominates{}: with `{key} = {}`, {subject} is {} higher for the {agent} agent than with the next best, `{}`.",
                self.gloss(key), options[0].0, self.amount(lead), options[1].0
            )),
        );
        let poor = poor.map(|(Choice { key, agent, chart, options }, lead)| finding(chart, format!(
            "The choice `{key} = {}` is not worth making: {subject} is {} lower for the {agent} agent than with `{}`{}.",
            options[options.len() - 1].0, self.amount(lead), options[0].0, self.gloss(key)
        )));
        [Some(dominant), poor]
    }

    fn choices_in<'a>(part: &'a Results, chart: &'static str) -> Vec<Choice<'a>> {
        let choice = |effects: Vec<Effect<'a>>| {
            let first = effects[0].0;
            let option = |(step, difference): &Effect<'a>| {
                Some((step.to.as_str(), difference.estimate.estimate?, difference.estimate.half_width()?))
            };
            let mut options: Vec<_> =
                effects.iter().filter_map(option).chain([(first.from.as_str(), 0.0, 0.0)]).collect();
            options.sort_by(|a, b| b.1.total_cmp(&a.1));
            let is_choice = !is_number(first) && matches!(first.section, Section::Choices | Section::Party);
            (is_choice && options.len() > 1).then_some(Choice {
                key: &first.key,
                agent: &part.subject.agent,
                chart,
                options,
            })
        };
        ranked(part).into_iter().filter_map(choice).collect()
    }

    pub(super) fn variants(&self, variants: &Results) -> Option<Finding> {
        let figure = |case: &Case| case.estimate(self.metric).estimate.unwrap_or(0.0);
        let mut moved: Vec<_> =
            variants.cases.iter().filter_map(|case| Some((case, variants.difference(case, self.metric)?))).collect();
        moved.retain(|(_, difference)| self.is_notable(difference));
        moved.sort_by(|a, b| figure(a.0).total_cmp(&figure(b.0)));
        let (subject, agent) = (self.subject(), &self.base.agent);
        let describe = |case: &Case| format!("{} with “{}”", self.show(figure(case)), text::shorten(&case.name, 80));
        let Some(((lowest, _), (highest, _))) = moved.first().zip(moved.last()) else {
            return Some(finding(
                "variants",
                format!("No variant clearly moves {subject} by as much as {}.", self.amount(self.notable)),
            ));
        };
        let can_break = self.metric.is_win_rate() && self.figure < CONTESTED;
        let sentence = match moved.len() {
            _ if can_break && figure(highest) >= BROKEN => {
                let worst = (figure(lowest) < self.figure).then(|| format!(" The hardest is {}.", describe(lowest)));
                format!(
                    "A variant breaks the game: the {agent} agent wins {}.{}",
                    describe(highest),
                    worst.unwrap_or_default()
                )
            }
            1 => format!(
                "One variant clearly moves {subject}: from {} to {}.",
                self.show(self.figure),
                describe(highest)
            ),
            count => format!(
                "{count} variants clearly move {subject} from its {}. The lowest is {}, and the highest {}.",
                self.show(self.figure),
                describe(lowest),
                describe(highest)
            ),
        };
        Some(finding("variants", sentence))
    }

    /// Among the numbers that a group picks, or among the rules'.
    pub(super) fn biggest_number(&self, rules: &Results, of_the_group: bool) -> Option<Finding> {
        let mut keys = ranked(rules);
        keys.retain(|effects| is_number(effects[0].0) && is_the_groups(effects[0].0) == of_the_group);
        let among = if of_the_group { "that differ from group to group" } else { "in the rules" };
        let among = format!("Of {} {among}", text::count(keys.len(), "number"));
        let (step, difference) = keys.first()?.iter().max_by(|a, b| a.1.size().total_cmp(&b.1.size()))?;
        Some(finding(
            "tornado",
            if difference.is_seen() {
                let (key, [from, to]) = (&step.key, [&step.from, &step.to].map(|value| text::shorten(value, 30)));
                format!(
                    "{among}, `{key}`{} matters most: going from {from} to {to} {}.",
                    self.gloss(key),
                    self.effect(difference)
                )
            } else {
                format!("{among}, none moves {} by a step that these trials can see.", self.subject())
            },
        ))
    }

    pub(super) fn guesses(&self, rules: &Results) -> Finding {
        let largest = |effects: Vec<Effect<'_>>| {
            let (step, difference) = effects.into_iter().max_by(|a, b| a.1.size().total_cmp(&b.1.size()))?;
            let is_guess = step.origin != Origin::Printed && !is_the_groups(step) && self.is_notable(difference);
            let origin = if step.origin == Origin::Ruling { "ruling" } else { "assumption" };
            is_guess.then(|| {
                format!(
                    "the {origin} `{}`{}: `{}` in place of `{}` {}",
                    step.key,
                    self.gloss(&step.key),
                    step.to,
                    step.from,
                    self.effect(difference)
                )
            })
        };
        let guesses: Vec<String> = ranked(rules).into_iter().filter_map(largest).collect();
        let bar = self.amount(self.notable);
        finding(
            "tornado",
            match &guesses[..] {
                [] => format!(
                    "No ruling or assumption in the rules clearly moves {} by as much as {bar} in one step.",
                    self.subject()
                ),
                [only] => format!("The result rests on {only}."),
                [first, ..] => format!(
                    "The result rests on {} rulings or assumptions that each move it by {bar} or more. The largest is {first}.",
                    guesses.len()
                ),
            },
        )
    }

    /// A key's meaning, in brackets, up to where it goes into detail.
    fn gloss(&self, key: &str) -> String {
        let mut parameters = self.results.with_parts().flat_map(|part| &part.parameters);
        let meaning = parameters.find(|p| covers(&p.key, key)).and_then(|p| p.meaning.split([':', ';']).next());
        meaning.map_or_else(String::new, |meaning| format!(" ({})", text::uncapitalize(meaning)))
    }
}
