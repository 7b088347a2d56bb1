//! Encodes the state at a choice as a vector of integers: the observation that a neural network takes as its input.
//!
//! A [`Plan`] says which variables are observed at each call and choice, and has an [`Encoder`] for each. The learner
//! makes the plan. The interpreter and compiled code each carry it out, with the same result.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::bytecode::{Address, Register};
use crate::language::types::TypeId;

/// Adds a value's features to a vector. `at` is the index of the first of them.
///
/// An encoder only adds, so the items of a list are sum-pooled by sharing one encoder. Sums wrap at 32 bits.
#[derive(Clone, Debug, PartialEq, Hash, Serialize, Deserialize)]
pub enum Encoder {
    /// The number, shifted right to keep it small.
    Number { at: usize, shift: u8 },
    /// A thermometer code: whether the number is above each threshold.
    Thresholds { at: usize, thresholds: Vec<i64> },
    /// A one-hot code for `count` consecutive numbers from `least`.
    OneHot { at: usize, least: i64, count: usize },
    /// A one-hot code for words, which are given as indices into [`Plan::words`].
    Words { at: usize, words: Vec<usize> },
    /// Whether the value is other than `none`.
    Exists { at: usize },
    /// A one-hot code for a seat, by how far round the table it is from the chooser.
    Seat { at: usize, count: usize },
    /// Several encodings of the same value.
    All(Vec<Encoder>),
    /// Some of the fields of a record or a row, by their index, unless it is `none`.
    Fields(Vec<(usize, Encoder)>),
    /// Encodes a list's length.
    Length(Box<Encoder>),
    /// Encodes the sum of a list of numbers.
    Sum(Box<Encoder>),
    /// Encodes the greatest of a list of numbers, or 0 if that is greater.
    Max(Box<Encoder>),
    /// Encodes every item of a list into the same features.
    Pooled(Box<Encoder>),
    /// Encodes each of a list's first `count` items, `stride` features after the one before.
    Positional { count: usize, stride: usize, item: Box<Encoder> },
    /// Encodes a record into one of `count` blocks of `stride` features, by the number of the row in one of its fields.
    Grouped { field: usize, count: usize, stride: usize, record: Box<Encoder> },
}

/// Encodes one option of a choice, as `width` features.
#[derive(Clone, Debug, PartialEq, Hash, Serialize, Deserialize)]
pub struct OptionEncoder {
    pub width: usize,
    pub own: Encoder,
    pub relations: Vec<Relation>,
    /// Each [`Preview`](super::bytecode::Preview) by its text, with the encoder of its value.
    pub previews: Vec<(String, Encoder)>,
}

/// Features that relate an option to an observed variable, or to one of that variable's fields.
#[derive(Clone, Debug, PartialEq, Hash, Serialize, Deserialize)]
pub struct Relation {
    pub variable: usize,
    pub field: Option<usize>,
    pub kind: RelationKind,
}

#[derive(Clone, Debug, PartialEq, Hash, Serialize, Deserialize)]
pub enum RelationKind {
    /// Whether the option equals the value.
    Equals { at: usize },
    /// Encodes how many times the option is in the list.
    CountIn(Encoder),
    /// Encodes the list's item at the option's position. A row stands for its number in its table.
    Indexes { is_a_row: bool, item: Encoder },
}

/// What is observed of one stack frame, while it is paused at a call or a choice.
#[derive(Default, Hash)]
pub struct Frame {
    /// The features that are 1 here. They say where in the rules play is.
    pub flags: Vec<usize>,
    /// Each has an index into [`Plan::variables`], a register and, unless it is a temporary, a type. An inner frame's
    /// variable shadows an outer frame's.
    pub variables: Vec<(usize, Register, Option<TypeId>)>,
}

/// How to observe one [`Code`](super::bytecode::Code). The default plan observes nothing.
#[derive(Default, Hash)]
pub struct Plan {
    /// The length of an observation.
    pub width: usize,
    pub variables: Vec<Encoder>,
    /// The value of each word that the encoders name, or -1 if this code does not have it.
    pub words: Vec<i64>,
    pub frames: BTreeMap<Address, Frame>,
    /// For each question that the learner knows, an index into `choices`.
    pub questions: Vec<Option<usize>>,
    pub choices: Vec<OptionEncoder>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Observation {
    /// An index into [`Plan::choices`]. `None` at a choice that the plan does not know.
    pub choice: Option<usize>,
    /// The features of the state. Those of a variable that is not in scope are 0.
    pub state: Vec<i32>,
    /// The features of each option in turn.
    pub options: Vec<i32>,
}

impl Plan {
    pub fn choice_at(&self, question: usize) -> Option<usize> {
        *self.questions.get(question)?
    }

    /// Gives an observation its choice and its lengths, for a question with this many options.
    pub fn size(&self, observation: &mut Observation, question: usize, options: usize) {
        observation.choice = self.choice_at(question);
        observation.state.resize(self.width, 0);
        observation.options.resize(options * observation.choice.map_or(0, |it| self.choices[it].width), 0);
    }
}
