//! The policy's head at inference: from the second layer to a logit for each option.

use multiversion::multiversion;

use super::simd::{add_scaled, dot};
use super::{Hidden, Network, SECOND, policy_rows};
use crate::agents::observation::{ChoiceSchema, LANES, Options};

/// How many outputs are worked out at once. A browser's compiler loads all of a tile before it uses any, and would run out
/// of registers.
const TILE: usize = if cfg!(target_family = "wasm") { 1 } else { 16 };

/// A transposed copy of a network's heads, so that a vector holds one unit's weights for many outputs.
#[derive(Clone, Default)]
pub struct PolicyHead {
    tiles: Vec<[[f32; TILE]; SECOND]>,
    /// The weights of the options' features, at the latest decision.
    outputs: Vec<[f32; TILE]>,
}

impl PolicyHead {
    pub fn of(network: &Network) -> Self {
        let rows = network.heads.as_chunks::<SECOND>().0;
        let mut tiles = vec![[[0.0; TILE]; SECOND]; rows.len().div_ceil(TILE)];
        for (tile, rows) in tiles.iter_mut().zip(rows.chunks(TILE)) {
            for (output, row) in rows.iter().enumerate() {
                tile.iter_mut().zip(row).for_each(|(of_unit, weight)| of_unit[output] = *weight);
            }
        }
        Self { outputs: vec![[0.0; TILE]; tiles.len()], tiles }
    }

    /// Appends the logit of each option.
    pub fn logits(&mut self, hidden: &Hidden, choice: &ChoiceSchema, options: Options<'_>, logits: &mut Vec<f32>) {
        append_logits(self, hidden, (choice, options), logits);
    }
}

#[multiversion(targets("x86_64+avx512f", "x86_64+avx2"))]
fn append_logits(
    head: &mut PolicyHead,
    hidden: &Hidden,
    (choice, options): (&ChoiceSchema, Options<'_>),
    logits: &mut Vec<f32>,
) {
    let rows = policy_rows(choice.rows());
    for tile in rows.start / TILE..rows.end.div_ceil(TILE) {
        multiply(&head.tiles[tile], hidden, &mut head.outputs[tile]);
    }
    choice.logits(options, &mut head.outputs.as_flattened_mut()[rows], logits);
}

/// It adds in the same order as [`Network::output`].
#[multiversion(targets("x86_64+avx512f", "x86_64+avx2"))]
fn multiply(tile: &[[f32; TILE]; SECOND], hidden: &Hidden, outputs: &mut [f32; TILE]) {
    if TILE == 1 {
        return outputs.fill(dot(&tile.map(|of_unit| of_unit[0]), hidden));
    }
    let even = plus(half_lanes(tile, hidden, 0), half_lanes(tile, hidden, 2));
    *outputs = plus(even, plus(half_lanes(tile, hidden, 1), half_lanes(tile, hidden, 3)));
}

/// What a dot product would hold in this lane of its sums, plus what it would hold half a vector further on.
#[inline(always)]
fn half_lanes(tile: &[[f32; TILE]; SECOND], hidden: &Hidden, lane: usize) -> [f32; TILE] {
    let (mut low, mut high) = ([0.0; TILE], [0.0; TILE]);
    for unit in [lane, lane + LANES, lane + 2 * LANES, lane + 3 * LANES] {
        add_scaled(&mut low, hidden[unit], &tile[unit]);
        add_scaled(&mut high, hidden[unit + LANES / 2], &tile[unit + LANES / 2]);
    }
    plus(low, high)
}

#[inline(always)]
fn plus(mut sum: [f32; TILE], other: [f32; TILE]) -> [f32; TILE] {
    add_scaled(&mut sum, 1.0, &other);
    sum
}
