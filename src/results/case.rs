//! The results of one case: one setting of the parameters, with the estimates and tallies from its trials.

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};
use serde_with::{As, FromInto, Same};

use super::stored;
use crate::model::{Breakdown, Counts, FALLBACKS, Habit, LeavesOut, Metric, Metrics};
use crate::stats::{Confidence, Estimate};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Case {
    pub name: String,
    /// `condition` and `label` are the two halves of the name. The condition is the `--across` values, and the label is
    /// the variant or the varied values. Either may be empty.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub condition: String,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub label: String,
    /// The index of the case that this one is paired with.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub baseline: Option<usize>,
    /// Whether this case is exactly the same scenario as its baseline.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_unchanged: bool,
    /// Whether this case changes only an option that the model does not simulate.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_not_modelled: bool,
    pub agent: String,
    /// What the agent had learnt, if it learns.
    #[serde(default, skip_serializing_if = "Vec::is_empty", with = "As::<Vec<stored::Habit>>")]
    pub habits: Vec<Habit>,
    /// Whether the habits were learnt in the baseline, and not under this case's own rules.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub holds_habits: bool,
    /// Whether the agent's policy was fine-tuned from its base's.
    #[serde(skip)]
    pub is_fine_tuned: bool,
    /// For each metric, the 95% margin that the luck of learning adds to its interval, in quadrature.
    #[serde(default, skip_serializing_if = "IndexMap::is_empty")]
    pub luck_of_learning: IndexMap<String, f64>,
    /// Warnings about rules that the agent never meets. They are saved in the experiment's warnings, and not here.
    #[serde(skip)]
    pub blind_spots: Vec<String>,
    /// The value of each varied key, as typed in a flag.
    #[serde(default, skip_serializing_if = "IndexMap::is_empty")]
    pub settings: IndexMap<String, String>,
    /// The metrics that only other cases have, or seats that are not at the table. This case's tally holds placeholder zeros for them.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub lacks: Vec<String>,
    /// The number of trials played, or 0 if the figures are exact.
    pub trials: u64,
    #[serde(with = "As::<IndexMap<Same, stored::Estimate>>")]
    pub metrics: IndexMap<String, Estimate>,
    /// For each metric that may divide by zero, the number of trials in which it had a value. This is kept even when
    /// the tally is dropped.
    #[serde(default, skip_serializing_if = "IndexMap::is_empty")]
    pub measured_in: IndexMap<String, u64>,
    /// For each default, key or tactic that asked for an illegal option, how many times it did so per trial. This is
    /// kept even when the tally is dropped.
    #[serde(default, skip_serializing_if = "IndexMap::is_empty")]
    pub illegal_wishes: IndexMap<String, f64>,
    /// The raw totals. `None` for exact figures, and for the many cases that `tune` and `sensitivity` only screen.
    #[serde(rename = "tally", default, with = "As::<Option<FromInto<stored::Counts>>>")]
    pub counts: Option<Counts>,
}

impl Case {
    /// The name of the unchanged scenario.
    pub const BASE: &str = "base";
    /// What a case's name ends in when it is played again with its baseline's habits.
    pub const HELD: &str = " (habits held)";

    /// This case, with `counts` stored and its estimates computed from them.
    pub fn estimated_from(mut self, metrics: &Metrics, counts: Counts) -> Self {
        let seats = metrics
            .seat_count()
            .map(|column| (counts.tally.samples[column].sum / i128::from(counts.tally.trials.max(1))) as usize);
        self.lacks.retain(|name| metrics.named(name).is_none_or(|it| it.seat.is_none()) || seats.is_none());
        self.lacks.extend(metrics.of_seats_beyond(seats.unwrap_or(usize::MAX)).cloned());
        let dividing = metrics.iter().enumerate().filter(|(_, it)| it.leaves_out != LeavesOut::Unmet && self.has(it));
        let measured_in = dividing
            .filter_map(|(index, it)| Some((it.name.clone(), metrics.sample(index, &counts.tally)?.count)))
            .collect();
        let preferences = counts.breakdown(FALLBACKS).into_iter().flat_map(Breakdown::shown_rows);
        let illegal_wishes = preferences
            .filter_map(|(wish, cells)| Some((wish.to_owned(), cells.first()?.estimate().estimate?)))
            .collect();
        let estimate = |index: usize| match self.has(&metrics[index]) {
            true => metrics.estimate(index, &counts.tally, Confidence::USUAL),
            false => Estimate::default(),
        };
        let is_listed = |(_, metric): &(usize, &Metric)| metric.seat.is_none() || self.has(metric);
        let estimates = metrics
            .iter()
            .enumerate()
            .filter(is_listed)
            .map(|(index, metric)| (metric.name.clone(), estimate(index)))
            .collect();
        let trials = counts.tally.trials;
        let mut case = Self { trials, metrics: estimates, measured_in, illegal_wishes, counts: Some(counts), ..self };
        case.allow_for_luck(metrics, &case.luck_of_learning.clone());
        case
    }

    /// Widens intervals that hold only the luck of the dice by these margins.
    pub fn allow_for_luck(&mut self, metrics: &Metrics, margins: &IndexMap<String, f64>) {
        for metric in metrics.iter() {
            if let Some((estimate, margin)) = self.metrics.get_mut(&metric.name).zip(margins.get(&metric.name)) {
                let widened = estimate.widened_by(*margin);
                *estimate = if metric.is_percent() { widened.clamped_to(0.0, 1.0) } else { widened };
            }
        }
        self.luck_of_learning.clone_from(margins);
    }

    pub fn exact(name: String, agent: String, metrics: IndexMap<String, Estimate>) -> Self {
        let (condition, label) = Default::default();
        Self {
            name,
            condition,
            label,
            baseline: None,
            is_unchanged: false,
            is_not_modelled: false,
            agent,
            habits: Vec::new(),
            holds_habits: false,
            is_fine_tuned: false,
            luck_of_learning: IndexMap::new(),
            blind_spots: Vec::new(),
            settings: IndexMap::new(),
            lacks: Vec::new(),
            trials: 0,
            metrics,
            measured_in: IndexMap::new(),
            illegal_wishes: IndexMap::new(),
            counts: None,
        }
    }

    pub fn has(&self, metric: &Metric) -> bool {
        !self.lacks.contains(&metric.name)
    }

    pub fn estimate(&self, metric: &Metric) -> Estimate {
        self.metrics.get(&metric.name).copied().unwrap_or_default()
    }
}
