//! Quotes command lines for pasting into each system's usual shells: sh, bash and zsh on Unix; cmd.exe and PowerShell
//! on Windows.
//!
//! Users share commands with people on other systems, so an argument is quoted in the same way everywhere if possible.

use super::System;

/// Quotes and joins arguments into a line to paste into a shell on this machine.
pub fn command_line(words: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    words.into_iter().map(|word| System::HOST.quoted(word.as_ref())).collect::<Vec<_>>().join(" ")
}

/// Puts `./` before a path that starts with `-`, so that it is not parsed as a flag.
pub fn operand(path: &str) -> String {
    if path.starts_with('-') { format!("./{path}") } else { path.to_owned() }
}

/// Rewrites `"text"` as `'text'` in a TOML value or an expression, if that keeps its meaning. No way of escaping a
/// double quote works both in cmd.exe and in every version of PowerShell.
pub fn with_single_quotes(value: &str) -> String {
    let is_the_same = !value.contains(['\'', '\\']) && value.matches('"').count().is_multiple_of(2);
    if is_the_same { value.replace('"', "'") } else { value.to_owned() }
}

impl System {
    /// Quotes one argument. It stays bare or goes in double quotes, which every shell accepts, unless it needs this
    /// system's own quoting.
    fn quoted(self, word: &str) -> String {
        if is_safe_bare(word) {
            return word.to_owned();
        }
        match self {
            Self::Linux | Self::MacOs => quoted_for_unix(word),
            Self::Windows => quoted_for_windows(word),
        }
    }
}

/// Whether every shell passes `word` on unchanged without quotes. zsh expands a word that starts with `=`. PowerShell
/// may split a word that starts with a single `-`, and may reformat numbers between commas.
fn is_safe_bare(word: &str) -> bool {
    let starts_badly = word.starts_with('=') || (word.starts_with('-') && !word.starts_with("--"));
    !word.is_empty() && !starts_badly && word.chars().all(|c| c.is_alphanumeric() || "-_=./:+%".contains(c))
}

fn quoted_for_unix(word: &str) -> String {
    // Inside double quotes, `!` starts history expansion unless `=` or a space follows it.
    let is_expanded = word.replace("!=", "").replace("! ", "").contains(['$', '`', '!', '\n']);
    if is_expanded || word.contains('"') || word.contains(r"\\") || word.ends_with('\\') {
        shell_escape::unix::escape(word.into()).into_owned()
    } else {
        format!("\"{word}\"")
    }
}

fn quoted_for_windows(word: &str) -> String {
    // PowerShell expands these between double quotes, and cmd.exe has no other quotes. A `$` that ends the name of
    // a share, as in `\\club\c$\games`, is left alone.
    if word.replace(r"$\", "").contains(['$', '`', '“', '”', '„']) {
        let doubled = |sign: char| std::iter::repeat_n(sign, if "'‘’‚‛".contains(sign) { 2 } else { 1 });
        return format!("'{}'", word.chars().flat_map(doubled).collect::<String>());
    }
    // Windows argument parsing halves the backslashes before a quote, so they are doubled here. A quote is escaped as
    // `""`, which both shells accept. `\"` would end the quoted text, and a later `>` would then redirect.
    let with_backslashes_doubled = |part: &str| format!("{part}{}", &part[part.trim_end_matches('\\').len()..]);
    format!("\"{}\"", word.split('"').map(with_backslashes_doubled).collect::<Vec<_>>().join("\"\""))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn most_words_are_quoted_alike_on_every_system() {
        for word in ["party.players=2..6", "--set", "rules.rate=55%", "2d6+1", "Rädda.toml"] {
            assert_eq!(System::ALL.map(|it| it.quoted(word)), [word; 3]);
        }
        let words =
            ["my tomb.toml", r"base\tomb.toml", "roles=['a']", "win != 0", "turns>3", "a=1;b=2", "1,02", "-1.5", ""];
        for word in words {
            assert_eq!(System::ALL.map(|it| it.quoted(word)), [(); 3].map(|()| format!("\"{word}\"")));
        }
    }

    #[test]
    fn other_words_are_quoted_for_the_systems_own_shells() {
        let words = [
            ("d6! > 3 + d4!", r"'d6'\!' > 3 + d4'\!''", r#""d6! > 3 + d4!""#),
            (r#"x == "Ogre's" and y > 1"#, r#"'x == "Ogre'\''s" and y > 1'"#, r#""x == ""Ogre's"" and y > 1""#),
            (r"my games\", r"'my games\'", r#""my games\\""#),
            (r"\\club\c$\tomb.toml", r"'\\club\c$\tomb.toml'", r#""\\club\c$\tomb.toml""#),
            ("Rädda's $5.toml", r"'Rädda'\''s $5.toml'", "'Rädda''s $5.toml'"),
        ];
        for (word, unix, windows) in words {
            assert_eq!(System::ALL.map(|it| it.quoted(word)), [unix, unix, windows]);
            assert_eq!(shlex::split(unix).unwrap(), [word]);
        }
    }

    #[test]
    fn double_quotes_become_single_only_where_they_mean_the_same() {
        assert_eq!(with_single_quotes(r#"sky == "Fog" and harm > 2"#), "sky == 'Fog' and harm > 2");
        for kept in [r#"name == "Ogre's""#, r#"name="a\tb""#, r#"name=a 6" ruler"#] {
            assert_eq!(with_single_quotes(kept), kept);
        }
    }
}
