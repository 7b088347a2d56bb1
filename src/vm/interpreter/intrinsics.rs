//! The interpreter's implementation of each [`Intrinsic`]. The exact odds of an expression use it too.

use super::Trap;
use crate::language::builtins::Intrinsic;
use crate::language::operators::Arithmetic;

/// The arguments beyond those that the function takes mean nothing.
pub fn evaluate(function: Intrinsic, [a, b, _]: [i64; 3]) -> Result<i64, Trap> {
    Ok(match function {
        Intrinsic::Abs => a.max(checked(0, Arithmetic::Subtract, a)?),
        Intrinsic::DivideUp => checked(a, Arithmetic::Divide, b)? + i64::from(a % b != 0),
    })
}

fn checked(left: i64, operator: Arithmetic, right: i64) -> Result<i64, Trap> {
    operator.exactly(left, right).ok_or(Trap::Arithmetic(left, operator, right))
}
