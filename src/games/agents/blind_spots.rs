//! Warns when a scenario changes a rule that its agent never meets, so that the change cannot affect the results. For
//! example, an agent that always drives safely never rolls on the careless mishap table.

use super::Agent;
use crate::text;

/// An action that an agent never takes, with the scenario keys that therefore have no effect.
pub struct UnusedAction {
    /// Completes "The agent …", as in "never skips sleep" or "drives in the safe mood".
    pub conduct: String,
    /// The keys that matter only when the action is taken.
    pub keys: Vec<String>,
    /// The setting that makes the fixed agent take the action, such as `policy.push=1`.
    pub remedy: String,
}

impl UnusedAction {
    /// `action` completes "The agent never …".
    pub fn new(action: &str, keys: &[&str], remedy: &str) -> Self {
        Self {
            conduct: format!("never {action}"),
            keys: keys.iter().map(|&key| key.into()).collect(),
            remedy: remedy.into(),
        }
    }

    fn warning(&self, agent: Agent, changed: &[String]) -> Option<String> {
        let Self { conduct, keys, remedy } = self;
        let unused: Vec<_> = keys.iter().filter(|key| changed.contains(key)).map(|key| format!("`{key}`")).collect();
        let who = if agent == Agent::Fixed { "" } else { "--set policy.name=fixed " };
        (!unused.is_empty()).then(|| {
            format!(
                "The {agent} agent {conduct} here, and so never meets your {}. To see that played, add `{who}--set {remedy}`.",
                text::and_list(&unused)
            )
        })
    }
}

impl Agent {
    /// One warning for each action in `unmet` that has a key among the scenario's `changed` keys.
    pub fn warnings(self, unmet: &[UnusedAction], changed: &[String]) -> Vec<String> {
        unmet.iter().filter_map(|unmet| unmet.warning(self, changed)).collect()
    }
}
