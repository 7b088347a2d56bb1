//! The output folder. Files are staged out of sight and moved into place only when all are whole.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io::{self, BufWriter, Read};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use tempfile::TempDir;

use crate::error::{Error, Result};

/// Lists the files that the last run wrote, so that the next can clear them away and leave all others alone.
const MANIFEST: &str = ".tabletune";
const STAGING: &str = ".tabletune-staging-";
const OWN_NAMES: [&str; 13] = [
    "results.json",
    "summary.csv",
    "distributions.csv",
    "breakdowns.csv",
    "comparison.csv",
    "sensitivity.csv",
    "sensitivity_by_agent.csv",
    "odds.csv",
    "trials.csv",
    "tuned.toml",
    "report.html",
    "report.md",
    "brief.md",
];

pub struct Folder {
    path: PathBuf,
    /// Locked for as long as this run lives, which tells its staging folder from one that a killed run left.
    _lock: File,
    staging: TempDir,
    staged: Mutex<BTreeSet<String>>,
    /// A file of the previous run that is not stale.
    kept: Option<&'static str>,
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
            fs::rename(staging.path().join("locking"), staging.path().join("lock"))?;
            Ok(Self { path: path.to_owned(), _lock: lock, staging, staged: Mutex::default(), kept: None, _made: made })
        };
        let folder = prepare()
            .map_err(|cause| Error::file("write to the folder", path, &cause).help("choose another with --out"))?;
        folder.clear_abandoned_staging();
        Ok(folder)
    }

    pub fn keeping(self, name: &'static str) -> Self {
        Self { kept: Some(name), ..self }
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Refuses if writing any of these would replace someone else's file.
    pub fn make_room_for(&self, names: &[&str]) -> Result<()> {
        let taken: Vec<_> = names.iter().filter(|name| self.path.join(name).symlink_metadata().is_ok()).collect();
        if taken.is_empty() {
            return Ok(());
        }
        let own = self.manifest();
        let is_own = |name: &str| own.as_ref().map_or_else(|| self.holds_results(), |own| own.contains(name));
        match taken.into_iter().find(|name| !is_own(name) || self.path.join(name).is_dir()) {
            None => Ok(()),
            Some(name) => Err(Error::new(format!(
                "{} is in the way, and tabletune did not write it",
                self.path.join(name).display()
            ))
            .help("move it, or choose another folder with --out")),
        }
    }

    /// Starts a file that is written bit by bit.
    pub fn create(&self, name: &str) -> Result<BufWriter<File>> {
        debug_assert!(is_own_name(name), "{name} would never be cleared away");
        self.staged.lock().unwrap_or_else(PoisonError::into_inner).insert(name.to_owned());
        let file = File::create(self.staged_path(name)).map_err(|cause| self.failed(name, &cause))?;
        Ok(BufWriter::with_capacity(1 << 16, file))
    }

    pub fn close(&self, name: &str, file: BufWriter<File>) -> Result<()> {
        let file = file.into_inner().map_err(io::IntoInnerError::into_error);
        file.and_then(|file| file.sync_data()).map_err(|cause| self.failed(name, &cause))
    }

    pub fn add(&self, name: &str, write: impl FnOnce(&mut BufWriter<File>) -> io::Result<()>) -> Result<()> {
        let mut file = self.create(name)?;
        write(&mut file).map_err(|cause| self.failed(name, &cause))?;
        self.close(name, file)
    }

    pub fn failed(&self, name: &str, cause: &io::Error) -> Error {
        Error::file("write", &self.path.join(name), cause).help("any earlier results in the folder are as they were")
    }

    /// Moves the staged files into place, removes what is left of the previous run, and returns the new names.
    pub fn commit(self) -> Result<Vec<String>> {
        let staged = self.staged.lock().unwrap_or_else(PoisonError::into_inner).clone();
        self.make_room_for(&staged.iter().map(String::as_str).collect::<Vec<_>>())?;
        let previous = self.manifest().unwrap_or_default();
        let publish = |name: &str| fs::rename(self.staged_path(name), self.path.join(name));
        let list = |names: &BTreeSet<String>| {
            fs::write(self.staged_path(MANIFEST), names.iter().map(|name| format!("{name}\n")).collect::<String>())?;
            publish(MANIFEST)
        };
        let swap = || -> io::Result<()> {
            if staged.iter().any(|name| name.starts_with("plots/")) {
                fs::create_dir_all(self.path.join("plots"))?;
            }
            list(&(&previous | &staged))?;
            staged.iter().try_for_each(|name| publish(name))?;
            let mut current = staged.clone();
            current.extend(previous.iter().filter(|name| Some(name.as_str()) == self.kept).cloned());
            for stale in &previous - &current {
                fs::remove_file(self.path.join(stale)).ok();
            }
            if previous.iter().any(|name| name.starts_with("plots/")) {
                // This succeeds only if it is empty.
                fs::remove_dir(self.path.join("plots")).ok();
            }
            list(&current)
        };
        swap().map_err(|cause| Error::file("write to the folder", &self.path, &cause))?;
        Ok(staged.into_iter().collect())
    }

    fn staged_path(&self, name: &str) -> PathBuf {
        self.staging.path().join(name.replace('/', "-"))
    }

    fn manifest(&self) -> Option<BTreeSet<String>> {
        let listed = fs::read_to_string(self.path.join(MANIFEST)).ok()?;
        Some(listed.lines().filter(|name| is_own_name(name)).map(str::to_owned).collect())
    }

    /// Recognises an output folder that was copied without its hidden manifest.
    fn holds_results(&self) -> bool {
        let mut start = Vec::new();
        File::open(self.path.join("results.json")).and_then(|file| file.take(200).read_to_end(&mut start)).ok();
        ["\"format\"", "\"command\"", "\"reproduce\""].iter().all(|key| String::from_utf8_lossy(&start).contains(key))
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

fn is_own_name(name: &str) -> bool {
    let picture =
        name.strip_prefix("plots/").and_then(|file| file.strip_suffix(".svg").or_else(|| file.strip_suffix(".png")));
    OWN_NAMES.contains(&name)
        || picture.is_some_and(|stem| stem.chars().all(|c| c.is_alphanumeric() || "-_".contains(c)))
}
