//! Code with fewer jumps in it. A processor guesses each jump, and guesses badly at those that dice decide.
//!
//! What cannot roll, change anything or stop the run may be worked out whether or not it is needed.

use std::collections::HashSet;

use super::Lowering;
use super::expressions::arithmetic;
use crate::language::tree::{Arithmetic, Builtin, Node, Op};
use crate::vm::bytecode::{Instruction, Purpose, Register};

/// In nodes. More than this is not worth working out in vain.
const LARGEST: usize = 9;

impl Lowering<'_> {
    pub(super) fn is_harmless(&self, node: &Node) -> bool {
        let is_harmless = |node: &Node| match node.op {
            _ if self.is_at_hand(node) => true,
            _ if self.conversion(node).is_some() => false,
            Op::Field(_) => !self.code.has_none && !self.program.is_dice(self.instance, node),
            Op::Compare(_) => !self.kind(&node.parts[0]).is_stored(),
            Op::And | Op::Or | Op::Not | Op::Builtin(Builtin::If) => true,
            _ => false,
        };
        node.all().nth(LARGEST).is_none() && node.all().all(is_harmless)
    }

    /// `if test: variable = value`, or `+=` or `-=`. Returns whether it was that.
    pub(super) fn assignment_if(&mut self, test: &Node, block: &Node) -> bool {
        let [statement @ Node { op: Op::Assign(operator), parts, .. }] = &block.parts[..] else { return false };
        let is_simple = matches!(parts[0].op, Op::Local(_) | Op::Global(_)) && !self.kind(&parts[0]).is_stored();
        let is_simple = is_simple && matches!(operator, None | Some(Arithmetic::Add | Arithmetic::Subtract));
        if !is_simple || !self.is_harmless(&parts[1]) || self.purpose == Purpose::Annotate {
            return false;
        }
        let (test, to, yes) = (self.value(test), self.value(&parts[0]), self.value(&parts[1]));
        self.span = statement.span;
        match operator {
            None => self.emit(Instruction::Select { to, test, yes, no: to }),
            Some(operator) => {
                let (amount, no) = (self.reserve(self.kind(&parts[1])), self.constant(0));
                self.emit(Instruction::Select { to: amount, test, yes, no });
                self.emit(arithmetic(*operator)(to, to, amount));
            }
        }
        true
    }

    /// Adds a comprehension's values to a new list.
    pub(super) fn gather_into(&mut self, list: Register, items: &Node) {
        match (&items.op, &items.parts[..]) {
            (Op::Each(variable), [source, test, value]) if test.given().is_some() && self.is_harmless(value) => {
                self.scoped(|this| {
                    this.each(source, Some(variable.slot), &items.parts[1..], &mut |this, _, _| {
                        let (test, item) = (this.value(test), this.value(value));
                        this.emit(Instruction::PushIf { list, item, test });
                    });
                });
            }
            _ => self.fold(items, &mut |this, _, item| this.emit(Instruction::Push { list, item })),
        }
    }
}

/// A jump ahead to another goes where that one does, and one to a return returns. A loop keeps its one way in.
pub fn shorten_jumps(instructions: &mut [Instruction]) {
    let back = |(at, mut jump): (usize, Instruction)| jump.target().copied().filter(|to| *to as usize <= at);
    let loops: HashSet<_> = instructions.iter().copied().enumerate().filter_map(back).collect();
    for at in (0..instructions.len()).rev() {
        let mut jump = instructions[at];
        let Some(to) = jump.target().filter(|to| **to as usize > at && !loops.contains(*to)) else { continue };
        match (instructions[at], instructions[*to as usize]) {
            (Instruction::Call(_), _) => {}
            (Instruction::Jump(_), Instruction::Return) => instructions[at] = Instruction::Return,
            (_, Instruction::Jump(further)) if further > *to => {
                *to = further;
                instructions[at] = jump;
            }
            _ => {}
        }
    }
}
