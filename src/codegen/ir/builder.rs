//! Builds a function from its first block to its last. As it goes, it [simplifies](super::simplify) each instruction,
//! reuses an equal one that dominates it (global value numbering), and leaves out whatever cannot be reached.
//!
//! Most passes are written as a copy of a function through a builder, with some instructions replaced on the way.

use rustc_hash::FxHashMap;

use super::{Binary, Block, Cause, Dominators, Edge, Exit, Expr, Function, Instruction, Loops, Op, Operand, Operands};
use super::{Value, Variable};
use crate::vm::profile::Likelihood;

/// A block that may not have begun yet.
#[derive(Clone, Copy)]
pub struct Label(usize);

#[derive(Default)]
struct Target {
    block: usize,
    /// The edges that lead here: each a block, and the position of the edge in its exit.
    incoming: Vec<(usize, usize)>,
}

pub struct Builder {
    /// Until it is finished, the target of each edge is a label.
    pub function: Function,
    targets: Vec<Target>,
    dominators: Dominators,
    /// Each idempotent instruction's latest value, and the block of that value.
    known: FxHashMap<Instruction, (Value, usize)>,
    /// Whether the last block is still being added to. If not, the next instruction cannot be reached.
    is_open: bool,
}

impl Builder {
    /// Returns the function's parameters too.
    pub fn new(name: &str, parameters: usize) -> (Self, Vec<Value>) {
        let mut function = Function { name: name.to_owned(), ..Function::default() };
        let parameters = Vec::from_iter((0..parameters).map(|_| function.define(Op::Parameter, &[])));
        function.blocks.push(Block { parameters: parameters.clone(), ..Block::default() });
        let (targets, dominators, known) = (Vec::new(), Dominators::of_an_entry(), FxHashMap::default());
        (Self { function, targets, dominators, known, is_open: true }, parameters)
    }

    /// If control reaches the function's end, it returns 0.
    pub fn finish(&mut self) -> Function {
        self.return_value(0);
        let mut function = std::mem::take(&mut self.function);
        for edge in function.blocks.iter_mut().flat_map(|block| block.exit.edges_mut()) {
            edge.to = self.targets[edge.to].block;
        }
        function
    }

    fn current(&self) -> usize {
        self.function.blocks.len() - 1
    }

    pub fn apply(&mut self, op: Op, operands: &[Value]) -> Value {
        if !self.is_open && !op.is_constant() {
            return self.bind(0);
        }
        if let Some(simpler) = self.function.simplified(op, operands) {
            return self.bind(simpler);
        }
        if let Op::Guard(cause) = op
            && self.function.constant(operands[0]) == Some(0)
        {
            self.end(Exit::BailOut(cause));
            return operands[0];
        }
        let (instruction, block) = (Instruction { op, operands: operands.into() }, self.current());
        let known = op.is_idempotent().then(|| self.known.get(&instruction)).flatten();
        if let Some(&(value, _)) = known.filter(|(_, its)| op.is_constant() || self.dominators.dominates(*its, block)) {
            return value;
        }
        let value = self.function.define(op, operands);
        self.function.blocks[block].body.extend((!op.is_constant()).then_some(value));
        if op.is_idempotent() {
            self.known.insert(instruction, (value, block));
        }
        value
    }

    /// Ends the current block.
    pub fn end(&mut self, exit: Exit) {
        if std::mem::take(&mut self.is_open) {
            let block = self.current();
            exit.edges().iter().enumerate().for_each(|(at, edge)| self.targets[edge.to].incoming.push((block, at)));
            self.function.blocks[block].exit = exit;
        }
    }

    fn end_with_a_branch(&mut self, test: Value, [yes, no]: [Edge; 2], likelihood: Likelihood) {
        let Instruction { op, operands } = &self.function[test];
        let is_with_zero = || self.function.constant(operands[1]) == Some(0);
        if let Op::Constant(truth) = op {
            self.end(Exit::Jump(if *truth != 0 { yes } else { no }))
        } else if *op == Op::Binary(Binary::Unequal) && is_with_zero() {
            self.end_with_a_branch(operands[0], [yes, no], likelihood)
        } else if *op == Op::Binary(Binary::Equal) && is_with_zero() {
            self.end_with_a_branch(operands[0], [no, yes], likelihood.negated())
        } else {
            self.end(Exit::Branch { test, edges: [yes, no], likelihood })
        }
    }

    /// Begins a block, which the current one falls through to. Returns its parameters. Unless it is a loop's header,
    /// all the edges to it are known, so it needs no parameter for an argument that they agree on.
    pub fn begin(&mut self, label: Label, is_a_header: bool) -> Vec<Value> {
        self.jump(label);
        let incoming = std::mem::take(&mut self.targets[label.0].incoming);
        let Some(&(first, at)) = incoming.first() else { return Vec::new() };
        let (blocks, last) = (&mut self.function.blocks, self.dominators.last());
        let mut values = blocks[first].exit.edges()[at].arguments.clone();
        self.is_open = true;
        if !is_a_header && incoming.len() == 1 && first == last && matches!(blocks[first].exit, Exit::Jump(_)) {
            return values;
        }
        let varies = |(position, value): (usize, &Value)| {
            is_a_header
                || incoming.iter().any(|&(from, at)| blocks[from].exit.edges()[at].arguments[position] != *value)
        };
        let varies = Vec::from_iter(values.iter().enumerate().map(varies));
        for &(from, at) in &incoming {
            let mut varies = varies.iter();
            blocks[from].exit.edges_mut()[at].arguments.retain(|_| varies.next() == Some(&true));
        }
        let mut block = Block::default();
        for (value, _) in values.iter_mut().zip(varies).filter(|(_, varies)| *varies) {
            *value = self.function.define(Op::Parameter, &[]);
            block.parameters.push(*value);
        }
        self.function.blocks.push(block);
        self.dominators.add(incoming.iter().map(|(from, _)| *from));
        self.targets[label.0].block = self.current();
        values
    }

    /// Makes the next instruction the first of a block.
    pub fn split(&mut self) {
        self.begin_loop();
    }

    pub fn is_reachable(&self) -> bool {
        self.is_open
    }

    pub fn consume_fuel(&mut self, fuel: i64) {
        let block = self.current();
        self.function.blocks[block].fuel += if self.is_open { fuel } else { 0 };
    }
}

impl Label {
    pub fn with(self, arguments: Vec<Value>) -> Edge {
        Edge { to: self.0, arguments }
    }
}

/// Statements and structured control flow, for anything that holds a [`Builder`].
pub trait Emit: Sized {
    fn builder(&mut self) -> &mut Builder;

    /// Evaluates an expression, from left to right.
    fn bind(&mut self, expr: impl Operand) -> Value {
        match expr.into() {
            Expr::Value(value) => value,
            Expr::Apply(op, operands) => {
                let operands: Operands = operands.into_iter().map(|it| self.bind(it)).collect();
                self.builder().apply(op, &operands)
            }
        }
    }

    /// Evaluates an expression for its effect.
    fn run(&mut self, expr: Expr) {
        self.bind(expr);
    }

    fn constant(&mut self, value: Value) -> Option<i64> {
        self.builder().function.constant(value)
    }

    /// A variable that holds 0 until it is set.
    fn new_variable(&mut self) -> Variable {
        let variables = &mut self.builder().function.variables;
        *variables += 1;
        Variable(*variables - 1)
    }

    fn variable(&mut self, initial: impl Operand) -> Variable {
        let variable = self.new_variable();
        self.set(variable, initial);
        variable
    }

    fn set(&mut self, variable: Variable, value: impl Operand) {
        self.run(Op::Set(variable).of([value.into()]));
    }

    /// Bails out unless the test holds.
    fn require(&mut self, test: impl Operand) {
        self.run(Op::Guard(Cause::Other).of([test.into()]));
    }

    fn label(&mut self) -> Label {
        let targets = &mut self.builder().targets;
        targets.push(Target::default());
        Label(targets.len() - 1)
    }

    fn place(&mut self, label: Label) {
        self.builder().begin(label, false);
    }

    /// Begins a loop, and returns the label of its header.
    fn begin_loop(&mut self) -> Label {
        let header = self.label();
        self.builder().begin(header, true);
        header
    }

    fn jump(&mut self, to: Label) {
        self.builder().end(Exit::Jump(to.with(Vec::new())));
    }

    fn jump_if(&mut self, test: impl Operand, to: Label, likelihood: impl Into<Likelihood>) {
        let (test, next) = (self.bind(test), self.label());
        self.builder().end_with_a_branch(test, [to, next].map(|it| it.with(Vec::new())), likelihood.into());
        self.place(next);
    }

    fn return_value(&mut self, value: impl Operand) {
        let value = self.bind(value);
        self.builder().end(Exit::Return(value));
    }

    /// An `if` with no `else`, whose test holds with this probability.
    fn when(&mut self, test: impl Operand, chance: f32, body: impl FnOnce(&mut Self)) {
        let past = self.label();
        self.jump_if(test.equals(0), past, 1.0 - chance);
        if self.builder().is_open {
            body(self);
        }
        self.place(past);
    }

    fn repeat_while(&mut self, test: Expr, body: impl FnOnce(&mut Self)) {
        self.when(&test, 0.5, |this| {
            let again = this.begin_loop();
            body(this);
            this.jump_if(&test, again, 0.5);
        });
    }

    /// A loop over `0..count`, which is unrolled if the count is a small constant.
    fn times(&mut self, count: impl Operand, mut body: impl FnMut(&mut Self, Value)) {
        const MOST_UNROLLED: i64 = 8;
        let count = self.bind(count);
        if let Some(count @ ..=MOST_UNROLLED) = self.constant(count) {
            return (0..count).for_each(|index| {
                let index = self.bind(index);
                body(self, index);
            });
        }
        let counter = self.variable(0);
        self.repeat_while(counter.below(count), |this| {
            let index = this.bind(counter);
            body(this, index);
            this.set(counter, index + 1);
        });
    }

    /// Copies a function's body here. `each` is given every instruction and constant, with its operands already copied,
    /// and emits what takes its place. If there is a `continuation`, a return jumps to it with the result.
    fn copy(
        &mut self,
        source: &Function,
        (arguments, continuation): (&[Value], Option<Label>),
        mut each: impl FnMut(&mut Self, Value, Op, &[Value]) -> Value,
    ) {
        let (loops, mut copies) = (Loops::of(source), source.table(None));
        let labels = Vec::from_iter(source.blocks.iter().map(|_| self.label()));
        for (index, block) in source.blocks.iter().enumerate() {
            let values = match index {
                0 => arguments.to_vec(),
                _ => self.builder().begin(labels[index], loops.end_of(index).is_some()),
            };
            block.parameters.iter().zip(values).for_each(|(&old, new)| copies[old] = Some(new));
            self.builder().consume_fuel(block.fuel);
            for &value in &block.body {
                if !self.builder().is_open {
                    break;
                }
                let mut copy_of = |old: Value| *copies[old].get_or_insert_with(|| each(self, old, source[old].op, &[]));
                let operands: Operands = source[value].operands.iter().map(|&it| copy_of(it)).collect();
                copies[value] = Some(each(self, value, source[value].op, &operands));
            }
            if !self.builder().is_open {
                continue;
            }
            let mut exit = block.exit.clone();
            exit.replace_uses(|old| *copies[old].get_or_insert_with(|| each(self, old, source[old].op, &[])));
            exit.edges_mut().iter_mut().for_each(|edge| edge.to = labels[edge.to].0);
            match (exit, continuation) {
                (Exit::Return(value), Some(to)) => self.builder().end(Exit::Jump(to.with(vec![value]))),
                (Exit::Branch { test, edges, likelihood }, _) => {
                    self.builder().end_with_a_branch(test, edges, likelihood)
                }
                (exit, _) => self.builder().end(exit),
            }
        }
    }
}

impl Emit for Builder {
    fn builder(&mut self) -> &mut Builder {
        self
    }
}

impl Function {
    /// A simplified copy, in which `each` has replaced the instructions as [`Emit::copy`] describes.
    pub fn rewritten(&self, each: impl FnMut(&mut Builder, Value, Op, &[Value]) -> Value) -> Self {
        let (mut builder, parameters) = Builder::new(&self.name, self.blocks[0].parameters.len());
        builder.function.variables = self.variables;
        builder.copy(self, (&parameters, None), each);
        builder.finish()
    }
}
