//! The layout of a compiled game's linear memory: the address of each area, and the byte offsets of the fields in each
//! structure. Constant objects and scratch lists have the same numbers as in the interpreter.

use crate::language::limits::{ITEMS, OBJECTS};
use crate::vm::bytecode::{Code, Register, Shape};
use crate::vm::observation::Plan;

/// The bytes in one value.
pub const WORD: i64 = 8;
/// The bytes in one feature of an observation.
pub const FEATURE: i64 = 4;

/// An object's header: four 32-bit fields. Memory starts with an array of headers, indexed by the object's number.
pub mod header {
    pub const SIZE: i64 = 16;
    /// The address of the object's items.
    pub const ITEMS: i64 = 0;
    pub const LENGTH: i64 = 4;
    pub const CAPACITY: i64 = 8;
    /// For a list, one of the three tags below. For a record, the address of its pointer map, which has a byte for each
    /// field that says whether the field holds an object.
    pub const SHAPE: i64 = 12;
    pub const PLAIN: i64 = 0;
    pub const SORTED: i64 = 1;
    pub const POINTERS: i64 = 2;
}

/// A trial's slot in the batch: the states of its random generators go in, and its ending and metrics come out.
pub mod slot {
    pub const DICE: i64 = 0;
    pub const AGENT_DICE: i64 = 16;
    /// The number of the ending's figure plus 1, or 0 if the trial reached no ending.
    pub const ENDING: i64 = 32;
    pub const METRICS: i64 = 40;
    /// Resumable code uses one slot, for input only. It takes its limit on loop iterations here.
    pub const FUEL: i64 = ENDING;
}

/// The state of a paused trial in resumable code, other than its objects. It starts with a copy of each of the runtime's
/// WebAssembly globals, the first two of which are the dice. The registers follow the resume points.
pub mod state {
    /// The copies of the globals `ENDING` and `NEXT_ENTRY`.
    pub const ENDING: i64 = 40;
    pub const LOG_END: i64 = 64;
    pub const QUESTION: i64 = 88;
    /// The list of distinct options, the address of its items, and their number.
    pub const OPTIONS: i64 = 96;
    pub const OPTION_ITEMS: i64 = 104;
    pub const OPTION_COUNT: i64 = 112;
    /// The indices of the fixed agent's option, and of the option that was taken.
    pub const DEFAULT: i64 = 120;
    pub const ANSWER: i64 = 128;
    /// The argument of the latest call that played on.
    pub const COMMAND: i64 = 136;
    /// One word for each suspending routine.
    pub const RESUME_POINTS: i64 = 144;
}

/// An entry in the log of events for the observer: a `track` line, a tactic that fired, a preference that fell back, or a
/// probe.
pub mod entry {
    pub const SIZE: i64 = 24;
    /// A track's number, with its second key in the high half; or `FIRED` or `FELL_BACK`. For those two, the value is the
    /// number of the tactic or the preference.
    pub const SOURCE: i64 = 0;
    pub const FIRED: i64 = -1;
    pub const FELL_BACK: i64 = -2;
    /// The key is the probe's number.
    pub const PROBE: i64 = -3;
    /// It ends each trial of a batch, if the rules have any `track` line.
    pub const END_OF_TRIAL: i64 = -4;
    pub const VALUE: i64 = 8;
    pub const KEY: i64 = 16;
}

/// A table of outcomes, laid out as an [`OddsTable`](crate::dice::OddsTable). Each tabulation has a directory, with a
/// 32-bit entry for each table index: the table's address, `UNKNOWN` or `NONE`.
pub mod table {
    /// The interpreter has not yet supplied this table, so compiled code bails out.
    pub const UNKNOWN: i64 = 0;
    /// These inputs have no table, so compiled code rolls the dice one by one.
    pub const NONE: i64 = 1;
    /// The guide table: for each top byte of a random word, the row at which the search starts.
    pub const GUIDE: i64 = 0;
    pub const WIDTH: i64 = 256;
    /// Each row has its cumulative limit (the highest random word that selects it), and then its values.
    pub const ROWS: i64 = 264;
}

/// A [`RollStyle`](crate::language::roll_style::RollStyle), flattened into 64-bit fields.
pub mod style {
    pub const SIZE: i64 = 80;
    /// The address of the die's custom faces, or 0 if its faces count from 1.
    pub const FACES: i64 = 0;
    /// The lowest and the highest face that is rerolled, and whether that happens only once.
    pub const REROLLED: [i64; 2] = [8, 16];
    pub const IS_ONCE: i64 = 24;
    /// The lowest and the highest face that explodes.
    pub const EXPLODING: [i64; 2] = [32, 40];
    /// Whether the highest side explodes, whatever the number of sides. If so, `EXPLODING` is ignored.
    pub const EXPLODES_ON_TOP: i64 = 48;
    pub const ADDS_A_DIE: i64 = 56;
    pub const MINIMUM: i64 = 64;
    /// The `Keep` variant's discriminant plus 1, or 0 if all the dice are kept.
    pub const KEEP: i64 = 72;
}

/// The most trials that one call into the module plays.
pub const BATCH: usize = 128;
/// The sizes in bytes of the log, the tables of outcomes, the arena and a WebAssembly page.
const LOG: usize = 400 << 10;
const TABLES: usize = 8 << 20;
const ARENA: usize = 4 << 20;
const PAGE: i64 = 1 << 16;

/// The areas of one game's memory. Every number is an address, unless its comment says otherwise.
#[derive(Clone)]
pub struct Layout {
    /// The object number of the first scratch list.
    pub scratch: i64,
    /// The object number of the buffer: an extra scratch list that takes the faces of a roll, or the options of a
    /// choice.
    pub buffer: i64,
    /// The object number that a trial allocates first.
    pub first_allocated: i64,
    /// The forwarding table for deep copies. Each object has two 32-bit entries: its latest copy, and its original.
    pub copies: i64,
    /// Holds the address of the current trial's slot. Every earlier slot is finished.
    pub progress: i64,
    /// Holds the address of the end of the log, as the last finished trial left it.
    pub logged: i64,
    pub parameters: i64,
    pub styles: i64,
    /// The pointer map of each type of record.
    pub records: Vec<i64>,
    /// The directory of each tabulation.
    pub directories: Vec<i64>,
    pub scratch_items: i64,
    /// The numbers of the globals that a slot holds.
    pub metrics: Vec<usize>,
    pub slots: i64,
    pub log: std::ops::Range<i64>,
    pub tables: std::ops::Range<i64>,
    /// The items of the constant objects, and the custom faces of dice.
    pub constant_items: i64,
    /// These areas are empty unless the code is resumable: its state, the number of resume points there, the features
    /// of the latest observation, and a copy of a paused trial.
    pub state: std::ops::Range<i64>,
    pub resume_points: usize,
    pub observation: i64,
    pub checkpoint: i64,
    /// The bump-allocated items of new objects. The arena comes last, so a trial that overflows it traps on an access
    /// out of bounds, which bails out.
    pub arena: i64,
    /// The size of the memory, in pages.
    pub pages: u64,
}

impl Layout {
    /// Lays out the memory for this code. `None` if it does not fit in a gigabyte.
    pub fn of(code: &Code, plan: &Plan, resume_points: usize) -> Option<Self> {
        let (word, mut top) = (WORD as usize, 0);
        let mut take = |bytes: usize| {
            top += bytes.next_multiple_of(word) as i64;
            top - bytes.next_multiple_of(word) as i64..top
        };
        let (scratch, lists) = (code.objects.len(), code.scratch.len() + 1);
        let metrics: Vec<_> =
            (0..code.program.globals.len()).filter(|&at| code.program.globals[at].is_metric).collect();
        let fixed = code.objects.iter().map(|it| it.items.len()).chain(code.styles.iter().map(|it| it.faces.len()));
        let if_resumable = |bytes: usize| if resume_points > 0 { bytes } else { 0 };
        let headers = (scratch + OBJECTS) * header::SIZE as usize;
        // Rounded up, as the number of constants among the registers varies from case to case.
        let state = state::RESUME_POINTS as usize + (resume_points + code.registers_used).next_multiple_of(32) * word;
        let features = plan.width + ITEMS * plan.choices.iter().map(|it| it.width).max().unwrap_or(0);
        take(headers);
        Some(Self {
            scratch: scratch as i64,
            buffer: (scratch + lists - 1) as i64,
            first_allocated: (scratch + lists) as i64,
            copies: take((scratch + OBJECTS) * word).start,
            progress: take(word).start,
            logged: take(word).start,
            parameters: take(code.parameters.len() * word).start,
            styles: take(code.styles.len() * style::SIZE as usize).start,
            records: code.pointer_maps.iter().map(|fields| take(fields.len()).start).collect(),
            directories: code.tabulations.iter().map(|tabulation| take(4 * tabulation.table_count()).start).collect(),
            scratch_items: take(lists * ITEMS * word).start,
            slots: take(BATCH * (slot::METRICS as usize + metrics.len() * word)).start,
            metrics,
            state: take(if_resumable(state)),
            resume_points,
            observation: take(if_resumable(features * FEATURE as usize)).start,
            checkpoint: take(if_resumable(state + headers + lists * ITEMS * word + 2 * ARENA)).start,
            log: take(LOG),
            tables: take(TABLES),
            // Rounded up, so that a longer list for a parameter seldom moves what follows.
            constant_items: take((fixed.sum::<usize>() * word).next_multiple_of(PAGE as usize)).start,
            arena: take(ARENA).start,
            pages: (top < 1 << 30).then_some((top / PAGE) as u64)?,
        })
    }

    /// The first object number that a trial may not allocate. A trial that stays below it cannot have reached the
    /// language's limit on objects.
    pub fn object_limit(&self) -> i64 {
        self.scratch + OBJECTS as i64 - 1
    }

    /// Where resumable code keeps a global, or a variable of a suspending routine.
    pub fn address_of(&self, register: Register) -> i64 {
        self.state.start + state::RESUME_POINTS + WORD * (self.resume_points as i64 + i64::from(register))
    }

    pub fn slot_size(&self) -> i64 {
        slot::METRICS + WORD * self.metrics.len() as i64
    }

    pub fn items_of_scratch(&self, list: i64) -> i64 {
        self.scratch_items + (list - self.scratch) * ITEMS as i64 * WORD
    }

    /// The value of [`header::SHAPE`] for an object of this shape.
    pub fn shape(&self, shape: Shape) -> i64 {
        match shape {
            Shape::Plain => header::PLAIN,
            Shape::Sorted => header::SORTED,
            Shape::Pointers => header::POINTERS,
            Shape::Record(record) => self.records[usize::from(record)],
        }
    }
}
