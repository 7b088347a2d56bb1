//! The features of a choice's options. An option's logit is linear in its features, with weights that the network works
//! out from the state. So one network handles any number of options, and options that it has never met.
//!
//! The features are, in order: the log of the prior; whether the option is the default; those of an [`Ordinal`] scale,
//! if the options are numbers; and those of the choice's [`OptionEncoder`].

use std::collections::BTreeSet;
use std::ops::Range;
use std::sync::LazyLock;

use serde::{Deserialize, Serialize};
use wide::{f32x8, i32x8};

use super::LANES;
use crate::language::limits::ITEMS;
use crate::vm::observation::OptionEncoder;

/// The prior weighs an option by `(1 + its distance from the default) ^ -PRIOR_EXPONENT`.
const PRIOR_EXPONENT: f32 = 2.0;
const PRIOR: usize = 0;
const IS_DEFAULT: usize = 1;
/// The first of the ordinal features.
const ORDINAL: usize = 2;

/// `-ln(1 + distance)`, by distance.
static CLOSENESS: LazyLock<[f32; ITEMS]> = LazyLock::new(|| std::array::from_fn(|it| -libm::logf(1.0 + it as f32)));

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct ChoiceSchema {
    /// The feature of the state that is 1 at this choice.
    pub flag: usize,
    pub has_a_default: bool,
    pub ordinal: Option<Ordinal>,
    /// Its width is a multiple of [`LANES`].
    pub encoder: OptionEncoder,
    /// What each of the encoder's features is multiplied by.
    pub scales: Vec<f32>,
    /// The index of the choice's first feature, among those of all choices.
    pub first_row: usize,
}

/// A scale for options that are numbers. Its features are a slope and a curve over the whole scale, whether the option
/// is the lowest or the highest on offer, and a hat function at each knot, which together make a linear spline.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Ordinal {
    knots: usize,
    least: i64,
    /// `positions[(option - least) >> shift]` is the option's position on the scale, where knot `n` is at `n`.
    shift: u32,
    positions: Vec<f32>,
}

/// The options at one decision.
#[derive(Clone, Copy)]
pub struct Options<'a> {
    pub values: &'a [i64],
    /// [`Observation::options`](crate::vm::observation::Observation::options).
    pub features: &'a [i32],
    pub default: usize,
}

impl Ordinal {
    /// The features that come before the hat functions.
    const SHAPES: usize = 4;

    /// `None` unless there are at least two values. For 0 to 60, the knots are 0 to 6, 8, 11, 15, 21, 30, 44 and 60.
    pub fn over(values: &BTreeSet<i64>) -> Option<Self> {
        let (values, last) = (Vec::from_iter(values.iter().copied()), values.len().checked_sub(2)? + 1);
        let step = |rank: usize| if last > 12 { (rank / 2).saturating_sub(1).max(1) } else { 1 };
        let ranks = std::iter::successors(Some(0), |&rank| Some(rank + step(rank))).take_while(|rank| *rank < last);
        let (least, range) = (values[0], values[last].abs_diff(values[0]));
        let knots = Vec::from_iter(ranks.chain([last]).map(|rank| values[rank].abs_diff(least)));
        let shift = (u64::BITS - range.leading_zeros()).saturating_sub(10);
        let position = |bucket: u64| {
            let below = knots.partition_point(|knot| *knot <= bucket << shift).min(knots.len() - 1) - 1;
            below as f32 + ((bucket << shift) - knots[below]) as f32 / (knots[below + 1] - knots[below]) as f32
        };
        Some(Self { knots: knots.len(), least, shift, positions: (0..=range >> shift).map(position).collect() })
    }
}

impl ChoiceSchema {
    /// The number of features before the encoder's.
    fn own_features(&self) -> usize {
        ORDINAL + self.ordinal.as_ref().map_or(0, |it| Ordinal::SHAPES + it.knots)
    }

    /// The indices of this choice's features, among those of all choices.
    pub fn rows(&self) -> Range<usize> {
        self.first_row..self.first_row + self.own_features() + self.encoder.width
    }

    #[inline(always)]
    fn closeness(&self, options: Options<'_>, option: usize, table: &[f32; ITEMS]) -> f32 {
        let distance = option.abs_diff(options.default);
        if self.has_a_default { table[if self.ordinal.is_some() { distance } else { distance.min(1) }] } else { 0.0 }
    }

    /// The log of each option's weight in the prior, which favours the designer's default and numbers near it.
    pub fn prior_logits(&self, options: Options<'_>) -> impl Iterator<Item = f32> {
        let table = &*CLOSENESS;
        (0..options.values.len()).map(move |option| PRIOR_EXPONENT * self.closeness(options, option, table))
    }

    /// Passes each option's index with its nonzero features, other than the encoder's, as pairs of index and value.
    #[inline(always)]
    fn for_each_own_feature(&self, options: Options<'_>, mut each: impl FnMut(usize, &[(usize, f32)])) {
        let table = &*CLOSENESS;
        if self.has_a_default {
            each(options.default, &[(IS_DEFAULT, 1.0)]);
        }
        let Some(Ordinal { knots, least, shift, positions }) = &self.ordinal else {
            return (0..options.values.len()).for_each(|it| each(it, &[(PRIOR, self.closeness(options, it, table))]));
        };
        let (gain, step, hats) = (*knots as f32 / 4.0, 2.0 / (knots - 1) as f32, ORDINAL + Ordinal::SHAPES);
        let (mut lowest, mut highest) = ((0, i64::MAX), (0, i64::MIN));
        for (option, &value) in options.values.iter().enumerate() {
            lowest = if value < lowest.1 { (option, value) } else { lowest };
            highest = if value > highest.1 { (option, value) } else { highest };
            let bucket = (value.max(*least).abs_diff(*least) >> shift).min(positions.len() as u64 - 1);
            let position = positions[bucket as usize];
            let below = usize::from(position as u8).min(knots - 2);
            let (share, along) = (position - below as f32, position * step - 1.0);
            each(
                option,
                &[
                    (PRIOR, self.closeness(options, option, table)),
                    (ORDINAL, gain * along),
                    (ORDINAL + 1, gain * along * along),
                    (hats + below, 1.0 - share),
                    (hats + below + 1, share),
                ],
            );
        }
        each(lowest.0, &[(ORDINAL + 2, 1.0)]);
        each(highest.0, &[(ORDINAL + 3, 1.0)]);
    }

    /// Appends each option's logit: the prior's, plus its features times `weights`. Uses `weights` as scratch space.
    #[inline(always)]
    pub fn logits(&self, options: Options<'_>, weights: &mut [f32], logits: &mut Vec<f32>) {
        let (start, (own, encoded)) = (logits.len(), weights.split_at_mut(self.own_features()));
        logits.resize(start + options.values.len(), 0.0);
        let logits = &mut logits[start..];
        own[PRIOR] += PRIOR_EXPONENT;
        self.for_each_own_feature(options, |option, features| {
            logits[option] += features.iter().map(|&(index, value)| own[index] * value).sum::<f32>();
        });
        encoded.iter_mut().zip(&self.scales).for_each(|(weight, scale)| *weight *= scale);
        for (logit, features) in logits.iter_mut().zip(options.features.chunks_exact(encoded.len().max(1))) {
            let mut sums = f32x8::ZERO;
            for (weights, features) in encoded.as_chunks::<LANES>().0.iter().zip(features.as_chunks::<LANES>().0) {
                sums += f32x8::from(*weights) * i32x8::from(*features).round_float();
            }
            *logit += crate::agents::network::sum_of_lanes(sums);
        }
    }

    /// The backward pass of [`logits`](Self::logits): from the gradient of each logit to that of each weight.
    #[inline(always)]
    pub fn weight_gradients(&self, options: Options<'_>, of_logits: &[f32], of_weights: &mut Vec<f32>) {
        of_weights.clear();
        of_weights.resize(self.rows().len(), 0.0);
        let (own, encoded) = of_weights.split_at_mut(self.own_features());
        self.for_each_own_feature(options, |option, features| {
            features.iter().for_each(|&(index, value)| own[index] += of_logits[option] * value);
        });
        for (gradient, features) in of_logits.iter().zip(options.features.chunks_exact(encoded.len().max(1))) {
            encoded.iter_mut().zip(features).for_each(|(sum, feature)| *sum += gradient * *feature as f32);
        }
        encoded.iter_mut().zip(&self.scales).for_each(|(sum, scale)| *sum *= scale);
    }
}
