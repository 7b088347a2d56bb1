//! Fills in what results of an earlier revision of their format left unsaid.

use super::{REVISION, Results};
use crate::model::{Agent, Goal};
use crate::params::Section;

impl Results {
    pub(super) fn upgrade(&mut self) {
        if self.revision == 0 {
            self.declare_what_was_implied();
        }
        self.revision = self.revision.max(REVISION);
        self.parts.iter_mut().for_each(Self::upgrade);
    }

    /// Revision 0 knew three games. All were played for their first metric, by the same four agents, and a key's
    /// heading told its section.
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
