//! Runs a [formula](crate::language::formula) on the interpreter.

use std::sync::Arc;

use super::bytecode::{Code, Inputs, Instruction, Purpose};
use super::interpreter::{Halt, Machine};
use super::lower::lower;
use crate::dice::Dice;
use crate::error::{Error, Result};
use crate::language::formula::{self, Environment, Output, Text};
use crate::language::program::SETUP;

/// A formula's machine has this many registers. It is far smaller than a game's, as a thread may hold hundreds.
const REGISTERS: usize = 4096;

/// One or more expressions over the same inputs, which are worked out together.
pub struct Formula {
    /// Its globals are the inputs that it reads, and then the outputs.
    code: Code,
    /// The position in the environment of each input that it reads.
    pub inputs: Vec<usize>,
    pub outputs: Vec<Output>,
}

impl Formula {
    pub fn compile(texts: &[Text<'_>], environment: &Environment<'_>) -> Result<Self> {
        let formula::Formula { program, inputs, outputs } = formula::check(texts, environment)?;
        let mut code = lower(&Arc::new(program), &Inputs::default(), &[SETUP], Purpose::Enumerate)?;
        if code.registers_used >= REGISTERS {
            return Err(Error::new("these expressions have more than the limit of 4,000 different numbers"));
        }
        // There is only one routine, so it is entered without a call.
        code.start = code.routines[0].instructions.start;
        let returns = code.instructions.iter_mut().filter(|it| matches!(it, Instruction::Return));
        returns.for_each(|it| *it = Instruction::End(None));
        Ok(Self { code, inputs, outputs })
    }

    pub fn rolls(&self) -> bool {
        self.code.program.instances[SETUP].effects.rolls.is_some()
    }

    pub fn evaluator(&self) -> Evaluator<'_> {
        Evaluator { machine: Machine::with_registers(&self.code), formula: self }
    }
}

/// One thread's machine for a formula. It allocates nothing after its first few evaluations.
pub struct Evaluator<'a> {
    machine: Machine<'a, REGISTERS>,
    formula: &'a Formula,
}

impl Evaluator<'_> {
    /// Returns the outputs. `values` has a value for each of the formula's [`inputs`](Formula::inputs).
    #[inline]
    pub fn evaluate(&mut self, values: impl Iterator<Item = i64>, dice: &mut impl Dice) -> Result<&[i64], Halt> {
        let Formula { inputs, outputs, .. } = self.formula;
        self.machine.evaluate(values, dice)?;
        Ok(self.machine.registers(inputs.len()..inputs.len() + outputs.len()))
    }

    /// The message for an evaluation that has just failed.
    #[cold]
    pub fn error(&self, halt: Halt) -> Error {
        self.machine.fault(halt.0, halt.1)
    }
}
