//! Small vector kernels. They are inlined, and so use the SIMD instructions of whichever processor their caller is
//! built for. The order of every sum is written out, so all give the same result.

use wide::{f32x4, f32x8, i32x8};

use crate::agents::observation::LANES;

/// `sum += factor * vector`.
#[inline(always)]
pub fn add_scaled<const N: usize>(sum: &mut [f32; N], factor: f32, vector: &[f32; N]) {
    for lane in 0..N {
        sum[lane] += factor * vector[lane];
    }
}

#[inline(always)]
pub fn sum_of_lanes(lanes: f32x8) -> f32 {
    let [low, high]: [f32x4; 2] = bytemuck::cast(lanes);
    let halves = (low + high).to_array();
    (halves[0] + halves[2]) + (halves[1] + halves[3])
}

#[inline(always)]
pub fn dot<const N: usize>(one: &[f32; N], other: &[f32; N]) -> f32 {
    let pairs = one.as_chunks::<LANES>().0.iter().zip(other.as_chunks::<LANES>().0);
    sum_of_lanes(pairs.fold(f32x8::ZERO, |sums, (one, other)| sums + f32x8::from(*one) * f32x8::from(*other)))
}

/// The indices of a word's set bits, from the lowest.
pub struct Bits(pub u64);

impl Iterator for Bits {
    type Item = usize;

    #[inline(always)]
    fn next(&mut self) -> Option<usize> {
        let lowest = (self.0 != 0).then(|| self.0.trailing_zeros() as usize % 64);
        self.0 &= self.0.wrapping_sub(1);
        lowest
    }
}

/// The indices of the units that a ReLU leaves on.
#[inline(always)]
pub fn positive(units: &[f32; 64]) -> Bits {
    let mut bits = 0;
    for (at, units) in units.as_chunks::<LANES>().0.iter().enumerate() {
        bits |= u64::from(f32x8::from(*units).simd_gt(f32x8::ZERO).to_bitmask()) << (LANES * at);
    }
    Bits(bits)
}

/// The indices at which two slices differ. They have at most 64 items, in whole vectors.
#[inline(always)]
pub fn differences(one: &[i32], other: &[i32]) -> Bits {
    let mut bits = 0;
    for (at, (one, other)) in one.as_chunks::<LANES>().0.iter().zip(other.as_chunks::<LANES>().0).enumerate() {
        bits |= u64::from(!i32x8::from(*one).simd_eq(i32x8::from(*other)).to_bitmask() as u8) << (LANES * at);
    }
    Bits(bits)
}

/// `e^x` to about six digits, for `x` from -60 to 60. The standard library's differs from one system to another.
#[inline(always)]
pub fn exp(x: f32) -> f32 {
    /// Adding this rounds a small number to a whole one, and leaves it in the low bits.
    const ROUNDER: f32 = (3 << 22) as f32;
    let powers_of_two = x * std::f32::consts::LOG2_E;
    let rounded = powers_of_two + ROUNDER;
    let rest = (powers_of_two - (rounded - ROUNDER)) * std::f32::consts::LN_2;
    let taylor =
        [120.0, 24.0, 6.0, 2.0, 1.0, 1.0].iter().fold(1.0 / 720.0, |sum, factorial| sum * rest + 1.0 / factorial);
    taylor * f32::from_bits((rounded.to_bits() << 23).wrapping_add(1f32.to_bits()))
}

#[inline(always)]
pub fn logistic(x: f32) -> f32 {
    1.0 / (1.0 + exp(-x.clamp(-30.0, 30.0)))
}

/// Turns logits into log-probabilities, and appends the probabilities. None is much below `e^-30`.
#[inline(always)]
pub fn softmax(logits: &mut [f32], probabilities: &mut Vec<f32>) {
    let (top, start) = (logits[super::first_best(logits)], probabilities.len());
    logits.iter_mut().for_each(|logit| *logit = if *logit - top > -30.0 { *logit - top } else { -30.0 });
    probabilities.extend(logits.iter().map(|logit| exp(*logit)));
    let total: f32 = probabilities[start..].iter().sum();
    let (share, log_total) = (1.0 / total, libm::logf(total));
    probabilities[start..].iter_mut().for_each(|probability| *probability *= share);
    logits.iter_mut().for_each(|logit| *logit -= log_total);
}

#[cfg(test)]
mod tests {
    #[test]
    fn exp_is_right_to_five_digits() {
        for x in (-600..=600).map(|tenths| tenths as f32 / 10.0) {
            assert!((f64::from(super::exp(x)) / f64::from(x).exp() - 1.0).abs() < 1e-5, "{x}");
        }
    }
}
