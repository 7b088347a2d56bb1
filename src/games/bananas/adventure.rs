//! Adventures of challenges, and campaigns of adventures.

use super::challenge::{self, Log, Position, Scene};
use super::event::Event;
use super::modes::Table;
use super::party::{MAX_PLAYERS, Party};
use super::rules::{Payout, Rules};
use super::spending;
use crate::dice::{Dice, Streams};
use crate::engine::metrics;

metrics! {
    pub struct Outcome {
        win: Ending "Won the challenge at the last place",
        lost_at_last_place: Ending "Lost the challenge at the last place",
        lost_to_losses: Ending "Lost too many challenges on the way",
        challenges: Mean "Challenges played",
        losses: Mean "Challenges lost",
        turns: Mean "Turns taken in all",
        final_pile: Mean "Starting pile of the last challenge played",
        stones_spent: Mean "Stones spent by all players",
        stones_left: Mean "Stones that the players hold at the end",
    }
}

metrics! {
    pub struct Campaign {
        win: Rate "Won every adventure",
        adventures_won: Mean "Adventures won before the first loss",
    }
}

/// An adventure under way.
pub struct Adventure {
    pub position: Position,
    pub stones: [i64; MAX_PLAYERS],
    /// The last starting pile, without any boss.
    pile: i32,
    pub outcome: Outcome,
}

impl Adventure {
    pub fn new(rules: &Rules, party: Party) -> Self {
        let position = Position::new(party, Scene::first(rules, rules.journey.places));
        Self { position, stones: [0; MAX_PLAYERS], pile: rules.first_pile(), outcome: Outcome::default() }
    }

    /// Counts a finished challenge, and lets the players share out and spend. False if the adventure ends here.
    #[inline(always)]
    pub fn settle(&mut self, table: &Table, played: &challenge::Played, log: &mut impl Log) -> bool {
        let (rules, scene, won) = (&table.rules, self.position.scene, played.outcome.win);
        let outcome = &mut self.outcome;
        outcome.challenges += 1;
        outcome.losses += i64::from(!won);
        outcome.turns += played.outcome.turns;
        outcome.final_pile = scene.starting_pile.into();
        if scene.places_left == 0 || outcome.losses == i64::from(rules.journey.max_losses) {
            outcome.win = won;
            outcome.lost_at_last_place = !won && scene.places_left == 0;
            outcome.lost_to_losses = scene.places_left > 0;
            outcome.stones_left = self.stones.iter().sum();
            return false;
        }

        if won {
            let payout = match rules.journey.payout {
                Payout::Pile => self.position.trouble,
                Payout::Rolled => played.trouble_rolled,
            };
            let each = payout / rules.players as i32;
            self.stones[..rules.players].iter_mut().for_each(|stones| *stones += i64::from(each));
            log.tell(Event::PaidOut { each });
        }
        if table.policy.spends() {
            outcome.stones_spent += spending::restore(&rules.prices, &mut self.position.party, &mut self.stones, log);
        }
        log.tell(Event::SpendingEnds { stones: &self.stones[..rules.players] });
        true
    }

    /// Moves on to the next challenge.
    #[inline(always)]
    pub fn travel(&mut self, rules: &Rules, dice: &mut impl Dice) {
        let (journey, last) = (&rules.journey, self.position.scene);
        let moved = journey.travel.roll(dice).clamp(1, last.places_left);
        let growth = journey.pile_growth.roll(dice)
            + (0..rules.players).map(|_| journey.pile_growth_per_player.roll(dice)).sum::<i32>();
        self.pile = (self.pile + growth).max(1);
        let losses = self.outcome.losses as i32;
        self.position.begin(Scene::new(
            rules,
            last.number + 1,
            last.place + moved,
            last.places_left - moved,
            losses,
            self.pile,
        ));
    }
}

/// Plays adventure `number` of a campaign, counting from 1.
#[inline(always)]
pub fn play(table: &Table, party: Party, number: i32, streams: Streams, log: &mut impl Log) -> Outcome {
    // Each challenge has its own dice, which start with the way there, so that variants meet the same dungeon.
    let dice_for = |challenge: i32| streams.scene((number << 16 | challenge) as u32);
    log.tell(Event::AdventureBegins { number, party: &party });
    let mut adventure = Adventure::new(&table.rules, party);
    let mut dice = dice_for(1);
    loop {
        let played = challenge::play(table, &mut adventure.position, &mut adventure.stones, &mut dice, log);
        if !adventure.settle(table, &played, log) {
            log.tell(Event::AdventureEnds { number, outcome: &adventure.outcome });
            return adventure.outcome;
        }
        dice = dice_for(adventure.position.scene.number + 1);
        adventure.travel(&table.rules, &mut dice);
    }
}

pub fn campaign(table: &Table, streams: Streams, log: &mut impl Log) -> Campaign {
    let mut party = table.rules.party;
    let mut won = 0;
    while won < table.rules.adventures && play(table, party, won + 1, streams, log).win {
        won += 1;
        party.gear[..party.players].iter_mut().for_each(|gear| table.policy.level_up(&mut gear.traits.unmarked));
    }
    Campaign { win: won == table.rules.adventures, adventures_won: won.into() }
}
