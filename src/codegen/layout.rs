//! Where everything is in a compiled game's memory. Objects have the same numbers as in the interpreter.

use crate::language::limits::{ITEMS, OBJECTS};
use crate::vm::bytecode::{Code, Shape};

pub const WORD: i64 = 8;

/// Memory starts with a header for each object.
pub mod header {
    pub const SIZE: i64 = 16;
    pub const ITEMS: i64 = 0;
    pub const LENGTH: i64 = 4;
    pub const ROOM: i64 = 8;
    /// One of the three below or, for a record, the address of a byte for each field: whether it holds an object.
    pub const SHAPE: i64 = 12;
    pub const PLAIN: i64 = 0;
    pub const SORTED: i64 = 1;
    pub const POINTERS: i64 = 2;
}

/// What is known of a trial before and after it is played.
pub mod slot {
    pub const DICE: i64 = 0;
    pub const AGENT_DICE: i64 = 16;
    /// One more than its ending's figure, or 0.
    pub const ENDING: i64 = 32;
    pub const METRICS: i64 = 40;
}

/// What `track` lines and tactics have told.
pub mod entry {
    pub const SIZE: i64 = 24;
    /// A track's number or, with the number of a tactic or a wish for its value, one of the next two.
    pub const SOURCE: i64 = 0;
    pub const FIRED: i64 = -1;
    pub const FELL_BACK: i64 = -2;
    pub const VALUE: i64 = 8;
    pub const KEY: i64 = 16;
}

/// A shortcut's directory has the address of a table for each place, or one of the first two.
pub mod table {
    pub const UNKNOWN: i64 = 0;
    pub const NONE: i64 = 1;
    pub const GUIDE: i64 = 0;
    pub const WIDTH: i64 = 256;
    /// Each is its limit and then its values.
    pub const ROWS: i64 = 264;
}

pub mod style {
    pub const SIZE: i64 = 80;
    /// Their address, or 0 if they count from 1.
    pub const FACES: i64 = 0;
    /// The lowest and the highest face that is rerolled, and whether that happens only once.
    pub const REROLLED: [i64; 2] = [8, 16];
    pub const IS_ONCE: i64 = 24;
    /// The same for the faces that explode; whether that is the top side instead; and whether they add a die.
    pub const EXPLODING: [i64; 2] = [32, 40];
    pub const EXPLODES_ON_TOP: i64 = 48;
    pub const ADDS_A_DIE: i64 = 56;
    pub const MINIMUM: i64 = 64;
    /// One more than its position in `Keep`, or 0.
    pub const KEEP: i64 = 72;
}

/// Trials in one call.
pub const BATCH: usize = 128;
const LOG: usize = 400 << 10;
const TABLES: usize = 8 << 20;
const ARENA: usize = 4 << 20;
const PAGE: i64 = 1 << 16;

/// All are addresses, but where it says otherwise.
#[derive(Clone)]
pub struct Layout {
    /// Numbers of objects: the first scratch list, the one that takes the faces of a roll, and the first new one.
    pub scratch: i64,
    pub hand: i64,
    pub new: i64,
    /// For each object: what it became when it was last copied, and what it is a copy of.
    pub copies: i64,
    /// The slot of the trial in play, and the end of the log after the one before.
    pub progress: i64,
    pub logged: i64,
    pub parameters: i64,
    pub styles: i64,
    pub records: Vec<i64>,
    pub directories: Vec<i64>,
    pub scratch_items: i64,
    /// The globals that a slot holds.
    pub metrics: Vec<usize>,
    pub slots: i64,
    pub log: std::ops::Range<i64>,
    pub tables: std::ops::Range<i64>,
    /// The items of fixed objects, and the faces of dice.
    pub constant_items: i64,
    /// The items of new objects. It comes last, so a trial that needs more runs out of memory, and gives up.
    pub arena: i64,
    pub pages: u64,
}

impl Layout {
    /// `None` if it does not fit in a gigabyte.
    pub fn of(code: &Code) -> Option<Self> {
        let (word, mut top) = (WORD as usize, 0);
        let mut take = |bytes: usize| {
            top += bytes.next_multiple_of(word) as i64;
            top - bytes.next_multiple_of(word) as i64..top
        };
        let (scratch, lists) = (code.objects.len(), code.scratch.len() + 1);
        let metrics: Vec<_> =
            (0..code.program.globals.len()).filter(|&at| code.program.globals[at].is_metric).collect();
        let fixed = code.objects.iter().map(|it| it.items.len()).chain(code.styles.iter().map(|it| it.faces.len()));
        take((scratch + OBJECTS) * header::SIZE as usize);
        Some(Self {
            scratch: scratch as i64,
            hand: (scratch + lists - 1) as i64,
            new: (scratch + lists) as i64,
            copies: take((scratch + OBJECTS) * word).start,
            progress: take(word).start,
            logged: take(word).start,
            parameters: take(code.parameters.len() * word).start,
            styles: take(code.styles.len() * style::SIZE as usize).start,
            records: code.pointer_maps.iter().map(|fields| take(fields.len()).start).collect(),
            directories: code.tabulations.iter().map(|tabulation| take(4 * tabulation.places()).start).collect(),
            scratch_items: take(lists * ITEMS * word).start,
            slots: take(BATCH * (slot::METRICS as usize + metrics.len() * word)).start,
            metrics,
            log: take(LOG),
            tables: take(TABLES),
            // Rounded up, so that a longer list for a parameter seldom moves what follows.
            constant_items: take((fixed.sum::<usize>() * word).next_multiple_of(PAGE as usize)).start,
            arena: take(ARENA).start,
            pages: (top < 1 << 30).then_some((top / PAGE) as u64)?,
        })
    }

    /// The number of the first object that a trial may not make. With fewer, it cannot meet the language's limit.
    pub fn last(&self) -> i64 {
        self.scratch + OBJECTS as i64 - 1
    }

    pub fn slot_size(&self) -> i64 {
        slot::METRICS + WORD * self.metrics.len() as i64
    }

    pub fn items_of_scratch(&self, list: i64) -> i64 {
        self.scratch_items + (list - self.scratch) * ITEMS as i64 * WORD
    }

    pub fn shape(&self, shape: Shape) -> i64 {
        match shape {
            Shape::Plain => header::PLAIN,
            Shape::Sorted => header::SORTED,
            Shape::Pointers => header::POINTERS,
            Shape::Record(record) => self.records[usize::from(record)],
        }
    }
}
