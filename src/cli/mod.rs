//! The command-line interface: parses the arguments, runs the command, and turns its outcome into an exit code.

mod args;
mod commands;
mod console;
mod delivery;
mod help;
mod signals;
mod simulate;
mod values;

use std::process::ExitCode;

/// How a command ended, if not with an error.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Exit {
    Done,
    /// The command ran, but its condition does not hold: for example, `check` failed or `tune` missed its target.
    NotMet,
    /// Stopped by a signal. The exit code is 128 plus the signal's number.
    Interrupted(u8),
}

/// The exit code for any error.
const BAD_INPUT: u8 = 2;

/// The entry point of the `tabletune` binary. It is not part of the library's API.
pub fn main() -> ExitCode {
    // On Windows, the main thread's own stack is too small for the longest expressions.
    match std::thread::Builder::new().stack_size(crate::native::STACK_BYTES).spawn(run) {
        Ok(thread) => thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)),
        Err(_) => run(),
    }
}

fn run() -> ExitCode {
    match commands::dispatch(args::Cli::read().command) {
        Ok(Exit::Done) => ExitCode::SUCCESS,
        Ok(Exit::NotMet) => ExitCode::from(1),
        Ok(Exit::Interrupted(code)) => ExitCode::from(code),
        Err(error) => {
            console::error(&error);
            ExitCode::from(BAD_INPUT)
        }
    }
}
