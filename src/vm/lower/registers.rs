//! Register allocation. Variables and temporaries are allocated as a stack, from the first register up, and constants from
//! the last register down. It also records where each register holds an object, for the garbage collector.

use super::{Lowering, MOST_OF_EACH};
use crate::language::tree::{Expr, Slot};
use crate::language::types::Type;
use crate::vm::bytecode::{Instruction, Register, Shape};

impl Lowering<'_> {
    pub(super) fn constants_so_far(&self) -> usize {
        self.code.parameters.len() + self.constants.len()
    }

    pub(super) fn constant(&mut self, value: i64) -> Register {
        self.typed_constant(value, false)
    }

    /// A list never shares a register with a number, so that the compiler can tell the two apart.
    pub(super) fn typed_constant(&mut self, value: i64, is_a_list: bool) -> Register {
        let next = Register::MAX.wrapping_sub(self.constants_so_far() as Register);
        let register = *self.constants.entry((value, is_a_list)).or_insert(next);
        self.code.constant_lists.extend(is_a_list.then_some(register));
        register
    }

    /// Allocates a register, until the end of the innermost [`scoped`](Self::scoped).
    pub(super) fn temporary(&mut self, kind: Type) -> Register {
        self.in_use.push(kind.is_on_the_heap().then_some(self.here()));
        self.top = self.top.max(self.base + self.in_use.len());
        (self.base + self.in_use.len() - 1) as Register
    }

    /// Allocates the register of a variable.
    pub(super) fn declare(&mut self, slot: Slot) -> Register {
        self.locals[slot] = self.temporary(self.type_of_local(slot));
        self.locals[slot]
    }

    /// Frees all but the first `kept` of the routine's registers.
    pub(super) fn release(&mut self, kept: usize) {
        let (here, freed) = (self.here(), (self.base + kept..).zip(self.in_use.drain(kept..)));
        self.code.roots.extend(freed.filter_map(|(register, since)| Some((register as Register, since?..here))));
    }

    /// Runs `lower`, and then frees the registers that it allocated and restores the current span.
    pub(super) fn scoped<T>(&mut self, lower: impl FnOnce(&mut Self) -> T) -> T {
        let (kept, place) = (self.in_use.len(), (self.span, self.statement));
        let lowered = lower(self);
        self.release(kept);
        (self.span, self.statement) = place;
        lowered
    }

    pub(super) fn set(&mut self, to: Register, from: Register) {
        if to != from {
            self.emit(Instruction::Move(to, from));
        }
    }

    pub(super) fn set_number(&mut self, to: Register, number: i64) {
        let from = self.constant(number);
        self.set(to, from);
    }

    /// An empty list or deck, to be filled with the value of this expression.
    pub(super) fn empty_list_for(&mut self, expr: &Expr) -> Register {
        if self.uses.escapes(expr) { self.new_list(expr.ty) } else { self.scratch_list(expr.ty) }
    }

    pub(super) fn new_list(&mut self, kind: Type) -> Register {
        let list = self.temporary(kind);
        self.emit(Instruction::New(list, self.shape(kind)));
        list
    }

    /// An empty list that is reused, so nothing may still hold it when play comes here again.
    pub(super) fn scratch_list(&mut self, kind: Type) -> Register {
        if self.code.scratch.len() == MOST_OF_EACH {
            return self.new_list(kind);
        }
        let list = self.temporary(kind);
        self.emit(Instruction::ClearScratch(list, self.code.scratch.len() as u32));
        self.code.scratch.push(self.shape(kind));
        list
    }

    pub(super) fn shape(&self, kind: Type) -> Shape {
        if let Type::Record(record) = kind {
            Shape::Record(record as u16)
        } else if self.item_type(kind).is_on_the_heap() {
            Shape::Pointers
        } else if matches!(kind, Type::Deck(_)) {
            Shape::Sorted
        } else {
            Shape::Plain
        }
    }

    pub(super) fn item_type(&self, list: Type) -> Type {
        list.item().map_or(Type::Unknown, |item| self.program.types.get(item))
    }

    pub(super) fn type_of_local(&self, slot: Slot) -> Type {
        self.program.types.get(self.instance.locals[slot])
    }
}
