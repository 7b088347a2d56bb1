//! The features of a choice's options. An option's logit is linear in its features, with weights that the network works
//! out from the state. So one network handles any number of options, and options that it has never met.
//!
//! The features are, in order: the log of the prior; whether the option is the default; those of an [`Ordinal`] scale,
//! if the options are numbers; and those of the choice's [`OptionEncoder`].

use std::ops::Range;
use std::sync::LazyLock;

use serde::{Deserialize, Serialize};
use wide::{f32x8, i32x8};

use super::LANES;
use super::ordinal::Ordinal;
use crate::language::limits::ITEMS;
use crate::vm::observation::OptionEncoder;

/// The prior weighs an option by `(1 + its distance from the default) ^ -PRIOR_EXPONENT`.
const PRIOR_EXPONENT: f32 = 2.0;
const PRIOR: usize = 0;
const IS_DEFAULT: usize = 1;
/// The first of the ordinal features.
const ORDINAL: usize = 2;

/// `-ln(1 + distance)` for each option, with the default in the middle. The three tables count a distance up to 0, up to 1
/// and in full.
static CLOSENESS: LazyLock<[Vec<f32>; 3]> = LazyLock::new(|| {
    let closeness = |distance: usize| -libm::logf(1.0 + distance as f32);
    [0, 1, ITEMS].map(|most| (0..2 * ITEMS).map(|option| closeness(option.abs_diff(ITEMS).min(most))).collect())
});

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

/// The options at one decision.
#[derive(Clone, Copy)]
pub struct Options<'a> {
    pub values: &'a [i64],
    /// [`Observation::options`](crate::vm::observation::Observation::options).
    pub features: &'a [i32],
    pub default: usize,
}

impl ChoiceSchema {
    /// The number of features before the encoder's.
    fn own_features(&self) -> usize {
        ORDINAL + self.ordinal.as_ref().map_or(0, Ordinal::features)
    }

    /// The indices of this choice's features, among those of all choices.
    pub fn rows(&self) -> Range<usize> {
        self.first_row..self.first_row + self.own_features() + self.encoder.width
    }

    /// Each option's closeness to the default. Without a scale, all other options are equally far from it.
    #[inline(always)]
    fn closeness(&self, options: Options<'_>) -> &'static [f32] {
        let [no_default, unordered, ordered] = &*CLOSENESS;
        let table = match (self.has_a_default, &self.ordinal) {
            (false, _) => no_default,
            (true, None) => unordered,
            (true, Some(_)) => ordered,
        };
        &table[ITEMS - options.default..][..options.values.len()]
    }

    /// The log of each option's weight in the prior, which favours the designer's default and numbers near it.
    pub fn prior_logits(&self, options: Options<'_>) -> impl Iterator<Item = f32> {
        self.closeness(options).iter().map(|closeness| PRIOR_EXPONENT * closeness)
    }

    /// Appends each option's logit: the prior's, plus its features times `weights`. Uses `weights` as scratch space.
    #[inline(always)]
    pub fn logits(&self, options: Options<'_>, weights: &mut [f32], logits: &mut Vec<f32>) {
        let (start, (own, encoded)) = (logits.len(), weights.split_at_mut(self.own_features()));
        logits.extend(self.closeness(options).iter().map(|closeness| (PRIOR_EXPONENT + own[PRIOR]) * closeness));
        let logits = &mut logits[start..];
        if self.has_a_default {
            logits[options.default] += own[IS_DEFAULT];
        }
        if let Some(ordinal) = &self.ordinal {
            ordinal.add_logits(options.values, &own[ORDINAL..], logits);
        }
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
        own[PRIOR] =
            of_logits.iter().zip(self.closeness(options)).map(|(gradient, closeness)| gradient * closeness).sum();
        if self.has_a_default {
            own[IS_DEFAULT] = of_logits[options.default];
        }
        if let Some(ordinal) = &self.ordinal {
            ordinal.weight_gradients(options.values, of_logits, &mut own[ORDINAL..]);
        }
        for (gradient, features) in of_logits.iter().zip(options.features.chunks_exact(encoded.len().max(1))) {
            encoded.iter_mut().zip(features).for_each(|(sum, feature)| *sum += gradient * *feature as f32);
        }
        encoded.iter_mut().zip(&self.scales).for_each(|(sum, scale)| *sum *= scale);
    }
}
