//! Findings about a game file's decisions, judged from the expert agent's play: choices that hardly matter, dominant
//! options, options that are never best, and whether either seat has an advantage.

use super::{MIN_ABSOLUTE_EFFECT, MIN_RELATIVE_EFFECT, finding};
use crate::engine::Measure;
use crate::model::{Advice, Metric, OptionUse};
use crate::report::document::Finding;
use crate::report::number::Unit;
use crate::report::pages::strategy::chart_name;
use crate::results::{Part, Results};
use crate::stats::Estimate;
use crate::text;

/// A loss below this fraction of the minimum effect size is negligible.
const NEGLIGIBLE_FRACTION: f64 = 1.0 / 6.0;
/// An option that is best at least this share of the time may be called dominant.
const NEARLY_ALWAYS: f64 = 0.9;
/// The minimum sample size: how often a choice or an option must have come up for a finding to be made about it.
const MIN_OCCURRENCES: u64 = 300;
const MAX_CHOICES: usize = 2;

/// The finding about the seats, if any, and findings about the first few choices that have a flaw.
pub fn all(results: &Results) -> Vec<Finding> {
    let choices = results.strategy.iter().flat_map(|strategy| strategy.choices.iter().enumerate());
    let about = |(index, advice): (usize, &Advice)| {
        let whose = if advice.is_opposed { "The opponent's" } else { "The choice" };
        let chart = if advice.map.is_some() { chart_name(index) } else { "ladder".to_owned() };
        Some(finding(
            &chart,
            format!("{whose} `{}`: {}", advice.choice, text::uncapitalize(&describe_flaw(results, advice)?)),
        ))
    };
    let has_endings = results.metrics.iter().any(|metric| metric.measure == Measure::Ending);
    let seats = describe_seat_advantage(results)
        .map(|sentence| finding(if has_endings { "seats" } else { "ladder" }, sentence));
    seats.into_iter().chain(choices.filter_map(about).take(MAX_CHOICES)).collect()
}

/// A sentence on a choice's flaw, if it has one: its options are as good as each other, one dominates, or some are
/// never worth taking.
pub fn describe_flaw(results: &Results, advice: &Advice) -> Option<String> {
    let (goal, is_solved) = (&results.metrics[0], results.strategy.as_ref()?.optimum.is_some());
    let figure = results.cases.first().filter(|_| advice.times >= MIN_OCCURRENCES)?.estimate(goal).estimate?;
    // Near 0% or 100% a few points are a large relative change, so the threshold shrinks.
    let min_effect = if goal.is_percent() {
        MIN_ABSOLUTE_EFFECT.min(figure.min(1.0 - figure) / 3.0)
    } else {
        MIN_RELATIVE_EFFECT * figure.abs()
    };
    let negligible_cost = |loss: &Estimate| {
        let upper_bound = loss.ci_high.filter(|upper_bound| *upper_bound < NEGLIGIBLE_FRACTION * min_effect)?;
        Some(format!(
            "costs at most {} in `{}`",
            Unit::of(goal).of_differences().amount(upper_bound.max(loss.reach()?)),
            goal.name
        ))
    };
    let share = |option: &OptionUse| option.best as f64 / advice.times as f64;
    let dominant = advice
        .options
        .iter()
        .find_map(|it| Some((it, negligible_cost(&it.cost_of_always).filter(|_| share(it) >= NEARLY_ALWAYS)?)));
    let never = advice.options.iter().filter(|option| option.best == 0 && option.offered >= MIN_OCCURRENCES);
    let never: Vec<_> = never.map(|option| format!("“{}”", option.label)).collect();
    let [is_best, never_is] = if is_solved {
        ["is best", "is never the best"]
    } else {
        ["is the expert's pick", "is never the expert's pick"]
    };
    match (negligible_cost(&advice.worth), dominant) {
        _ if advice.is_a_tie => {
            Some("It is no choice, as every option was as good as another wherever perfect play came to it.".to_owned())
        }
        (Some(cost), _) => Some(format!("It is hardly a choice, as leaving it to chance {cost}.")),
        (_, Some((option, _))) if share(option) == 1.0 => Some(format!(
            "It is no choice, as “{}” {is_best} {} that it was made.",
            option.label,
            match advice.times {
                1 => "the one time".to_owned(),
                times => format!("in all {} times", text::thousands(times)),
            }
        )),
        (_, Some((option, cost))) => Some(format!(
            "It is hardly a choice, as “{}” {is_best} {} of the time, and always taking it {cost}.",
            option.label,
            Unit::Percent.compact(share(option).min(1.0))
        )),
        _ if never.is_empty() => None,
        _ => Some(format!(
            "{} {} never worth taking: in {} of good play, {} {never_is}.",
            text::some_of(&never, 6),
            if never.len() == 1 { "seems" } else { "seem" },
            text::count(text::thousands(advice.trials), &results.subject.noun),
            if never.len() == 1 { "it" } else { "each" }
        )),
    }
}

/// Describes the outcome with the best agent on both sides. If the game has two endings, also says which seat has the
/// advantage, if the confidence interval excludes an even game.
pub fn describe_seat_advantage(results: &Results) -> Option<String> {
    let (case, goal) = (results.part(Part::Seats)?.cases.first()?, &results.metrics[0]);
    let figure = |metric: &Metric| format!("`{}` is {}", metric.name, Unit::of(metric).figure(&case.estimate(metric)));
    let endings: Vec<_> =
        results.metrics.iter().filter(|it| it.measure == Measure::Ending && goal.measure == Measure::Ending).collect();
    let figures = if endings.is_empty() { vec![figure(goal)] } else { endings.iter().map(|it| figure(it)).collect() };
    let opening = format!("With the {} on both sides, {}.", case.agent, text::some_of(&figures, 4));
    let (share, (low, high)) = (case.estimate(goal).estimate?, case.estimate(goal).interval()?);
    let seat = if (share > 0.5) == goal.is_win_rate() { "The players' seat" } else { "The opponent's seat" };
    Some(match endings.len() {
        2 if low <= 0.5 && 0.5 <= high => format!("{opening} These trials show no advantage for either seat."),
        2 => format!("{opening} {seat} has the advantage, by {} over an even game.", Unit::Points.amount(share - 0.5)),
        _ => opening,
    })
}
