//! A histogram of how much flow the roller held at each roll. Both modes report it.

use crate::games::dymaxion::parameters::{FLOW_LIMIT, RollRules};
use crate::games::dymaxion::rules::roll::Roll;
use crate::model::{Breakdown, Cell};

#[derive(Default)]
pub struct FlowHeld([u64; FLOW_LIMIT as usize + 1]);

impl FlowHeld {
    #[inline]
    pub fn count(&mut self, roll: &Roll) {
        self.0[roll.flow.held as usize] += 1;
    }

    pub fn breakdown(&self, rules: &RollRules) -> Breakdown {
        Breakdown::new("flow_held", "Flow held at each roll, after any spending", "Share of rolls")
            .rows("Flow", 0..=rules.max_flow)
            .column("share", |flow| Cell::Share(self.0[flow], self.0.iter().sum()))
    }
}
