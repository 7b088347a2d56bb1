//! Finds what each name stands for. This file lays out the declarations, and [`body`] goes through their code.

mod body;
mod calls;
pub mod rolled;

use std::collections::{HashMap, HashSet};

use indexmap::IndexMap;

use super::link::{Rules, key_of};
use super::program::{self, Counts, Field, Figure, Global, Mode, Parameter, Program, Record, Role, Routine};
use super::source::{Diagnostics, Span};
use super::tree::{Declaration, Declared, Name, Node, Op};
use super::types::TypeId;
use body::Body;

/// A tactic as it is written, with the choice that it is for.
pub struct Preference {
    pub choice: String,
    pub rule: Option<usize>,
    pub when: Option<Node>,
    pub preferred: Node,
}

/// Everything that has a name outside all blocks.
#[derive(Default)]
struct Names {
    /// Globals, metrics, tables, and parameters by their short names and their keys.
    values: IndexMap<String, Op>,
    /// Short names that two parameters share.
    shared: HashMap<String, Vec<String>>,
    callables: IndexMap<String, Callable>,
    figures: IndexMap<String, (usize, Counts)>,
    /// Each routine's arguments.
    arguments: Vec<Vec<Name>>,
    /// Each record's fields.
    fields: Vec<Vec<String>>,
    /// For tactics: every local's name, and every word by its folded spelling.
    locals: HashSet<String>,
    words: HashMap<String, String>,
}

#[derive(Clone, Copy)]
enum Callable {
    Routine(usize),
    Record(usize),
}

/// A routine whose names are yet to be resolved.
struct Draft {
    name: Name,
    role: Role,
    body: Node,
    /// For a function, the one that it replaces; for a default, its record and field.
    previous: Option<usize>,
    field: Option<(usize, usize)>,
}

#[derive(Default)]
struct Layout {
    program: Program,
    names: Names,
    drafts: Vec<Draft>,
    complaints: Diagnostics,
}

pub fn resolve(rules: Rules, preferences: Vec<Preference>) -> (Program, Diagnostics) {
    let Rules { sources, declarations, replaced, tables } = rules;
    let mut layout = Layout { program: Program { sources, tables, ..Program::default() }, ..Layout::default() };
    for role in [Role::Setup, Role::Requirements] {
        layout.draft(Name::default(), role, Vec::new(), Node::leaf(Op::Block, Span::default()));
    }
    let (modes, others): (Vec<_>, Vec<_>) =
        declarations.into_iter().partition(|it| matches!(it.what, Declared::Mode { .. }));
    layout.name_figures(&others);
    modes.into_iter().chain(others).for_each(|declaration| layout.declare(declaration));
    // The latest replacement was made last, and the one that it replaced must be laid out before its own `previous`.
    for (by, Declaration { name, what, .. }) in replaced.into_iter().rev() {
        if let Declared::Function { parameters, body } = what {
            let old = layout.draft(name, Role::Function, parameters, body);
            layout.drafts.iter_mut().filter(|draft| draft.name.span == by).for_each(|draft| draft.previous = Some(old));
        }
    }
    layout.name_parameters();
    layout.resolve_drafts();
    rolled::put_in_sight(&mut layout.program);
    layout.add_tactics(preferences);
    (layout.program, layout.complaints)
}

impl Layout {
    fn draft(&mut self, name: Name, role: Role, arguments: Vec<Name>, body: Node) -> usize {
        self.names.arguments.push(arguments);
        self.drafts.push(Draft { name, role, body, previous: None, field: None });
        self.names.arguments.len() - 1
    }

    fn name_figures(&mut self, declarations: &[Declaration]) {
        let mut folded = HashSet::new();
        for Declaration { name, what, .. } in declarations {
            let counts = match what {
                Declared::Ending => Counts::Ending,
                Declared::Metric(_) => Counts::Global(0),
                Declared::Ratio(_) => Counts::Ratio(0, 0),
                _ => continue,
            };
            if !folded.insert(name.text.to_lowercase()) {
                self.complaints
                    .add(name.span.error(format!("`{}` differs from another metric only in its capitals", name.text)));
            }
            self.names.figures.insert(name.text.clone(), (self.names.figures.len(), counts));
        }
    }

    /// An ending or a metric.
    fn counted(&mut self, Name { text, span }: &Name) -> usize {
        let counted = self.names.figures.iter().filter(|(_, (_, counts))| !matches!(counts, Counts::Ratio(..)));
        let found = match self.names.figures.get(text) {
            Some((_, Counts::Ratio(..))) => {
                Err(span.error(format!("`{text}` is a ratio over all trials, so no single trial has one")))
            }
            Some((figure, _)) => Ok(*figure),
            None => Err(span
                .unknown("ending or metric", text, counted.map(|(name, _)| name))
                .help(format!("declare it, as in `metric {text} = 0`"))),
        };
        self.complaints.note(found).unwrap_or(0)
    }

    fn global(&mut self, name: &Name, value: Node, is_hidden: bool, is_metric: bool) -> usize {
        let global = self.program.globals.len();
        self.names.values.insert(name.text.clone(), Op::Global(global));
        self.program.globals.push(Global { name: name.clone(), is_hidden, is_metric, type_id: TypeId::default() });
        let span = name.span.to(value.span);
        let start = Node::new(Op::Assign(None), vec![Node::leaf(Op::Global(global), name.span), value], span);
        self.drafts[program::SETUP].body.parts.push(start);
        global
    }

    fn declare(&mut self, Declaration { name, meaning, what }: Declaration) {
        let returning = |value: Node| Node::new(Op::Return, vec![value.clone()], value.span);
        let counts = match what {
            Declared::Ending => Counts::Ending,
            Declared::Metric(value) => Counts::Global(self.global(&name, value, false, true)),
            Declared::Ratio([of, per]) => Counts::Ratio(self.counted(&of), self.counted(&per)),
            Declared::Global { value, is_hidden } => {
                self.global(&name, value, is_hidden, false);
                return;
            }
            Declared::Caption => return self.program.captions.push((name.text, meaning)),
            Declared::Extends | Declared::Extension(_) | Declared::Table(..) | Declared::TableFrom(..) => return,
            Declared::Parameter { origin, default, allowed } => {
                let (key, type_id) = (key_of(&name.text), TypeId::default());
                return self.program.parameters.push(Parameter {
                    key,
                    name,
                    meaning,
                    origin,
                    default,
                    allowed,
                    type_id,
                });
            }
            Declared::Require(test) => {
                let span = name.span.to(test.span);
                return self.drafts[program::REQUIREMENTS].body.parts.push(Node::new(
                    Op::Require(meaning),
                    vec![test],
                    span,
                ));
            }
            Declared::Function { parameters, body } => {
                let routine = self.draft(name.clone(), Role::Function, parameters, body);
                self.names.callables.insert(name.text, Callable::Routine(routine));
                return;
            }
            Declared::Mode { goal, body } => {
                let goal = goal.map(|(aim, figure)| (aim, self.counted(&figure)));
                let routine = self.draft(name.clone(), Role::Mode, Vec::new(), body);
                return self.program.modes.push(Mode { name, summary: meaning, goal, routine, figures: Vec::new() });
            }
            Declared::Record(written) => {
                let (record, mut fields, mut seen) = (self.program.records.len(), Vec::new(), HashSet::new());
                for (name, value) in written {
                    if !seen.insert(name.text.clone()) {
                        self.complaints.add(name.span.error(format!("the field `{}` is declared twice", name.text)));
                    }
                    let default = self.draft(name.clone(), Role::Default, Vec::new(), returning(value));
                    self.drafts[default].field = Some((record, fields.len()));
                    fields.push(Field { name, default, type_id: TypeId::default() });
                }
                self.names.fields.push(fields.iter().map(|field| field.name.text.clone()).collect());
                self.names.callables.insert(name.text.clone(), Callable::Record(record));
                return self.program.records.push(Record { name, fields });
            }
        };
        self.program.figures.push(Figure { name, meaning, counts });
    }

    /// Whatever else has a parameter's short name keeps it.
    fn name_parameters(&mut self) {
        let (program, names) = (&self.program, &mut self.names);
        let tables = program.tables.iter().map(|table| (key_of(&table.name.text), &table.name));
        let mut keys: Vec<_> = program.parameters.iter().map(|it| (it.key.clone(), &it.name)).chain(tables).collect();
        let choices = self.drafts.iter().flat_map(|draft| draft.body.all()).filter_map(|node| match &node.op {
            Op::Choose(choice) => Some(choice.name.text.as_str()),
            _ => None,
        });
        let taken: HashSet<_> = choices.chain(["name", "opponent", "rule"]).map(str::to_lowercase).collect();
        for (key, name) in &keys {
            if let Some(word) = key.strip_prefix("policy.").and_then(|it| taken.get(it.split('.').next()?)) {
                let complaint =
                    name.span.error(format!("the key `policy.{word}` is taken by a choice or by the agents"));
                self.complaints.add(complaint.help("rename the parameter"));
            }
        }
        keys.sort_by(|a, b| a.0.split('.').cmp(b.0.split('.')));
        for pair in keys.windows(2) {
            let [(outer, _), (inner, name)] = pair else { continue };
            if inner == outer || inner.starts_with(&format!("{outer}.")) {
                self.complaints.add(
                    name.span.error(format!("the key `{inner}` clashes with `{outer}`")).help("rename one of them"),
                );
            }
        }
        names
            .values
            .extend(program.tables.iter().enumerate().map(|(at, table)| (table.name.text.clone(), Op::Table(at))));
        let mut short = IndexMap::<&str, Vec<(usize, String)>>::new();
        for (at, Parameter { key, name, .. }) in program.parameters.iter().enumerate() {
            let heading = &key[..=key.find('.').unwrap_or(0)];
            let own = name.text.strip_prefix(heading).unwrap_or(&name.text);
            names.values.insert(format!("{heading}{own}"), Op::Parameter(at));
            short.entry(own).or_default().push((at, format!("{heading}{own}")));
        }
        for (name, owners) in short {
            match &owners[..] {
                [(only, _)] => drop(names.values.entry(name.to_owned()).or_insert(Op::Parameter(*only))),
                _ => drop(names.shared.insert(name.to_owned(), owners.into_iter().map(|(_, key)| key).collect())),
            }
        }
    }

    fn resolve_drafts(&mut self) {
        for mut draft in std::mem::take(&mut self.drafts) {
            let mut body = Body::new(&self.names, &draft, self.program.routines.len(), &mut self.complaints);
            body.resolve(&mut draft.body);
            let (locals, arguments, nodes) = body.finish(&mut draft.body);
            self.program.routines.push(Routine {
                name: draft.name,
                role: draft.role,
                locals,
                arguments,
                body: draft.body,
                nodes,
            });
        }
    }

    fn add_tactics(&mut self, preferences: Vec<Preference>) {
        if preferences.is_empty() {
            return;
        }
        let locals = self.program.routines.iter().flat_map(|routine| &routine.locals);
        self.names.locals = locals.map(|local| local.name.text.clone()).collect();
        self.names.words = self.program.words().map(|word| (crate::text::fold(&word), word)).collect();
        for Preference { choice, rule, when, preferred } in preferences {
            let span = preferred.span;
            let mut routine = |value: Node| {
                let (name, span) = (Name { text: choice.clone(), span: value.span }, value.span);
                self.draft(name, Role::Tactic, Vec::new(), Node::new(Op::Return, vec![value], span))
            };
            let (when, preferred) = (when.map(&mut routine), routine(preferred));
            self.program.tactics.push(program::Tactic { choice, rule, when, preferred, span });
        }
        self.resolve_drafts();
    }
}

impl Program {
    /// Every word in the rules, their parameters and their tables, with repeats.
    pub fn words(&self) -> impl Iterator<Item = String> {
        let written = self.routines.iter().flat_map(|routine| routine.body.all());
        let written = written.filter_map(|node| if let Op::Word(word) = &node.op { Some(word.clone()) } else { None });
        written.chain(self.words_in_data())
    }

    /// Those in the parameters and the tables.
    pub fn words_in_data(&self) -> impl Iterator<Item = String> {
        let among = |it: &Parameter| {
            if let super::tree::Allowed::Among(values) = &it.allowed {
                values.clone()
            } else {
                vec![it.default.clone()]
            }
        };
        let cells = self.tables.iter().flat_map(|table| {
            table.rows.iter().flat_map(|row| {
                table.columns.iter().zip(&row.cells).filter_map(|(column, cell)| column.holds.read(&cell.text))
            })
        });
        let data = self.parameters.iter().flat_map(among).chain(cells);
        data.flat_map(|datum| datum.words().map(str::to_owned).collect::<Vec<_>>())
    }
}
