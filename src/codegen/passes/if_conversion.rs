//! If-conversion. A processor cannot predict a branch that dice decide, and each miss costs as much as dozens of
//! instructions. So a short arm is run whether or not it is needed, and `select` picks the results. The profile says
//! where that pays.
//!
//! A speculated guard holds if its arm is not taken. A speculated store writes back what was there, and an address that
//! may not be valid is replaced by 0. Such an access may stray from its slot, so no load may be eliminated after this
//! pass.

use crate::codegen::ir::{Binary, Edge, Exit, Function, Op, Slot, Value};
use crate::vm::profile::Likelihood;

/// The cost of a mispredicted branch, in instructions.
const MISPREDICTION: f32 = 56.0;
/// The cost of any branch.
const BRANCH: f32 = 1.5;
const LONGEST_ARM: f32 = 120.0;

struct Converter<'a> {
    function: &'a mut Function,
    /// The number of edges that lead to each block.
    entries: Vec<usize>,
}

/// Converts some branches, and returns whether it did. It leaves blocks that cannot be reached.
pub fn convert(function: &mut Function) -> bool {
    let entries = function.predecessors().iter().map(Vec::len).collect();
    let (blocks, mut converter) = (0..function.blocks.len(), Converter { function, entries });
    // Inner branches go first. A chain such as `a and b and c` goes from its start, so that each link is speculated
    // once.
    let whole = blocks.clone().rev().filter(|&block| converter.absorb_all(block, false)).count();
    whole + blocks.filter(|&block| converter.absorb_all(block, true)).count() > 0
}

impl Converter<'_> {
    fn absorb_all(&mut self, block: usize, takes_chains: bool) -> bool {
        let mut has_converted = false;
        while self.absorb(block, takes_chains).is_some() {
            has_converted = true;
            // Where the arms met, the next block may now follow from this one alone.
            if let Exit::Jump(edge) = &self.function.blocks[block].exit
                && self.entries[edge.to] == 1
                && edge.to > block
            {
                let Edge { to, arguments } = edge.clone();
                self.define_parameters(block, to, &arguments);
                let next = std::mem::take(&mut self.function.blocks[to]);
                self.function.blocks[block].body.extend(next.body);
                self.function.blocks[block].exit = next.exit;
            }
        }
        has_converted
    }

    /// Makes a block's parameters into copies of the arguments, at the end of an earlier block. Folding removes the
    /// copies.
    fn define_parameters(&mut self, block: usize, of: usize, arguments: &[Value]) {
        for (parameter, &argument) in
            std::mem::take(&mut self.function.blocks[of].parameters).into_iter().zip(arguments)
        {
            let copy = self.function.define(Op::Binary(Binary::Or), &[argument, argument]);
            self.function[parameter] = self.function[copy].clone();
            self.function.blocks[block].body.push(parameter);
        }
    }

    /// The cost of speculating the block that this edge leads to. `None` if it cannot be.
    fn cost(&self, from: usize, edge: &Edge) -> Option<f32> {
        let arm = Some(&self.function.blocks[edge.to]).filter(|_| self.entries[edge.to] == 1 && edge.to > from)?;
        let cost = |&value: &Value| match self.function[value].op {
            Op::Binary(operation) if operation.is_a_division() => {
                self.function.constant(self.function[value].operands[1]).filter(|it| *it > 0).map(|_| 4.0)
            }
            Op::Binary(Binary::Odds) | Op::Estimate => Some(10.0),
            Op::Unary(_) | Op::Binary(_) | Op::Select | Op::Load(_) => Some(1.0),
            Op::Guard(_) => Some(2.0),
            Op::Store(_) | Op::Compare(..) => Some(3.0),
            Op::Call(..) | Op::Pause | Op::Copy(_) | Op::Clear(_) | Op::Allocate(..) | Op::Get(_) | Op::Set(_) => None,
            Op::Constant(_)
            | Op::Parameter
            | Op::Object(_)
            | Op::Checked(_)
            | Op::MultiplyDivide
            | Op::Successor
            | Op::SlowPath(_)
            | Op::List(..) => None,
        };
        arm.body.iter().map(cost).sum::<Option<f32>>().filter(|it| *it <= LONGEST_ARM && arm.parameters.is_empty())
    }

    /// Removes or combines the branch at the end of this block, if that pays.
    fn absorb(&mut self, block: usize, takes_chains: bool) -> Option<()> {
        let Exit::Branch { test, edges, likelihood } = self.function.blocks[block].exit.clone() else { return None };
        let chances = [likelihood.chance, 1.0 - likelihood.chance];
        let selects = |one: &Edge, other: &Edge| {
            one.arguments.iter().zip(&other.arguments).filter(|(a, b)| a != b).count() as f32
        };
        // Each side as it is, or past its arm: the edge that it comes to, and the time wasted in speculating that arm.
        let ways = |side: usize| {
            let past = if let Exit::Jump(next) = &self.function.blocks[edges[side].to].exit {
                Some(next.clone())
            } else {
                None
            };
            let waste = self.cost(block, &edges[side]).map(|cost| cost * chances[1 - side]);
            [(edges[side].clone(), None)].into_iter().chain(past.zip(waste).map(|(past, waste)| (past, Some(waste))))
        };
        let mut pairs = ways(0).flat_map(|yes| ways(1).map(move |no| [yes.clone(), no]));
        if let Some([(yes, yes_waste), (no, no_waste)]) = pairs.find(|[(yes, _), (no, _)]| yes.to == no.to) {
            if yes_waste.unwrap_or(0.0) + no_waste.unwrap_or(0.0) + selects(&yes, &no)
                > MISPREDICTION * likelihood.misses + BRANCH
            {
                return None;
            }
            for side in (0..2).filter(|side| [yes_waste, no_waste][*side].is_some()) {
                self.speculate(block, edges[side].to, test, side);
            }
            self.function.blocks[block].exit = Exit::Jump(self.merge(block, test, yes, no));
            return Some(());
        }
        // An arm that branches again, and one way goes where the other side does.
        (0..2).filter(|_| takes_chains).find_map(|side| {
            let (arm, other) = (&edges[side], &edges[1 - side]);
            let Exit::Branch { test: second, edges: next, likelihood: later } =
                self.function.blocks[arm.to].exit.clone()
            else {
                return None;
            };
            let shared = next.iter().position(|it| it.to == other.to)?;
            let (further, cost) = (if shared == 0 { later.negated() } else { later }, self.cost(block, arm)?);
            let (apart, together) =
                (likelihood.misses + chances[side] * later.misses, Likelihood::from(chances[side] * further.chance));
            let together = Likelihood { misses: together.misses.min(apart), ..together };
            let saved = MISPREDICTION * (apart - together.misses);
            (cost * chances[1 - side] + selects(&next[shared], other) + 1.0 <= saved + BRANCH).then_some(())?;
            let is_taken = self.speculate(block, arm.to, test, side);
            let goes_further = self.truth(block, second, 1 - shared);
            let test = self.emit(block, Op::Binary(Binary::And), &[is_taken, goes_further]);
            let edges = [next[1 - shared].clone(), self.merge(block, is_taken, next[shared].clone(), other.clone())];
            self.function.blocks[block].exit = Exit::Branch { test, edges, likelihood: together };
            Some(())
        })
    }

    fn emit(&mut self, block: usize, op: Op, operands: &[Value]) -> Value {
        let value = self.function.define(op, operands);
        self.function.blocks[block].body.push(value);
        value
    }

    /// 1 if a branch on this test takes that side, and otherwise 0.
    fn truth(&mut self, block: usize, test: Value, side: usize) -> Value {
        let zero = self.function.define(Op::Constant(0), &[]);
        self.emit(block, Op::Binary(if side == 0 { Binary::Unequal } else { Binary::Equal }), &[test, zero])
    }

    /// One edge in place of two that have the same target.
    fn merge(&mut self, block: usize, test: Value, yes: Edge, no: Edge) -> Edge {
        self.entries[yes.to] -= 1;
        let select = |(&yes, &no): (&Value, &Value)| {
            if yes == no { yes } else { self.emit(block, Op::Select, &[test, yes, no]) }
        };
        Edge { to: yes.to, arguments: yes.arguments.iter().zip(&no.arguments).map(select).collect() }
    }

    /// Moves an arm's instructions to the end of the block. Returns the value that says whether the arm is taken.
    fn speculate(&mut self, block: usize, arm: usize, test: Value, side: usize) -> Value {
        let (is_taken, is_not) = (self.truth(block, test, side), self.truth(block, test, 1 - side));
        let (zero, body) =
            (self.function.define(Op::Constant(0), &[]), std::mem::take(&mut self.function.blocks[arm]).body);
        for &value in &body {
            let (op, mut operands) = (self.function[value].op, self.function[value].operands.clone());
            if op.access().is_some() {
                let is_safe = [
                    !body.contains(&operands[0]) || self.is_valid(operands[0]),
                    self.function.constant(operands[1]).is_some(),
                ];
                for at in (0..2).filter(|at| !is_safe[*at]) {
                    operands[at] = self.emit(block, Op::Select, &[is_taken, operands[at], zero]);
                }
            }
            if let Op::Store(access) = op {
                let old = self.emit(block, Op::Load(access), &operands[..2]);
                operands[2] = self.emit(block, Op::Select, &[is_taken, operands[2], old]);
            } else if let Op::Guard(_) = op {
                let holds = self.truth(block, operands[0], 0);
                operands[0] = self.emit(block, Op::Binary(Binary::Or), &[is_not, holds]);
            }
            self.function[value].operands = operands;
            self.function.blocks[block].body.push(value);
        }
        is_taken
    }

    /// Whether a reference is to an object or is `none`, even when it has been speculated.
    fn is_valid(&self, reference: Value) -> bool {
        matches!(self.function[reference].op, Op::Load(it) if matches!(it.slot, Slot::Global(_) | Slot::Field(_) | Slot::Runtime(_)))
    }
}
