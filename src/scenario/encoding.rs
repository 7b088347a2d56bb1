//! Turns a file's bytes into text, however an editor saved them.

use crate::error::{Error, Place, Result};

const SAVE_AGAIN: &str = "save the file as UTF-8: most editors offer it under \"Save as\"";

/// Reads UTF-8 and UTF-16, with or without a byte order mark, and ends every line with a line feed.
pub fn decode(name: &str, bytes: &[u8]) -> Result<String> {
    let text = match bytes {
        [0xff, 0xfe, 0, 0, ..] | [0, 0, 0xfe, 0xff, ..] => {
            return Err(Error::new(format!("{name} is saved as UTF-32")).help(SAVE_AGAIN));
        }
        [0xff, 0xfe, ..] | [1..=0x7f, 0, ..] => utf16(name, bytes, u16::from_le_bytes)?,
        [0xfe, 0xff, ..] | [0, 1..=0x7f, ..] => utf16(name, bytes, u16::from_be_bytes)?,
        _ => utf8(name, bytes)?,
    };
    // An end-of-file mark from DOS, and the blanks that word processors leave, mean nothing.
    let text = text.trim_start_matches('\u{feff}').trim_end_matches('\u{1a}');
    Ok(text.replace("\r\n", "\n").replace('\r', "\n").replace('\u{a0}', " "))
}

fn utf8(name: &str, bytes: &[u8]) -> Result<String> {
    str::from_utf8(bytes).map(str::to_owned).map_err(|error| {
        let at = error.valid_up_to();
        Error::new("this character is saved in an older encoding, which could be read in several ways")
            .at(&Place::new(name, String::from_utf8_lossy(bytes)).part(at..at + 1))
            .help(SAVE_AGAIN)
    })
}

fn utf16(name: &str, bytes: &[u8], unit: fn([u8; 2]) -> u16) -> Result<String> {
    let (pairs, odd_byte) = bytes.as_chunks();
    let text =
        String::from_utf16(&pairs.iter().copied().map(unit).collect::<Vec<_>>()).ok().filter(|_| odd_byte.is_empty());
    text.ok_or_else(|| Error::new(format!("{name} starts as UTF-16 text but is damaged")).help(SAVE_AGAIN))
}
