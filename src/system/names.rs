//! Which file names a system allows, and which it takes for the same file.
//!
//! Output folders are copied between machines, so the names that tabletune makes up suit every system.

use super::System;

impl System {
    /// Why no file can have this name, if none can. It completes "…, as".
    pub fn fault_in_name(self, name: &str) -> Option<String> {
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

    /// Whether two names are one file, on the kind of disk that the system comes with.
    pub fn is_same_name(self, one: &str, other: &str) -> bool {
        // By way of capitals, since two small letters may share one, as σ and ς do.
        let folded = |name: &str| name.to_uppercase().to_lowercase();
        match self {
            Self::Linux => one == other,
            Self::MacOs | Self::Windows => folded(one) == folded(other),
        }
    }
}

/// `stem`, with `_` added if some system keeps that name for a device. It must hold no dot, and no forbidden sign.
pub fn portable_stem(stem: &str) -> String {
    let is_reserved = System::ALL.iter().any(|system| system.fault_in_name(stem).is_some());
    if is_reserved { format!("{stem}_") } else { stem.to_owned() }
}

/// Hands out the names for one folder, without their extensions. Each is a different file on every system.
#[derive(Default)]
pub struct FileNames {
    taken: Vec<String>,
}

impl FileNames {
    /// The [`portable_stem`] if that is free, and otherwise the first free one of `stem{separator}2` and so on.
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
            assert_eq!(System::ALL.map(|it| it.fault_in_name(name).is_some()), [false, false, true], "{name}");
        }
        for name in ["console.game", "nul-run", "com", "com12", "con_.svg", "my tomb.toml"] {
            assert_eq!(System::ALL.map(|it| it.fault_in_name(name)), [None, None, None], "{name}");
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
