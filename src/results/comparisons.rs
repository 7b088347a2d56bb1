//! Computes the paired difference between each case and its baseline, with Holm's correction for multiple comparisons.

use super::{Case, Comparison, Results};
use crate::model::Metric;
use crate::stats::{self, Difference};

impl Results {
    /// Works out the comparisons from the cases' tallies.
    pub fn conclude(&mut self) {
        let compare = |case: &Case| {
            let baseline = self.cases.get(case.baseline?)?;
            let (ours, theirs) = (&case.counts.as_ref()?.tally, &baseline.counts.as_ref()?.tally);
            // A case that holds its baseline's habits shares its luck too.
            let luck = |metric: &Metric| {
                let [ours, theirs] =
                    [case, baseline].map(|it| it.luck_of_learning.get(&metric.name).map_or(0.0, |it| *it));
                if case.holds_habits { 0.0 } else { ours.hypot(theirs) }
            };
            let difference = |index: usize| match case.is_unchanged {
                _ if !case.has(&self.metrics[index]) || !baseline.has(&self.metrics[index]) => Difference::default(),
                true => Difference::nothing(),
                false => self.metrics.difference(index, ours, theirs).widened_by(luck(&self.metrics[index])),
            };
            let metrics =
                self.metrics.iter().enumerate().map(|(index, metric)| (metric.name.clone(), difference(index)));
            Some(Comparison { case: case.name.clone(), baseline: baseline.name.clone(), metrics: metrics.collect() })
        };
        self.comparisons = self.cases.iter().filter_map(compare).collect();
        // Cases with held habits test a different hypothesis, so they are a separate family for Holm's correction. They
        // come last in the list.
        let held = self.cases.iter().filter(|case| case.holds_habits).count().min(self.comparisons.len());
        let adapted = self.comparisons.len() - held;
        for (family, index) in [0..adapted, adapted..adapted + held]
            .iter()
            .flat_map(|family| (0..self.metrics.len()).map(move |index| (family, index)))
        {
            stats::holm_adjust(
                self.comparisons[family.clone()].iter_mut().map(|comparison| &mut comparison.metrics[index]),
            );
        }
        let is_listed = |name: &String| self.cases.iter().any(|case| case.metrics.contains_key(name));
        self.comparisons.iter_mut().for_each(|comparison| comparison.metrics.retain(|name, _| is_listed(name)));
    }

    /// Finds the case that has the same rules as `case`, but is played with the baseline's habits.
    pub fn held(&self, case: &Case) -> Option<&Case> {
        let held = self.cases.iter().rev().take_while(|it| it.holds_habits);
        held.into_iter().find(|it| it.name.strip_suffix(Case::HELD) == Some(&case.name))
    }

    pub fn difference(&self, case: &Case, metric: &Metric) -> Option<&Difference> {
        case.baseline?;
        self.comparisons.iter().find(|comparison| comparison.case == case.name)?.metrics.get(&metric.name)
    }
}
