//! A designer's tactics (`[[policy.rule]]`) for this game: the variables that their conditions can read, the choices
//! that they can set, and how they overrule the agent.

use super::fixed::{Spend, UseGear};
use crate::games::agents::{TacticOption, Tactics};
use crate::games::bananas::parameters::Rules;
use crate::games::bananas::rules::campaign::LevelUp;
use crate::games::bananas::rules::event::{Event, Log};
use crate::games::bananas::rules::party::Seat;
use crate::games::bananas::rules::position::Position;
use crate::games::bananas::rules::roll::MAX_BLUE;
use crate::games::bananas::rules::turn::Choice;
use crate::params::{Expression, variables};
use crate::params::{Sheet, cut};

variables! {
    struct TacticVariables in TACTIC_SCOPE
        "for tactics, before each roll, and at the end of a challenge for `spend` and `level_up`",
        words &[&["never", "first"]],
    {
        pile "Stones left in the challenge pile",
        trouble "Trouble so far in this challenge",
        limit "The trouble limit",
        reinforcements "Stones that join the pile next round",
        round "The round, from 1",
        seat "The roller's seat, from 1",
        players "Players at the table",
        yellow "Yellow dice from the roller's best unmarked trait and item",
        hindered "Whether the roller is hindered",
        has_banana "Whether the roller's banana is unmarked",
        bananas "Unmarked bananas in the party",
        place "The place, from 1",
        last_place "Whether this is the last place",
        challenge "The challenge's number in the adventure, from 1",
        losses "Challenges lost before this one",
        last_life "Whether losing this challenge loses the adventure",
        blue "The blue dice that the agent would take",
    }
}

impl TacticVariables {
    #[inline]
    fn at(rules: &Rules, position: &Position, seat: Seat, best: Choice, blue: i32) -> Self {
        let Position { party, challenge, .. } = position;
        Self {
            pile: position.pile.into(),
            trouble: position.trouble.into(),
            limit: challenge.limit.into(),
            reinforcements: position.reinforcements.into(),
            round: position.round.into(),
            seat: seat as i64 + 1,
            players: party.players as i64,
            yellow: best.yellow().into(),
            hindered: party.hindrances.is_hindered(seat).into(),
            has_banana: party.has_banana(seat).into(),
            bananas: party.bananas.count().into(),
            place: challenge.place.into(),
            last_place: (challenge.places_left == 0).into(),
            challenge: challenge.number.into(),
            losses: challenge.losses.into(),
            last_life: challenge.is_last_life(rules).into(),
            blue: blue.into(),
        }
    }
}

/// A choice that a tactic sets, with its value.
pub enum Order {
    Blue(Expression),
    Gear(UseGear),
    Banana(Expression),
    Spend(Spend),
    LevelUp(LevelUp),
}

pub fn read(sheet: &mut Sheet<'_>) -> Tactics<Order> {
    let options = [
        TacticOption::expression("blue", &TACTIC_SCOPE, Order::Blue),
        TacticOption::choice("gear", Order::Gear),
        TacticOption::expression("banana", &TACTIC_SCOPE, Order::Banana),
        TacticOption::choice("spend", Order::Spend),
        TacticOption::choice("level_up", Order::LevelUp),
    ];
    Tactics::read(&TACTIC_SCOPE, &options, sheet)
}

/// Returns the agent's choice for a roll, with the changes that the matching tactics order.
#[inline]
pub fn overrule(
    tactics: &Tactics<Order>,
    rules: &Rules,
    position: &Position,
    seat: Seat,
    mut choice: Choice,
    log: &mut impl Log,
) -> Choice {
    let best = Choice::best_of(&position.party.gear[seat]);
    let fired = tactics.apply(TacticVariables::at(rules, position, seat, best, choice.blue), |order, variables| {
        match order {
            Order::Blue(dice) => choice.blue = cut(dice.evaluate(variables), &(0..=MAX_BLUE)),
            Order::Banana(switch) => choice.banana = switch.evaluate(variables) != 0,
            Order::Gear(UseGear::Best) => (choice.trait_rank, choice.item_rank) = (best.trait_rank, best.item_rank),
            Order::Gear(UseGear::None) => (choice.trait_rank, choice.item_rank) = (0, 0),
            Order::Spend(_) | Order::LevelUp(_) => return false,
        }
        true
    });
    log.tell(Event::Overruled(fired));
    choice
}

/// What the tactics order, if anything, for a choice made after the challenge that ended in `position`. `wanted` picks
/// out the orders for that choice: spending, or levelling up.
#[inline]
pub fn order_after_challenge<T>(
    tactics: &Tactics<Order>,
    rules: &Rules,
    position: &Position,
    log: &mut impl Log,
    wanted: impl Fn(&Order) -> Option<T>,
) -> Option<T> {
    if tactics.is_empty() {
        return None;
    }
    let mut ordered = None;
    let fired = tactics.apply(TacticVariables::at(rules, position, 0, Choice::default(), 0), |order, _| {
        wanted(order).map(|choice| ordered = Some(choice)).is_some()
    });
    log.tell(Event::Overruled(fired));
    ordered
}
