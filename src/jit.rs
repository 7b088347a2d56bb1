//! The just-in-time compiler: a [`Runtime`] on wasmtime, which compiles WebAssembly with Cranelift and runs it in a
//! sandbox. No other module names wasmtime.

use std::sync::{Arc, LazyLock, OnceLock};

use wasmtime::{Config, Engine, Memory, Store, TypedFunc};

use crate::host::{self, ENTRY, MEMORY, Runtime};

/// Reserves 4 GiB of address space for each instance, so that compiled code needs no bounds checks.
static FAST: LazyLock<Option<Engine>> = LazyLock::new(|| engine(&mut Config::new()));
/// Reserves only the memory that an instance uses. It is the fallback where address space is limited.
static COMPACT: LazyLock<Option<Engine>> = LazyLock::new(|| {
    engine(Config::new().memory_reservation(0).memory_reservation_for_growth(0).memory_guard_size(1 << 16))
});

/// `None` on a processor that Cranelift has no back end for. Wasmtime would interpret there, more slowly than we do.
fn engine(config: &mut Config) -> Option<Engine> {
    config.wasm_wide_arithmetic(true).wasm_backtrace_max_frames(None).generate_address_map(false);
    Engine::new(config).ok().filter(|engine| !engine.is_pulley())
}

fn compile(engine: Option<&Engine>, wasm: &[u8]) -> Result<wasmtime::Module, String> {
    let engine = engine.ok_or("there is no compiler for this kind of machine")?;
    wasmtime::Module::new(engine, wasm).map_err(|cause| format!("{cause:#}"))
}

pub struct Wasmtime;

impl Runtime for Wasmtime {
    fn has_wide_arithmetic(&self) -> bool {
        true
    }

    fn compile(&self, wasm: &[u8]) -> Result<Arc<dyn host::Module>, String> {
        Ok(Arc::new(Module { fast: compile(FAST.as_ref(), wasm)?, compact: OnceLock::new(), wasm: wasm.to_vec() }))
    }
}

struct Module {
    fast: wasmtime::Module,
    /// Compiled from `wasm` the first time that `fast` cannot be instantiated.
    compact: OnceLock<Result<wasmtime::Module, String>>,
    wasm: Vec<u8>,
}

impl host::Module for Module {
    fn instantiate(&self) -> Result<Box<dyn host::Instance>, String> {
        let instance = Instance::of(&self.fast).or_else(|_| {
            let compact = self.compact.get_or_init(|| compile(COMPACT.as_ref(), &self.wasm)).clone()?;
            Instance::of(&compact).map_err(|cause| format!("{cause:#}"))
        })?;
        Ok(Box::new(instance))
    }
}

struct Instance {
    store: Store<()>,
    memory: Memory,
    entry: TypedFunc<i32, ()>,
}

impl Instance {
    fn of(module: &wasmtime::Module) -> wasmtime::Result<Self> {
        let mut store = Store::new(module.engine(), ());
        let instance = wasmtime::Instance::new(&mut store, module, &[])?;
        let memory = instance.get_memory(&mut store, MEMORY).expect("every module exports its memory");
        let entry = instance.get_typed_func(&mut store, ENTRY)?;
        Ok(Self { store, memory, entry })
    }
}

impl host::Instance for Instance {
    fn read(&self, address: usize, bytes: &mut [u8]) {
        bytes.copy_from_slice(&self.memory.data(&self.store)[address..][..bytes.len()]);
    }

    fn write(&mut self, address: usize, bytes: &[u8]) {
        self.memory.data_mut(&mut self.store)[address..][..bytes.len()].copy_from_slice(bytes);
    }

    fn call(&mut self, argument: i32, results: [(usize, &mut [u8]); 2]) -> bool {
        let has_returned = self.entry.call(&mut self.store, argument).is_ok();
        let memory = self.memory.data(&self.store);
        for (address, bytes) in results {
            bytes.copy_from_slice(&memory[address..][..bytes.len()]);
        }
        has_returned
    }
}
