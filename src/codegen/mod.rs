//! The compiling back end: turns [`Code`] into a WebAssembly module, which the host's [`Runtime`] turns into machine
//! code.
//!
//! Compiled code plays only ordinary trials. At anything else, such as a fault, a limit that comes near, a list that
//! outgrows its layout or a table of outcomes that it has not been given, it bails out, and the interpreter
//! plays that trial from its start. So every error message comes from the interpreter, a guess can never change a
//! result, and the module imports nothing.
//!
//! | module | job |
//! |---|---|
//! | [`ir`] | the SSA form, with its builder, printer and verifier |
//! | [`translate`] | turns bytecode into that |
//! | [`passes`] | optimise it |
//! | [`expand`] | replaces operations on lists by those on their [layouts](list_layout) |
//! | [`wasm`] | writes the module |
//! | [`memory`], [`image`] | say what is where in its memory |
//! | [`cache`] | shares modules among threads and cases, and compiles again if a guess proves wrong |
//! | [`instance`], [`simulating`] | play trials: in batches, or one choice at a time |

mod cache;
mod expand;
mod image;
mod instance;
mod ir;
mod list_layout;
mod memory;
mod passes;
mod simulating;
mod translate;
mod wasm;

use crate::host::Runtime;
use crate::vm::bytecode::Code;
use crate::vm::observation::Plan;
use crate::vm::tabulation::SharedTables;
pub use cache::Compiler;
use image::Image;
pub use instance::Compiled;
pub use simulating::Resumable;

/// What is compiled.
#[derive(Clone, Copy)]
pub struct Unit<'a> {
    /// If it has questions, the result is made [`Resumable`].
    pub code: &'a Code,
    /// How resumable code is observed.
    pub plan: &'a Plan,
    /// The figures of the mode, of which any other code gives each trial's row.
    pub figures: &'a [usize],
    pub parameters: Parameters,
}

/// What the compiler needs besides a [`Unit`].
#[derive(Clone, Copy)]
pub struct Tools<'a> {
    pub runtime: &'a dyn Runtime,
    /// For the trials that it profiles.
    pub tables: &'a SharedTables,
}

/// Why code is left to the interpreter.
#[derive(Clone, Debug, PartialEq)]
pub enum NotCompiled {
    /// Compiling would take longer than it saves.
    NotWorthIt,
    /// Compilation failed. The string is the cause, as a clause for a message.
    Failed(String),
}

/// How a case's numbers, in its parameters and in its tables, reach the compiled code.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Parameters {
    /// As constants, which makes the machine code faster.
    Folded,
    /// From memory, so that cases which differ only in their numbers share one module.
    Loaded,
}

/// The text of each function after each pass, as the pass's name, the function's name and that text.
#[cfg(test)]
pub fn printed_passes(unit: Unit<'_>) -> Vec<(String, String, String)> {
    let (mut printed, profile) = (Vec::new(), crate::vm::interpreter::Machine::new(unit.code).profile());
    passes::optimise(unit, &profile, &mut |pass, function| {
        printed.push((pass.into(), function.name.clone(), function.to_string()))
    });
    printed
}
