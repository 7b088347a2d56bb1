//! Classifies the operating system's errors in writing a file. A file that is in use is retried with exponential
//! backoff, and an unsupported optional step is ignored.

use std::io;
use std::time::Duration;

use super::System;

/// The delays between the attempts of [`System::retrying`], in milliseconds.
const RETRY_DELAYS: [u64; 6] = [10, 20, 40, 80, 160, 320];

/// Turns a "not supported" error into success. Use it for optional steps such as flushing a file to the disk, which
/// network shares and memory sticks may not support.
pub fn unless_unsupported(outcome: io::Result<()>) -> io::Result<()> {
    outcome.or_else(|error| if System::HOST.means_unsupported(&error) { Ok(()) } else { Err(error) })
}

impl System {
    /// Runs `change`, and retries it after each of the [`RETRY_DELAYS`] while the error says that another program is
    /// using the file.
    pub fn retrying(
        self,
        mut change: impl FnMut() -> io::Result<()>,
        mut wait: impl FnMut(Duration),
    ) -> io::Result<()> {
        for delay in RETRY_DELAYS {
            match change() {
                Err(error) if self.means_in_use(&error) => wait(Duration::from_millis(delay)),
                outcome => return outcome,
            }
        }
        change()
    }

    fn means_in_use(self, error: &io::Error) -> bool {
        let codes: &[i32] = match self {
            // EBUSY, from a share on a Windows machine.
            Self::Linux | Self::MacOs => &[16],
            // ERROR_ACCESS_DENIED, ERROR_SHARING_VIOLATION and ERROR_LOCK_VIOLATION.
            Self::Windows => &[5, 32, 33],
        };
        error.raw_os_error().is_some_and(|code| codes.contains(&code))
    }

    fn means_unsupported(self, error: &io::Error) -> bool {
        let codes: &[i32] = match self {
            // EINVAL, ENOSYS and EOPNOTSUPP.
            Self::Linux => &[22, 38, 95],
            // EINVAL, ENOTTY, ENOTSUP, ENOSYS and EOPNOTSUPP.
            Self::MacOs => &[22, 25, 45, 78, 102],
            // ERROR_INVALID_FUNCTION and ERROR_NOT_SUPPORTED.
            Self::Windows => &[1, 50],
        };
        error.raw_os_error().map_or(error.kind() == io::ErrorKind::Unsupported, |code| codes.contains(&code))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_unsupported_flush_is_no_failure_but_a_full_disk_is() {
        for (system, unsupported, full) in
            [(System::Linux, 95, 28), (System::MacOs, 45, 28), (System::Windows, 50, 112)]
        {
            let [unsupported, full] = [unsupported, full].map(io::Error::from_raw_os_error);
            assert!(system.means_unsupported(&unsupported) && !system.means_unsupported(&full), "{system:?}");
        }
    }

    /// Whether a change that fails so many times with this code gets through, and how long it is waited for.
    fn retried(system: System, code: i32, failures: usize) -> (bool, Duration) {
        let (mut waited, mut errors) = (Duration::ZERO, (0..failures).map(|_| io::Error::from_raw_os_error(code)));
        let change = || errors.next().map_or(Ok(()), Err);
        (system.retrying(change, |delay| waited += delay).is_ok(), waited)
    }

    #[test]
    fn a_file_in_use_is_tried_again_for_under_a_second_and_other_failures_are_not() {
        const NOT_FOUND: i32 = 2;
        for (system, in_use) in [(System::Linux, 16), (System::MacOs, 16), (System::Windows, 5), (System::Windows, 32)]
        {
            assert_eq!(retried(system, in_use, 2), (true, Duration::from_millis(30)));
            assert_eq!(retried(system, in_use, 100), (false, Duration::from_millis(630)));
            assert_eq!(retried(system, NOT_FOUND, 1), (false, Duration::ZERO));
        }
    }
}
