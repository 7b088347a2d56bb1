//! The compiling back end's implementation of each [`Intrinsic`]. It must agree with
//! [the interpreter's](crate::vm::interpreter::intrinsics), and bail out wherever that one traps.

use super::module::Writer;
use super::wasm::{Operand, Value, max};
use crate::language::builtins::Intrinsic;
use crate::language::operators::Arithmetic;

impl Writer<'_> {
    pub(super) fn intrinsic(&mut self, function: Intrinsic, arguments: [Value; 3]) -> Value {
        let [a, b, _] = arguments.map(|argument| self.body.bind(argument));
        match function {
            Intrinsic::Abs => max(a, self.checked(0, Arithmetic::Subtract, a)),
            Intrinsic::DivideUp => {
                let quotient = self.checked(a, Arithmetic::Divide, b);
                quotient + (quotient * b).differs_from(a)
            }
        }
    }
}
