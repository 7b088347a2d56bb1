//! What is asked, as the user put it.

use std::path::PathBuf;

use crate::error::Error;
use crate::params::Origin;
use crate::results::{Asked, Command, Flags, Input};
use crate::scenario::Scenario;
use crate::system;

#[derive(Clone)]
pub struct Request {
    pub question: Question,
    /// At least one. Only `compare` and `check` look at more.
    pub scenarios: Vec<Scenario>,
    pub options: Options,
    /// The saved results that the question and the scenarios are all taken from, if any.
    pub repeats: Option<PathBuf>,
    /// What it leaves out of any saved results that it takes only a scenario from.
    pub cautions: Vec<Error>,
    /// What the results must say about how the scenarios were read.
    pub notes: Vec<String>,
}

/// Each string is the value of the flag of the same name.
#[derive(Clone)]
pub enum Question {
    Run,
    Compare { variant: Vec<String>, across: Vec<String> },
    Sweep { vary: Vec<String> },
    Tune { vary: Vec<String>, target: Vec<String>, across: Vec<String>, each: bool },
    Sensitivity { origin: Vec<Origin> },
    Check { across: Vec<String> },
    Report,
    Replay(WhichTrial),
    Odds,
    Solve { optimal: bool },
    Strategy,
}

/// Of several trials that fit, it is the first.
#[derive(Clone)]
pub enum WhichTrial {
    First,
    Trial(String),
    Max(String),
    Min(String),
    Where(String),
}

/// What any question may come with.
#[derive(Clone, Default)]
pub struct Options {
    pub set: Vec<String>,
    pub trials: Option<String>,
    pub precision: Option<String>,
    pub metric: Vec<String>,
    pub given: Option<String>,
    pub max_trials: Option<String>,
    pub seed: Option<String>,
    pub shard: Option<String>,
    pub summary_only: bool,
}

impl Request {
    pub fn new(question: Question, scenario: Scenario) -> Self {
        let (options, repeats, cautions, notes) = Default::default();
        Self { question, scenarios: vec![scenario], options, repeats, cautions, notes }
    }

    /// The command line that gives the same figures. The shard is left out, as all shards are of one experiment.
    pub fn command_line(&self) -> String {
        let (sources, flags) = match &self.repeats {
            Some(saved) => (vec![saved.to_string_lossy().into_owned()], Flags::default()),
            None => (self.scenarios.iter().map(|scenario| scenario.source.clone()).collect(), self.question.flags()),
        };
        let sources = sources.iter().map(|source| system::operand(source));
        let Options { set, trials, precision, seed, .. } = &self.options;
        let flags = flags.with("set", set).with("trials", trials).with("precision", precision).with("seed", seed);
        let start = ["tabletune".to_owned(), self.question.command().to_string()];
        system::command_line(start.into_iter().chain(sources).chain(self.options.terms(flags).words()))
    }

    /// For the record. `scenarios` are its own, with the options laid over them.
    pub(super) fn asked(&self, scenarios: &[Scenario]) -> Asked {
        let command = self.question.command();
        // Scenarios that are compared with each other leave their variants out of it.
        let lists = if command == Command::Compare && scenarios.len() > 1 { &[] } else { command.lists_read() };
        let input = |(place, scenario): (usize, &Scenario)| Input {
            source: scenario.source.clone(),
            file: scenario.shortest_toml(lists),
            scenario: if place == 0 { serde_json::Value::Null } else { scenario.resolved() },
        };
        Asked {
            flags: self.options.terms(self.question.flags()),
            inputs: scenarios.iter().enumerate().map(input).collect(),
        }
    }
}

impl Options {
    /// Adds those that are no keys of a scenario.
    fn terms(&self, flags: Flags) -> Flags {
        let flags = flags.with("metric", &self.metric).with("given", &self.given).with("max-trials", &self.max_trials);
        flags.with_switch("summary-only", self.summary_only)
    }

    /// The same, with these flags for the terms that it leaves open.
    pub(super) fn or(self, flags: &Flags) -> Self {
        Self {
            given: self.given.or(flags.last("given").filter(|_| self.metric.is_empty())),
            metric: if self.metric.is_empty() { flags.all("metric") } else { self.metric },
            max_trials: self.max_trials.or(flags.last("max-trials")),
            summary_only: self.summary_only || flags.has("summary-only"),
            ..self
        }
    }
}

impl Question {
    pub fn command(&self) -> Command {
        match self {
            Self::Run => Command::Run,
            Self::Compare { .. } => Command::Compare,
            Self::Sweep { .. } => Command::Sweep,
            Self::Tune { .. } => Command::Tune,
            Self::Sensitivity { .. } => Command::Sensitivity,
            Self::Check { .. } => Command::Check,
            Self::Report => Command::Report,
            Self::Replay(_) => Command::Replay,
            Self::Odds => Command::Odds,
            Self::Strategy => Command::Strategy,
            Self::Solve { .. } => Command::Solve,
        }
    }

    pub(super) fn flags(&self) -> Flags {
        let flags = Flags::default();
        match self {
            Self::Compare { variant, across } => flags.with("variant", variant).with("across", across),
            Self::Sweep { vary } => flags.with("vary", vary),
            Self::Tune { vary, target, across, each } => {
                flags.with("vary", vary).with("target", target).with("across", across).with_switch("each", *each)
            }
            Self::Sensitivity { origin } => flags.with("origin", origin),
            Self::Check { across } => flags.with("across", across),
            Self::Replay(WhichTrial::Trial(number)) => flags.with("trial", [number]),
            Self::Replay(WhichTrial::Max(metric)) => flags.with("max", [metric]),
            Self::Replay(WhichTrial::Min(metric)) => flags.with("min", [metric]),
            Self::Replay(WhichTrial::Where(condition)) => flags.with("where", [condition]),
            Self::Solve { optimal } => flags.with_switch("optimal", *optimal),
            Self::Run | Self::Report | Self::Replay(WhichTrial::First) | Self::Odds | Self::Strategy => flags,
        }
    }

    /// The reverse of [`command`](Self::command) and [`flags`](Self::flags).
    pub(super) fn of(command: Command, flags: &Flags) -> Self {
        let (vary, across) = (flags.all("vary"), flags.all("across"));
        match command {
            Command::Run => Self::Run,
            Command::Compare => Self::Compare { variant: flags.all("variant"), across },
            Command::Sweep => Self::Sweep { vary },
            Command::Tune => Self::Tune { vary, target: flags.all("target"), across, each: flags.has("each") },
            Command::Sensitivity => {
                let origin = |name: &str| name.to_lowercase().parse().ok();
                Self::Sensitivity { origin: flags.all("origin").join(",").split(',').filter_map(origin).collect() }
            }
            Command::Check => Self::Check { across },
            Command::Report => Self::Report,
            Command::Strategy => Self::Strategy,
            Command::Replay => {
                let [trial, max, min, condition] = ["trial", "max", "min", "where"].map(|name| flags.last(name));
                Self::Replay(WhichTrial::of(trial, max, min, condition))
            }
            Command::Odds | Command::Dice => Self::Odds,
            Command::Solve => Self::Solve { optimal: flags.has("optimal") },
        }
    }
}

impl WhichTrial {
    /// At most one is given.
    pub fn of(trial: Option<String>, max: Option<String>, min: Option<String>, condition: Option<String>) -> Self {
        let given = [trial.map(Self::Trial), max.map(Self::Max), min.map(Self::Min), condition.map(Self::Where)];
        given.into_iter().flatten().next().unwrap_or(Self::First)
    }
}
