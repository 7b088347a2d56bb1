//! Migrations that upgrade a `results.json` from an earlier release to the current revision. A field that was simply
//! added needs only a serde default. The scenario inside the results is migrated by `scenario`, when it is played.

use super::{Asked, Flags, Input, REVISION, Results};
use crate::model::{Agent, Goal};
use crate::params::{Section, Value};

impl Results {
    pub(super) fn migrate(&mut self) {
        self.raise_revision();
        self.asked = self.asked.take().or_else(|| Asked::recovered_from(self));
    }

    fn raise_revision(&mut self) {
        if self.revision == 0 {
            self.declare_what_was_implied();
        }
        self.revision = self.revision.max(REVISION);
        self.parts.iter_mut().for_each(Self::raise_revision);
    }

    /// Fills in the goal, the agents and the sections, which revision 0 did not store. That revision had three games.
    /// Each maximised its first metric and had the same four agents, and a key's prefix gave its section.
    fn declare_what_was_implied(&mut self) {
        self.metrics.0.iter_mut().take(1).for_each(|first| first.goal = Some(Goal::Maximise));
        let agents = [
            ("novice", "is careless"),
            ("fixed", "always does the same"),
            ("steady", "follows a few rules of thumb"),
            ("expert", "has learnt these rules"),
        ];
        let agent = |(name, manner): (&str, &str)| Agent {
            solves: false,
            name: name.to_owned(),
            manner: manner.to_owned(),
            follows_keys: name == "fixed",
        };
        self.subject.agents = agents.map(agent).into();

        let section = |key: &str| match key.split_once('.') {
            Some(("party", _)) => Section::Party,
            Some(("setup", _)) => Section::Setup,
            Some(("policy", "name")) => Section::Agent,
            Some(("policy", "rule")) => Section::Tactics,
            Some(("policy", _)) => Section::Choices,
            _ => Section::Rules,
        };
        self.parameters.iter_mut().for_each(|parameter| parameter.section = section(&parameter.key));
        self.steps.iter_mut().for_each(|step| step.section = section(&step.key));
    }
}

impl Asked {
    /// Rebuilds the request by parsing the command line, which is all that revision 0 stored. `None` if the command
    /// names scenarios that the results do not hold.
    fn recovered_from(results: &Results) -> Option<Self> {
        let (mut flags, mut sources) = (Flags::default(), Vec::new());
        let mut words = shlex::split(&results.reproduce)?.into_iter().skip(2).peekable();
        while let Some(word) = words.next() {
            match word.strip_prefix("--").map(|flag| (flag, flag.split_once('='))) {
                None => sources.push(word),
                Some(("", _)) => {}
                Some(("optimal", _)) => flags = flags.with_switch("optimal", true),
                Some((_, Some((name, value)))) => flags = flags.with(name, [value]),
                Some((name @ ("vary" | "target"), _)) => {
                    flags = flags.with(name, std::iter::from_fn(|| words.next_if(|word| !word.starts_with("--"))));
                }
                Some((name, _)) => flags = flags.with(name, words.next()),
            }
        }
        let flags = flags.without(&["set", "trials", "precision", "seed"]);

        let held: Vec<_> = results.with_parts().filter(|part| !part.scenario.is_null()).collect();
        let input = |(index, (source, part)): (usize, (String, &Results))| Input {
            source,
            file: recovered_file(part),
            scenario: if index == 0 { serde_json::Value::Null } else { part.scenario.clone() },
        };
        let is_whole = held.len() == sources.len() && !held.is_empty();
        is_whole.then(|| Self { flags, inputs: sources.into_iter().zip(held).enumerate().map(input).collect() })
    }
}

/// The shortest scenario file, made from the parameters that the results list as changed.
fn recovered_file(results: &Results) -> String {
    let common = ["game", "mode", "run.trials", "run.precision", "run.seed"];
    let written = |key: &&str| {
        let value = results.scenario.pointer(&format!("/{}", key.replace('.', "/")))?;
        Some(format!("{key} = {}", Value::from(value)))
    };
    let changed = results.parameters.iter().filter(|it| it.is_changed()).map(|it| format!("{} = {}", it.key, it.value));
    let lists = results.command.lists_read().iter().filter_map(written);
    common.iter().filter_map(written).chain(changed).chain(lists).collect::<Vec<_>>().join("\n")
}
