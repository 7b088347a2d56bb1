//! A ban on one option, for restricted play. It is an action mask: the policy's other preferences stay as they are.

use std::sync::Arc;

use crate::vm::simulator::Decision;

/// An option that one side may not take while it has another. With seats, it binds only the hero.
#[derive(Clone)]
pub struct Ban {
    /// That side's questions at which it holds.
    pub questions: Arc<[usize]>,
    pub option: i64,
}

impl Ban {
    /// The index of the banned option, if this decision has it.
    pub fn index_at(&self, decision: &dyn Decision) -> Option<usize> {
        self.questions.contains(&decision.question()).then_some(())?;
        decision.options().iter().position(|option| *option == self.option)
    }
}
