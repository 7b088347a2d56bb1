//! Expands the language's checked arithmetic. It must agree with [`Arithmetic::exactly`], and bail out where that has
//! no result.

use super::{Expander, Known};
use crate::codegen::ir::{Binary, Emit, Expr, Op, Operand, Value, max};
use crate::codegen::passes::range::Range;
use crate::language::operators::Arithmetic;

/// The operand that a `min` or a `max` is sure to give.
pub fn decided(operation: Binary, a: Known, b: Known) -> Option<Expr> {
    let (low, high) = [(a, b), (b, a)].into_iter().find(|(low, high)| low.range.highest <= high.range.lowest)?;
    [(Binary::Min, low), (Binary::Max, high)].into_iter().find(|it| it.0 == operation).map(|it| it.1.into())
}

impl Expander<'_> {
    pub(super) fn checked(&mut self, left: Known, operator: Arithmetic, right: Known) -> Expr {
        let (a, b, may_overflow) = (left.value, right.value, left.range.arithmetic(operator, right.range).1);
        // If the right operand's sign is known, an overflow shows as a result on the wrong side of the left one.
        let rises = (right.range.lowest >= 0).then_some(true).or((right.range.highest <= 0).then_some(false));
        let is_on_the_side = |result: &Expr, rises: bool| if rises { result.at_least(a) } else { result.at_most(a) };
        let (result, fits) = match operator {
            Arithmetic::Add => {
                let sum = a + b;
                (sum.clone(), rises.map_or(((&sum ^ a) & (&sum ^ b)).at_least(0), |it| is_on_the_side(&sum, it)))
            }
            Arithmetic::Subtract => {
                let rest = a - b;
                (rest.clone(), rises.map_or(((&rest ^ a) & (a ^ b)).at_least(0), |it| is_on_the_side(&rest, !it)))
            }
            Arithmetic::Multiply => (a * b, a.binary(Binary::MultiplyHigh, b).equals((a * b).shifted_with_sign(63))),
            Arithmetic::Divide | Arithmetic::Remainder => {
                may_overflow.then(|| self.require(a.differs_from(i64::MIN) | b.differs_from(-1)));
                return self.divide(left, operator, right);
            }
        };
        may_overflow.then(|| self.require(fits));
        result
    }

    /// Floored division, or its remainder.
    fn divide(&mut self, left: Known, operator: Arithmetic, right: Known) -> Expr {
        let (a, b, is_a_quotient) = (left.value, right.value, operator == Arithmetic::Divide);
        right.range.contains(0).then(|| self.require(b));
        if left.range.lowest >= 0 && right.range.lowest >= 0 {
            return a.binary(if is_a_quotient { Binary::DivideUnsigned } else { Binary::RemainderUnsigned }, b);
        }
        if let Some(power) = right.range.only().filter(|it| *it > 0 && it.count_ones() == 1) {
            return if is_a_quotient {
                a.shifted_with_sign(i64::from(power.trailing_zeros()))
            } else {
                a & (power - 1)
            };
        }
        let was_rounded_up = |rest: Value| rest.truth() & (rest ^ b).below(0);
        if is_a_quotient {
            let quotient = self.bind(a.binary(Binary::Divide, b));
            quotient - was_rounded_up(self.bind(a - quotient * b))
        } else {
            let rest = self.bind(a.binary(Binary::Remainder, b));
            was_rounded_up(rest).select(rest + b, rest)
        }
    }

    /// It must agree with [`fraction::multiply_divide`](crate::fraction::multiply_divide), with no 128-bit division.
    pub(super) fn multiply_divide(&mut self, left: Known, right: Known, divisor: Known) -> Expr {
        let is_negative = self.bind((left.value ^ right.value ^ divisor.value).below(0));
        let [a, b, whole] = [left, right, divisor].map(|it| self.bind(max(it, Expr::from(0) - it)));
        let (high, size) = (self.bind(a.binary(Binary::MultiplyHighUnsigned, b)), self.variable(0));
        let is_modest = (a | b | (whole - 1)).indexes(1 << 61) & high.indexes(1 << 46) & high.indexes(whole >> 2);
        let is_modest = self.bind(is_modest);
        // Floating point estimates the quotient to 50 bits. The remainder of that estimate fits 64 bits, so wrapping
        // arithmetic gives it exactly, and dividing it corrects the estimate.
        self.when(is_modest, 0.999, |this| {
            let estimate = this.bind(Op::Estimate.of([a, b, whole].map(Expr::from)));
            let rest = this.number(a * b - estimate * whole + (whole >> 1), Range::ANY);
            let whole = this.number(whole, Range::new(1, i64::MAX.into()));
            let correction = this.divide(rest, Arithmetic::Divide, whole);
            this.set(size, estimate + correction);
        });
        self.when(is_modest.equals(0), 0.001, |this| {
            let low = this.bind(a * b + (whole >> 1));
            let quotient = this.long_division([high + low.indexes(whole >> 1), low.into()], whole);
            this.require((quotient - is_negative).at_least(0) | quotient.equals(0));
            this.set(size, quotient);
        });
        is_negative.select(Expr::from(0) - size, size)
    }

    /// Divides an unsigned number of two words, a bit at a time. It bails out unless the quotient fits one.
    fn long_division(&mut self, words: [Expr; 2], divisor: Value) -> Value {
        let [rest, bits] = words.map(|it| self.variable(it));
        self.require(rest.indexes(divisor));
        self.times(64, |this, _| {
            let doubled = this.bind((rest << 1) | (bits >> 63));
            let goes_in = this.bind(doubled.indexes(divisor).equals(0));
            this.set(rest, doubled - goes_in * divisor);
            this.set(bits, (bits << 1) | goes_in);
        });
        self.bind(bits)
    }
}
