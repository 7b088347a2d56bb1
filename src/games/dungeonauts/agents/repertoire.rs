//! What an agent, with the designer's tactics over it, may ever do, and what it never does.

use super::Policy;
use super::choices::Choices;
use super::tactics::Order;
use crate::games::agents::{Agent, Unmet};
use crate::games::dungeonauts::rules::employee::Advance;

impl Policy {
    pub fn unmet_in_a_season(&self, habits: &Choices) -> Vec<Unmet> {
        let mut unmet = self.unmet_in_a_move(habits);
        if !self.may_invest(habits) {
            let keys = ["rules.investment", "rules.franchise_xp_per_level"];
            unmet.push(Unmet::new("invests", &keys, "policy.investments=1"));
        }
        if !self.may_give_a_raise(habits) {
            unmet.push(Unmet::new("gives a raise", &["rules.raise"], "policy.counter_offer=true"));
        }
        unmet
    }

    pub fn unmet_in_a_move(&self, habits: &Choices) -> Vec<Unmet> {
        let keys = ["rules.suggestion_bonus", "rules.suggestion_rate"];
        if self.may_follow(habits) {
            Vec::new()
        } else {
            vec![Unmet::new("follows a suggestion", &keys, "policy.follow=1")]
        }
    }

    fn may_follow(&self, habits: &Choices) -> bool {
        self.usual(habits).follow.probability() > 0.0
            || self.tactics.orders().any(|order| matches!(order, Order::Follow(_)))
    }

    fn may_invest(&self, habits: &Choices) -> bool {
        matches!(self.agent, Agent::Novice | Agent::Steady)
            || self.usual(habits).investments > 0
            || self.tactics.orders().any(|order| matches!(order, Order::Investments(_)))
    }

    fn may_give_a_raise(&self, habits: &Choices) -> bool {
        let may_order_it = |order: &Order| match order {
            Order::Advance(preferences) => preferences.contains(&Advance::Raise),
            order => matches!(order, Order::CounterOffer(_)),
        };
        let usual = self.usual(habits);
        self.agent == Agent::Novice
            || usual.counter_offer
            || usual.advance.contains(&Advance::Raise)
            || self.tactics.orders().any(may_order_it)
    }
}
