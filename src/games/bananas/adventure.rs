//! Adventures of challenges, and campaigns of adventures.

use super::challenge;
use super::event::{Event, Log};
use super::expert::Expert;
use super::modes::Table;
use super::party::{MAX_PLAYERS, Party};
use super::position::{Position, Scene};
use super::rules::{Payout, Rules};
use super::spending;
use crate::dice::{Dice, Streams};
use crate::model::metrics;

metrics! {
    pub struct Outcome {
        win: Ending "Won the challenge at the last place", goal: Maximise;
        lost_at_last_place: Ending "Lost the challenge at the last place";
        lost_to_losses: Ending "Lost too many challenges on the way";
        challenges: Mean "Challenges played";
        losses: Mean "Challenges lost";
        turns: Mean "Turns taken in all";
        final_pile: Mean "Starting pile of the last challenge played";
        stones_spent: Mean "Stones spent by all players";
        stones_left: Mean "Stones that the players hold at the end";
    }
}

metrics! {
    pub struct Campaign {
        win: Rate "Won every adventure", goal: Maximise;
        adventures_won: Mean "Adventures won before the first loss";
    }
}

/// An adventure under way.
pub struct Adventure {
    pub position: Position,
    pub stones: [i64; MAX_PLAYERS],
    pub outcome: Outcome,
}

impl Adventure {
    #[inline(always)]
    pub fn new(rules: &Rules, party: Party, number: i32) -> Self {
        let position = Position::new(
            party,
            Scene { adventure: number, ..Scene::first(rules, rules.journey.places) }.set_up(rules),
        );
        Self { position, stones: [0; MAX_PLAYERS], outcome: Outcome::default() }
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
        if table.policy.spends(rules, &self.position, log) {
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
        let (number, losses, growth) = (last.number + 1, self.outcome.losses as i32, last.growth + growth);
        self.position.begin(
            Scene { number, place: last.place + moved, places_left: last.places_left - moved, losses, growth, ..last }
                .set_up(rules),
        );
    }

    #[inline(always)]
    pub fn play(&mut self, table: &Table, expert: Option<&Expert>, streams: Streams, log: &mut impl Log) -> Outcome {
        let number = self.position.scene.adventure;
        log.tell(Event::AdventureBegins { number, party: &self.position.party });
        for challenge in 1.. {
            // Each challenge has its own dice, which start with the way there, so that variants meet the same dungeon.
            let scene = (number << 16 | challenge) as u32;
            let mut dice = streams.scene(scene);
            if challenge > 1 {
                self.travel(&table.rules, &mut dice);
            }
            let played = challenge::play(
                table,
                expert,
                &mut self.position,
                &mut self.stones,
                (&mut dice, &mut streams.agent_dice(scene)),
                log,
            );
            if !self.settle(table, &played, log) {
                break;
            }
        }
        log.tell(Event::AdventureEnds { number, outcome: &self.outcome });
        self.outcome
    }
}

pub fn campaign(table: &Table, expert: Option<&Expert>, streams: Streams, log: &mut impl Log) -> Campaign {
    let (rules, mut party) = (&table.rules, table.rules.party);
    for number in 1..=rules.adventures {
        let mut adventure = Adventure::new(rules, party, number);
        if !adventure.play(table, expert, streams, log).win {
            return Campaign { win: false, adventures_won: (number - 1).into() };
        }
        table.policy.level_up(
            rules,
            &adventure.position,
            party.gear[..rules.players].iter_mut().map(|gear| &mut gear.traits.unmarked),
            log,
        );
    }
    Campaign { win: true, adventures_won: rules.adventures.into() }
}
