//! The bytecode that the interpreter runs: instructions for a register machine, with one case's parameters folded in,
//! and the constants and side tables that go with them.
//!
//! The language has no recursion, so each variable has a register of its own and there is no stack of values.

mod instruction;

use std::collections::{BTreeMap, BTreeSet};
use std::hash::BuildHasher;
use std::ops::Range;
use std::sync::Arc;

use rustc_hash::FxBuildHasher;

pub use self::instruction::{Instruction, ListOperation, Member, Reading};
use super::tabulation::Tabulation;
use crate::language::data::Datum;
use crate::language::operators::Comparison;
use crate::language::program::Program;
use crate::language::roll_style::RollStyle;
use crate::language::source::Span;
use crate::language::table::Holds;
use crate::language::tree::Name;
use crate::language::types::TypeId;

pub type Register = u16;
pub const REGISTERS: usize = 1 << Register::BITS;

/// An index into [`Code::instructions`].
pub type Address = u32;

/// The values that one case gives to a game's parameters and tables, and the agents that play it.
#[derive(Clone, Default, PartialEq)]
pub struct Inputs {
    pub parameters: Vec<Datum>,
    /// The cells, indexed by table, row and column.
    pub tables: Vec<Vec<Vec<Datum>>>,
    pub player: Agent,
    pub opponent: Agent,
    /// In a game with seats, each one's agent. `player` and `opponent` are then the strongest of them.
    pub seats: Vec<Agent>,
    /// Whether even the novice's and the fixed agent's choices are left to a player, so that it can watch or ban them.
    pub always_asks: bool,
    /// For each tactic, the seats that follow it, as a set of bits. Without seats, the first bit is the players, and the
    /// second their opponent. If this is empty, every seat follows every tactic, and the opponent none.
    pub followers: Vec<u8>,
}

/// Who makes a side's choices. The variants are ordered from the weakest to the strongest.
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
    /// Whether the code leaves its choices to a [`Player`](super::interpreter::Player). If either side needs a player,
    /// the choices of both sides go to it.
    pub fn need_a_player(&self) -> bool {
        let is_mixed = self.seats.iter().any(|agent| *agent != self.player);
        self.always_asks || is_mixed || self.player.max(self.opponent) > Agent::Fixed
    }

    /// The agent of each seat or, in a game without seats, of the players and of the opponent.
    pub fn agents(&self) -> Vec<Agent> {
        if self.seats.is_empty() { vec![self.player, self.opponent] } else { self.seats.clone() }
    }

    /// Whether the steady agent or the expert plays.
    pub fn have_a_learner(&self) -> bool {
        self.agents().iter().any(|agent| matches!(agent, Agent::Steady | Agent::Expert))
    }

    /// Whether a seat, counted from 0, follows a tactic.
    pub fn follows(&self, seat: usize, tactic: usize) -> bool {
        self.followers.get(tactic).map_or(seat == 0 || !self.seats.is_empty(), |bits| bits >> seat & 1 == 1)
    }

    /// The same inputs, with one agent for everyone.
    pub fn played_by(&self, agent: Agent) -> Self {
        Self { player: agent, opponent: agent, seats: vec![agent; self.seats.len()], ..self.clone() }
    }

    /// Whether either agent follows the rules' default choices, or starts learning from them.
    pub fn need_defaults(&self) -> bool {
        self.agents().iter().any(|agent| !matches!(agent, Agent::Novice | Agent::Optimal))
    }
}

/// What the code is lowered for, which decides its instrumentation and whether it has tabulations.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Purpose {
    /// Ordinary trials.
    Play,
    /// Replays: plays the same trials as `Play`, and reports each `say`, draw and choice.
    Narrate,
    /// Coverage: has no tabulations, and has a [`Probe`] at each branch, row and option.
    Annotate,
    /// Has no tabulations, so that every roll appears as it is written.
    Enumerate,
    /// Like `Play`, but also fills in [`Code::scopes`], so that the solver can name the variables of a position.
    Solve,
    /// Has no tabulations, and has a [`Probe::Margin`] at each comparison of numbers.
    Margins,
}

/// A lowered game: its instructions, and everything that they refer to by number.
pub struct Code {
    pub program: Arc<Program>,
    pub instructions: Vec<Instruction>,
    /// For each instruction, the source text that it was lowered from.
    pub spans: Vec<Span>,
    /// The entry point. The top-level code runs from here to the last instruction.
    pub start: Address,
    /// Variables take the registers from the first up, and constants from the last down. This counts both.
    pub registers_used: usize,
    /// In address order, in which a routine comes after every routine that it calls.
    pub routines: Vec<Routine>,
    /// The constant registers, with their values. (Global number `n` is not among them: it lives in register `n`.)
    pub constants: Vec<(Register, i64)>,
    /// The constant registers whose values are lists or dice, and not numbers. Parameters are among them.
    pub constant_lists: BTreeSet<Register>,
    /// The registers that hold parameters, with their values. No other constant shares a register with a parameter.
    pub parameters: Vec<(Register, i64)>,
    /// The constant objects, which come first in the heap. Object 0 is `none`, and the rows of all tables follow it.
    pub objects: Vec<Object>,
    /// Scratch lists, stored after the constant objects. Each belongs to one expression, which clears and refills it.
    pub scratch: Vec<Shape>,
    /// The garbage collector's roots: each register that holds an object, with the addresses at which it does.
    pub roots: Vec<(Register, Range<Address>)>,
    /// For each type of record, whether each field holds an object.
    pub pointer_maps: Vec<Vec<bool>>,
    /// The interned words, in alphabetical order. A word's value is its position from 1, so that 0 is `none`.
    pub words: Vec<String>,
    /// For each of the game's tables, the object that lists its rows.
    pub tables: Vec<i64>,
    /// The number of rows in all the tables.
    pub rows: usize,
    /// The styles of roll, which instructions refer to by index. Style 0 is plain dice.
    pub styles: indexmap::IndexSet<RollStyle>,
    pub templates: Vec<Template>,
    pub probes: Vec<Probe>,
    pub tabulations: Vec<Tabulation>,
    pub questions: Vec<Question>,
    /// The local variables in scope at each call, roll and choice, outermost first. Empty unless the code is for a
    /// solver or a player.
    pub scopes: BTreeMap<Address, Vec<Variable>>,
    /// For each address in `scopes` that is part of the set-up, the number of globals that have been initialised by
    /// then.
    pub globals_set: BTreeMap<Address, usize>,
    /// The instructions of the `say` and `track` lines, which never affect play.
    pub logging_ranges: Vec<Range<Address>>,
    /// Where the general code for a choice begins, after a fast path that tries its default.
    pub slow_paths: BTreeSet<Address>,
    /// The preferences that may name an illegal option.
    pub preferences: indexmap::IndexSet<Preference>,
    /// The choices that the fixed agent always answers in the same way: the address of each, and a sentence that says
    /// so. They explain a loop that never ends.
    pub constant_choices: Vec<(Address, String)>,
    /// The number of seats, or 0 in a game without any.
    pub seats: usize,
    /// Whether the rules mention `none` anywhere. If not, reading a field needs no null check.
    pub has_none: bool,
}

/// A default, policy key or tactic that names the option to take at a choice. That option may be illegal in play.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Preference {
    pub choice: String,
    pub from: PreferenceSource,
    /// Whether an illegal option falls back to the nearest legal number. Otherwise it falls back to the first legal
    /// option.
    pub is_a_number: bool,
}

/// Where a preference is written.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum PreferenceSource {
    /// The `default` of the `choose`.
    Default,
    /// The default, where it is only a suggestion to an agent that learns.
    Suggestion,
    /// A key such as `policy.target`.
    Key,
    /// The number of a `[[policy.rule]]`, from 0.
    Rule(usize),
}

/// One side's part in a `choose`.
pub struct Question {
    pub name: Name,
    /// The address of its [`Instruction::Choose`].
    pub at: Address,
    pub is_opposed: bool,
    /// Whether it may be asked in a `together` block.
    pub is_simultaneous: bool,
    pub option: TypeId,
    /// The register that holds the list of legal options.
    pub legal: Register,
    /// Whether that list is sure to hold no option twice.
    pub are_distinct: bool,
    /// The register that takes the answer. Until the question is answered, it holds the fixed agent's option.
    pub chosen: Register,
    pub default: Option<Span>,
    /// The legal options as a tactic would loop over them, if one can: `tile in tiles if tile < 7`.
    pub as_a_loop: Option<String>,
    pub previews: Vec<Preview>,
}

/// A call that the rules make straight after a choice, worked out beforehand for each option.
pub struct Preview {
    /// The call as it is written, such as `points(box)`.
    pub text: String,
    /// The register that holds the list of its values: one for each distinct option, in their order.
    pub values: Register,
    /// Whether it gives true or false.
    pub is_a_test: bool,
}

impl Question {
    pub fn preview(&self, text: &str) -> Option<Register> {
        self.previews.iter().find(|it| it.text == text).map(|it| it.values)
    }
}

/// A variable of the rules and its register, as in a debugger's symbol table.
#[derive(Clone)]
pub struct Variable {
    pub name: String,
    pub register: Register,
    pub type_id: TypeId,
    pub is_hidden: bool,
    /// Whether it only shows the players something that the rules hold elsewhere: a roll, or a field of a seat.
    pub is_a_copy: bool,
}

impl Variable {
    /// Whether the rules, and so a tactic, can name it.
    pub fn is_written(&self) -> bool {
        !self.name.contains([' ', '.'])
    }
}

/// A function in the bytecode. Its control flow is reducible: each loop is a contiguous range of instructions that is
/// entered only at the first.
pub struct Routine {
    pub instructions: Range<Address>,
    pub arguments: Vec<Register>,
    pub name: String,
    pub has_a_result: bool,
}

/// A heap object: a list, a deck, a record, a row or unrolled dice. A register refers to it by its index in the heap.
#[derive(Clone, Debug, Hash)]
pub struct Object {
    pub shape: Shape,
    pub items: Vec<i64>,
}

/// An object's type tag, which tells the garbage collector which items are pointers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Shape {
    /// A list of numbers.
    Plain,
    /// A deck, which is kept sorted.
    Sorted,
    /// A list or a deck of objects.
    Pointers,
    /// A record, with its index in [`Code::pointer_maps`].
    Record(u16),
}

/// The layout of a table's row as an object. Every row starts with these fields, whatever its columns. Its cells
/// follow, and then its whole-number shares: the weights and counts of copies that picks and decks use.
pub mod row {
    pub const NAME: usize = 0;
    /// The lowest and the highest result of a roll that selects the row.
    pub const LOWEST: usize = 1;
    pub const HIGHEST: usize = 2;
    /// The row's number in its table, from 1.
    pub const NUMBER: usize = 3;
    /// The number of the first row that equals this one in every column that the rules read.
    pub const FIRST_ALIKE: usize = 4;
    pub const CELLS: usize = 5;
}

/// The number of items in a term. Unrolled dice, such as `2d6 + 3`, are a flat list of terms, each
/// `[count, sides, kept, style, factor]`. A term with no sides is a constant, equal to its factor.
pub const TERM: usize = 5;

/// A format string for a message: pieces of text, with a register's value between each piece and the next.
pub struct Template {
    pub pieces: Vec<String>,
    pub values: Vec<(Register, TypeId)>,
}

/// A coverage probe, which counts how often play reaches part of the rules.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Probe {
    /// The block with this heading was entered.
    Block(Span),
    /// A row of this table was used. The probe's value is the row.
    Row(usize),
    /// An option was legal at this choice. The probe's value is the option.
    Offered(Span, TypeId),
    /// An option was taken at this choice. The probe's value is the option.
    Chosen(Span, TypeId),
    /// These two numbers were compared. The probe's value is the left one less the right.
    Margin(Span, Comparison),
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

    /// Whether this cell of a table's rows holds a list or dice.
    pub fn holds_lists(&self, cell: Member) -> bool {
        let columns = &self.program.tables[usize::from(cell.of)].columns;
        let column = usize::from(cell.offset).checked_sub(row::CELLS).and_then(|at| columns.get(at));
        column.is_some_and(|it| {
            matches!(it.holds, Holds::Dice | Holds::Lists | Holds::ListsOfNumbers | Holds::ListsOfFractions)
        })
    }

    /// The index of the routine that starts at this address.
    pub fn routine_at(&self, start: Address) -> usize {
        self.routines.partition_point(|routine| routine.instructions.start < start)
    }

    /// The instructions of the routine with this index. The top-level code counts as the routine after the last.
    pub fn addresses_of(&self, routine: usize) -> Range<Address> {
        self.routines.get(routine).map_or(self.start..self.instructions.len() as Address, |it| it.instructions.clone())
    }

    /// The addresses of the wanted choices, and of every call that can lead to one of them.
    pub fn paths_to(&self, is_wanted: impl Fn(&Question) -> bool) -> BTreeSet<Address> {
        let mut addresses = BTreeSet::new();
        for (at, instruction) in (0..).zip(&self.instructions) {
            let leads_there = if let Instruction::Call(start) = *instruction {
                addresses.range(self.addresses_of(self.routine_at(start))).next().is_some()
            } else {
                matches!(*instruction, Instruction::Choose(question) if is_wanted(&self.questions[question as usize]))
            };
            addresses.extend(leads_there.then_some(at));
        }
        addresses
    }

    /// The number of globals that are sure to have been initialised at these calls and choices.
    pub fn globals_set_at(&self, addresses: &BTreeSet<Address>) -> usize {
        addresses.iter().filter_map(|at| self.globals_set.get(at)).fold(usize::MAX, |least, set| least.min(*set))
    }

    /// Whether some variable, or some list's contents, is out of the players' sight.
    pub fn has_secrets(&self) -> bool {
        let mut variables = self.scopes.values().flatten().cloned().chain(self.globals());
        let is_face_down = |variable: &Variable| self.program.shows_less_than_all_of(variable.type_id);
        self.program.has_secrets_among_seats() || variables.any(|it| it.is_hidden || is_face_down(&it))
    }

    /// Whether a variable may give away what an earlier seat has just done in a `together` block.
    pub fn may_give_away_a_move(&self, variable: &Variable) -> bool {
        let is_a_changed_metric =
            self.program.seats.iter().any(|it| it.together.metrics.contains(&variable.register.into()));
        is_a_changed_metric || (variable.is_written() && self.program.may_change_together(variable.type_id))
    }

    /// In a game with seats, the register that has the chooser's number, from 1.
    pub fn chooser(&self) -> Option<Register> {
        self.program.seats.as_ref().map(|seats| seats.chooser as Register)
    }

    /// A fingerprint of the code's structure. Two codes with the same fingerprint have their jumps, objects and words
    /// in the same places, so a position saved from one is valid in the other.
    pub fn layout(&self) -> u64 {
        let steps = self.instructions.iter().map(|&(mut it)| (std::mem::discriminant(&it), it.target().copied()));
        FxBuildHasher.hash_one((steps.collect::<Vec<_>>(), &self.roots, self.objects.len(), &self.words))
    }

    /// A copy of the instructions with every tabulation disabled, so that each die is rolled as written.
    pub fn as_written(&self) -> Vec<Instruction> {
        let written = |(next, it)| if let Instruction::Tabulation(..) = it { Instruction::Jump(next) } else { it };
        (1..).zip(self.instructions.iter().copied()).map(written).collect()
    }

    /// Whether any choice is left to the agents' dice.
    pub fn uses_agent_dice(&self) -> bool {
        use ListOperation::{AnyDistinct, AnyOption};
        self.instructions.iter().any(|it| matches!(it, Instruction::OnList(AnyDistinct | AnyOption, ..)))
    }

    /// The index of the track of each `track` line.
    pub fn tracks(&self) -> impl Iterator<Item = usize> {
        self.instructions
            .iter()
            .filter_map(|it| if let Instruction::Track { track, .. } = *it { Some(track as usize) } else { None })
    }
}

impl Preference {
    /// Two phrases for a message: where the preference comes from, and what is played if its option is illegal. `None`
    /// for a suggestion, which no agent has to follow.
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
