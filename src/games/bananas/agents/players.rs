//! Implements the rules' `Player` trait for every agent: asks the agent for its choice, then lets the designer's
//! tactics overrule it.

use super::fixed::Spend;
use super::tactics::{self, Order};
use super::{Habits, Policy, novice, shopping, steady};
use crate::dice::Dice;
use crate::games::bananas::parameters::Rules;
use crate::games::bananas::rules::campaign::LevelUp;
use crate::games::bananas::rules::event::Log;
use crate::games::bananas::rules::party::Seat;
use crate::games::bananas::rules::player::Player;
use crate::games::bananas::rules::position::Position;
use crate::games::bananas::rules::spending::{Purchase, Shop};
use crate::games::bananas::rules::turn::Choice;

#[derive(Clone, Copy)]
pub struct Players<'a> {
    pub policy: &'a Policy,
    pub habits: &'a Habits,
}

impl Player for Players<'_> {
    #[inline]
    fn choose(
        &self,
        rules: &Rules,
        position: &Position,
        seat: Seat,
        agent_dice: &mut impl Dice,
        log: &mut impl Log,
    ) -> Choice {
        let mut choice = match self.habits {
            Habits::Novice => novice::choose(position, seat, agent_dice),
            Habits::Fixed => self.policy.fixed.choose(rules, position, seat, agent_dice, log),
            Habits::Steady => steady::choose(rules, position, seat),
            Habits::Expert(expert) => expert.choose(rules, position, seat),
        };
        if !self.policy.tactics.is_empty() {
            choice = tactics::overrule(&self.policy.tactics, rules, position, seat, choice, log);
        }
        // Make the choice legal: no more blue dice than allowed, and no banana that is already used.
        Choice {
            blue: choice.blue.min(rules.max_blue),
            banana: choice.banana & position.party.has_banana(seat),
            ..choice
        }
    }

    #[inline]
    fn spends(&self, rules: &Rules, position: &Position, log: &mut impl Log) -> bool {
        let own = if let Habits::Fixed = self.habits { self.policy.fixed.spend } else { Spend::Restore };
        let wanted = |order: &Order| if let Order::Spend(spend) = *order { Some(spend) } else { None };
        tactics::order_after_challenge(&self.policy.tactics, rules, position, log, wanted).unwrap_or(own)
            == Spend::Restore
    }

    #[inline(always)]
    fn purchase(&self, shop: &Shop<'_>, buyer: Seat) -> Option<Purchase> {
        shopping::restore(shop, buyer)
    }

    fn level_up(&self, rules: &Rules, position: &Position, log: &mut impl Log) -> LevelUp {
        let own = match self.habits {
            Habits::Novice => LevelUp::Wide,
            Habits::Fixed => self.policy.fixed.level_up,
            // Few challenges reach a third round, so the second trait matters more than the third.
            Habits::Steady | Habits::Expert(_) => LevelUp::Tall,
        };
        let wanted = |order: &Order| if let Order::LevelUp(level_up) = *order { Some(level_up) } else { None };
        tactics::order_after_challenge(&self.policy.tactics, rules, position, log, wanted).unwrap_or(own)
    }
}
