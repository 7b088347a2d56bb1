//! Checks backpropagation, and the policy's objective, against finite differences.

use super::gradients::PolicyObjective;
use super::rollout::Branch;
use crate::agents::environment::Draws;
use crate::agents::network::{Actor, FIRST, Model, Network, VALUES, backward, policy_rows, softmax};
use crate::agents::observation::Options;
use crate::agents::pipeline::Task;
use crate::agents::testing::observed;
use crate::dice::Dice;
use crate::language::limits::SEATS;
use crate::vm::observation::Observation;

/// A decision, with a random factor for each output of the network: the values, and then the logits.
struct Example {
    observation: Observation,
    options: Vec<i64>,
    default: usize,
    factors: Vec<f32>,
}

/// The sum of every output times its factor, over an episode. Adds its gradient to `gradients`.
fn weighted_outputs(model: &Model, episode: &[Example], gradients: &mut Network) -> f64 {
    let (mut actor, mut sum, mut steps) = (Actor::new(model), 0.0, Vec::new());
    for Example { observation, options, default, factors } in episode {
        let (choice, mut deltas) = (&model.schema.choices[observation.choice.unwrap()], Vec::new());
        let hidden = actor.advance(model, &observation.state, &mut deltas);
        let options = Options { values: options, features: &observation.options, default: *default };
        let (mut outputs, mut of_weights) =
            (Vec::from_iter(VALUES.map(|row| model.network.output(row, &hidden))), Vec::new());
        actor.head.logits(&hidden, choice, options, &mut outputs);
        sum += outputs.iter().zip(factors).map(|(output, factor)| f64::from(output * factor)).sum::<f64>();
        choice.weight_gradients(options, &factors[SEATS..], &mut of_weights);
        steps.push((deltas, actor.accumulator, hidden, &factors[..SEATS], policy_rows(choice.rows()), of_weights));
    }
    let mut later = [0.0; FIRST];
    for (deltas, accumulator, hidden, of_values, rows, of_weights) in steps.into_iter().rev() {
        let outputs = [(VALUES, of_values), (rows, &of_weights[..])];
        backward(&model.network, gradients, (&deltas, &accumulator, &hidden), outputs, &mut later);
    }
    gradients.add_bias_gradient(&later);
    sum
}

/// Checks the largest gradients of each matrix, on the first decisions of a random episode.
pub fn assert_gradients_match_finite_differences(task: Task<'_>) {
    const STEP: f32 = 1e-3;
    let (environment, schema) = observed(&task);
    let (mut dice, mut episode) = (environment.draws(Draws::Weights).trial(0).scene(0), Vec::new());
    let played = environment.sample(environment.draws(Draws::Study), (1, 0), &mut |decision, _, dice| {
        let (mut observation, options) = (Observation::default(), decision.options().to_vec());
        decision.observe(&mut observation);
        let factors = Vec::from_iter((0..SEATS + options.len()).map(|_| dice.fraction() - 0.5));
        episode.push(Example { observation, options, default: decision.default_option(), factors });
        dice.pick(decision.options().len())
    });
    played.unwrap();
    episode.truncate(8);
    let mut model = Model { network: Network::new(&schema, &mut dice), schema };
    model.network.matrices()[2].iter_mut().for_each(|weight| *weight = 0.4 * (dice.fraction() - 0.5));
    let mut gradients = Network::default().grown_to(&model.schema);
    weighted_outputs(&model, &episode, &mut gradients);

    for (matrix, of_matrix) in gradients.matrices().into_iter().enumerate() {
        let mut largest = Vec::from_iter(of_matrix.iter().copied().enumerate());
        largest.sort_by(|a, b| b.1.abs().total_cmp(&a.1.abs()));
        let agrees = |&&(index, gradient): &&(usize, f32)| {
            let [up, down] = [STEP, -STEP].map(|step| {
                let mut moved = model.clone();
                moved.network.matrices()[matrix][index] += step;
                weighted_outputs(&moved, &episode, &mut Network::default().grown_to(&model.schema))
            });
            gradient != 0.0 && (((up - down) as f32 / (2.0 * STEP)) / gradient - 1.0).abs() < 0.02
        };
        // A step that crosses the corner of a ReLU gives a slope in between, so a few may differ.
        let agreeing = largest[..200].iter().filter(agrees).count();
        assert!(agreeing >= 190, "only {agreeing} of 200 gradients agree in matrix {matrix}");
    }
}

#[test]
fn the_policys_gradient_matches_finite_differences_with_and_without_branches() {
    const STEP: f32 = 1e-2;
    let (logits, prior_logits) = ([0.3, -1.2, 0.8, 0.0, -0.4], [0.0, -1.4, -2.2, -2.8, -3.2]);
    for branches in [&[][..], &[Branch { action: 0, value: 0.7 }, Branch { action: 4, value: -1.1 }]] {
        let evaluate = |option: usize, step: f32| {
            let (mut log_probabilities, mut probabilities, mut gradients) = (logits, Vec::new(), Vec::new());
            log_probabilities[option] += step;
            softmax(&mut log_probabilities, &mut probabilities);
            let (log_probabilities, probabilities, prior_logits) = (&log_probabilities, &probabilities, &prior_logits);
            let objective = PolicyObjective {
                log_probabilities,
                probabilities,
                prior_logits,
                action: 2,
                advantage: 0.9,
                branches,
                kl_weight: 0.3,
            };
            objective.gradients(&mut gradients);
            (objective.value(), gradients[option])
        };
        for option in 0..logits.len() {
            let (slope, gradient) =
                ((evaluate(option, STEP).0 - evaluate(option, -STEP).0) / (2.0 * STEP), evaluate(option, 0.0).1);
            assert!(
                gradient.abs() > 1e-3 && (slope - gradient).abs() < 1e-4,
                "option {option}: {slope} is not {gradient}"
            );
        }
    }
}
