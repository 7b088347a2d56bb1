//! Lowers expressions whose value is wanted in a register. For tests that decide a jump, see
//! [`conditions`](super::conditions).

use super::Lowering;
use crate::fraction;
use crate::language::tree::{Arithmetic, Conversion, Expr, ExprKind, Field, Logic};
use crate::language::types::{Type, fraction_scaling};
use crate::vm::bytecode::{Instruction, ListOperation, Member, Reading, Register, row};

impl Arithmetic {
    pub(super) fn instruction(self, to: Register, left: Register, right: Register) -> Instruction {
        match self {
            Self::Add => Instruction::Add(to, left, right),
            Self::Subtract => Instruction::Subtract(to, left, right),
            Self::Multiply => Instruction::Multiply(to, left, right),
            Self::Divide => Instruction::Divide(to, left, right),
            Self::Remainder => Instruction::Remainder(to, left, right),
        }
    }
}

impl Field {
    pub(super) fn member(&self) -> Member {
        let (Type::Record(of) | Type::Row(of)) = self.owner.ty else { unreachable!("nothing else has fields") };
        Member::new(of, self.index + if self.is_a_cell() { row::CELLS } else { 0 })
    }
}

impl Lowering<'_> {
    /// A register that holds the value. It may be a variable's own, and so must not be written to.
    pub(super) fn value(&mut self, expr: &Expr) -> Register {
        self.variable(expr).filter(|_| expr.conversion.is_none()).unwrap_or_else(|| self.private_value(expr))
    }

    /// The register of the variable that an expression names, if it names one.
    pub(super) fn variable(&self, expr: &Expr) -> Option<Register> {
        expr.as_local().map(|slot| self.locals[slot]).or(expr.as_global().map(|global| self.globals[global]))
    }

    /// A register that holds the value, and that no later assignment can change.
    pub(super) fn private_value(&mut self, expr: &Expr) -> Register {
        self.constant_register(expr).unwrap_or_else(|| {
            let to = self.temporary(expr.ty);
            self.value_into(to, expr);
            to
        })
    }

    /// Evaluates from left to right. A global is copied if a call further on might change it.
    pub(super) fn values<'e>(&mut self, exprs: impl IntoIterator<Item = &'e Expr>) -> Vec<Register> {
        let exprs = Vec::from_iter(exprs);
        let last_call = exprs.iter().rposition(|expr| expr.contains_a_call()).unwrap_or(0);
        let value = |(position, expr): (usize, &Expr)| {
            if position < last_call && expr.as_global().is_some() { self.private_value(expr) } else { self.value(expr) }
        };
        exprs.into_iter().enumerate().map(value).collect()
    }

    pub(super) fn pair(&mut self, left: &Expr, right: &Expr) -> (Register, Register) {
        let values = self.values([left, right]);
        (values[0], values[1])
    }

    /// `to` is written last, so the expression may read it.
    pub(super) fn value_into(&mut self, to: Register, expr: &Expr) {
        self.scoped(|this| {
            this.span = expr.span;
            if let Some(constant) = this.constant_register(expr) {
                return this.set(to, constant);
            }
            let from = this.unconverted_value(to, expr);
            expr.shown_in.iter().for_each(|&slot| this.set(this.locals[slot], from));
            if expr.conversion == Some(Conversion::ToFraction) {
                let one = this.constant(fraction::ONE);
                this.emit(Instruction::Multiply(to, from, one));
            } else {
                this.set(to, from);
            }
        });
    }

    /// Returns the register that holds the value, which is `to` if that could be used.
    fn unconverted_value(&mut self, to: Register, expr: &Expr) -> Register {
        let instruction = match &expr.kind {
            // A constant comes here only if it is too large to be converted, which is then a fault in play.
            _ if let Some(constant) = self.unconverted_constant(expr) => return self.constant(constant),
            ExprKind::Literal(_) | ExprKind::Table(_) => unreachable!("these are always constant"),
            ExprKind::Local(slot) => return self.locals[*slot],
            ExprKind::Global(global) => return self.globals[*global],
            ExprKind::Call(call) => return self.call(expr, call),
            ExprKind::Builtin(call) => return self.builtin(to, expr, call),
            ExprKind::Construct { record, fields } => self.construct(to, *record, fields),

            // A parameter that is not constant holds dice.
            ExprKind::Roll(_) | ExprKind::Parameter { .. } | ExprKind::Field(Field { holds_dice: true, .. }) => {
                return self.roll(to, expr, expr, Reading::Total, None);
            }
            ExprKind::Field(cell) if cell.is_a_cell() => {
                Instruction::Cell { to, row: self.value(&cell.owner), field: cell.member() }
            }
            ExprKind::Field(field) => Instruction::Field { to, owner: self.value(&field.owner), field: field.member() },
            ExprKind::Index { .. } if let Some((list, position)) = self.as_item_of_a_field(expr) => {
                Instruction::FieldItem {
                    to,
                    owner: self.value(&list.owner),
                    field: list.member(),
                    position: self.value(position),
                }
            }
            ExprKind::Index { list, position } => return self.item(to, expr, list, position),

            ExprKind::Negate(operand) => Instruction::Subtract(to, self.constant(0), self.value(operand)),
            ExprKind::Arithmetic { left, right, .. } if expr.ty.item().is_some() => {
                return self.list_arithmetic(expr, left, right);
            }
            ExprKind::Arithmetic { operator, left, right } => {
                let (ours, theirs) = self.pair(left, right);
                self.arithmetic(*operator, to, [(ours, left.ty), (theirs, right.ty)]);
                return to;
            }

            ExprKind::Not(operand) => Instruction::Equal(to, self.value(operand), self.constant(0)),
            ExprKind::Compare { comparison, left, right } => {
                let (left, right) = self.compared_values(expr, *comparison, left, right);
                comparison.instruction(to, left, right)
            }
            ExprKind::Logic { operator, left, right } if self.can_speculate(right) => match operator {
                Logic::And => Instruction::And(to, self.value(left), self.value(right)),
                Logic::Or => Instruction::Or(to, self.value(left), self.value(right)),
            },
            ExprKind::Logic { .. } | ExprKind::In { .. } => return self.truth_by_jumping(to, expr),

            ExprKind::List(_) if self.uses.escapes(expr) && self.constant_items(expr).is_some() => {
                Instruction::Duplicate(to, self.read_only_list(expr))
            }
            ExprKind::List(items) => return self.list_literal(expr, items),
            ExprKind::Range { .. } | ExprKind::Comprehension(_) => {
                let list = self.empty_list_for(expr);
                self.collect_into(list, expr);
                return list;
            }
        };
        self.emit(instruction);
        to
    }

    /// Each operand comes with its type from before any conversion.
    pub(super) fn arithmetic(
        &mut self,
        operator: Arithmetic,
        to: Register,
        [(left, ours), (right, theirs)]: [(Register, Type); 2],
    ) {
        let instruction = match fraction_scaling(operator, [ours, theirs], self.program.divides_exactly) {
            Some(factor) if operator == Arithmetic::Divide => {
                Instruction::MultiplyDivide(to, left, self.constant(factor), right)
            }
            Some(divisor) => Instruction::MultiplyDivide(to, left, right, self.constant(divisor)),
            None => operator.instruction(to, left, right),
        };
        self.emit(instruction);
    }

    /// The field and the position of `owner.field[position]`, if one fused instruction can reach that item.
    pub(super) fn as_item_of_a_field<'e>(&self, expr: &'e Expr) -> Option<(&'e Field, &'e Expr)> {
        let (list, position) = expr.as_index()?;
        let field = list.as_field().filter(|field| !field.is_a_cell())?;
        (position.ty.is_whole() && self.is_in_a_register(position)).then_some((field, position))
    }

    fn item(&mut self, to: Register, expr: &Expr, list: &Expr, position: &Expr) -> Register {
        let (items, key) = if list.as_list().is_some() {
            (self.read_only_list(list), self.value(position))
        } else {
            self.pair(list, position)
        };
        let found = if position.ty == Type::Word {
            self.find_named_row((items, list), (key, position))
        } else {
            let key = self.as_a_position(key, position);
            self.emit(Instruction::Item(to, items, key));
            to
        };
        if list.as_table().is_some() {
            self.probe_row(expr.ty, found);
        }
        found
    }

    fn list_literal(&mut self, expr: &Expr, items: &[Expr]) -> Register {
        let list = self.empty_list_for(expr);
        for item in items {
            self.scoped(|this| {
                let item = this.value(item);
                this.emit(Instruction::Push { list, item });
            });
        }
        list
    }

    /// `list + list`, `list * number` or `number * list`.
    fn list_arithmetic(&mut self, expr: &Expr, left: &Expr, right: &Expr) -> Register {
        let (first, second) = self.pair(left, right);
        let list = self.empty_list_for(expr);
        let steps = match (left.ty.item(), right.ty.item()) {
            (Some(_), Some(_)) => [(ListOperation::Extend, first), (ListOperation::Extend, second)],
            (Some(_), None) => [(ListOperation::Extend, first), (ListOperation::Repeat, second)],
            (None, _) => [(ListOperation::Extend, second), (ListOperation::Repeat, first)],
        };
        steps.into_iter().for_each(|(operation, other)| self.emit(Instruction::OnList(operation, list, list, other)));
        list
    }
}
