//! The live range of each value, as one interval over the instructions in their order, as linear-scan register
//! allocation has it. A value that is live into a loop is live to that loop's end.

use std::collections::BTreeMap;

use crate::codegen::ir::{ByValue, Effects, Function, FunctionId, Loops, Op, Value};

pub struct LiveRanges {
    /// The first and the last position of each value. Each instruction has one, as do a block's start and its exit.
    pub intervals: ByValue<Option<(usize, usize)>>,
    pauses: Vec<usize>,
}

/// Whether the trial may pause during this instruction.
pub fn may_pause(op: Op, effects: &BTreeMap<FunctionId, Effects>) -> bool {
    op == Op::Pause || matches!(op, Op::Call(callee, _) if effects[&callee].may_pause)
}

impl LiveRanges {
    pub fn of(function: &Function, effects: &BTreeMap<FunctionId, Effects>) -> Self {
        let (loops, mut starts) = (Loops::of(function), vec![0]);
        function.blocks.iter().for_each(|block| starts.push(starts[starts.len() - 1] + block.body.len() + 2));
        let mut ranges = Self { intervals: function.table(None), pauses: Vec::new() };
        // The start and the end of each loop around the current block, outermost first.
        let (mut around, mut definitions) = (Vec::<(usize, usize)>::new(), function.table(0));
        for (index, block) in function.blocks.iter().enumerate() {
            around.retain(|(_, end)| *end > starts[index]);
            around.extend(loops.end_of(index).map(|end| (starts[index], starts[end])));
            let read = |ranges: &mut Self, definitions: &ByValue<usize>, value: Value, position: usize| {
                if !function[value].op.is_constant() {
                    let outermost = around.iter().find(|(start, _)| *start > definitions[value]);
                    ranges.include(value, outermost.map_or(position, |(_, end)| *end));
                }
            };
            for (position, &value) in
                block.parameters.iter().map(|it| (starts[index], it)).chain((starts[index] + 1..).zip(&block.body))
            {
                function[value].operands.iter().for_each(|&it| read(&mut ranges, &definitions, it, position));
                definitions[value] = position;
                ranges.include(value, position);
                ranges.pauses.extend(may_pause(function[value].op, effects).then_some(position));
            }
            let exit = starts[index + 1] - 1;
            block.exit.uses().for_each(|it| read(&mut ranges, &definitions, it, exit));
            // An edge writes its target's parameters.
            let parameters = block.exit.edges().iter().flat_map(|edge| &function.blocks[edge.to].parameters);
            parameters.for_each(|&it| ranges.include(it, exit));
        }
        ranges
    }

    fn include(&mut self, value: Value, position: usize) {
        let (first, last) = self.intervals[value].unwrap_or((position, position));
        self.intervals[value] = Some((first.min(position), last.max(position)));
    }

    pub fn spans_a_pause(&self, value: Value) -> bool {
        let next_pause = |first: usize| self.pauses.get(self.pauses.partition_point(|it| *it <= first));
        self.intervals[value].is_some_and(|(first, last)| next_pause(first).is_some_and(|it| *it < last))
    }
}
