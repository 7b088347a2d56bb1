//! Range analysis: abstract interpretation over intervals, for the whole module at once, with widening at thresholds.
//! It shows which checks cannot fail, and how wide the items of each class of lists are.

use std::collections::BTreeSet;

use super::capacity_analysis::Lengths;
use super::flow_graph::Node;
use super::range::{Range, SMALL};
use super::type_inference::{Types, cells};
use crate::codegen::ir::{Class, FunctionId, ListOp, Module, Op, Slot, Type, Value};
use crate::codegen::list_layout::ListLayout;
use crate::codegen::{Parameters, Unit};
use crate::language::limits::ITEMS;
use crate::vm::bytecode::row;

/// A range is widened once it has changed this often.
const CHANGES_BEFORE_WIDENING: u8 = 6;

pub struct Ranges<'a> {
    types: &'a Types,
    /// One for each node of the flow graph, and then one for the items of each class.
    ranges: Vec<Range>,
}

impl Ranges<'_> {
    /// An empty range is of code that never runs, about which it is safest to assume nothing.
    pub fn of(&self, function: FunctionId, value: Value) -> Range {
        Some(self.ranges[self.types.graph.index(function, value)]).filter(|it| !it.is_empty()).unwrap_or(Range::ANY)
    }

    /// The range of each value that is drawn from a table of outcomes, by its tabulation and its place in a row.
    pub fn of_outputs(&self) -> impl Iterator<Item = ((u32, usize), Range)> {
        self.types.graph.nodes.iter().zip(&self.ranges).filter_map(|(node, range)| {
            let Node::Slot(Slot::Output(tabulation, index)) = *node else { return None };
            Some(((tabulation, index as usize), *range))
        })
    }

    /// It is empty if the lists never have an item.
    pub fn of_items(&self, class: Class) -> Range {
        self.ranges[self.items(class)]
    }

    fn items(&self, class: Class) -> usize {
        self.types.graph.nodes.len() + class.0 as usize
    }
}

struct Analysis<'a, 't> {
    module: &'a Module,
    lengths: &'a [Lengths],
    layouts: &'a [ListLayout],
    unit: Unit<'a>,
    found: Ranges<'t>,
    /// For each node, those that it flows into, and those that are computed from it.
    successors: Vec<Vec<usize>>,
    users: Vec<Vec<usize>>,
}

/// The lengths and the layouts are by class. There are no layouts until they have been chosen.
pub fn analyse<'t>(
    module: &Module,
    types: &'t Types,
    (lengths, layouts): (&[Lengths], &[ListLayout]),
    unit: Unit<'_>,
) -> Ranges<'t> {
    let count = types.graph.nodes.len() + types.classes.len();
    let (found, edges) = (Ranges { types, ranges: vec![Range::EMPTY; count] }, vec![Vec::new(); count]);
    let mut analysis = Analysis { module, lengths, layouts, unit, found, successors: edges.clone(), users: edges };
    types.graph.flows.iter().for_each(|&(from, to)| analysis.successors[from].push(to));
    (0..types.graph.nodes.len()).for_each(|node| analysis.connect(node));
    for (class, lists) in (0..).map(Class).zip(&types.classes) {
        let items = lists.objects.iter().flat_map(|it| &unit.code.objects[*it as usize].items);
        let (at, range) =
            (analysis.found.items(class), |&item: &i64| range_of_a_constant(item, lists.item != Type::Number));
        analysis.found.ranges[at] = items.map(range).fold(Range::EMPTY, Range::union);
    }
    analysis.solve();
    analysis.found
}

fn range_of_a_constant(value: i64, is_a_reference: bool) -> Range {
    if is_a_reference && value != 0 { Range::new(1, SMALL) } else { Range::of(value) }
}

impl Analysis<'_, '_> {
    /// Records what this node is computed from, and the flows that it makes through lists.
    fn connect(&mut self, node: usize) {
        use ListOp::*;
        let types = self.found.types;
        let Node::Value(id, value) = types.graph.nodes[node] else { return };
        let instruction = &self.module.functions[&id][value];
        let operand = |at: usize| types.graph.index(id, instruction.operands[at]);
        (0..instruction.operands.len()).for_each(|at| self.users[operand(at)].push(node));
        let Op::List(operation, _) = instruction.op else { return };
        let items = |at: usize| types.class_of(id, *instruction.operands.get(at)?).map(|class| self.found.items(class));
        let flow = match operation {
            Item => return items(0).into_iter().for_each(|items| self.users[items].push(node)),
            Add => Some(operand(1)).zip(items(0)),
            SetItem | Insert => Some(operand(2)).zip(items(0)),
            Extend => items(1).zip(items(0)),
            Copy => Some((operand(0), node)),
            New(_) | IsConstant | Length | Count(_) | IndexOf | Same | RemoveAt | Truncate | Sort | Reverse
            | FindTable(_) | RowSize | SetFaces => None,
        };
        flow.into_iter().for_each(|(from, to)| self.successors[from].push(to));
    }

    /// Iterates to a fixed point, with a worklist. Every cycle goes through a flow, so that is where it widens.
    fn solve(&mut self) {
        let count = self.found.ranges.len();
        let (mut waiting, mut changes) = (BTreeSet::new(), vec![0u8; count]);
        let starts = Vec::from_iter((0..count).map(|node| self.computed(node).union(self.found.ranges[node])));
        for (node, start) in starts.into_iter().enumerate().filter(|(_, start)| !start.is_empty()) {
            for &next in self.successors[node].iter().chain([&node]) {
                self.found.ranges[next] = self.found.ranges[next].union(start);
                waiting.insert(next);
            }
        }
        // Going round the nodes in order lets each take in many changes at once.
        let mut from = 0;
        while let Some(&node) = waiting.range(from..).next().or(waiting.first()) {
            (_, from) = (waiting.remove(&node), node + 1);
            for &next in &self.successors[node] {
                let (old, mut new) = (self.found.ranges[next], self.found.ranges[next].union(self.found.ranges[node]));
                if new != old {
                    changes[next] = changes[next].saturating_add(1);
                    if changes[next] > CHANGES_BEFORE_WIDENING {
                        new = new.widened(old);
                    }
                    self.found.ranges[next] = new;
                    waiting.insert(next);
                }
            }
            for &user in &self.users[node] {
                let new = self.computed(user).union(self.found.ranges[user]);
                waiting.extend((new != std::mem::replace(&mut self.found.ranges[user], new)).then_some(user));
            }
        }
    }

    /// The range that a node has apart from what flows into it.
    fn computed(&self, node: usize) -> Range {
        let (code, is_folded) = (self.unit.code, self.unit.parameters == Parameters::Folded);
        match self.found.types.graph.nodes.get_index(node) {
            Some(&Node::Value(id, value)) => self.of_an_instruction(id, value),
            Some(Node::Slot(Slot::Parameter(index))) => Range::of_a_loaded(code.parameters[*index as usize].1),
            Some(&Node::Slot(Slot::Cell(cell))) => {
                let is_a_list = cell.of != Slot::ANY_TABLE && code.holds_lists(cell);
                let range = |it| {
                    if is_folded || is_a_list { range_of_a_constant(it, is_a_list) } else { Range::of_a_loaded(it) }
                };
                // These cells are read even from `none`.
                let of_none = (usize::from(cell.offset) == row::NUMBER || cell.of == Slot::ANY_TABLE).then_some(0);
                cells(code, cell).chain(of_none).map(range).fold(Range::EMPTY, Range::union)
            }
            Some(Node::Slot(_) | Node::Result(_) | Node::Object(_)) | None => Range::EMPTY,
        }
    }

    fn of_an_instruction(&self, id: FunctionId, value: Value) -> Range {
        let (types, function) = (self.found.types, &self.module.functions[&id]);
        let (op, operands) = (function[value].op, &function[value].operands);
        let operand = |at: usize| self.found.ranges[types.graph.index(id, operands[at])];
        let is_unreached = || (0..operands.len()).any(|at| operand(at).is_empty());
        match op {
            Op::Constant(number) => Range::of(number),
            Op::Object(_) | Op::Allocate(..) | Op::List(ListOp::New(_), _) => Range::new(1, SMALL),
            Op::Parameter if id == self.module.entry => Range::ANY,
            Op::Parameter | Op::Call(..) | Op::List(ListOp::Copy, _) => Range::EMPTY,
            Op::List(ListOp::Item, _) => types.class_of(id, operands[0]).map_or(Range::ANY, |class| {
                let held = self.layouts.get(class.0 as usize).map_or(Range::ANY, |it| Range::of_a_layout(*it));
                Some(self.found.of_items(class).intersection(held)).filter(|it| !it.is_empty()).unwrap_or(Range::EMPTY)
            }),
            Op::Load(access) if access.slot.is_traced() => Range::EMPTY,
            Op::Select => operand(1).union(operand(2)),
            Op::Binary(_) | Op::Checked(_) | Op::Successor | Op::MultiplyDivide if is_unreached() => Range::EMPTY,
            Op::Binary(operation) => operand(0).binary(operation, operand(1)),
            Op::Checked(operator) => operand(0).arithmetic(operator, operand(1)).0,
            Op::Successor => Range { lowest: operand(0).lowest, highest: operand(1).highest.max(operand(0).lowest) },
            Op::MultiplyDivide => {
                let most = operand(0).magnitude() * operand(1).magnitude() / operand(2).lowest.max(1) + 1;
                Range::new(-most, most)
            }
            Op::List(ListOp::IsConstant | ListOp::Same, _) => Range::new(0, 1),
            Op::List(operation @ (ListOp::Length | ListOp::Count(_) | ListOp::IndexOf), _) => {
                let Some(class) = types.class_of(id, operands[0]) else { return Range::ANY };
                let Lengths { least, most } = self.lengths[class.0 as usize];
                let most = most.unwrap_or(ITEMS);
                Range::new(if operation == ListOp::Length { least.min(most) as i128 } else { 0 }, most as i128)
            }
            Op::Get(_) | Op::Set(_) | Op::Unary(_) | Op::Estimate | Op::Guard(_) | Op::Pause | Op::List(..) => {
                Range::ANY
            }
            Op::Load(_) | Op::Store(_) | Op::Compare(..) | Op::Copy(_) | Op::Clear(_) | Op::SlowPath(_) => Range::ANY,
        }
    }
}
