//! Dead code elimination, by mark and sweep. It removes the instructions and block parameters that nothing with an
//! effect depends on, and the functions that are never called.

use std::collections::BTreeSet;

use crate::codegen::ir::{Function, Module};

pub fn eliminate(function: &mut Function) {
    let mut arguments = function.table(Vec::new());
    for edge in function.blocks.iter().flat_map(|block| block.exit.edges()) {
        let pairs = function.blocks[edge.to].parameters.iter().zip(&edge.arguments);
        pairs.for_each(|(&parameter, &argument)| arguments[parameter].push(argument));
    }
    let effects = function.instructions().filter(|(_, it)| it.op.has_an_effect()).map(|(value, _)| value);
    let exits = function.blocks.iter().filter_map(|block| block.exit.operand());
    let mut waiting = Vec::from_iter(effects.chain(exits).chain(function.blocks[0].parameters.iter().copied()));
    let mut is_live = function.table(false);
    while let Some(value) = waiting.pop() {
        if !std::mem::replace(&mut is_live[value], true) {
            waiting.extend(function[value].operands.iter().chain(&arguments[value]));
        }
    }

    let parameters = Vec::from_iter(function.blocks.iter().map(|block| block.parameters.clone()));
    for block in &mut function.blocks {
        block.body.retain(|it| is_live[*it]);
        block.parameters.retain(|it| is_live[*it]);
        for edge in block.exit.edges_mut() {
            let mut parameters = parameters[edge.to].iter();
            edge.arguments.retain(|_| parameters.next().is_some_and(|it| is_live[*it]));
        }
    }
}

/// Each caller must come after its callees.
pub fn remove_uncalled_functions(module: &mut Module) {
    let mut called = BTreeSet::from([module.entry]);
    for (id, function) in module.functions.iter().rev() {
        if called.contains(id) {
            called.extend(function.callees());
        }
    }
    module.functions.retain(|id, _| called.contains(id));
}
