//! The page for `strategy`: the rules of thumb that were learnt for each choice in a game (a decision list), and how
//! they score against random, expert and optimal play.

use super::case::WHISKERS;
use super::findings::{describe_flaw, describe_seat_advantage};
use super::report::{ladder, opponent, rungs};
use crate::engine::Measure;
use crate::model::{Advice, BestOptions, Goal, Metric, RuleOfThumb, Strategy};
use crate::report::chart::{Axis, BarStyle, Bars, Chart, HeatMap, Plot, Series};
use crate::report::document::{Block, Content, Document, Table};
use crate::report::number::Unit;
use crate::results::{Case, Part, Results};
use crate::stats::Estimate;
use crate::text;

pub fn add(page: &mut Document, results: &Results) {
    page.summary("How to play", guide(results));
    let Some(ladder_results) = results.part(Part::Ladder) else { return };
    let (goal, unit) = (&results.metrics[0], Unit::of(&results.metrics[0]));
    let row =
        |case: &Case| [case.agent.clone(), unit.figure(&case.estimate(goal)), unit.interval(&case.estimate(goal))];
    let columns = [("agent", Content::Name), (goal.name.as_str(), Content::Number), ("95% interval", Content::Number)];
    let table = Table::new(columns).rows(rungs(ladder_results).into_iter().map(row));
    page.summary(
        "How good the guide is",
        comparison_with_other_agents(results).map(Block::Paragraph).into_iter().chain([table.into()]),
    );
    page.detail("The ladder of agents", ladder(ladder_results));
    page.summary("The seats", seats(results));
}

/// The name of the best-option chart for the choice with this index.
pub fn chart_name(choice: usize) -> String {
    format!("best_option_{}", choice + 1)
}

/// The "How to play" section: the steady agent's rules of thumb for every choice.
pub fn guide(results: &Results) -> Vec<Block> {
    let Some(strategy) = &results.strategy else { return Vec::new() };
    let goal = &results.metrics[0];
    let aim = if goal.goal == Some(Goal::Minimise) { "lower" } else { "raise" };
    let introduction = format!(
        "The steady agent has learnt these rules of thumb, to {aim} `{}`. For each choice, the first that fits decides.",
        goal.name
    );
    let against = if opponent(results).is_some() { ", against the expert" } else { "" };
    let key = format!(
        "“Decides” is a rule's share of the times that the choice is made. Its worth is what is lost without it{against}, \
         give or take the 95% margin. A choice's last rule is set against picking at random. Unless a rule says “if you \
         can”, an option that is not legal turns into the nearest number, or else the first option."
    );
    let choices =
        strategy.choices.iter().enumerate().flat_map(|(index, advice)| choice(results, strategy, index, advice));
    let comparison_with_other_agents =
        comparison_with_other_agents(results).filter(|_| results.guided_scenario.is_none()).map(Block::Paragraph);
    [Block::Paragraph(introduction)]
        .into_iter()
        .chain(choices)
        .chain([Block::Aside(key)])
        .chain(comparison_with_other_agents)
        .collect()
}

/// The guide to one choice: how often it arises, its rules of thumb, and its chart if it has one.
fn choice(results: &Results, strategy: &Strategy, index: usize, advice: &Advice) -> Vec<Block> {
    let (goal, noun) = (&results.metrics[0], &results.subject.noun);
    let name = format!("{}`{}`", if advice.is_opposed { "The opponent's " } else { "" }, advice.choice);
    if advice.times == 0 && advice.rules.iter().all(|rule| rule.share == 0.0) {
        let sample = text::count(text::thousands(advice.trials), noun);
        return vec![Block::Paragraph(format!(
            "{name} never came up with more than one option, in {sample} of the expert's."
        ))];
    }
    let times = Unit::Plain.short(advice.times as f64 / advice.trials as f64);
    let opening = format!("{name}, which the expert decides {} per {noun}.", text::count(times, "time"));
    let opening = [opening].into_iter().chain(describe_flaw(results, advice)).collect::<Vec<_>>().join(" ");
    let row = |rule: &RuleOfThumb| {
        [text::capitalize(&rule.said), Unit::Percent.compact(rule.share), worth(goal, &rule.worth)]
    };
    let columns = [("rule", Content::Meaning), ("decides", Content::Number), ("worth", Content::Number)];
    let table = Table::new(columns).rows(advice.rules.iter().map(row));
    let chart = advice.map.as_ref().map(|map| best_options(results, strategy, index, advice, map).into());
    [Block::Paragraph(opening), table.into()].into_iter().chain(chart).collect()
}

/// Formats a rule's worth with its margin of error, such as "2.4 ± 0.3 points".
fn worth(goal: &Metric, worth: &Estimate) -> String {
    let unit = Unit::of(goal).of_differences();
    let Some((mean, margin)) = worth.estimate.zip(worth.reach()) else { return "unknown".to_owned() };
    let decimals = crate::report::number::first_digit_decimals(margin * unit.scale()).clamp(1, 6);
    let [mean, margin] = [mean, margin].map(|figure| unit.with_decimals(figure, decimals).replace('+', ""));
    format!("{mean} ± {margin}{}", if unit == Unit::Points { " points" } else { "" })
}

/// A policy map: a categorical heat map of the best option over two features of the game state.
fn best_options(results: &Results, strategy: &Strategy, index: usize, advice: &Advice, map: &BestOptions) -> Chart {
    let BestOptions { row_title, rows, column_title, columns, options, cells } = map.clone();
    let values = cells.into_iter().map(|cell| cell.map(|option| option as f64)).collect();
    let kinds = options.iter().map(|option| text::capitalize(option)).collect();
    let grid = HeatMap {
        axis: Axis::new("Option", Unit::Plain),
        row_title,
        rows,
        column_title,
        columns,
        values,
        span: None,
        kinds,
    };
    let whose = if advice.is_opposed { "The opponent's" } else { "The" };
    let title = format!("{whose} best option for “{}”", advice.choice.replace('_', " "));
    let basis = if strategy.optimum.is_some() { "under perfect play" } else { "as far as could be learnt from play" };
    let note = format!(
        "Each cell shows what does best there on the whole, {basis}, from its number up to the next. Play seldom comes to a blank cell."
    );
    let chart = super::chart(results, &chart_name(index), title, Plot::HeatMap(grid)).note(&note);
    Chart {
        subtitle: format!("{}: {}", results.subject.game_title, text::shorten(&results.subject.title, 100)),
        ..chart
    }
}

/// A paragraph that compares the steady agent's score with the novice's, the expert's and perfect play.
fn comparison_with_other_agents(results: &Results) -> Option<String> {
    let (ladder_results, goal) = (results.part(Part::Ladder)?, &results.metrics[0]);
    let figure = |agent: &str| {
        let estimate = ladder_results.cases.iter().find(|case| case.agent == agent)?.estimate(goal);
        estimate.estimate.zip(estimate.reach())
    };
    let (unit, sign) = (Unit::of(goal), if goal.goal == Some(Goal::Minimise) { -1.0 } else { 1.0 });
    let (steady, margin) = figure("steady")?;
    // If the steady agent is the baseline, the others played the same trials (common random numbers), so the margin of
    // the paired difference applies. Otherwise the two margins are added in quadrature.
    let paired_margin = |agent: &str| {
        let rung = ladder_results
            .cases
            .iter()
            .find(|case| case.agent == agent)
            .filter(|_| ladder_results.cases[0].agent == "steady")?;
        ladder_results.comparisons.iter().find(|it| it.case == rung.name)?.metrics.get(&goal.name)?.estimate.reach()
    };
    let from = |agent: &str, called: &str| {
        let (theirs, their_margin) = figure(agent)?;
        let (behind, amount) = (sign * (theirs - steady), unit.of_differences().amount(theirs - steady));
        Some(match behind.abs() <= paired_margin(agent).unwrap_or(margin.hypot(their_margin)) {
            true => format!("too close to {called} ({}) for these trials to tell", unit.short(theirs)),
            false => format!(
                "{amount} {} {called} ({})",
                if behind > 0.0 { "worse than" } else { "better than" },
                unit.short(theirs)
            ),
        })
    };
    let rivals = match (figure("optimal"), figure("expert")) {
        (Some(best), Some(expert)) if best == expert => vec![("optimal", "the expert's perfect play")],
        _ => vec![("expert", "the expert"), ("optimal", "perfect play")],
    };
    let rivals = [("novice", "choosing at random")].into_iter().chain(rivals);
    let rivals: Vec<_> = rivals.filter_map(|(agent, called)| from(agent, called)).collect();
    let against = opponent(results).map_or_else(String::new, |agent| format!(", against the {agent} opponent"));
    let optimum = match results.strategy.as_ref()?.optimum {
        Some(optimum) => {
            let sides = if opponent(results).is_some() { " on both sides" } else { "" };
            format!("Perfect play{sides} comes to exactly {}.", unit.with_decimals(optimum, 4))
        }
        None => "The game is too large to solve quickly, or has hidden variables, so perfect play is not known.".into(),
    };
    Some(format!(
        "With these rules of thumb{against}, `{}` is {}. That is {}. {optimum}",
        goal.name,
        unit.short(steady),
        rivals.join("; ")
    ))
}

/// Whether either side of an opposed game has an advantage: a sentence, and a chart of the endings in expert self-play.
pub fn seats(results: &Results) -> Vec<Block> {
    let Some((seats, sentence)) = results.part(Part::Seats).zip(describe_seat_advantage(results)) else {
        return Vec::new();
    };
    let endings: Vec<_> = results.metrics.iter().filter(|metric| metric.measure == Measure::Ending).collect();
    let bars = Bars {
        axis: Axis::new(format!("Share of {}", text::plural(&results.subject.noun)), Unit::Percent),
        category_title: "Ending".into(),
        categories: endings.iter().map(|ending| ending.meaning.clone()).collect(),
        series: vec![Series::of("share", endings.iter().map(|ending| seats.cases[0].estimate(ending)))],
        style: BarStyle::Grouped,
    };
    let chart =
        super::chart(seats, "seats", "How it ends with the expert on both sides", Plot::Bars(bars)).note(WHISKERS);
    [Block::Paragraph(sentence)].into_iter().chain((!endings.is_empty()).then(|| chart.into())).collect()
}
