//! Lowers calls to routines, and the making of records, which calls the defaults of their fields.
//!
//! The calling convention: the caller writes the arguments straight into the callee's registers, and the callee leaves its
//! value in the one result register, from where the caller must move it at once.

use super::{Lowered, Lowering};
use crate::language::program::Local;
use crate::language::tree::{Call, Callee, Expr, ExprKind, NodeId};
use crate::language::types::Type;
use crate::vm::bytecode::{Instruction, Register};

impl Lowering<'_> {
    /// Numbers are evaluated straight into the callee's registers, unless a call among the arguments might use those.
    pub(super) fn call(&mut self, expr: &Expr, Call { arguments, callee, .. }: &Call) -> Register {
        if arguments.iter().any(Expr::contains_a_call) {
            let values = self.values(arguments);
            return self.call_with(expr.id, callee, &values);
        }
        let parameters = self.lowered[&callee.instance].parameters.clone();
        let value = |(argument, &to): (&Expr, &Register)| {
            if argument.ty.is_on_the_heap() {
                return self.value(argument);
            }
            self.value_into(to, argument);
            to
        };
        let values: Vec<_> = arguments.iter().zip(&parameters).map(value).collect();
        self.call_with(expr.id, callee, &values)
    }

    /// Makes the call at a node, with arguments that have been evaluated.
    pub(super) fn call_with(&mut self, node: NodeId, callee: &Callee, arguments: &[Register]) -> Register {
        let Lowered { start, parameters, .. } = self.lowered[&callee.instance].clone();
        let values: Vec<_> =
            arguments.iter().copied().chain(callee.captured.iter().map(|&slot| self.locals[slot])).collect();
        parameters.into_iter().zip(values).for_each(|(to, from)| self.set(to, from));
        self.record_scope(node);
        self.emit(Instruction::Call(start));
        self.result
    }

    /// Evaluates a record's fields into consecutive registers, and returns the instruction that makes it from them.
    pub(super) fn construct(&mut self, to: Register, record: usize, values: &[(usize, Expr)]) -> Instruction {
        let (program, fields) = (self.program, &self.program.records[record].fields);
        let registers: Vec<_> = fields.iter().map(|field| self.temporary(program.types.get(field.type_id))).collect();
        for (field, value) in values {
            let Some(call) = value.as_call().filter(|call| call.is_a_default) else {
                self.value_into(registers[*field], value);
                continue;
            };
            let default = program.instances[call.callee.instance].body.only_value();
            if default.walk().all(|it| matches!(it.kind, ExprKind::Literal(_) | ExprKind::List(_))) {
                // It is inlined. Its node ids are another routine's, so what is known of this one's must not be applied.
                let uses = std::mem::take(&mut self.uses);
                self.value_into(registers[*field], default);
                self.uses = uses;
            } else {
                let routine = &program.routines[call.routine];
                let field_named = |local: &Local| fields.iter().position(|it| it.name.text == local.name.text);
                let earlier =
                    routine.locals[..routine.arguments].iter().filter_map(field_named).map(|at| registers[at]);
                let result = self.call_with(value.id, &call.callee, &Vec::from_iter(earlier));
                self.set(registers[*field], result);
            }
        }
        let (shape, count) = (self.shape(Type::Record(record)), registers.len() as u16);
        Instruction::Construct { to, shape, first: registers[0], count }
    }
}
