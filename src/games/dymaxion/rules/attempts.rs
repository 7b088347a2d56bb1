//! Mode `attempts`: one explorer, with no perks, curbers or helpers.

use super::player::Player;
use super::roll::{Attempt, Check, Roll, Throw};
use super::terms::Purchase;
use crate::dice::Dice;
use crate::games::dymaxion::parameters::{FlowLasts, Seen, Session};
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
    Begins(i32),
    Overruled(Fired),
    Bought(Purchase, i32),
    Rolled(Roll),
    Ends { success: bool, flow: i32 },
}

/// A log of a session's events.
pub trait Log: model::Log<Event> {}
impl<L: model::Log<Event>> Log for L {}

/// The explorer, between attempts or between the rolls of one.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Position {
    pub attempts_made: i32,
    pub flow: i32,
    /// Whether the last roll gained flow, where that matters.
    pub has_just_gained: bool,
    pub peak_flow: i32,
    pub under_way: Option<Attempt>,
}

/// A session being played.
pub struct Attempts<'a, P, L> {
    session: &'a Session,
    pub position: Position,
    pub outcome: Outcome,
    player: P,
    log: L,
}

impl<'a, P: Player, L: Log> Attempts<'a, P, L> {
    #[inline]
    pub fn new(session: &'a Session, player: P, log: L) -> Self {
        Self { session, position: Position::default(), outcome: Outcome::default(), player, log }
    }

    #[inline]
    pub fn play(mut self, dice: &mut impl Dice) -> Outcome {
        while !self.is_over() {
            self.step(|check, flow| check.throw(flow, dice));
        }
        Outcome { peak_flow: self.position.peak_flow.into(), final_flow: self.position.flow.into(), ..self.outcome }
    }

    #[inline]
    pub fn is_over(&self) -> bool {
        self.position.attempts_made == self.session.attempts
    }

    /// Makes one roll, or buys one success. `throw` is given the check and the flow that adds to it.
    #[inline]
    pub fn step(&mut self, throw: impl FnOnce(Check, i32) -> Throw) {
        let (session, position) = (self.session, self.position);
        let is_new = position.under_way.is_none();
        if is_new {
            self.log.tell(Event::Begins(position.attempts_made + 1));
        }
        self.log.tell(Event::Overruled(self.player.plan(|| position.seen(session))));

        let result = if is_new && self.buy(Purchase::Auto) { Some(true) } else { self.roll(throw) };
        if let Some(success) = result {
            self.log.tell(Event::Ends { success, flow: self.position.flow });
            self.outcome.successes += i64::from(success);
            self.position.attempts_made += 1;
            self.position.under_way = None;
        }
    }

    /// Returns whether the attempt succeeded, once it is over.
    #[inline]
    fn roll(&mut self, throw: impl FnOnce(Check, i32) -> Throw) -> Option<bool> {
        let Session { rolls, mut check, resistance, .. } = *self.session;
        check.advantage += i32::from(self.buy(Purchase::Advantage));
        let position = &mut self.position;
        let flow = rolls.flow(position.flow, position.has_just_gained);
        let roll = rolls.resolve(check, flow, throw(check, flow.added));
        self.log.tell(Event::Rolled(roll));

        position.flow = rolls.flow_after(&roll, 1);
        position.has_just_gained = roll.earns_flow & (rolls.flow_lasts == FlowLasts::NextRoll);
        position.peak_flow = position.peak_flow.max(position.flow);
        self.outcome.rolls += 1;
        self.outcome.flow_gains += i64::from(roll.earns_flow);
        self.outcome.flow_resets += i64::from(roll.resets_flow());
        position.under_way.get_or_insert(Attempt::new(&rolls, resistance)).count(&roll)
    }

    #[inline]
    fn buy(&mut self, purchase: Purchase) -> bool {
        let (flow, price) = (self.position.flow, self.session.rolls.price(purchase));
        let buys = self.player.buys(purchase, flow) && flow >= price;
        if buys {
            self.position.flow -= price;
            self.log.tell(Event::Bought(purchase, price));
        }
        buys
    }
}

impl Position {
    #[inline]
    fn seen(self, session: &Session) -> Seen {
        let (attempt, flow) = (self.attempts_made + 1, self.flow.into());
        Seen {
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
