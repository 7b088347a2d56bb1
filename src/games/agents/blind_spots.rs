//! Warnings that a designer has changed a rule which the agent never meets.

use super::Agent;
use crate::text;

/// Something that an agent never does.
pub struct Unmet {
    /// What it does instead, or that it never does this; completes "The agent …".
    pub conduct: String,
    /// The keys that have no bearing on anything else.
    pub keys: Vec<String>,
    /// The setting under which the fixed agent does it.
    pub remedy: String,
}

impl Unmet {
    /// `deed` completes "The agent never …".
    pub fn new(deed: &str, keys: &[&str], remedy: &str) -> Self {
        Self {
            conduct: format!("never {deed}"),
            keys: keys.iter().map(|&key| key.into()).collect(),
            remedy: remedy.into(),
        }
    }

    fn warning(&self, agent: Agent, changed: &[String]) -> Option<String> {
        let Self { conduct, keys, remedy } = self;
        let idle: Vec<_> = keys.iter().filter(|key| changed.contains(key)).map(|key| format!("`{key}`")).collect();
        let who = if agent == Agent::Fixed { "" } else { "--set policy.name=fixed " };
        (!idle.is_empty()).then(|| {
            format!(
                "The {agent} agent {conduct} here, and so never meets your {}. To see that played, add `{who}--set {remedy}`.",
                text::and_list(&idle)
            )
        })
    }
}

impl Agent {
    /// One for each thing that this agent never does, and whose keys the scenario has `changed`.
    pub fn warnings(self, unmet: &[Unmet], changed: &[String]) -> Vec<String> {
        unmet.iter().filter_map(|unmet| unmet.warning(self, changed)).collect()
    }
}
