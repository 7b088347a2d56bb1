//! A game that has been checked: its declarations, and a [typed tree](super::tree) for each instance of each routine.
//! Every back end starts from this.
//!
//! Functions are generic, and are monomorphised: a [`Routine`] has an [`Instance`] for each mix of argument types.

use std::collections::BTreeSet;
use std::ops::Range;

use indexmap::{IndexMap, IndexSet};

use super::ast::{Aim, Allowed, Chart, Name, Origin};
use super::data::Datum;
use super::limits::{KEY, KEYS_OF_A_GRID, MARKED_LINE};
use super::seats::{Privacy, Seats};
use super::source::{Sources, Span};
use super::table::Table;
use super::tree::{Block, Choose, Expr, Node, NodeId, Slot, Statement};
use super::types::{Type, TypeId, Types};
use crate::error::Error;

#[derive(Default)]
pub struct Program {
    pub sources: Sources,
    /// How many of the sources are the game's files. The rest are the scenario's tactics.
    pub files: usize,
    /// The text after `game`, `about`, `credit` and `noun`, each with that word.
    pub captions: Vec<(String, String)>,
    pub parameters: Vec<Parameter>,
    pub tables: Vec<Table>,
    pub records: Vec<Record>,
    pub globals: Vec<Global>,
    /// Endings, metrics and ratios, in the order written.
    pub figures: Vec<Figure>,
    pub routines: Vec<Routine>,
    pub modes: Vec<Mode>,
    pub seats: Option<Seats>,
    pub tactics: Vec<Tactic>,
    pub tracks: IndexMap<String, Track>,
    pub types: Types,
    pub instances: Vec<Instance>,
    /// The instances in topological order: each comes after all that it calls.
    pub callees_first: Vec<usize>,
    /// Every word in the rules, the parameters and the tables.
    pub lexicon: BTreeSet<String>,
    pub warnings: Vec<Error>,
    /// The alias classes of the lists and decks that show only their size, as something hidden is drawn from them.
    pub face_down: BTreeSet<TypeId>,
    /// The statements that store a secret in the open, or change something open if a secret says so.
    pub reveals: BTreeSet<Span>,
    /// Where the choices whose answers are stored as secrets are named.
    pub secret_choices: BTreeSet<Span>,
    /// Whether `/` keeps the fraction even between whole numbers, as it does in a designer's own metric.
    pub divides_exactly: bool,
}

/// The number of the routine that sets the globals, and of its one instance.
pub const SETUP: usize = 0;
/// The number of the routine that holds each `require` from outside all blocks, and of its one instance.
pub const REQUIREMENTS: usize = 1;

pub struct Parameter {
    pub key: String,
    pub name: Name,
    pub meaning: String,
    pub origin: Origin,
    pub default: Datum,
    pub allowed: Allowed,
    pub type_id: TypeId,
}

pub struct Record {
    pub name: Name,
    pub fields: Vec<Field>,
}

pub struct Field {
    pub name: Name,
    /// The routine that works out its default.
    pub default: usize,
    /// Whether only the seat whose record it is can see it.
    pub is_private: bool,
    pub type_id: TypeId,
}

pub struct Global {
    pub name: Name,
    pub is_hidden: bool,
    pub is_metric: bool,
    pub type_id: TypeId,
}

/// Something that a mode may report.
pub struct Figure {
    pub name: Name,
    pub meaning: String,
    pub counts: Counts,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Counts {
    Ending,
    /// A metric, which is this global.
    Global(usize),
    /// The first of these figures over the second.
    Ratio(usize, usize),
}

pub struct Mode {
    pub name: Name,
    pub summary: String,
    /// What the players want, and the figure that they want it of.
    pub goal: Option<(Aim, usize)>,
    /// Its one instance has the same number.
    pub routine: usize,
    /// The figures that it reports: the headline first, and the ratios last.
    pub figures: Vec<usize>,
}

/// A function, or any other piece of the rules that is called like one.
pub struct Routine {
    pub name: Name,
    pub role: Role,
    /// The first `arguments` of them are its arguments.
    pub locals: Vec<Local>,
    pub arguments: usize,
    /// The tree as it was resolved, with nothing inferred. Each instance has a typed copy.
    pub body: Block,
    /// How many node ids the body uses.
    pub nodes: usize,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    Setup,
    Requirements,
    Mode,
    Function,
    /// The default of a field. Its arguments are the earlier fields that it names.
    Default,
    /// The default of a function's argument.
    Argument,
    /// One expression of a tactic. Its arguments are the variables that it names, wherever the choice has them in sight.
    Tactic,
}

pub struct Local {
    pub name: Name,
    pub is_hidden: bool,
    pub made_by: MadeBy,
    /// The nodes that can see it.
    pub scope: Range<NodeId>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum MadeBy {
    /// A `let` or a `choose`.
    Declaration,
    /// A call, which passes it as an argument, or a loop.
    Binding,
    /// The compiler, to hold the `default` of a choice with `take`.
    DefaultOfTake,
    /// The compiler, to show the players a roll: see [`rolled`](super::resolve::rolled).
    ShownRoll,
}

/// A scenario's own way to make a choice.
pub struct Tactic {
    pub choice: String,
    /// The number of its `[[policy.rule]]`, from 0. `None` for the fixed agent's key.
    pub rule: Option<usize>,
    /// The routines for its condition, and for the option that it prefers.
    pub when: Option<usize>,
    pub preferred: usize,
    pub span: Span,
}

/// All the `track` lines of one name.
pub struct Track {
    pub name: Name,
    pub title: String,
    pub value: TypeId,
    /// What the value is called, if it is a variable, a field or a call.
    pub label: Option<String>,
    pub adds_up: bool,
    /// Whether every line's value is the number 1, so that the lines only count.
    pub is_always_one: bool,
    pub keys: Vec<TrackKey>,
    /// What the line on its histogram is called.
    pub against: Option<String>,
    pub chart: Option<Chart>,
    /// The words that its own lines have, in the order written.
    pub words: Vec<String>,
}

pub struct TrackKey {
    pub type_id: TypeId,
    pub label: String,
    /// The 6 of `min(gap, 6)`. That group also holds all the higher values.
    pub cap: Option<i64>,
}

impl Track {
    /// Whether its value names the cell that is counted, as a key does.
    pub fn is_a_category(&self, types: &Types) -> bool {
        let kind = (types.get(self.value), self.keys.is_empty());
        !self.adds_up && matches!(kind, (Type::Word | Type::Row(_), _) | (Type::Truth, true))
    }

    /// Turns a line's operands into the row and the column of a cell, and what is added there. It works on numbers, and
    /// on the compiler's values too: `constant` makes one, and `truth` turns any that is true into 1.
    #[inline]
    pub fn cell_and_amount<T: Copy>(
        &self,
        types: &Types,
        (keys, value): ([T; 2], T),
        constant: impl Fn(i64) -> T,
        mut truth: impl FnMut(T) -> T,
    ) -> ([T; 2], T) {
        let mut plain = |value, id| if types.get(id) == Type::Truth { truth(value) } else { value };
        let mut cell = [constant(0); 2];
        for (at, key) in self.keys.iter().enumerate() {
            cell[at] = plain(keys[at], key.type_id);
        }
        let value = if self.adds_up { value } else { plain(value, self.value) };
        if self.is_a_category(types) {
            cell[self.keys.len()] = value;
            return (cell, constant(1));
        }
        (cell, value)
    }

    /// How far from 0 each of a line's two further operands may be: its keys, or a key and its `against`. `None` if it is
    /// no number.
    pub fn limits(&self, types: &Types) -> [Option<i64>; 2] {
        let has_two_axes = self.keys.len() == 2 || matches!(types.get(self.value), Type::Word | Type::Row(_));
        let of_a_key = |at: usize| {
            let limit = if has_two_axes { KEYS_OF_A_GRID[at] } else { KEY };
            self.keys.get(at).filter(|key| types.get(key.type_id).is_whole()).map(|_| limit)
        };
        [of_a_key(0), if self.against.is_some() { Some(MARKED_LINE) } else { of_a_key(1) }]
    }
}

/// A routine, for one mix of argument types, and of open and hidden arguments.
#[derive(Clone)]
pub struct Instance {
    pub routine: usize,
    /// The types of the routine's own variables, and then of those that it inherits from its callers for a tactic to read.
    pub locals: Vec<TypeId>,
    /// For each of `locals`, whether it is out of the players' sight.
    pub is_hidden: Vec<bool>,
    /// What only some seats can see. It is empty in a game without seats.
    pub privacy: Privacy,
    pub result: TypeId,
    pub body: Block,
    pub effects: Effects,
}

/// What some code may do beside giving a value. Each span is the first place that does it.
#[derive(Clone, Default, PartialEq)]
pub struct Effects {
    pub rolls: Option<Span>,
    pub chooses: Option<Span>,
    /// Ends the trial, which counts among `changes` too.
    pub ends: Option<Span>,
    /// Changes something that outlives it, other than through `changed_arguments`.
    pub changes: Option<Span>,
    /// The variables whose list, deck or record it may change.
    pub changed_arguments: Vec<Slot>,
    /// Whether a list or deck that it did not make may gain, lose or change an item.
    pub mutates_a_list: bool,
    pub reads_hidden: Option<Span>,
    /// Looks into a list that shows only its size.
    pub reads_face_down: Option<Span>,
    /// The last global, in the order written, that it reads or sets.
    pub last_global: Option<usize>,
}

impl Program {
    pub fn caption(&self, word: &str) -> Option<&str> {
        self.captions.iter().find(|(known, text)| known == word && !text.trim().is_empty()).map(|(_, text)| text.trim())
    }

    /// Every typed node, with its instance.
    pub fn nodes(&self) -> impl Iterator<Item = (&Instance, Node<'_>)> {
        self.instances.iter().flat_map(Instance::nodes)
    }

    /// Every typed expression.
    pub fn exprs(&self) -> impl Iterator<Item = &Expr> {
        self.instances.iter().flat_map(|instance| instance.body.all_exprs())
    }

    /// These instances and all that they can call, in breadth-first order.
    pub fn reachable(&self, starts: impl IntoIterator<Item = usize>) -> IndexSet<usize> {
        let mut reached: IndexSet<usize> = starts.into_iter().collect();
        for next in 0.. {
            let Some(&instance) = reached.get_index(next) else { break };
            reached.extend(self.instances[instance].callees());
        }
        reached
    }

    /// Every node of the [`reachable`](Self::reachable) instances, with its instance.
    pub fn reach(&self, starts: impl IntoIterator<Item = usize>) -> impl Iterator<Item = (&Instance, Node<'_>)> {
        self.reachable(starts).into_iter().flat_map(|instance| self.instances[instance].nodes())
    }

    /// Every choice in the [`reachable`](Self::reachable) instances, with its instance.
    pub fn choices(&self, starts: impl IntoIterator<Item = usize>) -> impl Iterator<Item = (&Instance, &Choose)> {
        self.reach(starts).filter_map(|(instance, node)| Some((instance, node.as_statement()?.as_choice()?)))
    }

    /// Every word in the rules, the parameters and the tables, with repeats.
    pub fn words(&self) -> impl Iterator<Item = String> {
        self.words_in_rules().map(str::to_owned).chain(self.words_in_data())
    }

    pub fn words_in_rules(&self) -> impl Iterator<Item = &str> {
        self.routines.iter().flat_map(|routine| routine.body.all_exprs()).filter_map(Expr::as_word)
    }

    /// The words in the parameters and the tables, with repeats.
    pub fn words_in_data(&self) -> impl Iterator<Item = String> {
        let values = |parameter: &Parameter| match &parameter.allowed {
            Allowed::Among(values) => values.clone(),
            Allowed::Any | Allowed::Between(..) | Allowed::RowOf(_) => vec![parameter.default.clone()],
        };
        let cells = self.tables.iter().flat_map(|table| {
            table.rows.iter().flat_map(|row| {
                table.columns.iter().zip(&row.cells).filter_map(|(column, cell)| column.holds.read(&cell.text))
            })
        });
        let data = self.parameters.iter().flat_map(values).chain(cells);
        data.flat_map(|datum| datum.words().map(str::to_owned).collect::<Vec<_>>())
    }
}

impl Instance {
    fn nodes(&self) -> impl Iterator<Item = (&Self, Node<'_>)> {
        self.body.nodes().map(move |node| (self, node))
    }

    /// The instances that it calls directly, with repeats.
    pub fn callees(&self) -> impl Iterator<Item = usize> {
        self.body.nodes().flat_map(Node::callees).map(|callee| callee.instance)
    }
}

impl Mode {
    /// Turns the goal into a score, of which more is better for the players.
    pub fn sign(&self) -> f64 {
        if matches!(self.goal, Some((Aim::Minimise, _))) { -1.0 } else { 1.0 }
    }
}

impl Routine {
    /// The innermost variable of this name that an agent can see from a node.
    pub fn in_sight(&self, name: &str, node: NodeId) -> Option<Slot> {
        self.locals.iter().rposition(|local| local.name.text == name && local.scope.contains(&node) && !local.is_hidden)
    }
}

impl Tactic {
    pub fn routines(&self) -> impl Iterator<Item = usize> + use<> {
        self.when.into_iter().chain([self.preferred])
    }
}

impl Block {
    /// The one expression of a default or a tactic.
    pub fn only_value(&self) -> &Expr {
        self.statements.first().and_then(Statement::returned).expect("such a routine is a single `return`")
    }
}
