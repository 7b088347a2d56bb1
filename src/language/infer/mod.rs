//! Type inference, by unification with a worklist.
//!
//! Every node has a type variable and a typing rule: see [`expressions`], [`statements`] and [`builtins`]. A rule that
//! needs a type which is still unknown is suspended, and is woken when that type is unified with a known one. So the
//! order of the text does not matter, and a list can be made empty in one place and filled in another. Functions are
//! monomorphised in [`calls`]. At the end, [`write_back`] gives each instance its typed tree.

mod builtins;
mod calls;
mod expressions;
mod mismatch;
mod numbers;
mod statements;
mod tracks;
mod validate;
mod words;
mod write_back;

use std::collections::{BTreeMap, HashMap};

use indexmap::{IndexMap, IndexSet};

use super::ast::Allowed;
use super::call_graph::Order;
use super::data::Datum;
use super::program::{Program, Role, Routine, Track};
use super::source::{Diagnostic, Diagnostics, Span};
use super::table::{Holds, Table};
use super::tree::{Callee, Conversion, Expr, Node, NodeId, Slot, TacticCall};
use super::types::{Type, TypeId, Types};

/// A typing rule to apply in one instance.
#[derive(Clone, Copy)]
struct Task<'p> {
    instance: usize,
    /// `None` for the rule that all of a routine's results have one type.
    node: Option<Node<'p>>,
}

/// Why a rule did not finish.
enum Stuck {
    WaitsFor(TypeId),
    Error(Diagnostic),
}

type Inferred<T = ()> = Result<T, Stuck>;

impl From<Diagnostic> for Stuck {
    fn from(error: Diagnostic) -> Self {
        Self::Error(error)
    }
}

/// What has been inferred so far of one instance of a routine.
struct Tables {
    routine: usize,
    inherited: Vec<String>,
    locals: Vec<TypeId>,
    result: TypeId,
    /// By node id.
    types: Vec<TypeId>,
    conversions: HashMap<NodeId, Conversion>,
    callees: HashMap<NodeId, Callee>,
    tactics: HashMap<NodeId, Vec<TacticCall>>,
}

/// What tells instances apart: the routine, the shape of each value passed to it, and the names that it inherits.
type InstanceKey = (usize, Vec<Vec<Type>>, Vec<String>);

struct Inference<'p> {
    program: &'p Program,
    order: &'p Order,
    errors: &'p mut Diagnostics,
    types: Types,
    instances: Vec<Tables>,
    instance_by_key: HashMap<InstanceKey, usize>,
    /// By instance, choice and routine: the tactics that have been instantiated.
    tactic_callees: HashMap<(usize, NodeId, usize), Callee>,
    /// The nodes of all the instances so far.
    total_nodes: usize,
    /// By routine: whether it returns a value.
    returns: Vec<bool>,
    /// The variables that tactics name.
    named_by_tactics: IndexSet<String>,
    /// By table and column: its type, and whether the rules read it.
    columns: Vec<Vec<(TypeId, bool)>>,
    tracks: IndexMap<String, Track>,

    /// Each word that is written out in a comparison, with the types of what it is compared with.
    sought_words: BTreeMap<(Span, &'p str), Vec<TypeId>>,
    /// The types of each two values that are compared.
    compared: Vec<(TypeId, TypeId)>,
    /// The type of each word that a row is looked up by, with the type of that table's names.
    row_names: Vec<(TypeId, TypeId)>,

    /// The worklist, which is a stack.
    ready: Vec<Task<'p>>,
    /// Every task that has been suspended, in order. It is taken out when it is woken.
    suspended: Vec<Option<Task<'p>>>,
    /// Positions in `suspended`, by the type that they wait for.
    waiting: HashMap<TypeId, Vec<usize>>,
    /// The instance of the current task.
    instance: usize,
    /// Whether the current task must finish even if a type is unknown, as nothing more can be learnt.
    is_forced: bool,
}

/// Fills in the program's types, tracks and instances.
pub fn infer(program: &mut Program, order: &Order, errors: &mut Diagnostics, warnings: &mut Diagnostics) {
    let mut types = Types::default();
    for parameter in &mut program.parameters {
        parameter.type_id = type_of_parameter(&mut types, &parameter.default, &parameter.allowed);
    }
    let fields = program.records.iter_mut().flat_map(|record| &mut record.fields).map(|field| &mut field.type_id);
    for type_id in program.globals.iter_mut().map(|global| &mut global.type_id).chain(fields) {
        *type_id = types.add(Type::Unknown);
    }

    let mut inference = Inference::new(program, order, types, errors);
    inference.run();
    let instances = inference.write_back();
    if inference.errors.is_empty() {
        inference.check_sought_words();
        inference.check_stray_words(&instances, warnings);
        inference.validate(&instances);
    }

    let Inference { types, columns, tracks, .. } = inference;
    for (table, columns) in program.tables.iter_mut().zip(columns) {
        table.columns.iter_mut().zip(columns).for_each(|(column, found)| (column.type_id, column.is_read) = found);
    }
    (program.types, program.instances, program.tracks) = (types, instances, tracks);
}

fn type_of_parameter(types: &mut Types, default: &Datum, allowed: &Allowed) -> TypeId {
    let among = if let Allowed::Among(values) = allowed { &values[..] } else { &[] };
    let item = match default.items().first().or(among.first()) {
        Some(Datum::Word(_)) => {
            types.add_words(default.words().chain(among.iter().flat_map(Datum::words)), among.is_empty())
        }
        Some(Datum::Truth(_)) => types.add(Type::Truth),
        Some(Datum::Chance(_)) => types.add(Type::Chance),
        Some(Datum::Fraction(_)) => types.add(Type::Fraction),
        Some(Datum::Dice(_)) => types.add(Type::Dice),
        None if *allowed == Allowed::Any => types.add(Type::Unknown),
        None | Some(Datum::Number(_) | Datum::List(_) | Datum::Blank) => types.add(Type::Number),
    };
    if matches!(default, Datum::List(_)) { types.add(Type::List(item)) } else { item }
}

/// The type that reading a cell gives. A cell of dice is rolled, and so gives a number.
fn type_of_column(types: &mut Types, table: &Table, column: usize) -> TypeId {
    let holds = table.columns[column].holds;
    let mut words = || {
        let cells: Vec<Datum> = table.rows.iter().filter_map(|row| holds.read(&row.cells[column].text)).collect();
        let id = types.add_words(cells.iter().flat_map(Datum::words), false);
        types.words_mut(id).has_blanks = cells.contains(&Datum::Blank);
        id
    };
    let kind = match holds {
        Holds::Words => return words(),
        Holds::Lists => Type::List(words()),
        Holds::ListsOfNumbers => Type::List(types.add(Type::Number)),
        Holds::ListsOfFractions => Type::List(types.add(Type::Fraction)),
        Holds::Numbers | Holds::Dice => Type::Number,
        Holds::Chances => Type::Chance,
        Holds::Fractions => Type::Fraction,
        Holds::Truths => Type::Truth,
    };
    types.add(kind)
}

impl<'p> Inference<'p> {
    fn new(program: &'p Program, order: &'p Order, mut types: Types, errors: &'p mut Diagnostics) -> Self {
        let columns =
            |table: &Table| (0..table.columns.len()).map(|at| (type_of_column(&mut types, table, at), false)).collect();
        let returns = |routine: &Routine| routine.body.all_statements().any(|it| it.returned().is_some());
        let tactics = program.routines.iter().filter(|routine| routine.role == Role::Tactic);
        Self {
            program,
            order,
            errors,
            columns: program.tables.iter().map(columns).collect(),
            types,
            instances: Vec::new(),
            instance_by_key: HashMap::new(),
            tactic_callees: HashMap::new(),
            total_nodes: 0,
            returns: program.routines.iter().map(returns).collect(),
            named_by_tactics: tactics
                .flat_map(|it| &it.locals[..it.arguments])
                .map(|it| it.name.text.clone())
                .collect(),
            tracks: IndexMap::new(),
            sought_words: BTreeMap::new(),
            compared: Vec::new(),
            row_names: Vec::new(),
            ready: Vec::new(),
            suspended: Vec::new(),
            waiting: HashMap::new(),
            instance: 0,
            is_forced: false,
        }
    }

    fn run(&mut self) {
        // The setup, the requirements and the modes are instantiated first, so that each has its routine's number.
        let (program, mut entry_points) = (self.program, Vec::new());
        for routine in 0..2 + program.modes.len() {
            self.instantiate(routine, &[], Vec::new());
            entry_points.push(std::mem::take(&mut self.ready));
        }
        self.instantiate_defaults();
        self.drain_worklist();
        for tasks in entry_points {
            self.ready = tasks;
            self.drain_worklist();
        }
        // A function that nothing calls is checked too, if it has no arguments whose types would be needed.
        for (number, routine) in program.routines.iter().enumerate() {
            if routine.role == Role::Function && routine.arguments == 0 {
                self.instance_for(number, &[], Vec::new());
                self.drain_worklist();
            }
        }
        self.force_suspended();
    }

    /// Finishes the rules that still wait. Calls go first: an empty list may get its type inside the function that it
    /// is passed to.
    fn force_suspended(&mut self) {
        let is_a_call = |task: &mut Task<'_>| task.node.and_then(Node::as_expr).and_then(Expr::as_call).is_some();
        let (mut next_call, mut next) = (0, 0);
        while next < self.suspended.len() && self.errors.is_empty() {
            let task = if next_call < self.suspended.len() {
                next_call += 1;
                self.suspended[next_call - 1].take_if(is_a_call)
            } else {
                next += 1;
                self.suspended[next - 1].take()
            };
            task.into_iter().for_each(|task| self.perform(task, true));
            self.drain_worklist();
        }
    }

    fn drain_worklist(&mut self) {
        while let Some(task) = self.ready.pop().filter(|_| !self.errors.is_full()) {
            self.perform(task, false);
        }
    }

    fn perform(&mut self, task: Task<'p>, is_forced: bool) {
        (self.instance, self.is_forced) = (task.instance, is_forced);
        let outcome = match task.node {
            Some(Node::Expr(expr)) => self.expr(expr),
            Some(Node::Statement(statement)) => self.statement(statement),
            None => self.results(),
        };
        match outcome {
            Ok(()) => {}
            Err(Stuck::Error(error)) => self.errors.add(error),
            Err(Stuck::WaitsFor(id)) => {
                self.waiting.entry(self.types.root(id)).or_default().push(self.suspended.len());
                self.suspended.push(Some(task));
            }
        }
        self.wake_tasks();
    }

    /// Wakes the tasks whose types have just become known. Those whose types were only merged wait for the new root.
    fn wake_tasks(&mut self) {
        for (old, _) in std::mem::take(&mut self.types.joined) {
            let root = self.types.root(old);
            if self.types.get(root) != Type::Unknown {
                let woken = self.waiting.remove(&old).unwrap_or_default();
                self.ready.extend(woken.into_iter().rev().filter_map(|at| self.suspended[at].take()));
            } else if root != old
                && let Some(tasks) = self.waiting.remove(&old)
            {
                self.waiting.entry(root).or_default().extend(tasks);
            }
        }
    }

    fn tables(&mut self) -> &mut Tables {
        &mut self.instances[self.instance]
    }

    fn routine(&self) -> &'p Routine {
        &self.program.routines[self.instances[self.instance].routine]
    }

    /// The type variable of an expression, in the current instance.
    fn id(&self, expr: &Expr) -> TypeId {
        self.instances[self.instance].types[expr.id]
    }

    fn local(&self, slot: Slot) -> TypeId {
        self.instances[self.instance].locals[slot]
    }

    fn quote(&self, expr: &Expr) -> String {
        self.program.sources.quote(expr.span)
    }

    /// Suspends the rule until this type is known. A rule that is being forced gets [`Type::Unknown`] instead.
    fn wait_for(&self, id: TypeId) -> Inferred<Type> {
        let known = self.types.get(id);
        if known == Type::Unknown && !self.is_forced { Err(Stuck::WaitsFor(id)) } else { Ok(known) }
    }

    /// The type of an expression, once it is known.
    fn type_of(&self, expr: &Expr) -> Inferred<Type> {
        self.wait_for(self.id(expr))
    }

    /// The type of an expression so far, without waiting.
    fn peek(&self, expr: &Expr) -> Type {
        self.types.get(self.id(expr))
    }

    /// Says that an expression has this type.
    fn has_type(&mut self, expr: &Expr, kind: Type) -> Inferred {
        let id = self.types.add(kind);
        self.has_type_of(expr, id)
    }

    fn has_type_of(&mut self, expr: &Expr, id: TypeId) -> Inferred {
        self.unify(id, self.id(expr), expr.span, "here")
    }

    /// Unifies the type of a value with the type of where it goes. `context` completes "… is needed" in an error.
    fn unify(&mut self, value: TypeId, into: TypeId, span: Span, context: &str) -> Inferred {
        self.types.join(value, into).map_err(|clash| self.mismatch(clash, value, into, span, context))
    }
}
