//! Differential tests on random programs: a game must give the same results whether it is interpreted, compiled,
//! tabulated or solved. This file holds the shared helpers.
//!
//! Set the environment variable `PROGRAMS=a..b` to test the random programs with those numbers instead of the first
//! few.

#[cfg(feature = "compiler")]
mod compiled;
mod learning;
mod passes;
mod programs;
mod seats;
mod secrets;
mod solving;
mod tabulation;

use std::ops::Range;
use std::sync::Arc;

use super::GameFile;
use super::learning::Trained;
use super::play::BoundMode;
use crate::dice::Seed;
use crate::engine::{Backend, Control};
use crate::host::Host;
use crate::model::{Binding, Bundle, GameSource};
use crate::params::{Settings, Sheet, Value};

/// The numbers of the random programs to test: the range in `PROGRAMS`, or else `0..usual`.
fn numbers(usual: u64) -> Range<u64> {
    let range = |text: String| text.split_once("..").map(|(a, b)| a.parse().unwrap()..b.parse().unwrap());
    std::env::var("PROGRAMS").ok().and_then(range).unwrap_or(0..usual)
}

fn read(text: &str) -> crate::error::Result<GameFile> {
    GameFile::read(GameSource::Held(&Bundle([("t.game".to_owned(), text.to_owned())].into()))).map(|(_, file)| file)
}

/// A large random program with a `maximise` or `minimise` line added. `None` if the program has no choice, or if the
/// checker refuses that goal.
fn with_a_goal(number: u64) -> Option<(String, GameFile)> {
    let goal = ["maximise x", "minimise y", "maximise win"][number as usize % 3];
    let text = programs::large(number).replace("\nplay:\n", &format!("\nplay:\n    {goal}\n"));
    read(&text).ok().filter(|_| text.contains("choose")).map(|file| (text, file))
}

/// Compiles game files where it can, and never uses the user's cache.
fn uncached(backend: Option<Backend>) -> Control {
    Control::new(Host { cache: None, ..crate::native::HOST }, backend)
}

/// The metrics of each of the first trials, or `None` for a trial that meets a fault.
fn rows(mode: &BoundMode, trials: u64) -> Vec<Option<Vec<i64>>> {
    let habits = mode.learn(&uncached(None)).unwrap();
    let (mut machine, mut seated) = (mode.machine(&mode.code), Trained::within(&habits).seated(&mode.code));
    let row = |trial| {
        let mut row = Vec::new();
        mode.trial(&mut machine, &mut seated, (Seed::new(1), trial), &mut (), &mut row).ok().map(|_| row)
    };
    (0..trials).map(row).collect()
}

/// The first mode of the game file `text`, played by `agent`.
fn bound(text: &str, agent: &str) -> BoundMode {
    modes(&read(text).unwrap_or_else(|error| panic!("{text}\n{error}")), agent).remove(0)
}

/// Every mode of the file, with its default parameters, played by `agent`.
fn modes(file: &GameFile, agent: &str) -> Vec<BoundMode> {
    modes_with(file, &[("policy.name", agent), ("run.effort", "quick")])
}

fn modes_with(file: &GameFile, keys: &[(&str, &str)]) -> Vec<BoundMode> {
    let settings = Settings::from_iter(keys.iter().map(|&(key, value)| (key.to_owned(), Arc::new(Value::from(value)))));
    let names = file.program.modes.iter().map(|mode| mode.name.text.to_lowercase());
    names.map(|name| file.bound(&name, &mut Sheet::reading(&settings)).unwrap()).collect()
}
