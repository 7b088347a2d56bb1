//! Inference: runs a network over the decisions of an episode.

use multiversion::multiversion;
use serde::{Deserialize, Serialize};

use super::simd::differences;
use super::{Activations, Delta, FIRST, Network, SECOND, forward, policy_rows};
use crate::agents::observation::{ChoiceSchema, Options, Schema};

/// A network, with the observations that it takes.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Model {
    pub schema: Schema,
    pub network: Network,
}

impl Model {
    /// About how much work it is to observe a state and evaluate it.
    pub fn work(&self) -> u64 {
        100 + self.schema.width() as u64
    }
}

/// What the network last saw in an episode.
#[derive(Clone)]
pub struct Actor {
    state: Vec<i32>,
    accumulator: [f32; FIRST],
    /// The weights of the options' features, at the latest decision.
    weights: Vec<f32>,
}

impl Actor {
    pub fn new(model: &Model) -> Self {
        Self { state: model.schema.centres.clone(), accumulator: model.network.bias(), weights: Vec::new() }
    }

    /// Starts an episode. Rounding errors build up in the accumulator, so results depend on when this is called.
    pub fn reset(&mut self, model: &Model) {
        self.state.clone_from(&model.schema.centres);
        self.accumulator = model.network.bias();
    }

    /// Evaluates a state, and appends the inputs that have changed to `deltas`. A longer state is cut to the model's.
    pub fn evaluate(&self, model: &Model, state: &[i32], deltas: &mut Vec<Delta>) -> Activations {
        let start = deltas.len();
        find_deltas(&model.schema, [&self.state, state], deltas);
        forward(&model.network, &self.accumulator, &deltas[start..])
    }

    /// Makes an evaluated state the one that the next is compared with.
    pub fn advance(&mut self, state: &[i32], activations: &Activations) {
        let width = self.state.len();
        self.state.copy_from_slice(&state[..width]);
        self.accumulator = activations.accumulator;
    }

    /// Appends the logit of each option.
    pub fn logits(
        &mut self,
        model: &Model,
        at: &Activations,
        choice: &ChoiceSchema,
        options: Options<'_>,
        logits: &mut Vec<f32>,
    ) {
        policy_head(&model.network, &at.hidden, (choice, options), &mut self.weights, logits);
    }
}

/// Appends the inputs that differ between two states.
#[multiversion(targets("x86_64+avx512f", "x86_64+avx2"))]
fn find_deltas(schema: &Schema, [before, now]: [&[i32]; 2], deltas: &mut Vec<Delta>) {
    for (block, (before, now)) in before.chunks(64).zip(now.chunks(64)).enumerate() {
        deltas.extend(differences(before, now).map(|at| {
            let [before, now] = schema.standardised(64 * block + at, [before[at], now[at]]);
            ((64 * block + at) as u32, now - before)
        }));
    }
}

/// Appends the logit of each option. `weights` is scratch space.
#[multiversion(targets("x86_64+avx512f", "x86_64+avx2"))]
pub fn policy_head(
    network: &Network,
    hidden: &[f32; SECOND],
    (choice, options): (&ChoiceSchema, Options<'_>),
    weights: &mut Vec<f32>,
    logits: &mut Vec<f32>,
) {
    weights.resize(choice.rows().len(), 0.0);
    for (weight, row) in weights.iter_mut().zip(policy_rows(choice.rows())) {
        *weight = network.output(row, hidden);
    }
    choice.logits(options, weights, logits);
}

/// The index of the greatest value: the first of them, on a tie.
#[inline(always)]
pub fn first_best(values: &[f32]) -> usize {
    let greater = |best: (usize, f32), (at, &value): (usize, &f32)| if value > best.1 { (at, value) } else { best };
    values.iter().enumerate().fold((0, f32::NEG_INFINITY), greater).0
}

/// The index that `fraction` of the total weight falls in. `None` if no weight is above 0.
pub fn sample(weights: &[f32], fraction: f32) -> Option<usize> {
    let mut left = fraction * weights.iter().sum::<f32>();
    let is_reached = |weight: &f32| {
        left -= weight;
        left < 0.0
    };
    weights.iter().position(is_reached).or_else(|| weights.iter().rposition(|weight| *weight > 0.0))
}
