//! Inlining, from the leaves of the call graph up, so that each callee has already been simplified when its size is
//! judged. A call is inlined if its callee is tiny, is called from nowhere else, or is called often for its size.

use crate::codegen::ir::{Emit, Function, FunctionId, Module, Op};
use crate::codegen::translate::function_of;
use crate::vm::bytecode::{Address, Code, Instruction};
use crate::vm::profile::Profile;

/// A callee of this size is hardly larger than its call.
const TINY: usize = 16;
/// A callee may have this many instructions for each share of all the steps played that are this call.
const SIZE_BY_FREQUENCY: f32 = 150_000.0;
/// The largest callee that is copied to several places.
const LARGEST_COPIED: f32 = 600.0;
/// A callee of this size is inlined, however seldom it runs, if that may let a record be replaced by variables.
const LARGEST_TO_FREE_A_RECORD: usize = 60;
/// No function grows past this size, which keeps the time to compile in proportion to the length of the rules.
const LARGEST_CALLER: usize = 4000;
/// The most levels of functions that are inlined into each other, which bounds how often any code is copied.
const DEEPEST: usize = 16;

pub struct Inliner<'a> {
    profile: &'a Profile,
    /// By function, the number of calls to it in the bytecode.
    calls: Vec<usize>,
    /// By function, how many levels have been inlined into it.
    depths: Vec<usize>,
}

impl<'a> Inliner<'a> {
    pub fn new(code: &Code, profile: &'a Profile) -> Self {
        let mut calls = vec![0; function_of(code.routines.len()) as usize];
        for instruction in &code.instructions {
            if let Instruction::Call(start) = *instruction {
                calls[function_of(code.routine_at(start)) as usize] += 1;
            }
        }
        Self { profile, depths: vec![0; calls.len() + 1], calls }
    }

    /// The callee's size, if it is worth inlining at this address.
    fn wanted(&self, module: &Module, at: Address, callee: FunctionId) -> Option<usize> {
        let size = module.functions[&callee].size();
        let is_hot = size as f32 <= LARGEST_COPIED.min(SIZE_BY_FREQUENCY * self.profile.frequency(at));
        let is_shallow = self.depths[callee as usize] < DEEPEST;
        (size <= TINY || (is_shallow && (self.calls[callee as usize] == 1 || is_hot))).then_some(size)
    }

    pub fn size_of_a_call(&self, module: &Module, at: Address, callee: FunctionId) -> usize {
        self.wanted(module, at, callee).unwrap_or(TINY)
    }

    /// The function is the next to be added to the module. `None` if it has no call to inline.
    pub fn inline_into(&mut self, function: &Function, module: &Module) -> Option<Function> {
        let (mut size, mut calls) = (function.size(), Vec::new());
        for (value, instruction) in function.instructions() {
            if let Op::Call(callee, Some(at)) = instruction.op {
                let has_a_new_record =
                    instruction.operands.iter().any(|it| matches!(function[*it].op, Op::Allocate(..)));
                let frees_it = Some(module.functions[&callee].size())
                    .filter(|it| has_a_new_record && *it <= LARGEST_TO_FREE_A_RECORD);
                calls.extend(self.wanted(module, at, callee).or(frees_it).map(|size| (value, at, callee, size)));
            }
        }
        // The commonest calls have the first claim on the room that there is.
        calls.sort_by_key(|&(_, at, ..)| std::cmp::Reverse(self.profile.at(at).branch.runs));
        calls.retain(|&(.., more)| (more <= TINY || size + more <= LARGEST_CALLER).then(|| size += more).is_some());
        let (own, deepest) = (module.next_id() as usize, calls.iter().map(|it| self.depths[it.2 as usize]).max()?);
        self.depths[own] = self.depths[own].max(deepest + 1);
        let mut callees = function.table(None);
        calls.iter().for_each(|&(value, _, callee, _)| callees[value] = Some(&module.functions[&callee]));
        Some(function.rewritten(|builder, value, op, operands| {
            let Some(callee) = callees[value] else { return builder.apply(op, operands) };
            let continuation = builder.label();
            builder
                .copy(callee, (operands, Some(continuation)), |builder, _, op, operands| builder.apply(op, operands));
            // A callee that always ends the trial has no result.
            builder.begin(continuation, false).first().copied().unwrap_or_else(|| builder.bind(0))
        }))
    }
}
