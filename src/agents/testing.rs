//! Helpers for tests of the agents, which are in `games::file::tests` as they need a game file.

use std::sync::Arc;

use super::environment::{Draws, Environment, MOST_DECISIONS};
use super::guide::{Scopes, discover};
use super::observation::Schema;
use super::pipeline::Task;
use super::policy::{Players, Policy};
use crate::dice::Dice;
use crate::vm::observation::Observation;
use crate::vm::simulator::{BailedOut, Simulator, Status};

pub use super::guide::assert_a_rule_goes_with_the_bad_one_that_it_hid;
pub use super::training::tests::assert_gradients_match_finite_differences;

/// The task's environment, observed by a schema from random play.
pub(super) fn observed<'a>(task: &'a Task<'_>) -> (Environment<'a>, Schema) {
    let environment = task.environment().unwrap();
    let (schema, _) = Schema::default().extended(&environment, &Players::both(Policy::Random)).unwrap();
    (environment.observed_by(&schema), schema)
}

/// For each trial: the global `mine`, and all that the network and a guide can see at the first choice called `guess`.
/// Any other choice is made at random.
pub fn first_observations(task: Task<'_>, trials: u64) -> Vec<(i64, Vec<Option<i64>>)> {
    let (environment, _) = observed(&task);
    let vocabulary = Arc::new(discover(&environment, &Players::both(Policy::Random)).unwrap());
    let (mut scopes, mut seen) = (Scopes::new(task.problem.code, &vocabulary), Vec::new());
    let (code, draws) = (task.problem.code, environment.draws(Draws::Study));
    let mine = code.globals().find(|it| it.name == "mine").unwrap().register;
    let played = environment.sample(draws, (trials, u64::MAX), &mut |decision, trial, dice| {
        if code.questions[decision.question()].name.text != "guess" {
            return dice.pick(decision.options().len());
        } else if seen.len() as u64 == trial {
            let mut observation = Observation::default();
            decision.observe(&mut observation);
            let (state, options) = (scopes.state(decision).unwrap(), decision.options());
            let choice = &vocabulary.choices[state.choice];
            let features = choice.features.iter().map(|it| it.value(&state, 0));
            let of_options =
                options.iter().flat_map(|&option| choice.option_features.iter().map(move |it| (it, option)));
            let of_the_guide = features.chain(of_options.map(|(it, option)| it.value(&state, option)));
            let of_the_network = observation.state.iter().chain(&observation.options).map(|it| i64::from(*it));
            let rest = [state.choice, observation.choice.unwrap(), decision.default_option()].map(|it| it as i64);
            let plain = of_the_network.chain(rest).chain(options.iter().copied()).map(Some);
            seen.push((decision.register(mine), of_the_guide.chain(plain).collect()));
        }
        0
    });
    played.unwrap();
    seen
}

/// Plays random episodes with a branch at each decision, and asserts that both back ends show an agent the same at every
/// step. Returns how many decisions the compiled code finished.
pub fn assert_the_back_ends_agree(task: Task<'_>, trials: u64, text: &str) -> usize {
    let (environment, _) = observed(&task);
    let trace = |simulator: &mut dyn Simulator, trial: u64| -> Result<Vec<String>, BailedOut> {
        let (streams, mut steps, mut observation) =
            (environment.draws(Draws::Study).trial(trial), Vec::new(), Observation::default());
        let (mut status, mut dice) = (simulator.begin(streams)?, streams.scene(1));
        while status == Status::Choosing && (steps.len() as u64) < MOST_DECISIONS / 50 {
            simulator.save();
            let (peeked, mut next) = (simulator.peek(dice.pick(simulator.options().len()))?, Observation::default());
            if peeked == Status::Choosing {
                simulator.observe_state(&mut next);
            }
            simulator.restore();
            simulator.observe(&mut observation);
            let mut stack = Vec::new();
            simulator.call_stack(&mut stack);
            let choice = (simulator.question(), simulator.options().len(), simulator.default_option());
            status = simulator.answer(dice.pick(choice.1))?;
            steps.push(format!("{:?}", (peeked, next.state, &observation, stack, choice, simulator.has_rolled())));
        }
        steps.push(format!("{:?}", environment.outcome(simulator, status, (0, 0))));
        Ok(steps)
    };
    let compare = |trial| {
        environment.with_backends(|backends| {
            let interpreted = environment.run(backends, false, |simulator| trace(simulator, trial));
            let mut attempts = 0;
            let compiled = environment.run(backends, true, |simulator| (trace(simulator, trial), attempts += 1).0);
            let difference = compiled.iter().zip(&interpreted).find(|(ours, theirs)| ours != theirs);
            assert_eq!((difference, compiled.len()), (None, interpreted.len()), "trial {trial} of\n{text}");
            if attempts == 1 { compiled.len() - 1 } else { 0 }
        })
    };
    (0..trials).map(compare).sum()
}
