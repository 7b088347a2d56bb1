//! Works out the type of everything.
//!
//! Each node has a rule, in [`rules`] or [`builtins`]. A rule that needs a type which is not yet known waits for it, so
//! the order of the text does not matter: a list can be made empty in one place and filled in another.

mod builtins;
mod calls;
mod clash;
mod numbers;
mod rules;
mod words;

use std::collections::{BTreeMap, HashMap, VecDeque};

use super::call_graph::{HOLDS_ITSELF, Order};
use super::data::Datum;
use super::limits::NESTING;
use super::program::{Instance, Program, Role, Track};
use super::secrets;
use super::source::{Diagnostic, Diagnostics, Span};
use super::table::Holds;
use super::tree::{Allowed, Node, Op};
use super::types::{Type, TypeId, Types};

#[derive(Clone, Copy)]
struct Task<'p> {
    instance: usize,
    node: &'p Node,
}

/// Why a rule did not finish.
enum Halt {
    Waits(TypeId),
    Wrong(Diagnostic),
}

/// A routine, the layers of each value that is passed to it, and the names that it inherits.
type Signature = (usize, Vec<Vec<Type>>, Vec<String>);

type Ruled<T = ()> = Result<T, Halt>;

impl From<Diagnostic> for Halt {
    fn from(complaint: Diagnostic) -> Self {
        Self::Wrong(complaint)
    }
}

struct Inference<'p> {
    program: &'p Program,
    order: &'p Order,
    types: Types,
    instances: Vec<Instance>,
    known_instances: HashMap<Signature, usize>,
    nodes: usize,
    /// Whether each routine returns a value.
    returns: Vec<bool>,
    /// The names that tactics look for.
    sought: Vec<String>,

    /// By table and column, with whether the rules read it.
    columns: Vec<Vec<(TypeId, bool)>>,
    tracks: indexmap::IndexMap<String, Track>,
    /// Each word that is compared with something, and the types of that.
    hopes: BTreeMap<(Span, &'p str), Vec<TypeId>>,
    /// The types of each two values that are compared, where neither is written out.
    compared: Vec<(TypeId, TypeId)>,
    /// Each value that a row is looked up by, with the names of that table's rows.
    row_names: Vec<(TypeId, TypeId)>,

    ready: Vec<Task<'p>>,
    /// Positions in `stalled`, by the type that they wait for.
    waiting: HashMap<TypeId, Vec<usize>>,
    stalled: Vec<Option<Task<'p>>>,
    /// The instance whose node is being typed, and whether there is no more to wait for.
    instance: usize,
    is_forced: bool,
    complaints: &'p mut Diagnostics,
}

/// Returns warnings.
pub fn infer(program: &mut Program, order: &Order, complaints: &mut Diagnostics) -> Diagnostics {
    let mut types = Types::default();
    for parameter in &mut program.parameters {
        parameter.type_id = type_of_parameter(&mut types, &parameter.default, &parameter.allowed);
    }
    program.globals.iter_mut().for_each(|global| global.type_id = types.add(Type::Unknown));
    program
        .records
        .iter_mut()
        .flat_map(|record| &mut record.fields)
        .for_each(|field| field.type_id = types.add(Type::Unknown));

    let mut inference = Inference::new(program, order, types, complaints);
    inference.run();
    let mut doubts = Diagnostics::default();
    if inference.complaints.is_empty() {
        inference.check_words();
        inference.check_stray_words(&mut doubts);
        inference.check_counted_items();
        inference.check_nones();
        inference.check_records();
    }
    let Inference { types, instances, columns, tracks, .. } = inference;
    for (table, columns) in program.tables.iter_mut().zip(columns) {
        table.columns.iter_mut().zip(columns).for_each(|(column, found)| (column.type_id, column.is_read) = found);
    }
    (program.types, program.instances, program.tracks) = (types, instances, tracks);
    if complaints.is_empty() {
        secrets::spread(program);
    }
    let routines: Vec<_> = program.instances.iter().map(|instance| instance.routine).collect();
    program.callees_first = (0..routines.len()).collect();
    program.callees_first.sort_by_key(|&at| (order.chooses[routines[at]], order.rank[routines[at]]));
    doubts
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
        _ => types.add(Type::Number),
    };
    if matches!(default, Datum::List(_)) { types.add(Type::List(item)) } else { item }
}

impl<'p> Inference<'p> {
    fn new(program: &'p Program, order: &'p Order, mut types: Types, complaints: &'p mut Diagnostics) -> Self {
        let mut columns = Vec::new();
        for table in &program.tables {
            let column = |(at, column): (usize, &super::table::Column)| {
                let cells: Vec<Datum> =
                    table.rows.iter().filter_map(|row| column.holds.read(&row.cells[at].text)).collect();
                let mut words = || {
                    let id = types.add_words(cells.iter().flat_map(Datum::words), false);
                    types.words_mut(id).has_blanks = cells.contains(&Datum::Blank);
                    id
                };
                let kind = match column.holds {
                    Holds::Words => return (words(), false),
                    Holds::Lists => Type::List(words()),
                    Holds::ListsOfNumbers => Type::List(types.add(Type::Number)),
                    Holds::Numbers | Holds::Dice => Type::Number,
                    Holds::Chances => Type::Chance,
                    Holds::Fractions => Type::Fraction,
                    Holds::ListsOfFractions => Type::List(types.add(Type::Fraction)),
                    Holds::Truths => Type::Truth,
                };
                (types.add(kind), false)
            };
            columns.push(table.columns.iter().enumerate().map(column).collect());
        }
        let gives_a_value = |node: &Node| node.op == Op::Return && node.parts[0].given().is_some();
        let tactics = program.routines.iter().filter(|routine| routine.role == Role::Tactic);
        let sought: indexmap::IndexSet<_> =
            tactics.flat_map(|it| &it.locals[..it.arguments]).map(|it| it.name.text.clone()).collect();
        Self {
            program,
            order,
            types,
            instances: Vec::new(),
            known_instances: HashMap::new(),
            nodes: 0,
            returns: program.routines.iter().map(|routine| routine.body.all().any(gives_a_value)).collect(),
            sought: sought.into_iter().collect(),
            columns,
            tracks: indexmap::IndexMap::new(),
            hopes: BTreeMap::new(),
            compared: Vec::new(),
            row_names: Vec::new(),
            ready: Vec::new(),
            waiting: HashMap::new(),
            stalled: Vec::new(),
            instance: 0,
            is_forced: false,
            complaints,
        }
    }

    fn run(&mut self) {
        // These come first, so that each has its routine's number.
        let (program, mut starts) = (self.program, VecDeque::new());
        for routine in 0..2 + program.modes.len() {
            self.instantiate(routine, &[], Vec::new());
            starts.push_back(std::mem::take(&mut self.ready));
        }
        self.instantiate_defaults();
        self.settle();
        for start in starts {
            self.ready = start;
            self.settle();
        }
        // A function that nothing calls is checked too, if it can be without being told its arguments.
        for (routine, _) in
            program.routines.iter().enumerate().filter(|(_, it)| it.role == Role::Function && it.arguments == 0)
        {
            self.instance_for(routine, &[], Vec::new());
            self.settle();
        }
        // What is still unknown can be told only by the functions that it is passed to, or else by nothing.
        let (mut next_call, mut next) = (0, 0);
        while next < self.stalled.len() && self.complaints.is_empty() {
            let is_a_call = |task: &mut Task<'_>| matches!(task.node.op, Op::Routine(_));
            let task = match self.stalled.get_mut(next_call) {
                Some(task) => (task.take_if(is_a_call), next_call += 1).0,
                None => (self.stalled[next].take(), next += 1).0,
            };
            task.into_iter().for_each(|task| self.perform(task, true));
            self.settle();
        }
    }

    fn settle(&mut self) {
        while let Some(task) = self.ready.pop().filter(|_| !self.complaints.is_full()) {
            self.perform(task, false);
        }
    }

    fn perform(&mut self, task: Task<'p>, is_forced: bool) {
        (self.instance, self.is_forced) = (task.instance, is_forced);
        match self.rule(task.node) {
            Ok(()) => {}
            Err(Halt::Wrong(complaint)) => self.complaints.add(complaint),
            Err(Halt::Waits(id)) => {
                self.waiting.entry(self.types.root(id)).or_default().push(self.stalled.len());
                self.stalled.push(Some(task));
            }
        }
        for (old, _) in std::mem::take(&mut self.types.joined) {
            let root = self.types.root(old);
            if self.types.get(root) != Type::Unknown {
                let woken = self.waiting.remove(&old).unwrap_or_default();
                self.ready.extend(woken.into_iter().rev().filter_map(|at| self.stalled[at].take()));
            } else if root != old
                && let Some(tasks) = self.waiting.remove(&old)
            {
                self.waiting.entry(root).or_default().extend(tasks);
            }
        }
    }

    fn id(&self, node: &Node) -> TypeId {
        self.instances[self.instance].nodes[node.id]
    }

    fn local(&self, slot: usize) -> TypeId {
        self.instances[self.instance].locals[slot]
    }

    /// Waits until it is known. Once there is no more to wait for, it may be unknown.
    fn wait_for(&self, id: TypeId) -> Ruled<Type> {
        match self.types.get(id) {
            Type::Unknown if !self.is_forced => Err(Halt::Waits(id)),
            known => Ok(known),
        }
    }

    fn kind(&self, node: &Node) -> Ruled<Type> {
        self.wait_for(self.id(node))
    }

    fn gives(&mut self, node: &Node, kind: Type) -> Ruled {
        let id = self.types.add(kind);
        self.gives_as(node, id)
    }

    fn gives_as(&mut self, node: &Node, id: TypeId) -> Ruled {
        self.flows(id, self.id(node), node.span, "here")
    }

    /// A value goes into something. `place` completes "… is needed".
    fn flows(&mut self, value: TypeId, into: TypeId, span: Span, place: &str) -> Ruled {
        self.types.join(value, into).map_err(|clash| self.clash(clash, value, into, span, place))
    }

    fn describe(&self, id: TypeId) -> String {
        let layers: Vec<_> = self.types.layers(id).map(|layer| self.types.get(layer)).collect();
        let word = |(place, kind): (usize, &Type)| {
            let (one, many) = match *kind {
                Type::Unknown | Type::Nothing => ("something".into(), "things".into()),
                Type::Number => ("a number".into(), "numbers".into()),
                Type::Truth => ("true or false".into(), "true or false".into()),
                Type::Chance => ("a chance".into(), "chances".into()),
                Type::Fraction => ("a fraction".into(), "fractions".into()),
                Type::Dice => ("a set of unrolled dice".into(), "sets of unrolled dice".into()),
                Type::Word => ("a word".into(), "words".into()),
                Type::List(_) => ("a list".into(), "lists".into()),
                Type::Deck(_) => ("a deck".into(), "decks".into()),
                Type::Record(at) => [("a `", "`"), ("`", "` records")]
                    .map(|(a, b)| format!("{a}{}{b}", self.program.records[at].name.text))
                    .into(),
                Type::Row(at) => {
                    ["a row", "rows"].map(|rows| format!("{rows} of `{}`", self.program.tables[at].name.text)).into()
                }
            };
            if place == 0 { one } else { many }
        };
        layers
            .iter()
            .enumerate()
            .filter(|(place, kind)| *place == 0 || **kind != Type::Unknown)
            .map(word)
            .collect::<Vec<String>>()
            .join(" of ")
    }

    fn check_nones(&mut self) {
        for instance in &self.instances {
            for none in self.program.routines[instance.routine]
                .body
                .all()
                .filter(|node| node.op == Op::None && !instance.conversions.contains_key(&node.id))
            {
                let id = instance.nodes[none.id];
                if !matches!(self.types.get(id), Type::Record(_) | Type::Row(_) | Type::Word | Type::Unknown) {
                    let complaint = none.span.error(format!(
                        "`none` stands for no record, row or word, but {} is needed here",
                        self.describe(id)
                    ));
                    self.complaints.add(complaint.help("use 0 for no number, and `[]` for an empty list"));
                }
            }
        }
    }

    /// Each pass settles the records that hold only settled ones.
    fn check_records(&mut self) {
        let records = &self.program.records;
        let mut is_settled = vec![false; records.len()];
        let held = |id| {
            self.types
                .layers(id)
                .find_map(|it| if let Type::Record(record) = self.types.get(it) { Some(record) } else { None })
        };
        for _ in 0..NESTING {
            let is_ready = |record: &super::program::Record| {
                record.fields.iter().filter_map(|it| held(it.type_id)).all(|it| is_settled[it])
            };
            is_settled = records.iter().map(is_ready).collect();
        }
        let mut fields = records.iter().flat_map(|record| &record.fields);
        if let Some(field) = fields.rfind(|field| held(field.type_id).is_some_and(|record| !is_settled[record])) {
            let cause = format!(
                "through `{}`, a record could hold its own kind, or nest deeper than the limit of {NESTING}",
                field.name.text
            );
            self.complaints.add(field.name.span.error(cause).help(HOLDS_ITSELF));
        }
    }
}
