//! Gradient ascent: Muon for the hidden layers, and Adam for the heads.

use multiversion::multiversion;

use super::simd::{add_scaled, dot};
use super::{FIRST, Network, SECOND};

const MUON_LEARNING_RATE: f32 = 0.009;
const ADAM_LEARNING_RATE: f32 = 0.003;
const MOMENTUM: f32 = 0.9;
/// The decay of Adam's running mean of squared gradients.
const BETA_2: f32 = 0.995;
/// Keeps running means clear of subnormal numbers, with which processors are slow.
const TINY: f32 = 1e-20;
/// The coefficients of the Newton-Schulz iteration that Muon's authors use, and how often it is applied.
const NEWTON_SCHULZ: [f32; 3] = [3.4445, -4.775, 2.0315];
const ITERATIONS: usize = 4;

#[derive(Default)]
pub struct Optimiser {
    /// The running mean of each gradient, and of its square for the heads.
    momenta: [Vec<f32>; 3],
    variances: Vec<f32>,
    /// Adam's bias corrections: 1 - beta1^t and 1 - beta2^t.
    corrections: (f32, f32),
}

impl Optimiser {
    /// About how much work a step is, for a state with this many features.
    pub fn work(features: usize) -> u64 {
        (ITERATIONS * FIRST * FIRST * (2 * features + FIRST)) as u64 / 20
    }

    /// Takes one step, and sets the gradients to 0. `rate` multiplies the learning rates.
    pub fn step(&mut self, network: &mut Network, gradients: &mut Network, rate: f32) {
        self.momenta.iter_mut().zip(network.matrices()).for_each(|(momentum, it)| momentum.resize(it.len(), 0.0));
        let ([first, second, heads], [of_first, of_second, of_heads]) = (network.matrices(), gradients.matrices());
        let [first_momentum, second_momentum, head_momentum] = &mut self.momenta;
        muon::<FIRST>(first, of_first, first_momentum, rate * MUON_LEARNING_RATE);
        muon::<SECOND>(second, of_second, second_momentum, rate * MUON_LEARNING_RATE);

        self.variances.resize(heads.len(), 0.0);
        let (mean, square) = self.corrections;
        self.corrections = (1.0 - (1.0 - mean) * MOMENTUM, 1.0 - (1.0 - square) * BETA_2);
        let rate = rate * ADAM_LEARNING_RATE * self.corrections.1.sqrt() / self.corrections.0;
        for (((weight, gradient), mean), square) in
            heads.iter_mut().zip(of_heads).zip(head_momentum).zip(&mut self.variances)
        {
            let gradient = std::mem::take(gradient);
            *mean = *mean * MOMENTUM + gradient * (1.0 - MOMENTUM) + TINY;
            *square = *square * BETA_2 + gradient * gradient * (1.0 - BETA_2) + TINY;
            *weight += rate * *mean / (*square + 1e-4).sqrt();
        }
    }
}

/// Nesterov momentum, with its singular values brought near 1 by Newton-Schulz iterations. The rows have `N` columns.
fn muon<const N: usize>(weights: &mut [f32], gradients: &mut [f32], momentum: &mut [f32], rate: f32) {
    for (gradient, momentum) in gradients.iter_mut().zip(momentum) {
        *momentum = *momentum * MOMENTUM + *gradient + TINY;
        *gradient += MOMENTUM * *momentum;
    }
    // The rows of inputs that never change have no gradient, and are left out.
    let is_moving = |(_, row): &(usize, [f32; N])| row.iter().any(|gradient| gradient.abs() > 1e-6);
    let (indices, mut update): (Vec<usize>, Vec<[f32; N]>) =
        gradients.as_chunks::<N>().0.iter().copied().enumerate().filter(is_moving).unzip();
    gradients.fill(0.0);
    let norm = update.iter().map(|row| dot(row, row)).sum::<f32>().sqrt();
    update.as_flattened_mut().iter_mut().for_each(|it| *it /= norm);
    (0..ITERATIONS).for_each(|_| newton_schulz(&mut update));
    let rate = rate * 0.2 * (update.len().max(N) as f32).sqrt();
    indices.iter().zip(&update).for_each(|(&index, row)| add_scaled(&mut weights.as_chunks_mut().0[index], rate, row));
}

/// One iteration: `X = X (a + b G + c G²)`, where `G` is the Gram matrix `XᵀX`.
#[multiversion(targets("x86_64+avx512f", "x86_64+avx2"))]
fn newton_schulz<const N: usize>(matrix: &mut [[f32; N]]) {
    let (mut gram, mut factor) = (vec![[0.0; N]; N], vec![[0.0; N]; N]);
    for (column, gram_row) in gram.iter_mut().enumerate() {
        let mut sum = [0.0; N];
        for row in &*matrix {
            add_scaled(&mut sum, row[column], row);
        }
        *gram_row = sum;
    }
    let [a, b, c] = NEWTON_SCHULZ;
    for (column, row) in factor.iter_mut().enumerate() {
        add_scaled(row, c, &product(&gram[column], &gram));
        add_scaled(row, b, &gram[column]);
        row[column] += a;
    }
    for row in matrix {
        *row = product(row, &factor);
    }
}

#[inline(always)]
fn product<const N: usize>(row: &[f32; N], square: &[[f32; N]]) -> [f32; N] {
    let mut sum = [0.0; N];
    for (factor, other) in row.iter().zip(square) {
        add_scaled(&mut sum, *factor, other);
    }
    sum
}
