//! Tests of the rules of Dungeons & Bananas, mostly with scripted dice. This file has the helpers that they share.

mod adventure;
mod breakdowns;
mod habits;
mod pool;
mod trouble_list;
mod turn;

use super::agents::Policy;
use super::parameters::{Mode, Rules};
use super::rules::challenge;
use super::rules::gear::Gear;
use super::rules::hindrance::Span;
use super::rules::party::{Purses, Seat, Seats};
use super::rules::player::Player;
use super::rules::position::{ChallengeSetup, Position};
use super::rules::turn::{Choice, Ending, Turn};
use crate::dice::Scripted;
use crate::engine::Control;
use crate::games::bananas::agents::{Habits, Players};
use crate::scenario::Scenario;

/// A challenge that a test plays step by step. Unless changed, four players face 16 stones and a limit of 16.
struct Game {
    rules: Rules,
    agent: Seated,
    position: Position,
}

/// An agent who has learnt the game's rules.
struct Seated(Policy, Habits);

impl Seated {
    fn players(&self) -> Players<'_> {
        Players { policy: &self.0, habits: &self.1 }
    }
}

fn game(changes: &[&str]) -> Game {
    let (rules, policy) = Scenario::with("bananas/campaign", changes)
        .read(|sheet| (Rules::read(Mode::Campaign, sheet), Policy::read(Mode::Campaign, sheet)));
    let habits = policy.learn(&rules, &Control::default()).unwrap();
    Game {
        position: Position::new(rules.party, ChallengeSetup::first(&rules, 10)),
        rules,
        agent: Seated(policy, habits),
    }
}

/// The red die alone: no gear, no blue dice and no banana.
const BARE: Choice = Choice { trait_rank: 0, item_rank: 0, blue: 0, banana: false };
const BANANA: Choice = Choice { banana: true, ..BARE };

impl Game {
    /// Plays a turn. `faces` are those of the red die, the blue dice and the yellow dice, in that order.
    fn turn(&mut self, seat: Seat, choice: Choice, faces: &[i32]) -> Turn {
        let pool = self.position.take_dice(seat, choice);
        let roll = self.rules.dice.roll(pool, &mut Scripted::new(faces));
        self.position.resolve(&self.rules, seat, roll, &mut ())
    }

    /// A turn with the red die and blue dice only.
    fn roll(&mut self, seat: Seat, faces: &[i32]) -> Turn {
        self.turn(seat, Choice { blue: faces.len() as i32 - 1, ..BARE }, faces)
    }

    /// A turn that lands on this cell of the Trouble List.
    fn cell(&mut self, seat: Seat, red: i32, trouble: usize) -> Turn {
        let blue = vec![1; trouble - usize::from(red <= 3)];
        self.roll(seat, &[vec![red], blue].concat())
    }

    fn end_round(&mut self) -> Option<Ending> {
        self.position.end_round(&self.rules, &mut ())
    }

    fn next_challenge(&mut self) {
        self.position.begin(self.position.challenge);
    }

    /// Lets the policy play to the end.
    fn play(&mut self, faces: &[i32]) -> challenge::Outcome {
        let (dice, no_dice) = (&mut Scripted::new(faces), &mut Scripted::new(&[]));
        let (stones, players) = (&mut Purses::default(), &self.agent.players());
        challenge::play(&self.rules, &mut self.position, stones, players, dice, no_dice, &mut ()).outcome
    }

    fn choice(&self) -> Choice {
        self.agent.players().choose(&self.rules, &self.position, 0, &mut Scripted::new(&[]), &mut ())
    }

    fn hindered(&self) -> Vec<Seat> {
        (0..self.rules.players).filter(|&seat| self.position.party.hindrances.is_hindered(seat)).collect()
    }

    fn hinder(&mut self, seat: Seat, span: Span) {
        self.position.party.hindrances.add(seat, span);
    }

    fn mark_item(&mut self, seat: Seat, rank: i32) {
        self.position.party.gear[seat].items.mark(rank);
    }

    /// Everyone's items: `2 1*` is an unmarked rank 2 and a marked rank 1.
    fn items(&self) -> Vec<String> {
        let of = |gear: &Gear| {
            let marked = gear.items.marked.iter().map(|rank| format!("{rank}*"));
            gear.items.unmarked.iter().map(|rank| rank.to_string()).chain(marked).collect::<Vec<_>>().join(" ")
        };
        self.position.party.gear[..self.rules.players].iter().map(of).collect()
    }
}
