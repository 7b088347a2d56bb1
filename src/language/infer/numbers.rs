//! Whole numbers, fractions and chances together. A whole number is converted wherever a fraction is needed, but a
//! fraction is never rounded unasked.

use super::{Inference, Ruled};
use crate::language::program::Conversion;
use crate::language::tree::{Arithmetic, Node};
use crate::language::types::{Type, TypeId};

impl Inference<'_> {
    fn convert(&mut self, whole: &Node) {
        self.instances[self.instance].conversions.insert(whole.id, Conversion::ToFraction);
    }

    /// A value is put into something. `place` completes "… is needed".
    pub(super) fn stores(&mut self, value: &Node, into: TypeId, place: &str) -> Ruled {
        if self.types.get(into) == Type::Fraction && self.types.get(self.id(value)).is_whole() {
            self.convert(value);
            return Ok(());
        }
        self.flows(self.id(value), into, value.span, place)
    }

    /// The same for several. If any is a fraction, that settles the kind.
    pub(super) fn store_all<'n>(&mut self, values: impl Iterator<Item = &'n Node>, into: TypeId, place: &str) -> Ruled {
        let mut values: Vec<_> = values.collect();
        values.sort_by_key(|value| self.types.get(self.id(value)) != Type::Fraction);
        values.into_iter().try_for_each(|value| self.stores(value, into, place))
    }

    pub(super) fn arithmetic_of_amounts(&mut self, operator: Arithmetic, left: &Node, right: &Node) -> Ruled<Type> {
        use Arithmetic::{Add, Divide, Multiply, Remainder, Subtract};
        use Type::{Chance, Fraction, Number};
        match (operator, self.amount(left)?, self.amount(right)?) {
            (Add | Subtract, Chance, Chance) => Ok(Chance),
            (Add | Subtract, Chance, _) => Err(self.needs(right, self.id(right), Chance)),
            (Multiply | Divide, Chance, Chance) => {
                let complaint = right.span.error(format!("`{operator}` cannot put two chances together"));
                Err(complaint.help("for both to happen, write `chance(a) and chance(b)`").into())
            }
            (Multiply | Divide, Chance, _) | (Multiply, _, Chance) => Ok(Chance),
            (_, Chance, _) => Err(self.needs(left, self.id(left), Number)),
            (_, _, Chance) => Err(self.needs(right, self.id(right), Number)),
            (Divide, Number, Number) if self.program.divides_exactly => Ok(Fraction),
            (_, Number, Number) => Ok(Number),
            // A product or a quotient takes each side as it is.
            (Multiply | Divide, ..) => Ok(Fraction),
            (Add | Subtract | Remainder, ours, theirs) => {
                [(left, ours), (right, theirs)].iter().filter(|it| it.1 == Number).for_each(|it| self.convert(it.0));
                Ok(Fraction)
            }
        }
    }
}
