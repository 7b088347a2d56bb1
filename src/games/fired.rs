//! What a player tells the log when a designer's tactics have made its choice.

use super::sets::small_set;
use crate::text;

pub const MAX_TACTICS: usize = u64::BITS as usize;

small_set! {
    /// The tactics that decided something, by their place in the scenario.
    pub struct Fired(u64);
}

impl Fired {
    /// For a replay.
    pub fn sentence(self) -> String {
        let rules: Vec<_> = self.iter().map(|rule| (rule + 1).to_string()).collect();
        format!(
            "Your tactics decide, by {} {}.",
            if rules.len() > 1 { "rules" } else { "rule" },
            text::and_list(&rules)
        )
    }
}
