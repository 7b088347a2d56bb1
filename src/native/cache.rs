//! The [`Cache`] for an operating system: a folder with one file for each entry.
//!
//! A file is named by a hash of its key and of this build of the program, and starts with a checksum. It is written under
//! another name and then renamed, so processes that share the folder never see half of one. When the folder is over its
//! size, the entries that were used longest ago are removed.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::LazyLock;
use std::time::SystemTime;

use sha2::{Digest, Sha256};

use crate::host::Cache;

/// Names the folder for the cache, in place of the system's. If it is empty, nothing is cached.
const FOLDER_VARIABLE: &str = "TABLETUNE_CACHE";
const MOST_BYTES: u64 = 256 << 20;
/// Only files with this extension are ever removed.
const EXTENSION: &str = "tabletune-policy";

static FOLDER: LazyLock<Option<Folder>> = LazyLock::new(|| {
    let chosen = std::env::var_os(FOLDER_VARIABLE).map(PathBuf::from);
    let path = chosen.or_else(|| Some(dirs::cache_dir()?.join("tabletune"))).filter(|it| !it.as_os_str().is_empty())?;
    // Any change to the program may change what is learnt, even if its version number stays the same.
    let program = std::env::current_exe().and_then(fs::metadata).ok()?;
    let build = format!("{} {} {:?}", env!("CARGO_PKG_VERSION"), program.len(), program.modified().ok()?);
    Some(Folder { path, build, most_bytes: MOST_BYTES })
});

pub struct UserCache;

impl Cache for UserCache {
    fn load(&self, key: &[u8]) -> Option<Vec<u8>> {
        FOLDER.as_ref()?.load(key)
    }

    fn store(&self, key: &[u8], bytes: &[u8]) {
        FOLDER.as_ref().and_then(|folder| folder.store(key, bytes).ok());
    }
}

struct Folder {
    path: PathBuf,
    build: String,
    most_bytes: u64,
}

/// It covers the file's name, so that an entry which is copied over another is not taken for that one.
fn checksum(file: &Path, bytes: &[u8]) -> [u8; 32] {
    Sha256::new()
        .chain_update(file.file_name().unwrap_or_default().as_encoded_bytes())
        .chain_update(bytes)
        .finalize()
        .into()
}

impl Folder {
    fn file(&self, key: &[u8]) -> PathBuf {
        let hash = Sha256::new().chain_update(&self.build).chain_update(key).finalize();
        self.path.join(format!("{hash:x}.{EXTENSION}"))
    }

    fn load(&self, key: &[u8]) -> Option<Vec<u8>> {
        let file = self.file(key);
        let content = fs::read(&file).ok()?;
        let (_, bytes) = content.split_first_chunk().filter(|(stored, bytes)| **stored == checksum(&file, bytes))?;
        File::options().append(true).open(&file).and_then(|it| it.set_modified(SystemTime::now())).ok();
        Some(bytes.to_vec())
    }

    fn store(&self, key: &[u8], bytes: &[u8]) -> io::Result<()> {
        fs::create_dir_all(&self.path)?;
        // With the extension, a temporary file that a killed process leaves is removed in its turn.
        let (file, suffix) = (self.file(key), format!(".{EXTENSION}"));
        let mut temporary = tempfile::Builder::new().suffix(&suffix).tempfile_in(&self.path)?;
        temporary.write_all(&[&checksum(&file, bytes), bytes].concat())?;
        temporary.persist(file)?;
        self.evict()
    }

    fn evict(&self) -> io::Result<()> {
        let paths = fs::read_dir(&self.path)?.flatten().map(|entry| entry.path());
        let entry = |path: PathBuf| {
            let metadata = path.metadata().ok().filter(|_| path.extension().is_some_and(|it| it == EXTENSION))?;
            Some((metadata.modified().ok()?, metadata.len(), path))
        };
        let mut entries = Vec::from_iter(paths.filter_map(entry));
        entries.sort();
        let mut total = 0;
        for (_, bytes, path) in entries.into_iter().rev() {
            total += bytes;
            if total > self.most_bytes {
                // Another process may have removed it already.
                fs::remove_file(path).ok();
            }
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use super::*;

    fn folder(path: &Path, build: &str) -> Folder {
        Folder { path: path.to_owned(), build: build.to_owned(), most_bytes: 3 * (32 + 100) }
    }

    #[test]
    fn an_entry_is_found_only_by_its_key_and_its_build_and_only_while_it_is_whole() {
        let temporary = tempfile::tempdir().unwrap();
        let cache = folder(temporary.path(), "one");
        cache.store(b"a", &[1; 100]).unwrap();
        assert_eq!(cache.load(b"a"), Some(vec![1; 100]));
        assert_eq!((cache.load(b"b"), folder(temporary.path(), "two").load(b"a")), (None, None));

        let whole = fs::read(cache.file(b"a")).unwrap();
        fs::write(cache.file(b"b"), &whole).unwrap();
        assert_eq!(cache.load(b"b"), None);
        for damaged in [&whole[..0], &whole[..20], &whole[..131], &[&whole[..131], &[2]].concat()] {
            fs::write(cache.file(b"a"), damaged).unwrap();
            assert_eq!(cache.load(b"a"), None);
        }
    }

    #[test]
    fn the_entry_that_was_used_longest_ago_makes_room_and_other_files_are_left_alone() {
        let temporary = tempfile::tempdir().unwrap();
        let (cache, notes) = (folder(temporary.path(), "one"), temporary.path().join("notes.txt"));
        fs::write(&notes, [0; 1000]).unwrap();
        for (key, age) in [(b"a", 30), (b"b", 20), (b"c", 10)] {
            cache.store(key, &[1; 100]).unwrap();
            let file = File::options().append(true).open(cache.file(key)).unwrap();
            file.set_modified(SystemTime::now() - Duration::from_secs(age)).unwrap();
        }
        assert!(cache.load(b"a").is_some());
        cache.store(b"d", &[1; 100]).unwrap();
        assert_eq!([b"a", b"b", b"c", b"d"].map(|key| cache.load(key).is_some()), [true, false, true, true]);
        assert!(notes.exists());
    }
}
