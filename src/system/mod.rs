//! The rules that differ between Linux, macOS and Windows: file names, paths, shell quoting and write errors.
//!
//! Each rule is a pure function of a [`System`], so the rules of all three systems can be tested on any one of them.

mod names;
mod paths;
mod shell;
mod writes;

pub use names::{FileNames, portable_stem};
pub use shell::{command_line, operand, with_single_quotes};
pub use writes::unless_unsupported;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum System {
    /// Also stands for any other Unix.
    Linux,
    MacOs,
    Windows,
}

impl System {
    /// The system that this program was built for.
    pub const HOST: Self = match (cfg!(windows), cfg!(target_os = "macos")) {
        (true, _) => Self::Windows,
        (_, true) => Self::MacOs,
        _ => Self::Linux,
    };

    const ALL: [Self; 3] = [Self::Linux, Self::MacOs, Self::Windows];
}
