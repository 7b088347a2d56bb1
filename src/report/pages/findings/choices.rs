//! Findings about a game file's decisions, judged from the expert agent's play: choices that hardly matter, dominant
//! options, unused options, exploits, and whether either seat has an advantage.

use super::{MIN_ABSOLUTE_EFFECT, MIN_RELATIVE_EFFECT, finding};
use crate::engine::Measure;
use crate::model::{Advice, Exploit, Forced, Metric, OptionUse};
use crate::report::document::Finding;
use crate::report::number::Unit;
use crate::report::pages::strategy::{LEARNING_CURVE, chart_name, worth};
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

/// Any findings about the seats and about the expert's training, and findings about the first few choices that have a flaw.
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
    let doubt = describe_doubt(results).map(|sentence| finding(LEARNING_CURVE, sentence));
    seats.into_iter().chain(doubt).chain(choices.filter_map(about).take(MAX_CHOICES)).collect()
}

/// A sentence on a choice's flaw, if it has one: its options are as good as each other, one dominates, or some are
/// unused. Unless the game is solved, it says what the expert found, and not what is so.
pub fn describe_flaw(results: &Results, advice: &Advice) -> Option<String> {
    let (goal, is_solved) = (&results.objective(), results.strategy.as_ref()?.optimum.is_some());
    let figure =
        results.cases.first().filter(|_| advice.times >= MIN_OCCURRENCES)?.estimate(&results.metrics[0]).estimate?;
    if let Some(sentence) = advice.options.iter().find_map(|option| describe_neglect(goal, option)) {
        return Some(sentence);
    }
    // Near 0% or 100% a few points are a large relative change, so the threshold shrinks. An expert that always wins
    // would otherwise make every other choice seem idle.
    let min_effect = if goal.is_percent() {
        let curve = results.strategy.iter().flat_map(|it| &it.training).flat_map(|it| it.curve.last());
        let rates = [figure].into_iter().chain(curve.filter_map(|it| it.goal.estimate));
        rates.map(|rate| rate.min(1.0 - rate) / 3.0).fold(MIN_ABSOLUTE_EFFECT, f64::min)
    } else {
        MIN_RELATIVE_EFFECT * figure.abs()
    };
    let negligible_cost = |loss: &Estimate| {
        let upper_bound = loss.ci_high.filter(|upper_bound| *upper_bound < NEGLIGIBLE_FRACTION * min_effect)?;
        let amount = Unit::of(goal).of_differences().amount(upper_bound.max(loss.reach()?));
        Some(format!("costs at most {amount} in `{}`", goal.name))
    };
    let share = |option: &OptionUse| option.best as f64 / advice.times as f64;
    let dominant = advice
        .options
        .iter()
        .find_map(|it| Some((it, negligible_cost(&it.cost_of_always).filter(|_| share(it) >= NEARLY_ALWAYS)?)));
    let unused = Vec::from_iter(advice.options.iter().filter(|it| it.best == 0 && it.offered >= MIN_OCCURRENCES));
    let sample = text::count(text::thousands(advice.trials), &results.subject.noun);
    let quoted =
        |options: &[&OptionUse]| text::some_of(&Vec::from_iter(options.iter().map(|it| format!("“{}”", it.label))), 6);
    let forcing = |options: &[&OptionUse]| match !options.is_empty() && options.iter().all(|it| it.forced.is_some()) {
        true => format!(" Forcing {}, always or in simple conditions, showed no gain either.", quoted(options)),
        false => String::new(),
    };
    Some(match (negligible_cost(&advice.worth), dominant) {
        _ if advice.is_a_tie => {
            "It is no choice, as every option was as good as another wherever perfect play came to it.".to_owned()
        }
        (Some(cost), _) if is_solved => format!("It is hardly a choice, as leaving it to chance {cost}."),
        (Some(cost), _) => {
            let tried = forcing(&Vec::from_iter(&advice.options));
            format!("The expert found next to nothing to gain by it: leaving it to chance {cost}.{tried}")
        }
        (_, Some((option, _))) if is_solved && share(option) == 1.0 => {
            format!(
                "It is no choice, as “{}” is best in all {} times that it was made.",
                option.label,
                text::thousands(advice.times)
            )
        }
        (_, Some((option, cost))) => {
            let (label, often) = (&option.label, Unit::Percent.compact(share(option).min(1.0)));
            let others = Vec::from_iter(advice.options.iter().filter(|it| it.label != *label));
            match is_solved {
                true => format!(
                    "It is hardly a choice, as “{label}” is best {often} of the time, and always taking it {cost}."
                ),
                false => format!(
                    "The expert takes “{label}” {often} of the time, and always taking “{label}” {cost}.{}",
                    forcing(&others)
                ),
            }
        }
        _ if unused.is_empty() => return None,
        _ if is_solved => format!("Perfect play had no use for {} in {sample}.", quoted(&unused)),
        _ => format!("The expert found no use for {} in {sample}.{}", quoted(&unused), forcing(&unused)),
    })
}

/// A sentence on an option that the expert neglects, if forcing it has shown a use for it.
fn describe_neglect(goal: &Metric, option: &OptionUse) -> Option<String> {
    let Forced { rule, is_over_the_defaults, gain } = option.forced.as_ref()?;
    let (rule, gain) = (rule.as_ref()?, worth(goal, gain));
    let who = if *is_over_the_defaults { "players who otherwise keep to the defaults" } else { "the expert itself" };
    Some(format!(
        "The expert makes little use of “{}”, but it has a use. This tactic is worth {gain} in `{}` to {who}: {rule}.",
        option.label, goal.name
    ))
}

/// A few sentences on a short plan that gives most of the expert's gain: what to do, and what it is worth.
pub fn describe_exploit(results: &Results) -> Option<String> {
    let Exploit { rules, goal, baseline, expert, has_defaults } = results.strategy.as_ref()?.exploit.as_ref()?;
    let (metric, unit) = (&results.metrics[0], Unit::of(&results.metrics[0]));
    let does = if metric.is_win_rate() && goal.estimate? >= 0.99 {
        "wins nearly always"
    } else if *has_defaults {
        "gives most of what the expert gains over the defaults"
    } else {
        "gives nearly all of what the expert gains over choosing at random"
    };
    let steps = Vec::from_iter(rules.iter().map(|(choice, rule)| format!("for `{choice}`, {rule}")));
    let (elsewhere, without) = match has_defaults {
        true => (" and the defaults for all else", "with the defaults alone"),
        false => ("", "with choices made at random"),
    };
    let against =
        if results.strategy.as_ref()?.choices.iter().any(|it| it.is_opposed) { " against the expert" } else { "" };
    Some(format!(
        "One short plan {does}, and may be an exploit: {}. With that{elsewhere}, `{}` is {}{against}. It is {} {without}, and {} with the expert.",
        steps.join("; "),
        metric.name,
        unit.figure(goal),
        unit.short(baseline.estimate?),
        unit.short(expert.estimate?)
    ))
}

/// A warning that the expert may be well short of the best play, if its training suggests so.
pub fn describe_doubt(results: &Results) -> Option<String> {
    let training = results.strategy.as_ref()?.training.as_ref()?;
    let doubt = if training.keeps_the_defaults {
        "The expert found nothing better than the defaults, and plays them. That does not show that there is nothing better"
    } else if training.was_still_rising {
        "The expert was still improving in the second half of its training, so the best play may do better than it does"
    } else {
        return None;
    };
    Some(if training.can_be_longer {
        format!("{doubt}: `--set run.effort=long` trains it for longer.")
    } else {
        format!("{doubt}.")
    })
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
