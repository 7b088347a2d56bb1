//! Capacity analysis: finds the classes whose lists have a known greatest length, or always the same one.
//!
//! It counts what is added to each list where that list is made. A class that is added to anywhere else, or within a
//! further loop, has no known capacity, and [one is guessed](super::layout_selection).

use std::collections::BTreeMap;

use super::type_inference::{Lists, Types};
use crate::codegen::ir::{Dominators, Function, ListOp, Loops, Module, Op, Value};
use crate::language::limits::ITEMS;
use crate::vm::bytecode::Code;

/// Bounds on the length of every list of a class, whenever anything but an addition uses it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Lengths {
    pub least: usize,
    pub most: Option<usize>,
}

impl Lengths {
    const ANY: Self = Self { least: 0, most: None };
    /// Of a class that has no list.
    const NO_LISTS: Self = Self { least: ITEMS, most: Some(0) };

    fn exactly(length: usize) -> Self {
        Self { least: length, most: Some(length) }
    }

    fn union(self, other: Self) -> Self {
        Self {
            least: self.least.min(other.least),
            most: self.most.zip(other.most).map(|(ours, theirs)| ours.max(theirs)),
        }
    }
}

/// A place in a function: a block, and a position within it.
type Position = (usize, usize);

/// What happens to one new list.
#[derive(Default)]
struct History {
    /// Where items are added, how many, and whether they are sure to be.
    additions: Vec<(Position, usize, bool)>,
    other_uses: Vec<Position>,
}

/// Returns the lengths by class.
pub fn analyse(module: &Module, types: &Types, code: &Code) -> Vec<Lengths> {
    let of_the_constants = |lists: &Lists| {
        let lengths =
            lists.objects.iter().map(|it| code.objects[*it as usize].items.len()).chain(lists.may_be_none.then_some(0));
        lengths.map(Lengths::exactly).fold(Lengths::NO_LISTS, Lengths::union)
    };
    let mut all = Vec::from_iter(types.classes.iter().map(of_the_constants));
    for (&id, function) in &module.functions {
        for (list, lengths) in lengths_in(function, code) {
            types
                .class_of(id, list)
                .into_iter()
                .for_each(|class| all[class.0 as usize] = all[class.0 as usize].union(lengths));
        }
    }
    all.into_iter().map(|it| Lengths { most: it.most.filter(|most| *most <= ITEMS), ..it }).collect()
}

/// What this function shows of each list that it makes or resizes.
fn lengths_in(function: &Function, code: &Code) -> Vec<(Value, Lengths)> {
    use ListOp::*;
    let (loops, dominators) = (Loops::of(function), Dominators::of(function));
    let (mut found, mut new_lists) = (Vec::new(), BTreeMap::<Value, (usize, History)>::new());
    for (index, block) in function.blocks.iter().enumerate() {
        for (position, &value) in block.body.iter().enumerate() {
            let (op, mut operands) = (function[value].op, &function[value].operands[..]);
            if let Op::List(New(_), _) = op {
                new_lists.insert(value, (index, History::default()));
            } else if let Op::List(RemoveAt | Truncate, _) = op {
                found.push((operands[0], Lengths::exactly(0)));
            } else if let Op::List(operation @ (Add | Insert | Extend | SetFaces), _) = op {
                let count = match (operation, function[operands[1]].op) {
                    (Extend, Op::Object(other)) => Some(code.objects[other as usize].items.len()),
                    _ => matches!(operation, Add | Insert).then_some(1),
                };
                let is_sure = operation != Add || function.constant(operands[2]).is_some();
                match (new_lists.get_mut(&operands[0]), count) {
                    (Some((made_in, history)), Some(count)) if loops.around(*made_in) == loops.around(index) => {
                        history.additions.push(((index, position), count, is_sure));
                    }
                    _ => found.push((operands[0], Lengths::ANY)),
                }
                operands = &operands[1..];
            }
            note_uses(&mut new_lists, operands.iter().copied(), (index, position));
        }
        note_uses(&mut new_lists, block.exit.uses(), (index, block.body.len()));
    }
    let comes_before = |ours: Position, theirs: &Position| ours < *theirs && dominators.dominates(ours.0, theirs.0);
    found.extend(new_lists.into_iter().map(|(list, (_, History { additions, other_uses }))| {
        let sure =
            additions.iter().filter(|(at, _, is_sure)| *is_sure && other_uses.iter().all(|it| comes_before(*at, it)));
        (list, Lengths { least: sure.map(|it| it.1).sum(), most: Some(additions.iter().map(|it| it.1).sum()) })
    }));
    found
}

fn note_uses(new_lists: &mut BTreeMap<Value, (usize, History)>, values: impl Iterator<Item = Value>, at: Position) {
    values.for_each(|value| new_lists.get_mut(&value).into_iter().for_each(|(_, history)| history.other_uses.push(at)));
}
