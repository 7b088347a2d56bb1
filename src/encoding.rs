//! Decodes a file's bytes as UTF-8 or UTF-16, with errors that tell the user how to save the file correctly.

use std::borrow::Cow;

use crate::error::{Error, Place, Result};

/// Decodes UTF-8, or UTF-16 if there is a byte order mark. `name` is the file's name, for errors.
pub fn decode<'a>(name: &str, bytes: &'a [u8]) -> Result<Cow<'a, str>> {
    let (text, encoding, is_malformed) = encoding_rs::UTF_8.decode(bytes);
    let error = if text.contains('\0') {
        Error::new(format!("{name} holds NUL characters, as UTF-32 does, and UTF-16 without its byte order mark"))
    } else if !is_malformed {
        return Ok(text);
    } else if encoding == encoding_rs::UTF_8 {
        let at = text.find(char::REPLACEMENT_CHARACTER).unwrap_or(0);
        Error::new("this character is saved in an older encoding, which could be read in several ways")
            .at(&Place::new(name, text).part(at..at + 1))
    } else {
        Error::new(format!("{name} starts as UTF-16 text but is damaged"))
    };
    Err(error.help(how_to_save(name)))
}

fn how_to_save(name: &str) -> &'static str {
    if name.to_lowercase().ends_with(".csv") {
        "save the table again: in Excel, pick \"CSV UTF-8\" under \"Save As\", not plain \"CSV\"; in LibreOffice, pick the \
         character set \"Unicode (UTF-8)\""
    } else {
        "save the file as UTF-8: most editors offer it under \"Save as\""
    }
}

/// Encodes an edited text as its file was: with the same encoding, byte order mark and line endings as the `old` bytes.
pub fn encode_like(old: &[u8], text: &str) -> Vec<u8> {
    let (old_text, encoding, _) = encoding_rs::UTF_8.decode(old);
    let line_end = ["\r\n", "\r"].into_iter().find(|end| old_text.contains(end)).unwrap_or("\n");
    let mark = if encoding_rs::Encoding::for_bom(old).is_some() { "\u{feff}" } else { "" };
    let text = format!("{mark}{}", text.replace('\n', line_end));
    if encoding == encoding_rs::UTF_8 {
        return text.into_bytes();
    }
    let bytes = if encoding == encoding_rs::UTF_16LE { u16::to_le_bytes } else { u16::to_be_bytes };
    text.encode_utf16().flat_map(bytes).collect()
}

/// Converts every line ending to `\n`.
pub fn with_plain_line_ends(text: &str) -> String {
    text.replace("\r\n", "\n").replace('\r', "\n")
}

/// Like [`decode`], for a file that people edit. It also converts line endings to `\n` and non-breaking spaces to
/// spaces, and removes stray byte order marks and the DOS end-of-file character.
pub fn decode_written(name: &str, bytes: &[u8]) -> Result<String> {
    let text = decode(name, bytes)?;
    let text = text.trim_start_matches('\u{feff}').trim_end_matches('\u{1a}');
    Ok(with_plain_line_ends(text).replace('\u{a0}', " "))
}
