//! The files that a game is written in, places in them, and what is said about those places.

use crate::error::{Error, Place};

/// The most bytes in a game file or a table.
pub const MAX_BYTES: usize = 1 << 20;

/// A file's text, under the name by which its writer knows it.
#[derive(Clone, Debug, PartialEq)]
pub struct Source {
    pub name: String,
    pub text: String,
}

/// Finds the files that a game names. The language itself reads nothing.
pub trait Reader {
    /// The rules that `from` extends.
    fn rules(&mut self, from: &str, name: &str) -> Result<Source, Error>;
    /// A CSV file that lies beside `from`, or below it.
    fn table(&mut self, from: &str, name: &str) -> Result<Source, Error>;
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Span {
    pub file: u32,
    pub start: u32,
    pub end: u32,
}

impl Span {
    /// From the start of this to the end of `last`.
    pub fn to(self, last: Self) -> Self {
        Self { end: last.end.max(self.start), ..self }
    }

    pub fn range(self) -> std::ops::Range<usize> {
        self.start as usize..self.end as usize
    }

    /// Some of its bytes, counted from its start.
    pub fn part(self, range: std::ops::Range<usize>) -> Self {
        Self { start: self.start + range.start as u32, end: self.start + range.end as u32, ..self }
    }
}

#[derive(Clone, Debug, Default)]
pub struct Sources(Vec<Place>);

impl Sources {
    /// Returns the span of all of it.
    pub fn add(&mut self, file: Place) -> Span {
        let span = Span { file: self.0.len() as u32, start: 0, end: file.text().len() as u32 };
        self.0.push(file);
        span
    }

    pub fn text(&self, span: Span) -> &str {
        &self.0[span.file as usize].text()[span.range()]
    }

    /// For a message: on one line, and not too long.
    pub fn quote(&self, span: Span) -> String {
        let words: Vec<_> = self.text(span).split_whitespace().take(40).collect();
        crate::text::shorten(&words.join(" "), 60)
    }

    pub fn place(&self, span: Span) -> Place {
        self.0[span.file as usize].part(span.range())
    }

    pub fn files(&self) -> &[Place] {
        &self.0
    }
}

/// A mistake or a doubt, before it is shown with its line.
#[derive(Clone, Debug)]
pub struct Diagnostic {
    pub span: Span,
    pub error: Error,
}

pub type Checked<T> = Result<T, Diagnostic>;

impl Span {
    pub fn error(self, message: impl Into<String>) -> Diagnostic {
        Diagnostic { span: self, error: Error::new(message) }
    }

    /// `word` is not among the `known` names of a `thing`.
    pub fn unknown<S: AsRef<str>>(self, thing: &str, word: &str, known: impl IntoIterator<Item = S>) -> Diagnostic {
        Diagnostic { span: self, error: Error::unknown(thing, word, known.into_iter().take(2000)) }
    }
}

impl Diagnostic {
    pub fn help(self, help: impl Into<String>) -> Self {
        Self { error: self.error.help(help), ..self }
    }

    pub fn into_error(self, sources: &Sources) -> Error {
        self.error.at(&sources.place(self.span))
    }
}

/// Those of one pass. More than a screenful help nobody, so the rest are dropped.
#[derive(Clone, Debug, Default)]
pub struct Diagnostics(Vec<Diagnostic>);

impl Diagnostics {
    const MOST: usize = 12;

    /// Only the first about any one place is kept.
    pub fn add(&mut self, complaint: Diagnostic) {
        if !self.is_full() && self.0.iter().all(|known| known.span != complaint.span) {
            self.0.push(complaint);
        }
    }

    pub fn extend(&mut self, more: Self) {
        more.0.into_iter().for_each(|complaint| self.add(complaint));
    }

    pub fn note<T>(&mut self, checked: Checked<T>) -> Option<T> {
        checked.map_err(|complaint| self.add(complaint)).ok()
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn is_full(&self) -> bool {
        self.0.len() >= Self::MOST
    }

    /// Where an extended file's use of a name is at fault, the function that replaced it is what needs mending.
    pub fn trace_to(&mut self, replacements: &[Span], sources: &Sources) {
        for &span in replacements {
            let name = sources.text(span);
            let calls_it =
                |it: &Diagnostic| it.span.file > span.file && sources.text(it.span).starts_with(&format!("{name}("));
            if self.0.iter().any(calls_it) {
                let complaint = span.error(format!("this `{name}` does not suit the rules that call it"));
                self.add(complaint.help(
                    "it must take the same arguments, and give the same kind of value, as the one that it replaces",
                ));
            }
        }
    }

    /// In the order of the text.
    pub fn into_error(mut self, sources: &Sources) -> Vec<Error> {
        self.0.sort_by_key(|complaint| complaint.span);
        self.0.into_iter().map(|complaint| complaint.into_error(sources)).collect()
    }

    /// An error with them all, unless there are none.
    pub fn verdict(self, sources: &Sources) -> Result<(), Error> {
        self.into_error(sources).into_iter().reduce(Error::and).map_or(Ok(()), Err)
    }
}
