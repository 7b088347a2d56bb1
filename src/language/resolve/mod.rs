//! Name resolution: builds the [typed tree](super::tree) from the syntax tree, with each name replaced by what it
//! stands for. Types are inferred afterwards.
//!
//! This file collects the declarations into a symbol table, so that their order does not matter. [`statements`] and
//! [`expressions`] then go through each routine, with the lexical [`scopes`] of its variables.

mod calls;
mod expressions;
pub mod rolled;
mod scopes;
mod statements;
mod take;

use std::collections::{HashMap, HashSet};

use indexmap::{IndexMap, IndexSet};

use super::ast::{self, Allowed, Declaration, Declared, Name};
use super::data::Datum;
use super::link::{Rules, key_of};
use super::program::{self, Counts, Field, Figure, Global, Mode, Parameter, Program, Record, Role};
use super::source::{Checked, Diagnostics, Span};
use super::tree::{ExprKind, Statement};
use super::types::TypeId;
use scopes::Resolver;

/// A scenario's tactic for one choice, parsed but not yet resolved.
pub struct ParsedTactic {
    pub choice: String,
    pub rule: Option<usize>,
    pub when: Option<ast::Expr>,
    pub preferred: ast::Expr,
}

/// The symbol table: everything that has a name outside all blocks.
#[derive(Default)]
struct Symbols {
    /// Globals, metrics and tables by their names, and parameters by both their short names and their keys.
    values: IndexMap<String, ExprKind>,
    /// Each short name that several parameters share, with their keys.
    ambiguous: HashMap<String, Vec<String>>,
    /// The file that declares each of the `values`. The game's own is 0, and each that it extends is one higher.
    files: HashMap<String, u32>,
    callables: IndexMap<String, Callable>,
    /// Each ending, metric and ratio, with its position among the figures.
    figures: IndexMap<String, (usize, Counts)>,
    /// By routine, the name of each argument and the routine of any default.
    arguments: Vec<Vec<(Name, Option<usize>)>>,
    /// For each parameter that names a row, the row's table.
    tables_of_parameters: HashMap<usize, usize>,
    /// By record, the name of each field and the routine of its default.
    fields: Vec<Vec<(String, usize)>>,
    has_seats: bool,
    /// For tactics only: the name of every local variable, and every word by its folded spelling.
    locals: HashSet<String>,
    words: HashMap<String, String>,
}

impl Symbols {
    /// Refuses these words in a game without seats.
    fn needs_seats(&self, words: &str, span: Span) -> Checked<()> {
        let error = span.error(format!("`{words}` is for a game with seats, and this one has none"));
        let help = "list the rivals outside all blocks, as in `seats everyone = [Player() for n in 1..4]`";
        if self.has_seats { Ok(()) } else { Err(error.help(help)) }
    }
}

#[derive(Clone, Copy)]
enum Callable {
    Routine(usize),
    Record(usize),
}

/// A routine whose body is yet to be resolved.
struct Unresolved {
    name: Name,
    role: Role,
    body: ast::Block,
    /// For a function that overrides another: that other, which `previous` calls.
    previous: Option<usize>,
    /// For a default: its record and its field.
    field: Option<(usize, usize)>,
}

#[derive(Default)]
struct Collector {
    program: Program,
    symbols: Symbols,
    unresolved: Vec<Unresolved>,
    /// Where each global is named, and the value that it starts with. They become the body of the setup routine.
    initialisers: Vec<(Span, ast::Expr)>,
    errors: Diagnostics,
}

/// The program is whole even if there are errors: an expression that has one becomes `none`, and a statement `pass`.
pub fn resolve(rules: Rules, tactics: Vec<ParsedTactic>) -> (Program, Diagnostics) {
    let Rules { sources, declarations, replaced, tables } = rules;
    let mut collector =
        Collector { program: Program { sources, tables, ..Program::default() }, ..Collector::default() };
    for role in [Role::Setup, Role::Requirements] {
        collector.add_routine(Name::default(), role, Vec::new(), ast::Block::default());
    }
    let (modes, others): (Vec<_>, Vec<_>) =
        declarations.into_iter().partition(|it| matches!(it.what, Declared::Mode { .. }));
    collector.symbols.has_seats = others.iter().any(|it| matches!(it.what, Declared::Seats(_)));
    collector.name_figures(&others);
    modes.into_iter().chain(others).for_each(|declaration| collector.declare(declaration));
    // Latest first, since an overridden function must be added before the one that it overrode in its turn.
    for (by, Declaration { name, what, .. }) in replaced.into_iter().rev() {
        if let Declared::Function { parameters, body } = what {
            let old = collector.add_routine(name, Role::Function, parameters, body);
            collector.unresolved.iter_mut().filter(|it| it.name.span == by).for_each(|it| it.previous = Some(old));
        }
    }
    collector.name_tables_and_parameters();
    collector.resolve_routines();
    collector.check_keys();
    rolled::put_in_sight(&mut collector.program);
    collector.add_tactics(tactics);
    (collector.program, collector.errors)
}

/// The body of a routine that only returns this value.
fn returning(value: ast::Expr) -> ast::Block {
    let statement = ast::Statement { span: value.span, kind: ast::StatementKind::Return(Some(value)) };
    ast::Block { statements: vec![statement], ..ast::Block::default() }
}

impl Collector {
    /// Returns the routine's number.
    fn add_routine(
        &mut self,
        name: Name,
        role: Role,
        arguments: Vec<(Name, Option<ast::Expr>)>,
        body: ast::Block,
    ) -> usize {
        let with_a_routine = |(name, default): (Name, Option<ast::Expr>)| {
            let routine = default.map(|it| self.add_routine(name.clone(), Role::Argument, Vec::new(), returning(it)));
            (name, routine)
        };
        let arguments = arguments.into_iter().map(with_a_routine).collect();
        self.symbols.arguments.push(arguments);
        self.unresolved.push(Unresolved { name, role, body, previous: None, field: None });
        self.symbols.arguments.len() - 1
    }

    /// Figures are named first, as a ratio or a goal may name one that is declared further down.
    fn name_figures(&mut self, declarations: &[Declaration]) {
        let mut folded = HashSet::new();
        for Declaration { name, what, .. } in declarations {
            let counts = match what {
                Declared::Ending => Counts::Ending,
                Declared::Metric(_) => Counts::Global(0),
                Declared::Ratio(_) => Counts::Ratio(0, 0),
                Declared::Caption | Declared::Extends | Declared::Parameter { .. } | Declared::Extension(_) => continue,
                Declared::Table(..) | Declared::TableFrom(..) | Declared::Record(_) | Declared::Require(_) => continue,
                Declared::Global { .. } | Declared::Function { .. } | Declared::Mode { .. } => continue,
                Declared::Seats(_) => continue,
            };
            if !folded.insert(name.text.to_lowercase()) {
                let cause = format!("`{}` differs from another metric only in its capitals", name.text);
                self.errors.add(name.span.error(cause));
            }
            self.symbols.figures.insert(name.text.clone(), (self.symbols.figures.len(), counts));
        }
    }

    /// The position among the figures of the ending or metric with this name.
    fn ending_or_metric(&mut self, Name { text, span }: &Name) -> usize {
        let known = self.symbols.figures.iter().filter(|(_, (_, counts))| !matches!(counts, Counts::Ratio(..)));
        let found = match self.symbols.figures.get(text) {
            Some((_, Counts::Ratio(..))) => {
                Err(span.error(format!("`{text}` is a ratio over all trials, so no single trial has one")))
            }
            Some((figure, _)) => Ok(*figure),
            None => Err(span
                .unknown("ending or metric", text, known.map(|(name, _)| name))
                .help(format!("declare it, as in `metric {text} = 0`"))),
        };
        self.errors.report(found).unwrap_or(0)
    }

    /// Returns the global's number.
    fn add_global(&mut self, name: &Name, value: ast::Expr, is_hidden: bool, is_metric: bool) -> usize {
        let global = self.program.globals.len();
        self.symbols.values.insert(name.text.clone(), ExprKind::Global(global));
        self.symbols.files.insert(name.text.clone(), name.span.file);
        self.program.globals.push(Global { name: name.clone(), is_hidden, is_metric, type_id: TypeId::default() });
        self.initialisers.push((name.span, value));
        global
    }

    fn declare(&mut self, Declaration { name, meaning, what }: Declaration) {
        match what {
            Declared::Ending => self.program.figures.push(Figure { name, meaning, counts: Counts::Ending }),
            Declared::Metric(value) => {
                let counts = Counts::Global(self.add_global(&name, value, false, true));
                self.program.figures.push(Figure { name, meaning, counts });
            }
            Declared::Ratio([of, per]) => {
                let counts = Counts::Ratio(self.ending_or_metric(&of), self.ending_or_metric(&per));
                self.program.figures.push(Figure { name, meaning, counts });
            }
            Declared::Global { value, is_hidden } => drop(self.add_global(&name, value, is_hidden, false)),
            Declared::Seats(value) => drop(self.add_global(&name, value, false, false)),
            Declared::Caption => self.program.captions.push((name.text, meaning)),
            Declared::Parameter { origin, default, allowed } => {
                let (key, type_id) = (key_of(&name.text), TypeId::default());
                let rows =
                    if let Allowed::RowOf(table) = &allowed { Some(self.rows_of(table, &default)) } else { None };
                let allowed =
                    rows.map_or(allowed, |rows| self.errors.report(rows).map_or(Allowed::Any, Allowed::Among));
                self.program.parameters.push(Parameter { key, name, meaning, origin, default, allowed, type_id });
            }
            Declared::Require(test) => {
                let (span, kind) = (name.span.to(test.span), ast::StatementKind::Require { test, message: meaning });
                self.unresolved[program::REQUIREMENTS].body.statements.push(ast::Statement { kind, span });
            }
            Declared::Function { parameters, body } => {
                let routine = self.add_routine(name.clone(), Role::Function, parameters, body);
                self.symbols.callables.insert(name.text, Callable::Routine(routine));
            }
            Declared::Mode { goal, ranking, body } => {
                self.errors.report(ranking.first().map_or(Ok(()), |key| self.symbols.needs_seats("rank by", key.span)));
                let goal = goal.map(|(aim, figure)| (aim, self.ending_or_metric(&figure)));
                let routine = self.add_routine(name.clone(), Role::Mode, Vec::new(), body);
                self.program.modes.push(Mode { name, summary: meaning, goal, routine, figures: Vec::new() });
            }
            Declared::Record(fields) => self.add_record(name, fields),
            // The linker has dealt with these.
            Declared::Extends | Declared::Extension(_) | Declared::Table(..) | Declared::TableFrom(..) => {}
        }
    }

    /// The names of a table's rows, for the parameter that is being declared.
    fn rows_of(&mut self, Name { text, span }: &Name, default: &Datum) -> Checked<Vec<Datum>> {
        let tables = &self.program.tables;
        let unknown = || span.unknown("table", text, tables.iter().map(|table| &table.name.text));
        let at = tables.iter().position(|table| table.name.text == *text).ok_or_else(unknown)?;
        let unnamed = || span.error(format!("`{text}` has no column `name`, so its rows cannot be named"));
        let (table, column) = (&tables[at], tables[at].column("name").ok_or_else(unnamed)?);
        let names = table.rows.iter().map(|row| table.value(row, column)).collect::<Checked<IndexSet<_>>>()?;
        if let Some(word) = default.words().find(|_| !names.contains(default)) {
            return Err(span.unknown(&format!("`{text}` row"), word, names.iter().flat_map(Datum::words)));
        }
        self.symbols.tables_of_parameters.insert(self.program.parameters.len(), at);
        Ok(names.into_iter().filter(|name| matches!(name, Datum::Word(_))).collect())
    }

    fn add_record(&mut self, name: Name, written: Vec<ast::Field>) {
        let (record, mut fields, mut seen) = (self.program.records.len(), Vec::new(), HashSet::new());
        for ast::Field { name, default: value, is_private, is_a_metric, .. } in written {
            if is_private || is_a_metric {
                let checked = self.symbols.needs_seats(if is_private { "private" } else { "metric" }, name.span);
                self.errors.report(checked);
            }
            if !seen.insert(name.text.clone()) {
                self.errors.add(name.span.error(format!("the field `{}` is declared twice", name.text)));
            }
            let default = self.add_routine(name.clone(), Role::Default, Vec::new(), returning(value));
            self.unresolved[default].field = Some((record, fields.len()));
            fields.push(Field { name, default, is_private, type_id: TypeId::default() });
        }
        self.symbols.fields.push(fields.iter().map(|field| (field.name.text.clone(), field.default)).collect());
        self.symbols.callables.insert(name.text.clone(), Callable::Record(record));
        self.program.records.push(Record { name, fields });
    }

    /// `party.players` also goes by `players`, unless a global, a table or another parameter has that name.
    fn name_tables_and_parameters(&mut self) {
        let (program, symbols) = (&self.program, &mut self.symbols);
        let tables = program.tables.iter().enumerate();
        symbols.values.extend(tables.map(|(at, table)| (table.name.text.clone(), ExprKind::Table(at))));
        symbols.files.extend(program.tables.iter().map(|table| (table.name.text.clone(), table.name.span.file)));
        let mut keys_by_short_name = IndexMap::<&str, Vec<String>>::new();
        for (index, Parameter { key, name, default, .. }) in program.parameters.iter().enumerate() {
            let heading = &key[..=key.find('.').unwrap_or(0)];
            let short = name.text.strip_prefix(heading).unwrap_or(&name.text);
            let parameter = ExprKind::Parameter { index, holds_dice: matches!(default, Datum::Dice(_)) };
            symbols.values.insert(format!("{heading}{short}"), parameter);
            symbols.files.entry(short.to_owned()).or_insert(name.span.file);
            keys_by_short_name.entry(short).or_default().push(format!("{heading}{short}"));
        }
        for (short, keys) in keys_by_short_name {
            if let [only] = &keys[..] {
                let parameter = symbols.values[only].clone();
                symbols.values.entry(short.to_owned()).or_insert(parameter);
            } else {
                symbols.ambiguous.insert(short.to_owned(), keys);
            }
        }
    }

    /// Parameters, tables and choices all become keys of a scenario, where no key may be another or lie within it.
    fn check_keys(&mut self) {
        let program = &self.program;
        let tables = program.tables.iter().map(|table| (key_of(&table.name.text), &table.name));
        let mut keys: Vec<_> = program.parameters.iter().map(|it| (it.key.clone(), &it.name)).chain(tables).collect();
        let statements = program.routines.iter().flat_map(|routine| routine.body.all_statements());
        let choices = statements.filter_map(Statement::as_choice).map(|choice| choice.name.text.as_str());
        let seats = self.symbols.has_seats.then_some("seats");
        let taken: HashSet<_> =
            choices.chain(["name", "opponent", "rule"]).chain(seats).map(str::to_lowercase).collect();
        for (key, name) in &keys {
            if let Some(word) = key.strip_prefix("policy.").and_then(|it| taken.get(it.split('.').next()?)) {
                let error = name.span.error(format!("the key `policy.{word}` is taken by a choice or by the agents"));
                self.errors.add(error.help("rename the parameter"));
            }
        }
        keys.sort_by(|a, b| a.0.split('.').cmp(b.0.split('.')));
        for [(outer, _), (inner, name)] in keys.array_windows() {
            if inner == outer || inner.starts_with(&format!("{outer}.")) {
                let error = name.span.error(format!("the key `{inner}` clashes with `{outer}`"));
                self.errors.add(error.help("rename one of them"));
            }
        }
    }

    fn resolve_routines(&mut self) {
        for mut routine in std::mem::take(&mut self.unresolved) {
            let written = std::mem::take(&mut routine.body);
            let mut resolver = Resolver::new(&self.symbols, routine, self.program.routines.len(), &mut self.errors);
            let body = match resolver.routine.role == Role::Setup {
                true => resolver.initialisers(std::mem::take(&mut self.initialisers)),
                false => resolver.block(written),
            };
            self.program.routines.push(resolver.finish(body));
        }
    }

    /// Each expression of a tactic becomes a routine. It may name any function's variables, and write words bare.
    fn add_tactics(&mut self, tactics: Vec<ParsedTactic>) {
        if tactics.is_empty() {
            return;
        }
        let locals = self.program.routines.iter().flat_map(|routine| &routine.locals);
        self.symbols.locals = locals.map(|local| local.name.text.clone()).collect();
        self.symbols.words = self.program.words().map(|word| (crate::text::fold(&word), word)).collect();
        for ParsedTactic { choice, rule, when, preferred } in tactics {
            let span = preferred.span;
            let mut routine = |value: ast::Expr| {
                let name = Name { text: choice.clone(), span: value.span };
                self.add_routine(name, Role::Tactic, Vec::new(), returning(value))
            };
            let (when, preferred) = (when.map(&mut routine), routine(preferred));
            self.program.tactics.push(program::Tactic { choice, rule, when, preferred, span });
        }
        self.resolve_routines();
    }
}
