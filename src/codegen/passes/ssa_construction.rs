//! SSA construction: replaces mutable variables by values and block parameters, as LLVM's `mem2reg` does.
//!
//! It takes one variable at a time. A walk back from its reads finds the blocks that it is live into, and one sweep
//! over those in order finds its value in each. So the time taken is in proportion to the live ranges, and the form is
//! pruned.

use rustc_hash::FxHashMap;

use crate::codegen::ir::{Function, Loops, Op, Value};

#[derive(Clone, Default)]
struct Uses {
    /// The reads that no write in their own block comes before, each with its block.
    reads: Vec<(usize, Value)>,
    /// The last value that each block writes, in the order of the blocks.
    writes: Vec<(usize, Value)>,
}

impl Uses {
    fn written_in(&self, block: usize) -> Option<Value> {
        self.writes.binary_search_by_key(&block, |it| it.0).ok().map(|at| self.writes[at].1)
    }

    fn is_written_within(&self, first: usize, end: usize) -> bool {
        self.writes.get(self.writes.partition_point(|it| it.0 < first)).is_some_and(|it| it.0 < end)
    }
}

pub fn promote_variables(function: &mut Function) {
    let zero = function.define(Op::Constant(0), &[]);
    let (mut variables, mut replacements) = (vec![Uses::default(); function.variables as usize], function.table(None));
    for (index, block) in function.blocks.iter().enumerate() {
        for &value in &block.body {
            if let Op::Set(variable) = function[value].op {
                let writes = &mut variables[variable.0 as usize].writes;
                writes.pop_if(|(block, _)| *block == index);
                writes.push((index, function[value].operands[0]));
                replacements[value] = Some(zero);
            } else if let Op::Get(variable) = function[value].op {
                let uses = &mut variables[variable.0 as usize];
                replacements[value] = uses.written_in(index);
                uses.reads.extend(replacements[value].is_none().then_some((index, value)));
            }
        }
    }
    let (predecessors, loops) = (function.predecessors(), Loops::of(function));
    for uses in variables.iter().filter(|it| !it.reads.is_empty()) {
        let (mut on_entry, mut waiting) = (FxHashMap::default(), Vec::from_iter(uses.reads.iter().map(|it| it.0)));
        while let Some(block) = waiting.pop() {
            if on_entry.insert(block, zero).is_none() {
                waiting.extend(predecessors[block].iter().filter(|from| uses.written_in(**from).is_none()));
            }
        }
        let (mut blocks, mut merges) = (Vec::from_iter(on_entry.keys().copied()), Vec::new());
        blocks.sort_unstable();
        let on_exit = |on_entry: &FxHashMap<_, _>, block| uses.written_in(block).unwrap_or_else(|| on_entry[&block]);
        for block in blocks {
            let mut incoming =
                predecessors[block].iter().filter(|from| **from < block).map(|&from| on_exit(&on_entry, from));
            let mut value = incoming.next().unwrap_or(zero);
            if incoming.any(|it| it != value)
                || loops.end_of(block).is_some_and(|end| uses.is_written_within(block, end))
            {
                value = function.define(Op::Parameter, &[]);
                function.blocks[block].parameters.push(value);
                merges.push(block);
            }
            on_entry.insert(block, value);
        }
        for block in merges {
            for same in predecessors[block].chunk_by(|a, b| a == b) {
                let edges = function.blocks[same[0]].exit.edges_mut().iter_mut().filter(|edge| edge.to == block);
                edges.for_each(|edge| edge.arguments.push(on_exit(&on_entry, same[0])));
            }
        }
        uses.reads.iter().for_each(|(block, read)| replacements[*read] = Some(on_entry[block]));
    }
    function.substitute(&replacements);
    function.variables = 0;
}
