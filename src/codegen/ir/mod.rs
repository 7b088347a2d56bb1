//! The compiler's intermediate representation: functions in static single assignment (SSA) form, with block parameters
//! in place of phi nodes.
//!
//! A function's blocks are kept in an order in which every edge goes forward, except those that go back to a loop's
//! header, and in which each loop is a contiguous range that is entered only at its header. So one sweep sees each
//! definition before its uses, and the order maps directly onto WebAssembly's structured control flow.
//!
//! Every value is 64 bits wide. Its [`Type`] says whether it is a number, or refers to a record or to a list of some
//! class.

mod access;
mod arithmetic;
mod builder;
mod cfg;
mod effects;
mod expr;
mod op;
mod print;
mod simplify;
#[cfg(test)]
mod verify;

use std::collections::BTreeMap;
use std::ops::{Index, IndexMut};

pub use access::{Access, Slot, Width};
pub use arithmetic::{Binary, Unary};
pub use builder::{Builder, Emit, Label};
pub use cfg::{Dominators, Loops};
pub use effects::Effects;
pub use expr::{Expr, Operand, max, min};
pub use op::{Cause, Class, ListOp, Op, Site, Type, Variable};
use smallvec::SmallVec;

use crate::vm::profile::Likelihood;

/// An index into [`Function::values`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Value(pub u32);

pub type Operands = SmallVec<[Value; 4]>;

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Instruction {
    pub op: Op,
    pub operands: Operands,
}

#[derive(Clone)]
pub struct Edge {
    /// An index into [`Function::blocks`].
    pub to: usize,
    /// One for each parameter of that block.
    pub arguments: Vec<Value>,
}

/// How a block ends.
#[derive(Clone)]
pub enum Exit {
    Jump(Edge),
    /// Takes the first edge if `test` is not 0. `likelihood` is of that edge.
    Branch {
        test: Value,
        edges: [Edge; 2],
        likelihood: Likelihood,
    },
    Return(Value),
    /// Leaves every function of the trial.
    EndTrial,
    /// Hands the trial to the interpreter.
    BailOut(Cause),
}

impl Default for Exit {
    fn default() -> Self {
        Self::BailOut(Cause::Other)
    }
}

#[derive(Clone, Default)]
pub struct Block {
    /// Those of a function's first block are the function's.
    pub parameters: Vec<Value>,
    pub body: Vec<Value>,
    pub exit: Exit,
    /// What running it counts towards the limits on a trial: see [`fuel`](super::passes::fuel).
    pub fuel: i64,
}

#[derive(Clone, Default)]
pub struct Function {
    pub name: String,
    pub blocks: Vec<Block>,
    /// What defines each value. Constants belong to no block, and may be used anywhere.
    pub values: Vec<Instruction>,
    /// The number of mutable variables. It is 0 in SSA form.
    pub variables: u32,
}

pub type FunctionId = u32;

#[derive(Default)]
pub struct Module {
    /// Each comes after those that it calls, except for the helpers that expansion adds.
    pub functions: BTreeMap<FunctionId, Function>,
    /// The function that the host calls, the one that plays a trial, and the one that observes it if it can pause.
    pub entry: FunctionId,
    pub trial: FunctionId,
    pub observer: Option<FunctionId>,
}

impl Module {
    pub fn next_id(&self) -> FunctionId {
        self.functions.last_key_value().map_or(0, |(id, _)| id + 1)
    }

    pub fn add(&mut self, function: Function) -> FunctionId {
        let id = self.next_id();
        self.functions.insert(id, function);
        id
    }
}

impl Exit {
    pub fn edges(&self) -> &[Edge] {
        match self {
            Self::Jump(edge) => std::slice::from_ref(edge),
            Self::Branch { edges, .. } => edges,
            Self::Return(_) | Self::EndTrial | Self::BailOut(_) => &[],
        }
    }

    pub fn edges_mut(&mut self) -> &mut [Edge] {
        match self {
            Self::Jump(edge) => std::slice::from_mut(edge),
            Self::Branch { edges, .. } => edges,
            Self::Return(_) | Self::EndTrial | Self::BailOut(_) => &mut [],
        }
    }

    /// The value that it tests or returns.
    pub fn operand(&self) -> Option<Value> {
        if let Self::Branch { test: value, .. } | Self::Return(value) = self { Some(*value) } else { None }
    }

    /// Its operand, and the arguments of its edges.
    pub fn uses(&self) -> impl Iterator<Item = Value> {
        self.operand().into_iter().chain(self.edges().iter().flat_map(|edge| edge.arguments.iter().copied()))
    }

    pub fn replace_uses(&mut self, mut replacement: impl FnMut(Value) -> Value) {
        if let Self::Branch { test: value, .. } | Self::Return(value) = self {
            *value = replacement(*value);
        }
        self.edges_mut().iter_mut().flat_map(|edge| &mut edge.arguments).for_each(|it| *it = replacement(*it));
    }
}

impl Function {
    /// Makes a value, which the caller must put in a block unless it is a constant.
    pub fn define(&mut self, op: Op, operands: &[Value]) -> Value {
        self.values.push(Instruction { op, operands: operands.into() });
        Value(self.values.len() as u32 - 1)
    }

    pub fn constant(&self, value: Value) -> Option<i64> {
        if let Op::Constant(number) = self[value].op { Some(number) } else { None }
    }

    /// The instructions of all the blocks, in order.
    pub fn instructions(&self) -> impl Iterator<Item = (Value, &Instruction)> {
        self.blocks.iter().flat_map(|block| &block.body).map(|&value| (value, &self[value]))
    }

    pub fn callees(&self) -> impl Iterator<Item = FunctionId> {
        self.instructions().filter_map(|(_, it)| if let Op::Call(callee, _) = it.op { Some(callee) } else { None })
    }

    /// The number of instructions and blocks.
    pub fn size(&self) -> usize {
        self.blocks.iter().map(|block| 1 + block.body.len()).sum()
    }

    /// A table with an entry for each value.
    pub fn table<T: Clone>(&self, initial: T) -> ByValue<T> {
        ByValue(vec![initial; self.values.len()])
    }

    /// How many times each value is used.
    pub fn use_counts(&self) -> ByValue<u32> {
        let (mut counts, exits) = (self.table(0), self.blocks.iter().flat_map(|block| block.exit.uses()));
        self.instructions().flat_map(|(_, it)| it.operands.iter().copied()).chain(exits).for_each(|it| counts[it] += 1);
        counts
    }

    /// Deletes each instruction that has a replacement, and points its uses there. A replacement may be replaced in
    /// turn.
    pub fn substitute(&mut self, replacements: &ByValue<Option<Value>>) {
        let replacement = |value: Value| replacements.0.get(value.0 as usize).copied().flatten();
        let last = |value| std::iter::successors(Some(value), |&it| replacement(it)).last().unwrap_or(value);
        for block in &mut self.blocks {
            block.body.retain(|&value| replacement(value).is_none());
            for value in &block.body {
                self.values[value.0 as usize].operands.iter_mut().for_each(|it| *it = last(*it));
            }
            block.exit.replace_uses(last);
        }
    }
}

#[derive(Clone)]
pub struct ByValue<T>(Vec<T>);

impl<T> Index<Value> for ByValue<T> {
    type Output = T;

    fn index(&self, value: Value) -> &T {
        &self.0[value.0 as usize]
    }
}

impl<T> IndexMut<Value> for ByValue<T> {
    fn index_mut(&mut self, value: Value) -> &mut T {
        &mut self.0[value.0 as usize]
    }
}

impl Index<Value> for Function {
    type Output = Instruction;

    fn index(&self, value: Value) -> &Instruction {
        &self.values[value.0 as usize]
    }
}

impl IndexMut<Value> for Function {
    fn index_mut(&mut self, value: Value) -> &mut Instruction {
        &mut self.values[value.0 as usize]
    }
}
