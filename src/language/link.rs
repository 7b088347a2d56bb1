//! Gathers a game's declarations from its own file, those that it extends, and its tables.

use std::mem::discriminant;

use indexmap::{IndexMap, IndexSet};

use super::data::Datum;
use super::limits::EXTENDS;
use super::parser;
use super::source::{Checked, Diagnostic, Diagnostics, Reader, Source, Sources, Span};
use super::table::{Row, Table, spreadsheet};
use super::tree::{Allowed, Declaration, Declared, Name, Node};
use crate::error::{Error, Place};
use crate::text;

#[derive(Clone, Default)]
pub struct Rules {
    pub sources: Sources,
    /// In the order written, the extended file's first. One that replaces another stands in its place.
    pub declarations: Vec<Declaration>,
    /// Each function that was replaced, with the place of the name of the one that replaced it.
    pub replaced: Vec<(Span, Declaration)>,
    pub tables: Vec<Table>,
}

/// Names clash only within one of these.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Family {
    Caption,
    Parameter,
    Value,
    Callable,
    Mode,
    Requirement(Span),
}

impl Declaration {
    fn identity(&self) -> (Family, String) {
        let name = &self.name.text;
        match if let Declared::Extension(more) = &self.what { more } else { &self.what } {
            Declared::Caption | Declared::Extends => (Family::Caption, name.clone()),
            Declared::Parameter { .. } => (Family::Parameter, key_of(name)),
            Declared::Record(_) | Declared::Function { .. } => (Family::Callable, name.clone()),
            Declared::Mode { .. } => (Family::Mode, name.to_lowercase()),
            Declared::Require(_) => (Family::Requirement(self.name.span), String::new()),
            _ => (Family::Value, name.clone()),
        }
    }
}

impl Declaration {
    /// A `param` that replaces another keeps what it does not state: the meaning, and the range, widened to take in the
    /// new default.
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
                Allowed::Any => Allowed::Any,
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

/// A default may add a word to those that its parameter inherits, but not a misspelling of one.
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

/// The key that scenarios set a parameter or a table by.
pub fn key_of(name: &str) -> String {
    let has_heading = ["party.", "setup.", "rules.", "policy."].iter().any(|heading| name.starts_with(heading));
    if has_heading { name.to_lowercase() } else { format!("rules.{}", name.to_lowercase()) }
}

pub fn link(root: Source, reader: &mut dyn Reader) -> Result<Rules, Error> {
    let (mut rules, mut complaints) = (Rules::default(), Diagnostics::default());
    let (mut files, mut next) = (Vec::<(String, Vec<Declaration>)>::new(), Some(root));
    while let Some(Source { name, text }) = next.take() {
        let whole = rules.sources.add(Place::new(&name, &text));
        let declarations = parser::declarations(&text, whole, &mut complaints);
        if let Some(extends) = declarations.iter().find(|it| matches!(it.what, Declared::Extends)) {
            let span = extends.name.span;
            next = complaints.note(match reader.rules(&name, &extends.meaning) {
                _ if files.len() >= EXTENDS => {
                    Err(span.error(format!("`extends` goes deeper than the limit of {EXTENDS} files")))
                }
                Ok(base) if base.name == name || files.iter().any(|(known, _)| *known == base.name) => {
                    Err(span
                        .error(format!("`extends` goes round in a cycle: {} leads back to this file", extends.meaning)))
                }
                read => read.map_err(|error| Diagnostic { span, error }),
            });
        }
        files.push((name, declarations));
    }

    // With each, its file, and any rows that later ones add to it.
    let mut merged = IndexMap::<_, (usize, Declaration, Vec<(usize, Declaration)>)>::new();
    for (file, (_, declarations)) in files.iter_mut().enumerate().rev() {
        for mut declaration in std::mem::take(declarations) {
            let (Name { text: name, span }, identity) = (declaration.name.clone(), declaration.identity());
            if let Declared::Extension(more) = declaration.what {
                let known = merged.get_mut(&identity).map(|(_, known, rows)| (&mut known.what, rows));
                match (*more, known) {
                    (Declared::Record(more), Some((Declared::Record(fields), _))) => add_fields(fields, more),
                    (
                        what @ (Declared::Table(..) | Declared::TableFrom(..)),
                        Some((Declared::Table(..) | Declared::TableFrom(..), rows)),
                    ) => {
                        rows.push((file, Declaration { what, ..declaration }));
                    }
                    (more, _) => {
                        let is_a_record = |what: &Declared| matches!(what, Declared::Record(_));
                        let is_a_table =
                            |what: &Declared| matches!(what, Declared::Table(..) | Declared::TableFrom(..));
                        let is_alike =
                            |what: &Declared| if is_a_record(&more) { is_a_record(what) } else { is_a_table(what) };
                        let alike = merged.values().filter(|it| is_alike(&it.1.what)).map(|it| &it.1.name.text);
                        let unknown = span.unknown(if is_a_record(&more) { "record" } else { "table" }, &name, alike);
                        complaints.add(unknown.help("for a new one, leave out `extend`"));
                    }
                }
                continue;
            }
            let namesake = |heading| (Family::Parameter, format!("{heading}.{}", name.to_lowercase()));
            let is_inherited = |key: &(Family, String)| merged.get(key).is_some_and(|(its_file, ..)| *its_file != file);
            let is_new = identity.0 == Family::Parameter && !merged.contains_key(&identity);
            if let Some((_, key)) =
                ["party", "setup", "policy"].map(namesake).into_iter().find(|it| is_new && is_inherited(it))
            {
                let complaint = span.error(format!("the rules that this extends already have `{key}`"));
                complaints
                    .add(complaint.help(format!("to replace it, write `param {key}`; or else choose another name")));
            }
            if let Some((_, old, _)) = merged.get(&identity) {
                complaints.note(declaration.inherit_from(old));
            }
            match merged.insert(identity, (file, declaration, Vec::new())) {
                Some((other, Declaration { what: Declared::Extends, .. }, _)) if other == file => {
                    let help = "to play two house rules together, have one of their files extend the other";
                    complaints.add(span.error("a file can extend only one other").help(help));
                }
                Some((other, ..)) if other == file => {
                    complaints
                        .add(span.error(format!("`{name}` is declared twice")).help("rename or remove one of them"));
                }
                Some((_, old @ Declaration { what: Declared::Function { .. }, .. }, _)) => {
                    rules.replaced.push((span, old))
                }
                _ => {}
            }
        }
    }
    for (file, declaration, additions) in merged.into_values() {
        let mut read = |file: usize, it: &Declaration| read_table(it, &files[file].0, reader, &mut rules.sources);
        let Some(table) = read(file, &declaration) else {
            rules.declarations.push(declaration);
            continue;
        };
        let mut additions = additions.iter().filter_map(|(file, more)| read(*file, more));
        let table = table.and_then(|table| additions.try_fold(table, |table, more| table.extended(more?)));
        rules.tables.extend(complaints.note(table));
    }
    complaints.verdict(&rules.sources).map(|()| rules)
}

/// A field that is there already gets a new default.
fn add_fields(fields: &mut Vec<(Name, Node)>, more: Vec<(Name, Node)>) {
    for field in more {
        match fields.iter_mut().find(|(known, _)| known.text == field.0.text) {
            Some(known) => *known = field,
            None => fields.push(field),
        }
    }
}

/// `None` if it declares no table.
fn read_table(
    Declaration { name, meaning, what }: &Declaration,
    file: &str,
    reader: &mut dyn Reader,
    sources: &mut Sources,
) -> Option<Checked<Table>> {
    let (origin, rows) = match what {
        Declared::Table(origin, lines) => (origin, written_rows(sources, lines)),
        Declared::TableFrom(origin, path) => match reader.table(file, &path.text) {
            Ok(Source { name, text }) => (origin, spreadsheet::rows(&text, sources.add(Place::new(name, &text)))),
            Err(error) => (origin, Err(Diagnostic { span: path.span, error })),
        },
        _ => return None,
    };
    Some(rows.and_then(|rows| Table::new(name.clone(), meaning.clone(), *origin, rows)))
}

fn written_rows(sources: &Sources, lines: &[Span]) -> Checked<Vec<Row>> {
    let rows: Vec<Row> =
        lines.iter().enumerate().map(|(number, &line)| Row::written(number, sources.text(line), line)).collect();
    let is_a_rule = |row: &&Row| sources.text(row.span).chars().all(|c| "-:=|+ ".contains(c));
    match rows.iter().filter(|row| !is_a_rule(row)).find(|row| row.cells.len() != rows[0].cells.len()) {
        Some(odd) => {
            let (has, wanted) = (crate::text::count(odd.cells.len(), "cell"), rows[0].cells.len());
            Err(odd
                .span
                .error(format!("this row has {has}, but the headings have {wanted}"))
                .help("put a `|` between each two cells, empty ones too"))
        }
        None => Ok(rows.iter().filter(|row| !is_a_rule(row)).cloned().collect()),
    }
}
