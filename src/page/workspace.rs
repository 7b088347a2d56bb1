//! The working folder: the designer's files, and the one that keeps unsaved work.

use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::encoding;
use crate::error::{Error, Result};
use crate::host::{Disk, FileKind, Files};

const UNSAVED: &str = ".tabletune-page.json";
const FORMAT: u32 = 1;
/// More than any file that can be played has.
const MOST_BYTES: usize = 4 << 20;

/// A file's checksum, by which a change is noticed.
pub type Stamp = u32;

pub struct Workspace {
    files: &'static dyn Files,
    folder: PathBuf,
    /// Held from looking at a file until it is replaced.
    writing: Mutex<()>,
}

#[derive(Default, Serialize, Deserialize)]
struct Unsaved {
    format: u32,
    last: Option<String>,
    /// Whatever the page keeps of each source.
    works: IndexMap<String, Value>,
}

#[derive(Deserialize)]
pub struct Kept {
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

    pub fn disk(&self, drafts: IndexMap<String, String>) -> Disk {
        Disk::sandboxed(self.files, &self.folder, drafts)
    }

    /// The names of up to `most` of the designer's files, from so many levels of folders. Hidden ones are left out.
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

    /// `None` if there is no such file.
    pub fn stamp(&self, name: &str) -> Option<Stamp> {
        self.bytes(name).ok()?.map(|bytes| crc32fast::hash(&bytes))
    }

    /// Writes a file, if it is still as it was read: with this stamp, or not there at all.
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
        // A browser's box drops the carriage returns that the file had.
        let had_returns = self.bytes(&name)?.is_some_and(|old| old.contains(&b'\r'));
        let text = if had_returns { &text.replace('\r', "").replace('\n', "\r\n") } else { text };
        self.files
            .replace(&self.files.canonicalize(&path).unwrap_or(path), text.as_bytes())
            .map_err(|cause| Error::file("write", Path::new(&name), &cause))?;
        Ok(crc32fast::hash(text.as_bytes()))
    }

    pub fn recall(&self) -> Result<Value> {
        self.unsaved().map(|unsaved| serde_json::json!(unsaved))
    }

    pub fn remember(&self, Kept { source, work }: Kept) -> Result<()> {
        self.change(|unsaved| {
            match work {
                Value::Null => unsaved.works.shift_remove(&source),
                work => unsaved.works.insert(source.clone(), work),
            };
            unsaved.last = Some(source);
        })
    }

    pub fn begin_with(&self, source: &str) -> Result<()> {
        self.change(|unsaved| unsaved.last = Some(source.to_owned()))
    }

    fn unsaved(&self) -> Result<Unsaved> {
        let (path, name) = (self.folder.join(UNSAVED), Path::new(UNSAVED));
        if !self.has(UNSAVED) {
            return Ok(Unsaved { format: FORMAT, ..Unsaved::default() });
        }
        let bytes = self.files.read(&path, usize::MAX).map_err(|cause| Error::file("read", name, &cause))?;
        let help = "it holds the page's unsaved work; move it aside to start afresh";
        match serde_json::from_slice(&bytes).map_err(|cause| Error::file("read", name, &cause).help(help))? {
            Unsaved { format, .. } if format > FORMAT => {
                Err(Error::new(format!("{UNSAVED} is from a newer tabletune")).help(help))
            }
            unsaved => Ok(unsaved),
        }
    }

    fn change(&self, change: impl FnOnce(&mut Unsaved)) -> Result<()> {
        let _writing = self.writing.lock().unwrap_or_else(PoisonError::into_inner);
        let mut unsaved = self.unsaved()?;
        change(&mut unsaved);
        let json = serde_json::json!(unsaved).to_string();
        self.files
            .replace(&self.folder.join(UNSAVED), json.as_bytes())
            .map_err(|cause| Error::file("write", Path::new(UNSAVED), &cause))
    }
}
