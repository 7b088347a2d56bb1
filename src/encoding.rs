//! Decodes a file's bytes as UTF-8 or UTF-16, with errors that tell the user how to save the file correctly, and encodes
//! an edited text as its file was.

use std::borrow::Cow;

use serde::{Deserialize, Serialize};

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

fn is_a_table(name: &str) -> bool {
    name.to_lowercase().ends_with(".csv")
}

fn how_to_save(name: &str) -> &'static str {
    if is_a_table(name) {
        "save the table again: in Excel, pick \"CSV UTF-8\" under \"Save As\", not plain \"CSV\"; in LibreOffice, pick the \
         character set \"Unicode (UTF-8)\""
    } else {
        "save the file as UTF-8: most editors offer it under \"Save as\""
    }
}

/// How a text is saved: its encoding, and its line endings.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Form {
    encoding: Encoding,
    line_end: LineEnd,
}

/// All but the first begin with a byte order mark.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Encoding {
    #[default]
    Utf8,
    MarkedUtf8,
    Utf16Le,
    Utf16Be,
}

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum LineEnd {
    #[default]
    Lf,
    CrLf,
    Cr,
}

/// A text with plain line endings, and how its file is saved.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct TextFile {
    pub name: String,
    pub text: String,
    pub form: Form,
}

impl Form {
    /// For a text that has no file yet. Excel misreads a table in UTF-8 that has no byte order mark, unless it is all ASCII.
    pub fn that_suits(name: &str, text: &str) -> Self {
        let needs_a_mark = is_a_table(name) && !text.is_ascii();
        Self { encoding: if needs_a_mark { Encoding::MarkedUtf8 } else { Encoding::Utf8 }, ..Self::default() }
    }

    pub fn of(bytes: &[u8]) -> Self {
        let encoding = match encoding_rs::Encoding::for_bom(bytes) {
            None => Encoding::Utf8,
            Some((found, _)) if found == encoding_rs::UTF_8 => Encoding::MarkedUtf8,
            Some((found, _)) if found == encoding_rs::UTF_16LE => Encoding::Utf16Le,
            Some(_) => Encoding::Utf16Be,
        };
        let (text, ..) = encoding_rs::UTF_8.decode(bytes);
        let found = [("\r\n", LineEnd::CrLf), ("\r", LineEnd::Cr)].into_iter().find(|(end, _)| text.contains(end));
        Self { encoding, line_end: found.map_or(LineEnd::Lf, |(_, line_end)| line_end) }
    }

    pub fn encode(self, text: &str) -> Vec<u8> {
        let text = match self.line_end {
            LineEnd::Lf => text.to_owned(),
            LineEnd::CrLf => text.replace('\n', "\r\n"),
            LineEnd::Cr => text.replace('\n', "\r"),
        };
        let marked = format!("\u{feff}{text}");
        match self.encoding {
            Encoding::Utf8 => text.into_bytes(),
            Encoding::MarkedUtf8 => marked.into_bytes(),
            Encoding::Utf16Le => marked.encode_utf16().flat_map(u16::to_le_bytes).collect(),
            Encoding::Utf16Be => marked.encode_utf16().flat_map(u16::to_be_bytes).collect(),
        }
    }
}

/// Converts every line ending to `\n`.
pub fn with_plain_line_ends(text: &str) -> String {
    text.replace("\r\n", "\n").replace('\r', "\n")
}

/// Like [`decode`], for a file that people edit. It also converts line endings to `\n` and non-breaking spaces to
/// spaces, and removes stray byte order marks and the DOS end-of-file character.
pub fn decode_written(name: &str, bytes: &[u8]) -> Result<String> {
    // The signatures of ZIP (.xlsx, .docx, .ods) and of OLE (.xls, .doc).
    if bytes.starts_with(b"PK\x03\x04") || bytes.starts_with(b"\xd0\xcf\x11\xe0") {
        return Err(Error::new(format!("{name} is an office program's own kind of file"))
            .help("save a table as CSV, and rules as plain text"));
    }
    let text = decode(name, bytes)?;
    let text = text.trim_start_matches('\u{feff}').trim_end_matches('\u{1a}');
    Ok(with_plain_line_ends(text).replace('\u{a0}', " "))
}

#[cfg(test)]
mod tests {
    use super::Form;

    #[test]
    fn a_new_file_gets_a_byte_order_mark_only_where_excel_needs_one() {
        let is_marked = |name, text| Form::that_suits(name, text).encode(text).starts_with(b"\xef\xbb\xbf");
        assert!(is_marked("Cards.CSV", "Épée"));
        assert!(!is_marked("cards.csv", "Sword") && !is_marked("duel.game", "Épée"));
    }
}
