//! The set of a designer's tactics (`[[policy.rule]]` rows) that fired on one decision. A player passes the set to the
//! game's log, so that reports can count each tactic and replays can name it.

use super::sets::small_set;
use crate::text;

/// The most tactics that a scenario may have: one for each bit of [`Fired`].
pub const MAX_TACTICS: usize = u64::BITS as usize;

small_set! {
    /// The tactics that decided something, each as its index in the scenario's list.
    pub struct Fired(u64);
}

impl Fired {
    /// The line that a replay shows, such as "Your tactics decide, by rules 1 and 3."
    pub fn sentence(self) -> String {
        let rules: Vec<_> = self.iter().map(|rule| (rule + 1).to_string()).collect();
        format!(
            "Your tactics decide, by {} {}.",
            if rules.len() > 1 { "rules" } else { "rule" },
            text::and_list(&rules)
        )
    }
}
