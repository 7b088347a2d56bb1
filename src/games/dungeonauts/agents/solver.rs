//! Computes the exact expected metrics of mode `moves` under an agent's policy. Play is a Markov chain over the
//! employee's state and the move's number, and each step enumerates every result of the dice.

use std::collections::HashMap;

use super::Policy;
use super::choices::Choices;
use super::players::Players;
use crate::dice::{Seed, enumerate};
use crate::engine::Control;
use crate::games::dungeonauts::parameters::Rules;
use crate::games::dungeonauts::rules::employee::Employee;
use crate::games::dungeonauts::rules::moves::{self, Outcome};
use crate::games::dungeonauts::rules::player::Player;
use crate::games::dungeonauts::rules::roll::Throw;
use crate::model::{Solution, Unsolved, expected};

pub fn solve(rules: &Rules, policy: &Policy, control: &Control) -> Result<Solution, Unsolved> {
    let mut throws = HashMap::new();
    expected((Employee::new(rules), 1), control, |&(employee, number)| {
        let mut players = Players::new(rules, policy, &Choices::THRIFTY, Seed::new(0).trial(0).agent_dice(0));
        players.plan_move(&employee, number, &mut ());
        let step = |(&throw, &chance): (&Throw, &f64)| {
            let (mut employee, mut outcome) = (employee, Outcome::default());
            outcome.count(moves::make_move(rules, &players, &mut employee, throw, &mut ()));
            ((number < rules.setup.moves).then_some((employee, number + 1)), outcome, chance)
        };
        let every_throw = || enumerate(|dice| Throw::roll(rules, players.choices.follows(dice), dice));
        throws.entry(players.choices.follow).or_insert_with(every_throw).iter().map(step).collect()
    })
}
