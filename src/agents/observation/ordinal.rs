//! A scale for options that are numbers, so that what is learnt of one number carries over to its neighbours.
//!
//! An option's logit gains a linear spline in its value. The spline's height at each knot has a weight of its own (a hat
//! function), and a slope and a curve over the whole scale. Two more weights are for the lowest and the highest on offer.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

const MOST_KNOTS: usize = 32;

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Ordinal {
    knots: usize,
    least: i64,
    /// By `(option - least) >> shift`: the knot below the option, and the share of the way from it to the next.
    positions: Vec<(u8, f32)>,
    shift: u32,
}

impl Ordinal {
    /// The indices of its features.
    const SLOPE: usize = 0;
    const CURVE: usize = 1;
    const LOWEST: usize = 2;
    const HIGHEST: usize = 3;
    const HATS: usize = 4;

    /// `None` unless there are at least two values. For 0 to 60, the knots are 0 to 6, 8, 11, 15, 21, 30, 44 and 60.
    pub fn over(values: &BTreeSet<i64>) -> Option<Self> {
        let (values, last) = (Vec::from_iter(values.iter().copied()), values.len().checked_sub(2)? + 1);
        let step = |rank: usize| if last > 12 { (rank / 2).saturating_sub(1).max(1) } else { 1 };
        let ranks = std::iter::successors(Some(0), |&rank| Some(rank + step(rank))).take_while(|rank| *rank < last);
        let (least, range) = (values[0], values[last].abs_diff(values[0]));
        let knots = Vec::from_iter(ranks.take(MOST_KNOTS - 1).chain([last]).map(|rank| values[rank].abs_diff(least)));
        let shift = (u64::BITS - range.leading_zeros()).saturating_sub(10);
        let position = |bucket: u64| {
            let below = knots.partition_point(|knot| *knot <= bucket << shift).min(knots.len() - 1) - 1;
            (below as u8, ((bucket << shift) - knots[below]) as f32 / (knots[below + 1] - knots[below]) as f32)
        };
        Some(Self { knots: knots.len(), least, shift, positions: (0..=range >> shift).map(position).collect() })
    }

    pub fn features(&self) -> usize {
        Self::HATS + self.knots
    }

    #[inline(always)]
    fn position(&self, value: i64) -> (usize, f32) {
        let bucket = (value.max(self.least).abs_diff(self.least) >> self.shift).min(self.positions.len() as u64 - 1);
        let (below, share) = self.positions[bucket as usize];
        (usize::from(below) % MOST_KNOTS, share)
    }

    /// For each knot, the values of the slope and of the curve.
    #[inline(always)]
    fn shapes(&self) -> impl Iterator<Item = (f32, f32)> {
        let (gain, step) = (self.knots as f32 / 4.0, 2.0 / (self.knots - 1) as f32);
        (0..self.knots as u8).map(move |knot| f32::from(knot) * step - 1.0).map(move |x| (gain * x, gain * x * x))
    }

    /// Adds the scale's features, times `weights`, to each option's logit.
    #[inline(always)]
    pub fn add_logits(&self, values: &[i64], weights: &[f32], logits: &mut [f32]) {
        let mut heights = [0.0; MOST_KNOTS + 1];
        for ((height, hat), (slope, curve)) in heights.iter_mut().zip(&weights[Self::HATS..]).zip(self.shapes()) {
            *height = hat + weights[Self::SLOPE] * slope + weights[Self::CURVE] * curve;
        }
        for (logit, &value) in logits.iter_mut().zip(values) {
            let (below, share) = self.position(value);
            *logit += heights[below] + share * (heights[below + 1] - heights[below]);
        }
        let (lowest, highest) = extremes(values);
        logits[lowest] += weights[Self::LOWEST];
        logits[highest] += weights[Self::HIGHEST];
    }

    /// The backward pass of [`add_logits`](Self::add_logits).
    #[inline(always)]
    pub fn weight_gradients(&self, values: &[i64], of_logits: &[f32], of_weights: &mut [f32]) {
        let mut of_heights = [0.0; MOST_KNOTS + 1];
        for (gradient, &value) in of_logits.iter().zip(values) {
            let (below, share) = self.position(value);
            of_heights[below] += gradient * (1.0 - share);
            of_heights[below + 1] += gradient * share;
        }
        of_weights[Self::HATS..].copy_from_slice(&of_heights[..self.knots]);
        for (gradient, (slope, curve)) in of_heights.iter().zip(self.shapes()) {
            of_weights[Self::SLOPE] += gradient * slope;
            of_weights[Self::CURVE] += gradient * curve;
        }
        let (lowest, highest) = extremes(values);
        (of_weights[Self::LOWEST], of_weights[Self::HIGHEST]) = (of_logits[lowest], of_logits[highest]);
    }
}

/// The indices of the lowest and the highest value. Options are usually in order, which is quick to check.
#[inline(always)]
fn extremes(values: &[i64]) -> (usize, usize) {
    if values.iter().zip(&values[1..]).fold(true, |is_rising, (one, next)| is_rising & (one < next)) {
        return (0, values.len() - 1);
    }
    let indices = 0..values.len();
    (indices.clone().min_by_key(|&it| values[it]).unwrap_or(0), indices.max_by_key(|&it| values[it]).unwrap_or(0))
}
