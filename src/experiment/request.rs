//! What is asked, as the user put it.

use std::path::Path;

use crate::error::Result;
use crate::model::Shelf;
use crate::params::Origin;
use crate::results::{Command, Results};
use crate::scenario::Scenario;
use crate::text;

#[derive(Clone)]
pub struct Request {
    pub question: Question,
    /// At least one. Only `compare` and `check` look at more.
    pub scenarios: Vec<Scenario>,
    pub options: Options,
}

/// Each string is the value of the flag of the same name.
#[derive(Clone)]
pub enum Question {
    Run,
    Compare { variant: Vec<String>, across: Vec<String> },
    Sweep { vary: Vec<String> },
    Tune { vary: Vec<String>, target: Vec<String>, across: Vec<String> },
    Sensitivity { origin: Vec<Origin> },
    Check { across: Vec<String> },
    Report,
    Replay(WhichTrial),
    Odds,
    Solve { optimal: bool },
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
    pub metric: Option<String>,
    pub max_trials: Option<String>,
    pub seed: Option<String>,
    pub shard: Option<String>,
}

/// A scenario file, a built-in, or the scenario in saved results.
pub fn load(shelf: &Shelf, source: &Path) -> Result<Scenario> {
    if source.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("json")) {
        return Scenario::from_resolved(shelf, &source.to_string_lossy(), &Results::read(source)?.scenario);
    }
    Scenario::load(shelf, source)
}

impl Request {
    pub fn new(question: Question, scenario: Scenario) -> Self {
        Self { question, scenarios: vec![scenario], options: Options::default() }
    }

    /// The command line that gives the same figures. The shard is left out, as all shards are of one experiment.
    pub fn command_line(&self) -> String {
        let sources = self.scenarios.iter().map(|scenario| match scenario.source.starts_with('-') {
            true => format!("./{}", scenario.source),
            false => scenario.source.clone(),
        });
        let Options { set, trials, precision, metric, max_trials, seed, shard: _ } = &self.options;
        let options = [
            flag("--set", set),
            flag("--trials", trials),
            flag("--precision", precision),
            flag("--metric", metric),
            flag("--max-trials", max_trials),
            flag("--seed", seed),
        ];
        let words = sources.chain(self.question.flags()).chain(options.concat());
        text::command_line(["tabletune".to_owned(), self.question.command().to_string()].into_iter().chain(words))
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
            Self::Solve { .. } => Command::Solve,
        }
    }

    fn flags(&self) -> Vec<String> {
        match self {
            Self::Compare { variant, across } => [flag("--variant", variant), flag("--across", across)].concat(),
            Self::Sweep { vary } => flag("--vary", vary),
            Self::Tune { vary, target, across } => {
                [flag("--vary", vary), flag("--target", target), flag("--across", across)].concat()
            }
            Self::Sensitivity { origin } => flag("--origin", origin),
            Self::Check { across } => flag("--across", across),
            Self::Replay(WhichTrial::Trial(number)) => flag("--trial", [number]),
            Self::Replay(WhichTrial::Max(metric)) => flag("--max", [metric]),
            Self::Replay(WhichTrial::Min(metric)) => flag("--min", [metric]),
            Self::Replay(WhichTrial::Where(condition)) => flag("--where", [condition]),
            Self::Solve { optimal: true } => vec!["--optimal".to_owned()],
            Self::Run | Self::Report | Self::Replay(WhichTrial::First) | Self::Odds | Self::Solve { .. } => Vec::new(),
        }
    }
}

fn flag(name: &str, values: impl IntoIterator<Item = impl ToString>) -> Vec<String> {
    values.into_iter().flat_map(|value| [name.to_owned(), value.to_string()]).collect()
}
