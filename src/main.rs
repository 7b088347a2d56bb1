//! The `tabletune` command.

fn main() -> std::process::ExitCode {
    tabletune::command_line()
}
