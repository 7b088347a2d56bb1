//! Mode `attempts`: one explorer makes a series of attempts at the same check, gaining and spending flow, with no
//! perks, curbers or helpers. It advances one roll at a time, so that the exact solver can use the same rules.

use super::player::Player;
use super::roll::{Attempt, Check, Roll, Throw};
use super::terms::Purchase;
use crate::dice::Dice;
use crate::games::dymaxion::parameters::{FlowLasts, Observation, Session};
use crate::games::fired::Fired;
use crate::model::{self, metrics};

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

#[derive(Clone, Copy)]
pub enum Event {
    /// An attempt begins, numbered from 1.
    Begins(i32),
    /// The designer's tactics that fired before this roll, which may be none.
    Overruled(Fired),
    /// A purchase, and its price in flow.
    Bought(Purchase, i32),
    Rolled(Roll),
    Ends {
        success: bool,
        flow: i32,
    },
}

/// A log of a session's events.
pub trait Log: model::Log<Event> {}
impl<L: model::Log<Event>> Log for L {}

/// The whole state of a session between two rolls.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct SessionState {
    pub attempts_made: i32,
    pub flow: i32,
    /// Whether the last roll gained flow. Always false unless flow lasts only for the next roll, so that the solver has
    /// fewer states.
    pub has_just_gained: bool,
    pub peak_flow: i32,
    pub under_way: Option<Attempt>,
}

/// A session being played.
pub struct Attempts<'a, P, L> {
    session: &'a Session,
    pub state: SessionState,
    pub outcome: Outcome,
    player: P,
    log: L,
}

impl<'a, P: Player, L: Log> Attempts<'a, P, L> {
    #[inline]
    pub fn new(session: &'a Session, player: P, log: L) -> Self {
        Self { session, state: SessionState::default(), outcome: Outcome::default(), player, log }
    }

    #[inline]
    pub fn play(mut self, dice: &mut impl Dice) -> Outcome {
        while !self.is_over() {
            self.step(|check, flow| check.throw(flow, dice));
        }
        Outcome { peak_flow: self.state.peak_flow.into(), final_flow: self.state.flow.into(), ..self.outcome }
    }

    #[inline]
    pub fn is_over(&self) -> bool {
        self.state.attempts_made == self.session.attempts
    }

    /// Makes one roll, or buys one success. `throw` supplies the dice, given the check and the flow that is added to
    /// it.
    #[inline]
    pub fn step(&mut self, throw: impl FnOnce(Check, i32) -> Throw) {
        let (session, state) = (self.session, self.state);
        let is_new = state.under_way.is_none();
        if is_new {
            self.log.tell(Event::Begins(state.attempts_made + 1));
        }
        self.log.tell(Event::Overruled(self.player.plan(|| state.observation(session))));

        let result = if is_new && self.buy(Purchase::Auto) { Some(true) } else { self.roll(throw) };
        if let Some(success) = result {
            self.log.tell(Event::Ends { success, flow: self.state.flow });
            self.outcome.successes += i64::from(success);
            self.state.attempts_made += 1;
            self.state.under_way = None;
        }
    }

    /// Makes one roll. Returns whether the attempt succeeded, or `None` if it needs another roll.
    #[inline]
    fn roll(&mut self, throw: impl FnOnce(Check, i32) -> Throw) -> Option<bool> {
        let Session { rolls, mut check, resistance, .. } = *self.session;
        check.advantage += i32::from(self.buy(Purchase::Advantage));
        let state = &mut self.state;
        let flow = rolls.flow(state.flow, state.has_just_gained);
        let roll = rolls.resolve(check, flow, throw(check, flow.added));
        self.log.tell(Event::Rolled(roll));

        state.flow = rolls.flow_after(&roll, 1);
        state.has_just_gained = roll.earns_flow & (rolls.flow_lasts == FlowLasts::NextRoll);
        state.peak_flow = state.peak_flow.max(state.flow);
        self.outcome.rolls += 1;
        self.outcome.flow_gains += i64::from(roll.earns_flow);
        self.outcome.flow_resets += i64::from(roll.resets_flow());
        state.under_way.get_or_insert(Attempt::new(&rolls, resistance)).count(&roll)
    }

    #[inline]
    fn buy(&mut self, purchase: Purchase) -> bool {
        let (flow, price) = (self.state.flow, self.session.rolls.price(purchase));
        let buys = self.player.buys(purchase, flow) && flow >= price;
        if buys {
            self.state.flow -= price;
            self.log.tell(Event::Bought(purchase, price));
        }
        buys
    }
}

impl SessionState {
    #[inline]
    fn observation(self, session: &Session) -> Observation {
        let (attempt, flow) = (self.attempts_made + 1, self.flow.into());
        Observation {
            day: attempt.into(),
            days_left: (session.attempts - attempt).into(),
            zones: 0,
            zones_left: 0,
            landscape: 0,
            latitude: 0,
            drift: 0,
            explorers: 1,
            down: 0,
            steps: 0,
            flow,
            most_flow: flow,
            level: 0,
        }
    }
}
