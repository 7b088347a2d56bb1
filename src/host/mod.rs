//! What the core needs from the machine that it runs on: files, a clock, a cache, a way to run WebAssembly, and peers.
//!
//! The core does no input or output of its own, and `clippy.toml` holds it to that. A face such as the command line
//! passes in a [`Host`]. The one for an operating system is in `native`, and the one for a browser in `web`.

mod disk;

use std::any::Any;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

pub use disk::Disk;

#[derive(Clone, Copy)]
pub struct Host {
    pub files: &'static dyn Files,
    pub clock: &'static dyn Clock,
    /// Without a runtime, game files are interpreted.
    pub runtime: Option<&'static dyn Runtime>,
    pub cache: Option<&'static dyn Cache>,
}

/// Keeps the results of long computations from one run of the program to the next. Any entry may be lost at any time.
pub trait Cache: Sync {
    /// The bytes that this build of the program stored under the key, if they are still there and undamaged.
    fn load(&self, key: &[u8]) -> Option<Vec<u8>>;

    /// Stores the bytes if it can. A failure is not an error, as they can be computed again.
    fn store(&self, key: &[u8], bytes: &[u8]);
}

/// Copies of the program that run one command together. They take the place of threads where those cannot share memory.
pub trait Peers: Send + Sync {
    /// This copy's number, from 0.
    fn rank(&self) -> usize;

    /// How many there are, with this one.
    fn count(&self) -> usize;

    /// Sends a message to all the others, and waits for one from each. Returns them all in the order of their ranks, this
    /// copy's included. `None` if the command is stopped first.
    fn all_gather(&self, own: &[u8]) -> Option<Vec<Vec<u8>>>;

    /// Whether another copy is known to have come to the next [`all_gather`](Self::all_gather), and so to be idle.
    fn is_awaited(&self) -> bool;
}

/// A file system. The core reads it through a [`Disk`].
pub trait Files: Sync {
    /// What is at this path, after following any links. `None` if nothing is.
    fn kind(&self, path: &Path) -> Option<FileKind>;

    /// Whether the path is a symbolic link, even one that leads nowhere.
    fn is_link(&self, path: &Path) -> bool;

    /// The absolute path, with every link followed.
    fn canonicalize(&self, path: &Path) -> io::Result<PathBuf>;

    /// The first `most` entries of a folder. A folder that cannot be read has none.
    fn list(&self, folder: &Path, most: usize) -> Vec<PathBuf>;

    /// The first `most` bytes of a file.
    fn read(&self, path: &Path, most: usize) -> io::Result<Vec<u8>>;

    /// Writes a file atomically: after a failure, the file is as it was.
    /// Two programs must not do so at once, which [`lock`](Self::lock) can prevent.
    fn replace(&self, path: &Path, content: &[u8]) -> io::Result<()>;

    /// Waits for an exclusive lock on this file, which is made if it is missing. The lock is held until the result is
    /// dropped, or the program ends.
    fn lock(&self, path: &Path) -> io::Result<Box<dyn Any>>;
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FileKind {
    File,
    Folder,
    /// A pipe, a socket or a device.
    Special,
}

/// A monotonic clock. It paces batches and progress reports, and never decides a result.
pub trait Clock: Sync {
    /// The time since some fixed moment.
    fn now(&self) -> Duration;
}

/// Compiles WebAssembly to machine code. The errors of these three traits are causes for a message, such as "there is
/// no compiler for this kind of machine".
pub trait Runtime: Sync {
    /// Whether a module may use the instructions that multiply to 128 bits.
    fn has_wide_arithmetic(&self) -> bool;

    /// The module imports nothing, and exports [`MEMORY`] and [`ENTRY`].
    fn compile(&self, wasm: &[u8]) -> Result<Arc<dyn Module>, String>;

    /// Does `work` on the thread's main stack. In a browser the program runs on a stack that can be suspended, from which
    /// each call of an [`Instance`] must switch to the main one. `work` must not come to a cancellation point, which suspends.
    fn on_the_main_stack(&self, work: &mut dyn FnMut()) {
        work();
    }
}

/// The name of a module's linear memory.
pub const MEMORY: &str = "memory";
/// The name of a module's one function, which takes an `i32` and returns nothing. A browser would allocate for an `i64`.
pub const ENTRY: &str = "play";

/// A compiled module, which all threads share.
pub trait Module: Send + Sync {
    fn instantiate(&self) -> Result<Box<dyn Instance>, String>;
}

/// One thread's copy of a module. Its memory is copied in and out, as a browser cannot lend it to another module.
pub trait Instance: Send {
    fn read(&self, address: usize, bytes: &mut [u8]);

    fn write(&mut self, address: usize, bytes: &[u8]);

    /// Calls [`ENTRY`], and then reads two areas, each from its address, even after a trap. Returns false for a trap.
    ///
    /// It is all one step, because in a browser each call between two modules costs more than the copying.
    fn call(&mut self, argument: i32, results: [(usize, &mut [u8]); 2]) -> bool;
}
