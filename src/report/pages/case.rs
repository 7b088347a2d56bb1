//! The tables and charts for a single case: its metrics with confidence intervals, warnings about them, and its charts.

use indexmap::IndexMap;

use super::{breakdowns, seats, spread};
use crate::engine::Measure;
use crate::model::{Cell, LeavesOut, Metric, REPLACED_BY, TACTICS, View};
use crate::report::chart::{Axis, BarStyle, Bars, Chart, Plot, Series};
use crate::report::document::{Block, Content, Table};
use crate::report::number::Unit;
use crate::results::{Case, Results};
use crate::text;

pub const INTERVALS: &str =
    "The 95% interval is how far the luck of these dice may have moved a figure; more trials narrow it.";
pub const WHISKERS: &str = "Whiskers show 95% intervals; with many trials they are too short to see.";
pub const BAND: &str = "The band is the 95% interval; with many trials it is too thin to see.";

/// The table of every metric's estimate and interval, followed by any warnings and a table of medians.
pub fn metrics(results: &Results, case: &Case) -> Vec<Block> {
    let columns = [
        ("metric", Content::Name),
        ("estimate", Content::Number),
        ("95% interval", Content::Number),
        ("meaning", Content::Meaning),
    ];
    let rows = results.listed_metrics().map(|metric| {
        let (unit, estimate) = (Unit::of(metric), case.estimate(metric));
        [metric.name.clone(), unit.figure(&estimate), unit.interval(&estimate), metric.meaning.clone()]
    });
    let aside = about_counts(results).map_or_else(|| INTERVALS.to_owned(), |counts| format!("{counts} {INTERVALS}"));
    let exclusions = results.metrics.iter().filter_map(|metric| excluded_trials_warning(results, metric, &[case]));
    [Table::new(columns).rows(rows).into(), Block::Aside(aside)]
        .into_iter()
        .chain(exclusions)
        .chain(spread::table(results, case))
        .collect()
}

/// A note that counts are averages per trial, if any metric is a count.
pub fn about_counts(results: &Results) -> Option<String> {
    results
        .listed_metrics()
        .any(Metric::is_a_count)
        .then(|| format!("Counts are averages per {}.", results.subject.noun))
}

/// Warns if a metric excludes trials because they divide by zero, or if few trials met its condition. The warning is
/// about the case with the smallest remaining sample.
pub fn excluded_trials_warning(results: &Results, metric: &Metric, cases: &[&Case]) -> Option<Block> {
    const SMALL_SAMPLE: u64 = 100;
    let met = cases.iter().filter_map(|case| {
        Some((
            case.measured_in.get(&metric.name).copied().or_else(|| Some(results.sample(case, metric)?.count))?,
            *case,
        ))
    });
    let (count, case) = met.filter(|(count, case)| *count < case.trials).min_by_key(|(count, _)| *count)?;
    let (name, place) = (&metric.name, if cases.len() > 1 { format!(" in {}", case.name) } else { String::new() });
    let [some, all] = [text::thousands(case.trials - count), text::count(text::thousands(case.trials), "trial")];
    let leaves_out = |which: &str| {
        let rest = match count {
            0 => ", so it has no figure",
            1..SMALL_SAMPLE => ", so its figures are rough",
            _ => "",
        };
        format!("`{name}` leaves out {some} of the {all}{place}, {which}{rest}.")
    };
    Some(Block::Warning(match (metric.leaves_out, count) {
        (LeavesOut::DivisionsByZero, _) => leaves_out("in which it divides by zero"),
        (LeavesOut::Both, _) => leaves_out("in which its condition is not met or it divides by zero"),
        (LeavesOut::Unmet, SMALL_SAMPLE..) => return None,
        (LeavesOut::Unmet, 0) => format!("No trial{place} met the condition of `{name}`, so it has no figure."),
        (LeavesOut::Unmet, _) => format!(
            "Only {}{place} met the condition of `{name}`, so its figures are rough.",
            text::count(count, "trial")
        ),
    }))
}

/// A warning for each default, key or tactic that asked for an illegal option, with its highest rate in any case.
pub fn fallbacks(results: &Results) -> Vec<Block> {
    let mut most = IndexMap::<&str, (f64, &Case)>::new();
    for case in &results.cases {
        for (preference, &times) in &case.illegal_wishes {
            let known = most.entry(preference).or_insert((times, case));
            *known = if times > known.0 { (times, case) } else { *known };
        }
    }
    let warning = |(preference, (times, case)): (&str, (f64, &Case))| {
        let (who, instead) = preference.split_once(REPLACED_BY).unwrap_or((preference, "another"));
        let place = if results.cases.len() > 1 { format!(" in {}", case.name) } else { String::new() };
        let times = text::count(Unit::Plain.short(times), "time");
        Block::Warning(format!(
            "{} asks for an option that is not legal {times} per {}{place}, and {instead} is played instead.",
            text::capitalize(who),
            results.subject.noun
        ))
    };
    most.into_iter().map(warning).collect()
}

/// A table of how often each of the designer's tactics fired, which exposes any that never do.
pub fn tactics(case: &Case) -> Option<Table> {
    let breakdown = case.counts.as_ref()?.breakdown(TACTICS)?;
    let times = |cell: &Cell| {
        cell.estimate()
            .estimate
            .filter(|_| cell.count() > 0)
            .map_or_else(|| "never".to_owned(), |times| Unit::Plain.short(times))
    };
    let table = Table::new([("tactic".to_owned(), Content::Prose), (breakdown.unit.to_lowercase(), Content::Number)]);
    Some(table.rows(breakdown.shown_rows().map(|(rule, cells)| [rule.to_owned(), times(&cells[0])])))
}

/// The distributions of the metrics that the user named, and then the game's own charts.
pub fn charts(results: &Results, case: &Case, views: &[View]) -> Vec<Block> {
    spread::named_metric_charts(results, &[case])
        .into_iter()
        .chain(game_charts(results, case, views).map(Block::from))
        .collect()
}

/// The game's own charts: how trials end, and a chart for each view of a breakdown.
pub fn game_charts(results: &Results, case: &Case, views: &[View]) -> impl Iterator<Item = Chart> {
    let views = views.iter().filter_map(|view| {
        let table = case.counts.as_ref()?.breakdown(&view.name)?;
        let chart = breakdowns::chart(results, table, view)?;
        Some(if seats::groups_the_wins(case, table) { seats::mark_the_fair_share(chart, results, case) } else { chart })
    });
    seats::wins(results, case).into_iter().chain(endings(results, case)).chain(views)
}

fn endings(results: &Results, case: &Case) -> Option<Chart> {
    let endings: Vec<_> = results.metrics.iter().filter(|metric| metric.measure == Measure::Ending).collect();
    let nouns = text::plural(&results.subject.noun);
    let bars = Bars {
        axis: Axis::new(format!("Share of {nouns}"), Unit::Percent),
        category_title: String::new(),
        categories: endings.iter().map(|metric| metric.meaning.clone()).collect(),
        series: vec![Series::of("share", endings.iter().map(|metric| case.estimate(metric)))],
        style: BarStyle::Grouped,
        reference: None,
    };
    (!endings.is_empty())
        .then(|| super::chart(results, "endings", format!("How {nouns} end"), Plot::Bars(bars)).note(WHISKERS))
}
