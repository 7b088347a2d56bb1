//! The page's access to the working folder: sandboxed reads and writes of the designer's files, and the page's own two.

use std::any::Any;
use std::collections::VecDeque;
use std::path::{Path, PathBuf};

use indexmap::IndexMap;

use super::editing::Autosave;
use crate::encoding;
use crate::error::{Error, Result};
use crate::host::{Disk, FileKind, Files};

const LOCK_FILE: &str = ".tabletune-page.lock";
/// The limit on reading a file. It is above the size of any file that can be played.
const MOST_BYTES: usize = 4 << 20;
/// The limit on the entries of all the folders that one search looks through.
const MOST_ENTRIES: usize = 200_000;

/// The CRC-32 of a file's bytes, used to detect that the file has changed.
pub type Stamp = u32;

pub struct Workspace {
    files: &'static dyn Files,
    folder: PathBuf,
}

/// The result of a search for files.
pub struct Found {
    pub names: Vec<String>,
    /// Whether the search stopped at a limit, so that there may be more.
    pub is_cut: bool,
}

impl Workspace {
    /// Fails if the folder has unsaved work that cannot be read.
    pub fn open(files: &'static dyn Files, folder: &Path) -> Result<Self> {
        let folder = files.canonicalize(folder).map_err(|cause| Error::file("open", folder, &cause))?;
        let workspace = Self { files, folder };
        Autosave::read(&workspace).map(|_| workspace)
    }

    pub fn folder(&self) -> &Path {
        &self.folder
    }

    /// Tells this folder from others.
    pub fn id(&self) -> u32 {
        crc32fast::hash(self.folder.as_os_str().as_encoded_bytes())
    }

    /// A view of the files that is confined to the working folder, with `drafts` in place of the files of those names.
    pub fn disk(&self, drafts: IndexMap<String, String>) -> Disk {
        Disk::sandboxed(self.files, &self.folder, drafts)
    }

    /// Up to `most` wanted game and scenario files, breadth first, `levels` folders deep. Hidden ones are left out.
    pub fn search(&self, levels: usize, most: usize, is_wanted: impl Fn(&str) -> bool) -> Found {
        let (disk, mut names, mut entries) = (self.disk(IndexMap::new()), Vec::new(), 0);
        let mut waiting = VecDeque::from([(self.folder.clone(), levels)]);
        while let Some((folder, levels)) = waiting.pop_front().filter(|_| entries < MOST_ENTRIES && names.len() <= most)
        {
            for path in self.files.list(&folder, MOST_ENTRIES - entries) {
                entries += 1;
                let name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
                if (name.ends_with(".game") || name.ends_with(".toml")) && names.len() <= most {
                    names.extend(disk.name(&path).ok().filter(|name| is_wanted(name)));
                } else if levels > 1 && !name.starts_with('.') && self.files.kind(&path) == Some(FileKind::Folder) {
                    waiting.extend((!self.files.is_link(&path)).then_some((path, levels - 1)));
                }
            }
        }
        let is_cut = entries >= MOST_ENTRIES || names.len() > most;
        names.truncate(most);
        Found { names, is_cut }
    }

    /// The names of all the designer's files.
    #[cfg(target_family = "wasm")]
    pub fn all_files(&self) -> Vec<String> {
        let (disk, mut paths, mut next) = (self.disk(IndexMap::new()), vec![self.folder.clone()], 0);
        while let Some(path) = paths.get(next) {
            paths.extend(self.files.list(path, MOST_ENTRIES));
            next += 1;
        }
        paths.iter().filter(|path| disk.is_file(path)).filter_map(|path| disk.name(path).ok()).collect()
    }

    pub fn has(&self, name: &str) -> bool {
        self.files.kind(&self.folder.join(name)).is_some()
    }

    /// `None` if there is no such file.
    fn bytes(&self, name: &str) -> Result<Option<Vec<u8>>> {
        match self.disk(IndexMap::new()).read(Path::new(name), MOST_BYTES + 1)? {
            Some(bytes) if bytes.len() > MOST_BYTES => Err(Error::new(format!("{name} is too large for the page"))),
            None if self.has(name) => Err(Error::new(format!("{name} is not an ordinary file"))),
            bytes => Ok(bytes),
        }
    }

    /// A file's text as an editor holds it, with `\n` between its lines. `None` if there is no such file.
    pub fn text(&self, name: &str) -> Result<Option<String>> {
        self.bytes(name)?.map(|bytes| Ok(encoding::with_plain_line_ends(&encoding::decode(name, &bytes)?))).transpose()
    }

    /// The file's checksum, or `None` if the file is missing or cannot be read.
    pub fn stamp(&self, name: &str) -> Option<Stamp> {
        self.bytes(name).ok()?.map(|bytes| crc32fast::hash(&bytes))
    }

    /// Waits until no other request, of this server or of another, is between reading a file and writing it.
    pub fn lock(&self) -> Result<Box<dyn Any>> {
        let path = self.folder.join(LOCK_FILE);
        if self.files.is_link(&path) {
            return Err(Error::new(format!("the page cannot use {LOCK_FILE}, as it is a link")));
        }
        self.files.lock(&path).map_err(|cause| Error::file("write in", &self.folder, &cause))
    }

    /// Writes a designer's file, in the encoding and with the line endings that it had. The caller must hold the
    /// [`lock`](Self::lock), and must have read the file under it.
    pub fn save(&self, name: &str, text: &str) -> Result<()> {
        let name = self.disk(IndexMap::new()).name(Path::new(name))?;
        let path = self.folder.join(&name);
        if path.parent().and_then(|folder| self.files.kind(folder)) != Some(FileKind::Folder) {
            return Err(Error::new(format!("the folder for {name} does not exist")));
        }
        let bytes = encoding::Form::of(&self.bytes(&name)?.unwrap_or_default()).encode(text);
        self.files
            .replace(&self.files.canonicalize(&path).unwrap_or(path), &bytes)
            .map_err(|cause| Error::file("write", Path::new(&name), &cause))
    }

    /// Reads one of the page's own files, which the sandbox hides. `None` if it is not there.
    pub fn read_own(&self, name: &str) -> Result<Option<Vec<u8>>> {
        let bytes = self.has(name).then(|| self.files.read(&self.folder.join(name), usize::MAX));
        bytes.transpose().map_err(|cause| Error::file("read", Path::new(name), &cause))
    }

    pub fn write_own(&self, name: &str, bytes: &[u8]) -> Result<()> {
        self.files
            .replace(&self.folder.join(name), bytes)
            .map_err(|cause| Error::file("write", Path::new(name), &cause))
    }
}
