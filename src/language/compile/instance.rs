//! One thread's copy of a compiled game, and all that passes through its memory.

use std::ops::{Range, RangeInclusive};

use wasmtime::{Instance, Memory, Module, Store, TypedFunc};

use super::layout::{BATCH, Layout, WORD, entry, header, slot, style, table};
use super::module::{MEMORY, PLAY};
use crate::dice::Seed;
use crate::language::code::{Code, Shape};
use crate::language::limits::ITEMS;
use crate::language::machine::{Found, Witness};

pub struct Compiled {
    store: Store<()>,
    memory: Memory,
    play: TypedFunc<i64, i64>,
    layout: Layout,
    has_an_agent: bool,
    /// How many tables it has been given, and where the next goes.
    tables: usize,
    next_table: i64,
}

/// A trial that was played to its end.
pub struct Finished<'a> {
    slot: &'a [u8],
    metrics: &'a [usize],
}

impl Finished<'_> {
    pub fn ending(&self) -> Option<usize> {
        (word(self.slot, slot::ENDING) as usize).checked_sub(1)
    }

    /// The value of a global that is a metric.
    pub fn global(&self, global: usize) -> i64 {
        word(self.slot, slot::METRICS + WORD * self.metrics.partition_point(|it| *it < global) as i64)
    }
}

#[inline]
fn word(memory: &[u8], address: i64) -> i64 {
    i64::from_le_bytes(*memory[address as usize..].first_chunk().expect("the layout has room for it"))
}

/// Returns the address after them.
#[inline]
fn put<const N: usize>(memory: &mut [u8], address: i64, values: impl IntoIterator<Item = [u8; N]>) -> i64 {
    values.into_iter().fold(address, |address, bytes| {
        memory[address as usize..][..N].copy_from_slice(&bytes);
        address + N as i64
    })
}

fn put_words(memory: &mut [u8], address: i64, words: impl IntoIterator<Item = i64>) -> i64 {
    put(memory, address, words.into_iter().map(i64::to_le_bytes))
}

fn put_halves<const N: usize>(memory: &mut [u8], address: i64, halves: [i64; N]) {
    put(memory, address, halves.map(|half| (half as u32).to_le_bytes()));
}

/// Writes what never changes.
fn furnish(memory: &mut [u8], code: &Code, layout: &Layout) {
    let mut top = layout.fixed_items;
    for (number, object) in (0..).zip(&code.objects) {
        let length = object.items.len() as i64;
        put_halves(memory, number * header::SIZE, [top, length, length, layout.shape(object.shape)]);
        top = put_words(memory, top, object.items.iter().copied());
    }
    for (list, &shape) in (layout.scratch..).zip(code.scratch.iter().chain([&Shape::Plain])) {
        put_halves(memory, list * header::SIZE, [layout.items_of_scratch(list), 0, ITEMS as i64, layout.shape(shape)]);
    }
    for (number, dice) in (0..).zip(&code.styles) {
        let ends = |faces: Option<RangeInclusive<i64>>| faces.map_or((1, 0), RangeInclusive::into_inner);
        // The sides may not be known before play, so 0 stands for them here.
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
        put_words(memory, layout.styles + number * style::SIZE, fields);
        top = put_words(memory, top, dice.faces.iter().copied());
    }
    for (&address, fields) in layout.records.iter().zip(&code.stored_fields) {
        put(memory, address, fields.iter().map(|&is_stored| [is_stored.into()]));
    }
    put_words(memory, layout.parameters, code.parameters.iter().map(|&(_, value)| value));
}

impl Compiled {
    pub(super) fn new(module: &Module, code: &Code, layout: Layout) -> wasmtime::Result<Self> {
        let mut store = Store::new(module.engine(), ());
        let instance = Instance::new(&mut store, module, &[])?;
        let memory = instance.get_memory(&mut store, MEMORY).expect("every module exports its memory");
        let play = instance.get_typed_func(&mut store, PLAY)?;
        furnish(memory.data_mut(&mut store), code, &layout);
        let has_an_agent = code.has_a_novice();
        Ok(Self { store, memory, play, has_an_agent, tables: 0, next_table: layout.tables.start, layout })
    }

    /// Takes the tables that an interpreter has found since the last call. Returns whether there was room for them.
    pub fn take_tables(&mut self, found: &[Found]) -> bool {
        let memory = self.memory.data_mut(&mut self.store);
        for Found { shortcut, place, table } in found.iter().skip(self.tables) {
            let listed = self.layout.directories[*shortcut] + 4 * *place as i64;
            put_halves(memory, listed, [table.as_ref().map_or(table::NONE, |_| self.next_table)]);
            let Some(odds) = table else { continue };
            if self.next_table + odds.bytes() as i64 > self.layout.tables.end {
                return false;
            }
            let rows = (0..)
                .zip(&odds.limits)
                .flat_map(|(row, &limit)| [limit as i64].into_iter().chain(odds.values(row).iter().copied()));
            put(memory, self.next_table + table::GUIDE, [odds.guide]);
            self.next_table =
                put_words(memory, self.next_table + table::WIDTH, [odds.width as i64].into_iter().chain(rows));
        }
        self.tables = found.len();
        true
    }

    /// Plays the first of the trials, up to a batch of them. Returns those that it finished, and whether it gave up on
    /// the next. The witness hears only of the finished.
    pub fn play(
        &mut self,
        seed: Seed,
        trials: Range<u64>,
        witness: &mut impl Witness,
    ) -> (impl Iterator<Item = Finished<'_>>, bool) {
        let (layout, memory) = (&self.layout, self.memory.data_mut(&mut self.store));
        let mut end = layout.slots;
        for streams in trials.take(BATCH).map(|trial| seed.trial(trial)) {
            put(memory, end + slot::DICE, streams.state(false).map(u64::to_le_bytes));
            if self.has_an_agent {
                put(memory, end + slot::AGENT_DICE, streams.state(true).map(u64::to_le_bytes));
            }
            end += layout.slot_size();
        }
        put_words(memory, layout.progress, [layout.slots]);
        put_words(memory, layout.logged, [layout.log.start]);

        let gave_up = self.play.call(&mut self.store, end).is_err();

        let memory = self.memory.data(&self.store);
        let part = |start: i64, end: i64, size: i64| {
            memory[start as usize..word(memory, end) as usize].chunks_exact(size as usize)
        };
        for told in part(layout.log.start, layout.logged, entry::SIZE) {
            match word(told, entry::TELLER) {
                track @ 0.. => witness.track(track as usize, word(told, entry::VALUE), word(told, entry::KEY)),
                entry::FIRED => witness.fired(word(told, entry::VALUE) as usize),
                _ => witness.fell_back(word(told, entry::VALUE) as usize),
            }
        }
        let slots = part(layout.slots, layout.progress, layout.slot_size());
        (slots.map(|slot| Finished { slot, metrics: &layout.metrics }), gave_up)
    }
}
