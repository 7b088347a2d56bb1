//! The crate's one error type: a message with an optional source location and help text, rendered like a compiler
//! diagnostic.

use std::fmt;
use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};

use crate::text;

pub(crate) type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a scenario could not be read or simulated.
///
/// Displays as a message for a person, with the offending line where there is one. The wording may change.
#[derive(Clone, Debug)]
pub struct Error(Box<Details>);

#[derive(Clone, Debug)]
struct Details {
    message: String,
    place: Option<Place>,
    help: Option<String>,
    note: Option<String>,
    /// Independent mistakes that were found along with this one.
    others: Vec<Error>,
    trial: Option<FailedTrial>,
}

/// The trial that an error arose in.
#[derive(Clone, Debug)]
pub(crate) struct FailedTrial {
    pub number: u64,
    /// The name of its case.
    pub case: String,
    /// The scenario, as the user named it.
    pub source: String,
    /// The `KEY=VALUE` overrides that turn the scenario into this case.
    pub changes: Vec<String>,
}

/// A source span: a range of bytes in a file, or in the value of a flag.
#[derive(Clone, Debug)]
pub struct Place {
    /// The name of the file or flag, and its whole text.
    source: Arc<(String, String)>,
    span: Range<usize>,
}

impl Place {
    /// A span that covers all of `text`. `name` is the file or flag that the text came from.
    pub fn new(name: impl Into<String>, text: impl Into<String>) -> Self {
        let text = text.into();
        Self { span: 0..text.len(), source: Arc::new((name.into(), text)) }
    }

    pub fn name(&self) -> &str {
        &self.source.0
    }

    /// The line on which the span starts, counted from 1.
    pub(crate) fn line(&self) -> usize {
        1 + self.source.1[..self.span.start].matches('\n').count()
    }

    /// The text of the span's first line, up to the span.
    pub(crate) fn line_before(&self) -> &str {
        self.source.1[..self.span.start].rsplit('\n').next().unwrap_or_default()
    }

    pub fn is_flag(&self) -> bool {
        self.source.0.starts_with("--")
    }

    pub fn text(&self) -> &str {
        &self.source.1[self.span.clone()]
    }

    /// A sub-span. `span` is in bytes from this span's start, and is widened to character boundaries.
    pub fn part(&self, span: Range<usize>) -> Self {
        let start = self.text().floor_char_boundary(span.start);
        let end = self.text().ceil_char_boundary(span.end).max(start);
        Self { source: Arc::clone(&self.source), span: self.span.start + start..self.span.start + end }
    }
}

impl Error {
    pub(crate) fn new(message: impl Into<String>) -> Self {
        Self(Box::new(Details {
            message: message.into(),
            place: None,
            help: None,
            note: None,
            others: Vec::new(),
            trial: None,
        }))
    }

    /// A file operation failed; `action` completes "cannot …".
    pub(crate) fn file(action: &str, path: &Path, cause: &impl fmt::Display) -> Self {
        Self::new(format!("cannot {action} {}: {cause}", path.display()))
    }

    /// An "unknown `thing`" error for `word`, with help that suggests the nearest of the `known` names and lists them.
    pub(crate) fn unknown<S: AsRef<str>>(thing: &str, word: &str, known: impl IntoIterator<Item = S>) -> Self {
        const MOST_LISTED: usize = 41;
        let known: Vec<S> = known.into_iter().collect();
        let guess = text::nearest(word, &known).map(|name| format!("did you mean `{name}`?"));
        let all = (2..=MOST_LISTED).contains(&known.len()).then(|| format!("Choose from {}.", text::or_list(&known)));
        let error = Self::new(format!("unknown {thing} `{}`", text::shorten(word, 80)));
        match (guess, all) {
            (Some(guess), Some(all)) => error.help(format!("{guess} {all}")),
            (Some(help), None) | (None, Some(help)) => error.help(help),
            (None, None) => error,
        }
    }

    /// Sets the error's location, unless it already has one. The location that was set first is the most precise.
    pub(crate) fn at<'a>(mut self, place: impl Into<Option<&'a Place>>) -> Self {
        self.0.place = self.0.place.take().or_else(|| place.into().cloned());
        self
    }

    /// Adds advice, unless the error already has some.
    pub(crate) fn help(mut self, help: impl Into<String>) -> Self {
        self.0.help.get_or_insert(help.into());
        self
    }

    pub(crate) fn note(mut self, note: String) -> Self {
        self.0.note = Some(note);
        self
    }

    /// Attaches another, independent error, to be shown after this one.
    pub(crate) fn and(mut self, other: Self) -> Self {
        self.0.others.push(other);
        self
    }

    pub(crate) fn in_trial(mut self, trial: FailedTrial) -> Self {
        self.0.trial = Some(trial);
        self
    }

    pub(crate) fn trial(&self) -> Option<&FailedTrial> {
        self.0.trial.as_ref()
    }

    /// Prefixes the message with `subject` and a colon.
    pub(crate) fn about(mut self, subject: impl fmt::Display) -> Self {
        self.0.message = format!("{subject}: {}", self.0.message);
        self
    }

    /// The whole text of the file or flag that the error points into.
    #[cfg(test)]
    pub(crate) fn source_text(&self) -> Option<&str> {
        self.0.place.as_ref().map(|place| place.source.1.as_str())
    }

    pub(crate) fn message(&self) -> &str {
        &self.0.message
    }

    /// This error, and each one that is attached to it.
    pub(crate) fn with_the_others(&self) -> Vec<&Self> {
        [self].into_iter().chain(self.0.others.iter().flat_map(Self::with_the_others)).collect()
    }

    pub(crate) fn place(&self) -> Option<&Place> {
        self.0.place.as_ref()
    }

    /// The error and its location as one sentence, without help text or folder names, for a reader who does not have
    /// the files.
    pub(crate) fn in_a_sentence(&self) -> String {
        let message = &self.0.message;
        match &self.0.place {
            Some(place @ Place { source, .. }) if source.1.contains('\n') => {
                let file = source.0.rsplit(['/', '\\']).next().unwrap_or_default();
                format!("In {file}, line {}: {message}.", place.line())
            }
            Some(Place { source, .. }) => format!("In `{}`: {message}.", text::shorten(&source.1, 80)),
            None => format!("{message}."),
        }
    }

    pub(crate) fn advice(&self) -> Option<&str> {
        self.0.help.as_deref()
    }

    pub(crate) fn render(&self, level: Level<'_>, renderer: &Renderer) -> String {
        let others = self
            .0
            .others
            .iter()
            .map(|other| format!("\n\n{}", other.render(level.clone(), renderer)))
            .collect::<String>();
        let mut group = Group::with_title(level.primary_title(text::printable(&self.0.message)));
        if let Some(Place { source, span }) = &self.0.place {
            let snippet = Snippet::source(&source.1).path(text::printable(&source.0));
            group = group.element(snippet.annotation(AnnotationKind::Primary.span(span.clone())));
        }
        if let Some(help) = &self.0.help {
            group = group.element(Level::HELP.message(textwrap::fill(&text::printable(help), 100)));
        }
        if let Some(note) = &self.0.note {
            group = group.element(Level::NOTE.message(text::printable(note)));
        }
        renderer.render(&[group]) + &others
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.render(Level::ERROR, &Renderer::plain()))
    }
}

impl std::error::Error for Error {}
