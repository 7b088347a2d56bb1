//! Finds the actions that an agent and its tactics never take, such as investing. The designer is then warned if the
//! scenario changes a rule that only matters to such an action.

use super::Policy;
use super::choices::Choices;
use super::tactics::Order;
use crate::games::agents::{Agent, UnusedAction};
use crate::games::dungeonauts::rules::employee::Advance;

impl Policy {
    /// The actions that are never taken in a season, each with the keys that therefore have no effect.
    pub fn unmet_in_a_season(&self, habits: &Choices) -> Vec<UnusedAction> {
        let mut unmet = self.unmet_in_a_move(habits);
        if !self.may_invest(habits) {
            let keys = ["rules.investment", "rules.franchise_xp_per_level"];
            unmet.push(UnusedAction::new("invests", &keys, "policy.investments=1"));
        }
        if !self.may_give_a_raise(habits) {
            unmet.push(UnusedAction::new("gives a raise", &["rules.raise"], "policy.counter_offer=true"));
        }
        unmet
    }

    /// The actions that are never taken in a move, each with the keys that therefore have no effect.
    pub fn unmet_in_a_move(&self, habits: &Choices) -> Vec<UnusedAction> {
        let keys = ["rules.suggestion_bonus", "rules.suggestion_rate"];
        if self.may_follow(habits) {
            Vec::new()
        } else {
            vec![UnusedAction::new("follows a suggestion", &keys, "policy.follow=1")]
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
            Order::CounterOffer(_) => true,
            Order::Follow(_)
            | Order::MaxGigs(_)
            | Order::Smuggle(_)
            | Order::Reserve(_)
            | Order::Investments(_)
            | Order::FireAt(_) => false,
        };
        let usual = self.usual(habits);
        self.agent == Agent::Novice
            || usual.counter_offer
            || usual.advance.contains(&Advance::Raise)
            || self.tactics.orders().any(may_order_it)
    }
}
