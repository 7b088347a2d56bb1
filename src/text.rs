//! String helpers: normalising keys, "did you mean" suggestions by edit distance, sanitising text, and writing numbers,
//! plurals and lists in English.

use std::fmt::Display;

/// Normalises a key or a choice for comparison: lower case, trimmed, with `_` for `-` and spaces.
pub fn fold(word: &str) -> String {
    word.to_lowercase().replace('-', "_").split_whitespace().collect::<Vec<_>>().join("_")
}

/// [`fold`] for each part of a dotted key.
pub fn fold_key(key: &str) -> String {
    key.split('.').map(fold).collect::<Vec<_>>().join(".")
}

/// The known name most similar to `word`, by Damerau-Levenshtein and Jaro-Winkler similarity. `None` if no name is
/// close.
pub fn nearest<'a>(word: &str, known: &'a [impl AsRef<str>]) -> Option<&'a str> {
    let word = fold_key(&shorten(word, 100));
    let leaf = |key: &str| key.rsplit(['.', '/']).next().unwrap_or(key).to_owned();
    let similarity = |name: &str| {
        let name = fold_key(name);
        // A key filed under the wrong heading is still recognised by its last part.
        let misfiled =
            strsim::normalized_damerau_levenshtein(&word, &name) + strsim::jaro_winkler(&leaf(&word), &leaf(&name));
        // A key may also extend a known key with a path into a list or a row, so compare its prefix too.
        let start: Vec<_> = word.split('.').take(name.split('.').count()).collect();
        misfiled.max(2.0 * strsim::normalized_damerau_levenshtein(&start.join("."), &name) - 0.2)
    };
    let scored = known.iter().rev().map(|name| (similarity(name.as_ref()), name.as_ref()));
    scored.max_by(|a, b| a.0.total_cmp(&b.0)).filter(|(score, _)| *score >= 0.9).map(|(_, name)| name)
}

/// The known word that `word` is a typo of. The digits must match: `tier1` is not a typo of `tier2`.
pub fn misspelling_of<'a>(word: &str, known: &'a [impl AsRef<str>]) -> Option<&'a str> {
    let digits = |word: &str| word.replace(|letter: char| !letter.is_ascii_digit(), "");
    let alike = known.iter().map(AsRef::as_ref).filter(|it| digits(it) == digits(word));
    let near = nearest_typo(word, &Vec::from_iter(alike))?.to_owned();
    known.iter().map(AsRef::as_ref).find(|it| *it == near)
}

/// A stricter [`nearest`]: accepts only a typo (an edit distance of up to 2, less for short words) or the same key
/// under another heading, and not a name that is merely similar.
pub fn nearest_typo<'a>(word: &str, known: &'a [impl AsRef<str>]) -> Option<&'a str> {
    let word = fold_key(&shorten(word, 100));
    let is_a_typo = |typed: &str, meant: &str| {
        let most = [0, 0, 0, 1, 1, 1, 1, 1].get(typed.len().min(meant.len())).copied().unwrap_or(2);
        strsim::damerau_levenshtein(&typed.replace('.', "_"), &meant.replace('.', "_")) <= most
    };
    let is_near = |name: &&str| {
        let name = fold_key(name);
        let [typed, meant] = [&word, &name].map(|key| key.split('.').collect::<Vec<_>>());
        // A key may extend a known key with a path into a list or a row.
        let starts_so = typed.len() >= meant.len() && typed.iter().zip(&meant).all(|(a, b)| is_a_typo(a, b));
        let [typed_tail, meant_tail] = [&typed, &meant].map(|parts| parts[usize::from(parts.len() > 1)..].join("."));
        starts_so || is_a_typo(&typed_tail, &meant_tail) || typed.last() == meant.last() && typed.len() <= 2
    };
    let near: Vec<_> = known.iter().map(AsRef::as_ref).filter(is_near).collect();
    let best = nearest(&word, &near).or(near.first().copied())?;
    near.iter().copied().find(|name| *name == best)
}

/// Replaces with spaces the control and bidirectional characters that could affect a terminal, and those that XML
/// forbids.
pub fn printable(text: &str) -> String {
    let unsafe_char = |c: char| {
        c.is_control() || matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{fffe}' | '\u{ffff}')
    };
    text.chars().map(|c| if unsafe_char(c) { ' ' } else { c }).collect()
}

/// Like [`printable`], but keeps line breaks.
pub fn printable_lines(text: &str) -> String {
    text.lines().map(printable).collect::<Vec<_>>().join("\n")
}

/// At most `length` characters, ending in an ellipsis if any were cut.
pub fn shorten(text: &str, length: usize) -> String {
    if text.chars().nth(length).is_none() {
        return text.to_owned();
    }
    text.chars().take(length.saturating_sub(1)).chain(['…']).collect()
}

/// A name for a link's anchor: `Who wins?` becomes `who-wins`.
pub fn slug(text: &str) -> String {
    joined_words(text, |c| !c.is_alphanumeric())
}

/// Turns `text` into the stem of a file or folder name. Unlike [`slug`], it keeps non-ASCII symbols and combining
/// accents, which may be all that distinguishes two names.
pub fn file_name(text: &str) -> String {
    let name = joined_words(&printable(text), |c| c.is_ascii_punctuation() || c.is_whitespace());
    if name.is_empty() { "scenario".to_owned() } else { name }
}

fn joined_words(text: &str, parts_words: fn(char) -> bool) -> String {
    let words = text.split(parts_words).filter(|word| !word.is_empty());
    words.collect::<Vec<_>>().join("-").to_lowercase().chars().take(50).collect()
}

/// `1234567890` as `1.2 GB`.
pub fn bytes(count: f64) -> String {
    let units = [(1e12, "TB"), (1e9, "GB")];
    match units.into_iter().find(|(size, _)| count >= *size) {
        Some((size, unit)) => format!("{:.1} {unit}", count / size),
        None => format!("{:.0} MB", count / 1e6),
    }
}

/// `1234567` as `1,234,567`.
pub fn thousands(number: u64) -> String {
    let digits = number.to_string();
    let groups: Vec<_> = digits.as_bytes().rchunks(3).rev().map(String::from_utf8_lossy).collect();
    groups.join(",")
}

/// `1 stone`, `3 stones`.
pub fn count(number: impl Display, noun: &str) -> String {
    let number = number.to_string();
    if number.trim_start_matches(['+', '-']) == "1" {
        format!("{number} {noun}")
    } else {
        format!("{number} {}", plural(noun))
    }
}

pub fn plural(noun: &str) -> String {
    match noun.strip_suffix("die") {
        Some(colour) => format!("{colour}dice"),
        None if noun.ends_with('s') => format!("{noun}es"),
        None => match noun.strip_suffix('y').filter(|stem| stem.ends_with(|c: char| !"aeiou ".contains(c))) {
            Some(stem) => format!("{stem}ies"),
            None => format!("{noun}s"),
        },
    }
}

/// `it_turns_out` as `It turns out`.
pub fn title(name: impl Display) -> String {
    capitalize(&name.to_string().replace('_', " "))
}

pub fn capitalize(text: &str) -> String {
    let mut letters = text.chars();
    letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect()
}

/// Lowers the first letter, for use in the middle of a sentence. An acronym such as `HP` is left unchanged.
pub fn uncapitalize(text: &str) -> String {
    let mut letters = text.chars();
    match letters.next() {
        Some(first) if !letters.clone().next().is_some_and(char::is_uppercase) => {
            first.to_lowercase().chain(letters).collect()
        }
        _ => text.to_owned(),
    }
}

pub fn and_list(items: &[impl AsRef<str>]) -> String {
    list(items, "and")
}

/// Lists the first `most` items and counts the rest: `a, b and 3 more`. A single extra item is listed too.
pub fn some_of(items: &[impl AsRef<str>], most: usize) -> String {
    let shown = if items.len() > most + 1 { most } else { items.len() };
    let more = (shown < items.len()).then(|| format!("{} more", items.len() - shown));
    and_list(&items[..shown].iter().map(|item| item.as_ref().to_owned()).chain(more).collect::<Vec<_>>())
}

pub fn or_list(items: &[impl AsRef<str>]) -> String {
    list(items, "or")
}

fn list(items: &[impl AsRef<str>], conjunction: &str) -> String {
    let items: Vec<&str> = items.iter().map(AsRef::as_ref).collect();
    match items.split_last() {
        Some((last, rest)) if !rest.is_empty() => format!("{} {conjunction} {last}", rest.join(", ")),
        _ => items.concat(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn nearest_finds_typos_and_misfiled_keys_but_not_strangers() {
        let keys = ["party.players", "rules.pile_extra", "rules.pile_per_player", "setup.places"];
        assert_eq!(nearest("rules.pile_exta", &keys), Some("rules.pile_extra"));
        assert_eq!(nearest("players", &keys), Some("party.players"));
        assert_eq!(nearest("rules.places", &keys), Some("setup.places"));
        assert_eq!(nearest("zzz", &keys), None);
        for (typed, meant) in [("rules.pile_exta", 1), ("players", 0), ("rule.places", 3), ("rules.pile.extra", 1)] {
            assert_eq!(nearest_typo(typed, &keys), Some(keys[meant]));
        }
        for stranger in ["rules.pile_shrink", "rules.pile_per_round", "party.pets", "rules.reroll"] {
            assert_eq!(nearest_typo(stranger, &keys), None, "{stranger}");
        }
    }

    #[test]
    fn numbers_and_nouns_read_as_english() {
        assert_eq!([thousands(999), thousands(1_234_567)], ["999", "1,234,567"]);
        assert_eq!(
            [count(1, "blue die"), count(2, "blue die"), count(0, "loss"), count(2, "sally"), count(2, "day")],
            ["1 blue die", "2 blue dice", "0 losses", "2 sallies", "2 days"]
        );
        assert_eq!([count("-1", "point"), count("+1", "point")], ["-1 point", "+1 point"]);
    }
}
