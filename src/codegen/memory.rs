//! The map of a compiled game's linear memory. An address fits 30 bits, and a reference to a list or a record is its
//! address.
//!
//! | area | holds |
//! |---|---|
//! | the first page | zeros, so that `none` reads as an empty list, and a speculated load can be pointed there |
//! | the state | the [`Word`]s, the globals, and what a paused trial needs |
//! | buffers | what goes to the host and comes from it |
//! | inputs | parameters, the columns of tables, and the tables of outcomes |
//! | objects | constant lists, then the objects with fixed places, and then the arena |
//!
//! The optimiser decides how large the objects are. The arena comes last, so that a trial which overflows it traps.

use std::ops::Range;

use strum::EnumCount;

use super::Unit;
use super::ir::{Access, Slot};
use crate::language::limits::{ITEMS, OBJECTS};
use crate::vm::bytecode::{Address, Member, Register, row};

/// The bytes in one value, in one feature of an observation, in one entry of the log, and in a WebAssembly page.
pub const WORD: i64 = 8;
pub const FEATURE: i64 = 4;
pub const EVENT: i64 = 2 * WORD;
pub const PAGE: i64 = 1 << 16;

/// The most trials that one call into the module plays.
pub const BATCH: usize = 128;
/// A batch also ends once its log is this long, which keeps the log in the processor's cache.
pub const LOG_OF_A_BATCH: i64 = 16 << 10;
/// A trial's input: the states of its two random generators.
pub const INPUT: i64 = 4 * WORD;
pub const ARENA: i64 = 16 << 20;
const LOG: i64 = 4 << 20;
const TABLES: i64 = 16 << 20;

/// A trial that allocates this many objects is left to the interpreter, which knows whether the language's limit is
/// passed. The margin is for the objects that have fixed places, or none.
pub const MOST_ALLOCATED: i64 = OBJECTS as i64 * 19 / 20;

/// The value of [`Word::Ending`] while a trial is paused.
pub const PAUSED: i64 = -1;
/// The argument that asks resumable code for an observation. Any other is the index of the option to resume with.
pub const OBSERVE: i64 = -1;
/// Added to an option's index, it says that the options of the next choice are not wanted.
pub const PEEK: i64 = 1 << 30;

/// The variables of the run-time system.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, EnumCount)]
pub enum Word {
    /// The states of the two random generators.
    DiceLow,
    DiceHigh,
    AgentDiceLow,
    AgentDiceHigh,
    /// The counter from which the next scene's dice are seeded.
    Scene,
    Fuel,
    /// The number of the ending's figure plus 1, 0 if there is none yet, or [`PAUSED`].
    Ending,
    /// The first free address of the arena, with the number of objects there in the high half.
    NextObject,
    LogEnd,
    /// The argument that the trial was last resumed with.
    Command,
    Question,
    OptionCount,
    /// The index of the fixed agent's option.
    DefaultOption,
    ArenaStart,
    /// The address just past the output of the last trial that finished.
    Progress,
    /// The [code](super::ir::Cause::code) of the guess that was wrong, if one was.
    Outgrown,
    /// The end of the pairs in [`Map::copies`].
    CopiesEnd,
}

impl Word {
    pub const DICE: [Self; 2] = [Self::DiceLow, Self::DiceHigh];
    pub const AGENT_DICE: [Self; 2] = [Self::AgentDiceLow, Self::AgentDiceHigh];

    /// The address of the first of them.
    pub const START: i64 = PAGE;

    pub fn address(self) -> i64 {
        Self::START + WORD * self as i64
    }

    pub fn access(self) -> Access {
        Slot::Runtime(self).at(self.address())
    }
}

impl Member {
    /// A record is its fields, a word for each.
    pub(super) fn access(self) -> Access {
        Slot::Field(self).at(WORD * i64::from(self.offset))
    }
}

/// A table of outcomes. Each tabulation has a directory, with a 32-bit entry for each table: its address, one of these,
/// or 0 if the interpreter has not yet supplied it.
pub mod table {
    /// Its pools do not fit the layout of the list that they are drawn into.
    pub const TOO_LONG: i64 = 1;
    pub const TOO_WIDE: i64 = 2;
    /// It has a value outside the range that the code takes for granted.
    pub const OUT_OF_RANGE: i64 = 3;
    /// These inputs have no table, so compiled code rolls the dice one by one.
    pub const NONE: i64 = 4;

    /// A table starts with the size of a row. Then comes a guide table, which has the row at which to start searching
    /// for each value of a random word's top bits. Each row has the highest word that selects it, and then its values.
    pub const ROW_SIZE: i64 = 0;
    pub const GUIDE: i64 = 8;
    pub const GUIDE_BITS: i64 = 11;
    pub const ROWS: i64 = GUIDE + (1 << GUIDE_BITS);
}

/// The areas that do not depend on the optimiser. Every number is an address, unless said.
#[derive(Clone)]
pub struct Map {
    pub state: Range<i64>,
    /// The indices of the routines that can reach a choice. The top-level code counts as the last routine.
    pub suspending: Vec<usize>,
    /// A word for each of those: 0, or 1 more than the address of the call or choice that it has come to.
    pub frames: i64,
    /// As many words again, in which each compiled function that has paused says where it resumes.
    pub resume_points: i64,
    registers: i64,
    /// The distinct options of the current choice.
    pub options: i64,
    pub observation: i64,
    pub inputs: i64,
    /// For each trial, the end of its events in the log and then its row of metrics.
    pub outputs: i64,
    pub log: Range<i64>,
    /// Each object that a deep copy has come to, and its copy.
    pub copies: Range<i64>,
    pub parameters: i64,
    /// The bytes in a column, which has a cell for each row of every table.
    column: i64,
    columns: i64,
    /// The custom faces of each style of roll.
    pub faces: Vec<i64>,
    pub tables: Range<i64>,
    /// The first address that is not in use.
    pub top: i64,
}

impl Map {
    pub fn of(Unit { code, plan, figures, .. }: Unit<'_>) -> Self {
        let pauses = code.paths_to(|_| true);
        let suspends = |routine: &usize| pauses.range(code.addresses_of(*routine)).next().is_some();
        let suspending = Vec::from_iter((0..=code.routines.len()).filter(suspends));
        let variables = code.registers_used - code.constants.len() - code.parameters.len();
        let registers = if suspending.is_empty() { 0 } else { variables }.max(code.program.globals.len());
        let features = plan.width + ITEMS * plan.choices.iter().map(|it| it.width).max().unwrap_or(0);
        let widest_row = code.objects[..=code.rows].iter().map(|row| row.items.len()).max().unwrap_or(0);

        let mut top = PAGE;
        let mut words = |count: usize| {
            top += WORD * count as i64;
            top - WORD * count as i64..top
        };
        words(Word::COUNT);
        let (frames, resume_points, registers) = (words(suspending.len()), words(suspending.len()), words(registers));
        Self {
            state: PAGE..registers.end,
            suspending,
            frames: frames.start,
            resume_points: resume_points.start,
            registers: registers.start,
            parameters: words(code.parameters.len()).start,
            inputs: words(BATCH * (INPUT / WORD) as usize).start,
            outputs: words(BATCH * (1 + figures.len())).start,
            options: words(ITEMS).start,
            observation: words(features.div_ceil(2)).start,
            log: words((LOG / WORD) as usize),
            copies: words(2 * OBJECTS),
            column: WORD * (1 + code.rows as i64),
            // Every row has some fields, which a search may read even if the game has no rows.
            columns: words((1 + code.rows) * widest_row.max(row::CELLS)).start,
            faces: code.styles.iter().map(|style| words(style.faces.len()).start).collect(),
            tables: words((TABLES / WORD) as usize),
            top,
        }
    }

    /// Makes room for so many more bytes, and returns their address.
    pub fn reserve(&mut self, bytes: i64) -> i64 {
        let start = self.top;
        self.top += (bytes + WORD - 1) / WORD * WORD;
        start
    }

    pub fn is_resumable(&self) -> bool {
        !self.suspending.is_empty()
    }

    /// Where a global is kept, or a variable is published.
    pub fn register(&self, register: Register) -> i64 {
        self.registers + WORD * i64::from(register)
    }

    pub fn global(&self, register: Register) -> Access {
        Slot::Global(register).at(self.register(register))
    }

    pub fn published(&self, at: Address, register: Register) -> Access {
        Slot::Published(at, register).at(self.register(register))
    }

    pub fn frame(&self, routine: usize) -> Access {
        Slot::Buffer.at(self.frames + WORD * self.suspending.partition_point(|it| *it < routine) as i64)
    }

    /// The column that holds this cell, indexed by a row's number times [`WORD`].
    pub fn column(&self, cell: Member) -> Access {
        Slot::Cell(cell).at(self.columns + self.column * i64::from(cell.offset))
    }
}
