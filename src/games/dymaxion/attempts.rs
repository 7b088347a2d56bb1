//! Mode `attempts`: one explorer, with no perks, curbers or helpers.

use super::counters::FlowHeld;
use super::expert::FLOW_HABITS;
use super::odds;
use super::policy::{Plan, Policy, Seen, SpendFlow};
use super::roll::{Attempt, Check, Roll, RollRules, Throw};
use crate::dice::{Dice, Seed, Streams};
use crate::engine::{Control, Stopped};
use crate::error::Result;
use crate::games::earlier::{Fired, Firings, rehearse, tell_fired};
use crate::model::{Breakdown, ExactTable, Form, Log, Play, Solution, Story, Unsolved, View, expected, metrics};
use crate::params::Sheet;

metrics! {
    pub struct Outcome {
        successes: Mean "Attempts that succeeded", goal: Maximise;
        rolls: Mean "Rolls made";
        flow_gains: Mean "Rolls that earned flow, at the cap too";
        flow_resets: Mean "Failures that lost flow";
        peak_flow: Mean "The most flow held";
        final_flow: Mean "Flow held at the end";
    }
    ratios {
        flow_rate = flow_gains / rolls, share: true, "Share of rolls that earn flow";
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
    rolls: RollRules,
    setup: Setup,
    policy: Policy,
}

#[derive(Clone, Copy)]
pub enum Event {
    Begins(i32),
    Overruled(Fired),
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
    pub fn new(rolls: RollRules, setup: Setup, policy: Policy) -> Self {
        Self { rolls, setup, policy }
    }

    pub fn habits(&self, control: &Control) -> Result<Plan, Stopped> {
        let score = |habits: &Plan, streams: Streams| {
            self.play(*habits, &mut streams.scene(0), &mut streams.agent_dice(0), &mut ()).successes as f64
        };
        let length = self.setup.attempts as u64 * (self.setup.resistance + self.rolls.prolonged_failures) as u64;
        self.policy.habits(|| rehearse(Plan::CAREFUL, &FLOW_HABITS, length, control, score))
    }

    /// Makes one roll, or buys one success. `throw` is given the check and the flow held.
    #[inline(always)]
    fn step(
        &self,
        position: &mut Position,
        (mut plan, agent_dice): (Plan, &mut impl Dice),
        outcome: &mut Outcome,
        throw: impl FnOnce(Check, i32) -> Throw,
        log: &mut impl Log<Event>,
    ) {
        let (rules, is_new) = (&self.rolls, position.under_way.is_none());
        if is_new {
            log.tell(Event::Begins(position.attempts_made + 1));
        }
        let fired = self.policy.adapt(
            &mut plan,
            || Seen::alone(position.attempts_made + 1, self.setup.attempts, position.flow),
            agent_dice,
        );
        log.tell(Event::Overruled(fired));
        let mut buys = |wish, price: i32| {
            let buys = plan.flow == wish && position.flow >= price.max(plan.spend_from);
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
    pub fn play(
        &self,
        habits: Plan,
        dice: &mut impl Dice,
        agent_dice: &mut impl Dice,
        log: &mut impl Log<Event>,
    ) -> Outcome {
        let (mut position, mut outcome) = (Position::default(), Outcome::default());
        while position.attempts_made < self.setup.attempts {
            self.step(&mut position, (habits, agent_dice), &mut outcome, |check, flow| check.throw(flow, dice), log);
        }
        Outcome { peak_flow: position.peak_flow.into(), final_flow: position.flow.into(), ..outcome }
    }
}

impl Log<Event> for (FlowHeld, Firings) {
    #[inline(always)]
    fn tell(&mut self, event: Event) {
        match event {
            Event::Rolled(roll) => self.0.count(&roll),
            Event::Overruled(fired) => self.1.count(fired),
            _ => {}
        }
    }
}

impl Log<Event> for Story {
    fn tell(&mut self, event: Event) {
        match event {
            Event::Overruled(0) => {}
            Event::Overruled(fired) => self.detail(tell_fired(fired)),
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
    type Counters = (FlowHeld, Firings);
    type Habits = Plan;

    fn learn(&self, control: &Control) -> Result<Plan, Stopped> {
        self.habits(control)
    }

    fn counters(&self) -> Self::Counters {
        Default::default()
    }

    fn count(&self, habits: &Self::Habits, streams: Streams, counters: &mut Self::Counters) -> Outcome {
        self.play(*habits, &mut streams.scene(0), &mut streams.agent_dice(0), counters)
    }

    fn narrate(&self, habits: &Self::Habits, streams: Streams, story: &mut Story) -> Outcome {
        self.play(*habits, &mut streams.scene(0), &mut streams.agent_dice(0), story)
    }

    fn breakdowns(&self, _: &Self::Habits, (flow_held, tactics): Self::Counters, trials: u64) -> Vec<Breakdown> {
        [flow_held.breakdown(&self.rolls)]
            .into_iter()
            .chain(self.policy.tactics.breakdown(&tactics, trials, "session"))
            .collect()
    }

    fn views(&self) -> Vec<View> {
        vec![View::new("flow_held", Form::Bars)]
    }

    fn odds(&self) -> Vec<ExactTable> {
        odds::tables(&self.rolls)
    }

    fn solve(&self, optimal: bool, control: &Control) -> Result<Solution, Unsolved> {
        self.policy.agent.check_solvable(optimal)?;
        let habits = &self.habits(control)?;
        let mut throws = std::collections::HashMap::new();
        expected(Position::default(), control, |position| {
            let step = |throw: &mut dyn FnMut(Check, i32) -> Throw| {
                let (mut next, mut outcome) = (*position, Outcome::default());
                self.step(&mut next, (*habits, &mut Seed::new(0).trial(0).agent_dice(0)), &mut outcome, throw, &mut ());
                let goes_on = next.attempts_made < self.setup.attempts;
                let final_flow = if goes_on { 0 } else { next.flow.into() };
                (
                    goes_on.then_some(next),
                    Outcome { peak_flow: (next.peak_flow - position.peak_flow).into(), final_flow, ..outcome },
                )
            };
            // One dry run shows what is rolled for, if anything is.
            let mut rolled_for = None;
            let (next, outcome) = step(&mut |check, flow| {
                rolled_for = Some((check, flow));
                Throw { kept: 1, beating: 0 }
            });
            let Some((check, flow)) = rolled_for else { return vec![(next, outcome, 1.0)] };
            let odds = throws.entry((check.advantage, flow)).or_insert_with(|| odds::throws(check, flow));
            odds.iter()
                .map(|(&throw, &chance)| (step(&mut |_, _| throw), chance))
                .map(|((next, outcome), chance)| (next, outcome, chance))
                .collect()
        })
    }
}
