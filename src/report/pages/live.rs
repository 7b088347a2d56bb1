//! The tables and charts that the interactive web page shows while trials are still running.

pub use super::case::{about_counts, tactics};
use indexmap::IndexMap;

pub use super::compare::cells as difference;
pub use super::seats::WINS as WINS_BY_SEAT;
pub use super::spread::{Bins, Spread, middle};
use super::{case, strategy};
use crate::model::{Checkpoint, Metric, View};
use crate::report::chart::{Chart, Plot};
use crate::results::{Case, Results};

/// Picks the metric for the histogram: the headline if it is a count, otherwise the first count with at least 12
/// distinct values, otherwise the count with the most.
pub fn count<'a>(results: &'a Results, case: &Case) -> Option<&'a Metric> {
    let values = |metric: &Metric| results.sample(case, metric).map_or(0, |sample| sample.histogram.bins().count());
    let counts = || results.listed_metrics().filter(|metric| metric.is_a_count());
    let varied = || counts().find(|metric| values(metric) >= 12).or_else(|| counts().rev().max_by_key(|it| values(it)));
    Some(results.headline()).filter(|metric| metric.is_a_count()).or_else(varied)
}

/// The learning curve of an agent that may still be learning.
pub fn learning_curve(goal: &Metric, curve: &[Checkpoint]) -> Chart {
    Chart {
        name: strategy::LEARNING_CURVE.to_owned(),
        is_from_breakdown: false,
        title: strategy::LEARNING_CURVE_TITLE.to_owned(),
        subtitle: "It starts at the defaults. The band is the 95% interval.".to_owned(),
        notes: Vec::new(),
        plot: Plot::Lines(strategy::learning_curve(goal, curve)),
    }
}

/// The game's own charts, each with all these cases overlaid.
pub fn charts(results: &Results, cases: &[&Case], views: &[View]) -> Vec<Chart> {
    let mut by_name = IndexMap::<String, Vec<(String, Chart)>>::new();
    for case in cases {
        for chart in case::game_charts(results, case, views) {
            by_name.entry(chart.name.clone()).or_default().push((case.name.clone(), chart));
        }
    }
    let overlaid = |mut charts: Vec<(String, Chart)>| {
        let (name, last) = charts.pop()?;
        let plots = charts.into_iter().map(|(name, chart)| (name, chart.plot));
        Some(if cases.len() == 1 {
            last
        } else {
            Chart { plot: Plot::overlay(plots.chain([(name, last.plot)]).collect()), ..last }
        })
    };
    by_name.into_values().filter_map(overlaid).collect()
}
