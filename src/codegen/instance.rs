//! One thread's instance of a compiled game, and the marshalling of data through its linear memory: constants and
//! tables go in once, and each batch of trials takes its random states in and brings its rows and its events out.

use std::ops::Range;
use std::sync::{Arc, Mutex};

use strum::EnumCount;

use super::Unit;
use super::cache::{Build, Entry};
use super::ir::Cause;
use super::list_layout::ListLayout;
use super::memory::{BATCH, INPUT, OBSERVE, WORD, Word, table};
use crate::dice::{OddsTable, Seed};
use crate::host::Instance;
use crate::language::program::Counts;
use crate::vm::event::Event;
use crate::vm::interpreter::CachedTable;
use crate::vm::profile::Extent;

/// One thread's instance of a compiled game.
pub struct Compiled {
    pub(super) entry: Arc<Mutex<Entry>>,
    pub(super) build: Arc<Build>,
    pub(super) memory: Memory,
    uses_agent_dice: bool,
    /// The number of words in a trial's output.
    width: usize,
    /// How many of the interpreter's tables of outcomes have been copied in, and the address for the next one.
    tables_copied: usize,
    next_table: i64,
    /// The host's copies of a batch's inputs or outputs, and of its log.
    words: Vec<i64>,
    log: Vec<i64>,
}

/// A trial that was played to its end.
pub struct Finished<'a> {
    /// Its metrics, as [`measure`](crate::language::program::Program::measure) gives them.
    pub row: &'a [i64],
    pub events: &'a [Event],
}

/// An instance, with little-endian access to its memory.
pub(super) struct Memory {
    pub instance: Box<dyn Instance>,
    has_bailed_out: bool,
}

impl Memory {
    /// Calls the entry point, and reads the run-time system's `words`, and `more` from an address. Returns false if the
    /// compiled code bailed out.
    pub fn call(&mut self, argument: i64, words: &mut [i64; Word::COUNT], (address, more): (i64, &mut [i64])) -> bool {
        let results = [
            (Word::START as usize, bytemuck::cast_slice_mut(words)),
            (address as usize, bytemuck::cast_slice_mut(more)),
        ];
        let has_returned = self.instance.call(argument as i32, results);
        words.iter_mut().chain(more).for_each(|value| *value = i64::from_le(*value));
        self.has_bailed_out = !has_returned || words[Word::Outgrown as usize] != 0;
        !self.has_bailed_out
    }

    /// Has resumable code write an observation, and reads two runs of features, each from its address.
    pub fn observe(&mut self, mut features: [(i64, &mut [i32]); 2]) {
        let results =
            features.each_mut().map(|(address, values)| (*address as usize, bytemuck::cast_slice_mut(values)));
        assert!(self.instance.call(OBSERVE as i32, results), "observing only reads objects that exist");
        features.into_iter().flat_map(|(_, values)| values).for_each(|value| *value = i32::from_le(*value));
    }

    pub fn word(&self, address: i64) -> i64 {
        let mut value = [0];
        self.read_words(address, &mut value);
        value[0]
    }

    pub fn read_words(&self, address: i64, values: &mut [i64]) {
        self.instance.read(address as usize, bytemuck::cast_slice_mut(values));
        values.iter_mut().for_each(|value| *value = i64::from_le(*value));
    }

    pub fn read_area(&self, area: Range<i64>, values: &mut Vec<i64>) {
        values.resize(((area.end - area.start) / WORD) as usize, 0);
        self.read_words(area.start, values);
    }

    pub fn write(&mut self, address: i64, bytes: &[u8]) {
        self.instance.write(address as usize, bytes);
    }

    pub fn set(&mut self, word: Word, value: i64) {
        self.write(word.address(), &value.to_le_bytes());
    }
}

impl Compiled {
    pub(super) fn new(entry: Arc<Mutex<Entry>>, build: Arc<Build>, unit: Unit<'_>) -> Result<Self, String> {
        let (mut memory, map) =
            (Memory { instance: build.module.instantiate()?, has_bailed_out: false }, &build.image.map);
        build.image.initialise(unit.code, |address, bytes| memory.write(address, bytes));
        memory.set(Word::ArenaStart, map.top);
        let is_counted = |figure: &&usize| !matches!(unit.code.program.figures[**figure].counts, Counts::Ratio(..));
        let (width, next_table) = (1 + unit.figures.iter().filter(is_counted).count(), map.tables.start);
        let words = Vec::with_capacity(BATCH * width.max((INPUT / WORD) as usize));
        let (log, uses_agent_dice) =
            (Vec::with_capacity(((map.log.end - map.log.start) / WORD) as usize), unit.code.uses_agent_dice());
        Ok(Self { entry, build, memory, uses_agent_dice, width, tables_copied: 0, next_table, words, log })
    }

    /// The guess that the latest trial outgrew, if that is why it bailed out.
    pub(super) fn take_outgrown(&mut self) -> Option<Cause> {
        let guess =
            std::mem::take(&mut self.memory.has_bailed_out).then(|| self.memory.word(Word::Outgrown.address()))?;
        self.memory.set(Word::Outgrown, 0);
        Some(Cause::with_code(guess)).filter(|it| *it != Cause::Other)
    }

    /// Copies in the tables of outcomes that the interpreter has built since the last call. Returns whether there was
    /// room for them.
    pub(super) fn copy_tables(&mut self, tables: &[CachedTable]) -> bool {
        let image = &self.build.image;
        for CachedTable { tabulation, index, table } in tables.iter().skip(self.tables_copied) {
            for (&(_, class), directory) in
                image.directories.iter().filter(|((its, _), _)| *its as usize == *tabulation)
            {
                let layout = class.map(|class| image.class(class).layout);
                let encoded = match table {
                    None => Err(table::NONE),
                    Some(odds) if !image.admits(*tabulation as u32, odds) => Err(table::OUT_OF_RANGE),
                    Some(odds) => encode(odds, layout),
                };
                let entry = match encoded {
                    Ok(bytes) if self.next_table + bytes.len() as i64 > image.map.tables.end => return false,
                    Ok(bytes) => {
                        self.memory.write(self.next_table, &bytes);
                        (self.next_table, self.next_table += bytes.len() as i64).0
                    }
                    Err(code) => code,
                };
                self.memory.write(directory + 4 * *index as i64, &(entry as i32).to_le_bytes());
            }
        }
        self.tables_copied = tables.len();
        true
    }

    /// Plays at most one batch from the start of `trials`. Returns the trials that finished, and whether the compiled
    /// code bailed out of the next one.
    pub fn play(&mut self, seed: Seed, trials: Range<u64>) -> (impl Iterator<Item = Finished<'_>>, bool) {
        let (map, words) = (&self.build.image.map, (INPUT / WORD) as usize);
        self.words.resize(words * (trials.end - trials.start).min(BATCH as u64) as usize, 0);
        for (input, streams) in self.words.chunks_exact_mut(words).zip(trials.map(|trial| seed.trial(trial))) {
            input[..2].copy_from_slice(&streams.state(false).map(|it| it.to_le() as i64));
            if self.uses_agent_dice {
                input[2..].copy_from_slice(&streams.state(true).map(|it| it.to_le() as i64));
            }
        }
        self.memory.write(map.inputs, bytemuck::cast_slice(&self.words));
        self.memory.set(Word::Progress, map.outputs);

        let (end, mut after) = (map.inputs + WORD * self.words.len() as i64, [0; Word::COUNT]);
        let bailed_out = !self.memory.call(end, &mut after, (0, &mut []));

        self.memory.read_area(map.outputs..after[Word::Progress as usize], &mut self.words);
        let outputs = self.words.chunks_exact(self.width);
        self.memory
            .read_area(map.log.start..outputs.clone().next_back().map_or(map.log.start, |it| it[0]), &mut self.log);
        let (log, mut start) = (&self.log, 0);
        let finished = outputs.map(move |output| {
            let end = ((output[0] - map.log.start) / WORD) as usize;
            Finished { row: &output[1..], events: log[std::mem::replace(&mut start, end)..end].as_chunks().0 }
        });
        (finished, bailed_out)
    }

    /// The events of a trial of resumable code, whose log has come to the address `end`.
    pub(super) fn events(&mut self, end: i64) -> &[Event] {
        self.memory.read_area(self.build.image.map.log.start..end, &mut self.log);
        self.log.as_chunks().0
    }
}

/// The bytes of a [`table`]. If its rows are pools, they are in the layout given. The error is what its directory says
/// instead.
fn encode(odds: &OddsTable, layout: Option<ListLayout>) -> Result<Vec<u8>, i64> {
    let row = |(row, limit): (usize, &u64)| {
        let values = match (layout, odds.values(row)) {
            (None, values) => values.iter().flat_map(|it| it.to_le_bytes()).collect(),
            (Some(layout), faces) if layout.holds(Extent::of(faces)) => layout.encode(faces),
            (Some(layout), faces) if faces.len() > layout.extent().longest => return Err(table::TOO_LONG),
            (Some(_), _) => return Err(table::TOO_WIDE),
        };
        Ok([limit.to_le_bytes().to_vec(), values].concat())
    };
    let rows = odds.limits.iter().enumerate().map(row).collect::<Result<Vec<_>, _>>()?;
    let guide = (0..1u64 << table::GUIDE_BITS).map(|top| odds.row_for(top << (64 - table::GUIDE_BITS)) as u8);
    Ok((rows[0].len() as i64).to_le_bytes().into_iter().chain(guide).chain(rows.concat()).collect())
}
