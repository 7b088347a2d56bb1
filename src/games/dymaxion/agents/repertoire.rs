//! Works out, without playing, which actions an agent and the designer's tactics could ever take. Reports use this to
//! warn when a scenario changes a rule that is never met, such as the price of something that is never bought.

use super::Policy;
use super::choices::{Choices, SpendFlow};
use super::tactics::Order;
use crate::games::agents::{Agent, UnusedAction};
use crate::games::dymaxion::rules::terms::{Mood, Purchase};
use crate::params::Word;
use crate::text;

impl Policy {
    /// The moods whose mishap tables a report lists: all of them if the mood can vary, and otherwise the agent's own.
    pub fn moods(&self, habits: &Choices) -> Vec<Mood> {
        if self.agent == Agent::Novice || self.may_order(|order| matches!(order, Order::Mood(_))) {
            Mood::all().to_vec()
        } else {
            vec![self.usual(habits).mood]
        }
    }

    /// The actions that are never taken in mode `crawl`, each with the keys that then have no effect.
    pub fn unmet_on_a_crawl(&self, habits: &Choices) -> Vec<UnusedAction> {
        let (driven, others): (Vec<Mood>, Vec<_>) = Mood::all().iter().partition(|&&mood| self.may_drive(habits, mood));
        let moods = others.iter().map(|mood| UnusedAction {
            conduct: format!(
                "drives in the {} mood",
                text::or_list(&driven.iter().map(Mood::to_string).collect::<Vec<_>>())
            ),
            keys: vec![format!("rules.mishaps.{mood}"), format!("rules.moods.{mood}")],
            remedy: format!("policy.mood={mood}"),
        });
        let mut unmet: Vec<_> = moods.chain(self.unmet_purchases(habits, Purchase::all())).collect();
        if !self.may_skip_sleep(habits) {
            unmet.push(UnusedAction::new(
                "skips sleep",
                &["rules.sleep_difficulty", "rules.perk_figures.energy"],
                "policy.push=1",
            ));
        }
        if !self.may_overdrive(habits) {
            unmet.push(UnusedAction::new("goes into overdrive", &["rules.overdrive_dice"], "policy.overdrive=true"));
        }
        unmet
    }

    /// The purchases that are never made in mode `attempts`.
    pub fn unmet_in_a_session(&self, habits: &Choices) -> Vec<UnusedAction> {
        self.unmet_purchases(habits, &[Purchase::Advantage, Purchase::Auto])
    }

    fn unmet_purchases(&self, habits: &Choices, on_offer: &[Purchase]) -> Vec<UnusedAction> {
        let unmet = |purchase: &Purchase| {
            let (action, keys): (_, &[_]) = match purchase {
                Purchase::Advantage => ("buys an advantage", &["rules.flow_prices.advantage"]),
                Purchase::Assist => ("assists with flow", &["rules.flow_prices.assist", "rules.assist_bonus"]),
                Purchase::Heal => ("heals with flow", &["rules.flow_prices.heal"]),
                Purchase::Auto => ("buys a success", &["rules.flow_prices.auto"]),
            };
            UnusedAction::new(action, keys, &format!("policy.flow={purchase}"))
        };
        on_offer.iter().filter(|&&purchase| !self.may_buy(habits, purchase)).map(unmet).collect()
    }

    fn may_drive(&self, habits: &Choices, mood: Mood) -> bool {
        self.agent == Agent::Novice
            || self.usual(habits).mood == mood
            || self.may_order(|order| matches!(order, Order::Mood(ordered) if *ordered == mood))
    }

    fn may_buy(&self, habits: &Choices, purchase: Purchase) -> bool {
        let when_called_for = match self.agent {
            Agent::Novice => true,
            Agent::Fixed => false,
            Agent::Steady => matches!(purchase, Purchase::Heal | Purchase::Advantage),
            Agent::Expert => purchase == Purchase::Heal,
        };
        let buys_it = |flow: SpendFlow| Choices { flow, ..Choices::CAREFUL }.spends_on(purchase);
        when_called_for
            || self.usual(habits).spends_on(purchase)
            || self.may_order(|order| matches!(order, Order::Flow(flow) if buys_it(*flow)))
    }

    fn may_skip_sleep(&self, habits: &Choices) -> bool {
        self.usual(habits).push > 0 || self.may_order(|order| matches!(order, Order::Push(_)))
    }

    fn may_overdrive(&self, habits: &Choices) -> bool {
        self.agent == Agent::Novice
            || self.usual(habits).overdrive
            || self.may_order(|order| matches!(order, Order::Overdrive(_)))
    }

    /// Whether any tactic has an order that satisfies `predicate`.
    fn may_order(&self, predicate: impl Fn(&Order) -> bool) -> bool {
        self.tactics.orders().any(predicate)
    }
}
