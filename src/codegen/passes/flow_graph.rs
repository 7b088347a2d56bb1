//! The graph of where values flow in a whole module: along edges, into and out of calls, and through memory. It ignores
//! the order of events. [Type inference](super::type_inference) and [range analysis](super::range_analysis) both work
//! on it.

use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;

use crate::codegen::ir::{Exit, FunctionId, Module, Op, Slot, Value};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Node {
    Value(FunctionId, Value),
    Result(FunctionId),
    Slot(Slot),
    /// The constant list with this index.
    Object(i64),
}

#[derive(Clone, Default)]
pub struct FlowGraph {
    /// It has every value that is used or defined.
    pub nodes: IndexSet<Node, FxBuildHasher>,
    /// The indices of a source and a destination.
    pub flows: Vec<(usize, usize)>,
}

impl FlowGraph {
    pub fn of(module: &Module) -> Self {
        let mut graph = Self::default();
        for (&id, function) in &module.functions {
            let own = |value: Value| Node::Value(id, value);
            for (value, instruction) in function.instructions() {
                instruction.operands.iter().chain([&value]).for_each(|it| _ = graph.add(own(*it)));
                let traced = instruction.op.access().map(|it| it.slot).filter(|it| it.is_traced()).map(Node::Slot);
                if let (Op::Load(_), Some(slot)) = (instruction.op, traced) {
                    graph.flow(slot, own(value));
                } else if let (Op::Store(_), Some(slot)) = (instruction.op, traced) {
                    graph.flow(own(instruction.operands[2]), slot);
                } else if let Op::Call(callee, _) = instruction.op {
                    let pairs = instruction.operands.iter().zip(&module.functions[&callee].blocks[0].parameters);
                    pairs.for_each(|(&argument, &parameter)| graph.flow(own(argument), Node::Value(callee, parameter)));
                    graph.flow(Node::Result(callee), own(value));
                }
            }
            for block in &function.blocks {
                block.exit.uses().chain(block.parameters.iter().copied()).for_each(|it| _ = graph.add(own(it)));
                for edge in block.exit.edges() {
                    let pairs = edge.arguments.iter().zip(&function.blocks[edge.to].parameters);
                    pairs.for_each(|(&argument, &parameter)| graph.flow(own(argument), own(parameter)));
                }
                if let Exit::Return(value) = block.exit {
                    graph.flow(own(value), Node::Result(id));
                }
            }
        }
        graph
    }

    pub fn add(&mut self, node: Node) -> usize {
        self.nodes.insert_full(node).0
    }

    fn flow(&mut self, from: Node, to: Node) {
        let flow = (self.add(from), self.add(to));
        self.flows.push(flow);
    }

    pub fn index(&self, function: FunctionId, value: Value) -> usize {
        self.nodes.get_index_of(&Node::Value(function, value)).expect("the graph has every value")
    }
}
