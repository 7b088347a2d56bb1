//! Parses scenario files (TOML) and the values of flags into [`Value`]s, each with its source span for error messages.
//! Both are looser than TOML: words, dice and percentages need no quotes.

use std::collections::HashMap;

use toml::Spanned;
use toml::de::{DeTable, DeValue};
use toml_parser::lexer::TokenKind;

use crate::error::{Error, Place, Result};
use crate::language::data::DiceSum;
use crate::params::{Data, Entry, Value};

/// How deeply keys, lists and tables may nest.
pub const MAX_DEPTH: usize = 32;

/// Parses a whole scenario file into a table.
pub fn parse_file(name: &str, text: &str) -> Result<Value> {
    let file = Place::new(name, text);
    check_depth(&file)?;
    let (masked, bare) = mask_bare_words(text);
    let table = DeTable::parse(&masked).map_err(|error| explain(&file, &error))?;
    convert(&file, &bare, &Spanned::new(table.span(), DeValue::Table(table.into_inner())))
}

/// The spans of the unquoted values in a file, as a map from start offset to end offset.
type BareWords = HashMap<usize, usize>;

/// Splits the argument of a flag such as `--set KEY=VALUE` into its key and its value.
pub fn split_flag(flag: &str, argument: &str) -> Result<(Place, Place)> {
    let whole = Place::new(flag, argument);
    let Some(equals) = argument.find('=') else {
        return Err(Error::new(format!("{flag} takes a name, `=` and a value"))
            .at(&whole)
            .help("leave no space around `=`"));
    };
    Ok((trim(&whole.part(0..equals)), trim(&whole.part(equals + 1..argument.len()))))
}

/// Parses `KEY=VALUE`, or several of them joined by `;`.
pub fn parse_changes(flag: &str, argument: &str) -> Result<Vec<Entry>> {
    let change = |change| {
        let (key, value) = split_flag(flag, change)?;
        Ok(Entry { key: key.text().to_owned(), place: Some(key), value: parse_value(&value)? })
    };
    argument.split(';').map(change).collect()
}

/// Parses a flag's value as TOML, except that words need no quotes: `[leader, paths]` is a list of two strings.
pub fn parse_value(place: &Place) -> Result<Value> {
    check_depth(place)?;
    let text = place.text();
    let data = match DeValue::parse(text) {
        Ok(value) => return convert(place, &BareWords::new(), &value),
        Err(_) if text.starts_with('[') && text.ends_with(']') && text.matches('[').count() <= MAX_DEPTH => {
            let items = split_list(&place.part(1..text.len() - 1));
            Data::List(items.iter().filter(|item| !item.text().is_empty()).map(parse_value).collect::<Result<_>>()?)
        }
        Err(error) if text.starts_with(['[', '{', '"']) => return Err(explain(place, &error)),
        Err(_) => Data::Text(text.to_owned()),
    };
    Ok(Value { data, place: Some(place.clone()) })
}

/// Splits at the commas that are outside brackets and quotes.
pub fn split_list(list: &Place) -> Vec<Place> {
    let (mut items, mut start, mut depth, mut open_quote) = (Vec::new(), 0, 0, None);
    for (at, letter) in list.text().char_indices() {
        // A `'` opens a quotation only at the start of a word, and if another follows. In `Ogre's` it is an apostrophe.
        let is_a_quote = || !list.text()[..at].ends_with(char::is_alphanumeric) && list.text()[at + 1..].contains('\'');
        match letter {
            _ if open_quote.is_some() => open_quote = open_quote.filter(|quote| *quote != letter),
            '"' => open_quote = Some(letter),
            '\'' if is_a_quote() => open_quote = Some(letter),
            '[' | '(' | '{' => depth += 1,
            ']' | ')' | '}' => depth -= 1,
            ',' if depth == 0 => items.push(trim(&list.part(std::mem::replace(&mut start, at + 1)..at))),
            _ => {}
        }
    }
    items.push(trim(&list.part(start..list.text().len())));
    items
}

/// Whether `text` is two numbers joined by a dash, such as `1-6`, which is how a rulebook writes a range.
pub fn is_dashed_range(text: &str) -> bool {
    let is_number = |text: &str| text.trim().trim_end_matches('%').parse::<f64>().is_ok();
    !is_number(text) && text.split_once('-').is_some_and(|(first, last)| is_number(first) && is_number(last))
}

fn trim(place: &Place) -> Place {
    let text = place.text();
    place.part(text.len() - text.trim_start().len()..text.trim_end().len())
}

/// Hides unquoted values such as `55%`, `1d6` and `best` from the TOML parser, which would refuse them. Each becomes a
/// `0` padded to the same length, so every span still matches the original. Returns the masked text, and the spans of
/// the hidden values.
fn mask_bare_words(text: &str) -> (String, BareWords) {
    let mut tokens = toml_parser::Source::new(text).lex().peekable();
    let (mut masked, mut bare) = (text.to_owned(), BareWords::new());
    while let Some(equals) = tokens.next() {
        if equals.kind() != TokenKind::Equals {
            continue;
        }
        let (start, mut end) = (equals.span().end(), equals.span().end());
        while let Some(token) =
            tokens.next_if(|t| matches!(t.kind(), TokenKind::Atom | TokenKind::Dot | TokenKind::Whitespace))
        {
            end = token.span().end();
        }
        let word = text[start..end].trim();
        let is_plain = word.starts_with(|c: char| c.is_ascii_alphabetic())
            && word.chars().all(|c| c.is_ascii_alphanumeric() || "_-/".contains(c));
        let is_percent = word.strip_suffix('%').is_some_and(|number| number.trim().parse::<f64>().is_ok());
        let is_dice = DiceSum::read(word).is_ok_and(|dice| !dice.terms.is_empty());
        if (is_plain || is_percent || is_dice) && DeValue::parse(word).is_err() {
            let start = end - text[start..end].trim_start().len();
            masked.replace_range(start..start + word.len(), &format!("0{}", " ".repeat(word.len() - 1)));
            bare.insert(start, start + word.len());
        }
    }
    (masked, bare)
}

/// Refuses deep nesting by scanning the tokens, before the recursive parser can overflow the stack.
fn check_depth(place: &Place) -> Result<()> {
    let (mut open, mut depth) = (Vec::new(), 0);
    for token in toml_parser::Source::new(place.text()).lex() {
        let kind = token.kind();
        if kind == TokenKind::Dot {
            depth += 1;
        } else if matches!(kind, TokenKind::LeftCurlyBracket | TokenKind::LeftSquareBracket) {
            depth += 1;
            open.push(depth);
        } else if matches!(kind, TokenKind::RightCurlyBracket | TokenKind::RightSquareBracket) {
            depth = open.pop().map_or(0, |inside| inside - 1);
        } else if matches!(kind, TokenKind::Comma | TokenKind::Newline) {
            depth = open.last().copied().unwrap_or(0);
        }
        if depth > MAX_DEPTH {
            return Err(Error::new(format!("keys and values nest deeper than the limit of {MAX_DEPTH}"))
                .at(&place.part(token.span().start()..token.span().end())));
        }
    }
    Ok(())
}

/// Converts a parsed TOML value to a [`Value`], restoring the `bare` words that were masked.
fn convert(source: &Place, bare: &BareWords, value: &Spanned<DeValue<'_>>) -> Result<Value> {
    if let Some(&end) = bare.get(&value.span().start) {
        let place = source.part(value.span().start..end);
        return Ok(Value { data: Data::Text(place.text().to_owned()), place: Some(place) });
    }
    let place = source.part(value.span());
    let too_large = || Error::new("this number is too large").at(&place);
    let data = match value.get_ref() {
        DeValue::Boolean(on) => Data::Switch(*on),
        DeValue::String(text) => Data::Text(text.to_string()),
        DeValue::Datetime(_) => Data::Text(place.text().to_owned()),
        DeValue::Integer(number) => {
            Data::Whole(i64::from_str_radix(number.as_str(), number.radix()).map_err(|_| too_large())?)
        }
        DeValue::Float(number) => Data::Decimal(number.as_str().parse().map_err(|_| too_large())?),
        DeValue::Array(items) => {
            Data::List(items.iter().map(|item| convert(source, bare, item)).collect::<Result<_>>()?)
        }
        DeValue::Table(table) => {
            let mut entries = Vec::new();
            for (key, value) in table {
                let place = Some(source.part(key.span()));
                entries.push(Entry { key: key.get_ref().to_string(), place, value: convert(source, bare, value)? });
            }
            Data::Table(entries)
        }
    };
    Ok(Value { data, place: Some(place) })
}

/// Turns a TOML syntax error into an error that gives the likely cause in a designer's terms.
fn explain(source: &Place, error: &toml::de::Error) -> Error {
    let place = source.part(error.span().unwrap_or(0..0));
    let at = source.text().floor_char_boundary(error.span().map_or(0, |span| span.start));
    let line_start = source.text()[..at].rfind('\n').map_or(0, |newline| newline + 1);
    let line = source.text()[line_start..].lines().next().unwrap_or("");
    let value = line.split_once('=').map_or("", |(_, value)| value.split('#').next().unwrap_or("").trim());
    let is_number = value.chars().all(|c| c.is_ascii_digit() || ",.-% ".contains(c));

    let (cause, fix) = if error.message().contains("duplicate key") {
        (format!("`{}` is set twice", place.text()), "remove one of them, or join the two sections")
    } else if line.contains(['“', '”', '‘', '’', '„', '«', '»']) {
        ("curly quotes do not mark text".into(), "retype them as straight quotes (\") in a plain text editor")
    } else if is_number && value.contains(',') {
        (
            format!("the comma in `{value}` could mean decimals, thousands or a list"),
            "write decimals as 0.5, thousands as 10_000 and lists as [1, 2]",
        )
    } else if is_dashed_range(value) {
        (
            format!("`{value}` is not a number"),
            "write a roll as dice, such as 1d6; put a run of faces in quotes, as in roll = \"6-12\"",
        )
    } else if value.starts_with('"') && value.contains('\\') {
        (error.message().into(), "write paths with `/`, or put them in 'single quotes'")
    } else {
        (error.message().into(), "a scenario is TOML: `key = value` lines under `[headings]`, with text in \"quotes\"")
    };
    Error::new(cause).at(&place).help(fix)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn flag_values_need_no_quotes() {
        let cases = [
            ("4", "4"),
            ("1d6", r#""1d6""#),
            ("[leader, paths]", r#"["leader", "paths"]"#),
            ("[[lose], [], [end round, \"a, b\"]]", r#"[["lose"], [], ["end round", "a, b"]]"#),
            ("[Ogre's, 'a, b', Troll's]", r#"["Ogre's", "a, b", "Troll's"]"#),
            ("min(4, pile)", r#""min(4, pile)""#),
        ];
        for (typed, meant) in cases {
            assert_eq!(parse_value(&Place::new("flag", typed)).unwrap().to_string(), meant);
        }
    }

    #[test]
    fn bare_words_are_quoted_but_text_and_comments_are_left_alone() {
        let file =
            parse_file("file", "a = 5.5%  # b = c\nd=1D6 + 1\ne = { f = True }\ng = \"h = i\"\nj = true").unwrap();
        assert_eq!(file.to_string(), r#"{ a = "5.5%", d = "1D6 + 1", e = { f = "True" }, g = "h = i", j = true }"#);
    }

    #[test]
    fn deep_nesting_is_refused_before_it_is_parsed() {
        let nested = format!("a = {}1{}", format!("{{ {}b = ", "b.".repeat(70)).repeat(70), " }".repeat(70));
        assert!(parse_file("file", &nested).unwrap_err().message().contains("limit of 32"));
    }
}
