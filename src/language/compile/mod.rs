//! Turns [`Code`] into machine code, by way of WebAssembly, which wasmtime compiles and confines.
//!
//! The compiled code plays only what is ordinary. At anything else, be it a fault, a limit that comes near or a table
//! that it has not been given, it gives up, and the interpreter plays that trial from its start. So every message has
//! one author, and the compiled code imports nothing.

mod flow;
mod instance;
mod instructions;
mod layout;
mod list_functions;
mod lists;
mod module;
mod rolls;
mod wasm;

use std::sync::LazyLock;

use quick_cache::sync::Cache;
use wasmtime::{Config, Engine, Module};

use super::code::Code;
use flow::Calls;
pub use instance::Compiled;
use layout::Layout;

/// In instructions. A larger game would take seconds to compile.
const LARGEST: usize = 30_000;
/// How many compiled games are kept.
const KEPT: usize = 40;

/// The first reserves 4 GiB of address space for each instance, which spares the code its bounds checks. The second
/// reserves only what it uses, and serves where address space is limited. There are none where wasmtime could itself
/// only interpret.
static ENGINES: [LazyLock<Option<Engine>>; 2] = [LazyLock::new(|| engine(false)), LazyLock::new(|| engine(true))];

fn engine(is_compact: bool) -> Option<Engine> {
    let mut config = Config::new();
    config.wasm_wide_arithmetic(true).wasm_backtrace_max_frames(None).generate_address_map(false);
    if is_compact {
        config.memory_reservation(0).memory_reservation_for_growth(0).memory_guard_size(1 << 16);
    }
    Engine::new(&config).ok().filter(|engine| !engine.is_pulley())
}

/// Why code is left to the interpreter.
#[derive(Clone, Debug, PartialEq)]
pub enum NotCompiled {
    /// Its choices are made from outside it, by an agent that learns.
    HasQuestions,
    /// The caller would rather not wait for it.
    NotWorthIt,
    /// With the cause, as a clause.
    Failed(String),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Parameters {
    /// Into the machine code, which is then a little faster.
    Folded,
    /// They are read from memory, so that cases which differ only in numbers share their machine code.
    Open,
}

/// Keeps what it has compiled lately, and frees it when it is dropped.
pub struct Compiler(Cache<(usize, Vec<u8>), Result<Module, NotCompiled>>);

impl Default for Compiler {
    fn default() -> Self {
        Self(Cache::new(KEPT))
    }
}

impl Compiler {
    /// About how long the code takes to compile, in nanoseconds.
    pub fn price(code: &Code) -> u64 {
        1_500_000 + 30_000 * Calls::of(code).size as u64
    }

    /// `may_compile` is asked if the code has not been compiled yet.
    pub fn start(
        &self,
        code: &Code,
        parameters: Parameters,
        may_compile: impl Fn() -> bool,
    ) -> Result<Compiled, NotCompiled> {
        let failed = |cause: &str| NotCompiled::Failed(cause.to_owned());
        if !code.questions.is_empty() {
            return Err(NotCompiled::HasQuestions);
        }
        let calls = Some(Calls::of(code)).filter(|calls| calls.size <= LARGEST);
        let (calls, layout) = calls.zip(Layout::of(code)).ok_or_else(|| failed("they are too long"))?;
        let wasm = module::write(code, &calls, &layout, parameters);
        let mut failure = failed("there is no compiler for this kind of machine");
        for (number, engine) in ENGINES.iter().enumerate() {
            let Some(engine) = engine.as_ref() else { break };
            let compile = || {
                debug_assert!(Module::validate(engine, &wasm).is_ok(), "{:?}", Module::validate(engine, &wasm));
                Module::new(engine, &wasm).map_err(|cause| NotCompiled::Failed(format!("{cause:#}")))
            };
            let module = self.0.get_or_insert_with(&(number, wasm.clone()), || {
                may_compile().then(compile).ok_or(NotCompiled::NotWorthIt)
            })??;
            match Compiled::new(&module, code, layout.clone()) {
                Ok(compiled) => return Ok(compiled),
                Err(cause) => failure = NotCompiled::Failed(format!("{cause:#}")),
            }
        }
        Err(failure)
    }
}
