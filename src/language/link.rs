//! The linker: parses a game's file and the chain of files that it extends, merges their declarations so that a later
//! file overrides an earlier one, and reads the tables.

use std::mem::discriminant;

use indexmap::{IndexMap, IndexSet};

use super::ast::{Allowed, Declaration, Declared, Field, Name};
use super::data::Datum;
use super::limits::EXTENDS;
use super::parser;
use super::source::{Checked, Diagnostic, Diagnostics, Reader, Source, Sources, Span};
use super::table::{Row, Table, spreadsheet};
use crate::error::{Error, Place};
use crate::text;

/// A game's declarations, merged but not yet checked.
#[derive(Clone, Default)]
pub struct Rules {
    pub sources: Sources,
    /// In the order written, with the extended file's first. A declaration that overrides another takes its position.
    pub declarations: Vec<Declaration>,
    /// Overridden functions, as (span of the overriding function's name, old declaration). `previous` calls them.
    pub replaced: Vec<(Span, Declaration)>,
    pub tables: Vec<Table>,
}

/// Two declarations of one name clash only if they are in the same namespace.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Namespace {
    Caption,
    Parameter,
    Value,
    Callable,
    Mode,
    /// Each `require` has a namespace of its own, so it never overrides another.
    Requirement(Span),
}

impl Declaration {
    /// The key for merging: a declaration overrides or extends the one with the same key.
    fn identity(&self) -> (Namespace, String) {
        let name = &self.name.text;
        match if let Declared::Extension(more) = &self.what { more } else { &self.what } {
            Declared::Caption | Declared::Extends => (Namespace::Caption, name.clone()),
            Declared::Parameter { .. } => (Namespace::Parameter, key_of(name)),
            Declared::Record(_) | Declared::Function { .. } => (Namespace::Callable, name.clone()),
            Declared::Mode { .. } => (Namespace::Mode, name.to_lowercase()),
            Declared::Require(_) => (Namespace::Requirement(self.name.span), String::new()),
            Declared::Table(..)
            | Declared::TableFrom(..)
            | Declared::Extension(_)
            | Declared::Global { .. }
            | Declared::Seats(_)
            | Declared::Ending
            | Declared::Metric(_)
            | Declared::Ratio(_) => (Namespace::Value, name.clone()),
        }
    }

    /// A `param` that overrides another inherits the description and the allowed values, unless it states its own.
    /// Inherited values are widened to include the new default.
    fn inherit_from(&mut self, old: &Self) -> Checked<()> {
        let (Declared::Parameter { default, allowed, .. }, Declared::Parameter { default: was, allowed: range, .. }) =
            (&mut self.what, &old.what)
        else {
            return Ok(());
        };
        if self.meaning.is_empty() {
            self.meaning.clone_from(&old.meaning);
        }
        if let (Allowed::Any, [Datum::Fraction(_), ..]) = (&allowed, was.items()) {
            *default = default.as_fractions().unwrap_or_else(|| default.clone());
        }
        let is_alike = |new: &Datum| was.items().iter().all(|old| discriminant(old) == discriminant(new));
        if *allowed == Allowed::Any && default.items().iter().all(is_alike) {
            let amounts = || default.items().iter().filter_map(Datum::amount);
            *allowed = match range {
                Allowed::Any | Allowed::RowOf(_) => range.clone(),
                Allowed::Between(least, most) => {
                    Allowed::Between(amounts().fold(*least, i64::min), amounts().fold(*most, i64::max))
                }
                Allowed::Among(values) => {
                    check_spelling(&self.name, default, values)?;
                    Allowed::Among(Vec::from_iter(
                        values.iter().chain(default.items()).cloned().collect::<IndexSet<_>>(),
                    ))
                }
            };
        }
        Ok(())
    }
}

/// Rejects a word in a new default that looks like a misspelling of one of the inherited allowed words.
fn check_spelling(name: &Name, default: &Datum, inherited: &[Datum]) -> Checked<()> {
    let words = Vec::from_iter(inherited.iter().flat_map(Datum::words));
    for word in default.words().filter(|word| !words.contains(word)) {
        if let Some(meant) = text::misspelling_of(word, &words) {
            let help = format!("did you mean \"{meant}\"? If the word is new, list them all after `in`");
            return Err(name.span.error(format!("\"{word}\" is not one of the words of `{}`", name.text)).help(help));
        }
    }
    Ok(())
}

/// The scenario key of a parameter or table: its name in lower case, under `rules.` unless it has a known prefix.
pub fn key_of(name: &str) -> String {
    let has_heading = ["party.", "setup.", "rules.", "policy."].iter().any(|heading| name.starts_with(heading));
    if has_heading { name.to_lowercase() } else { format!("rules.{}", name.to_lowercase()) }
}

/// Links `root` with the files that it extends, merging from the base file onwards. `reader` loads the other files.
pub fn link(root: Source, reader: &mut dyn Reader) -> Result<Rules, Error> {
    let mut linker = Linker { rules: Rules::default(), merged: IndexMap::new(), errors: Diagnostics::default() };
    let (names, declarations): (Vec<_>, Vec<_>) = linker.parse_chain(root, reader).into_iter().unzip();
    for (file, declarations) in declarations.into_iter().enumerate().rev() {
        declarations.into_iter().for_each(|declaration| linker.merge(file, declaration));
    }
    let Linker { mut rules, merged, mut errors } = linker;
    for Merged { file, declaration, more_rows } in merged.into_values() {
        let mut read = |file: usize, it: &Declaration| read_table(it, &names[file], reader, &mut rules.sources);
        let Some(table) = read(file, &declaration) else {
            rules.declarations.push(declaration);
            continue;
        };
        let mut more_rows = more_rows.iter().filter_map(|(file, more)| read(*file, more));
        let table = table.and_then(|table| more_rows.try_fold(table, |table, more| table.extended(more?)));
        rules.tables.extend(errors.report(table));
    }
    errors.into_result(&rules.sources).map(|()| rules)
}

struct Linker {
    rules: Rules,
    merged: IndexMap<(Namespace, String), Merged>,
    errors: Diagnostics,
}

/// The latest declaration of a name. Files are numbered from the game's own, which is 0.
struct Merged {
    file: usize,
    declaration: Declaration,
    /// For a table: each later `extend table`, with its file.
    more_rows: Vec<(usize, Declaration)>,
}

impl Linker {
    /// Returns the name and the declarations of each file: the game's own, then the one that it extends, and so on.
    fn parse_chain(&mut self, root: Source, reader: &mut dyn Reader) -> Vec<(String, Vec<Declaration>)> {
        let (mut files, mut next) = (Vec::<(String, Vec<Declaration>)>::new(), Some(root));
        while let Some(Source { name, text }) = next.take() {
            let whole = self.rules.sources.add(Place::new(&name, &text));
            let declarations = parser::declarations(&text, whole, &mut self.errors);
            if let Some(extends) = declarations.iter().find(|it| matches!(it.what, Declared::Extends)) {
                let (span, written) = (extends.name.span, &extends.meaning);
                let base = match reader.rules(&name, written) {
                    _ if files.len() >= EXTENDS => {
                        Err(span.error(format!("`extends` goes deeper than the limit of {EXTENDS} files")))
                    }
                    Ok(base) if base.name == name || files.iter().any(|(known, _)| *known == base.name) => {
                        Err(span.error(format!("`extends` goes round in a cycle: {written} leads back to this file")))
                    }
                    read => read.map_err(|error| Diagnostic { span, error }),
                };
                next = self.errors.report(base);
            }
            files.push((name, declarations));
        }
        files
    }

    fn merge(&mut self, file: usize, mut declaration: Declaration) {
        let (Name { text: name, span }, identity) = (declaration.name.clone(), declaration.identity());
        if let Declared::Extension(more) = declaration.what {
            return self.extend(file, &identity, Declaration { what: *more, ..declaration });
        }
        match self.merged.get(&identity) {
            Some(old) => drop(self.errors.report(declaration.inherit_from(&old.declaration))),
            None if identity.0 == Namespace::Parameter => self.refuse_namesake(file, &declaration.name),
            None => {}
        }
        let Some(old) = self.merged.insert(identity, Merged { file, declaration, more_rows: Vec::new() }) else {
            return;
        };
        if old.file == file && matches!(old.declaration.what, Declared::Extends) {
            let help = "to play two house rules together, have one of their files extend the other";
            self.errors.add(span.error("a file can extend only one other").help(help));
        } else if old.file == file {
            self.errors.add(span.error(format!("`{name}` is declared twice")).help("rename or remove one of them"));
        } else if matches!(old.declaration.what, Declared::Function { .. }) {
            self.rules.replaced.push((span, old.declaration));
        }
    }

    /// Rejects a new parameter whose name is inherited under another prefix. For example, `param players` would declare
    /// `rules.players`, when its writer probably means to override `party.players`.
    fn refuse_namesake(&mut self, file: usize, name: &Name) {
        let keys = ["party", "setup", "policy"].map(|heading| format!("{heading}.{}", name.text.to_lowercase()));
        let is_inherited =
            |key: &String| self.merged.get(&(Namespace::Parameter, key.clone())).is_some_and(|it| it.file != file);
        if let Some(key) = keys.into_iter().find(is_inherited) {
            let error = name.span.error(format!("the rules that this extends already have `{key}`"));
            self.errors.add(error.help(format!("to replace it, write `param {key}`; or else choose another name")));
        }
    }

    /// Carries out an `extend record` or an `extend table`.
    fn extend(&mut self, file: usize, identity: &(Namespace, String), more: Declaration) {
        let is_a_record = |it: &Declaration| matches!(it.what, Declared::Record(_));
        let is_a_table = |it: &Declaration| matches!(it.what, Declared::Table(..) | Declared::TableFrom(..));
        let is_alike = if is_a_record(&more) { is_a_record } else { is_a_table };
        let Some(known) = self.merged.get_mut(identity).filter(|known| is_alike(&known.declaration)) else {
            let alike = self.merged.values().filter(|it| is_alike(&it.declaration)).map(|it| &it.declaration.name.text);
            let unknown =
                more.name.span.unknown(if is_a_record(&more) { "record" } else { "table" }, &more.name.text, alike);
            return self.errors.add(unknown.help("for a new one, leave out `extend`"));
        };
        match (&mut known.declaration.what, more.what) {
            (Declared::Record(fields), Declared::Record(more)) => add_fields(fields, more),
            (_, what) => known.more_rows.push((file, Declaration { what, ..more })),
        }
    }
}

/// Carries out an `extend record`. A field that is there already gets a new default, and keeps its marks.
fn add_fields(fields: &mut Vec<Field>, more: Vec<Field>) {
    for field in more {
        match fields.iter_mut().find(|known| known.name.text == field.name.text) {
            Some(known) => {
                let meaning = if field.meaning.is_empty() { known.meaning.clone() } else { field.meaning.clone() };
                let (is_private, is_a_metric) =
                    (known.is_private || field.is_private, known.is_a_metric || field.is_a_metric);
                *known = Field { meaning, is_private, is_a_metric, ..field };
            }
            None => fields.push(field),
        }
    }
}

/// Reads the table of a declaration in `file`. `None` if it declares something else.
fn read_table(
    Declaration { name, meaning, what }: &Declaration,
    file: &str,
    reader: &mut dyn Reader,
    sources: &mut Sources,
) -> Option<Checked<Table>> {
    let (origin, rows) = if let Declared::TableFrom(origin, path) = what {
        let source = reader.table(file, &path.text).map_err(|error| Diagnostic { span: path.span, error });
        (
            origin,
            source.and_then(|Source { name, text }| spreadsheet::rows(&text, sources.add(Place::new(name, &text)))),
        )
    } else {
        let Declared::Table(origin, lines) = what else { return None };
        (origin, written_rows(sources, lines))
    };
    Some(rows.and_then(|rows| Table::new(name.clone(), meaning.clone(), *origin, rows)))
}

/// Parses an inline table's rows, skips borders such as `---|---`, and checks each row's number of cells.
fn written_rows(sources: &Sources, lines: &[Span]) -> Checked<Vec<Row>> {
    let rows: Vec<Row> =
        lines.iter().enumerate().map(|(number, &line)| Row::written(number, sources.text(line), line)).collect();
    let is_a_border = |row: &Row| !row.is_dashes() && sources.text(row.span).chars().all(|c| "-:=|+ ".contains(c));
    let rows = Vec::from_iter(rows.into_iter().filter(|row| !is_a_border(row)));
    match rows.iter().find(|row| !row.is_dashes() && row.cells.len() != rows[0].cells.len()) {
        Some(odd) => {
            let (has, wanted) = (crate::text::count(odd.cells.len(), "cell"), rows[0].cells.len());
            let help = match odd.cells.len() {
                1 => "if it is no row of the table, unindent it; otherwise put a `|` between each two cells",
                _ => "put a `|` between each two cells, empty ones too",
            };
            Err(odd.span.error(format!("this row has {has}, but the headings have {wanted}")).help(help))
        }
        None => Ok(rows),
    }
}
