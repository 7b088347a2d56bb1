//! Graceful shutdown on SIGINT (Ctrl-C), SIGTERM and SIGHUP: the simulation stops, and the trials played so far are
//! kept.

use std::ffi::c_int;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

use signal_hook::consts::{SIGINT, SIGTERM};

use crate::engine::{Backend, Control};
use crate::native::HOST;

/// How often a thread checks for a signal. A handler can safely do no more than set a flag, and on Windows there is no
/// way to block until a signal comes.
const POLL_INTERVAL: Duration = Duration::from_millis(10);
/// Signals this close together count as one, because `timeout` signals a program and then its process group.
const DEBOUNCE: Duration = Duration::from_millis(500);

pub struct Signals {
    pub control: Control,
    /// When the first signal came, and its exit code.
    first: OnceLock<(Instant, u8)>,
}

impl Signals {
    /// Installs the handlers. The first signal stops the simulation. A later one exits at once, without waiting for the
    /// results to be written.
    pub fn listen(backend: Option<Backend>) -> Arc<Self> {
        let signals = Arc::new(Self { control: Control::new(HOST, backend), first: OnceLock::new() });
        let pending = Arc::new(AtomicUsize::new(0));
        let own = Arc::clone(&signals);
        let read = Arc::clone(&pending);
        let listener = std::thread::Builder::new().spawn(move || {
            loop {
                std::thread::sleep(POLL_INTERVAL);
                if let code @ 1.. = read.swap(0, SeqCst) {
                    own.handle(code as u8);
                }
            }
        });
        for signal in [SIGINT, SIGTERM].into_iter().chain(hang_up_signal()).filter(|_| listener.is_ok()) {
            signal_hook::flag::register_usize(signal, Arc::clone(&pending), 128 + signal as usize).ok();
        }
        signals
    }

    /// 128 plus the number of the first signal, as a shell would report it. `None` if no signal has come.
    pub fn exit_code(&self) -> Option<u8> {
        self.first.get().map(|(_, code)| *code)
    }

    fn handle(&self, code: u8) {
        let (since, _) = self.first.get_or_init(|| (Instant::now(), code));
        if since.elapsed() > DEBOUNCE {
            std::process::exit(code.into());
        }
        self.control.stop();
    }
}

/// SIGHUP, unless the program was started to outlive its terminal, as by `nohup`. On Linux, `/proc` tells whether the
/// signal is ignored. Elsewhere it is assumed to be ignored when standard error is not a terminal.
#[cfg(unix)]
fn hang_up_signal() -> Option<c_int> {
    use std::io::IsTerminal;

    use signal_hook::consts::SIGHUP;

    let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
    let ignored = status.lines().find_map(|line| u128::from_str_radix(line.strip_prefix("SigIgn:")?.trim(), 16).ok());
    let is_handled = ignored.map_or_else(|| std::io::stderr().is_terminal(), |mask| mask & (1 << (SIGHUP - 1)) == 0);
    is_handled.then_some(SIGHUP)
}

#[cfg(not(unix))]
fn hang_up_signal() -> Option<c_int> {
    None
}
