//! Decides where each object lives, by escape analysis.
//!
//! An object gets a fixed place if no two from its instruction are ever in use at once: either it is made only once in
//! a trial, or it does not escape into memory, a block parameter or a result. Nothing is recursive, so no stack is
//! needed. Any other object is bump-allocated from the arena, which is emptied for each trial.

use std::collections::BTreeMap;

use super::live_ranges::{LiveRanges, may_pause};
use crate::codegen::Image;
use crate::codegen::ir::{Binary, ByValue, Effects, Emit, Function, FunctionId, Loops, Module, Op, Slot, Value};
use crate::codegen::memory::Word;

/// What may become of a reference, from the least to the most.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Fate {
    /// It is only used to reach its object.
    Stays,
    /// It is looked at while the trial is paused, through a published variable or by a callee.
    IsLent,
    Escapes,
}

pub fn place_objects(module: &mut Module, effects: &BTreeMap<FunctionId, Effects>, image: &mut Image) {
    let (mut of_parameters, mut places) = (BTreeMap::new(), Vec::new());
    for (&id, function) in &module.functions {
        let (fates, loops) = (fates(function, &of_parameters, effects), Loops::of(function));
        let ranges = effects[&id].may_pause.then(|| LiveRanges::of(function, effects));
        for (index, block) in function.blocks.iter().enumerate() {
            let is_made_once = id == module.trial && loops.around(index).is_none();
            for &value in block.body.iter().filter(|it| is_made_once || fates[**it] < Fate::Escapes) {
                let Op::Allocate(bytes, _) = function[value].op else { continue };
                let outlasts_a_pause =
                    ranges.as_ref().is_some_and(|it| fates[value] > Fate::Stays || it.spans_a_pause(value));
                places.push((outlasts_a_pause, id, value, bytes));
            }
        }
        of_parameters.insert(id, Vec::from_iter(function.blocks[0].parameters.iter().map(|it| fates[*it])));
    }
    // Those that a checkpoint must hold come last, next to the arena.
    places.sort_unstable();
    image.saved = image.map.top + places.iter().filter(|it| !it.0).map(|it| it.3).sum::<i64>();
    let addresses =
        BTreeMap::from_iter(places.into_iter().map(|(_, id, value, bytes)| ((id, value), image.map.reserve(bytes))));
    for (&id, function) in &mut module.functions {
        *function = function.rewritten(|builder, value, op, operands| match (op, addresses.get(&(id, value))) {
            (_, Some(&address)) => builder.bind(address),
            (Op::Allocate(bytes, _), None) => {
                let next = builder.bind(Word::NextObject.access().get());
                builder.run(Word::NextObject.access().put(next + (bytes + (1 << 32))));
                builder.bind(next & 0xffff_ffff)
            }
            (_, None) => builder.apply(op, operands),
        });
    }
}

/// `of_parameters` has the fates of the parameters of earlier functions. Anything may become of the others'.
fn fates(
    function: &Function,
    of_parameters: &BTreeMap<FunctionId, Vec<Fate>>,
    effects: &BTreeMap<FunctionId, Effects>,
) -> ByValue<Fate> {
    let mut fates = function.table(Fate::Stays);
    let mut meet = |value: Value, fate: Fate| fates[value] = if fate > fates[value] { fate } else { fates[value] };
    for (_, instruction) in function.instructions() {
        for (at, &operand) in instruction.operands.iter().enumerate() {
            let fate = match (instruction.op, at) {
                (Op::Store(access), 2) if matches!(access.slot, Slot::Published(..)) => Fate::IsLent,
                (Op::Load(_) | Op::Store(_) | Op::Compare(..) | Op::Copy(_) | Op::Guard(_) | Op::Select, 0) => {
                    Fate::Stays
                }
                (Op::Copy(_) | Op::Binary(Binary::Equal | Binary::Unequal | Binary::Less), _) => Fate::Stays,
                (op @ Op::Call(callee, _), _) => match of_parameters.get(&callee).map_or(Fate::Escapes, |it| it[at]) {
                    Fate::Stays if may_pause(op, effects) => Fate::IsLent,
                    fate @ (Fate::Stays | Fate::IsLent | Fate::Escapes) => fate,
                },
                _ => Fate::Escapes,
            };
            meet(operand, fate);
        }
    }
    function.blocks.iter().flat_map(|block| block.exit.uses()).for_each(|value| meet(value, Fate::Escapes));
    fates
}
