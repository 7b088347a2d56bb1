//! What a call to each function may do, with all the functions that it calls.

use std::collections::{BTreeMap, BTreeSet};

use super::{Cause, Exit, Function, FunctionId, ListOp, Module, Op, Slot};
use crate::codegen::memory::Word;

#[derive(Clone, Default, PartialEq)]
pub struct Effects {
    pub reads: BTreeSet<Slot>,
    pub writes: BTreeSet<Slot>,
    pub may_end_the_trial: bool,
    pub may_pause: bool,
    /// Whether it may find that a guess is wrong.
    pub may_outgrow: bool,
}

impl Effects {
    /// `known` has the effects of its callees. One that is missing is taken to have none.
    pub fn of(function: &Function, known: &BTreeMap<FunctionId, Self>) -> Self {
        let may_end_the_trial = function.blocks.iter().any(|block| matches!(block.exit, Exit::EndTrial));
        let is_a_guess = |cause: Cause| cause != Cause::Other;
        let may_outgrow = function.blocks.iter().any(|block| matches!(block.exit, Exit::BailOut(it) if is_a_guess(it)))
            || function.instructions().any(|(_, it)| matches!(it.op, Op::Guard(it) if is_a_guess(it)));
        let mut effects = Self { may_end_the_trial, may_outgrow, ..Self::default() };
        for (_, instruction) in function.instructions() {
            effects.reads.extend(instruction.op.access().map(|it| it.slot));
            effects.writes.extend(instruction.op.written_slot());
            let allocates = matches!(instruction.op, Op::Allocate(..) | Op::List(ListOp::New(_) | ListOp::Copy, _));
            effects.writes.extend(allocates.then_some(Slot::Runtime(Word::NextObject)));
            effects.may_pause |= instruction.op == Op::Pause;
        }
        for callee in BTreeSet::from_iter(function.callees()).iter().filter_map(|it| known.get(it)) {
            effects.reads.extend(&callee.reads);
            effects.writes.extend(&callee.writes);
            effects.may_end_the_trial |= callee.may_end_the_trial;
            effects.may_pause |= callee.may_pause;
            effects.may_outgrow |= callee.may_outgrow;
        }
        // Nothing but the host and the observer reads these, and there is one for each variable at each call.
        effects.reads.retain(|slot| !matches!(slot, Slot::Published(..)) && !slot.is_read_only());
        effects.writes.retain(|slot| !matches!(slot, Slot::Published(..)));
        effects
    }

    /// Iterates to a fixed point, as some helpers are recursive.
    pub fn of_all(module: &Module) -> BTreeMap<FunctionId, Self> {
        let (mut all, mut has_changed) = (BTreeMap::new(), true);
        while std::mem::take(&mut has_changed) {
            for (&id, function) in &module.functions {
                let effects = Self::of(function, &all);
                has_changed |= all.get(&id) != Some(&effects);
                all.insert(id, effects);
            }
        }
        all
    }
}
