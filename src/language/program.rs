//! A game that has been checked: what every back end starts from.
//!
//! It keeps the structure of the text, with every name resolved. A [`Routine`] may be called with values of different
//! kinds, so its types are those of an [`Instance`].

use std::ops::Range;

use super::data::Datum;
use super::source::{Sources, Span};
use super::table::Table;
use super::tree::{Aim, Allowed, Name, Node, Origin};
use super::types::{Type, TypeId, Types};
use crate::error::Error;

#[derive(Default)]
pub struct Program {
    pub sources: Sources,
    /// How many of those are the game's files. The rest are tactics.
    pub files: usize,
    /// The words after `game`, `about`, `credit` and `noun`.
    pub captions: Vec<(String, String)>,
    pub parameters: Vec<Parameter>,
    pub tables: Vec<Table>,
    pub records: Vec<Record>,
    pub globals: Vec<Global>,
    /// Endings, metrics and ratios, in the order written.
    pub figures: Vec<Figure>,
    pub routines: Vec<Routine>,
    pub modes: Vec<Mode>,
    pub tactics: Vec<Tactic>,
    pub tracks: indexmap::IndexMap<String, Track>,

    pub types: Types,
    pub instances: Vec<Instance>,
    /// The instances, each after all that it calls.
    pub callees_first: Vec<usize>,
    /// Every word in the rules and their defaults.
    pub lexicon: std::collections::BTreeSet<String>,
    pub warnings: Vec<Error>,
    /// The alias classes of the lists and decks that show only their size, as something hidden is drawn from them.
    pub face_down: std::collections::BTreeSet<TypeId>,
    /// The statements that store a secret in the open, or change something open if a secret says so.
    pub reveals: std::collections::BTreeSet<Span>,
    /// The choices whose answers are stored as secrets, by their names.
    pub secret_choices: std::collections::BTreeSet<Span>,
    /// Whether `/` keeps the fraction even between whole numbers, as it does in a designer's own metric.
    pub divides_exactly: bool,
}

/// The routines, and their instances, that every program starts with.
pub const SETUP: usize = 0;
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
    pub type_id: TypeId,
}

pub struct Global {
    pub name: Name,
    pub is_hidden: bool,
    pub is_metric: bool,
    pub type_id: TypeId,
}

pub struct Figure {
    pub name: Name,
    pub meaning: String,
    pub counts: Counts,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Counts {
    Ending,
    Global(usize),
    /// One figure over another.
    Ratio(usize, usize),
}

pub struct Mode {
    pub name: Name,
    pub summary: String,
    /// With the figure that it is about.
    pub goal: Option<(Aim, usize)>,
    /// Its instance has the same number.
    pub routine: usize,
    /// Those that it reports: the headline first, and the ratios last.
    pub figures: Vec<usize>,
}

/// A function, a mode, or any other stretch of the rules that is played as one.
pub struct Routine {
    pub name: Name,
    pub role: Role,
    /// The arguments come first.
    pub locals: Vec<Local>,
    pub arguments: usize,
    pub body: Node,
    pub nodes: usize,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    Setup,
    Requirements,
    Mode,
    Function,
    /// Its arguments are the earlier fields that it names.
    Default,
    /// Its arguments are the variables that it names, wherever they are in sight.
    Tactic,
}

pub struct Local {
    pub name: Name,
    pub is_hidden: bool,
    /// Whether a `let` or a `choose` made it, and not a loop or a call.
    pub is_declared: bool,
    /// The nodes that can see it.
    pub sight: Range<usize>,
    /// For a variable that nobody wrote: the node whose roll it shows to the players. See [`rolled`](super::resolve::rolled).
    pub shows: Option<usize>,
}

/// A scenario's own way to make a choice.
pub struct Tactic {
    pub choice: String,
    /// The number of its `[[policy.rule]]`. `None` for the fixed agent's key.
    pub rule: Option<usize>,
    pub when: Option<usize>,
    pub preferred: usize,
    pub span: Span,
}

pub struct Track {
    pub name: Name,
    pub title: String,
    pub value: TypeId,
    pub key: Option<TypeId>,
    /// The key as it is written.
    pub by: String,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Conversion {
    /// A whole number where a fraction is needed.
    ToFraction,
    /// A word that is compared with a table's cell, and has this value when it is read as that is: `"yes"` or `"1/4"`.
    AsACell(i64),
}

/// A routine, for one mix of kinds of argument, and of open and hidden ones.
#[derive(Clone)]
pub struct Instance {
    pub routine: usize,
    /// Variables of its callers that some tactic names. They are passed after the arguments.
    pub inherited: Vec<String>,
    /// The routine's own, and then the inherited.
    pub locals: Vec<TypeId>,
    /// For each of those, whether it is out of the players' sight.
    pub is_hidden: Vec<bool>,
    pub nodes: Vec<TypeId>,
    /// The nodes whose values are taken as another kind than their own.
    pub conversions: std::collections::BTreeMap<usize, Conversion>,
    pub result: TypeId,
    /// By the node that makes it and, at a choice, the routine of the tactic.
    pub calls: std::collections::BTreeMap<(usize, usize), Call>,
    pub effects: Effects,
}

#[derive(Clone)]
pub struct Call {
    pub instance: usize,
    /// The caller's locals that are passed after any written arguments.
    pub locals: Vec<usize>,
}

/// What playing something may do, each with the first place that does it.
#[derive(Clone, Default, PartialEq)]
pub struct Effects {
    pub rolls: Option<Span>,
    pub chooses: Option<Span>,
    /// Anything that outlives it, but for the arguments below.
    pub changes: Option<Span>,
    pub changed_arguments: Vec<usize>,
    /// Whether any list or deck that it did not make may gain, lose or change an item.
    pub rearranges: bool,
    pub reads_hidden: Option<Span>,
    /// Looks into a list that shows only its size.
    pub reads_face_down: Option<Span>,
    /// The last global, in the order written, that it touches.
    pub last_global: Option<usize>,
}

impl Program {
    pub fn caption(&self, word: &str) -> Option<&str> {
        self.captions.iter().find(|(known, text)| known == word && !text.trim().is_empty()).map(|(_, text)| text.trim())
    }

    pub fn type_of(&self, instance: &Instance, node: &Node) -> Type {
        self.types.get(instance.nodes[node.id])
    }

    /// Every node of every instance.
    pub fn nodes(&self) -> impl Iterator<Item = (&Instance, &Node)> {
        self.instances.iter().flat_map(|it| self.routines[it.routine].body.all().map(move |node| (it, node)))
    }

    /// Every node that these instances can come to, with its instance.
    pub fn reach(&self, starts: impl IntoIterator<Item = usize>) -> impl Iterator<Item = (&Instance, &Node)> {
        let mut reached: indexmap::IndexSet<usize> = starts.into_iter().collect();
        for next in 0.. {
            let Some(&instance) = reached.get_index(next) else { break };
            reached.extend(self.instances[instance].calls.values().map(|call| call.instance));
        }
        let instances = reached.into_iter().map(|instance| &self.instances[instance]);
        instances.flat_map(|instance| self.routines[instance.routine].body.all().map(move |node| (instance, node)))
    }
}

impl Mode {
    /// Turns the goal into a score, of which more is better for the players.
    pub fn sign(&self) -> f64 {
        if matches!(self.goal, Some((Aim::Minimise, _))) { -1.0 } else { 1.0 }
    }
}

impl Routine {
    /// The innermost local of this name that an agent can see from a node.
    pub fn in_sight(&self, name: &str, node: usize) -> Option<usize> {
        self.locals.iter().rposition(|local| local.name.text == name && local.sight.contains(&node) && !local.is_hidden)
    }
}
