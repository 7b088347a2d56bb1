//! The command line: arguments in; text, files and an exit code out.

mod args;
mod commands;
mod console;
mod delivery;
mod help;
mod signals;
mod simulate;
mod values;

use std::process::ExitCode;

/// How a command ended, short of an error.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Exit {
    Done,
    NotMet,
    /// With the signal's own code.
    Interrupted(u8),
}

const BAD_INPUT: u8 = 2;

/// The `tabletune` binary's entry point, and no part of the library's interface.
pub fn main() -> ExitCode {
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
