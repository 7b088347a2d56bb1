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

mod agents;
mod api;
mod cli;
mod dice;
mod encoding;
mod engine;
mod error;
mod exact;
mod experiment;
mod files;
mod fraction;
#[cfg(test)]
mod fuzz;
mod games;
mod guide;
mod language;
mod model;
mod params;
mod render;
mod report;
mod results;
mod scenario;

mod serve;
mod stats;
mod system;
#[cfg(test)]
mod tests;
mod text;

pub use api::{Estimate, Results, Scenario};
#[doc(hidden)]
pub use cli::main as command_line;
pub use error::Error;
