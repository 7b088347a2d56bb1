//! Ctrl-C, a time limit and a closed terminal all mean the same: stop, and keep what has been played.

use std::ffi::c_int;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

use signal_hook::consts::{SIGINT, SIGTERM};

use crate::engine::{Backend, Control};
use crate::native::HOST;

/// A signal handler can do no more than leave a note, and Windows has no way to wait for one.
const POLL: Duration = Duration::from_millis(10);
/// Signals this close together are one: `timeout` signals a program and then its group.
const ECHO: Duration = Duration::from_millis(500);

pub struct Signals {
    pub control: Control,
    /// When the first signal came, and its exit code.
    first: OnceLock<(Instant, u8)>,
}

impl Signals {
    /// The first signal stops the work. A later one gives up on writing it too.
    pub fn listen(backend: Option<Backend>) -> Arc<Self> {
        let signals = Arc::new(Self { control: Control::new(HOST, backend), first: OnceLock::new() });
        let note = Arc::new(AtomicUsize::new(0));
        let own = Arc::clone(&signals);
        let read = Arc::clone(&note);
        let listener = std::thread::Builder::new().spawn(move || {
            loop {
                std::thread::sleep(POLL);
                if let code @ 1.. = read.swap(0, SeqCst) {
                    own.hear(code as u8);
                }
            }
        });
        for signal in [SIGINT, SIGTERM].into_iter().chain(hang_up()).filter(|_| listener.is_ok()) {
            signal_hook::flag::register_usize(signal, Arc::clone(&note), 128 + signal as usize).ok();
        }
        signals
    }

    /// 128 and the number of the first signal, as a shell would report it.
    pub fn exit_code(&self) -> Option<u8> {
        self.first.get().map(|(_, code)| *code)
    }

    fn hear(&self, code: u8) {
        let (since, _) = self.first.get_or_init(|| (Instant::now(), code));
        if since.elapsed() > ECHO {
            std::process::exit(code.into());
        }
        self.control.stop();
    }
}

/// Unless the program was started to outlive its terminal, as by `nohup`. Linux can say so; elsewhere it is taken to
/// be, if its messages do not go to a terminal.
#[cfg(unix)]
fn hang_up() -> Option<c_int> {
    use std::io::IsTerminal;

    use signal_hook::consts::SIGHUP;

    let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
    let ignored = status.lines().find_map(|line| u128::from_str_radix(line.strip_prefix("SigIgn:")?.trim(), 16).ok());
    let is_heeded = ignored.map_or_else(|| std::io::stderr().is_terminal(), |mask| mask & (1 << (SIGHUP - 1)) == 0);
    is_heeded.then_some(SIGHUP)
}

#[cfg(not(unix))]
fn hang_up() -> Option<c_int> {
    None
}
