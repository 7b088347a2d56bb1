//! The actor-critic network: a perceptron with two hidden layers of ReLUs, which all choices and seats share.
//!
//! Its outputs are a value for each seat, and a weight for each feature of the current choice's options. The first layer
//! is updated incrementally, as in chess's NNUE: only the inputs that changed since the last decision are multiplied.
//!
//! It adds in a fixed order and never fuses a multiply with an add, so its results are the same on every processor.

mod actor;
mod matrix;
mod optimiser;
mod policy_head;
mod simd;

use std::ops::Range;

use multiversion::multiversion;
use serde::{Deserialize, Serialize};

pub use actor::{Actor, Model, first_best, sample};
use matrix::Matrix;
pub use optimiser::Optimiser;
pub use policy_head::PolicyHead;
use simd::{add_scaled, dot, positive};
pub use simd::{exp, logistic, softmax, sum_of_lanes};

use super::observation::Schema;
use crate::dice::Stream;
use crate::language::limits::SEATS;

/// The widths of the hidden layers.
pub const FIRST: usize = 64;
pub const SECOND: usize = 32;

/// How many units of the first layer are summed at once. A browser's vector registers do not hold them all.
const BLOCK: usize = if cfg!(target_family = "wasm") { FIRST / 2 } else { FIRST };

/// The first layer, before its ReLU.
pub type Accumulator = [f32; FIRST];

/// The second layer. Its first unit is always 1, and serves as the heads' bias.
pub type Hidden = [f32; SECOND];

/// An input, and how much its standardised value has changed since the last decision.
pub type Delta = (u32, f32);

/// The weights, or their gradients.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Network {
    /// Rows of [`FIRST`]: the bias, and then one for each input.
    first: Matrix,
    /// Rows of [`SECOND`]: one for each unit of the first layer, and then the bias.
    second: Matrix,
    /// Rows of [`SECOND`]: one for each seat's value, and then one for each feature of each choice's options.
    heads: Matrix,
}

/// The rows of the heads that give the seats' values.
pub const VALUES: Range<usize> = 0..SEATS;

/// The rows of the heads that give the weights of these features of options.
pub fn policy_rows(features: Range<usize>) -> Range<usize> {
    SEATS + features.start..SEATS + features.end
}

impl Network {
    /// The heads start at 0, so the first policy is the prior.
    pub fn new(schema: &Schema, dice: &mut Stream) -> Self {
        let mut uniform = |count: usize, variance: f32| {
            let draw = |_| (3.0 * variance).sqrt() * (2.0 * dice.fraction() - 1.0);
            Matrix::from(Vec::from_iter((0..count).map(draw)))
        };
        let first = uniform((1 + schema.width()) * FIRST, 1.0 / schema.width().max(1) as f32);
        let second = uniform((FIRST + 1) * SECOND, 2.0 / FIRST as f32);
        Self { first, second, heads: uniform(SEATS * SECOND, 0.0025) }.grown_to(schema)
    }

    /// Adds rows of zeros for the features that a schema has gained, which leaves the outputs as they were.
    pub fn grown_to(mut self, schema: &Schema) -> Self {
        self.first.resize((1 + schema.width()) * FIRST);
        self.second.resize((FIRST + 1) * SECOND);
        self.heads.resize((SEATS + schema.option_features()) * SECOND);
        self
    }

    /// Sets to 0 the weights of each input that still has its `initial` ones. Such an input never varied in training, and
    /// its random weights would upset the policy in a variant where it does.
    pub fn ignore_untrained_inputs(&mut self, initial: &Self) {
        let rows = self.first.as_chunks_mut::<FIRST>().0.iter_mut().zip(initial.first.as_chunks().0).skip(1);
        rows.filter(|(row, initial)| **row == **initial).for_each(|(row, _)| row.fill(0.0));
    }

    /// Multiplies the logits' departure from the prior by this, so that the policy explores again.
    pub fn soften(&mut self, factor: f32) {
        self.heads[SEATS * SECOND..].iter_mut().for_each(|weight| *weight *= factor);
    }

    pub fn matrices(&mut self) -> [&mut [f32]; 3] {
        [&mut self.first, &mut self.second, &mut self.heads]
    }

    /// Adds another's gradients to these, and sets the other's to 0.
    pub fn absorb(&mut self, other: &mut Self) {
        for (ours, theirs) in self.matrices().into_iter().zip(other.matrices()) {
            ours.iter_mut().zip(theirs).for_each(|(ours, theirs)| *ours += std::mem::take(theirs));
        }
    }

    /// Moves each weight this share of the way to another's.
    pub fn move_towards(&mut self, other: &mut Self, share: f32) {
        for (ours, theirs) in self.matrices().into_iter().zip(other.matrices()) {
            ours.iter_mut().zip(theirs).for_each(|(ours, theirs)| *ours += share * (*theirs - *ours));
        }
    }

    pub fn scale_values(&mut self, factor: f32) {
        self.heads[..SEATS * SECOND].iter_mut().for_each(|weight| *weight *= factor);
    }

    /// The accumulator when every standardised input is 0.
    pub fn bias(&self) -> Accumulator {
        self.first.as_chunks().0[0]
    }

    /// The output of one row of the heads.
    #[inline(always)]
    pub fn output(&self, row: usize, hidden: &Hidden) -> f32 {
        dot(&self.heads.as_chunks().0[row], hidden)
    }

    /// Adds the gradient of the first layer's bias, which is the sum of the accumulator's over an episode.
    pub fn add_bias_gradient(&mut self, of_accumulators: &Accumulator) {
        add_scaled(&mut self.first.as_chunks_mut().0[0], 1.0, of_accumulators);
    }

    pub fn bytes(&self) -> usize {
        size_of::<f32>() * (self.first.len() + self.second.len() + self.heads.len())
    }
}

/// The forward pass. It brings the last decision's accumulator up to date.
#[multiversion(targets("x86_64+avx512f", "x86_64+avx2"))]
pub fn forward(network: &Network, accumulator: &mut Accumulator, deltas: &[Delta]) -> Hidden {
    let (first, second) = (network.first.as_chunks::<FIRST>().0, &network.second.as_chunks::<SECOND>().0[..=FIRST]);
    for (block, sums) in accumulator.as_chunks_mut::<BLOCK>().0.iter_mut().enumerate() {
        let mut units = *sums;
        for &(input, delta) in deltas {
            add_scaled(&mut units, delta, &first[1 + input as usize].as_chunks().0[block]);
        }
        *sums = units;
    }
    let mut hidden = second[FIRST];
    for unit in positive(accumulator) {
        add_scaled(&mut hidden, accumulator[unit], &second[unit]);
    }
    for unit in &mut hidden {
        *unit = if *unit > 0.0 { *unit } else { 0.0 };
    }
    hidden[0] = 1.0;
    hidden
}

/// The gradients of one decision's outputs: some rows of the heads, and a gradient for each.
pub type OutputGradients<'a> = [(Range<usize>, &'a [f32]); 2];

/// Backpropagation for one decision. It adds to `gradients`.
///
/// An episode's decisions are taken from the last to the first. A change of input bears on every later decision, so its
/// row gets the sum of their accumulators' gradients, which is kept in `later`.
#[multiversion(targets("x86_64+avx512f", "x86_64+avx2"))]
pub fn backward(
    network: &Network,
    gradients: &mut Network,
    (deltas, accumulator, hidden): (&[Delta], &Accumulator, &Hidden),
    outputs: OutputGradients<'_>,
    later: &mut Accumulator,
) {
    let mut of_hidden = [0.0; SECOND];
    for (rows, of_outputs) in outputs {
        let weights = &network.heads.as_chunks::<SECOND>().0[rows.clone()];
        for ((row, weights), &gradient) in
            gradients.heads.as_chunks_mut().0[rows].iter_mut().zip(weights).zip(of_outputs)
        {
            add_scaled(row, gradient, hidden);
            add_scaled(&mut of_hidden, gradient, weights);
        }
    }
    for (gradient, unit) in of_hidden.iter_mut().zip(hidden) {
        *gradient = if *unit > 0.0 { *gradient } else { 0.0 };
    }
    of_hidden[0] = 0.0;

    let (second, of_second) = (network.second.as_chunks::<SECOND>().0, gradients.second.as_chunks_mut::<SECOND>().0);
    add_scaled(&mut of_second[FIRST], 1.0, &of_hidden);
    for unit in positive(accumulator) {
        add_scaled(&mut of_second[unit], accumulator[unit], &of_hidden);
        later[unit] += dot(&second[unit], &of_hidden);
    }

    let (of_first, sum) = (gradients.first.as_chunks_mut::<FIRST>().0, *later);
    for &(input, delta) in deltas {
        add_scaled(&mut of_first[1 + input as usize], delta, &sum);
    }
}
