//! Gathers a game's declarations from its own file, those that it extends, and its tables.

use indexmap::IndexMap;

use super::limits::EXTENDS;
use super::parser;
use super::source::{Checked, Complaint, Complaints, Reader, Source, Sources, Span};
use super::spreadsheet;
use super::table::{Row, Table};
use super::tree::{Declaration, Declared, Name};
use crate::error::{Error, Place};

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
        match self.what {
            Declared::Caption | Declared::Extends => (Family::Caption, name.clone()),
            Declared::Parameter { .. } => (Family::Parameter, key_of(name)),
            Declared::Record(_) | Declared::Function { .. } => (Family::Callable, name.clone()),
            Declared::Mode { .. } => (Family::Mode, name.to_lowercase()),
            Declared::Require(_) => (Family::Requirement(self.name.span), String::new()),
            _ => (Family::Value, name.clone()),
        }
    }
}

/// The key that scenarios set a parameter or a table by.
pub fn key_of(name: &str) -> String {
    let has_heading = ["party.", "setup.", "rules."].iter().any(|heading| name.starts_with(heading));
    if has_heading { name.to_lowercase() } else { format!("rules.{}", name.to_lowercase()) }
}

pub fn link(root: Source, reader: &mut dyn Reader) -> Result<Rules, Error> {
    let (mut rules, mut complaints) = (Rules::default(), Complaints::default());
    let (mut files, mut next) = (Vec::<(String, Vec<Declaration>)>::new(), Some(root));
    while let Some(Source { name, text }) = next.take() {
        let whole = rules.sources.add(Place::new(&name, &text));
        let declarations = parser::declarations(&text, whole, &mut complaints);
        if let Some(extends) = declarations.iter().find(|it| matches!(it.what, Declared::Extends)) {
            let span = extends.name.span;
            next =
                complaints.note(match reader.rules(&name, &extends.meaning) {
                    _ if files.len() >= EXTENDS => {
                        Err(span.says(format!("`extends` goes deeper than the limit of {EXTENDS} files")))
                    }
                    Ok(base) if base.name == name || files.iter().any(|(known, _)| *known == base.name) => Err(span
                        .says(format!("`extends` goes round in a cycle: {} leads back to this file", extends.meaning))),
                    read => read.map_err(|error| Complaint { span, error }),
                });
        }
        files.push((name, declarations));
    }

    let mut merged = IndexMap::<_, (usize, Declaration)>::new();
    for (file, (_, declarations)) in files.iter_mut().enumerate().rev() {
        for declaration in std::mem::take(declarations) {
            let Name { text: name, span } = declaration.name.clone();
            match merged.insert(declaration.identity(), (file, declaration)) {
                Some((other, _)) if other == file => {
                    complaints
                        .add(span.says(format!("`{name}` is declared twice")).help("rename or remove one of them"));
                }
                Some((_, old @ Declaration { what: Declared::Function { .. }, .. })) => {
                    rules.replaced.push((span, old))
                }
                _ => {}
            }
        }
    }
    for (file, declaration) in merged.into_values() {
        let Declaration { name, meaning, what } = &declaration;
        let rows = match what {
            Declared::Table(lines) => written_rows(&rules.sources, lines),
            Declared::TableFrom(path) => match reader.table(&files[file].0, &path.text) {
                Ok(Source { name, text }) => Ok(spreadsheet::rows(&text, rules.sources.add(Place::new(name, &text)))),
                Err(error) => Err(Complaint { span: path.span, error }),
            },
            _ => {
                rules.declarations.push(declaration);
                continue;
            }
        };
        rules.tables.extend(complaints.note(rows.and_then(|rows| Table::new(name.clone(), meaning.clone(), rows))));
    }
    complaints.verdict(&rules.sources).map(|()| rules)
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
                .says(format!("this row has {has}, but the headings have {wanted}"))
                .help("put a `|` between each two cells, empty ones too"))
        }
        None => Ok(rows.iter().filter(|row| !is_a_rule(row)).cloned().collect()),
    }
}
