//! Each case against its baseline.

use super::{Case, Comparison, Results};
use crate::model::Metric;
use crate::stats::{self, Difference};

impl Results {
    /// Works out the comparisons from the cases' tallies.
    pub fn conclude(&mut self) {
        let compare = |case: &Case| {
            let baseline = self.cases.get(case.baseline?)?;
            let (ours, theirs) = (&case.counts.as_ref()?.tally, &baseline.counts.as_ref()?.tally);
            let metrics = self
                .metrics
                .iter()
                .enumerate()
                .map(|(index, metric)| (metric.name.clone(), self.metrics.difference(index, ours, theirs)));
            Some(Comparison { case: case.name.clone(), baseline: baseline.name.clone(), metrics: metrics.collect() })
        };
        self.comparisons = self.cases.iter().filter_map(compare).collect();
        for index in 0..self.metrics.len() {
            stats::adjust(self.comparisons.iter_mut().map(|comparison| &mut comparison.metrics[index]));
        }
    }

    pub fn difference(&self, case: &Case, metric: &Metric) -> Option<&Difference> {
        case.baseline?;
        self.comparisons.iter().find(|comparison| comparison.case == case.name)?.metrics.get(&metric.name)
    }
}
