//! Peephole rules, which the builder applies to each instruction: constant folding, algebraic identities and canonical
//! forms.

use super::{Access, Binary, Expr, Function, ListOp, Op, Operand, Slot, Unary, Value};
use crate::fraction;
use crate::language::operators::Arithmetic;

impl Function {
    /// Something simpler that can take this instruction's place.
    pub(super) fn simplified(&self, op: Op, operands: &[Value]) -> Option<Expr> {
        let constant = |at: usize| self.constant(operands[at]);
        if let Op::Binary(operation) = op {
            self.simplified_binary(operation, operands[0], operands[1])
        } else if let Op::Unary(operation) = op {
            let number = constant(0)?;
            Some(
                i64::from(if operation == Unary::CountOnes { number.count_ones() } else { number.trailing_zeros() })
                    .into(),
            )
        } else if op == Op::Select {
            self.simplified_select(operands[0], operands[1], operands[2])
        } else if let Op::Guard(_) = op {
            let tested = self.as_with_a_constant(operands[0], Binary::Unequal).filter(|(_, other)| *other == 0);
            (constant(0).is_some_and(|it| it != 0) || self.is_an_object(operands[0]))
                .then(|| 0.into())
                .or(tested.map(|(value, _)| op.of([value.into()])))
        } else if let Op::Checked(operator) = op {
            self.simplified_checked(operator, operands[0], operands[1])
        } else if op == Op::MultiplyDivide {
            fraction::multiply_divide(constant(0)?, constant(1)?, constant(2)?).map(Expr::from)
        } else if op == Op::Successor {
            Some(constant(0)?.wrapping_add(1).into())
        } else if let Op::List(operation, _) = op {
            self.simplified_on_a_list(operation, operands)
        } else {
            self.simplified_address(op, operands)
        }
    }

    /// Whether the value is 0 or 1 by the way that it is made.
    pub fn is_boolean(&self, value: Value) -> bool {
        self.is_boolean_within(value, 6)
    }

    fn is_boolean_within(&self, value: Value, depth: u32) -> bool {
        let (op, operands) = (self[value].op, &self[value].operands);
        let are_boolean =
            |values: &[Value]| depth > 0 && values.iter().all(|it| self.is_boolean_within(*it, depth - 1));
        if let Op::Binary(operation) = op {
            operation.is_a_comparison()
                || (operation == Binary::And && operands.chunks(1).any(are_boolean))
                || (matches!(operation, Binary::Or | Binary::Xor) && are_boolean(operands))
        } else {
            matches!(op, Op::Constant(0 | 1) | Op::List(ListOp::IsConstant | ListOp::Same, _))
                || (op == Op::Select && are_boolean(&operands[1..]))
        }
    }

    /// Whether the value is plainly not negative.
    fn is_natural(&self, value: Value) -> bool {
        let divides = |operation, least: i64| {
            self.as_with_a_constant(value, operation).is_some_and(|it| (least..64).contains(&it.1))
        };
        divides(Binary::ShiftRight, 1) || divides(Binary::DivideUnsigned, 2)
    }

    /// Whether the value is plainly not `none`.
    fn is_an_object(&self, value: Value) -> bool {
        matches!(self[value].op, Op::Allocate(..) | Op::Object(_) | Op::List(ListOp::New(_), _))
    }

    /// The `x` and the `3` of a value such as `x + 3`.
    fn as_with_a_constant(&self, value: Value, operation: Binary) -> Option<(Value, i64)> {
        let operands = Some(&self[value]).filter(|it| it.op == Op::Binary(operation)).map(|it| &it.operands)?;
        Some((operands[0], self.constant(operands[1])?))
    }

    fn simplified_binary(&self, operation: Binary, a: Value, b: Value) -> Option<Expr> {
        use Binary::*;
        match (self.constant(a), self.constant(b)) {
            (Some(a), Some(b)) => operation.evaluate(a, b).map(Expr::from),
            (Some(_), None) if operation.is_commutative() => Some(b.binary(operation, a)),
            (Some(0), None) if matches!(operation, ShiftLeft | ShiftRight) => Some(a.into()),
            (Some(0), None) if matches!(operation, LessUnsigned) => Some(b.truth()),
            (None, Some(number)) => self.simplified_with_a_constant(operation, a, number),
            _ if a == b && matches!(operation, Min | Max | And | Or) => Some(a.into()),
            _ if a == b && (operation.is_a_comparison() || matches!(operation, Subtract | Xor)) => {
                operation.evaluate(0, 0).map(Expr::from)
            }
            _ if operation == Subtract && self[b].op == Op::Binary(Subtract) && self[b].operands[0] == a => {
                Some(self[b].operands[1].into())
            }
            _ => None,
        }
    }

    fn simplified_with_a_constant(&self, operation: Binary, a: Value, number: i64) -> Option<Expr> {
        use Binary::*;
        let (inner, parts) = (self[a].op, &self[a].operands);
        Some(match (operation, number) {
            (Add | Or | Xor | ShiftLeft | ShiftRight | ShiftRightSigned, 0) | (Multiply | Divide, 1) | (And, -1) => {
                a.into()
            }
            (Multiply | And | LessUnsigned, 0) | (MultiplyHighUnsigned, 0 | 1) => 0.into(),
            (AtMostUnsigned, -1) => 1.into(),
            (Subtract, _) => a + number.wrapping_neg(),
            (Add, _) if let Some((a, more)) = self.as_with_a_constant(a, Add) => a + more.wrapping_add(number),
            (Multiply, 2..) if number.count_ones() == 1 => a << i64::from(number.trailing_zeros()),
            (DivideUnsigned, 2..) if number.count_ones() == 1 => a >> i64::from(number.trailing_zeros()),
            (Equal | Unequal, ..0) if self.is_natural(a) => i64::from(operation == Unequal).into(),
            (And, 1) | (Unequal, 0) | (Equal, 1) if self.is_boolean(a) => a.into(),
            (Or, 1) if self.is_boolean(a) => 1.into(),
            (Equal | Unequal, 0) if self.is_an_object(a) => i64::from(operation == Unequal).into(),
            (Equal | Unequal, 0) if inner == Op::Unary(Unary::CountOnes) => parts[0].binary(operation, 0),
            (Equal | Unequal, _) if let Some((a, more)) = self.as_with_a_constant(a, Add) => {
                a.binary(operation, number.wrapping_sub(more))
            }
            (Equal, 0)
                if let Op::Binary(comparison) = inner
                    && let Some(opposite) = comparison.opposite() =>
            {
                parts[1].binary(opposite, parts[0])
            }
            // Comparing `if(test, "won", "lost")` with a word comes down to the test.
            (Equal | Unequal, _) if inner == Op::Select && parts[1..].iter().any(|it| self.constant(*it).is_some()) => {
                parts[0].select(parts[1].binary(operation, number), parts[2].binary(operation, number))
            }
            _ => return None,
        })
    }

    fn simplified_select(&self, test: Value, yes: Value, no: Value) -> Option<Expr> {
        let compared_with_0 =
            |operation| self.as_with_a_constant(test, operation).filter(|it| it.1 == 0).map(|it| it.0);
        Some(match [test, yes, no].map(|it| self.constant(it)) {
            [Some(truth), ..] => if truth != 0 { yes } else { no }.into(),
            _ if yes == no => yes.into(),
            [_, _, Some(0)] if self.is_boolean(yes) => test.truth() & yes,
            [_, Some(0), _] if self.is_boolean(no) => test.equals(0) & no,
            [_, Some(1), _] if self.is_boolean(no) => test.truth() | no,
            [_, _, Some(1)] if self.is_boolean(yes) => test.equals(0) | yes,
            _ if let Some(value) = compared_with_0(Binary::Unequal) => value.select(yes, no),
            _ if let Some(value) = compared_with_0(Binary::Equal) => value.select(no, yes),
            _ if self.as_with_a_constant(yes, Binary::Add) == Some((no, 1)) => no + test.truth(),
            _ if self.as_with_a_constant(no, Binary::Add) == Some((yes, 1)) => yes + test.equals(0),
            _ => return None,
        })
    }

    fn simplified_checked(&self, operator: Arithmetic, a: Value, b: Value) -> Option<Expr> {
        use Arithmetic::*;
        match (self.constant(a), operator, self.constant(b)) {
            (Some(a), _, Some(b)) => operator.exactly(a, b).map(Expr::from),
            (_, Add | Subtract, Some(0)) | (_, Multiply | Divide, Some(1)) => Some(a.into()),
            (_, Multiply, Some(0)) => Some(b.into()),
            (Some(_), Add | Multiply, _) => Some(b.checked(operator, a)),
            _ => None,
        }
    }

    /// A list that is a plain constant is `none`, which reads as empty.
    fn simplified_on_a_list(&self, operation: ListOp, operands: &[Value]) -> Option<Expr> {
        use ListOp::*;
        let (made_by, is_none) = (self[*operands.first()?].op, |at: usize| self.constant(operands[at]).is_some());
        let is_new = matches!(made_by, Op::List(New(_), _));
        if operation == IsConstant {
            (is_new || made_by.is_constant()).then(|| i64::from(!is_new).into())
        } else if operation == Same {
            (0..2).find(|&at| is_none(at)).map(|at| operands[1 - at].length().equals(0))
        } else {
            let adds_nothing =
                (operation == Extend && is_none(1)) || (operation == Add && self.constant(operands[2]) == Some(0));
            (adds_nothing || (is_none(0) && !matches!(operation, FindTable(_)))).then(|| 0.into())
        }
    }

    /// Moves the constant parts of a load's or a store's address into its offset. A cell keeps its row as its index.
    fn simplified_address(&self, op: Op, operands: &[Value]) -> Option<Expr> {
        let (Op::Load(access) | Op::Store(access)) = op else { return None };
        if matches!(access.slot, Slot::Cell(_)) {
            return None;
        }
        let (at, offset) =
            (0..2).find_map(|at| Some((at, self.constant(operands[at]).filter(|it| (1..1 << 30).contains(it))?)))?;
        let access = Access { offset: access.offset + offset, ..access };
        let mut operands = Vec::from_iter(operands.iter().map(|&it| Expr::from(it)));
        operands[at] = 0.into();
        Some(Expr::Apply(if matches!(op, Op::Load(_)) { Op::Load(access) } else { Op::Store(access) }, operands))
    }
}
