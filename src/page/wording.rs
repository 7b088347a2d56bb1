//! Fits the core's messages to the page, where there are controls and no flags.

use crate::error::Error;
use crate::report::document::{Block, Document};

/// An error's message and its advice, as one sentence.
pub fn sentence(error: &Error) -> String {
    let advice = error.advice().map_or_else(String::new, |advice| format!("; {advice}"));
    let sentence = for_the_page(&format!("{}{advice}", error.message()));
    if sentence.ends_with(['.', '?']) { sentence } else { sentence + "." }
}

/// Says where in the page a `--set` is made, and leaves out any later clause that advises another flag or a command.
pub fn for_the_page(message: &str) -> String {
    let message =
        message.replace(", and `tabletune ", "; `tabletune ").replace(": see `tabletune ", "; see `tabletune ");
    let clauses = message.split_inclusive("; ").flat_map(|part| part.split_inclusive(". "));
    let mut kept = String::new();
    for clause in clauses {
        if let Some(reworded) = with_settings_in_words(clause) {
            kept += &reworded;
        } else if kept.is_empty() || !advises_the_command_line(clause) {
            kept += clause;
        } else if let Some(sentence) = kept.strip_suffix("; ").filter(|_| !clause.ends_with("; ")) {
            kept = format!("{sentence}. ");
        }
    }
    kept.trim_end().to_owned()
}

/// Rewords the prose of a report in the same way.
pub fn fit(document: &mut Document) {
    for block in document.sections.iter_mut().flat_map(|it| &mut it.blocks).chain(&mut document.lead) {
        if let Block::Paragraph(text) | Block::Aside(text) | Block::Warning(text) = block {
            *text = for_the_page(text);
        }
    }
}

fn advises_the_command_line(clause: &str) -> bool {
    let is_a_flag = |word: &str| word.strip_prefix("--").is_some_and(|name| name.starts_with(char::is_lowercase));
    clause.split([' ', '`']).any(is_a_flag) || (clause.contains("`tabletune ") && !clause.contains("`tabletune serve"))
}

/// Turns "To see that, add `--set a=1`." into "To see that, set `a` to 1 under Settings."
fn with_settings_in_words(clause: &str) -> Option<String> {
    let (before, flags) = clause.split_once("--set ").filter(|_| !clause.contains("`tabletune "))?;
    let setting = |flag: &str| {
        let (key, value) = flag.split([' ', '`']).next()?.trim_end_matches(['.', ';']).split_once('=')?;
        Some(format!("`{key}` to {value}"))
    };
    let settings = flags.split("--set ").map(setting).collect::<Option<Vec<_>>>()?;
    let before = before.trim_end_matches('`').trim_end_matches("add ").trim_end_matches("Add ");
    let place =
        if flags.starts_with("run.") || flags.starts_with("mode") { "in a scenario file" } else { "under Settings" };
    Some(format!("{before}{} {} {place}. ", if before.is_empty() { "Set" } else { "set" }, settings.join(" and ")))
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_message_speaks_of_the_page_and_not_of_flags() {
        for (message, expected) in [
            ("No match in 9 games; --trials searches further.", "No match in 9 games."),
            (
                "Each is paired. --metric picks another metric; summary.csv has them.",
                "Each is paired. summary.csv has them.",
            ),
            (
                "It is slow. To see that, add `--set a.b=1 --set c=d`.",
                "It is slow. To see that, set `a.b` to 1 and `c` to d under Settings.",
            ),
            (
                "It was rising: `--set run.effort=long` trains it.",
                "It was rising: set `run.effort` to long in a scenario file.",
            ),
            ("it is outside; start `tabletune serve` there", "it is outside; start `tabletune serve` there"),
            ("Gold -- in coins; 2.5 a turn. More.", "Gold -- in coins; 2.5 a turn. More."),
        ] {
            assert_eq!(super::for_the_page(message), expected);
        }
    }
}
