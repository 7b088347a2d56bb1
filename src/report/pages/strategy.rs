//! The page for `strategy`: the rules of thumb that were learnt for each choice in a game (a decision list), and how
//! they score against random, expert and optimal play.

use super::case::WHISKERS;
use super::findings::{describe_doubt, describe_exploit, describe_flaw, describe_seat_advantage};
use super::report::{ladder, opponent, rungs};
use crate::engine::Measure;
use crate::model::{Advice, BestOptions, Checkpoint, Goal, Metric, RuleOfThumb, Strategy};
use crate::report::chart::{Axis, BarStyle, Bars, Chart, HeatMap, Lines, Plot, Point, Series};
use crate::report::document::{Block, Content, Document, Table};
use crate::report::number::{Unit, first_digit_decimals};
use crate::results::{Case, Part, Results};
use crate::stats::Estimate;
use crate::text;

pub fn add(page: &mut Document, results: &Results) {
    page.summary("A possible exploit", describe_exploit(results).map(Block::Paragraph));
    page.summary("How to play", guide(results));
    let Some(ladder_results) = results.part(Part::Ladder) else { return };
    if results.metrics.gap().is_some() {
        page.summary("One seat against the rest", super::seats::rivalry(results));
        page.summary("How the expert learnt", training(results));
        page.detail("The seats", super::seats::by_agent(results));
        return;
    }
    let (goal, unit) = (&results.metrics[0], Unit::of(&results.metrics[0]));
    let row =
        |case: &Case| [case.agent.clone(), unit.figure(&case.estimate(goal)), unit.interval(&case.estimate(goal))];
    let columns = [("agent", Content::Name), (goal.name.as_str(), Content::Number), ("95% interval", Content::Number)];
    let table = Table::new(columns).rows(rungs(ladder_results).into_iter().map(row));
    page.summary(
        "How good the guide is",
        comparison_with_other_agents(results).map(Block::Paragraph).into_iter().chain([table.into()]),
    );
    page.summary("How the expert learnt", training(results));
    page.detail("The ladder of agents", ladder(ladder_results));
    page.summary("The seats", seats(results));
}

pub const LEARNING_CURVE: &str = "learning_curve";
pub const LEARNING_CURVE_TITLE: &str = "How well the expert played as it learnt";

/// The name of the best-option chart for the choice with this index.
pub fn chart_name(choice: usize) -> String {
    format!("best_option_{}", choice + 1)
}

/// The "How to play" section: the steady agent's rules of thumb for every choice.
pub fn guide(results: &Results) -> Vec<Block> {
    let Some(strategy) = &results.strategy else { return Vec::new() };
    let goal = &results.objective();
    let aim = if goal.goal == Some(Goal::Minimise) { "lower" } else { "raise" };
    let introduction = format!(
        "The steady agent has learnt these rules of thumb, to {aim} `{}`. For each choice, the first that fits decides.",
        goal.name
    );
    let against = match (opponent(results), &strategy.rivalry) {
        (_, Some(_)) => ", by one seat among experts",
        (Some(_), None) => ", against the expert",
        (None, None) => "",
    };
    let key = format!(
        "“Decides” is a rule's share of the times that the choice is made. Its worth is what is lost without it{against}, \
         give or take the 95% margin unless it is exact. A choice's last rule is set against picking at random, and shows a worth only where \
         that is clearly worse. Unless a rule says “if you can”, an option that is not legal turns into the nearest number, or else the first option."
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
    let (goal, noun) = (&results.objective(), &results.subject.noun);
    let name = format!("{}`{}`", if advice.is_opposed { "The opponent's " } else { "" }, advice.choice);
    if advice.times == 0 && advice.rules.iter().all(|rule| rule.share == 0.0) {
        let sample = text::count(text::thousands(advice.trials), noun);
        return vec![Block::Paragraph(format!(
            "{name} never came up with more than one option, in {sample} of the expert's."
        ))];
    }
    let times = Unit::Plain.short(advice.times as f64 / advice.trials as f64);
    let who = if strategy.rivalry.is_some() { "a table of experts" } else { "the expert" };
    let opening = format!("{name}, which {who} decides {} per {noun}.", text::count(times, "time"));
    let opening = [opening].into_iter().chain(describe_flaw(results, advice)).collect::<Vec<_>>().join(" ");
    let chart = advice.map.as_ref().map(|map| best_options(results, strategy, index, advice, map).into());
    if let [RuleOfThumb { said, wish, .. }] = &advice.rules[..]
        && wish.is_empty()
    {
        let advice = format!("{opening} The guide has no rule of its own here: {said}.");
        return [Block::Paragraph(advice)].into_iter().chain(chart).collect();
    }
    let row = |(number, rule): (usize, &RuleOfThumb)| {
        let is_shown = number < advice.rules.len() || rule.worth.ci_low > Some(0.0);
        let worth = if is_shown { worth(goal, &rule.worth) } else { String::new() };
        [text::capitalize(&rule.said), Unit::Percent.compact(rule.share), worth]
    };
    let columns = [("rule", Content::Meaning), ("decides", Content::Number), ("worth", Content::Number)];
    let table = Table::new(columns).rows((1..).zip(&advice.rules).map(row));
    let gain = advice.over_default.estimate.map(|gain| match gain {
        0.0 => " What follows does just as well as its default.".to_owned(),
        _ => format!(" What follows is worth {} over its default.", worth(goal, &advice.over_default)),
    });
    [Block::Paragraph(opening + &gain.unwrap_or_default()), table.into()].into_iter().chain(chart).collect()
}

/// Formats a rule's worth with its margin of error, such as "2.4 ± 0.3 points". An exact one has no margin.
pub fn worth(goal: &Metric, worth: &Estimate) -> String {
    let unit = Unit::of(goal).of_differences();
    let Some((mean, margin)) = worth.estimate.zip(worth.reach()) else { return "unknown".to_owned() };
    let points = if unit == Unit::Points { " points" } else { "" };
    if margin == 0.0 {
        let decimals = first_digit_decimals(mean.abs() * unit.scale() / 10.0).clamp(1, 6);
        return format!("{}{points}", unit.with_decimals(mean, decimals).replace('+', ""));
    }
    let decimals = first_digit_decimals(margin * unit.scale()).clamp(1, 6);
    let [mean, margin] = [mean, margin].map(|figure| unit.with_decimals(figure, decimals).replace('+', ""));
    format!("{mean} ± {margin}{points}")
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
    let (choice, whose) = (advice.choice.replace('_', " "), if advice.is_opposed { "The opponent's" } else { "The" });
    let (title, shows) = match (strategy.optimum, &strategy.training) {
        (Some(_), _) => {
            (format!("{whose} best option for “{choice}”"), "what does best there on the whole, under perfect play")
        }
        (None, Some(_)) => (
            format!("{whose} expert's pick for “{choice}”"),
            "which of these comes nearest to the expert's picks there",
        ),
        (None, None) => (format!("{whose} likely best option for “{choice}”"), "what seemed to do best there"),
    };
    let note = format!("Each cell shows {shows}, from its number up to the next. Play seldom comes to a blank cell.");
    chart_of_the_expert(results, &chart_name(index), &title, Plot::HeatMap(grid)).note(&note)
}

/// Its subtitle leaves out the case's own agent and trials, which it does not show.
pub fn chart_of_the_expert(results: &Results, name: &str, title: &str, plot: Plot) -> Chart {
    let subtitle = format!("{}: {}", results.subject.game_title, text::shorten(&results.subject.title, 100));
    Chart { subtitle, ..super::chart(results, name, title, plot) }
}

/// What came of the expert's training, and its learning curve. Empty if the game was solved.
pub fn training(results: &Results) -> Vec<Block> {
    let Some(training) = results.strategy.as_ref().and_then(|it| it.training.as_ref()) else { return Vec::new() };
    let (goal, decisions) = (&results.objective(), training.curve.last().map_or(0, |it| it.decisions));
    let outcome = if training.mixes {
        Some(
            "It picks partly at random, as an opponent could learn a fixed way of playing and exploit it. That goes for the rules of thumb too.",
        )
    } else {
        training
            .keeps_the_guide
            .then_some("What it learnt did no better than the rules of thumb, so it plays by those.")
    };
    let opening =
        format!("The expert learnt by playing, over about {} decisions.", text::thousands(two_digits(decisions)));
    let sentences = [Some(opening), outcome.map(str::to_owned), describe_doubt(results)];
    let lines = learning_curve(goal, &training.curve);
    let against = match (opponent(results), results.metrics.gap()) {
        (_, Some(_)) => " It has each seat in turn, and the others keep to their defaults.",
        (Some(_), None) => " The other side keeps to its defaults.",
        (None, None) => "",
    };
    let note = format!(
        "The curve starts at the defaults, and the band is the 95% interval. Fine-tuning follows its last point.{against}"
    );
    let has_points = !lines.series[0].points.is_empty();
    let chart = chart_of_the_expert(results, LEARNING_CURVE, LEARNING_CURVE_TITLE, Plot::Lines(lines)).note(&note);
    [Block::Paragraph(Vec::from_iter(sentences.into_iter().flatten()).join(" "))]
        .into_iter()
        .chain(has_points.then(|| chart.into()))
        .collect()
}

pub fn learning_curve(goal: &Metric, curve: &[Checkpoint]) -> Lines {
    let point = |Checkpoint { decisions, goal }: &Checkpoint| {
        Some(Point { x: *decisions as f64 / 1e6, y: goal.estimate?, range: goal.interval() })
    };
    Lines {
        x: Axis::new("Decisions of training, in millions", Unit::Plain),
        y: Axis::new(&goal.meaning, Unit::of(goal)),
        series: vec![Series::new("expert", curve.iter().filter_map(point))],
        span: curve.iter().find_map(|it| it.goal.estimate).map_or((0.0, 0.0), |first| (first, first)),
        layered: false,
        target: None,
    }
}

/// Rounds down to two significant digits.
fn two_digits(number: u64) -> u64 {
    let unit = 10u64.pow(number.max(1).ilog10().saturating_sub(1));
    number / unit * unit
}

/// A paragraph that compares the steady agent's score with the novice's, the expert's and perfect play.
fn comparison_with_other_agents(results: &Results) -> Option<String> {
    let (ladder_results, goal) =
        (results.part(Part::Ladder).filter(|it| it.metrics.gap().is_none())?, &results.metrics[0]);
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
        reference: None,
    };
    let chart =
        super::chart(seats, "seats", "How it ends with the expert on both sides", Plot::Bars(bars)).note(WHISKERS);
    [Block::Paragraph(sentence)].into_iter().chain((!endings.is_empty()).then(|| chart.into())).collect()
}
