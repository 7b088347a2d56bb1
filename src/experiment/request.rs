//! A request for an experiment, before validation: the command, its scenarios, and its flags as the user typed them.
//! Also converts a request to and from the flags that saved results record.

use std::path::PathBuf;

use crate::error::Error;
use crate::language::source::Source;
use crate::params::Origin;
use crate::results::{Asked, Command, Flags, Input};
use crate::scenario::Scenario;
use crate::system;

#[derive(Clone)]
pub struct Request {
    pub question: Question,
    /// Never empty. Only `compare` and `check` use more than the first.
    pub scenarios: Vec<Scenario>,
    pub options: Options,
    /// The path of the saved results, if this request repeats their whole experiment.
    pub repeats: Option<PathBuf>,
    /// Warnings about what is not played again, where only the scenario is taken from saved results.
    pub cautions: Vec<Error>,
    /// Notes on how the scenarios were read, which go first among the results' warnings.
    pub notes: Vec<String>,
}

/// A command with its own flags. Each field holds the values of the flag of the same name.
#[derive(Clone)]
pub enum Question {
    Run,
    Compare {
        variant: Vec<String>,
        across: Vec<String>,
    },
    Sweep {
        vary: Vec<String>,
    },
    Tune {
        vary: Vec<String>,
        target: Vec<String>,
        across: Vec<String>,
        each: bool,
    },
    /// `tune --even`.
    Even {
        even: String,
        vary: Vec<String>,
        target: Vec<String>,
        within: Option<String>,
    },
    Tiers {
        choice: Option<String>,
    },
    Tournament {
        variant: Vec<String>,
    },
    /// It holds the sheet of sessions.
    Playtests(Source),
    Sensitivity {
        origin: Vec<Origin>,
    },
    Check {
        across: Vec<String>,
    },
    Report,
    Replay(WhichTrial),
    Odds,
    Solve {
        optimal: bool,
    },
    Strategy,
}

/// Which trial `replay` shows. If several trials fit, the first is shown.
#[derive(Clone)]
pub enum WhichTrial {
    First,
    Trial(String),
    Max(String),
    Min(String),
    Where(String),
}

/// The flags that all commands share, unparsed.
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

    /// The command line that reproduces the figures. `--shard` is left out, as all shards belong to one experiment.
    pub fn command_line(&self) -> String {
        let (sources, flags) = match &self.repeats {
            Some(saved) => (vec![saved.to_string_lossy().into_owned()], Flags::default()),
            None => (self.scenarios.iter().map(|scenario| scenario.source.clone()).collect(), self.question.flags()),
        };
        let sources = sources.iter().map(|source| system::operand(source));
        let Options { set, trials, precision, seed, .. } = &self.options;
        let flags = flags.with("set", set).with("trials", trials).with("precision", precision).with("seed", seed);
        let start = ["tabletune".to_owned(), self.question.command().to_string()];
        system::command_line(start.into_iter().chain(sources).chain(self.options.add_flags(flags).words()))
    }

    /// The record of this request that is saved in the results. `scenarios` are the request's, with the options
    /// applied.
    pub(super) fn asked(&self, scenarios: &[Scenario]) -> Asked {
        let command = self.question.command();
        // When several scenarios are compared, their variants are not played.
        let lists = if command == Command::Compare && scenarios.len() > 1 { &[] } else { command.lists_read() };
        let input = |(place, scenario): (usize, &Scenario)| Input {
            source: scenario.source.clone(),
            file: scenario.shortest_toml(lists),
            scenario: if place == 0 { serde_json::Value::Null } else { scenario.resolved() },
        };
        Asked {
            flags: self.options.add_flags(self.question.flags()),
            inputs: scenarios.iter().enumerate().map(input).collect(),
        }
    }
}

impl Options {
    /// Adds to `flags` the options that do not set a scenario key.
    fn add_flags(&self, flags: Flags) -> Flags {
        let flags = flags.with("metric", &self.metric).with("given", &self.given).with("max-trials", &self.max_trials);
        flags.with_switch("summary-only", self.summary_only)
    }

    /// Fills in `--metric`, `--given`, `--max-trials` and `--summary-only` from saved `flags`, where they were not
    /// given.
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
            Self::Tune { .. } | Self::Even { .. } => Command::Tune,
            Self::Tiers { .. } => Command::Tiers,
            Self::Tournament { .. } => Command::Tournament,
            Self::Playtests(_) => Command::Playtests,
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
            Self::Even { even, vary, target, within } => {
                flags.with("vary", vary).with("even", [even]).with("within", within).with("target", target)
            }
            Self::Tiers { choice } => flags.with("choice", choice),
            Self::Tournament { variant } => flags.with("variant", variant),
            Self::Playtests(sheet) => flags.with(Flags::OPERAND, [&sheet.name]),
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

    /// Rebuilds a question from saved results: the inverse of [`command`](Self::command) and [`flags`](Self::flags).
    pub(super) fn of(command: Command, flags: &Flags) -> Self {
        let (vary, across) = (flags.all("vary"), flags.all("across"));
        match command {
            Command::Run => Self::Run,
            Command::Compare => Self::Compare { variant: flags.all("variant"), across },
            Command::Sweep => Self::Sweep { vary },
            Command::Tune if let Some(even) = flags.last("even") => {
                Self::Even { even, vary, target: flags.all("target"), within: flags.last("within") }
            }
            Command::Tiers => Self::Tiers { choice: flags.last("choice") },
            Command::Tournament => Self::Tournament { variant: flags.all("variant") },
            // The command always names its sheet, so the saved name is never wanted.
            Command::Playtests => Self::Playtests(Source { name: String::new(), text: String::new() }),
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
    /// Chooses by whichever flag is given. The caller gives at most one.
    pub fn of(trial: Option<String>, max: Option<String>, min: Option<String>, condition: Option<String>) -> Self {
        let given = [trial.map(Self::Trial), max.map(Self::Max), min.map(Self::Min), condition.map(Self::Where)];
        given.into_iter().flatten().next().unwrap_or(Self::First)
    }
}
