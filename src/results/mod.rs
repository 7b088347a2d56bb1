//! The results of an experiment: the content of `results.json`, from which all other output is rendered.
//!
//! These types are a stored format. A field may be added with a default, but no field may be renamed or removed.

mod answers;
mod asked;
mod case;
mod comparisons;
pub mod distribution;
mod join;
mod migrations;
mod playtests;
mod read;
mod soundness;
mod stored;
mod subject;
mod tiers;
mod tournament;

use std::borrow::Cow;

use serde::{Deserialize, Serialize};
use serde_with::As;

pub use answers::{Checked, Comparison, Judgement, Part, Setting, Shard, Step, Target, Tuning, Varied};
pub use asked::{Asked, Flags, Input};
pub use case::Case;
pub use join::join;
pub use playtests::{CHANCE, Fit, MetricFit, Playtests, Session, SheetMean};
pub use read::file_at;
pub use subject::{Parameter, Subject};
pub use tiers::{Change, Levelled, Levelling, Limit, RankedOption, Standing, TierList};
pub use tournament::{Match, Tournament};

use crate::engine::Sample;
use crate::error::Error;
use crate::model::{Annotated, ExactTable, Goal, Metric, Metrics, Story, Strategy, View};

/// The newest results format.
pub const FORMAT: u32 = 1;
/// Increases when a field is added that older files need a migration for, and not just a default. See [`migrations`].
const REVISION: u32 = 1;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Results {
    pub format: u32,
    #[serde(default)]
    pub revision: u32,
    /// The version of tabletune that produced the results.
    pub version: String,
    pub command: Command,
    /// The command line that reproduces the results.
    pub reproduce: String,
    pub seed: u64,
    /// The trials played in all cases, including those used only for searching or screening.
    pub total_trials: u64,
    /// Whether fewer trials were played than asked for.
    pub partial: bool,
    /// False if an expectation, a target or a precision was not met, or a search found nothing.
    pub met: bool,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub shard: Option<Shard>,
    /// Whether the cases' distributions and breakdowns were discarded (`--summary-only`).
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub summary_only: bool,
    /// The flags and inputs of the command. `None` in results that are one of another's `parts`.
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
    /// Whether the variants are all the possible values of one key, and so are shown as a ranking.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_a_ranking: bool,
    #[serde(with = "As::<Vec<stored::View>>")]
    pub charts: Vec<View>,
    pub cases: Vec<Case>,
    /// One for each case with a baseline, in order.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub comparisons: Vec<Comparison>,
    /// The keys that a sweep or search varied, with their values.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub varied: Vec<Varied>,
    /// The parameter change behind each comparison of a sensitivity analysis.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub steps: Vec<Step>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub checks: Vec<Checked>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub tuning: Option<Tuning>,
    /// From `tune --even`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub levelling: Option<Levelling>,
    /// One for each choice that was ranked.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub tiers: Vec<TierList>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub tournament: Option<Tournament>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub playtests: Option<Playtests>,
    /// Exact odds, and tables of best play.
    #[serde(default, skip_serializing_if = "Vec::is_empty", with = "As::<Vec<stored::ExactTable>>")]
    pub tables: Vec<ExactTable>,
    /// The exact odds of each expression, roll or metric.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub distributions: Vec<distribution::Distribution>,
    /// How many digits of an exact figure are reliable, if that is fewer than usual.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub digits: Option<u8>,
    /// How each special column of the game's tables was interpreted. Only `check` fills this in.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub readings: Vec<String>,
    /// The results of sub-experiments, such as the sections of a report.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub parts: Vec<Results>,
    /// Which section of a report these results are, if any.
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
    /// The error that ended the replayed trial, if any.
    #[serde(skip)]
    pub fault: Option<Error>,
    /// What a reader should know before trusting the figures.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub warnings: Vec<String>,
    /// Warnings about the input files and settings. The terminal has already shown these, with their source lines,
    /// before the trials began.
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
    Tiers,
    Tournament,
    Playtests,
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
            levelling: None,
            tiers: Vec::new(),
            tournament: None,
            playtests: None,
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

    /// Prepares these results to be one of another's `parts`, by dropping the fields that the parent already holds.
    pub fn into_part(self) -> Self {
        let total_trials = self.cases.iter().map(|case| case.trials).sum();
        Self { total_trials, scenario: serde_json::Value::Null, parameters: Vec::new(), warnings: Vec::new(), ..self }
    }

    /// With `--summary-only`, drops the cases' tallies. Call it after the comparisons have been computed. A shard keeps
    /// its tallies until it is joined.
    pub fn drop_tallies(&mut self) {
        if self.summary_only && self.shard.is_none() {
            self.cases.iter_mut().for_each(|case| case.counts = None);
            self.parts.iter_mut().for_each(Self::drop_tallies);
        }
    }

    /// How many digits of an exact figure are unaffected by rounding error.
    pub fn reliable_digits(&self) -> usize {
        self.digits.map_or(12, |digits| digits.clamp(1, 12).into())
    }

    /// These results, and then each of their parts.
    pub fn with_parts(&self) -> impl Iterator<Item = &Self> + Clone {
        std::iter::once(self).chain(&self.parts)
    }

    pub fn part(&self, wanted: Part) -> Option<&Self> {
        self.parts.iter().find(|results| results.part == Some(wanted) && !results.cases.is_empty())
    }

    pub fn metric(&self, name: &str) -> Option<&Metric> {
        self.metrics.named(name)
    }

    /// The metrics to list. With seats, their gap comes first. Seats that no case has are left out, and so is their count.
    pub fn listed_metrics(&self) -> impl DoubleEndedIterator<Item = &Metric> + Clone {
        let is_listed = |&(index, metric): &(usize, &Metric)| match metric.seat {
            Some(_) => self.cases.iter().any(|case| case.metrics.contains_key(&metric.name)),
            None => ![self.metrics.seat_count(), self.metrics.gap()].contains(&Some(index)),
        };
        let gap = self.metrics.gap().map(|gap| &self.metrics[gap]);
        gap.into_iter().chain(self.metrics.iter().enumerate().filter(is_listed).map(|(_, metric)| metric))
    }

    /// What the agents played for.
    pub fn objective(&self) -> Metric {
        let (metric, rivalry) = (self.metrics.objective(), self.strategy.as_ref().and_then(|it| it.rivalry.as_ref()));
        let aim = rivalry.map(|it| if it.minimises { Goal::Minimise } else { Goal::Maximise });
        Metric { goal: aim.or(metric.goal), ..metric }
    }

    pub fn headline(&self) -> &Metric {
        &self.metrics[self.headline]
    }

    /// The headline metric, and then the other metrics that the user named.
    pub fn featured(&self) -> impl Iterator<Item = &Metric> + Clone {
        let others = self.named.iter().filter(|index| **index != self.headline);
        [&self.headline].into_iter().chain(others).map(|&index| &self.metrics[index])
    }

    /// The per-trial values of a metric in a case, if the tally was kept.
    pub fn sample<'a>(&self, case: &'a Case, metric: &Metric) -> Option<Cow<'a, Sample>> {
        let counts = case.counts.as_ref().filter(|_| case.has(metric))?;
        self.metrics.sample(self.metrics.iter().position(|it| it == metric)?, &counts.tally)
    }

    /// Finds the case that a [`Setting`] refers to by its condition and label.
    pub fn tuned(&self, condition: &str, label: &str) -> Option<&Case> {
        self.cases.iter().find(|case| case.label == label && case.condition == condition)
    }
}
