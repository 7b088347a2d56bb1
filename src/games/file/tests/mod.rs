//! A trial is the same however it is played. `PROGRAMS=a..b` tries other random programs than the first few.

#[cfg(feature = "compiler")]
mod compiled;
mod programs;
mod shortcuts;

use std::ops::Range;
use std::sync::Arc;

use super::GameFile;
use super::play::BoundMode;
use crate::model::{Bundle, Whence};
use crate::params::{Settings, Sheet, Value};

fn numbers(usual: u64) -> Range<u64> {
    let range = |text: String| text.split_once("..").map(|(a, b)| a.parse().unwrap()..b.parse().unwrap());
    std::env::var("PROGRAMS").ok().and_then(range).unwrap_or(0..usual)
}

fn read(text: &str) -> crate::error::Result<GameFile> {
    GameFile::read(Whence::Held(&Bundle([("t.game".to_owned(), text.to_owned())].into()))).map(|(_, file)| file)
}

fn bound(text: &str, agent: &str) -> BoundMode {
    modes(&read(text).unwrap_or_else(|error| panic!("{text}\n{error}")), agent).remove(0)
}

fn modes(file: &GameFile, agent: &str) -> Vec<BoundMode> {
    let settings = Settings::from([("policy.name".to_owned(), Arc::new(Value::from(agent)))]);
    let names = file.program.modes.iter().map(|mode| mode.name.text.to_lowercase());
    names.map(|name| file.bound(&name, &mut Sheet::reading(&settings)).unwrap()).collect()
}
