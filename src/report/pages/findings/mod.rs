//! A report's findings. Each is a general test of the results, and none knows a game or a scenario.

mod choices;
mod levers;
mod play;
mod variants;

pub use choices::{of_a_choice, of_the_seats};
pub use variants::ONE_SMALLER;

use super::glossary::Glossary;
use super::habits;
use crate::model::{Goal, Metric};
use crate::report::document::Finding;
use crate::report::number::Unit;
use crate::results::{Case, Parameter, Part, Results};
use crate::stats::{Difference, Verdict};
use crate::text;

/// The least change that is worth a sentence: in a rate, and as a share of any other figure.
const FLOOR_IN_POINTS: f64 = 0.03;
const FLOOR_AS_A_SHARE: f64 = 0.05;

/// A rate within this of never or always has little room to move.
const NEAR_AN_END: f64 = 0.1;

/// There are more only where the designer's variants would leave too few places for the rest.
const MOST_FINDINGS: usize = 10;
const FEWEST_BESIDE_VARIANTS: usize = 8;

/// The designer's variants, how the game stands, what moves it from the largest down, and what hardly does.
pub fn of(results: &Results, base: &Case) -> Vec<Finding> {
    let judge = Judge::new(results, base);
    let mut findings = results.part(Part::Variants).map_or_else(Vec::new, |variants| judge.variants(variants));
    let most = MOST_FINDINGS.max(findings.len() + FEWEST_BESIDE_VARIANTS);
    findings.push(judge.difficulty());

    let mut weighed: Vec<Weighed> = results.parts.iter().flat_map(|part| judge.weigh(part)).collect();
    weighed.sort_by(|a, b| b.size.total_cmp(&a.size));
    let slight = weighed.split_off(weighed.partition_point(|it| it.size > 0.0));
    let counts =
        [judge.dead_rules(), judge.idle_rules(), judge.smallest_part()].into_iter().flatten().collect::<Vec<_>>();
    weighed.sort_by_key(|it| it.is_spare);
    let choices = choices::all(results);
    weighed.truncate(most - findings.len() - choices.len() - counts.len().min(1));
    weighed.sort_by(|a, b| b.size.total_cmp(&a.size));
    findings.extend(weighed.into_iter().map(|it| it.finding).chain(choices).chain(counts));

    // Near a ceiling everything looks slight, which says nothing about the rules.
    findings.extend(slight.into_iter().filter(|_| !judge.is_near_an_end(judge.figure)).map(|it| it.finding));
    findings.truncate(most);
    findings
}

/// Where the findings hold, and what it takes to be one.
pub fn scope(results: &Results, base: &Case) -> String {
    let judge = Judge::new(results, base);
    let picked = results.parameters.iter().filter(|it| it.section.is_the_groups() && it.value.parse::<i64>().is_ok());
    let told = |it: &Parameter| Some(format!("{}: {}", text::uncapitalize(&judge.glossary.short(&it.key)?), it.value));
    let picked: Vec<_> = picked.filter_map(told).take(4).collect();
    let setup = if picked.is_empty() { String::new() } else { format!(" ({})", picked.join("; ")) };
    format!(
        "These hold for this scenario{setup}, with one thing changed at a time. A change counts if the trials can see it and it is {} or more.",
        judge.amount(judge.floor)
    )
}

struct Judge<'a> {
    results: &'a Results,
    glossary: Glossary<'a>,
    base: &'a Case,
    /// The headline metric, and its figure as the scenario stands.
    metric: &'a Metric,
    figure: f64,
    floor: f64,
}

/// A finding about how far something moves the headline figure. The size is 0 if it is under the floor.
struct Weighed {
    size: f64,
    finding: Finding,
    /// Whether there are enough larger ones of its kind for it to give way to any other.
    is_spare: bool,
}

fn finding(chart: &str, text: String) -> Finding {
    Finding { text, chart: chart.to_owned() }
}

fn weighed(size: f64, chart: &str, text: String) -> Weighed {
    Weighed { size, finding: finding(chart, text), is_spare: false }
}

impl<'a> Judge<'a> {
    fn new(results: &'a Results, base: &'a Case) -> Self {
        let metric = results.headline();
        let figure = base.estimate(metric).estimate.unwrap_or(0.0);
        let floor = if metric.is_percent() { FLOOR_IN_POINTS } else { FLOOR_AS_A_SHARE * figure.abs() };
        Self { results, glossary: Glossary::of(results), base, metric, figure, floor }
    }

    fn weigh(&self, part: &Results) -> Vec<Weighed> {
        match part.part.filter(|_| !part.cases.is_empty()) {
            Some(Part::Ladder) => self.skill(part).into_iter().collect(),
            Some(Part::Removals) => self.removals(part),
            Some(Part::Choices) => self.choices(part),
            Some(Part::Rules) => self.steps(part).into_iter().chain(self.guesses(part, "guesses")).collect(),
            Some(Part::Rulings) => self.guesses(part, "rulings").into_iter().filter(|it| it.size > 0.0).collect(),
            Some(Part::Variants | Part::Seats | Part::Builds) | None => Vec::new(),
        }
    }

    fn figure_of(&self, case: &Case) -> f64 {
        case.estimate(self.metric).estimate.unwrap_or(0.0)
    }

    fn is_near_an_end(&self, figure: f64) -> bool {
        self.metric.is_rate() && figure.min(1.0 - figure) < NEAR_AN_END
    }

    /// Whether the players would welcome this. `None` if they play for something else, or for nothing.
    fn is_welcome(&self, difference: &Difference) -> Option<bool> {
        self.metric.goal.map(|goal| (goal == Goal::Maximise) == (difference.verdict() == Verdict::Higher))
    }

    fn matters(&self, difference: &Difference) -> bool {
        difference.is_seen() && difference.size() >= self.floor
    }

    /// The headline metric in a sentence.
    fn subject(&self) -> String {
        match self.metric {
            metric if metric.is_win_rate() && metric.name == "win" => "the win rate".to_owned(),
            Metric { name, meaning, .. } if meaning.is_empty() => format!("`{name}`"),
            Metric { name, meaning, .. } => format!("“{}” (`{name}`)", text::uncapitalize(meaning)),
        }
    }

    /// The same, with who played.
    fn subject_in(&self, case: &Case) -> String {
        if case.agent.is_empty() { self.subject() } else { format!("{} for the {} agent", self.subject(), case.agent) }
    }

    fn show(&self, figure: f64) -> String {
        match Unit::of(self.metric) {
            Unit::Percent if (0.01..=0.99).contains(&figure) => Unit::Percent.compact(figure),
            unit => unit.short(figure),
        }
    }

    fn amount(&self, difference: f64) -> String {
        Unit::of(self.metric).of_differences().amount(difference)
    }

    /// Ends a sentence that has named a change, and says if the agent's habits changed with it.
    fn effect(&self, case: &Case, from: &Case, difference: &Difference) -> String {
        let moves = if difference.verdict() == Verdict::Higher { "raises" } else { "lowers" };
        let [was, is] = [from, case].map(|case| self.show(self.figure_of(case)));
        let adapted = habits::change(case, from).map(|change| format!(" Its habits change too: it {change}."));
        let (subject, size) = (self.subject_in(case), self.amount(difference.size()));
        // Steps may play fewer trials, and a second figure for the scenario as it stands would only puzzle.
        let figures =
            if from.trials == self.base.trials { format!("from {was} to {is}") } else { format!("to about {is}") };
        format!("{moves} {subject} by {size}, {figures}.{}", adapted.unwrap_or_default())
    }

    /// Says that none of these changes matters, as firmly as the trials allow.
    fn none_matters<'d>(&self, which: &str, base: &Case, all: impl IntoIterator<Item = &'d Difference>) -> String {
        let (subject, floor) = (self.subject_in(base), self.amount(self.floor));
        match all.into_iter().all(|difference| difference.at_most() < self.floor) {
            true => format!("No {which} moves {subject} by as much as {floor}."),
            false => format!(
                "These trials show no {which} that clearly moves {subject} by {floor}, but cannot rule one out."
            ),
        }
    }
}
