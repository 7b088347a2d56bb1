//! Inference: runs a network over the decisions of an episode.

use multiversion::multiversion;
use serde::{Deserialize, Serialize};

use super::simd::differences;
use super::{Accumulator, Delta, Hidden, Network, PolicyHead, forward};
use crate::agents::observation::Schema;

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
    pub accumulator: Accumulator,
    pub head: PolicyHead,
}

impl Actor {
    pub fn new(model: &Model) -> Self {
        let Model { schema, network } = model;
        Self { state: schema.centres.clone(), accumulator: network.bias(), head: PolicyHead::of(network) }
    }

    /// Starts an episode. Rounding errors build up in the accumulator, so results depend on when this is called.
    pub fn reset(&mut self, model: &Model) {
        self.state.clone_from(&model.schema.centres);
        self.accumulator = model.network.bias();
    }

    /// Evaluates the next state, and appends the inputs that have changed to `deltas`. A longer state is cut to the model's.
    pub fn advance(&mut self, model: &Model, state: &[i32], deltas: &mut Vec<Delta>) -> Hidden {
        let start = deltas.len();
        find_deltas(&model.schema, [&self.state, state], deltas);
        deltas[start..].iter().for_each(|&(input, _)| self.state[input as usize] = state[input as usize]);
        forward(&model.network, &mut self.accumulator, &deltas[start..])
    }

    /// Evaluates a state that the episode does not go on from. It leaves `deltas` as it found them.
    pub fn peek(&self, model: &Model, state: &[i32], deltas: &mut Vec<Delta>) -> Hidden {
        let start = deltas.len();
        find_deltas(&model.schema, [&self.state, state], deltas);
        let hidden = forward(&model.network, &mut self.accumulator.clone(), &deltas[start..]);
        deltas.truncate(start);
        hidden
    }
}

/// Appends the inputs that differ between two states.
#[multiversion(targets("x86_64+avx512f", "x86_64+avx2"))]
fn find_deltas(schema: &Schema, [before, now]: [&[i32]; 2], deltas: &mut Vec<Delta>) {
    for (block, (before, now)) in before.chunks(64).zip(now.chunks(64)).enumerate() {
        for at in differences(before, now) {
            let [before, now] = schema.standardised(64 * block + at, [before[at], now[at]]);
            deltas.push(((64 * block + at) as u32, now - before));
        }
    }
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
