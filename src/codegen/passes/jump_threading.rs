//! Jump threading. An edge goes straight past a block that does nothing, or that only branches on a constant which the
//! edge gives it. That is what is left of `return false` once a function has been inlined into an `if`. And a branch to
//! a block that only bails out becomes a guard.
//!
//! It may leave blocks that cannot be reached, which [`folding`](super::folding) removes.

use crate::codegen::ir::{Binary, Block, ByValue, Edge, Exit, Function, Loops, Op, Value};

pub fn thread(function: &mut Function) {
    let (loops, uses) = (Loops::of(function), function.use_counts());
    let can_be_skipped = |block| loops.end_of(block).is_none() && keeps_its_values_to_itself(function, block, &uses);
    let can_be_skipped = Vec::from_iter((0..function.blocks.len()).map(can_be_skipped));
    // Later blocks go first, so that an edge is threaded onto one that already has been.
    for from in (0..function.blocks.len()).rev() {
        for at in 0..function.blocks[from].exit.edges().len() {
            while let edge = &function.blocks[from].exit.edges()[at]
                && can_be_skipped[edge.to]
                && function.blocks[edge.to].body.iter().all(|it| !function[*it].op.has_an_effect())
                && let Some(further) = past(function, edge)
            {
                let skipped = std::mem::replace(&mut function.blocks[from].exit.edges_mut()[at], further).to;
                function.blocks[from].fuel += function.blocks[skipped].fuel;
            }
        }
        replace_by_a_guard(function, from);
    }
}

fn replace_by_a_guard(function: &mut Function, block: usize) -> Option<()> {
    let Exit::Branch { test, edges, .. } = function.blocks[block].exit.clone() else { return None };
    let cause = |side: usize| match &function.blocks[edges[side].to] {
        Block { body, exit: Exit::BailOut(cause), .. } if body.is_empty() => Some((side, *cause)),
        Block { .. } => None,
    };
    let ((side, cause), zero) = ((0..2).find_map(cause)?, function.define(Op::Constant(0), &[]));
    let holds = function.define(Op::Binary(if side == 0 { Binary::Equal } else { Binary::Unequal }), &[test, zero]);
    let guard = function.define(Op::Guard(cause), &[holds]);
    function.blocks[block].body.extend([holds, guard]);
    function.blocks[block].exit = Exit::Jump(edges[1 - side].clone());
    Some(())
}

/// Whether a block has no more than a comparison in it, and no other block uses what it defines.
fn keeps_its_values_to_itself(function: &Function, block: usize, uses: &ByValue<u32>) -> bool {
    let block = &function.blocks[block];
    let own_uses = || block.body.iter().flat_map(|it| function[*it].operands.iter().copied()).chain(block.exit.uses());
    let only_tests = match block.body[..] {
        [] => true,
        [test] => block.exit.operand() == Some(test) && uses[test] == 1 && comparison(function, test).is_some(),
        _ => false,
    };
    only_tests && block.parameters.iter().all(|&it| own_uses().filter(|used| *used == it).count() as u32 == uses[it])
}

fn comparison(function: &Function, value: Value) -> Option<Binary> {
    if let Op::Binary(operation) = function[value].op { operation.is_a_comparison().then_some(operation) } else { None }
}

/// The edge that is sure to be taken after this one.
fn past(function: &Function, edge: &Edge) -> Option<Edge> {
    let block = &function.blocks[edge.to];
    let given =
        |value: Value| block.parameters.iter().position(|it| *it == value).map_or(value, |at| edge.arguments[at]);
    let constant = |value: Value| function.constant(given(value));
    let next = match &block.exit {
        Exit::Jump(next) => next,
        Exit::Branch { test, edges, .. } => {
            let operands = &function[*test].operands;
            let compared = || comparison(function, *test)?.evaluate(constant(operands[0])?, constant(operands[1])?);
            &edges[usize::from(constant(*test).or_else(compared)? == 0)]
        }
        Exit::Return(_) | Exit::EndTrial | Exit::BailOut(_) => return None,
    };
    Some(Edge { to: next.to, arguments: next.arguments.iter().map(|it| given(*it)).collect() })
}
