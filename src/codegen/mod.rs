//! The compiling back end: translates [`Code`] into a WebAssembly module, which the host's [`Runtime`] turns into
//! machine code.
//!
//! Compiled code plays only ordinary trials. At anything else, such as a fault, a limit that comes near or a table of
//! outcomes that it has not been given, it bails out with a trap, and the interpreter plays that trial from its start.
//! So every error message comes from the interpreter, and the module imports nothing.

mod control_flow;
mod instance;
mod instructions;
mod intrinsics;
mod layout;
mod list_functions;
mod lists;
mod module;
mod observing;
mod resumable;
mod rolls;
mod simulating;
mod wasm;

use std::sync::Arc;

use quick_cache::sync::Cache;

use crate::host::{Module, Runtime};
use crate::vm::bytecode::Code;
use crate::vm::observation::Plan;
use control_flow::Inlining;
pub use instance::Compiled;
use layout::Layout;
pub use simulating::Resumable;

/// The most instructions that are compiled, after inlining. A larger game would take seconds to compile.
const MOST_INSTRUCTIONS: usize = 30_000;
const CACHED_MODULES: usize = 40;

/// Why code is left to the interpreter.
#[derive(Clone, Debug, PartialEq)]
pub enum NotCompiled {
    /// Compiling would take longer than it saves.
    NotWorthIt,
    /// Compilation failed. The string is the cause, as a clause for a message.
    Failed(String),
}

/// How a case's parameters reach the compiled code.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Parameters {
    /// As constants, which makes the machine code a little faster.
    Folded,
    /// From memory, so that cases which differ only in their numbers share one module.
    Loaded,
}

/// Compiles one game's cases, and caches the latest modules by their WebAssembly.
pub struct Compiler(Cache<Vec<u8>, Result<Arc<dyn Module>, String>>);

impl Default for Compiler {
    fn default() -> Self {
        Self(Cache::new(CACHED_MODULES))
    }
}

impl Compiler {
    /// About how long the code takes to compile, in nanoseconds.
    pub fn estimated_time(code: &Code) -> u64 {
        1_500_000 + 30_000 * Inlining::of(code).size as u64
    }

    /// Makes an instance for one thread. If the module is not in the cache, it is compiled only if `may_compile`
    /// agrees. Code that has questions is made [`Resumable`], and is observed by `plan`.
    pub fn instantiate(
        &self,
        runtime: &dyn Runtime,
        (code, plan): (&Code, &Plan),
        parameters: Parameters,
        may_compile: impl Fn() -> bool,
    ) -> Result<Compiled, NotCompiled> {
        let inlining = Some(Inlining::of(code)).filter(|inlining| inlining.size <= MOST_INSTRUCTIONS);
        let too_long = || NotCompiled::Failed("they are too long".to_owned());
        let inlining = inlining.ok_or_else(too_long)?;
        let layout = Layout::of(code, plan, inlining.suspending_routines(code).count()).ok_or_else(too_long)?;
        let wasm = module::write(code, plan, &inlining, &layout, parameters);
        let compile = || may_compile().then(|| runtime.compile(&wasm)).ok_or(NotCompiled::NotWorthIt);
        let module = self.0.get_or_insert_with(&wasm, compile)?;
        let instance = module.and_then(|module| module.instantiate()).map_err(NotCompiled::Failed)?;
        Ok(Compiled::new(instance, code, layout))
    }
}
