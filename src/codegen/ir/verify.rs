//! Checks that a function is well formed. The tests run it after every pass.

use super::{Binary, Dominators, Function, ListOp, Loops, Op, Type, Value};

fn check(holds: bool, mistake: impl FnOnce() -> String) -> Result<(), String> {
    if holds { Ok(()) } else { Err(mistake()) }
}

impl Op {
    /// `None` for a call, which takes what its callee does.
    fn arity(self) -> Option<usize> {
        use ListOp::*;
        Some(match self {
            Self::Call(..) => return None,
            Self::Constant(_) | Self::Object(_) | Self::Parameter | Self::Get(_) | Self::Pause | Self::Allocate(..) => {
                0
            }
            Self::List(New(_), _) | Self::SlowPath(_) => 0,
            Self::Set(_)
            | Self::Unary(_)
            | Self::Guard(_)
            | Self::List(IsConstant | Length | Copy | Sort | Reverse, _) => 1,
            Self::Select | Self::Estimate | Self::Store(_) | Self::Compare(..) | Self::MultiplyDivide => 3,
            Self::List(SetItem | Add | Insert, _) => 3,
            Self::Binary(_) | Self::Load(_) | Self::Clear(_) | Self::Checked(_) | Self::Successor | Self::List(..) => 2,
            Self::Copy(_) => 4,
        })
    }
}

impl Function {
    /// Checks the order of the blocks, the numbers of operands and arguments, and that each value is defined once, at a
    /// place that dominates its uses.
    pub fn verify(&self) -> Result<(), String> {
        let (dominators, loops, mut homes) = (Dominators::of(self), Loops::of(self), self.table(None));
        for (index, (block, predecessors)) in self.blocks.iter().zip(self.predecessors()).enumerate() {
            let is_entered = predecessors.iter().any(|from| *from < index);
            check(if index == 0 { predecessors.is_empty() } else { is_entered }, || {
                format!("b{index} is out of order")
            })?;
            let operands = block.parameters.iter().chain(&block.body).map(|&it| (Some(it), self[it].operands.clone()));
            for (defined, used) in operands.chain([(None, block.exit.uses().collect())]) {
                let is_available = |value: &Value| {
                    self[*value].op.is_constant() || homes[*value].is_some_and(|home| dominators.dominates(home, index))
                };
                check(used.iter().all(is_available), || format!("b{index} uses a value that may not be defined"))?;
                let Some(value) = defined else { continue };
                let op = self[value].op;
                check(op.arity().is_none_or(|it| it == used.len()), || format!("`{op}` has {} operands", used.len()))?;
                check(homes[value].replace(index).is_none(), || format!("b{index} defines a value again"))?;
            }
            for edge in block.exit.edges() {
                let fits = edge.arguments.len() == self.blocks[edge.to].parameters.len();
                check(fits, || format!("b{index} gives b{} the wrong number of arguments", edge.to))?;
                let skips_a_header = |header: usize| loops.end_of(header).is_some_and(|end| end > edge.to);
                check(!(index + 1..edge.to).any(skips_a_header), || format!("b{index} jumps into a loop"))?;
            }
        }
        Ok(())
    }

    /// Checks that arithmetic is done on numbers, that list operations are done on lists, and that each edge gives its
    /// block's parameters their types. A constant may be `none`, which has every type.
    pub fn verify_types(&self, type_of: impl Fn(Value) -> Type) -> Result<(), String> {
        let has_type =
            |value: Value, wanted: &dyn Fn(Type) -> bool| self.constant(value).is_some() || wanted(type_of(value));
        for (_, instruction) in self.instructions() {
            let (op, operands) = (instruction.op, &instruction.operands);
            let compares = matches!(op, Op::Binary(Binary::Equal | Binary::Unequal));
            let fits = if matches!(op, Op::Binary(_) | Op::Checked(_) | Op::MultiplyDivide | Op::Successor) && !compares
            {
                operands.iter().all(|it| has_type(*it, &|it| it == Type::Number))
            } else if let Op::List(operation, _) = op
                && operation != ListOp::Copy
            {
                operands.first().is_none_or(|it| has_type(*it, &|it| matches!(it, Type::List(_))))
            } else {
                true
            };
            check(fits, || format!("`{op}` has an operand of the wrong type"))?;
        }
        for edge in self.blocks.iter().flat_map(|block| block.exit.edges()) {
            let mut pairs = edge.arguments.iter().zip(&self.blocks[edge.to].parameters);
            let agree = pairs.all(|(argument, parameter)| has_type(*argument, &|it| it == type_of(*parameter)));
            check(agree, || format!("b{} is given an argument of the wrong type", edge.to))?;
        }
        Ok(())
    }
}
