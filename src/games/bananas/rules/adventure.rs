//! An adventure: challenges along a list of places, with spending in between.

use super::event::{Event, Log};
use super::party::{Party, Purses};
use super::player::Player;
use super::position::{ChallengeSetup, Position};
use super::{challenge, spending};
use crate::dice::{Dice, Streams};
use crate::games::bananas::parameters::{Payout, Rules};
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

/// An adventure under way.
pub struct Adventure {
    pub position: Position,
    pub stones: Purses,
    pub outcome: Outcome,
}

impl Adventure {
    #[inline]
    pub fn new(rules: &Rules, party: Party, number: i32) -> Self {
        let challenge = ChallengeSetup { adventure: number, ..ChallengeSetup::first(rules, rules.setup.places) }
            .with_sample_targets(rules);
        Self { position: Position::new(party, challenge), stones: Purses::default(), outcome: Outcome::default() }
    }

    /// Plays challenges until the adventure is won or lost.
    #[inline]
    pub fn play(&mut self, rules: &Rules, player: &impl Player, streams: Streams, log: &mut impl Log) -> Outcome {
        const MOST_CHALLENGES: i32 = 1 << 16;
        let number = self.position.challenge.adventure;
        log.tell(Event::AdventureBegins { number, party: &self.position.party });
        for challenge in 1.. {
            // Common random numbers: each challenge has its own random stream, and the travel and the pile's growth are
            // rolled first. Variants of the rules therefore meet the same places and piles.
            let stream = (number * MOST_CHALLENGES + challenge) as u32;
            let (dice, agent_dice) = (&mut streams.scene(stream), &mut streams.agent_dice(stream));
            if challenge > 1 {
                self.travel(rules, dice);
            } else if rules.targets.have_dice() {
                self.position.begin(self.position.challenge.set_up(rules, &mut streams.scene(stream - 1)));
            }
            let played = challenge::play(rules, &mut self.position, &mut self.stones, player, dice, agent_dice, log);
            if !self.finish_challenge(rules, &played, player, log) {
                break;
            }
        }
        log.tell(Event::AdventureEnds { number, outcome: &self.outcome });
        self.outcome
    }

    /// Records a finished challenge, pays out after a win, and lets the players spend. Returns whether the adventure
    /// goes on.
    #[inline]
    pub fn finish_challenge(
        &mut self,
        rules: &Rules,
        played: &challenge::Played,
        player: &impl Player,
        log: &mut impl Log,
    ) -> bool {
        let (challenge, won, outcome) = (self.position.challenge, played.outcome.win, &mut self.outcome);
        outcome.challenges += 1;
        outcome.losses += i64::from(!won);
        outcome.turns += played.outcome.turns;
        outcome.final_pile = challenge.starting_pile.into();
        if challenge.places_left == 0 || outcome.losses == i64::from(rules.journey.max_losses) {
            outcome.win = won;
            outcome.lost_at_last_place = !won && challenge.places_left == 0;
            outcome.lost_to_losses = challenge.places_left > 0;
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
        if player.spends(rules, &self.position, log) {
            outcome.stones_spent +=
                spending::spend_in_turns(&rules.prices, &mut self.position.party, &mut self.stones, player, log);
        }
        log.tell(Event::SpendingEnds { stones: &self.stones[..rules.players] });
        true
    }

    /// Rolls the distance travelled and the pile's growth, and sets up the next challenge.
    #[inline(always)]
    pub fn travel(&mut self, rules: &Rules, dice: &mut impl Dice) {
        let (journey, last) = (&rules.journey, self.position.challenge);
        let moved = journey.travel.roll(dice).clamp(1, last.places_left);
        let growth = journey.pile_growth.roll(dice)
            + (0..rules.players).map(|_| journey.pile_growth_per_player.roll(dice)).sum::<i32>();
        let (number, losses, growth) = (last.number + 1, self.outcome.losses as i32, last.growth + growth);
        self.position.begin(
            ChallengeSetup {
                number,
                place: last.place + moved,
                places_left: last.places_left - moved,
                losses,
                growth,
                ..last
            }
            .set_up(rules, dice),
        );
    }
}
