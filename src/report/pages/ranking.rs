//! Puts cases in order for tables and charts, and lists the cases that are left out because they are not modelled.

use crate::model::{Goal, Metric};
use crate::report::document::Block;
use crate::results::{Case, Results};
use crate::text;

/// Sorts cases by a metric: lowest first if the goal is to minimise it, and otherwise highest first.
pub fn ranked<'a>(metric: &Metric, cases: impl IntoIterator<Item = &'a Case>) -> Vec<&'a Case> {
    let sign = if metric.goal == Some(Goal::Minimise) { -1.0 } else { 1.0 };
    let figure = |case: &Case| case.estimate(metric).estimate.map_or(f64::MIN, |figure| sign * figure);
    let mut cases: Vec<_> = cases.into_iter().collect();
    cases.sort_by(|a, b| figure(b).total_cmp(&figure(a)));
    cases
}

/// The cases of a comparison in display order: each baseline, and then its variants, which are sorted if the comparison
/// is a ranking. A variant that was played again with habits held is followed by that case.
pub fn in_order<'a>(results: &'a Results, metric: &Metric) -> Vec<&'a Case> {
    let adapted: Vec<_> = results.cases.iter().filter(|case| !case.holds_habits && !case.is_not_modelled).collect();
    let group = |group: &[&'a Case]| match results.is_a_ranking {
        true => [vec![group[0]], ranked(metric, group[1..].iter().copied())].concat(),
        false => group.to_vec(),
    };
    let groups = adapted.chunk_by(|_, next| next.baseline.is_some()).flat_map(group);
    groups.flat_map(|case| [case].into_iter().chain(results.held(case))).collect()
}

/// A paragraph that names the options which were left out because the model does not implement them, if any.
pub fn not_modelled_note(results: &Results) -> Option<Block> {
    let unmodelled = results.cases.iter().filter(|case| case.is_not_modelled && !case.holds_habits);
    let names = Vec::from_iter(
        unmodelled.filter_map(|case| Some(case.label.split_once('=')?.1)).collect::<indexmap::IndexSet<_>>(),
    );
    (!names.is_empty()).then(|| {
        Block::Paragraph(format!(
            "Not modelled, and so left out: {}. The model does not play what these do, so it cannot say what they are worth.",
            text::and_list(&names)
        ))
    })
}
