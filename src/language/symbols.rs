//! The symbol table that an editor needs for completion and hover help: each name, what it stands for, and where it is known.

use indexmap::IndexSet;
use serde::Serialize;

use super::builtins::Builtin;
use super::program::{Counts, Instance, MadeBy, Program, Role, Routine};
use super::source::Span;
use super::types::{Type, TypeId};

#[derive(Clone, Default, PartialEq, Eq, Hash, Serialize)]
pub struct Symbol {
    pub name: String,
    /// What it is, in a designer's words, such as "parameter".
    pub kind: &'static str,
    /// How it is called, or what it holds.
    pub detail: String,
    pub help: String,
    /// For a local variable: the function or the mode that it belongs to.
    pub within: Option<String>,
    /// For a field or a column: its record or its table.
    pub member_of: Option<String>,
    /// The record or the table whose members its value has, or else those of its items.
    pub has_members_of: Option<String>,
}

pub fn built_in() -> impl Iterator<Item = Symbol> {
    Builtin::ALL.iter().map(|builtin| {
        let definition = builtin.definition();
        Symbol {
            name: builtin.name().to_owned(),
            kind: if builtin.is_a_method() { "method" } else { "function" },
            detail: Vec::from_iter(definition.signatures.iter().map(|it| it.example)).join(" or "),
            help: definition.help.trim().to_owned(),
            ..Symbol::default()
        }
    })
}

/// Every name that a game declares.
pub fn of(program: &Program) -> Vec<Symbol> {
    let mut symbols = IndexSet::new();
    for parameter in &program.parameters {
        let name = parameter.name.text.rsplit('.').next().unwrap_or_default();
        let symbol = program.value(name, "parameter", parameter.type_id);
        symbols.insert(Symbol { help: parameter.meaning.clone(), ..symbol });
    }
    for figure in &program.figures {
        let name = &figure.name.text;
        let symbol = match figure.counts {
            Counts::Ending => named(name, "ending"),
            Counts::Global(global) => program.value(name, "metric", program.globals[global].type_id),
            Counts::Ratio(..) => continue,
        };
        symbols.insert(Symbol { help: figure.meaning.clone(), ..symbol });
    }
    for global in program.globals.iter().filter(|it| !it.is_metric) {
        let symbol = program.value(&global.name.text, "variable", global.type_id);
        symbols.insert(Symbol { help: program.comment_above(global.name.span), ..symbol });
    }
    for table in &program.tables {
        let (name, detail) = (&table.name.text, crate::text::count(table.rows.len(), "row"));
        let owner = Some(name.clone());
        symbols.insert(Symbol {
            detail,
            help: table.title.clone(),
            has_members_of: owner.clone(),
            ..named(name, "table")
        });
        let columns = table.columns.iter().map(|it| program.value(&it.name, "column", it.type_id));
        symbols.extend(columns.map(|column| Symbol { member_of: owner.clone(), ..column }));
    }
    for record in &program.records {
        let (name, fields) = (&record.name.text, record.fields.iter());
        let (detail, help) =
            (call(name, fields.clone().map(|it| &it.name.text)), program.comment_above(record.name.span));
        symbols.insert(Symbol { detail, help, ..named(name, "record") });
        let fields = fields.map(|it| program.value(&it.name.text, "field", it.type_id));
        symbols.extend(fields.map(|field| Symbol { member_of: Some(name.clone()), ..field }));
    }
    symbols.extend(program.routines.iter().filter(|it| it.role == Role::Function).map(|it| program.function(it)));
    symbols.extend(program.instances.iter().flat_map(|instance| program.locals_of(instance)));
    symbols.into_iter().filter(|it| !it.name.contains([' ', '.'])).collect()
}

fn named(name: &str, kind: &'static str) -> Symbol {
    Symbol { name: name.to_owned(), kind, ..Symbol::default() }
}

fn call<'a>(name: &str, arguments: impl Iterator<Item = &'a String>) -> String {
    format!("{name}({})", Vec::from_iter(arguments.map(String::as_str)).join(", "))
}

impl Program {
    fn value(&self, name: &str, kind: &'static str, id: TypeId) -> Symbol {
        let has_members_of = self.types.layers(id).find_map(|layer| {
            let kind = self.types.get(layer);
            if let Type::Record(record) = kind {
                return Some(self.records[record].name.text.clone());
            }
            if let Type::Row(table) = kind { Some(self.tables[table].name.text.clone()) } else { None }
        });
        Symbol { detail: self.types.describe(id, self).replace('`', ""), has_members_of, ..named(name, kind) }
    }

    fn function(&self, routine: &Routine) -> Symbol {
        let (name, arguments) =
            (&routine.name.text, routine.locals[..routine.arguments].iter().map(|it| &it.name.text));
        Symbol { detail: call(name, arguments), help: self.comment_above(routine.name.span), ..named(name, "function") }
    }

    fn locals_of(&self, instance: &Instance) -> impl Iterator<Item = Symbol> {
        let routine = &self.routines[instance.routine];
        let is_written = matches!(routine.role, Role::Function | Role::Mode);
        let locals = routine.locals.iter().zip(&instance.locals);
        locals.filter(move |(local, _)| is_written && local.made_by != MadeBy::ShownRoll).map(|(local, &id)| Symbol {
            within: Some(routine.name.text.clone()),
            ..self.value(&local.name.text, "variable", id)
        })
    }

    /// The lines of comment directly above a declaration, as one paragraph.
    fn comment_above(&self, name: Span) -> String {
        let above = self.sources.text(Span { start: 0, end: name.start, ..name }).rsplit('\n').skip(1);
        let mut lines = Vec::from_iter(above.map_while(|line| Some(line.strip_prefix('#')?.trim())));
        lines.reverse();
        lines.join(" ")
    }
}
