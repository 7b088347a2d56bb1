//! Scalar replacement of aggregates, for records and for lists once they have been expanded. If a new object is only
//! ever used as the base of an address, each of its slots is looked at alone. One that is only used at constant offsets
//! becomes variables, and one that is never read is not written either. So `len([it for it in foes if it.hp > 0])` only
//! counts.

use std::collections::BTreeMap;

use crate::codegen::ir::{Emit, Function, Op, Slot, Value, Variable};

/// How one slot of one object is used.
#[derive(Default)]
struct Uses {
    is_read: bool,
    is_indexed: bool,
    /// A variable for each constant offset.
    words: BTreeMap<i64, Variable>,
}

/// `None` if nothing can be replaced.
pub fn replace(function: &Function) -> Option<Function> {
    let (mut other_uses, mut variables) = (function.use_counts(), function.variables);
    let mut objects = BTreeMap::<Value, BTreeMap<Slot, Uses>>::new();
    for (_, instruction) in function.instructions() {
        let (op, operands) = (instruction.op, &instruction.operands);
        let Some(access) = op.access().filter(|_| matches!(function[operands[0]].op, Op::Allocate(..))) else {
            continue;
        };
        let uses = objects.entry(operands[0]).or_default().entry(access.slot).or_default();
        other_uses[operands[0]] -= 1;
        uses.is_read |= op.written_slot().is_none();
        uses.is_indexed |= function.constant(operands[1]) != Some(0) || matches!(op, Op::Compare(..) | Op::Copy(_));
        uses.words.entry(access.offset).or_insert_with(|| (Variable(variables), variables += 1).0);
    }
    objects.retain(|object, slots| {
        slots.retain(|_, uses| !(uses.is_read && uses.is_indexed));
        other_uses[*object] == 0 && !slots.is_empty()
    });
    let replaced = || {
        function.rewritten(|builder, value, op, operands| {
            // Otherwise a word that is not always written would seem live all round a loop.
            objects
                .get(&value)
                .into_iter()
                .flatten()
                .flat_map(|it| it.1.words.values())
                .for_each(|&it| builder.set(it, 0));
            let uses =
                op.access().and_then(|it| Some((objects.get(&function[value].operands[0])?.get(&it.slot)?, it.offset)));
            match uses {
                None => builder.apply(op, operands),
                Some((uses, _)) if !uses.is_read => builder.bind(0),
                Some((uses, offset)) if matches!(op, Op::Load(_)) => builder.bind(uses.words[&offset]),
                Some((uses, offset)) => builder.apply(Op::Set(uses.words[&offset]), &operands[2..]),
            }
        })
    };
    (!objects.is_empty()).then(|| Function { variables, ..replaced() })
}
