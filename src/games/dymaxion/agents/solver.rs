//! Computes the exact means of mode `attempts` for a deterministic agent. The session is a Markov chain, and this file
//! gives its transitions by replaying one step of the rules for every possible throw.

use std::collections::HashMap;

use super::Policy;
use super::choices::Choices;
use super::players::Players;
use crate::dice::Seed;
use crate::engine::Control;
use crate::games::dymaxion::parameters::Session;
use crate::games::dymaxion::rules::attempts::{Attempts, Outcome, SessionState};
use crate::games::dymaxion::rules::roll::{Check, Throw};
use crate::model::{Solution, Unsolved, expected};

pub fn solve(session: &Session, policy: &Policy, habits: &Choices, control: &Control) -> Result<Solution, Unsolved> {
    let mut throws = HashMap::new();
    expected(SessionState::default(), control, |state| {
        let step = |throw: &mut dyn FnMut(Check, i32) -> Throw, chance: f64| {
            let players = Players::new(policy, habits, Seed::new(0).trial(0).agent_dice(0));
            let mut attempts = Attempts::new(session, players, ());
            attempts.state = *state;
            attempts.step(throw);
            let (next, is_over) = (attempts.state, attempts.is_over());
            let gained = Outcome {
                peak_flow: (next.peak_flow - state.peak_flow).into(),
                final_flow: if is_over { next.flow.into() } else { 0 },
                ..attempts.outcome
            };
            ((!is_over).then_some(next), gained, chance)
        };
        // A dry run with a dummy throw finds the check that this step rolls. A bought success rolls nothing, and
        // then the dry run is the only transition.
        let mut rolled_for = None;
        let mut note_the_roll = |check, flow| {
            rolled_for = Some((check, flow));
            Throw { kept: 1, beating: 0 }
        };
        let dry_run = step(&mut note_the_roll, 1.0);
        let Some((check, flow)) = rolled_for else { return vec![dry_run] };
        let odds = throws.entry((check.advantage, flow)).or_insert_with(|| check.throws(flow));
        odds.iter().map(|(&throw, &chance)| step(&mut |_, _| throw, chance)).collect()
    })
}
