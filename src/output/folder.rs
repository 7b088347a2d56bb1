//! The output folder. Files are staged out of sight, and [published](Folder::publish) only when all are whole.

use crate::native;
use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io::{self, BufWriter};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use tempfile::TempDir;

use super::manifest::{self, Manifest};
use crate::error::{Error, Result};
use crate::system;

const STAGING: &str = ".tabletune-staging-";

pub struct Folder {
    path: PathBuf,
    /// The real paths of the files that the command reads.
    inputs: Vec<PathBuf>,
    /// The scenario, if the folder is named after it. Another may go by the same name.
    pub(super) about: Option<String>,
    /// What it held when the command began.
    pub(super) found: Manifest,
    /// Locked for as long as this run lives, which tells its staging folder from one that a killed run left.
    _lock: File,
    staging: TempDir,
    staged: Mutex<BTreeSet<String>>,
    /// Dropped after the staging folder.
    _made: Made,
}

/// The folders that had to be made, from the innermost. They go again if nothing is left in them.
struct Made(Vec<PathBuf>);

impl Drop for Made {
    fn drop(&mut self) {
        self.0.iter().try_for_each(fs::remove_dir).ok();
    }
}

impl Folder {
    /// Makes sure that the folder can be written to.
    pub fn open(path: &Path) -> Result<Self> {
        let prepare = || -> io::Result<Self> {
            let is_missing = |folder: &&Path| !folder.as_os_str().is_empty() && !folder.exists();
            let made = Made(path.ancestors().take_while(is_missing).map(Path::to_owned).collect());
            fs::create_dir_all(path)?;
            let staging = tempfile::Builder::new().prefix(STAGING).tempdir_in(path)?;
            let lock = File::create(staging.path().join("locking"))?;
            // Where files cannot be locked, nobody clears staging folders away either.
            lock.try_lock().ok();
            native::retrying(|| fs::rename(staging.path().join("locking"), staging.path().join("lock")))?;
            Ok(Self {
                path: path.to_owned(),
                inputs: Vec::new(),
                about: None,
                found: Manifest::read(path),
                _lock: lock,
                staging,
                staged: Mutex::default(),
                _made: made,
            })
        };
        let folder = prepare()
            .map_err(|cause| Error::file("write to the folder", path, &cause).help("choose another with --out"))?;
        folder.clear_abandoned_staging();
        Ok(folder)
    }

    /// The same, for a command that reads these files. None of them is ever removed.
    pub fn sparing(self, inputs: impl IntoIterator<Item = PathBuf>) -> Self {
        Self { inputs: inputs.into_iter().filter_map(|input| input.canonicalize().ok()).collect(), ..self }
    }

    pub fn named_after(self, scenario: Option<String>) -> Self {
        Self { about: scenario, ..self }
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    pub(super) fn is_input(&self, name: &str) -> bool {
        self.path.join(name).canonicalize().is_ok_and(|path| self.inputs.contains(&path))
    }

    /// Refuses if writing any of these would replace someone else's file. A name that ends in `/` is a folder's.
    pub fn make_room_for(&self, names: &[&str]) -> Result<()> {
        let own = Manifest::read(&self.path);
        let is_in_the_way = |name: &str| {
            let path = self.path.join(name.trim_end_matches('/'));
            let is_fit =
                if name.ends_with('/') { path.is_dir() } else { own.files.contains_key(name) && !path.is_dir() };
            (path.symlink_metadata().is_ok() && !is_fit).then_some(path)
        };
        let Some(path) = names.iter().copied().find_map(is_in_the_way) else { return Ok(()) };
        if Manifest::read(&self.path) != own {
            // Another command has just published.
            return self.make_room_for(names);
        }
        Err(Error::new(format!("{} is in the way, and tabletune did not write it", path.display()))
            .help("move it, or choose another folder with --out"))
    }

    /// Starts a file that is written bit by bit.
    pub fn create(&self, name: &str) -> Result<BufWriter<File>> {
        debug_assert!(manifest::is_own_name(name), "{name} would never be cleared away");
        self.staged.lock().unwrap_or_else(PoisonError::into_inner).insert(name.to_owned());
        let file = File::create(self.staged_path(name)).map_err(|cause| self.failed(name, &cause))?;
        Ok(BufWriter::with_capacity(1 << 16, file))
    }

    pub fn close(&self, name: &str, file: BufWriter<File>) -> Result<()> {
        let file = file.into_inner().map_err(io::IntoInnerError::into_error);
        file.and_then(|file| system::unless_unsupported(file.sync_data())).map_err(|cause| self.failed(name, &cause))
    }

    pub fn add(&self, name: &str, write: impl FnOnce(&mut BufWriter<File>) -> io::Result<()>) -> Result<()> {
        let mut file = self.create(name)?;
        write(&mut file).map_err(|cause| self.failed(name, &cause))?;
        self.close(name, file)
    }

    pub fn failed(&self, name: &str, cause: &io::Error) -> Error {
        Error::file("write", &self.path.join(name), cause).help("any earlier results in the folder are as they were")
    }

    pub(super) fn staged(&self) -> BTreeSet<String> {
        self.staged.lock().unwrap_or_else(PoisonError::into_inner).clone()
    }

    pub(super) fn staged_path(&self, name: &str) -> PathBuf {
        self.staging.path().join(name.replace('/', "-"))
    }

    fn clear_abandoned_staging(&self) {
        for entry in self.path.read_dir().into_iter().flatten().flatten() {
            let is_other = entry.file_name().to_string_lossy().starts_with(STAGING)
                && self.staging.path().file_name() != Some(&entry.file_name());
            if is_other
                && File::options().write(true).open(entry.path().join("lock")).is_ok_and(|lock| lock.try_lock().is_ok())
            {
                fs::remove_dir_all(entry.path()).ok();
            }
        }
    }
}
