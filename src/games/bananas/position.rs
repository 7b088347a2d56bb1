//! A position, and what one turn does to it. A turn is a function of the position, the choice and the roll.

use std::hint::select_unpredictable;

use super::event::{Event, Log};
use super::hindrance::Span;
use super::party::{Item, Kit, Party, Seat, Whose};
use super::pool::{Pool, Roll, Stance};
use super::rules::{Finish, Rules, Stage};
use super::trouble_list::ItemEffect;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Ending {
    Won,
    LostToTable,
    LostToRoll,
    LostToClock,
    Stalled,
}

/// What a player picks before rolling. A rank of 0 is no trait, or no item.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Choice {
    pub trait_rank: i32,
    pub item_rank: i32,
    pub blue: i32,
    pub banana: bool,
}

/// Where a challenge stands in its adventure, and what it is played to.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Scene {
    /// Which of the campaign's adventures this is in, from 1.
    pub adventure: i32,
    /// Which of the adventure's challenges this is, from 1.
    pub number: i32,
    pub place: i32,
    pub places_left: i32,
    pub losses: i32,
    /// Stones that the pile has grown by since the first challenge.
    pub growth: i32,
    pub starting_pile: i32,
    pub limit: i32,
    /// For the whole party.
    pub round_trouble: i32,
}

/// All that a player at the table can see.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Position {
    pub party: Party,
    pub scene: Scene,
    pub pile: i32,
    pub trouble: i32,
    /// Stones that join the pile when the next round starts.
    pub reinforcements: i32,
    /// From 1.
    pub round: i32,
}

/// What a turn came to.
#[derive(Clone, Copy, Debug, Default)]
pub struct Turn {
    pub trophies: i32,
    pub trouble: i32,
    pub items_erased: i32,
    pub ends_round: bool,
    pub ending: Option<Ending>,
}

impl Scene {
    /// The first challenge of an adventure with this many places. A lone challenge is an adventure of one.
    pub fn first(rules: &Rules, places: i32) -> Self {
        Self { adventure: 1, number: 1, place: 1, places_left: places - 1, ..Self::default() }.set_up(rules)
    }

    /// Works out the pile and the limit from the rest.
    #[inline(always)]
    pub fn set_up(self, rules: &Rules) -> Self {
        let players = rules.players as i32;
        let stage = || Stage {
            players: players.into(),
            place: self.place.into(),
            places: (self.place + self.places_left).into(),
            last_place: (self.places_left == 0).into(),
            challenge: self.number.into(),
            losses: self.losses.into(),
            adventure: self.adventure.into(),
        };
        let first_pile = (rules.pile_per_player.at(stage) * players + rules.pile_extra.at(stage)).max(1);
        let pile = (first_pile + self.growth).max(1);
        Self {
            growth: pile - first_pile,
            starting_pile: if self.places_left == 0 { (pile + rules.boss_extra).max(1) } else { pile },
            limit: rules.limit_per_player.at(stage) * players + rules.limit_extra.at(stage),
            round_trouble: rules.round_trouble.at(stage) * players,
            ..self
        }
    }

    /// Whether losing this challenge loses the adventure.
    #[inline]
    pub fn is_last_life(&self, rules: &Rules) -> bool {
        self.places_left == 0 || self.losses + 1 == rules.journey.max_losses
    }
}

impl Position {
    #[inline]
    pub fn new(party: Party, scene: Scene) -> Self {
        Self { party, scene, pile: scene.starting_pile, trouble: 0, reinforcements: 0, round: 1 }
    }

    /// Clears the table for the party's next challenge.
    #[inline]
    pub fn begin(&mut self, scene: Scene) {
        self.party.hindrances.begin_challenge();
        (self.scene, self.pile, self.trouble, self.reinforcements, self.round) = (scene, scene.starting_pile, 0, 0, 1);
    }

    /// Marks what the player chose, and gives them their dice.
    #[inline(always)]
    pub fn take_dice(&mut self, seat: Seat, choice: Choice) -> Pool {
        let party = &mut self.party;
        party.gear[seat].traits.mark(choice.trait_rank);
        party.gear[seat].items.mark(choice.item_rank);
        party.bananas &= !(u16::from(choice.banana) << seat);
        let without_banana = select_unpredictable(party.hindrances.hinder(seat), Stance::Hindered, Stance::Normal);
        let stance = select_unpredictable(choice.banana, Stance::Banana, without_banana);
        party.hindrances.remove(seat, Span::NextRoll);
        Pool { blue: choice.blue as u8, yellow: (choice.trait_rank + choice.item_rank) as u8, stance }
    }

    #[inline(always)]
    pub fn resolve(&mut self, rules: &Rules, seat: Seat, roll: Roll, log: &mut impl Log) -> Turn {
        if rules.finish == Finish::WinFirst && i32::from(roll.successes) >= self.pile {
            log.tell(Event::TroubleSkipped);
            let trophies = self.take_trophies(seat, self.pile, log);
            return Turn { trophies, ending: Some(Ending::Won), ..Turn::default() };
        }

        log.tell(Event::TroubleRead { seat, roll });
        let (cell, trouble) = (rules.trouble_list.cell(roll.red, roll.trouble), i32::from(roll.trouble));
        self.party.hindrances |= cell.hinders[seat];
        self.pile += i32::from(cell.stones_now);
        self.reinforcements += i32::from(cell.stones_next_round);
        let mut items_erased = 0;
        for &effect in &cell.items {
            items_erased += lose_items(&mut self.party, effect, seat, trouble, log);
        }

        self.trouble += trouble;
        let trophies = self.take_trophies(seat, roll.kept.into(), log);
        let goes_on = !cell.loses && self.pile > 0 && self.trouble <= self.scene.limit;
        let ending = (!goes_on).then(|| self.ending(rules, cell.loses));
        Turn { trophies, trouble, items_erased, ends_round: cell.ends_round, ending }
    }

    /// How a roll has ended the challenge.
    #[inline(never)]
    fn ending(&self, rules: &Rules, is_lost_outright: bool) -> Ending {
        let wins = (self.pile == 0) & ((self.trouble <= self.scene.limit) | (rules.finish == Finish::ListThenWin));
        if is_lost_outright { Ending::LostToTable } else { select_unpredictable(wins, Ending::Won, Ending::LostToRoll) }
    }

    #[inline(always)]
    fn take_trophies(&mut self, seat: Seat, successes: i32, log: &mut impl Log) -> i32 {
        let trophies = successes.min(self.pile);
        self.pile -= trophies;
        log.tell(Event::TrophiesTaken { seat, trophies, position: self });
        trophies
    }

    #[inline(always)]
    pub fn end_round(&mut self, rules: &Rules, log: &mut impl Log) -> Option<Ending> {
        self.trouble += self.scene.round_trouble;
        log.tell(Event::RoundEnds { position: self });
        if self.trouble > self.scene.limit {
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

/// Plays one of the Trouble List's effects on items, and returns how many it erased.
#[inline(never)]
fn lose_items(party: &mut Party, effect: ItemEffect, roller: Seat, trouble: i32, log: &mut impl Log) -> i32 {
    let mut erase = |party: &mut Party, item: Item| {
        party.erase(item);
        log.tell(Event::Erased(item));
        1
    };
    match effect {
        ItemEffect::MarkLowest(whose) => {
            if let Some(item) = party.item(whose, roller, Kit::lowest_unmarked) {
                party.gear[item.owner].items.mark(item.rank);
                log.tell(Event::Marked(item));
            }
            0
        }
        ItemEffect::EraseCheapest(whose) => {
            party.item(whose, roller, Kit::cheapest).map_or(0, |item| erase(party, item))
        }
        ItemEffect::EraseBest(whose) => party.item(whose, roller, Kit::best).map_or(0, |item| erase(party, item)),
        ItemEffect::EraseWorth(worth) => {
            let (mut owed, mut erased) = (worth.at(trouble), 0);
            while owed > 0
                && let Some(item) = party.item(Whose::Party, roller, Kit::cheapest)
            {
                owed -= item.rank;
                erased += erase(party, item);
            }
            erased
        }
    }
}
