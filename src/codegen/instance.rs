//! One thread's instance of a compiled game, and the marshalling of data through its linear memory: constants and
//! tables go in once, and each batch of trials takes its random states in and brings its metrics and its log out.

use std::ops::{Range, RangeInclusive};

use super::layout::{BATCH, Layout, WORD, entry, header, slot, style, table};
use crate::dice::Seed;
use crate::host::Instance;
use crate::language::limits::ITEMS;
use crate::vm::bytecode::{Code, Shape};
use crate::vm::interpreter::{CachedTable, Observer};

/// One thread's instance of a compiled game.
pub struct Compiled {
    pub(super) memory: Memory,
    pub(super) layout: Layout,
    uses_agent_dice: bool,
    /// How many of the interpreter's tables of outcomes have been copied in, and the address for the next one.
    tables_copied: usize,
    next_table: i64,
    /// The host's copies of the batch's slots and of its log.
    slots: Vec<u8>,
    log: Vec<u8>,
}

/// A trial that was played to its end.
pub struct Finished<'a> {
    slot: &'a [u8],
    metrics: &'a [usize],
}

impl Finished<'_> {
    pub fn ending(&self) -> Option<usize> {
        (word_at(self.slot, slot::ENDING) as usize).checked_sub(1)
    }

    /// The value of a global that is a metric.
    pub fn global(&self, global: usize) -> i64 {
        word_at(self.slot, slot::METRICS + WORD * self.metrics.partition_point(|it| *it < global) as i64)
    }
}

#[inline]
fn word_at(bytes: &[u8], offset: i64) -> i64 {
    i64::from_le_bytes(*bytes[offset as usize..].first_chunk().expect("the layout has room for it"))
}

/// An instance, with little-endian access to its memory.
pub(super) struct Memory(Box<dyn Instance>);

impl Memory {
    /// Calls the entry point. Returns false if the compiled code bailed out.
    pub fn call(&mut self, argument: i64) -> bool {
        self.0.call(argument)
    }

    pub fn read_i64(&self, address: i64) -> i64 {
        let mut value = [0];
        self.read_i64s(address, &mut value);
        value[0]
    }

    pub fn read_i64s(&self, address: i64, values: &mut [i64]) {
        self.0.read(address as usize, bytemuck::cast_slice_mut(values));
        values.iter_mut().for_each(|value| *value = i64::from_le(*value));
    }

    pub fn read_i32s(&self, address: i64, values: &mut [i32]) {
        self.0.read(address as usize, bytemuck::cast_slice_mut(values));
        values.iter_mut().for_each(|value| *value = i32::from_le(*value));
    }

    /// Writes the bytes, and returns the address just past them.
    pub fn write(&mut self, address: i64, bytes: &[u8]) -> i64 {
        self.0.write(address as usize, bytes);
        address + bytes.len() as i64
    }

    fn write_i64s(&mut self, address: i64, values: impl IntoIterator<Item = i64>) -> i64 {
        self.write(address, &Vec::from_iter(values.into_iter().flat_map(i64::to_le_bytes)))
    }

    fn write_u32s<const N: usize>(&mut self, address: i64, values: [i64; N]) {
        self.write(address, values.map(|value| (value as u32).to_le_bytes()).as_flattened());
    }

    /// Reads from `start` up to the address that the compiled code has left at `end_pointer`.
    fn read_filled(&self, start: i64, end_pointer: i64, bytes: &mut Vec<u8>) {
        bytes.resize((self.read_i64(end_pointer) - start) as usize, 0);
        self.0.read(start as usize, bytes);
    }

    /// Writes what never changes: the constant objects, the scratch lists' headers, the styles of dice, the records'
    /// pointer maps and the parameters.
    fn initialise(&mut self, code: &Code, layout: &Layout) {
        let mut top = layout.constant_items;
        for (number, object) in (0..).zip(&code.objects) {
            let length = object.items.len() as i64;
            self.write_u32s(number * header::SIZE, [top, length, length, layout.shape(object.shape)]);
            top = self.write_i64s(top, object.items.iter().copied());
        }
        for (list, &shape) in (layout.scratch..).zip(code.scratch.iter().chain([&Shape::Plain])) {
            self.write_u32s(list * header::SIZE, [layout.items_of_scratch(list), 0, ITEMS as i64, layout.shape(shape)]);
        }
        for (number, dice) in (0..).zip(&code.styles) {
            let ends = |faces: Option<RangeInclusive<i64>>| faces.map_or((1, 0), RangeInclusive::into_inner);
            // The number of sides may not be known before play, so 0 stands for the top side here.
            let (rerolled, exploding) = (ends(dice.reroll.clone().map(|it| it.faces)), ends(dice.exploding_faces(0)));
            let fields = [
                if dice.faces.is_empty() { 0 } else { top },
                rerolled.0,
                rerolled.1,
                dice.reroll.as_ref().is_some_and(|it| it.is_once).into(),
                exploding.0,
                exploding.1,
                (dice.exploding_faces(0) != dice.exploding_faces(1)).into(),
                dice.adds_dice().into(),
                dice.minimum.unwrap_or(i64::MIN),
                dice.keep.map_or(0, |it| it as i64 + 1),
            ];
            self.write_i64s(layout.styles + number * style::SIZE, fields);
            top = self.write_i64s(top, dice.faces.iter().copied());
        }
        for (&address, fields) in layout.records.iter().zip(&code.pointer_maps) {
            self.write(address, &Vec::from_iter(fields.iter().map(|&is_a_pointer| u8::from(is_a_pointer))));
        }
        self.write_i64s(layout.parameters, code.parameters.iter().map(|&(_, value)| value));
    }
}

impl Compiled {
    pub(super) fn new(instance: Box<dyn Instance>, code: &Code, layout: Layout) -> Self {
        let mut memory = Memory(instance);
        memory.initialise(code, &layout);
        let (uses_agent_dice, next_table) = (code.uses_agent_dice(), layout.tables.start);
        let slots = Vec::with_capacity(BATCH * layout.slot_size() as usize);
        let log = Vec::with_capacity((layout.log.end - layout.log.start) as usize);
        Self { memory, layout, uses_agent_dice, tables_copied: 0, next_table, slots, log }
    }

    /// Copies in the tables of outcomes that the interpreter has built since the last call. Returns whether there was
    /// room for them.
    pub fn copy_tables(&mut self, tables: &[CachedTable]) -> bool {
        for CachedTable { tabulation, index, table } in tables.iter().skip(self.tables_copied) {
            let directory_entry = self.layout.directories[*tabulation] + 4 * *index as i64;
            self.memory.write_u32s(directory_entry, [table.as_ref().map_or(table::NONE, |_| self.next_table)]);
            let Some(odds) = table else { continue };
            if self.next_table + odds.bytes() as i64 > self.layout.tables.end {
                return false;
            }
            let row = |(row, &limit): (usize, &u64)| [limit as i64].into_iter().chain(odds.values(row).iter().copied());
            let words = [odds.width as i64].into_iter().chain(odds.limits.iter().enumerate().flat_map(row));
            self.memory.write(self.next_table + table::GUIDE, &odds.guide);
            self.next_table = self.memory.write_i64s(self.next_table + table::WIDTH, words);
        }
        self.tables_copied = tables.len();
        true
    }

    /// Plays at most one batch from the start of `trials`. Returns the trials that finished, and whether the compiled
    /// code bailed out of the next one. The observer receives events only from finished trials.
    pub fn play<O: Observer>(
        &mut self,
        seed: Seed,
        trials: Range<u64>,
        observer: &mut O,
    ) -> (impl Iterator<Item = Finished<'_>> + use<'_, O>, bool) {
        let (layout, slot_size) = (&self.layout, self.layout.slot_size() as usize);
        self.slots.resize(slot_size * (trials.end - trials.start).min(BATCH as u64) as usize, 0);
        for (slot, streams) in self.slots.chunks_exact_mut(slot_size).zip(trials.map(|trial| seed.trial(trial))) {
            let mut put = |offset: i64, state: [u64; 2]| {
                slot[offset as usize..][..2 * WORD as usize]
                    .copy_from_slice(state.map(u64::to_le_bytes).as_flattened());
            };
            put(slot::DICE, streams.state(false));
            if self.uses_agent_dice {
                put(slot::AGENT_DICE, streams.state(true));
            }
        }
        let end = self.memory.write(layout.slots, &self.slots);
        self.memory.write(layout.progress, &layout.slots.to_le_bytes());
        self.memory.write(layout.logged, &layout.log.start.to_le_bytes());

        let bailed_out = !self.memory.call(end);

        self.report(self.layout.logged, observer);
        self.memory.read_filled(self.layout.slots, self.layout.progress, &mut self.slots);
        (self.slots.chunks_exact(slot_size).map(|slot| Finished { slot, metrics: &self.layout.metrics }), bailed_out)
    }

    /// Passes the events in the log to the observer. The address of the log's end is stored at `end_pointer`.
    #[inline]
    pub(super) fn report(&mut self, end_pointer: i64, observer: &mut impl Observer) {
        self.memory.read_filled(self.layout.log.start, end_pointer, &mut self.log);
        for event in self.log.chunks_exact(entry::SIZE as usize) {
            let value = word_at(event, entry::VALUE);
            match word_at(event, entry::SOURCE) {
                entry::FIRED => observer.fired(value as usize),
                entry::FELL_BACK => observer.fell_back(value as usize),
                entry::PROBE => observer.mark(word_at(event, entry::KEY) as usize, value),
                entry::END_OF_TRIAL => observer.end_trial(),
                packed => observer.track(packed as u32 as usize, value, [word_at(event, entry::KEY), packed >> 32]),
            }
        }
    }
}
