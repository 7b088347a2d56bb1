//! Expansion: replaces each high-level operation by low-level ones, now that the layouts of lists and the ranges of
//! numbers are known. A check that cannot fail is left out, and a value that is always the same becomes a constant.

mod arithmetic;
mod arrays;
mod lists;
mod objects;
mod packed;
mod tables;

use indexmap::IndexSet;

use super::Image;
use super::ir::{
    Access, Builder, Cause, Emit, Expr, Function, FunctionId, Module, Op, Operand, Slot, Type, Value, Width,
};
use super::passes::range::Range;
use super::passes::range_analysis::Ranges;
use super::passes::type_inference::Types;
use crate::vm::bytecode::Code;
use objects::Helper;

pub struct Facts<'a> {
    pub code: &'a Code,
    pub types: &'a Types,
    pub ranges: &'a Ranges<'a>,
}

/// An operand, with what analysis found of it.
#[derive(Clone, Copy)]
struct Known {
    value: Value,
    kind: Type,
    range: Range,
    /// The index of the constant list that it plainly is.
    object: Option<i64>,
}

impl From<Known> for Expr {
    fn from(known: Known) -> Self {
        known.value.into()
    }
}

struct Expander<'a> {
    facts: &'a Facts<'a>,
    image: &'a mut Image,
    builder: Builder,
    /// The helpers that have been called so far. Their ids count up from `first_helper`.
    helpers: IndexSet<Helper>,
    first_helper: FunctionId,
    /// An observation must not bail out.
    may_guess: bool,
}

impl Emit for Expander<'_> {
    fn builder(&mut self) -> &mut Builder {
        &mut self.builder
    }
}

pub fn expand(module: &Module, facts: &Facts<'_>, image: &mut Image) -> Module {
    let (builder, helpers, first_helper) = (Builder::new("", 0).0, IndexSet::new(), module.next_id());
    let mut expander = Expander { facts, image, builder, helpers, first_helper, may_guess: true };
    let function = |(&id, function): (&FunctionId, &Function)| {
        expander.may_guess = Some(id) != module.observer;
        (id, expander.function(id, function))
    };
    let functions = module.functions.iter().map(function).collect();
    let mut expanded = Module { functions, ..*module };
    while let Some(&helper) = expander.helpers.get_index((expanded.next_id() - first_helper) as usize) {
        expanded.add(expander.helper(helper));
    }
    expanded
}

impl Expander<'_> {
    fn begin(&mut self, name: &str, parameters: usize) -> Vec<Value> {
        let values;
        (self.builder, values) = Builder::new(name, parameters);
        values
    }

    fn function(&mut self, id: FunctionId, function: &Function) -> Function {
        let (Facts { types, ranges, .. }, parameters) =
            (self.facts, self.begin(&function.name, function.blocks[0].parameters.len()));
        self.copy(function, (&parameters, None), |this, old, op, operands| {
            let known = |this: &mut Self, old: Value, value: Value| {
                let (range, object) =
                    (ranges.of(id, old), if let Op::Object(it) = function[old].op { Some(it) } else { None });
                Known {
                    value: range.only().map_or(value, |it| this.bind(it)),
                    kind: types.of_value(id, old),
                    range,
                    object,
                }
            };
            let pairs = function[old].operands.iter().zip(operands);
            let operands = Vec::from_iter(pairs.map(|(&old, &value)| known(this, old, value)));
            let result = this.operation(op, &operands, types.of_value(id, old));
            let result = this.bind(result);
            known(this, old, result).value
        });
        self.builder.finish()
    }

    fn operation(&mut self, op: Op, operands: &[Known], result: Type) -> Expr {
        let with = |op: Op| Expr::Apply(op, operands.iter().map(|&it| it.into()).collect());
        let is_for_the_host = |access: Access| matches!(access.slot, Slot::Published(..) | Slot::Options(_));
        match op {
            Op::Object(object) => self.image.address_of(object).into(),
            Op::List(operation, _) => self.on_a_list(operation, operands, result),
            Op::Checked(operator) => self.checked(operands[0], operator, operands[1]),
            Op::MultiplyDivide => self.multiply_divide(operands[0], operands[1], operands[2]),
            Op::SlowPath(at) => Op::Guard(Cause::SlowPath(at)).of([0.into()]),
            Op::Successor => operands[0].value + 1,
            Op::Binary(operation) => {
                arithmetic::decided(operation, operands[0], operands[1]).unwrap_or_else(|| with(op))
            }
            Op::Guard(_) if !operands[0].range.contains(0) => 0.into(),
            Op::Store(Access { slot: Slot::Output(..), .. }) => 0.into(),
            // A reference for the host has its type in its high half, unless it is `none`.
            Op::Store(access) if is_for_the_host(access) && operands[2].kind != Type::Number => {
                let (half, tag) = (Access { width: Width::I32, ..access }, self.image.tag(operands[2].kind));
                let tag = if operands[2].range.contains(0) { operands[2].select(tag, 0) } else { tag.into() };
                self.run(Access { offset: half.offset + 4, ..half }.store(operands[0], operands[1], tag));
                with(Op::Store(half))
            }
            Op::Load(access) if is_for_the_host(access) && result != Type::Number => {
                with(Op::Load(Access { width: Width::I32, ..access }))
            }
            Op::Load(Access { slot: Slot::Cell(cell), .. }) => {
                self.image.columns.insert(cell);
                with(op)
            }
            Op::Constant(_) | Op::Parameter | Op::Get(_) | Op::Set(_) | Op::Unary(_) | Op::Select | Op::Estimate => {
                with(op)
            }
            Op::Guard(_) | Op::Call(..) | Op::Pause | Op::Load(_) | Op::Store(_) | Op::Compare(..) | Op::Copy(_) => {
                with(op)
            }
            Op::Clear(_) | Op::Allocate(..) => with(op),
        }
    }

    /// A number that expansion itself has made.
    fn number(&mut self, value: impl Operand, range: Range) -> Known {
        let value = self.bind(value);
        Known { value, kind: Type::Number, range: self.constant(value).map_or(range, Range::of), object: None }
    }
}
