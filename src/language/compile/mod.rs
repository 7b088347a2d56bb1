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

/// There is none where wasmtime could itself only interpret.
static ENGINE: LazyLock<Option<Engine>> = LazyLock::new(|| {
    let mut config = Config::new();
    config.wasm_wide_arithmetic(true).wasm_backtrace_max_frames(None).generate_address_map(false);
    Engine::new(&config).ok().filter(|engine| !engine.is_pulley())
});

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Parameters {
    /// Into the machine code, which is then a little faster.
    Folded,
    /// They are read from memory, so that cases which differ only in numbers share their machine code.
    Open,
}

/// Keeps what it has compiled lately, and frees it when it is dropped.
pub struct Compiler(Cache<Vec<u8>, Option<Module>>);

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

    /// `None` if it cannot run here, if it has questions for a player, or if it has not been compiled yet and
    /// `may_compile` says no.
    pub fn start(&self, code: &Code, parameters: Parameters, may_compile: impl FnOnce() -> bool) -> Option<Compiled> {
        let calls = Some(Calls::of(code)).filter(|calls| calls.size <= LARGEST && code.questions.is_empty())?;
        let layout = Layout::of(code)?;
        let wasm = module::write(code, &calls, &layout, parameters);
        let compile = || may_compile().then(|| Module::new(ENGINE.as_ref()?, &wasm).ok()).ok_or(());
        Compiled::new(&self.0.get_or_insert_with(&wasm, compile).ok()??, code, layout)
    }
}
