//! The typing of arithmetic on amounts, which are whole numbers, fractions and chances, and the implicit conversion
//! between them.
//!
//! A whole number is converted wherever a fraction is needed, but a
//! fraction is never rounded unasked.

use super::{Inference, Inferred};
use crate::language::tree::Conversion;
use crate::language::tree::{Arithmetic, Expr};
use crate::language::types::{Type, TypeId};

impl Inference<'_> {
    fn convert(&mut self, whole: &Expr) {
        self.tables().conversions.insert(whole.id, Conversion::ToFraction);
    }

    /// Types a value that is stored in a place of type `into`. `context` completes "… is needed" in an error.
    pub(super) fn store(&mut self, value: &Expr, into: TypeId, context: &str) -> Inferred {
        if self.types.get(into) == Type::Fraction && self.peek(value).is_whole() {
            self.convert(value);
            return Ok(());
        }
        self.unify(self.id(value), into, value.span, context)
    }

    /// Stores several values in one place. Fractions go first, so that any whole numbers are converted to match.
    pub(super) fn store_all<'n>(
        &mut self,
        values: impl Iterator<Item = &'n Expr>,
        into: TypeId,
        context: &str,
    ) -> Inferred {
        let mut values: Vec<_> = values.collect();
        values.sort_by_key(|value| self.peek(value) != Type::Fraction);
        values.into_iter().try_for_each(|value| self.store(value, into, context))
    }

    /// Checks that this is a whole number, or true or false.
    pub(super) fn expect_whole(&mut self, expr: &Expr) -> Inferred {
        let kind = self.type_of(expr)?;
        if kind.is_whole() || kind == Type::Unknown { Ok(()) } else { Err(self.expected(expr, Type::Number)) }
    }

    /// Checks that this is an amount, and returns its type. True or false counts as a number.
    pub(super) fn amount(&mut self, expr: &Expr) -> Inferred<Type> {
        let kind = self.type_of(expr)?;
        if matches!(kind, Type::Chance | Type::Fraction) {
            Ok(kind)
        } else {
            self.expect_whole(expr).map(|()| Type::Number)
        }
    }

    /// Returns the type of the result.
    pub(super) fn arithmetic_of_amounts(&mut self, operator: Arithmetic, left: &Expr, right: &Expr) -> Inferred<Type> {
        use Arithmetic::{Add, Divide, Multiply, Remainder, Subtract};
        use Type::{Chance, Fraction, Number};
        match (operator, self.amount(left)?, self.amount(right)?) {
            (Add | Subtract, Chance, Chance) => Ok(Chance),
            (Add | Subtract, Chance, _) => Err(self.expected(right, Chance)),
            (Multiply | Divide, Chance, Chance) => {
                let error = right.span.error(format!("`{operator}` cannot put two chances together"));
                Err(error.help("for both to happen, write `chance(a) and chance(b)`").into())
            }
            (Multiply | Divide, Chance, _) | (Multiply, _, Chance) => Ok(Chance),
            (_, Chance, _) => Err(self.expected(left, Number)),
            (_, _, Chance) => Err(self.expected(right, Number)),
            (Divide, Number, Number) if self.program.divides_exactly => Ok(Fraction),
            (_, Number, Number) => Ok(Number),
            // Lowering scales a product or a quotient itself, so neither side is converted.
            (Multiply | Divide, ..) => Ok(Fraction),
            (Add | Subtract | Remainder, ours, theirs) => {
                [(left, ours), (right, theirs)].iter().filter(|it| it.1 == Number).for_each(|it| self.convert(it.0));
                Ok(Fraction)
            }
        }
    }
}
