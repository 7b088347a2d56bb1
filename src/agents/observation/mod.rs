//! The observation space: which features of a game the network sees, worked out from the rules and from a pilot run.
//!
//! | module | job |
//! |---|---|
//! | [`visibility`] | lists the variables that a player may see at each call and choice |
//! | [`pilot`] | plays some episodes, and adds what it meets to a [`Schema`] |
//! | [`profile`] | records the values that a variable takes |
//! | [`encoding`] | picks an encoder for a variable, from its type and its profile |
//! | [`options`] | turns the options of a choice into features, and those into logits |
//! | [`ordinal`] | gives options that are numbers a scale |
//!
//! A schema names everything as the source text does, so it also fits the same rules under other parameters, and rules
//! that extend them. It only ever grows, so a network that was trained on an earlier schema still fits.

mod encoding;
mod options;
mod ordinal;
mod pilot;
mod profile;
mod visibility;

use std::ops::Range;

use indexmap::{IndexMap, IndexSet};
use serde::{Deserialize, Serialize};

pub use options::{ChoiceSchema, Options};

use crate::vm::bytecode::Code;
use crate::vm::liveness::Liveness;
use crate::vm::observation::{Encoder, Frame, Plan};
use visibility::{Site, choice_key, sites};

/// The number of features is a multiple of this, so that they can be compared a SIMD vector at a time.
pub const LANES: usize = 8;
/// A standardised feature is clipped to this many standard deviations.
const CLIP: f32 = 6.0;

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Schema {
    words: IndexSet<String>,
    /// By [`Visible::key`](visibility::Visible::key).
    variables: IndexMap<String, Encoder>,
    /// The features that each of them was last given.
    spans: Vec<Range<usize>>,
    /// The names of those variables in the rules.
    names: IndexSet<String>,
    /// By [`Site::key`]: the site's flag, and the indices of the variables that are observed there.
    sites: IndexMap<String, (Option<usize>, Vec<usize>)>,
    /// By [`choice_key`].
    pub choices: IndexMap<String, ChoiceSchema>,
    /// For each feature, its mean to the nearest whole number, and 1 over its standard deviation.
    pub centres: Vec<i32>,
    scales: Vec<f32>,
}

impl Schema {
    pub fn width(&self) -> usize {
        self.centres.len()
    }

    /// The number of features of options, over all choices.
    pub fn option_features(&self) -> usize {
        self.choices.last().map_or(0, |(_, choice)| choice.rows().end)
    }

    pub fn names(&self) -> impl Iterator<Item = &String> {
        self.names.iter()
    }

    /// Two values of one feature, as the network takes them.
    #[inline(always)]
    pub fn standardised(&self, feature: usize, values: [i32; 2]) -> [f32; 2] {
        let (centre, scale) = (self.centres[feature], self.scales[feature]);
        let standardised = |value: i32| (value.wrapping_sub(centre) as f32 * scale).clamp(-CLIP, CLIP);
        [standardised(values[0]), standardised(values[1])]
    }

    /// Whether these rules have nearly all of the schema's variables and choices, so that a network can carry over.
    pub fn fits(&self, code: &Code, liveness: &Liveness) -> bool {
        let sites = sites(code, liveness);
        let variables = sites.values().flat_map(|site| &site.variables).map(|it| it.key.clone());
        let keys: IndexSet<String> = variables.chain(code.questions.iter().map(|it| choice_key(code, it))).collect();
        let found = self.variables.keys().chain(self.choices.keys()).filter(|key| keys.contains(*key)).count();
        10 * found >= 9 * (self.variables.len() + self.choices.len())
    }

    /// Resolves the schema's names to the registers, addresses and words of one case's code.
    pub fn plan(&self, code: &Code, liveness: &Liveness) -> Plan {
        let questions =
            Vec::from_iter(code.questions.iter().map(|it| self.choices.get_index_of(&choice_key(code, it))));
        let frame = |site: &Site| {
            // Whether a variable is live can depend on the tactics, so a known site keeps the variables that it had.
            let known = self.sites.get(&site.key);
            let observed = site.variables.iter().filter_map(|it| {
                let index = self.variables.get_index_of(&it.key)?;
                known.map_or(it.is_wanted, |(_, indices)| indices.contains(&index)).then_some((
                    index,
                    it.register,
                    it.type_id(),
                ))
            });
            let choice_flag = site.question.and_then(|it| questions[it]).map(|choice| self.choices[choice].flag);
            Frame {
                flags: known.and_then(|it| it.0).into_iter().chain(choice_flag).collect(),
                variables: observed.collect(),
            }
        };
        let value_of = |word: &String| code.words.iter().position(|it| it == word).map_or(-1, |at| at as i64 + 1);
        Plan {
            width: self.width(),
            variables: self.variables.values().cloned().collect(),
            words: self.words.iter().map(value_of).collect(),
            frames: sites(code, liveness).iter().map(|(&at, site)| (at, frame(site))).collect(),
            choices: self.choices.values().map(|choice| choice.encoder.clone()).collect(),
            questions,
        }
    }
}
