//! Storage for a matrix of weights. It is aligned to cache lines, so that no SIMD load or store straddles two.

use std::ops::{Deref, DerefMut};

use serde::{Deserialize, Serialize};
use wide::f32x16;

/// A run of rows. Its length is a multiple of 16.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(from = "Vec<f32>", into = "Vec<f32>")]
pub struct Matrix(Vec<f32x16>);

impl Matrix {
    /// Any new weights are 0.
    pub fn resize(&mut self, weights: usize) {
        self.0.resize(weights / 16, f32x16::ZERO);
    }
}

impl Deref for Matrix {
    type Target = [f32];

    #[inline(always)]
    fn deref(&self) -> &[f32] {
        bytemuck::cast_slice(&self.0)
    }
}

impl DerefMut for Matrix {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut [f32] {
        bytemuck::cast_slice_mut(&mut self.0)
    }
}

impl PartialEq for Matrix {
    fn eq(&self, other: &Self) -> bool {
        **self == **other
    }
}

impl From<Vec<f32>> for Matrix {
    fn from(weights: Vec<f32>) -> Self {
        Self(weights.as_chunks::<16>().0.iter().copied().map(f32x16::from).collect())
    }
}

impl From<Matrix> for Vec<f32> {
    fn from(matrix: Matrix) -> Self {
        matrix.to_vec()
    }
}
