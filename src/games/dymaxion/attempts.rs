//! Mode `attempts`: one explorer, with no perks, curbers or helpers.

use super::counters::FlowHeld;
use super::policy::{Policy, SpendFlow};
use super::roll::{Attempt, Check, Roll, RollRules, Throw};
use crate::dice::{Dice, Streams};
use crate::engine::{Breakdown, Form, Log, Play, Story, View, metrics};
use crate::params::Sheet;

metrics! {
    pub struct Outcome {
        successes: Mean "Attempts that succeeded",
        rolls: Mean "Rolls made",
        flow_gains: Mean "Rolls that earned flow, at the cap too",
        flow_resets: Mean "Failures that lost flow",
        peak_flow: Mean "The most flow held",
        final_flow: Mean "Flow held at the end",
    }
    ratios {
        flow_rate = flow_gains / rolls, share: true, "Share of rolls that earn flow",
    }
}

pub struct Setup {
    pub attempts: i32,
    pub check: Check,
    pub resistance: i32,
}

impl Setup {
    pub fn read(sheet: &mut Sheet<'_>) -> Self {
        Self {
            attempts: sheet.assumed("setup.attempts", "Attempts in a session").whole(20, 1..=1000),
            check: Check {
                difficulty: sheet
                    .assumed("setup.difficulty", "6 is easy, 11 medium, 15 hard, 19 nightmare and 22 impossible")
                    .whole(11, 1..=100),
                bonus: sheet.assumed("setup.bonus", "Quality, skill and gear together").whole(3, -100..=100),
                advantage: sheet.assumed("setup.advantage", "Advantages less disadvantages").whole(0, -20..=20),
            },
            resistance: sheet.assumed("setup.resistance", "Progress that each attempt needs").whole(1, 1..=100),
        }
    }
}

pub struct Attempts {
    pub rolls: RollRules,
    pub setup: Setup,
    pub policy: Policy,
}

#[derive(Clone, Copy)]
pub enum Event {
    Begins(i32),
    Bought(SpendFlow, i32),
    Rolled(Roll),
    Ends { success: bool, flow: i32 },
}

/// The explorer, between attempts or between the rolls of one.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Position {
    pub attempts_made: i32,
    pub flow: i32,
    pub peak_flow: i32,
    pub under_way: Option<Attempt>,
}

impl Attempts {
    /// Makes one roll, or buys one success. `throw` is given the check and the flow held.
    #[inline(always)]
    pub fn step(
        &self,
        position: &mut Position,
        spend: SpendFlow,
        outcome: &mut Outcome,
        throw: impl FnOnce(Check, i32) -> Throw,
        log: &mut impl Log<Event>,
    ) {
        let (rules, is_new) = (&self.rolls, position.under_way.is_none());
        if is_new {
            log.tell(Event::Begins(position.attempts_made + 1));
        }
        let mut buys = |wish, price| {
            let buys = spend == wish && position.flow >= price;
            if buys {
                position.flow -= price;
                log.tell(Event::Bought(wish, price));
            }
            buys
        };
        let result = if is_new && buys(SpendFlow::Auto, rules.prices.auto) {
            Some(true)
        } else {
            let advantage = self.setup.check.advantage + i32::from(buys(SpendFlow::Advantage, rules.prices.advantage));
            let check = Check { advantage, ..self.setup.check };
            let roll = rules.resolve(check, position.flow, throw(check, position.flow));
            log.tell(Event::Rolled(roll));
            position.flow = rules.flow_after(&roll, 1);
            position.peak_flow = position.peak_flow.max(position.flow);
            outcome.rolls += 1;
            outcome.flow_gains += i64::from(roll.earns_flow);
            outcome.flow_resets += i64::from(roll.resets_flow());
            position.under_way.get_or_insert(Attempt::new(rules, self.setup.resistance)).count(&roll)
        };
        if let Some(success) = result {
            log.tell(Event::Ends { success, flow: position.flow });
            outcome.successes += i64::from(success);
            position.attempts_made += 1;
            position.under_way = None;
        }
    }

    #[inline(always)]
    pub fn play(&self, dice: &mut impl Dice, log: &mut impl Log<Event>) -> Outcome {
        let (mut position, mut outcome) = (Position::default(), Outcome::default());
        while position.attempts_made < self.setup.attempts {
            self.step(&mut position, self.policy.fixed.flow, &mut outcome, |check, flow| check.throw(flow, dice), log);
        }
        Outcome { peak_flow: position.peak_flow.into(), final_flow: position.flow.into(), ..outcome }
    }
}

impl Log<Event> for FlowHeld {
    #[inline(always)]
    fn tell(&mut self, event: Event) {
        if let Event::Rolled(roll) = event {
            self.count(&roll);
        }
    }
}

impl Log<Event> for Story {
    fn tell(&mut self, event: Event) {
        match event {
            Event::Begins(number) => self.step(format!("Attempt {number}")),
            Event::Bought(SpendFlow::Auto, price) => {
                self.detail(format!("Spends {price} flow to succeed without a roll."))
            }
            Event::Bought(_, price) => self.detail(format!("Spends {price} flow on an advantage.")),
            Event::Rolled(roll) => self.detail(format!("{roll}.")),
            Event::Ends { success, flow } => {
                self.detail(format!("The attempt {}. Flow is {flow}.", if success { "succeeds" } else { "fails" }));
            }
        }
    }
}

impl Play for Attempts {
    type Outcome = Outcome;
    type Counters = FlowHeld;

    fn counters(&self) -> FlowHeld {
        FlowHeld::default()
    }

    fn count(&self, streams: Streams, counters: &mut FlowHeld) -> Outcome {
        self.play(&mut streams.scene(0), counters)
    }

    fn narrate(&self, streams: Streams, story: &mut Story) -> Outcome {
        self.play(&mut streams.scene(0), story)
    }

    fn breakdowns(&self, counters: FlowHeld, _: u64) -> Vec<Breakdown> {
        vec![counters.breakdown(&self.rolls)]
    }

    fn views(&self) -> Vec<View> {
        vec![View::new("flow_held", Form::Bars)]
    }
}
