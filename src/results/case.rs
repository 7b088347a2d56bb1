//! One setting of the rules, and what its trials came to.

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

use crate::engine::{Metric, Tally};
use crate::stats::{Confidence, Estimate};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Case {
    pub name: String,
    pub agent: String,
    /// The value of each varied key, as typed in a flag.
    #[serde(default, skip_serializing_if = "IndexMap::is_empty")]
    pub settings: IndexMap<String, String>,
    /// 0 for exact figures.
    pub trials: u64,
    pub metrics: IndexMap<String, Estimate>,
    /// Exact figures have none.
    pub tally: Option<Tally>,
}

impl Case {
    /// The name of the unchanged scenario.
    pub const BASE: &str = "base";

    pub fn new(name: String, agent: String, metrics: &[Metric], tally: Tally) -> Self {
        let estimate = |index| Estimate::of_metric(metrics, index, &tally, Confidence::USUAL);
        let metrics =
            metrics.iter().enumerate().map(|(index, metric)| (metric.name.clone(), estimate(index))).collect();
        Self { name, agent, settings: IndexMap::new(), trials: tally.trials, metrics, tally: Some(tally) }
    }

    pub fn estimate(&self, metric: &Metric) -> Estimate {
        self.metrics.get(&metric.name).copied().unwrap_or_default()
    }
}
