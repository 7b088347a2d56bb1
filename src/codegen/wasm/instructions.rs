//! Writes each low-level instruction.

use wasm_encoder::{InstructionSink, MemArg};

use super::Writer;
use super::locals::Home;
use crate::codegen::ir::{Access, Binary, Cause, Op, Unary, Value, Width};
use crate::codegen::memory::Word;
use crate::dice::Chance;
use crate::language::operators::Comparison;

fn at(offset: i64) -> MemArg {
    MemArg { offset: offset as u64, align: 0, memory_index: 0 }
}

impl Writer<'_> {
    pub(super) fn read(&mut self, home: Home) {
        match home {
            Home::Local(local) => self.sink().local_get(local),
            Home::Memory(address) => self.sink().i32_const(0).i64_load(at(address)),
        };
    }

    /// Stores what `value` puts on the stack.
    pub(super) fn assign(&mut self, home: Home, value: impl FnOnce(&mut Self)) {
        matches!(home, Home::Memory(_)).then(|| _ = self.sink().i32_const(0));
        value(self);
        match home {
            Home::Local(local) => self.sink().local_set(local),
            Home::Memory(address) => self.sink().i64_store(at(address)),
        };
    }

    pub(super) fn push(&mut self, value: Value) {
        assert!(!matches!(self.function[value].op, Op::Object(_)), "expansion gives each constant list its address");
        match self.function.constant(value) {
            Some(number) => _ = self.sink().i64_const(number),
            None => self.read(self.locals.home(value)),
        }
    }

    pub(super) fn pop_into(&mut self, value: Value) {
        let (home, spare) = (self.locals.home(value), self.locals.spare);
        if let Home::Local(local) = home {
            self.sink().local_set(local);
            return;
        }
        self.sink().local_set(spare);
        self.assign(home, |this| this.read(Home::Local(spare)));
    }

    /// Pushes an `i32` that says whether the value's truth is `wanted`.
    pub(super) fn condition(&mut self, value: Value, wanted: bool) {
        self.push(value);
        if wanted { _ = self.sink().i64_const(0).i64_ne() } else { _ = self.sink().i64_eqz() }
    }

    fn address(&mut self, base: Value, index: Value) {
        let parts = Vec::from_iter([base, index].into_iter().filter(|it| self.function.constant(*it) != Some(0)));
        parts.iter().for_each(|&part| {
            self.push(part);
            self.sink().i32_wrap_i64();
        });
        match parts.len() {
            0 => _ = self.sink().i32_const(0),
            1 => {}
            _ => _ = self.sink().i32_add(),
        }
    }

    fn float(&mut self, value: Value) {
        self.push(value);
        self.sink().f64_convert_i64_s();
    }

    pub(super) fn instruction(&mut self, block: usize, value: Value) {
        let (op, operands) = (self.function[value].op, &self.function[value].operands[..]);
        op.access().into_iter().for_each(|_| self.address(operands[0], operands[1]));
        match op {
            Op::Unary(operation) => {
                self.push(operands[0]);
                if operation == Unary::CountOnes { _ = self.sink().i64_popcnt() } else { _ = self.sink().i64_ctz() }
            }
            Op::Binary(operation) => self.binary(operation, operands[0], operands[1]),
            Op::Select => {
                operands[1..].iter().for_each(|&it| self.push(it));
                self.condition(operands[0], true);
                self.sink().select();
            }
            Op::Estimate => {
                operands.iter().for_each(|&it| self.float(it));
                self.sink().f64_div().f64_mul().i64_trunc_sat_f64_s();
            }
            Op::Load(Access { width, offset, .. }) => {
                match width {
                    Width::U8 => self.sink().i64_load8_u(at(offset)),
                    Width::I8 => self.sink().i64_load8_s(at(offset)),
                    Width::I16 => self.sink().i64_load16_s(at(offset)),
                    Width::I32 => self.sink().i64_load32_s(at(offset)),
                    Width::I64 => self.sink().i64_load(at(offset)),
                };
            }
            Op::Compare(access, comparison) => {
                self.sink().v128_load(at(access.offset));
                self.push(operands[2]);
                compare_lanes(&mut self.sink(), access.width, comparison);
            }
            Op::Call(callee, _) => {
                let index = self.ids.partition_point(|id| *id < callee) as u32;
                operands.iter().for_each(|&it| self.push(it));
                self.sink().call(index);
                self.pop_into(value);
                return self.leave_if_the_callee_did(block, callee);
            }
            Op::Store(Access { width, offset, .. }) => {
                self.push(operands[2]);
                match width {
                    Width::U8 | Width::I8 => self.sink().i64_store8(at(offset)),
                    Width::I16 => self.sink().i64_store16(at(offset)),
                    Width::I32 => self.sink().i64_store32(at(offset)),
                    Width::I64 => self.sink().i64_store(at(offset)),
                };
                return;
            }
            Op::Copy(Access { offset, .. }) => {
                self.address(operands[2], operands[3]);
                self.sink().v128_load(at(offset)).v128_store(at(offset));
                return;
            }
            Op::Clear(_) => {
                self.push(operands[0]);
                self.sink().i32_wrap_i64().i32_const(0);
                self.push(operands[1]);
                self.sink().i32_wrap_i64().memory_fill(0);
                return;
            }
            Op::Guard(cause) => {
                self.condition(operands[0], false);
                return self.when(|this| this.bail_out(cause));
            }
            Op::Pause => {
                let resuming = self.locals.resuming;
                self.sink().local_get(resuming).i64_eqz();
                self.when(|this| this.unwind(block));
                self.sink().i64_const(0).local_set(resuming);
                return;
            }
            Op::Constant(_) | Op::Parameter => unreachable!("these are in no block's body"),
            Op::Get(_)
            | Op::Set(_)
            | Op::Allocate(..)
            | Op::Object(_)
            | Op::Checked(_)
            | Op::MultiplyDivide
            | Op::Successor
            | Op::SlowPath(_)
            | Op::List(..) => unreachable!("the passes have removed these"),
        }
        self.pop_into(value);
    }

    /// A wrong guess may come up in trial after trial, so it returns to the host, which is far cheaper than a trap.
    pub(super) fn bail_out(&mut self, cause: Cause) {
        if cause == Cause::Other {
            self.sink().unreachable();
        } else {
            self.assign(Home::Memory(Word::Outgrown.address()), |this| _ = this.sink().i64_const(cause.code()));
            self.sink().i64_const(0).return_();
        }
    }

    /// Returns, and says where to resume. That does no harm if the trial has ended, as the next begins with a new
    /// state.
    fn unwind(&mut self, block: usize) {
        if let Some(point) = self.resume_point {
            self.assign(Home::Memory(point), |this| _ = this.sink().i64_const(block as i64));
        }
        self.sink().i64_const(0).return_();
    }

    fn leave_if_the_callee_did(&mut self, block: usize, callee: u32) {
        let (effects, resuming) = (&self.effects[&callee], self.locals.resuming);
        if effects.may_outgrow {
            self.read(Home::Memory(Word::Outgrown.address()));
            self.sink().i32_wrap_i64();
            self.when(|this| _ = this.sink().i64_const(0).return_());
        }
        if !self.is_the_entry && (effects.may_end_the_trial || effects.may_pause) {
            self.sink().i64_const(0).local_set(resuming);
            self.read(Home::Memory(Word::Ending.address()));
            self.sink().i32_wrap_i64();
            self.when(|this| this.unwind(block));
        }
    }

    fn binary(&mut self, operation: Binary, a: Value, b: Value) {
        use Binary::*;
        if matches!(operation, MultiplyHigh | MultiplyHighUnsigned) && !self.has_wide_arithmetic {
            return self.multiply_high_by_halves([a, b], operation == MultiplyHigh);
        }
        let (spare, copies) = (self.locals.spare, if matches!(operation, Min | Max) { 2 } else { 1 });
        [a, b].repeat(copies).into_iter().for_each(|it| if operation == Odds { self.float(it) } else { self.push(it) });
        let mut sink = self.sink();
        match operation {
            Add => sink.i64_add(),
            Subtract => sink.i64_sub(),
            Multiply => sink.i64_mul(),
            MultiplyHigh => sink.i64_mul_wide_s().local_set(spare).drop().local_get(spare),
            MultiplyHighUnsigned => sink.i64_mul_wide_u().local_set(spare).drop().local_get(spare),
            Divide => sink.i64_div_s(),
            DivideUnsigned => sink.i64_div_u(),
            Remainder => sink.i64_rem_s(),
            RemainderUnsigned => sink.i64_rem_u(),
            Min => sink.i64_lt_s().select(),
            Max => sink.i64_gt_s().select(),
            And => sink.i64_and(),
            Or => sink.i64_or(),
            Xor => sink.i64_xor(),
            ShiftLeft => sink.i64_shl(),
            ShiftRight => sink.i64_shr_u(),
            ShiftRightSigned => sink.i64_shr_s(),
            RotateLeft => sink.i64_rotl(),
            Equal => sink.i64_eq(),
            Unequal => sink.i64_ne(),
            Less => sink.i64_lt_s(),
            AtMost => sink.i64_le_s(),
            LessUnsigned => sink.i64_lt_u(),
            AtMostUnsigned => sink.i64_le_u(),
            Odds => sink.f64_div().f64_const(((1u64 << Chance::BITS) as f64).into()).f64_mul().i64_trunc_sat_f64_s(),
        };
        operation.is_a_comparison().then(|| _ = sink.i64_extend_i32_u());
    }

    /// The high 64 bits of a product, by long multiplication of the factors' 32-bit halves.
    fn multiply_high_by_halves(&mut self, [a, b]: [Value; 2], is_signed: bool) {
        const LOW_HALF: i64 = u32::MAX as i64;
        let carry = |this: &mut Self| {
            let mut sink = this.sink();
            _ = if is_signed { sink.i64_const(32).i64_shr_s() } else { sink.i64_const(32).i64_shr_u() };
        };
        let low = |this: &mut Self| _ = this.sink().i64_const(LOW_HALF).i64_and();
        let product = |this: &mut Self, halves: [&dyn Fn(&mut Self); 2]| {
            for (factor, half) in [a, b].into_iter().zip(halves) {
                this.push(factor);
                half(this);
            }
            this.sink().i64_mul();
        };
        let (high, middle) = (&carry, self.locals.spare);

        product(self, [&low, &low]);
        self.sink().i64_const(32).i64_shr_u();
        product(self, [high, &low]);
        self.sink().i64_add().local_tee(middle);
        carry(self);
        self.sink().local_get(middle);
        low(self);
        product(self, [&low, high]);
        self.sink().i64_add();
        carry(self);
        product(self, [high, high]);
        self.sink().i64_add().i64_add();
    }
}

/// Takes a vector and an `i64` from the stack, and leaves a bit for each lane. The comparison is `==`, `>` or `>=`.
fn compare_lanes(sink: &mut InstructionSink<'_>, width: Width, comparison: Comparison) {
    macro_rules! lanes {
        ($splat:ident, $equal:ident, $greater:ident, $at_least:ident, $bitmask:ident) => {{
            sink.$splat();
            if comparison == Comparison::Equal {
                sink.$equal()
            } else if comparison == Comparison::Greater {
                sink.$greater()
            } else {
                sink.$at_least()
            }
            .$bitmask()
        }};
    }
    (width != Width::I64).then(|| _ = sink.i32_wrap_i64());
    match width {
        Width::U8 | Width::I8 => lanes!(i8x16_splat, i8x16_eq, i8x16_gt_s, i8x16_ge_s, i8x16_bitmask),
        Width::I16 => lanes!(i16x8_splat, i16x8_eq, i16x8_gt_s, i16x8_ge_s, i16x8_bitmask),
        Width::I32 => lanes!(i32x4_splat, i32x4_eq, i32x4_gt_s, i32x4_ge_s, i32x4_bitmask),
        Width::I64 => lanes!(i64x2_splat, i64x2_eq, i64x2_gt_s, i64x2_ge_s, i64x2_bitmask),
    }
    .i64_extend_i32_u();
}
