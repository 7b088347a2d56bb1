//! Shortcuts: a roll, or a stretch of rules that only rolls and reckons, played with one draw from a table.
//!
//! A shortcut has a table for each mix of the values that go into it, made when that mix first comes up. Where there
//! can be none, because a value is large, there are too many results or the rules might stop the run, the dice are
//! rolled one by one. That depends on the values alone, so a trial is the same whichever tables were made before it.

use std::sync::Arc;

use quick_cache::Weighter;
use quick_cache::sync::Cache;

use super::bytecode::{Reading, Register};
use crate::dice::OddsTable;
use crate::language::data::Datum;
use crate::language::roll_style::RollStyle;
use crate::language::source::Span;

pub const MOST_INPUTS: usize = 3;

pub struct Tabulation {
    pub key: Arc<TableKey>,
    pub inputs: Vec<Register>,
    pub outputs: Outputs,
    /// Each output that adds up what a variable gains, with that variable.
    pub gains: Vec<(Register, Register)>,
}

/// All that a shortcut's tables depend on, beside its inputs.
#[derive(PartialEq, Eq, Hash)]
pub enum TableKey {
    /// The count, sides, number kept and least hit; those that are missing are the inputs.
    Roll { style: RollStyle, reading: Reading, numbers: [Option<i64>; 4] },
    /// Its first and last statements, and what the case says of the parameters that it reads and of the words.
    Region { statements: [Span; 2], parameters: Vec<Datum>, words: Vec<String> },
}

/// Where a row of the table goes.
pub enum Outputs {
    Values(Vec<Register>),
    /// Into this empty list.
    Faces(Register),
}

impl Tabulation {
    /// Each input takes this many bits of a table's place in the directory.
    pub fn bits(&self) -> usize {
        [0, 8, 6, 4][self.inputs.len()]
    }

    /// The lowest value of an input that has a table.
    pub fn lowest(&self) -> i64 {
        -(1 << self.bits() >> 3)
    }

    pub fn places(&self) -> usize {
        1 << (self.bits() * self.inputs.len())
    }

    #[inline]
    pub fn place(&self, value_of: impl Fn(Register) -> i64) -> Option<usize> {
        let (bits, lowest) = (self.bits(), self.lowest());
        self.inputs.iter().try_fold(0, |place, &input| {
            let step = value_of(input).wrapping_sub(lowest) as u64;
            (step >> bits == 0).then_some(place << bits | step as usize)
        })
    }
}

type Question = (Arc<TableKey>, usize);
pub type Answer = Option<Arc<OddsTable>>;

/// The tables of one game, which all its cases and threads share.
pub struct SharedTables(Cache<Question, Answer, Bytes>);

#[derive(Clone)]
struct Bytes;

impl Weighter<Question, Answer> for Bytes {
    fn weight(&self, _: &Question, table: &Answer) -> u64 {
        200 + table.as_ref().map_or(0, |table| table.bytes()) as u64
    }
}

impl Default for SharedTables {
    fn default() -> Self {
        Self(Cache::with_weighter(256, 16 << 20, Bytes))
    }
}

impl SharedTables {
    /// Nothing is locked while a table is made, as that may ask for others.
    pub fn get(&self, question: Question, make: impl FnOnce() -> Answer) -> Answer {
        self.0.get(&question).unwrap_or_else(|| {
            let table = make();
            self.0.insert(question, table.clone());
            table
        })
    }
}
