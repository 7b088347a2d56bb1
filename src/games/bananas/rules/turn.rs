//! Applies one turn, or the end of a round, to a position. Nothing here is random: a turn's result depends only on the
//! position, the player's choice and the roll.

use super::event::{Event, Log};
use super::gear::Gear;
use super::hindrance::Span;
use super::party::Seat;
use super::position::Position;
use super::roll::{Pool, Roll, Stance};
use crate::games::bananas::parameters::{Finish, Rules};
use crate::games::branchless::either;

/// What a player picks before rolling. A rank of 0 is no trait, or no item.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Choice {
    pub trait_rank: i32,
    pub item_rank: i32,
    pub blue: i32,
    pub banana: bool,
}

impl Choice {
    /// The best unmarked trait and item, with no blue dice and no banana.
    #[inline]
    pub fn best_of(gear: &Gear) -> Self {
        Self { trait_rank: gear.traits.unmarked.best(), item_rank: gear.items.unmarked.best(), ..Self::default() }
    }

    #[inline]
    pub fn yellow(self) -> i32 {
        self.trait_rank + self.item_rank
    }
}

/// The result of one turn. Trophies are the stones that the player took from the pile.
#[derive(Clone, Copy, Debug, Default)]
pub struct Turn {
    pub trophies: i32,
    pub trouble: i32,
    pub items_erased: i32,
    pub ends_round: bool,
    pub ending: Option<Ending>,
}

/// How a challenge ended. The metrics of `challenge::Outcome` describe each way.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Ending {
    Won,
    LostToTable,
    LostToRoll,
    LostToClock,
    Stalled,
}

impl Position {
    /// Marks the trait, item and banana that the player chose, and returns the pool of dice to roll.
    #[inline]
    pub fn take_dice(&mut self, seat: Seat, choice: Choice) -> Pool {
        let party = &mut self.party;
        party.gear[seat].traits.mark(choice.trait_rank);
        party.gear[seat].items.mark(choice.item_rank);
        party.bananas.remove_if(choice.banana, seat);
        let without_banana = either(party.hindrances.is_hindered(seat), Stance::Hindered, Stance::Normal);
        let stance = either(choice.banana, Stance::Banana, without_banana);
        party.hindrances.remove(seat, Span::NextRoll);
        Pool { blue: choice.blue as u8, yellow: choice.yellow() as u8, stance }
    }

    /// Applies a roll: plays its cell of the Trouble List, adds its trouble, and takes a stone for each success left.
    #[inline]
    pub fn resolve(&mut self, rules: &Rules, seat: Seat, roll: Roll, log: &mut impl Log) -> Turn {
        if rules.finish == Finish::WinFirst && i32::from(roll.successes) >= self.pile {
            log.tell(Event::TroubleSkipped);
            let trophies = self.take_trophies(seat, self.pile, log);
            return Turn { trophies, ending: Some(Ending::Won), ..Turn::default() };
        }

        log.tell(Event::TroubleRead { seat, roll });
        let (cell, trouble) = (rules.trouble_list.cell(roll.red, roll.trouble), i32::from(roll.trouble));
        self.party.hindrances.add_all(cell.hinders[seat]);
        self.pile += i32::from(cell.stones_now);
        self.reinforcements += i32::from(cell.stones_next_round);
        let mut items_erased = 0;
        for effect in &cell.items {
            items_erased += effect.apply(&mut self.party, seat, trouble, log);
        }

        self.trouble += trouble;
        let trophies = self.take_trophies(seat, roll.kept.into(), log);
        let goes_on = !cell.loses && self.pile > 0 && self.trouble <= self.challenge.limit;
        let ending = (!goes_on).then(|| self.ending(rules, cell.loses));
        Turn { trophies, trouble, items_erased, ends_round: cell.ends_round, ending }
    }

    /// The ending of a challenge that a roll has just finished.
    #[inline(never)]
    fn ending(&self, rules: &Rules, is_lost_outright: bool) -> Ending {
        let wins = (self.pile == 0) & ((self.trouble <= self.challenge.limit) | (rules.finish == Finish::ListThenWin));
        if is_lost_outright { Ending::LostToTable } else { either(wins, Ending::Won, Ending::LostToRoll) }
    }

    #[inline]
    fn take_trophies(&mut self, seat: Seat, successes: i32, log: &mut impl Log) -> i32 {
        let trophies = successes.min(self.pile);
        self.pile -= trophies;
        log.tell(Event::TrophiesTaken { seat, trophies, position: self });
        trophies
    }

    /// Adds the round's trouble. Returns the ending if the challenge is now over, and otherwise starts the next round.
    #[inline]
    pub fn end_round(&mut self, rules: &Rules, log: &mut impl Log) -> Option<Ending> {
        self.trouble += self.challenge.round_trouble;
        log.tell(Event::RoundEnds { position: self });
        if self.trouble > self.challenge.limit {
            return Some(Ending::LostToClock);
        }
        if self.round == rules.max_rounds {
            return Some(Ending::Stalled);
        }
        log.tell(Event::ReinforcementsArrive { stones: self.reinforcements });
        self.party.hindrances.end(Span::Round);
        self.pile += std::mem::take(&mut self.reinforcements);
        self.round += 1;
        None
    }
}
