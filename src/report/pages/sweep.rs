//! The page for `sweep`, which measures metrics over a grid of parameter values. One varied key gives a curve or ranked
//! bars, two give a heat map, and more give small multiples of heat maps.

use std::collections::{BTreeSet, HashMap};

use super::case::{BAND, INTERVALS, WHISKERS, excluded_trials_warning};
use super::glossary::Glossary;
use super::ranking::{self, ranked};
use super::{habits, spread};
use crate::model::Metric;
use crate::report::chart::{self, Axis, BarStyle, Bars, Chart, Lines, Plot, Point, Series};
use crate::report::document::{Block, Content, Document, Table};
use crate::report::number::Unit;
use crate::results::{Case, Results, Varied};

const MAX_ROWS: usize = 60;
const MAX_PANELS: usize = 12;
/// A heat map with more rows or columns than this is subsampled.
const MAX_CELLS: usize = 100;
const NOT_ALL: &str = "Not every case is drawn; summary.csv has them all.";

pub fn add(page: &mut Document, results: &Results) {
    let is_played = |case: &&Case| !case.is_not_modelled;
    let cases: Vec<_> = results.cases.iter().filter(is_played).collect();
    let meaning = |metric: &Metric| Block::Paragraph(format!("{}: {}.", metric.name, metric.meaning));
    let grids =
        results.featured().map(|metric| grid(results, metric).map(|grid| [meaning(metric)].into_iter().chain(grid)));
    let tables: Vec<_> = match grids.collect::<Option<Vec<_>>>() {
        Some(grids) => grids.into_iter().flatten().collect(),
        None => results.featured().map(meaning).chain(list(results, &cases)).collect(),
    };
    let notes = ranking::not_modelled_note(results).into_iter().chain(habits::differences(results, []));
    let exclusions = results.featured().filter_map(|metric| excluded_trials_warning(results, metric, &cases));
    page.summary("Results", tables.into_iter().chain(exclusions).chain(notes));
    let charts = (1..).zip(results.featured()).filter_map(|(number, metric)| {
        chart(results, metric, &if number == 1 { "sweep".to_owned() } else { format!("sweep_{number}") }, &cases)
    });
    page.summary("Wins by seat", super::seats::by_case(results, &cases));
    page.detail("The picture", charts.map(Block::from).chain(spread::named_metric_charts(results, &cases)));
}

fn with_note(table: Table, note: &str) -> [Block; 2] {
    [table.into(), Block::Aside(format!("{note} --metric picks another metric; summary.csv has them all."))]
}

/// The value that a case gives to a varied key.
fn setting<'a>(case: &'a Case, axis: &Varied) -> &'a str {
    case.settings.get(&axis.key).map_or("", String::as_str)
}

/// A two-way table of the metric. `None` unless exactly two keys are varied and the table fits a terminal.
fn grid(results: &Results, metric: &Metric) -> Option<[Block; 2]> {
    let unit = Unit::of(metric);
    if let [rows, columns] = &results.varied[..]
        && rows.values.len() <= MAX_ROWS
        && columns.values.iter().map(|value| value.len().max(6) + 2).sum::<usize>() <= 80
    {
        let cases: HashMap<_, _> = results
            .cases
            .iter()
            .map(|case| ((setting(case, rows), setting(case, columns)), case.estimate(metric)))
            .collect();
        let cell = |row: &String, column: &String| {
            cases
                .get(&(row, column))
                .and_then(|figure| figure.estimate)
                .map_or_else(String::new, |value| unit.short(value))
        };
        let titles = [(format!("{} \\ {}", rows.key, columns.key), Content::Name)]
            .into_iter()
            .chain(columns.values.iter().map(|value| (value.clone(), Content::Number)));
        let table =
            Table::new(titles).rows(rows.values.iter().map(|row| {
                [row.clone()].into_iter().chain(columns.values.iter().map(move |column| cell(row, column)))
            }));
        let widest = cases.values().filter_map(|figure| figure.half_width()).fold(0.0, f64::max);
        let note = format!("The widest 95% interval reaches {} either side.", unit.of_differences().amount(widest));
        return Some(with_note(table, &note));
    }
    None
}

/// A table with a row for each case and every featured metric. A long one keeps only the top ten and bottom ten.
fn list(results: &Results, cases: &[&Case]) -> [Block; 2] {
    let is_ordered = results.varied.iter().any(Varied::is_numeric) && results.cases.len() <= MAX_ROWS;
    let mut cases = if is_ordered { cases.to_vec() } else { ranked(results.headline(), cases.iter().copied()) };
    let is_cut = cases.len() > MAX_ROWS;
    if is_cut {
        cases.drain(10..cases.len() - 10);
    }
    let titles = results.varied.iter().map(|axis| (axis.key.as_str(), Content::Name)).chain(
        results.featured().flat_map(|it| [(it.name.as_str(), Content::Number), ("95% interval", Content::Number)]),
    );
    let row = |case: &Case| {
        let settings = results.varied.iter().map(|axis| crate::text::shorten(setting(case, axis), 60));
        let figure = |it: &Metric| [Unit::of(it).figure(&case.estimate(it)), Unit::of(it).interval(&case.estimate(it))];
        settings.chain(results.featured().flat_map(figure)).collect::<Vec<_>>()
    };
    let note = if is_cut { "These are the ten highest and the ten lowest." } else { INTERVALS };
    with_note(Table::new(titles).rows(cases.into_iter().map(row)), note)
}

/// Charts one metric over the varied keys. `None` if there are no cases or no keys.
pub fn chart(results: &Results, metric: &Metric, name: &str, cases: &[&Case]) -> Option<Chart> {
    let (axis, glossary) = (Axis::new(&metric.meaning, Unit::of(metric)), Glossary::of(results));
    let keys: Vec<_> = results.varied.iter().map(|axis| axis.key.as_str()).collect();
    let chart =
        |plot| super::chart(results, name, format!("{} by {}", metric.name, crate::text::and_list(&keys)), plot);
    let mut by_condition = indexmap::IndexMap::<&str, Vec<&Case>>::new();
    cases.iter().for_each(|case| by_condition.entry(&case.condition).or_default().push(case));

    Some(match &results.varied[..] {
        _ if cases.is_empty() => return None,
        [only] if only.is_numeric() && only.values.len() > 2 => {
            // Conditions that differ in one key are told apart by its values, so the legend says the key only once.
            let keys = BTreeSet::from_iter(
                by_condition.keys().map(|it| Some(it.split_once('=').filter(|_| !it.contains(';'))?.0)),
            );
            let across = keys.first().copied().flatten().filter(|_| keys.len() == 1 && by_condition.len() > 2);
            let label = |condition: &str| match across {
                Some(key) => condition[key.len() + 1..].to_owned(),
                None if condition.is_empty() => metric.name.clone(),
                None => glossary.case(condition),
            };
            let curve = |(condition, cases): (&&str, &Vec<&Case>)| {
                let mut points: Vec<_> = cases
                    .iter()
                    .filter_map(|case| Point::new(setting(case, only).parse().ok()?, &case.estimate(metric)))
                    .collect();
                points.sort_by(|a, b| a.x.total_cmp(&b.x));
                Series::new(label(condition), points)
            };
            let series: Vec<_> = by_condition.iter().take(MAX_PANELS * Lines::MAX_SERIES).map(curve).collect();
            let is_cut = series.iter().map(|series| series.points.len()).sum::<usize>() < cases.len();
            let mut chart =
                chart(Lines::new(Axis::new(glossary.title(&only.key), Unit::Plain), axis, series).into_plot());
            chart.title.extend(across.map(|key| format!(", with a line for each value of {key}")));
            chart.note(BAND).note_if(is_cut, NOT_ALL)
        }
        [only] => {
            let shown: Vec<_> = ranked(metric, cases.iter().copied()).into_iter().take(MAX_ROWS).collect();
            let name =
                |case: &&Case| format!("{} {}", setting(case, only), glossary.case(&case.condition)).trim().to_owned();
            let series = vec![Series::of(&metric.name, shown.iter().map(|case| case.estimate(metric)))];
            let bars = Bars {
                axis,
                category_title: glossary.title(&only.key),
                categories: shown.iter().map(name).collect(),
                series,
                style: BarStyle::Grouped,
                reference: None,
            };
            chart(Plot::Bars(bars))
                .note(WHISKERS)
                .note_if(cases.len() > MAX_ROWS, "Only the first of the ranking are drawn; summary.csv has them all.")
        }
        [rows, columns, rest @ ..] => {
            let mut panels = indexmap::IndexMap::<String, HashMap<(&str, &str), f64>>::new();
            for case in cases {
                let title = rest
                    .iter()
                    .map(|axis| format!("{}={}", axis.key, setting(case, axis)))
                    .chain([case.condition.clone()]);
                let cells =
                    panels.entry(title.filter(|part| !part.is_empty()).collect::<Vec<_>>().join(";")).or_default();
                cells.extend(
                    case.estimate(metric).estimate.map(|value| ((setting(case, rows), setting(case, columns)), value)),
                );
            }
            let span = Some(chart::extent(panels.values().flat_map(HashMap::values).copied()));
            let subsampled = |axis: &Varied| {
                axis.values.iter().step_by(axis.values.len().div_ceil(MAX_CELLS).max(1)).cloned().collect::<Vec<_>>()
            };
            let (down, across) = (subsampled(rows), subsampled(columns));
            let grid = |cells: &HashMap<(&str, &str), f64>| {
                let values = down
                    .iter()
                    .flat_map(|row| across.iter().map(move |column| cells.get(&(row, column)).copied()))
                    .collect();
                let (row_title, column_title) = (glossary.title(&rows.key), glossary.title(&columns.key));
                Plot::HeatMap(chart::HeatMap {
                    kinds: Vec::new(),
                    axis: Axis::new(&metric.name, axis.unit),
                    row_title,
                    rows: down.clone(),
                    column_title,
                    columns: across.clone(),
                    values,
                    span,
                })
            };
            let plot = match panels.first() {
                Some((title, cells)) if title.is_empty() => grid(cells),
                _ => Plot::Panels(
                    panels.iter().take(MAX_PANELS).map(|(title, cells)| (glossary.case(title), grid(cells))).collect(),
                ),
            };
            let is_cut = panels.len() > MAX_PANELS || rows.values.len().max(columns.values.len()) > MAX_CELLS;
            chart(plot).note(&format!("{}: {}.", metric.name, metric.meaning)).note_if(is_cut, NOT_ALL)
        }
        [] => return None,
    })
}
