//! Expression trees, which let the compiler write its output as Rust would: `self.set(total, total +
//! face.at_least(4))`.

use super::{Access, Binary, ListOp, Op, Unary, Value, Variable};
use crate::language::operators::{Arithmetic, Comparison};

/// It is evaluated afresh wherever it is used, so use [`Emit::bind`](super::Emit::bind) to read a variable only once.
#[derive(Clone)]
pub enum Expr {
    Value(Value),
    Apply(Op, Vec<Expr>),
}

impl From<Value> for Expr {
    fn from(value: Value) -> Self {
        Self::Value(value)
    }
}

impl From<i64> for Expr {
    fn from(number: i64) -> Self {
        Op::Constant(number).of([])
    }
}

impl From<Variable> for Expr {
    fn from(variable: Variable) -> Self {
        Op::Get(variable).of([])
    }
}

impl From<&Expr> for Expr {
    fn from(expr: &Expr) -> Self {
        expr.clone()
    }
}

impl Op {
    pub fn of<const N: usize>(self, operands: [Expr; N]) -> Expr {
        Expr::Apply(self, operands.into())
    }
}

impl Access {
    pub fn load(self, base: impl Operand, index: impl Operand) -> Expr {
        Op::Load(self).of([base.into(), index.into()])
    }

    pub fn store(self, base: impl Operand, index: impl Operand, value: impl Operand) -> Expr {
        Op::Store(self).of([base.into(), index.into(), value.into()])
    }

    /// Loads from the address that the offset gives.
    pub fn get(self) -> Expr {
        self.load(0, 0)
    }

    pub fn put(self, value: impl Operand) -> Expr {
        self.store(0, 0, value)
    }
}

/// Defines methods that each apply one binary operation.
macro_rules! binary_methods {
    ($($(#[$doc:meta])* $name:ident = $operation:ident),*) => {$(
        $(#[$doc])*
        fn $name(self, other: impl Operand) -> Expr {
            self.binary(Binary::$operation, other)
        }
    )*};
}

/// Anything that converts to an [`Expr`]: a constant, a value, a variable or an expression.
pub trait Operand: Into<Expr> {
    binary_methods!(equals = Equal, differs_from = Unequal, below = Less, at_most = AtMost);
    binary_methods!(
        /// Whether it is from 0 up to, but not including, a count.
        indexes = LessUnsigned,
        /// Whether it is from 0 to a count.
        lies_from_0_to = AtMostUnsigned,
        rotated_left = RotateLeft,
        shifted_with_sign = ShiftRightSigned,
        /// Maps a random word to `0..count`, by multiply-shift.
        scaled_to = MultiplyHighUnsigned
    );

    fn binary(self, operation: Binary, other: impl Operand) -> Expr {
        Op::Binary(operation).of([self.into(), other.into()])
    }

    fn above(self, other: impl Operand) -> Expr {
        other.below(self)
    }

    fn at_least(self, other: impl Operand) -> Expr {
        other.at_most(self)
    }

    fn lies_within(self, lowest: i64, highest: i64) -> Expr {
        (self.into() - lowest).lies_from_0_to(highest.wrapping_sub(lowest))
    }

    fn compared(self, comparison: Comparison, other: impl Operand) -> Expr {
        match comparison {
            Comparison::Equal => self.equals(other),
            Comparison::Unequal => self.differs_from(other),
            Comparison::Less => self.below(other),
            Comparison::AtMost => self.at_most(other),
            Comparison::Greater => self.above(other),
            Comparison::AtLeast => self.at_least(other),
        }
    }

    /// 1 for any value but 0.
    fn truth(self) -> Expr {
        self.differs_from(0)
    }

    fn select(self, yes: impl Operand, no: impl Operand) -> Expr {
        Op::Select.of([self.into(), yes.into(), no.into()])
    }

    fn checked(self, operator: Arithmetic, other: impl Operand) -> Expr {
        Op::Checked(operator).of([self.into(), other.into()])
    }

    fn unary(self, operation: Unary) -> Expr {
        Op::Unary(operation).of([self.into()])
    }

    fn length(self) -> Expr {
        Op::List(ListOp::Length, None).of([self.into()])
    }

    fn item(self, index: impl Operand) -> Expr {
        Op::List(ListOp::Item, None).of([self.into(), index.into()])
    }
}

impl<T: Into<Expr>> Operand for T {}

/// Overloads Rust's operators to build expressions. `>>` is a logical shift. `&` and `|` do not short-circuit.
macro_rules! operators {
    ($($operator:ident $name:ident $operation:ident),*) => {$(
        operators!($operator $name $operation for Expr, &Expr, Value, Variable);
    )*};
    ($operator:ident $name:ident $operation:ident for $($left:ty),*) => {$(
        impl<T: Operand> std::ops::$operator<T> for $left {
            type Output = Expr;

            fn $name(self, right: T) -> Expr {
                self.binary(Binary::$operation, right)
            }
        }
    )*};
}

operators!(Add add Add, Sub sub Subtract, Mul mul Multiply, Shl shl ShiftLeft, Shr shr ShiftRight);
operators!(BitAnd bitand And, BitXor bitxor Xor, BitOr bitor Or);

pub fn min(one: impl Operand, other: impl Operand) -> Expr {
    one.binary(Binary::Min, other)
}

pub fn max(one: impl Operand, other: impl Operand) -> Expr {
    one.binary(Binary::Max, other)
}
