//! What a designer's tactics can see, and what they can order.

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
    struct Seen in SEEN "for tactics, before each roll, and at the end of a challenge for `spend` and `level_up`", words &[&["never", "first"]], {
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

impl Seen {
    #[inline]
    fn at(rules: &Rules, position: &Position, seat: Seat, best: Choice, blue: i32) -> Self {
        let Position { party, scene, .. } = position;
        Self {
            pile: position.pile.into(),
            trouble: position.trouble.into(),
            limit: scene.limit.into(),
            reinforcements: position.reinforcements.into(),
            round: position.round.into(),
            seat: seat as i64 + 1,
            players: party.players as i64,
            yellow: best.yellow().into(),
            hindered: party.hindrances.hinder(seat).into(),
            has_banana: party.has_banana(seat).into(),
            bananas: party.bananas.count().into(),
            place: scene.place.into(),
            last_place: (scene.places_left == 0).into(),
            challenge: scene.number.into(),
            losses: scene.losses.into(),
            last_life: scene.is_last_life(rules).into(),
            blue: blue.into(),
        }
    }
}

pub enum Order {
    Blue(Expression),
    Gear(UseGear),
    Banana(Expression),
    Spend(Spend),
    LevelUp(LevelUp),
}

pub fn read(sheet: &mut Sheet<'_>) -> Tactics<Order> {
    let options = [
        TacticOption::expression("blue", &SEEN, Order::Blue),
        TacticOption::choice("gear", Order::Gear),
        TacticOption::expression("banana", &SEEN, Order::Banana),
        TacticOption::choice("spend", Order::Spend),
        TacticOption::choice("level_up", Order::LevelUp),
    ];
    Tactics::read(&SEEN, &options, sheet)
}

/// The agent's choice for a roll, once the tactics have had their say.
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
    let fired = tactics.apply(Seen::at(rules, position, seat, best, choice.blue), |order, seen| {
        match order {
            Order::Blue(dice) => choice.blue = cut(dice.evaluate(seen), &(0..=MAX_BLUE)),
            Order::Banana(switch) => choice.banana = switch.evaluate(seen) != 0,
            Order::Gear(UseGear::Best) => (choice.trait_rank, choice.item_rank) = (best.trait_rank, best.item_rank),
            Order::Gear(UseGear::None) => (choice.trait_rank, choice.item_rank) = (0, 0),
            Order::Spend(_) | Order::LevelUp(_) => return false,
        }
        true
    });
    log.tell(Event::Overruled(fired));
    choice
}

/// The tactics' order, if they have one, for a choice that is made after the challenge that ended in `position`.
#[inline]
pub fn afterwards<T>(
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
    let fired = tactics.apply(Seen::at(rules, position, 0, Choice::default(), 0), |order, _| {
        wanted(order).map(|choice| ordered = Some(choice)).is_some()
    });
    log.tell(Event::Overruled(fired));
    ordered
}
