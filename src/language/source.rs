//! Source files, spans within them, and the diagnostics (errors and warnings) that point at those spans.

use crate::error::{Error, Place};

/// The most bytes in a game file or a table.
pub const MAX_BYTES: usize = 1 << 20;

/// A file's text, and the name that messages show for the file.
#[derive(Clone, Debug, PartialEq)]
pub struct Source {
    pub name: String,
    pub text: String,
}

/// Loads the files that a game names, so that the language itself does no input or output.
pub trait Reader {
    /// Loads the game file `name`, which the file `from` extends.
    fn rules(&mut self, from: &str, name: &str) -> Result<Source, Error>;
    /// Loads the CSV file `name`, which must be in the folder of the file `from`, or below it.
    fn table(&mut self, from: &str, name: &str) -> Result<Source, Error>;
}

/// A range of bytes in one of the files in [`Sources`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Span {
    pub file: u32,
    pub start: u32,
    pub end: u32,
}

impl Span {
    /// The span from the start of `self` to the end of `last`.
    pub fn to(self, last: Self) -> Self {
        Self { end: last.end.max(self.start), ..self }
    }

    pub fn range(self) -> std::ops::Range<usize> {
        self.start as usize..self.end as usize
    }

    /// A sub-span. `range` is in bytes from the start of this span.
    pub fn part(self, range: std::ops::Range<usize>) -> Self {
        Self { start: self.start + range.start as u32, end: self.start + range.end as u32, ..self }
    }
}

/// The source map: all the text of a program, indexed by [`Span::file`].
#[derive(Clone, Debug, Default)]
pub struct Sources(Vec<Place>);

impl Sources {
    /// Adds a file, and returns the span of its whole text.
    pub fn add(&mut self, file: Place) -> Span {
        let span = Span { file: self.0.len() as u32, start: 0, end: file.text().len() as u32 };
        self.0.push(file);
        span
    }

    pub fn text(&self, span: Span) -> &str {
        &self.0[span.file as usize].text()[span.range()]
    }

    /// The span's text for use in a message: on one line, and shortened.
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

/// An error or a warning, with the span that it points at.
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

    /// The error for a `word` that is not among the `known` names of a `thing`. It suggests a near match.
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

/// The diagnostics of one compiler pass. Only the first screenful is kept.
#[derive(Clone, Debug, Default)]
pub struct Diagnostics(Vec<Diagnostic>);

impl Diagnostics {
    const MOST: usize = 12;

    /// Adds a diagnostic, unless the list is full or already has one for the same span.
    pub fn add(&mut self, diagnostic: Diagnostic) {
        if !self.is_full() && self.0.iter().all(|known| known.span != diagnostic.span) {
            self.0.push(diagnostic);
        }
    }

    pub fn extend(&mut self, more: Self) {
        more.0.into_iter().for_each(|diagnostic| self.add(diagnostic));
    }

    /// Returns the value of a result, or records its diagnostic and returns `None`.
    pub fn report<T>(&mut self, checked: Checked<T>) -> Option<T> {
        checked.map_err(|diagnostic| self.add(diagnostic)).ok()
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn is_full(&self) -> bool {
        self.0.len() >= Self::MOST
    }

    /// Adds an error at each overriding function whose call in an extended file has an error, as the override is what
    /// needs mending. `replacements` holds the spans of the overriding functions' names.
    pub fn trace_to(&mut self, replacements: &[Span], sources: &Sources) {
        for &span in replacements {
            let name = sources.text(span);
            let calls_it =
                |it: &Diagnostic| it.span.file > span.file && sources.text(it.span).starts_with(&format!("{name}("));
            if self.0.iter().any(calls_it) {
                let diagnostic = span.error(format!("this `{name}` does not suit the rules that call it"));
                self.add(diagnostic.help(
                    "it must take the same arguments, and give the same kind of value, as the one that it replaces",
                ));
            }
        }
    }

    /// Converts each diagnostic to an error, in source order.
    pub fn into_errors(mut self, sources: &Sources) -> Vec<Error> {
        self.0.sort_by_key(|diagnostic| diagnostic.span);
        self.0.into_iter().map(|diagnostic| diagnostic.into_error(sources)).collect()
    }

    /// Returns one error that combines all the diagnostics, or `Ok` if there are none.
    pub fn into_result(self, sources: &Sources) -> Result<(), Error> {
        self.into_errors(sources).into_iter().reduce(Error::and).map_or(Ok(()), Err)
    }
}
