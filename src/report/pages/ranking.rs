//! Choices in order, with those that the model does not play set apart.

use crate::model::{Goal, Metric};
use crate::report::document::Block;
use crate::results::{Case, Results};
use crate::text;

/// Best first if the metric is a goal, and else highest first.
pub fn ranked<'a>(metric: &Metric, cases: impl IntoIterator<Item = &'a Case>) -> Vec<&'a Case> {
    let sign = if metric.goal == Some(Goal::Minimise) { -1.0 } else { 1.0 };
    let figure = |case: &Case| case.estimate(metric).estimate.map_or(f64::MIN, |figure| sign * figure);
    let mut cases: Vec<_> = cases.into_iter().collect();
    cases.sort_by(|a, b| figure(b).total_cmp(&figure(a)));
    cases
}

/// The cases of a comparison as they are shown: each baseline, and then its rivals, each with its twin whose habits are
/// held.
pub fn in_order<'a>(results: &'a Results, metric: &Metric) -> Vec<&'a Case> {
    let adapted: Vec<_> = results.cases.iter().filter(|case| !case.holds_habits && !case.is_not_modelled).collect();
    let group = |group: &[&'a Case]| match results.is_a_ranking {
        true => [vec![group[0]], ranked(metric, group[1..].iter().copied())].concat(),
        false => group.to_vec(),
    };
    let groups = adapted.chunk_by(|_, next| next.baseline.is_some()).flat_map(group);
    groups.flat_map(|case| [case].into_iter().chain(results.held(case))).collect()
}

pub fn set_apart(results: &Results) -> Option<Block> {
    let idle = results.cases.iter().filter(|case| case.is_not_modelled && !case.holds_habits);
    let names =
        Vec::from_iter(idle.filter_map(|case| Some(case.label.split_once('=')?.1)).collect::<indexmap::IndexSet<_>>());
    (!names.is_empty()).then(|| {
        Block::Paragraph(format!(
            "Not modelled, and so left out: {}. The model does not play what these do, so it cannot say what they are worth.",
            text::and_list(&names)
        ))
    })
}
