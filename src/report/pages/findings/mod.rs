//! A report's findings. Each is a general test of the results, and none knows a game or a scenario.

mod levers;
mod play;

use crate::model::{Goal, Metric};
use crate::report::document::Finding;
use crate::report::number::Unit;
use crate::results::{Case, Part, Results};
use crate::stats::{Difference, Verdict};

/// The least change that is worth a sentence: in a rate, and as a share of any other figure.
const NOTABLE_POINTS: f64 = 0.03;
const NOTABLE_SHARE: f64 = 0.05;

/// At most ten, and five or more unless the run was interrupted.
pub fn of(results: &Results, base: &Case) -> Vec<Finding> {
    let metric = results.headline();
    let figure = base.estimate(metric).estimate.unwrap_or(0.0);
    let notable = if metric.is_percent() { NOTABLE_POINTS } else { NOTABLE_SHARE * figure.abs() };
    let judge = Judge { results, base, metric, figure, notable };
    let (ladder, rules) = (results.part(Part::Ladder), results.part(Part::Rules));
    let [dominant, poor] = judge.choices();
    let findings = [
        Some(judge.difficulty()),
        ladder.and_then(|ladder| judge.skill(ladder)),
        results.part(Part::Variants).and_then(|variants| judge.variants(variants)),
        dominant,
        poor,
        ladder.and_then(|ladder| judge.idle_rules(ladder)),
        judge.left_out(),
        rules.and_then(|rules| judge.biggest_number(rules, true)),
        rules.and_then(|rules| judge.biggest_number(rules, false)),
        rules.map(|rules| judge.guesses(rules)),
    ];
    findings.into_iter().flatten().collect()
}

struct Judge<'a> {
    results: &'a Results,
    base: &'a Case,
    /// The headline metric, and its figure as the scenario stands.
    metric: &'a Metric,
    figure: f64,
    notable: f64,
}

fn finding(chart: &str, text: String) -> Finding {
    Finding { text, chart: chart.to_owned() }
}

impl Judge<'_> {
    /// 1 if the players want the headline metric high, -1 if low, and `None` if nothing is known.
    fn direction(&self) -> Option<f64> {
        self.metric.goal.map(|goal| if goal == Goal::Maximise { 1.0 } else { -1.0 })
    }

    /// Who plays, at the start of a sentence about what they achieve.
    fn players(&self) -> String {
        if self.base.agent.is_empty() { "the player".to_owned() } else { format!("the {} agent", self.base.agent) }
    }

    /// The headline metric in a sentence.
    fn subject(&self) -> String {
        if self.metric.is_win_rate() { "the win rate".to_owned() } else { format!("`{}`", self.metric.name) }
    }

    fn show(&self, figure: f64) -> String {
        Unit::of(self.metric).short(figure)
    }

    fn amount(&self, difference: f64) -> String {
        Unit::of(self.metric).of_differences().amount(difference)
    }

    /// Completes "This …".
    fn effect(&self, difference: &Difference) -> String {
        let moves = if difference.verdict() == Verdict::Higher { "raises" } else { "lowers" };
        format!("{moves} {} by {}", self.subject(), self.amount(difference.size()))
    }

    fn is_notable(&self, difference: &Difference) -> bool {
        difference.is_seen() && difference.size() >= self.notable
    }
}
