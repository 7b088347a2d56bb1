//! A case's breakdowns: the chart that its game declares for each, and a table of a game file's figures by group.

use super::case::{BAND, WHISKERS};
use super::spread::Bins;
use crate::engine::Histogram;
use crate::model::{Breakdown, Cell, Form, Marker, View};
use crate::report::chart::{Axis, BarStyle, Bars, Chart, HeatMap, Histograms, Lines, Plot, Point, Series};
use crate::report::document::{Block, Content, Table};
use crate::report::number::Unit;
use crate::results::{Case, Results};
use crate::stats::Estimate;
use crate::text;

const SPARSE_POINTS: &str = "Points that too few trials reached are left out; breakdowns.csv has them.";
/// The most rows in the table of figures by group, and the most rows and columns in a heat map.
const MAX_GROUPS: usize = 40;

/// The figures of as many whole tracks as there is room for, in the order written.
pub fn groups(case: &Case) -> Vec<Block> {
    let (mut rows, mut left_out) = (Vec::new(), Vec::new());
    for table in case.counts.iter().flat_map(|counts| &counts.breakdowns).filter(|it| it.grouping.is_some()) {
        if super::seats::groups_the_wins(case, table)
            && table.groups().all(|(name, _)| case.metrics.contains_key(&name))
        {
            continue;
        }
        let (unit, count) = (Unit::percent_if(table.is_percent()), table.groups().count());
        let row = |(place, (name, cell)): (usize, (String, &Cell))| {
            let (estimate, meaning) = (cell.estimate(), if place == 0 { table.title.clone() } else { String::new() });
            [name, unit.figure(&estimate), unit.interval(&estimate), text::thousands(cell.count()), meaning]
        };
        if rows.len() + count <= MAX_GROUPS {
            rows.extend(table.groups().enumerate().map(row));
        } else {
            left_out.push(format!("`{}`", table.name));
        }
    }
    let numbers = ["estimate", "95% interval", "observations"].map(|title| (title, Content::Number));
    let table =
        Table::new([("figure", Content::Name)].into_iter().chain(numbers).chain([("meaning", Content::Meaning)]));
    let rest = (!left_out.is_empty()).then(|| format!("breakdowns.csv also has {}.", text::some_of(&left_out, 12)));
    (!rows.is_empty()).then(|| table.rows(rows).into()).into_iter().chain(rest.map(Block::Aside)).collect()
}

/// The line on a histogram: the game's own, or that of a track's `against` if it always had one value.
pub fn marker(breakdown: &Breakdown, declared: Option<&Marker>) -> Option<Marker> {
    let line = breakdown.grouping.as_ref().and_then(|it| it.line.as_ref()).filter(|(it, highest)| it.value == *highest);
    declared
        .cloned()
        .or(line.map(|(Marker { value, label }, _)| Marker { value: *value, label: format!("{label}: {value}") }))
}

/// Charts a breakdown in the form that the view asks for.
pub fn chart(results: &Results, breakdown: &Breakdown, view: &View) -> Option<Chart> {
    let axis = Axis::new(&breakdown.unit, Unit::percent_if(breakdown.is_percent()));
    let most = match view.form {
        Form::Bars | Form::StackedBars | Form::SplitHistogram { .. } => Bars::MAX_CATEGORIES,
        Form::HeatMap => MAX_GROUPS,
        Form::Curve | Form::Spread | Form::Layers => usize::MAX,
    };
    let rows: Vec<_> = breakdown.shown_rows().take(most).collect();
    let labels = || rows.iter().map(|(label, _)| text::title(label)).collect();
    let columns = || breakdown.columns.iter().take(MAX_GROUPS).enumerate();
    let is_cut = breakdown.shown_rows().count() > most || breakdown.columns.len() > MAX_GROUPS;
    let number = |label: &str| label.trim_end_matches('+').parse::<f64>().ok();
    let has_intervals = matches!(breakdown.cells.first()?, Cell::Rate(..) | Cell::Mean(_) | Cell::Clustered(_))
        && view.form != Form::StackedBars;
    let by_column = || {
        columns()
            .map(|(column, name)| Series::of(text::title(name), rows.iter().map(|row| row.1[column].estimate())))
            .collect()
    };
    let chart = |plot| Chart { is_from_breakdown: true, ..super::chart(results, &view.name, &breakdown.title, plot) };

    let chart = match &view.form {
        Form::SplitHistogram { noun, marker } => {
            let parts: Vec<_> = rows
                .iter()
                .filter_map(|(label, cells)| Some((text::title(label), &cells[0].sample()?.histogram)))
                .collect();
            let moving =
                breakdown.grouping.as_ref().and_then(|it| it.line.as_ref()).filter(|(it, highest)| it.value < *highest);
            let moving = moving.map(|(it, highest)| {
                format!("No line is drawn for {}, as it runs from {} to {highest}.", it.label, it.value)
            });
            let plot =
                Plot::Histograms(stacked(&parts, &breakdown.unit, noun, self::marker(breakdown, marker.as_ref())));
            moving.iter().fold(chart(plot), |chart, note| chart.note(note))
        }
        Form::Curve => {
            let point = |(label, cells): &(&str, &[Cell]), column: usize| {
                Point::new(number(label)?, &cells[column].estimate())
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
                let at = |percent| {
                    let half_a_bin = if histogram.is_exact() { 0.0 } else { (histogram.width() - 1) as f64 / 2.0 };
                    Some(histogram.scale.of(histogram.percentile(percent)? as f64 + half_a_bin))
                };
                Some(Point { x: number(label)?, y: at(50)?, range: at(10).zip(at(90)) })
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
            let shares =
                |row: &(&str, &[Cell])| Vec::from_iter(row.1.iter().map(|it| it.estimate().estimate.unwrap_or(0.0)));
            let last = shares(rows.last()?);
            let differs = |row| shares(row).iter().zip(&last).any(|(share, last)| (share - last).abs() > 0.001);
            let lasting = rows.iter().rposition(differs).map_or(rows.len(), |at| at + 2);
            let point = |row: &(&str, &[Cell]), column: usize| {
                Point::new(number(row.0)?, &Estimate::bare(row.1[column].estimate().estimate))
            };
            let series = columns().map(|(column, name)| {
                Series::new(text::title(name), rows.iter().take(lasting).filter_map(|row| point(row, column)))
            });
            let lines = Lines::new(Axis::new(&breakdown.row_title, Unit::Plain), axis, series.collect());
            chart(Plot::Lines(Lines { span: (0.0, 1.0), layered: true, ..lines })).note_if(
                lasting < rows.len(),
                "It stops where almost nothing changes any more; breakdowns.csv has the rest.",
            )
        }
        Form::Bars | Form::StackedBars => {
            let style = if view.form == Form::Bars { BarStyle::Grouped } else { BarStyle::Stacked };
            let category_title = breakdown.row_title.clone();
            let bars = Bars { axis, category_title, categories: labels(), series: by_column(), style, reference: None };
            chart(Plot::Bars(bars)).note_if(has_intervals, WHISKERS)
        }
        Form::HeatMap => chart(Plot::HeatMap(HeatMap {
            kinds: Vec::new(),
            axis,
            row_title: breakdown.row_title.clone(),
            rows: labels(),
            column_title: breakdown.column_title.clone(),
            columns: columns().map(|(_, name)| text::title(name)).collect(),
            values: rows
                .iter()
                .flat_map(|row| row.1.iter().take(MAX_GROUPS))
                .map(|cell| cell.estimate().estimate)
                .collect(),
            span: None,
        })),
    };
    Some(chart.note_if(is_cut, "Only the first groups are drawn; breakdowns.csv has them all."))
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
