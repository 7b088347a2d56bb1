//! The two event logs of mode `attempts`: counters for the report's breakdowns, and a narrator for replays.

use super::flow_held::FlowHeld;
use crate::games::agents::Firings;
use crate::games::dymaxion::rules::attempts::Event;
use crate::games::dymaxion::rules::terms::Purchase;
use crate::games::fired::Fired;
use crate::model::{Form, Log, Story, View};

#[derive(Default)]
pub struct Counters {
    pub flow_held: FlowHeld,
    pub tactics: Firings,
}

impl Counters {
    pub fn views() -> Vec<View> {
        vec![View::new("flow_held", Form::Bars)]
    }
}

impl Log<Event> for Counters {
    #[inline]
    fn tell(&mut self, event: Event) {
        match event {
            Event::Rolled(roll) => self.flow_held.count(&roll),
            Event::Overruled(fired) => self.tactics.count(fired),
            Event::Begins(_) | Event::Bought(..) | Event::Ends { .. } => {}
        }
    }
}

pub struct Narrator<'a>(pub &'a mut Story);

impl Log<Event> for Narrator<'_> {
    fn tell(&mut self, event: Event) {
        let Self(story) = self;
        match event {
            Event::Overruled(Fired::NONE) => {}
            Event::Overruled(fired) => story.detail(fired.sentence()),
            Event::Begins(number) => story.step(format!("Attempt {number}")),
            Event::Bought(Purchase::Auto, price) => {
                story.detail(format!("Spends {price} flow to succeed without a roll."))
            }
            Event::Bought(_, price) => story.detail(format!("Spends {price} flow on an advantage.")),
            Event::Rolled(roll) => story.detail(format!("{roll}.")),
            Event::Ends { success, flow } => {
                story.detail(format!("The attempt {}. Flow is {flow}.", if success { "succeeds" } else { "fails" }));
            }
        }
    }
}
