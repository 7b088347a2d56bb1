//! Builds the registry of games. Each built-in game has a folder of its own; `file` plays the games that are written as
//! game files, and the other modules are helpers that the games share.

mod agents;
mod bananas;
mod branchless;
mod dungeonauts;
mod dymaxion;
mod file;
mod fired;
mod sets;
#[cfg(test)]
mod tests;

use std::sync::Arc;

use crate::host::Disk;
use crate::model::Registry;

/// The registry of the built-in games and the library's game files. It reads any other game file from `disk`.
pub fn registry(disk: Disk) -> Registry {
    let games = [bananas::game(), dymaxion::game(), dungeonauts::game()].map(Arc::new).into();
    Registry { games, library: file::library(), read: file::game, disk }
}

/// Embeds `scenarios/NAME.toml` for each name.
macro_rules! built_ins {
    ($($name:literal),+ $(,)?) => {
        vec![$($crate::model::BuiltIn {
            name: $name.to_owned(),
            text: include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/scenarios/", $name, ".toml")).to_owned(),
        }),+]
    };
}
use built_ins;
