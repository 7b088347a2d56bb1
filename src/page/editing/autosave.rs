//! The autosave file, which keeps each game's unsaved work from one visit to the next.

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{Edits, migrations};
use crate::error::{Error, Result};
use crate::page::Workspace;

pub const AUTOSAVE_FILE: &str = ".tabletune-page.json";
pub const FORMAT: u64 = 2;
/// The limits on a game's [`Entry::earlier`] texts: how many of each file, and their bytes in all.
const MOST_VERSIONS: usize = 20;
const MOST_BYTES: usize = 2 << 20;

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Autosave {
    pub format: u64,
    /// The game that was open last, which the page opens at its next start.
    pub last: Option<String>,
    /// By the name that a game was opened under.
    pub games: IndexMap<String, Entry>,
}

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Entry {
    /// The mode that it was last shown in, unless that is its first.
    pub mode: Option<String>,
    pub work: Edits,
    /// The undo steps of the settings and the pins. Only the browser reads them.
    pub history: Value,
    /// By file, from the oldest: the texts that were saved over or discarded. They begin the editor's undo history.
    pub earlier: IndexMap<String, Vec<String>>,
}

/// A game, and the mode that it is shown in.
#[derive(Clone, Serialize)]
pub struct View {
    pub game: String,
    pub mode: Option<String>,
}

impl Autosave {
    pub fn read(workspace: &Workspace) -> Result<Self> {
        let Some(bytes) = workspace.read_own(AUTOSAVE_FILE)? else {
            return Ok(Self { format: FORMAT, last: None, games: IndexMap::new() });
        };
        let help = "it holds the page's unsaved work; move it aside to start afresh";
        let damaged = |cause| Error::file("read", AUTOSAVE_FILE.as_ref(), &cause).help(help);
        let stored: Value = serde_json::from_slice(&bytes).map_err(damaged)?;
        if stored["format"].as_u64() > Some(FORMAT) {
            return Err(Error::new(format!("{AUTOSAVE_FILE} is from a newer tabletune")).help(help));
        }
        migrations::to_the_current_format(stored, workspace).map_err(damaged)
    }

    /// The caller must hold the workspace's lock, and must have read the file under it.
    pub fn write(&self, workspace: &Workspace) -> Result<()> {
        workspace.write_own(AUTOSAVE_FILE, serde_json::json!(self).to_string().as_bytes())
    }
}

impl Entry {
    /// Keeps a text that is about to be replaced, so that undo can go back to it.
    pub fn keep_earlier(&mut self, name: &str, text: &str) {
        let versions = self.earlier.entry(name.to_owned()).or_default();
        versions.retain(|version| version != text);
        versions.push(text.to_owned());
        versions.drain(..versions.len().saturating_sub(MOST_VERSIONS));
        while self.earlier.values().flatten().map(String::len).sum::<usize>() > MOST_BYTES {
            let longest = self.earlier.values_mut().max_by_key(|versions| versions.len());
            let Some(versions) = longest.filter(|versions| versions.len() > 1) else { break };
            versions.remove(0);
        }
    }
}

impl View {
    /// Whether a game is one of the designer's files, and so neither built in nor from the library.
    pub fn is_a_file(game: &str) -> bool {
        [".game", ".toml"].iter().any(|end| game.to_lowercase().ends_with(end))
    }

    /// For a game that is not a file: its name with the mode in it, as the command line takes it.
    #[cfg(target_family = "wasm")]
    pub fn source(&self) -> String {
        let parts = if self.game.starts_with("library/") { 2 } else { 1 };
        let with_mode = |mode| Vec::from_iter(self.game.split('/').take(parts).chain([mode])).join("/");
        self.mode.as_deref().map_or_else(|| self.game.clone(), with_mode)
    }

    /// Parts a source such as `tomb.game/adventure` into its file and its mode. Any other source is a game as it stands.
    pub fn of(source: &str) -> Self {
        match source.rsplit_once('/').filter(|(file, _)| file.to_lowercase().ends_with(".game")) {
            Some((file, mode)) => Self { game: file.to_owned(), mode: Some(mode.to_owned()) },
            None => Self { game: source.to_owned(), mode: None },
        }
    }
}
