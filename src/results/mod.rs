//! What an experiment found: the content of `results.json`, and all that output is made from.
//!
//! These types are a stored format. A field may be added with a default; none may be renamed or removed.

mod answers;
mod asked;
mod case;
mod comparisons;
pub mod distribution;
mod join;
mod migrations;
mod read;
mod soundness;
mod stored;
mod subject;

use std::borrow::Cow;

use serde::{Deserialize, Serialize};
use serde_with::As;

pub use answers::{Checked, Comparison, Judgement, Part, Setting, Shard, Step, Target, Tuning, Varied};
pub use asked::{Asked, Flags, Input};
pub use case::Case;
pub use join::join;
pub use read::file_at;
pub use subject::{Parameter, Subject};

use crate::engine::Sample;
use crate::error::Error;
use crate::model::{Annotated, ExactTable, Metric, Metrics, Story, Strategy, View};

/// The newest results format.
pub const FORMAT: u32 = 1;
/// Counts the additions to the format whose absence means something; see [`migrations`].
const REVISION: u32 = 1;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Results {
    pub format: u32,
    #[serde(default)]
    pub revision: u32,
    /// Of the program that made them.
    pub version: String,
    pub command: Command,
    /// The command line that makes them again.
    pub reproduce: String,
    pub seed: u64,
    /// Over all cases, including trials that were only searched or screened.
    pub total_trials: u64,
    /// Whether fewer trials were played than asked for.
    pub partial: bool,
    /// False if an expectation, a target or a precision was not met, or a search found nothing.
    pub met: bool,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub shard: Option<Shard>,
    /// Whether the cases' distributions and breakdowns were let go.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub summary_only: bool,
    /// A part has none.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub asked: Option<Asked>,
    pub subject: Subject,
    /// The base scenario, with every default filled in.
    pub scenario: serde_json::Value,
    pub parameters: Vec<Parameter>,
    #[serde(with = "stored::Metrics")]
    pub metrics: Metrics,
    /// The position of the metric that headlines and charts are about.
    pub headline: usize,
    /// The positions of the metrics that the user named.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub named: Vec<usize>,
    /// Whether its variants are every choice of some key.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_a_ranking: bool,
    #[serde(with = "As::<Vec<stored::View>>")]
    pub charts: Vec<View>,
    pub cases: Vec<Case>,
    /// One for each case with a baseline, in order.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub comparisons: Vec<Comparison>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub varied: Vec<Varied>,
    /// What each comparison of a sensitivity analysis moved.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub steps: Vec<Step>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub checks: Vec<Checked>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub tuning: Option<Tuning>,
    /// Exact odds, and tables of best play.
    #[serde(default, skip_serializing_if = "Vec::is_empty", with = "As::<Vec<stored::ExactTable>>")]
    pub tables: Vec<ExactTable>,
    /// The exact odds of each expression, roll or metric.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub distributions: Vec<distribution::Distribution>,
    /// How many digits of an exact figure are sure, where that is fewer than usual.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub digits: Option<u8>,
    /// How each special column of the game's tables was read. Only `check` says.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub readings: Vec<String>,
    /// Experiments that were run in support of this one, or beside it.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub parts: Vec<Results>,
    /// Which part of a report these are, if any.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub part: Option<Part>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub replays: Vec<Replay>,
    /// A game file's text, with how often each part came up.
    #[serde(default, skip_serializing_if = "Option::is_none", with = "As::<Option<stored::Annotated>>")]
    pub annotated: Option<Annotated>,
    #[serde(default, skip_serializing_if = "Option::is_none", with = "As::<Option<stored::Strategy>>")]
    pub strategy: Option<Strategy>,
    /// The scenario with the strategy's rules as tactics, in TOML.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub guided_scenario: Option<String>,
    /// What stopped the trial that is replayed.
    #[serde(skip)]
    pub fault: Option<Error>,
    /// What a reader should know before trusting the figures.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub warnings: Vec<String>,
    /// The warnings about the files and the settings, which the terminal showed at their lines before any trial.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub cautions: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, strum::Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Command {
    Run,
    Compare,
    Sweep,
    Tune,
    Sensitivity,
    Check,
    Report,
    Replay,
    Odds,
    Solve,
    Dice,
    Strategy,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Replay {
    /// Why this trial was picked.
    pub title: String,
    pub trial: u64,
    pub metrics: indexmap::IndexMap<String, serde_json::Number>,
    #[serde(with = "stored::Story")]
    pub story: Story,
}

impl Results {
    /// Results with nothing in them yet.
    pub fn new(command: Command, subject: Subject, metrics: Metrics) -> Self {
        Self {
            format: FORMAT,
            revision: REVISION,
            version: env!("CARGO_PKG_VERSION").to_owned(),
            command,
            reproduce: String::new(),
            seed: 0,
            total_trials: 0,
            partial: false,
            met: true,
            shard: None,
            summary_only: false,
            asked: None,
            subject,
            scenario: serde_json::Value::Null,
            parameters: Vec::new(),
            metrics,
            headline: 0,
            named: Vec::new(),
            is_a_ranking: false,
            charts: Vec::new(),
            cases: Vec::new(),
            comparisons: Vec::new(),
            varied: Vec::new(),
            steps: Vec::new(),
            checks: Vec::new(),
            tuning: None,
            tables: Vec::new(),
            distributions: Vec::new(),
            digits: None,
            readings: Vec::new(),
            parts: Vec::new(),
            part: None,
            replays: Vec::new(),
            annotated: None,
            strategy: None,
            guided_scenario: None,
            fault: None,
            warnings: Vec::new(),
            cautions: Vec::new(),
        }
    }

    /// Without what the results that it becomes a part of hold already.
    pub fn into_part(self) -> Self {
        let total_trials = self.cases.iter().map(|case| case.trials).sum();
        Self { total_trials, scenario: serde_json::Value::Null, parameters: Vec::new(), warnings: Vec::new(), ..self }
    }

    /// Lets go of what a summary does not need, once the comparisons have been made. A shard keeps its tallies until
    /// it is joined.
    pub fn shed(&mut self) {
        if self.summary_only && self.shard.is_none() {
            self.cases.iter_mut().for_each(|case| case.counts = None);
            self.parts.iter_mut().for_each(Self::shed);
        }
    }

    /// The digits of an exact figure that no rounding error has reached.
    pub fn sure_digits(&self) -> usize {
        self.digits.map_or(12, |digits| digits.clamp(1, 12).into())
    }

    pub fn with_parts(&self) -> impl Iterator<Item = &Self> + Clone {
        std::iter::once(self).chain(&self.parts)
    }

    pub fn part(&self, wanted: Part) -> Option<&Self> {
        self.parts.iter().find(|results| results.part == Some(wanted) && !results.cases.is_empty())
    }

    pub fn metric(&self, name: &str) -> Option<&Metric> {
        self.metrics.named(name)
    }

    pub fn headline(&self) -> &Metric {
        &self.metrics[self.headline]
    }

    /// The headline, and then the others that the user named.
    pub fn featured(&self) -> impl Iterator<Item = &Metric> + Clone {
        let others = self.named.iter().filter(|index| **index != self.headline);
        [&self.headline].into_iter().chain(others).map(|&index| &self.metrics[index])
    }

    /// The values that single trials of a case had, if those were kept.
    pub fn sample<'a>(&self, case: &'a Case, metric: &Metric) -> Option<Cow<'a, Sample>> {
        let counts = case.counts.as_ref().filter(|_| case.has(metric))?;
        self.metrics.sample(self.metrics.iter().position(|it| it == metric)?, &counts.tally)
    }

    /// The case that a tuning names.
    pub fn tuned(&self, condition: &str, label: &str) -> Option<&Case> {
        self.cases.iter().find(|case| case.label == label && case.condition == condition)
    }
}
