//! Tabulation replaces a roll, or a region of rules that only rolls dice and does arithmetic, with one draw from a
//! table of its outcomes. This file has the types, and the cache of tables that threads share.
//!
//! A tabulation has one table for each combination of its input values, built when that combination first comes up.
//! There is no table if an input is out of range, there are too many outcomes, or the rules might stop the run. The
//! dice are then rolled one by one. Whether there is a table depends only on the inputs, so a trial plays the same
//! whatever is in the cache.

use std::sync::Arc;

use quick_cache::Weighter;
use quick_cache::sync::Cache;

use super::bytecode::{Reading, Register};
use crate::dice::OddsTable;
use crate::language::data::Datum;
use crate::language::roll_style::RollStyle;
use crate::language::source::Span;

pub const MOST_INPUTS: usize = 3;

/// One tabulated roll or region, with the registers that it reads and writes.
pub struct Tabulation {
    pub key: Arc<TableKey>,
    pub inputs: Vec<Register>,
    pub outputs: Outputs,
    /// Pairs of an output and a variable. For `gold += d6`, the region adds the roll to an output that starts at 0, and
    /// that output is added to `gold` afterwards. So `gold` need not be an input.
    pub gains: Vec<(Register, Register)>,
}

/// Everything that a tabulation's tables depend on, other than its inputs. Cases with equal keys share their tables.
#[derive(PartialEq, Eq, Hash)]
pub enum TableKey {
    /// One roll. `numbers` has the count, the sides, the number kept and the lowest hit. Each `None` is an input.
    Roll { style: RollStyle, reading: Reading, numbers: [Option<i64>; 4] },
    /// A region: its first and last statements, the values of the parameters that it reads, and the case's interned
    /// words.
    Region { statements: [Span; 2], parameters: Vec<Datum>, words: Vec<String> },
}

/// Where the values of a drawn row are written.
#[derive(Hash)]
pub enum Outputs {
    /// Each value goes to its own register.
    Values(Vec<Register>),
    /// The values are the faces of a pool, and go into the empty list in this register.
    Faces(Register),
}

impl Tabulation {
    /// The number of bits that each input takes in a table's index. The more inputs there are, the smaller the range of
    /// each.
    pub fn bits(&self) -> usize {
        [0, 8, 6, 4][self.inputs.len()]
    }

    /// The lowest value of an input that has a table. An eighth of each input's range is negative.
    pub fn lowest(&self) -> i64 {
        -(1 << self.bits() >> 3)
    }

    /// The number of combinations of inputs that are in range.
    pub fn table_count(&self) -> usize {
        1 << (self.bits() * self.inputs.len())
    }

    /// Packs the current values of the inputs into the index of their table. `None` if any input is out of range.
    #[inline]
    pub fn table_index(&self, value_of: impl Fn(Register) -> i64) -> Option<usize> {
        let (bits, lowest) = (self.bits(), self.lowest());
        self.inputs.iter().try_fold(0, |index, &input| {
            let offset = value_of(input).wrapping_sub(lowest) as u64;
            (offset >> bits == 0).then_some(index << bits | offset as usize)
        })
    }
}

/// A tabulation's key, and the index of one of its tables.
type CacheKey = (Arc<TableKey>, usize);
/// A table, or `None` if these inputs cannot be tabulated. Both results are cached.
pub type MaybeTable = Option<Arc<OddsTable>>;

/// A cache of one game's tables, which all its cases and threads share. It holds up to 16 MiB.
pub struct SharedTables(Cache<CacheKey, MaybeTable, Bytes>);

/// Weighs an entry of the cache by its size in memory.
#[derive(Clone)]
struct Bytes;

impl Weighter<CacheKey, MaybeTable> for Bytes {
    fn weight(&self, _: &CacheKey, table: &MaybeTable) -> u64 {
        200 + table.as_ref().map_or(0, |table| table.bytes()) as u64
    }
}

impl Default for SharedTables {
    fn default() -> Self {
        Self(Cache::with_weighter(256, 16 << 20, Bytes))
    }
}

impl SharedTables {
    /// Returns the cached table, or builds and caches it. No lock is held during `make`, which may ask for other
    /// tables.
    pub fn get(&self, key: CacheKey, make: impl FnOnce() -> MaybeTable) -> MaybeTable {
        self.0.get(&key).unwrap_or_else(|| {
            let table = make();
            self.0.insert(key, table.clone());
            table
        })
    }
}
