//! Gives each value a WebAssembly local, by linear scan. Locals are reused, as the time and memory that a runtime takes
//! to compile a function grow with their number. A value that must outlast a pause is kept in memory.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BinaryHeap};

use crate::codegen::ir::{ByValue, Effects, Function, FunctionId, Value};
use crate::codegen::memory::{Map, WORD};
use crate::codegen::passes::live_ranges::LiveRanges;

#[derive(Clone, Copy)]
pub enum Home {
    Local(u32),
    /// The word at this address.
    Memory(i64),
}

pub struct Locals {
    homes: ByValue<Home>,
    /// The block that play is on its way to resume at, or 0 once it runs as usual.
    pub resuming: u32,
    /// For use within one instruction.
    pub spare: u32,
    pub count: u32,
}

impl Locals {
    /// `map` is present if the function can pause.
    pub fn of(function: &Function, effects: &BTreeMap<FunctionId, Effects>, mut map: Option<&mut Map>) -> Self {
        let (ranges, resuming) = (LiveRanges::of(function, effects), function.blocks[0].parameters.len() as u32);
        let mut locals =
            Self { homes: function.table(Home::Local(0)), resuming, spare: resuming + 1, count: resuming + 2 };
        let values = function.blocks.iter().flat_map(|block| block.parameters.iter().chain(&block.body));
        let mut intervals = Vec::from_iter(values.filter_map(|&value| Some((ranges.intervals[value]?, value))));
        intervals.sort_unstable();
        // Each local that has been used, by the position after which it is free.
        let mut used = BinaryHeap::<Reverse<(usize, u32)>>::new();
        for ((first, last), value) in intervals {
            if let Some(map) = map.as_mut().filter(|_| ranges.spans_a_pause(value)) {
                locals.homes[value] = Home::Memory(map.reserve(WORD));
                continue;
            }
            let free = used.peek().is_some_and(|it| it.0.0 < first).then(|| used.pop()).flatten();
            let local = free.map_or_else(|| (locals.count, locals.count += 1).0, |it| it.0.1);
            used.push(Reverse((last, local)));
            locals.homes[value] = Home::Local(local);
        }
        locals
    }

    pub fn home(&self, value: Value) -> Home {
        self.homes[value]
    }
}
