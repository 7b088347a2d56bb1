//! Constant and table folding. Copying a function through a builder folds its arithmetic and its branches, merges its
//! blocks and numbers its values. This pass adds what depends on the game's data: the items of constant lists, and the
//! cells of its tables.

use crate::codegen::ir::{Emit, Function, ListOp, Op, Slot, Value};
use crate::codegen::memory::WORD;
use crate::codegen::{Parameters, Unit};
use crate::vm::bytecode::{Member, Shape, row};

/// Once a function `is_expanded`, a list is known by its address, so nothing is folded to the list itself.
pub fn fold(function: &Function, unit: Unit<'_>, is_expanded: bool) -> Function {
    function.rewritten(|builder, _, op, operands| match folded(&builder.function, unit, op, operands) {
        Some(constant) if !(is_expanded && matches!(constant, Op::Object(_))) => builder.bind(constant.of([])),
        Some(_) | None => builder.apply(op, operands),
    })
}

fn reference_or_number(value: i64, is_a_list: bool) -> Op {
    if is_a_list && value != 0 { Op::Object(value) } else { Op::Constant(value) }
}

fn folded(function: &Function, unit: Unit<'_>, op: Op, operands: &[Value]) -> Option<Op> {
    if let Op::Load(access) = op
        && let Slot::Cell(cell) = access.slot
    {
        return cell_of(unit, function.constant(operands[1])? / WORD, cell);
    }
    let (Op::List(operation, _), Op::Object(list)) = (op, function[*operands.first()?].op) else { return None };
    let (object, operand) = (&unit.code.objects[list as usize], || function.constant(operands[1]));
    let number = |number: usize| Some(Op::Constant(number as i64));
    if operation == ListOp::Length
        || (object.items.is_empty() && matches!(operation, ListOp::Count(_) | ListOp::IndexOf))
    {
        number(object.items.len())
    } else if operation == ListOp::Item {
        let item = object.items.get(usize::try_from(operand()?).ok()?)?;
        Some(reference_or_number(*item, object.shape == Shape::Pointers))
    } else if let ListOp::Count(comparison) = operation {
        let value = operand()?;
        number(object.items.iter().filter(|item| comparison.holds(**item, value)).count())
    } else if operation == ListOp::IndexOf {
        let value = operand()?;
        number(object.items.iter().position(|item| *item == value).map_or(0, |index| index + 1))
    } else {
        None
    }
}

/// If parameters are loaded, then so are the numbers in tables.
fn cell_of(unit: Unit<'_>, row: i64, cell: Member) -> Option<Op> {
    let is_a_list = cell.of != Slot::ANY_TABLE && unit.code.holds_lists(cell);
    let value = *unit.code.objects[..=unit.code.rows].get(row as usize)?.items.get(usize::from(cell.offset))?;
    (unit.parameters == Parameters::Folded || is_a_list || usize::from(cell.offset) == row::NUMBER)
        .then(|| reference_or_number(value, is_a_list))
}
