//! Writes the optimised functions as a WebAssembly module. Each of them takes `i64` arguments and returns one `i64`.
//!
//! An edge that goes back becomes a branch to a `loop`, and one that goes forward a branch out of a `block` that ends
//! at its target. A trial pauses by unwinding its stack, as Emscripten's Asyncify does: each function stores the block
//! that it stands at, and returns. To resume, they are called again, and each jumps to that block.

mod instructions;
mod locals;

use std::collections::BTreeMap;

use wasm_encoder::{
    BlockType, CodeSection, ExportKind, ExportSection, FunctionSection, InstructionSink, MemorySection, MemoryType,
    TypeSection, ValType,
};

use super::Image;
use super::ir::{Edge, Effects, Exit, Function, FunctionId, Loops, Module};
use super::memory::WORD;
use super::passes::live_ranges::may_pause;
use crate::host::{ENTRY, MEMORY};
use locals::{Home, Locals};

/// `None` if the memory would be too large.
pub fn write(module: &Module, image: &mut Image, has_wide_arithmetic: bool) -> Option<Vec<u8>> {
    let (effects, ids) = (Effects::of_all(module), Vec::from_iter(module.functions.keys().copied()));
    let (mut types, mut functions, mut bodies) = (TypeSection::new(), FunctionSection::new(), CodeSection::new());
    let mut resume_points = (image.map.resume_points..).step_by(WORD as usize);
    for (&id, function) in &module.functions {
        let can_pause = effects[&id].may_pause && id != module.entry;
        let split = can_pause.then(|| split_at_pauses(function, &effects));
        let function = split.as_ref().unwrap_or(function);
        let locals = Locals::of(function, &effects, can_pause.then_some(&mut image.map));
        let resume_point = can_pause.then(|| resume_points.next()).flatten();
        let (loops, code, labels, is_the_entry) = (Loops::of(function), Vec::new(), Vec::new(), id == module.entry);
        let mut writer = Writer {
            function,
            effects: &effects,
            ids: &ids,
            loops,
            locals,
            resume_point,
            is_the_entry,
            has_wide_arithmetic,
            code,
            labels,
        };
        functions.function(types.len());
        types.ty().function(vec![ValType::I64; function.blocks[0].parameters.len()], [ValType::I64]);
        bodies.function(&writer.body());
    }

    let (mut memories, mut exports, pages) = (MemorySection::new(), ExportSection::new(), image.pages()?);
    memories.memory(MemoryType {
        minimum: pages,
        maximum: Some(pages),
        memory64: false,
        shared: false,
        page_size_log2: None,
    });
    exports.export(MEMORY, ExportKind::Memory, 0).export(ENTRY, ExportKind::Func, functions.len());
    functions.function(types.len());
    types.ty().function([ValType::I32], []);
    bodies.function(&exported_call_of(ids.partition_point(|id| *id < module.entry) as u32));
    let mut wasm = wasm_encoder::Module::new();
    wasm.section(&types).section(&functions).section(&memories).section(&exports).section(&bodies);
    Some(wasm.finish())
}

/// The body of [`ENTRY`], which only widens its argument.
fn exported_call_of(entry: u32) -> wasm_encoder::Function {
    let mut body = wasm_encoder::Function::new([]);
    body.instructions().local_get(0).i64_extend_i32_s().call(entry).drop().end();
    body
}

/// Makes each instruction that may pause the first of its block, so that play can resume there.
fn split_at_pauses(function: &Function, effects: &BTreeMap<FunctionId, Effects>) -> Function {
    function.rewritten(|builder, _, op, operands| {
        may_pause(op, effects).then(|| builder.split());
        builder.apply(op, operands)
    })
}

/// What a branch to an open `block`, `loop` or `if` does.
#[derive(Clone, Copy, PartialEq)]
enum Label {
    Before(usize),
    BackTo(usize),
    Other,
}

struct Writer<'a> {
    function: &'a Function,
    effects: &'a BTreeMap<FunctionId, Effects>,
    /// The functions, in the order of their indices.
    ids: &'a [FunctionId],
    loops: Loops,
    locals: Locals,
    /// For a function that can pause, the address of the word that holds the block which it stands at, or 0.
    resume_point: Option<i64>,
    is_the_entry: bool,
    has_wide_arithmetic: bool,
    code: Vec<u8>,
    labels: Vec<Label>,
}

impl Writer<'_> {
    fn sink(&mut self) -> InstructionSink<'_> {
        InstructionSink::new(&mut self.code)
    }

    fn body(&mut self) -> wasm_encoder::Function {
        let (parameters, resuming) = (&self.function.blocks[0].parameters, self.locals.resuming);
        if let Some(point) = self.resume_point {
            self.read(Home::Memory(point));
            self.sink().local_set(resuming);
            self.assign(Home::Memory(point), |this| _ = this.sink().i64_const(0));
            self.sink().local_get(resuming).i64_eqz();
        } else {
            self.sink().i32_const(1);
        }
        self.when(|this| {
            (0..)
                .zip(parameters)
                .for_each(|(local, &it)| this.assign(this.locals.home(it), |this| this.read(Home::Local(local))))
        });
        let mut is_a_target = vec![false; self.function.blocks.len()];
        for (from, block) in self.function.blocks.iter().enumerate() {
            let edges = block.exit.edges();
            let is_twice = edges.len() == 2 && edges[0].to == edges[1].to;
            edges.iter().filter(|it| it.to > from + usize::from(!is_twice)).for_each(|it| is_a_target[it.to] = true);
        }
        self.blocks(0..is_a_target.len(), &is_a_target);

        let mut body = wasm_encoder::Function::new([(self.locals.count - parameters.len() as u32, ValType::I64)]);
        body.raw(std::mem::take(&mut self.code)).instructions().unreachable().end();
        body
    }

    /// Writes a range of blocks, and recurses into each loop. All the `block`s open at the start of the range, so they
    /// nest.
    fn blocks(&mut self, range: std::ops::Range<usize>, is_a_target: &[bool]) {
        let end_of = |block: usize| self.loops.end_of(block).filter(|_| block != range.start);
        let past = |block: usize| end_of(block).unwrap_or(block + 1);
        let starts = std::iter::successors(Some(range.start), |&it| Some(past(it)).filter(|next| *next < range.end));
        let pauses = |block: usize| {
            let first = self.function.blocks[block].body.first();
            self.resume_point.is_some() && first.is_some_and(|it| may_pause(self.function[*it].op, self.effects))
        };
        // Each step is a block or a loop: where it starts, whether it is a loop, where it ends, and whether it may
        // pause.
        let steps = Vec::from_iter(starts.map(|it| (it, end_of(it).is_some(), past(it), (it..past(it)).any(pauses))));
        let has_a_label = |start: usize, may_pause: bool| start != range.start && (is_a_target[start] || may_pause);
        for &(start, ..) in steps.iter().rev().filter(|it| has_a_label(it.0, it.3)) {
            self.sink().block(BlockType::Empty);
            self.labels.push(Label::Before(start));
        }
        if steps.iter().any(|it| it.3) {
            let resuming = self.locals.resuming;
            self.sink().local_get(resuming).i32_wrap_i64();
            self.when(|this| {
                for &(start, _, end, _) in steps.iter().filter(|it| it.3) {
                    let depth = this.depth_of(Label::Before(start));
                    this.sink().local_get(resuming).i64_const(end as i64).i64_lt_u().br_if(depth);
                }
                this.sink().unreachable();
            });
        }
        for (start, is_a_loop, end, may_pause) in steps {
            has_a_label(start, may_pause).then(|| self.close());
            if is_a_loop {
                self.sink().loop_(BlockType::Empty);
                self.labels.push(Label::BackTo(start));
                self.blocks(start..end, is_a_target);
                self.close();
            } else {
                self.function.blocks[start].body.iter().for_each(|&value| self.instruction(start, value));
                self.exit(start);
            }
        }
    }

    fn close(&mut self) {
        self.sink().end();
        self.labels.pop();
    }

    /// An `if` on the condition that is on the stack.
    fn when(&mut self, body: impl FnOnce(&mut Self)) {
        self.sink().if_(BlockType::Empty);
        self.labels.push(Label::Other);
        body(self);
        self.close();
    }

    fn depth_of(&self, label: Label) -> u32 {
        self.labels.iter().rev().position(|it| *it == label).expect("a branch stays within what is open") as u32
    }

    fn depth_to(&self, from: usize, to: usize) -> u32 {
        self.depth_of(if to > from { Label::Before(to) } else { Label::BackTo(to) })
    }

    fn exit(&mut self, block: usize) {
        let last = match &self.function.blocks[block].exit {
            Exit::Jump(edge) => edge,
            Exit::Branch { test, edges: [yes, no], .. } => {
                let (taken, last) = if yes.to == block + 1 { (no, yes) } else { (yes, no) };
                self.condition(*test, yes.to != block + 1);
                if taken.arguments.is_empty() {
                    let depth = self.depth_to(block, taken.to);
                    self.sink().br_if(depth);
                } else {
                    self.when(|this| this.follow(block, taken, false));
                }
                last
            }
            Exit::Return(value) => {
                self.push(*value);
                self.sink().return_();
                return;
            }
            Exit::EndTrial => {
                self.sink().i64_const(0).return_();
                return;
            }
            Exit::BailOut(cause) => return self.bail_out(*cause),
        };
        self.follow(block, last, last.to == block + 1);
    }

    /// All the arguments go on the stack before any parameter is written, as one may be among them.
    fn follow(&mut self, from: usize, edge: &Edge, falls_through: bool) {
        let pairs = edge.arguments.iter().zip(&self.function.blocks[edge.to].parameters).filter(|(a, b)| a != b);
        let pairs = Vec::from_iter(pairs);
        pairs.iter().for_each(|(argument, _)| self.push(**argument));
        pairs.iter().rev().for_each(|(_, parameter)| self.pop_into(**parameter));
        if !falls_through {
            let depth = self.depth_to(from, edge.to);
            self.sink().br(depth);
        }
    }
}
