//! A Monte Carlo balance simulator for tabletop role-playing games.
//!
//! Most people want the `tabletune` command. A program can load a scenario, change it, simulate it and read the
//! estimates:
//!
//! ```
//! use tabletune::Scenario;
//!
//! let mut scenario = Scenario::load("bananas/adventure")?;
//! scenario.set("party.players", 5)?;
//! scenario.set("run.trials", 10_000)?;
//!
//! let results = scenario.simulate()?;
//! let win = results.estimate("win")?;
//! let (low, high) = win.interval().expect("a rate always has an interval");
//! assert!(0.8 < low && low < win.value() && win.value() < high);
//! # Ok::<(), tabletune::Error>(())
//! ```

#![cfg_attr(test, allow(clippy::disallowed_macros, clippy::disallowed_methods, clippy::disallowed_types))]
#![cfg_attr(target_family = "wasm", allow(dead_code, unused_imports, reason = "only commands use some of the core"))]

// Outside the core: only these modules touch a disk, a clock, a socket or a terminal. See `clippy.toml`.
#[cfg(not(target_family = "wasm"))]
mod api;
#[cfg(not(target_family = "wasm"))]
#[expect(clippy::disallowed_methods, clippy::disallowed_types)]
mod cli;
#[cfg(all(feature = "compiler", not(target_family = "wasm")))]
mod jit;
#[cfg(not(target_family = "wasm"))]
#[expect(clippy::disallowed_methods, clippy::disallowed_types)]
mod native;
#[cfg(not(target_family = "wasm"))]
#[expect(clippy::disallowed_methods, clippy::disallowed_types)]
mod output;
#[cfg(not(target_family = "wasm"))]
#[expect(clippy::disallowed_methods, clippy::disallowed_types)]
mod serve;
#[cfg(target_family = "wasm")]
#[expect(deprecated, reason = "wasm-bindgen marks its support for suspending as experimental")]
mod web;

// The core.
mod agents;
mod codegen;
mod dice;
mod encoding;
mod engine;
mod error;
mod exact;
mod experiment;
mod fraction;
mod games;
mod help;
mod host;
mod language;
mod model;
mod page;
mod params;
mod render;
mod report;
mod results;
mod scenario;
mod stats;
mod system;
mod text;
mod vm;

#[cfg(test)]
mod fuzz;
#[cfg(test)]
mod tests;

#[cfg(not(target_family = "wasm"))]
pub use api::{Estimate, Results, Scenario};
#[cfg(not(target_family = "wasm"))]
#[doc(hidden)]
pub use cli::main as command_line;
pub use error::Error;
