//! Redundant load elimination, with store-to-load forwarding. One sweep carries what is known to be in memory from
//! block to block. A merge keeps what its predecessors agree on, and a loop or a call forgets the slots that it may
//! write.

use std::collections::{BTreeMap, BTreeSet};

use crate::codegen::ir::{Access, Effects, Function, FunctionId, Loops, Op, Slot, Value};

/// No more than this many values are remembered at once, which keeps the sweep linear.
const MOST_KNOWN: usize = 96;

/// An access, with its base and its index.
type Place = (Access, Value, Value);

pub fn eliminate(function: &mut Function, effects: &BTreeMap<FunctionId, Effects>) {
    let (loops, predecessors) = (Loops::of(function), function.predecessors());
    let (mut replacements, mut on_exit) = (function.table(None), Vec::<Vec<(Place, Value)>>::new());
    for (index, block) in function.blocks.iter().enumerate() {
        let mut earlier = predecessors[index].iter().filter(|from| **from < index).map(|&from| &on_exit[from]);
        let mut known = earlier.next().cloned().unwrap_or_default();
        earlier.for_each(|others| known.retain(|it| others.contains(it)));
        if let Some(end) = loops.end_of(index) {
            let within = function.blocks[index..end].iter().flat_map(|it| &it.body).map(|&it| function[it].op);
            let written: BTreeSet<_> = within.clone().filter_map(Op::written_slot).collect();
            known.retain(|((access, ..), _)| !written.contains(&access.slot));
            within.for_each(|op| forget_at_a_call(function, &mut known, op, effects));
        }
        for &value in &block.body {
            let (op, operand) = (function[value].op, |at: usize| function[value].operands[at]);
            let current = |value: Value| replacements[value].unwrap_or(value);
            let (Op::Load(access) | Op::Store(access)) = op else {
                op.written_slot().into_iter().for_each(|slot| known.retain(|((it, ..), _)| it.slot != slot));
                forget_at_a_call(function, &mut known, op, effects);
                continue;
            };
            // These are never read back by the code that writes them, or are numbered like any pure value.
            if access.slot.is_read_only() || matches!(access.slot, Slot::Published(..) | Slot::Output(..) | Slot::Log) {
                continue;
            }
            let place = (access, current(operand(0)), current(operand(1)));
            let held = if op == Op::Load(access) { value } else { current(operand(2)) };
            let there = known.iter().find(|it| it.0 == place).map(|it| it.1);
            if there.is_some_and(|there| op == Op::Load(access) || there == held) {
                replacements[value] = there;
                continue;
            }
            if op == Op::Store(access) {
                known.retain(|(other, _)| !may_overlap(function, place, *other));
            }
            if known.len() == MOST_KNOWN {
                // A constant is the most useful thing to know.
                known.remove(known.iter().position(|it| !function[it.1].op.is_constant()).unwrap_or(0));
            }
            known.push((place, held));
        }
        on_exit.push(known);
    }
    function.substitute(&replacements);
}

/// A value that is kept across a pause has to be saved and loaded anyway, so only constants are.
fn forget_at_a_call(
    function: &Function,
    known: &mut Vec<(Place, Value)>,
    op: Op,
    effects: &BTreeMap<FunctionId, Effects>,
) {
    let callee = if let Op::Call(callee, _) = op { Some(&effects[&callee]) } else { None };
    if op == Op::Pause || callee.is_some_and(|it| it.may_pause) {
        // All questions list their options in one place.
        let outlasts_it = |slot: Slot| slot.is_traced() && !matches!(slot, Slot::Options(_));
        known.retain(|((access, ..), value)| outlasts_it(access.slot) && function[*value].op.is_constant());
    }
    callee.into_iter().for_each(|callee| known.retain(|((access, ..), _)| !callee.writes.contains(&access.slot)));
}

fn may_overlap(function: &Function, (ours, base, index): Place, (theirs, other_base, other_index): Place) -> bool {
    let are_apart =
        ours.offset + ours.width.bytes() <= theirs.offset || theirs.offset + theirs.width.bytes() <= ours.offset;
    let is_new = |base: Value| matches!(function[base].op, Op::Allocate(..));
    let are_distinct =
        if base == other_base { index == other_index && are_apart } else { is_new(base) && is_new(other_base) };
    ours.slot == theirs.slot && !are_distinct
}
