//! The output folder. Files are written to a hidden staging folder inside it, and are [published](Folder::publish)
//! (renamed into place) only when all of them are complete.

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
    /// The canonical paths of the files that the command reads.
    inputs: Vec<PathBuf>,
    /// Identifies the scenario, if the folder is named after it. Two scenarios may have the same default folder.
    pub(super) about: Option<String>,
    /// The folder's manifest as it was when the command began.
    pub(super) initial_manifest: Manifest,
    /// Locked while this run lives. A staging folder whose lock is free was left by a killed run, and can be removed.
    _lock: File,
    staging: TempDir,
    staged: Mutex<BTreeSet<String>>,
    /// Declared after `staging`, so that it is dropped after the staging folder has been removed.
    _created: CreatedFolders,
}

/// The folders that this run created, innermost first. On drop, those that are empty are removed.
struct CreatedFolders(Vec<PathBuf>);

impl Drop for CreatedFolders {
    fn drop(&mut self) {
        self.0.iter().try_for_each(fs::remove_dir).ok();
    }
}

impl Folder {
    /// Creates the folder if need be, and a staging folder inside it. So it fails early if the folder is not writable.
    pub fn open(path: &Path) -> Result<Self> {
        let prepare = || -> io::Result<Self> {
            let is_missing = |folder: &&Path| !folder.as_os_str().is_empty() && !folder.exists();
            let created = CreatedFolders(path.ancestors().take_while(is_missing).map(Path::to_owned).collect());
            fs::create_dir_all(path)?;
            let staging = tempfile::Builder::new().prefix(STAGING).tempdir_in(path)?;
            let lock = File::create(staging.path().join("locking"))?;
            // A failure is harmless: on a file system without locks, no other run can take the lock and remove this
            // staging folder either.
            lock.try_lock().ok();
            native::retrying(|| fs::rename(staging.path().join("locking"), staging.path().join("lock")))?;
            Ok(Self {
                path: path.to_owned(),
                inputs: Vec::new(),
                about: None,
                initial_manifest: Manifest::read(path),
                _lock: lock,
                staging,
                staged: Mutex::default(),
                _created: created,
            })
        };
        let folder = prepare()
            .map_err(|cause| Error::file("write to the folder", path, &cause).help("choose another with --out"))?;
        folder.clear_abandoned_staging();
        Ok(folder)
    }

    /// Records the files that the command reads. Publishing never deletes them.
    pub fn with_inputs(self, inputs: impl IntoIterator<Item = PathBuf>) -> Self {
        Self { inputs: inputs.into_iter().filter_map(|input| input.canonicalize().ok()).collect(), ..self }
    }

    /// Records the scenario that the folder is named after, if any.
    pub fn named_after(self, scenario: Option<String>) -> Self {
        Self { about: scenario, ..self }
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    pub(super) fn is_input(&self, name: &str) -> bool {
        self.path.join(name).canonicalize().is_ok_and(|path| self.inputs.contains(&path))
    }

    /// Fails if writing any of `names` would replace a file that tabletune did not write. A name that ends in `/` is a
    /// folder.
    pub fn check_for_conflicts(&self, names: &[&str]) -> Result<()> {
        let own = Manifest::read(&self.path);
        let is_in_the_way = |name: &str| {
            let path = self.path.join(name.trim_end_matches('/'));
            let is_fit =
                if name.ends_with('/') { path.is_dir() } else { own.files.contains_key(name) && !path.is_dir() };
            (path.symlink_metadata().is_ok() && !is_fit).then_some(path)
        };
        let Some(path) = names.iter().copied().find_map(is_in_the_way) else { return Ok(()) };
        if Manifest::read(&self.path) != own {
            // Another command has just published here, so check again with its manifest.
            return self.check_for_conflicts(names);
        }
        Err(Error::new(format!("{} is in the way, and tabletune did not write it", path.display()))
            .help("move it, or choose another folder with --out"))
    }

    /// Creates a staged file, to be written in pieces and then passed to [`close`](Self::close).
    pub fn create(&self, name: &str) -> Result<BufWriter<File>> {
        assert!(manifest::is_own_name(name), "{name} would never be cleared away");
        self.staged.lock().unwrap_or_else(PoisonError::into_inner).insert(name.to_owned());
        let file = File::create(self.staged_path(name)).map_err(|cause| self.failed(name, &cause))?;
        Ok(BufWriter::with_capacity(1 << 16, file))
    }

    /// Flushes a staged file, and syncs it to the disk.
    pub fn close(&self, name: &str, file: BufWriter<File>) -> Result<()> {
        let file = file.into_inner().map_err(io::IntoInnerError::into_error);
        file.and_then(|file| system::unless_unsupported(file.sync_data())).map_err(|cause| self.failed(name, &cause))
    }

    /// Writes a whole staged file.
    pub fn add(&self, name: &str, write: impl FnOnce(&mut BufWriter<File>) -> io::Result<()>) -> Result<()> {
        let mut file = self.create(name)?;
        write(&mut file).map_err(|cause| self.failed(name, &cause))?;
        self.close(name, file)
    }

    /// The error for a failure to write the file `name`.
    pub fn failed(&self, name: &str, cause: &io::Error) -> Error {
        Error::file("write", &self.path.join(name), cause).help("any earlier results in the folder are as they were")
    }

    pub(super) fn staged(&self) -> BTreeSet<String> {
        self.staged.lock().unwrap_or_else(PoisonError::into_inner).clone()
    }

    pub(super) fn staged_path(&self, name: &str) -> PathBuf {
        self.staging.path().join(name.replace('/', "-"))
    }

    /// Removes the staging folders that killed runs have left behind.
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
