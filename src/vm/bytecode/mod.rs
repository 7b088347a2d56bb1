//! What the interpreter runs: instructions over registers, with one case's parameters folded in.
//!
//! No function calls itself, so each variable has a register of its own and there is no stack of values.

mod instruction;

use std::collections::BTreeMap;
use std::hash::BuildHasher;
use std::ops::Range;
use std::sync::Arc;

use rustc_hash::FxBuildHasher;

pub use self::instruction::{Instruction, ListOperation, Reading};
use super::tabulation::Tabulation;
use crate::language::data::Datum;
use crate::language::program::Program;
use crate::language::roll_style::RollStyle;
use crate::language::source::Span;
use crate::language::tree::Name;
use crate::language::types::TypeId;

pub type Register = u16;
pub const REGISTERS: usize = 1 << Register::BITS;

/// A position in the code.
pub type Address = u32;

/// What one case settles.
#[derive(Clone, Default, PartialEq)]
pub struct Inputs {
    pub parameters: Vec<Datum>,
    /// By table, row and column.
    pub tables: Vec<Vec<Vec<Datum>>>,
    pub player: Agent,
    pub opponent: Agent,
}

/// From the most careless to the best.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, strum::Display, strum::VariantArray)]
#[strum(serialize_all = "snake_case")]
pub enum Agent {
    Novice,
    #[default]
    Fixed,
    Steady,
    Expert,
    Optimal,
}

impl Inputs {
    /// Whether the code leaves its choices to a [`Player`](super::interpreter::Player). If it does, it leaves both sides'.
    pub fn have_a_player(&self) -> bool {
        self.player.max(self.opponent) > Agent::Fixed
    }

    /// Whether anybody goes by the rules' defaults, or starts from them.
    pub fn need_defaults(&self) -> bool {
        [self.player, self.opponent].iter().any(|agent| !matches!(agent, Agent::Novice | Agent::Optimal))
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Purpose {
    Play,
    /// Plays the same trials, and tells each `say`, draw and choice.
    Narrate,
    /// Rolls every die as written, and marks each branch, row and option as it comes up.
    Annotate,
    /// Rolls every die as written.
    Enumerate,
    /// The same as play, with the names of what a position holds.
    Solve,
}

pub struct Code {
    pub program: Arc<Program>,
    pub instructions: Vec<Instruction>,
    /// For each instruction, what it was made from.
    pub spans: Vec<Span>,
    pub start: Address,
    /// Variables take the registers from the first up, and constants from the last down. This counts both.
    pub registers_used: usize,
    /// Each after all that it calls.
    pub routines: Vec<Routine>,
    /// The registers that never change. A global's is its own number.
    pub constants: Vec<(Register, i64)>,
    /// The same for the parameters, which no other constant shares a register with.
    pub parameters: Vec<(Register, i64)>,
    /// The store's first objects, which never change either.
    pub objects: Vec<Object>,
    /// Its next: lists that one place in the rules fills again and again.
    pub scratch: Vec<Shape>,
    /// The registers that hold an object, and where in the code they do.
    pub roots: Vec<(Register, Range<Address>)>,
    /// By record, whether each field holds an object.
    pub pointer_maps: Vec<Vec<bool>>,
    /// In alphabetical order. A word's value is its position from 1, so that 0 is `none`.
    pub words: Vec<String>,
    /// Each table's list of rows.
    pub tables: Vec<i64>,
    pub styles: indexmap::IndexSet<RollStyle>,
    pub templates: Vec<Template>,
    pub probes: Vec<Probe>,
    pub tabulations: Vec<Tabulation>,
    pub questions: Vec<Question>,
    /// The local variables in sight at each call, roll and choice, outermost first. Only a solver or a player has any.
    pub scopes: BTreeMap<Address, Vec<Variable>>,
    /// At those of them that come while the globals are being set up, how many have been.
    pub globals_set: BTreeMap<Address, usize>,
    /// The `say` and `track` lines, which never bear on play.
    pub logging_ranges: Vec<Range<Address>>,
    /// The wishes that may turn out not to be legal.
    pub preferences: indexmap::IndexSet<Preference>,
    /// The choices that the fixed agent always answers in one way: where each is, and a sentence that says so.
    pub constant_choices: Vec<(Address, String)>,
    /// Whether the rules write `none` anywhere. If not, every record and row is there.
    pub has_none: bool,
}

/// A way of making a choice that names an option, which may not be legal.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Preference {
    pub choice: String,
    pub from: PreferenceSource,
    /// Whether an illegal one becomes the nearest legal number, and not the first legal option.
    pub is_a_number: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum PreferenceSource {
    Default,
    /// The default, where it is only a suggestion to an agent that learns.
    Suggestion,
    Key,
    /// The number of a `[[policy.rule]]`, from 0.
    Rule(usize),
}

/// One side's part in a `choose`.
pub struct Question {
    pub name: Name,
    pub is_opposed: bool,
    pub option: TypeId,
    /// The list of legal options, and the variable that takes one. Until then that holds the fixed agent's.
    pub legal: Register,
    pub chosen: Register,
    pub default: Option<Span>,
    /// The legal options as a tactic would loop over them, if one can: `tile in tiles if tile < 7`.
    pub as_a_loop: Option<String>,
}

#[derive(Clone)]
pub struct Variable {
    pub name: String,
    pub register: Register,
    pub type_id: TypeId,
    pub is_hidden: bool,
    /// Whether it only shows the players a roll that the rules hold elsewhere.
    pub is_a_copy: bool,
}

/// Its loops are unbroken runs of instructions, each entered only at its first.
pub struct Routine {
    pub instructions: Range<Address>,
    pub arguments: Vec<Register>,
}

/// A list, a deck, a record, a row or unrolled dice. A value that is one of these is its position in the store.
#[derive(Clone, Debug)]
pub struct Object {
    pub shape: Shape,
    pub items: Vec<i64>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shape {
    Plain,
    /// A deck, which is kept sorted.
    Sorted,
    /// A list or a deck of objects.
    Pointers,
    Record(u16),
}

/// What every row starts with, whatever its columns. Its cells follow, and then each of its table's shares.
pub mod row {
    pub const NAME: usize = 0;
    pub const LOWEST: usize = 1;
    pub const HIGHEST: usize = 2;
    pub const NUMBER: usize = 3;
    /// The number of the first row that is the same in all that the rules read.
    pub const FIRST_ALIKE: usize = 4;
    pub const CELLS: usize = 5;
}

/// Unrolled dice are a list of terms, each of a count, sides, how many to keep, a style and a factor. A term with no
/// sides is just its factor.
pub const TERM: usize = 5;

/// Words with values between them.
pub struct Template {
    pub pieces: Vec<String>,
    pub values: Vec<(Register, TypeId)>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Probe {
    /// A block, by its heading.
    Block(Span),
    /// The value is a row of this table.
    Row(usize),
    /// The value is an option of this choice.
    Offered(Span, TypeId),
    Chosen(Span, TypeId),
}

impl Code {
    pub fn globals(&self) -> impl Iterator<Item = Variable> {
        (0..).zip(&self.program.globals).map(|(register, global)| Variable {
            name: global.name.text.clone(),
            register,
            type_id: global.type_id,
            is_hidden: global.is_hidden,
            is_a_copy: false,
        })
    }

    pub fn locals_at(&self, at: Address) -> &[Variable] {
        self.scopes.get(&at).map_or(&[], Vec::as_slice)
    }

    /// Its position among the routines.
    pub fn routine_at(&self, start: Address) -> usize {
        self.routines.partition_point(|routine| routine.instructions.start < start)
    }

    /// Whether some variable, or some list's contents, is out of the players' sight.
    pub fn has_secrets(&self) -> bool {
        let mut variables = self.scopes.values().flatten().cloned().chain(self.globals());
        let is_face_down = |variable: &Variable| self.program.shows_less_than_all_of(variable.type_id);
        variables.any(|variable| variable.is_hidden || is_face_down(&variable))
    }

    /// Code with the same number has its jumps, its objects and its words in the same places.
    pub fn layout(&self) -> u64 {
        let steps = self.instructions.iter().map(|&(mut it)| (std::mem::discriminant(&it), it.target().copied()));
        FxBuildHasher.hash_one((steps.collect::<Vec<_>>(), &self.roots, self.objects.len(), &self.words))
    }

    /// The same instructions, with every shortcut taken the long way.
    pub fn as_written(&self) -> Vec<Instruction> {
        let written = |(next, it)| if let Instruction::Tabulation(..) = it { Instruction::Jump(next) } else { it };
        (1..).zip(self.instructions.iter().copied()).map(written).collect()
    }

    /// Whether any choice is left to the agents' dice.
    pub fn uses_agent_dice(&self) -> bool {
        use ListOperation::{AnyDistinct, AnyOption};
        self.instructions.iter().any(|it| matches!(it, Instruction::OnList(AnyDistinct | AnyOption, ..)))
    }
}

impl Preference {
    /// Who wishes, and what is played if that is illegal. `None` if nobody goes by the wish.
    pub fn in_words(&self) -> Option<(String, &'static str)> {
        let who = match self.from {
            PreferenceSource::Suggestion => return None,
            PreferenceSource::Default => format!("the default for `{}`", self.choice),
            PreferenceSource::Key => format!("`policy.{}`", self.choice.to_lowercase()),
            PreferenceSource::Rule(rule) => format!("your rule {} for `{}`", rule + 1, self.choice),
        };
        Some((who, if self.is_a_number { "the nearest legal number" } else { "the first legal option" }))
    }
}
