//! The page's access to the working folder: sandboxed reads of the designer's files, saves that are guarded by a
//! checksum (optimistic concurrency control), and the autosave file that keeps unsaved work between visits.

use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::encoding;
use crate::error::{Error, Result};
use crate::host::{Disk, FileKind, Files};

const AUTOSAVE_FILE: &str = ".tabletune-page.json";
const FORMAT: u32 = 1;
/// The limit on reading a file. It is above the size of any file that can be played.
const MOST_BYTES: usize = 4 << 20;

/// The CRC-32 of a file's bytes, used to detect that the file has changed.
pub type Stamp = u32;

pub struct Workspace {
    files: &'static dyn Files,
    folder: PathBuf,
    /// Held from checking a file until replacing it, so that two requests cannot interleave.
    writing: Mutex<()>,
}

/// The contents of the autosave file, [`AUTOSAVE_FILE`].
#[derive(Default, Serialize, Deserialize)]
struct Unsaved {
    format: u32,
    /// The source that was open last, which the page opens at its next start.
    last: Option<String>,
    /// The page's state and undo history for each source. The server does not look inside them.
    works: IndexMap<String, Value>,
}

/// The body of a `remember` request. A null `work` deletes the source's entry.
#[derive(Deserialize)]
pub struct WorkToRemember {
    source: String,
    work: Value,
}

impl Workspace {
    pub fn open(files: &'static dyn Files) -> Result<Self> {
        let folder = files.canonicalize(Path::new(".")).map_err(|cause| Error::file("open", Path::new("."), &cause))?;
        let workspace = Self { files, folder, writing: Mutex::default() };
        workspace.unsaved().map(|_| workspace)
    }

    pub fn folder(&self) -> &Path {
        &self.folder
    }

    /// A view of the files that is confined to the working folder, with `drafts` in place of the files of those names.
    pub fn disk(&self, drafts: IndexMap<String, String>) -> Disk {
        Disk::sandboxed(self.files, &self.folder, drafts)
    }

    /// The names of up to `most` wanted files, searching `levels` folders deep. Hidden files and folders are left out.
    pub fn file_names(&self, levels: usize, most: usize, is_wanted: impl Fn(&str) -> bool) -> Vec<String> {
        let (disk, mut names, mut waiting) =
            (self.disk(IndexMap::new()), Vec::new(), vec![(self.folder.clone(), levels)]);
        while let Some((folder, levels)) = waiting.pop() {
            for path in self.files.list(&folder, 50 * most) {
                if self.files.kind(&path) == Some(FileKind::Folder) && !self.files.is_link(&path) {
                    let is_hidden = path.file_name().is_some_and(|name| name.to_string_lossy().starts_with('.'));
                    waiting.extend((levels > 1 && !is_hidden).then_some((path, levels - 1)));
                } else if names.len() < most {
                    names.extend(disk.name(&path).ok().filter(|name| is_wanted(name)));
                }
            }
        }
        names
    }

    pub fn has(&self, name: &str) -> bool {
        self.files.kind(&self.folder.join(name)).is_some()
    }

    fn bytes(&self, name: &str) -> Result<Option<Vec<u8>>> {
        self.disk(IndexMap::new()).read(Path::new(name), MOST_BYTES)
    }

    pub fn text(&self, name: &str) -> Result<Option<String>> {
        self.bytes(name)?.map(|bytes| encoding::decode_written(name, &bytes)).transpose()
    }

    /// The file's checksum, or `None` if the file is missing or cannot be read.
    pub fn stamp(&self, name: &str) -> Option<Stamp> {
        self.bytes(name).ok()?.map(|bytes| crc32fast::hash(&bytes))
    }

    /// Writes a file and returns its new checksum. An existing file is replaced only if its checksum is still
    /// `as_read`.
    pub fn save(&self, name: &str, text: &str, as_read: Option<Stamp>) -> Result<Stamp> {
        let name = self.disk(IndexMap::new()).name(Path::new(name))?;
        let (_writing, path) = (self.writing.lock().unwrap_or_else(PoisonError::into_inner), self.folder.join(&name));
        if self.has(&name) && (as_read.is_none() || self.stamp(&name) != as_read) {
            let why =
                if as_read.is_some() { "has changed on the disk since the page read it" } else { "already exists" };
            return Err(Error::new(format!("{name} {why}, so it was not overwritten")).help("save under another name"));
        }
        if path.parent().and_then(|folder| self.files.kind(folder)) != Some(FileKind::Folder) {
            return Err(Error::new(format!("the folder for {name} does not exist")));
        }
        // A browser's `<textarea>` turns CRLF into LF, so restore the line endings that the file had.
        let had_crlf = self.bytes(&name)?.is_some_and(|old| old.contains(&b'\r'));
        let text = if had_crlf { &text.replace('\r', "").replace('\n', "\r\n") } else { text };
        self.files
            .replace(&self.files.canonicalize(&path).unwrap_or(path), text.as_bytes())
            .map_err(|cause| Error::file("write", Path::new(&name), &cause))?;
        Ok(crc32fast::hash(text.as_bytes()))
    }

    /// Returns the contents of the autosave file.
    pub fn recall(&self) -> Result<Value> {
        self.unsaved().map(|unsaved| serde_json::json!(unsaved))
    }

    /// Stores one source's work in the autosave file, and makes that source the last one opened.
    pub fn remember(&self, WorkToRemember { source, work }: WorkToRemember) -> Result<()> {
        self.change(|unsaved| {
            if work.is_null() {
                unsaved.works.shift_remove(&source);
            } else {
                unsaved.works.insert(source.clone(), work);
            }
            unsaved.last = Some(source);
        })
    }

    /// Sets the source that the page opens first.
    pub fn begin_with(&self, source: &str) -> Result<()> {
        self.change(|unsaved| unsaved.last = Some(source.to_owned()))
    }

    fn unsaved(&self) -> Result<Unsaved> {
        let (path, name) = (self.folder.join(AUTOSAVE_FILE), Path::new(AUTOSAVE_FILE));
        if !self.has(AUTOSAVE_FILE) {
            return Ok(Unsaved { format: FORMAT, ..Unsaved::default() });
        }
        let bytes = self.files.read(&path, usize::MAX).map_err(|cause| Error::file("read", name, &cause))?;
        let help = "it holds the page's unsaved work; move it aside to start afresh";
        match serde_json::from_slice(&bytes).map_err(|cause| Error::file("read", name, &cause).help(help))? {
            Unsaved { format, .. } if format > FORMAT => {
                Err(Error::new(format!("{AUTOSAVE_FILE} is from a newer tabletune")).help(help))
            }
            unsaved => Ok(unsaved),
        }
    }

    /// Reads, modifies and rewrites the autosave file, under the lock.
    fn change(&self, change: impl FnOnce(&mut Unsaved)) -> Result<()> {
        let _writing = self.writing.lock().unwrap_or_else(PoisonError::into_inner);
        let mut unsaved = self.unsaved()?;
        change(&mut unsaved);
        let json = serde_json::json!(unsaved).to_string();
        self.files
            .replace(&self.folder.join(AUTOSAVE_FILE), json.as_bytes())
            .map_err(|cause| Error::file("write", Path::new(AUTOSAVE_FILE), &cause))
    }
}
