//! The tables and charts of a game with seats: who wins, how that depends on the agent or on a swept key, and how one
//! seat fares against the rest.

use super::case::WHISKERS;
use super::findings::describe_exploitability;
use super::report::rungs;
use crate::engine::Measure;
use crate::model::{Breakdown, Metric, Rivalry};
use crate::report::chart::{Axis, BarStyle, Bars, Chart, Plot, Reference, Series};
use crate::report::document::{Block, Content, Table};
use crate::report::number::Unit;
use crate::results::{Case, Part, Results};
use crate::stats::Estimate;
use crate::text;

pub const WINS: &str = "wins_by_seat";
pub const BY_AGENT: &str = "seats_by_agent";
pub const RIVALRY: &str = "one_seat";
/// How the name of each table of wins by a field begins.
const GROUPED: &str = "win_by_";
/// The most cases of a sweep that are listed, and that are drawn.
const MOST_CASES: (usize, usize) = (60, 8);

/// Each seat's share of the wins, in any case of these results.
pub fn shares(results: &Results) -> Vec<&Metric> {
    results.listed_metrics().filter(|metric| metric.measure == Measure::Share).collect()
}

/// Whether a table has the wins by a field of the seats, such as their faction.
pub fn groups_the_wins(case: &Case, table: &Breakdown) -> bool {
    case.metrics.contains_key("win.1") && table.name.starts_with(GROUPED) && table.is_percent()
}

fn bars(results: &Results, series: Vec<Series>) -> Plot {
    Plot::Bars(Bars {
        axis: Axis::new("Share of the wins", Unit::Percent),
        category_title: String::new(),
        categories: (1..=shares(results).len()).map(|seat| format!("Seat {seat}")).collect(),
        series,
        style: BarStyle::Grouped,
        reference: None,
    })
}

fn series(results: &Results, name: &str, case: &Case) -> Series {
    Series::of(name, shares(results).into_iter().map(|share| case.estimate(share)))
}

/// Draws a line at the fair share across a bar chart of wins, and says so in a note.
pub fn mark_the_fair_share(mut chart: Chart, results: &Results, case: &Case) -> Chart {
    let (Plot::Bars(bars), Some(fair)) = (&mut chart.plot, fair_share(results, case)) else { return chart };
    bars.reference = Some(Reference::line(fair));
    chart.note(&format!("The grey line marks a fair share, {}.", Unit::Percent.short(fair)))
}

/// `None` in a game without seats.
fn fair_share(results: &Results, case: &Case) -> Option<f64> {
    let seats = shares(results).into_iter().filter(|share| case.has(share)).count();
    (seats > 0).then(|| 1.0 / seats as f64)
}

/// `None` in a game without seats.
pub fn wins(results: &Results, case: &Case) -> Option<Chart> {
    fair_share(results, case)?;
    let chart = super::chart(results, WINS, "Wins by seat", bars(results, vec![series(results, "share", case)]));
    Some(mark_the_fair_share(chart.note(WHISKERS), results, case))
}

/// A table with a row for each of these named cases, and a column for each seat.
fn table(results: &Results, title: &str, cases: &[(&str, &Case)]) -> Option<[Block; 2]> {
    let (gap, shares) = (&results.metrics[results.metrics.gap()?], shares(results));
    let numbers = (1..=shares.len()).map(|seat| format!("seat {seat}")).chain(["fair".to_owned(), gap.name.clone()]);
    let columns = [(title.to_owned(), Content::Name)].into_iter().chain(numbers.map(|it| (it, Content::Number)));
    let show = |figure: Option<f64>| figure.map_or_else(String::new, |it| Unit::Percent.with_decimals(it, 1));
    let row = |&(name, case): &(&str, &Case)| {
        let last = [fair_share(results, case), case.estimate(gap).estimate];
        let figures = shares.iter().map(|it| case.estimate(it).estimate).chain(last);
        Vec::from_iter([name.to_owned()].into_iter().chain(figures.map(show)))
    };
    let margins = cases.iter().flat_map(|(_, case)| shares.iter().filter_map(|share| case.estimate(share).reach()));
    let widest = Unit::Points.amount(margins.fold(0.0, f64::max));
    let note = format!("The widest 95% interval of a seat's share reaches {widest} either side.");
    Some([Table::new(columns).rows(cases.iter().map(row)).into(), Block::Aside(note)])
}

/// The wins by seat with each agent in every seat.
pub fn by_agent(results: &Results) -> Vec<Block> {
    let Some(ladder) = results.part(Part::Ladder) else { return Vec::new() };
    let cases = Vec::from_iter(rungs(ladder).into_iter().map(|case| (case.agent.as_str(), case)));
    let plot = bars(ladder, cases.iter().map(|(name, case)| series(ladder, name, case)).collect());
    let chart = super::chart(ladder, BY_AGENT, "Wins by seat, with each agent in every seat", plot).note(WHISKERS);
    let chart = mark_the_fair_share(chart, ladder, &ladder.cases[0]);
    table(ladder, "agent", &cases).map_or_else(Vec::new, |table| table.into_iter().chain([chart.into()]).collect())
}

/// The wins by seat in each case of a sweep.
pub fn by_case(results: &Results, cases: &[&Case]) -> Vec<Block> {
    let cases = Vec::from_iter(cases.iter().map(|case| (case.name.as_str(), *case)));
    let Some(table) = table(results, "case", &cases).filter(|_| cases.len() <= MOST_CASES.0) else { return Vec::new() };
    let plot = bars(results, cases.iter().map(|(name, case)| series(results, name, case)).collect());
    let chart = super::chart(results, WINS, "Wins by seat", plot).note(WHISKERS);
    let chart = (cases.len() <= MOST_CASES.1).then(|| chart.into());
    table.into_iter().chain(groups(results, &cases).map(Block::from)).chain(chart).collect()
}

/// A table of the wins by faction or the like, with a column for each of these cases. `None` if they are too many.
fn groups(results: &Results, cases: &[(&str, &Case)]) -> Option<Table> {
    let groups = Vec::from_iter(results.metrics.iter().filter(|it| it.is_grouped() && it.name.starts_with(GROUPED)));
    let settings = |case: &Case| Vec::from_iter(case.settings.values().cloned()).join(", ");
    let title = Vec::from_iter(results.varied.iter().map(|axis| axis.key.as_str())).join(", ");
    let columns = [(title, Content::Name)].into_iter().chain(cases.iter().map(|it| (settings(it.1), Content::Number)));
    let row = |group: &&Metric| {
        let figures = cases.iter().map(|(_, case)| case.estimate(group).estimate);
        let shown = figures.map(|it| it.map_or_else(String::new, |it| Unit::Percent.with_decimals(it, 1)));
        Vec::from_iter([group.name.clone()].into_iter().chain(shown))
    };
    (!groups.is_empty() && cases.len() <= MOST_CASES.1).then(|| Table::new(columns).rows(groups.iter().map(row)))
}

/// What one seat gets by playing differently from all the others.
pub fn rivalry(results: &Results) -> Vec<Block> {
    let Some(Rivalry { among_experts, among_fixed, .. }) = results.strategy.as_ref().and_then(|it| it.rivalry.as_ref())
    else {
        return Vec::new();
    };
    let (goal, unit) = (results.objective(), Unit::of(&results.objective()));
    let of_experts =
        ["novice", "fixed", "steady", "expert"].into_iter().zip(among_experts).map(|it| (it.0, "expert", it.1));
    let of_fixed = ["fixed", "expert"].into_iter().zip(among_fixed).map(|it| (it.0, "fixed", it.1));
    let rows: Vec<(&str, &str, &Estimate)> = of_fixed.chain(of_experts).collect();
    let columns = [
        ("one seat", Content::Name),
        ("the others", Content::Name),
        (goal.name.as_str(), Content::Number),
        ("95% interval", Content::Number),
    ];
    let row = |&(own, others, figure): &(&str, &str, &Estimate)| {
        [own.to_owned(), others.to_owned(), unit.figure(figure), unit.interval(figure)]
    };
    let plot = Plot::Bars(Bars {
        axis: Axis::new(&goal.meaning, unit),
        category_title: String::new(),
        categories: rows.iter().map(|(own, others, _)| format!("{} among {others} agents", text::title(own))).collect(),
        series: vec![Series::of(&goal.name, rows.iter().map(|it| *it.2))],
        style: BarStyle::Grouped,
        reference: None,
    });
    let chart =
        super::strategy::chart_of_the_expert(results, RIVALRY, "One seat against the rest", plot).note(WHISKERS);
    let introduction = "One seat has an agent of its own here. It is each seat in turn, so no seat's advantage counts.";
    [Block::Paragraph(introduction.into()), Table::new(columns).rows(rows.iter().map(row)).into()]
        .into_iter()
        .chain(describe_exploitability(results).map(Block::Paragraph))
        .chain([chart.into()])
        .collect()
}
