//! Where scenarios, rules and tables are read from.

use std::fs::File;
use std::io::Read;
use std::path::{Component, Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use indexmap::{IndexMap, IndexSet};

use crate::error::{Error, Result};
use crate::system::System;

/// By default it is the whole file system, as it stands.
#[derive(Default)]
pub struct Disk {
    /// The real path of the working folder, if nothing else may be reached.
    fence: Option<PathBuf>,
    /// Unsaved text that stands in for files, by their [`name`](Self::name)s.
    drafts: IndexMap<String, String>,
    asked_for: Mutex<IndexSet<String>>,
}

impl Disk {
    pub const KINDS: [&str; 3] = ["toml", "game", "csv"];

    pub fn fenced(working_folder: &Path, drafts: IndexMap<String, String>) -> Self {
        Self { fence: Some(working_folder.to_owned()), drafts, ..Self::default() }
    }

    /// The one spelling of a path, from the working folder. A fence refuses all but scenario, game and table files.
    pub fn name(&self, path: &Path) -> Result<String> {
        let Some(fence) = &self.fence else { return Ok(path.to_string_lossy().into_owned()) };
        let refusal = |why: &str| Error::new(format!("the page cannot use {}, as {why}", path.display()));
        let outside =
            || refusal("it is outside the working folder").help("start `tabletune serve` in a folder that holds it");
        let mut inside = PathBuf::new();
        for part in from_folder(fence, path).as_deref().unwrap_or(path).components() {
            match part {
                Component::Normal(name) => inside.push(name),
                Component::CurDir => {}
                Component::ParentDir if inside.pop() => {}
                _ => return Err(outside()),
            }
        }
        if let Some(fault) = inside.iter().find_map(|part| System::HOST.fault_in_name(&part.to_string_lossy())) {
            return Err(refusal(&fault));
        }
        // A link may lead anywhere, and a new file's folder may be one.
        let whole = fence.join(&inside);
        let nearest = whole.ancestors().find(|it| it.symlink_metadata().is_ok()).unwrap_or(fence);
        let real = nearest.canonicalize().map_err(|_| outside())?;
        let real = real.strip_prefix(fence).map_err(|_| outside())?;
        let is_ours = |path: &Path| {
            Self::KINDS.iter().any(|kind| path.extension().is_some_and(|it| it.eq_ignore_ascii_case(kind)))
        };
        if inside.iter().chain(real).any(|part| part.to_string_lossy().starts_with('.')) {
            Err(refusal("it is hidden"))
        } else if !is_ours(&inside) || (nearest == whole && !is_ours(real)) {
            Err(refusal("it is no .toml, .game or .csv file"))
        } else {
            Ok(System::HOST.plain_path(&inside.to_string_lossy()))
        }
    }

    /// Up to `most` bytes. `None` if there is no such file.
    pub fn read(&self, path: &Path, most: usize) -> Result<Option<Vec<u8>>> {
        let name = self.name(path)?;
        let path = self.fence.as_ref().map_or_else(|| path.to_owned(), |fence| fence.join(&name));
        if self.fence.is_some() {
            self.asked_for.lock().unwrap_or_else(PoisonError::into_inner).insert(name.clone());
        }
        if let Some(draft) = self.drafts.get(&name) {
            return Ok(Some(draft.bytes().take(most).collect()));
        }
        // A command may be given a pipe, but a server must not wait for one.
        if !path.exists() || path.is_dir() || (self.fence.is_some() && !path.is_file()) {
            return Ok(None);
        }
        let mut bytes = Vec::new();
        let read = File::open(&path).and_then(|file| file.take(most as u64).read_to_end(&mut bytes));
        read.map(|_| Some(bytes)).map_err(|cause| Error::file("read", Path::new(&name), &cause))
    }

    /// Within a fence, the name of every file that has been looked for.
    pub fn asked_for(&self) -> Vec<String> {
        self.asked_for.lock().unwrap_or_else(PoisonError::into_inner).iter().cloned().collect()
    }
}

/// An absolute path, from the canonical `folder` on. `None` if it is relative, or never enters the folder.
///
/// The two may spell the way there differently: through a link, in other capitals, or as `C:` and `\\?\C:`. So the
/// path's own start is made canonical too.
fn from_folder(folder: &Path, path: &Path) -> Option<PathBuf> {
    let starts: Vec<&Path> = path.ancestors().filter(|start| start.is_absolute()).collect();
    starts.into_iter().rev().find_map(|start| {
        let entered = start.canonicalize().ok()?.strip_prefix(folder).ok()?.to_owned();
        Some(entered.join(path.strip_prefix(start).ok()?))
    })
}
