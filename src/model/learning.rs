//! How a case's agents are to learn: for how long, on which random numbers, and from what start.

use std::any::Any;

use super::Binding;
use crate::params::{Sheet, Value, Word, words};

words! {
    /// How much work a game file's agents may put into learning.
    pub enum Effort { Quick, Normal, Long }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct LearningOptions {
    pub effort: Effort,
    pub seed: u32,
}

impl LearningOptions {
    /// The scenario keys that set them.
    pub const EFFORT: &str = "run.effort";
    pub const SEED: &str = "run.learning_seed";

    pub fn on(sheet: &Sheet<'_>) -> Self {
        let effort = sheet.common(Self::EFFORT).and_then(Value::text).and_then(Effort::named);
        let seed = sheet.common(Self::SEED).and_then(Value::whole).and_then(|seed| seed.try_into().ok());
        Self { effort: effort.unwrap_or(Effort::Normal), seed: seed.unwrap_or(1) }
    }
}

/// Where a variant's learning starts.
#[derive(Clone, Copy)]
pub struct Start<'a> {
    /// The case that it is a variant of.
    pub base: &'a dyn Binding,
    /// 0 for the usual random numbers. Each number up to 255 gives others.
    pub replica: u64,
}

impl<'a> Start<'a> {
    /// The base, if it is a binding of this type.
    pub fn base_as<T: Binding>(&self) -> Option<&'a T> {
        (self.base.wrapped().unwrap_or(self.base) as &dyn Any).downcast_ref()
    }
}
