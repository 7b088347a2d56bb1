//! The [`Host`] for a web worker: the files that the page keeps, the browser's clock and its WebAssembly compiler.

use std::any::Any;
use std::io;
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use indexmap::IndexSet;

use super::worker::{self, GameInstance, GameModule};
use crate::host::{Cache, Clock, ENTRY, FileKind, Files, Host, Instance, MEMORY, Module, Runtime};

pub static HOST: Host = Host { files: &Browser, clock: &Browser, runtime: Some(&Browser), cache: Some(&Browser) };

struct Browser;

/// The name under which the page keeps the file at this path. All paths are relative, and the top folder's name is empty.
fn name_of(path: &Path) -> String {
    let mut plain = PathBuf::new();
    for part in path.components() {
        match part {
            Component::CurDir => {}
            Component::ParentDir if plain.file_name().is_some() => _ = plain.pop(),
            Component::ParentDir | Component::Normal(_) | Component::RootDir | Component::Prefix(_) => plain.push(part),
        }
    }
    plain.to_string_lossy().into_owned()
}

/// A folder is there as long as a file is in it.
impl Files for Browser {
    fn kind(&self, path: &Path) -> Option<FileKind> {
        let (name, files) = (name_of(path), worker::file_names());
        if files.contains(&name) {
            return Some(FileKind::File);
        }
        (name.is_empty() || files.iter().any(|file| Path::new(file).starts_with(&name))).then_some(FileKind::Folder)
    }

    fn is_link(&self, _: &Path) -> bool {
        false
    }

    fn canonicalize(&self, path: &Path) -> io::Result<PathBuf> {
        self.kind(path).map(|_| name_of(path).into()).ok_or(io::ErrorKind::NotFound.into())
    }

    fn list(&self, folder: &Path, most: usize) -> Vec<PathBuf> {
        let name = name_of(folder);
        let entry = |file: String| Some(folder.join(Path::new(&file).strip_prefix(&name).ok()?.iter().next()?));
        IndexSet::<_>::from_iter(worker::file_names().into_iter().filter_map(entry)).into_iter().take(most).collect()
    }

    fn read(&self, path: &Path, most: usize) -> io::Result<Vec<u8>> {
        let mut bytes = worker::read_file(&name_of(path)).ok_or(io::ErrorKind::NotFound)?;
        bytes.truncate(most);
        Ok(bytes)
    }

    fn replace(&self, path: &Path, content: &[u8]) -> io::Result<()> {
        worker::write_file(&name_of(path), content);
        Ok(())
    }

    /// There is nothing to lock. The page stores all that a request wrote in one transaction, and makes the request again
    /// if another tab has written meanwhile.
    fn lock(&self, _: &Path) -> io::Result<Box<dyn Any>> {
        Ok(Box::new(()))
    }
}

impl Clock for Browser {
    fn now(&self) -> Duration {
        Duration::from_micros((worker::now() * 1000.0) as u64)
    }
}

impl Cache for Browser {
    fn load(&self, key: &[u8]) -> Option<Vec<u8>> {
        worker::load_policy(&key.escape_ascii().to_string())
    }

    fn store(&self, key: &[u8], bytes: &[u8]) {
        worker::store_policy(&key.escape_ascii().to_string(), bytes);
    }
}

impl Runtime for Browser {
    fn has_wide_arithmetic(&self) -> bool {
        false
    }

    fn compile(&self, wasm: &[u8]) -> Result<Arc<dyn Module>, String> {
        Ok(Arc::new(worker::compile_a_game(wasm).map_err(|cause| format!("{cause:?}"))?))
    }

    fn on_the_main_stack(&self, mut work: &mut dyn FnMut()) {
        worker::call_back(&mut work);
    }
}

impl Module for GameModule {
    fn instantiate(&self) -> Result<Box<dyn Instance>, String> {
        Ok(Box::new(GameInstance::new(self, MEMORY, ENTRY).map_err(|cause| format!("{cause:?}"))?))
    }
}

impl Instance for GameInstance {
    fn read(&self, address: usize, bytes: &mut [u8]) {
        Self::read(self, address, bytes.as_mut_ptr(), bytes.len());
    }

    fn write(&mut self, address: usize, bytes: &[u8]) {
        Self::write(self, address, bytes.as_ptr(), bytes.len());
    }

    fn call(&mut self, argument: i32, results: [(usize, &mut [u8]); 2]) -> bool {
        let mut copies = results.map(|(address, bytes)| [address, bytes.as_mut_ptr().expose_provenance(), bytes.len()]);
        Self::call(self, argument, copies.as_mut_ptr().cast())
    }
}
