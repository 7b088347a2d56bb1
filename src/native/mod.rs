//! The [`Host`] for an operating system: its file system, its clock, its cache folder and wasmtime.

mod cache;

use std::any::Any;
use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::sync::LazyLock;
use std::time::{Duration, Instant};

use tempfile::TempPath;

use crate::games;
use crate::host::{Clock, Disk, FileKind, Files, Host};
use crate::model::Registry;
use crate::system::{self, System};

pub static HOST: Host = Host {
    files: &Native,
    clock: &Native,
    cache: Some(&cache::UserCache),
    #[cfg(feature = "compiler")]
    runtime: Some(&crate::jit::Wasmtime),
    #[cfg(not(feature = "compiler"))]
    runtime: None,
};

/// The built-in games, and any game file on this machine.
pub static REGISTRY: LazyLock<Registry> = LazyLock::new(|| games::registry(Disk::new(HOST.files)));

/// The stack size for a thread that checks or plays a game: as much as a program's main thread has on Linux.
pub const STACK_BYTES: usize = 8 << 20;

struct Native;

impl Files for Native {
    fn kind(&self, path: &Path) -> Option<FileKind> {
        let metadata = path.metadata().ok()?;
        Some(if metadata.is_file() {
            FileKind::File
        } else if metadata.is_dir() {
            FileKind::Folder
        } else {
            FileKind::Special
        })
    }

    fn is_link(&self, path: &Path) -> bool {
        path.is_symlink()
    }

    fn canonicalize(&self, path: &Path) -> io::Result<PathBuf> {
        path.canonicalize()
    }

    fn list(&self, folder: &Path, most: usize) -> Vec<PathBuf> {
        folder.read_dir().into_iter().flatten().flatten().take(most).map(|entry| entry.path()).collect()
    }

    fn read(&self, path: &Path, most: usize) -> io::Result<Vec<u8>> {
        let mut bytes = Vec::new();
        File::open(path)?.take(most as u64).read_to_end(&mut bytes)?;
        Ok(bytes)
    }

    /// Writes a temporary file with the old file's permissions, and renames it over the old file. The temporary file has
    /// a fixed name, so one that a killed program left behind goes at the next write.
    fn replace(&self, path: &Path, content: &[u8]) -> io::Result<()> {
        let temporary = path.with_file_name(".tabletune-saving.tmp");
        fs::remove_file(&temporary).ok();
        let mut file =
            tempfile::NamedTempFile::from_parts(File::create_new(&temporary)?, TempPath::try_from_path(temporary)?);
        if let Ok(old) = path.metadata() {
            if old.permissions().readonly() {
                return Err(io::ErrorKind::PermissionDenied.into());
            }
            system::unless_unsupported(file.as_file().set_permissions(old.permissions()))?;
        }
        file.write_all(content)?;
        // Dropping this removes the temporary file, unless it has been renamed.
        let written = file.into_temp_path();
        retrying(|| fs::rename(&written, path))
    }

    fn lock(&self, path: &Path) -> io::Result<Box<dyn Any>> {
        let file = File::options().write(true).create(true).truncate(false).open(path)?;
        system::unless_unsupported(file.lock())?;
        Ok(Box::new(file))
    }
}

impl Clock for Native {
    fn now(&self) -> Duration {
        static START: LazyLock<Instant> = LazyLock::new(Instant::now);
        START.elapsed()
    }
}

/// Renames or removes a file, and tries again for a moment while another program holds it. Virus scanners and search
/// indexers open each new file briefly.
pub fn retrying(change: impl FnMut() -> io::Result<()>) -> io::Result<()> {
    System::HOST.retrying(change, std::thread::sleep)
}
