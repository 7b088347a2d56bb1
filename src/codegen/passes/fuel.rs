//! Fuel metering. Compiled code bails out when a trial has used up its fuel, which happens before the trial could reach
//! the language's limits on loops, calls and comparisons, or block its thread for long.
//!
//! Each block knows what it costs. So that little is left to do in play, a loop pays at its header for its dearest
//! path, and a function's caller pays for what lies outside its loops.

use std::collections::BTreeMap;

use crate::codegen::ir::{Binary, Block, Cause, Function, Loops, Module, Op};
use crate::codegen::memory::Word;

pub const OF_AN_INSTRUCTION: i64 = 1;
pub const OF_A_CALL: i64 = 4;
/// Of each item that a list operation goes through, or each die of a roll.
pub const OF_AN_ITEM: i64 = 4;
/// Of each item that is compared in a list of lists.
pub const OF_A_COMPARISON: i64 = 8;
pub const OF_AN_ITERATION: i64 = 32;

/// The fuel for a trial that must not make more loop iterations than this.
pub fn for_iterations(iterations: u64) -> i64 {
    iterations as i64 * OF_AN_ITERATION
}

pub fn meter(module: &mut Module) {
    let (trial, unmetered, mut of_calls) = (module.trial, [Some(module.entry), module.observer], BTreeMap::new());
    for (&id, function) in module.functions.iter_mut().filter(|(id, _)| !unmetered.contains(&Some(**id))) {
        let loops = Loops::of(function);
        let with_calls = |block: &Block| {
            let callees = block
                .body
                .iter()
                .filter_map(|it| if let Op::Call(callee, _) = function[*it].op { Some(callee) } else { None });
            block.fuel + callees.filter_map(|it| of_calls.get(&it)).sum::<i64>()
        };
        let costs = Vec::from_iter(function.blocks.iter().map(with_calls));
        for header in 1..function.blocks.len() {
            let fuel = loops.end_of(header).map_or(0, |end| dearest_path(function, &loops, &costs, header..end));
            charge(function, header, fuel);
        }
        let rest = dearest_path(function, &loops, &costs, 0..costs.len());
        // The trial pays for itself, as does a helper, which may be recursive.
        if id < trial { _ = of_calls.insert(id, rest) } else { charge(function, 0, rest) }
    }
    module.functions.values_mut().flat_map(|it| &mut it.blocks).for_each(|block| block.fuel = 0);
}

/// The most that a forward path through these blocks costs, leaving out the loops within them.
fn dearest_path(function: &Function, loops: &Loops, costs: &[i64], blocks: std::ops::Range<usize>) -> i64 {
    const MOST: i64 = 1 << 40;
    let mut onward = vec![0; blocks.len()];
    for block in blocks.clone().rev() {
        let next = function.blocks[block].exit.edges().iter().filter(|edge| (block + 1..blocks.end).contains(&edge.to));
        let own = if loops.around(block) == loops.around(blocks.start) { costs[block] } else { 0 };
        onward[block - blocks.start] =
            MOST.min(own + next.map(|edge| onward[edge.to - blocks.start]).max().unwrap_or(0));
    }
    onward[0]
}

fn charge(function: &mut Function, block: usize, fuel: i64) {
    if fuel > 0 {
        let [zero, amount] = [0, -fuel].map(|it| function.define(Op::Constant(it), &[]));
        let before = function.define(Op::Load(Word::Fuel.access()), &[zero, zero]);
        let left = function.define(Op::Binary(Binary::Add), &[before, amount]);
        let store = function.define(Op::Store(Word::Fuel.access()), &[zero, zero, left]);
        let is_enough = function.define(Op::Binary(Binary::AtMost), &[zero, left]);
        let guard = function.define(Op::Guard(Cause::Other), &[is_enough]);
        function.blocks[block].body.splice(..0, [before, left, store, is_enough, guard]);
    }
}
