//! Builds one common list of metrics for comparing different games, or different drafts of one game.

use std::collections::BTreeSet;

use indexmap::IndexMap;

use super::{Metric, Metrics};
use crate::engine::{Measure, SEATS};

impl Metrics {
    /// The metrics that every list in `all` has, plus those named in `also` even if only some lists have them. They are
    /// in order of first appearance, and their column indices are renumbered for the new list.
    ///
    /// The error is the name of a selected metric that two games measure in different ways.
    pub fn side_by_side(all: &[&Self], also: &[String]) -> Result<Self, String> {
        let mut picked = IndexMap::<&str, (&Self, &Metric)>::new();
        for &owner in all {
            for metric in owner.iter() {
                let is_shared = all.iter().all(|other| other.has_compatible(metric, owner));
                if is_shared || also.contains(&metric.name) {
                    for needed in owner.parts_of(metric).chain([metric]) {
                        picked.entry(&needed.name).or_insert((owner, needed));
                    }
                }
            }
        }
        for (&name, &(owner, metric)) in &picked {
            if all.iter().any(|other| other.named(name).is_some() && !other.has_compatible(metric, owner)) {
                return Err(name.to_owned());
            }
        }

        // A row has the counted metrics, and then two columns for each metric with a condition.
        picked.sort_by_cached_key(|_, (_, it)| {
            (!it.is_counted(), it.is_grouped(), matches!(it.measure, Measure::Given { .. }))
        });
        let mut next_pair = picked.values().filter(|(_, metric)| metric.is_counted()).count();
        let are_endings_alike = all.iter().all(|metrics| metrics.endings() == all[0].endings());
        let placed = |&(owner, metric): &(&Self, &Metric)| {
            let column = |part: usize| picked.get_index_of(owner[part].name.as_str()).unwrap_or_default();
            let measure = match metric.measure {
                Measure::Ending if !are_endings_alike => Measure::Rate,
                Measure::Ratio { of, per, share } => Measure::Ratio { of: column(of), per: column(per), share },
                Measure::Given { is_rate, .. } => {
                    next_pair += 2;
                    Measure::Given { of: next_pair - 2, is_rate }
                }
                Measure::Grouped { share, .. } => {
                    next_pair += 2;
                    Measure::Grouped { of: next_pair - 2, share }
                }
                Measure::Gap { first, seats } => Measure::Gap { first: column(first), seats: column(seats) },
                measure @ (Measure::Rate | Measure::Ending | Measure::Mean | Measure::Share) => measure,
            };
            // If one game stores the metric as whole numbers and another as fractions, both are read as fractions.
            let scales = all.iter().filter_map(|other| Some(other.named(&metric.name)?.scale));
            Metric { measure, scale: scales.max_by_key(|scale| scale.one()).unwrap_or_default(), ..metric.clone() }
        };
        Ok(Self(picked.values().map(placed).collect()))
    }

    /// Whether this list has a metric with the same name and kind as `metric`, which belongs to the list `owner`.
    fn has_compatible(&self, metric: &Metric, owner: &Self) -> bool {
        let kind = |all: &Self, it: &Metric| {
            let parts = all.ratio_parts(it).map(|parts| parts.map(|part| (part.name.clone(), part.is_rate())));
            (it.is_counted(), it.is_grouped(), it.is_percent() && parts.is_none(), parts)
        };
        self.named(&metric.name).is_some_and(|ours| kind(self, ours) == kind(owner, metric))
    }

    /// The metrics that `metric` is worked out from.
    fn parts_of(&self, metric: &Metric) -> impl Iterator<Item = &Metric> {
        let of_a_gap = if let Measure::Gap { first, seats } = metric.measure { Some((first, seats)) } else { None };
        let of_a_gap = of_a_gap.into_iter().flat_map(|(first, seats)| (first..first + SEATS).chain([seats]));
        self.ratio_parts(metric).into_iter().flatten().chain(of_a_gap.map(|index| &self[index]))
    }

    /// The numerator and the denominator of `metric`, if it is a ratio.
    fn ratio_parts(&self, metric: &Metric) -> Option<[&Metric; 2]> {
        if let Measure::Ratio { of, per, .. } = metric.measure { Some([&self[of], &self[per]]) } else { None }
    }

    fn endings(&self) -> BTreeSet<&str> {
        self.iter().filter(|metric| metric.measure == Measure::Ending).map(|metric| metric.name.as_str()).collect()
    }
}
