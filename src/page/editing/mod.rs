//! Keeps the designer's unsaved work, so that no tab, server or other editor can overwrite it in silence.
//!
//! | module | job |
//! |---|---|
//! | [`sync`] | takes a tab's edits, merges them with the stored work and with the disk, and saves |
//! | [`merge`] | the three-way merge of [`Edits`] |
//! | [`text`] | the three-way merge of one file's lines |
//! | [`autosave`] | the file in which unsaved work is kept |
//! | [`migrations`] | reads that file's earlier formats |

mod autosave;
mod merge;
mod migrations;
mod sync;
#[cfg(test)]
mod tests;
mod text;

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

pub use autosave::{AUTOSAVE_FILE, Autosave, Entry, View};

use super::work::Settings;

/// All that the designer has changed in one game, and not yet saved.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Edits {
    /// Keys and their values, as `--set` takes them, in the order in which they apply.
    pub changes: IndexMap<String, String>,
    /// By file name.
    pub drafts: IndexMap<String, Draft>,
    pub pins: Vec<Settings>,
    pub metric: Option<String>,
    pub trials: Option<String>,
}

/// The edited text of a file.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Draft {
    pub text: String,
    /// The text on the disk that the edits were made on. `None` for a new file, or if that is not known.
    pub base: Option<String>,
}
