//! Findings about a game file's choices and seats, from how the expert plays.

use super::{FLOOR_AS_A_SHARE, FLOOR_IN_POINTS, finding};
use crate::engine::Measure;
use crate::model::{Advice, Metric, OptionUse};
use crate::report::document::Finding;
use crate::report::number::Unit;
use crate::report::pages::strategy::chart_name;
use crate::results::{Part, Results};
use crate::stats::Estimate;
use crate::text;

/// A loss under this share of the least change that counts is next to nothing.
const SLIGHT: f64 = 1.0 / 6.0;
const NEARLY_ALWAYS: f64 = 0.9;
/// A choice or an option must have come up this often for anything to be said of it.
const FEWEST_TIMES: u64 = 300;
const MOST_CHOICES: usize = 2;

pub fn all(results: &Results) -> Vec<Finding> {
    let choices = results.strategy.iter().flat_map(|strategy| strategy.choices.iter().enumerate());
    let about = |(place, advice): (usize, &Advice)| {
        let whose = if advice.is_opposed { "The opponent's" } else { "The choice" };
        let chart = if advice.map.is_some() { chart_name(place) } else { "ladder".to_owned() };
        Some(finding(
            &chart,
            format!("{whose} `{}`: {}", advice.choice, text::uncapitalize(&of_a_choice(results, advice)?)),
        ))
    };
    let has_endings = results.metrics.iter().any(|metric| metric.measure == Measure::Ending);
    let seats = of_the_seats(results).map(|sentence| finding(if has_endings { "seats" } else { "ladder" }, sentence));
    seats.into_iter().chain(choices.filter_map(about).take(MOST_CHOICES)).collect()
}

/// If it is no real choice, or has an option that is never worth taking.
pub fn of_a_choice(results: &Results, advice: &Advice) -> Option<String> {
    let (goal, is_solved) = (&results.metrics[0], results.strategy.as_ref()?.optimum.is_some());
    let figure = results.cases.first().filter(|_| advice.times >= FEWEST_TIMES)?.estimate(goal).estimate?;
    // Near a ceiling, a small loss in points is much of what there is to lose.
    let floor = if goal.is_percent() {
        FLOOR_IN_POINTS.min(figure.min(1.0 - figure) / 3.0)
    } else {
        FLOOR_AS_A_SHARE * figure.abs()
    };
    let slight = |loss: &Estimate| {
        let most = loss.ci_high.filter(|most| *most < SLIGHT * floor)?;
        Some(format!(
            "costs at most {} in `{}`",
            Unit::of(goal).of_differences().amount(most.max(loss.reach()?)),
            goal.name
        ))
    };
    let share = |option: &OptionUse| option.best as f64 / advice.times as f64;
    let favourite = advice
        .options
        .iter()
        .find_map(|it| Some((it, slight(&it.cost_of_always).filter(|_| share(it) >= NEARLY_ALWAYS)?)));
    let never = advice.options.iter().filter(|option| option.best == 0 && option.offered >= FEWEST_TIMES);
    let never: Vec<_> = never.map(|option| format!("“{}”", option.label)).collect();
    let [is_best, never_is] = if is_solved {
        ["is best", "is never the best"]
    } else {
        ["is the expert's pick", "is never the expert's pick"]
    };
    match (slight(&advice.worth), favourite) {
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

pub fn of_the_seats(results: &Results) -> Option<String> {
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
