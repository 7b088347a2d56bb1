//! Register promotion. Within a function that has a loop, the busiest words of the run-time system are kept in
//! variables. They are written back before the function is left or calls one that uses them, and are read again after
//! such a call.

use std::collections::BTreeMap;

use crate::codegen::ir::{Effects, Exit, Function, FunctionId, Loops, Op, Slot, Variable};
use crate::codegen::memory::Word;

const PROMOTED: [Word; 3] = [Word::DiceLow, Word::DiceHigh, Word::Fuel];

pub fn promote(function: &mut Function, effects: &BTreeMap<FunctionId, Effects>) {
    let (loops, zero) = (Loops::of(function), function.define(Op::Constant(0), &[]));
    for word in PROMOTED {
        let (load, store) = (Op::Load(word.access()), Op::Store(word.access()));
        let mut in_loops = (0..function.blocks.len())
            .filter(|it| loops.around(*it).is_some())
            .flat_map(|it| &function.blocks[it].body);
        if !in_loops.any(|it| function[*it].op == store) {
            continue;
        }
        let variable = Variable(function.variables);
        function.variables += 1;
        let read = |function: &mut Function| {
            let value = function.define(load, &[zero, zero]);
            [value, function.define(Op::Set(variable), &[value])]
        };
        let write_back = |function: &mut Function| {
            let value = function.define(Op::Get(variable), &[]);
            [value, function.define(store, &[zero, zero, value])]
        };
        let sees_it = |it: &Effects| it.may_end_the_trial || it.may_pause || it.reads.contains(&Slot::Runtime(word));
        for block in 0..function.blocks.len() {
            let mut body = if block == 0 { read(function).to_vec() } else { Vec::new() };
            for value in std::mem::take(&mut function.blocks[block].body) {
                let op = function[value].op;
                if op == load || op == store {
                    function[value].op = if op == load { Op::Get(variable) } else { Op::Set(variable) };
                    function[value].operands.drain(..2);
                } else if op == Op::Pause || matches!(op, Op::Call(callee, _) if sees_it(&effects[&callee])) {
                    body.extend(write_back(function).into_iter().chain([value]).chain(read(function)));
                    continue;
                }
                body.push(value);
            }
            if matches!(function.blocks[block].exit, Exit::Return(_) | Exit::EndTrial) {
                body.extend(write_back(function));
            }
            function.blocks[block].body = body;
        }
    }
}
