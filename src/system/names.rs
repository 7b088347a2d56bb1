//! Which file names each operating system allows, and which names it treats as the same file.
//!
//! Output folders are copied between machines, so the names that tabletune generates must be valid on every system.

use super::System;

impl System {
    /// The reason why this system forbids `name` as a file name, if it does. The text is written to follow "…, as".
    pub fn why_name_is_invalid(self, name: &str) -> Option<String> {
        if self != Self::Windows {
            return None;
        }
        if let Some(sign) = name.chars().find(|sign| r#"<>:"|?*"#.contains(*sign)) {
            return Some(format!("Windows allows no `{sign}` in a name"));
        }
        // A device's name is reserved with any extension too.
        let stem = name.split('.').next().unwrap_or(name).trim_end().to_lowercase();
        let number = stem.strip_prefix("com").or_else(|| stem.strip_prefix("lpt"));
        let is_a_port = number.is_some_and(|it| it.chars().count() == 1 && "0123456789¹²³".contains(it));
        (is_a_port || ["con", "prn", "aux", "nul", "conin$", "conout$"].contains(&stem.as_str()))
            .then(|| format!("Windows keeps the name `{stem}` for a device"))
    }

    /// Whether two names refer to the same file on the system's default file system, which may ignore case.
    pub fn is_same_name(self, one: &str, other: &str) -> bool {
        // Convert to upper case first, because two lower-case letters may share a capital, as σ and ς do.
        let folded = |name: &str| name.to_uppercase().to_lowercase();
        match self {
            Self::Linux => one == other,
            Self::MacOs | Self::Windows => folded(one) == folded(other),
        }
    }
}

/// `stem`, with `_` appended if any system reserves that name for a device. `stem` must contain no dot and no forbidden
/// character.
pub fn portable_stem(stem: &str) -> String {
    let is_reserved = System::ALL.iter().any(|system| system.why_name_is_invalid(stem).is_some());
    if is_reserved { format!("{stem}_") } else { stem.to_owned() }
}

/// Allocates file stems (names without extensions) for one folder, so that no two collide on any system.
#[derive(Default)]
pub struct FileNames {
    taken: Vec<String>,
}

impl FileNames {
    /// Reserves and returns the [`portable_stem`] of `stem`. If that is taken, it tries `stem_2`, `stem_3` and so on,
    /// with `separator` in place of `_`.
    pub fn claim(&mut self, stem: &str, separator: char) -> String {
        let is_taken =
            |name: &str| self.taken.iter().any(|taken| System::ALL.iter().any(|it| it.is_same_name(taken, name)));
        let (mut name, mut number) = (portable_stem(stem), 1);
        while is_taken(&name) {
            number += 1;
            name = format!("{stem}{separator}{number}");
        }
        self.taken.push(name.clone());
        name
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_windows_forbids_device_names_and_some_signs() {
        for name in ["con", "NUL.toml", "aux .tar.game", "com1.svg", "LPT².png", "why?.game", "a:b.toml"] {
            assert_eq!(System::ALL.map(|it| it.why_name_is_invalid(name).is_some()), [false, false, true], "{name}");
        }
        for name in ["console.game", "nul-run", "com", "com12", "con_.svg", "my tomb.toml"] {
            assert_eq!(System::ALL.map(|it| it.why_name_is_invalid(name)), [None, None, None], "{name}");
        }
    }

    #[test]
    fn macos_and_windows_ignore_capitals() {
        for (one, other) in [("HP", "hp"), ("Öl", "öl"), ("σ", "ς")] {
            assert_eq!(System::ALL.map(|it| it.is_same_name(one, other)), [false, true, true], "{one}");
        }
        assert_eq!(System::ALL.map(|it| it.is_same_name("hp", "mp")), [false; 3]);
    }

    #[test]
    fn claimed_names_are_allowed_and_distinct_on_every_system() {
        let mut names = FileNames::default();
        let claimed = ["HP", "hp", "hp_2", "con", "con_", "CON"].map(|stem| names.claim(stem, '_'));
        assert_eq!(claimed, ["HP", "hp_2", "hp_2_2", "con_", "con__2", "CON_2"]);
    }
}
