//! The command line: arguments in; text, files and an exit code out.

mod args;
mod commands;
mod console;
mod delivery;
mod guides;
mod simulate;

use std::process::ExitCode;

use clap::Parser;

/// How a command ended, short of an error.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Exit {
    Done = 0,
    NotMet = 1,
    Interrupted = 130,
}

const BAD_INPUT: u8 = 2;

/// The `tabletune` binary's entry point, and no part of the library's interface.
pub fn main() -> ExitCode {
    match commands::dispatch(args::Cli::parse().command) {
        Ok(exit) => ExitCode::from(exit as u8),
        Err(error) => {
            console::error(&error);
            ExitCode::from(BAD_INPUT)
        }
    }
}
