//! What differs between Linux, macOS and Windows.
//!
//! Each decision is a pure function of a [`System`], so that all three are tested on any one of them.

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
