//! Converts an operating system's paths to the portable form that scenario files use.

use super::System;

impl System {
    /// A path as scenario files and the page write it: with `/` between folders, and without the `\\?\` that Windows
    /// puts before a canonical path. On Unix a backslash is an ordinary part of a name, and stays.
    pub fn plain_path(self, path: &str) -> String {
        match self {
            Self::Linux | Self::MacOs => path.to_owned(),
            Self::Windows => match path.strip_prefix(r"\\?\UNC\") {
                Some(share) => format!("//{share}"),
                None => path.strip_prefix(r"\\?\").unwrap_or(path).to_owned(),
            }
            .replace('\\', "/"),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_windows_path_loses_its_prefix_and_its_backslashes() {
        let paths = [
            (r"\\?\C:\games\tomb.toml", "C:/games/tomb.toml"),
            (r"\\?\UNC\club\games\tomb.toml", "//club/games/tomb.toml"),
            (r"drafts\..\tomb.toml", "drafts/../tomb.toml"),
        ];
        for (path, on_windows) in paths {
            assert_eq!(System::ALL.map(|it| it.plain_path(path)), [path, path, on_windows]);
        }
    }
}
