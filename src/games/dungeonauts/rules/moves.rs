//! Plays mode `moves`: one dungeonaut makes a fixed number of moves, with no situational modifiers and no injuries. It
//! measures how often moves hit, and how fast experience is earned.

use super::employee::{Employee, HACKER, Move, Purpose};
use super::event::Log;
use super::player::Player;
use super::roll::{Band, Throw};
use crate::dice::Dice;
use crate::games::dungeonauts::parameters::Rules;
use crate::model::metrics;

metrics! {
    pub struct Outcome {
        strong: Mean "Strong hits", goal: Maximise;
        weak: Mean "Weak hits";
        miss: Mean "Misses";
        xp: Mean "Experience marked in all";
        levels: Mean "Levels gained";
    }
}

#[inline]
pub fn play(rules: &Rules, player: &mut impl Player, dice: &mut impl Dice, log: &mut impl Log) -> Outcome {
    let (mut employee, mut outcome) = (Employee::new(rules), Outcome::default());
    for number in 1..=rules.setup.moves {
        player.plan_move(&employee, number, log);
        let throw = Throw::roll(rules, player.follows_suggestion(), dice);
        outcome.count(make_move(rules, player, &mut employee, throw, log));
    }
    outcome
}

#[inline]
pub fn make_move(
    rules: &Rules,
    player: &impl Player,
    employee: &mut Employee,
    throw: Throw,
    log: &mut impl Log,
) -> Move {
    employee.make_move(rules, player, (HACKER + 1, Purpose::Gig), 0, throw, log)
}

impl Outcome {
    #[inline]
    pub fn count(&mut self, made: Move) {
        self.strong += i64::from(made.band == Band::Strong);
        self.weak += i64::from(made.band == Band::Weak);
        self.miss += i64::from(made.band == Band::Miss);
        self.xp += i64::from(made.marks_xp);
        self.levels += i64::from(made.levels_up);
    }
}
