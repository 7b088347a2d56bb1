//! The view of the file system that scenarios, game files, tables and saved results are read through.
//!
//! A command sees every file. The live page sees a sandbox: only the designer's files in the working folder, with the
//! editor's unsaved drafts laid over them.

use std::path::{Component, Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use indexmap::{IndexMap, IndexSet};

use super::{FileKind, Files};
use crate::error::{Error, Result};
use crate::system::System;

/// The extensions of the files that a sandbox lets through.
const EXTENSIONS: [&str; 3] = ["toml", "game", "csv"];

/// Reads files, either anywhere or within a sandbox.
pub struct Disk {
    files: &'static dyn Files,
    /// The canonical path of the one folder that may be read, if this is a sandbox.
    root: Option<PathBuf>,
    /// Unsaved text that stands in for files, by their [`name`](Self::name)s.
    drafts: IndexMap<String, String>,
    requested: Mutex<IndexSet<String>>,
}

impl Disk {
    pub fn new(files: &'static dyn Files) -> Self {
        Self { files, root: None, drafts: IndexMap::new(), requested: Mutex::default() }
    }

    /// `root` must be canonical.
    pub fn sandboxed(files: &'static dyn Files, root: &Path, drafts: IndexMap<String, String>) -> Self {
        Self { root: Some(root.to_owned()), drafts, ..Self::new(files) }
    }

    /// In a sandbox, checks a path and normalises it, relative to the root. The error says why the path may not be used. Otherwise, the path as
    /// it is.
    pub fn name(&self, path: &Path) -> Result<String> {
        let Some(root) = &self.root else { return Ok(path.to_string_lossy().into_owned()) };
        let refusal = |why: &str| Error::new(format!("the page cannot use {}, as {why}", path.display()));
        let outside =
            || refusal("it is outside the working folder").help("start `tabletune serve` in a folder that holds it");
        let mut inside = PathBuf::new();
        for part in self.relative_to(root, path).as_deref().unwrap_or(path).components() {
            match part {
                Component::Normal(name) => inside.push(name),
                Component::CurDir => {}
                Component::ParentDir if inside.pop() => {}
                Component::ParentDir | Component::RootDir | Component::Prefix(_) => return Err(outside()),
            }
        }
        if let Some(fault) = inside.iter().find_map(|part| System::HOST.why_name_is_invalid(&part.to_string_lossy())) {
            return Err(refusal(&fault));
        }
        // A link may lead out of the sandbox. The file may not exist yet, so its nearest ancestor that does is checked.
        let whole = root.join(&inside);
        let exists = |path: &&Path| self.files.is_link(path) || self.files.kind(path).is_some();
        let nearest = whole.ancestors().find(exists).unwrap_or(root);
        let real = self.files.canonicalize(nearest).map_err(|_| outside())?;
        let real = real.strip_prefix(root).map_err(|_| outside())?;
        let is_allowed = |path: &Path| {
            EXTENSIONS.iter().any(|known| path.extension().is_some_and(|it| it.eq_ignore_ascii_case(known)))
        };
        if inside.iter().chain(real).any(|part| part.to_string_lossy().starts_with('.')) {
            Err(refusal("it is hidden"))
        } else if !is_allowed(&inside) || (nearest == whole && !is_allowed(real)) {
            Err(refusal("it is not a .toml, .game or .csv file"))
        } else {
            Ok(System::HOST.plain_path(&inside.to_string_lossy()))
        }
    }

    /// The first `most` bytes of a file, or of its draft. `None` if there is neither.
    pub fn read(&self, path: &Path, most: usize) -> Result<Option<Vec<u8>>> {
        let name = self.name(path)?;
        let path = if self.root.is_some() { Path::new(&name) } else { path };
        if self.root.is_some() {
            self.requested.lock().unwrap_or_else(PoisonError::into_inner).insert(name.clone());
        }
        if let Some(draft) = self.drafts.get(&name) {
            return Ok(Some(draft.bytes().take(most).collect()));
        }
        match self.kind(path) {
            None | Some(FileKind::Folder) => Ok(None),
            // A command may be given a pipe, but a server must not wait for one.
            Some(FileKind::Special) if self.root.is_some() => Ok(None),
            Some(FileKind::File | FileKind::Special) => {
                self.files.read(&self.locate(path), most).map(Some).map_err(|cause| Error::file("read", path, &cause))
            }
        }
    }

    /// What is at this path, leaving drafts aside. `None` if nothing is, or if it is outside the sandbox.
    pub fn kind(&self, path: &Path) -> Option<FileKind> {
        self.files.kind(&self.locate(path)).filter(|_| self.is_in_reach(path))
    }

    fn is_in_reach(&self, path: &Path) -> bool {
        self.root.as_ref().is_none_or(|root| self.canonical(path).is_some_and(|real| real.starts_with(root)))
    }

    pub fn is_file(&self, path: &Path) -> bool {
        self.kind(path) == Some(FileKind::File)
    }

    pub fn is_folder(&self, path: &Path) -> bool {
        self.kind(path) == Some(FileKind::Folder)
    }

    /// The absolute path, with every link followed. `None` if nothing is there.
    pub fn canonical(&self, path: &Path) -> Option<PathBuf> {
        self.files.canonicalize(&self.locate(path)).ok()
    }

    /// The names of up to 1,000 files in the same folder as this path, from which to suggest a near match.
    pub fn names_beside(&self, path: &Path) -> Vec<String> {
        let folder = Path::new(".").join(path).with_file_name("");
        let entries = if self.is_in_reach(&folder) { self.files.list(&self.locate(&folder), 1000) } else { Vec::new() };
        entries.iter().filter_map(|entry| Some(entry.file_name()?.to_string_lossy().into_owned())).collect()
    }

    /// In a sandbox, the name of every file that [`read`](Self::read) has been asked for, whether or not it was there.
    pub fn requested(&self) -> Vec<String> {
        self.requested.lock().unwrap_or_else(PoisonError::into_inner).iter().cloned().collect()
    }

    /// A relative path starts from the sandbox's root.
    fn locate(&self, path: &Path) -> PathBuf {
        self.root.as_ref().map_or_else(|| path.to_owned(), |root| root.join(path))
    }

    /// What is left of an absolute path after `root`. `None` if the path is relative, or never enters `root`.
    ///
    /// The two may spell the way there differently: through a link, in other capitals, or as `C:` and `\\?\C:`. So each
    /// of the path's ancestors is made canonical before it is compared.
    fn relative_to(&self, root: &Path, path: &Path) -> Option<PathBuf> {
        let ancestors: Vec<&Path> = path.ancestors().filter(|ancestor| ancestor.is_absolute()).collect();
        ancestors.into_iter().rev().find_map(|ancestor| {
            let entered = self.files.canonicalize(ancestor).ok()?.strip_prefix(root).ok()?.to_owned();
            Some(entered.join(path.strip_prefix(ancestor).ok()?))
        })
    }
}
