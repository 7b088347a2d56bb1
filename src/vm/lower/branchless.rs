//! If-conversion and jump threading. A processor predicts each jump, and predicts badly those that dice decide.
//!
//! A short expression that cannot roll, change anything or stop the run is evaluated speculatively, whether or not it is
//! needed, and a conditional move then picks the result.

use std::collections::HashSet;

use super::Lowering;
use crate::language::builtins::Builtin;
use crate::language::tree::{Arithmetic, Branch, Expr, ExprKind};
use crate::vm::bytecode::{Instruction, Purpose, Register};

/// An expression with more nodes than this costs more to evaluate in vain than a mispredicted jump does.
const MOST_SPECULATED_NODES: usize = 9;

impl Lowering<'_> {
    pub(super) fn can_speculate(&self, expr: &Expr) -> bool {
        let is_safe = |expr: &Expr| match &expr.kind {
            _ if self.is_in_a_register(expr) => true,
            _ if expr.conversion.is_some() => false,
            ExprKind::Field(_) => !self.code.has_none && !expr.is_dice(),
            ExprKind::Compare { left, .. } => !left.ty.is_on_the_heap(),
            ExprKind::Logic { .. } | ExprKind::Not(_) => true,
            ExprKind::Builtin(call) => call.function == Builtin::If,
            // Arithmetic can overflow, and a position can be out of range.
            ExprKind::Negate(_) | ExprKind::Arithmetic { .. } | ExprKind::Index { .. } | ExprKind::In { .. } => false,
            ExprKind::Literal(_) | ExprKind::Local(_) | ExprKind::Global(_) | ExprKind::Table(_) => false,
            ExprKind::Parameter { .. } | ExprKind::Roll(_) | ExprKind::Call(_) | ExprKind::Construct { .. } => false,
            ExprKind::Range { .. } | ExprKind::List(_) | ExprKind::Comprehension(_) => false,
        };
        expr.walk().nth(MOST_SPECULATED_NODES).is_none() && expr.walk().all(is_safe)
    }

    /// Lowers `if test: variable = value`, or the same with `+=` or `-=`, without a jump. Returns whether it could.
    pub(super) fn conditional_assignment(&mut self, Branch { test, body }: &Branch) -> bool {
        let [statement] = &body.statements[..] else { return false };
        let Some((target, operator, value)) = statement.as_assignment() else { return false };
        let is_simple =
            target.is_a_variable() && !target.ty.is_on_the_heap() && operator.is_none_or(Arithmetic::is_additive);
        if !is_simple || !self.can_speculate(value) || self.purpose == Purpose::Annotate {
            return false;
        }
        let (test, to, yes) = (self.value(test), self.value(target), self.value(value));
        self.span = statement.span;
        match operator {
            None => self.emit(Instruction::Select { to, test, yes, no: to }),
            Some(operator) => {
                let (amount, no) = (self.temporary(value.ty), self.constant(0));
                self.emit(Instruction::Select { to: amount, test, yes, no });
                self.emit(operator.instruction(to, to, amount));
            }
        }
        true
    }

    /// Appends the values of a range or a comprehension to a new list.
    pub(super) fn collect_into(&mut self, list: Register, items: &Expr) {
        if let Some(each) = items.as_comprehension().filter(|each| self.can_speculate(&each.value))
            && let Some(test) = &each.test
        {
            self.for_each_of(each, &mut |this, _, _| {
                let (test, item) = (this.value(test), this.value(&each.value));
                this.emit(Instruction::PushIf { list, item, test });
            });
        } else {
            self.fold(items, &mut |this, _, item| this.emit(Instruction::Push { list, item }));
        }
    }
}

/// A forward jump to another goes straight to that one's target, and a jump to a return becomes a return. Jumps to the
/// head of a loop are left alone, so that each loop keeps a single entry.
pub fn thread_jumps(instructions: &mut [Instruction]) {
    let back_edge = |(at, mut jump): (usize, Instruction)| jump.target().copied().filter(|to| *to as usize <= at);
    let loop_heads: HashSet<_> = instructions.iter().copied().enumerate().filter_map(back_edge).collect();
    for at in (0..instructions.len()).rev() {
        let mut jump = instructions[at];
        let Some(to) = jump.target().filter(|to| **to as usize > at && !loop_heads.contains(*to)) else { continue };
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
