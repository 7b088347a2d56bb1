//! The tables and charts for a single case: its metrics with confidence intervals, warnings about them, and the charts
//! that its game declares for its breakdowns.

use indexmap::IndexMap;

use super::spread::{self, Bins};
use crate::engine::{Histogram, Measure};
use crate::model::{Breakdown, Cell, Form, LeavesOut, Marker, Metric, REPLACED_BY, TACTICS, View};
use crate::report::chart::{Axis, BarStyle, Bars, Chart, HeatMap, Histograms, Lines, Plot, Point, Series};
use crate::report::document::{Block, Content, Table};
use crate::report::number::Unit;
use crate::results::{Case, Results};
use crate::stats::Estimate;
use crate::text;

pub const INTERVALS: &str =
    "The 95% interval is how far the luck of these dice may have moved a figure; more trials narrow it.";
pub const WHISKERS: &str = "Whiskers show 95% intervals; with many trials they are too short to see.";
pub const BAND: &str = "The band is the 95% interval; with many trials it is too thin to see.";

const SPARSE_POINTS: &str = "Points that too few trials reached are left out; breakdowns.csv has them.";

/// The table of every metric's estimate and interval, followed by any warnings and a table of medians.
pub fn metrics(results: &Results, case: &Case) -> Vec<Block> {
    let columns = [
        ("metric", Content::Name),
        ("estimate", Content::Number),
        ("95% interval", Content::Number),
        ("meaning", Content::Meaning),
    ];
    let rows = results.metrics.iter().map(|metric| {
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
    results.metrics.iter().any(Metric::is_a_count).then(|| format!("Counts are averages per {}.", results.subject.noun))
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
    let views = views.iter().filter_map(|view| of_view(results, case.counts.as_ref()?.breakdown(&view.name)?, view));
    endings(results, case).into_iter().chain(views)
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
    };
    (!endings.is_empty())
        .then(|| super::chart(results, "endings", format!("How {nouns} end"), Plot::Bars(bars)).note(WHISKERS))
}

/// Charts a breakdown in the form that the view asks for.
fn of_view(results: &Results, breakdown: &Breakdown, view: &View) -> Option<Chart> {
    let axis = Axis::new(&breakdown.unit, Unit::percent_if(breakdown.is_percent()));
    let most = if matches!(view.form, Form::Bars | Form::StackedBars) { Bars::MAX_CATEGORIES } else { usize::MAX };
    let rows: Vec<_> = breakdown.shown_rows().take(most).collect();
    let labels = || rows.iter().map(|(label, _)| text::title(label)).collect();
    let columns = || breakdown.columns.iter().enumerate();
    let has_intervals = matches!(breakdown.cells.first()?, Cell::Rate(..) | Cell::Mean(_));
    let by_column = || {
        columns()
            .map(|(column, name)| Series::of(text::title(name), rows.iter().map(|row| row.1[column].estimate())))
            .collect()
    };
    let chart = |plot| Chart { is_from_breakdown: true, ..super::chart(results, &view.name, &breakdown.title, plot) };

    Some(match &view.form {
        Form::SplitHistogram { noun, marker } => {
            let parts: Vec<_> = rows
                .iter()
                .filter_map(|(label, cells)| Some((text::title(label), &cells[0].sample()?.histogram)))
                .collect();
            chart(Plot::Histograms(stacked(&parts, &breakdown.unit, noun, marker.clone())))
        }
        Form::Curve => {
            let point = |(label, cells): &(&str, &[Cell]), column: usize| {
                Point::new(label.parse().ok()?, &cells[column].estimate())
                    .filter(|_| cells[column].has_enough_samples(&rows[0].1[column]))
            };
            let series = columns()
                .map(|(column, name)| Series::new(text::title(name), rows.iter().filter_map(|row| point(row, column))));
            let lines = Lines::new(Axis::new(&breakdown.row_title, Unit::Plain), axis, series.collect());
            let is_cut = lines.series.iter().any(|series| series.points.len() < rows.len());
            let chart = chart(Plot::Lines(lines)).note_if(has_intervals, BAND);
            chart.note_if(is_cut, SPARSE_POINTS)
        }
        Form::Spread => {
            let point = |(label, cells): &(&str, &[Cell])| {
                let histogram = &cells[0].sample().filter(|_| cells[0].has_enough_samples(&rows[0].1[0]))?.histogram;
                let at = |percent| Some(histogram.percentile(percent)? as f64 + (histogram.width() - 1) as f64 / 2.0);
                Some(Point { x: label.parse().ok()?, y: at(50)?, range: at(10).zip(at(90)) })
            };
            let series = vec![Series::new("Median", rows.iter().filter_map(point))];
            let is_cut = series[0].points.len() < rows.len();
            chart(Plot::Lines(Lines::new(Axis::new(&breakdown.row_title, Unit::Plain), axis, series)))
                .note(
                    "The line is the median. The band holds eight trials in ten, from the 10th percentile to the 90th.",
                )
                .note_if(is_cut, SPARSE_POINTS)
        }
        Form::Layers => {
            let lasting = rows.iter().take_while(|row| row.1[0].estimate().estimate > Some(0.001)).count() + 1;
            let point = |row: &(&str, &[Cell]), column: usize| {
                Point::new(row.0.parse().ok()?, &Estimate::bare(row.1[column].estimate().estimate))
            };
            let series = columns().map(|(column, name)| {
                Series::new(text::title(name), rows.iter().take(lasting).filter_map(|row| point(row, column)))
            });
            let lines = Lines::new(Axis::new(&breakdown.row_title, Unit::Plain), axis, series.collect());
            chart(Plot::Lines(Lines { span: (0.0, 1.0), layered: true, ..lines }))
                .note_if(lasting < rows.len(), SPARSE_POINTS)
        }
        Form::Bars | Form::StackedBars => {
            let style = if view.form == Form::Bars { BarStyle::Grouped } else { BarStyle::Stacked };
            let category_title = breakdown.row_title.clone();
            let bars = Bars { axis, category_title, categories: labels(), series: by_column(), style };
            let is_cut = breakdown.shown_rows().count() > most;
            chart(Plot::Bars(bars))
                .note_if(has_intervals, WHISKERS)
                .note_if(is_cut, "Only the first rows are drawn; breakdowns.csv has them all.")
        }
        Form::HeatMap => chart(Plot::HeatMap(HeatMap {
            kinds: Vec::new(),
            axis,
            row_title: breakdown.row_title.clone(),
            rows: labels(),
            column_title: breakdown.column_title.clone(),
            columns: breakdown.columns.iter().map(text::title).collect(),
            values: rows.iter().flat_map(|row| row.1).map(|cell| cell.estimate().estimate).collect(),
            span: None,
        })),
    })
}

/// Stacks named histograms in common bins, as shares of their combined total.
fn stacked(parts: &[(String, &Histogram)], unit: &str, noun: &str, marker: Option<Marker>) -> Histograms {
    let histograms = parts.iter().map(|(_, histogram)| *histogram);
    let bins = Bins::common_to(histograms.clone());
    let total = histograms.clone().flat_map(Histogram::bins).map(|(_, count)| count as f64).sum();
    // Put a bin edge at the marker, so that no bar straddles it. That needs histograms with a bin for each value.
    let edge = marker
        .as_ref()
        .filter(|_| histograms.clone().all(|histogram| histogram.width() == 1))
        .map_or(0, |marker| marker.value + 1);
    Histograms {
        x: bins.axis(unit),
        y: Axis::new(format!("Share of {noun}"), Unit::Percent),
        width: bins.drawn_width(),
        series: parts.iter().map(|(name, histogram)| Series::new(name, bins.shares(histogram, edge, total))).collect(),
        marker: marker.map(|marker| (marker.value as f64 + 0.5, marker.label)),
    }
}
