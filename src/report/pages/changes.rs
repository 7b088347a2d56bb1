//! What a variant changes beside the headline: the metrics and the figures by group that it moves most clearly.

use std::collections::HashSet;

use super::compare;
use crate::engine::Measure;
use crate::model::Metric;
use crate::report::document::{Block, Content, Table};
use crate::report::number::Unit;
use crate::results::{Case, Results};
use crate::stats::Difference;

/// A change must be at least this share of the larger figure and, for a percentage, at least this much in all.
const LEAST_RELATIVE: f64 = 0.05;
const LEAST_OF_A_PERCENTAGE: f64 = 0.01;
/// Tables are made for this many variants at most, each with this many rows.
const MAX_CASES: usize = 4;
const MAX_ROWS: usize = 8;

pub struct Change<'a> {
    pub metric: &'a Metric,
    difference: &'a Difference,
}

/// The clearest changes, by their size over their margin. A track gives one at most, and so do the endings.
pub fn largest<'a>(results: &'a Results, case: &Case, most: usize) -> Vec<Change<'a>> {
    let Some(baseline) = case.baseline.map(|index| &results.cases[index]) else { return Vec::new() };
    let change = |metric: &'a Metric| {
        let difference = results.difference(case, metric)?;
        let larger = case.estimate(metric).estimate?.abs().max(baseline.estimate(metric).estimate?.abs());
        let least = (LEAST_RELATIVE * larger).max(if metric.is_percent() { LEAST_OF_A_PERCENTAGE } else { 0.0 });
        // Of many figures some differ by luck, so this has Bonferroni's correction.
        let is_clear = difference.p_value? * (results.metrics.len() as f64) < 0.05;
        (is_clear && difference.size() >= least).then_some(Change { metric, difference })
    };
    let others = results.listed_metrics().filter(|metric| results.featured().all(|it| it != *metric));
    let mut changes = Vec::from_iter(others.filter_map(change));
    let clarity =
        |it: &Change<'_>| it.difference.size() / it.difference.estimate.reach().unwrap_or(f64::MAX).max(1e-12);
    changes.sort_by(|a, b| clarity(b).total_cmp(&clarity(a)));
    let mut families = HashSet::new();
    changes.retain(|Change { metric, .. }| {
        let track = metric.name.split('.').next().filter(|_| metric.is_grouped());
        families.insert(if metric.measure == Measure::Ending { "" } else { track.unwrap_or(&metric.name) })
    });
    changes.truncate(most);
    changes
}

/// A table for each of the first few variants. `columns` has the headings of the baseline's figures and of the variant's.
pub fn tables(results: &Results, columns: Option<[&str; 2]>) -> Vec<Block> {
    let cases = Vec::from_iter(results.cases.iter().filter(|case| case.baseline.is_some() && !case.holds_habits));
    let table = |case: &&Case| {
        let (changes, baseline) = (largest(results, case, MAX_ROWS), &results.cases[case.baseline?]);
        let row = |&Change { metric, difference }: &Change<'_>| {
            let [was, is] = [baseline, case].map(|it| Unit::of(metric).figure(&it.estimate(metric)));
            let [size, ..] = compare::cells(metric, difference);
            [metric.name.clone(), was, is, size, metric.meaning.clone()]
        };
        let [was, is] = columns.unwrap_or(["baseline", "this case"]);
        let numbers = [was, is, "difference"].map(|title| (title, Content::Number));
        let table =
            Table::new([("metric", Content::Name)].into_iter().chain(numbers).chain([("meaning", Content::Meaning)]));
        let lead = Block::Paragraph(format!("The other figures that change most, in {}:", case.name));
        (!changes.is_empty()).then(|| [lead, table.rows(changes.iter().map(row)).into()])
    };
    cases.iter().filter(|_| cases.len() <= MAX_CASES).filter_map(table).flatten().collect()
}
